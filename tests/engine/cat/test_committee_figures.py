"""The SEM in scale points, the categories' labels and the pool's match, recounted from logged tests by brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from engine.cat.outcomes.pool import pool_tables
from engine.cat.outcomes.recovery import Recovery, Scores, sums_by_fold
from engine.cat.simulate import simulate
from engine.irt.bank import Item
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.irt.scales import LinearReporting, LinearScale, TableReporting, TableScale
from engine.stats.jackknife import FOLDS, jackknife
from tests import oracle
from tests.studies import logged, study

ITEMS = [
    item._replace(attributes=(str(k % 4 + 1),))
    for k, item in enumerate(oracle.random_items(np.random.default_rng(3), 80, ("2PL", "3PL", "GPCM")))
]
BY_ID = {item.id: item for item in ITEMS}
# The lowest and highest scores are at -2 and 1.5, so that many estimates lie beyond them.
SCALE = LinearReporting(LinearScale(slope=80, intercept=2500, lowest=2340, highest=2620))
RULES = {"combined": [{"name": "2 and 4", "values": [2, 4]}], "k": 1.0, "cut": 2}
OPTIONS = {"cuts": (-0.8, 0.2), "scale": SCALE, "estimators": ["MLE"], "stops": [{"rule": "length", "items": 14}]}


def reported(theta):
    return np.floor(80 * theta + 2500.5).clip(2340, 2620)


def se_at(ids, theta):
    return sum(oracle.information(BY_ID[id_], theta)[0] for id_ in ids) ** -0.5


@pytest.fixture(scope="module")
def result():
    categories = {"attribute_names": ("claim",), "subscores": "claim", "category_rules": RULES}
    return logged(study(ITEMS, simulees={"count": 400}, **categories, **OPTIONS))


def test_the_mean_sem_is_that_of_the_reported_scores_overall_and_by_decile(result):
    tables, tests = result
    assert (tests["theta"] > 1.5).sum() > 20
    sem = [80 * se_at(test.given, np.clip(test.theta, -2, 1.5)) for test in tests.itertuples()]
    tests = tests.assign(
        sem=sem, score=reported(tests["theta"]), error=reported(tests["theta"]) - reported(tests["true"])
    )
    rows = tables["precision"].query("part != 'cut'")
    parts = [tests, *(part for _, part in tests.groupby(pd.qcut(tests["true"], 10), observed=True))]
    assert rows["sem_scale"].tolist() == pytest.approx([part["sem"].mean() for part in parts], rel=1e-4)
    assert rows["sem"].tolist() == pytest.approx([part["se"].clip(upper=5).mean() for part in parts])
    assert rows["bias_scale"].tolist() == pytest.approx([part["error"].mean() for part in parts])
    overall = rows.iloc[0]
    assert overall["reliability_scale"] == pytest.approx(tests["score"].corr(reported(tests["true"])) ** 2)
    published = 1 - (tests["sem"] ** 2).mean() / tests["score"].var(ddof=0)
    assert overall["marginal_reliability_scale"] == pytest.approx(published, rel=1e-4)
    assert overall["sem_scale_mcse"] < tests["sem"].std() / 20 * 1.5


def test_the_sem_at_a_cut_is_that_of_other_simulees_exactly_there(result):
    row = result[0]["precision"].query("part == 'cut'").iloc[1]
    there = logged(study(ITEMS, simulees={"grid": [0.2, 0.2, 1], "replications": 2000}, seed=3, **OPTIONS))[1]
    assert row["sem_scale"] == pytest.approx(80 * there["se"].mean(), abs=4 * row["sem_scale_mcse"])


def test_reliability_on_the_scale_is_the_correlation_of_two_sittings():
    figure = simulate(study(ITEMS, simulees={"count": 20_000}, retest=0, **OPTIONS))["precision"].iloc[0]
    grid = logged(study(ITEMS, simulees={"grid": [-4, 4, 81], "replications": 200}, seed=2, **OPTIONS))[1]
    scores, weight = reported(grid["theta"]).to_numpy(), norm.pdf(grid["true"])
    covariance = np.cov(scores[::2], scores[1::2], aweights=weight[::2])
    assert figure["reliability_scale"] == pytest.approx(covariance[0, 1] / covariance[0, 0], abs=0.01)


def test_through_a_conversion_table_the_sem_is_near_the_spread_of_the_scale_scores():
    form = ItemSet(ITEMS[::3])
    table = TableScale(table=tuple((raw, 100 + 3 * raw + raw**2 / 10) for raw in range(form.perfect_score + 1)))
    options = {**OPTIONS, "scale": TableReporting(table, form), "stops": [{"rule": "length", "items": 30}]}
    for row in (
        simulate(study(ITEMS, simulees={"count": 20_000}, **options))["precision"].query("part == 'cut'").itertuples()
    ):
        assert row.sem_scale == pytest.approx(row.rmse_scale, rel=0.08)


def test_combined_categories_with_their_labels_and_the_labels_accuracy(result):
    tables, tests = result
    rows = tables["subscores"].set_index("category")
    assert rows.index.tolist() == ["1", "2 and 4", "3"]
    brute, index = oracle.BruteForce(ITEMS, (-5, 5), points=2001), {item.id: k for k, item in enumerate(ITEMS)}
    found = []
    for test in tests.itertuples():
        own = {id_: r for id_, r in zip(test.given, test.responses, strict=True) if BY_ID[id_].attributes[0] in "24"}
        theta = np.clip(brute.estimate([index[id_] for id_ in own], own.values(), "MLE")[0], -2, 1.5)
        found.append((theta, se_at(own, theta), test.true >= 0.2))
    theta, se, proficient = map(np.array, zip(*found, strict=True))
    below, above = theta + se < 0.2, theta - se >= 0.2
    expected = {
        "sem_scale": np.minimum(80 * se, 140).mean(),
        "below": below.mean(),
        "near": (~below & ~above).mean(),
        "above": above.mean(),
        "below_accuracy": (~proficient[below]).mean(),
        "above_accuracy": proficient[above].mean(),
        "accuracy": (proficient == above)[below | above].mean(),
    }
    assert rows.loc["2 and 4", list(expected)].to_dict() == pytest.approx(expected, rel=1e-3)
    assert expected["accuracy"] < 1 and rows.loc["2 and 4", "accuracy_mcse"] > 0


def test_no_sem_counts_as_more_than_half_of_the_scale():
    hard = [Item(f"h{k}", "2PL", 1.7, 2.0, 2.0, attributes=("1",)) for k in range(14)]
    tables, tests = logged(study(hard, attribute_names=("claim",), subscores="claim", **OPTIONS))
    lost = (tests["theta"] == -5).mean()
    expected = (
        140 * lost
        + 80
        * sum(14**-0.5 * oracle.information(hard[0], t)[0] ** -0.5 for t in tests["theta"].clip(upper=1.5) if t > -5)
        / 200
    )
    assert lost > 0.8
    assert [tables[name]["sem_scale"].iloc[0] for name in ("precision", "subscores")] == pytest.approx(
        [expected] * 2, rel=1e-4
    )


def test_the_pool_against_a_truncated_population():
    population = NormalPopulation(mean=-1, sd=1.2, range=(-3, 4))
    tables = pool_tables(ItemSet(ITEMS), [item.attributes[0] for item in ITEMS], population)
    students = np.random.default_rng(0).normal(-1, 1.2, 400_000)
    students = students[(students > -3) & (students < 4)]
    difficulty = np.array([np.mean(item.steps) if item.steps else item.b for item in ITEMS])
    assert tables["pool"]["category"].tolist() == ["", "1", "2", "3", "4"]
    for row, own in ((tables["pool"].iloc[0], difficulty), (tables["pool"].iloc[3], difficulty[2::4])):
        low, high = np.percentile(own, [5, 95])
        gap = (own.mean() - students.mean()) / students.std()
        expected = [len(own), own.mean(), gap, (students < low).mean(), (students > high).mean()]
        figures = row[["items", "difficulty_mean", "gap", "students_below", "students_above"]].tolist()
        assert figures == pytest.approx(expected, abs=0.005)
    assert tables["pool_bins"][["items", "students"]].sum().tolist() == pytest.approx([1, 1])


def test_without_true_abilities_the_figures_that_need_none_still_stand():
    random, recovery = np.random.default_rng(0), Recovery(scaled=False, further=())
    score, sem = random.normal(size=200), random.uniform(0.2, 0.4, 200)
    terms = recovery.terms([Scores(np.full(200, np.nan), score, sem, (-5, 5))], {})
    figures = jackknife(sums_by_fold(terms, np.arange(200) % FOLDS, 0, 1), recovery.statistics)
    assert (figures["sem"], figures["marginal_reliability"]) == pytest.approx(
        (sem.mean(), 1 - (sem**2).mean() / score.var())
    )
    assert np.isnan([figures[name] for name in ("bias", "rmse", "reliability", "coverage")]).all()
