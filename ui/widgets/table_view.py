"""A table on a page of the window, and copying it to the clipboard."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QFont, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from engine.blocks.content import NumberStyle, Table
from engine.report.writers.clipboard import table_html, table_text
from ui import theme
from ui.widgets.basics import label, plain_tip, show_text, tool_button
from ui.widgets.fields import screen_numbers

Index = QModelIndex | QPersistentModelIndex
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_NO_PARENT = QModelIndex()

_MOST_VISIBLE_ROWS = 24
_MEASURED_ROWS = 60
_PADDING, _LEAST_PADDING = 10, 4
_GAP = 12
_WIDEST_TEXT = 460
_SHORT_TEXT = 16  # characters, which are never cut short and so need no tooltip
_EXACT_TIP = (
    "These exact figures could give away the results of a few students. Copies and reports have ranges in their "
    "place. The ranges are set under Privacy, on the Report tab."
)


def exact_mark() -> QLabel:
    """Make the label that marks a table or figure as exact. What is copied from it is the published form instead."""
    mark = label("Exact: not for publication", "notice", wrap=False)
    mark.setStyleSheet("padding: 1px 6px")
    mark.setToolTip(plain_tip(_EXACT_TIP))
    return mark


class TableBlock(QWidget):
    """A table with its title, note and Copy button. Its cells are in `grid`, by default a plain one."""

    def __init__(self, grid: "TableGrid | None" = None) -> None:
        super().__init__()
        self._title, self._note = label(look="caption"), label(look="muted")
        self.grid, self.mark = grid or TableGrid(), exact_mark()
        self._copy = tool_button("Copy", self._copy_whole, "Copy the table, to paste into Word or Excel")
        top = QHBoxLayout()
        top.addWidget(self._title, 1)
        top.addWidget(self.mark)
        top.addWidget(self._copy)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addLayout(top)
        layout.addWidget(self.grid)
        layout.addWidget(self._note)

    def put(self, table: Table, numbers: NumberStyle) -> None:
        """Show a table, with its numbers in this style."""
        self._title.setText(table.title)
        show_text(self._note, table.full_note)
        self.mark.setVisible(table.published is not None)
        self._copy.setVisible(bool((table.published or table).rows))
        self.grid.put(table, numbers)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.grid.fit()

    def _copy_whole(self) -> None:
        copy_table(self.grid.table.published or self.grid.table, self.grid.numbers)


def copy_table(table: Table, numbers: NumberStyle) -> None:
    """Put a table on the clipboard as both HTML and tab-separated text, for Word and Excel."""
    content = QMimeData()
    content.setHtml(table_html(table, numbers))
    content.setText(table_text(table, numbers))
    QApplication.clipboard().setMimeData(content)


class TableGrid(QTableView):
    """The cells of a table. It grows with its content up to a limit, so that the page scrolls and not each table."""

    def __init__(self, model: "type[TableModel] | None" = None) -> None:
        super().__init__()
        self.table, self.numbers = Table("", (), ()), NumberStyle()
        self._most_rows = _MOST_VISIBLE_ROWS
        self._widths: list[int] = []  # of the columns' texts
        self.indent = 0  # the room before the first column's text, for a check box
        self._model = (model or TableModel)(self)
        self.setModel(self._model)
        self.setHorizontalHeader(_Header(self))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setProperty("look", "result")

    def put(self, table: Table, numbers: NumberStyle) -> None:
        """Show a table with the user's decimal mark, and size the columns from its first rows."""
        numbers = screen_numbers(numbers)
        self._model.beginResetModel()
        self.table, self.numbers = table, numbers
        self._model.endResetModel()
        self.setAccessibleName(table.title)
        measure, start, self._widths = self.fontMetrics().horizontalAdvance, 0, []
        for group, members in groupby(table.columns, lambda column: column.group):
            columns = list(members)
            for c, column in enumerate(columns, start):
                texts = (column.text(row[c], numbers) for row in table.rows[:_MEASURED_ROWS])
                # A share that passes 10% as it follows the mouse must not shift the columns.
                usual = column.text(0.5, numbers) if column.kind == "proportion" else ""
                widest = max(map(measure, (column.name, usual, *texts)))
                width = min(max(widest, measure(group) // len(columns)), _WIDEST_TEXT)
                bold = round(1.06 * width)  # as emphasised cells are
                self._widths.append(bold + (self.gap_before(c) if c else self.indent))
            start += len(columns)
        self.fit()
        if len(table.rows) <= _MEASURED_ROWS:
            for r, row in enumerate(table.rows):
                long = any(isinstance(value, str) and measure(value) > _WIDEST_TEXT for value in row)
                if long:
                    self.resizeRowToContents(r)
                else:
                    self.setRowHeight(r, self.verticalHeader().defaultSectionSize())
        self.fit()

    def gap_before(self, column: int) -> int:
        """Give the pixels that keep a column of text clear of numbers on its left, which are aligned towards it."""
        columns = self.table.columns
        return _GAP if column and columns[column].kind == "text" and columns[column - 1].kind != "text" else 0

    def limit_rows(self, most: int) -> None:
        """Show at most this many rows, and scroll for the rest."""
        self._most_rows = most
        self.fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        table, cells = self.table.published or self.table, self.selectedIndexes()
        if len(cells) > 1 and len(table.rows) == len(self.table.rows):
            rows, columns = sorted({cell.row() for cell in cells}), sorted({cell.column() for cell in cells})
            picked = [[table.rows[r][c] for c in columns] for r in rows]
            table = replace(table, columns=[table.columns[c] for c in columns], rows=picked, emphasis=frozenset())
        copy_table(table, self.numbers)

    def fit(self) -> None:
        """Size the columns to the available width, and the grid to its rows."""
        count = len(self.table.rows)
        bar = self.verticalScrollBar().sizeHint().width()
        parent, width = self.parentWidget(), sum(self._widths) + 2 + (bar if count > self._most_rows else 0)
        # Columns close up before the table scrolls sideways.
        spare = (parent.width() - width) // len(self._widths) if parent and self._widths else 2 * _PADDING
        padding = min(max(spare, 2 * _LEAST_PADDING), 2 * _PADDING)
        widths = [text_width + padding for text_width in self._widths]
        width += padding * len(widths)
        excess = width - parent.width() if parent else 0
        if self.table.headed and 0 < excess <= widths[0] / 2:  # its names repeat, so they give way to the figures
            widths[0] -= excess
            width -= excess
        for c, column_width in enumerate(widths):
            self.setColumnWidth(c, column_width)
        self.setMaximumWidth(width)
        rows = sum(self.rowHeight(r) for r in range(min(count, self._most_rows)))
        scrolls = parent is not None and parent.width() < width
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 3 + (bar if scrolls else 0))


class TableModel(QAbstractTableModel):
    """The model that gives Qt the cells of a grid's table, as they are printed."""

    def __init__(self, grid: TableGrid) -> None:
        super().__init__(grid)
        self._grid = grid
        self._spacer = QPixmap(_GAP - 6, 1)  # Qt adds 3 pixels on each side
        self._spacer.fill(Qt.GlobalColor.transparent)

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._grid.table.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._grid.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            column = self._grid.table.columns[section]
            return f"{column.group} {column.name}".strip()
        return None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        table, r, c = self._grid.table, index.row(), index.column()
        if role == _Role.DisplayRole:
            return table.columns[c].text(table.rows[r][c], self._grid.numbers)
        if role == _Role.TextAlignmentRole:
            return _Align.AlignVCenter | (_Align.AlignLeft if table.columns[c].kind == "text" else _Align.AlignRight)
        if role == _Role.DecorationRole and self._grid.gap_before(c):
            return self._spacer
        if role == _Role.ToolTipRole and isinstance(value := table.rows[r][c], str) and len(value) > _SHORT_TEXT:
            return plain_tip(value)
        if role == _Role.BackgroundRole and (r, c) in table.emphasis:
            return theme.colour("emphasis")
        if role == _Role.FontRole and (r, c) in table.emphasis:
            font = QFont(self._grid.font())
            font.setBold(True)
            return font
        return None


class _Header(QHeaderView):
    """A header that paints the column names under the headings of their groups."""

    def __init__(self, grid: TableGrid) -> None:
        super().__init__(Qt.Orientation.Horizontal, grid)
        self._grid = grid
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        lines = 2 if any(column.group for column in self._grid.table.columns) else 1
        return QSize(self.length(), lines * (self.fontMetrics().height() + 7))

    def paintEvent(self, event: QPaintEvent) -> None:
        line, bottom = self.fontMetrics().height() + 7, self.height() - 1
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), theme.colour("paper"))
            for group, members in groupby(enumerate(self._grid.table.columns), lambda pair: pair[1].group):
                span = QRect()
                painter.setPen(theme.colour("muted"))
                for c, column in members:
                    cell = QRect(self.sectionViewportPosition(c) + 3, bottom - line, self.sectionSize(c) - 6, line)
                    side = _Align.AlignLeft if column.kind == "text" else _Align.AlignRight
                    cell.adjust(self._grid.gap_before(c), 0, 0, 0)
                    painter.drawText(cell, side | _Align.AlignVCenter, column.name)
                    if self.isSortIndicatorShown() and c == self.sortIndicatorSection():
                        self._mark_sorted(painter, cell)
                    span |= cell.translated(0, -line)
                if group:
                    painter.drawText(span, _Align.AlignCenter, group)
                    painter.setPen(theme.colour("rule"))
                    painter.drawLine(span.left() + 6, span.bottom(), span.right(), span.bottom())
            painter.setPen(theme.colour("muted"))
            painter.drawLine(0, bottom, self.width(), bottom)

    def _mark_sorted(self, painter: QPainter, cell: QRect) -> None:
        """Underline the name of the column that the rows are sorted by. There is no room for an arrow."""
        painter.fillRect(cell.left(), cell.bottom() - 1, cell.width(), 3, self.palette().highlight())
