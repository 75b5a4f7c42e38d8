"""Describing how a file of responses is laid out, and finding its layout from its first rows."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Literal, NamedTuple, Self, TypeVar

from pydantic import Field, model_validator

from engine.errors import InputError, counted, listed
from engine.importing.document import InputFile
from engine.importing.headings import Top
from engine.importing.layout import SAMPLE_ROWS, headed, key
from engine.importing.people import names_people
from engine.importing.table import read_top
from engine.importing.workbook import MAX_COLUMNS
from engine.irt.bank import Bank, Item
from engine.numbers import parse_number
from engine.settings import Settings

MAX_BLANK_CODES = 100

T = TypeVar("T")
Shape = Literal["wide", "long", "strings", "fixed"]

STUDENT_HEADINGS = (
    *("student id", "student", "ssid", "sasid", "state student id", "student number", "sid", "examinee id"),
    *("examinee", "person id", "person", "candidate id", "candidate", "id"),
)
ITEM_HEADINGS = ("item id", "item", "item name", "item key", "question id", "question", "item number", "variable")
SCORE_HEADINGS = ("item score", "scored response", "score", "points", "correct", "resp", "response", "value")
NO_RESPONSE = " .*-"  # the characters that stand for none among responses that are run together

_RUN = re.compile(rf"[0-9{NO_RESPONSE}]*")


class ResponseLayout(Settings):
    """What a user states about a file of responses. Whatever is not stated is found from the file.

    A long file has the columns `student`, `item` and `score`. Responses that are run together are in the `column` with
    that heading, or in each line from the character `start` (the first is 1), with `width` characters each.
    `no_response` lists further codes for an item that was not answered, such as 9.
    """

    student: str | None = None
    item: str | None = None
    score: str | None = None
    column: str | None = None
    start: int | None = Field(None, ge=1, le=1_000_000)
    width: int = Field(1, ge=1, le=9)
    no_response: Annotated[tuple[str, ...], Field(max_length=MAX_BLANK_CODES)] = ()

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if sum(map(bool, (self.student or self.item or self.score, self.column, self.start))) > 1:
            raise InputError('Give only one of "column", "start", and a long file\'s "student", "item" and "score".')
        return self


class ResponseOutline(NamedTuple):
    """A response file's `shape`, its `headings`, and as much of its `layout` as its first rows show."""

    shape: Shape
    layout: ResponseLayout
    headings: tuple[str, ...]


class ItemFinder:
    """Finds the item that a heading or cell names.

    Failing an exact match, it ignores case, punctuation and leading zeros.
    """

    def __init__(self, bank: Bank) -> None:
        self._exact = {item.id: item for item in bank.items}
        self._loose: dict[str, list[Item]] = {}
        for item in bank.items:
            self._loose.setdefault(self._key(item.id), []).append(item)

    def __call__(self, text: str) -> Item | None:
        matches = [self._exact[text]] if text in self._exact else self._loose.get(self._key(text), [])
        return matches[0] if text and len(matches) == 1 else None

    @staticmethod
    def _key(text: str) -> str:
        return (text.lstrip("0") or "0") if text.isdigit() else key(text)


def items_in_order(bank: Bank, form: Sequence[str] | None) -> Sequence[Item]:
    """List the items that responses without ids are matched to by position: those of `form`, or else the bank's."""
    by_id = {item.id: item for item in bank.items}
    return bank.items if form is None else [by_id[id_] for id_ in form if id_ in by_id]


def worded_ids(bank: Bank) -> list[str]:
    """List the items' ids that are not numbers, which can therefore tell a row of headings from a row of data."""
    return [item.id for item in bank.items if parse_number(item.id) is None]


