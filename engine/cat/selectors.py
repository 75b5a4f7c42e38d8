"""Item selectors, which choose the next item of each test in a batch and keep track of what it may still be given."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.cat.ranking import MaximumInformation
from engine.cat.rule_values import step_values
from engine.cat.selection import LEAST_VALUE, SelectionRule, SelectionState
from engine.cat.shadow import assembly
from engine.cat.simulees import SimuleeBatch
from engine.irt.estimation import Scorer
from engine.stats import rng

# Low enough that an ineligible item is given only when no eligible one is left.
_INELIGIBLE = LEAST_VALUE * 1e-3


class LoopStep(NamedTuple):
    """The state of a batch just before its next items are chosen.

    `simulees` are the positions of those who are still testing, and each has had `given` items. `row_of` gives each
    one's row in the `scorer` and in `theta`, which is where that row's next item is aimed.
    """

    given: int
    simulees: Ints
    row_of: Ints
    theta: Floats
    scorer: Scorer


def step_draw(keys: rng.Keys, given: int) -> Floats:
    """Draw the uniform number by which each simulee's next item is chosen among the best few."""
    return rng.uniform(keys + rng.text_keys([f"step {given}"]))


class ItemSelector(ABC):
    """Chooses the items for one batch. Simulees are known by their positions in the batch."""

    # Whether simulees who have answered alike get the same next item, and so can share a row.
    shares_paths = False

    @abstractmethod
    def pick(self, step: LoopStep) -> Ints:
        """Choose the next item for each of the step's simulees, shaped (simulees,)."""

    def follow(self, source: Ints, target: Ints, item: Ints) -> None:  # noqa: B027
        """Take note that the loop copied the rows `source` to `target`, and then gave each row its `item`.

        Only a selector that keeps its state by row needs this.
        """

    def open(self, simulees: Ints, items: Bools) -> None:
        """Let these simulees be given the held items that `items`, shaped (items,), marks, from the next pick on."""
        raise NotImplementedError

    def complete(self, simulees: Ints) -> Bools | None:
        """Say whose tests meet the blueprint as they stand, and so may end. None means everyone's."""
        return None

    def exhausted(self, simulees: Ints) -> Bools | None:
        """Say whose tests can take no further item. None means nobody's."""
        return None


class RankedSelector(ItemSelector):
    """Selects by maximum information where there is no blueprint or exposure control. Its state is kept by row."""

    shares_paths = True

    def __init__(self, ranking: MaximumInformation, count: int, items: int) -> None:
        self._ranking, self._taken = ranking, np.zeros((count, items), bool)

    def pick(self, step: LoopStep) -> Ints:
        return self._ranking.pick(step.theta, self._taken[: len(step.theta)], step.given)[step.row_of]

    def follow(self, source: Ints, target: Ints, item: Ints) -> None:
        self._taken[target] = self._taken.take(source, axis=0)
        self._taken.ravel()[np.arange(len(item)) * self._taken.shape[1] + item] = True


class ValueSelector(ItemSelector):
    """Selects by a rule's values: the best item or, under randomesque control, any of the `top` best."""

    def __init__(self, rule: SelectionRule, top: int, batch: SimuleeBatch) -> None:
        self._rule, self._top, self._keys = rule, top, batch.keys

    def pick(self, step: LoopStep) -> Ints:
        theta, keys = step.theta[step.row_of], self._keys[step.simulees]
        state = SelectionState(step.given, theta, step.scorer, step.row_of, keys)
        return self._choose(step.simulees, state, step_draw(keys, step.given))

    @abstractmethod
    def _choose(self, simulees: Ints, state: SelectionState, draw: Floats) -> Ints:
        """Choose by the rule's values in this `state`. `draw` is each simulee's uniform number for this step."""


class FreeSelector(ValueSelector):
    """Selects by a rule's values where there is no blueprint.

    Each value is multiplied by a weight. That is 0 for an item that has been given, that is `held`, or that a real
    student did not answer, tiny for an ineligible item, and otherwise 1.
    """

    def __init__(
        self,
        rule: SelectionRule,
        top: int,
        batch: SimuleeBatch,
        items: int,
        ineligible: rng.Ineligibility | None,
        held: Bools | None = None,
    ) -> None:
        super().__init__(rule, min(top, items), batch)
        self._weight = np.ones((len(batch.keys), items), np.float32)
        if ineligible is not None:
            np.divide(np.float32(_INELIGIBLE), ineligible, out=self._weight, where=ineligible > 0)
        if batch.answerable is not None:
            self._weight *= batch.answerable
        if held is not None:
            self._once_open, self._weight = self._weight, self._weight * ~held
        self._left = np.count_nonzero(self._weight, axis=1)

    def open(self, simulees: Ints, items: Bools) -> None:
        cells = simulees[:, None], np.flatnonzero(items)
        self._weight[cells] = self._once_open[cells]
        self._left[simulees] = np.count_nonzero(self._weight[simulees], axis=1)

    def _choose(self, simulees: Ints, state: SelectionState, draw: Floats) -> Ints:
        values = self._rule(state)
        values *= self._weight if len(simulees) == len(self._weight) else self._weight[simulees]
        choices = self._left[simulees]
        if self._top > 1:  # an ineligible item is not among the best few while an eligible one is left
            eligible = np.count_nonzero(self._weight[simulees] == 1, axis=1)
            choices = np.where(eligible > 0, eligible, choices)
        rank = (draw * np.minimum(choices, self._top)).astype(np.intp)
        item = values.argmax(axis=1)
        for better in range(1, self._top):
            further = np.flatnonzero(rank >= better)
            values[further, item[further]] = 0
            item[further] = values[further].argmax(axis=1)
        self._weight[simulees, item] = 0
        self._left[simulees] -= 1
        return item

    def exhausted(self, simulees: Ints) -> Bools:
        return self._left[simulees] == 0


class BlueprintSelector(ValueSelector):
    """Selects by a rule's values, among the items that still let each test meet the blueprint."""

    def __init__(self, rule: SelectionRule, top: int, batch: SimuleeBatch, tests: assembly.TestsInProgress) -> None:
        super().__init__(rule, top, batch)
        self._tests = tests

    def _choose(self, simulees: Ints, state: SelectionState, draw: Floats) -> Ints:
        return self._tests.pick(simulees, step_values(self._rule, state), self._top, draw)

    def open(self, simulees: Ints, items: Bools) -> None:
        self._tests.open(simulees, items)

    def complete(self, simulees: Ints) -> Bools:
        return self._tests.complete(simulees)

    def exhausted(self, simulees: Ints) -> Bools:
        return self._tests.exhausted(simulees)
