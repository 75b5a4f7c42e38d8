import numpy as np
from scipy.interpolate import BSpline

from engine.classification.latent import Latent


def test_the_log_density_is_the_cubic_b_spline_that_scipy_gives():
    coefficients, theta = np.random.default_rng(1).normal(size=(23, 3)), np.linspace(-4.2, 6.2, 500)
    density = np.exp(BSpline(np.linspace(-5.5, 7.5, 27), coefficients, 3)(theta))
    np.testing.assert_allclose(Latent((-4, 6), coefficients).weights(theta), density / density.sum(axis=0), rtol=1e-10)
