"""Writes the state example's files, as a vendor would deliver them: `python -m tests.state_example`.

Each workbook spells the tests' names in its own way, as files from a vendor's different teams do.
"""

import json
from datetime import datetime
from pathlib import Path

import pandas as pd
import xlsxwriter

from resources import ROOT
from tests.state_programme import BLUEPRINTS, GROUPS, HIGHEST, LEVELS, LOWEST, D, points_of, programme

FOLDER = ROOT / "examples" / "state"
ITEMS, SCORING, STUDENTS = "item-parameters.xlsx", "scoring-tables.xlsx", "student-scores.xlsx"
PROGRAMME = "Example State Assessment, Spring 2026 (synthetic data)"
_SHORT = {"ELA": "ELA", "Mathematics": "Math"}
_MOST_STEPS = 4
_ETHNICITIES = {
    "AM": "American Indian or Alaska Native",
    "AS": "Asian",
    "BL": "Black or African American",
    "HI": "Hispanic or Latino",
    "MU": "Two or more races",
    "WH": "White",
}


def item_sheet(test):
    return f"Grade {test.grade} {test.subject}"


def conversion_sheet(test):
    return f"G{test.grade} {_SHORT[test.subject]} RSSS"


def student_sheet(test):
    return f"{_SHORT[test.subject].lower()}_{test.grade:02}"


def item_table(test):
    rows = [
        [item.id, *item.attributes, item.model, points_of(item), item.weight, item.a, item.b, item.c, *item.steps]
        for item in test.items
    ]
    headings = ["Item ID", "Item Type", "Reporting Category", "IRT Model", "Max Points", "Weight", "a", "b", "c"]
    steps = [f"d{k + 1}" for k in range(_MOST_STEPS)]
    return pd.DataFrame([dict(zip(headings + steps, row, strict=False)) for row in rows])


def cut_table(tests):
    rows = [[test.subject, test.grade, *test.cuts, *test.scale, LOWEST, HIGHEST] for test in tests]
    return pd.DataFrame(rows, columns=["Subject", "Grade", *LEVELS[1:], "Slope", "Intercept", "LOSS", "HOSS"])


def conversion_table(test):
    table = test.conversion().round({"theta": 4})
    table["level"] = test.level_of(table["scale"])
    return table.set_axis(["Raw Score", "Theta", "Scale Score", "CSEM", "Performance Level"], axis=1)


def student_table(test):
    total = test.scores()
    table = test.students[list(GROUPS)].copy()
    table.insert(0, "Student ID", [f"{test.subject[0]}{test.grade}{n + 1:05}" for n in range(len(table))])
    table["Scale Score"], table["CSEM"] = total["scale"], total["csem"]
    table["Performance Level"] = test.level_of(total["scale"])
    for category in BLUEPRINTS[test.subject]:
        own = test.scores(category)
        table[f"{category} Score"], table[f"{category} SE"] = own["scale"], own["csem"]
    return table


def write_workbook(path, sheets, notes=()):
    """Write (name, titles, table) as a sheet each, after a sheet of any `notes`. Equal sheets give equal bytes."""
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"title": PROGRAMME, "created": datetime(2026, 7, 1)})
        bold = book.add_format({"bold": True})
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#DDE5F0"})
        if notes:
            book.add_worksheet("Read Me").write_column(0, 0, [PROGRAMME, *notes])
        for name, titles, table in sheets:
            sheet, top = book.add_worksheet(name), len(titles) + 1 if titles else 0
            sheet.write_column(0, 0, titles, bold)
            sheet.write_row(top, 0, table.columns, heading)
            sheet.freeze_panes(top + 1, 0)
            for j, column in enumerate(table.columns):
                sheet.set_column(j, j, max(len(column) + 3, 12))
                sheet.write_column(top + 1, j, [None if pd.isna(cell) else cell for cell in table[column].tolist()])


def recipe_of(test):
    """Each table is found by the test's name."""
    answers = {"D": D, "step_sign": "b - d", "columns": {"Weight": "weight"}}
    return {
        "name": test.name,
        "bank": {"file": ITEMS, **answers},
        "reporting_categories": "Reporting Category",
        "scale": {"table": {"file": SCORING}, "lowest": LOWEST, "highest": HIGHEST},
        "cuts": {"file": SCORING, "metric": "scale"},
        "population": {"file": STUDENTS, "groups": list(GROUPS), "categories": True},
        "classifications": [{"name": "Default"}],
    }


def laid_out(shared, tests):
    """Write a recipe with a line for each key of a test."""

    def lines(values, indent):
        return ",\n".join(f"{' ' * indent}{json.dumps(key)}: {json.dumps(value)}" for key, value in values.items())

    own = ",\n".join(f"    {{\n{lines(test, 6)}\n    }}" for test in tests)
    return f'{{\n{lines(shared, 2)},\n  "tests": [\n{own}\n  ]\n}}\n'


def recipe_text(tests):
    labels = [{"value": code, "label": label} for code, label in _ETHNICITIES.items()]
    shared = {
        "format": 1,
        "groups": [{"column": "Ethnicity", "label": "Race or ethnicity", "values": labels}],
        "report": {"preset": "classification", "agency": "Example State (synthetic data)"},
    }
    return laid_out(shared, map(recipe_of, tests))


def write_example(folder: Path = FOLDER):
    tests = programme()
    folder.mkdir(exist_ok=True)
    write_workbook(
        folder / ITEMS,
        [(item_sheet(t), [PROGRAMME, f"Operational item parameters: {t.name}"], item_table(t)) for t in tests],
        [
            f"Slopes are on the normal metric, with D = {D}.",
            "Step k of a polytomous item is b - d(k).",
            "A writing prompt (WP) has two traits, and each counts twice in the raw score.",
        ],
    )
    write_workbook(
        folder / SCORING,
        [
            ("Cut Scores", [PROGRAMME, "Scale score cuts and scaling constants"], cut_table(tests)),
            *((conversion_sheet(t), [PROGRAMME, f"Raw to scale score: {t.name}"], conversion_table(t)) for t in tests),
        ],
        [
            "Theta is where the weighted test characteristic curve meets the raw score.",
            "The scale score is slope x theta + intercept, with halves rounded up, held between the LOSS and the HOSS.",
            "The CSEM is slope / sqrt(test information).",
        ],
    )
    write_workbook(
        folder / STUDENTS,
        [(student_sheet(t), [], student_table(t)) for t in tests],
        [f"Ethnicity {code} is {label}." for code, label in _ETHNICITIES.items()],
    )
    (folder / "recipe.json").write_text(recipe_text(tests), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_example()
