"""Reading what a sheet has besides its values: hidden rows, merged cells, leading zeros and uncalculated formulas.

calamine, which reads the values, reports none of these for all three formats. Rows and columns count from 0.
"""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

UNSAVED = 255  # in `Markup.marks`, a formula with no saved value
LARGE_SHEET_ROWS = 5000  # a sheet with no more is read in no time, so `Markup.filled` is not relied on

_LAST_ROW = 2**20  # Excel's
_BLOCK_BYTES = 2**18
_ZEROS = re.compile(r"(?:\[[^\]]*\])*#*(0{2,30})(?:_.)?(?:;.*)?")  # a number format such as 0000
_REFERENCE = re.compile(rb"""\sr=["']([A-Z]{0,3})(\d{1,7})["']""")
_BLANK_TEXT = re.compile(rb"<(?:\w+:)?(?:si\s*/>|t(?:\s[^>]*)?(?:/>|>(?:\s|\xc2\xa0)*<))")
_ODS_MARKUP = re.compile(rb'visibility="|-spanned="|table:formula=|<text:p>0\d')


class Merge(NamedTuple):
    """A block of merged cells, with its last row and column included. The value is in its first cell."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Markup:
    """One sheet's hidden rows, merged cells and marked cells.

    `marks[column][row]` is UNSAVED, or the number of digits to which the cell's format pads it with zeros, or else 0.
    The sheet has at least `height` rows and `width` columns up to its last cells with content, and `filled` rows that
    are not blank. Those are known only in xlsx.
    """

    hidden: list[range] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    marks: dict[int, bytearray] = field(default_factory=dict)
    height: int = 0
    width: int = 0
    filled: int = 0

    def mark(self, row: int, column: int, mark: int) -> None:
        """Set one cell's entry in `marks`."""
        if row < _LAST_ROW:
            marks = self.marks.setdefault(column, bytearray())
            marks.extend(bytes(max(row + 1 - len(marks), 0)))
            marks[row] = mark


def read_markup(content: bytes, sheets: Collection[str]) -> dict[str, Markup]:
    """Read the markup of these sheets of an xlsx, xls or ods workbook, by name. A sheet with none may be left out."""
    if not content.startswith(b"PK"):
        return _read_xls(content, sheets)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            return _OdsReader().read(archive.read("content.xml"))
        return _read_xlsx(archive, sheets) if "xl/workbook.xml" in archive.namelist() else {}


def column_number(letters: bytes) -> int:
    """Give the index of the column with these letters, where A is 0."""
    return sum((letter - 64) * 26**k for k, letter in enumerate(letters[::-1])) - 1


def cell_name(row: int, column: int) -> str:
    """Give the name that a spreadsheet has for a cell, such as D2."""
    letters, rest = "", column + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{row + 1}"


def _digits_shown(number_format: str) -> int:
    """Give the number of digits to which a format such as 0000 pads a number, or 0 for any other format."""
    found = _ZEROS.fullmatch(number_format)
    return len(found[1]) if found else 0


def _read_xls(content: bytes, sheets: Collection[str]) -> dict[str, Markup]:
    """Read the markup of an xls workbook. In this format every formula has a saved value."""
    import xlrd  # seldom needed

    book = xlrd.open_workbook(
        file_contents=content,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
        logfile=io.StringIO(),
    )
    formats = {number: _digits_shown(each.format_str or "") for number, each in book.format_map.items()}
    digits = [formats.get(style.format_key, 0) for style in book.xf_list]
    found = {}
    for name in set(sheets).intersection(book.sheet_names()):
        sheet = book.sheet_by_name(name)
        markup = found[name] = Markup(
            [range(row, row + 1) for row, about in sheet.rowinfo_map.items() if about.hidden],
            [Merge(top, left, below - 1, after - 1) for top, below, left, after in sheet.merged_cells],
        )
        for row in range(sheet.nrows if any(digits) else 0):
            for column in range(sheet.row_len(row)):
                if shown := digits[sheet.cell_xf_index(row, column)]:
                    markup.mark(row, column, shown)
        book.unload_sheet(name)
    return found


