"""A test: its items, forms, scale, cuts and students."""

from collections import Counter
from typing import Annotated, Self

from pydantic import Field, model_validator

from engine.classification.categories import CategoryRules
from engine.classification.settings import Cuts, CutSet
from engine.errors import InputError, listed
from engine.irt.bank import Bank
from engine.irt.population import Population
from engine.irt.responses import Responses
from engine.irt.scales import Scale
from engine.references import FORM, RESPONSES, AttributeRef, ItemRef, Reference
from engine.settings import MAX_NAME_LENGTH, Name, Named, Settings, require_unique, unused_name

SMALLEST_GROUP = 10
MAX_CUT_SETS = 40
MAX_FORMS = 1000
MAX_DESCRIPTION_LENGTH = 2000


class TestData(Settings):
    """The parts of a test that figures are calculated from. A run is given only those that it uses.

    Whether the parts fit each other is checked when an analysis runs, so that they can be entered in any order.
    Student groups of under `smallest_group` students are suppressed.
    """

    __test__ = False  # not one of pytest's

    bank: Bank = Bank()
    forms: dict[Annotated[Name, Reference(FORM)], tuple[ItemRef, ...]] = Field(
        default_factory=dict, max_length=MAX_FORMS
    )
    scale: Scale | None = None
    cuts: Cuts = Field(default_factory=Cuts)
    population: Population | None = None
    responses: dict[Annotated[Name, Reference(RESPONSES)], Responses] = Field(default_factory=dict)
    smallest_group: Annotated[int, Field(ge=1, le=1000)] = SMALLEST_GROUP

    def form_ids(self, form: str) -> tuple[str, ...]:
        """Give the ids of a form's items. Raises InputError if the test has no such form."""
        if form not in self.forms:
            known = f"Its forms are {listed(list(self.forms))}." if self.forms else "Make one in Item Bank."
            raise InputError(f'The test has no form named "{form}". {known}')
        return self.forms[form]

    def responses_named(self, name: str) -> Responses:
        """Give one of the test's response files. Raises InputError if it has none of that name."""
        if name not in self.responses:
            raise InputError(f'The test has no responses named "{name}". Import them again.')
        return self.responses[name]


class Test(TestData, Named):
    """One assessment, such as a grade and subject. `description` is printed wherever its results are shown.

    `reporting_categories` is the attribute that holds them, and `category_rules` say how they are made up and judged.
    `trial_cuts` and `cut_sets` are only compared with `cuts`.
    """

    description: Annotated[str, Field(max_length=MAX_DESCRIPTION_LENGTH)] = ""
    reporting_categories: AttributeRef | None = None
    category_rules: CategoryRules = Field(default_factory=CategoryRules)
    trial_cuts: Cuts | None = None
    cut_sets: Annotated[tuple[CutSet, ...], Field(max_length=MAX_CUT_SETS)] = ()

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        require_unique([each.name for each in self.cut_sets], "sets of cuts")
        for name, ids in self.forms.items():
            if len(set(ids)) < len(ids):
                repeated = Counter(ids).most_common(1)[0][0]
                raise ValueError(f'The form "{name}" lists the item "{repeated}" twice.')
        return self

    def with_responses(self, responses: Responses) -> tuple[Self, str]:
        """Add a response file, unless the test has it already. Returns the test and the name to refer to it by."""
        if name := next((name for name, held in self.responses.items() if held == responses), None):
            return self, name
        for held in self.responses.values():
            responses = responses.sharing_scores(held)
        file = " ".join(responses.source.file[:MAX_NAME_LENGTH].split()) if responses.source else ""
        name = unused_name(file or "Responses", list(self.responses))
        return self.edited(responses={**self.responses, name: responses}), name
