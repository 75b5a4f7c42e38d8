"""Linking two calibrations through their anchor items, and the statistics of anchor drift.

A link is theta_old = slope x theta_new + intercept. The methods are those of Kolen and Brennan (2014, chapter 6).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Bools, Floats
from engine.irt.items import ItemSet

LinkMethod = Literal["stocking_lord", "haebara", "haebara_correct_only", "mean_sigma", "mean_mean", "rasch"]

_GRID = np.linspace(-4, 4, 41)  # in SDs
_MAX_STEPS = 200
_TOLERANCE = 1e-9  # in SDs
_NORMAL_IQR = 0.74  # a normal distribution's SD over its interquartile range


class ThetaWeights(NamedTuple):
    """The abilities on the old metric at which curves are compared, and `weight`s that sum to 1. Both are (points,)."""

    theta: Floats
    weight: Floats

    @classmethod
    def normal(cls, mean: float, sd: float) -> "ThetaWeights":
        """Make 41 points within four SDs of the mean, weighted by the normal density."""
        density = np.exp(-0.5 * _GRID**2)
        return cls(mean + sd * _GRID, density / density.sum())


class DisplacementRound(NamedTuple):
    """One round of the Rasch displacement procedure. The arrays are shaped (anchors,).

    `dropped` is the position of the anchor that leaves the link after this round, if one does.
    """

    intercept: float
    displacement: Floats
    in_link: Bools
    dropped: int | None


@dataclass(frozen=True)
class Anchors:
    """The same items as the `old` and the `new` calibration have them, in the same order and with the same points."""

    old: ItemSet
    new: ItemSet
    grid: ThetaWeights

    @property
    def are_rasch(self) -> bool:
        """Whether all the items have one slope in both calibrations, and no guessing."""
        slopes = np.append(self.old.slope, self.new.slope)
        return bool(np.ptp(slopes) < 1e-3 * slopes[0] and not self.old.guessing.any() and not self.new.guessing.any())

    def constants(self, method: LinkMethod, used: Bools) -> Floats:
        """Compute the slope and intercept from each of several sets of anchors, shaped (sets, 2).

        `used` is shaped (sets, anchors). The constants are NaN where mean/sigma has no spread to work from.
        """
        share = used / used.sum(axis=1, keepdims=True)
        if method == "rasch":
            return np.column_stack([np.ones(len(used)), share @ (self.old.location - self.new.location)])
        (old_mean, old_sd), (new_mean, new_sd) = (_pooled_steps(items, used) for items in (self.old, self.new))
        if method == "mean_sigma":
            slope = np.divide(old_sd, new_sd, out=np.full(len(used), np.nan), where=(old_sd > 0) & (new_sd > 0))
        else:
            slope = (share @ self.new.slope) / (share @ self.old.slope)
        moments = np.column_stack([slope, old_mean - slope * new_mean])
        return moments if method in ("mean_mean", "mean_sigma") else self._closest_curves(method, used, moments)

    def d2(self, slope: float, intercept: float) -> Floats:
        """Compute each anchor's weighted mean squared difference between its old and its linked expected score."""
        old, linked = self.curves(slope, intercept)
        return (old - linked) ** 2 @ self.grid.weight

    def curves(self, slope: float, intercept: float) -> tuple[Floats, Floats]:
        """Compute each anchor's old and linked expected score on the grid. Both are shaped (anchors, points)."""
        theta = self.grid.theta
        return self.old.expected_score(theta), self.new.expected_score((theta - intercept) / slope)

    def displacement_rounds(self, limit: float) -> Iterator[DisplacementRound]:
        """Link by the Rasch shift, and drop the one anchor that is most displaced, until none is by over `limit`."""
        in_link, difference = np.ones(len(self.old), bool), self.old.location - self.new.location
        while True:
            intercept = float(difference[in_link].mean())
            displacement = intercept - difference
            worst = int(np.abs(displacement * in_link).argmax())
            drops = abs(displacement[worst]) > limit and in_link.sum() > 2
            yield DisplacementRound(intercept, displacement, in_link.copy(), worst if drops else None)
            if not drops:
                return
            in_link[worst] = False

    @cached_property
    def _old_probability(self) -> Floats:
        return self.old.probability(self.grid.theta)

    def _closest_curves(self, method: LinkMethod, used: Bools, start: Floats) -> Floats:
        """Minimise the method's criterion for every set at once, by Gauss-Newton steps that are halved if they fail.

        The unknowns are the new metric's theta at the middle of the grid, and its rise over one unit of the grid.
        """
        theta = self.grid.theta
        middle, unit = (theta[0] + theta[-1]) / 2, (theta[-1] - theta[0]) / 8
        basis = np.array([np.ones(len(theta)), (theta - middle) / unit])
        best = np.column_stack([middle - start[:, 1], np.full(len(used), unit)]) / start[:, :1]
        least, step = np.full(len(used), np.inf), np.zeros_like(best)
        for _ in range(_MAX_STEPS):
            squares, cross, rise = self._sums(method, used, (best + step) @ basis)
            criterion = squares @ self.grid.weight
            better = (criterion <= least * (1 + 1e-12)) & (best[:, 1] + step[:, 1] > 0)
            best[better], least[better] = (best + step)[better], criterion[better]
            normal = np.einsum("sp,ip,jp->sij", rise * self.grid.weight, basis, basis) + 1e-300 * np.eye(2)
            proposed = np.linalg.solve(normal, ((cross * self.grid.weight) @ basis.T)[:, :, None])[:, :, 0]
            step = np.where(better[:, None], proposed, step / 2)
            if (np.abs(step) < _TOLERANCE * best[:, 1:]).all():
                break
        slope = unit / best[:, 1]
        return np.column_stack([slope, middle - slope * best[:, 0]])

    def _sums(self, method: LinkMethod, used: Bools, theta: Floats) -> tuple[Floats, Floats, Floats]:
        """Sum the terms of a Gauss-Newton step over the curves that the method compares.

        They are the squared miss, the miss times the new curve's derivative, and that derivative squared. `theta` is on
        the new metric. It and each sum are shaped (sets, points).
        """
        shape = (len(self.new), self.new.categories, *theta.shape)
        probability = self.new.probability(theta.ravel()).reshape(shape)
        miss = self._old_probability[:, :, None] - probability
        rise = probability * self.new.score(theta.ravel()).reshape(shape)
        if method == "stocking_lord":
            points = np.arange(self.new.categories, dtype=float)
            miss, rise = (np.einsum("si,k,iksp->sp", used, points, each, optimize=False) for each in (miss, rise))
            return miss**2, miss * rise, rise**2
        if method == "haebara_correct_only":
            miss[self.new.max_score == 1, 0] = rise[self.new.max_score == 1, 0] = 0
        pairs = ((miss, miss), (miss, rise), (rise, rise))
        squares, cross, steepness = (np.einsum("si,isp->sp", used, (a * b).sum(axis=1)) for a, b in pairs)
        return squares, cross, steepness


def _pooled_steps(items: ItemSet, used: Bools) -> tuple[Floats, Floats]:
    """Compute the mean and SD of every difficulty and every step of each set's items, each shaped (sets,)."""
    centre = np.nanmean(items.steps)
    count, centred = used @ items.max_score, items.steps - centre
    mean = used @ np.nansum(centred, axis=0) / count
    variance = used @ np.nansum(centred**2, axis=0) / count - mean**2
    return centre + mean, np.sqrt(np.where(variance > 1e-12 * np.nanmean(centred**2), variance, 0))


def robust_z(differences: Floats) -> Floats:
    """Standardise differences by their median and interquartile range (Huynh and Meyer, 2010). NaN if that is 0."""
    low, middle, high = np.quantile(differences, [0.25, 0.5, 0.75])
    spread = _NORMAL_IQR * (high - low)
    return (differences - middle) / spread if spread > 1e-9 else np.full(len(differences), np.nan)
