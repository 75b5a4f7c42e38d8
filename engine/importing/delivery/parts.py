"""Dividing a sheet into the parts that are each about one test."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError, listed
from engine.importing.conversion import RAW_HEADINGS, SCALE_HEADINGS, side_by_side
from engine.importing.cuts import CUT_TABLE_HEADINGS, MAX_CUT_ROWS
from engine.importing.delivery.choices import Holds, PartKey
from engine.importing.delivery.sheets import Sheet
from engine.importing.designation import Designation, designation
from engine.importing.importer import MAX_SPLITS
from engine.importing.naming import FORM_HEADINGS
from engine.importing.stacked import unstacked
from engine.importing.table import FileTable, read_table
from engine.numbers import MISSING

MAX_STACKED_ROWS = 200_000  # of all the tests on one sheet
_LONGEST_NAME = 3  # in words; a longer text alone in its row is a note


@dataclass(frozen=True, eq=False)
class Part:
    """The rows of a sheet that are about one test, or the whole sheet.

    `label` is what the columns `naming` call the test. `table` has the rows of cuts and conversion tables, which are
    small. `problem` says why the sheet could not be divided, and `doubt` why its name cannot be trusted.
    """

    sheet: Sheet
    holds: Holds
    named: Designation
    label: str = ""
    naming: tuple[str, ...] = ()
    table: FileTable | None = None
    problem: str = ""
    doubt: str = ""

    @property
    def key(self) -> PartKey:
        """What tells the part from all others of the delivery."""
        return self.sheet.key, self.label

    @property
    def place(self) -> str:
        """The file, the sheet and the part, as a message names them."""
        return f"{self.sheet.place}, {self.label}" if self.label else self.sheet.place


def parts_of(sheet: Sheet, holds: Holds) -> list[Part]:
    """Divide a sheet that holds this. A sheet that cannot be read gives one part, with the `problem`."""
    whole = Part(sheet, holds, sheet.named)
    try:
        parts = [whole] if holds in ("attributes", "nothing") else _divided(whole)
    except InputError as error:
        return [replace(whole, problem=str(error))]
    if len({part.named for part in parts}) > 1:
        return parts
    # A sheet that was copied for another test may keep its old name, or its old title.
    for other, where in ((sheet.titled, "title"), (sheet.named, "name")):
        if other.contradicts(parts[0].named):
            doubt = f"It is for {parts[0].named.title}, but its {where} says {other.title}."
            return [replace(part, doubt=doubt) for part in parts]
    return parts


def row_designation(sheet: Sheet, cells: tuple[str, ...]) -> Designation:
    """Give the test that a row's naming `cells` stand for, with what they lack taken from the sheet."""
    own = designation(" ".join(cells))
    if sheet.named.is_complete and not own.contradicts(sheet.named) and own.words <= sheet.named.words:
        return replace(sheet.named, form=own.form or sheet.named.form)
    return own.completed_by(sheet.named)


def _divided(whole: Part) -> list[Part]:
    sheet, naming = whole.sheet, whole.sheet.naming
    if whole.holds in ("items", "students"):
        if not naming:
            return [whole]
        parts = _by_rows(whole, read_table(sheet.file, columns=naming, expected=sheet.top.headings), naming)
        return [whole] if _is_one_test(sheet, parts) else [replace(part, table=None) for part in parts]
    if whole.holds == "cuts":
        table = _without_footnotes(read_table(sheet.file, expected=CUT_TABLE_HEADINGS, most_rows=MAX_CUT_ROWS))
        one_name = [name] if (name := table.find("name")) and not table.find("level") else []
        return _by_rows(whole, *unstacked(table, naming or one_name))
    table = read_table(sheet.file, expected=(*RAW_HEADINGS, *SCALE_HEADINGS), most_rows=MAX_STACKED_ROWS)
    table, naming = unstacked(_without_footnotes(table), naming)
    if not table.find(*SCALE_HEADINGS) and (beside := side_by_side(table.names)):
        return [_by_columns(whole, table, raw, scale) for scale, raw in beside.items()]
    parts, raw = _by_rows(whole, table, naming), table.find(*RAW_HEADINGS, "score")
    # Where no raw score comes twice there is one table, and a column such as "Grade" holds the marks that it awards.
    return [replace(whole, table=table)] if parts[1:] and raw and len(set(table.text(raw))) == len(table) else parts


def _is_one_test(sheet: Sheet, parts: list[Part]) -> bool:
    """Whether a sheet that is named for a test is all that test's, although its rows give several grades.

    Those are then the grades of off-grade items, or the grades that the students are in.
    """
    named = sheet.named
    if not named.is_complete or any(part.named.is_unrelated_to(named) for part in parts):
        return False
    counts = [(part.named.contradicts(named), len(part.table or ())) for part in parts]
    mostly_own = 2 * sum(count for other, count in counts if not other) > sum(count for _, count in counts)
    return len({part.named.words - named.words for part in parts if not part.doubt}) <= 1 and (
        named.is_course or mostly_own
    )


def _without_footnotes(table: FileTable) -> FileTable:
    """Drop a closing row of totals, and closing rows with nothing but a sentence in the first column."""
    first, *others = table.columns.values()
    end = len(table)
    while (
        end and others and len(first[end - 1].split()) > _LONGEST_NAME and not any(column[end - 1] for column in others)
    ):
        end -= 1
    return table.rows(np.flatnonzero(table.lines[:end] != table.summary_line))


def _by_rows(whole: Part, table: FileTable, naming: list[str]) -> list[Part]:
    """Make a part of the rows of each test, however its name is spelt, and of each form of its conversion tables."""
    form_column = table.find(*FORM_HEADINGS) if whole.holds == "conversion" else None
    if not (naming or form_column) or not len(table):
        return [replace(whole, table=table)]
    columns = [table.text(table.require(name)) for name in naming]
    forms = table.text(form_column) if form_column else [""] * len(table)
    rows: dict[tuple[str, ...], list[int]] = {}
    for row, cells in enumerate(zip(*columns, forms, strict=True)):
        rows.setdefault(cells, []).append(row)
        if len(rows) > MAX_SPLITS:
            raise InputError(f"{table.source}: There are over {MAX_SPLITS} tests under {listed(naming)}.")
    found: dict[tuple[Designation, str], tuple[Part, list[int]]] = {}
    for (*names, form), own in rows.items():
        named = row_designation(whole.sheet, tuple(names))
        named = replace(named, form=form_code(form) or named.form)
        label = " ".join(filter(None, (*names, form and f"Form {named.form}")))
        doubt = "" if all(names) else f"Its rows have nothing under {listed(naming)}."
        part = replace(whole, named=named, label=label or "(empty)", naming=tuple(naming), doubt=doubt)
        found.setdefault((named, named.form), (part, []))[1].extend(own)
    return [replace(part, table=table.rows(np.sort(own))) for part, own in found.values()]


def _by_columns(whole: Part, table: FileTable, raw: str, scale: str) -> Part:
    """Make a part of one test's two columns. A shorter test's column ends in blanks."""
    filled: NDArray[Any] = ~np.isin(table.columns[scale], list(MISSING))
    own = table.with_columns({"raw": table.columns[raw], "scale": table.columns[scale]}).rows(filled)
    return replace(whole, named=row_designation(whole.sheet, (scale,)), label=scale, table=own)


def form_code(text: str) -> str:
    """Give what tells a form from others, so that "Form A" and "a" are the same."""
    return designation(text).form or text.replace(" ", "").upper()
