"""Item selection for a test of several segments, which hands each step to the selector of its segment.

Tasks are drawn before the test starts, so every simulee's timetable of segments is known. A segment's selector needs
its simulees in lock step. Where an earlier task has put them out of step, each group that shares a timetable gets a
selector of its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Ints
from engine.cat.layout import Layout, SegmentPool
from engine.cat.second_attempt import PASSAGE_SEEN, SEEN
from engine.cat.selectors import ItemSelector, LoopStep
from engine.cat.simulees import SimuleeBatch
from engine.errors import InputError
from engine.progress import Progress
from engine.stats import rng
from engine.stats.rng import Ineligibility

# An item of an earlier segment is avoided even more than one from an earlier attempt.
_GIVEN = 1000 * SEEN


class PlacedSegment(NamedTuple):
    """The means of selecting the segments with these `numbers`, within a whole test.

    `items` gives the position in the whole pool of each item in the segments' own. `start` makes their selector.
    """

    numbers: tuple[int, ...]
    name: str
    items: Ints
    start: Callable[[SimuleeBatch, Ineligibility | None, Progress], ItemSelector]


@dataclass
class _Group:
    """Some `simulees` who are in a `segment` at the same `steps` of their tests. Its selector starts at the first."""

    segment: PlacedSegment
    simulees: Ints
    steps: list[int]
    selector: ItemSelector | None = None


class SegmentedSelector(ItemSelector):
    """Gives a batch its segments in order. `unit_of` is each item's unit of exposure, as in `Design`."""

    def __init__(
        self,
        layout: Layout,
        segments: Sequence[PlacedSegment],
        unit_of: Ints,
        batch: SimuleeBatch,
        ineligible: Ineligibility | None,
        progress: Progress,
    ) -> None:
        self._batch, self._ineligible, self._unit_of, self._progress = batch, ineligible, unit_of, progress
        count, steps = len(batch.keys), np.arange(layout.longest)
        # A task's items are entered at once, and the others as they are chosen.
        self._items = np.full((count, layout.longest), -1)
        self._length, self._given = np.zeros(count, np.intp), 0
        self._opened: list[tuple[Ints, Bools]] = []
        timetable = np.full(self._items.shape, -1)
        for number, pool in enumerate(layout.segments):
            timetable[steps >= self._length[:, None]] = number
            self._length += pool.settings.items or self._draw_tasks(pool)
        timetable[steps >= self._length[:, None]] = -1
        self._groups = []
        for segment in segments:
            patterns, group = np.unique(np.isin(timetable, segment.numbers), axis=0, return_inverse=True)
            for k, pattern in enumerate(patterns):
                self._groups.append(_Group(segment, np.flatnonzero(group == k), np.flatnonzero(pattern).tolist()))

    def pick(self, step: LoopStep) -> Ints:
        for group in self._groups:
            if step.given not in group.steps:
                continue
            selector, rows = group.selector or self._start(group), np.arange(len(group.simulees))
            row_of = step.row_of[np.searchsorted(step.simulees, group.simulees)]
            own = selector.pick(step._replace(given=group.steps.index(step.given), simulees=rows, row_of=row_of))
            item = group.segment.items[own]
            if (self._items[group.simulees] == item[:, None]).any():
                raise InputError(
                    f'Segment "{group.segment.name}" could meet its blueprint only by repeating an item of an earlier '
                    "segment. Give the segments different items."
                )
            self._items[group.simulees, step.given] = item
        self._given = step.given + 1
        return self._items[step.simulees, step.given]

    def open(self, simulees: Ints, items: Bools) -> None:
        self._opened.append((simulees, items))
        for group in self._groups:
            if group.selector and self._given <= group.steps[-1]:
                _open(group, simulees, items)

    def complete(self, simulees: Ints) -> Bools:
        return self._length[simulees] == self._given

    def _draw_tasks(self, pool: SegmentPool) -> Ints:
        """Draw each simulee's task, enter its items, and give its length. A task already seen is drawn last."""
        order = rng.uniform(
            self._batch.keys[:, None] + rng.text_keys(f"task {pool.settings.name} {name}" for name in pool.tasks)
        )
        avoided = self._avoided(np.arange(len(order)), np.array([members[0] for members in pool.tasks.values()]))
        # An exposure ceiling is not applied, because equal chances already keep the highest rate as low as it can be.
        task = (order + np.where(avoided >= PASSAGE_SEEN, avoided, 0)).argmin(axis=1)
        for number, members in enumerate(pool.tasks.values()):
            who = np.flatnonzero(task == number)[:, None]
            self._items[who, self._length[who] + np.arange(len(members))] = members
        return np.array(pool.lengths)[task]

    def _avoided(self, simulees: Ints, items: Ints) -> Ineligibility:
        """Give how far each of `items` is to be avoided, by the batch's draw and by what the tests hold so far."""
        so_far = self._items[simulees]
        who, step = np.nonzero(so_far >= 0)
        by_unit = np.zeros((len(simulees), max(self._unit_of.max() + 1, len(self._unit_of))), np.float32)
        by_unit[who, self._unit_of[so_far[who, step]]] = PASSAGE_SEEN
        by_unit[who, so_far[who, step]] = _GIVEN
        avoided: Ineligibility = np.maximum(by_unit[:, items], by_unit[:, self._unit_of[items]])
        return avoided if self._ineligible is None else np.maximum(avoided, self._ineligible[np.ix_(simulees, items)])

    def _start(self, group: _Group) -> ItemSelector:
        avoided = self._avoided(group.simulees, group.segment.items)
        # Keys of its own, or each segment would repeat the random choices of the first.
        keys = self._batch.keys[group.simulees] + rng.text_keys([f"segment {group.segment.numbers[0]}"])
        batch = self._batch._replace(
            keys=keys,
            respond=lambda who, item: self._batch.respond(group.simulees[who], group.segment.items[item]),
            answerable=avoided < _GIVEN,
        )
        group.selector = group.segment.start(batch, avoided if avoided.any() else None, self._progress)
        for simulees, items in self._opened:
            _open(group, simulees, items)
        return group.selector


def _open(group: _Group, simulees: Ints, items: Bools) -> None:
    """Open items to those of `simulees` who are in a group, both given by their positions in the whole test."""
    assert group.selector is not None
    rows, own = np.flatnonzero(np.isin(group.simulees, simulees)), items[group.segment.items]
    if rows.size and own.any():
        group.selector.open(rows, own)
