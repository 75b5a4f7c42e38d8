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
    """One `page` of a kind, on the `tab` of that title. `manual` is the file under docs/ that F1 opens there.

    On a tab that has several pages, `title` names this one, in the row of its `subject`. Five titles fit in a row.
    `results` shows the kind's analyses on the Results tab.
    """

    tab: str
    page: type[Tab]
    manual: str
    title: str = ""
    subject: str = STUDENTS
    results: type[ResultView] = ResultView


# By the kind's key. A kind's first panel holds its settings, and gives the view of its results.
PANELS: Mapping[str, Sequence[KindPanel]] = {
    "classifications": [
        KindPanel("Cut Scores", ClassificationPage, "classification.md"),
        KindPanel("Explore", WhatIfPage, "exploring-cuts.md", "What if the cut were here?"),
        KindPanel("Explore", OneScorePage, "one-score.md", "One student's score"),
    ],
    "reliabilities": [KindPanel("Cut Scores", ClassificationPage, "classification.md")],
    "scenarios": [KindPanel("Explore", ScenarioPage, "what-if-across-tests.md", "What if, across tests?")],
    "simulations": [KindPanel("CAT Simulation", SimulationPage, "simulations.md", results=SimulationResults)],
    "panels": [KindPanel("Explore", MultistagePage, "multistage.md", "Multistage test", DESIGN)],
    "comparisons": [KindPanel("Explore", ComparisonPage, "comparing-designs.md", "Which design is better?", DESIGN)],
    "searches": [KindPanel("Explore", SearchPage, "shortest-test.md", "How short can it be?", DESIGN)],
    "writing_plans": [KindPanel("Explore", WritingPage, "items-to-write.md", "Which items to write?", DESIGN)],
    "assemblies": [KindPanel("Explore", AssemblyPage, "assembling-forms.md", "Assemble forms", DESIGN)],
    "decisions": [KindPanel("Explore", DecisionPage, "decisions.md", "Who would graduate?")],
    "years": [KindPanel("Explore", YearPage, "year-on-year.md", "Year on year")],
    "table_checks": [KindPanel("Checks", TableCheckPage, "checking-tables.md", "Conversion table")],
    "score_checks": [KindPanel("Checks", ScoreCheckPage, "checking-scores.md", "Students' scores")],
    "audits": [KindPanel("Checks", AuditPage, "auditing-adaptive-tests.md", "Adaptive records")],
    "links": [KindPanel("Checks", LinkPage, "equating.md", "Equating")],
    "item_analyses": [KindPanel("Checks", ItemAnalysisPage, "item-analysis.md", "Items")],
}
