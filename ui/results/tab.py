"""The Results tab, which lists every analysis with its state and shows the result of the one that is chosen."""

from functools import partial

from engine.analyses import in_order, kind_of
from engine.model.analysis import Analysis
from ui.analyses import PANELS
from ui.analyses.result_view import ResultView
from ui.analyses.running import run_analysis
from ui.document import Document
from ui.results.analysis_list import AnalysisList
from ui.results.states import Status, statuses
from ui.widgets.basics import button, headed, row
from ui.widgets.tab import FormTab
from ui.worker import Latest

_NO_ANALYSES = (
    "This test has no analyses yet. Enter its cuts in Cut Scores, or set up a study in CAT Simulation. Each analysis "
    "is then listed here, with its result."
)
_RUNNING = "This analysis is running. Its results will appear here."


class ResultsTab(FormTab):
    """Lists the selected test's analyses, and then those that span tests. `view` shows the chosen one's result."""

    manual = "results.md"
    input_width = 18

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.list = AnalysisList()
        self.list.chosen.connect(self._select)
        self.add_input(headed("Analyses", self.list))
        self.view: ResultView | None = None
        self._views: dict[type[ResultView], ResultView] = {}
        self.run_button = button("Run", self.run, "Run the chosen analysis (F5)", "primary")
        self.run_button.setShortcut("F5")
        self.settings_button = button("Go to Settings", self._go_to_settings, "Show where this analysis is set up")
        self.footer.addWidget(row(self.run_button, self.settings_button, stretch=True))
        self.go = button("Go to Cut Scores", partial(self.tab_wanted.emit, "Cut Scores"), look="primary")
        self.output.add_way_out(self.go)
        self.statuses: dict[str, Status] = {}
        self._status_jobs = Latest(self)
        self._statuses_of: object = None
        self._shown_id = ""
        self.latest.working.connect(lambda _: self._run_quick_analyses())
        document.background.changed.connect(self._follow_background)

    def refresh(self) -> None:
        super().refresh()
        analysis = self._chosen()
        self.inputs.setVisible(analysis is not None)
        self.go.setVisible(analysis is None)
        if analysis is None:
            self.show_hint(_NO_ANALYSES)
            return
        self.list.put(self._analyses(), analysis)
        self._find_statuses()
        if analysis.id != self._shown_id:
            self._shown_id = analysis.id
            self.latest.forget()  # or the result of the analysis before could still arrive, under this one's name
            self.output.scroller.verticalScrollBar().setValue(0)
        if not analysis.test:
            self.output.describe("")
        view = self._view_of(analysis)
        first_run = analysis.id in self.document.running and self.document.results.newest(analysis) is None
        if first_run and not kind_of(analysis).quick:
            view.hide()
            self.show_hint(_RUNNING)
        else:
            view.show_result(analysis)

    def run(self) -> None:
        """Run the chosen analysis."""
        if analysis := self._chosen():
            run_analysis(self, self.document, analysis)

    def _analyses(self) -> list[Analysis]:
        project = self.document.project
        spanning = [each for each in project.analyses if not each.test]
        return [*in_order(project.analyses_of(self.document.test)), *in_order(spanning)]

    def _chosen(self) -> Analysis | None:
        """Give the analysis that was selected last. Until one is, a result that took a run comes before any other."""
        results = self.document.results
        return self.document.selected(
            sorted(self._analyses(), key=lambda each: kind_of(each).quick or results.newest(each) is None)
        )

    def _select(self, id_: str) -> None:
        self.document.select(*(each for each in self._analyses() if each.id == id_))

    def _view_of(self, analysis: Analysis) -> ResultView:
        """Show the view that the analysis's kind asks for, and hide the others."""
        wanted = PANELS[analysis.kind][0].results
        if wanted not in self._views:
            self._views[wanted] = wanted(self)
            self._views[wanted].changed.connect(self.refresh)
            self.add_input(self._views[wanted])
        self.view = self._views[wanted]
        for view in self._views.values():
            view.setVisible(view is self.view)
        return self.view

    def _go_to_settings(self) -> None:
        if analysis := self._chosen():
            panel = PANELS[analysis.kind][0]
            self.document.select(analysis)
            self.tab_wanted.emit(panel.title or panel.tab)

    def _follow_background(self) -> None:
        if self.isVisible():
            self.refresh()

    def _find_statuses(self) -> None:
        """Have the states worked out again, unless nothing that they depend on has changed."""
        document = self.document
        newest = [document.results.newest(each) for each in self._analyses() if not kind_of(each).quick]
        now = (document.project, document.test.id, document.results, newest, document.running)
        if now != self._statuses_of:
            self._statuses_of = now
            self._submit_statuses(run_quick=False)
        self._show_statuses(self.statuses)

    def _run_quick_analyses(self) -> None:
        """Run the quick analyses that are due, once the chosen result is on screen. Making that may have run them."""
        due = (each for each in self._analyses() if self.statuses.get(each.id) == Status("running"))
        if not self.latest.busy and any(kind_of(each).quick for each in due):
            self._submit_statuses(run_quick=True)

    def _submit_statuses(self, *, run_quick: bool) -> None:
        document = self.document
        work = partial(
            statuses, document.project, self._analyses(), document.results, document.running, run_quick=run_quick
        )
        self._status_jobs.forget()
        self._status_jobs.submit(work, self._statuses_arrived, self.output.show_hint)

    def _statuses_arrived(self, found: dict[str, Status]) -> None:
        self._show_statuses(found)
        self._run_quick_analyses()

    def _show_statuses(self, found: dict[str, Status]) -> None:
        self.statuses = found
        self.list.show_statuses(found)
        if analysis := self._chosen():
            due = found.get(analysis.id) in (Status("not run"), Status("out of date"))
            self.run_button.setVisible(not kind_of(analysis).quick)
            self.run_button.setEnabled(due and self.document.background.job is None)
