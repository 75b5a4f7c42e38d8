"""The reader of tables from the R package mirt, in which D is 1.

They are coef(fit, simplify = TRUE) or its $items, with or without IRTpars. mirt does not write an item's type, and some
types have the same columns. The rules here agree with probtrace() of mirt 1.46.1.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from engine.importing.answers import AnswerChoice, Answers, ImportQuestion
from engine.importing.mapped import read_mapped
from engine.importing.mapper import find_ids, in_step_order, propose_mapping
from engine.importing.reading import (
    OPEN,
    BadRow,
    ItemFile,
    Reading,
    all_numbers,
    attribute_rows,
    cell_rows,
    check_upper_asymptote,
    from_intercepts,
    multidimensional,
    nominal,
)
from engine.importing.table import FileTable
from engine.irt.bank import Cell, Item

Cells = tuple[Cell, ...]


class _Row(NamedTuple):
    """The cells of one row, by the families of columns in `_FAMILIES`. A family that it does not use is empty."""

    slopes: Cells
    d: Cells
    g: Cells
    u: Cells
    scoring: Cells
    d0: Cells
    intercepts: Cells
    thresholds: Cells
    c: Cells
    unfolding: Cells
    a: Cells
    b: Cells


_FAMILIES = (r"a\d+", "d", r"g|guess(ing)?", "u", r"ak\d+", "d0", r"d[1-9]\d*", r"b\d+", "c", r"t\d+", "a", "b")

_GRADED = ImportQuestion(
    "model",
    "Were the polytomous items fitted as graded?",
    "mirt writes graded and sequential items alike, and Cutline has no sequential model.",
    (AnswerChoice("grm", "Graded (mirt's default)"), AnswerChoice("sequential", "Sequential or Tutz")),
)
_RATING_SCALE = ImportQuestion(
    "model",
    "Which rating scale model was fitted?",
    "mirt writes both alike, and these numbers suit either.",
    (AnswerChoice("gpcm", "rsm (partial credit)"), AnswerChoice("grm", "grsm (graded)")),
)
_IDEAL_POINT = (
    "mirt writes an ideal-point item as a1 and a negative d, with no g or u, and Cutline has no such model. A 2PL item "
    "looks the same if those columns were removed."
)


def read(file: ItemFile) -> Reading | None:
    """Read a table of mirt's coefficients, or return None for any other table."""
    table, notes = _items_only(file.table)
    reading = _by_layout(table, file.answers)
    if reading:
        reading.notes += notes
    return reading


def _items_only(table: FileTable) -> tuple[FileTable, list[str]]:
    """Reduce the whole of coef() to its $items, with a note if ability was not standard normal.

    The whole table heads the parameters items.a and so on, and repeats the latent mean and variance in each row.
    """
    if not {"itemsa", "itemsa1"} & set(table.keys) or "means" not in table.keys[:-1]:
        return table, []
    end = table.keys.index("means")
    mean, variance = ((*table.cells(name), None)[0] for name in table.names[end : end + 2])
    notes = []
    if isinstance(mean, float) and isinstance(variance, float) and variance > 0 and (mean, variance) != (0, 1):
        notes.append(f"mirt gave ability a mean of {mean:.4g} and an SD of {variance**0.5:.4g}, not 0 and 1.")
    kept = [j for j in range(len(table.names)) if j not in (end, end + 1)]
    headings = tuple(re.sub(r"(?i)^items\W*", "", table.headings[j]) for j in kept)
    columns = {table.names[j]: table.columns[table.names[j]] for j in kept}
    return replace(table, headings=headings, columns=columns), notes


