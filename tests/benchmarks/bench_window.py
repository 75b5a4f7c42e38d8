"""Every feature through the window, the command line and Python, and then the slowest actions and longest stalls.

Run from the repository's root: python -m tests.benchmarks.bench_window [SIZE] [--only PART ...] [--keep FOLDER]

window_inputs says what each part works on at size 1, for which the targets are. window_timing explains the columns.
The window, each command and each script start in a process of their own, as they do for a user.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import window_inputs
from tests.benchmarks.window_timing import HEADINGS, Timing

# For each part, what writes its files, and the one of them that the command line and Python are given.
PARTS = {
    "project": (window_inputs.large_project, "large.cutline"),
    "bank": (window_inputs.item_file, "items.csv"),
    "state": (window_inputs.delivery, "recipe.json"),
    "checks": (window_inputs.vendor_checks, "checks/recipe.json"),
    "designs": (window_inputs.three_designs, "recipe.json"),
}
WAYS = ("window", "command", "python")
_WORST = 10


def in_window(part, inputs, scratch):
    words = [sys.executable, "-m", "tests.benchmarks.window_actions", part, inputs, scratch, str(time.time())]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        yield from map(Timing.read, process.stdout)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)


def by_command(part, file, scratch):
    if part == "bank":
        yield process("cutline --help", "main.py", "--help")
        yield process("cutline bank", "main.py", "bank", file, "--D", "1.7")
    else:
        yield process("cutline run", "main.py", "run", file, "--out", scratch)
    if part in ("state", "checks"):
        yield process("  with a report", "main.py", "run", file, "--out", scratch, "--report", scratch / "report.docx")


def from_python(part, file):
    call = f"read_bank({os.fspath(file)!r}, D=1.7)" if part == "bank" else f"run({os.fspath(file)!r})"
    yield process(f"import cutline; cutline.{call.partition('(')[0]}", "-c", f"import cutline; cutline.{call}")


def process(what, *words):
    start, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, *words], check=True, stdout=subprocess.DEVNULL)
    used = sum(os.times()[2:4]) - sum(before[2:4])  # Windows does not count a child's time
    return Timing(what, time.perf_counter() - start, used)


def compile_modules(folder):
    """An installed program has its bytecode, which a development environment may lack."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = os.fspath(folder / "bytecode")
    modules = "tests.benchmarks.window_actions, ui.workspace, engine.project.files.recipe, engine.report.writers.pdf"
    subprocess.run([sys.executable, "-c", f"import {modules}, scipy.optimize, scipy.interpolate"], check=True)


def timings_of(part, ways, size, folder):
    write, main_file = PARTS[part]
    inputs = folder / f"{part}-{size}"
    if not inputs.exists():
        inputs.mkdir()
        write(inputs, size)
    with tempfile.TemporaryDirectory() as scratch:
        if "window" in ways:
            yield from in_window(part, inputs, scratch)
        if "command" in ways:
            yield from by_command(part, inputs / main_file, Path(scratch))
        if "python" in ways:
            yield from from_python(part, inputs / main_file)


def main(size, only, folder):
    compile_modules(folder)
    found = []
    for part in [each for each in PARTS if each in only] or PARTS:
        print(f"\n{part}\n{HEADINGS}")
        for timing in timings_of(part, [each for each in WAYS if each in only] or WAYS, size, folder):
            print(timing.line(), flush=True)
            found.append(timing._replace(what=f"{part}: {timing.what.strip()}"))
    for title, figure in (("The slowest actions", "seconds"), ("The longest stalls", "stall")):
        worst = sorted(found, key=lambda timing: getattr(timing, figure), reverse=True)[:_WORST]
        print(f"\n{title}, of {len(found)} actions", HEADINGS, *(timing.line() for timing in worst), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("size", nargs="?", type=int, default=1)
    parser.add_argument("--only", nargs="+", default=[], choices=[*PARTS, *WAYS], help="the parts and ways to time")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the inputs for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        main(options.size, options.only, options.keep or Path(name))
