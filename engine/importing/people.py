"""Reading columns from files with a row for each student.

No message here quotes a cell, which might be a name or id.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.arrays import Bools, Floats
from engine.errors import InputError
from engine.importing.layout import key, tidied, usual_spellings
from engine.importing.table import FileTable
from engine.irt.people import Grouping
from engine.numbers import blank_codes

MAX_GROUP_COLUMNS = 20
MAX_GROUP_VALUES = 200
MAX_GROUPS = 500
MAX_LABEL_LENGTH = 100

_PERSON = "student|pupil|examinee|person|candidate|learner|child|state|statestudent|local|first|last|middle|full|family"
_IDENTIFIER = re.compile(
    rf"({_PERSON}|given|sur|fore|user|[fl])?(name|id|identifier|number|no)|student|pupil|examinee|person"
    r"|ssid|sasid|lasid|ssn|uid|uuid|guid|dob|dateofbirth|birthdate|email|emailaddress|address|phone"
)
_NO_SCORE = re.compile(
    r"abs(ent)?|dn[ast]|didnot(attempt|test)|n[st]|not(tested|scored|attempted)|noscore|inv(alid(ated)?)?"
    r"|inc(omplete)?|exempt(ed)?|ref(used|usal)?|med(ical)?|void(ed)?|optout|withdrawn"
)


def numbers(table: FileTable, name: str) -> Floats:
    """Read a column as numbers, shaped (rows,), with NaN for empty cells. Raises InputError."""
    try:
        return table.numbers(name, allow_empty=True)
    except InputError:
        row = next(row for row, cell in enumerate(table.cells(name)) if isinstance(cell, str))
    raise InputError(f'{table.place(row)}: "{name}" must hold a number, or be empty where there is none.')


def scores(table: FileTable, name: str) -> Floats:
    """Read a column like `numbers`, but with NaN also for a usual code for no score, such as "ABS".

    Any other word is refused, since it may stand for a score, as "LOSS" does, or show that a row has slipped.
    """
    try:
        return table.numbers(name, allow_empty=True)
    except InputError:
        cells = table.cells(name)
    refuse(
        table,
        np.array([isinstance(cell, str) and not _NO_SCORE.fullmatch(key(cell)) for cell in cells]),
        f'"{name}" must hold a number. Where there is none, leave it empty or put a code such as ABS.',
    )
    return np.array([None if isinstance(cell, str) else cell for cell in cells], float)


def refuse(table: FileTable, wrong: Bools, cause: str) -> None:
    """Raise InputError at the first of the rows that are `wrong`."""
    if wrong.any():
        raise InputError(f"{table.place(int(wrong.argmax()))}: {cause}")


def refuse_summary(table: FileTable) -> None:
    """Raise InputError if the table closes with a row that looks like a total or mean."""
    if table.summary_line:
        refuse(
            table,
            table.lines == table.summary_line,
            "This looks like a total or mean of the rows above. Delete it or, if it is a student, move it to the top.",
        )


def names_people(heading: str) -> bool:
    """Whether a heading is that of a column which identifies students, such as a name, id or date of birth."""
    return bool(_IDENTIFIER.fullmatch(key(heading)))


def grouping(table: FileTable, heading: str, kept: Bools, counts: Floats | None = None) -> Grouping:
    """Read one group column for the rows that are `kept`. Values that differ only in letter case are one group.

    `counts` gives the number of students in each kept row of a frequency table. Raises InputError if the column looks
    like names or ids, or has too many values.
    """
    name = table.require(heading)
    column = table.coded(name)
    codes, texts = column.codes[kept], table.labelled(name, column.texts)
    spellings: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=False):
        if count:
            spellings[text] += count
    students = len(codes) if counts is None else counts.sum()
    if names_people(name) or len(spellings) > max(students / 2, 5):
        raise InputError(
            f'{table.source}: "{name}" looks like students\' names or ids, which Cutline never keeps, so it cannot '
            "be a group column."
        )
    blank = blank_codes(spellings)
    usual = usual_spellings({text: count for text, count in spellings.items() if text not in blank})
    folded = {text: tidied(usual.get(text, "")) for text in spellings}
    labels = set(folded.values())
    if len(labels) > MAX_GROUP_VALUES or max(map(len, labels)) > MAX_LABEL_LENGTH:
        raise InputError(
            f'{table.source}: "{name}" cannot be a group column, which has at most {MAX_GROUP_VALUES} different '
            f"values of up to {MAX_LABEL_LENGTH} characters."
        )
    ordered = sorted(sorted(labels), key=_natural)
    code = {text: ordered.index(label) for text, label in folded.items()}
    return Grouping(heading, tuple(ordered), np.array([code.get(text, 0) for text in texts], np.uint8)[codes])


def groupings(
    table: FileTable, headings: Sequence[str], kept: Bools, counts: Floats | None = None
) -> tuple[Grouping, ...]:
    """Read each of several group columns with `grouping`. Raises InputError."""
    if len(headings) > MAX_GROUP_COLUMNS:
        raise InputError(f"There can be at most {MAX_GROUP_COLUMNS} group columns.")
    distinct = {key(heading): heading for heading in headings}
    found = tuple(grouping(table, heading, kept, counts) for heading in distinct.values())
    if (count := sum(len(each.labels) for each in found)) > MAX_GROUPS:
        raise InputError(f"These columns make {count:,} groups, and there can be at most {MAX_GROUPS}.")
    return found


def _natural(label: str) -> tuple[bool, str]:
    """Give the key that sorts grade 3 before grade 10, and the empty label last."""
    return not label, re.sub(r"\d+", lambda digits: digits[0].zfill(12), label.casefold())
