"""The commands that start, open, save and recover projects, and the list of recent ones."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from engine.analyses.results import Results
from engine.errors import InputError, listed
from engine.model.test import Test
from engine.progress import Cancelled, Progress
from engine.project.model import Project
from ui import dialogs, libraries
from ui.document import Document
from ui.project_lock import ProjectLock
from ui.recovery import Autosave, RecoveryCopy, abandoned_copies
from ui.widgets.fields import finish_typing
from ui.worker import wait_for

T = TypeVar("T")

KINDS = {".cutline": "Cutline project"}
_MOST_RECENT = 8
_MOST_NOTES = 10
_OPEN_COPY, _OPEN_ANYWAY = "Open a Copy", "Open Anyway"
_SAVE_ELSEWHERE, _REPLACE = "Save Under Another Name…", "Replace"
_PROJECT_NOTES = "The project is open. Please note what has changed."
_RECIPE_NOTES = "The recipe is open. Please note how its files were read."
_RECOVER, _DELETE = "Recover", "Delete the Changes"
_NEW_ITEMS, _SAME_ITEMS = "New Items", "The Same Items"
_NEXT_YEAR = (
    "The new project keeps the tests, cuts, analyses and report settings, and is compared with this one. It has no "
    "students or results. Check its title, your own text and any typed correlations, which are still last year's.\n\n"
    f"Choose {_SAME_ITEMS} to keep the items, forms, conversion tables, raw cuts and typed SEs too. You are then "
    "asked for the new files."
)


class ProjectFiles:
    """The File menu's commands on projects.

    Each asks before it would lose a change, and leaves the open project as it was if it fails.
    """

    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self._lock: ProjectLock | None = None
        self.autosave = Autosave(document)

    def begin(self, path: Path | None) -> None:
        """At start-up, offer any work that a crash left behind. Open `path` unless some is recovered."""
        if not self._offer(abandoned_copies()) and path:
            self.open(path)

    def end(self, *, keep_copy: bool = False) -> None:
        """Stop making recovery copies and release the project's lock.

        Call this on closing, once the workers have stopped.
        """
        self.autosave.stop(keep_copy=keep_copy)
        self._hold(None)

    def new(self) -> None:
        """Start a project with one empty test."""
        if self.may_leave() and self._attempt("Starting", "could not be started", lambda _: True):
            self._show(Project(tests=(Test(name="New test"),)), Results(), "Untitled")

    def start_next_year(self) -> bool:
        """Start a new project with this one's set-up, to be compared with this one. Returns whether it was started."""
        if not self.may_leave():
            return False
        project, results, name = self._document.project, self._document.results, self._document.name
        headline = f'Start next year from "{name}"? That project stays as it is.'
        if (answer := dialogs.choose(self._window, headline, _NEXT_YEAR, _NEW_ITEMS, _SAME_ITEMS)) is None:
            return False

        def make(progress: Progress) -> tuple[Project, str]:
            from engine.analyses.year.figures import last_year_of
            from engine.project.editing.next_year import next_year

            try:
                last, problem = last_year_of(project, results, project.report.ranges, name, progress), ""
            except InputError as error:
                last, problem = None, str(error)
            return next_year(project, last, same_items=answer == _SAME_ITEMS), problem

        if not (made := self._attempt("Starting next year", "could not be started", make)):
            return False
        new_project, problem = made
        self._show(new_project, Results(), f"{name} (next year)")
        self._document.mark_unsaved()
        if problem:
            dialogs.inform(self._window, "The new project is not compared with last year.", problem)
        return True

    def close(self) -> None:
        """Close the project, which brings back the start screen."""
        if self.may_leave():
            self._show(Project(), Results(), "")

    def choose_and_open(self) -> None:
        """Ask for a project or a recipe, and open it."""
        filters = "Projects and recipes (*.cutline *.json);;All files (*)"
        if path := dialogs.ask_open_path(self._window, "Open", filters):
            self.open(path)

    def open(self, path: Path, name: str | None = None) -> None:
        """Open a saved project, or open a recipe as a new project.

        It is called `name` or, by default, after its file. A file that is just recipe.json gives its folder's name.
        """
        saved = path.suffix.lower() in KINDS
        name = name or _name_of(path)
        notes: list[str] = []

        def read(_: Progress) -> tuple[Project, Results, str | None, ProjectLock | None, str]:
            from engine.project.files.archive import revision
            from engine.project.files.recipe import open_file

            if not saved:
                return *open_file(path, notes.append), None, None, ""
            found, lock = revision(path), self._lock_for(path)
            return *open_file(path, notes.append), found, lock, lock.take()

        if not self.may_leave() or not (opened := self._attempt(f"Opening {path.name}", "could not be opened", read)):
            return
        project, results, found, lock, elsewhere = opened
        answer = None
        if lock and elsewhere:
            advice = "Work on a copy, or wait until it is closed there. If it was left open by a crash, open it anyway."
            answer = dialogs.choose(self._window, f"{path.name} is open {elsewhere}.", advice, _OPEN_COPY, _OPEN_ANYWAY)
            if answer is None:
                return
            if answer == _OPEN_ANYWAY:
                lock.take_over()
        if answer == _OPEN_COPY:
            self._show(project, results, f"{name} (copy)")
        elif saved:
            self._show(project, results, name, path.absolute(), found, lock)
            _remember(path)
        else:
            self._show(project, results, name)
        if notes:
            dialogs.inform(self._window, _PROJECT_NOTES if saved else _RECIPE_NOTES, _listing(notes))

    def recover(self) -> None:
        """Offer the unsaved changes that other windows have left behind, or say that there are none."""
        if copies := abandoned_copies():
            self._offer(copies)
        else:
            dialogs.inform(self._window, "There is nothing to recover.", "No unsaved changes have been left behind.")

    def save(self) -> bool:
        """Save the project to its file, and ask for one if it has none. Returns whether it was saved."""
        return self._write(self._document.path) if self._document.path else self.save_as()

    def save_as(self) -> bool:
        """Ask for a file, and save the project to it. Returns whether it was saved."""
        path = dialogs.ask_save_path(self._window, "Save As", self._document.name, KINDS)
        return path is not None and self._write(path)

    def may_leave(self) -> bool:
        """Ask about a running job and about unsaved changes, and return whether the open project may be dropped."""
        finish_typing()
        job = self._document.background.job
        if job and job.isRunning() and not dialogs.confirm(self._window, "Something is still running. Stop it?"):
            return False
        while self._document.modified:  # again, if a result arrived during the save
            answer = dialogs.ask_to_save(self._window, self._document.name)
            if answer != "save" or not self.save():
                return answer == "discard"
        return True

    def _show(
        self,
        project: Project,
        results: Results,
        name: str,
        path: Path | None = None,
        revision: str | None = None,
        lock: ProjectLock | None = None,
    ) -> None:
        self._hold(lock)
        self._document.revision = revision
        self._document.replace(project, results, path, name)
        if results.dropped:
            dialogs.tell(
                self._window,
                "The project is open, but some of its saved results were damaged and are left out.",
                f"{listed(results.dropped)}. Project > Run Everything makes them again.",
            )

    def _offer(self, copies: list[RecoveryCopy]) -> bool:
        """Offer each copy in turn, and return whether one was recovered.

        Those that are neither recovered nor deleted are offered again next time.
        """
        recovered = False
        for copy in copies:
            answer = None if recovered else self._ask_about(copy)
            if answer == _DELETE:
                copy.remove()
            elif answer == _RECOVER and self._recover(copy):
                recovered = True
            else:
                copy.release()
        return recovered

    def _ask_about(self, copy: RecoveryCopy) -> str | None:
        origin = copy.origin
        headline = f'Cutline stopped before your changes to "{origin.name}" were saved.'
        belong = f"They belong to {origin.path}." if origin.path else "The project had not been saved yet."
        detail = f"They were kept on {copy.written:%d %B %Y at %H:%M}. {belong}"
        return dialogs.choose(self._window, headline, detail, _RECOVER, _DELETE, cancel="Not Now")

    def _recover(self, copy: RecoveryCopy) -> bool:
        origin = copy.origin

        def read(_: Progress) -> tuple[Project, Results, ProjectLock | None]:
            from engine.project.files.archive import load_project

            project, results = load_project(copy.file)
            if lock := self._lock_for(origin.path) if origin.path else None:
                lock.take()  # if someone else has it by now, saving says so
            return project, results, lock

        if not self.may_leave() or not (opened := self._attempt("Recovering", "could not be recovered", read)):
            return False
        project, results, lock = opened
        self._show(project, results, origin.name, origin.path, origin.revision, lock)
        self._document.mark_unsaved()
        self.autosave.adopt(copy)
        return True

    def _write(self, path: Path, *, regardless: bool = False) -> bool:
        """Save to `path`, and return whether the project was saved.

        If someone else has the file open or has changed it, the user is asked first, unless `regardless` is set.
        """
        finish_typing()
        document = self._document
        project, results, runs = document.project, document.results, document.runs
        own, began = document.path, document.revision

        def write(progress: Progress) -> tuple[ProjectLock, str] | str:
            """Save, and return the lock and the new revision. If the user must decide first, return the reason."""
            from engine.project.files.archive import Overtaken, save_project

            lock = self._lock_for(path)
            if (elsewhere := lock.take()) and not regardless:
                return f"{path.name} is open {elsewhere}."
            over = began if (lock is self._lock or path == own) and not regardless else None
            try:
                return lock, save_project(path, project, results, over=over, progress=progress)
            except BaseException as error:
                if lock is not self._lock:
                    lock.release()
                if isinstance(error, Overtaken):
                    return f"Someone else has saved {path.name} since you opened it."
                raise

        written = self._attempt(f"Saving {path.name}", "was not saved", write)
        if written is None:
            return dialogs.confirm(self._window, "Save it in another place?") and self.save_as()
        if isinstance(written, str):
            advice = "Save under another name to keep both versions. Replacing it loses what they have saved."
            answer = dialogs.choose(self._window, written, advice, _SAVE_ELSEWHERE, _REPLACE)
            if answer == _REPLACE:
                return self._write(path, regardless=True)
            return answer == _SAVE_ELSEWHERE and self.save_as()
        lock, document.revision = written
        self._hold(lock)
        document.mark_saved(path.absolute(), path.stem)
        if document.project is not project or document.runs != runs:  # a job ended during the save
            document.mark_unsaved()
        document.announced.emit(f"Saved {path}")
        _remember(path)
        return True

    def _lock_for(self, path: Path) -> ProjectLock:
        """Give the lock for `path`.

        For the open project's file, however it is spelled, that is the lock already held.
        """
        lock = ProjectLock(path)
        return self._lock if self._lock and self._lock.file == lock.file else lock

    def _hold(self, lock: ProjectLock | None) -> None:
        if self._lock and self._lock is not lock:
            self._lock.release()
        self._lock = lock

    def _attempt(self, message: str, failure: str, work: Callable[[Progress], T]) -> T | None:
        """Do `work` while the window waits. If it fails, tell the user and return None, as after a cancellation."""

        def with_libraries(progress: Progress) -> T:
            libraries.load()
            return work(progress)

        try:
            return wait_for(self._window, message, with_libraries)
        except InputError as error:
            dialogs.tell(self._window, f"The project {failure}.", str(error))
        except Cancelled:
            pass
        return None


def is_project(paths: Sequence[Path]) -> bool:
    """Whether some chosen files are one project or recipe, and not files to import."""
    return len(paths) == 1 and paths[0].suffix.lower() in (*KINDS, ".json")


def recent_projects() -> list[Path]:
    """List the recent projects, newest first.

    They are not checked for existence, because a look at a share that is offline can hang for many seconds.
    """
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def _name_of(path: Path) -> str:
    folder = path.absolute().parent.name
    return folder if folder and path.name.lower() == "recipe.json" else path.stem


def _listing(notes: list[str]) -> str:
    """Put each note on its own line, with no more lines than fit in a dialog."""
    notes = list(dict.fromkeys(notes))
    rest = [f"And {len(notes) - _MOST_NOTES} more, which the command line prints."] if notes[_MOST_NOTES:] else []
    return "\n".join(notes[:_MOST_NOTES] + rest)


def _remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_projects()])
    QSettings().setValue("recent", [str(each) for each in paths][:_MOST_RECENT])
