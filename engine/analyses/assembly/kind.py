"""Form assembly as a kind of analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.assembly.settings import MAX_ASSEMBLED_ITEMS, Assembly, AssemblyDetails, AssemblyInputs
from engine.analyses.kind import CsvFile, Kind, RecipeFiles, Result, RunContext
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.simulation.settings import Simulation
from engine.assembly.settings import Blueprint
from engine.blocks.content import Block, NumberStyle, Paragraph
from engine.classification.ranges import RangeRules
from engine.errors import InputError
from engine.irt.population import StudentPopulation
from engine.model.marks import off_grade_condition
from engine.model.parts import main_form
from engine.model.sources import Sources
from engine.model.test import Test
from engine.model.used import used_parts
from engine.references import ATTRIBUTE, references_in

if TYPE_CHECKING:
    from engine.analyses.results import Results
    from engine.analyses.topic import Topic

_USUAL_LENGTH = 40
_EFFORT_OF_A_FORM = 20_000


def first_with_blueprint(sources: Sources, test: Test) -> Simulation | None:
    """Give the test's first simulation that has a blueprint, whose length and rules new forms start with."""
    return next((each for each in SIMULATIONS.of(sources, test) if each.blueprint and each.stops), None)


class AssemblyKind(Kind[Assembly, AssemblyInputs, AssemblyDetails]):
    """The analysis that builds parallel forms from the bank, under a blueprint and to a target."""

    key = Assembly.kind
    title = "Form assembly"
    settings = Assembly
    details = AssemblyDetails
    files: ClassVar = {
        "assembled.csv": CsvFile("items", ["form", "id"]),
        "assembled_forms.csv": CsvFile("forms", ["form", "points", "information_miss", "score_miss", "accuracy"]),
        "assembled_blueprint.csv": CsvFile("blueprint", ["form", "rule", "description", "met"]),
    }

    def default(self, sources: Sources, test: Test) -> Assembly:
        """Start from the test's own form and its first blueprint, where it has them."""
        from engine.importing.attributes import passage_attribute

        if not (active := {item.id for item in test.bank.items if item.active}):
            raise InputError("Forms are assembled from the bank's items. Add them first.")
        study = first_with_blueprint(sources, test)
        passages, like = passage_attribute(test.bank.attribute_names), main_form(test)
        length = study.stops[0].longest if study else len(active.intersection(test.forms.get(like or "", ())))
        return Assembly(
            test=test.id,
            name="New form",
            items=min(length or min(_USUAL_LENGTH, (len(active) + 1) // 2), MAX_ASSEMBLED_ITEMS),
            blueprint=study.blueprint if study else Blueprint(passages=passages) if passages else None,
            goal="form" if like else "accuracy" if test.cuts.values else "curve",
            curve="both" if like else "information",
            like=like,
        )

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        if "like" in entry and "goal" not in entry:
            if "target" in entry:
                raise InputError('Give either a "target" or a form to be "like", not both.')
            entry["goal"] = "form"
        if entry.get("goal") == "form":
            entry.setdefault("curve", "both")
        if isinstance(locked := entry.get("locked"), list):  # ids may be written as numbers
            entry["locked"] = [str(id_) if isinstance(id_, int) else id_ for id_ in locked]
        return {**entry, "blueprint": files.blueprint(entry.get("blueprint"))}

    def inputs(self, settings: Assembly, sources: Sources) -> AssemblyInputs:
        test, settings = sources.test(settings.test), _in_use(settings.anonymous())
        students = test.population if isinstance(test.population, StudentPopulation) else None
        # The first form matters only to these. Otherwise keeping the new forms would outdate their own result.
        on_form = test.cuts.metric == "raw" or (students and (students.metric == "raw" or students.students.se is None))
        raw_form = main_form(test) if on_form else None
        active = {item.id for item in test.bank.items if item.active}
        if settings.like is None and set(test.forms.get(raw_form or "", ())) == active:
            raw_form = None  # the whole bank, as it was before keeping the new forms gave it a name
        attributes = [referent.name for referent in references_in(settings, {ATTRIBUTE})]
        if off_grade := None if settings.off_grade else off_grade_condition(test.bank):
            attributes.append(off_grade.attribute)
        used = used_parts(test, [None, settings.like, raw_form], attributes=attributes)
        return AssemblyInputs(test=used, settings=settings, raw_form=raw_form, off_grade=off_grade)

    def version(self, inputs: AssemblyInputs) -> int:
        settings = inputs.settings
        if settings.like and not settings.reuse and settings.blueprint and settings.blueprint.passages:
            return 3
        return 2 if isinstance(inputs.test.population, StudentPopulation) else 1

    def check(self, inputs: AssemblyInputs) -> float:
        from engine.analyses.assembly.plan import Plan

        Plan(inputs)
        return 1 if inputs.settings.chosen else _EFFORT_OF_A_FORM * inputs.settings.forms

    def run(self, inputs: AssemblyInputs, job: RunContext) -> Result[AssemblyDetails]:
        from engine.analyses.assembly.run import run_assembly

        return run_assembly(inputs, job.progress)

    def view(
        self,
        settings: Assembly,
        result: Result[AssemblyDetails],
        sources: Sources,
        results: "Results",
        rules: RangeRules,
    ) -> list[Block]:
        from engine.analyses.assembly.view import AssemblyView

        view = AssemblyView(sources.test(settings.test), result, NumberStyle())
        return [Paragraph(view.finding()), *view.blocks()]

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.assembly.topics import AssemblyTopic

        return [AssemblyTopic]


def _in_use(settings: Assembly) -> Assembly:
    """Drop the settings of the goals that are not chosen. Raises InputError if the chosen one lacks its own."""
    if settings.goal == "curve" and not settings.target:
        raise InputError("The target has no points. Enter at least one θ with its value, or choose another target.")
    if settings.goal == "form" and settings.like is None:
        raise InputError("Choose the form to match. If the test has none, make it in Item Bank.")
    return settings.model_copy(
        update={
            "target": tuple(sorted(settings.target)) if settings.goal == "curve" else (),
            "like": settings.like if settings.goal == "form" else None,
        }
    )


ASSEMBLIES = AssemblyKind()
