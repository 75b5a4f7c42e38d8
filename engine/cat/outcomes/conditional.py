"""Bias, SE, RMSE and test length at each grid point or decile (Yi, Wang and Ban, equations 12 to 14)."""

from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.cat.design import Design
from engine.cat.outcomes.base import Columns, FinishedBatch, Outcome
from engine.cat.outcomes.scales import Scales
from engine.cat.schedule import Schedule
from engine.cat.simulees import Simulees

_AT_ONCE = 100_000


class Conditional(Outcome):
    """The table `conditional`, which has a row for each scale and each grid point or decile.

    `theta` is the group's mean true theta, and `true_score` is its mean true score on the row's scale. `bias`, `se` and
    `rmse` are the mean, SD and root mean square of the errors on that scale. `on_bound` is the share of estimates that
    lie on a bound.
    """

    def __init__(self, schedule: Schedule, simulees: Simulees, scales: Scales) -> None:
        super().__init__(schedule, simulees)
        self._scales = scales

    def count(self, finished: FinishedBatch) -> Floats:
        measures = np.vstack([finished.errors, finished.length, finished.on_bound])
        return _power_sums(measures, self.simulees.group[finished.batch.positions], self.simulees.groups)

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        names, groups = self._scales.names, self.simulees.groups
        error = _moments(np.hstack(list(total[:-2])))
        length, on_bound = (_moments(np.tile(sums, len(names))) for sums in total[-2:])
        columns = {
            "scale": np.repeat(names, groups),
            "theta": np.tile(self._centres[0], len(names)),
            "n": np.tile(total[0, 0], len(names)).astype(int),
            "bias": error["mean"],
            "se": error["sd"],
            "rmse": error["rms"],
            "length_mean": length["mean"],
            "length_sd": length["sd"],
            "true_score": self._centres.ravel(),
            "on_bound": on_bound["mean"],
            "bias_mcse": error["mean_mcse"],
            "se_mcse": error["sd_mcse"],
            "rmse_mcse": error["rms_mcse"],
            "length_mean_mcse": length["mean_mcse"],
            "length_sd_mcse": length["sd_mcse"],
            "on_bound_mcse": on_bound["mean_mcse"],
        }
        return {"conditional": columns}

    @cached_property
    def _centres(self) -> Floats:
        """Each group's mean true score, shaped (scales, groups)."""
        if self._scales.at_points is not None:
            return self._scales.at_points
        group, groups = self.simulees.group, self.simulees.groups
        sums = np.zeros((len(self._scales.names), groups))
        for start in range(0, len(group), _AT_ONCE):
            part = np.arange(start, min(start + _AT_ONCE, len(group)))
            sums += [np.bincount(group[part], scores, groups) for scores in self._scales.true_scores(part)]
        return sums / np.bincount(group)


def _power_sums(values: Floats, group: Ints, groups: int) -> Floats:
    """Count each group's values in each row, and sum their first four powers. Returns shape (rows, 5, groups)."""
    square = values * values
    # A batch's simulees mostly come group by group, and summing those runs first is several times quicker.
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    powers = (np.ones_like(values), values, square, square * values, square * square)
    by_run = np.array([np.add.reduceat(power, starts, axis=1) for power in powers])
    sums = np.zeros((groups, len(values), len(powers)))
    np.add.at(sums, group[starts], by_run.T)
    return np.moveaxis(sums, 0, -1)


def _moments(sums: Floats) -> dict[str, Floats]:
    """Compute the mean, SD (divisor N) and root mean square from `_power_sums`, with errors by the delta method.

    One observation gives no estimate of a Monte Carlo error, so its errors are NaN.
    """
    n = sums[0]
    m1, m2, m3, m4 = sums[1:] / n
    variance = m2 - m1**2
    variance = np.where(variance > 1e-12 * m2, variance, 0.0)  # what is left of equal values is rounding
    fourth = m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4
    degrees = np.where(n > 1, n - 1, np.nan)

    def error_of_root(mean_square: Floats, spread: Floats) -> Floats:
        return np.sqrt(np.maximum(spread, 0) / degrees / np.where(mean_square > 0, 4 * mean_square, np.inf))

    return {
        "mean": m1,
        "sd": np.sqrt(variance),
        "rms": np.sqrt(m2),
        "mean_mcse": np.sqrt(variance / degrees),
        "sd_mcse": error_of_root(variance, fourth - variance**2),
        "rms_mcse": error_of_root(m2, m4 - m2**2),
    }
