"""Each group's distribution of true ability, with the measurement error removed.

The log-density is a cubic spline, fitted by penalised marginal likelihood to the binned scores (after Efron, 2016).
The penalty is on its third differences (Eilers and Marx, 1996), which are zero for a normal distribution: a small
group comes out nearly normal, and a large one as skewed as its scores show it to be.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats

REACH = 6.0  # SDs of everyone's scores, to either side of their median
_POINTS = 161
_SEGMENTS = 20
_SMOOTHNESS = 4.0
# Scores that vary less than their errors would collapse the fit to a spike; this slight pull to the start stops it.
_ANCHOR = 1e-4
_MAX_STEPS = 60

_UNIT = np.linspace(0, 1, _POINTS)
_KNOTS = np.arange(-3, _SEGMENTS + 4) / _SEGMENTS
_THIRD = np.diff(np.eye(_SEGMENTS + 3), 3, axis=0)
_PENALTY = _SMOOTHNESS * _THIRD.T @ _THIRD + _ANCHOR * np.eye(_SEGMENTS + 3)


def grid(limits: tuple[float, float]) -> Floats:
    """Give the evenly spaced thetas at which `fit` needs the chance of each bin."""
    return limits[0] + (limits[1] - limits[0]) * _UNIT


@dataclass(frozen=True, eq=False)
class Latent:
    """The fitted distributions of true ability, one for each group. Nobody lies outside `limits`, which are on theta.

    `coefficients` are those of the log-density's spline, shaped (splines, groups).
    """

    limits: tuple[float, float]
    coefficients: Floats

    def weights(self, theta: Floats, width: Floats | float = 1.0) -> Floats:
        """Give each group's share at quadrature nodes of the given widths, shaped (nodes, groups)."""
        unit = (theta - self.limits[0]) / (self.limits[1] - self.limits[0])
        log_density = _spline(self.coefficients, unit)
        weights = np.exp(log_density - log_density.max(axis=0)) * np.reshape(width, (-1, 1))
        return weights / weights.sum(axis=0)

    @property
    def moments(self) -> tuple[Floats, Floats]:
        """The mean and the SD of each group's true ability."""
        theta = grid(self.limits)
        weights = self.weights(theta)
        mean = theta @ weights
        return mean, np.sqrt(((theta[:, None] - mean) ** 2 * weights).sum(axis=0))


def fit(limits: tuple[float, float], kernel: Floats, counts: Floats, mean: Floats, sd: Floats) -> Latent:
    """Fit each group's latent distribution to its binned scores.

    `kernel` is P(bin | theta), shaped (bins, grid points), and `counts` are the students, shaped (bins, groups). Each
    group starts as a normal distribution with its `mean` and `sd`.
    """
    centres = limits[0] + (limits[1] - limits[0]) * _KNOTS[2:-2]
    start = -0.5 * ((centres[:, None] - mean) / sd) ** 2
    # A floor keeps one impossible score from dragging a tail after it.
    kernel = kernel.clip(0) + 1e-9
    fits = [_fit_group(kernel, count, own) for count, own in zip(counts.T, start.T, strict=True)]
    return Latent(limits, np.column_stack(fits))


def _spline(coefficients: Floats, unit: Floats) -> Floats:
    """Evaluate the cubic B-spline of each column of `coefficients`. Loading SciPy's would take 50 MB of memory."""
    segment = np.floor(unit * _SEGMENTS).clip(0, _SEGMENTS - 1).astype(int)
    t = (unit * _SEGMENTS - segment)[..., None]
    weights = ((1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, 1 + 3 * (t + t**2 - t**3), t**3)
    return np.sum([weight * coefficients[segment + k] for k, weight in enumerate(weights)], axis=0) / 6


def _fit_group(kernel: Floats, count: Floats, start: Floats) -> Floats:
    """Maximise one group's penalised likelihood by Newton's method with step halving, and return its coefficients.

    Where the Hessian is not definite, the outer product of the scores takes its place.
    """
    kernel, count = kernel[count > 0], count[count > 0]
    basis = _spline(np.eye(_SEGMENTS + 3), _UNIT)

    def evaluate(change: Floats) -> tuple[float, Floats, Floats]:
        log_density = basis @ (start + change)
        density = np.exp(np.maximum(log_density - log_density.max(), -200))
        density /= density.sum()
        chance = kernel @ density
        return count @ np.log(chance) - change @ _PENALTY @ change / 2, density, chance

    change = np.zeros_like(start)
    height, density, chance = evaluate(change)
    for _ in range(_MAX_STEPS):
        centred = basis - density @ basis
        scores = kernel @ (density[:, None] * centred) / chance[:, None]
        gradient = count @ scores - _PENALTY @ change
        outer = scores.T @ (count[:, None] * scores) + _PENALTY
        excess = density * ((count / chance) @ kernel - count.sum())
        curvature = outer - centred.T @ (excess[:, None] * centred)
        try:
            np.linalg.cholesky(curvature)
        except np.linalg.LinAlgError:
            curvature = outer
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-4:
            break
        for _ in range(30):
            if (tried := evaluate(change + step))[0] > height:
                break
            step /= 2
        else:
            break
        change += step
        height, density, chance = tried
    return start + change
