"""The page "What if, across tests?", whose chart follows a slider."""

from collections.abc import Sequence

from PySide6.QtCore import Qt

from engine.analyses.kind import RunContext
from engine.analyses.results import withheld
from engine.analyses.scenario.kind import SCENARIOS
from engine.analyses.scenario.settings import Scenario
from engine.blocks.content import Block
from engine.model.analysis import UNSAVED
from engine.progress import Progress
from ui.analyses.page import AnalysisPage
from ui.analyses.scenario.preview import Preview
from ui.analyses.scenario.sections import SUBJECT, MoveSection, TestsSection
from ui.document import Document


class ScenarioPage(AnalysisPage):
    """The settings and the result of the selected scenario. While the slider is held, only the chart shows."""

    manual = "what-if-across-tests.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT)
        self.run_button.hide()  # every change shows at once
        self.moving = self.add_section(MoveSection(document))
        self.tests = self.add_section(TestsSection(document))
        self.moving.slid.connect(self._follow)
        self.moving.slider.sliderReleased.connect(self.refresh)
        self._preview, self._shown = Preview(), document.project
        # Otherwise the chart would change its width as the tables come and go.
        self.output.scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def refresh(self) -> None:
        if self.moving.slider.isSliderDown():
            if self.document.project is self._shown:  # an undo ends a drag, but a result that arrives does not
                return
            self.moving.abandon_drag()
        self._shown = self.document.project
        super().refresh()
        self.output.describe("")  # the selected test is only one of many here

    def show_result(self, scenario: Scenario) -> None:
        project, results = self.document.project, self.document.results
        fixed = withheld(project, scenario)
        for section in self.sections:
            section.setEnabled(not fixed)
        if fixed and scenario.id == UNSAVED:
            self.show_hint("This copy was saved for sharing, without its student rows, so its cuts cannot be moved.")
            return

        def work(progress: Progress) -> tuple[list[Block], tuple[float, float]]:
            result = results.up_to_date(project, scenario, RunContext(progress))
            blocks = SCENARIOS.view(scenario, result, project, results, project.report.ranges)
            return blocks, (0, 1) if fixed else self._preview.points(project, scenario, progress)

        self.latest.submit(work, self._show_all, self.output.show_hint)

    def _show_all(self, output: tuple[Sequence[Block], tuple[float, float]]) -> None:
        self.output.show_blocks(output[0])
        if SUBJECT.is_available(self.document):
            self.moving.suit_points(*output[1])

    def _follow(self, amount: float) -> None:
        project, scenario = self.document.project, SUBJECT.chosen(self.document).edited(amount=amount)
        self.show_live(lambda _: [self._preview.chart(project, scenario)])
