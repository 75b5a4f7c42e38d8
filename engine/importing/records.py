"""Reading the records of adaptive tests, with any scores and true abilities.

The files are read together, because students' ids join them and are then dropped. No message quotes an id.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.classification.categories import MAX_CATEGORIES
from engine.errors import InputError, counted, listed
from engine.importing.document import InputFile
from engine.importing.joining import joined_by_id
from engine.importing.layout import headed, key
from engine.importing.people import numbers, refuse, refuse_summary
from engine.importing.response_layout import ITEM_HEADINGS, SCORE_HEADINGS, STUDENT_HEADINGS, ItemFinder
from engine.importing.table import MAX_ROWS, FileTable, chosen_sheet, read_long_table, read_table, read_top
from engine.irt.bank import MAX_ITEMS, MAX_STEPS, Bank, Source
from engine.irt.records import AdaptiveRecords
from engine.irt.responses import MISSING
from engine.irt.students import Students, Subscores
from engine.numbers import MISSING as BLANKS
from engine.numbers import parse_number
from engine.settings import MAX_MAGNITUDE

MAX_RECORD_LENGTH = 500

_STUDENT = ("SID", *STUDENT_HEADINGS, "simulee id", "simulee", "test id")
_ITEM = ("ItemID", *ITEM_HEADINGS)
_RESPONSE = ("Resp", *SCORE_HEADINGS)
_RECORD = (_STUDENT, _ITEM, _RESPONSE)
_OVERALL = ("Overall", "overall score", "overall theta", "theta", "theta hat", "scale score", "score", "estimate")
_TRUE = ("true theta", "true ability", "true score", "true", "theta", "ability")
_SE = re.compile(r"(c?sem?|standarderror)(?P<after>.*)|(?P<before>.+?)(c?sem?|standarderror)")


class AuditFiles(NamedTuple):
    """Records, with `scores` and `true` abilities that have a row for each test, and NaN where their file has none.

    The `missing` of those two count the rows of their files whose students have no records.
    """

    records: AdaptiveRecords
    scores: Students | None
    true: Students | None


def read_audit_files(
    bank: Bank, records: InputFile, scores: InputFile | None = None, true: InputFile | None = None
) -> AuditFiles:
    """Read and join the files of an audit. Raises InputError."""
    if not bank.items:
        raise InputError("Records are checked against the item pool. Add the items first.")
    tests, ids = _read_records(records, bank)
    scored, test_of_score = _read_scores(scores, ids) if scores else (None, None)
    return AuditFiles(tests, scored, _read_true(true, ids, scored, test_of_score) if true else None)


def _read_records(file: InputFile, bank: Bank) -> tuple[AdaptiveRecords, list[str]]:
    """Read a file with a row for each response, in which students may be interleaved. Also gives each test's id."""
    table = read_long_table(file, _record_headings(file))
    student, item, response = (table.require(*synonyms) for synonyms in _RECORD)
    students, items = table.coded(student), table.coded(item)
    if not len(table):
        raise InputError(f"{table.source}: There are no responses under the headings.")
    for name, column in ((student, students), (item, items)):
        refuse(table, column.marked([text in BLANKS for text in column.texts]), f'"{name}" is empty.')
    ids, names = table.labelled(student, students.texts), table.labelled(item, items.texts)
    if len(ids) > MAX_ROWS or len(names) > MAX_ITEMS:
        raise InputError(f"{table.source}: Records can have at most {MAX_ROWS:,} students and {MAX_ITEMS:,} items.")
    found = list(map(ItemFinder(bank), names))
    if not any(found):
        example = listed([each.id for each in bank.items], 3)
        raise InputError(f'{table.source}: No row has the id of an item in the bank ({example}) under "{item}".')
    lengths = np.bincount(students.codes)
    if lengths.max() == 1 < len(lengths):
        raise InputError(f'{table.source}: No two rows have the same "{student}", so it cannot name the students.')
    cause = f"This student has over {MAX_RECORD_LENGTH} responses, which is the most that one test can have."
    refuse(table, students.marked(lengths > MAX_RECORD_LENGTH), cause)
    order, starts = np.argsort(students.codes, kind="stable"), lengths.cumsum() - lengths
    line = np.zeros(len(order), np.int32)
    line[starts] = table.lines[order[starts]]
    item_ids = tuple(each.id if each else text for each, text in zip(found, names, strict=True))
    given, scores = items.codes[order].astype(np.int32), _responses(table, response)[order]
    return AdaptiveRecords(item_ids, line, given, scores, source=_source(file)), ids


def _record_headings(file: InputFile) -> list[str]:
    """Choose the headings of the student, the item and the response, so that no other column is read."""
    top = read_top(file, chosen_sheet(file, None), [heading for synonyms in _RECORD for heading in synonyms])
    return [headed(top.headings if top else (), synonyms) or synonyms[0] for synonyms in _RECORD]


def _responses(table: FileTable, name: str) -> NDArray[np.int32]:
    """Read the item scores. A blank or a negative code is no response, and one above any item's points stays so."""
    column = table.coded(name)
    values = np.array([MISSING if text in BLANKS else parse_number(text) for text in column.texts], float)
    cause = f'"{name}" must be the item\'s score in whole points, or be empty where there is none.'
    refuse(table, column.marked(values != values.round()), cause)
    return values.clip(MISSING, MAX_STEPS + 1).astype(np.int32)[column.codes]


