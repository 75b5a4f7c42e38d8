"""Smooth functions of theta, held as values on an even grid and read between its points by local polynomials.

This is what makes scoring fast. Each item's curves are tabulated on the grid once. A person's log-likelihood derivative
is then a sum of table rows, and no item curve has to be evaluated during a test. Finding its zero needs no starting
value and cannot miss a second maximum, as Newton's method on the likelihood can under the 3PL model.

The cost of a response is the length of a row, so the grid is coarse. The accuracy comes from the interpolation. Item
curves are analytic, so the polynomial through the eight nearest points is good to about 1e-6 on a grid of fewer than a
hundred points. A cell is the interval between two neighbouring points, and its window is those eight points.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints

# Functions' values at a grid's points, shaped (n, points), in single or double precision. They are read in double.
Rows = NDArray[np.floating]

_WINDOW = 8  # the points that a cell's polynomial passes through: four on each side
_PAD = _WINDOW // 2 - 1  # points beyond each bound, so that every cell has a whole window
# Within a cell, the position x runs from -1/2 to 1/2. These matrices turn a window's values into the coefficients of
# the polynomial in x that passes through them, and into those of its derivative.
_COEFFICIENTS = np.linalg.inv(np.vander(np.arange(_WINDOW) - _PAD - 0.5, increasing=True))
_POWERS = np.arange(1, _WINDOW + 1)[:, None]
_GRADIENT = np.roll(_COEFFICIENTS * (_POWERS - 1), -1, axis=0)


def _weights_at(x: Floats) -> Floats:
    """Give the weight of each point of a window in the values at the positions x, shaped (window, positions)."""
    return (np.vander(x, _WINDOW, increasing=True) @ _COEFFICIENTS).T


_SCAN = np.linspace(-0.5, 0.5, 257)
_SCAN_WEIGHTS = _weights_at(_SCAN)


def _polynomial(coefficients: Floats, x: Floats) -> Floats:
    """Evaluate n polynomials, each at its own x, from ascending coefficients shaped (8, n).

    Estrin's scheme makes half as many NumPy calls as Horner's, and each call may have to wait for the interpreter's
    lock.
    """
    pairs = coefficients[1::2] * x
    pairs += coefficients[::2]
    square = x * x
    halves = pairs[1::2] * square
    halves += pairs[::2]
    return halves[0] + halves[1] * (square * square)


def _windows(rows: Rows, starts: Ints) -> Rows:
    """Gather the eight values from each of some flat positions in a contiguous array, shaped (starts, 8)."""
    # NumPy gathers a window twice as fast if it is viewed as one long value.
    whole = np.ndarray(max(rows.size - _WINDOW + 1, 0), f"V{_WINDOW * rows.itemsize}", rows, strides=(rows.itemsize,))
    return whole[starts].view(rows.dtype).reshape(-1, _WINDOW)


def _falls(rising: Bools) -> tuple[Ints, Ints]:
    """List the rows and points at which `rising` turns false: each row's first in order, and then any further ones.

    Every row starts true and ends false. Few rows fall more than once.
    """
    count, points = rising.shape
    row, after = np.arange(count), rising.argmin(axis=1)
    if np.count_nonzero(rising) == after.sum():
        return row, after - 1
    falls = rising.ravel()[:-1] > rising.ravel()[1:]
    falls[row * points + after - 1] = False
    further_row, further_point = np.divmod(np.flatnonzero(falls), points)
    return np.append(row, further_row), np.append(after - 1, further_point)


class ThetaGrid:
    """An even grid of thetas from `low` to `high`, at most `spacing` apart.

    It has `cells` intervals between those bounds. `points` also has three points beyond each bound, so that every cell
    has a whole window. A row is a function's values at `points`.
    """

    def __init__(self, low: float, high: float, spacing: float) -> None:
        self.low, self.high = low, high
        self.cells = max(int(np.ceil((high - low) / spacing)), 1)
        self.spacing = (high - low) / self.cells
        self.points: Floats = low + self.spacing * np.arange(-_PAD, self.cells + _PAD + 1)

    def read_log(self, rows: Rows, which: Ints, theta: Floats) -> Floats:
        """Interpolate the logarithm of the positive rows `which`, each at its own theta.

        Logs keep the tails accurate.
        """
        cell, x = self.locate(theta)
        logs = np.log(_windows(rows, which * len(self.points) + cell), dtype=float)
        return _polynomial(_COEFFICIENTS @ logs.T, x)

    def locate(self, theta: Floats) -> tuple[Ints, Floats]:
        """Give each theta's cell, and its position there from -1/2 to 1/2. Thetas must lie within the bounds."""
        position = (theta - self.low) / self.spacing
        cell = np.minimum(position.astype(np.intp), self.cells - 1)
        return cell, position - cell - 0.5

    def on_bound(self, theta: Floats) -> Bools:
        """Mark the thetas that are at a bound."""
        return (theta <= self.low) | (theta >= self.high)

    def subdivide(self, rows: Floats, parts: int) -> Floats:
        """Interpolate rows, shaped (n, points), at `parts` even steps in each cell. Returns (cells x parts + 1, n)."""
        weights = _weights_at(np.arange(parts) / parts - 0.5).T
        columns = np.ascontiguousarray(rows.T)
        inside = [weights @ columns[cell : cell + _WINDOW] for cell in range(self.cells)]
        return np.concatenate([*inside, columns[None, _PAD + self.cells]])

    def maximise(self, slopes: Rows, less: tuple[Rows, Rows] | None = None) -> Floats:
        """Find the theta within the bounds at which each of n functions is highest, from their derivatives.

        Every local maximum is found, either where the derivative falls through zero or at a bound that the function
        climbs to. Where a function has several, integrating its derivative shows which is the highest.

        The derivatives are `slopes`, shaped (n, points). If `less` is a pair of such arrays, their ratio is subtracted,
        as WLE needs.
        """
        count, points = slopes.shape
        rising = slopes * less[1] > less[0] if less else slopes > 0
        # Counting every function as rising before the low bound, and falling past the high one, makes a maximum at a
        # bound look like any other fall of the derivative.
        for outer in range(_PAD):
            rising[:, outer], rising[:, -1 - outer] = True, False
        row, point = _falls(rising)
        beside = point - _PAD
        cell = np.minimum(np.maximum(beside, 0), self.cells - 1)
        starts = row * points + cell
        window = _windows(slopes, starts)
        if less:  # multiplying by the positive denominator keeps the roots, and avoids the ratio's sharp turns
            window *= _windows(less[1], starts)
            window -= _windows(less[0], starts)
        x = self._roots(window.astype(float, copy=False), beside - cell)

        theta = (cell + x + 0.5) * self.spacing + self.low
        theta[beside == self.cells] = self.high
        if len(row) == count:
            return theta

        # Compare the maxima of each row that has several, by the integral of its derivative from the low bound.
        competing = np.append(np.unique(row[count:]), np.arange(count, len(row)))
        derivative = slopes[row[competing]].astype(float, copy=False)
        if less:
            derivative -= less[0][row[competing]] / less[1][row[competing]]
        integral = (
            _COEFFICIENTS @ _windows(derivative, np.arange(len(competing)) * points + cell[competing]).T / _POWERS
        )
        height = x[competing] * _polynomial(integral, x[competing])
        height += np.einsum("ij,ij->i", derivative, self._area_to_middle[cell[competing]])
        ascending = competing[np.argsort(height, kind="stable")]
        theta[row[ascending]] = theta[ascending]  # each row's highest is assigned last
        return theta[:count]

    @staticmethod
    def _roots(window: Floats, outside: Ints) -> Floats:
        """Find the position of the zero in each window's cell, by a linear guess and two Newton steps.

        `outside` is -1 or 1 where the maximum is at the low or the high bound, and otherwise 0.
        """
        coefficients = _COEFFICIENTS @ window.T
        left, right = window[:, _PAD], window[:, _PAD + 1]
        with np.errstate(all="ignore"):
            x = left / (left - right) - 0.5
            gradient = _polynomial(_GRADIENT @ window.T, x)
            x -= _polynomial(coefficients, x) / gradient
            correction = _polynomial(coefficients, x) / gradient
            x -= correction
            settled = (np.abs(correction) < 4e-4) & (np.abs(x) <= 0.5)
        on_bound = outside != 0
        np.copyto(x, outside / 2, where=on_bound)
        # Newton's method is slow near a double root, so there the cell is scanned instead.
        if (slow := np.flatnonzero(~(settled | on_bound))).size:
            scan = window[slow] @ _SCAN_WEIGHTS
            scan[:, 0], scan[:, -1] = left[slow], right[slow]
            after = (scan <= 0).argmax(axis=1)
            above, below = np.take_along_axis(scan, after[:, None] - [1, 0], axis=1).T
            x[slow] = _SCAN[after] + (_SCAN[1] - _SCAN[0]) * below / (above - below)
        return x

    @cached_property
    def _area_to_middle(self) -> Floats:
        """The weights that integrate a row from the low bound to the middle of each cell, shaped (cells, points)."""
        before = -((-0.5) ** _POWERS / _POWERS).T @ _COEFFICIENTS
        after = (0.5**_POWERS / _POWERS).T @ _COEFFICIENTS
        area = np.zeros((self.cells + 1, len(self.points)))
        for cell in range(self.cells):
            area[cell, cell : cell + _WINDOW] += before[0]
            area[cell + 1, cell : cell + _WINDOW] += after[0]
        return area[:-1].cumsum(axis=0)


class Tabulated:
    """One smooth function of theta, computed once on a grid.

    Calling it interpolates at any thetas within the bounds.
    """

    def __init__(self, function: Callable[[Floats], Floats], grid: ThetaGrid) -> None:
        self._grid = grid
        self._coefficients: Floats = _COEFFICIENTS @ _windows(function(grid.points), np.arange(grid.cells)).T

    def __call__(self, theta: Floats) -> Floats:
        cell, x = self._grid.locate(theta)
        return _polynomial(self._coefficients.take(cell, axis=1), x)