def outline_responses(
    document: InputFile, sheet: str, bank: Bank, form: Sequence[str] | None, stated: ResponseLayout
) -> ResponseOutline:
    """Find a response file's shape, and complete the `stated` layout, from only its first rows. Raises InputError."""
    if not bank.items:
        raise InputError("Responses are matched to items, and there are none. Add them in Item Bank first.")
    expected = (*worded_ids(bank), *ITEM_HEADINGS, *filter(None, (stated.item, stated.column)))
    top = read_top(document, sheet, expected) or Top((), [], [], 1, 0)
    headings, find_item = tuple(filter(None, top.headings)), ItemFinder(bank)
    if stated.start or stated.column:
        return ResponseOutline("fixed" if stated.start else "strings", stated, headings)
    stated_long = stated.student or stated.item or stated.score
    if not stated_long and any(map(find_item, headings)):
        return ResponseOutline("wide", stated, headings)
    cells = {name: [row[j] for row in top.body if row[j:] and row[j]] for j, name in enumerate(top.headings) if name}
    item = stated.item or _item_column(cells, find_item)
    if item or stated_long:
        others = [name for name in headings if name != item]
        student = stated.student or headed(others, STUDENT_HEADINGS) or _only(list(filter(names_people, others)))
        score = stated.score or headed(others, SCORE_HEADINGS)
        return ResponseOutline("long", stated.edited(student=student, item=item, score=score), headings)
    count = len(items_in_order(bank, form))
    length = count * stated.width
    if len(headings) > 1:
        strings = [name for name in headings if not names_people(name) and _are_runs(cells[name], length)]
        if strings:
            return ResponseOutline("strings", stated.edited(column=_only(strings)), headings)
    lines = [line for _, line in islice(document.lines(), SAMPLE_ROWS)]
    lines = lines[len(lines) // 2 :]  # below any titles
    if _are_fixed_width(lines, count):
        return ResponseOutline("fixed", stated.edited(start=_only(_starts(lines, length))), headings)
    return ResponseOutline("wide", stated, headings)


def require_whole(found: ResponseOutline, name: str, item_count: int) -> None:
    """Raise InputError if part of the layout was neither stated nor found."""
    layout, known = found.layout, f"Its headings are {listed(found.headings, 12)}."
    if found.shape == "long":
        for part in ("student", "item", "score"):
            if getattr(layout, part) is None:
                raise InputError(f'{name} has a row per response. Say which column is the "{part}". {known}')
    elif found.shape == "strings" and layout.column is None:
        raise InputError(f'{name} has responses run together. Say which "column" holds them. {known}')
    elif found.shape == "fixed" and layout.start is None:
        raise InputError(
            f"{name} looks like a fixed-width file, but no one run of digits in its lines is as long as the "
            f'{counted(item_count, "item")}. Say at which character the responses "start".'
        )


def _item_column(cells: dict[str, list[str]], find_item: ItemFinder) -> str | None:
    """Find the column of a long file that names items. Numeric ids count only under a heading such as "item"."""
    naming = {name: [text for text in texts if find_item(text)] for name, texts in cells.items()}
    if found := headed([name for name in naming if naming[name]], ITEM_HEADINGS):
        return found
    worded = [name for name, ids in naming.items() if ids and parse_number(ids[0]) is None]
    return _only([name for name in worded if 2 * len(naming[name]) > len(cells[name])]) or headed(
        list(cells), ITEM_HEADINGS
    )


def _are_runs(texts: Sequence[str], length: int) -> bool:
    """Whether most of `texts` are strings of responses that are `length` characters long."""
    return 2 * sum(len(text) == length and bool(_RUN.fullmatch(text)) for text in texts) > len(texts) and length > 1


def _are_fixed_width(lines: Sequence[str], items: int) -> bool:
    """Whether the lines are separated only by blanks, and have digits run together that are not just a leading id."""
    fields = [line.split() for line in lines]
    separated = all(re.search("[\t;|]|,(?! )", line) for line in lines)  # "Lee, Ann" is a name
    if items < 2 or separated or {items} == set(map(len, fields)):
        return False
    return any(re.search(r"\d\d", each) for row in fields for each in row[1:] or row)


def _starts(lines: Sequence[str], length: int) -> list[int]:
    """List where fields of `length` digits start, counting from 1. Every line has a blank or its end on each side."""
    width = min(max(map(len, lines)), 10 * MAX_COLUMNS)
    used = "".join("x" if any(line[k : k + 1].strip() for line in lines) else " " for k in range(width))
    fields = [found.span() for found in re.finditer("x+", used) if len(found[0]) == length]
    return [first + 1 for first, end in fields if all(_RUN.fullmatch(line[first:end]) for line in lines)]


def _only(found: Sequence[T]) -> T | None:
    return found[0] if len(found) == 1 else None
