"""A study's rules, prepared for the loop: the scoring tables, item selection, the blueprint and the stopping rules."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.settings import Blueprint
from engine.cat.ranking import MaximumInformation, reachable
from engine.cat.selection import selection_rule
from engine.cat.selectors import BlueprintSelector, FreeSelector, ItemSelector, RankedSelector
from engine.cat.settings import ExposureCeiling, Randomesque, Stop
from engine.cat.shadow.assembly import Assembler
from engine.cat.simulees import SimuleeBatch
from engine.cat.stopping import stopping_rule
from engine.cat.study import Study
from engine.cat.weighted.selector import WeightedPlan, WeightedSelector
from engine.errors import located
from engine.irt.estimation import ScoringTables, grid_for
from engine.progress import Progress
from engine.stats.rng import Ineligibility

# The size of a batch, as its simulees times the values held for each. A smaller batch would spend its time in the
# interpreter, and a larger one would not fit in the processor's cache.
_BATCH_CELLS = 1_100_000


class Segment:
    """A part of a test in which items are chosen from one pool, under one blueprint. Any thread may read it.

    `study` and `tables` hold the segment's own items and blueprint, and `stops` its length. `held`, shaped (items,),
    marks the items that a simulee is not given until the selector opens them. `compiled` is None without a blueprint.
    `width` is how many values the scorer holds for a simulee, and `batch_size` is the most simulees that are tested
    together. Raises InputError if no test of an allowed length can meet the blueprint, unless selection is `weighted`.
    """

    def __init__(
        self,
        study: Study,
        tables: ScoringTables,
        stops: Sequence[Stop],
        width: int,
        progress: Progress,
        held: Bools | None = None,
    ) -> None:
        settings, pool = study.settings, tables.items
        self.pool, self.held = pool, held
        self._top = settings.exposure.items if isinstance(settings.exposure, Randomesque) else 1
        self.compiled: CompiledBlueprint | None = None
        self.assembler: Assembler | None = None
        self.weighted: WeightedPlan | None = None
        if _is_plain(study):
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
            with located(f'The blueprint, with the stopping rule "{stop.key}"'):
                self.compiled = compile_blueprint(
                    settings.blueprint, pool, study.attribute_names, stop.shortest, stop.longest, progress
                )
            self.assembler = Assembler(self.compiled, pool.information(study.prior.mean)[:, 0], progress)
            self.batch_size = min(self.batch_size, self.assembler.batch_size)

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

    `rules` are those stops as the loop applies them. `batch_size` is the most simulees that are tested together. Raises
    InputError if no test of an allowed length can meet the blueprint.
    """

    def __init__(self, study: Study, tables: ScoringTables, stops: Sequence[Stop], progress: Progress) -> None:
        self.tables, self.stops = tables, tuple(stops)
        self.rules = [stopping_rule(stop, study, tables) for stop in stops]
        width = len(tables.grid.points) + sum(table.shape[1] for rule in self.rules for table in rule.extra.values())
        self.segments = (Segment(study, tables, stops, width, progress),)
        self.batch_size = min(segment.batch_size for segment in self.segments)

    @property
    def assembled(self) -> bool:
        """Whether any segment is selected by shadow tests."""
        return any(segment.assembler for segment in self.segments)

    @cached_property
    def passages(self) -> list[str]:
        """The ids of the blueprint's passages. Without a blueprint there are none."""
        compiled = self.segments[0].compiled
        return list(compiled.passage_ids) if compiled else []

    @cached_property
    def unit_of(self) -> Ints:
        """Each item's unit of exposure, shaped (items,): the item itself, or its passage, numbered after the items."""
        own, compiled = np.arange(len(self.tables.items)), self.segments[0].compiled
        passage = compiled.passage_of if compiled else np.full(len(own), -1)
        return np.where(passage >= 0, len(own) + passage, own)

    def selector(self, batch: SimuleeBatch, ineligible: Ineligibility | None, progress: Progress) -> ItemSelector:
        """Make the item selector for one batch. `ineligible` is the batch's draw, if there is an exposure ceiling."""
        return self.segments[0].selector(batch, ineligible, progress)


def tables_for(study: Study) -> ScoringTables:
    """Tabulate the items that the study's tests can be given.

    Under plain maximum information, items that can never be selected are left out. The rest are sorted by id, so
    positions in `tables.items` are not those in `study.items`.
    """
    items, longest = study.items, max(stop.longest for stop in study.settings.stops)
    plain = _is_plain(study)
    candidates = (
        reachable(items, grid_for(items, study.bounds, study.prior.sd), longest) if plain else range(len(items))
    )
    # In order of id, so that ties fall the same way however the bank is sorted.
    pool = items.subset(np.array(sorted(candidates, key=items.ids.__getitem__)))
    return ScoringTables(pool, study.bounds, study.prior, longest)


def paths_of(study: Study) -> list[tuple[Stop, ...]]:
    """Group the stopping rules by the path of items that they share.

    Usually all share one. Blueprints, a-stratification and exposure ceilings select differently for tests of different
    lengths, so under those each rule has a path of its own.
    """
    settings = study.settings
    looks_ahead = (
        settings.blueprint or settings.selection == "stratified" or isinstance(settings.exposure, ExposureCeiling)
    )
    return [(stop,) for stop in settings.stops] if looks_ahead else [settings.stops]


def _is_plain(study: Study) -> bool:
    """Whether selection is by maximum information, with every item available to every simulee."""
    settings = study.settings
    return settings.selection == "information" and not (
        settings.blueprint or settings.exposure or study.skips_unanswered
    )
