"""Differential item functioning (DIF) between two groups that are matched on their total score.

One-point items get the Mantel-Haenszel odds ratio (Holland and Thayer, 1988). Longer ones get the standardised mean
difference with Mantel's chi-square (Zwick, Donoghue and Grima, 1993). Both are put in the classes that ETS uses.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from engine.arrays import Floats, Ints

_DELTA_SCALE = -2.35  # turns a log odds ratio into a difference on ETS's delta scale of difficulty
_LEVEL = 0.05
_ONE_SIDED_Z = 1.645
MODERATE_DELTA, LARGE_DELTA = 1.0, 1.5
MODERATE_EFFECT, LARGE_EFFECT = 0.17, 0.25


class Strata(NamedTuple):
    """A group's item scores at each total score.

    `students` is shaped (strata, 1). The `sums` and `squares` of their scores are shaped (strata, items).
    """

    students: Floats
    sums: Floats
    squares: Floats

    @classmethod
    def of(cls, scores: NDArray[np.int8], stratum: Ints, size: int) -> "Strata":
        """Add up item scores, shaped (people, items), within each of `size` strata."""
        sums, squares = np.empty((2, size, scores.shape[1]))
        for k, column in enumerate(scores.T):
            points = column.astype(float)
            sums[:, k], squares[:, k] = np.bincount(stratum, points, size), np.bincount(stratum, points**2, size)
        return cls(np.bincount(stratum, minlength=size).astype(float)[:, None], sums, squares)


def dif_statistics(reference: Strata, focal: Strata, max_score: Ints, sd: Floats) -> dict[str, NDArray[Any]]:
    """Compute the columns of a DIF table, each shaped (items,). `sd` is each item's SD over all students.

    A negative `delta` or `smd` is against the focal group. Strata that lack either group are left out. An item whose
    scores vary in no stratum has no figures, and its `class` is empty.
    """
    shared = ((reference.students > 0) & (focal.students > 0)).ravel()
    reference, focal = (Strata(*(part[shared] for part in group)) for group in (reference, focal))
    count, sums = reference.students + focal.students, reference.sums + focal.sums
    variance = (reference.squares + focal.squares - sums**2 / count) / (count - 1)
    excess = (focal.sums - focal.students * sums / count).sum(axis=0)
    excess_variance = (reference.students * focal.students / count * variance).sum(axis=0)
    one_point, varies = max_score == 1, excess_variance > 1e-9
    with np.errstate(divide="ignore", invalid="ignore"):
        chi_square = np.where(one_point, np.abs(excess) - 0.5, excess) ** 2 / np.where(varies, excess_variance, np.nan)
        odds_ratio, log_se = (np.where(one_point & varies, each, np.nan) for each in _odds_ratio(reference, focal))
        delta, delta_se = _DELTA_SCALE * np.log(odds_ratio), abs(_DELTA_SCALE) * log_se
        smd = (focal.sums - focal.students * reference.sums / reference.students).sum(axis=0) / focal.students.sum()
        smd = np.where(~one_point & varies, smd, np.nan)
        effect_size = smd / sd
    p = chdtrc(1, chi_square)
    classes = np.where(one_point, _delta_classes(delta, delta_se, p), _effect_classes(effect_size, p))
    return {
        "odds_ratio": odds_ratio,
        "delta": delta,
        "delta_se": delta_se,
        "smd": smd,
        "effect_size": effect_size,
        "chi_square": chi_square,
        "p": p,
        "class": np.where(varies, classes, ""),
    }


def _odds_ratio(reference: Strata, focal: Strata) -> tuple[Floats, Floats]:
    """Compute the common odds ratio of one-point items, and the Robins-Breslow-Greenland SE of its logarithm."""
    count = reference.students + focal.students
    a, b, c, d = reference.sums, reference.students - reference.sums, focal.sums, focal.students - focal.sums
    favouring_reference = (a * d / count).sum(axis=0)
    ratio = favouring_reference / (b * c / count).sum(axis=0)
    spread = ((a * d + ratio * b * c) * (a + d + ratio * (b + c)) / count**2).sum(axis=0)
    return ratio, np.sqrt(spread / 2) / favouring_reference


def _delta_classes(delta: Floats, se: Floats, p: Floats) -> NDArray[np.str_]:
    size = np.abs(delta)
    # Where a whole group is right or wrong, delta is infinite and has no SE.
    large = np.isinf(size) | ((size >= LARGE_DELTA) & (size - MODERATE_DELTA > _ONE_SIDED_Z * se))
    return np.select([(size < MODERATE_DELTA) | (p >= _LEVEL), large], ["A", "C"], "B")


def _effect_classes(effect_size: Floats, p: Floats) -> NDArray[np.str_]:
    size = np.abs(effect_size)
    return np.select([(size <= MODERATE_EFFECT) | (p >= _LEVEL), size > LARGE_EFFECT], ["AA", "CC"], "BB")
