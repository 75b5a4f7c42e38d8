"""Reading files of scored responses.

A file has a column for each item ("wide"), a row for each response ("long"), or each student's responses run together
in one column ("strings") or at a fixed place in each line ("fixed").
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools
from engine.errors import InputError, counted, listed
from engine.importing.coded import CodedColumn
from engine.importing.document import InputFile
from engine.importing.layout import NO_HEADINGS, key, tidied
from engine.importing.people import groupings, refuse, refuse_summary
from engine.importing.response_layout import (
    NO_RESPONSE,
    ItemFinder,
    ResponseLayout,
    items_in_order,
    outline_responses,
    require_whole,
    worded_ids,
)
from engine.importing.table import MAX_CELLS, MAX_ROWS, FileTable, chosen_sheet, read_long_table, read_table, read_top
from engine.irt.bank import DICHOTOMOUS, Bank, Item, Source
from engine.irt.responses import MISSING, Responses
from engine.numbers import MISSING as BLANKS
from engine.numbers import parse_number

_IMPOSSIBLE = 127  # stands for a response that is no item's score


class _Matrix(NamedTuple):
    """Item `scores` shaped (students, items), with a `table` that has a row for each student.

    `reading` says how the file was read, for the report's table of inputs.
    """

    items: Sequence[Item]
    scores: NDArray[np.int8]
    table: FileTable
    reading: str = ""


def read_responses(
    source: Path | InputFile,
    bank: Bank,
    *,
    form: Sequence[str] | None = None,
    groups: Sequence[str] = (),
    sheet: str | None = None,
    layout: ResponseLayout | None = None,
) -> Responses:
    """Read the scores on the bank's items and the columns `groups`, and nothing else. Raises InputError.

    Responses that name no items must be to exactly the items of `form`, by default the bank, in their order. A student
    with no response at all is counted and left out.
    """
    document = source if isinstance(source, InputFile) else InputFile.open(source)
    responses, table, kept = read_response_rows(document, bank, form, groups, sheet, layout or ResponseLayout())
    return replace(responses, groups=groupings(table, groups, kept))


def read_response_rows(
    document: InputFile,
    bank: Bank,
    form: Sequence[str] | None,
    columns: Sequence[str],
    sheet: str | None,
    layout: ResponseLayout,
) -> tuple[Responses, FileTable, Bools]:
    """Read responses as `read_responses` does, but without groups. Raises InputError.

    Also gives a table with a row for each student, which has at least the `columns`, and marks its rows that have a
    response.
    """
    found = outline_responses(document, chosen_sheet(document, sheet), bank, form, layout)
    layout, in_order = found.layout, items_in_order(bank, form)
    require_whole(found, document.name, len(in_order))
    if found.shape == "wide":
        matrix = _read_wide(document, sheet, bank, in_order, layout, columns)
    elif found.shape == "long":
        matrix = _read_long(document, sheet, bank, layout, columns)
    elif found.shape == "strings":
        matrix = _read_strings(document, sheet, in_order, layout, columns)
    else:
        matrix = _read_fixed(document, in_order, layout)
    kept = np.asarray(matrix.scores.max(axis=1) != MISSING)
    if not kept.any():
        raise InputError(f"{matrix.table.source}: There are no responses under the headings.")
    codes = f"{' and '.join(layout.no_response)} for no response" if layout.no_response else ""
    reading = "; ".join(filter(None, (matrix.reading, codes, document.hidden_note(sheet))))
    responses = Responses(
        tuple(item.id for item in matrix.items),
        matrix.scores if kept.all() else matrix.scores[kept],
        source=Source(document.name, document.checksum, reading),
        missing=int((~kept).sum()),
    )
    return responses, matrix.table, kept


def _read_wide(
    document: InputFile,
    sheet: str | None,
    bank: Bank,
    in_order: Sequence[Item],
    layout: ResponseLayout,
    others: Sequence[str],
) -> _Matrix:
    """Read a file with a column for each item, and of its other columns only `others`."""
    sheet, find_item, expected = chosen_sheet(document, sheet), ItemFinder(bank), (*worded_ids(bank), *others)
    top = read_top(document, sheet, expected)
    # If the items' ids are numbers, the row of headings looks like data.
    first = [cell for cell in top.body[0] if parse_number(cell) is not None] if top and not top.headings else []
    numbered = len(set(filter(find_item, first))) > max(2, len(first) / 2)
    if top and top.headings and not any(map(find_item, top.headings)):
        example = listed([item.id for item in bank.items], 3)
        raise InputError(
            f"{document.label(sheet)}: No column is headed by the id of an item in the bank ({example}), lists such "
            f"ids, or holds {counted(len(in_order), 'response')} run together. Those must be kept as text, since a "
            "spreadsheet turns them into numbers."
        )
    is_headed = numbered or bool(top and top.headings)
    table = read_table(
        document,
        sheet=sheet or None,
        columns=others,
        expected=expected,
        always_headed=numbered,
        coded=find_item if is_headed else lambda _: True,
    )
    columns = _item_columns(table, find_item) if is_headed else _by_position(table, in_order)
    refuse_summary(table)
    scores = np.empty((len(table), len(columns)), np.int8)
    for k, (name, item) in enumerate(columns.items()):
        scores[:, k] = _checked(table, _scores(table, name, layout), [item], 0)
    unwanted = [name for name in columns if key(name) not in map(key, others)]
    return _Matrix(list(columns.values()), scores, table.without(unwanted))


def _item_columns(table: FileTable, find_item: ItemFinder) -> dict[str, Item]:
    columns: dict[str, Item] = {}
    taken: set[str] = set()
    for name, heading in zip(table.names, table.headings, strict=True):
        if item := find_item(heading):
            if item.id in taken:
                raise InputError(f'{table.source}: More than one column is headed "{heading}". Remove one.')
            taken.add(item.id)
            columns[name] = item
    return columns


def _by_position(table: FileTable, items: Sequence[Item]) -> dict[str, Item]:
    if len(table.names) != len(items):
        raise InputError(
            f"{table.source} has {NO_HEADINGS}, and {counted(len(table.names), 'column')} for "
            f"{counted(len(items), 'item')}. Put the items' ids above their columns."
        )
    return dict(zip(table.names, items, strict=True))


def _read_long(
    document: InputFile, sheet: str | None, bank: Bank, layout: ResponseLayout, groups: Sequence[str]
) -> _Matrix:
    """Read a file with a row for each response.

    Students keep the order of their first rows, and their ids are dropped.
    """
    chosen = [name for name in (layout.student, layout.item, layout.score) if name]
    if len({key(name) for name in (*chosen, *groups)}) < len(chosen) + len(set(map(key, groups))):
        raise InputError("One column is chosen for two purposes.")
    table = read_long_table(document, [*chosen, *groups], sheet)
    student, item, score = map(table.require, chosen)
    find_item = ItemFinder(bank)
    named = [found.id if (found := find_item(name)) else None for name in table.labelled(item, table.distinct[item])]
    present = set(named)
    items = [each for each in bank.items if each.id in present]
    if not items:
        example = listed([each.id for each in bank.items], 3)
        raise InputError(f'{table.source}: No row has the id of an item in the bank ({example}) under "{item}".')
    position: dict[str | None, int] = {each.id: k for k, each in enumerate(items)}
    column = np.array([position.get(id_, -1) for id_ in named], np.min_scalar_type(-len(items)))[table.columns[item]]
    if left_out := int(np.count_nonzero(column < 0)):
        table, column = table.rows(column >= 0), column[column >= 0]
    students = table.coded(student)
    nobody = students.marked([not text for text in students.texts])
    refuse(table, nobody, f'"{student}" is empty, so the response is nobody\'s.')
    row, first_rows = _in_order_of_appearance(students.codes)
    if len(first_rows) == len(table) and len(items) > 1:
        raise InputError(f'{table.source}: No two rows have the same "{student}", so it cannot name the students.')
    _require_room(table.source, len(first_rows), len(items))
    scores = np.full((len(first_rows), len(items)), _IMPOSSIBLE, np.int8)
    scores[row, column] = _checked(table, _scores(table, score, layout), items, column)
    if np.count_nonzero(scores != _IMPOSSIBLE) < len(table):
        repeated = np.ones(len(table), bool)
        repeated[np.unique(row.astype(np.int32) * len(items) + column, return_index=True)[1]] = False
        cause = f'An earlier row has the same "{student}" and "{item}". Keep one response to each item.'
        refuse(table, repeated, cause)
    scores[scores == _IMPOSSIBLE] = MISSING
    for name in map(table.require, groups):
        labels = table.labelled(name, table.distinct[name])
        folded = CodedColumn.merged(table.columns[name], (tidied(label).casefold() for label in labels)).codes
        refuse(table, folded != folded[first_rows][row], f'"{name}" differs from that in the student\'s first row.')
    reading = f'A row per response, with scores from "{score}"'
    if left_out:
        reading += f"; {counted(left_out, 'row')} left out for naming no item of the bank"
    return _Matrix(items, scores, table.rows(first_rows).without([item, score]), reading)


def _in_order_of_appearance(codes: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Number the distinct `codes` from 0 as they first appear. Returns each row's number, and each number's first row.

    np.unique would sort the rows, in several times the memory.
    """
    first = np.full(int(codes.max()) + 1, len(codes), np.int32)
    np.minimum.at(first, codes, np.arange(len(codes), dtype=np.int32))
    first_rows = np.sort(first[first < len(codes)])
    return np.searchsorted(first_rows, first).astype(codes.dtype)[codes], first_rows


