"""Import speed and memory beside their targets: python -m tests.benchmarks.bench_import [tables|responses]

`responses` reads, analyses and saves 400,000 students' responses to 60 items, each time in a process of its own. It
needs Linux, and takes about four minutes.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from engine.importing.banks import load_bank
from engine.importing.export import export_bank
from engine.importing.table import read_table
from tests.benchmarks.response_inputs import write_responses

STUDENTS, MOST_MB = 400_000, 500
_WAYS = {
    "cutline run": "from main import main; assert not main(['run', recipe, '--out', out, '--save', saved])",
    "Python": "import cutline; cutline.run(recipe)",
    "the window": "from tests.benchmarks.response_window import use; use(recipe, out)",
}
_SCRIPT = """
import sys
recipe, out = sys.argv[1:]
saved = out + "/p.cutline"
{}
print(open("/proc/self/status").read())
"""
ITEMS = 50_000


def timed(label, target, action):
    start = time.process_time()
    result = action()
    print(f"{label:<40}{time.process_time() - start:6.2f} s CPU" + (f"   target {target} s" if target else ""))
    return result


def write_items(path, rng, count=ITEMS):
    with path.open("w") as file:
        file.write("id,model,a,b,c,b1,b2,b3,grade,strand\n")
        for n, (a, b) in enumerate(zip(rng.lognormal(0, 0.3, count), rng.normal(size=count), strict=True)):
            rest = f"3PL,{a:.5f},{b:.5f},0.2,,," if n % 5 else f"GPCM,{a:.5f},,,{b - 1:.5f},{b:.5f},{b + 1:.5f}"
            file.write(f"{n:06},{rest},{3 + n % 6},Strand {n % 4}\n")


def write_students(path, count, rng):
    with path.open("w") as file:
        file.write("id,theta,se,gender,district\n")
        for n, theta in enumerate(rng.normal(size=count).tolist()):
            file.write(f"{n},{theta:.4f},{0.3 + abs(theta) / 10:.4f},{'FM'[n % 2]},District {n % 90}\n")


def read_students(path):
    table = read_table(path, columns=["theta", "se", "gender"])
    return table.numbers("theta"), table.numbers("se"), table.text("gender")


def responses(folder):
    write_responses(folder, STUDENTS)
    for layout, way in [*(("wide", way) for way in _WAYS), ("strings", "cutline run"), ("long", "cutline run")]:
        command = [sys.executable, "-c", _SCRIPT.format(_WAYS[way]), folder / f"{layout}.json", folder]
        before = sum(os.times()[2:4])
        status = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        peak = int(status.partition("VmHWM:")[2].partition("kB")[0]) * 1024 / 1e6
        seconds, label = sum(os.times()[2:4]) - before, f"Responses, {layout}, by {way}"
        print(f"{label:<40}{seconds:6.1f} s CPU {peak:5.0f} MB   target {MOST_MB} MB", flush=True)


def tables(folder):
    rng = np.random.default_rng(1)
    items, book, students = folder / "items.csv", folder / "items.xlsx", folder / "students.csv"
    write_items(items, rng)
    bank = timed("50,000 items from CSV", 2, lambda: load_bank(items, D=1.7))
    timed("50,000 items to CSV", None, lambda: export_bank(bank, items))
    timed("50,000 items to xlsx", None, lambda: export_bank(bank, book))
    timed("50,000 items from xlsx", 2, lambda: load_bank(book))
    for count, target in ((100_000, 0.1), (2_000_000, None)):
        write_students(students, count, rng)
        timed(f"{count:,} students", target, lambda: read_students(students))
    tracemalloc.start()
    read_students(students)
    print(f"{'2,000,000 students, peak memory':<40}{tracemalloc.get_traced_memory()[1] / 1e6:6.0f} MB   target 1000 MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for part in (tables, responses):
            if sys.argv[1:] in ([], [part.__name__]):
                part(Path(name))
