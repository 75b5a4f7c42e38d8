"""Giving tests by a weighted selection rule.

The rule chooses an item that stands alone, or a passage. All of a passage's items are then chosen at once, at the
estimate so far, as a delivery system does when it shows them on one page. Whatever the goals, a test keeps to the
passages' sizes and to enemies, and has no excluded item. It has an ineligible item only if nothing else is left.
"""

import numpy as np
import scipy

from engine.arrays import Bools, Floats, Ints, chunks_of
from engine.assembly.compiled import CompiledBlueprint
from engine.cat.selection import Information, Values
from engine.cat.selectors import ItemSelector, LoopStep, step_draw
from engine.cat.simulees import SimuleeBatch
from engine.cat.study import Study
from engine.cat.weighted.base import Candidates, Estimates, WeightedRule
from engine.cat.weighted.category_estimates import CategoryEstimator
from engine.cat.weighted.consortium import ConsortiumRule
from engine.cat.weighted.goals import Goals, Stage
from engine.cat.weighted.penalty import WeightedPenalty
from engine.cat.weighted.priority import PriorityIndex
from engine.errors import InputError
from engine.irt.estimation import ScoringTables
from engine.stats import rng

_CHUNK_CELLS = 400_000  # simulees times items and goals, for arrays that stay in the processor's cache


class WeightedPlan:
    """A study's weighted rule and goals, prepared for all of its batches. Any thread may read it.

    `top` is the number of best choices that randomesque control draws from. `held`, shaped (items,), marks the items
    that a simulee is not given until they are opened. Raises InputError if a test could have no item at all.
    """

    def __init__(
        self, study: Study, tables: ScoringTables, compiled: CompiledBlueprint, top: int, held: Bools | None
    ) -> None:
        settings = study.settings
        self.goals = goals = Goals(compiled)
        self.top, self.held, self.information = top, held, Information(tables)
        first = goals.allowed & goals.stage_after(0).items
        if not (first if held is None else first & ~held).any():
            raise InputError("It excludes every item that a test could start with.")
        by_category = settings.selection == "consortium" and settings.consortium.category_weight > 0
        self.categories = CategoryEstimator(tables, study.category_of(tables.items) if by_category else [])
        self.rule: WeightedRule
        if settings.selection == "consortium":
            self.rule = ConsortiumRule(goals, settings.consortium, self.categories)
        elif settings.selection == "priority":
            self.rule = PriorityIndex(goals)
        else:
            self.rule = WeightedPenalty(goals, settings.penalty)
        self.ranks = compiled.ranks(within_passages=True)


