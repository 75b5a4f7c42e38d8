"""The Cut Scores tab."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QMenu, QTabBar, QVBoxLayout, QWidget

from engine.analyses.classification.choices import (
    default_analysis,
    method_requirements,
    methods_to_compare,
    with_method,
)
from engine.analyses.classification.forms import form_of
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.view.scores import score_blocks
from engine.analyses.classification.view.screen import Output, classification_output, groups_output, summary_output
from engine.analyses.reliability.kind import RELIABILITIES
from engine.analyses.reliability.view.screen import categories_page, scores_page, shown
from engine.classification.groups import ALL
from engine.irt.population import StudentPopulation
from engine.model.analysis import Analysis
from engine.model.parts import main_form
from engine.model.test import Test
from engine.progress import Progress
from ui.analyses.classification.method import BetaSection, DefaultSection, GuoSection, MethodSection
from ui.analyses.reliability.section import ReliabilitySection, chosen_reliability
from ui.batch.commands import ProjectCommands
from ui.cuts.categories import CategoriesSection
from ui.cuts.cut_scores import CutsSection
from ui.cuts.population import PopulationSection
from ui.cuts.scale import ScaleSection
from ui.document import Document
from ui.widgets.analysis_picker import AnalysisPicker
from ui.widgets.basics import add_action, button, explaining_refusal, row
from ui.widgets.fields import Choice, form_options
from ui.widgets.tab import FormTab

PAGES = ("Classification", "By group", "Reliability", "Categories", "Score table", "All tests")
CLASSIFICATION, GROUPS, RELIABILITY, CATEGORIES, SCORES, SUMMARY = PAGES
_OF_RELIABILITY = {RELIABILITY: scores_page, CATEGORIES: categories_page}
_MANUAL_PAGES = {
    CLASSIFICATION: "classification.md",
    GROUPS: "student-files.md",
    RELIABILITY: "reliability.md",
    CATEGORIES: "reliability.md",
    SCORES: "score-tables.md",
    SUMMARY: "many-tests.md",
}


class ClassificationPage(FormTab):
    """Has the scale, cuts, population and analysis on the left, and on the right the results of every edit."""

    input_width = 26

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._column.setSpacing(12)  # so that the whole set-up is in view on a laptop
        self.scale = self.add_section(ScaleSection(document))
        self.cuts = self.add_section(CutsSection(document))
        self.population = self.add_section(PopulationSection(document))
        self.picker = AnalysisPicker(document, "Analysis", CLASSIFICATIONS)
        self.methods = QMenu(self)
        self.methods.aboutToShow.connect(self._offer_methods)
        self.picker.add_button.setMenu(self.methods)
        self._of_classification, column = self._add_analysis(self.picker)
        self.default = self.add_section(DefaultSection(document), column)
        self.method = self.add_section(MethodSection(document), column)
        self.guo = self.add_section(GuoSection(document), column)
        self.beta = self.add_section(BetaSection(document), column)
        self.reliability_picker = AnalysisPicker(document, "Reliability", RELIABILITIES)
        self.reliability_picker.choice.setPlaceholderText("Default")
        self._of_reliability, column = self._add_analysis(self.reliability_picker)
        self.reliability = self.add_section(ReliabilitySection(document), column)
        self._followed = ""
        self.categories = self.add_section(CategoriesSection(document))

        self.pages = QTabBar(expanding=False, drawBase=False, usesScrollButtons=True)
        self.pages.setAccessibleName("Results shown")
        for title in PAGES:
            self.pages.addTab(title)
        self.group = Choice("Group", "The students whose tables are shown")
        self.scored = Choice("Form of the score table", "The items that the raw scores count")
        self._group, self._scored = ALL, dict[str, str | None]()
        self.pages.currentChanged.connect(self._turn_page)
        self.group.entered.connect(self._choose)
        self.scored.entered.connect(self._choose)
        self.commands = commands = ProjectCommands(self, document)
        self._for_all = row(
            button("Run Everything", commands.run_everything, "Bring every analysis and simulation up to date"),
            button("Apply to Other Tests…", commands.apply_to_others, "Give other tests this test's analyses"),
            button("Import All Tests' Cuts…", commands.import_cuts, "Set every test's cuts from one table"),
            stretch=True,
        )
        self.output.page_layout.insertWidget(0, self._for_all)
        bar = QWidget()
        across = QHBoxLayout(bar)
        across.setContentsMargins(0, 0, 12, 0)
        across.addWidget(self.pages)
        across.addStretch()
        for choice in (self.group, self.scored):
            choice.setMinimumContentsLength(20)
            choice.setMinimumWidth(90)
            choice.hide()
            across.addWidget(choice)
        layout = self.output.layout()
        assert isinstance(layout, QVBoxLayout)
        layout.insertWidget(0, bar)

    def _add_analysis(self, picker: AnalysisPicker) -> tuple[QWidget, QVBoxLayout]:
        """Add a list of analyses, with a column in which the chosen one's fields stand close under it."""
        holder = QWidget()
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(picker)
        self.add_input(holder)
        return holder, column

    @property
    def page(self) -> str:
        """The one of PAGES that is showing."""
        return PAGES[self.pages.currentIndex()]

    def manual_page(self) -> str:
        return _MANUAL_PAGES[self.page]

    def show_page(self, title: str) -> None:
        """Show one of the PAGES of results."""
        self.pages.setCurrentIndex(PAGES.index(title))

    def refresh(self) -> None:
        super().refresh()
        self.picker.refresh()
        self.reliability_picker.refresh()
        self._follow_selection()
        project, test, results = self.document.project, self.document.test, self.document.results
        analysis, page = self.document.selected(self.document.analyses(CLASSIFICATIONS)), self.page
        rules = project.report.ranges
        self._of_classification.setVisible(page not in _OF_RELIABILITY)
        self.categories.show_rule(page == CATEGORIES)
        self._of_reliability.setVisible(page in _OF_RELIABILITY)
        self._for_all.setVisible(page == SUMMARY)
        self.scored.setVisible(page == SCORES and bool(test.forms))
        if page != CLASSIFICATION:
            self.group.hide()
        if page == SUMMARY:
            self.output.describe("")
            self._show(partial(summary_output, project, results, rules))
        elif page == SCORES:
            form = self._form(test)
            self.scored.offer(form_options(test.forms))
            self.scored.put(form)
            self._show(lambda _: Output(score_blocks(test, form)))
        elif page in _OF_RELIABILITY and not (test.bank.items or isinstance(test.population, StudentPopulation)):
            self._hint("For reliability, add the items in Item Bank, or import students with their SEs.")
        elif page in _OF_RELIABILITY:
            blocks = partial(shown, _OF_RELIABILITY[page], project, chosen_reliability(self.document), results, rules)
            self._show(lambda progress: Output(blocks(progress)))
        elif not test.cuts.values:
            self._hint('Type the first cut score under "Starts at". The classification table will appear here.')
        elif analysis is None:
            self._hint("Press Add, beside Analysis, to see how accurately these cuts classify students.")
        elif page == GROUPS:
            self._show(lambda _: groups_output(project, analysis, results, rules))
        else:
            group = self._group
            self._show(lambda _: classification_output(project, analysis, results, rules, group))

    def add_methods(self, *methods: str) -> None:
        """Add an analysis by each of these methods, as one undo step, and select the first."""
        project, test = self.document.project, self.document.test
        count = len(self.document.analyses(CLASSIFICATIONS))
        with explaining_refusal(self):
            for method in methods:
                project = with_method(project, default_analysis(test, method))
            self.document.edit("add analysis", project)
            self.document.select(self.document.analyses(CLASSIFICATIONS)[count])

    def _offer_methods(self) -> None:
        self.methods.clear()
        test = self.document.test
        for method, name, needs in method_requirements(test):
            text = f"{name} (needs {needs})" if needs else name
            add_action(self.methods, text, partial(self.add_methods, method)).setEnabled(not needs)
        others = methods_to_compare(test, self.document.analyses(CLASSIFICATIONS))
        self.methods.addSeparator()
        add_action(self.methods, "All That Fit, to Compare", partial(self.add_methods, *others)).setEnabled(
            bool(others)
        )

    def _form(self, test: Test) -> str | None:
        """Give the form of the score table, which is the one chosen beside it or, until then, that of the analysis."""
        analysis = self.document.selected(self.document.analyses(CLASSIFICATIONS))
        usual = form_of(test, analysis) if analysis else main_form(test)
        form = self._scored.get(test.id, usual)
        return form if form is None or form in test.forms else usual

    def _follow_selection(self) -> None:
        """Turn to a page of the analysis that has just been selected, as it is by Settings on the Results tab."""
        document = self.document
        chosen = document.selected(
            [document.test, *document.analyses(CLASSIFICATIONS), *document.analyses(RELIABILITIES)]
        )
        if chosen is None or chosen.id == self._followed:
            return
        self._followed = chosen.id
        if isinstance(chosen, Analysis) and (chosen.kind == RELIABILITIES.key) != (self.page in _OF_RELIABILITY):
            self.show_page(CLASSIFICATION if self.page in _OF_RELIABILITY else RELIABILITY)

    def _turn_page(self) -> None:
        self.output.scroller.verticalScrollBar().setValue(0)
        self.refresh()

    def _choose(self) -> None:
        if self.sender() is self.group:
            self._group = self.group.value()
        else:
            self._scored[self.document.test.id] = self.scored.value()
        self.refresh()

    def _show(self, work: Callable[[Progress], Output]) -> None:
        self.latest.submit(work, self._arrived, self._refused)

    def _arrived(self, page: Output) -> None:
        self.output.show_blocks(page.blocks)
        self.group.setVisible(len(page.groups) > 1)
        if page.groups:
            self.group.offer(page.groups)
            self.group.put(self._group if self._group in dict(page.groups) else ALL)

    def _refused(self, reason: str) -> None:
        self.group.hide()
        self.output.show_hint(reason)

    def _hint(self, text: str) -> None:
        self.group.hide()
        self.show_hint(text)
