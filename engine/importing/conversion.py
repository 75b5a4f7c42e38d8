"""Reading raw-to-scale conversion tables."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.importing.cut_ranges import LEVEL_HEADINGS, RANGE
from engine.importing.designation import Designation, designation
from engine.importing.document import InputFile
from engine.importing.layout import key, words
from engine.importing.table import FileTable, read_table
from engine.irt.scales import MAX_CONVERSION_ROWS

RAW_HEADINGS = (
    *("raw", "raw score", "number correct", "nc", "rs", "raw points", "total score", "sum score", "points"),
    *("weighted raw score", "total raw score", "raw score total", "summed score", "points earned"),
)
SCALE_HEADINGS = ("scale", "scale score", "scaled score", "scaled", "ss", "reported score", "reporting score")
_NOT_SCALE = frozenset({"se", "sem", "csem", "error", "theta", "level", "pl", "n", "freq", "percent", "percentile"})

Rows = tuple[tuple[float, float], ...]


def read_conversion(source: Path | InputFile | FileTable) -> Rows:
    """Read a table's (raw score, scale score) pairs, sorted by raw score. Raises InputError."""
    _, raw, scale = conversion_columns(source)
    return tuple(sorted(zip(raw, scale, strict=True)))


def conversion_columns(source: Path | InputFile | FileTable) -> tuple[FileTable, list[float], list[float]]:
    """Read a conversion table, and give it with its raw and scale scores in the file's order. Raises InputError."""
    if isinstance(source, FileTable):
        table = source
    else:
        table = read_table(source, expected=(*RAW_HEADINGS, *SCALE_HEADINGS), most_rows=MAX_CONVERSION_ROWS)
    if not len(table):
        raise InputError(f"{table.source}: There are no rows under the headings.")
    table, raw = _by_raw_score(table)
    scale = table.numbers(table.require(*SCALE_HEADINGS)).tolist()
    first_row: dict[float, int] = {}
    for row, score in enumerate(raw):
        if (first := first_row.setdefault(score, row)) != row:
            raise InputError(
                f"{table.place(row)}: The raw score {score:g} is also on {table.unit} {table.lines[first]}. "
                "A conversion table is for one form, with one row for each raw score."
            )
    return table, raw, scale


def raw_cuts_in(table: FileTable) -> Cuts | None:
    """Give the raw cuts that a column of performance levels shows, or None unless each level is one run of rows."""
    if (column := table.find(*LEVEL_HEADINGS)) is None:
        return None
    table, raw = _by_raw_score(table)
    rows = sorted(zip(raw, table.text(column), strict=True))
    starts = [next(run) for _, run in groupby(rows, key=lambda row: key(row[1]))]
    scores, labels = zip(*starts, strict=True)
    if len(starts) < 2 or not all(labels) or len(set(map(key, labels))) < len(labels):
        return None
    numbered = any(re.fullmatch(r"(level|pl|l)?\d+", key(label)) for label in labels)
    return Cuts.checked(metric="raw", values=scores[1:], levels=None if numbered else labels)


def side_by_side(headings: Sequence[str]) -> dict[str, str]:
    """Find the conversion tables of several tests in one table's columns, headed such as "Raw, Grade 3, Grade 4".

    Gives the heading of each test's scale scores, with that of its own raw scores or else of those that all share.
    """
    own_raw: dict[tuple[Designation, str], str] = {}
    scales = []
    for heading in headings:
        named, said = designation(heading), set(words(heading))
        if not said.isdisjoint(("raw", "rs")):
            own_raw[named, named.form] = heading
        elif (named.grades or named.subjects or named.form) and said.isdisjoint(_NOT_SCALE):
            scales.append(heading)
    shared = next((heading for heading in headings if key(heading) in map(key, RAW_HEADINGS)), None)
    found = {name: own_raw.get((designation(name), designation(name).form), shared) for name in scales}
    return {scale: raw for scale, raw in found.items() if raw} if len(found) > 1 else {}


def _by_raw_score(table: FileTable) -> tuple[FileTable, list[float]]:
    """Give the table with a row for each raw score, and those scores. A row for "0-6" stands for seven."""
    column = table.require(*RAW_HEADINGS, "score")
    rows: list[int] = []
    texts: list[str] = []
    for row, text in enumerate(table.columns[column].tolist()):
        ends = RANGE.fullmatch(text)
        is_run = ends is not None and ends[1].isdecimal() and ends[2].isdecimal()
        run = range(int(ends[1]), int(ends[2]) + 1) if ends and is_run else range(0)
        if len(rows) + max(run.stop - run.start, 1) > MAX_CONVERSION_ROWS:
            raise InputError(f"{table.source}: A conversion table can have at most {MAX_CONVERSION_ROWS:,} rows.")
        texts += map(str, run) if run else [text]
        rows += [row] * (len(texts) - len(rows))
    table = table.rows(np.array(rows))
    table.columns[column] = np.array(texts, dtype=table.columns[column].dtype)
    return table, table.numbers(column).tolist()
