"""The open project, with its results, its undo history, and the test and analyses that are selected."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.analyses import kind_of
from engine.analyses.kind import Kind
from engine.analyses.results import Results
from engine.model.analysis import Analysis
from engine.model.test import Test
from engine.project.model import Project
from engine.settings import Named
from ui.worker import Background, Done, Failed, Work

Change = Test | Analysis | Project
A = TypeVar("A", bound=Analysis)
N = TypeVar("N", bound=Named)


class Document(QObject):
    """The open project, which every widget reads and edits through this object.

    `changed` is emitted after every edit, undo, selection and finished run. Widgets then redraw from `project`.
    """

    changed = Signal()
    announced = Signal(str)  # a passing remark for the status bar

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.undo_stack = QUndoStack(self)
        self.background = Background(self)
        self.project, self.results = Project(), Results()
        self.path: Path | None = None
        self.revision: str | None = None  # of the file at `path`, when it was last read or written here
        self.name = ""
        self.runs = 0  # how often results have arrived
        self._running: frozenset[str] = frozenset()
        self._selected: list[str] = []  # ids, the most recently selected first
        self._saved: Project | None = self.project  # None after a change that no undo takes back

    def replace(self, project: Project, results: Results, path: Path | None, name: str) -> None:
        """Start on another project, with no undo history. `path` is None for one that has not been saved."""
        self.background.abandon()
        self.project, self.results, self._selected = project, results, []
        self.undo_stack.clear()
        self.mark_saved(path, name)

    def mark_saved(self, path: Path | None, name: str) -> None:
        """Record that the project, as it now is, has no unsaved changes."""
        self.path, self.name, self._saved = path, name, self.project
        self.changed.emit()

    def mark_unsaved(self) -> None:
        """Record a change that no undo takes back, such as a new result."""
        self._saved = None
        self.changed.emit()

    @property
    def modified(self) -> bool:
        """Whether there are unsaved changes."""
        return self.project is not self._saved  # an undo brings back the very same value

    @property
    def test(self) -> Test:
        """The selected test. An open project always has one, and an empty test stands in while none is open."""
        return self.selected(self.project.tests) or Test(name="Test")

    def selected(self, among: Sequence[N]) -> N | None:
        """Give whichever of some tests or analyses was selected last, or the first if none has been."""
        by_id = {each.id: each for each in among}
        return next((by_id[id_] for id_ in self._selected if id_ in by_id), next(iter(among), None))

    def select(self, *chosen: Named) -> None:
        """Select tests or analyses. This is not an edit, and so is neither undone nor saved."""
        ids = [each.id for each in chosen]
        self._selected = [*ids, *(id_ for id_ in self._selected if id_ not in ids)]
        self.changed.emit()

    def analyses(self, kind: Kind[A, Any, Any]) -> list[A]:
        """List the selected test's analyses of one kind."""
        return kind.of(self.project, self.test)

    def edit(self, action: str, change: Change) -> None:
        """Put in an edited or new test, analysis or project, as one undo step. `action` completes "Undo ...".

        Raises InputError.
        """
        self.edit_project(action, self.with_change(change))

    def with_change(self, change: Change) -> Project:
        """Give the project as an edit would leave it. Raises InputError."""
        if isinstance(change, Test):
            return self.project.with_edited_test(change)
        return self.project.with_analysis(change) if isinstance(change, Analysis) else change

    def edit_project(self, action: str, project: Project) -> None:
        """Put in a whole project as one undo step, unless it equals the present one."""
        if project != self.project:
            self.undo_stack.push(_Edit(self, action, project))

    @property
    def running(self) -> frozenset[str]:
        """The ids of the analyses that the background job is to run, if there is such a job."""
        return self._running if self.background.job else frozenset()

    def run(
        self, message: str, work: Work, done: Done, failed: Failed, analyses: Sequence[Analysis] | None = None
    ) -> None:
        """Start the background job, which adds the results of `analyses`, by default all of them, to `results`.

        Whatever it has finished counts as an unsaved change, even if it then fails or is cancelled.
        """
        self._running = frozenset(each.id for each in (self.project.analyses if analyses is None else analyses))
        results, slow = self.results, [each for each in self.project.analyses if not kind_of(each).quick]
        before = [results.newest(each) for each in slow]

        def ended() -> None:
            if self.results is results and before != [results.newest(each) for each in slow]:
                self.results_arrived()

        self.background.start(message, work, done, failed).ended.connect(ended)

    def results_arrived(self) -> None:
        """Record that a job which the user started has added to `results`."""
        self.runs += 1
        self.mark_unsaved()


class _Edit(QUndoCommand):
    """One undo step. It holds the project before and after, which serves every edit since projects are immutable."""

    def __init__(self, document: Document, action: str, project: Project) -> None:
        super().__init__(action.replace("&", "&&"))
        self._document, self._before, self._after = document, document.project, project
        self._selected = document._selected
        self._test = document.test

    def redo(self) -> None:
        self._show(self._after)

    def undo(self) -> None:
        self._show(self._before)

    def _show(self, project: Project) -> None:
        """Put in a project with the selection that the edit was made under, so that the user sees what changes."""
        self._document.project, self._document._selected = project, self._selected
        self._document.select(self._test)
