"""What an analyst chooses for a decision over several tests, and what its result records."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.analyses.classification.settings import ClassificationInputs
from engine.model.analysis import Analysis
from engine.references import TestRef
from engine.settings import Number, Positive, Settings

MAX_DECISION_TESTS = 8
MAX_ATTEMPTS = 10

Rule = Literal["all", "any", "composite"]
RULE_NAMES: dict[Rule, str] = {"all": "Pass every test", "any": "Pass any test", "composite": "Reach a composite"}


class Requirement(Settings):
    """One `test`'s part in a decision.

    Under "all" and "any", it is passed at the `cut` with this number from 1, by default its proficiency cut. In a
    composite, its score has a `weight`, and may have to reach a `floor`. Scores are in the metric of the test's cuts.
    """

    test: TestRef
    cut: Annotated[int, Field(ge=1)] | None = None
    weight: Positive = 1
    floor: Number | None = None


class Correlation(Settings):
    """The correlation between two tests."""

    first: TestRef
    second: TestRef
    value: Number

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if abs(self.value) > 1:
            raise ValueError(f"A correlation lies between -1 and 1, so it cannot be {self.value:g}.")
        return self


class Decision(Analysis):
    """A pass-or-fail decision from several `tests`, each of which may be taken up to `attempts` times.

    The `correlations` are those of true abilities, unless they are of `observed` scores, and so must be corrected for
    measurement error. `source` says where they were read. A composite passes at `passing`. It is made of each test's
    best score or, if the tests must be passed `together`, of the scores of one attempt.
    """

    kind = "decisions"
    plural = "decisions"

    tests: Annotated[tuple[Requirement, ...], Field(min_length=1, max_length=MAX_DECISION_TESTS)]
    correlations: Annotated[tuple[Correlation, ...], Field(max_length=MAX_DECISION_TESTS**2)] = ()
    observed: bool = False
    source: Annotated[str, Field(max_length=400)] = ""
    rule: Rule = "all"
    passing: Number | None = None
    attempts: Annotated[int, Field(ge=1, le=MAX_ATTEMPTS)] = 1
    together: bool = False

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({each.test for each in self.tests}) < len(self.tests):
            raise ValueError('A decision lists each test once. For retakes, give the number of "attempts".')
        return self

    def correlation(self, first: str, second: str) -> float | None:
        """Give the correlation between the tests with these ids, if it has been entered."""
        return next((each.value for each in self.correlations if {each.first, each.second} == {first, second}), None)


class DecisionInputs(Settings):
    """The decision with each cut settled, and the inputs of each test's first classification, in the tests' order."""

    settings: Decision
    classifications: tuple[ClassificationInputs, ...]


class DecisionDetails(Settings):
    """What a decision settled on. `settings` made it, and `correlations` are those of true abilities, as a matrix.

    `adjusted` says that corrected correlations were impossible together, and were moved to the nearest that are not.
    `students` is the size of the smallest student file among the tests, or 0. `counted` says that some test's method
    takes its students' scores as true, so that its figures follow from actual counts.
    """

    settings: Decision
    correlations: tuple[tuple[float, ...], ...]
    adjusted: bool = False
    students: int = 0
    counted: bool = False
