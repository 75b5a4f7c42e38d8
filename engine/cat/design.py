"""A study's rules, prepared for the loop: the scoring tables, item selection, the blueprint and the stopping rules."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.settings import Blueprint
from engine.assembly.solver import pooled_form
from engine.cat.dominance import LARGE_BANK, undominated
from engine.cat.field_test import FieldTestPlan
from engine.cat.off_grade import trigger_for
from engine.cat.ranking import MaximumInformation, reachable
from engine.cat.rule_values import typical_values
from engine.cat.segment_studies import segment_studies
from engine.cat.segmented import PlacedSegment, SegmentedSelector
from engine.cat.selection import selection_rule
from engine.cat.selectors import BlueprintSelector, FreeSelector, ItemSelector, RankedSelector
from engine.cat.settings import ExposureCeiling, Randomesque, Stop
from engine.cat.shadow.assembly import Assembler
from engine.cat.simulees import SimuleeBatch
from engine.cat.stopping import stopping_rule
from engine.cat.study import Study
from engine.cat.weighted.selector import WeightedPlan, WeightedSelector
from engine.errors import InputError, located
from engine.irt.estimation import ScoringTables, grid_for
from engine.irt.items import ItemSet
from engine.progress import Progress
from engine.stats.rng import Ineligibility

# The size of a batch, as its simulees times the values held for each. A smaller batch would spend its time in the
# interpreter, and a larger one would not fit in the processor's cache.
_BATCH_CELLS = 1_100_000


class Segment:
    """A part of a test in which items are chosen from one pool, under one blueprint. Any thread may read it.

    `study` and `tables` hold the segment's own items and blueprint, and `stops` its length. `held`, shaped (items,),
    marks the items that a simulee is not given until the selector opens them. `compiled` is None without a blueprint.
    A `ranked` segment is a whole test under plain maximum information. `width` is how many values the scorer holds for
    a simulee, and `batch_size` is the most simulees that are tested together.

    Raises InputError if no test of an allowed length can meet the blueprint, unless selection is `weighted`.
    """

    def __init__(
        self,
        study: Study,
        tables: ScoringTables,
        stops: Sequence[Stop],
        width: int,
        progress: Progress,
        held: Bools | None = None,
        *,
        ranked: bool = False,
    ) -> None:
        settings, pool = study.settings, tables.items
        self.pool, self.held = pool, held
        self._top = settings.exposure.items if isinstance(settings.exposure, Randomesque) else 1
        self.compiled: CompiledBlueprint | None = None
        self.assembler: Assembler | None = None
        self.weighted: WeightedPlan | None = None
        if ranked:
            self._ranking: MaximumInformation | None = MaximumInformation(tables)
            # Twice as many, because simulees who have answered alike share their values.
            self.batch_size = 2 * _BATCH_CELLS // max(width, len(pool) // 8)
            return
        self._ranking = None
        self.batch_size = max(_BATCH_CELLS // (width + len(pool)), 1)
        if settings.weighted:
            lengths = min(stop.shortest for stop in stops), max(stop.longest for stop in stops)
            with located("The blueprint"):
                goals = CompiledBlueprint(settings.blueprint or Blueprint(), pool, study.attribute_names, *lengths)
                self.weighted = WeightedPlan(study, tables, goals, self._top, held)
            self.compiled = goals if settings.blueprint else None
            return
        self._rule = selection_rule(study, tables, max(stop.longest for stop in stops))
        if settings.blueprint:
            (stop,) = stops
            self.compiled = _compiled(study, pool, stop, progress)
            if held is not None:
                _require_on_grade(self.compiled, held, progress)
            self.assembler = Assembler(self.compiled, typical_values(study, tables, self._rule), progress, held)
            self.batch_size = self.assembler.batch_size

    @property
    def unfollowed(self) -> list[int]:
        """The indices of the blueprint's rules that selection takes no notice of."""
        return self.weighted.goals.unfollowed if self.weighted else []

    def selector(self, batch: SimuleeBatch, ineligible: Ineligibility | None, progress: Progress) -> ItemSelector:
        """Make the item selector for one batch. `ineligible`, shaped (simulees, items), marks the items to avoid."""
        count, items = len(batch.keys), len(self.pool)
        if self._ranking:
            return RankedSelector(self._ranking, count, items)
        if self.weighted:
            return WeightedSelector(self.weighted, batch, ineligible)
        if self.assembler:
            return BlueprintSelector(self._rule, self._top, batch, self.assembler.start(count, ineligible, progress))
        return FreeSelector(self._rule, self._top, batch, items, ineligible, self.held)


