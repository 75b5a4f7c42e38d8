import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.irt.bank import Item
from engine.irt.estimation import ESTIMATORS, Prior, Scorer, ScoringTables, estimate
from engine.irt.items import ItemSet
from tests import oracle


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_reference_scores(estimator):
    items = oracle.reference_items()
    rows = oracle.reference("scores").query("method == @estimator").merge(oracle.reference("patterns"), on="pattern")
    assert len(rows) == 210
    for row in rows.itertuples():
        form, responses = ItemSet([items[id_] for id_ in row.items.split()]), [list(map(int, row.responses.split()))]
        theta, se = estimate(form, responses, estimator, bounds=(-4, 4), prior=Prior(0, 1), map_se="information")
        assert theta[0] == pytest.approx(row.theta, abs=1e-4), row.pattern
        assert se[0] == pytest.approx(row.se, abs=1e-4), row.pattern


@given(st.integers(0, 2**32), st.sampled_from([1, 2, 3, 6, 25]), st.sampled_from([(0, 1), (500, 35)]))
def test_any_pattern_gets_the_global_optimum(seed, length, metric):
    rng, (mean, sd) = np.random.default_rng(seed), metric
    items, bounds = oracle.random_items(rng, length, mean=mean, sd=sd), (mean - 5 * sd, mean + 5 * sd)
    form, brute = ItemSet(items), oracle.BruteForce(items, bounds, mean, sd, points=8001)
    patterns = np.vstack([0 * form.max_score, form.max_score, rng.integers(0, form.max_score + 1, (3, length))])
    for estimator in ESTIMATORS:
        expected = np.array([brute.estimate(range(length), pattern, estimator) for pattern in patterns])
        theta, se = estimate(form, patterns, estimator, bounds=bounds, prior=Prior(mean, sd))
        np.testing.assert_allclose(theta, expected[:, 0], atol=1e-4 * sd, rtol=0)
        np.testing.assert_allclose(se, expected[:, 1], rtol=2e-4)


@pytest.mark.parametrize("steepness", [1, 8], ids=["usual", "too steep for single precision"])
@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (500, 35)])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_sums_in_single_precision_give_the_same_estimates(estimator, mean, sd, steepness):
    rng, count = np.random.default_rng(6), 300
    items = ItemSet([item._replace(a=item.a * steepness) for item in oracle.random_items(rng, 60, mean=mean, sd=sd)])
    tables = ScoringTables(items, (mean - 5 * sd, mean + 5 * sd), Prior(mean, sd), 60)
    scorers = [Scorer(tables, estimator, count, single=single) for single in (False, True)]
    for scorer in scorers:
        scorer.start(count)
    for item in rng.random((60, count)).argsort(axis=0)[: 60 // steepness]:
        response = rng.integers(0, items.max_score[item] + 1)
        exact, rounded = (scorer.advance(item, response) for scorer in scorers)
        np.testing.assert_allclose(rounded, exact, atol=2e-5 * sd, rtol=0)
        np.testing.assert_allclose(*(scorer.se(np.arange(count), exact) for scorer in scorers), rtol=1e-5)


def test_a_long_test_does_not_underflow():
    rng = np.random.default_rng(3)
    items = oracle.random_items(rng, 500)
    pattern = rng.integers(0, ItemSet(items).max_score + 1)
    theta, se = estimate(ItemSet(items), [pattern], "EAP", bounds=(-5, 5), prior=Prior(0, 1))
    expected = oracle.BruteForce(items, (-5, 5), points=2001).estimate(range(500), pattern, "EAP")
    assert (theta[0], se[0]) == pytest.approx(expected, abs=1e-4)


def test_unanswered_items_are_left_out():
    items = oracle.random_items(np.random.default_rng(4), 4)
    for estimator in ESTIMATORS:
        theta, se = estimate(
            ItemSet(items), [[1, -1, 0, -1], [-1, 0, -1, 1]], estimator, bounds=(-5, 5), prior=Prior(0, 1)
        )
        brute = oracle.BruteForce(items, (-5, 5))
        assert (theta[0], se[0]) == pytest.approx(brute.estimate([0, 2], [1, 0], estimator), abs=1e-4)
        assert (theta[1], se[1]) == pytest.approx(brute.estimate([1, 3], [0, 1], estimator), abs=1e-4)


def test_items_in_another_metric_than_the_bounds_are_refused():
    with pytest.raises(InputError, match="one metric"):
        estimate(ItemSet([Item("x", "2PL", 1.7, 1.0, 0.0)]), [[1]], "MLE", bounds=(0, 5000), prior=Prior(2500, 500))
