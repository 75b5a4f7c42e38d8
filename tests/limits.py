"""The limits of docs/limits.md, for its test and its benchmark."""

import importlib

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
    "Groups times": "classification.guo.MAX_PRODUCTS",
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


def limit_of(row):
    module, _, name = ROWS[row].rpartition(".")
    return int(getattr(importlib.import_module(f"engine.{module}"), name))
