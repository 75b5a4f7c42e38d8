"""The page "What if the cut were here?"."""

from functools import partial

from PySide6.QtGui import QPalette, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QTabBar, QVBoxLayout, QWidget

from engine.analyses.classification.cut_sets import trial_of, with_trial
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.settings import Classification
from engine.analyses.results import withheld
from engine.model.test import Test
from ui.analyses.classification.what_if import work
from ui.analyses.classification.what_if.plot import CutsPlot
from ui.analyses.classification.what_if.sections import SetsSection, TrialSection
from ui.document import Document
from ui.widgets.basics import button, label, row
from ui.widgets.fields import Choice
from ui.widgets.tab import FormTab
from ui.worker import Latest

VIEWS = MOVE, COMPARE = ("Move cuts", "Compare sets")
_HOW = "Drag a cut, or click it and use the arrow keys"


class WhatIfPage(FormTab):
    """Has the trial cuts and the named sets on the left.

    On the right it shows either the cuts to drag, above the figures that follow from them, or the sets compared.
    """

    manual = "exploring-cuts.md"
    input_width = 17

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.trial = self.add_section(TrialSection(document))
        self.sets = self.add_section(SetsSection(document))
        self.sets.added.connect(partial(self.show_view, COMPARE))
        self.sets.tried.connect(partial(self.show_view, MOVE))
        self._baselines = Latest(self)
        self._baseline: work.Baseline | None = None
        self._shown: tuple[Test, Classification, str, work.Publishing] | None = None

        self.views = QTabBar(expanding=False, drawBase=False)
        self.views.setAccessibleName("View")
        for title in VIEWS:
            self.views.addTab(title)
        self.views.currentChanged.connect(self._turn)
        self.analysis = Choice("Analysis", "The classification analysis, from Cut Scores, that gives the figures")
        self.analysis.setMinimumContentsLength(18)
        self.analysis.entered.connect(
            lambda: document.select(document.analyses(CLASSIFICATIONS)[self.analysis.currentIndex()])
        )
        self._bar = QWidget()
        across = QHBoxLayout(self._bar)
        across.setContentsMargins(0, 0, 12, 0)
        across.addWidget(self.views)
        across.addStretch()
        across.addWidget(label("Analysis", wrap=False))
        across.addWidget(self.analysis)

        self.plot = CutsPlot(_HOW)
        self.plot.saved.connect(document.announced)
        self.handles = self.plot.handles
        self.handles.moved.connect(self._follow)
        self.handles.dropped.connect(self._drop)
        self._pinned = QWidget()  # outside the scrolling page, so that the plot stays in view above any table
        self._pinned.setBackgroundRole(QPalette.ColorRole.Base)
        self._pinned.setAutoFillBackground(True)
        margins = QVBoxLayout(self._pinned)
        margins.setContentsMargins(12, 6, 12, 0)
        margins.addWidget(self.plot)
        self._pinned.hide()
        layout = self.output.layout()
        assert isinstance(layout, QVBoxLayout)
        layout.insertWidget(0, self._bar)
        layout.insertWidget(layout.count() - 1, self._pinned)
        self.output.page_layout.setContentsMargins(12, 8, 12, 12)
        self.go = button("Go to Cut Scores", partial(self.tab_wanted.emit, "Cut Scores"), look="primary")
        self._go_row = row(self.go)
        self.output.add_way_out(self._go_row)

    def show_view(self, title: str) -> None:
        """Show one of the VIEWS."""
        self.views.setCurrentIndex(VIEWS.index(title))

    def refresh(self) -> None:
        for section in self.sections:
            section.refresh()
        test, view = self.document.test, VIEWS[self.views.currentIndex()]
        analysis = self.document.selected(self.document.analyses(CLASSIFICATIONS)) if test.cuts.values else None
        self.inputs.setVisible(analysis is not None)
        self._bar.setVisible(analysis is not None)
        self._go_row.setVisible(analysis is None)
        if analysis is None:
            self._shown = None
            lacking = "Add an analysis" if test.cuts.values else "Enter the test's cuts"
            self._refused(f"{lacking} on the Cut Scores tab. Then come back to drag them, and see who changes level.")
            return
        self.views.setTabText(1, f"{COMPARE} ({len(test.cut_sets)})" if test.cut_sets else COMPARE)
        self.analysis.offer((each.id, each.name) for each in self.document.analyses(CLASSIFICATIONS))
        self.analysis.put(analysis.id)
        publishing = work.Publishing.of(self.document.project)
        # A result that arrives from elsewhere must not end a drag.
        if (test, analysis, view, publishing) == self._shown:
            return
        before, self._shown = self._shown, (test, analysis, view, publishing)
        project, results = self.document.project, self.document.results
        self.latest.forget()
        self._baselines.forget()
        for command in (self.sets.keep, self.sets.sems):
            command.setEnabled(not withheld(self.document.project, analysis))
        self.trial.setEnabled(not withheld(self.document.project, analysis))
        if view == COMPARE:
            self._pinned.hide()
            if test.cut_sets:
                self.show_live(partial(work.compared, project, analysis, results))
            else:
                self.show_hint("Press Keep Trial to keep the trial cuts as a named set, or Add ±1 SEM.")
            return
        if withheld(self.document.project, analysis):
            self._refused(
                "This copy was saved for sharing, without its student rows, so its cuts cannot be moved. The sets "
                f"that were kept are under {COMPARE}."
            )
            return
        if not before or before[0].id != test.id or self.handles.cuts.metric != trial_of(test).metric:
            self._pinned.hide()  # until there is a scale for these cuts
        self.handles.put(trial_of(test), test.cuts)
        self._baselines.submit(lambda _: work.baseline(project, analysis, results), self._set_baseline, self._refused)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scroll the tables even while the pointer is over the plot, where a drag leaves it."""
        if self._pinned.underMouse():
            self.output.scroller.verticalScrollBar().event(event)

    def _turn(self) -> None:
        self.output.scroller.verticalScrollBar().setValue(0)
        self.refresh()

    def _set_baseline(self, baseline: work.Baseline) -> None:
        self._baseline = baseline
        self.plot.show_track(baseline.track, self.handles.cuts, self.document.project.report.ranges)
        self._pinned.show()
        self._follow()

    def _follow(self) -> None:
        assert self._shown and self._baseline
        (test, analysis, _, publishing), cuts, own = self._shown, self.handles.cuts, self._baseline.own
        self.latest.submit(
            lambda _: work.frame(test, analysis, cuts, own, publishing), self.show_frame, self._show_no_figures
        )

    def show_frame(self, frame: work.Frame) -> None:
        """Show the figures for one position of the cuts."""
        self.handles.show_shares(frame.shares)
        self.output.show_blocks(frame.tables)
        if self.handles.moving:
            self.trial.show_cuts(self.document.test, frame.cuts)

    def _drop(self) -> None:
        if self._shown and self._shown[0] == (test := self.document.test):  # a shortcut can change it during a drag
            self.document.edit("move trial cut", with_trial(test, self.handles.cuts))
        self.trial.display(self.document.test)

    def _show_no_figures(self, reason: str) -> None:
        self.handles.show_shares(())
        self.output.show_hint(reason)

    def _refused(self, reason: str) -> None:
        self._baselines.forget()
        self._pinned.hide()
        for command in (self.sets.keep, self.sets.sems):
            command.setEnabled(False)
        self.show_hint(reason)
