"""The defaults against simulated students who sit each test twice, and against the default classification."""

import numpy as np
import pytest

from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.reliability.settings import Reliability
from engine.analyses.reliability.view.categories import added_value_text, correlation_table
from engine.analyses.reliability.view.figures import Figures
from engine.irt.estimation import Prior, estimate
from engine.irt.items import ItemSet
from engine.irt.responses import Responses
from engine.irt.scales import TableScale
from engine.irt.students import Students, Subscores
from engine.model.group_names import GroupNames
from tests import oracle, sittings
from tests.analyses import result_of
from tests.reliability import figures, measured, with_categories
from tests.state_programme import programme
from tests.students import listed, make, mixed_form, rasch_form, respond, values

COUNT = 12_000
TRUE_CUT = 499.5


def correlated(rng, categories, correlation=0.8):
    """Abilities shaped (categories, students), each standard normal."""
    common, own = rng.normal(size=COUNT), rng.normal(size=(categories, COUNT))
    return correlation**0.5 * common + (1 - correlation) ** 0.5 * own


def with_subscores(test, score, se, subscores, **settings):
    students = Students(np.asarray(score, float), se, subscores=tuple(subscores))
    return test.edited(population={"students": students, "metric": "scale", **settings})


def assert_true_of(found, name, first, se, second, true, tolerance):
    """`first` and `second` are the scores of two sittings, and `true` the true scores on the scale."""
    assert found[name, "scale", "reliability"] == pytest.approx(np.corrcoef(first, second)[0, 1], abs=tolerance)
    below, above = first + 1.5 * se < 500, first - 1.5 * se >= 500
    assert (found[name, "scale", "below"], found[name, "scale", "above"]) == pytest.approx((below.mean(), above.mean()))
    right = np.where(below, true < TRUE_CUT, true >= TRUE_CUT)[below | above]
    assert found[name, "scale", "label_accuracy"] == pytest.approx(right.mean(), abs=0.01)


def test_category_scores_converted_from_weighted_raw_scores_have_the_reliability_of_two_sittings():
    """The published coefficient is far too low here, and would put the disattenuated correlation near 1."""
    rng, state = np.random.default_rng(1), programme()[0]
    names = ["Literary Text", "Informational Text", "Writing"]
    theta, (slope, intercept), sat, total = correlated(rng, 3) - 0.3, state.scale, {}, 0
    for name, own in zip(names, theta, strict=True):
        items, table = [state.items[j] for j in state.columns_of(name)], state.conversion(name)
        first, second = (respond(rng, items, own) @ [item.weight for item in items] for _ in range(2))
        sat[name] = tuple(
            table[column].to_numpy(float)[raw] for column, raw in (("scale", first), ("csem", first), ("scale", second))
        )
        total += first
    table = state.conversion()
    test = make(state.items, state.cuts, "scale", scale=TableScale(table=table[["raw", "scale"]].to_numpy().tolist()))
    subscores = [Subscores(name.upper(), None, *sat[name][:2]) for name in names]
    test = with_subscores(test, table["scale"].to_numpy()[total], None, subscores)
    result = measured(with_categories(test, [item.attributes[1] for item in state.items]))
    found = figures(result, "students")
    for name, own in zip(names, theta, strict=True):
        assert_true_of(found, name, *sat[name], slope * own + intercept, 0.012)
    assert found[names[0], "scale", "marginal_reliability"] < found[names[0], "scale", "reliability"] - 0.1
    disattenuated = result.tables["correlations"].query("source == 'students'")["disattenuated"]
    np.testing.assert_allclose(disattenuated, 0.8, atol=0.03)
    assert not result.details.without_items


@pytest.mark.parametrize(("scoring", "tolerance"), [("MLE", 0.015), ("EAP", 0.015), ("adaptive", 0.02)])
def test_category_scores_from_response_patterns_have_the_reliability_of_two_sittings(scoring, tolerance):
    rng = np.random.default_rng(2)
    theta, adaptive = correlated(rng, 2), scoring == "adaptive"
    forms = [sittings.form(rng, "easy", 102 if adaptive else 15)[: 100 if adaptive else None] for _ in "AB"]

    def sit(items, own):
        return sittings.adaptively(rng, items, own, 16) if adaptive else sittings.by_pattern(rng, items, own, scoring)

    sat = {name: (*sit(items, own), sit(items, own)[0]) for name, items, own in zip("AB", forms, theta, strict=True)}
    items = [item._replace(id=name + item.id) for name, own in zip("AB", forms, strict=True) for item in own]
    test = make(() if adaptive else items, sittings.CUTS, "scale", scale=sittings.SCALE)
    if adaptive:
        score, se = (sat["A"][0] + sat["B"][0]) / 2, np.hypot(sat["A"][1], sat["B"][1]) / 2
    else:
        test = with_categories(test, [item.id[0] for item in items])
        score, se = sittings.by_pattern(rng, items, theta.mean(axis=0), scoring)
    subscores = [Subscores(name, None, *sat[name][:2]) for name in "AB"]
    result = measured(with_subscores(test, score, se, subscores, estimator="MLE" if adaptive else scoring))
    for name, own in zip("AB", theta, strict=True):
        assert_true_of(figures(result, "students"), name, *sat[name], 500 + 40 * own, tolerance)
        published = figures(result, "students")[name, "scale", "marginal_reliability"]
        assert published < np.corrcoef(sat[name][0], sat[name][2])[0, 1]
    assert result.details.without_items == (("A", "B") if adaptive else ())


