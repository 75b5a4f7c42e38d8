"""Running work off the GUI thread.

A job is given its inputs as immutable values, touches no widget, and reports back through a callback.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from weakref import WeakSet

from PySide6.QtCore import QEventLoop, QObject, QThread, QTimer, Signal
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget
from shiboken6 import isValid

from engine.errors import InputError
from engine.progress import Cancelled, Progress
from ui.widgets.progress_strip import ProgressStrip
from ui.windows_process import millisecond_waits

T = TypeVar("T")
Work = Callable[[Progress], Any]
Done = Callable[[Any], object]
Failed = Callable[[str], object]

_DIALOG_DELAY_MS = 300
_SLICE_SECONDS = 0.02

# A QThread that is destroyed while it runs aborts the process, so each is held here until it has reported.
_running: set["Job"] = set()
_unfinished: WeakSet["IncrementalRunner"] = WeakSet()


class Job(QThread):
    """A thread that runs `work`.

    On the GUI thread it then calls `done` with the value, or `failed` with an InputError's message.

    A job that raises Cancelled, or whose `owner` has been deleted, calls neither. `ended` is emitted first, in every
    case.
    """

    ended = Signal()

    def __init__(
        self, work: Work, done: Done | None = None, failed: Failed | None = None, owner: QObject | None = None
    ) -> None:
        super().__init__()
        self.progress = Progress()
        self._work, self._done, self._failed, self._owner = work, done, failed, owner
        self._value: Any = None
        self._error: Exception | None = None
        self.finished.connect(self._report)

    def start(self, priority: QThread.Priority = QThread.Priority.InheritPriority) -> None:
        _running.add(self)
        super().start(priority)

    def run(self) -> None:
        try:
            with millisecond_waits():
                self._value = self._work(self.progress)
        except Exception as error:
            self._error = error

    def abandon(self) -> None:
        """Cancel the job, and call neither callback whatever its outcome."""
        self._done = self._failed = None
        self.progress.cancel()

    def _report(self) -> None:
        self.wait()
        if self not in _running:
            return
        _running.remove(self)
        self.ended.emit()
        if self._owner is not None and not isValid(self._owner):
            self.abandon()
        if self._error is None:
            if self._done:
                self._done(self._value)
        elif isinstance(self._error, InputError):
            if self._failed:
                self._failed(str(self._error))
        elif not isinstance(self._error, Cancelled):
            raise self._error


def busy() -> bool:
    """Whether any job has yet to report, or any incremental work is unfinished."""
    return bool(_running) or any(map(isValid, _unfinished))


def stop_all() -> None:
    """Cancel every job and wait for it. Nothing is reported afterwards."""
    _unfinished.clear()
    for job in _running:
        job.abandon()
    while _running:
        _running.pop().wait()


class Latest(QObject):
    """Runs the jobs of an output that follows its inputs.

    One runs at a time, and only the newest of those waiting is kept.
    """

    working = Signal(bool)  # True as each job starts, and False once none is left to report

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: Job | None = None
        self._waiting: Job | None = None

    @property
    def busy(self) -> bool:
        """Whether a job is running."""
        return self._job is not None

    def submit(self, work: Work, done: Done, failed: Failed) -> None:
        """Run `work` next.

        A job that is running is cancelled, but still reports if it finishes, so a drag keeps redrawing.
        """
        self._waiting = Job(work, done, failed, self)
        if self._job:
            self._job.progress.cancel()
        else:
            self._next()

    def forget(self) -> None:
        """Cancel all that has been submitted so far, and report none of it."""
        self._waiting = None
        if self._job:
            self._job.abandon()
        self.working.emit(False)

    def _next(self) -> None:
        self._job, self._waiting = self._waiting, None
        if self._job:
            self._job.ended.connect(self._next)
            self._job.start()
        self.working.emit(self._job is not None)


class IncrementalRunner(QObject):
    """Runs long work that only the GUI thread may do, such as making plots. The window responds between its slices."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: Iterator[None] = iter(())
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._run_slice)

    def run(self, steps: Iterator[None]) -> None:
        """Start on `steps`, in place of any that are left. Work that fits in one slice is done before this returns."""
        self._steps = steps
        _unfinished.add(self)
        self._run_slice()

    def _run_slice(self) -> None:
        if self not in _unfinished:
            return
        _unfinished.remove(self)
        end = time.perf_counter() + _SLICE_SECONDS
        for _ in self._steps:
            if time.perf_counter() > end:
                _unfinished.add(self)
                self._timer.start()
                return


class Background(QObject):
    """Holds the one long job, such as a simulation, that the user has started and can watch or cancel from any tab."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job: Job | None = None

    def start(self, message: str, work: Work, done: Done, failed: Failed) -> Job:
        """Start the job, with `message` beside its progress bar. No other may be running."""
        assert self.job is None
        self.job = Job(work, done, failed)
        self.job.progress.message = message
        self.job.ended.connect(self._ended)
        self.job.start()
        self.changed.emit()
        return self.job

    def abandon(self) -> None:
        """Cancel the job, if there is one, and have it report nothing."""
        if self.job:
            self.job.abandon()

    def _ended(self) -> None:
        self.job = None
        self.changed.emit()


class _WaitDialog(QDialog):
    """A modal dialog with a job's progress. Closing it cancels the job."""

    def __init__(self, parent: QWidget, progress: Progress) -> None:
        super().__init__(parent)
        self._progress = progress
        self.setWindowTitle("Cutline")
        strip = ProgressStrip()
        strip.follow(progress)
        QVBoxLayout(self).addWidget(strip)
        self.setMinimumWidth(520)

    def reject(self) -> None:
        self._progress.cancel()  # the dialog stays until the job has really stopped


def wait_for(parent: QWidget, message: str, work: Callable[[Progress], T]) -> T:
    """Run `work` on a worker while the window keeps painting but takes no input, as for opening and saving.

    Raises InputError as `work` does, and Cancelled.
    """
    values: list[T] = []
    errors: list[str] = []
    job = Job(work, values.append, errors.append)
    job.progress.message = message
    loop = QEventLoop()
    job.ended.connect(loop.quit)
    QTimer.singleShot(_DIALOG_DELAY_MS, loop, loop.quit)
    job.start()
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if job in _running:
        dialog = _WaitDialog(parent, job.progress)
        job.ended.connect(dialog.accept)
        dialog.exec()
        dialog.deleteLater()
    if errors:
        raise InputError(errors[0])
    if not values:
        raise Cancelled
    return values[0]
