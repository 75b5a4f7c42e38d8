"""Multistage panels as a kind of analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.kind import CsvFile, Kind, RecipeFiles, Result, RunContext
from engine.analyses.multistage.editing import empty_modules
from engine.analyses.multistage.settings import Module, MultistagePanel, PanelAssembly, PanelDetails, PanelInputs
from engine.classification.ranges import RangeRules
from engine.errors import InputError, located
from engine.irt.population import StudentPopulation
from engine.model.parts import main_form
from engine.model.sources import Sources
from engine.model.test import Test
from engine.model.used import used_parts
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.analyses.results import Results
    from engine.analyses.topic import Topic
    from engine.blocks.content import Block

_EFFORT = 500


class PanelKind(Kind[MultistagePanel, PanelInputs, PanelDetails]):
    """The exact evaluation of a multistage test."""

    key = MultistagePanel.kind
    title = "Multistage test"
    quick = True
    settings = MultistagePanel
    details = PanelDetails
    files: ClassVar = {
        "multistage.csv": CsvFile("conditional", ["theta", "bias", "se", "rmse"]),
        "multistage_overall.csv": CsvFile("overall", ["metric", "bias", "rmse", "reliability"]),
        "multistage_paths.csv": CsvFile("paths", ["path", "items", "points", "share"]),
        "multistage_path_chances.csv": CsvFile("path_chances", ["path", "theta", "probability"]),
        "multistage_routing.csv": CsvFile("routing", ["after", "lowest", "highest", "next", "share"]),
        "multistage_scores.csv": CsvFile("scores", ["path", "raw", "reachable", "theta"]),
        "classification.csv": CsvFile("indices", ["group", "stat", "key", "value"]),
    }

    def default(self, sources: Sources, test: Test) -> MultistagePanel:
        if not test.bank.items:
            raise InputError("A multistage test is made of the bank's items. Add them first.")
        return MultistagePanel(test=test.id, name="Panel", modules=tuple(empty_modules("1-3-3")))

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        from engine.analyses.multistage.files import read_modules, with_routing

        if isinstance(plan := entry.get("assembly"), dict):
            with located("assembly"):
                entry["assembly"] = PanelAssembly.checked(
                    **{**plan, "blueprint": files.blueprint(plan.get("blueprint"))}
                )
                if "modules" not in entry:
                    entry["modules"] = self._assembled(files.test, entry["assembly"])
        if file := files.open(entry, "modules"):
            with located("modules"):
                entry["modules"] = read_modules(file, files.test)
        if file := files.open(entry, "routing"):
            panel = MultistagePanel.checked(**{key: value for key, value in entry.items() if key != "routing"})
            with located("routing"):
                panel = with_routing(panel, file, files.test, entry.get("route_by"))
            entry |= {"modules": panel.modules, "route_by": panel.route_by}
        elif entry.get("routing") is not None:
            raise InputError('Write "routing" as the name of a file, or give each module its "next" and "cuts".')
        entry.pop("routing", None)
        return entry

    def inputs(self, settings: MultistagePanel, sources: Sources) -> PanelInputs:
        test = sources.test(settings.test)
        forms = [main_form(test), *(module.form for module in settings.modules)]
        return PanelInputs(test=used_parts(test, forms), settings=settings.anonymous())

    def version(self, inputs: PanelInputs) -> int:
        return 2 if isinstance(inputs.test.population, StudentPopulation) else 1

    def check(self, inputs: PanelInputs) -> float:
        from engine.analyses.multistage.prepared import module_items

        module_items(inputs.test, inputs.settings)
        return _EFFORT

    def run(self, inputs: PanelInputs, job: RunContext) -> Result[PanelDetails]:
        from engine.analyses.multistage.run import evaluate

        return evaluate(inputs.test, inputs.settings)

    def view(
        self,
        settings: MultistagePanel,
        result: Result[PanelDetails],
        sources: Sources,
        results: "Results",
        rules: RangeRules,
    ) -> list["Block"]:
        from engine.analyses.multistage.view import PanelView
        from engine.blocks.content import NumberStyle, Paragraph

        view = PanelView(sources.test(settings.test), settings.name, result, NumberStyle())
        return [Paragraph(view.finding()), *view.blocks()]

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.multistage.topics import MultistageTopic

        return [MultistageTopic]

    def _assembled(self, test: Test, plan: PanelAssembly) -> tuple[Module, ...]:
        from engine.analyses.multistage.assembling import assembled

        return assembled(test, plan, Progress())


MULTISTAGE_PANELS = PanelKind()
