"""The part of the window that shows an open project, and the list of its tabs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QScrollArea, QSplitter

from engine.analyses.results import Results
from engine.analyses.simulation.kind import SIMULATIONS
from ui.analyses import PANELS
from ui.analyses.classification.page import CLASSIFICATION, SUMMARY, ClassificationPage
from ui.analyses.page import AnalysisPage
from ui.bank.tab import BankTab
from ui.document import Document
from ui.report.tab import ReportTab
from ui.results.tab import ResultsTab
from ui.test_list import TestList
from ui.widgets.basics import add_action
from ui.widgets.tab import PagedTab, Tab, Tabs
from ui.widgets.tab_order import focus_first, focus_pane

_PANELS = [panel for panels in PANELS.values() for panel in panels]


def _of_kinds(tab: str) -> Callable[[Document], Tab]:
    """Give the tab's one page, or a tab of all the pages that kinds of analysis have on it."""
    panels = [panel for panel in _PANELS if panel.tab == tab]
    if not panels[0].title:
        return panels[0].page
    subjects: dict[str, dict[str, Callable[[Document], Tab]]] = {}
    for panel in panels:
        subjects.setdefault(panel.subject, {})[panel.title] = panel.page
    return partial(PagedTab, subjects)


TABS: dict[str, Callable[[Document], Tab]] = {
    "Item Bank": BankTab,
    "Cut Scores": _of_kinds("Cut Scores"),
    "CAT Simulation": _of_kinds("CAT Simulation"),
    "Results": ResultsTab,
    "Explore": _of_kinds("Explore"),
    "Checks": _of_kinds("Checks"),
    "Report": ReportTab,
}


class Workspace(QSplitter):
    """The list of tests beside the tabs. It adds its commands to `view_menu`.

    A project starts on the page whose title `first_page` gives or, if that is empty, on the tab with most to show.
    """

    def __init__(self, document: Document, tests: TestList, view_menu: QMenu, first_page: Callable[[], str]) -> None:
        super().__init__()
        self._document, self._first_page = document, first_page
        self._results: Results | None = None
        self._empty = False  # whether the project had neither items nor cuts at the last refresh
        self.tabs = Tabs(document, TABS, "main")
        self.tabs.tab_wanted.connect(self.show_tab)
        for number, title in enumerate(TABS, 1):
            add_action(view_menu, title, partial(self._go_to, title), f"Ctrl+{number}")
        view_menu.addSeparator()
        add_action(view_menu, "&Next Pane", lambda: focus_pane(self.window(), 1), "F6")
        add_action(view_menu, "&Previous Pane", lambda: focus_pane(self.window(), -1), "Shift+F6")
        self.addWidget(tests)
        self.addWidget(self.tabs)
        self.setStretchFactor(1, 1)
        self.setCollapsible(1, False)
        document.changed.connect(self.refresh)

    def show_tab(self, title: str) -> Tab:
        """Show the tab that has this title, or the page of a tab that has it, and return that."""
        if title in TABS:
            return self.tabs.show_tab(title)
        tab = self.tabs.show_tab(next(panel.tab for panel in _PANELS if panel.title == title))
        assert isinstance(tab, PagedTab)
        return tab.pages.show_tab(title)

    def run_page(self) -> None:
        """Press Run on the page that is showing, which must be one of a tab's pages of analyses."""
        tab = self.tabs.current
        assert isinstance(tab, PagedTab) and isinstance(tab.pages.current, AnalysisPage)
        tab.pages.current.run()

    def show_summary(self) -> None:
        """Show the classification results of all tests together."""
        tab = self.show_tab("Cut Scores")
        assert isinstance(tab, ClassificationPage)
        tab.show_page(SUMMARY)

    def _go_to(self, title: str) -> None:
        """Show a tab and move the focus into it, so that the user can carry on with the keyboard."""
        focus_first(self.show_tab(title))

    def refresh(self) -> None:
        """Bring the tab that is showing up to date, and choose the tab on which a newly opened project starts."""
        document = self._document
        if not document.project.tests:
            return
        was_empty = self._empty
        self._empty = not any(test.bank.items or test.cuts.values for test in document.project.tests)
        if document.results is not self._results:  # another project has been opened
            self._results = document.results
            self._turn_back()
            self.show_tab(self._first_page() or self._fullest_tab())
        elif was_empty and self.tabs.title == "Item Bank" and document.test.bank.items and document.test.cuts.values:
            self.show_tab("Cut Scores")  # a vendor's files have brought all that a first result needs
        self.tabs.refresh()

    def _turn_back(self) -> None:
        """Leave the places to which the last project was scrolled and paged."""
        for area in self.findChildren(QScrollArea):
            area.verticalScrollBar().setValue(0)
        for tab in self.findChildren(ClassificationPage):
            tab.show_page(CLASSIFICATION)

    def _fullest_tab(self) -> str:
        if self._document.analyses(SIMULATIONS):
            return "CAT Simulation"
        return "Cut Scores" if self._document.test.cuts.values else "Item Bank"
