"""Copies of unsaved work, kept in the user's own folder against a crash or the end of the session."""

import shutil
import time
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QEventLoop, QLockFile, QObject, QTimer

from engine.analyses.results import Results
from engine.files import write_atomically
from engine.progress import Progress
from engine.project.model import Project
from engine.settings import Settings
from ui.document import Document
from ui.log import state_folder
from ui.project_lock import lasting_lock
from ui.worker import Job

_DELAY_MS = 5000
_SHARE_OF_TIME = 0.05  # a large project is copied less often
_LONGEST_DELAY_MS = 300_000  # a copy seems to take hours if the computer sleeps during it


class Origin(Settings):
    """The project that a recovery copy belongs to, and the revision of its file that the work began from."""

    name: str
    path: Path | None
    revision: str | None


class RecoveryCopy:
    """The folder that holds one window's copy of one project.

    Its lock shows whether that window is still running, or has crashed.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.file, self._origin = folder, folder / "unsaved.cutline", folder / "origin.json"
        self._lock = lasting_lock(folder.with_suffix(".lock"))

    def claim(self) -> bool:
        """Take the lock, and return False only if a running window holds it.

        Qt would respect for ever a lock that a power cut left empty, or that names another computer, as after a
        renaming or on a virtual desktop. The system refuses to remove a lock that is really held.
        """
        lock = self._lock
        if lock.isLocked() or lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0)):
            return True
        return lock.error() != QLockFile.LockError.LockFailedError  # a full disk must not hide the copy either

    def release(self) -> None:
        """Give up the lock and keep the files, so that the copy is offered again."""
        self._lock.unlock()

    def write(self, origin: Origin, project: Project, results: Results, progress: Progress) -> None:
        """Write the project, its results and its origin. Call this on a worker. Raises InputError."""
        from engine.project.files.archive import save_project

        with suppress(OSError):  # the writes then fail, with the cause
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.claim()
            self.folder.mkdir(exist_ok=True)
        write_atomically(self._origin, origin.model_dump_json().encode(), progress.check)
        save_project(self.file, project, results, progress=progress)

    @property
    def origin(self) -> Origin:
        """Where the copy came from. If that record is damaged, the copy counts as a project that was never saved."""
        try:
            return Origin.model_validate_json(self._origin.read_bytes())
        except (OSError, ValueError):
            return Origin(name="Recovered project", path=None, revision=None)

    @property
    def written(self) -> datetime:
        """When the copy was last written, in local time."""
        return datetime.fromtimestamp(self.file.stat().st_mtime)

    def remove(self) -> None:
        """Delete the copy, and give up its lock."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()


def abandoned_copies() -> list[RecoveryCopy]:
    """List the copies of windows that no longer run, newest first.

    Each has been claimed, so the caller must release or remove it.
    """
    copies = []
    for folder in {path.with_suffix("") for path in _recovery_folder().glob("*")}:
        if (copy := RecoveryCopy(folder)).claim():
            if copy.file.exists():
                copies.append(copy)
            else:  # the crash came during the first write
                copy.remove()
    return sorted(copies, key=lambda copy: copy.written, reverse=True)


def _recovery_folder() -> Path:
    return state_folder() / "recovery"


class Autosave(QObject):
    """Keeps a copy of the document while it has unsaved changes, and none otherwise."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._copy: RecoveryCopy | None = None
        self._unwanted: list[RecoveryCopy] = []
        self._job: Job | None = None
        self._copied: tuple[Project, int] | None = None
        self._written = False  # whether the last copy to be started was finished
        self.timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self.timer.timeout.connect(self._write)
        document.changed.connect(self._follow)

    def adopt(self, copy: RecoveryCopy) -> None:
        """Go on with the copy that the document was recovered from, so that a second crash loses nothing."""
        self._copy = copy

    def catch_up(self) -> bool:
        """Copy the latest changes now, and wait for it. Returns False if unsaved changes are left without a copy."""
        self._wait()
        if not self._written:
            self._copied = None
        while self._document.modified and self._behind():  # again, if a result arrived meanwhile
            self._write()
            self._wait()
        return self._written or not self._document.modified

    def stop(self, *, keep_copy: bool = False) -> None:
        """Stop making copies, once a closing window's workers have stopped.

        A copy that is kept is offered at the next start.
        """
        self._document.changed.disconnect(self._follow)
        self._job = None
        if keep_copy and self._copy:
            self._copy.release()
            self._copy = None
        self._discard()

    def _behind(self) -> bool:
        document, copied = self._document, self._copied
        return not copied or copied[0] is not document.project or copied[1] != document.runs

    def _follow(self) -> None:
        if not self._document.modified:
            self._discard()
        elif self._behind() and not (self._job or self.timer.isActive()):
            self.timer.start()

    def _wait(self) -> None:
        """Wait for a copy that is being written. Events go on, or Windows would take the program for hung."""
        if self._job:
            loop = QEventLoop()
            self._job.ended.connect(loop.quit)
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def _write(self) -> None:
        self.timer.stop()
        document, started = self._document, time.monotonic()
        copy = self._copy = self._copy or RecoveryCopy(_recovery_folder() / uuid.uuid4().hex)
        origin = Origin(name=document.name, path=document.path, revision=document.revision)
        project, results = document.project, document.results
        self._copied = project, document.runs
        self._written = False

        def done(_: None) -> None:
            self._written = True

        def ended() -> None:
            self._job = None
            delay = round(1000 * (time.monotonic() - started) / _SHARE_OF_TIME)
            self.timer.setInterval(min(max(delay, _DELAY_MS), _LONGEST_DELAY_MS))
            self._remove_unwanted()
            self._follow()

        def failed(reason: str) -> None:
            document.announced.emit(f"Your changes are not protected against a crash, so save them soon. {reason}")

        self._job = Job(lambda progress: copy.write(origin, project, results, progress), done, failed)
        self._job.ended.connect(ended)
        self._job.start()

    def _discard(self) -> None:
        self.timer.stop()
        self.timer.setInterval(_DELAY_MS)
        if self._copy:
            self._unwanted.append(self._copy)
        self._copy = self._copied = None
        if self._job:
            self._job.abandon()
        else:
            self._remove_unwanted()

    def _remove_unwanted(self) -> None:
        while self._unwanted:
            self._unwanted.pop().remove()
