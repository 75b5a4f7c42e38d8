"""Reading columns whose few texts repeat through millions of rows, such as the ids in a row for each response.

Each text is kept once, which takes a fraction of the time and memory of a `FileTable`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.errors import InputError
from engine.importing.document import InputFile
from engine.importing.headings import Top
from engine.importing.table import FileTable, body_chunks, read_table, read_top, too_long

_CHUNK_ROWS = 50_000  # few enough that the GUI thread never waits long for the interpreter's lock


class CodedColumn(NamedTuple):
    """A column as `codes`, shaped (rows,), which index its distinct `texts` in order of first appearance."""

    name: str
    codes: NDArray[np.int32]
    texts: list[str]


class CodedTable(NamedTuple):
    """Some coded columns. `source`, `unit` and `lines` are as in a `FileTable`."""

    source: str
    unit: str
    lines: NDArray[np.int64]
    columns: Sequence[CodedColumn]

    def refuse(self, column: CodedColumn, wrong: ArrayLike, cause: str) -> None:
        """Raise InputError at the first row whose text is marked as `wrong`, which has an entry for each text."""
        if (marked := np.asarray(wrong)).any():
            raise InputError(f"{self.source}, {self.unit} {self.lines[marked[column.codes].argmax()]}: {cause}")


class _Coder:
    def __init__(self, name: str) -> None:
        self._name, self._parts = name, [np.empty(0, np.int32)]
        self._index: dict[str, int] = defaultdict(count().__next__)

    def add(self, texts: Iterable[str]) -> None:
        self._parts.append(np.fromiter(map(self._index.__getitem__, texts), np.int32))

    def column(self) -> CodedColumn:
        """Join the parts. Texts that differ only in their outer spaces become one."""
        stripped: dict[str, int] = defaultdict(count().__next__)
        merged = np.array([stripped[text.strip()] for text in self._index], np.int32)
        return CodedColumn(self._name, merged[np.concatenate(self._parts)], list(stripped))


def coded(table: FileTable, name: str) -> CodedColumn:
    """Code one column of a table."""
    coder = _Coder(name)
    for start in range(0, len(table), _CHUNK_ROWS):
        coder.add(table.text(name, slice(start, start + _CHUNK_ROWS)))
    return coder.column()


def read_coded(document: InputFile, columns: Sequence[Sequence[str]], *, most_rows: int) -> CodedTable:
    """Read one column for each list of synonymous headings in `columns`. Raises InputError."""
    headings = [heading for synonyms in columns for heading in synonyms]
    if not document.is_text:
        table = read_table(document, columns=headings, most_rows=most_rows)
        found = [coded(table, table.require(*synonyms)) for synonyms in columns]
        return CodedTable(table.source, table.unit, table.lines, found)
    top = read_top(document, "", headings) or Top((), [], [], 0, 0)
    if document.has_more_lines_than(most_rows + top.rows_above):
        raise too_long(document.name, most_rows, len(columns))
    by_place = {str(place): np.empty(0) for place in range(len(top.headings))}
    head = FileTable(document.name, (), tuple(top.headings), by_place, np.empty(0, np.int64), document.separator)
    places = [int(head.require(*synonyms)) for synonyms in columns]
    coders, all_lines = [_Coder(top.headings[place]) for place in places], [np.empty(0, np.int64)]
    for rows, lines in body_chunks(document, "", head.source, top.first_line, len(top.headings), places, most_rows):
        all_lines.append(np.arange(lines.start, lines.stop) if isinstance(lines, range) else np.array(lines, np.int64))
        for place, coder in zip(places, coders, strict=True):
            coder.add(map(itemgetter(place), rows))
    return CodedTable(head.source, head.unit, np.concatenate(all_lines), [coder.column() for coder in coders])
