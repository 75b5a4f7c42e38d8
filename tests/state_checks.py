"""Writes a vendor's further files for the state example, with planted errors: `python -m tests.state_checks`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from tests import item_faults, oracle, students, vendor_records
from tests.state_example import FOLDER as STATE
from tests.state_example import laid_out, recipe_of
from tests.state_programme import HIGHEST, LEVELS, LOWEST, D, StateTest, conversion_table

FOLDER = STATE / "checks"
ELA, MATHEMATICS = StateTest("ELA", 5), StateTest("Mathematics", 5)
NEXT_YEAR = "Grade 5 Mathematics 2027"
LINK = (1.08, 0.21)  # the true slope and intercept from next year's metric to this year's
DRIFT = {"M5003": -0.75, "M5019": -0.9}  # both anchors have become easier
ADAPTIVE = "Grade 5 Mathematics adaptive"
_ADAPTIVE_STREAM = 27
_NEXT_YEAR_STREAM, _RESPONSES_STREAM = 20, 21
RESPONSES, RESPONDENTS = "grade-5-mathematics-responses.csv", 1000
MISKEYED, BIASED, MISFITTING, DEPENDENT = "M5007", "M5023", "M5025", ("M5034", "M5035")
MISKEYED_IN_ELA = "E5007"
_SCORES_STREAM = 31


def write_csv(path, table):
    table.to_csv(path, index=False, lineterminator="\n")


def write_tables(folder):
    """Mathematics has a mistyped row at the Proficient cut. ELA was computed with D = 1."""
    mistyped = MATHEMATICS.conversion()
    mistyped.loc[mistyped["scale"].ge(MATHEMATICS.cuts[1]).idxmax(), "scale"] = MATHEMATICS.cuts[1] - 1
    without_D = conversion_table([item._replace(D=1.0) for item in ELA.items], *ELA.scale)
    checks = {}
    for test, table in ((MATHEMATICS, mistyped), (ELA, without_D)):
        name = f"grade-5-{test.subject.lower()}-table.csv"
        write_csv(folder / name, table[["raw", "scale", "csem"]].set_axis(["Raw Score", "Scale Score", "CSEM"], axis=1))
        claimed = dict(zip(("slope", "intercept", "lowest", "highest"), (*test.scale, LOWEST, HIGHEST), strict=True))
        checks[test.name] = [{"name": "Vendor's table", "table": name, **claimed}]
    return checks


def write_next_year(folder):
    """Every other item is used again. The calibration is on its own students' metric, and has some error."""
    rng, (slope, intercept) = MATHEMATICS.rng(_NEXT_YEAR_STREAM), LINK
    items = []
    for k, item in enumerate(MATHEMATICS.items):
        if k % 2:
            item = item._replace(id=f"M5{k + 101}", a=item.a * rng.lognormal(0, 0.15), b=item.b + rng.normal(0.1, 0.4))
        b, steps = item.b + DRIFT.get(item.id, 0), tuple(step / slope for step in item.steps)
        items.append(item._replace(a=item.a * slope, b=(b - intercept) / slope, steps=steps))
    theta = rng.normal(size=1500)
    raw = sum(
        (rng.random(len(theta)) > oracle.probability(item, theta).cumsum(axis=0)[:-1]).sum(axis=0) for item in items
    )
    rows = [
        {"Item ID": item.id, "Model": item.model, "a": item.a * rng.lognormal(0, 0.04), "b": rng.normal(item.b, 0.05)}
        | {"c": item.c, **{f"d{k}": step for k, step in enumerate(item.steps, 1)}}
        for item in items
    ]
    write_csv(folder / "grade-5-mathematics-2027-items.csv", pd.DataFrame(rows).round(4))
    scores, counts = np.unique(raw, return_counts=True)
    write_csv(folder / "grade-5-mathematics-2027-scores.csv", pd.DataFrame({"Raw Score": scores, "Frequency": counts}))
    return {
        "name": NEXT_YEAR,
        "bank": {"file": "grade-5-mathematics-2027-items.csv", "D": D, "step_sign": "b - d"},
        "population": {"file": "grade-5-mathematics-2027-scores.csv", "metric": "raw"},
    }


def write_scores(folder):
    """ELA's first 500 students, scored with one item miskeyed and with > for ≥ at the cuts. Three have no score."""
    rng, responses = ELA.rng(_SCORES_STREAM), ELA.responses[:500]
    ids = pd.Series(rng.choice(900_000, len(responses), replace=False) + 100_000, name="Student ID")
    sheet = pd.DataFrame(responses, columns=[item.id for item in ELA.items])
    write_csv(folder / "grade-5-ela-responses.csv", pd.concat([ids, sheet], axis=1))
    sheet[MISKEYED_IN_ELA] = (sheet[MISKEYED_IN_ELA] == 0) & (rng.random(len(sheet)) < 0.4)
    rows = ELA.conversion().iloc[sheet.astype(int) @ np.array([item.weight for item in ELA.items])]
    scores = rows[["raw", "scale", "csem"]].set_axis(["Raw Score", "Scale Score", "CSEM"], axis=1).set_index(ids)
    scores["Performance Level"] = np.array(LEVELS)[np.searchsorted(ELA.cuts, scores["Scale Score"], side="left")]
    write_csv(folder / "grade-5-ela-scores.csv", scores[3:].sort_index().reset_index())
    return [{"name": "Vendor's scores", "responses": "grade-5-ela-responses.csv", "scores": "grade-5-ela-scores.csv"}]


