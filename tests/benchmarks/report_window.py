"""The window's peak memory while it previews and exports the report of a project. bench_report runs this."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path


def main(file, folder):
    from tests.benchmarks.window_timing import answer, enter, measure, pause, press, started

    def step(what, action):
        measure(action)
        peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
        print(f"{f'In the window, after {what}':<72}{peak:>7.0f} MB   500 MB", flush=True)

    window = started(folder, headings=False)
    step("opening it", lambda: window.files.open(file))
    step("its preview", lambda: window.workspace.show_tab("Report"))
    bar = window.workspace.show_tab("Report").preview.pages.verticalScrollBar()
    for tenth in (*range(9, 0, -1), 0):
        measure(partial(bar.setValue, bar.maximum() * tenth // 10), pause(0.3))
    step("looking through its pages", lambda: None)
    step("the preview under another title", lambda: enter("Title", "Another title"))
    answer("ask_save_path", folder / "report.pdf")
    step("its PDF", lambda: press("PDF…"))
    assert (folder / "report.pdf").exists()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]), Path(name))
    os._exit(0)  # the window has unsaved changes, and workers of its own
