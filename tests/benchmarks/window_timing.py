"""Timing actions in the window. It imports nothing that the application would not have loaded by then.

An action lasts until its workers have finished and the result is painted. A stall is the longest time for which a
timer on the GUI thread was kept waiting, whether by that thread's own work or by a worker that held the interpreter.
On a busy machine, read the columns of processor time: all threads' for the action, and the GUI thread's for the stall.
"""

import os
import sys
import time

from ui import app, dialogs, worker

# isort: split
# After `ui`, which sets how PySide loads.
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

STALL_TARGET = 0.1
_QUIET_BEATS = 4  # with no job running: enough for what is laid out and painted a piece at a time
_HEADINGS = (
    f"{'':<44}{'seconds':>8}{'target':>7}{'processor':>10}{'stall, ms':>11}{'target':>7}{'processor':>10}{'missed':>8}"
)


def show(what, seconds, used, target=None, stall=None, stall_used=None):
    line = f"{what:<44}{seconds:>8.2f}{target or '':>7}{used:>10.2f}"
    if stall is not None:
        line += f"{1000 * stall:>11.0f}{1000 * STALL_TARGET:>7.0f}{1000 * stall_used:>10.0f}"
    missed = (target and seconds > target) or (stall and stall > STALL_TARGET)
    print(f"{line:<97}{'*' if missed else '':>8}".rstrip(), flush=True)


def measure(action, until=None):
    """Seconds and processor seconds until `until()`, by default until all is still; and the stall by both clocks."""
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    start, used = time.perf_counter(), time.process_time()
    last, stall, quiet, returned = (start, time.thread_time()), (0, 0), 0, False

    def beat():
        nonlocal last, stall, quiet
        now = time.perf_counter(), time.thread_time()
        last, stall = now, (max(stall[0], now[0] - last[0]), max(stall[1], now[1] - last[1]))
        quiet = quiet + 1 if returned and (until() if until else not worker.busy()) else 0
        if quiet >= _QUIET_BEATS:
            loop.quit()

    def act():
        nonlocal returned
        try:
            action()
        finally:
            returned = True

    timer.timeout.connect(beat)
    timer.start()
    QTimer.singleShot(0, act)
    loop.exec()
    timer.stop()
    return time.perf_counter() - start, time.process_time() - used, *stall


def timed(what, *actions, target=None, until=None):
    """Of several actions, the worst of each figure."""
    seconds, used, *stall = map(max, zip(*(measure(action, until) for action in actions), strict=True))
    show(what, seconds, used, target, *stall)


def pause(seconds):
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end and not worker.busy()


def started(scratch):
    """The application's window, showing, with its settings and recovery copies in the folder `scratch`."""
    os.environ.update(LOCALAPPDATA=os.fspath(scratch), XDG_STATE_HOME=os.fspath(scratch))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.fspath(scratch))
    window = app.start(QApplication([]), None)
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    dialogs.tell = lambda _, *texts: sys.excepthook(RuntimeError, RuntimeError(*texts), None)
    dialogs.ask_to_save = lambda *_: "discard"
    window.resize(1366, 728)
    measure(lambda: None, window.windowHandle().isExposed)
    print(_HEADINGS)
    return window


def answer(question, reply):
    """From now on, to one of the standard dialogs."""
    setattr(dialogs, question, lambda *_: reply)
