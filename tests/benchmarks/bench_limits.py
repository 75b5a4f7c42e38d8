"""Runs `cutline run` on input just past, and just within, each limit of docs/limits.md, in 4 GB of address space.

    python -m tests.benchmarks.bench_limits [WORD]

Times are processor seconds beyond start-up. It needs Linux and about 1 GB of free disk.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from engine.cat import settings as cat
from engine.cat.blueprint.settings import MAX_RULES
from engine.classification.settings import MAX_CUTS, MAX_SE_POINTS
from engine.importing import document, table
from engine.irt.bank import MAX_ITEMS, MAX_STEPS
from engine.irt.scales import MAX_CONVERSION_ROWS
from engine.irt.summed import MAX_POINTS
from engine.project import model
from engine.project.files import archive

MAIN = Path(__file__).parents[2] / "main.py"
CAP = 4 * 2**30
RUDNER = {"name": "r", "se": [[0, 0.3]]}
STUDY = {"name": "s", "simulees": {"count": 200}, "estimators": ["EAP"], "stops": [{"rule": "length", "items": 5}]}


def write(name, heading, rows):
    with Path(name).open("w") as file:
        file.write(heading + "\n")
        file.writelines(row + "\n" for row in rows)
    return name


def bank(count=30, steps=0, padding=0):
    parameters = ",".join(f"step{k + 1}" for k in range(steps)) or "b"
    rows = (
        f"i{k},{'GPCM' if steps else '2PL'},{0.6 + k % 97 / 150:.3f},{'x' * padding},"
        + ",".join(f"{k % 101 / 25 - 2 + j / 20:.2f}" for j in range(steps or 1))
        for k in range(count)
    )
    return {"file": write("items.csv", f"id,model,a,note,{parameters}", rows), "D": 1}


def recipe(tests=1, **settings):
    test = {"cuts": {"values": [0]}, "population": {"mean": 0, "sd": 1}, "classifications": [RUDNER], **settings}
    listed = [{"name": f"t{k}", **test} for k in range(tests)]
    Path("recipe.json").write_text(json.dumps({"format": 1, "tests": listed}))
    return "recipe.json"


def students(count, columns=0, padding=0):
    extra = "".join(f",c{k}" for k in range(columns))
    rows = (f"{k * 7919 % 4001 / 1000 - 2:.3f},0.3,{'AB'[k % 2]},{'x' * padding}{',1' * columns}" for k in range(count))
    population = {"file": write("students.csv", f"theta,se,sex,note{extra}", rows), "groups": ["sex"]}
    return recipe(population=population, classifications=[{"name": "r", "se": "file", "true_scores": "latent"}])


def responses(cells, items=60):
    patterns = [",".join("01"[k * 37 % items < score] for k in range(items)) for score in range(5, items - 5)]
    rows = (patterns[k % len(patterns)] for k in range(-(-cells // items)))
    file = write("responses.csv", ",".join(f"i{k}" for k in range(items)), rows)
    return recipe(bank=bank(items), classifications=[{"name": "g", "method": "guo", "responses": file}])


def study(items=30, steps=0, **settings):
    return recipe(bank=bank(items, steps), simulations=[{**STUDY, **settings}])


def rules(count):
    rows = (f"Number,Item,ID == 'i{k % 30}',0,1" for k in range(count))
    return study(blueprint=write("rules.csv", "TYPE,WHAT,CONDITION,LB,UB", rows))


def conversion(count):
    file = write("conversion.csv", "raw,scale", (f"{30 * k / (count - 1):.8f},{k}" for k in range(count)))
    return recipe(bank=bank(), scale={"table": file})


def unpacking(size):
    with (
        zipfile.ZipFile("p.cutline", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
        file.open("x", "w") as member,
    ):
        for _ in range(size // 10**7 + 1):
            member.write(bytes(10**7))
    return "p.cutline"


def spread(count):
    return [4 * k / count - 2 for k in range(count)]


# By name: the limit, and what makes an input of a given size.
CASES = {
    "Tests": (model.MAX_TESTS, recipe),
    "Analyses": (model.MAX_ANALYSES, lambda n: recipe(classifications=[{**RUDNER, "name": f"{k}"} for k in range(n)])),
    "Forms": (model.MAX_FORMS, lambda n: recipe(bank=bank(), forms={f"{k}": ["i1", "i2"] for k in range(n)})),
    "Items, classified": (MAX_ITEMS, lambda n: recipe(bank=bank(n), classifications=[{"name": "r"}])),
    "Items, simulated": (MAX_ITEMS, study),
    "Steps": (MAX_STEPS, partial(study, 300)),
    "Points": (MAX_POINTS, lambda n: recipe(bank=bank(n), classifications=[{"name": "l", "method": "lee"}])),
    "Cuts": (MAX_CUTS, lambda n: recipe(cuts={"values": spread(n)})),
    "Typed SEs": (MAX_SE_POINTS, lambda n: recipe(classifications=[{**RUDNER, "se": [[x, 1] for x in spread(n)]}])),
    "Conversion rows": (MAX_CONVERSION_ROWS, conversion),
    "Students": (table.MAX_ROWS, students),
    "Columns": (table.MAX_COLUMNS, lambda n: students(500, n - 4)),
    "Response cells": (table.MAX_CELLS, responses),
    "File size": (document.MAX_BYTES // 10**6, lambda n: students(1000 * n - 300, padding=987)),
    "Item file size": (document.MAX_SMALL_BYTES // 10**6, lambda n: recipe(bank=bank(100 * n - 50, padding=9980))),
    "Simulees": (cat.MAX_SIMULEES, lambda n: study(simulees={"count": n})),
    "Grid points": (cat.MAX_GRID_POINTS, lambda n: study(simulees={"grid": [-3, 3, n], "replications": 5})),
    "Test length": (cat.MAX_LENGTH, lambda n: study(1000, stops=[{"rule": "length", "items": n}])),
    "Blueprint rules": (MAX_RULES, rules),
}


def run(file):
    """The exit status, processor seconds, peak MB and the last line of any message."""
    command = [sys.executable, MAIN, "run", file, "--out", "out", "--save", "out/p.cutline"]
    capped = partial(resource.setrlimit, resource.RLIMIT_AS, (CAP, CAP))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, preexec_fn=capped) as child:
        said = child.stderr.read().decode().strip().rpartition("\n")[2]
        _, status, used = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, said


def show(name, side, file, start_up):
    status, seconds, peak, said = run(file)
    met = status == 0 if side == "within" else status == 2 and seconds - start_up < 2
    target = "handled" if side == "within" else "refused in 2 s"
    figures = f"{max(seconds - start_up, 0):5.1f} s {peak:5.0f} MB"
    print(f"{name:18} {side:6} {figures}  target: {target:14} {'' if met else 'MISSED'} {said[-110:]}", flush=True)


if __name__ == "__main__":
    word = "".join(sys.argv[1:2])
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        start_up = min(run("missing.json")[1] for _ in range(2))  # the first may compile
        for name, (limit, make) in CASES.items():
            if word in name:
                show(name, "past", make(limit + 1), start_up)
                show(name, "within", make(limit), start_up)
        if word in "Unpacked size":
            show("Unpacked size", "past", unpacking(archive.MAX_UNPACKED_BYTES), start_up)
