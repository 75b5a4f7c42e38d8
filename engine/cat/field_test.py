"""Unscored field-test items, and their places in finished tests.

They change no estimate and no choice of a scored item, so they are placed after the loop has run. Every draw is keyed
by the simulee, so the tables, the log and the view of one test agree without keeping anything.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints, chunks_of
from engine.assembly.attributes import Attributes
from engine.cat.layout import passage_sets
from engine.cat.study import Study
from engine.irt.items import ItemSet
from engine.stats import rng

_DRAWS = 30  # tries at a choice of whole passages that has exactly the number of items wanted
_CHUNK_CELLS = 1_000_000


class Placement(NamedTuple):
    """The field-test `items` of some tests and their `positions` from 1, both shaped (tests, field-test items).

    Positions ascend, and count scored and unscored items alike. They are 0 in a test that ended before the window.
    """

    items: Ints
    positions: Ints

    def merged(self, test: int, scored: list[str], unscored: list[str]) -> list[str]:
        """Put an entry for each of one test's field-test items, from `unscored`, among those for its scored items."""
        entries = list(scored)
        for position, entry in zip(self.positions[test].tolist(), unscored, strict=True):
            if position:
                entries.insert(position - 1, entry)
        return entries


class FieldTestPlan:
    """Chooses and places a study's field-test items, in tests that were given from `pool`.

    `ids` and `passages` describe the field-test items. Those that share a passage are one set, which is given together.
    """

    def __init__(self, study: Study, pool: ItemSet) -> None:
        assert study.settings.field_test is not None
        self.settings, items = study.settings.field_test, study.field_items
        every = Attributes([*pool.items, *items], study.attribute_names, study.settings.passages)
        own = Attributes(items, study.attribute_names, study.settings.passages)
        self.ids = [item.id for item in items]
        self.passages = [own.passage_ids[passage] if passage >= 0 else "" for passage in own.passage_of]
        sets = dict(sorted(passage_sets(own, np.ones(len(items), bool)).items()))
        self._size = np.array([len(members) for members in sets.values()])
        self._members = np.zeros((len(sets), self._size.max()), np.intp)
        self._members[np.arange(self._size.max()) < self._size[:, None]] = np.concatenate(list(sets.values()))
        self._set_keys = rng.text_keys(f"field test {name}" for name in sets)
        self._item_keys = rng.text_keys(f"field-test item {id_}" for id_ in self.ids)
        self._scored_passage = every.passage_of[: len(pool)]
        self._set_passage = every.passage_of[len(pool) + self._members[:, 0]]
        self._passage_count = len(every.passage_ids)
        totals = 1  # bit k is set where whole sets can make k items
        for size in self._size.tolist():
            totals |= (totals << size) & ((2 << self.settings.items) - 1)
        self._draws = _DRAWS if totals >> self.settings.items else 1

    def place(self, keys: rng.Keys, items: NDArray[np.int32], length: Ints) -> Placement:
        """Place the field-test items of the simulees with these `keys`, whose tests are the first `length` `items`."""
        width = max(len(self._size), self._passage_count, items.shape[1] * self.settings.items)
        chunks = chunks_of(len(keys), width, _CHUNK_CELLS)
        parts = [self._place(keys[chunk], items[chunk], length[chunk]) for chunk in chunks]
        return Placement(*map(np.concatenate, zip(*parts, strict=True)))

    def _place(self, keys: rng.Keys, items: NDArray[np.int32], length: Ints) -> Placement:
        passage = np.where(np.arange(items.shape[1]) < length[:, None], self._scored_passage[items], -1)
        met = np.zeros((len(keys), self._passage_count + 1), bool)
        np.put_along_axis(met, passage, passage >= 0, axis=1)
        sets = self._choose(keys, met[:, self._set_passage])
        slots = np.arange(self.settings.items)
        opens = np.diff(sets, axis=1, prepend=-1) != 0
        first_slot = np.maximum.accumulate(np.where(opens, slots, 0), axis=1)
        gaps = np.take_along_axis(self._gaps(keys, passage, length, opens), first_slot, axis=1)
        positions = np.where(length[:, None] >= self.settings.positions[0] - 1, gaps + slots + 1, 0)
        return Placement(self._items(keys, sets, slots - first_slot), positions)

    def _choose(self, keys: rng.Keys, met: Bools) -> Ints:
        """Draw the set of each field-test slot, shaped (tests, slots). A passage that a test has `met` comes last.

        Sets are taken in random order, passing over those that no longer fit. If whole sets do not fill the slots, the
        last ones are filled from one more set.
        """
        sets, left = np.empty((len(keys), self.settings.items), np.intp), np.arange(len(keys))
        for draw in range(self._draws):
            own = keys[left] + rng.text_keys([f"draw {draw}"])
            sets[left], whole = self._fill(rng.uniform(own[:, None] + self._set_keys) + met[left])
            if not (left := left[~whole]).size:
                break
        return sets

    def _fill(self, order: Floats) -> tuple[Ints, Bools]:
        """Fill the slots from the sets in ascending `order`, shaped (tests, sets). Also say whose sets are whole."""
        count, slots = len(order), np.arange(self.settings.items)
        sets, filled = np.empty((count, len(slots)), np.intp), np.zeros(count, np.intp)
        while (rows := np.flatnonzero(filled < len(slots))).size:
            too_large = self._size > len(slots) - filled[rows, None]
            chosen = (order[rows] + 2 * too_large).argmin(axis=1)
            sets[rows] = np.where(slots >= filled[rows, None], chosen[:, None], sets[rows])
            order[rows, chosen] = np.inf
            filled[rows] += self._size[chosen]
        return sets, filled == len(slots)

    def _items(self, keys: rng.Keys, sets: Ints, place: Ints) -> Ints:
        """Give each slot's item, from its set and its `place` in it. A last set that is cut keeps items at random."""
        items, last, kept = self._members[sets, place], sets[:, -1], place[:, -1] + 1
        if (cut := np.flatnonzero(kept < self._size[last])).size:
            members = self._members[last[cut]]
            draw = rng.uniform(keys[cut, None] + self._item_keys[members])
            draw[np.arange(members.shape[1]) >= self._size[last[cut], None]] = np.inf
            chosen = members[draw.argsort(axis=1).argsort(axis=1) < kept[cut, None]]
            row, slot = np.nonzero(sets[cut] == last[cut, None])
            items[cut[row], slot] = chosen
        return items

    def _gaps(self, keys: rng.Keys, passage: Ints, length: Ints, opens: Bools) -> Ints:
        """Draw how many scored items come before each set, ascending along the slots that `opens` marks as its first.

        Any gap in the window that is not inside a passage is equally likely. Where one passage covers the whole window,
        the nearest gap outside it is taken.
        """
        first, last = self.settings.positions
        gap = np.arange(passage.shape[1] + 1)
        outside = np.maximum(np.maximum(first - 1 - gap, gap - (last - self.settings.items)), 0)
        barred = gap > length[:, None]
        barred[:, 1:-1] |= (passage[:, 1:] == passage[:, :-1]) & (passage[:, 1:] >= 0)
        distance = np.where(barred, np.inf, outside)
        passed = (distance == distance.min(axis=1, keepdims=True)).cumsum(axis=1)
        draw = rng.uniform(keys[:, None] + rng.text_keys(f"gap {slot}" for slot in range(opens.shape[1])))
        drawn = (passed[:, None, :] <= (draw * passed[:, -1:])[:, :, None]).sum(axis=2)
        ascending = np.sort(np.where(opens, drawn, len(gap)), axis=1)
        return np.take_along_axis(ascending, opens.cumsum(axis=1) - 1, axis=1)
