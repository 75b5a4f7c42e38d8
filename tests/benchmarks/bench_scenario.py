"""Dragging the slider of "What if, across tests?", with 14 tests of 100,000 students in 12 groups each.

A frame is the processor time of all threads from one move of the slider to the painted chart. Every position is new,
so nothing is remembered from an earlier frame.

Run from the repository's root: python -m tests.benchmarks.bench_scenario
"""

import gc
import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject
from PySide6.QtWidgets import QApplication

from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.results import Results
from tests.analyses import project_of
from tests.benchmarks.bench_classification import students
from tests.benchmarks.bench_drag import settle
from tests.students import make, mixed_form
from ui import theme
from ui.main_window import MainWindow
from ui.widgets.figure_view import FigureBlock

TESTS, STEPS = 14, 20


class Frames(QObject):
    """Counts the paints of a chart that show another figure than the one before."""

    def __init__(self, block):
        super().__init__()
        self.block, self.count, self.last = block, 0, block.figure
        block.canvas.viewport().installEventFilter(self)

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint and self.block.figure is not self.last:
            self.count, self.last = self.count + 1, self.block.figure
        return False


def drag(page, stride):
    """The processor seconds of each frame, and of the tables that follow when the slider is let go."""
    slider, frames, costs = page.moving.slider, Frames(page.output.findChild(FigureBlock)), []
    slider.setSliderDown(True)
    for _ in range(STEPS):
        before, used = frames.count, time.process_time()
        slider.setValue(slider.value() - stride)
        while frames.count == before:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        costs.append(time.process_time() - used)
    used = time.process_time()
    slider.setSliderDown(False)
    settle()
    return costs, time.process_time() - used


def main():
    application = QApplication([])
    application.setOrganizationName("Cutline benchmarks")
    theme.apply(application)
    gc.disable()  # as in the application
    items = mixed_form(7, 60)
    tests = [make(items, population=students(k, items, 100_000)).edited(name=f"Test {k + 1}") for k in range(TESTS)]
    window = MainWindow()
    window.files.autosave.timer.setInterval(3_600_000)  # or a recovery copy would be counted in some frame
    window.resize(1366, 728)
    window.show()
    window.document.replace(project_of(*((test, DefaultMethod(name="Default")) for test in tests)), Results(), None, "")
    used = time.process_time()
    page = window.workspace.show_tab("What if, across tests?")
    settle()
    print(f"The first view, with every test's model fitted: {time.process_time() - used:.1f} s")
    print(f"{'':<10}{'ms a frame (target 33)':>24}{'slowest':>10}{'ms for the tables':>20}")
    for way, stride in (("points", 2), ("sems", 2), ("percent", 1)):
        page.moving.by.put(way)
        page.moving.by.entered.emit()
        settle()
        costs, tables = drag(page, stride)
        print(f"{way:<10}{1000 * np.mean(costs):>24.1f}{1000 * max(costs):>10.1f}{1000 * tables:>20.0f}", flush=True)
    window.document.mark_saved(None, "")
    window.close()


if __name__ == "__main__":
    main()
