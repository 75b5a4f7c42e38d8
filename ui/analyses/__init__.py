"""The pages of each kind of analysis. Each kind has a package here, and a line in PANELS."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ui.analyses.assembly.page import AssemblyPage
from ui.analyses.audit.page import AuditPage
from ui.analyses.classification.one_score import OneScorePage
from ui.analyses.classification.page import ClassificationPage
from ui.analyses.classification.what_if.page import WhatIfPage
from ui.analyses.comparison.page import ComparisonPage
from ui.analyses.decision.page import DecisionPage
from ui.analyses.item_analysis.page import ItemAnalysisPage
from ui.analyses.link.page import LinkPage
from ui.analyses.multistage.page import MultistagePage
from ui.analyses.result_view import ResultView
from ui.analyses.scenario.page import ScenarioPage
from ui.analyses.score_check.page import ScoreCheckPage
from ui.analyses.search.page import SearchPage
from ui.analyses.simulation.page import SimulationPage
from ui.analyses.simulation.results import SimulationResults
from ui.analyses.table_check.page import TableCheckPage
from ui.analyses.writing_plan.page import WritingPage
from ui.analyses.year.page import YearPage
from ui.widgets.tab import Tab

STUDENTS, DESIGN = "Cuts and students", "Test design"


class KindPanel(NamedTuple):
    """One `page` of a kind, on the `tab` of that title.

    On a tab that has several pages, `title` names this one, in the row of its `subject`. Five titles fit in a row.
    `results` shows the kind's analyses on the Results tab.
    """

    tab: str
    page: type[Tab]
    title: str = ""
    subject: str = STUDENTS
    results: type[ResultView] = ResultView


# By the kind's key. A kind's first panel holds its settings, and gives the view of its results.
PANELS: Mapping[str, Sequence[KindPanel]] = {
    "classifications": [
        KindPanel("Cut Scores", ClassificationPage),
        KindPanel("Explore", WhatIfPage, "What if the cut were here?"),
        KindPanel("Explore", OneScorePage, "One student's score"),
    ],
    "reliabilities": [KindPanel("Cut Scores", ClassificationPage)],
    "scenarios": [KindPanel("Explore", ScenarioPage, "What if, across tests?")],
    "simulations": [KindPanel("CAT Simulation", SimulationPage, results=SimulationResults)],
    "panels": [KindPanel("Explore", MultistagePage, "Multistage test", DESIGN)],
    "comparisons": [KindPanel("Explore", ComparisonPage, "Which design is better?", DESIGN)],
    "searches": [KindPanel("Explore", SearchPage, "How short can it be?", DESIGN)],
    "writing_plans": [KindPanel("Explore", WritingPage, "Which items to write?", DESIGN)],
    "assemblies": [KindPanel("Explore", AssemblyPage, "Assemble forms", DESIGN)],
    "decisions": [KindPanel("Explore", DecisionPage, "Who would graduate?")],
    "years": [KindPanel("Explore", YearPage, "Year on year")],
    "table_checks": [KindPanel("Checks", TableCheckPage, "Conversion table")],
    "score_checks": [KindPanel("Checks", ScoreCheckPage, "Students' scores")],
    "audits": [KindPanel("Checks", AuditPage, "Adaptive records")],
    "links": [KindPanel("Checks", LinkPage, "Equating")],
    "item_analyses": [KindPanel("Checks", ItemAnalysisPage, "Items")],
}
