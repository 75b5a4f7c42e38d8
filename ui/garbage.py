"""Garbage collection on the GUI thread alone.

Python's own collector runs on whichever thread allocates, and a Qt object that is destroyed on a worker crashes.
"""

import gc
import time

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_FEW_OBJECTS = 2000
_MANY_OBJECTS = 60_000
_SLOW_SECONDS = 0.025
_INTERVAL_MS = 100  # often, so that each pass is short: a report's figures leave much garbage
_AWAY_MS = 20_000


class GarbageCollector(QObject):
    """Switches off Python's collector, and from `start` onwards collects on a timer.

    The window stalls during a pass, so whatever survives a slow one is frozen, and later passes skip it.
    A frozen object is still freed when its last reference goes. Frozen cycles wait for `collect_everything`, which is
    slow, and so is done while the user works in another program.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._timer = QTimer(self, interval=_INTERVAL_MS)
        self._timer.timeout.connect(self._collect)
        self._away = QTimer(self, singleShot=True, interval=_AWAY_MS)
        self._away.timeout.connect(self.collect_everything)

    def start(self) -> None:
        """Begin, once the libraries have loaded. A pass over their objects would take a fifth of a second."""
        gc.freeze()
        self._timer.start()
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.applicationStateChanged.connect(self._follow_application)

    def collect_everything(self) -> None:
        """Free the garbage among the frozen objects too."""
        gc.unfreeze()
        gc.collect()
        gc.freeze()

    def _follow_application(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive:
            self._away.stop()
        else:
            self._away.start()

    def _collect(self) -> None:
        young, passes, _ = gc.get_count()
        if young > _MANY_OBJECTS or (young > _FEW_OBJECTS and passes > 1):
            # Counting the survivors with gc.get_objects would break any tuple that a worker is still building.
            start = time.thread_time()
            gc.collect()
            if time.thread_time() - start > _SLOW_SECONDS:
                gc.freeze()
        elif young > _FEW_OBJECTS:
            gc.collect(0)