class WeightedSelector(ItemSelector):
    """Selects the items of one batch by a weighted rule.

    A test's `_chosen` items run ahead of those given while it is in a passage, and its `_counts` include them.
    """

    def __init__(self, plan: WeightedPlan, batch: SimuleeBatch, ineligible: rng.Ineligibility | None) -> None:
        self._plan, self._goals, self._batch, self._ineligible = plan, plan.goals, batch, ineligible
        count = len(batch.keys)
        self._left = np.tile(plan.goals.allowed, (count, 1))
        if batch.answerable is not None:
            self._left &= batch.answerable
        self._open = np.ones_like(self._left) if plan.held is None else np.tile(~plan.held, (count, 1))
        self._eligible = self._open.copy() if ineligible is None else self._open & (ineligible == 0)
        self._counts = np.zeros((count, len(plan.goals)), np.intp)
        self._chosen = np.zeros((count, plan.goals.compiled.longest), np.intp)
        self._length, self._given = np.zeros(count, np.intp), 0
        self._by_category, self._category_information = plan.categories.start(np.zeros(count))

    def pick(self, step: LoopStep) -> Ints:
        plan, simulees, given, theta = self._plan, step.simulees, step.given, step.theta[step.row_of]
        if given == 0:
            self._by_category[simulees] = theta[:, None]
        elif len(plan.categories):
            last = self._chosen[simulees, given - 1]
            response = self._batch.respond(simulees, last)  # as the loop had it, since responses are keyed
            plan.categories.update(self._by_category, self._category_information, simulees, last, response)
        choosing = np.flatnonzero(self._length[simulees] == given)
        for chunk in chunks_of(len(choosing), self._left.shape[1] + len(self._goals), _CHUNK_CELLS):
            part = choosing[chunk]
            self._choose(simulees[part], theta[part], given)
        self._given = given + 1
        return self._chosen[simulees, given]

    def open(self, simulees: Ints, items: Bools) -> None:
        self._open[simulees] |= items
        self._eligible[simulees] |= items if self._ineligible is None else items & (self._ineligible[simulees] == 0)

    def complete(self, simulees: Ints) -> Bools:
        """Say whose tests may end: those that have finished their passage, and met every minimum."""
        return (self._length[simulees] == self._given) & (self._counts[simulees] >= self._goals.lower).all(axis=1)

    def exhausted(self, simulees: Ints) -> Bools:
        left = self._left[simulees] & self._open[simulees] & self._goals.stage_after(self._given).items
        return (self._length[simulees] == self._given) & ~left.any(axis=1)

    def _choose(self, tests: Ints, theta: Floats, given: int) -> None:
        """Choose the next item that stands alone, or the next passage and its items, for each of some tests."""
        plan, goals = self._plan, self._goals
        stage = goals.stage_after(given)
        room, usable, information = stage.end - given, self._usable(tests, stage), plan.information(theta)
        draw = step_draw(self._batch.keys[tests], given)
        candidates = Candidates(goals, given, self._counts[tests], usable, information)
        item = plan.rule.choose(candidates, Estimates(theta, self._by_category[tests]), room, plan.top, draw)
        self._add(tests, item)
        if (inside := np.flatnonzero(goals.compiled.passage_of[item] >= 0)).size:
            passage = goals.compiled.passage_of[item[inside]]
            cells = inside[:, None], goals.members[passage]
            self._fill(tests[inside], passage, usable[cells] & (cells[1] >= 0), information[cells], given, room)

    def _usable(self, tests: Ints, stage: Stage) -> Bools:
        """Mark each test's candidates: the stage's eligible items, alone or in a passage that can reach its minimum.

        A test that has none gives up eligibility first, and then the passage's minimum. Raises InputError if it still
        has none, which happens only to a segment, since that cannot end early.
        """
        left, room = self._left[tests] & stage.items, stage.end - self._given
        usable = self._fitting(left & self._eligible[tests], room)
        if (stuck := np.flatnonzero(~usable.any(axis=1))).size:
            rest = left[stuck] & self._open[tests[stuck]]
            if not rest.any(axis=1).all():
                raise InputError(
                    "A segment ran out of items, because of its enemies, its excluded items or its passages' limits. "
                    "Shorten it, or give it more items."
                )
            fitting = self._fitting(rest, room)
            rest = np.where(fitting.any(axis=1, keepdims=True), fitting, rest)
            usable[stuck] = rest if self._ineligible is None else self._least_ineligible(tests[stuck], rest)
        return usable

    def _fitting(self, items: Bools, room: int) -> Bools:
        """Leave out of `items`, shaped (tests, items), the passages that have too few of them or need more `room`."""
        compiled = self._goals.compiled
        if compiled.fewest.max(initial=1) == 1:
            return items
        fits = (items @ self._goals.in_passage >= compiled.fewest) & (compiled.fewest <= room)
        return items & np.column_stack([fits, np.ones(len(items), bool)]).take(compiled.passage_of, axis=1)

    def _least_ineligible(self, tests: Ints, items: Bools) -> Bools:
        """Keep those of `items` that came nearest to being eligible, with the rest of their passages."""
        assert self._ineligible is not None
        ineligible, in_passage = np.where(items, self._ineligible[tests], np.inf), self._goals.in_passage
        nearest = ineligible == ineligible.min(axis=1, keepdims=True)
        return items & (nearest | (nearest @ in_passage @ in_passage.T > 0))

    def _fill(self, tests: Ints, passage: Ints, usable: Bools, information: Values, given: int, room: int) -> None:
        """Choose the other items of a passage whose first each test has chosen, and then close it.

        An item that would go over a maximum is taken only if the passage cannot otherwise reach its fewest items.
        `usable` and `information` are those of the passage's members.
        """
        goals, compiled = self._goals, self._goals.compiled
        members, going = goals.members[passage], np.arange(len(tests))
        for size in range(1, room):
            going = going[compiled.most[passage[going]] > size]
            who, items = tests[going], members[going]
            free = usable[going] & self._left[who[:, None], items]
            candidates = Candidates(goals, given, self._counts[who], free, information[going], items)
            within = free & ~candidates.over_maximum()
            free = np.where((within.any(axis=1) | (compiled.fewest[passage[going]] <= size))[:, None], within, free)
            some = free.any(axis=1)
            if not (going := going[some]).size:
                break
            candidates = Candidates(goals, given, candidates.counts[some], free[some], information[going], items[some])
            best = np.where(candidates.usable, self._plan.rule.merit(candidates), -np.inf).argmax(axis=1)
            self._add(tests[going], members[going, best])

        test, goal, adds = _entries(goals.of_passages, passage)
        self._counts[tests[test], goal] += adds
        test, item, _ = _entries(goals.closed_by_passage, passage)
        self._left[tests[test], item] = False
        if self._plan.ranks.any():
            chosen = self._chosen[tests, given:]
            unused = np.arange(given, compiled.longest) >= self._length[tests, None]
            order = np.lexsort((self._plan.ranks[chosen], unused), axis=1)
            self._chosen[tests, given:] = np.take_along_axis(chosen, order, axis=1)

    def _add(self, tests: Ints, item: Ints) -> None:
        """Add an item to each test, count it towards the goals, and close its enemies."""
        goals = self._goals
        self._chosen[tests, self._length[tests]] = item
        self._length[tests] += 1
        self._left[tests, item] = False
        test, goal, adds = _entries(goals.of_items, item)
        self._counts[tests[test], goal] += adds
        if goals.enemies.nnz:
            test, enemy_set, _ = _entries(goals.enemy_sets, item)
            place, enemy, _ = _entries(goals.enemies, enemy_set)
            self._left[tests[test[place]], enemy] = False


def _entries(matrix: scipy.sparse.csr_array, rows: Ints) -> tuple[Ints, Ints, Ints]:
    """List the entries in some rows of a matrix: their places in `rows`, their columns and their values.

    It is several times quicker than SciPy's indexing, which builds and checks a new matrix.
    """
    starts, sizes = matrix.indptr[rows], matrix.indptr[rows + 1] - matrix.indptr[rows]
    place = np.repeat(np.arange(len(rows)), sizes)
    entry = np.arange(len(place)) + (starts - sizes.cumsum() + sizes)[place]
    return place, matrix.indices[entry], matrix.data[entry]
