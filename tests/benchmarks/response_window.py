"""Opens a recipe in the window, runs everything, shows each tab of results and saves, for bench_import."""

import os
from pathlib import Path

from tests.benchmarks import window_timing

# isort: split
from PySide6.QtWidgets import QTabWidget

from ui.batch.commands import ProjectCommands


def use(recipe, folder):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    window, finish = window_timing.started(folder, headings=False), window_timing.measure
    finish(lambda: window.files.open(Path(recipe)))
    finish(window.findChild(ProjectCommands).run_everything)
    tabs = window.workspace.findChild(QTabWidget)
    for index in range(tabs.count()):
        if "Report" not in tabs.tabText(index):  # setting its preview is another job, of about 100 MB
            finish(lambda index=index: tabs.setCurrentIndex(index))
    window_timing.answer("ask_save_path", path := Path(folder, "window.cutline"))
    finish(window.files.save_as)
    assert path.exists()
