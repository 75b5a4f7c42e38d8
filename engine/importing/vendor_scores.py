"""Reading students' responses with the scores that a vendor gave them, from one file or two.

The files are read together, because students' ids join them and are then dropped. No message quotes an id.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError, counted, listed
from engine.importing.document import InputFile
from engine.importing.joining import joined_by_id
from engine.importing.layout import headed, key, tidied
from engine.importing.people import grouping, groupings, numbers, refuse, refuse_summary
from engine.importing.response_layout import (
    STUDENT_HEADINGS,
    ItemFinder,
    ResponseLayout,
    ResponseOutline,
    outline_responses,
)
from engine.importing.responses import read_response_rows
from engine.importing.students import SCORE_COLUMNS, SE_COLUMNS
from engine.importing.table import FileTable, chosen_sheet, read_table, read_top
from engine.irt.bank import Bank, Source
from engine.irt.people import Grouping
from engine.irt.responses import Responses
from engine.irt.vendor_scores import FIGURE_NAMES, FIGURES, VendorScores
from engine.settings import MAX_MAGNITUDE, Settings

_SCORES = ("raw", "theta", "scale", "level")
_SCALE_SE = [
    name for of in (*SCORE_COLUMNS["scale"], "score") for se in SE_COLUMNS for name in (f"{of} {se}", f"{se} {of}")
]
_HEADINGS = {
    "student": STUDENT_HEADINGS,
    "raw": ("weighted raw score", *SCORE_COLUMNS["raw"]),
    "theta": (*SCORE_COLUMNS["theta"], "theta hat", "mle", "wle", "eap", "map"),
    "scale": (*SCORE_COLUMNS["scale"], "overall scale score"),
    "se": (*_SCALE_SE, "csem", "conditional sem", "sem", *SE_COLUMNS),
    "theta_se": tuple(name for se in SE_COLUMNS for name in (f"theta {se}", f"{se} theta")),
    "level": ("performance level", "achievement level", "proficiency level", "level", "perf level", "pl"),
}
_ODD_NUMBER = re.compile(r"[(−-]?[.,]?\d[\d.,]*[)-]?")  # such as (0.5) and 0.5-, which must not pass for codes
_CHARACTERS = re.compile(r"([1-9]\d{0,5})(?:\s*[-–]\s*([1-9]\d{0,5}))?")


class ScoreColumns(Settings):
    """The headings of the columns to read. One that is left out is found by its usual headings, and "" is none.

    `student` has the ids in the file of scores, and `response_student` those in a separate file of responses. In a
    fixed-width file of responses, a column is a range of characters instead, such as "61-63".
    """

    student: str | None = None
    response_student: str | None = None
    raw: str | None = None
    theta: str | None = None
    scale: str | None = None
    se: str | None = None
    theta_se: str | None = None
    level: str | None = None


class ScoreFiles(NamedTuple):
    """The file of `responses` with its `layout`, and that of `scores` if they are not in the same one."""

    responses: InputFile
    layout: ResponseLayout
    scores: InputFile | None = None


def score_headings(files: ScoreFiles, found: ResponseOutline, bank: Bank) -> tuple[list[str], list[str]]:
    """List the headings that could be those of scores, and those that could hold ids beside the responses."""
    find_item, layout = ItemFinder(bank), found.layout
    used = {key(name) for name in (layout.item, layout.score, layout.column) if name}
    beside = [name for name in found.headings if found.shape != "fixed" and key(name) not in used]
    beside = [name for name in beside if found.shape != "wide" or not find_item(name)]
    if not files.scores:
        return beside, []
    expected = [name for names in _HEADINGS.values() for name in names]
    top = read_top(files.scores, chosen_sheet(files.scores, None), expected)
    return list(filter(None, top.headings if top else ())), beside


def usual_columns(stated: ScoreColumns, headings: Sequence[str], beside: Sequence[str]) -> ScoreColumns:
    """Fill in the columns that are not `stated`, from the two lists of `score_headings`."""
    chosen = {part: name for part, name in stated if name is not None}

    def find(among: Sequence[str], synonyms: Sequence[str], taken: Sequence[str] = ()) -> str:
        return headed((name for name in among if key(name) not in map(key, taken)), synonyms) or ""

    for part, synonyms in _HEADINGS.items():
        if part == "theta_se" and chosen["theta"]:  # a second SE beside that of the scale score
            synonyms = (*synonyms, *SE_COLUMNS)
        chosen.setdefault(part, find(headings, synonyms, list(chosen.values())))
    chosen.setdefault("response_student", find(beside, [chosen["student"], *STUDENT_HEADINGS]))
    return ScoreColumns(**chosen)


def read_vendor_scores(
    files: ScoreFiles, stated: ScoreColumns, bank: Bank, form: Sequence[str] | None, groups: Sequence[str] = ()
) -> tuple[Responses, VendorScores]:
    """Read the responses with their `groups`, and the vendor's scores in the same order. Raises InputError.

    Two files that both lack ids are joined by the order of their rows.
    """
    found = outline_responses(files.responses, chosen_sheet(files.responses, None), bank, form, files.layout)
    headings, beside = score_headings(files, found, bank)
    columns, file = usual_columns(stated, headings, beside), files.scores or files.responses
    wanted = {part: name for part, name in columns if name and part in (*FIGURES, "level")}
    if not wanted.keys() & _SCORES:
        known = f"Its other headings are {listed(headings, 12)}." if headings else ""
        advice = "Say which columns hold them, or add the vendor's file of scores."
        raise InputError(f"{file.name} has no raw score, theta, scale score or level. {advice} {known}".strip())
    if len(set(map(key, wanted.values()))) < len(wanted):
        raise InputError("One column is chosen for two purposes.")
    id_column = found.layout.student if found.shape == "long" else columns.response_student
    own = list(wanted.values()) if not files.scores else [id_column] if id_column and found.shape != "long" else []
    responses, rows, answered = read_response_rows(files.responses, bank, form, [*own, *groups], None, files.layout)
    responses = replace(responses, groups=groupings(rows, groups, answered))
    if found.shape == "fixed":
        rows = _cut(files.responses, rows, own)
    table, place = rows, np.arange(len(rows))
    if files.scores:
        table = read_table(files.scores, columns=[*filter(None, [columns.student]), *wanted.values()])
        refuse_summary(table)
        place = _places(table, columns.student, rows, id_column)
    reading = [f'{FIGURE_NAMES[part]} from "{name}"' for part, name in wanted.items()]
    reading += [f"joined by {'id' if id_column else 'the order of the rows'}"] if files.scores else []
    source = Source(file.name, file.checksum, "; ".join(filter(None, [*reading, file.hidden_note()])))
    return responses, replace(_in_order(table, wanted, place, answered, rows.lines), source=source)


def _cut(file: InputFile, rows: FileTable, ranges: Sequence[str]) -> FileTable:
    """Add to the rows of a fixed-width file a column for each range of characters."""
    lines, columns = dict(file.lines()), {}
    for name in ranges:
        if not (found := _CHARACTERS.fullmatch(name)) or int(found[1]) > int(found[2] or found[1]):
            raise InputError(f'{file.name} has fixed width, so a column is given as characters, such as "61-63".')
        field = slice(int(found[1]) - 1, int(found[2] or found[1]))
        columns[name] = np.array([lines[number][field].strip() for number in rows.lines.tolist()], StringDType())
    return rows.with_columns(columns)


def _places(table: FileTable, student: str | None, rows: FileTable, id_column: str | None) -> Ints:
    """Find the place among the `rows` of responses of each row of scores, or -1."""
    if student and id_column:
        ids = rows.text(rows.require(id_column))
        first = {id_: place for place, id_ in reversed(list(enumerate(ids)))}
        again = np.array([bool(id_) and first[id_] != place for place, id_ in enumerate(ids)])
        refuse(rows, again, f'An earlier row has the same "{id_column}". Keep one row for each student.')
        return joined_by_id(table, table.require(student), ids, rows.source)
    if student or id_column:
        lacking, other = (rows, table) if student else (table, rows)
        raise InputError(f"{other.source} has students' ids. Say which column holds them in {lacking.source}.")
    if len(table) != len(rows):
        raise InputError(
            f"{table.source} has {counted(len(table), 'row')} and {rows.source} has {len(rows):,}, so they cannot be "
            "joined by their order. Say which column of each holds the students' ids."
        )
    return np.arange(len(rows))


def _in_order(
    table: FileTable, wanted: dict[str, str], place: Ints, answered: Bools, lines: NDArray[np.int32]
) -> VendorScores:
    """Order the vendor's rows like the students who `answered`, on their `lines`. Then add those with only a score."""
    figures = {part: _figures(table, table.require(wanted[part])) for part in FIGURES if part in wanted}
    present = [~np.isnan(column) for part, column in figures.items() if part in _SCORES]
    levels = _levels(table, wanted["level"]) if "level" in wanted else None
    if levels and not present:  # beside scores, a level alone is a code such as "Absent"
        present = [np.array(levels.labels)[levels.codes] != ""]
    scored, matched = np.any(present, axis=0), (place >= 0) & answered[place]
    if not (scored & matched).any():
        raise InputError(f"{table.source}: No student has both responses and a score.")
    row = np.full(len(answered), -1)
    row[place[matched]] = np.flatnonzero(matched)
    row = np.append(row[answered], np.flatnonzero(scored & ~matched))
    groups: tuple[Grouping, ...] = ()
    if levels:
        labels = tuple(dict.fromkeys([*levels.labels, ""]))
        codes = np.where((row >= 0) & scored[row], levels.codes[row], labels.index("")).astype(np.uint8)
        groups = (Grouping("level", labels, codes),)
    ordered = {part: np.where(row >= 0, column[row], np.nan) for part, column in figures.items()}
    response_line = np.append(lines[answered], np.zeros(len(row) - answered.sum())).astype(float)
    return VendorScores(np.where(row >= 0, table.lines[row], 0.0), response_line, ordered, groups=groups)


