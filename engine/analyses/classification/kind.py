"""Classification as a kind of analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.classification.choices import default_analysis, following_test
from engine.analyses.classification.cut_sets import as_classified, variant_of
from engine.analyses.classification.forms import on_its_form, used_by
from engine.analyses.classification.settings import (
    BetaBinomial,
    Classification,
    ClassificationDetails,
    ClassificationInputs,
    ClassificationResult,
    DefaultMethod,
)
from engine.analyses.kind import CsvFile, Kind, P, RecipeFiles, RunContext
from engine.classification.ranges import RangeRules
from engine.model.parts import main_form
from engine.model.sources import Sources
from engine.model.test import Test

if TYPE_CHECKING:
    from engine.analyses.results import Results
    from engine.analyses.topic import Topic
    from engine.blocks.content import Block

_COLUMNS = ("group", "stat", "key", "value")
_EFFORT = 2000


class ClassificationKind(Kind[Classification, ClassificationInputs, ClassificationDetails]):
    """How often a test places students in their true level. Each of the test's sets of cuts makes a variant."""

    key = DefaultMethod.kind
    title = "Classification"
    quick = True
    settings = Classification
    details = ClassificationDetails
    files: ClassVar = {
        "classification.csv": CsvFile("indices", _COLUMNS),
        "cut_sets.csv": CsvFile("indices", _COLUMNS, "set"),
    }
    variant_noun = "set of cuts"

    def default(self, sources: Sources, test: Test) -> Classification:
        return default_analysis(test)

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        if entry.get("method", "default") == "default" and "se" not in entry:
            entry.setdefault("form", main_form(files.test))
        if entry.get("method") == "guo" and entry.get("responses") is not None:
            form = entry.get("form")
            entry["responses"] = files.responses(entry, form=form if isinstance(form, str) else None, grouped=True)
        return entry

    def inputs(self, settings: Classification, sources: Sources) -> ClassificationInputs:
        test = as_classified(sources.test(settings.test), settings)
        analysis = on_its_form(test, settings.anonymous())
        return ClassificationInputs(test=used_by(test, analysis), settings=analysis)

    def version(self, inputs: ClassificationInputs) -> int:
        return 4

    def check(self, inputs: ClassificationInputs) -> float:
        return _EFFORT

    def run(self, inputs: ClassificationInputs, job: RunContext) -> ClassificationResult:
        from engine.analyses.classification.run import classify

        return classify(inputs.test, inputs.settings)

    def view(
        self,
        settings: Classification,
        result: ClassificationResult,
        sources: Sources,
        results: "Results",
        rules: RangeRules,
    ) -> list["Block"]:
        from engine.analyses.classification.view.screen import classification_output

        return classification_output(sources, settings, results, rules).blocks

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.classification.cut_sets_topic import CutSetsTopic
        from engine.analyses.classification.groups_topic import GroupsTopic
        from engine.analyses.classification.scores_topic import ScoresTopic
        from engine.analyses.classification.topics import ClassificationTopic

        return [ClassificationTopic, GroupsTopic, CutSetsTopic, ScoresTopic]

    def variants(self, settings: Classification, sources: Sources) -> list[Classification]:
        return [variant_of(settings, each) for each in sources.test(settings.test).cut_sets]

    def after_test_edit(self, sources: P, before: Test, test: Test) -> P:
        return following_test(sources, before, test)

    def remark(self, result: ClassificationResult) -> str:
        return result.details.suppressed

    def for_sharing(
        self,
        settings: Classification,
        result: ClassificationResult,
        sources: Sources,
        results: "Results",
        rules: RangeRules,
    ) -> tuple[Classification, ClassificationResult]:
        from engine.analyses.classification.published import published

        result = published(sources, settings, result, results, rules)
        if isinstance(settings, BetaBinomial) and isinstance(settings.reliability, dict):
            # A typed reliability describes its group, so it stays only where the result still shows it.
            rows = result.tables["indices"].dropna(subset="value")
            shown = {name.casefold() for name in rows["group"][rows["stat"] == "reliability"]}
            kept = {name: value for name, value in settings.reliability.items() if name.casefold() in shown}
            settings = settings.edited(reliability=kept)
        return settings, result


CLASSIFICATIONS = ClassificationKind()
