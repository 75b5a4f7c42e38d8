"""The state example's workbooks through the window's import: python -m tests.benchmarks.bench_delivery"""

import os
import tempfile

from tests.benchmarks.window_timing import answer, measure, pause, started, timed

# isort: split
from PySide6.QtWidgets import QApplication

from resources import ROOT

FILES = ("item-parameters.xlsx", "scoring-tables.xlsx", "student-scores.xlsx")


def main(scratch):
    window = started(scratch)
    measure(lambda: None, pause(1))
    timed("New project", window.files.new)
    answer("ask_open_paths", [ROOT / "examples" / "state" / name for name in FILES])
    timed("Open three workbooks, to the preview", window.drop.choose_delivery)
    dialog = QApplication.activeModalWidget()
    timed("Answer D", dialog.boxes["D"].buttons[1.7].click)
    timed("Answer the step sign, and check the tables", dialog.boxes["step_sign"].buttons["b - d"].click)
    timed("Show every table", lambda: dialog.pages.setCurrentIndex(1))
    timed("Import twelve tests", dialog.go.click)
    assert len(window.document.project.tests) == 12
    timed("Undo", window.document.undo_stack.undo)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
    os._exit(0)
