"""One test's rows in each of the chapter's tables. `stacked` joins them across the tests.

A table by group goes `without` the groups that are suppressed in every test.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.classification.forms import form_of
from engine.analyses.classification.settings import METHOD_NAMES, Guo
from engine.analyses.classification.view.groups import (
    Cell,
    blanks_text,
    by_group,
    level_keys,
    rescaling_text,
    students_note,
)
from engine.analyses.classification.view.indices import AGREEMENT, CUT, CUT_SCORE, is_absent
from engine.analyses.classification.view.result import ClassificationView
from engine.analyses.classification.view.text import supposition
from engine.arrays import Floats
from engine.blocks.content import Column, Table, Value
from engine.blocks.phrases import SCORES_IN, form_text, population_text, sentences
from engine.classification.groups import ALL
from engine.classification.ranges import WITHHELD, Range
from engine.classification.score_table import csems
from engine.irt.population import StudentPopulation
from engine.irt.scales import LinearScale, Metric
from engine.model.parts import items_of, scale_of

_STUDENTS: Cell = (Column("Students", "count"), "n", ALL)
_ERRORS_IN: dict[Metric, str] = {"theta": "on θ", "raw": "in raw score points", "scale": "in scale score points"}
_USUAL_NAMES = {f"{name}{ending}" for name in METHOD_NAMES.values() for ending in ("", " (published)")}


def overall(view: ClassificationView, *, method: bool) -> Table:
    """Give the indices over all cuts together. `method` adds a column that names the method."""
    note = [supposition(view.test, view.analysis, view.result), rescaling_text(view.analysis)]
    if view.supposes_whole_pool:
        note.append("The figures suppose that each student takes every item in the pool.")
    if len(view.test.forms) > 1 and view.form is not None and view.name == view.test.name:
        note.insert(0, f"The figures are for {form_text(view.form)}.")
    cells = [(column, stat, ALL) for stat, column in AGREEMENT.items()]
    table = _one_row(view, "Overall classification accuracy and consistency", cells, *note, blanks_text(view.indices))
    if not method:
        return table
    row = [view.method, *table.rows[0]]
    return replace(table, columns=[Column("Method", "text"), *table.columns], rows=[row])


def at_cuts(view: ClassificationView) -> Table:
    """Give the indices at each cut."""
    cuts = enumerate(zip(view.indices.cuts, view.test.cuts.values, strict=True), 1)
    rows: list[list[Value]] = [[cut, score, *(view.value(s, f"cut{k}") for s in AGREEMENT)] for k, (cut, score) in cuts]
    note = f"Cut scores are {SCORES_IN[view.test.cuts.metric]}."
    return Table("Accuracy and consistency at each cut", [CUT, CUT_SCORE, *AGREEMENT.values()], rows, note)


def by_level(view: ClassificationView, stat: str) -> Table:
    """Give the "accuracy" or "consistency" of the students who are placed in each level."""
    cells = _level_cells(view, f"{stat}_given_observed_level")
    table = _one_row(view, f"Classification {stat} by performance level", cells)
    empty = any(map(is_absent, table.rows[0]))
    return replace(table, note="A dash marks a level with no students.") if empty else table


def by_method(views: Sequence[ClassificationView]) -> Table:
    """Give the overall indices of each of a test's analyses, by its method and any name that adds to that."""
    methods = [view.method for view in views]
    labels = [
        method if name in _USUAL_NAMES and methods.count(method) == 1 else f"{name}: {method}"
        for name, method in zip((view.analysis.name for view in views), methods, strict=True)
    ]
    rows: list[list[Value]] = [[label, *map(view.value, AGREEMENT)] for label, view in zip(labels, views, strict=True)]
    return Table("Overall accuracy and consistency by method", [Column("Method", "text"), *AGREEMENT.values()], rows)


def in_levels(view: ClassificationView) -> Table:
    """Give the share of the students in each level or, with no students, the share that the model expects."""
    if not view.indices.has("observed_share"):
        population = view.result.details.population
        note = f"Ability (θ) is {population_text(population).replace('Normal', 'normal')}." if population else ""
        cells = _level_cells(view, "expected_share")
        return _one_row(view, "Students expected in each performance level", cells, note)
    cells = [_STUDENTS, *_level_cells(view, "observed_share")]
    return _one_row(view, "Students in each performance level", cells, students_note(view.indices, view.analysis))


