"""Evaluating a 1-3-3 panel, and dragging one of its routing cuts in the window.

The panel is the reference one, of 72 items, for which irtQ's `reval_mst` takes 1.2 s or more. A first evaluation has
nothing tabulated, and gives every table. On a busy machine, read the processor times.

Run from the repository's root: python -m tests.benchmarks.bench_multistage
"""

import gc
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from engine.analyses.multistage import prepared
from engine.analyses.multistage.run import evaluate
from engine.analyses.results import Results
from engine.project.files.recipe import load_recipe
from tests.benchmarks.bench_classification import show
from tests.benchmarks.bench_drag import drag, settle
from tests.panels import entry, write_recipe
from ui import theme
from ui.main_window import MainWindow


def milliseconds(test, panel, *, first):
    times = []
    for _ in range(21):
        if first:
            for cache in (prepared._usable, prepared._together, prepared._tabulated):
                cache.cache_clear()
        start = time.process_time()
        evaluate(test, panel)
        times.append(time.process_time() - start)
    return f"{1000 * np.median(times):.1f} ms"


def main():
    with tempfile.TemporaryDirectory() as folder:
        project = load_recipe(write_recipe(Path(folder), [entry()]))
    (test,), (panel,) = project.tests, project.analyses
    for scoring in ("tcc", "eap", "eap_routed"):
        show(
            f"First evaluation, {scoring} (target 15 ms)", milliseconds(test, panel.edited(scoring=scoring), first=True)
        )
    show("After a change of routing", milliseconds(test, panel, first=False))

    application = QApplication([])
    application.setOrganizationName("Cutline benchmarks")
    theme.apply(application)
    gc.disable()
    window = MainWindow()
    window.resize(1366, 728)
    window.show()
    # On theta a cut moves with every pixel, where a raw cut would rest between whole scores.
    on_theta = panel.edited(route_by="theta", modules=[module.edited(cuts=()) for module in panel.modules])
    window.document.replace(project.with_analysis(on_theta), Results(), None, "Benchmark")
    page = window.workspace.show_tab("Multistage test")
    settle()
    rate, cost = drag(page, table=0)
    show("Dragging a cut (target 30 frames a second)", f"{rate:.0f}, at {1000 * cost:.1f} ms a frame")
    window.document.mark_saved(None, "")
    window.close()


if __name__ == "__main__":
    main()