def _by_layout(table: FileTable, answers: Answers) -> Reading | None:
    keys = set(table.keys)
    if "a1" in keys and (
        (keys & {"d", "d1"} and not keys & {"b", "b1", "c"})
        or ({"g", "u", "b1"} <= keys and keys & {"d", "a"})
        or {"b1", "t1"} <= keys
        or _has_rating_scale(table)
    ):
        return _by_row(table, answers)
    # With IRTpars only g and u, or R's empty first heading, tell mirt's table from anyone's.
    parameters = [k for k in table.keys if re.fullmatch(r"a|b\d*|g|u", k)]
    from_r = table.keys == ("", *parameters) and not table.text(table.names[0])[0].isdigit() if len(table) else False
    if {"a", "b", "g", "u"} <= keys or (from_r and {"a", "b1", "b2"} <= keys and "b" not in keys):
        return _irt_parameters(table)
    return None


def _has_rating_scale(table: FileTable) -> bool:
    """Tell whether every row has steps and a c, which is then the item's shift and not a guessing parameter."""
    if not {"b1", "b2", "c"} <= set(table.keys) or "b" in table.keys:
        return False
    shifts = table.cells(table.require("c"))
    return any(shifts) and None not in shifts and None not in table.cells(table.require("b2"))


def _irt_parameters(table: FileTable) -> Reading:
    reading = read_mapped(table, propose_mapping(table), "mirt coefficients (IRTpars)")
    # Graded thresholds are in order. One disordered item says nothing of the others, as a fit can mix the models.
    graded = any(item.model == OPEN and _ascending(item.steps) for item in reading.items)
    return reading.settled(1.0, OPEN if graded else "GPCM", OPEN)


def _ascending(steps: Cells) -> bool:
    return all(below < above for below, above in pairwise(step for step in steps if isinstance(step, float)))


def _by_row(table: FileTable, answers: Answers) -> Reading:
    """Read a table in which the filled cells of each row show its item type."""
    keys = dict(zip(table.names, table.keys, strict=True))
    # Beside a1 and d alone, a column such as t1 or a is the user's own.
    used = len(_FAMILIES) if "b1" in table.keys else _Row._fields.index("thresholds")
    families = [pattern if k < used else "" for k, pattern in enumerate(_FAMILIES)]
    columns = [in_step_order(name for name, k in keys.items() if k and re.fullmatch(p, k)) for p in families]
    rows = [_Row(*cells) for cells in zip(*(cell_rows(table, names) for names in columns), strict=True)]
    id_column = find_ids(table)
    others = tuple(name for name in keys if name != id_column and not any(name in names for names in columns))
    name = "mirt coefficients" if "b1" in table.keys else "mirt coefficients (slope-intercept)"
    reading = Reading(name, others, decimal_mark=table.decimal_mark)
    fit = _Fit(table, rows, answers)
    reading.questions += fit.questions
    ids = table.text(id_column) if id_column else map(str, range(1, len(table) + 1))
    for line, id_, row, attributes in zip(table.lines.tolist(), ids, rows, attribute_rows(table, others), strict=True):
        try:
            reading.add(line, fit.item(id_, row).with_attributes(attributes))
        except BadRow as error:
            reading.add_bad(line, id_, error, attributes)
    return reading


