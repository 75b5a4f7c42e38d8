"""A form's and a response file's figures, against every response pattern, the definitions, and R's packages."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cutline
from engine.analyses.reliability.view.categories import added_value_text
from engine.analyses.reliability.view.figures import Figures
from engine.analyses.results import compute
from engine.irt.responses import Responses
from engine.project.files.recipe import load_recipe
from engine.stats.alpha import stratified_alpha
from tests import oracle
from tests.reliability import figures, measured, with_categories
from tests.students import information, make, rasch_form, respond

NAMES = ["A"] * 5 + ["B"] * 4
CUT, K = 0.3, 1.0
SCALE = {"slope": 40, "intercept": 500, "lowest": 380, "highest": 620}
FINE = np.linspace(-3, 3, 60_001)


def weighted_form(seed):
    rng = np.random.default_rng(seed)
    return [item._replace(weight=int(rng.choice([1, 1, 2, 3]))) for item in oracle.random_items(rng, len(NAMES))]


def every_pattern(items, theta):
    """The raw score of each response pattern, and its chance at each ability."""
    curves = [oracle.probability(item, theta) for item in items]
    patterns = np.array(list(itertools.product(*(range(len(curve)) for curve in curves))))
    chance = np.prod([curve[column] for curve, column in zip(curves, patterns.T, strict=True)], axis=0)
    return patterns @ [item.weight for item in items], chance


def statistics(score, chance, density):
    true = score @ chance
    mean = true @ density
    variance = (score - mean) ** 2 @ chance @ density
    between = (true - mean) ** 2 @ density
    return {"mean": mean, "sd": variance**0.5, "reliability": between / variance, "sem": (variance - between) ** 0.5}


@settings(max_examples=5)
@given(st.integers(0, 1000), st.sampled_from([(0, 1), (-0.6, 1.2)]))
def test_a_weighted_forms_categories_match_a_sum_over_every_response_pattern(seed, population):
    items, (mean, sd) = weighted_form(seed), population
    test = make(items, (CUT,), scale=SCALE, population={"mean": mean, "sd": sd})
    result = measured(with_categories(test, NAMES, k=K))
    found = figures(result, "model")
    theta = CUT + (np.arange(-2000, 2000) + 0.5) * 0.005  # the cut falls between two points
    density = np.exp(-0.5 * ((theta - mean) / sd) ** 2)
    density /= density.sum()
    true_scores, variances = [], []
    for name, own in (("A", items[:5]), ("B", items[5:])):
        raw, chance = every_pattern(own, theta)
        curves = [oracle.probability(item, FINE) for item in own]
        curve = sum(item.weight * np.arange(len(each)) @ each for item, each in zip(own, curves, strict=True))
        estimate = np.interp(raw, curve, FINE)  # which stops at the ends of the scale
        for metric, score in (("raw", raw), ("theta", estimate), ("scale", 500 + 40 * estimate)):
            for stat, value in statistics(score, chance, density).items():
                assert found[name, metric, stat] == pytest.approx(value, abs=1e-6, rel=1e-6)
        assert found[name, "raw", "points"] == raw.max()

        se = information(own, estimate) ** -0.5
        below, above = (
            chance[which].sum(axis=0) * density for which in (estimate + K * se < CUT, estimate - K * se >= CUT)
        )
        assert found[name, "theta", "below"] == pytest.approx(below.sum(), abs=1e-6)
        assert found[name, "theta", "near"] == pytest.approx(1 - below.sum() - above.sum(), abs=1e-6)
        right, labelled = below[theta < CUT].sum() + above[theta > CUT].sum(), below.sum() + above.sum()
        accuracy = right / labelled if labelled else np.nan
        assert found[name, "theta", "label_accuracy"] == pytest.approx(accuracy, abs=1e-5, nan_ok=True)
        true_scores.append(raw @ chance)
        variances.append(statistics(raw, chance, density)["sd"] ** 2)

    covariance = np.cov(true_scores, aweights=density, ddof=0)
    (pair,) = result.tables["correlations"].itertuples()
    assert pair.observed == pytest.approx(covariance[0, 1] / np.prod(variances) ** 0.5, abs=1e-6)
    assert pair.disattenuated == pytest.approx(covariance[0, 1] / np.prod(covariance.diagonal()) ** 0.5, abs=1e-6)


def test_conditional_errors_and_expected_frequencies_match_every_response_pattern():
    items = weighted_form(1)[:6]
    result = measured(make(items, (CUT,), scale=SCALE))
    csem = result.tables["csem"].set_index(["at", "number", "metric"])
    assert csem.loc[("decile", 1, "theta"), "score"] == pytest.approx(-1.6449, abs=2e-3)
    for at in (("cut", 1), ("decile", 1), ("decile", 10)):
        theta = np.array([csem.loc[(*at, "theta"), "score"]])
        raw, chance = every_pattern(items, theta)
        assert csem.loc[(*at, "raw"), "csem"] == pytest.approx(statistics(raw, chance, np.ones(1))["sd"])
        assert csem.loc[(*at, "scale"), "csem"] == pytest.approx(40 * information(items, theta)[0] ** -0.5, rel=1e-6)
    theta, weight = np.polynomial.hermite_e.hermegauss(150)
    raw, chance = every_pattern(items, theta)
    expected = pd.Series(chance @ weight / weight.sum()).groupby(raw).sum()
    shares = result.tables["frequencies"].query("stat == 'share'")
    assert shares["lowest"].tolist() == expected.index.tolist()
    np.testing.assert_allclose(shares["value"], expected, atol=1e-6)


def alpha_of(points):
    count = points.shape[1]
    return count / (count - 1) * (1 - points.var(axis=0).sum() / points.sum(axis=1).var())


def test_alpha_counts_weights_gives_blanks_no_points_and_puts_unsorted_items_in_a_stratum():
    items, rng = weighted_form(2), np.random.default_rng(0)
    scores = respond(rng, items, rng.normal(size=400))
    scores[:5, 0] = -1
    test = make(items, responses={"file": Responses(tuple(item.id for item in items), scores)})
    result = measured(with_categories(test, ["A"] * 4 + ["B"] * 3 + [""] * 2), responses="file")
    found, points = figures(result, "responses"), scores.clip(0) * [item.weight for item in items]
    strata = np.split(points, [4, 7], axis=1)
    error = sum(each.sum(axis=1).var() * (1 - alpha_of(each)) for each in strata)
    assert found["all", "raw", "alpha"] == pytest.approx(alpha_of(points))
    assert found["B", "raw", "alpha"] == pytest.approx(alpha_of(strata[1]))
    assert found["all", "raw", "stratified_alpha"] == pytest.approx(1 - error / points.sum(axis=1).var())
    assert result.details.blanks == 5


def test_a_stratum_of_one_item_leaves_stratified_alpha_just_under_the_true_reliability():
    loading, error = np.array([1.0] * 20 + [6.0]), np.array([2.0] * 20 + [15.0])
    covariance = np.outer(loading, loading) + np.diag(error)
    true = 1 - error.sum() / covariance.sum()
    assert true - 0.005 < stratified_alpha(covariance, [np.arange(20), np.array([20])]) < true


def test_a_recipe_gives_the_values_of_psych_sirt_and_subscore(third_party, tmp_path):
    """The expected files were checked against psych 2.6.1, sirt 4.2 and subscore 3.3."""
    folder = third_party / "reference" / "item-analysis"
    pd.read_csv(folder / "items.csv").merge(pd.read_csv(folder / "categories.csv")).to_csv(
        tmp_path / "items.csv", index=False
    )
    analysis = {"name": "R", "attribute": "category", "responses": str(folder / "responses.csv")}
    test = {"name": "T", "bank": {"file": "items.csv", "D": 1}, "reliabilities": [analysis]}
    (path := tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
    tables = cutline.run(path)
    assert list(tables["reliability"])[:7] == ["test", "analysis", "group", "category", "metric", "stat", "value"]
    found = tables["reliability"].query("metric == 'raw'").set_index(["category", "stat"])["value"]
    assert found.index.is_unique
    expected = pd.read_csv(folder / "expected_subscores.csv", index_col=0).stack().to_dict()
    expected |= {("all", stat): value for stat, value in pd.read_csv(folder / "expected_test.csv").to_numpy()[:5]}
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-8)
    pairs = tables["category_correlations"].query("source == 'responses'")
    for row in pd.read_csv(folder / "expected_correlations.csv").itertuples():
        (own,) = (each for each in pairs.itertuples() if {each.first, each.second} == {row.first, row.second})
        assert (own.observed, own.disattenuated) == pytest.approx((row.observed, row.disattenuated), abs=1e-8)

    project = load_recipe(path)
    shown = Figures(*project.tests, *project.analyses, compute(project, *project.analyses), project.group_names())
    assert "The Geometry subscore adds to the total" in added_value_text(shown)
    assert "The Algebra and Number subscores add nothing" in added_value_text(shown)


def test_alpha_leaves_out_the_students_of_another_form_and_is_not_given_for_an_adaptive_test():
    items, rng = rasch_form(12), np.random.default_rng(0)
    scores = respond(rng, items, rng.normal(size=600))

    def with_blanks(blank):
        responses = Responses(tuple(item.id for item in items), np.where(blank, -1, scores).astype(np.int8))
        return measured(make(items, responses={"file": responses}), responses="file")

    found = figures(with_blanks((np.arange(600) >= 400)[:, None] & (np.arange(12) >= 3)), "responses")
    alpha = 12 / 11 * (1 - scores[:400].var(axis=0).sum() / scores[:400].sum(axis=1).var())
    assert (found["all", "raw", "n"], found["all", "raw", "alpha"]) == (400, pytest.approx(alpha))
    adaptive = with_blanks(rng.permuted(np.tile(np.arange(12) < 6, (600, 1)), axis=1))
    assert (figures(adaptive, "responses"), "different items" in adaptive.details.remarks[0]) == ({}, True)


def test_a_recipe_gives_alpha_for_the_response_files_groups(tmp_path):
    items, rng = rasch_form(8), np.random.default_rng(0)
    scores = pd.DataFrame(respond(rng, items, rng.normal(size=200)), columns=[item.id for item in items])
    scores.assign(sex=["F", "M"] * 100).to_csv(tmp_path / "responses.csv", index=False)
    pd.DataFrame({"id": scores.columns, "b": np.linspace(-1.5, 1.5, 8)}).to_csv(tmp_path / "items.csv", index=False)
    analysis = {"name": "Alpha", "responses": "responses.csv", "groups": ["sex"]}
    test = {"name": "Test", "bank": {"file": "items.csv", "D": 1}, "reliabilities": [analysis]}
    (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
    rows = cutline.run(tmp_path / "recipe.json")["reliability"].query("stat == 'alpha' and group == 'sex=F'")
    girls = scores[::2]
    assert rows["value"].tolist() == [pytest.approx(8 / 7 * (1 - girls.var().sum() / girls.sum(axis=1).var()))]
