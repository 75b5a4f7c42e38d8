"""Reliability as the correlation between two testings of the same students, on the scale that is reported."""

from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Floats
from engine.stats.quadrature import gauss_legendre

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SCORE_PANELS = 10


def retest_reliability(mean: Floats, variance: Floats, weights: "Floats | csr_array") -> Floats:
    """Compute Var(E[score | theta]) / Var(score) for each group (Kolen, Zeng and Hanson, 1996).

    `mean` and `variance` are the score's at each true ability, shaped (points,). `weights` is each group's share at
    those abilities, shaped (points, groups). A group whose scores cannot vary gets NaN.
    """
    between = _between(mean, weights)
    total = between + weights.T @ variance
    return between / np.where(total > 0, total, np.nan)


def score_statistics(mean: Floats, variance: Floats, weights: "Floats | csr_array") -> dict[str, Floats]:
    """Compute each group's `mean`, `sd`, `reliability` and `sem`, from the arguments of `retest_reliability`."""
    error = weights.T @ variance
    return {
        "mean": weights.T @ mean,
        "sd": np.sqrt(_between(mean, weights) + error),
        "reliability": retest_reliability(mean, variance, weights),
        "sem": np.sqrt(error),
    }


def _between(mean: Floats, weights: "Floats | csr_array") -> Floats:
    """Compute the variance of the true scores in each group."""
    centred = mean - mean[len(mean) // 2]
    return np.maximum(weights.T @ centred**2 - (weights.T @ centred) ** 2, 0)


def score_nodes(limits: tuple[float, float]) -> tuple[Floats, Floats]:
    """Give the ascending scores between `limits`, and their widths, that `moments_from_chances` integrates over."""
    return gauss_legendre(np.linspace(*limits, _SCORE_PANELS + 1))


def moments_from_chances(limits: tuple[float, float], reached: Floats) -> tuple[Floats, Floats]:
    """Compute the mean and variance of a score that stops at `limits`.

    `reached` is its chance of reaching each of the `score_nodes`, shaped (nodes, points).
    """
    score, width = score_nodes(limits)
    above_lowest = width @ reached
    return limits[0] + above_lowest, np.maximum(2 * (width * (score - limits[0])) @ reached - above_lowest**2, 0)