@pytest.mark.parametrize("length", [5, 8, 10, 14, 16])
def test_a_category_with_unknown_items_has_the_right_reliability_or_none(length):
    rng = np.random.default_rng(length)
    theta, pool = rng.normal(size=6000), sittings.form(rng, "easy", 102)[:100]
    (first, se), (second, _) = (sittings.adaptively(rng, pool, theta, length) for _ in range(2))
    test = make((), sittings.CUTS, "scale", scale=sittings.SCALE)
    total = sittings.reported(theta + rng.normal(0, 0.3, len(theta)))
    result = measured(with_subscores(test, total, np.full(len(theta), 12.0), [Subscores("A", None, first, se)]))
    found = figures(result, "students")
    if length <= 10:
        assert np.isnan([found["A", "scale", "reliability"], found["A", "scale", "sem"]]).all()
        assert "too imprecise" in result.details.remarks[0]
    else:
        assert found["A", "scale", "reliability"] == pytest.approx(np.corrcoef(first, second)[0, 1], abs=0.025)
    assert found["A", "scale", "below"] == pytest.approx(np.mean(first + 1.5 * se < 500))


def alone(first, se, theta, **settings):
    """The result for one category whose items are unknown, beside a precise total. Scores are on theta."""
    total = theta + np.random.default_rng(0).normal(0, 0.3, len(theta))
    subscores = [Subscores("A", None, first, se)]
    return measured(with_subscores(make(), total, np.full(len(theta), 0.3), subscores, metric="theta", **settings))


@pytest.mark.parametrize(
    ("estimator", "model", "limit", "largest_se"),
    [("MLE", "1PL", 5, np.inf), ("MLE", "3PL", 4, 1), ("MAP", "3PL", 4, np.inf), ("WLE", "GPCM", 4, np.inf)],
)
@pytest.mark.parametrize("length", [6, 30])
def test_wide_limits_capped_ses_and_other_estimators_give_the_right_reliability_or_none(
    estimator, model, limit, largest_se, length
):
    rng = np.random.default_rng(length)
    items, theta = oracle.random_items(rng, length, [model]), rng.normal(size=6000)
    options = {"bounds": (-limit, limit), "prior": Prior(0, 1), "map_se": "information"}
    (first, se), (second, _) = (
        estimate(ItemSet(items), respond(rng, items, theta), estimator, **options) for _ in "12"
    )
    result = alone(first.round(2), se.clip(max=largest_se), theta, estimator=estimator)
    found = figures(result, "students")["A", "theta", "reliability"]
    if (length == 30 and largest_se == np.inf) or not np.isnan(found):
        assert found == pytest.approx(np.corrcoef(first, second)[0, 1], abs=0.03)


def test_shrunk_category_scores_on_a_scale_of_their_own_are_not_taken_for_unshrunk_ones():
    rng = np.random.default_rng(4)
    theta = rng.normal(size=3000)
    shrunk = 0.75 * (theta + rng.normal(0, 3**-0.5, len(theta)))  # whose reliability is 0.75, and 0.67 if unshrunk
    result = alone(50 + 10 * shrunk, np.full(len(theta), 5.0), theta, estimator="EAP")
    assert ("A", "theta", "reliability") not in figures(result, "students")
    assert "how far they were shrunk" in result.details.remarks[0]


def test_raw_category_scores_need_no_errors_and_scores_on_another_scale_get_no_level():
    rng, items = (
        np.random.default_rng(3),
        [item._replace(weight=1 + (k % 4 == 0)) for k, item in enumerate(mixed_form())],
    )
    theta, weights = rng.normal(size=COUNT), np.array([item.weight for item in items])
    first, second = (respond(rng, items, theta) * weights for _ in range(2))
    raw = first[:, :12].sum(axis=1).astype(float)
    other = Subscores("B", "scale", 50 + 10 * (theta + rng.normal(0, 0.5, COUNT)), np.full(COUNT, 5.0))
    students = Students(first.sum(axis=1).astype(float), subscores=(Subscores("A", "raw", raw), other))
    test = make(items, (30,), "raw", scale=sittings.SCALE, population={"students": students, "metric": "raw"})
    result = measured(with_categories(test, ["A"] * 12 + ["B"] * 28))
    found, truth = figures(result, "students"), np.corrcoef(raw, second[:, :12].sum(axis=1))[0, 1]
    assert found["A", "raw", "reliability"] == pytest.approx(truth, abs=0.012)
    assert figures(result, "model")["A", "raw", "reliability"] == pytest.approx(truth, abs=0.012)
    assert found["B", "scale", "reliability"] == pytest.approx(0.8, abs=0.01)
    assert ("B", "scale", "near") not in found
    assert result.details.remarks == ("The scores in B are not on the test's scale, so they have no level.",)


