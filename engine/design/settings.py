"""The design questions that an analyst can ask. Simulations, their stopping rules and forms are referred to by name."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.cat.settings import Length
from engine.irt.estimation import Estimator
from engine.settings import Interval, Named, Number, Positive, Settings

MAX_DESIGNS = 7  # as many as a figure has line styles
FEWEST_SIMULEES, MAX_SIMULEES = 200, 1_000_000
MAX_NEW_ITEMS = 2000


class Question(Named):
    """`simulees` are drawn from the population. `estimator` is by default each simulation's first."""

    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    simulees: Annotated[int, Field(ge=FEWEST_SIMULEES, le=MAX_SIMULEES)] | None = None
    estimator: Estimator | None = None


class Goal(Settings):
    """One of three: `accuracy`, overall or at the cut numbered `cut` from 1; `reliability`; or a ceiling on `se`.

    The ceiling holds over `range`, by default two SDs either side of the population's mean. Both are in `metric`.
    """

    accuracy: float | None = None
    cut: Annotated[int, Field(ge=1)] | None = None
    reliability: float | None = None
    se: Positive | None = None
    range: Interval | None = None
    metric: Literal["theta", "scale"] = "theta"

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if [self.accuracy, self.reliability, self.se].count(None) != 2:
            raise ValueError('A goal has one of "accuracy", "reliability" and "se".')
        if self.se is None and not 0 < self.target < 1:
            raise ValueError(f"The {self.measure} is a proportion between 0 and 1, such as 0.85, not {self.target:g}.")
        if self.cut and self.accuracy is None:
            raise ValueError('"cut" goes with a goal for "accuracy".')
        if self.se is None and (self.range or self.metric != "theta"):
            raise ValueError('"range" and "metric" go with a goal for "se".')
        return self

    @property
    def measure(self) -> str:
        return next(name for name in ("accuracy", "reliability", "se") if getattr(self, name) is not None)

    @property
    def target(self) -> float:
        return getattr(self, self.measure)


class Search(Question):
    """The least that meets a goal. What may `vary` is the fixed "length" or the "se" threshold of a `simulation`, or
    the length of a "form", which is the whole bank unless one is named.

    `free_length` sets aside the blueprint's rules on a test's total number of items.
    """

    goal: Goal
    vary: Literal["length", "se", "form"] = "length"
    simulation: str | None = None
    form: str | None = None
    max_items: Length | None = None
    free_length: bool = False

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if (self.simulation is None) != (self.vary == "form") or None not in (self.simulation, self.form):
            raise ValueError('A search names either a "simulation", or has "vary": "form" and may name a "form".')
        return self


class Entry(Settings):
    """A fixed `form`, or a `simulation` under one `stop`, by default its first."""

    simulation: str | None = None
    stop: str | None = None
    form: str | None = None

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if (self.simulation is None) == (self.form is None) or None not in (self.form, self.stop):
            raise ValueError('A design is either a "form", or a "simulation" with an optional "stop".')
        return self


class Comparison(Question):
    """Each of the `designs` against the first.

    Forms are scored by `form_scoring`. By default that is "summed", the number correct, for a form that has a
    conversion table or where the cuts are raw, and otherwise the first adaptive design's estimator.
    """

    designs: tuple[Entry, ...]
    form_scoring: Estimator | Literal["summed"] | None = None

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if len(self.designs) > MAX_DESIGNS:
            raise ValueError(f"At most {MAX_DESIGNS} designs can be compared at a time.")
        if len(set(self.designs)) < len(self.designs):
            raise ValueError("A design is listed twice.")
        return self


class WritingPlan(Question):
    """Where `items` new ones would most help a `simulation` under one `stop`, by default its first.

    `attribute` holds the categories; by default it is the simulation's for subscores, or else its blueprint's main
    one. With a `theta` or a `category`, all of the items go there.
    """

    simulation: str
    stop: str | None = None
    items: Annotated[int, Field(ge=1, le=MAX_NEW_ITEMS)] = 40
    attribute: str | None = None
    category: str | None = None
    theta: Number | None = None
