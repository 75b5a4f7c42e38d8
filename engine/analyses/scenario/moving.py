"""Moving one test's cuts by points, by SEMs or to a target percent, quickly enough to follow a slider."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.analyses.classification.cut_track import MOST_WITHOUT_PLOT, CutScale
from engine.analyses.classification.cut_trial import method_with
from engine.analyses.classification.published import are_students
from engine.analyses.scenario.settings import MoveBy, UsedTest
from engine.arrays import Floats
from engine.classification.groups import ALL
from engine.classification.ranges import FEW
from engine.classification.settings import Cuts
from engine.model.test import Test

Values = tuple[float, ...]


class Move(NamedTuple):
    """A test's cuts after a move. One has `stopped` if it met its neighbour or the end of the scale.

    After a move to a target, `beside` are the cuts one stop to either side.
    """

    values: Values
    stopped: bool = False
    beside: tuple[Values, ...] = ()


class CutMover:
    """One test of a scenario, with all that stays the same however far its cuts move. Making one raises InputError.

    `own` are the test's cuts. `students` is their number, or 0 if the population is a distribution.
    """

    def __init__(self, used: UsedTest) -> None:
        self.used, self.own = used, used.data.cuts.values
        self.test = Test.model_construct(name="Test", **dict(used.data))
        groups = method_with(self.test, used.analysis, used.data.cuts).groups
        self.students = round(groups.counts[0]) if groups and are_students(self.test, used.analysis) else 0
        self._scale = CutScale(self.test, used.analysis, used.data.cuts)
        self._stops = self._scale.stops()
        self._shares: dict[Values, Floats] = {}

    def cuts(self, values: Values) -> Cuts:
        """Give cuts at these values, in the test's metric."""
        return Cuts(metric=self.test.cuts.metric, values=values)

    def shares(self, values: Values) -> Floats:
        """Give the share of all students in each level. For a distribution, it is the share that is expected."""
        if values not in self._shares:
            method = method_with(self.test, self.used.analysis, self.cuts(values))
            actual = method.level_shares()
            self._shares[values] = method.tables()[ALL].accuracy.sum(axis=0) if actual is None else actual[0]
        return self._shares[values]

    @cached_property
    def sems(self) -> Floats:
        """The SEM at each cut that moves, in the cuts' metric. Raises InputError if one has none."""
        return self._scale.sem_at_cuts(self.used.moved)

    def move(self, by: MoveBy, amount: float) -> Move:
        """Move the cuts as a scenario does. Raises InputError."""
        if by == "percent":
            return self._to_target(amount / 100)
        if amount == 0:
            return Move(self.own)
        start = np.array(self.own)[list(self.used.moved)]
        wanted = (start + amount).round(12) if by == "points" else self._scale.rounded(start + amount * self.sems)
        values, stopped = list(self.own), False
        # The leading cut goes first, to make room for those behind it.
        for cut, to in sorted(zip(self.used.moved, wanted.tolist(), strict=True), reverse=amount > 0):
            free = self._free(tuple(values), cut)
            low, high = (values[cut], free[-1]) if amount > 0 else (free[0], values[cut])
            values[cut] = float(np.clip(to, low, high))
            stopped |= bool(to > high if amount > 0 else to < low)
        return Move(tuple(values), stopped)

    def reveals_students(self, move: Move) -> bool:
        """Whether the moved cuts' values say too much about a few students.

        That a stop is nearer to a target than those beside it gives its count to within half of a step. And the ends of
        the scale follow from the students' mean and SD.
        """
        steps = [np.abs(self.shares(each) - self.shares(move.values)).max() * self.students for each in move.beside]
        few = (move.stopped and self.students <= MOST_WITHOUT_PLOT) or any(round(step) < 2 * FEW for step in steps)
        return self.students > 0 and few

    def _free(self, values: Values, cut: int) -> Floats:
        """List the stops that leave a possible score in the levels on both sides of a cut, and the cut's own value.

        That value stands in for the stop at which it takes effect.
        """
        below, above = (-np.inf, *values, np.inf)[cut : cut + 3 : 2]
        free = self._stops[(self._stops >= below) & (self._stops < above)][1 if cut else 0 :]
        own = int(np.searchsorted(free, values[cut]))
        return np.concatenate([free[:own], [values[cut]], free[own + 1 :]])

    def _to_target(self, target: float) -> Move:
        """Move the cut to the stop at which the share at or above it is nearest to the target."""
        (cut,) = self.used.moved
        free = self._free(self.own, cut)

        def at(place: int) -> Values:
            return (*self.own[:cut], float(free[place]), *self.own[cut + 1 :])

        def reaching(place: int) -> float:
            return float(self.shares(at(place))[cut + 1 :].sum())

        guess = int(np.count_nonzero(self._scale.shares_reaching(free) >= target))
        first_short = _first(lambda place: reaching(place) < target, guess, len(free))
        around = range(max(first_short - 1, 0), min(first_short + 1, len(free)))
        best = min(around, key=lambda place: round(abs(reaching(place) - target), 12))
        own = int(np.searchsorted(free, self.own[cut]))
        if reaching(own) == reaching(best):  # no student would notice the move
            best = own
        stopped = len(around) < 2 and abs(reaching(best) - target) > 1e-9
        return Move(at(best), stopped, tuple(at(place) for place in (best - 1, best + 1) if 0 <= place < len(free)))


def _first(holds: Callable[[int], bool], guess: int, count: int) -> int:
    """Find the first of `count` places from which `holds` is true, or `count`. It walks from a good `guess`."""
    place = guess
    while place < count and not holds(place):
        place += 1
    while place > 0 and holds(place - 1):
        place -= 1
    return place