class _Fit:
    """The item types of one mirt table, as far as its rows taken together and the user's answers show them."""

    def __init__(self, table: FileTable, rows: list[_Row], answers: Answers) -> None:
        self.questions: list[ImportQuestion] = []
        self._model = answers.model
        self._users = Counter(row.thresholds for row in rows)
        # Beside items that have a u, one without is known to be of another type.
        self._ideal = any(row.u for row in rows)
        dichotomous = [row for row in rows if row.d and not any(row.slopes[1:])]
        if dichotomous and all(map(_could_be_ideal, dichotomous)):
            name = table.require("d")
            choices = [
                AnswerChoice("intercept", "The intercept of 2PL items"),
                AnswerChoice("ignore", "That of ideal-point items"),
            ]
            self.questions.append(ImportQuestion.about_column(name, _IDEAL_POINT, choices))
            self._ideal = answers.role_of(name) not in (None, "intercept")
        cumulative = [row for row in rows if _graded_or_sequential(row)]
        if cumulative and answers.model != "gpcm":  # which the file contradicts, as the importer then says
            # Graded intercepts fall, and only the Tutz model fixes the slopes.
            unlikely = not all(_ascending(row.intercepts[::-1]) for row in cumulative)
            unlikely = unlikely or all(row.slopes == (1,) for row in cumulative)
            self.questions.append(_GRADED._replace(assumed=None if unlikely else "grm"))
        elif any(self._could_be_grsm(row) and row.slopes == (1,) for row in rows):
            self.questions.append(_RATING_SCALE)

    def item(self, id_: str, row: _Row) -> Item:
        """Make the item of one row. Raises BadRow."""
        if any(row.slopes[1:]):
            raise multidimensional()
        if row.unfolding or (self._ideal and _could_be_ideal(row)):
            cause = "This is an ideal-point item, whose curve rises and falls again, and Cutline has no such model."
            raise BadRow(cause if row.unfolding else f"{cause} A 2PL item has g = 0 and u = 1.", "ideal point")
        (a,) = all_numbers(row.slopes[:1] or row.a or [None])
        if row.d or row.b:
            check_upper_asymptote(row.u[0] if row.u else None)
            c = all_numbers(row.g)[0] if row.g else None
            if row.b:
                return Item(id_, "2PL" if c is None else "3PL", 1.0, a, all_numbers(row.b)[0], c)
            return from_intercepts(id_, "3PL", a, all_numbers(row.d), c)
        if row.thresholds:
            return self._by_thresholds(id_, a, row)
        values = all_numbers(row.intercepts or [None])
        if self._model == "sequential" and _graded_or_sequential(row):
            raise BadRow("The item is sequential, and Cutline has no such model.", "sequential")
        if not row.scoring and not row.d0:
            return from_intercepts(id_, "GRM", a, values)
        if row.scoring and row.scoring != tuple(range(len(values) + 1)):
            raise nominal()
        cumulative = all_numbers(row.d0 or [0.0]) + values
        return from_intercepts(id_, "GPCM", a, [above - below for below, above in pairwise(cumulative)])

    def _by_thresholds(self, id_: str, a: float, row: _Row) -> Item:
        """Make an item from the columns b1, b2 and so on.

        A step of rsm or gpcmIRT is b - c, and a threshold of grsm is -(b + c). With no c, the values are the steps
        themselves, as IRTpars gives them.
        """
        thresholds = all_numbers(row.thresholds)
        if not row.c:
            return Item(id_, OPEN if _ascending(row.thresholds) else "GPCM", 1.0, a, steps=tuple(thresholds))
        (shift,) = all_numbers(row.c)
        if self._could_be_grsm(row) and (a != 1 or self._model == "grm"):
            return Item(id_, "GRM", 1.0, a, 0.0 - shift, None, tuple(thresholds), "b - d")
        return Item(id_, "GPCM", 1.0, a, 0.0 - shift, None, tuple(thresholds), "b + d")

    def _could_be_grsm(self, row: _Row) -> bool:
        """Tell whether the row is on a rating scale whose thresholds fall. A scale's first item has a c of 0."""
        on_scale = bool(row.c) and (row.c != (0,) or self._users[row.thresholds] > 1)
        return on_scale and len(row.thresholds) > 1 and _ascending(row.thresholds[::-1])


def _could_be_ideal(row: _Row) -> bool:
    """Tell whether a row has the cells of an ideal-point item, which are a negative d and no g or u."""
    return bool(row.d) and isinstance(row.d[0], float) and row.d[0] < 0 and not (row.g or row.u)


def _graded_or_sequential(row: _Row) -> bool:
    """Tell whether a row is graded or sequential, with over two categories. With two, the models are the same."""
    return len(row.intercepts) > 1 and not (row.d or row.scoring or row.d0)
