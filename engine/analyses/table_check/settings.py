"""What an analyst chooses for the check of a conversion table, and what its result records."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.irt.scales import MAX_CONVERSION_ROWS
from engine.model.analysis import Analysis
from engine.model.test import TestData
from engine.references import FormRef
from engine.settings import Number, Positive, Settings

Scoring = Literal["characteristic", "eap"]
Extremes = Literal["limits", "line", "0.25", "0.3", "0.5"]
Rounding = Literal["nearest", "down", "up"]

# What the window and reports call each rule.
SCORINGS = {"characteristic": "Test characteristic curve", "eap": "EAP of the raw score"}
EXTREMES = {
    "limits": "Lowest and highest score",
    "line": "Straight line below chance",
    "0.25": "Moved in by 0.25 points",
    "0.3": "Moved in by 0.3 points",
    "0.5": "Moved in by 0.5 points",
}
ROUNDINGS = {"nearest": "To the nearest", "down": "Down", "up": "Up"}

_Pairs = Annotated[tuple[tuple[Number, Number], ...], Field(max_length=MAX_CONVERSION_ROWS)]


class TableRules(Settings):
    """How a conversion table is made. The defaults are the most usual rules.

    `scoring` gives a raw score its theta: where the test characteristic curve meets it, or its posterior mean.
    `extremes` is for the scores that the curve never meets, which are a perfect one and those at or below chance. They
    get the scale's "limits", or are moved that many points inside the curve's range. Under "line", those at or below
    chance lie on a straight line from the lowest score to the first that the curve gives.
    """

    scoring: Scoring = "characteristic"
    extremes: Extremes = "limits"
    rounding: Rounding = "nearest"


class TableCheck(Analysis):
    """A check of the vendor's `table` for one `form`, as rows of (raw score, scale score), with its `csems` likewise.

    With no table, it checks the one in the test's reporting scale. A `slope` and an `intercept` that are left out are
    those of the test's linear scale, or else are fitted to the table. `lowest` and `highest` are likewise the scale's,
    or else the table's ends. Scale scores go in multiples of `step`, by default those that the table goes in. A rule
    that is left out is whichever fits best. `prior` is the mean and SD of theta for EAP scoring. If it is left at 0
    and 1 though the items are on another metric, the test's population takes its place.
    """

    kind = "table_checks"
    plural = "checks of conversion tables"

    form: FormRef | None = None
    table: _Pairs = ()
    csems: _Pairs = ()
    file: Annotated[str, Field(max_length=300)] = ""
    slope: Positive | None = None
    intercept: Number | None = None
    lowest: Number | None = None
    highest: Number | None = None
    step: Annotated[float, Field(ge=1e-6, le=1000)] | None = None
    scoring: Scoring | None = None
    extremes: Extremes | None = None
    rounding: Rounding | None = None
    prior: tuple[Number, Positive] = (0.0, 1.0)

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if (self.slope is None) != (self.intercept is None):
            raise ValueError("Give both the slope and the intercept, or leave both out to have them fitted.")
        if self.lowest is not None and self.highest is not None and self.lowest >= self.highest:
            raise ValueError(f"The lowest score ({self.lowest:g}) must be below the highest ({self.highest:g}).")
        if len(dict(self.table)) < len(self.table):
            raise ValueError("A conversion table has one row for each raw score.")
        return self


class TableCheckInputs(Settings):
    """The used parts of the test, and the check with whatever it takes from the test's scale filled in."""

    test: TestData
    settings: TableCheck


class TableCheckDetails(Settings):
    """What a check settled on: the scale, whether that was `fitted` to the table, and the `rules`.

    `own_ends` are the limits that were not claimed, and so were taken from the table unchecked.

    `cause` says what would explain the rows that differ, and `left` is how many would still differ. `csem_rule` names
    the kind of CSEM that is closest to the vendor's. `students` says what the tables' column of that name holds:
    students who were "counted" or are "expected" from their abilities, or a "share" of a population. `rounded` is true
    once those counts have been made fit to publish.
    """

    slope: float
    intercept: float
    lowest: float
    highest: float
    fitted: bool
    rules: TableRules
    step: float = 1
    own_ends: tuple[Literal["lowest", "highest"], ...] = ()
    cause: str = ""
    left: int = 0
    csem_rule: str = ""
    students: Literal["counted", "expected", "share", "unknown"] = "unknown"
    rounded: bool = False
