"""An audit of 100,000 tests of 40 items by `cutline run`, from CSV files: python -m tests.benchmarks.bench_audit

The target is 10 s and 1 GB. Beside it is the time that pandas takes just to read the records and count their items.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests import vendor_records

DISTINCT, COPIES, LENGTH, POOL = 2000, 50, 40, 600


def write_files(folder):
    """Each of some thousands of tests is recorded under many ids, which saves an audit nothing."""
    rng = np.random.default_rng(1)
    vendor = vendor_records.Vendor.testing(rng, vendor_records.pool(rng, POOL), DISTINCT, LENGTH)
    blueprint = vendor_records.blueprint_table(LENGTH // vendor_records.CLAIMS)
    files = {"pool": vendor_records.pool_table(vendor.items), "blueprint": blueprint.assign(UB=blueprint["LB"] + 1)}
    for name, table in {"records": vendor.records(), "scores": vendor.scores()}.items():
        files[name] = pd.concat([table.assign(SID=table["SID"] + f"-{copy:02}") for copy in range(COPIES)])
    files["true"] = pd.DataFrame({"theta": np.tile(vendor.true, COPIES)})
    for name, table in files.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    audit = {"name": "Audit", **{name: f"{name}.csv" for name in ("records", "scores", "true", "blueprint")}}
    test = {"name": "Test", "bank": {"file": "pool.csv", "D": 1.7}, "cuts": {"values": [-1, 0, 1]}, "audits": [audit]}
    (folder / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))


def measure(label, *arguments):
    started, process = time.perf_counter(), subprocess.Popen([sys.executable, *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds, processor = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{label}: {seconds:.1f} s, {processor:.1f} s of processor time, {usage.ru_maxrss / 1000:.0f} MB")


def main(folder):
    # In a process of its own, or the measured ones would start with its memory.
    subprocess.run([sys.executable, "-m", __spec__.name, str(folder)], check=True)
    measure("Cutline, the whole audit", "main.py", "run", folder / "recipe.json", "--out", folder / "out")
    count = f"import pandas; pandas.read_csv({str(folder / 'records.csv')!r}).ItemID.value_counts()"
    measure("pandas, exposure alone", "-c", count)
    figures = pd.read_csv(folder / "out" / "audits.csv").set_index("stat")["value"]
    assert figures[["tests", "on_blueprint", "score_differs"]].tolist() == [DISTINCT * COPIES, 1, 0]


if __name__ == "__main__":
    if sys.argv[1:]:
        write_files(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
