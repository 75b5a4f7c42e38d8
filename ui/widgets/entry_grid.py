"""A small table to type or paste into."""

import csv
import io
from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QMenu,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.csvtext import guard, unguard
from engine.importing.layout import MAX_TITLE_ROWS
from engine.importing.pasted import without_headings
from engine.numbers import parse_number
from ui.widgets.basics import add_action, plain_tip
from ui.widgets.cell_delegate import ENTER, CellDelegate

_MOST_VISIBLE_ROWS = 9
_MOST_PASTED_ROWS = 10_001  # one past the longest table allowed, so that a longer one is refused and not cut short


class EntryGrid(QTableWidget):
    """A grid of text that always ends in a blank row to add to. It grows with its rows up to a limit, and then scrolls.

    `entered` is emitted for the user's changes alone.
    """

    entered = Signal()

    def __init__(self, name: str, headings: Sequence[str], tip: str = "") -> None:
        super().__init__(1, len(headings))
        self._headings = list(headings)
        self.setAccessibleName(name)
        self.setToolTip(plain_tip(tip))
        self.setHorizontalHeaderLabels(list(headings))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setTabKeyNavigation(False)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setEditTriggers(self.editTriggers() | QTableWidget.EditTrigger.SelectedClicked)
        self.setItemDelegate(CellDelegate(self, pass_on=True))
        self.itemChanged.connect(self._changed)

        menu = QMenu(self)
        add_action(menu, "Copy", self.copy)
        add_action(menu, "Paste", self.paste)
        add_action(menu, "Delete Rows", self.delete_rows)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addActions(menu.actions())
        self._fit()

    def value(self) -> list[list[str]]:
        """Give the rows that are not blank."""
        rows = ([self._text(r, c) for c in range(self.columnCount())] for r in range(self.rowCount()))
        return [row for row in rows if any(row)]

    def put(self, rows: Sequence[Sequence[str]]) -> None:
        """Show these rows in place of the present ones. A locked cell keeps its remark."""
        with QSignalBlocker(self):
            self.setRowCount(len(rows) + 1)  # the blank row stays, as the cursor may be in it
            for r, row in enumerate([*rows, [""] * self.columnCount()]):
                for c, text in enumerate(row):
                    self._set(r, c, text)
        self._fit()

    def lock(self, row: int, column: int, text: str) -> None:
        """Make a cell a remark that cannot be edited and counts as blank."""
        item = QTableWidgetItem(text)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        font = self.font()
        font.setItalic(True)  # a colour would not follow a switch to dark
        item.setFont(font)
        with QSignalBlocker(self):
            self.setItem(row, column, item)

    def copy(self) -> None:
        """Copy the first block of selected cells as tab-separated text, guarded against being read as formulas."""
        text = io.StringIO()
        for block in self.selectedRanges()[:1]:
            columns = range(block.leftColumn(), block.rightColumn() + 1)
            cells = ([self._text(r, c) for c in columns] for r in range(block.topRow(), block.bottomRow() + 1))
            rows = ([cell if parse_number(cell) is not None else guard(cell) for cell in row] for row in cells)
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
        QApplication.clipboard().setText(text.getvalue())

    def paste(self) -> None:
        """Paste at the current cell, without any row of headings."""
        lines = QApplication.clipboard().text().splitlines()[: _MOST_PASTED_ROWS + MAX_TITLE_ROWS]
        top, left, last = max(self.currentRow(), 0), max(self.currentColumn(), 0), self.columnCount() - 1
        block = [list(map(unguard, line)) for line in csv.reader(lines, delimiter="\t")]
        block = without_headings(block, self._headings[left:], ends_in_numbers=not self._locked(top, last))
        if self._locked(top, left) and block and block[0] and parse_number(block[0][0]) is not None:
            top += 1  # otherwise the first number would fall on the locked cell and be lost
        with QSignalBlocker(self):
            self.setRowCount(max(self.rowCount(), top + len(block)))
            for r, line in enumerate(block, top):
                for c, text in enumerate(line[: self.columnCount() - left], left):
                    self._set(r, c, text)
        self._changed()

    def delete_rows(self) -> None:
        """Empty the rows that have a selected cell."""
        self._clear([(index.row(), c) for index in self.selectedIndexes() for c in range(self.columnCount())])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._clear([(index.row(), index.column()) for index in self.selectedIndexes()])
        elif event.key() in ENTER:  # on to the next row, as in a spreadsheet
            self.setCurrentCell(min(self.currentRow() + 1, self.rowCount() - 1), self.currentColumn())
        else:
            row, column = self.currentRow(), self.currentColumn()
            if event.text().strip() and event.text().isprintable() and self._locked(row, column):
                self.setCurrentCell(row + 1, column)  # otherwise what is typed on a locked cell would be lost
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Make Tab go from cell to cell while typing, and from the blank row on to the next field."""
        blank = not any(self._text(self.currentRow(), c) for c in range(self.columnCount()))
        leaving = blank and hint == QAbstractItemDelegate.EndEditHint.EditNextItem
        super().closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint if leaving else hint)
        if leaving:
            self.window().focusNextPrevChild(True)

    def _locked(self, row: int, column: int) -> bool:
        item = self.item(row, column)
        return item is not None and not item.flags() & Qt.ItemFlag.ItemIsEditable

    def _text(self, row: int, column: int) -> str:
        item = self.item(row, column)
        return item.text().strip() if item and not self._locked(row, column) else ""

    def _set(self, row: int, column: int, text: str) -> None:
        if not (item := self.item(row, column)):
            self.setItem(row, column, QTableWidgetItem(text))
        elif not self._locked(row, column):
            item.setText(text)

    def _clear(self, cells: list[tuple[int, int]]) -> None:
        with QSignalBlocker(self):
            for row, column in cells:
                self._set(row, column, "")
        self._changed()

    def _changed(self) -> None:
        self._fit()
        self.entered.emit()

    def _fit(self) -> None:
        last = self.rowCount() - 1
        if last < 0 or any(self._text(last, c) for c in range(self.columnCount())):
            self.setRowCount(last + 2)
        rows = min(self.rowCount(), _MOST_VISIBLE_ROWS) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth())
