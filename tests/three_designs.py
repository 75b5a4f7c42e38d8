"""Write the example "Paper, multistage or adaptive": python -m tests.three_designs

The pool is drawn at random. The paper form and the modules are assembled from it under one blueprint.
"""

import json

import numpy as np
import pandas as pd

from engine.analyses.multistage.assembling import assembled
from engine.analyses.multistage.settings import PanelAssembly
from engine.progress import Progress
from engine.project.files.recipe import load_recipe
from resources import ROOT

FOLDER = ROOT / "examples" / "three-designs"
STRANDS = ("Number", "Algebra", "Geometry", "Data")
POOL = 240
BLUEPRINT = {"rules": [{"kind": "amount", "each": "Strand", "minimum": 8, "maximum": 10}]}
TEST = {
    "name": "Grade 7 mathematics",
    "description": "Three designs of 36 items, from one synthetic pool and under one blueprint.",
    "bank": {"file": "pool.csv", "D": 1},
    "scale": {"slope": 40, "intercept": 500, "lowest": 360, "highest": 640},
    "cuts": {"metric": "scale", "values": [455, 505, 555], "levels": ["Below", "Basic", "Proficient", "Advanced"]},
}


def write_recipe(**values):
    recipe = {"format": 1, "tests": [{**TEST, **values}]}
    (FOLDER / "recipe.json").write_text(json.dumps(recipe, indent=2) + "\n")


def main():
    rng = np.random.default_rng(7)
    pool = {
        "id": [f"M{k:03}" for k in range(1, POOL + 1)],
        "model": "3PL",
        "a": rng.lognormal(0.25, 0.25, POOL),
        "b": rng.normal(0, 1.1, POOL),
        "c": rng.uniform(0.1, 0.22, POOL),
        "Strand": np.resize(STRANDS, POOL),
    }
    pd.DataFrame(pool).round(3).to_csv(FOLDER / "pool.csv", index=False, lineterminator="\n")
    write_recipe()
    (test,) = load_recipe(FOLDER / "recipe.json").tests
    plan = {"shape": "1-3-3", "items": [12], "blueprint": BLUEPRINT}
    (form,), modules = (
        assembled(test, PanelAssembly(**each), Progress()) for each in ({**plan, "shape": "1", "items": [36]}, plan)
    )
    rows = [(module.stage, module.name, id_) for module in modules for id_ in module.items]
    pd.DataFrame(rows, columns=["stage", "module", "id"]).to_csv(
        FOLDER / "modules.csv", index=False, lineterminator="\n"
    )
    adaptive = {
        "name": "Adaptive",
        "simulees": {"count": 2000},
        "estimators": ["EAP"],
        "stops": [{"rule": "length", "items": 36}],
        "blueprint": BLUEPRINT,
    }
    write_recipe(
        forms={"A": form.items},
        classifications=[{"name": "Paper"}],
        panels=[{"name": "Panel", "modules": "modules.csv", "scoring": "eap", "assembly": plan}],
        simulations=[adaptive],
        comparisons=[
            {
                "name": "Three designs",
                "simulees": 8000,
                "designs": [{"form": "A"}, {"panel": "Panel"}, {"simulation": "Adaptive"}],
            }
        ],
    )


if __name__ == "__main__":
    main()
