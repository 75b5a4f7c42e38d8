"""Writing a report as an Excel workbook, with sheets for its contents, its text, and each table and figure."""

import textwrap
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import xlsxwriter

from engine.blocks.content import Paragraph, Report, Table, is_number, style_of
from engine.classification.ranges import Range
from engine.errors import InputError
from engine.progress import Progress
from engine.report.writers.detached import detached
from engine.report.writers.outline import Entry, Heading, Numbered, group_spans, outline, title_of
from engine.report.writers.page import ACCENT, SHADE, bylines
from engine.report.writers.spreadsheet import number_format
from engine.report.writers.text import clean, one_line

_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384
_FIRST_ROW = 3  # below the caption, the section and an empty row
_WIDEST, _PROSE = 60, 110  # characters
_MEASURED_ROWS = 200
_HEADING = {"bold": True, "font_color": f"#{ACCENT}"}


def render(report: Report, progress: Progress) -> bytes:
    """Give the content of the report's .xlsx file. Numbers keep every digit, and are formatted to show as printed."""
    output = BytesIO()
    entries = outline(report)
    workbook = xlsxwriter.Workbook(output, {"in_memory": True})
    agency, author = one_line(report.agency), one_line(report.author)
    workbook.set_properties({"title": title_of(report), "author": author or agency, "company": agency})
    book = _Book(workbook, report)
    book.add_contents(entries)
    if any(isinstance(entry, Paragraph) for entry in entries):
        book.add_text(entries)
    sections: list[str] = []
    for entry in entries:
        if isinstance(entry, Heading):
            sections[entry.level - 1 :] = [entry.title]
        elif isinstance(entry, Numbered):
            book.add_table(entry, " / ".join(sections))
        progress.advance(0.6 / len(entries))
    detached(workbook.close, progress)
    progress.advance(0.4)
    return output.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, look: Any) -> None:
    """Write a cell as text, even if it looks like a formula, a number or a link."""
    text = clean(text)
    if text.startswith("<r>") and text.endswith("</r>"):  # write_string would pass this on as rich-text markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], look)
    elif text:
        sheet.write_string(row, column, text, look)
    else:
        sheet.write_blank(row, column, None, look)


