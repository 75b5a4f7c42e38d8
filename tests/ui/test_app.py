import gc
import os
import subprocess
import sys
import weakref
from pathlib import Path

from PySide6.QtWidgets import QApplication

from resources import ROOT
from ui.garbage import GarbageCollector

# The application takes over the process's error hook and garbage collection, so it runs in one of its own.
SCRIPT = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from ui import app, dialogs, libraries, worker

def tell(_, headline, detail):
    print(headline, detail)
    worker.stop_all()  # on a busy computer the libraries have begun to load
    QApplication.exit(0)

def show(window):
    print("loaded:", [name for name in ("pandas", "scipy", "matplotlib", "markdown_it") if name in sys.modules])
    QTimer.singleShot(0, lambda: 1 / 0)

dialogs.tell, app.MainWindow.show, libraries._MODULES = tell, show, ()
sys.exit(app.run_window(None))
"""


def test_the_window_comes_first_and_an_unexpected_error_is_told_and_logged(tmp_path):
    folders = dict.fromkeys(["LOCALAPPDATA", "XDG_STATE_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    said = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=Path(__file__).parents[2],
        env=os.environ | folders,
        capture_output=True,
        text=True,
        timeout=300,
        check=True,
    ).stdout
    log = tmp_path / "Cutline" / "cutline.log"
    assert "loaded: []" in said
    assert "unexpected error" in said
    assert str(log) in said
    assert "ZeroDivisionError" in log.read_text(encoding="utf-8")


def test_what_survives_a_slow_pass_is_frozen_and_its_cycles_are_freed_later(user, monkeypatch):
    monkeypatch.setattr("ui.garbage._SLOW_SECONDS", -1)

    class Cycle:
        def __init__(self):
            self.itself = self

    collector = GarbageCollector(user.window)
    try:
        collector.start()
        garbage = weakref.ref(Cycle())
        lasting = [Cycle() for _ in range(100_000)]
        first = weakref.ref(lasting[0])
        user.qtbot.waitUntil(lambda: len(gc.get_objects()) < len(lasting))
        lasting.clear()
        gc.collect()
        assert garbage() is None and first() is not None
        collector.collect_everything()
        assert first() is None
    finally:
        collector.deleteLater()


def test_imported_items_are_shown_once_the_window_is_active_again(user):
    user.window.files.new()
    user.tab("Cut Scores")
    user.answer("ask_open_path", ROOT / "examples" / "maryland" / "items.csv")
    user.window.drop.choose_and_import()
    user.settle()
    dialog = QApplication.activeModalWidget()
    dialog.activateWindow()
    user.qtbot.waitUntil(dialog.isActiveWindow)
    user.click(dialog.go)
    user.qtbot.waitUntil(lambda: user.window.workspace.tabs.title == "Item Bank")
    assert user.window.isActiveWindow()
