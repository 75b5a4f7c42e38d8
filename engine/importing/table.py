"""Reading every table that Cutline takes: CSV, TSV, xlsx, xls, ods, SPSS, SAS, Stata or clipboard text.

    table = read_table(InputFile.open(path), columns=["theta", "se", "gender"])
    theta = table.numbers(table.require("theta"))

Messages raised here already name the file.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from engine.errors import InputError, listed
from engine.importing.coded import CodedColumn, Coder
from engine.importing.datafile import DataFile
from engine.importing.document import MAX_SMALL_BYTES, Chunk, InputFile
from engine.importing.headings import Top, find_top
from engine.importing.layout import NO_HEADINGS, SAMPLE_ROWS, find_summary, key
from engine.importing.markup import cell_name
from engine.importing.workbook import MAX_COLUMNS, NO_SAVED_VALUE, Sheet
from engine.numbers import MAYBE_THOUSANDS, MISSING, parse_number

MAX_ROWS = 2_000_000
MAX_LONG_ROWS = 10_000_000
MAX_CELLS = 30_000_000

_ALL = slice(None)
_CHUNK_ROWS = 50_000  # few enough that the GUI thread never waits long for the interpreter's lock

Texts = NDArray[Any]  # of StringDType, which takes a fraction of the memory of Python strings


@dataclass(frozen=True, eq=False)
class FileTable:
    """A table from a file, as columns of text. Outer spaces and empty rows are removed.

    `headings` are as in the file. `names` are the same made unique, with "Column 3" where there is none, and are what
    the methods take. `lines` (rows,) holds each row's line in the file, or its row in the sheet. `summary_line` is that
    of a closing row that looks like the total or mean of the others. `labels` has a data file's value labels, by column
    and then by the text of the value. A column that was read as coded has its texts in `distinct`, and its entry in
    `columns` holds indices into those.
    """

    source: str
    titles: tuple[str, ...]
    headings: tuple[str, ...]
    columns: dict[str, Texts]
    lines: NDArray[np.int32]
    separator: str  # empty unless the file is a text
    summary_line: int | None = None
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    distinct: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> tuple[str, ...]:
        """The unique names of the columns, in order."""
        return tuple(self.columns)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The headings without case, spaces or punctuation."""
        return tuple(map(key, self.headings))

    @property
    def unit(self) -> str:
        """What messages call a row: a line of a text file, or a row of a sheet or data file."""
        return "line" if self.separator else "row"

    def place(self, row: int) -> str:
        """Name the file and line of the row with this index, for the start of a message."""
        return f"{self.source}, {self.unit} {self.lines[row]}"

    def rows(self, chosen: NDArray[Any]) -> "FileTable":
        """Make a table of only these rows, given as indices or as a mask."""
        return replace(
            self, columns={name: column[chosen] for name, column in self.columns.items()}, lines=self.lines[chosen]
        )

    def with_columns(self, columns: dict[str, Texts]) -> "FileTable":
        """Make a table of the same rows with other columns, by their headings."""
        return replace(self, headings=tuple(columns), columns=columns, distinct={})

    def without(self, names: Collection[str]) -> "FileTable":
        """Make a table of the other columns, none of which is coded."""
        kept = {name: heading for name, heading in zip(self.names, self.headings, strict=True) if name not in names}
        columns = {name: self._texts(name) for name in kept}
        return replace(self, headings=tuple(kept.values()), columns=columns, distinct={})

    def find(self, *synonyms: str) -> str | None:
        """Find the column headed by the earliest of `synonyms`, whatever its case, spaces and punctuation.

        Raises InputError if two columns have that heading.
        """
        for synonym in synonyms:
            found = [name for name, k in zip(self.names, self.keys, strict=True) if k and k == key(synonym)]
            if len(found) > 1:
                raise InputError(f'{self.source}: More than one column is headed "{synonym}". Rename or remove one.')
            if found:
                return found[0]
        return None

    def require(self, *synonyms: str) -> str:
        """Find a column as `find` does, but raise InputError if there is none."""
        if (name := self.find(*synonyms)) is None:
            raise InputError(f'{self.source}: There is no column headed "{synonyms[0]}".')
        return name

    def text(self, name: str, rows: slice | NDArray[Any] = _ALL) -> list[str]:
        """Give a column as it was written, so that the id 007 keeps its zeros.

        A value with a label becomes that label.
        """
        return self.labelled(name, self._texts(name, rows).tolist())

    def labelled(self, name: str, texts: list[str]) -> list[str]:
        """Replace each of a column's `texts` that has a value label with that label."""
        labels = self.labels.get(name)
        return [labels.get(text, text) for text in texts] if labels else texts

    def coded(self, name: str) -> CodedColumn:
        """Give a column as codes for its distinct texts, without value labels."""
        if name in self.distinct:
            return CodedColumn(self.columns[name], self.distinct[name])
        coder = Coder()
        for start in range(0, len(self), _CHUNK_ROWS):
            coder.add(self.columns[name][start : start + _CHUNK_ROWS].tolist())
        return coder.column()

    def numbers(self, name: str, *, allow_empty: bool = False) -> NDArray[np.float64]:
        """Read a column as finite numbers, shaped (rows,). With `allow_empty`, empty and NA cells are NaN.

        Raises InputError at the first cell that is anything else.
        """
        values = self._values(name)
        rows = np.flatnonzero(np.isnan(values))
        for row, text in zip(rows.tolist(), self._texts(name, rows).tolist(), strict=True):
            if text not in MISSING:
                raise InputError(f'{self.place(row)}: "{name}" must be a number, not "{text}".')
            if not allow_empty:
                raise InputError(f'{self.place(row)}: "{name}" has no value.')
        return values

    def cells(self, name: str) -> list[float | str | None]:
        """Read a column as numbers, with None for an empty cell, and the text of any cell that is not a number."""
        pairs = zip(self._values(name).tolist(), self.text(name), strict=True)
        return [value if value == value else None if text in MISSING else text for value, text in pairs]

    @property
    def decimal_mark(self) -> str:
        """A comma if that is the only decimal mark in the first rows, and otherwise a point."""
        return "," if self._marks == {","} else "."

    @cached_property
    def _marks(self) -> set[str]:
        return _decimal_marks(text for name in self.names for text in self._texts(name, slice(SAMPLE_ROWS)).tolist())

    def _texts(self, name: str, rows: slice | NDArray[Any] = _ALL) -> Texts:
        cells: Texts = self.columns[name][rows]
        return np.array(self.distinct[name], StringDType())[cells] if name in self.distinct else cells

    def _values(self, name: str) -> NDArray[np.float64]:
        """Read a column as numbers, with NaN wherever a cell is not a finite number."""
        texts = self._texts(name)
        commas = bool((np.strings.find(texts, ",") >= 0).any())
        if commas or self.separator == ";" or (self.separator and self.decimal_mark == ","):
            self._refuse_ambiguous(name)
        values = np.full(len(texts), np.nan)
        plain = (texts != "") & (texts != "NA") & (np.strings.find(texts, "_") < 0)  # Python reads 1_2 as 12
        try:
            chosen = texts if plain.all() else texts[plain]
            parts = np.array_split(chosen, len(chosen) // _CHUNK_ROWS + 1)
            with np.errstate(over="ignore"):
                values[plain] = np.concatenate(
                    [(np.strings.replace(part, ",", ".") if commas else part).astype(np.float64) for part in parts]
                )
        except ValueError:
            values = np.array([parse_number(text) for text in texts.tolist()], dtype=np.float64)
        values[np.isinf(values)] = np.nan
        return values

    def _refuse_ambiguous(self, name: str) -> None:
        """Raise InputError for a number such as 1,234, unless its column or else its table shows the decimal mark."""
        texts = self._texts(name)
        marks = _decimal_marks(texts[:SAMPLE_ROWS].tolist()) or self._marks
        if not marks and self.separator != ";":
            marks = {"."}
        for mark in ".," if self.separator else ",":  # a workbook's own numbers arrive with points
            if marks == {mark} or (mark == "." and mark in marks):
                continue
            for row in np.flatnonzero(np.strings.find(texts, mark) > 0).tolist():
                if MAYBE_THOUSANDS.fullmatch(text := texts[row]):
                    whole, decimal = text.replace(mark, ""), text.replace(mark, ".")
                    raise InputError(
                        f'{self.place(row)}: "{text}" under "{name}" could mean {whole} or {decimal}. '
                        "Save the table with one decimal mark and no thousands separators."
                    )


def _decimal_marks(texts: Iterable[str]) -> set[str]:
    """Find which of the point and the comma some number uses in a way that cannot be a thousands separator."""
    marks = set()
    for text in texts:
        mark = "," if text.rfind(",") > text.rfind(".") else "."
        if mark in marks or text.count(mark) != 1:
            continue
        if parse_number(text) is not None and not MAYBE_THOUSANDS.fullmatch(text):
            marks.add(mark)
    return marks


def read_table(
    source: Path | InputFile,
    *,
    sheet: str | None = None,
    columns: Collection[str] | None = None,
    expected: Collection[str] = (),
    always_headed: bool = False,
    most_rows: int = MAX_ROWS,
    coded: Callable[[str], object] = lambda _: False,
) -> FileTable:
    """Read the table in a file. Raises InputError.

    A path is opened with the limit MAX_SMALL_BYTES, so pass a file of students as an InputFile. `sheet` is needed if
    there are several. `columns` keeps only the columns with these headings, which need not all be there. `expected` are
    headings that help to tell the heading row from titles. `always_headed` is for tables whose headings may be numbers,
    such as item ids; otherwise a table that opens with numbers has no headings. The columns whose headings are `coded`
    are kept too, and take far less time and memory if their texts repeat.
    """
    document = source if isinstance(source, InputFile) else InputFile.open(source, MAX_SMALL_BYTES)
    sheet = chosen_sheet(document, sheet)
    label = document.label(sheet)
    require_rows(document, sheet, most_rows)
    top = read_top(document, sheet, (*expected, *(columns or ())), always_headed=always_headed)
    if top is None:
        raise InputError(f"{label} is empty.")
    if top.width > MAX_COLUMNS:
        raise InputError(f"{label}: A table can have at most {MAX_COLUMNS:,} columns.")
    headings = top.headings
    if not headings:
        headings = [""] * min(MAX_COLUMNS, max(len(row) for chunk, _ in document.chunks(sheet) for row in chunk))
    if NO_SAVED_VALUE in headings:
        raise _unsaved(label, top.first_line - 1, headings.index(NO_SAVED_VALUE))
    wanted = None if columns is None else {key(name) for name in columns}
    kept = [j for j, heading in enumerate(headings) if wanted is None or key(heading) in wanted or coded(heading)]
    if not kept:
        given = [heading for heading in headings if heading]
        found = f"Its headings are {listed(given, 12)}" if given else f"It has {NO_HEADINGS}"
        raise InputError(f"{label}: There is no column headed {listed(list(columns or ()))}. {found}.")
    if most_rows != MAX_LONG_ROWS:  # there, the limit is on students times items
        most_rows = min(most_rows, MAX_CELLS // len(kept))
    if document.has_more_lines_than(most_rows + top.rows_above, sheet):
        raise _too_long(label, most_rows, len(kept))
    if document.data_file:
        return _read_variables(document.data_file, label, [headings[j] for j in kept], most_rows, coded)
    chunks = _body_chunks(document, sheet, label, top.first_line, len(headings), kept, most_rows)
    cells, lines, last_rows = _read_body(chunks, {j: Coder() if coded(headings[j]) else _Collector() for j in kept})
    named: dict[str, Texts] = {}
    distinct, names = {}, {}
    for j, column in cells.items():
        if headings[j] or (any(column.texts) if isinstance(column, CodedColumn) else (column != "").any()):
            name = headings[j] or f"Column {j + 1}"
            while name in named:
                name = f"{name} (column {j + 1})"
            names[j] = name
            if isinstance(column, CodedColumn):
                named[name], distinct[name] = column
            else:
                named[name] = column
    summary = find_summary(last_rows)
    summary_line = None if summary is None else int(lines[summary - len(last_rows)])
    shown = tuple(headings[j] for j in names)
    table = FileTable(label, top.titles, shown, named, lines, document.separator, summary_line, distinct=distinct)
    if read := document.sheet(sheet):
        _check_sheet(read, table, headings, names)
    return table


def read_long_table(document: InputFile, columns: Collection[str], sheet: str | None = None) -> FileTable:
    """Read these `columns` of a table that has a row for each response, all of them coded. Raises InputError."""
    wanted = set(map(key, columns))
    return read_table(
        document, sheet=sheet, columns=columns, most_rows=MAX_LONG_ROWS, coded=lambda heading: key(heading) in wanted
    )


def require_rows(document: InputFile, sheet: str, most_rows: int) -> None:
    """Raise InputError for a sheet that is known, without reading it, to have more than headings and `most_rows`."""
    left_out = document.hidden_count(sheet) if document.hidden_rows == "leave out" else 0
    if (found := document.sheet(sheet)) and found.known_rows - left_out > most_rows + 1:
        raise InputError(f"{document.label(sheet)}: This table can have at most {most_rows:,} rows.")


def read_top(
    document: InputFile, sheet: str, expected: Collection[str] = (), *, always_headed: bool = False
) -> Top | None:
    """Read only the headings and first rows of a table, however long it is. Returns None if every row is blank."""
    sample = list(islice(filled_rows(document, sheet), SAMPLE_ROWS))
    if not sample:
        return None
    if document.data_file:
        return Top((), sample[0][1], [row for _, row in sample[1:]], first_line=1, rows_above=0)
    keys = {key(name) for name in expected} - {""}
    return find_top(sample, keys, always_headed=always_headed, unheaded_row_names=document.separator in ("\t", " "))


def filled_rows(document: InputFile, sheet: str = "") -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not blank, stripped, after its line number. It suits files whose rows differ in layout."""
    for rows, lines in document.chunks(sheet):
        for line, row in zip(lines, rows, strict=True):
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells


def chosen_sheet(document: InputFile, sheet: str | None) -> str:
    """Give the name of the sheet to read, or "" if the file is no workbook. Raises InputError if that is unclear."""
    sheets = document.sheets
    if sheet is None and len(sheets) > 1:
        advice = 'Save the one to use on its own, or name it as "sheet" beside "file" in a recipe'
        raise InputError(f"{document.name} has several sheets ({listed(sheets)}). {advice}.")
    if sheet is not None and sheet not in sheets:
        others = f"Its sheets are {listed(sheets, 12)}" if sheets else "It is not a workbook"
        raise InputError(f'{document.name} has no sheet "{sheet}". {others}.')
    return sheet or (sheets[0] if sheets else "")


def _read_variables(
    file: DataFile, label: str, names: Sequence[str], most_rows: int, coded: Callable[[str], object]
) -> FileTable:
    variables = dict(zip(names, file.variables(names, most_rows + 1), strict=True))
    count = len(variables[names[0]].column.codes)
    if count > most_rows:
        raise _too_long(label, most_rows, len(names))
    columns = {name: each.column.codes if coded(name) else each.texts for name, each in variables.items()}
    distinct = {name: each.column.texts for name, each in variables.items() if coded(name)}
    labels = {name: each.labels for name, each in variables.items() if each.labels}
    lines = np.arange(1, count + 1, dtype=np.int32)
    return FileTable(label, (), tuple(names), columns, lines, "", labels=labels, distinct=distinct)


def _check_sheet(sheet: Sheet, table: FileTable, headings: Sequence[str], names: dict[int, str]) -> None:
    """Raise InputError for a formula with no saved value, or a number merged across columns.

    `headings` and the table's `names` go by the index of the sheet's column.
    """
    lines = table.lines
    for j, name in names.items() if sheet.has_unsaved else ():
        if NO_SAVED_VALUE in (texts := table.text(name)):
            raise _unsaved(table.source, int(lines[texts.index(NO_SAVED_VALUE)]), j)
    for top, left, _, right in sheet.merges:
        if right > left and (under := [j for j in names if left <= j <= right and headings[j]])[1:]:
            row = slice(*np.searchsorted(lines, [top + 1, top + 2]))
            if parse_number("".join(table.text(names[under[0]], row))) is not None:
                raise InputError(
                    f'{table.source}, cell {cell_name(top, left)}: One number is merged across "{headings[under[0]]}" '
                    f'and "{headings[under[1]]}". Unmerge the cells, and put each column\'s own value in it.'
                )


def _unsaved(label: str, line: int, column: int) -> InputError:
    return InputError(
        f"{label}, cell {cell_name(line - 1, column)}: This is a formula with no saved value, as in a workbook that a "
        "program wrote. Open the file in Excel and save it, so that its formulas are calculated."
    )


def _too_long(label: str, most_rows: int, columns: int) -> InputError:
    """Make the error for a table that has more rows than it may."""
    why = f" of {columns:,} columns, which is {MAX_CELLS:,} cells" if most_rows == MAX_CELLS // columns else ""
    return InputError(f"{label}: This table can have at most {most_rows:,} rows{why}.")


class _Collector:
    """Gathers a column's texts piece by piece, without outer spaces."""

    def __init__(self) -> None:
        self._parts = [np.array([], StringDType())]

    def add(self, texts: Sequence[str]) -> None:
        self._parts.append(np.array(list(map(str.strip, texts)), StringDType()))

    def column(self) -> Texts:
        return np.concatenate(self._parts)


def _read_body(
    chunks: Iterable[Chunk], gatherers: dict[int, Coder | _Collector]
) -> tuple[dict[int, CodedColumn | Texts], NDArray[np.int32], list[list[str]]]:
    """Gather columns by their indices. Also returns each row's line, and the last rows in full."""
    last_rows: list[list[str]] = []
    all_lines = [np.array([], np.int32)]
    for rows, lines in chunks:
        last_rows = (last_rows + rows)[-SAMPLE_ROWS:]
        all_lines.append(np.fromiter(lines, np.int32))
        for j, gatherer in gatherers.items():
            gatherer.add(list(map(itemgetter(j), rows)))
    # Each column's pieces are let go as it is joined, which halves the peak memory.
    return {j: gatherers.pop(j).column() for j in list(gatherers)}, np.concatenate(all_lines), last_rows


def _body_chunks(
    document: InputFile, sheet: str, label: str, first_line: int, width: int, kept: Sequence[int], most_rows: int
) -> Iterator[Chunk]:
    """Yield the rows from `first_line` on that are not blank, each with at least `width` cells. Raises InputError."""
    count = 0
    for rows, lines in document.chunks(sheet):
        regular = set(map(len, rows)) == {width} and all(map(str.strip, map(itemgetter(kept[0]), rows)))
        if not regular or lines[0] < first_line:
            pairs = [(n, row) for n, row in zip(lines, rows, strict=True) if n >= first_line and "".join(row).strip()]
            for line, row in pairs:
                if "".join(row[width:]).strip():
                    raise InputError(
                        f"{label}, line {line}: This row has {len(row)} cells, but there are {width} headings. "
                        "Look for a missing heading, or a separator or decimal comma inside a value."
                    )
                row.extend([""] * (width - len(row)))
            lines, rows = [line for line, _ in pairs], [row for _, row in pairs]
        count += len(rows)
        if count > most_rows:
            raise _too_long(label, most_rows, len(kept))
        yield rows, lines
