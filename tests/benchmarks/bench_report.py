"""Reports, beside their targets: python -m tests.benchmarks.bench_report [speed] [examples] [memory]

`speed` times a state's report in each format. `examples` takes each example from its recipe to all three reports.
`memory` needs Linux, and gives the peaks of a report of 40 tests. Cutline makes a report in its own process alone.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from engine.analyses.classification.settings import Lee, Rudner
from engine.analyses.results import Results
from engine.classification.settings import Cuts
from engine.irt.scales import LinearScale
from engine.progress import Cancelled, Progress
from engine.project.files.archive import save_project
from engine.project.files.recipe import load_recipe
from engine.report.export import export_report, preview_report, run_reported
from engine.report.writers import FORMATS, figures
from engine.report.writers.pdf import page_picture
from resources import EXAMPLES, ROOT
from tests.analyses import project_of
from tests.benchmarks import bench_classification
from tests.benchmarks.bench_classification import PEAK, seconds, show
from tests.students import CUTS, make, mixed_form


def state_project(students=100_000):
    """Fourteen tests of 60 items, each with 12 student groups, by Rudner's and Lee's methods."""
    tests = []
    for seed in range(14):
        items = mixed_form(seed, 60)
        test = make(
            items,
            population=bench_classification.students(seed, items, students),
            scale=LinearScale(slope=40, intercept=500, lowest=300, highest=700),
        )
        cuts = Cuts(values=CUTS, levels=("Below Basic", "Basic", "Proficient", "Advanced"))
        test = test.edited(name=f"Grade {3 + seed % 7} {('Mathematics', 'Reading')[seed // 7]}", cuts=cuts)
        rudner = Rudner(name="Rudner", se="file", true_scores="latent")
        tests.append((test, rudner, Lee(name="Lee", true_scores="latent")))
    return project_of(*tests)


def slowest_cancel(project, results, path, whole):
    """Cancelled at points throughout an export that takes `whole` seconds."""

    def export(progress):
        with suppress(Cancelled):
            export_report(project, results, path, progress)

    waits = []
    for share in (0.05, 0.3, 0.6, 0.75, 0.9):
        figures._recent.clear()
        progress = Progress()
        thread = threading.Thread(target=export, args=[progress])
        thread.start()
        time.sleep(share * whole)
        progress.cancel()
        start = time.perf_counter()
        thread.join()
        waits.append(time.perf_counter() - start)
    return max(waits)


def first_page(project, results):
    page_picture(preview_report(project, results, Progress(), appendices=False).pages[0], 110)


def speed(folder):
    project, results = state_project(), Results()
    show("Computing 14 tests x 100,000 students", f"{seconds(run_reported, project, results, Progress()):.1f} s")
    taken = {}
    for suffix, name in FORMATS.items():
        figures._recent.clear()
        taken[suffix] = seconds(export_report, project, results, folder / f"report{suffix}", Progress())
        show(f"The full report: {name}, processor time", f"{taken[suffix]:.1f} s", "10 s")
    figures._recent.clear()
    for when in ("first", "after a change of title"):
        project = project.edited(report=project.report.edited(title=when))
        show(f"Its preview, {when}: the first page", f"{seconds(first_page, project, results):.1f} s")
        show("  and then all pages", f"{seconds(preview_report, project, results, Progress()):.1f} s")
    for suffix, name in FORMATS.items():
        wait = slowest_cancel(project, results, folder / f"report{suffix}", taken[suffix])
        show(f"The slowest Cancel: {name}, by the clock", f"{wait:.2f} s", "0.5 s")


def cutline_run(file, folder, suffixes):
    """The processor seconds and peak megabytes of a whole `cutline run` that writes these reports."""
    reports = [word for suffix in suffixes for word in ("--report", folder / f"report{suffix}")]
    command = [sys.executable, "-c", PEAK, "run", file, "--out", folder, *reports]
    before = sum(os.times()[2:4])
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return sum(os.times()[2:4]) - before, int(said.split()[-1]) * 1024 / 1e6


def examples(folder):
    for example in EXAMPLES:
        used, _ = cutline_run(example.recipe, folder, FORMATS)
        show(f"{example.title}: from recipe to three reports, processor time", f"{used:.1f} s", "15 s")


def forty_tests():
    """The state example's tests, and copies of them with other cuts, since equal tables would share their memory."""
    project = load_recipe(ROOT / "examples" / "state" / "recipe.json")
    originals = project.tests
    for k in range(len(originals), 40):
        year, place = divmod(k, len(originals))
        name = f"{originals[place].name} {2020 + year}"
        project = project.with_duplicate(originals[place], name)
        copy = next(test for test in project.tests if test.name == name)
        project = project.with_test(copy.edited(cuts=copy.cuts.edited(values=[v + 4 * year for v in copy.cuts.values])))
    return project


def memory(folder):
    project, file = forty_tests(), folder / "forty.cutline"
    for preset in ("summary", "classification", "full"):
        save_project(file, project.edited(report=project.report.edited(preset=preset)), Results())
        for suffix in FORMATS if preset == "full" else [".pdf"]:
            used, peak = cutline_run(file, folder, [suffix])
            what = f"40 tests, {preset}: {FORMATS[suffix]} by cutline run, in {used:.0f} s"
            show(what, f"{peak:.0f} MB", "500 MB" if suffix == ".pdf" else "")
    subprocess.run([sys.executable, "-m", "tests.benchmarks.report_window", file], check=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, examples, memory)}
    with tempfile.TemporaryDirectory() as name:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](Path(name))
