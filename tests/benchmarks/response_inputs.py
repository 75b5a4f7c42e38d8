"""Large files of responses for bench_import, each with a recipe that runs every analysis of responses on it."""

import json

import numpy as np
import pandas as pd

from engine.importing.export import export_bank
from engine.irt.bank import Bank
from tests import students
from tests.vendor_scores import CUTS, LEVELS, by_table
from tests.vendor_tables import table, thetas

ITEMS = students.mixed_form(count=60)
LAYOUTS = ("wide", "strings", "long")
_MOST_IN_LONG_FILE = 160_000  # students, whose 9,600,000 rows are near the limit


def write_responses(folder, count, layouts=LAYOUTS):
    """Write each layout's LAYOUT.csv and LAYOUT.json. One response in a hundred is left blank."""
    rng = np.random.default_rng(1)
    scores = students.respond(rng, ITEMS, rng.normal(size=count))
    scores[rng.random(scores.shape) < 0.01] = -1
    people = by_table(ITEMS, scores).assign(gender=rng.choice(["F", "M"], count))
    people.insert(0, "Student ID", [f"S{number:06}" for number in range(count)])
    export_bank(Bank(tuple(ITEMS)), folder / "items.csv")
    pd.DataFrame(table(thetas(ITEMS)), columns=["raw", "scale"]).to_csv(folder / "table.csv", index=False)
    characters = np.where(scores < 0, ord("."), scores + ord("0")).astype(np.uint8)
    runs = [run.decode() for run in characters.view(f"S{len(ITEMS)}").ravel()]
    heading, *rows = people.to_csv(index=False).splitlines()
    ids = [item.id for item in ITEMS]
    for layout in layouts:
        with (folder / f"{layout}.csv").open("w") as file:
            if layout == "wide":
                file.write(f"{heading},{','.join(ids)}\n")
                file.writelines(
                    f"{row},{','.join(run).replace('.', '')}\n" for row, run in zip(rows, runs, strict=True)
                )
            elif layout == "strings":
                file.write(f"{heading},responses\n")
                file.writelines(f"{row},{run}\n" for row, run in zip(rows, runs, strict=True))
            else:
                people = people[:_MOST_IN_LONG_FILE]
                people.to_csv(folder / "scores.csv", index=False)
                file.write("Student ID,gender,item,score\n")
                for student, gender, run in zip(people["Student ID"], people["gender"], runs, strict=False):
                    pairs = zip(ids, run, strict=True)
                    file.write("".join([f"{student},{gender},{id_},{score.strip('.')}\n" for id_, score in pairs]))
        (folder / f"{layout}.json").write_text(json.dumps(_recipe(layout)))


def _recipe(layout):
    named = {"name": "all", "responses": f"{layout}.csv"}
    study = {"name": "post hoc", "estimators": ["EAP"], "stops": [{"rule": "length", "items": 20}]}
    test = {
        "name": "Test",
        "bank": {"file": "items.csv"},
        "scale": {"table": "table.csv"},
        "cuts": {"metric": "scale", "values": CUTS, "levels": LEVELS},
        "classifications": [{**named, "method": "guo", "groups": ["gender"]}],
        "item_analyses": [{**named, "dif": {"column": "gender"}}],
        "reliabilities": [{**named, "groups": ["gender"]}],
        "simulations": [{**study, "simulees": {"responses": named["responses"]}}],
        "score_checks": [{**named, **({"scores": "scores.csv"} if layout == "long" else {})}],
    }
    return {"format": 1, "tests": [test]}
