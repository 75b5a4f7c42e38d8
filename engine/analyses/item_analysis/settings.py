"""What an analyst chooses for an item analysis, and what its result records."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from engine.analyses.checks.settings import Omitted
from engine.irt.population import NormalPopulation
from engine.model.analysis import Analysis
from engine.model.groups import Code, column_key
from engine.model.test import TestData
from engine.references import FormRef, ItemRef, ResponsesRef
from engine.settings import Settings

MAX_FORM_ITEMS = 200  # that every student was given; the time for S-X2 grows with their cube
MAX_POOL_ITEMS = 5000
SMALLEST_DIF_GROUP = 100  # by default
_MOST_DIF_COLUMNS = 20  # as many group columns as a file can have

# The columns of the result files, beside the item's id.
CLASSICAL_COLUMNS = ("points", "mean", "p_value", "item_total", "corrected_item_total")
DIF_COLUMNS = ("odds_ratio", "delta", "delta_se", "smd", "effect_size", "chi_square", "p", "class")
FIT_COLUMNS = ("groups", "s_x2", "df", "fit_p")


class DifColumn(Settings):
    """A group column of the response file, whose values are each compared with the `reference` value.

    With no reference, that is the largest group.
    """

    column: Code
    reference: Code | None = None


class FlagLimits(Settings):
    """How large a fault must be to be flagged, and the `chance` that sound items raise any flag of one kind.

    `correlation` is the corrected item-total correlation under which a key is doubted. `misfit` is a difference
    between observed and expected proportions. `q3` is counted from the mean of all pairs.
    """

    correlation: Annotated[float, Field(ge=0, le=1)] = 0.1
    misfit: Annotated[float, Field(gt=0, le=1)] = 0.05
    q3: Annotated[float, Field(gt=0, le=1)] = 0.2
    chance: Annotated[float, Field(gt=0, le=0.5)] = 0.01


def _as_list(value: object) -> object:
    """Take one column, or none, as a list, since a recipe usually names just one."""
    if value is None:
        return ()
    return (value,) if isinstance(value, dict | DifColumn) else value


class ItemAnalysis(Analysis):
    """An analysis of the `responses` to the items of one `form`, or of the whole bank.

    `omitted` says what an empty response means, and by default the file's pattern decides. A group needs
    `smallest_dif_group` students to be compared. The test is also worked out `without` some items, which stay in the
    bank and in every statistic.
    """

    kind = "item_analyses"
    plural = "item analyses"

    responses: ResponsesRef | None = None
    form: FormRef | None = None
    omitted: Omitted | None = None
    dif: Annotated[tuple[DifColumn, ...], BeforeValidator(_as_list), Field(max_length=_MOST_DIF_COLUMNS)] = ()
    smallest_dif_group: Annotated[int, Field(ge=30, le=100_000)] = SMALLEST_DIF_GROUP
    limits: FlagLimits = FlagLimits()
    without: Annotated[tuple[ItemRef, ...], Field(max_length=MAX_FORM_ITEMS)] = ()

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({column_key(each.column) for each in self.dif}) < len(self.dif):
            raise ValueError("A group column is listed twice for DIF. To try another reference, add another analysis.")
        return self


class ItemAnalysisInputs(Settings):
    """The used parts of the test, and the analysis."""

    test: TestData
    settings: ItemAnalysis


class ItemAnalysisDetails(Settings):
    """What an item analysis settled on.

    The responses are `sparse` if students were given different items, and `blanks` otherwise counts the empty ones.
    `absent` are the items in use that the file lacks. The `population` was `fitted` to the responses, or else is the
    test's. `no_accuracy` says why the comparison without some items has no classification figures. A result that is
    `suppressed` has that reason and no tables. `rounded` is true once the result has been made fit to publish.
    """

    students: int = 0
    sparse: bool = False
    blanks: int = 0
    absent: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    population: NormalPopulation = NormalPopulation()
    fitted: bool = False
    limits: FlagLimits = FlagLimits()
    smallest_dif_group: int = 0
    no_accuracy: str = ""
    suppressed: str = ""
    rounded: bool = False
