"""What an analyst chooses for a simulation study."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from engine.assembly.settings import Blueprint
from engine.cat.contrast_settings import Contrasts
from engine.cat.structure import MAX_SEGMENTS, FieldTest, OffGrade, SegmentSettings
from engine.cat.weighted.settings import WEIGHTED_RULES, ConsortiumSettings, PenaltySettings
from engine.classification.categories import CategoryRules
from engine.irt.estimation import Estimator, MapSe
from engine.irt.responses import Responses
from engine.references import AttributeRef, FormRef
from engine.settings import Interval, Name, Number, Positive, Settings, require_unique

MAX_SIMULEES = 10_000_000
MAX_GRID_POINTS = 1001
MAX_LENGTH = 500
MAX_STOPS = 12
# With fewer, an MLE on a bound would end a test after two items, since a form has almost no information to match there.
DEFAULT_MIN_ITEMS = 5

Length = Annotated[int, Field(ge=1, le=MAX_LENGTH)]


class GridSimulees(Settings):
    """Simulees at evenly spaced abilities, with `replications` at each. `grid` is (low, high, points) on theta."""

    grid: tuple[Number, Number, Annotated[int, Field(ge=1, le=MAX_GRID_POINTS)]]
    replications: Annotated[int, Field(ge=1)]

    @property
    def count(self) -> int:
        """The number of simulees."""
        return self.grid[2] * self.replications

    @model_validator(mode="after")
    def _sound(self) -> Self:
        low, high, points = self.grid
        if low > high or (low == high) != (points == 1):
            raise ValueError("The grid needs a low end below its high end and two or more points, or one point alone.")
        if self.count > MAX_SIMULEES:
            raise ValueError(f"A study can have at most {MAX_SIMULEES:,} simulees, not {self.count:,}.")
        return self


class DrawnSimulees(Settings):
    """Simulees drawn from the test's population."""

    count: Annotated[int, Field(ge=1, le=MAX_SIMULEES)]


class RecordedSimulees(Settings):
    """Real students as simulees, for a post-hoc simulation. Their recorded scores answer the items that are chosen.

    If `missing` is "skip", a student is never given an item that has no recorded score. If it is "simulate", that
    response is drawn from the item's model.
    """

    responses: Responses
    missing: Literal["skip", "simulate"] = "skip"

    @property
    def count(self) -> int:
        """The number of students."""
        return self.responses.count


def kind_of_simulees(value: Any) -> str:
    """Tell pydantic which kind of simulees a dictionary or an object describes."""
    keys = value if isinstance(value, dict) else getattr(value, "__dict__", ())
    return "recorded" if "responses" in keys else "drawn" if "count" in keys else "even"


SimuleeSettings = Annotated[
    Annotated[GridSimulees, Tag("even")]
    | Annotated[DrawnSimulees, Tag("drawn")]
    | Annotated[RecordedSimulees, Tag("recorded")],
    Discriminator(kind_of_simulees),
]


class _Stop(Settings):
    rule: str
    name: Name | None = None

    @property
    def key(self) -> str:
        """The name of this stopping rule in results: its own name, or else that of its rule."""
        return self.name or self.rule


class LengthStop(_Stop):
    """Stop after a fixed number of `items`."""

    rule: Literal["length"] = "length"
    items: Length

    @property
    def shortest(self) -> int:
        """The fewest items that a test can have."""
        return self.items

    @property
    def longest(self) -> int:
        """The most items that a test can have."""
        return self.items


class _VariableStop(_Stop):
    """A stopping rule for tests of variable length, from `min_items` to `max_items`."""

    max_items: Length
    min_items: Length | None = None

    @property
    def shortest(self) -> int:
        """The fewest items that a test can have."""
        return self.min_items or min(DEFAULT_MIN_ITEMS, self.max_items)

    @property
    def longest(self) -> int:
        """The most items that a test can have."""
        return self.max_items

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.shortest > self.max_items:
            raise ValueError(f"The minimum length ({self.min_items}) is above the maximum ({self.max_items}).")
        return self


