"""A test's segments applied to a pool: the items that each may give, its tasks, and the lengths that follow."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Ints
from engine.assembly.attributes import Attributes
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.recount import on_blueprint
from engine.assembly.settings import Blueprint
from engine.cat.settings import MAX_LENGTH, AdaptiveDesign
from engine.cat.structure import ItemFilter, OffGrade, SegmentSettings, conditions_of, filter_text
from engine.errors import InputError, counted, listed, located
from engine.irt.bank import Bank, Item
from engine.irt.items import ItemSet


def matching(where: ItemFilter | None, attributes: Attributes) -> Bools:
    """Mark the items that match a filter. None matches no item. Raises InputError for an unknown attribute."""
    return np.zeros(len(attributes.items), bool) if where is None else attributes.matching(conditions_of(where))


def require_values(where: ItemFilter, attributes: Attributes) -> None:
    """Raise InputError if a filter lists a value that no item has, since a slip would otherwise lose items unseen."""
    for name, values in where.items():
        known = attributes.column(name).values
        if absent := set(values) - set(known):
            shown = listed([value or "blank" for value in known], 12)
            raise InputError(f'No item has the value "{min(absent)}" of {name}. Its values are {shown}.')


def split_pool(design: AdaptiveDesign, items: ItemSet, bank: Bank) -> tuple[ItemSet, tuple[Item, ...]]:
    """Divide a bank's usable `items` into those that a design can give for a score, and its field-test items.

    Those are joined by the bank's items that await parameters. Raises InputError if a filter does not fit the bank.
    """
    off_grade, field_test = design.off_grade, design.field_test
    if not (design.segments or field_test or off_grade):
        return items, ()
    waiting = [item for item in bank.items if item.awaits_parameters]
    every = Attributes([*items.items, *waiting], bank.attribute_names)
    filters = {f'Segment "{segment.name}"': segment.where for segment in design.segments}
    if off_grade:
        filters |= {"Items above the grade": off_grade.above or {}, "Items below the grade": off_grade.below or {}}
    for place, where in (filters | {"Field-test items": field_test.where if field_test else {}}).items():
        with located(place):
            require_values(where, every)
    unscored = matching(field_test.where if field_test else None, every)
    field_items = tuple(compress(every.items, unscored))
    if repeated := [item.id for item in field_items if item.id in bank.duplicate_ids]:
        raise InputError(f'The id "{repeated[0]}" is used by more than one item.')
    scored = np.flatnonzero(~unscored[: len(items)])
    if not scored.size:
        raise InputError("Every item is a field-test item, so there is none to score.")
    if design.segments:
        scored = scored[Layout(design, [items.items[k] for k in scored], bank.attribute_names).used]
    return items if len(scored) == len(items) else items.subset(scored), field_items


def off_grade_sides(off_grade: OffGrade | None, attributes: Attributes) -> Bools:
    """Mark the items from above the grade and those from below it, shaped (2, items)."""
    sides = (off_grade.above, off_grade.below) if off_grade else (None, None)
    return np.array([matching(where or None, attributes) for where in sides])


def held_items(off_grade: OffGrade | None, attributes: Attributes) -> Bools:
    """Mark the items from either side of the grade, shaped (items,)."""
    above, below = off_grade_sides(off_grade, attributes)
    held: Bools = above | below
    return held


def passage_sets(attributes: Attributes, among: Bools) -> dict[str, Ints]:
    """Group the items `among` by passage id, each in the bank's order. An item with no passage is a set of its own."""
    sets: dict[str, list[int]] = {}
    for item in np.flatnonzero(among).tolist():
        passage = attributes.passage_of[item]
        sets.setdefault(attributes.passage_ids[passage] if passage >= 0 else attributes.items[item].id, []).append(item)
    return {name: np.array(items) for name, items in sets.items()}


class SegmentPool(NamedTuple):
    """One segment with its `items`, a mask over the whole pool. `tasks` lists each task's items in order, by its id."""

    settings: SegmentSettings
    items: Bools
    tasks: dict[str, Ints]

    @property
    def lengths(self) -> list[int]:
        """The numbers of items that the segment can have in a test."""
        return [self.settings.items] if self.settings.items else [len(items) for items in self.tasks.values()]


