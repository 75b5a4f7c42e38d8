"""Dragging a cut through the window, under every method, with 100,000 students in 12 groups loaded.

The pointer moves 125 times a second, as a mouse does. A frame counts once its new figures have been painted, with the
table by group in view. On a busy machine, read the last column: the processor time of all threads from one move of the
pointer to its painted figures. A raw cut has new figures only at each whole score, which limits its frames.

Run from the repository's root: python -m tests.benchmarks.bench_drag [SIZE]

SIZE multiplies the students.
"""

import math
import sys
import tempfile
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
from tests.benchmarks.window_timing import started
from tests.students import listed, make, mixed_form, respond
from ui import worker
from ui.widgets.table_view import TableGrid

SECONDS = 2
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
    mouse.timeout.connect(lambda: move(80 * math.sin(12 * (time.perf_counter() - start))))
    mouse.start()
    pause(SECONDS)
    mouse.stop()
    rate = frames.count / (time.perf_counter() - start)

    move(0)
    settle()
    used = time.process_time()
    for step in range(1, STEPS + 1):
        before = frames.count
        move((-1) ** step * (20 + 2 * step))  # to and fro, so that a raw cut moves too
        while frames.count == before:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    cost = (time.process_time() - used) / STEPS
    QTest.keyClick(handles, Qt.Key.Key_Escape)
    QTest.mouseRelease(handles, Qt.MouseButton.LeftButton)
    return rate, cost


def tests_by_every_method(count):
    """Four tests, whose students have θs with SEs, θs alone, Bayesian scores and raw scores."""
    items, rng = mixed_form(7, 60), np.random.default_rng(7)
    population = students(7, items, count)
    people = population.students
    scores = respond(rng, items, rng.normal(size=count))
    responses = Responses(tuple(item.id for item in items), scores, groups=people.groups)
    both = ("latent", "estimates")
    errors = {"the file's SEs": "file", "the items' SEs": "items", "typed SEs": ((-3, 0.5), (0, 0.25), (3, 0.5))}
    yield (
        make(items, population=population, responses={"r": responses}).edited(name="θs with SEs"),
        DefaultMethod(name="Default, θs with SEs"),
        *(
            Rudner(name=f"Rudner, {name}, {kind}", se=se, true_scores=kind)
            for name, se in errors.items()
            for kind in both
        ),
        *(Lee(name=f"Lee, {kind}", true_scores=kind) for kind in both),
        BetaBinomial(name="Livingston-Lewis", range=(-5, 5)),
        Guo(name="Guo", responses="r"),
    )
    for name, others in {
        "θs alone": listed(people.score, people.groups),
        "Bayesian scores": listed(0.9 * people.score, people.groups, se=people.se.clip(max=0.8), estimator="EAP"),
    }.items():
        yield make(items, population=others).edited(name=name), DefaultMethod(name=f"Default, {name}")
    raw = scores.sum(axis=1)
    cuts = np.quantile(raw, [0.15, 0.5, 0.85]).round().tolist()
    yield (
        make(items, cuts, "raw", population=listed(raw, people.groups, "raw")).edited(name="Raw scores"),
        DefaultMethod(name="Default, raw scores"),
        BetaBinomial(name="Hanson-Brennan", method="hanson-brennan"),
    )


def main(size, scratch):
    window = started(scratch, headings=False)
    window.files.autosave.timer.setInterval(3_600_000)  # or a recovery copy would be counted in some frame
    project = project_of(*tests_by_every_method(100_000 * size))
    settle()
    window.document.replace(project, Results(), None, "Benchmark")
    page = window.workspace.show_tab("What if the cut were here?")
    print(f"{'':<36}{'frames a second (target 30)':>30}{'ms a frame (target 33)':>26}")
    for analysis in project.analyses:
        window.document.select(project.test(analysis.test), analysis)
        settle()
        rate, cost = drag(page)
        print(f"{analysis.name:<36}{rate:>30.0f}{1000 * cost:>26.1f}", flush=True)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 1, folder)
