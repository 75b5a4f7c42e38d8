"""Comparisons as a kind of analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from engine.analyses.comparison.settings import MAX_DESIGNS, ComparedDesign, Comparison, ComparisonDetails
from engine.analyses.design.kind import PAIRED_COLUMNS, DesignKind
from engine.analyses.design.settings import DesignInputs
from engine.analyses.kind import CsvFile, Result, RunContext
from engine.analyses.multistage.kind import MULTISTAGE_PANELS
from engine.analyses.simulation.kind import SIMULATIONS
from engine.model.sources import Sources
from engine.model.test import Test

if TYPE_CHECKING:
    from engine.analyses.comparison.view import ComparisonView
    from engine.analyses.topic import Topic


class ComparisonKind(DesignKind[Comparison, ComparisonDetails]):
    """Forms, multistage panels and adaptive designs side by side, on the same simulees."""

    key = Comparison.kind
    title = "Comparison"
    settings = Comparison
    takes_segments = True
    inputs_class = DesignInputs[Comparison]
    details = ComparisonDetails
    files: ClassVar = {
        "comparisons.csv": CsvFile("overall", PAIRED_COLUMNS),
        "comparisons_conditional.csv": CsvFile("conditional", PAIRED_COLUMNS),
    }

    def default(self, sources: Sources, test: Test) -> Comparison:
        adaptive = [ComparedDesign(panel=panel.name) for panel in MULTISTAGE_PANELS.of(sources, test)]
        adaptive += [
            ComparedDesign(simulation=simulation.name, stop=stop.key)
            for simulation in SIMULATIONS.of(sources, test)
            for stop in simulation.stops
        ]
        modules = {module.form for panel in MULTISTAGE_PANELS.of(sources, test) for module in panel.modules}
        forms = [ComparedDesign(form=name) for name in test.forms if name not in modules]
        designs = [*forms[: max(MAX_DESIGNS - len(adaptive), 1)], *adaptive]
        return Comparison(test=test.id, name="Designs", designs=tuple(designs[:MAX_DESIGNS]))

    def stops_tried(self, settings: Comparison, simulation: str) -> list[str | None]:
        return [each.stop for each in settings.designs if each.simulation == simulation]

    def check(self, inputs: DesignInputs[Comparison]) -> float:
        from engine.analyses.comparison.run import comparison_studies

        comparison_studies(inputs)
        return inputs.simulees * len(inputs.settings.designs)

    def run(self, inputs: DesignInputs[Comparison], job: RunContext) -> Result[ComparisonDetails]:
        from engine.analyses.comparison.run import run_comparison

        return run_comparison(inputs, job.progress)

    def view_class(self) -> type["ComparisonView"]:
        from engine.analyses.comparison.view import ComparisonView

        return ComparisonView

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.comparison.topics import ComparisonTopic

        return [ComparisonTopic]


COMPARISONS = ComparisonKind()
