"""Simulations as a kind of analysis."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.kind import CsvFile, Kind, P, RecipeFiles, Result, RunContext
from engine.analyses.simulation.settings import KEY, Simulation, SimulationDetails, SimulationInputs
from engine.cat.contrast_settings import MAX_SUB_POOLS, SubPool
from engine.cat.settings import AdaptiveDesign, GridSimulees, LengthStop, RecordedSimulees, StudySettings
from engine.cat.structure import OffGrade
from engine.classification.ranges import RangeRules
from engine.errors import InputError, located
from engine.irt.estimation import ESTIMATORS
from engine.irt.population import StudentPopulation
from engine.model.marks import marked_off_grade
from engine.model.parts import main_form
from engine.model.sources import Sources
from engine.model.suggestions import rough_population
from engine.model.test import Test, TestData
from engine.model.used import used_parts
from engine.references import ATTRIBUTE, FORM, references_in
from engine.settings import Settings

if TYPE_CHECKING:
    from engine.analyses.results import Results
    from engine.analyses.topic import Topic
    from engine.blocks.content import Block

_USUAL_LENGTH = 30
_CONDITION = ("estimator", "stop")
_CONDITIONAL = (*_CONDITION, "scale", "theta", "n", "bias", "se", "rmse", "length_mean", "length_sd")
_OPERATIONAL = ("precision", "levels", "subscores", "exposure", "usage", "blueprint", "forced")
_STRUCTURE = ("segments", "tasks", "field_test", "off_grade", "second_attempt")


def default_grid(test: Test) -> GridSimulees:
    """Give the grid of Yi, Wang and Ban (2001), in the test's own metric."""
    mean, sd = rough_population(test)
    return GridSimulees(grid=(round(mean - 4 * sd, 6), round(mean + 4 * sd, 6), 21), replications=1000)


def pool_for(test: Test, designs: Iterable[Settings], *, main: bool, adaptive: bool = True) -> TestData:
    """Cut a test down to what `designs` refer to. With `main`, its main form stays too.

    The whole bank stays if a design is `adaptive`, or if none names a form.
    """
    designs = list(designs)
    referents = [each for design in designs for each in references_in(design, {FORM, ATTRIBUTE})]
    forms: list[str | None] = [each.name for each in referents if each.target == FORM]
    if adaptive or not forms:
        forms.append(None)
    if main or isinstance(test.population, StudentPopulation):
        forms.append(main_form(test))
    attributes = [each.name for each in referents if each.target == ATTRIBUTE]
    unscored = any(isinstance(design, AdaptiveDesign) and design.field_test for design in designs)
    return used_parts(test, forms, attributes=attributes, unscored=unscored)


def following_marks(study: Simulation, old: OffGrade | None, new: OffGrade | None) -> Simulation:
    """Give a study the off-grade items that one bank marks, if its own are those that another did."""
    own = study.off_grade
    if (own and (own.above, own.below)) != (old and (old.above, old.below)):
        return study
    return study.edited(off_grade=own.edited(above=new.above, below=new.below) if own and new else new)


def _off_grade_in_recipe(entry: object, test: Test) -> object:
    """Complete a recipe's "off_grade". Unless it is null or false, or names items itself, it holds the marked ones."""
    if entry is None or entry is False:
        return None
    if isinstance(entry, dict) and not entry.keys() & {"above", "below"} and (marked := marked_off_grade(test.bank)):
        return {"above": marked.above, "below": marked.below, **entry}
    return entry or None


def _check_sub_pools(entries: object, test: Test) -> None:
    """Raise InputError if a recipe's sub-pool names a value that no item has, as when it is misspelt."""
    from engine.assembly.attributes import Attributes
    from engine.cat.layout import require_values

    for entry in entries[:MAX_SUB_POOLS] if isinstance(entries, list) else ():
        if isinstance(entry, dict):
            with located("sub_pools"):
                require_values(SubPool.checked(**entry).where, Attributes(test.bank.items, test.bank.attribute_names))


