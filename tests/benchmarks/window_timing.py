"""Timing actions in the window. It imports nothing that the application would not have loaded by then.

An action lasts until its workers have finished and the result is painted. A stall is the longest time for which a
timer on the GUI thread was kept waiting, whether by that thread's own work or by a worker that held the interpreter.
Its target is 100 ms. On a busy machine, read the columns of processor time. For a stall, "own" is the GUI thread's, and
"all" adds the workers', which is too much where they ran without holding the interpreter.
"""

import os
import sys
import time
from typing import NamedTuple

from ui import app, dialogs, worker

# isort: split
# After `ui`, which sets how PySide loads.
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QMainWindow, QWidget

STALL_TARGET = 0.1
_QUIET_BEATS = 4  # with no job running: enough for what is laid out and painted a piece at a time
_WHAT = 56  # characters
HEADINGS = (
    f"{'':<{_WHAT}}{'seconds':>8}{'target':>7}{'processor':>10}{'stall, ms':>11}{'own':>6}{'all':>6}{'missed':>8}"
)


class Timing(NamedTuple):
    """An action's seconds, by the clock and on the processor, and the same of its longest stall. 0 stands for none."""

    what: str
    seconds: float
    used: float
    target: float = 0
    stall: float = 0
    stall_own: float = 0
    stall_all: float = 0

    def line(self):
        missed = 0 < self.target < self.seconds or self.stall > STALL_TARGET
        stalls = (f"{1000 * each:.0f}" if self.stall else "-" for each in self[4:])
        figures = f"{self.seconds:>8.2f}{self.target or '-':>7}{self.used:>10.2f}" + "{:>11}{:>6}{:>6}".format(*stalls)
        return f"{self.what[:_WHAT]:<{_WHAT}}{figures}{'*' if missed else '':>8}".rstrip()

    @classmethod
    def read(cls, line):
        seconds, target, used, *stalls = (0 if word == "-" else float(word) for word in line[_WHAT:].split()[:6])
        return cls(line[:_WHAT].rstrip(), seconds, used, target, *(each / 1000 for each in stalls))


def _clocks():
    return time.perf_counter(), time.thread_time(), time.process_time()


def measure(action, until=None):
    """Seconds and processor seconds until `until()`, by default until all is still, and the stall three ways."""
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    start, used = time.perf_counter(), time.process_time()
    last, stall, quiet, returned = _clocks(), (0, 0, 0), 0, False

    def beat():
        nonlocal last, stall, quiet
        now = _clocks()
        waited, own, every = (after - before for after, before in zip(now, last, strict=True))
        last, stall = now, tuple(map(max, stall, (waited, own, min(every, waited))))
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


def timed(what, *actions, target=0, until=None):
    """Of several actions, the worst of each figure."""
    seconds, used, *stall = map(max, zip(*(measure(action, until) for action in actions), strict=True))
    print(Timing(what, seconds, used, target, *stall).line(), flush=True)


def pause(seconds, *, busy=False):
    """For `until`: so many seconds have passed and, unless the window may stay `busy`, no job is running."""
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end and (busy or not worker.busy())


def started(scratch, *, headings=True):
    """The application's window, showing, with its settings and recovery copies in the folder `scratch`."""
    os.environ.update(LOCALAPPDATA=os.fspath(scratch), XDG_STATE_HOME=os.fspath(scratch))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.fspath(scratch))
    window = app.start(QApplication([]), None)
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    dialogs.tell = lambda _, *texts: sys.excepthook(RuntimeError, RuntimeError(*texts), None)
    dialogs.inform = lambda *_: None
    dialogs.ask_to_save = lambda *_: "discard"
    window.resize(1366, 728)
    measure(lambda: None, window.windowHandle().isExposed)
    if headings:
        print(HEADINGS)
    return window


def answer(question, reply):
    """From now on, to one of the standard dialogs."""
    setattr(dialogs, question, lambda *_: reply)


def front():
    """The dialog that is open, or else the window."""
    windows = (each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow))
    return QApplication.activeModalWidget() or next(windows)


def _showing(kind):
    return (each for each in front().findChildren(kind) if each.isVisible())


def control(name):
    return next(each for each in _showing(QWidget) if each.accessibleName() == name)


def press(text):
    button = next(each for each in _showing(QAbstractButton) if each.text().replace("&", "") == text)
    assert button.isEnabled(), text
    button.click()


def enter(name, text):
    field = control(name)
    field.setText(text)
    field.entered.emit()


def choose(text):
    choice = next(each for each in _showing(QComboBox) if each.findText(text) >= 0)
    choice.setCurrentText(text)
    choice.activated.emit(choice.currentIndex())


def tick(start):
    """Tick or untick the entry of a list or table whose text has this start."""
    for view in _showing(QAbstractItemView):
        model = view.model()
        for index in model.match(model.index(0, 0), Qt.ItemDataRole.DisplayRole, start):
            view.setCurrentIndex(index)
            QTest.keyClick(view, Qt.Key.Key_Space)
            return
    raise LookupError(start)
