"""Item analysis as a kind of analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.checks.kind import CheckKind
from engine.analyses.item_analysis.choices import code_of, dif_for, grouping_of
from engine.analyses.item_analysis.settings import (
    CLASSICAL_COLUMNS,
    DIF_COLUMNS,
    FIT_COLUMNS,
    ItemAnalysis,
    ItemAnalysisDetails,
    ItemAnalysisInputs,
)
from engine.analyses.kind import CsvFile, RecipeFiles, Result, RunContext
from engine.classification.ranges import RangeRules
from engine.errors import InputError, listed
from engine.model.parts import items_of, main_form
from engine.model.sources import Sources
from engine.model.test import Test
from engine.model.used import used_parts

if TYPE_CHECKING:
    from engine.analyses.item_analysis.view import ItemAnalysisView
    from engine.analyses.topic import Topic

NEEDS_ITEMS = "An item analysis needs the items. Add them first."
_EFFORT = 3000


class ItemAnalysisKind(CheckKind[ItemAnalysis, ItemAnalysisInputs, ItemAnalysisDetails]):
    """The analysis that looks in students' responses for miskeyed, biased, misfitting and dependent items."""

    key = ItemAnalysis.kind
    title = "Item analysis"
    quick = True
    settings = ItemAnalysis
    details = ItemAnalysisDetails
    files: ClassVar = {
        "item_statistics.csv": CsvFile("items", ["id", *CLASSICAL_COLUMNS, *DIF_COLUMNS, *FIT_COLUMNS]),
        "item_dif.csv": CsvFile("dif", ["id", "focal", "reference", *DIF_COLUMNS]),
        "item_pairs.csv": CsvFile("pairs", ["first", "second", "q3"]),
        "item_removal.csv": CsvFile("impact", ["version", "items", "points", "reliability", "alpha"]),
    }

    def default(self, sources: Sources, test: Test) -> ItemAnalysis:
        if not test.bank.items:
            raise InputError(NEEDS_ITEMS)
        name = next(iter(test.responses), None)
        dif = dif_for(test.responses[name]) if name else ()
        return ItemAnalysis.checked(test=test.id, name="Items", responses=name, form=main_form(test), dif=dif)

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        if entry.get("responses") is None:
            raise InputError('A value for "responses" is needed.')
        form = entry.setdefault("form", main_form(files.test))
        chosen = ItemAnalysis.checked(name="Items", **{key: entry[key] for key in ("dif", "without") if key in entry})
        known = {item.id for item in files.test.bank.items}
        if unknown := [id_ for id_ in chosen.without if id_ not in known]:
            raise InputError(f'"without" names items that are not in the bank: {listed(unknown)}.')
        source = {"responses": entry["responses"], "groups": [each.column for each in chosen.dif]}
        entry["responses"] = files.responses(source, form=form if isinstance(form, str) else None, grouped=True)
        return entry

    def inputs(self, settings: ItemAnalysis, sources: Sources) -> ItemAnalysisInputs:
        if settings.responses is None:
            raise InputError("An item analysis needs each student's item scores. Press Import Responses.")
        test = used_parts(sources.test(settings.test), [settings.form], responses=[settings.responses])
        return ItemAnalysisInputs(test=test, settings=settings.anonymous())

    def version(self, inputs: ItemAnalysisInputs) -> int:
        return 1

    def check(self, inputs: ItemAnalysisInputs) -> float:
        [responses] = inputs.test.responses.values()
        responses.answered(items_of(inputs.test, inputs.settings.form))
        for chosen in inputs.settings.dif:
            grouping = grouping_of(responses.groups, chosen)
            if chosen.reference is not None:
                code_of(grouping, chosen.reference)
        return _EFFORT

    def run(self, inputs: ItemAnalysisInputs, job: RunContext) -> Result[ItemAnalysisDetails]:
        from engine.analyses.item_analysis.run import analyse_items

        return analyse_items(inputs, job.progress)

    def view_class(self) -> type["ItemAnalysisView"]:
        from engine.analyses.item_analysis.view import ItemAnalysisView

        return ItemAnalysisView

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.item_analysis.topics import ItemAnalysesTopic

        return [ItemAnalysesTopic]

    def remark(self, result: Result[ItemAnalysisDetails]) -> str:
        return result.details.suppressed

    def published(
        self, settings: ItemAnalysis, result: Result[ItemAnalysisDetails], sources: Sources, rules: RangeRules
    ) -> Result[ItemAnalysisDetails]:
        from engine.analyses.item_analysis.published import published

        return published(result, rules, sources.test(settings.test).smallest_group)


ITEM_ANALYSES = ItemAnalysisKind()
