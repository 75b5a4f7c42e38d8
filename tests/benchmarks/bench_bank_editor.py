"""The Item Bank tab with 50,000 items, through the window: python -m tests.benchmarks.bench_bank_editor

"Done" runs from the action to the repainted table. "Stall" is the longest time for which the window could not
answer, until the curves and checks behind it have finished too.
"""

import gc
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from tests.benchmarks.bench_import import write_items
from ui import theme, worker
from ui.importing.dialog import ImportDialog
from ui.importing.start import import_files
from ui.main_window import MainWindow


def settle(patience=5):
    """Run the event loop until no job has been running for `patience` turns."""
    loop, timer, quiet = QEventLoop(), QTimer(interval=2), [0]

    def turn():
        quiet[0] = 0 if worker.busy() else quiet[0] + 1
        if quiet[0] > patience:
            loop.quit()

    timer.timeout.connect(turn)
    timer.start()
    loop.exec()


def timed(window, label, target, action):
    beats, heart, cpu = [time.perf_counter()], QTimer(interval=2), time.thread_time()
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    action()
    window.repaint()
    done, cpu = time.perf_counter() - beats[0], time.thread_time() - cpu
    settle(100)
    heart.stop()
    stall = max(later - earlier for earlier, later in pairwise(beats))
    aim = f"   target {target} s" if target else ""
    print(f"{label:<34}done {done:5.3f} s ({cpu:5.3f} s CPU)   stall {stall:5.3f} s{aim}")


def import_bank(window, path):
    start, cpu = time.perf_counter(), time.process_time()
    import_files(window, window.document, [path])
    dialog = window.findChild(ImportDialog)
    settle()
    dialog.boxes["D"].buttons[1.7].click()
    settle()
    dialog.go.click()
    window.repaint()
    spent = f"{time.perf_counter() - start:5.3f} s ({time.process_time() - cpu:5.3f} s CPU)"
    print(f"{'Open, answer D and import':<34}done {spent}   target 2 s")
    settle(100)


def main(folder):
    application = QApplication([])
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    gc.disable()  # as in the application
    theme.apply(application)
    rng, window = np.random.default_rng(1), MainWindow()
    write_items(folder / "items.csv", rng)
    window.show()
    window.files.new()
    settle()
    import_bank(window, folder / "items.csv")
    tab = window.workspace.show_tab("Item Bank")
    editor, undo = tab.editor, window.document.undo_stack
    column = [column.name for column in editor.sheet.columns].index

    def show(query):
        tab.filter.setText(query)
        tab.filter.entered.emit()

    for name in ("Id", "strand", "b"):
        timed(
            window,
            f"Sort by {name}",
            0.2,
            lambda name=name: editor.horizontalHeader().sectionClicked.emit(column(name)),
        )
    for query in ("strand 2", "b > 0; grade = 5", ""):
        timed(window, f'Filter "{query}", sorted', 0.2, lambda query=query: show(query))
    for rows, columns in ((5000, 2), (10_000, 1)):
        block = rng.uniform(0.5, 2, (rows, columns)).round(3).tolist()
        application.clipboard().setText("\n".join("\t".join(map(str, row)) for row in block))
        editor.go_to(100, column("a"))
        timed(window, f"Paste {rows:,} x {columns}", 0.2, editor.paste)
    editor.go_to(5, column("a"))
    for number, view in enumerate(("Selected items", "Pool")):
        tab.views.choose(view)
        settle()
        index = editor.sheet.index(5 + number, column("a"))
        timed(window, f"Edit a cell ({view})", 0.1, lambda index=index: editor.sheet.setData(index, "1.5"))
        timed(window, f"Undo it ({view})", 0.1, undo.undo)
    tab.views.choose("Selected items")
    timed(window, "Edit an id", 0.1, lambda: editor.sheet.setData(editor.sheet.index(7, column("Id")), "X"))
    for label, action in (("Add an item", editor.add_item), ("Delete it", editor.delete_items), ("Undo", undo.undo)):
        timed(window, label, 0.1, action)
    timed(window, "Select all", None, editor.selectAll)
    timed(window, "Copy all", None, editor.copy)
    editor.select_block(range(len(editor.sheet.rows)), range(column("D"), column("D") + 1))
    timed(window, "Fill a whole column down", None, editor.fill_down)
    application.clipboard().clear()
    window.document.mark_saved(None, "")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
