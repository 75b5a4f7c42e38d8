"""How well scores recover true ability, from sums that add up over tests.

These functions take plain arrays, so the tests need not have been simulated. Where true abilities are NaN, so is every
figure that needs them, and the others stand.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints
from engine.stats.correlation import correlation_with_truth
from engine.stats.jackknife import FOLDS, Z_95

# What follows a figure's name on theta, and on the reporting scale.
SUFFIXES = ("", "_scale")
_ON_EACH_SCALE = ("true", "true2", "error", "error2", "product", "score", "score2", "sem", "sem2")


class Scores(NamedTuple):
    """The true values, the scores and their standard errors of measurement on one scale, each shaped (tests,).

    `ends` are the lowest and the highest score that can be given. No score between them can have an SD of more than
    half their distance, so a larger `sem` counts as that. Otherwise one MLE from hard items could decide the mean.
    """

    true: Floats
    score: Floats
    sem: Floats
    ends: tuple[float, float]


class Recovery:
    """The layout of the sums for scores on theta and, if they are `scaled`, on the reporting scale.

    `further` names other values of a test that are averaged, such as its length.
    """

    def __init__(self, *, scaled: bool, further: Sequence[str]) -> None:
        self._suffixes = SUFFIXES if scaled else SUFFIXES[:1]
        self._further = tuple(further)
        by_scale = [name + suffix for suffix in self._suffixes for name in _ON_EACH_SCALE]
        self._names = ["count", "coverage", *by_scale, *further]

    def terms(self, on_scales: Sequence[Scores], further: Mapping[str, ArrayLike]) -> Floats:
        """Stack the values that are summed, shaped (terms, tests). `on_scales` starts with theta."""
        theta = on_scales[0]
        covered = np.where(np.isnan(theta.true), np.nan, np.abs(theta.score - theta.true) <= Z_95 * theta.sem)
        rows: list[ArrayLike] = [np.ones(len(covered)), covered]
        for scores in on_scales:
            # Values are taken from the middle of the scale, so that a variance loses no digits.
            middle, (low, high) = np.mean(scores.ends), scores.ends
            true, score, error = scores.true - middle, scores.score - middle, scores.score - scores.true
            sem = np.minimum(scores.sem, (high - low) / 2)
            rows += [true, true**2, error, error**2, true * error, score, score**2, sem, sem**2]
        return np.array([*rows, *(further[name] for name in self._further)], float)

    def means(self, sums: Floats) -> dict[str, Floats]:
        """Give each term's mean by name, from sums shaped (replicates, terms, parts)."""
        return {name: sums[:, k] / sums[:, 0] for k, name in enumerate(self._names)}

    def statistics(self, sums: Floats) -> dict[str, Floats]:
        """Compute the figures by name, shaped (replicates, parts), from sums shaped (replicates, terms, parts).

        `sem` is the mean standard error of measurement. `reliability` is the squared correlation with the true values,
        and `marginal_reliability` is the figure that vendors publish, 1 - mean SEM^2 / the variance of the scores.
        """
        means = self.means(sums)
        figures: dict[str, Floats] = {}
        for suffix in self._suffixes:
            own = {name: means[name + suffix] for name in _ON_EACH_SCALE}
            correlation = correlation_with_truth(
                true_mean=own["true"],
                true_variance=variance(own["true"], own["true2"]),
                bias=own["error"],
                mean_square_error=own["error2"],
                mean_product=own["product"],
            )
            on_scale = {
                "bias": own["error"],
                "rmse": np.sqrt(own["error2"]),
                "correlation": correlation,
                "reliability": correlation**2,
                "sem": own["sem"],
                "marginal_reliability": 1 - own["sem2"] / variance(own["score"], own["score2"]),
            }
            figures |= {name + suffix: values for name, values in on_scale.items()}
        return figures | {name: means[name] for name in ("coverage", *self._further)}


def variance(mean: Floats, mean_square: Floats) -> Floats:
    """Compute a variance from the first two moments. It is NaN where the values do not vary."""
    return np.where(mean_square - mean**2 > 1e-10 * mean_square, mean_square - mean**2, np.nan)


def sums_by_fold(terms: Floats, fold: Ints, part: Ints | int, parts: int) -> Floats:
    """Sum the terms by each test's fold and part, shaped (FOLDS, terms, parts)."""
    cell = fold * parts + part
    return np.stack(
        [np.bincount(cell, term, FOLDS * parts).reshape(FOLDS, parts) for term in terms], axis=1, dtype=float
    )


def withheld_below(figures: Mapping[str, Floats], n: Floats | Ints, smallest: int) -> dict[str, Floats]:
    """Replace the figures by NaN wherever `n` counts fewer people than the `smallest` group."""
    return {name: np.where(n < smallest, np.nan, values) for name, values in figures.items()}
