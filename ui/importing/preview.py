"""The import dialog's preview of an item file."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QStackedWidget, QTabWidget, QVBoxLayout, QWidget

from engine.blocks.content import Block
from engine.errors import counted
from engine.importing.importer import ImportPreview
from engine.irt.bank import Bank, Item
from engine.irt.items import ItemSet
from engine.project.editing.sheet import columns_of
from engine.report.items import MOST_CURVES, item_curves
from ui.bank.grid import BankGrid
from ui.importing.mapper import ColumnMapper
from ui.widgets.basics import label
from ui.widgets.blocks_view import BlocksView
from ui.worker import Latest

_CURVES_AT_FIRST = 5
_MOST_ROWS_NAMED = 5000
_MOST_CHARACTERS = 400


class PreviewPages(QTabWidget):
    """The tabs that show a file's items with their curves, its columns, and its bad rows."""

    def __init__(self, first_lines: Sequence[str]) -> None:
        """Make the tabs. The file's `first_lines` are shown until there are items."""
        super().__init__()
        self.grid, self.output, self.mapper = (
            BankGrid("Preview of the items", editable=False),
            BlocksView(),
            ColumnMapper(),
        )
        self.grid.setSelectionBehavior(BankGrid.SelectionBehavior.SelectRows)
        self.grid.setTabKeyNavigation(False)
        self.output.page_layout.setContentsMargins(8, 4, 8, 0)
        self.bad_rows = QPlainTextEdit(readOnly=True)
        self.bad_rows.setAccessibleName("Rows that cannot be used")
        self.hint = label("Reading…", "muted")
        text = QPlainTextEdit("\n".join(line[:_MOST_CHARACTERS] for line in first_lines), readOnly=True)
        text.setAccessibleName("The start of the file")
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        waiting = QWidget()
        layout = QVBoxLayout(waiting)
        layout.addWidget(self.hint)
        layout.addWidget(text)
        text.setVisible(bool(first_lines))
        self._latest = Latest(self)
        split = QSplitter(Qt.Orientation.Vertical)
        split.addWidget(self.grid)
        split.addWidget(self.output)
        split.setStretchFactor(0, 1)
        split.setSizes([100, 22 * self.fontMetrics().height()])
        self._items = QStackedWidget()
        self._items.addWidget(waiting)
        self._items.addWidget(split)
        for page, title in ((self._items, "I&tems"), (self.mapper, "&Columns"), (self.bad_rows, "")):
            self.setTabVisible(self.addTab(page, title), page is self._items)
        self.grid.moved.connect(self._draw)

    def put(self, preview: ImportPreview, *, own_mapping: bool) -> None:
        """Show a preview, on the tab that needs attention. `own_mapping` says that the roles are the user's."""
        first_problems = bool(preview.problems) and not self.isTabVisible(2)
        first_columns, had_items = not self.isTabVisible(1), bool(self.grid.sheet.rows)
        mapped = preview.table is not None and preview.mapping is not None
        self.setTabVisible(1, mapped)
        if preview.table is not None and preview.mapping is not None:
            self.mapper.put(preview.table, preview.mapping, own=own_mapping, refused=bool(preview.refusal))
        self.setTabVisible(2, bool(preview.problems))
        self.setTabText(2, f"&Bad Rows ({len(preview.problems):,})")
        lines = [p.worded(preview.unit.title()) for p in preview.problems[:_MOST_ROWS_NAMED]]
        if rest := len(preview.problems) - len(lines):
            lines.append(f"… and {counted(rest, 'more row')}.")
        self.bad_rows.setPlainText("\n".join(lines))

        banks = list(preview.banks.values())
        bank = Bank(tuple(item for each in banks for item in each.items), banks[0].attribute_names if banks else ())
        self.grid.sheet.put(bank, range(len(bank.items)), columns_of(bank))
        self.grid.fit_columns(anew=True)
        self._items.setCurrentIndex(bool(bank.items))
        asking = preview.unanswered and not preview.refusal
        self.hint.setText(
            "The items and their curves appear once the questions are answered." if asking else "No items were read."
        )
        self._draw()
        if self.mapper.isAncestorOf(self.window().focusWidget() or self):
            return  # the user is going through the roles
        if first_problems:
            self.setCurrentIndex(2)
        elif mapped and first_columns and not bank.items:
            self.setCurrentIndex(1)
        elif bank.items and not had_items and not own_mapping:
            self.setCurrentIndex(0)

    def stop(self) -> None:
        """Discard any curves that are still being calculated."""
        self._latest.forget()

    def _draw(self) -> None:
        items = self.grid.sheet.bank.items
        rows = (
            self.grid.selected_rows()[:MOST_CURVES]
            or range(0, len(items), len(items) // _CURVES_AT_FIRST or 1)[:_CURVES_AT_FIRST]
        )
        chosen = [items[row] for row in rows]
        self._latest.submit(lambda _: _curves(chosen), self.output.show_blocks, self.output.show_hint)


def _curves(items: Sequence[Item]) -> list[Block]:
    sound = [item for item in items if not item.problems()]
    return [replace(item_curves(ItemSet(sound)), title="Item curves (select rows to see others)")] if sound else []