def _read_scores(file: InputFile, ids: Sequence[str]) -> tuple[Students, Ints]:
    """Read a file with a row for each student. Also gives the test of each of its rows, or -1 for none."""
    table = read_table(file, expected=(*_STUDENT, *_OVERALL))
    refuse_summary(table)
    student, overall = table.require(*_STUDENT), table.require(*_OVERALL)
    test_of = joined_by_id(table, student, ids, "the records")
    errors = {}
    for name, heading in zip(table.names, table.keys, strict=True):
        if found := _SE.fullmatch(heading):
            errors[found["before"] or found["after"]] = name
    parts = [name for name in table.names if name not in (student, overall)]
    parts = [name for name in parts if key(name) in errors or re.fullmatch(r"claim\d+", key(name))]
    if len(parts) > MAX_CATEGORIES:
        raise InputError(f"{table.source}: There can be at most {MAX_CATEGORIES} columns of category scores.")

    def pair(score: str, se: str | None) -> tuple[Floats, Floats | None]:
        return _by_test(table, score, test_of, len(ids)), _by_test(table, se, test_of, len(ids)) if se else None

    score, se = pair(overall, errors.get(key(overall)) or errors.get(""))
    if np.isnan(score).all():
        raise InputError(f'{table.source}: No student of the records has a score under "{overall}".')
    without_records = int(((test_of < 0) & ~np.isnan(_values(table, overall))).sum())
    subscores = tuple(Subscores(name, None, *pair(name, errors.get(key(name)))) for name in parts)
    return Students(score, se, subscores=subscores, source=_source(file), missing=without_records), test_of


def _read_true(file: InputFile, ids: Sequence[str], scores: Students | None, test_of_score: Ints | None) -> Students:
    """Read true abilities, which are joined by id if the file has ids and otherwise by their order."""
    table = read_table(file, expected=(*_STUDENT, *_TRUE))
    refuse_summary(table)
    student = table.find(*_STUDENT)
    others = [name for name in table.names if name != student]
    headed = [name for name, heading in zip(table.names, table.headings, strict=True) if heading and name != student]
    name = table.find(*_TRUE) or next((each[0] for each in (others, headed) if len(each) == 1), None)
    if name is None:
        raise InputError(f'{table.source}: Give the true abilities as one column, or head theirs "True theta".')
    orders = (
        {"Joined by id": joined_by_id(table, student, ids, "the records")}
        if student
        else _orders(table, len(ids), test_of_score)
    )
    values = {reading: _by_test(table, name, test_of, len(ids)) for reading, test_of in orders.items()}
    reading = next(iter(values))
    if len(values) > 1 and scores:
        reading = max(values, key=lambda each: _agreement(values[each], scores.score))
    if np.isnan(values[reading]).all():
        raise InputError(f"{table.source}: No student of the records has a true ability.")
    return Students(values[reading], source=_source(file, reading), missing=int((orders[reading] < 0).sum()))


def _orders(table: FileTable, tests: int, test_of_score: Ints | None) -> dict[str, Ints]:
    """Give the test of each row of a file without ids, for each order of students that has as many rows."""
    orders = {"In the order of the scores": test_of_score, "In the order of the records": np.arange(tests)}
    fitting = {name: order for name, order in orders.items() if order is not None and len(order) == len(table)}
    if not fitting:
        scored = "" if test_of_score is None else f" and the scores have {len(test_of_score):,}"
        raise InputError(
            f"{table.source} has {counted(len(table), 'row')}, but the records have {counted(tests, 'student')}"
            f'{scored}. Give a true ability for each student in the same order, or add a column "SID".'
        )
    return fitting


def _agreement(true: Floats, score: Floats) -> float:
    """Give the covariance of true abilities and scores, which is near 0 if they are not in the same order."""
    known = ~np.isnan(true + score)
    return float(np.cov(true[known], score[known])[0, 1]) if known.sum() > 1 else 0.0


def _by_test(table: FileTable, name: str, test_of: Ints, tests: int) -> Floats:
    """Read a column into the order of the tests, with NaN for a test that it has no value for."""
    column = np.full(tests, np.nan)
    column[test_of[test_of >= 0]] = _values(table, name)[test_of >= 0]
    return column


def _values(table: FileTable, name: str) -> Floats:
    """Read a column of scores or SEs. An infinite one, as R writes for a perfect score's MLE, is NaN like a blank."""
    cells = table.columns[name]
    if (infinite := np.isin(np.strings.lstrip(cells, "+-"), ["Inf", "inf", "Infinity"])).any():
        table = replace(table, columns={**table.columns, name: np.where(infinite, "", cells)})
    values = numbers(table, name)
    refuse(table, np.abs(values) > MAX_MAGNITUDE, f'"{name}" is too large to be a score or its standard error.')
    return values


def _source(file: InputFile, reading: str = "") -> Source:
    return Source(file.name, file.checksum, "; ".join(filter(None, (reading, file.hidden_note()))))
