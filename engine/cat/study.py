"""A simulation's settings together with the items, population and cuts that it runs on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.assembly.attributes import Attributes
from engine.cat.layout import Layout, held_items
from engine.cat.settings import (
    DrawnSimulees,
    ExposureCeiling,
    FixedStart,
    GridSimulees,
    IntervalStop,
    LikelihoodStop,
    RecordedSimulees,
    StudySettings,
)
from engine.cat.structure import filter_text
from engine.cat.true_parameters import TrueParameters, true_parameters
from engine.classification.categories import MAX_CATEGORIES
from engine.errors import InputError, counted, listed
from engine.irt.bank import Item
from engine.irt.estimation import Prior
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.irt.scales import ReportingScale
from engine.ordering import in_natural_order

DEFAULT_BOUNDS_SDS = 5.0
_LEAST_RETEST = 1000
_LEAST_BESIDE_GRID = 2000
_AT_EACH_CUT = (300, 2000)  # for an RMSE with a Monte Carlo error of 4% to 1.6% of its size


@dataclass(frozen=True)
class Study:
    """All that is needed to simulate. Making one raises InputError if its parts do not fit together.

    `items` are the pool. The `population` and the ascending `cuts` are in the bank's metric. `raw_form` is the form on
    which raw scores are read, and `forms` are those that stopping rules name. In a post-hoc study, no figure
    describes fewer students than `smallest_group`. `field_items` are the field-test items, which are not in the pool.

    `truth` generates the responses, if the pool's own parameters do not. It follows from the settings, and a study that
    is narrowed from this one keeps it.
    """

    settings: StudySettings
    items: ItemSet
    population: NormalPopulation
    raw_form: ItemSet
    forms: Mapping[str, ItemSet] = field(default_factory=dict)
    scale: ReportingScale | None = None
    cuts: Floats = field(default_factory=lambda: np.empty(0))
    attribute_names: tuple[str, ...] = ()
    smallest_group: int = 10
    field_items: tuple[Item, ...] = ()
    truth: TrueParameters | None = None

    def __post_init__(self) -> None:
        if self.post_hoc and self.settings.runs > 1:
            raise InputError(
                "A post-hoc study replays recorded responses, so it cannot have true item parameters or sub-pools. "
                "Remove them, or choose simulated students."
            )
        if self.truth is None:
            object.__setattr__(self, "truth", true_parameters(self.items, self.settings, self.settings.seed))
        self._check_structure()
        self._check_lengths()
        self._check_metric()
        settings = self.settings
        by_cut = settings.selection == "cut" or any(
            isinstance(s, IntervalStop | LikelihoodStop) for s in settings.stops
        )
        if by_cut and not self.cuts.size:
            raise InputError("Selecting or stopping at the cuts needs cut scores. Enter them in Cut Scores.")
        if settings.subscores is not None:
            if settings.subscores not in self.attribute_names:
                known = f"Its attributes are {listed(self.attribute_names)}" if self.attribute_names else "It has none"
                raise InputError(f'The bank has no attribute "{settings.subscores}" for subscores. {known}.')
            if len(self.categories) > MAX_CATEGORIES:
                raise InputError(
                    f'"{settings.subscores}" has {len(self.categories):,} values, and subscores can have at most '
                    f"{MAX_CATEGORIES} reporting categories."
                )

    @cached_property
    def layout(self) -> Layout | None:
        """The segments with their items, or None for a test that has no segments."""
        return Layout(self.settings, self.items.items, self.attribute_names) if self.settings.segments else None

    @property
    def on_grade(self) -> Bools:
        """A mask of the items that are open to every simulee from the start."""
        return ~held_items(self.settings.off_grade, Attributes(self.items.items, self.attribute_names))

    @property
    def longest(self) -> int:
        """The most scored items that any test can have."""
        return self.layout.longest if self.layout else max(stop.longest for stop in self.settings.stops)

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest estimate of theta."""
        return self.settings.bounds or self.population.within(DEFAULT_BOUNDS_SDS)

    @property
    def prior(self) -> Prior:
        """The prior of EAP and MAP, which by default has the population's mean and SD."""
        source = self.settings.prior or self.population
        return Prior(source.mean, source.sd)

    def level_of(self, theta: Floats) -> Ints:
        """Give the performance level of each theta, counted from 0. A theta on a cut is in the higher level."""
        return np.searchsorted(self.cuts, theta, side="right")

    @property
    def categories(self) -> list[str]:
        """The names of the reporting categories, in order. An item with a blank value belongs to none."""
        return in_natural_order(set(self.category_of(self.items)) - {""})

    def category_of(self, items: ItemSet) -> list[str]:
        """Give each item's reporting category. The list is empty if the study has no subscores."""
        if self.settings.subscores is None:
            return []
        column = Attributes(items.items, self.attribute_names).column(self.settings.subscores)
        categories = self.settings.category_rules.categories_of(column.values)
        return [categories[code] for code in column.codes]

    @property
    def retest(self) -> int:
        """How many simulees take a second test. That needs cuts, and simulees who are drawn from the population."""
        simulees, wanted = self.settings.simulees, self.settings.retest
        if not (isinstance(simulees, DrawnSimulees) and self.cuts.size):
            return 0
        return min(simulees.count, max(_LEAST_RETEST, simulees.count // 5) if wanted is None else wanted)

    def on_population(self) -> "Study":
        """Give the study whose simulees yield the overall figures and the exposure rates, and tune exposure control.

        That is this study, unless its simulees are on a grid. A grid may be too coarse or too narrow to be weighted
        into a population, so further simulees are then drawn.
        """
        grid = self.settings.simulees
        if not isinstance(grid, GridSimulees):
            return self
        drawn = DrawnSimulees(count=min(grid.count, max(_LEAST_BESIDE_GRID, grid.count // 10)))
        return replace(self, settings=self.settings.model_copy(update={"simulees": drawn, "retest": 0}))

    @property
    def at_each_cut(self) -> int:
        """How many further simulees are tested exactly at each cut. A post-hoc study has only its real students."""
        if self.post_hoc or not self.cuts.size:
            return 0
        count = self.on_population().settings.simulees.count
        return min(count, int(np.clip(count // 10, *_AT_EACH_CUT)))

    @property
    def post_hoc(self) -> bool:
        """Whether the simulees are real students with recorded responses."""
        return isinstance(self.settings.simulees, RecordedSimulees)

    @property
    def score_limits(self) -> tuple[float, float]:
        """The thetas at which reported scores reach their lowest and highest. Each is infinite if there is no limit."""
        scale = self.scale
        if scale is None:
            return -np.inf, np.inf
        if scale.form is None:
            low, high = scale.theta_reaching(np.array([scale.lowest, scale.highest]))
        else:  # a table's ends may belong to no finite theta, so take where the reported score stops changing
            lowest, highest = scale.convert(scale.form.true_score(np.array(self.bounds)))
            low, high = np.sort(scale.theta_at(np.array([lowest + 1, highest])).clip(*self.bounds))
        return float(low), float(high)

    def _check_structure(self) -> None:
        settings = self.settings
        if self.post_hoc and (settings.segments or settings.field_test or settings.second_attempt):
            raise InputError(
                "A post-hoc study replays one set of recorded responses, so it cannot have segments, field-test items "
                "or a second attempt. Remove them, or choose simulated students."
            )
        if (field_test := settings.field_test) and len(self.field_items) < field_test.items:
            raise InputError(
                f"Each test needs {counted(field_test.items, 'field-test item')}, but the bank has "
                f"{len(self.field_items):,} where {filter_text(field_test.where)}."
            )
        if settings.off_grade and (settings.off_grade.cut or 0) > len(self.cuts):
            raise InputError(
                f"Off-grade items open by cut {settings.off_grade.cut}, but the test has "
                f"{counted(len(self.cuts), 'cut')}."
            )

    def _check_lengths(self) -> None:
        if self.layout:  # which has checked each segment's own
            return
        size, exposure = len(self.items), self.settings.exposure
        source = "bank, counting items with responses," if self.skips_unanswered else "bank"
        if self.settings.off_grade:
            size, source = int(self.on_grade.sum()), "bank, without its off-grade items,"
        for stop in self.settings.stops:
            if stop.longest > size:
                raise InputError(
                    f'The stopping rule "{stop.key}" allows {stop.longest} items, but the {source} has only '
                    f"{counted(size, 'item')}. A test cannot be longer than its bank."
                )
            if isinstance(exposure, ExposureCeiling) and exposure.max_rate * size < stop.shortest:
                raise InputError(
                    f"An exposure ceiling of {exposure.max_rate:g} cannot be met: with {stop.shortest} of {size} items "
                    f"in every test, the average item is in {stop.shortest / size:.3g} of them."
                )

    @property
    def skips_unanswered(self) -> bool:
        """Whether a real student is given only the items that they have a recorded score on."""
        return isinstance(self.settings.simulees, RecordedSimulees) and self.settings.simulees.missing == "skip"

    def _check_metric(self) -> None:
        low, high = self.bounds
        start = self.settings.start
        points = {"population's mean": self.population.mean, "prior's mean": self.prior.mean}
        if isinstance(start, FixedStart) and start.theta is not None:
            points["starting theta"] = start.theta
        for name, point in points.items():
            if not low <= point <= high:
                raise InputError(
                    f"The bounds {low:g} to {high:g} leave out the {name}, {point:g}. Give both in the bank's metric."
                )
        if (grid := getattr(self.settings.simulees, "grid", None)) and (grid[1] < low or grid[0] > high):
            raise InputError(
                f"The simulees' grid, {grid[0]:g} to {grid[1]:g}, lies outside the bounds {low:g} to {high:g}. "
                "Give it in the bank's metric."
            )
