"""The running estimates by reporting category, at which the consortium's rule also weighs an item's information."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.irt.estimation import ScoringTables

_STEP = 1e-4  # for derivatives, in SDs of the prior


class CategoryEstimator:
    """Estimates ability in each reporting category. `values` has each item's category or "", or is empty for none.

    As in the consortium's engine, a category's estimate starts where the test does, and each response moves it by one
    Newton step: the derivative of its log-likelihood, divided by the information so far. That starts at the prior's.
    """

    def __init__(self, tables: ScoringTables, values: Sequence[str]) -> None:
        code = {name: k for k, name in enumerate(sorted(set(values) - {""}))}
        self._tables, self._count = tables, len(code)
        self._of = np.array([code.get(value, -1) for value in values], np.intp)

    def __len__(self) -> int:
        return self._count

    def start(self, theta: Floats) -> tuple[Floats, Floats]:
        """Give the first estimates and their information, each shaped (tests, categories), for tests at `theta`."""
        estimates = np.repeat(theta[:, None], len(self), axis=1)
        return estimates, np.full(estimates.shape, self._tables.prior.sd**-2.0)

    def update(self, estimates: Floats, information: Floats, tests: Ints, item: Ints, response: Ints) -> None:
        """Move the `estimates` and `information` of some tests in place, for one response each."""
        counted = self._of[item] >= 0
        item, response, tables = item[counted], response[counted], self._tables
        cell, step = (tests[counted], self._of[item]), _STEP * tables.prior.sd
        below, above = (tables.items.own_probability(item, estimates[cell] + side) for side in (-step, step))
        chance, slope = np.maximum((below + above) / 2, 1e-300), (above - below) / (2 * step)
        information[cell] += (slope**2 / chance).sum(axis=0)
        move = (slope / chance)[response, np.arange(len(item))] / information[cell]
        estimates[cell] = (estimates[cell] + move).clip(tables.grid.low, tables.grid.high)

    def information(self, estimates: Floats, tests: Ints, item: Ints) -> Floats:
        """Give the information of items, each at its test's estimate in its own category, or 0 if it is in none."""
        category = self._of[item]
        information = np.exp(self._tables.grid.read_log(self._tables.information, item, estimates[tests, category]))
        return np.where(category >= 0, information, 0)
