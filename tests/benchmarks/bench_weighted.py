"""Vendors' selection rules beside their target: python -m tests.benchmarks.bench_weighted [SIMULEES]

It runs the consortium's recipe from CUTLINE_TEST_DATA, or else the reading example, as the command line does. So a time
includes start-up, the burn-in of the exposure ceiling and the second tests. Shadow tests are timed beside them.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import resources
from engine.cat.weighted.settings import WEIGHTED_RULES

TARGET_SECONDS = 10  # for 5,000 simulees


def measure(source, folder, **changes):
    recipe = json.loads((source / "recipe.json").read_text())
    bank, (study,) = recipe["tests"][0]["bank"], recipe["tests"][0]["simulations"]
    bank |= {"file": str(source / bank["file"]), "with": [str(source / name) for name in bank.get("with", ())]}
    study |= changes
    (folder / "recipe.json").write_text(json.dumps(recipe))
    command = [sys.executable, resources.ROOT.parent / "main.py", "run", folder / "recipe.json", "--out", folder]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    whole, precision = pd.read_csv(folder / "cat_blueprint.csv").iloc[-1], pd.read_csv(folder / "cat_precision.csv")
    return seconds, whole["share"], precision["rmse"].iloc[0]


def main(count):
    if data := os.environ.get("CUTLINE_TEST_DATA"):
        source, blueprint = Path(data, "examples", "consortium").resolve(), "blueprint-table.csv"
    else:
        source, blueprint = resources.ROOT / "examples" / "reading", "constraints.csv"
    print(f"{source.name}, {count:,} simulees. The target for 5,000 under a weighted rule is {TARGET_SECONDS} s.")
    with tempfile.TemporaryDirectory() as folder:
        for selection in (*WEIGHTED_RULES, "information"):
            changes = {"selection": selection, "simulees": {"count": count}, "blueprint": str(source / blueprint)}
            seconds, share, rmse = measure(source, Path(folder), **changes)
            print(f"  {selection:<14}{seconds:6.1f} s{share:8.1%} on blueprint   RMSE {rmse:.3f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