def write_adaptive(folder):
    """A vendor's simulation of 600 tests of 15 items, with four faults that the comments name."""
    rng = MATHEMATICS.rng(_ADAPTIVE_STREAM)
    vendor = vendor_records.Vendor.testing(rng, vendor_records.pool(rng, 180), 600, 15)
    steepest = max(range(0, 180, 3), key=lambda k: vendor.items[k].a - abs(vendor.items[k].b or 9))
    lacking = np.flatnonzero((vendor.given != steepest).all(axis=1))
    vendor.give(rng, lacking[::2], 0, steepest)  # one item opens too many tests
    for student in range(20, 600, 25):  # the last item is from the wrong claim
        vendor.give(rng, np.array([student]), 14, np.setdiff1d(np.arange(1, 180, 3), vendor.given[student])[0])
    again = np.arange(7, 600, 120)
    vendor.give(rng, again, 12, vendor.given[again, 3])  # an item is given twice
    scores = vendor.scores()
    scores.loc[300:339, "Overall"] += 0.25  # one batch of scores is too high
    slope, intercept = MATHEMATICS.scale
    files = {
        "pool": vendor_records.pool_table(vendor.items),
        "blueprint": vendor_records.blueprint_table(5),
        "records": vendor.records(),
        "scores": vendor_records.on_scale(scores, slope, intercept, LOWEST, HIGHEST),
        "true": pd.DataFrame({"True theta": vendor.true}),
    }
    for name, table in files.items():
        write_csv(folder / f"adaptive-{name}.csv", table)
    study = {
        "name": "Design",
        "simulees": {"count": 2000},
        "estimators": ["EAP"],
        "blueprint": "adaptive-blueprint.csv",
    }
    study |= {"stops": [{"rule": "length", "items": 15}], "exposure": {"rule": "randomesque", "items": 40}}
    audit = {"name": "Vendor's simulation", **{name: f"adaptive-{name}.csv" for name in ("records", "scores", "true")}}
    return {
        "name": ADAPTIVE,
        "bank": {"file": "adaptive-pool.csv", "D": vendor_records.D},
        "scale": {"slope": slope, "intercept": intercept, "lowest": LOWEST, "highest": HIGHEST},
        "cuts": {"metric": "scale", "values": list(MATHEMATICS.cuts), "levels": list(LEVELS)},
        "reporting_categories": "Claim",
        "simulations": [{**study, "subscores": True}],
        "audits": [{**audit, "simulation": "Design", "ceiling": 0.5}],
    }


def planted_responses():
    """The first students' item scores in mathematics, with a fault in five items. The DIF is against girls."""
    rng, items = MATHEMATICS.rng(_RESPONSES_STREAM), {item.id: item for item in MATHEMATICS.items}
    people = MATHEMATICS.students[:RESPONDENTS]
    scores, theta = pd.DataFrame(MATHEMATICS.responses[:RESPONDENTS], columns=list(items)), people["theta"].to_numpy()
    scores[MISKEYED] = item_faults.miskeyed(rng, scores[MISKEYED]).astype(int)
    scores[BIASED] = students.respond(rng, [items[BIASED]], theta + np.where(people["Gender"] == "F", -0.3, 0.3))[:, 0]
    scores[MISFITTING] = students.respond(rng, [items[MISFITTING]._replace(a=0.5)], theta)[:, 0]
    scores[DEPENDENT[1]] = np.where(rng.random(RESPONDENTS) < 0.45, *(scores[id_] for id_ in DEPENDENT))
    return people[["Gender", "Ethnicity", "EL"]].join(scores)


def write_responses(folder):
    write_csv(folder / RESPONSES, planted_responses())
    references = {"Gender": "M", "Ethnicity": "WH", "EL": "N"}
    dif = [{"column": column, "reference": value} for column, value in references.items()]
    return [{"name": "Items", "responses": RESPONSES, "dif": dif}]


def _from_state(test):
    """Give the test as the state example has it, without its analyses, and with its files one folder up."""
    entry = {key: value for key, value in recipe_of(test).items() if key not in ("classifications", "reliabilities")}
    return json.loads(json.dumps(entry).replace('"file": "', '"file": "../'))


def write_checks(folder: Path = FOLDER):
    folder.mkdir(exist_ok=True)
    tables = write_tables(folder)
    tests = [{**_from_state(test), "table_checks": tables[test.name]} for test in (MATHEMATICS, ELA)]
    tests[0]["item_analyses"] = write_responses(folder)
    tests[1]["score_checks"] = write_scores(folder)
    tests.append(write_next_year(folder))
    tests.append(write_adaptive(folder))
    shared = {
        "format": 1,
        "report": {
            "preset": "verification",
            "agency": "Example State (synthetic data)",
            "left_out": [{"test": ADAPTIVE, "analysis": "Design"}],
        },
        "links": [{"name": "2027 to 2026", "old": MATHEMATICS.name, "new": NEXT_YEAR}],
    }
    (folder / "recipe.json").write_text(laid_out(shared, tests), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_checks()
