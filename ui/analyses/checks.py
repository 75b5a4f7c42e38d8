"""The base of the pages of the Checks tab."""

from typing import Any

from engine.model.analysis import UNSAVED
from ui.analyses.page import AnalysisPage
from ui.analyses.running import obstacle


class CheckPage(AnalysisPage):
    """A page for one kind of check. Its result shows only once the check is in the project, and so in the report."""

    def show_result(self, analysis: Any) -> None:
        if analysis.id != UNSAVED:
            super().show_result(analysis)
            return
        project, promise = self.document.project, f"Press Run. {self.subject.promise}"
        self.latest.submit(
            lambda _: obstacle(project, analysis) or promise, self.output.show_hint, self.output.show_hint
        )
