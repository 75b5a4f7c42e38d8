"""docs/limits.md states every limit that the engine has, at its present value."""

import importlib
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
# The start of each row of the page, and its constant in `engine`.
ROWS = {
    "Tests in a project": "project.model.MAX_TESTS",
    "Analyses of each": "project.model.MAX_ANALYSES",
    "Forms": "project.model.MAX_FORMS",
    "Named sets": "project.model.MAX_CUT_SETS",
    "Characters in a name": "settings.MAX_NAME_LENGTH",
    "Characters in a test's": "project.model.MAX_DESCRIPTION_LENGTH",
    "Size of a number": "settings.MAX_MAGNITUDE",
    "A project, unpacked": "project.files.archive.MAX_UNPACKED_BYTES",
    "A project's settings": "project.files.archive.MAX_MANIFEST_BYTES",
    "A recipe": "project.files.recipe.MAX_BYTES",
    "A file of students": "importing.document.MAX_BYTES",
    "Any other table": "importing.document.MAX_SMALL_BYTES",
    "Rows of a table,": "importing.table.MAX_ROWS",
    "Columns": "importing.table.MAX_COLUMNS",
    "Cells in": "importing.table.MAX_CELLS",
    "Cells of a sheet": "importing.workbook.MAX_SHEET_CELLS",
    "Rows above": "importing.layout.MAX_TITLE_ROWS",
    "Tests made": "importing.importer.MAX_SPLITS",
    "Rows of a table of several": "importing.cuts.MAX_CUT_ROWS",
    "A logo's file": "importing.logo.MAX_FILE_BYTES",
    "Pixels": "importing.logo.MAX_PIXELS",
    "A logo as": "project.report_settings.MAX_LOGO_BYTES",
    "Items in a bank": "irt.bank.MAX_ITEMS",
    "Steps": "irt.bank.MAX_STEPS",
    "Size of an item": "irt.bank.MAX_PARAMETER",
    "Points on a form": "irt.summed.MAX_POINTS",
    "Rows of a conversion": "irt.scales.MAX_CONVERSION_ROWS",
    "Cuts": "classification.settings.MAX_CUTS",
    "Typed": "classification.settings.MAX_SE_POINTS",
    "Group columns": "importing.people.MAX_GROUP_COLUMNS",
    "Values in a group": "importing.people.MAX_GROUP_VALUES",
    "Groups in all": "importing.people.MAX_GROUPS",
    "Characters in a group's": "importing.people.MAX_LABEL_LENGTH",
    "Effective": "classification.beta.MAX_LENGTH",
    "Simulees in": "cat.settings.MAX_SIMULEES",
    "Points of the simulees'": "cat.settings.MAX_GRID_POINTS",
    "Items in an adaptive": "cat.settings.MAX_LENGTH",
    "Stopping": "cat.settings.MAX_STOPS",
    "Reporting": "cat.study.MAX_CATEGORIES",
    "Points of the scoring": "irt.estimation.MAX_GRID_POINTS",
    "Rules": "cat.blueprint.settings.MAX_RULES",
    "Alternatives": "cat.blueprint.settings.MAX_ALTERNATIVES",
    "A blueprint's limits": "cat.blueprint.search.MAX_ROWS",
    "One exact": "cat.blueprint.solver.MAX_SECONDS",
    "Designs": "design.settings.MAX_DESIGNS",
    "Simulees for": "design.settings.MAX_SIMULEES",
    "New items": "design.settings.MAX_NEW_ITEMS",
    "Categories": "design.typical.MAX_CATEGORIES",
}


def test_every_limit_has_a_row():
    found = {
        ".".join([*file.relative_to(ROOT / "engine").with_suffix("").parts, name])
        for file in (ROOT / "engine").rglob("*.py")
        for name in re.findall(r"^(?:\w+, )*(MAX_\w+)[\w, ]* =", file.read_text(encoding="utf-8"), re.MULTILINE)
    }
    assert found == set(ROWS.values())


def test_every_row_has_its_limits_value():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    stated, actual = {}, {}
    for label, number, unit in re.findall(r"^\| (.+) \| ([\d,]+) ?(\w*) \|$", page, re.MULTILINE):
        (constant,) = (constant for start, constant in ROWS.items() if label.startswith(start))
        stated[constant] = int(number.replace(",", "")) * (10**6 if unit == "MB" else 1)
    for constant in ROWS.values():
        module, _, name = constant.rpartition(".")
        actual[constant] = getattr(importlib.import_module(f"engine.{module}"), name)
    assert stated == actual