def groups_in_levels(view: ClassificationView, without: Sequence[str]) -> Table:
    """Give each group's number of students, and its share in each level."""
    cells = [_STUDENTS, *_level_cells(view, "observed_share")]
    return by_group(view.indices, "Students in each performance level by group", cells, without=without)


def groups_agreement(view: ClassificationView, stat: str, without: Sequence[str]) -> Table:
    """Give each group's "accuracy" or "consistency": overall and, where there are several cuts, at each."""
    cuts = view.indices.cuts if len(view.levels) > 2 else []
    cells = [(Column("Overall", "proportion"), stat, ALL)]
    if stat == "consistency":
        cells.append((AGREEMENT["kappa"], "kappa", ALL))
    cells += [(Column(cut, "proportion", group="At the cut"), stat, f"cut{k}") for k, cut in enumerate(cuts, 1)]
    return by_group(view.indices, f"Classification {stat} by group", cells, without=without)


def reliability(view: ClassificationView, *, groups: bool, without: Sequence[str] = ()) -> Table:
    """Give the scores' mean, SD, reliability and SEM, for all students or for each of the `groups`.

    Without students' scores there is only the reliability.
    """
    title, population = "Reliability and standard error of measurement", view.test.population
    guo = isinstance(view.analysis, Guo)
    moments = [(Column(name, decimals=2), name.lower(), ALL) for name in ("Mean", "SD")]
    cells = [_STUDENTS, *moments, (Column("Reliability"), "alpha" if guo else "reliability", ALL)]
    note = "The reliability is coefficient alpha." if guo else ""
    if not guo and isinstance(population, StudentPopulation):
        note = f"Means, SDs and SEMs are {SCORES_IN[population.metric]}."
    if groups:
        table = by_group(view.indices, f"{title} by group", cells, note, without)
    else:
        table = _one_row(view, title, cells, note)
    rows = [[None if is_absent(cell) else cell for cell in row] for row in table.rows]
    rows = [[*row, _sem(*row[-2:])] for row in rows]
    return replace(table, columns=[*table.columns, Column("SEM", decimals=2)], rows=rows)


def _sem(sd: Value, reliability: Value) -> Value:
    """Give SD × √(1 − reliability). It is withheld with either, since that would follow from it and the other."""
    if isinstance(sd, Range) or isinstance(reliability, Range):
        return WITHHELD
    if isinstance(sd, float) and isinstance(reliability, float):
        return sd * math.sqrt(max(1 - reliability, 0))
    return sd if isinstance(sd, str) else None  # a suppressed group has a star for each figure


def errors_at_cuts(view: ClassificationView) -> Table:
    """Give the conditional standard error at each cut."""
    metric, errors = _cut_errors(view)
    rows = list(zip(view.indices.cuts, errors.tolist(), strict=True))
    note = f"CSEMs are {_ERRORS_IN[metric]}."
    return Table("Conditional standard error of measurement at each cut", [CUT, Column("CSEM", decimals=2)], rows, note)


def _cut_errors(view: ClassificationView) -> tuple[Metric, Floats]:
    """Give the errors at the cuts with their metric, which is the reporting scale wherever they can be put on it."""
    test, details, cuts = view.test, view.result.details, view.result.tables["cuts"]
    errors, theta = cuts["se"].to_numpy(float), cuts["theta"].to_numpy(float)
    if details.axis == "theta" and isinstance(test.scale, LinearScale):
        return "scale", test.scale.slope * errors
    if details.axis != "scale" and test.scale and details.items and np.isfinite(theta).any():
        form = form_of(test, view.analysis)
        return "scale", csems(items_of(test, form), scale_of(test, form), theta)[2]
    return details.axis, errors


def _level_cells(view: ClassificationView, stat: str) -> list[Cell]:
    return [(Column(name, "proportion"), stat, key) for name, key in level_keys(view.indices)]


def _one_row(view: ClassificationView, title: str, cells: Sequence[Cell], *notes: str) -> Table:
    row = [view.value(stat, key) for _, stat, key in cells]
    return Table(title, [column for column, _, _ in cells], [row], sentences(*notes))
