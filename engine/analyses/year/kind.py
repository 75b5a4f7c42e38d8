"""The comparison with last year as a kind of analysis."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.decision.kind import usual_cut
from engine.analyses.kind import CsvFile, Kind, RecipeFiles, Result, RunContext
from engine.analyses.link.kind import LINKS
from engine.analyses.year.matching import counterparts, link_of, main_classification
from engine.analyses.year.settings import PairInputs, YearComparison, YearDetails, YearFigures, YearInputs
from engine.classification.ranges import RangeRules
from engine.errors import InputError, located
from engine.model.sources import Sources
from engine.model.test import Test

if TYPE_CHECKING:
    import pandas as pd

    from engine.analyses.results import Results
    from engine.analyses.topic import Topic
    from engine.blocks.content import Block

NAME = "Year on year"
_EFFORT_A_TEST = 2000


class YearKind(Kind[YearComparison, YearInputs, YearDetails]):
    """The analysis that sets each test's figures beside last year's, and flags changes that are beyond chance."""

    key = YearComparison.kind
    title = NAME
    quick = True
    spans_tests = True
    settings = YearComparison
    details = YearDetails
    files: ClassVar = {
        "years.csv": CsvFile("changes", ["test", "group", "stat", "last_year", "this_year", "change"]),
        "year_notes.csv": CsvFile("notes", ["test", "note"]),
    }

    def default(self, sources: Sources, test: Test) -> YearComparison:
        return YearComparison(name=NAME)

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        return {**entry, "last_year": files.last_year(entry, "last_year")}

    def inputs(self, settings: YearComparison, sources: Sources) -> YearInputs:
        if settings.last_year is None:
            raise InputError("Choose last year's project, or a copy of it that was saved for sharing.")
        found = counterparts(settings, sources)
        if not found:
            raise InputError("No test has the name of one of last year's. Say which of last year's tests each one is.")
        return YearInputs(pairs=tuple(_pair(settings, sources, t, found[t.id]) for t in sources.tests if t.id in found))

    def version(self, inputs: YearInputs) -> int:
        return 2

    def check(self, inputs: YearInputs) -> float:
        return _EFFORT_A_TEST * len(inputs.pairs)

    def run(self, inputs: YearInputs, job: RunContext) -> Result[YearDetails]:
        from engine.analyses.year.run import compare_years

        return compare_years(inputs, job)

    def view(
        self,
        settings: YearComparison,
        result: Result[YearDetails],
        sources: Sources,
        results: "Results",
        rules: RangeRules,
        test: Test | None = None,
    ) -> list["Block"]:
        """Give the findings and the tables across tests, and then the groups of one `test`."""
        from engine.analyses.year.published import published
        from engine.analyses.year.screen import on_screen

        return on_screen(sources, settings, result, published(result, sources, results, rules), test)

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.year.topics import YearsTopic

        return [YearsTopic]

    def named_tables(self, result: Result[YearDetails], sources: Sources) -> Mapping[str, "pd.DataFrame"]:
        import pandas as pd

        pairs, changes = result.details.pairs, result.tables["changes"]
        names = [sources.test(pair.test).name for pair in pairs]
        notes = [(name, note) for name, pair in zip(names, pairs, strict=True) for note in pair.notes]
        return {
            "changes": changes.assign(test=[names[place] for place in changes["test"]]),
            "notes": pd.DataFrame(notes, columns=["test", "note"]),
        }

    def for_sharing(
        self,
        settings: YearComparison,
        result: Result[YearDetails],
        sources: Sources,
        results: "Results",
        rules: RangeRules,
    ) -> tuple[YearComparison, Result[YearDetails]]:
        from engine.analyses.year.published import published, shared_settings

        result = published(result, sources, results, rules)
        return shared_settings(settings, result, rules), result


def _pair(settings: YearComparison, sources: Sources, test: Test, before: YearFigures) -> PairInputs:
    """Gather one test's inputs. A test that is not ready does not stop the others from being compared."""
    pair = PairInputs(test=test.id, before=before, cuts=test.cuts, same_standards=test.id in settings.same_standards)
    try:
        classification = CLASSIFICATIONS.inputs(main_classification(sources, test), sources)
    except InputError as error:
        return pair.edited(problem=str(error))
    if link := link_of(settings, sources, test):
        with located(f'The link "{link.name}"'):
            pair = pair.edited(link=LINKS.inputs(link, sources))
    return pair.edited(classification=classification, cut=usual_cut(test) or 1)


YEARS = YearKind()