def _read_xlsx(archive: zipfile.ZipFile, sheets: Collection[str]) -> dict[str, Markup]:
    members = {name.casefold(): name for name in archive.namelist()}

    def elements(member: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(archive.read(members[member])).findall(path) if member in members else []

    codes = {f.get("numFmtId"): f.get("formatCode", "") for f in elements("xl/styles.xml", "{*}numFmts/*")}
    styles = elements("xl/styles.xml", "{*}cellXfs/*") if any(map(_digits_shown, codes.values())) else []
    digits = {
        k: shown for k, style in enumerate(styles) if (shown := _digits_shown(codes.get(style.get("numFmtId"), "")))
    }
    to_calculate = any(e.get("fullCalcOnLoad") in ("1", "true") for e in elements("xl/workbook.xml", "{*}calcPr"))
    targets = {each.get("Id"): each.get("Target", "") for each in elements("xl/_rels/workbook.xml.rels", "*")}
    found = {}
    for sheet in elements("xl/workbook.xml", "{*}sheets/*"):
        if (name := sheet.get("name", "")) in sheets:
            target = targets[next(value for key, value in sheet.items() if key.endswith("}id"))]
            member = members["xl/" + target.casefold().removeprefix("/").removeprefix("xl/")]
            with archive.open(member) as stream:
                found[name] = _XlsxScanner(stream).scan(digits, to_calculate)
    shared = members.get("xl/sharedstrings.xml")
    large = [each for each in found.values() if each.filled > LARGE_SHEET_ROWS]
    if large and shared and _BLANK_TEXT.search(archive.read(shared)):
        for each in large:
            each.filled = 0  # any of the rows that were counted might hold only that text
    return found


class _XlsxScanner:
    """Searches an xlsx sheet's XML for the few tags that matter. Parsing every cell would take too long."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._block = stream, stream.read(_BLOCK_BYTES)
        root = re.search(rb"<(\w+:)?worksheet\b", self._block)
        self._prefix = (root and root[1]) or b""
        self._row_tag = b"<%srow" % self._prefix
        self._cell_tag = self._pattern(rb"<~c[\s/>]")
        self._last_cell = self._pattern(
            rb"""(?s).*<~c\s(?:[^>]*\s)?r=["']([A-Z]{1,3})(\d{1,9})["'][^>]*(?<!/)>(?!\s*</)"""
        )
        self._value = self._pattern(rb"<~[vt](?:\s[^>]*)?(?<!/)>\s*[^<\s]")
        self._rows_before = 0

    def scan(self, digits: dict[int, int], to_calculate: bool) -> Markup:
        """Find the sheet's markup.

        `digits` gives the padded width of each cell style that has one, by the style's index. `to_calculate` says that
        the workbook asks to be calculated when it is opened. XlsxWriter, and so pandas, saves such a workbook with 0
        for every formula. If all of its formulas are 0, they count as having no saved value.
        """
        formula = rb"<(?:/~f|~f(?:\s[^>]*)?/)>"
        no_value = self._pattern(formula + rb"(?!\s*<~(?:v(?:\s[^>]*)?>[^<]|is>))")
        zero = self._pattern(formula + rb"\s*<~v>0<")
        not_zero = self._pattern(formula + rb"\s*<~v>(?!0?<)")
        padded = self._pattern(
            rb"""<~c\s(?:[^>]*\s)?s=["'](%s)["'][^>]*(?<!/)>""" % b"|".join(b"%d" % k for k in digits)
        )
        hidden = re.compile(rb"""hidden=["'](?:1|true)""")
        merged = self._pattern(rb"""<~mergeCell\s[^>]*ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})""")
        markup, zeros = Markup(), Markup()
        for block in self._blocks():
            self._measure(block, markup)
            for found in hidden.finditer(block):
                if block.startswith(self._row_tag, start := block.rfind(b"<", 0, found.start())):
                    row = self._row_at(block, start)
                    markup.hidden.append(range(row, row + 1))
            for left, top, right, bottom in merged.findall(block):
                markup.merges.append(Merge(int(top) - 1, column_number(left), int(bottom) - 1, column_number(right)))
            for found in padded.finditer(block) if digits else ():
                markup.mark(*self._cell_at(block, found.start()), digits[int(found[1])])
            if b"<%sf" % self._prefix not in block:
                continue
            for found in no_value.finditer(block):
                start = block.rfind(b"<%sc" % self._prefix, 0, found.start())
                empty_text = b't="str"' in block[start : found.start()] and self._has_value_tag(block, found.end())
                if not empty_text:
                    markup.mark(*self._cell_at(block, start), UNSAVED)
            to_calculate = to_calculate and not not_zero.search(block)
            for found in zero.finditer(block) if to_calculate else ():
                zeros.mark(*self._cell_at(block, block.rfind(b"<%sc" % self._prefix, 0, found.start())), UNSAVED)
        for column, marks in zeros.marks.items() if to_calculate else ():
            for row in (row for row, mark in enumerate(marks) if mark):
                markup.mark(row, column, UNSAVED)
        return markup

    def _measure(self, block: bytes, markup: Markup) -> None:
        """Add a block's rows to the sheet's size. The size that a sheet states can be stale, and counts empty cells."""
        rows = block.split(b"</%srow>" % self._prefix)
        if last := [found.groups() for found in map(self._last_cell.match, rows) if found]:
            markup.height = max(markup.height, int(last[-1][1]))
            markup.width = max(markup.width, 1 + max(map(column_number, {letters for letters, _ in last})))
        markup.filled += sum(map(bool, map(self._value.search, rows)))

    def _pattern(self, pattern: bytes) -> re.Pattern[bytes]:
        """Compile `pattern` with the sheet's namespace prefix in place of each ~."""
        return re.compile(pattern.replace(b"~", self._prefix))

    def _has_value_tag(self, block: bytes, start: int) -> bool:
        return block.startswith(b"<%sv" % self._prefix, block.find(b"<", start))

    def _blocks(self) -> Iterator[bytes]:
        """Yield the XML in pieces that split no row and no merge."""
        rest = self._block
        while more := self._stream.read(max(_BLOCK_BYTES, len(rest))):
            cut = max(rest.rfind(self._row_tag), rest.rfind(b"<%smergeCell" % self._prefix), 0)
            yield rest[:cut]
            self._rows_before += rest.count(self._row_tag, 0, cut)
            rest = rest[cut:] + more
        yield rest

    def _row_at(self, block: bytes, start: int) -> int:
        """Give the row whose tag begins at `start`. A row that does not state its number follows the one before."""
        stated = _REFERENCE.search(block, start, block.find(b">", start))
        return int(stated[2]) - 1 if stated else self._rows_before + block.count(self._row_tag, 0, start)

    def _cell_at(self, block: bytes, start: int) -> tuple[int, int]:
        if stated := _REFERENCE.search(block, start, block.find(b">", start)):
            return int(stated[2]) - 1, column_number(stated[1])
        row_start = block.rfind(self._row_tag, 0, start)
        return self._row_at(block, row_start), len(self._cell_tag.findall(block, row_start, start))


class _OdsReader:
    """Parses an ods file's content.xml, in which cells do not state their places, and equal ones are written once."""

    def __init__(self) -> None:
        self._sheets: dict[str, Markup] = {}
        self._markup = Markup()
        self._rows = self._columns = range(0)
        self._closed_groups: list[bool] = []
        self._in_number = False

    def read(self, content: bytes) -> dict[str, Markup]:
        if _ODS_MARKUP.search(content) or b'table:display="false"' in content:
            parser = expat.ParserCreate()
            parser.buffer_text = True
            parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
            parser.CharacterDataHandler = self._text
            parser.Parse(content, True)
        return self._sheets

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._start_cell(attributes)
        elif tag == "table:table-row":
            first = self._rows.stop
            self._rows = range(first, first + int(attributes.get("table:number-rows-repeated", 1)))
            self._columns = range(0)
            if attributes.get("table:visibility", "visible") != "visible" or any(self._closed_groups):
                self._markup.hidden.append(self._rows)
        elif tag == "table:table-row-group":
            self._closed_groups.append(attributes.get("table:display") == "false")
        elif tag == "table:table":
            self._markup = self._sheets[attributes.get("table:name", "")] = Markup()
            self._rows = range(0)

    def _start_cell(self, attributes: dict[str, str]) -> None:
        top, left = self._rows.start, self._columns.stop
        self._columns = range(left, left + int(attributes.get("table:number-columns-repeated", 1)))
        kind = attributes.get("office:value-type")
        self._in_number = kind == "float"
        height = int(attributes.get("table:number-rows-spanned", 1))
        width = int(attributes.get("table:number-columns-spanned", 1))
        if height * width > 1:
            self._markup.merges.append(Merge(top, left, top + height - 1, left + width - 1))
        if "table:formula" in attributes and kind is None:
            self._markup.mark(top, left, UNSAVED)

    def _end(self, tag: str) -> None:
        if tag == "table:table-row-group":
            self._closed_groups.pop()
        elif tag == "text:p":
            # A formula whose value is empty text has no type in LibreOffice, but it does have a paragraph.
            row, column = self._rows.start, self._columns.start
            if self._markup.marks.get(column, b"")[row:] == bytes([UNSAVED]):
                self._markup.mark(row, column, 0)

    def _text(self, text: str) -> None:
        if self._in_number and re.fullmatch(r"0\d{1,29}", text):
            for row in self._rows:
                for column in self._columns:
                    self._markup.mark(row, column, len(text))
