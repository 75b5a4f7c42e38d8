"""The commands of the Project menu.

Each imports what it needs when it is first used, so that the window starts quickly.
"""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.errors import counted
from engine.progress import Progress
from ui import dialogs
from ui.document import Document
from ui.project_files import KINDS
from ui.project_lock import require_closed
from ui.widgets.basics import add_action, explaining_refusal
from ui.widgets.fields import finish_typing
from ui.worker import wait_for

_MOST_REASONS = 5


class ProjectCommands(QObject):
    """The commands that act on all tests at once. `summary_wanted` asks the window to show the summary of all tests."""

    summary_wanted = Signal()

    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document

    def menu(self) -> QMenu:
        """Make the Project menu."""
        menu = QMenu("&Project", self._window)
        add_action(menu, "&Run Everything", self.run_everything, "Ctrl+Shift+R")
        add_action(menu, "&Summary of All Tests", self.summary_wanted.emit)
        menu.addSeparator()
        add_action(menu, "&Apply Analyses to Other Tests…", self.apply_to_others)
        add_action(menu, "Apply St&udy to Other Tests…", self.apply_study)
        add_action(menu, "&Import All Tests' Cuts…", self.import_cuts)
        add_action(menu, "Import S&tudents…", self.import_students)
        return menu

    def run_everything(self) -> None:
        """Bring every analysis up to date in the background, and then show the summary if there is a classification."""
        finish_typing()
        document = self._document
        project, results = document.project, document.results
        if document.background.job:
            dialogs.inform(self._window, "Something is already running.", "Wait for it to finish, or cancel it.")
            return

        def run(progress: Progress) -> list[str]:
            from engine.project.run import bring_up_to_date

            refused: dict[str, str] = {}
            bring_up_to_date(project, results, progress, refused=refused)
            return list(refused.values())

        def done(reasons: list[str]) -> None:
            if reasons:
                told = reasons[:_MOST_REASONS]
                if rest := len(reasons) - len(told):
                    told.append(f"The Results tab gives the reason for {counted(rest, 'other')}.")
                failed("\n\n".join([*told, "Everything else is up to date."]))
                return
            document.announced.emit("Every analysis is up to date.")
            if any(each.kind == CLASSIFICATIONS.key for each in project.analyses):
                self.summary_wanted.emit()

        def failed(reason: str) -> None:
            dialogs.tell(self._window, "Not everything could be run.", reason)

        document.run("Running everything", run, done, failed)

    def apply_to_others(self) -> None:
        """Open the dialog that gives other tests the selected test's classification analyses."""
        from ui.batch.dialogs import ApplyDialog

        finish_typing()
        if len(self._document.project.tests) < 2 or not self._document.analyses(CLASSIFICATIONS):
            advice = "Set up the analyses of one test under Cut Scores, and add the other tests first."
            dialogs.inform(self._window, "There is nothing to apply yet.", advice)
        else:
            ApplyDialog(self._window, self._document).open()

    def apply_study(self) -> None:
        """Open the dialog that gives other tests the selected simulation."""
        from ui.analyses.simulation.applying import apply_study

        apply_study(self._window, self._document)

    def import_cuts(self) -> None:
        """Open the dialog that imports all tests' cuts from one table."""
        from ui.batch.dialogs import CutsDialog

        finish_typing()
        CutsDialog(self._window, self._document).open()

    def import_students(self) -> None:
        """Ask for a student file, and open the dialog that imports it."""
        from ui.cuts.students import import_students

        finish_typing()
        import_students(self._window, self._document)

    def save_for_sharing(self) -> None:
        """Save a copy with every result and no student's row. The open project keeps its students, name and path."""
        finish_typing()
        document = self._document
        path = dialogs.ask_save_path(self._window, "Save a Copy for Sharing", f"{document.name} (shared)", KINDS)
        if path is None:
            return
        if document.path and path.exists() and document.path.exists() and path.samefile(document.path):
            dialogs.tell(
                self._window, "Give the copy a name of its own.", "Otherwise the students' rows would be lost."
            )
            return
        project, results = document.project, document.results

        def write(progress: Progress) -> None:
            from engine.project.files.archive import save_project
            from engine.project.files.sharing import shareable
            from engine.project.run import bring_up_to_date

            bring_up_to_date(project, results, progress)
            require_closed(path)
            save_project(path, *shareable(project, results))

        with explaining_refusal(self._window, "The copy was not saved."):
            wait_for(self._window, f"Saving {path.name}", write)
            document.changed.emit()
            document.announced.emit(f"Saved {path}, with all results and no student rows")
