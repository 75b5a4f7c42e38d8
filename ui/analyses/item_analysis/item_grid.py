"""The table of items, which sorts by any column and has a tick beside each item."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStyle

from engine.blocks.content import NumberStyle, Table, Value
from engine.ordering import in_natural_order
from ui.widgets.basics import plain_tip
from ui.widgets.table_view import Index, TableGrid, TableModel

_VISIBLE_ROWS = 8
_CHECK = Qt.ItemDataRole.CheckStateRole


class ItemGrid(TableGrid):
    """A table whose first column holds items' ids. Its order and its selected item outlast a new table.

    Unless `unticked` is None, each item has a check box. `ticked` gives an id and its new state, and leaves it to the
    page to change `unticked`.
    """

    ticked = Signal(str, bool)
    selected_changed = Signal()

    def __init__(self) -> None:
        super().__init__(_TickModel)
        self.unticked: Collection[str] | None = None
        self.selected = ""
        self._given = self.table
        self._sorting: tuple[str, bool] | None = None  # the column's name, and whether it descends
        self.indent = self.style().pixelMetric(QStyle.PixelMetric.PM_IndicatorWidth) + 8
        self.limit_rows(_VISIBLE_ROWS)
        self.setSelectionBehavior(TableGrid.SelectionBehavior.SelectRows)
        self.setSelectionMode(TableGrid.SelectionMode.SingleSelection)
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setToolTip(plain_tip("Click a heading to sort by it, or press Enter in its column"))
        header.sectionClicked.connect(self.sort_by)
        self.selectionModel().currentRowChanged.connect(self._select)

    def put(self, table: Table, numbers: NumberStyle) -> None:
        self._given, names = table, [column.name for column in table.columns]
        sorted_by = names.index(self._sorting[0]) if self._sorting and self._sorting[0] in names else None
        self.horizontalHeader().setSortIndicatorShown(sorted_by is not None)
        if self._sorting and sorted_by is not None:
            table = _in_order(table, _order([row[sorted_by] for row in table.rows], descending=self._sorting[1]))
            self.horizontalHeader().setSortIndicator(sorted_by, Qt.SortOrder(self._sorting[1]))
        column, scrolled = max(self.currentIndex().column(), 0), self.verticalScrollBar().value()
        super().put(table, numbers)
        if self.selected in (ids := [row[0] for row in table.rows]):
            self.setCurrentIndex(self.model().index(ids.index(self.selected), min(column, len(names) - 1)))
        self.verticalScrollBar().setValue(scrolled)

    def sort_by(self, column: int) -> None:
        """Sort by a column, or the other way round if the rows are sorted by it already."""
        name = self.table.columns[column].name
        self._sorting = name, self._sorting == (name, False)
        self.put(self._given, self.numbers)
        self.scrollToTop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current = self.currentIndex()
        if current.isValid() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.sort_by(current.column())
        elif current.isValid() and event.key() == Qt.Key.Key_Space and self.unticked is not None:
            self.toggle(current.row())
        else:
            super().keyPressEvent(event)

    def toggle(self, row: int) -> None:
        """Select the item in a row, and ask for its tick to be changed."""
        self.selectRow(row)
        id_ = str(self.table.rows[row][0])
        self.ticked.emit(id_, id_ in (self.unticked or ()))

    def _select(self, current: QModelIndex) -> None:
        if current.isValid() and (id_ := str(self.table.rows[current.row()][0])) != self.selected:
            self.selected = id_
            self.selected_changed.emit()


class _TickModel(TableModel):
    """The model that adds check boxes to the first column."""

    _grid: ItemGrid

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if self._has_box(index) else flags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == _CHECK and self._has_box(index):
            unticked = self._grid.table.rows[index.row()][0] in (self._grid.unticked or ())
            return Qt.CheckState.Unchecked if unticked else Qt.CheckState.Checked
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if role == _CHECK:
            self._grid.toggle(index.row())
        return role == _CHECK

    def _has_box(self, index: Index) -> bool:
        return index.column() == 0 and self._grid.unticked is not None


def _order(cells: list[Value], *, descending: bool) -> list[int]:
    """Give the places of a column's cells in sorted order. Empty ones come last either way."""
    texts = {k: cell for k, cell in enumerate(cells) if cell and isinstance(cell, str)}
    numbers = {k: cell for k, cell in enumerate(cells) if isinstance(cell, int | float) and not math.isnan(cell)}
    order = sorted(numbers, key=numbers.__getitem__, reverse=descending)
    rank = {text: place for place, text in enumerate(in_natural_order(texts.values()))}
    order += sorted(texts, key=lambda k: rank[texts[k]], reverse=descending)
    return [*order, *(k for k in range(len(cells)) if k not in numbers and k not in texts)]


def _in_order(table: Table, order: list[int]) -> Table:
    """Rearrange a table's rows, with its highlighted cells and the published table that is copied."""
    place = {old: new for new, old in enumerate(order)}
    return replace(
        table,
        rows=[table.rows[k] for k in order],
        emphasis=frozenset((place[r], c) for r, c in table.emphasis),
        published=table.published and _in_order(table.published, order),
    )
