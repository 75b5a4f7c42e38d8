"""What makes one form better than another."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints


class SwapModel(NamedTuple):
    """How a form's miss follows from a change of a few of its items.

    A change is the sum of the rows of `table`, shaped (items, terms), that come in, less those that go out. `miss`
    takes changes shaped (changes, terms), and ranks them as the miss roughly would. `ideal` is the change that
    would leave no miss, if there is such a thing.
    """

    table: Floats
    miss: Callable[[Floats], Floats]
    ideal: Floats | None = None


class Goal(Protocol):
    """A measure of forms, for which less is better and 0 is perfect. A form is given as its items' positions."""

    @property
    def trials(self) -> int:
        """How many of the changes that the model ranks highest are measured in full, at the least."""

    def miss(self, form: Ints) -> float:
        """Measure a form."""

    def model(self, form: Ints) -> SwapModel:
        """Describe the forms that are a few swaps away from this one."""


class CurveGoal:
    """A `target`, shaped (points,), for the sum of a form's rows of `table`, shaped (items, points).

    The miss is the largest absolute difference, as in van der Linden's (2005) minimax model.
    """

    trials = 1

    def __init__(self, table: Floats, target: ArrayLike) -> None:
        self.table, self.target = table, np.asarray(target, float)

    def curve(self, form: Ints) -> Floats:
        """Compute the form's values at the target's points."""
        return np.asarray(self.table[form].sum(axis=0))

    def miss(self, form: Ints) -> float:
        """Compute the form's largest absolute difference from the target."""
        return float(np.abs(self.curve(form) - self.target).max())

    def model(self, form: Ints) -> SwapModel:
        """Rank changes by the fourth powers of the differences that they leave.

        The largest difference alone would give no credit for progress at the other points, and the search would stall.
        """
        ideal = self.target - self.curve(form)

        def miss(changes: Floats) -> Floats:
            squares = np.square(changes - ideal)
            return np.asarray(np.einsum("cp,cp->c", squares, squares))

        return SwapModel(self.table, miss, ideal)
