"""The dual simplex method, for many small linear programmes in lock step.

SciPy's HiGHS takes one programme at a time, and cannot use what is known from a similar one. Here a programme starts
from a guess at its rows' dual prices, and the better the guess, the fewer pivots it needs. Every variable has two
finite bounds, so any guess will do: each variable is simply put at the bound that its reduced value favours.

The arithmetic has the matrix's precision. A tableau lasts for one short search, so it is never computed afresh. No
operation mixes two programmes, so a simulee's result does not depend on the others.
"""

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.arrays import Bools, Ints

Singles = NDArray[np.float32]

_FEASIBLE = 2e-4  # the tolerance on a bound, which is more than single precision loses in a row's total
_LEAST_PIVOT = np.float32(1e-3)
_TIE = np.float32(1e-5)  # among columns whose reduced values are this close to 0, the larger pivot wins
_ZERO = 1e-6
_FAR = 1.5  # a step that would move the entering variable this far is worth the long-step ratio test
_MOST_FLIPS = 16


class DualSimplex:
    """Linear programmes that maximise `value` @ x, with x from `lower` to `upper` and `matrix` @ x within `limits`.

    `matrix` is shaped (n, rows, columns), and `value`, `lower` and `upper` are shaped (n, columns). The two `limits`
    are finite, and they and the guessed `prices` are shaped (n, rows).

    Call `pivot` until a programme is solved or its `bound` is too low to matter. `bound`, shaped (n,), is never below
    the optimum, up to rounding. It never rises at a pivot, and becomes -inf if the programme is infeasible.
    """

    def __init__(
        self,
        matrix: Singles,
        limits: tuple[Singles, Singles],
        prices: Singles,
        value: Singles,
        lower: Bools,
        upper: Bools | Singles,
    ) -> None:
        (count, rows, columns), real = matrix.shape, matrix.dtype
        # The variables are the columns, a slack for each row, which is minus its total, and an artificial one that is
        # fixed at 0. The first basis has the slack of each row without a price, and otherwise the artificial variable.
        self._columns, self._slacks, width = columns, slice(columns, -1), columns + rows + 1
        self._tableau = np.empty((count, rows, width), real)
        self._tableau[:, :, :columns], self._tableau[:, :, columns:] = matrix, np.eye(rows, rows + 1, dtype=np.float32)
        self._variables = np.where(prices == 0, columns + np.arange(rows), width - 1)
        self._norm = np.ones((count, rows), real)  # squared, of the rows of the basis's inverse
        self._value = value.astype(real)
        self._lower, self._upper, self._reduced, self._level, self._side = np.zeros((5, count, width), real)
        self._lower[:, :columns], self._lower[:, self._slacks] = lower, -limits[1]
        self._upper[:, :columns], self._upper[:, self._slacks] = upper, -limits[0]
        self._reduced[:, :columns], self._reduced[:, self._slacks] = value - (prices[:, None] @ matrix)[:, 0], -prices
        self._basic_lower, self._basic_upper = np.empty((2, count, rows), real)
        self.bound = np.empty(count, real)
        self._level[:] = self._lower
        self._settle(np.arange(count), self._reduced)
        self._basic = -(self._tableau @ self._level[:, :, None])[:, :, 0]

    def change(self, which: Ints, value: Singles, lower: Bools, upper: Bools) -> None:
        """Give some programmes new values and new bounds on their columns, each shaped (len(which), columns)."""
        _, rows, width = self._tableau.shape
        rise = np.zeros((len(which), width), self._tableau.dtype)
        rise[:, : self._columns] = value - self._value[which]
        self._value[which] = value
        self._lower[which, : self._columns], self._upper[which, : self._columns] = lower, upper
        reduced = self._reduced[which] + rise
        basic_rise = np.take_along_axis(rise, self._variables[which], axis=1)
        owner, row = np.nonzero(basic_rise)
        if owner.size:
            reduced -= _sums(len(which), owner, basic_rise[owner, row], which[owner] * rows + row, self._tableau)
        self._reduced[which] = reduced
        before = self._level[which]
        move = self._settle(which, reduced) - before
        owner, variable = np.divmod(np.flatnonzero(move != 0), width)
        moved = self._tableau[which[owner], :, variable]
        self._basic[which] -= _sums(len(which), owner, move[owner, variable], np.arange(len(owner)), moved)

    def solution(self, which: Ints) -> Singles:
        """Give the columns' levels, shaped (len(which), columns). They are optimal once a programme is solved."""
        level = self._level[which]
        np.put_along_axis(level, self._variables[which], self._basic[which], axis=1)
        return level[:, : self._columns]

    def prices(self, which: Ints) -> Singles:
        """Give the rows' dual prices, shaped (len(which), rows). They are optimal once a programme is solved."""
        return -self._reduced[which, self._slacks]

    def pivot(self, which: Ints) -> Bools:
        """Take one step in each of some programmes, and say which of them were already solved.

        The variable that leaves the basis is the one furthest outside its bounds, by dual steepest-edge pricing.
        """
        basic = self._basic.take(which, axis=0)
        excess = np.maximum(basic, self._basic_lower.take(which, axis=0))
        np.minimum(excess, self._basic_upper.take(which, axis=0), out=excess)
        np.subtract(basic, excess, out=excess)
        steepness = excess * excess
        steepness -= _FEASIBLE**2
        steepness /= self._norm.take(which, axis=0)
        leaving = steepness.argmax(axis=1)
        distance = excess[np.arange(len(which)), leaving]
        solved = np.abs(distance) <= _FEASIBLE
        if (going := np.flatnonzero(~solved)).size:
            self._exchange(which[going], leaving[going], distance[going])
        return solved

    def _settle(self, which: Ints, reduced: Singles) -> Singles:
        """Put each nonbasic variable at the bound that its reduced value favours, and return the levels.

        A basic variable's level is kept as 0. A variable's side is the way that it can move: 1 for up, -1 for down, and
        0 if it is fixed or basic.
        """
        low, high = self._lower[which], self._upper[which]
        basic = self._variables[which] + np.arange(0, low.size, low.shape[1])[:, None]
        at_upper = (reduced > _TIE) | ((reduced > -_TIE) & (self._side[which] < 0))
        span = high - low
        level = low + span * at_upper
        side = (span > 0) * (1 - np.float32(2) * at_upper)
        level.reshape(-1)[basic] = side.reshape(-1)[basic] = 0
        self._level[which], self._side[which] = level, side
        self._basic_lower[which], self._basic_upper[which] = low.take(basic), high.take(basic)
        self.bound[which] = np.einsum("ij,ij->i", reduced, level)
        return level

    def _exchange(self, which: Ints, leaving: Ints, distance: Singles) -> None:
        """Move each leaving variable, which is `distance` past a bound, to that bound, and let another enter.

        The ratio test is inverted, so the largest ratio enters. If no variable can enter, the programme is infeasible.
        """
        _, rows, width = self._tableau.shape
        flat, place, direction = self._tableau.reshape(-1, width), which * rows + leaving, np.sign(distance)
        row, reduced = flat.take(place, axis=0), self._reduced.take(which, axis=0)
        ratio = self._side.take(which, axis=0)
        ratio *= row
        ratio *= direction[:, None]
        ratio -= _LEAST_PIVOT
        margin = np.abs(reduced)
        margin += _TIE
        ratio /= margin
        entering = ratio.argmax(axis=1)
        starts = np.arange(0, row.size, width)
        if (far := np.flatnonzero(np.abs(distance) > _FAR * np.abs(row.take(starts + entering)))).size:
            entering[far], covered = self._flip(which[far], ratio[far], row[far], np.abs(distance[far]))
            distance[far] -= covered * direction[far]
        cell = starts + entering
        pivot, gain = row.take(cell), reduced.take(cell)
        if (stuck := ratio.take(cell) <= 0).any():
            self.bound[which[stuck]] = -np.inf
            kept = (which, leaving, place, entering, distance, direction, row, reduced, pivot, gain)
            which, leaving, place, entering, distance, direction, row, reduced, pivot, gain = (a[~stuck] for a in kept)

        step = distance / pivot
        self.bound[which] -= np.abs(gain * step)
        row /= pivot[:, None]
        reduced -= row * gain[:, None]
        self._reduced[which] = reduced
        column = self._tableau[which, :, entering]
        self._basic[which] -= column * step[:, None]

        level, side, basic_lower, basic_upper = (
            array.reshape(-1) for array in (self._level, self._side, self._basic_lower, self._basic_upper)
        )
        entered, left = which * width + entering, which * width + self._variables.take(place)
        low, high = basic_lower[place], basic_upper[place]
        self._basic.put(place, level[entered] + step)
        level[left], side[left] = np.where(direction > 0, high, low), -direction * (low < high)
        level[entered] = side[entered] = 0
        basic_lower[place], basic_upper[place] = self._lower.take(entered), self._upper.take(entered)
        self._variables.put(place, entering)

        # Only the rows where the entering column is not zero change, and they are few.
        column[np.arange(len(which)), leaving] -= 1
        cells = np.flatnonzero(np.abs(column) > _ZERO)
        owner = cells // rows
        places = cells + (which.take(owner) - owner) * rows
        change = row.take(owner, axis=0)
        change *= column.take(cells)[:, None]
        changed = flat.take(places, axis=0)
        changed -= change
        flat[places] = changed
        inverse = changed[:, self._slacks]
        self._norm.put(places, np.einsum("ij,ij->i", inverse, inverse))

    def _flip(self, which: Ints, ratio: Singles, row: Singles, distance: Singles) -> tuple[Ints, Singles]:
        """Apply the long-step ratio test. Returns the entering variables, and the distance that the flips covered.

        Candidates whose whole range cannot cover the distance go to their other bound together, which saves a pivot for
        each. The first that can cover what is left enters.
        """
        (count, width), rows = ratio.shape, self._basic.shape[1]
        candidates, ratio = highest(ratio.astype(np.float32, copy=False), min(_MOST_FLIPS, width))
        cells = candidates + (which * width)[:, None]
        span = self._upper.take(cells) - self._lower.take(cells)
        reach = np.abs(row.take(candidates + np.arange(0, row.size, width)[:, None])) * span
        flipping = (reach.cumsum(axis=1)[:, :-1] < distance[:, None] - _LEAST_PIVOT) & (ratio[:, 1:] > 0)
        owner, rank = np.nonzero(flipping)
        cells = cells[owner, rank]
        move = self._side.take(cells) * span[owner, rank]
        self._level.reshape(-1)[cells] += move
        self._side.reshape(-1)[cells] *= -1
        moved = self._tableau[which[owner], :, candidates[owner, rank]] * move[:, None]
        shift = np.bincount((owner[:, None] * rows + np.arange(rows)).ravel(), moved.ravel(), count * rows)
        self._basic[which] -= shift.reshape(count, rows)
        self.bound[which] += np.bincount(owner, self._reduced.take(cells) * move, count)
        covered = np.bincount(owner, reach[owner, rank], count).astype(row.dtype)
        return candidates[np.arange(count), np.bincount(owner, minlength=count)], covered


def highest(score: Singles, count: int) -> tuple[Ints, Singles]:
    """List the columns of each row's `count` highest scores, in descending order, and roughly those scores.

    `score` is finite, and is overwritten.
    """
    # A column's number replaces the last bits of its score, because a plain sort is much quicker than an argsort.
    last_bits = (1 << score.shape[1].bit_length()) - 1
    keys = score.view(np.int32)
    keys &= ~last_bits
    keys |= np.arange(score.shape[1], dtype=np.int32)
    if score.shape[1] > 256:
        score.partition(-count, axis=1)
        score = score[:, -count:]
    score.sort(axis=1)
    best = score[:, : -count - 1 : -1]
    return (best.view(np.int32) & last_bits).astype(np.intp), best


def _sums(count: int, owner: Ints, weight: Singles, row: Ints, table: Singles) -> Singles:
    """Add up `weight` times `row` of the table for each of `count` owners. `owner` is in ascending order."""
    table = table.reshape(-1, table.shape[-1])
    starts = np.searchsorted(owner, np.arange(count + 1))
    return np.asarray(scipy.sparse.csr_array((weight, row, starts), (count, len(table))) @ table)
