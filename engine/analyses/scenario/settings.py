"""What an analyst chooses for a scenario, and what its result records."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.analyses.classification.settings import Classification
from engine.analyses.kind import Result
from engine.classification.ranges import RangeRules
from engine.irt.scales import Metric
from engine.model.analysis import Analysis
from engine.model.test import TestData
from engine.references import TestRef
from engine.settings import Name, Number, Settings

MAX_SCENARIO_TESTS = 50
MAX_LEVELS = 200
MAX_SEMS = 10

MoveBy = Literal["points", "sems", "percent"]


class Scenario(Analysis):
    """A move of the cuts at which `levels` start, on each of `tests`. Tests may name the same level differently.

    A negative `amount` of points or of SEMs lowers the cuts. By "percent", it is the target for the students at or
    above the cut.
    """

    kind = "scenarios"
    plural = "scenarios"

    tests: Annotated[tuple[TestRef, ...], Field(max_length=MAX_SCENARIO_TESTS)]
    levels: Annotated[tuple[Name, ...], Field(max_length=MAX_LEVELS)]
    by: MoveBy = "points"
    amount: Number = 0

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.by == "percent" and not 1 <= self.amount <= 99:
            raise ValueError(f"A target is a percent from 1 to 99, such as 50, and not {self.amount:g}.")
        if self.by == "sems" and abs(self.amount) > MAX_SEMS:
            raise ValueError(f"A cut can move by at most {MAX_SEMS} SEMs, and not {abs(self.amount):g}.")
        return self


class Levelled(Settings):
    """A `test`, the names of its `levels`, and the places among its cuts, from 0, of those that are `moved`."""

    test: TestRef
    levels: tuple[str, ...]
    moved: tuple[int, ...]

    @property
    def main(self) -> int:
        """The place of the cut that sentences and charts are about, which is the middle one of those that move."""
        return self.moved[len(self.moved) // 2]


class UsedTest(Levelled):
    """One test of a scenario, with the parts of it that its classification `analysis` uses."""

    data: TestData
    analysis: Classification


class ScenarioInputs(Settings):
    """The tests of a scenario, and how far their cuts move."""

    tests: tuple[UsedTest, ...]
    by: MoveBy
    amount: float


class MovedTest(Levelled):
    """What became of one test's cuts, which are in `metric`.

    `students` is 0 if the figures are those of a distribution. `direction` is -1 if the cuts fell, 1 if they rose, and
    otherwise 0. A cut has `stopped` short if it met its neighbour or the end of the scale. The new cuts are `telling`
    if their values say too much about a few students. Accuracy is `counted` if it is a sum over the students, and not a
    model's figure.
    """

    metric: Metric
    students: int = 0
    direction: int = 0
    stopped: bool = False
    telling: bool = False
    counted: bool = False


class LeftOut(Settings):
    """A `test` that has no figures, and the `reason`."""

    test: TestRef
    reason: str


class ScenarioDetails(Settings):
    """The `tests` that have figures, in the order by which the result's table numbers them from 1.

    `ranges` are the rules by which the result was made fit to publish.
    """

    tests: tuple[MovedTest, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    ranges: RangeRules | None = None


ScenarioResult = Result[ScenarioDetails]