class Design:
    """Everything that is needed to give tests under the `stops` that share one path. Any thread may read it.

    `rules` are those stops as the loop applies them, and `trigger` opens any off-grade items. `field_test` places any
    unscored ones. `segments` select the adaptive items, and `placed` says where each stands in the whole test. A test
    with no `layout` is one segment. `batch_size` is the most simulees that are tested together. A `ranked` design
    selects by maximum information from all items. Raises InputError if a blueprint cannot be met.
    """

    def __init__(self, study: Study, tables: ScoringTables, stops: Sequence[Stop], progress: Progress) -> None:
        self.tables, self.stops, self.layout = tables, tuple(stops), study.layout
        self.ranked = _is_plain(study)
        self.rules = [stopping_rule(stop, study, tables) for stop in stops]
        longest = max(rule.longest for rule in self.rules)
        self.trigger = trigger_for(study, tables.items, study.settings.adaptive_items or longest, longest)
        self.field_test = FieldTestPlan(study, tables.items) if study.settings.field_test else None
        width = len(tables.grid.points) + sum(table.shape[1] for rule in self.rules for table in rule.extra.values())
        position = {id_: k for k, id_ in enumerate(tables.items.ids)}
        segments, self.placed = [], []
        for numbers, name, own in segment_studies(study):
            with located(f'Segment "{name}"') if name else nullcontext():
                own_tables, own_stops = (
                    (_tabulated(own, range(len(own.items))), own.settings.stops) if self.layout else (tables, stops)
                )
                items = np.array([position[id_] for id_ in own_tables.items.ids])
                held = self.trigger.held[items] if self.trigger and self.trigger.held[items].any() else None
                segments.append(Segment(own, own_tables, own_stops, width, progress, held, ranked=self.ranked))
            self.placed.append(PlacedSegment(numbers, name, items, segments[-1].selector))
        self.segments = tuple(segments)
        self.batch_size = min(segment.batch_size for segment in self.segments)
        if self.layout:
            self.batch_size = min(self.batch_size, max(_BATCH_CELLS // (width + len(tables.items)), 1))

    @property
    def passages(self) -> list[str]:
        """The ids of the blueprints' passages and of the tasks."""
        return self._units[0]

    @property
    def unit_of(self) -> Ints:
        """Each item's unit of exposure, shaped (items,): the item itself, or its passage, numbered after the items."""
        return self._units[1]

    @cached_property
    def _units(self) -> tuple[list[str], Ints]:
        """The `passages` and `unit_of`. A passage that has other items in another segment is a unit in each."""
        sets = [
            (name, placed.items[compiled.passage_of == number], placed.name)
            for segment, placed in zip(self.segments, self.placed, strict=True)
            if (compiled := segment.compiled)
            for number, name in enumerate(compiled.passage_ids)
        ]
        for pool in self.layout.segments if self.layout else ():
            sets += [(name, items, pool.settings.name) for name, items in pool.tasks.items()]
        count = len(self.tables.items)
        unit_of, names = np.arange(count), dict[str, None]()
        for name, items, segment_name in sets:
            if (new := items[unit_of[items] < count]).size:
                unit_of[new] = count + len(names)
                names[f"{name} ({segment_name})" if name in names else name] = None
        return list(names), unit_of

    def selector(self, batch: SimuleeBatch, ineligible: Ineligibility | None, progress: Progress) -> ItemSelector:
        """Make the item selector for one batch. `ineligible`, shaped (simulees, items), marks the items to avoid."""
        if self.layout:
            return SegmentedSelector(self.layout, self.placed, self.unit_of, batch, ineligible, progress)
        return self.segments[0].selector(batch, ineligible, progress)


def _compiled(study: Study, pool: ItemSet, stop: Stop, progress: Progress) -> CompiledBlueprint:
    """Compile the study's blueprint for a pool and a stopping rule. Raises InputError if no test can meet it."""
    assert study.settings.blueprint is not None
    with located(f'The blueprint, with the stopping rule "{stop.key}"'):
        return compile_blueprint(
            study.settings.blueprint, pool, study.attribute_names, stop.shortest, stop.longest, progress
        )


def _require_on_grade(compiled: CompiledBlueprint, held: Bools, progress: Progress) -> None:
    """Raise InputError unless a blueprint can be met without the `held` items, which most simulees never get."""
    if pooled_form(compiled.without(held).rows, progress) is None:
        raise InputError(
            "The blueprint can be met only with off-grade items, and those open to few simulees. Loosen it, or give "
            'off-grade items like any other: remove them under Test structure, or write "off_grade": null in a recipe.'
        )


def tables_for(study: Study, progress: Progress) -> ScoringTables:
    """Tabulate the items that the study's tests can be given.

    Under maximum information, items that can never be selected are left out. The rest are sorted by id, so
    positions in `tables.items` are not those in `study.items`. With segments they are, and each segment sorts its own.
    """
    items = study.items
    if study.layout:
        return ScoringTables(items, study.bounds, study.prior, study.longest)
    if _is_plain(study):
        return _tabulated(study, reachable(items, grid_for(items, study.bounds, study.prior.sd), study.longest))
    if study.settings.blueprint and study.settings.selection == "information" and len(items) > LARGE_BANK:
        # Every stopping rule is checked on the whole bank, so that a refusal counts all of its items.
        each = [_compiled(study, items, stop, progress) for stop in study.settings.stops]
        return _tabulated(study, undominated(study, max(each, key=lambda compiled: compiled.longest)))
    return _tabulated(study, range(len(items)))


def _tabulated(study: Study, candidates: Iterable[int]) -> ScoringTables:
    """Tabulate some items in order of id, so that ties fall the same way however the bank is sorted."""
    pool = study.items.subset(np.array(sorted(candidates, key=study.items.ids.__getitem__)))
    return ScoringTables(pool, study.bounds, study.prior, study.longest)


def paths_of(study: Study) -> list[tuple[Stop, ...]]:
    """Group the stopping rules by the path of items that they share.

    Usually all share one. Blueprints, a-stratification, exposure ceilings, off-grade items and second attempts select
    differently for tests of different lengths, so under those each rule has a path of its own.
    """
    settings = study.settings
    looks_ahead = (
        settings.blueprint
        or settings.off_grade
        or settings.second_attempt
        or settings.selection == "stratified"
        or isinstance(settings.exposure, ExposureCeiling)
    )
    return [(stop,) for stop in settings.stops] if looks_ahead else [settings.stops]


def _is_plain(study: Study) -> bool:
    """Whether selection is by maximum information, with every item available to every simulee."""
    settings = study.settings
    closes_items = settings.segments or settings.off_grade or settings.second_attempt
    return settings.selection == "information" and not (
        closes_items or settings.blueprint or settings.exposure or study.skips_unanswered
    )
