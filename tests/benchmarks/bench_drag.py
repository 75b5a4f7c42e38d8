"""Dragging a cut through the window, with 100,000 students in 12 groups loaded.

The pointer moves 125 times a second, as a mouse does. A frame counts once its new figures have been painted, with the
table by group in view. On a busy machine, read the last column: the processor time of all threads from one move of the
pointer to its painted figures.

Run from the repository's root: python -m tests.benchmarks.bench_drag
"""

import gc
import math
import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.analyses.classification.settings import BetaBinomial, DefaultMethod, Guo, Lee, Rudner
from engine.analyses.results import Results
from engine.irt.responses import Responses
from tests.analyses import project_of
from tests.benchmarks.bench_classification import students
from tests.students import make, mixed_form, respond
from ui import theme, worker
from ui.main_window import MainWindow
from ui.widgets.table_view import TableGrid

SECONDS = 3
STEPS = 20


class Frames(QObject):
    """Counts the paints of a table that show other figures than the one before."""

    def __init__(self, grid):
        super().__init__()
        self.grid, self.count, self.last = grid, 0, None
        grid.viewport().installEventFilter(self)

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint and self.grid.table is not self.last:
            self.count, self.last = self.count + 1, self.grid.table
        return False


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def settle():
    pause(0.1)
    while worker.busy():
        pause(0.1)


def drag(page, table=1):
    """Frames a second by the clock, and processor seconds a frame, with the `table` of this number in view."""
    handles, grid = page.handles, page.output.findChildren(TableGrid)[table]
    page.output.scroller.verticalScrollBar().setValue(grid.parentWidget().y())
    settle()
    frames, middle = Frames(grid), round(handles.x_of(handles.cuts.values[1]))

    def move(pixels):
        QTest.mouseMove(handles, QPoint(middle + round(pixels), 80))

    QTest.mousePress(handles, Qt.MouseButton.LeftButton, pos=QPoint(middle, 80))
    start, mouse = time.perf_counter(), QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer)
    mouse.timeout.connect(lambda: move(60 * math.sin(6 * (time.perf_counter() - start))))
    mouse.start()
    pause(SECONDS)
    mouse.stop()
    rate = frames.count / (time.perf_counter() - start)

    move(0)
    settle()
    used = time.process_time()
    for step in range(1, STEPS + 1):
        before = frames.count
        move(3 * step)
        while frames.count == before:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    cost = (time.process_time() - used) / STEPS
    QTest.keyClick(handles, Qt.Key.Key_Escape)
    QTest.mouseRelease(handles, Qt.MouseButton.LeftButton)
    return rate, cost


def main():
    application = QApplication([])
    application.setOrganizationName("Cutline benchmarks")
    theme.apply(application)
    gc.disable()  # as in the application
    items = mixed_form(7, 60)
    analyses = [Rudner(name=f"Rudner, {kind}", se="file", true_scores=kind) for kind in ("latent", "estimates")]
    analyses += [Lee(name=f"Lee, {kind}", true_scores=kind) for kind in ("latent", "estimates")]
    analyses.append(BetaBinomial(name="Livingston-Lewis", range=(-5, 5)))
    population, rng = students(7, items, 100_000), np.random.default_rng(7)
    scores = respond(rng, items, rng.normal(size=100_000))
    responses = Responses(tuple(item.id for item in items), scores, groups=population.students.groups)
    test = make(items, population=population, responses={"r": responses})
    project = project_of((test, DefaultMethod(name="Default"), *analyses, Guo(name="Guo", responses="r")))
    window = MainWindow()
    window.resize(1366, 728)
    window.show()
    window.document.replace(project, Results(), None, "Benchmark")
    page = window.workspace.show_tab("Explore").pages.show_tab("What if the cut were here?")
    print(f"{'':<22}{'frames a second (target 30)':>30}{'ms a frame (target 33)':>26}")
    for analysis in project.analyses:
        window.document.select(analysis)
        settle()
        rate, cost = drag(page)
        print(f"{analysis.name:<22}{rate:>30.0f}{1000 * cost:>26.1f}", flush=True)
    window.close()


if __name__ == "__main__":
    main()
