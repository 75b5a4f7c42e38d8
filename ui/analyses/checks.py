"""The base of the pages of the Checks tab."""

from collections.abc import Callable
from typing import Any

from engine.model.analysis import UNSAVED
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.page import AnalysisPage
from ui.analyses.running import obstacle


def needing_items(advice: str) -> Callable[[Project, Test], tuple[str, str] | None]:
    """Make the `Subject.lacking` of a check that needs only the test's items."""
    return lambda _, test: None if test.bank.items else (advice, "Item Bank")


class CheckPage(AnalysisPage):
    """A page for one kind of check. Its result shows only once the check is in the project, and so in the report."""

    def has_files(self, analysis: Any) -> bool:
        """Whether what is to be checked has been imported. Run is disabled until it has."""
        return True

    def refresh(self) -> None:
        super().refresh()
        if self.subject.is_available(self.document):
            self.allow_run(self.has_files(self.subject.chosen(self.document)))

    def show_result(self, analysis: Any) -> None:
        if analysis.id != UNSAVED:
            super().show_result(analysis)
            return
        project, promise = self.document.project, f"Press Run. {self.subject.promise}"
        self.latest.submit(
            lambda _: obstacle(project, analysis) or promise, self.output.show_hint, self.output.show_hint
        )