class _Book:
    """A workbook that is being filled with a report's sheets."""

    def __init__(self, workbook: Any, report: Report) -> None:
        self._workbook = workbook
        self._report = report
        self._looks: dict[tuple[tuple[str, object], ...], Any] = {}

    def add_contents(self, entries: Sequence[Entry]) -> None:
        """Add the first sheet, which has the title, the headings, and a link to each table and figure."""
        sheet = self._sheet("Contents")
        sheet.set_column(0, 0, 13)
        sheet.set_column(1, 1, _PROSE - 13)
        _write_text(sheet, 0, 0, title_of(self._report), self._look(font_size=16, **_HEADING))
        row = 1
        for line in bylines(self._report):
            _write_text(sheet, row, 0, line, self._look())
            row += 1
        for entry in entries:
            if isinstance(entry, Heading):
                if entry.level == 1:
                    row += 1
                _write_text(sheet, row, 0, entry.text, self._heading(entry))
            elif isinstance(entry, Numbered):
                sheet.write_url(row, 0, f"internal:'{entry.label}'!A1", string=entry.label)
                _write_text(sheet, row, 1, one_line(entry.block.title), self._look())
            if not isinstance(entry, Paragraph):
                row += 1

    def add_text(self, entries: Sequence[Entry]) -> None:
        """Add a sheet of the report's paragraphs, under just the headings that have any."""
        sheet = self._sheet("Text")
        sheet.set_column(0, 0, _PROSE)
        pending: list[Heading] = []
        row = 0
        for entry in entries:
            if isinstance(entry, Heading):
                pending = [heading for heading in pending if heading.level < entry.level] + [entry]
            elif isinstance(entry, Paragraph):
                for heading in pending:
                    _write_text(sheet, row, 0, heading.text, self._heading(heading))
                    row += 1
                _write_text(sheet, row, 0, entry.text, self._look(text_wrap=True, valign="top"))
                pending, row = [], row + 2

    def add_table(self, entry: Numbered, section: str) -> None:
        """Add the sheet of a table, or of a figure's numbers.

        `section` is the path of headings that it stands under.
        """
        table = entry.block if isinstance(entry.block, Table) else entry.block.as_table()
        if len(table.rows) > _MOST_ROWS - 10 or len(table.columns) > _MOST_COLUMNS:
            raise InputError(f"{entry.caption} has more rows or columns than an Excel sheet holds.")
        sheet = self._sheet(entry.label)
        _write_text(sheet, 0, 0, entry.caption, self._look(font_size=12, **_HEADING))
        _write_text(sheet, 1, 0, section, self._look())
        top = self._write_header(sheet, table)
        sheet.freeze_panes(top, 0)
        sheet.repeat_rows(_FIRST_ROW, top - 1)
        style, last = self._report.numbers, len(table.rows) - 1
        for c, column in enumerate(table.columns):
            printed = [column.text(row[c], style) for row in table.rows[:_MEASURED_ROWS]]
            longest = max(8, *map(len, printed), len(column.name), len(column.group) // 2)
            sheet.set_column(c, c, min(longest + 3, _WIDEST))
            text = column.kind == "text"
            base = {"num_format": number_format(column, style), "align": "left" if text else "right", "valign": "top"}
            plain = self._look(**base, text_wrap=text)
            for r, row in enumerate(table.rows):
                look, value = plain, row[c]
                if r == last or (r, c) in table.emphasis or isinstance(value, Range):
                    strong = {"bold": True, "bg_color": f"#{SHADE}"} if (r, c) in table.emphasis else {}
                    own = {**base, "num_format": number_format(column, style_of(value, style))}
                    look = self._look(**own, text_wrap=text, bottom=int(r == last), **strong)
                if is_number(value):
                    sheet.write_number(top + r, c, value, look)
                else:
                    _write_text(sheet, top + r, c, column.text(value, style), look)
        if entry.block.note:
            self._write_note(sheet, top + last + 2, entry.block.note)

    def _write_header(self, sheet: Any, table: Table) -> int:
        """Write the headings, and return the first row below them.

        Groups are not merged, since that would stop sorting.
        """
        groups = group_spans(table.columns)
        start = 0
        for group, span in groups:
            look = self._look(bold=True, top=1, bottom=int(bool(group)), align="center_across" if group else "left")
            for offset in range(span):
                _write_text(sheet, _FIRST_ROW, start + offset, "" if offset else group, look)
            start += span
        row = _FIRST_ROW + 1 if groups else _FIRST_ROW
        for c, column in enumerate(table.columns):
            align = "left" if column.kind == "text" else "right"
            look = self._look(bold=True, top=int(not groups), bottom=1, align=align, text_wrap=True)
            _write_text(sheet, row, c, column.name, look)
        return row + 1

    def _write_note(self, sheet: Any, row: int, note: str) -> None:
        """Write a note with a line in each row, so that it neither widens the page nor needs a merged cell."""
        for offset, line in enumerate(textwrap.wrap(f"Note. {clean(note)}", _PROSE)):
            _write_text(sheet, row + offset, 0, line, self._look(font_size=9))

    def _sheet(self, name: str) -> Any:
        sheet = self._workbook.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_paper(9 if self._report.paper == "a4" else 1)
        sheet.fit_to_pages(1, 0)
        return sheet

    def _heading(self, heading: Heading) -> Any:
        return self._look(font_size=13 if heading.level == 1 else 11, **_HEADING)

    def _look(self, **properties: object) -> Any:
        """Give the cell format with these properties, which is made only once."""
        key = tuple(properties.items())
        if key not in self._looks:
            self._looks[key] = self._workbook.add_format(properties)
        return self._looks[key]
