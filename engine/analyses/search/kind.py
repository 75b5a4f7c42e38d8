"""Searches as a kind of analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from engine.analyses.design.kind import DesignKind
from engine.analyses.design.settings import DesignInputs
from engine.analyses.kind import CsvFile, Result, RunContext
from engine.analyses.search.settings import Goal, Search, SearchDetails
from engine.analyses.simulation.kind import SIMULATIONS
from engine.model.parts import main_form
from engine.model.sources import Sources
from engine.model.test import Test

if TYPE_CHECKING:
    from engine.analyses.search.view import SearchView
    from engine.analyses.topic import Topic

USUAL_ACCURACY, USUAL_RELIABILITY = 0.8, 0.9


class SearchKind(DesignKind[Search, SearchDetails]):
    """The analysis that finds the shortest length, or the loosest SE threshold, that meets a goal."""

    key = Search.kind
    title = "Search"
    settings = Search
    inputs_class = DesignInputs[Search]
    details = SearchDetails
    files: ClassVar = {
        "searches.csv": CsvFile("answer", ["items"]),
        "search_curves.csv": CsvFile("curve", ["length_mean", "value"]),
    }

    def default(self, sources: Sources, test: Test) -> Search:
        goal = Goal(accuracy=USUAL_ACCURACY) if test.cuts.values else Goal(reliability=USUAL_RELIABILITY)
        if simulations := SIMULATIONS.of(sources, test):
            return Search(test=test.id, name="Shortest test", goal=goal, simulation=simulations[0].name)
        return Search(test=test.id, name="Shortest test", goal=goal, vary="form", form=main_form(test))

    def version(self, inputs: DesignInputs[Search]) -> int:
        return max(super().version(inputs), 3 if inputs.settings.vary == "form" else 0)

    def check(self, inputs: DesignInputs[Search]) -> float:
        from engine.analyses.search.run import search_study

        search_study(inputs)
        return 4 * inputs.simulees if inputs.simulations else 2000

    def run(self, inputs: DesignInputs[Search], job: RunContext) -> Result[SearchDetails]:
        from engine.analyses.search.run import run_search

        return run_search(inputs, job.progress)

    def view_class(self) -> type["SearchView"]:
        from engine.analyses.search.view import SearchView

        return SearchView

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.search.topics import SearchTopic

        return [SearchTopic]


SEARCHES = SearchKind()
