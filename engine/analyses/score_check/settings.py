"""What an analyst chooses for the check of students' scores, and what its result records."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.analyses.checks.settings import Omitted
from engine.analyses.table_check.settings import Extremes, Rounding
from engine.classification.settings import MAX_CUTS
from engine.irt.vendor_scores import VendorScores
from engine.model.analysis import Analysis
from engine.model.test import TestData
from engine.references import FormRef, ResponsesRef
from engine.settings import Interval, Name, Number, Positive, Settings, require_unique

Scoring = Literal["table", "characteristic", "MLE", "WLE", "EAP", "MAP"]

# What the window calls each rule.
SCORINGS = {
    "table": "Raw score, by the conversion table",
    "characteristic": "Raw score, by the characteristic curve",
    **{estimator: f"Response pattern, by {estimator}" for estimator in ("MLE", "WLE", "EAP", "MAP")},
}


class ScoringRule(Settings):
    """One way to score a test. `prior` is a mean and SD, and estimates stay within `bounds`, both on theta.

    `extremes` and `rounding` are as for a conversion table. Under the "table", `extremes` affects only theta.
    """

    scoring: Scoring
    omitted: Omitted = "wrong"
    prior: tuple[float, float]
    bounds: tuple[float, float]
    extremes: Extremes = "limits"
    rounding: Rounding = "nearest"

    @property
    def by_pattern(self) -> bool:
        """Whether a score depends on which items were right, and not on the raw score alone."""
        return self.scoring not in ("table", "characteristic")


class ScoreCheck(Analysis):
    """A check of the vendor's `scores` against the `responses` to one `form`, which were imported together.

    `scoring`, `omitted`, `rounding`, `prior` and `bounds` are whichever of the usual ones fit best if they are left
    out. `levels` are the vendor's codes for the performance levels, lowest first, where they are not plain.
    `tolerance` is how far a theta may be from Cutline's beyond its rounding. By default it is a thousandth of an SD.
    """

    kind = "score_checks"
    plural = "checks of students' scores"

    form: FormRef | None = None
    responses: ResponsesRef | None = None
    scores: VendorScores | None = None
    scoring: Scoring | None = None
    omitted: Omitted | None = None
    rounding: Rounding | None = None
    prior: tuple[Number, Positive] | None = None
    bounds: Interval | None = None
    tolerance: Positive | None = None
    levels: Annotated[tuple[Name, ...], Field(max_length=MAX_CUTS + 1)] = ()

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require_unique(list(self.levels), "levels")
        return self


class ScoreCheckInputs(Settings):
    """The used parts of the test, and the check. Levels keep their names only if the vendor's file has levels."""

    test: TestData
    settings: ScoreCheck


class Cause(Settings):
    """A mistake, as words that follow "it seems that", and whether it explains `all` the students who differ.

    It is the cause of the differences in the "scores", or only in one figure.
    """

    of: Literal["scores", "raw", "scale", "se", "level"]
    text: str
    all: bool = True


def explains(differing: float, left: float) -> bool:
    """Whether a mistake may be named as the cause, if so many students are `left` of those who were `differing`."""
    return left <= differing / 3


class ScoreCheckDetails(Settings):
    """What a check settled on: the `rule`, which was `chosen` for its fit unless the analyst gave its scoring.

    `se_rule` names the kind of SE that is closest to the vendor's, and `bounded` says that the rule's bounds matter.
    The vendor's scores are `unrelated` if they hardly correlate with Cutline's. Rows that are out of step start at
    `from_line`. `rounded` is true once the result has been made fit to publish.
    """

    rule: ScoringRule
    chosen: bool
    tolerance: float
    bounded: bool = False
    any_omitted: bool = False
    se_rule: str = ""
    causes: tuple[Cause, ...] = ()
    unrelated: bool = False
    from_line: int = 0
    rounded: bool = False
