"""Reliability as a kind of analysis."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.kind import CsvFile, Kind, RecipeFiles, RunContext
from engine.analyses.reliability.choices import gathered, implied_analyses, usual_analysis
from engine.analyses.reliability.settings import Reliability, ReliabilityDetails, ReliabilityInputs, ReliabilityResult
from engine.classification.ranges import RangeRules
from engine.irt.population import StudentPopulation
from engine.model.parts import main_form
from engine.model.sources import Sources
from engine.model.test import Test
from engine.progress import Progress
from engine.settings import new_id

if TYPE_CHECKING:
    import pandas as pd

    from engine.analyses.results import Results
    from engine.analyses.topic import Topic
    from engine.blocks.content import Block

_EFFORT = 2000


class ReliabilityKind(Kind[Reliability, ReliabilityInputs, ReliabilityDetails]):
    """How precise a test's scores and category scores are. A test that is classified has one without being asked."""

    key = Reliability.kind
    title = "Reliability"
    quick = True
    settings = Reliability
    details = ReliabilityDetails
    files: ClassVar = {
        "reliability.csv": CsvFile("figures", ("group", "category", "metric", "stat", "value")),
        "csem.csv": CsvFile("csem", ("at", "number", "metric", "score", "csem")),
        "category_correlations.csv": CsvFile("correlations", ("first", "second", "observed", "disattenuated")),
        "score_frequencies.csv": CsvFile("frequencies", ("metric", "lowest", "highest", "stat", "value")),
    }

    def default(self, sources: Sources, test: Test) -> Reliability:
        return usual_analysis(test).edited(id=new_id())

    def implied(self, sources: Sources) -> list[Reliability]:
        return [each for test in sources.tests for each in implied_analyses(sources, test)]

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        if isinstance(attribute := entry.get("attribute"), str):
            files.reporting_categories(attribute)
            if attribute == files.test.reporting_categories:
                del entry["attribute"]
        if entry.get("responses") is not None:
            form = entry.get("form") or main_form(files.test)
            entry["responses"] = files.responses(entry, form=form if isinstance(form, str) else None, grouped=True)
        return entry

    def inputs(self, settings: Reliability, sources: Sources) -> ReliabilityInputs:
        return gathered(settings, sources)

    def version(self, inputs: ReliabilityInputs) -> int:
        return 3 if isinstance(inputs.test.population, StudentPopulation) else 1

    def check(self, inputs: ReliabilityInputs) -> float:
        return _EFFORT

    def run(self, inputs: ReliabilityInputs, job: RunContext) -> ReliabilityResult:
        from engine.analyses.reliability.run import measure

        return measure(inputs, job.progress)

    def view(
        self, settings: Reliability, result: ReliabilityResult, sources: Sources, results: "Results", rules: RangeRules
    ) -> list["Block"]:
        from engine.analyses.reliability.view.screen import both_pages, shown

        return shown(both_pages, sources, settings, results, rules, Progress())

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.reliability.topics import CategoriesTopic, ReliabilityTopic

        return [ReliabilityTopic, CategoriesTopic]

    def named_tables(self, result: ReliabilityResult, sources: Sources) -> Mapping[str, "pd.DataFrame"]:
        from engine.analyses.reliability.rows import for_files

        return for_files(result.tables)

    def remark(self, result: ReliabilityResult) -> str:
        return result.details.suppressed

    def for_sharing(
        self, settings: Reliability, result: ReliabilityResult, sources: Sources, results: "Results", rules: RangeRules
    ) -> tuple[Reliability, ReliabilityResult]:
        from engine.analyses.reliability.published import published

        return settings, published(sources, settings, result, results, rules)


RELIABILITIES = ReliabilityKind()