def _meeting(blueprint: Blueprint, tasks: dict[str, Ints], attributes: Attributes) -> dict[str, Ints]:
    """Keep the tasks that meet a blueprint. Raises InputError if none does."""
    members, lengths = np.concatenate(list(tasks.values())), np.array([len(each) for each in tasks.values()])
    pool = ItemSet([attributes.items[item] for item in members])
    compiled = CompiledBlueprint(blueprint, pool, attributes.names, lengths.min(), lengths.max())
    forms = np.minimum((lengths.cumsum() - lengths)[:, None] + np.arange(lengths.max()), len(pool) - 1)
    if not (met := on_blueprint(compiled, forms, lengths)).any():
        raise InputError("No task meets the segment's blueprint. A task is always given whole.")
    return dict(compress(tasks.items(), met))


class Layout:
    """The `segments` of a design, for a pool of scored items. Making one raises InputError if they do not fit the pool.

    The items of a task are given in no adaptive segment. `shortest` and `longest` count the scored items of a test.
    """

    def __init__(self, design: AdaptiveDesign, items: Sequence[Item], attribute_names: Sequence[str]) -> None:
        attributes = Attributes(items, attribute_names, design.passages)
        self._held = held_items(design.off_grade, attributes)
        masks = []
        for segment in design.segments:
            with located(f'Segment "{segment.name}"'):
                masks.append(matching(segment.where, attributes))
        in_tasks = np.logical_or.reduce([mask & each.task for each, mask in zip(design.segments, masks, strict=True)])
        self.segments: list[SegmentPool] = []
        for segment, mask in zip(design.segments, masks, strict=True):
            with located(f'Segment "{segment.name}"'):
                if segment.task and design.passages is None:
                    raise InputError("A task is one passage. Choose the attribute that marks each item's passage.")
                tasks = passage_sets(attributes, mask) if segment.task else {}
                # A task is drawn before the test starts, when no off-grade item is open.
                tasks = {name: members for name, members in tasks.items() if not self._held[members].any()}
                if segment.task and segment.blueprint and tasks:
                    tasks = _meeting(segment.blueprint, tasks, attributes)
                pool = SegmentPool(segment, mask if segment.task else mask & ~in_tasks, tasks)
                self._check_supply(pool)
                self.segments.append(pool)
        self.shortest, self.longest = (sum(end(each.lengths) for each in self.segments) for end in (min, max))
        self._check_length(design)

    @property
    def used(self) -> Bools:
        """A mask of the items that belong to some segment."""
        return np.logical_or.reduce([segment.items for segment in self.segments])

    def segment_of(self, items: NDArray[np.int32]) -> Ints:
        """Give the segment of each step of some finished tests, from 0, shaped like their `items` (tests, steps).

        Steps past the end of a test get the number of segments.
        """
        end, segment = np.zeros(len(items), np.intp), np.zeros(items.shape, np.intp)
        for pool in self.segments:
            size = np.full(len(pool.items), pool.settings.items or 0)
            for members in pool.tasks.values():
                size[members] = len(members)
            end += size[items[np.arange(len(items)), end]]
            segment += np.arange(items.shape[1]) >= end[:, None]
        return segment

    def _check_supply(self, pool: SegmentPool) -> None:
        """Raise InputError unless a segment can be filled even after the earlier ones have taken all they can of it."""
        segment, on_grade = pool.settings, pool.items & ~self._held
        shared = [(each.settings, int((each.items & on_grade).sum())) for each in self.segments]
        if segment.items:
            wanted, supply, noun = segment.items, int(on_grade.sum()), "item"
            taken = sum(min(earlier.items or 0, count) for earlier, count in shared)
        else:
            wanted, supply, noun = 1, len(pool.tasks), "task"
            taken = sum(count > 0 for _, count in shared)
        if supply - taken < wanted:
            which = f" where {filter_text(segment.where)}" if segment.where else ""
            earlier = f", and earlier segments can take {taken} of them" if taken else ""
            raise InputError(
                f"It needs {counted(wanted, noun)}, but the pool has {counted(supply, noun)} for it{which}{earlier}. "
                "Field-test and off-grade items do not count."
            )

    def _check_length(self, design: AdaptiveDesign) -> None:
        if self.longest > MAX_LENGTH:
            raise InputError(f"A test can have at most {MAX_LENGTH} scored items, but these have {self.longest:,}.")
        (stop,) = design.stops
        if stop.longest != design.adaptive_items and not self.shortest <= stop.longest <= self.longest:
            lengths = f"{self.shortest} to {self.longest}" if self.shortest < self.longest else str(self.longest)
            raise InputError(
                f"The segments make a test of {lengths} scored items, but the stopping rule says {stop.longest}. "
                'Leave out "stops".'
            )