class SeStop(_VariableStop):
    """Stop once the estimator's standard error, in the bank's metric, is at or below `se`."""

    rule: Literal["se"] = "se"
    se: Positive


class InformationStop(_VariableStop):
    """Stop once the items given hold more information than the form, both at the current estimate."""

    rule: Literal["information"] = "information"
    form: FormRef


class IntervalStop(_VariableStop):
    """Stop once no cut lies within the estimate's confidence interval (Kingsbury and Weiss, 1983)."""

    rule: Literal["interval"] = "interval"
    confidence: Annotated[float, Field(ge=0.5, lt=1)] = 0.95


class LikelihoodStop(_VariableStop):
    """Stop once a likelihood ratio test has decided every cut, with `error_rate` for errors of either kind.

    Abilities within `indifference` of a cut, in the bank's metric, may go either way. "sprt" compares the two edges
    of that zone, and "glr" the likeliest ability on each side of it.
    """

    rule: Literal["sprt", "glr"]
    error_rate: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    indifference: Positive


Stop = Annotated[LengthStop | SeStop | InformationStop | IntervalStop | LikelihoodStop, Field(discriminator="rule")]
Selection = Literal["information", "posterior", "cut", "stratified", "random", "consortium", "priority", "penalty"]


class Randomesque(Settings):
    """Exposure control that chooses at random among the best few `items`."""

    rule: Literal["randomesque"] = "randomesque"
    items: Annotated[int, Field(ge=1, le=100)]


class ExposureCeiling(Settings):
    """Exposure control that keeps each item and passage to a share `max_rate` of the tests. See `exposure`."""

    rule: Literal["eligibility", "sympson-hetter"]
    max_rate: Annotated[float, Field(gt=0, le=1)]


Exposure = Annotated[Randomesque | ExposureCeiling, Field(discriminator="rule")]


class FixedStart(Settings):
    """Start every test at `theta`, which by default is the prior's mean."""

    rule: Literal["fixed"] = "fixed"
    theta: Number | None = None


class RandomStart(Settings):
    """Start each test at a theta drawn from the prior."""

    rule: Literal["random"] = "random"


class ScoreStart(Settings):
    """Start each test at an earlier score, simulated as the true theta plus a normal error with SD `error`."""

    rule: Literal["score"] = "score"
    error: Positive


Start = Annotated[FixedStart | RandomStart | ScoreStart, Field(discriminator="rule")]


class NormalPrior(Settings):
    """The normal prior of EAP and MAP, in the bank's metric."""

    mean: Number
    sd: Positive


