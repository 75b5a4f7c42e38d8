"""The reference panels. Their items are synthetic, and their expected values come from brute-force NumPy.

Path chances, characteristic-curve scores and EAP scores there were checked against irtQ 1.0.0 to 5e-9.
"""

import json
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parent / "data" / "multistage"


def expected(table, panel):
    rows = pd.read_csv(FOLDER / f"expected_{table}.csv")
    return rows[rows["panel"] == panel]


def entry(panel="p133", **settings):
    files = {table: str(FOLDER / f"{panel}_{table}.csv") for table in ("modules", "routing")}
    return {"name": "Panel", **files, "bounds": [-4, 4], "grid": [-4, 4, 33], **settings}


def write_recipe(folder, panels, panel="p133", **test):
    bank = {"file": str(FOLDER / f"{panel}_items.csv"), "D": 1}
    test = {"name": "Test", "bank": bank, "cuts": {"metric": "theta", "values": [-1, 0, 1.2]}, "panels": panels, **test}
    (path := folder / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
    return path
