"""Students at the lowest score of a hard test, whose items are unknown, are not taken for a cluster far below it."""

import numpy as np
import pytest

from engine.irt.scales import LinearScale
from engine.model.students import latent_normal
from tests.students import listed, make


@pytest.mark.parametrize("metric", ["theta", "scale"])
def test_the_true_mean_and_sd_are_found_from_mles_and_their_ses(metric):
    rng, grid = np.random.default_rng(0), np.linspace(-4, 4, 161)
    a, b, c = 1.7 * rng.lognormal(-0.1, 0.25, 20), rng.normal(0, 0.9, 20), 0.2

    def chance(theta):
        return c + (1 - c) / (1 + np.exp(-a * (theta[:, None] - b)))

    theta = rng.normal(-0.7, 0.9, 5000)
    right = rng.random((5000, 20)) < chance(theta)
    mle = grid[(right @ np.log(chance(grid)).T + ~right @ np.log(1 - chance(grid)).T).argmax(axis=1)]
    p = chance(mle)
    se = ((a * (p - c) / (1 - c)) ** 2 * (1 - p) / p).sum(axis=1) ** -0.5
    assert (mle == -4).mean() > 0.04

    students = listed(mle, se=se) if metric == "theta" else listed(np.round(50 * mle + 500), metric="scale", se=50 * se)
    found = latent_normal(make(scale=LinearScale(slope=50, intercept=500), population=students), students)
    assert (found.mean, found.sd) == pytest.approx((theta.mean(), theta.std()), abs=0.1)
