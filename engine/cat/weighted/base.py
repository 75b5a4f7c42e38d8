"""What a weighted selection rule does, and the choice of a best item that the rules share."""

from abc import ABC, abstractmethod
from typing import NamedTuple, TypeVar

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints
from engine.cat.selection import Values
from engine.cat.weighted.goals import Goals

T = TypeVar("T", bound=np.generic)


class Candidates(NamedTuple):
    """Some tests of `given` items each, and the items from which each one's next is chosen.

    `counts`, shaped (tests, goals), is what each test has towards each goal. `usable` marks the candidates, of which
    each test has at least one, and `information` is theirs at the estimate, relative to the pool's best. Both are
    shaped (tests, items of the pool), or like `items` if the choice is among the items of a passage that has begun.
    """

    goals: Goals
    given: int
    counts: Ints
    usable: Bools
    information: Values
    items: Ints | None = None

    def totals(self, by_goal: Floats | Bools) -> Floats:
        """Add up values shaped (tests, goals) over each profile's goals, to give (tests, profiles)."""
        served: scipy.sparse.csr_array = self.goals.opening if self.items is None else self.goals.continuing
        return np.ascontiguousarray((served @ by_goal.T).T)

    def by_item(self, by_profile: NDArray[T]) -> NDArray[T]:
        """Spread values shaped (tests, profiles) over the candidates."""
        if self.items is None:
            return by_profile.take(self.goals.profile, axis=1)
        return np.take_along_axis(by_profile, self.goals.profile[self.items], axis=1)

    def over_maximum(self) -> Bools:
        """Mark the items that count towards a goal that has reached its maximum, shaped like `usable`."""
        return self.by_item(self.totals(self.counts >= self.goals.upper) > 0)


class Estimates(NamedTuple):
    """The abilities of some tests: `theta`, shaped (tests,), and `by_category`, shaped (tests, categories)."""

    theta: Floats
    by_category: Floats


class WeightedRule(ABC):
    """A selection rule that weighs goals against information. It is read-only, so any thread may use it."""

    # The most that `merit` can differ by, between two items that the rule holds to be of one class.
    class_width = np.inf

    @abstractmethod
    def merit(self, candidates: Candidates) -> Floats:
        """Say how good each candidate would be as the next item, shaped like `usable`. Higher is better."""

    def choose(self, candidates: Candidates, estimates: Estimates, room: int, top: int, draw: Floats) -> Ints:
        """Choose each test's next item from the whole pool. If it has a passage, that is what comes next.

        `draw`, shaped (tests,) and from 0 up to 1, chooses among the `top` best items, as far as they are of the best
        one's class. `room` is how many more items the test can take.
        """
        return draw_best(np.where(candidates.usable, self.merit(candidates), -np.inf), top, draw, self.class_width)


def draw_best(merit: Floats, top: int, draw: Floats, within: float = np.inf) -> Ints:
    """Draw a column for each row, from the `top` highest that are less than `within` below the highest.

    `merit` is overwritten. It is -inf for a column that cannot be chosen, and ties go to the earlier column.
    """
    rows, chosen = np.arange(len(merit)), merit.argmax(axis=1)
    if top > 1:
        close = np.count_nonzero(merit > merit[rows, chosen][:, None] - within, axis=1)
        rank = (draw * np.minimum(close, top)).astype(np.intp)
        for better in range(1, rank.max() + 1):
            further = np.flatnonzero(rank >= better)
            merit[further, chosen[further]] = -np.inf
            chosen[further] = merit[further].argmax(axis=1)
    return chosen


def rescaled(values: Floats, present: Bools) -> Floats:
    """Rescale each row so that those that are `present` run from 0 to 1. If they are equal, all are 1."""
    low = np.where(present, values, np.inf).min(axis=1, keepdims=True)
    span = np.where(present, values, -np.inf).max(axis=1, keepdims=True) - low
    equal = span <= 1e-9 * np.abs(low)  # sums that differ only by rounding
    return (values - np.where(equal, low - 1, low)) / np.where(equal, 1, span)
