"""The distribution of a short form's pattern scores, against every pattern scored by brute force."""

import itertools

import numpy as np
import pytest

from engine.classification.short_forms import ShortFormErrors
from engine.irt.items import ItemSet
from engine.stats.reliability import retest_reliability
from tests import oracle


@pytest.mark.parametrize("estimator", ["MLE", "WLE", "EAP", "MAP"])
def test_the_sampled_estimates_have_the_moments_of_all_patterns(estimator):
    rng = np.random.default_rng(5)
    items = [*oracle.random_items(rng, 6, ["3PL"]), *oracle.random_items(rng, 1, ["GRM"])]
    theta, brute = np.linspace(-3, 3, 25), oracle.BruteForce(items, (-6, 6), points=601)
    curves = [oracle.probability(item, theta) for item in items]
    patterns = list(itertools.product(*(range(len(curve)) for curve in curves)))
    estimates = np.clip([brute.estimate(range(len(items)), each, estimator)[0] for each in patterns], -4, 4)
    chance = np.prod(
        [curve[list(column)] for curve, column in zip(curves, zip(*patterns, strict=True), strict=True)], axis=0
    )
    exact = estimates @ chance, estimates**2 @ chance - (estimates @ chance) ** 2
    found = ShortFormErrors(ItemSet(items), estimator, (0, 1), (-6, 6)).score_moments(theta, (-4, 4))
    weights = np.exp(-(theta[:, None] ** 2) / 2) / np.exp(-(theta**2) / 2).sum()
    np.testing.assert_allclose(found[0], exact[0], atol=0.08)
    assert retest_reliability(*found, weights) == pytest.approx(retest_reliability(*exact, weights), abs=0.01)
