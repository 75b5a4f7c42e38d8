"""The files that bench_window works on. Each function fills an empty folder, and `size` multiplies what is in it."""

import json
import shutil

import numpy as np
import pandas as pd

from engine.analyses.classification.settings import DefaultMethod, Lee
from engine.analyses.results import Results
from engine.analyses.simulation.settings import Simulation
from engine.cat.settings import DrawnSimulees, LengthStop
from engine.irt.scales import LinearScale
from engine.project.files.archive import save_project
from resources import example
from tests import state_checks, state_example
from tests.analyses import project_of
from tests.benchmarks.bench_classification import students
from tests.benchmarks.bench_import import write_items, write_students
from tests.state_programme import programme
from tests.students import make, mixed_form


def large_project(folder, size):
    """14 tests of 2,000 items and 100,000 students, by two methods. The first also has a small simulation."""
    tests = []
    for seed in range(14):
        items = mixed_form(seed, 2000 * size)
        form = items[:: len(items) // 60][:60]
        test = make(
            items,
            forms={"Spring": tuple(item.id for item in form)},
            population=students(seed, form, 100_000 * size),
            scale=LinearScale(slope=40, intercept=500, lowest=300, highest=700),
        )
        analyses = DefaultMethod(name="Default", form="Spring"), Lee(name="Lee", form="Spring", true_scores="latent")
        tests.append((test.edited(name=f"Grade {3 + seed % 7} {('Mathematics', 'Reading')[seed // 7]}"), *analyses))
    study = Simulation(
        name="Study", simulees=DrawnSimulees(count=2000), estimators=("MLE", "EAP"), stops=(LengthStop(items=30),)
    )
    save_project(folder / "large.cutline", project_of((*tests[0], study), *tests[1:]), Results())
    write_students(folder / "students.csv", 100_000 * size, np.random.default_rng(1))
    (folder / "cuts.csv").write_text("test,Basic,Proficient\nGrade 3 Reading,-0.5,0.5\nGrade 4 Reading,-0.4,0.6\n")


def item_file(folder, size):
    """5,000 items."""
    write_items(folder / "items.csv", np.random.default_rng(1), 5000 * size)


def delivery(folder, size):
    """The state example with 10,000 students in each of its 12 tests, in a CSV file for each."""
    for name in (state_example.ITEMS, state_example.SCORING):
        shutil.copyfile(state_example.FOLDER / name, folder / name)
    recipe = json.loads(example("state").recipe.read_text(encoding="utf-8"))
    for test, entry in zip(programme(), recipe["tests"], strict=True):
        table = _repeated(state_example.student_table(test), 10_000 * size, "Student ID")
        entry["population"]["file"] = f"{test.name}.csv"
        table.to_csv(folder / entry["population"]["file"], index=False)
    (folder / "recipe.json").write_text(json.dumps(recipe), encoding="utf-8")


def vendor_checks(folder, size):
    """The example of checks with 30,000 students in each file, and so with 450,000 rows of adaptive records."""
    for name in (state_example.ITEMS, state_example.SCORING, state_example.STUDENTS):
        shutil.copyfile(state_example.FOLDER / name, folder / name)
    checks = shutil.copytree(state_checks.FOLDER, folder / "checks")
    for name, students_in_file, id_column in (
        ("grade-5-mathematics-responses.csv", 1000, None),
        ("grade-5-ela-responses.csv", 500, "Student ID"),
        ("grade-5-ela-scores.csv", 500, "Student ID"),
        ("adaptive-records.csv", 600, "SID"),
        ("adaptive-scores.csv", 600, "SID"),
        ("adaptive-true.csv", 600, None),
    ):
        table = pd.read_csv(checks / name)
        _repeated(table, len(table) * 30_000 * size // students_in_file, id_column).to_csv(checks / name, index=False)


def three_designs(folder, size):
    """The example of three designs with a pool of about 500 items, and 2,000 simulees in its study."""
    shutil.copytree(example("three-designs").recipe.parent, folder, dirs_exist_ok=True)
    pool, rng = pd.read_csv(folder / "pool.csv"), np.random.default_rng(1)
    more = _repeated(pool, 500 * size - len(pool), "id")
    more["b"] += rng.normal(0, 0.2, len(more)).round(3)
    pd.concat([pool, more]).to_csv(folder / "pool.csv", index=False)


def _repeated(table, rows, id_column):
    """Repeat a table until it has so many rows. Each copy gets ids of its own."""
    places = np.arange(rows)
    copies = table.iloc[places % len(table)].reset_index(drop=True)
    if id_column:
        copies[id_column] = copies[id_column].astype(str) + "-" + (places // len(table)).astype(str)
    return copies
