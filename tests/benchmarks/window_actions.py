"""The window's share of one part of bench_window. It imports nothing that the application would not have by then."""

import sys
import time
from pathlib import Path

from tests.benchmarks.bank_actions import bank_actions
from tests.benchmarks.check_actions import check_actions
from tests.benchmarks.design_actions import design_actions
from tests.benchmarks.project_actions import project_actions
from tests.benchmarks.state_actions import state_actions
from tests.benchmarks.window_timing import Timing, pause, started, timed

# isort: split
# After `ui`, which sets how PySide loads.
from PySide6.QtWidgets import QApplication

ACTIONS = {
    "project": project_actions,
    "bank": bank_actions,
    "state": state_actions,
    "checks": check_actions,
    "designs": design_actions,
}


def main(part, inputs, scratch, launched):
    window = started(scratch, headings=False)
    print(Timing("Start, until the window shows", time.time() - launched, time.process_time(), 1.5).line())
    timed("  and load libraries behind it", lambda: None, until=pause(0.1))
    ACTIONS[part](window, inputs, scratch)
    timed("Close the project", window.files.close)
    QApplication.clipboard().clear()
    window.close()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), float(sys.argv[4]))
