"""A read-only table of texts, some of which are tinted to call for attention."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ui import theme
from ui.widgets.basics import plain_tip

_Role = Qt.ItemDataRole
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class Cell(NamedTuple):
    """A cell's `text`, its tooltip if that says more, and the name of its `fill` among the theme's colours."""

    text: str
    tip: str = ""
    fill: str = ""


class TextGrid(QTableView):
    """A table whose columns share its width in the proportions that `columns` gives by heading."""

    def __init__(self, name: str, columns: dict[str, int], lines: Literal[1, 2] = 1) -> None:
        """Each row has room for this many `lines`."""
        super().__init__()
        self._shares, self._model = list(columns.values()), _Model(list(columns))
        self._model.setParent(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        if lines > 1:
            self.setItemDelegate(_TwoLines(self))
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setStretchLastSection(True)

    @property
    def rows(self) -> Sequence[Sequence[Cell]]:
        """The cells that are shown."""
        return self._model.rows

    def put(self, rows: Sequence[Sequence[Cell]]) -> None:
        """Show these rows. The selection stays if there are as many as before."""
        self._model.put(rows)

    def selected_rows(self) -> list[int]:
        """List the numbers of the selected rows, from 0."""
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for column, share in enumerate(self._shares):
            self.setColumnWidth(column, self.viewport().width() * share // sum(self._shares))


class _TwoLines(QStyledItemDelegate):
    """Draws a cell's second line muted, so that the first lines can be read down a column."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        blank = QStyleOptionViewItem(option)
        self.initStyleOption(blank, index)
        lines, blank.text = str(index.data()).split("\n", 1), ""
        option.widget.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, blank, painter, option.widget)
        metrics, area = option.fontMetrics, option.rect.adjusted(4, 4, -4, 0)
        painter.save()
        for line, colour in zip(lines, ("text", "muted"), strict=False):
            painter.setPen(theme.colour(colour))
            painter.drawText(area, metrics.elidedText(line, Qt.TextElideMode.ElideRight, area.width()))
            area.translate(0, metrics.height())
        painter.restore()


class _Model(QAbstractTableModel):
    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self._headings = headings
        self.rows: Sequence[Sequence[Cell]] = ()

    def put(self, rows: Sequence[Sequence[Cell]]) -> None:
        if rows and len(rows) == len(self.rows):
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(self._headings) - 1))
        else:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return self._headings[section] if across and role == _Role.DisplayRole else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        cell = self.rows[index.row()][index.column()]
        if role == _Role.DisplayRole:
            return cell.text
        if role == _Role.ToolTipRole:
            return plain_tip(cell.tip or cell.text)
        return theme.colour(cell.fill) if role == _Role.BackgroundRole and cell.fill else None