def _read_strings(
    document: InputFile, sheet: str | None, items: Sequence[Item], layout: ResponseLayout, groups: Sequence[str]
) -> _Matrix:
    assert layout.column
    table = read_table(document, sheet=sheet, columns=[layout.column, *groups])
    name, length = table.require(layout.column), len(items) * layout.width
    lengths = np.strings.str_len(table.columns[name])
    refuse(
        table,
        (lengths != length) & (lengths > 0),
        f'"{name}" must have {counted(length, "character")}, for {counted(len(items), "item")}. Write a point for no '
        "response, and keep the column as text, or zeros and blanks at its ends are lost.",
    )
    scores = _split(table, table.columns[name], items, layout)
    return _Matrix(items, scores, table.without([name]), f'Run together under "{name}"')


def _read_fixed(document: InputFile, items: Sequence[Item], layout: ResponseLayout) -> _Matrix:
    assert layout.start
    first, end = layout.start - 1, layout.start - 1 + len(items) * layout.width
    if not document.is_text:
        raise InputError(f'{document.name} is not a text file, so its responses have no "start".')

    def is_title(numbered: tuple[int, str]) -> bool:
        field = numbered[1][first:end]
        return len(numbered[1]) < first or sum(map(str.isalpha, field)) > sum(map(str.isdigit, field))

    lines, fields = [], []
    for number, line in islice(dropwhile(is_title, document.lines()), min(MAX_ROWS, MAX_CELLS // len(items)) + 1):
        lines.append(number)
        fields.append(line[first:end])
    _require_room(document.name, len(lines), len(items))
    table = FileTable(document.name, (), (), {}, np.array(lines, np.int32), separator=" ")
    if max(map(len, fields), default=0) < end - first:
        raise InputError(
            f"{document.name}: No line has {counted(len(items), 'response')} from character {layout.start:,} on."
        )
    reading = f"Fixed width, in characters {first + 1:,} to {end:,}"
    return _Matrix(items, _split(table, fields, items, layout), table, reading)


def _split(table: FileTable, runs: Iterable[str], items: Sequence[Item], layout: ResponseLayout) -> NDArray[np.int8]:
    """Split each student's string of responses into scores, shaped (students, items).

    A short one is padded with blanks.
    """
    _require_room(table.source, len(table), len(items))
    length = len(items) * layout.width
    padded = (run.ljust(length).encode("ascii", "replace") for run in runs)
    fields = np.fromiter(padded, f"S{length}", len(table)).view(f"S{layout.width}").reshape(len(table), len(items))
    scores = np.empty(fields.shape, np.int8)
    codes: NDArray[Any]
    for k, item in enumerate(items):
        if layout.width == 1:  # a character is its own code, which saves sorting
            distinct, codes = np.arange(128, dtype=np.uint8).view("S1"), fields[:, k].view(np.uint8)
        else:
            distinct, codes = np.unique(fields[:, k], return_inverse=True)
        points = np.array([_score(field.decode().strip(), layout) for field in distinct.tolist()], np.int8)
        scores[:, k] = _checked(table, points[codes], [item], 0)
    return scores


def _score(field: str, layout: ResponseLayout) -> int:
    """Read one of the responses that are run together."""
    if field in layout.no_response or not field.strip(NO_RESPONSE):
        return MISSING
    return min(int(field), _IMPOSSIBLE) if field.isdigit() else _IMPOSSIBLE


def _scores(table: FileTable, name: str, layout: ResponseLayout) -> NDArray[np.int8]:
    """Read a coded column of scores, shaped (rows,). Raises InputError at the first cell that is not a number."""
    column = table.coded(name)
    blank = np.array([text in BLANKS or text in layout.no_response for text in column.texts], bool)
    values = np.array([parse_number(text) for text in column.texts], float)
    cause = f'"{name}" must hold a number, or be empty where there is none.'
    refuse(table, column.marked(np.isnan(values) & ~blank), cause)
    possible = (values >= 0) & (values < _IMPOSSIBLE) & (values == values.round())
    return np.select([blank, possible], [MISSING, values], _IMPOSSIBLE).astype(np.int8)[column.codes]


def _checked(
    table: FileTable, scores: NDArray[np.int8], items: Sequence[Item], item_of_row: NDArray[Any] | int
) -> NDArray[np.int8]:
    """Pass on `scores` (rows,), or raise InputError at the first that its item cannot have.

    `item_of_row` indexes `items`, either for each row or for all of them.
    """
    tops = np.array([1 if item.model in DICHOTOMOUS else len(item.steps) for item in items]).clip(max=_IMPOSSIBLE - 1)
    if (wrong := scores > tops.astype(np.int8)[item_of_row]).any():
        k = np.broadcast_to(item_of_row, wrong.shape)[wrong.argmax()]
        refuse(
            table,
            wrong,
            f'Item "{items[k].id}" is scored in whole points from 0 to {tops[k]}. Leave the cell empty for no '
            "response, or say which codes mean none.",
        )
    return scores


def _require_room(name: str, students: int, items: int) -> None:
    if students > (most := min(MAX_ROWS, MAX_CELLS // items)):
        raise InputError(f"{name}: Responses to {counted(items, 'item')} can come from at most {most:,} students.")
