"""Quick selection by maximum information, for tests that may be given any item.

It makes the same choice as comparing every item's information, but looks at only a few items for each test.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints, chunks_of
from engine.cat.selection import Values, bin_and_share, information_bins
from engine.irt.estimation import ScoringTables
from engine.irt.grid import ThetaGrid
from engine.irt.items import ItemSet

_CHUNK_CELLS = 400_000
_LEAST_LOG_RATIO = -80.0  # single precision underflows a little below this


def reachable(items: ItemSet, grid: ThetaGrid, longest: int) -> Ints:
    """List the items that may be among the `longest` most informative at some theta. No other can be selected."""
    information = items.information(np.linspace(grid.low, grid.high, grid.cells // 2 + 2)).T.copy()
    # Between two of these points, a curve strays from the range of its values at them by less than 5%.
    return np.flatnonzero(may_be_among_best(information, longest, 0.9))


def may_be_among_best(information: Floats, count: int, share: float = 1.0) -> Bools:
    """Mark the items that may come within a `share` of the `count`-th most informative one.

    That is at some theta between two neighbouring rows of the `information`, which is shaped (thetas, items).
    """
    least, most = np.minimum(information[:-1], information[1:]), np.maximum(information[:-1], information[1:])
    least.partition(-count, axis=1)
    return np.logical_or.reduce(most >= share * least[:, -count, None])


class MaximumInformation:
    """Finds the available item that has the most Fisher information at a test's current estimate.

    The k-th item of a test is always one of the k most informative at its estimate. So theta is divided into narrow
    bins, and each bin lists the items in order of their best rank at either of its edges. Only the head of that list
    has to be compared. Usually even that is not needed, because the first available item beats all that are listed
    after it.
    """

    def __init__(self, tables: ScoringTables) -> None:
        longest = tables.longest
        self._bins, log_information = information_bins(tables)
        # Single precision is quicker, and makes exact ties of identical items, which a matrix product may not.
        shortfall = (log_information.max(axis=1, keepdims=True) - log_information).astype(np.float32)
        rank = np.full(shortfall.shape, longest, np.int32)
        np.put_along_axis(rank, _smallest(shortfall.view(np.int32), longest), np.arange(longest), axis=1)
        best_rank = np.minimum(rank[:-1], rank[1:])
        candidates = _smallest(best_rank, int((best_rank < longest).sum(axis=1).max()))
        lowest = np.take_along_axis(best_rank, candidates, axis=1).min(axis=0)
        # Whole multiples of 8 suit the processor's vectors, and need few copies of the lists' heads.
        self._width = np.minimum(-(-np.searchsorted(lowest, np.arange(longest), side="right") // 8) * 8, len(lowest))

        left, right = (
            np.exp(np.maximum(-np.take_along_axis(edge, candidates, axis=1), _LEAST_LOG_RATIO))
            for edge in (shortfall[:-1], shortfall[1:])
        )
        lists = (candidates, left, right - left)
        self._candidates, self._lead = candidates, _lead(left)
        self._lead_change = _lead(right) - self._lead
        self._heads = lru_cache(16)(lambda width: [table[:, :width].copy() for table in lists])

    def pick(self, theta: Floats, taken: Bools, given: int) -> Ints:
        """Choose an item for each test, at its `theta`. `taken`, shaped (tests, items), marks its `given` items."""
        bin_, share = bin_and_share(self._bins, theta)
        row_start = np.arange(0, taken.size, taken.shape[1])[:, None]
        head, place = self._candidates[:, : given + 1].copy(), bin_ * self._candidates.shape[1]
        for chunk in chunks_of(len(theta), given + 1, _CHUNK_CELLS):
            entries = head.take(bin_[chunk], axis=0)
            entries += row_start[chunk]
            # NumPy finds a row's first False several times quicker than its first True.
            place[chunk] += taken.take(entries).argmin(axis=1)
        best = self._candidates.take(place)

        close = np.flatnonzero(self._lead.take(place) + self._lead_change.take(place) * share < 0)
        candidates, left, change = self._heads(self._width[given])
        for chunk in chunks_of(len(close), self._width[given], _CHUNK_CELLS):
            tests = close[chunk]
            own_bin = bin_[tests]
            information = change.take(own_bin, axis=0)
            information *= share[tests, None]
            information += left.take(own_bin, axis=0)
            entries = candidates.take(own_bin, axis=0)
            entries += row_start[tests]
            information *= ~taken.take(entries)
            best[tests] = candidates[own_bin, information.argmax(axis=1)]
        return best


def _lead(values: Values) -> Values:
    """Compute how far each value is above the highest of those that follow it in its row."""
    lead = values.copy()
    lead[:, :-1] -= np.maximum.accumulate(values[:, :0:-1], axis=1)[:, ::-1]
    return lead


def _smallest(values: NDArray[np.int32], count: int) -> Ints:
    """Find the columns of each row's `count` smallest values, in ascending order. Ties go to the earlier column."""
    # One integer holds both a value and its column, because a plain sort is many times quicker than a stable argsort.
    keys = (values.astype(np.int64) << 32) | np.arange(values.shape[1])
    keys.partition(count - 1, axis=1)
    return np.sort(keys[:, :count], axis=1) & 0xFFFFFFFF
