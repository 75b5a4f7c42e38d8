"""The bases of the pages of the Checks tab."""

from collections.abc import Callable
from typing import Any

from engine.analyses.results import obstacle
from engine.blocks.content import NumberStyle
from engine.files import write_atomically
from engine.model.analysis import UNSAVED
from engine.model.test import Test
from engine.project.model import Project
from ui import dialogs
from ui.analyses.page import AnalysisPage, Subject
from ui.analyses.running import latest_result
from ui.document import Document
from ui.widgets.basics import button, explaining_refusal
from ui.worker import wait_for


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


class ListingPage(CheckPage):
    """A check's page with a button that saves the vendor's lines in which something was found.

    The lines are in the result's `table`, and are those of `whom`, such as "students". The kind's view writes them, by
    its `lines_csv`.
    """

    def __init__(self, document: Document, subject: Subject, table: str, whom: str, tip: str) -> None:
        save = button(f"Save the {whom.title()}…", self.save_lines, f"{tip} It is not for publication.")
        super().__init__(document, subject, save)
        self.save_button, self._table, self._whom = save, table, whom

    def show_result(self, analysis: Any) -> None:
        result = self.document.results.newest(analysis)
        self.save_button.setEnabled(result is not None and len(result.tables.get(self._table, ())) > 0)
        super().show_result(analysis)

    def save_lines(self) -> None:
        """Ask for a file name, and write to it all of the lines of the result that is showing."""
        project, results, check = self.document.project, self.document.results, self.subject.chosen(self.document)
        title, name = f"Save the {self._whom.title()}", f"{self.document.test.name} {self._whom} to review"
        if not (path := dialogs.ask_save_path(self, title, name, {".csv": "CSV"})):
            return

        def write(_: object) -> None:
            kind: Any = self.subject.kind
            view = kind.view_class()(project, check, latest_result(project, check, results)[0], NumberStyle())
            write_atomically(path, view.lines_csv().encode("utf-8-sig"))  # which Excel needs in order to read θ

        with explaining_refusal(self, f"The {self._whom} were not saved."):
            wait_for(self, f"Writing {path.name}", write)
            self.document.announced.emit(f"Saved the {self._whom} to {path}")
