"""The sheets of an xlsx, xls or ods workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from engine.errors import InputError
from engine.importing.layout import SAMPLE_ROWS

MAX_SHEET_CELLS = 20_000_000

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_XLSX_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_ODS_ROWS = re.compile(rb'number-rows-repeated="(\d{1,9})"')
_ODS_GAP = re.compile(rb'number-columns-repeated="(\d{2,9})"/><table:table-cell [^>]*office:value-type')


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _XLS))


def unpacked_size(name: str, content: bytes) -> int:
    """As the directory of a zip gives it, which takes no time. Any other file's is its length."""
    if not content.startswith(_ZIP):
        return len(content)
    with _damage_reported(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        return sum(member.file_size for member in archive.infolist())


def read_sheets(name: str, content: bytes) -> dict[str, CalamineSheet]:
    """The visible sheets that hold a table or, failing those, anything. Raises InputError."""
    sheets = {}
    with _damage_reported(name):
        for rows, columns in _extents(content) if content.startswith(_ZIP) else ():
            _require_within(name, rows, columns)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.end:
                    _require_within(name, sheet.end[0] + 1, sheet.end[1] + 1)
                    if any(map(any, text_rows(sheet))):
                        sheets[about.name] = sheet
        return {title: sheet for title, sheet in sheets.items() if _holds_table(sheet)} or sheets


def text_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """From cell A1 on. An error is its text, such as #REF!, as in a CSV file: it must not pass for an empty cell."""
    margin = [""] * (sheet.start or (0, 0))[1]
    for row in sheet.iter_rows(preserve_errors=True):
        # Whole numbers arrive as floats, but may be ids.
        yield margin + [str(int(c) if type(c) is float and c.is_integer() and abs(c) < 1e16 else c) for c in row]


def has_more_rows_than(sheet: CalamineSheet, count: int) -> bool:
    """Rows that hold anything, counted in a fraction of the time that `text_rows` takes."""
    return sheet.height > count and sum(any(map(str.strip, map(str, row))) for row in sheet.iter_rows()) > count


def _holds_table(sheet: CalamineSheet) -> bool:
    """False for a sheet of notes: lines of text with nothing beside them."""
    rows = islice(sheet.iter_rows(), SAMPLE_ROWS)
    return sum(isinstance(row[0], float) or any(cell != "" for cell in row[1:]) for row in rows) > 1


def _extents(content: bytes) -> Iterator[tuple[int, int]]:
    """Rows and columns that each sheet has at least, found before it is read.

    calamine holds a sheet as a full rectangle, so one stray cell in a small file could use up the memory.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                if name == "content.xml":  # an ods sheet states no extent, but only runs of empty cells make it vast
                    for sheet in member.read().split(b"</table:table>"):
                        rows = sum(map(int, _ODS_ROWS.findall(sheet, 0, max(sheet.rfind(b"office:value-type"), 0))))
                        yield rows, max(map(int, _ODS_GAP.findall(sheet)), default=1)
                elif last := _XLSX_LAST_CELL.search(member.read(4096)):
                    yield int(last[2]), sum((letter - 64) * 26**k for k, letter in enumerate(last[1][::-1]))


def _require_within(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"{name} has a sheet that reaches to row {rows:,} and column {columns:,}, which is more than "
            f"{MAX_SHEET_CELLS:,} cells. Delete the unused rows and columns, or save it as CSV."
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