def _figures(table: FileTable, name: str) -> Floats:
    """Read a column of numbers. A code such as "ABS" is no value, unless most of the column is text."""
    try:
        values = numbers(table, name)
    except InputError:
        cells = table.cells(name)
        values = np.array([None if isinstance(cell, str) else cell for cell in cells], float)
        if sum(isinstance(cell, str) for cell in cells) > np.isfinite(values).sum():
            raise
        odd = np.array([isinstance(cell, str) and bool(_ODD_NUMBER.fullmatch(tidied(cell))) for cell in cells])
        refuse(table, odd, f'"{name}" must hold a plain number, with any minus sign in front, or a code such as ABS.')
    if np.isnan(values).all():
        raise _empty(table, name)
    refuse(table, np.abs(values) > MAX_MAGNITUDE, f'"{name}" is too large to be a score or its standard error.')
    return values


def _levels(table: FileTable, heading: str) -> Grouping:
    name = table.require(heading)
    if (table.columns[name] == "").all():
        raise _empty(table, name)
    try:
        return grouping(table, name, np.ones(len(table), bool))
    except InputError:
        raise InputError(f'{table.source}: "{name}" has too many different values to be performance levels.') from None


def _empty(table: FileTable, name: str) -> InputError:
    return InputError(f'{table.source}: "{name}" is empty. Choose another column, or none.')