class AdaptiveDesign(Settings):
    """How adaptive tests are given and scored. Every estimator is crossed with every stop, on the same simulees.

    Thetas are in the bank's metric. `bounds` limit the estimates, by default to five SDs either side of the
    population's mean. `prior` is by default the population. `map_se` says how MAP's standard error is computed.

    If there is an `interim` estimator, it selects the items and stops every test, and `estimators` only give the final
    scores. `step_limit` is the furthest that selection moves at one step while the interim estimate is on a bound.
    `strata` is for stratified selection, and `consortium` and `penalty` are for the rules of those names.

    `form` is the form on which raw scores and raw cuts are read. By default it is the reporting scale's
    form, or else the first form, or else the whole bank. `retest` is how many simulees take a second test, from which
    classification consistency is estimated.

    `segments` are given in order, and set the test's length, so that `stops` may be left out. `blueprint` then holds
    over the adaptive ones together. `passages` is the attribute that marks tasks and the passages that field-test items
    must not split. With `second_attempt`, everyone takes the test again, and is kept from the items already seen.
    """

    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    estimators: tuple[Estimator, ...]
    stops: Annotated[tuple[Stop, ...], Field(max_length=MAX_STOPS)]
    selection: Selection = "information"
    strata: Annotated[int, Field(ge=2, le=20)] = 4
    consortium: ConsortiumSettings = Field(default_factory=ConsortiumSettings)
    penalty: PenaltySettings = Field(default_factory=PenaltySettings)
    blueprint: Blueprint | None = None
    exposure: Exposure | None = None
    start: Start = Field(default_factory=FixedStart)
    interim: Estimator | None = None
    step_limit: Positive | None = None
    prior: NormalPrior | None = None
    bounds: Interval | None = None
    map_se: MapSe = "posterior"
    form: FormRef | None = None
    retest: Annotated[int, Field(ge=0, le=MAX_SIMULEES)] | None = None
    segments: Annotated[tuple[SegmentSettings, ...], Field(max_length=MAX_SEGMENTS)] = ()
    field_test: FieldTest | None = None
    off_grade: OffGrade | None = None
    passages: AttributeRef | None = None
    second_attempt: bool = False

    @property
    def blueprints(self) -> list[Blueprint]:
        """The blueprint of the whole test, and then those of the segments."""
        own = (segment.blueprint for segment in self.segments)
        return [blueprint for blueprint in (self.blueprint, *own) if blueprint]

    @property
    def rule_count(self) -> int | None:
        """The number of rules that are on in all the blueprints, or None if there is no blueprint."""
        return sum(rule.on for each in self.blueprints for rule in each.rules) if self.blueprints else None

    @property
    def adaptive_items(self) -> int:
        """The number of items in all the adaptive segments, which is 0 in a design without segments."""
        return sum(segment.items or 0 for segment in self.segments)

    @property
    def weighted(self) -> bool:
        """Whether selection treats the blueprint's limits as goals, which a test may miss."""
        return self.selection in WEIGHTED_RULES

    @property
    def slow(self) -> bool:
        """Whether even a few simulees take seconds, because an exposure ceiling is tuned under a blueprint."""
        return bool(self.blueprints) and isinstance(self.exposure, ExposureCeiling)

    def given_to(self, simulees: SimuleeSettings, subscores: str | None = None) -> "StudySettings":
        """Make a study of this design."""
        design = {name: getattr(self, name) for name in AdaptiveDesign.model_fields}
        return StudySettings(**design, simulees=simulees, subscores=subscores)

    @model_validator(mode="before")
    @classmethod
    def _length_from_segments(cls, values: Any) -> Any:
        """Give a design that has segments and no stopping rule the fixed length of its adaptive segments."""
        segments = values.get("segments") if isinstance(values, dict) and not values.get("stops") else None
        if not (segments and isinstance(segments, list | tuple)):
            return values
        counts = [each.get("items") if isinstance(each, dict) else getattr(each, "items", 0) for each in segments]
        total = sum(count for count in counts if isinstance(count, int | float))
        return {**values, "stops": ({"rule": "length", "items": min(max(total, 1), MAX_LENGTH)},)}

    @model_validator(mode="after")
    def _sound_segments(self) -> Self:
        if not self.segments:
            return self
        require_unique([segment.name for segment in self.segments], "segments")
        if not self.adaptive_items:
            raise ValueError("A test needs an adaptive segment beside its tasks.")
        if len(self.stops) != 1 or not isinstance(self.stops[0], LengthStop):
            raise ValueError(
                'The segments set the length of the test, so it has no other stopping rule. Leave out "stops".'
            )
        return self

    @model_validator(mode="after")
    def _has_conditions(self) -> Self:
        if not self.estimators or len(set(self.estimators)) < len(self.estimators):
            raise ValueError("Choose at least one estimator, and each only once.")
        if not self.stops:
            raise ValueError("Choose at least one stopping rule.")
        require_unique([stop.key for stop in self.stops], "stopping rules")
        return self


class StudySettings(Contrasts, AdaptiveDesign):
    """A design with the `simulees` who take it. `subscores` is the attribute that holds the reporting categories.

    `category_rules` combine its values. If they name a cut, each subscore is also labelled Below, Near or Above.
    """

    simulees: SimuleeSettings
    subscores: AttributeRef | None = None
    category_rules: CategoryRules = Field(default_factory=CategoryRules)