def reliabilities(result):
    details = result.details
    rows = result.tables["figures"].query("category == 'all' and stat == 'reliability'")
    rows = rows[(rows["source"] == details.source) & (rows["metric"] == details.metric)]
    return dict(zip(rows["group"], rows["value"], strict=True))


TESTS = {
    "normal, by pattern": lambda: make(mixed_form(), scale=sittings.SCALE),
    "normal, Rasch": lambda: make(rasch_form()),
    "true values": lambda: make(mixed_form(), population=listed(np.linspace(-2, 2, 41), estimator="true")),
    **{way: lambda way=way: sittings.sat(way, "hard", 1500).test for way in ("table", "pattern", "eap", "adaptive")},
}


@pytest.mark.parametrize("name", TESTS)
def test_a_tests_reliability_is_the_default_classifications_with_or_without_cuts(name):
    test = TESTS[name]()
    rows = values(test, DefaultMethod(name="Default"))
    expected = {group: value for (group, stat, _), value in rows.items() if stat == "reliability"}
    result = measured(test)
    assert reliabilities(result) == expected
    assert reliabilities(measured(test.edited(cuts={}))) == pytest.approx(expected, abs=1e-9)
    found, metric = figures(result, result.details.source), result.details.metric
    sd, sem = (found["all", metric, stat] for stat in ("sd", "sem"))
    assert 1 - (sem / sd) ** 2 == pytest.approx(expected["all"], abs=1e-9)


def test_an_adaptive_tests_errors_are_its_students_own_and_it_has_no_categories_of_a_form():
    test = sittings.sat("adaptive", "hard", 3000).test
    result, students = measured(with_categories(test, "AB" * 100)), test.population.students
    for row in result.tables["csem"].query("metric == 'scale' and 440 < score < 570").itertuples():
        assert row.csem == pytest.approx(np.median(students.se[abs(students.score - row.score) < 4]), rel=0.06)
    assert set(result.tables["figures"]["category"]) == {"all"}


@pytest.mark.parametrize("taken", ["taken", None])
def test_another_form_gives_the_figures_that_the_same_students_would_have_on_it(taken):
    rng, items = np.random.default_rng(4), mixed_form()
    theta = rng.normal(0.4, 0.8, COUNT)
    forms = {"taken": [item.id for item in items[:28]], "short": [item.id for item in items[28:]]}
    population = listed(respond(rng, items[:28] if taken else items, theta).sum(axis=1), metric="raw")
    test = make(items, (10,), "raw", forms=forms, population=population)
    result = result_of(test, Reliability(name="R", form="short"), DefaultMethod(name="Default", form=taken))
    first, second = (respond(rng, items[28:], theta).sum(axis=1) for _ in range(2))
    found = figures(result, "model")
    assert found["all", "raw", "reliability"] == pytest.approx(np.corrcoef(first, second)[0, 1], abs=0.012)
    assert found["all", "raw", "mean"] == pytest.approx(first.mean(), abs=0.15)


def test_a_weighted_essays_added_value_is_found_though_alpha_misses_it():
    rng, state = np.random.default_rng(5), programme()[0]
    names = [item.attributes[1] for item in state.items]
    reading, writing = correlated(rng, 2, 0.7)
    first, second = (
        np.hstack(
            [
                respond(rng, [item], writing if name == "Writing" else reading)
                for item, name in zip(state.items, names, strict=True)
            ]
        )
        for _ in range(2)
    )
    responses = {"file": Responses(tuple(item.id for item in state.items), first)}
    test = with_categories(make(state.items, responses=responses), names)
    result = measured(test, responses="file")
    found, weight = figures(result, "responses"), np.array([item.weight for item in state.items])
    own = weight * (np.array(names) == "Writing")
    truth = np.corrcoef(first @ own, second @ own)[0, 1]
    assert found["Writing", "raw", "alpha"] < truth - 0.08
    assert found["Writing", "raw", "feldt_raju"] == pytest.approx(truth, abs=0.03)
    # A second sitting's subscore is the true one plus fresh error, so whichever predicts it better has added value.
    assert truth > np.corrcoef(first @ weight, second @ own)[0, 1]
    shown = Figures(test, Reliability(name="R"), result, GroupNames())
    assert "The Writing subscore adds to the total score by the Feldt-Raju coefficient" in added_value_text(shown)


def test_observed_correlations_stay_below_the_diagonal_in_the_student_files_order():
    rng, items = np.random.default_rng(6), mixed_form()
    scores = respond(rng, items, rng.normal(size=500))
    subscores = tuple(Subscores(name, "raw", scores[:, k::2].sum(axis=1) * 1.0) for k, name in enumerate("BA"))
    population = {"students": Students(scores.sum(axis=1) * 1.0, subscores=subscores), "metric": "raw"}
    test = with_categories(make(items, population=population), "BA" * 20)
    shown = Figures(test, Reliability(name="R"), measured(test), GroupNames())
    for source in ("students", "model"):
        (name, _, above), (_, below, _) = correlation_table(shown, source).rows
        assert (name, below < 0.9 < above) == ("B", True)
