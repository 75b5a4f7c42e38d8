"""The Item Bank tab with 50,000 items, through the window: python -m tests.benchmarks.bench_bank_editor

window_timing explains the columns.
"""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.bank_actions import bank_actions, import_items
from tests.benchmarks.bench_import import write_items
from tests.benchmarks.window_timing import measure, pause, started


def main(folder):
    write_items(folder / "items.csv", np.random.default_rng(1))
    window = started(folder)
    measure(window.files.new, pause(0.3))
    import_items(window, folder / "items.csv")
    bank_actions(window, folder)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
