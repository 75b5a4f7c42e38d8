"""Reading the sheets of an xlsx, xls or ods workbook."""

import io
import re
import threading
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain, islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from engine.errors import InputError
from engine.importing.layout import SAMPLE_ROWS
from engine.importing.markup import LARGE_SHEET_ROWS, UNSAVED, Markup, cell_name, read_markup

MAX_COLUMNS = 5_000
MAX_SHEET_CELLS = 20_000_000
NO_SAVED_VALUE = "#FORMULA WITH NO SAVED VALUE"  # the text of such a cell, which must not pass for an empty one

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ODS_ROWS = re.compile(rb'number-rows-repeated="(\d{1,9})"')
_ODS_GAP = re.compile(rb'number-columns-repeated="(\d{2,9})"/><table:table-cell [^>]*office:value-type')


def is_workbook(content: bytes) -> bool:
    """Whether a file starts as an xlsx, xls or ods workbook does."""
    return content.startswith((_ZIP, _XLS))


def unpacked_size(name: str, content: bytes) -> int:
    """Give the unpacked size in bytes that a zip file's directory states, or the length of any other file."""
    if not content.startswith(_ZIP):
        return len(content)
    with _damage_reported(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        return sum(member.file_size for member in archive.infolist())


class Sheet:
    """A sheet's cells as a spreadsheet shows them.

    `hidden` has the numbers, from 1, of its hidden rows that are not blank. `has_unsaved` says that some formula has no
    saved value. `known_rows` counts the rows that are not blank in a large xlsx sheet, without reading it. It is 0 for
    other sheets.
    """

    def __init__(self, read: Callable[[], CalamineSheet], markup: Markup) -> None:
        self._read, self._markup = read, markup
        self.known_rows = markup.filled if markup.filled > LARGE_SHEET_ROWS else 0
        self.merges = markup.merges
        self.has_unsaved = any(UNSAVED in marks for marks in markup.marks.values())
        self.hidden: frozenset[int] = frozenset()
        if markup.hidden:
            filled = self._filled()
            height = max(filled, default=0) + 1  # an ods sheet can hide a million empty rows at once
            rows = chain.from_iterable(range(run.start, min(run.stop, height)) for run in markup.hidden)
            self.hidden = frozenset(r + 1 for r in rows if r in filled)

    @cached_property
    def cells(self) -> CalamineSheet:
        """The values, which are read when they are first needed. Raises InputError."""
        return self._read()

    @property
    def holds_table(self) -> bool:
        """Whether the sheet holds a table, and not just lines of notes with nothing beside them."""
        if self.known_rows or self.has_unsaved:
            return True
        rows = islice(self.cells.iter_rows(), SAMPLE_ROWS)
        return sum(isinstance(row[0], float) or any(cell != "" for cell in row[1:]) for row in rows) > 1

    def text_rows(self) -> Iterator[list[str]]:
        """Yield the rows as text, from cell A1 on.

        A cell that is merged downwards repeats in each row that is not blank.
        """
        starting = defaultdict(list)
        for merge in self.merges:
            if merge.bottom > merge.top:
                starting[merge.top].append(merge)
        repeated: dict[int, tuple[int, str]] = {}  # by column, the merge's last row and its text
        for r, row in enumerate(self._marked_rows()):
            if repeated:
                repeated = {column: each for column, each in repeated.items() if each[0] >= r}
                for column, (_, text) in repeated.items() if any(row) else ():
                    _put(row, column, text)
            for merge in starting.get(r, ()):
                if merge.left < len(row):
                    repeated[merge.left] = merge.bottom, row[merge.left]
            yield row

    def has_more_rows_than(self, count: int) -> bool:
        """Whether more than `count` rows are not blank."""
        return self.cells.height > count and len(self._filled()) > count

    def _filled(self) -> set[int]:
        """Find the indices of the rows that are not blank, in a fraction of the time that `text_rows` takes."""
        return {
            r
            for r, row in enumerate(self.cells.iter_rows() if self.cells.end else ())
            if any(map(str.strip, map(str, row)))
        }

    def _marked_rows(self) -> Iterator[list[str]]:
        """Yield the rows with their leading zeros, and with NO_SAVED_VALUE for each formula that has no value."""
        marked = self._markup.marks.items()
        # calamine ends a sheet at its last value, and formulas with none may lie below that.
        height = max((marks.rfind(UNSAVED) + 1 for _, marks in marked), default=0)
        beyond: Iterator[list[str]] = ([] for _ in range((self.cells.end or (0, 0))[0] + 1, height))
        for r, row in enumerate(chain(_text_rows(self.cells), beyond)):
            for column, marks in marked:
                mark = marks[r] if r < len(marks) else 0
                if mark == UNSAVED:
                    _put(row, column, NO_SAVED_VALUE)
                elif mark and column < len(row) and row[column].isdigit():
                    row[column] = row[column].zfill(mark)
            yield row


def read_sheets(name: str, content: bytes, *, defer: bool) -> dict[str, Sheet]:
    """Read the visible sheets that hold a table or, if none does, all that are not empty. Raises InputError.

    With `defer`, a large sheet is read only when its cells are needed, so that it can first be refused for its rows.
    """
    lock = threading.Lock()  # calamine reads one sheet of a workbook at a time

    def read(title: str) -> CalamineSheet:
        with lock, _damage_reported(name):
            cells = book.get_sheet_by_name(title, load_merged_cells=False)
        if cells.end:
            _require_within(name, title, cells.end[0] + 1, cells.end[1] + 1)
        return cells

    with _damage_reported(name):
        for rows, columns in _ods_extents(content):
            _require_within(name, "", rows, columns)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [
            about.name
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
        markups = defaultdict(Markup, read_markup(content, titles))
        for title in titles:
            _require_within(name, title, markups[title].height, markups[title].width)
        sheets = {title: Sheet(partial(read, title), markups[title]) for title in titles}
        found = {
            title: sheet
            for title, sheet in sheets.items()
            if (defer and sheet.known_rows) or (sheet.cells.end and any(map(any, _text_rows(sheet.cells))))
        }
        return {title: sheet for title, sheet in found.items() if sheet.holds_table} or found


def _text_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """Yield the rows as text, from cell A1 on.

    An error keeps its text, such as #REF!, so as not to pass for a blank.
    """
    margin = [""] * (sheet.start or (0, 0))[1]
    for row in sheet.iter_rows(preserve_errors=True):
        # Whole numbers arrive as floats, but may be ids.
        yield margin + [str(int(c) if type(c) is float and c.is_integer() and abs(c) < 1e16 else c) for c in row]


def _put(row: list[str], column: int, text: str) -> None:
    row.extend([""] * (column + 1 - len(row)))
    row[column] = text


def _ods_extents(content: bytes) -> Iterator[tuple[int, int]]:
    """Yield the least number of rows and columns that each sheet of an ods workbook has, without reading its cells.

    A sheet states no extent, but only runs of empty cells make it vast.
    """
    if content.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            sheets = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
        for sheet in sheets.split(b"</table:table>"):
            rows = sum(map(int, _ODS_ROWS.findall(sheet, 0, max(sheet.rfind(b"office:value-type"), 0))))
            yield rows, max(map(int, _ODS_GAP.findall(sheet)), default=1)


def _require_within(name: str, title: str, rows: int, columns: int) -> None:
    """Refuse a vast sheet. calamine holds one as a full rectangle, so a stray cell could use up the memory."""
    if columns > MAX_COLUMNS or rows * columns > MAX_SHEET_CELLS:
        sheet = f'{name}, sheet "{title}", reaches' if title else f"{name} has a sheet that reaches"
        last = f" ({cell_name(rows - 1, columns - 1)})" if title else ""
        most = f"{MAX_SHEET_CELLS:,} cells" if rows * columns > MAX_SHEET_CELLS else f"{MAX_COLUMNS:,} columns"
        raise InputError(
            f"{sheet} to row {rows:,} and column {columns:,}{last}, and a sheet can have at most {most}. Delete any "
            "stray cells that lie outside the table, or save a long table as CSV."
        )


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # calamine reports some damage as a Rust panic, which is not an Exception and cannot be imported.
        damaged = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if isinstance(error, InputError) or not damaged:
            raise
        cause = "It is damaged, has a password, or is another kind of file"
        raise InputError(f"{name} could not be read as a workbook. {cause}.") from error