class SimulationKind(Kind[Simulation, SimulationInputs, SimulationDetails]):
    """Adaptive tests given to simulees, or replayed on real students' responses."""

    key = KEY
    title = "Simulation"
    settings = Simulation
    details = SimulationDetails
    files: ClassVar = {
        "conditional.csv": CsvFile("conditional", _CONDITIONAL),
        **{f"cat_{table}.csv": CsvFile(table, _CONDITION) for table in (*_OPERATIONAL, *_STRUCTURE)},
        "cat_pool.csv": CsvFile("pool", ("category", "items", "difficulty_mean", "difficulty_sd")),
        "cat_effects.csv": CsvFile("effects", (*_CONDITION, "stat", "key", "value")),
        "cat_sub_pools.csv": CsvFile("sub_pools", (*_CONDITION, "pool", "stat", "key", "value")),
        "cat_sub_pool_supply.csv": CsvFile("sub_pool_supply", ("pool", "items", "feasible", "holds_ceiling", "reason")),
    }

    def default(self, sources: Sources, test: Test) -> Simulation:
        length = min(_USUAL_LENGTH, max(len(test.bank.items) // 2, 1)) if test.bank.items else _USUAL_LENGTH
        stops = (LengthStop(items=length),)
        design = {"estimators": ESTIMATORS, "stops": stops, "off_grade": marked_off_grade(test.bank), "subscores": True}
        return Simulation.checked(test=test.id, name="Study", simulees=default_grid(test), **design)

    def after_test_edit(self, sources: P, before: Test, test: Test) -> P:
        """Follow a change in the items that the bank marks as off-grade, in the studies that went by the old marks."""
        if before.bank is test.bank or (old := marked_off_grade(before.bank)) == (new := marked_off_grade(test.bank)):
            return sources
        for study in self.of(sources, test):
            sources = sources.with_analysis(following_marks(study, old, new))
        return sources

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        if "blueprint" in entry:
            entry["blueprint"] = files.blueprint(entry["blueprint"])
        for segment in entry["segments"] if isinstance(entry.get("segments"), list) else ():
            if isinstance(segment, dict) and "blueprint" in segment:
                segment["blueprint"] = files.blueprint(segment["blueprint"])
        if entry.get("true_bank") is not None:
            entry["true_bank"] = files.bank(entry, "true_bank")
        _check_sub_pools(entry.get("sub_pools"), files.test)
        entry["off_grade"] = _off_grade_in_recipe(entry.get("off_grade", {}), files.test)
        if isinstance(simulees := entry.get("simulees"), dict) and "responses" in simulees:
            simulees["responses"] = files.responses(simulees)
        if isinstance(attribute := entry.get("subscores"), str):
            files.reporting_categories(attribute)
            entry["subscores"] = True if attribute == files.test.reporting_categories else attribute
        elif attribute is not None and not (attribute is True and files.test.reporting_categories):
            raise InputError('"subscores" is the name of an attribute, or true if the test has "reporting_categories".')
        return entry

    def inputs(self, settings: Simulation, sources: Sources) -> SimulationInputs:
        test = sources.test(settings.test)
        study: StudySettings = settings.on(test)
        data = pool_for(test, [study], main=study.form is None)
        if isinstance(study.simulees, RecordedSimulees):
            data = data.model_copy(update={"smallest_group": test.smallest_group})
        return SimulationInputs(test=data, settings=study)

    def version(self, inputs: SimulationInputs) -> int:
        return 5

    def check(self, inputs: SimulationInputs) -> float:
        from engine.analyses.simulation.run import study_of

        study_of(inputs.test, inputs.settings)
        return inputs.settings.simulees.count * len(inputs.settings.estimators) * inputs.settings.runs

    def run(self, inputs: SimulationInputs, job: RunContext) -> Result[SimulationDetails]:
        from engine.analyses.simulation.run import run_simulation

        return run_simulation(inputs.test, inputs.settings, job)

    def view(
        self,
        settings: Simulation,
        result: Result[SimulationDetails],
        sources: Sources,
        results: "Results",
        rules: RangeRules,
    ) -> list["Block"]:
        from engine.analyses.simulation.run import published_simulation
        from engine.analyses.simulation.view.conditional import theta_figure
        from engine.analyses.simulation.view.result import SimulationView
        from engine.blocks.content import NumberStyle

        view = SimulationView(sources.test(settings.test), published_simulation(result, rules))
        return [*view.finding_paragraphs(NumberStyle()), theta_figure(view), view.summary_table()]

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.simulation.topics import SimulationTopic

        return [SimulationTopic]

    def for_sharing(
        self,
        settings: Simulation,
        result: Result[SimulationDetails],
        sources: Sources,
        results: "Results",
        rules: RangeRules,
    ) -> tuple[Simulation, Result[SimulationDetails]]:
        from engine.analyses.simulation.run import published_simulation

        return settings, published_simulation(result, rules)


SIMULATIONS = SimulationKind()
