"""What an analyst chooses for a reliability analysis, and what its run settles on."""

from typing import Literal

from engine.analyses.kind import Result
from engine.classification.categories import CategoryRules
from engine.classification.ranges import RangeRules
from engine.irt.population import NormalPopulation
from engine.irt.scales import Metric
from engine.model.analysis import Analysis
from engine.model.test import TestData
from engine.references import AttributeRef, FormRef, ResponsesRef
from engine.settings import Settings

# What figures are worked out from: the items and true abilities, the student file, or the item scores.
Source = Literal["model", "students", "responses"]


class Reliability(Analysis):
    """The reliability of a test's scores and of its reporting categories.

    With no `form`, it describes the test as the default classification does. With no `attribute`, the categories are
    the test's own. `responses` add the coefficients that need item scores.
    """

    kind = "reliabilities"
    plural = "reliability analyses"

    form: FormRef | None = None
    attribute: AttributeRef | None = None
    responses: ResponsesRef | None = None


class ReliabilityInputs(Settings):
    """All that a run uses. `taken` is the form of the default classification, and `form` any that the analyst chose.

    An `implied` analysis gives the reason for having no figures as its result. `problem` is such a reason, found while
    its inputs were gathered.
    """

    test: TestData
    taken: FormRef | None = None
    form: FormRef | None = None
    attribute: AttributeRef | None = None
    responses: ResponsesRef | None = None
    rules: CategoryRules = CategoryRules()
    implied: bool = False
    problem: str = ""


class ReliabilityDetails(Settings):
    """The details of a result. One with no figures has only the reason that they are `suppressed`.

    The test's own figures are those of `source`, in `metric`. `groups` lists every group, the suppressed ones too.
    `form` is the one described, if the errors are known to be `on_form`. `remarks` say why some figures are missing.
    `ranges` are the rules by which the result was made fit to publish.
    """

    suppressed: str = ""
    source: Source = "model"
    metric: Metric = "theta"
    groups: tuple[str, ...] = ()
    nested: tuple[tuple[int, int], ...] | None = None  # as `Groups.nested` gives it
    population: NormalPopulation | None = None
    form: FormRef | None = None
    on_form: bool = False
    rules: CategoryRules = CategoryRules()
    without_items: tuple[str, ...] = ()  # the students' categories whose errors are known only from their SEs
    response_groups: tuple[str, ...] = ()  # as `groups`, for the response file
    blanks: int = 0  # unanswered items among the responses
    remarks: tuple[str, ...] = ()
    ranges: RangeRules | None = None


ReliabilityResult = Result[ReliabilityDetails]
