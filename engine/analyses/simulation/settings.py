"""What an analyst chooses for a simulation, and what its run settles on."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import Discriminator, Tag

from engine.cat.contrast_settings import Contrasts
from engine.cat.settings import (
    AdaptiveDesign,
    DrawnSimulees,
    GridSimulees,
    RecordedSimulees,
    SimuleeSettings,
    StudySettings,
    kind_of_simulees,
)
from engine.classification.categories import CategoryRules
from engine.irt.population import NormalPopulation
from engine.model.analysis import Analysis
from engine.model.categories import rules_for
from engine.model.marks import usual_passages
from engine.model.test import Test, TestData
from engine.references import AttributeRef, FormRef, Reference, ResponsesRef
from engine.settings import Settings

KEY = "simulations"

SimulationRef = Annotated[str, Reference(KEY)]
StopRef = Annotated[str, Reference("stop", owner="simulation")]


class PostHoc(Settings):
    """Real students as simulees, from one of the test's response files. `missing` is as in `RecordedSimulees`."""

    responses: ResponsesRef
    missing: Literal["skip", "simulate"] = "skip"


class Simulation(Contrasts, AdaptiveDesign, Analysis):
    """A simulation of an adaptive design.

    With `subscores` True it scores the test's reporting categories. The name of an attribute scores those instead.
    """

    kind = KEY
    plural = "simulations"

    simulees: Annotated[
        Annotated[GridSimulees, Tag("even")]
        | Annotated[DrawnSimulees, Tag("drawn")]
        | Annotated[PostHoc, Tag("recorded")],
        Discriminator(kind_of_simulees),
    ]
    subscores: Literal[True] | AttributeRef | None = None

    def named_parts(self) -> Mapping[str, Sequence[str]]:
        return {"stop": [stop.key for stop in self.stops]}

    def categories_on(self, test: Test) -> str | None:
        """Give the attribute whose values get subscores, if there is one."""
        return test.reporting_categories if self.subscores is True else self.subscores

    def settled(self, test: Test) -> Self:
        """Fill in what the test's structure leaves to the test: the attribute of passages, and the proficiency cut.

        Real students took the items that they took, so a post-hoc study holds none back. Raises InputError.
        """
        passages, tasks = None, any(segment.task for segment in self.segments)
        if tasks or self.field_test:
            named = (self.passages, *(blueprint.passages for blueprint in self.blueprints))
            passages = next(filter(None, named), None) or usual_passages(test.bank, tasks=tasks)
        off_grade = None if isinstance(self.simulees, PostHoc) else self.off_grade
        if off_grade and not off_grade.cut:
            off_grade = off_grade.edited(cut=test.category_rules.settled(test.cuts).cut)
        return self.model_copy(update={"passages": passages, "off_grade": off_grade})

    def on(self, test: Test) -> StudySettings:
        """Give the settings with the test's responses and reporting categories in place. Raises InputError."""
        attribute = self.categories_on(test)
        rules = rules_for(test, attribute) if attribute else CategoryRules()
        simulees: SimuleeSettings
        if isinstance(self.simulees, PostHoc):
            responses = test.responses_named(self.simulees.responses)
            simulees = RecordedSimulees(responses=responses, missing=self.simulees.missing)
            rules = CategoryRules(combined=rules.combined)  # with no true ability, no label can be judged
        else:
            simulees = self.simulees
        return self.settled(test).given_to(simulees, attribute).edited(category_rules=rules, **self.contrasts())


def simulee_count(simulation: Simulation, test: Test) -> int:
    """Count a simulation's simulees. A post-hoc study whose responses are missing has none."""
    simulees = simulation.simulees
    if not isinstance(simulees, PostHoc):
        return simulees.count
    return test.responses[simulees.responses].count if simulees.responses in test.responses else 0


class SimulationInputs(Settings):
    """All that a simulation's run uses."""

    test: TestData
    settings: StudySettings


class RecordedStudents(Settings):
    """How many `students` a post-hoc study's file had, and what was done about `missing` responses."""

    missing: Literal["skip", "simulate"]
    students: int


class SimulationDetails(Settings):
    """The details that describe a simulation's result, even once it is out of date. Thetas are in the bank's metric.

    `settings` hold no student's row, and neither the blueprint nor the `true_bank`, whose `rules` and items are only
    counted. The fields that have defaults are absent from results saved by release 0.2.0.
    """

    settings: StudySettings
    recorded: RecordedStudents | None
    rules: int | None
    population: NormalPopulation
    bounds: tuple[float, float]
    items: int
    raw_form: FormRef | None
    cuts: tuple[float, ...]
    retest: int
    population_simulees: int | None = None
    at_each_cut: int = 0
    subscore_limits: tuple[float | None, float | None] = (None, None)
    true_bank: int | None = None
