"""The fields for choosing among an attribute's values, and for putting them in order."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QListWidget,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionButton,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)

from engine.assembly.attributes import AttributeValues
from engine.errors import counted, listed
from ui.widgets.basics import button, menu_text, plain_tip, row
from ui.widgets.tab_order import give_focus, order_tabbing

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole


def _shown(value: str) -> str:
    return value or "(blank)"


class _ValueModel(QStringListModel):
    """An attribute's values, with their numbers of items. It stays quick for a whole bank, as Qt counts the rows."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.counts: dict[str, int] = {}
        self.visible: list[str] = []
        self.chosen: dict[str, None] = {}
        self.unique = False

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        value = self.visible[index.row()]
        if role == _Role.DisplayRole:
            count = self.counts[value]
            return value if self.unique and count else f"{_shown(value)}   ({counted(count, 'item')})"
        if role == _Role.CheckStateRole:
            return Qt.CheckState.Checked if value in self.chosen else Qt.CheckState.Unchecked
        return None

    def narrow(self, text: str) -> None:
        """Show the values that contain `text`; if there are none, those that it lists."""
        wanted = text.strip().casefold()
        self.visible = [value for value in self.counts if wanted in value.casefold()] or self.listed_in(text)
        self.setStringList(self.visible)

    def listed_in(self, text: str) -> list[str]:
        """Give the values that a text names in full. A value may itself have spaces or commas."""
        by_name: dict[str, list[str]] = {}
        for value in filter(None, self.counts):
            by_name.setdefault(value.casefold(), []).append(value)
        names = [text.strip().casefold()]
        for separator in (r"[,;\t\r\n]", r"\s"):
            parts = ([name] if name in by_name else re.split(separator, name) for name in names)
            names = [name.strip() for each in parts for name in each]
        return [value for name in dict.fromkeys(names) for value in by_name.get(name, ())]


class _NoToggle(QStyledItemDelegate):
    """A delegate that ignores clicks on the check box, because a click anywhere in the row toggles it."""

    def editorEvent(self, *_: Any) -> bool:
        return False  # the whole row is the check box


class _ValueList(QListView):
    """A list in which Space acts as a click on the current row."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.clicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class _DropDown(QWidget):
    """The panel inside the menu. It handles Tab, Down, Enter and Escape, which the menu would otherwise take."""

    def __init__(self, values: QListView) -> None:
        super().__init__()
        self._values = values

    def focusNextPrevChild(self, forward: bool) -> bool:
        stops = order_tabbing(self)
        at = next((k for k, stop in enumerate(stops) if stop.hasFocus()), 0)
        give_focus(stops[(at + (1 if forward else -1)) % len(stops)])
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            give_focus(self._values)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.window().close()


class ValueChooser(QPushButton):
    """A button that names the chosen values, and drops down a list in which to tick them."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Values")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(110)
        self.values = _ValueModel(self)
        self.search = QLineEdit(placeholderText="Find, or paste a list", clearButtonEnabled=True)
        self.search.setAccessibleName("Find values")
        self.search.setMaxLength(1_000_000)
        self.search.textChanged.connect(self.values.narrow)
        self.search.returnPressed.connect(self._tick_typed)
        self.list = _ValueList(uniformItemSizes=True)
        self.list.setAccessibleName("Values to tick")
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setModel(self.values)
        self.list.setItemDelegate(_NoToggle(self))
        self.list.clicked.connect(self._toggle)
        self.tick_all = button("Tick All Shown", lambda: self._tick(self.values.visible, True))
        self.clear_all = button("Clear", lambda: self._tick(list(self.values.chosen), False))
        menu, panel = QMenu(self), _DropDown(self.list)
        layout = QVBoxLayout(panel)
        for part in (self.search, self.list, row(self.tick_all, self.clear_all, button("Done", menu.close))):
            layout.addWidget(part)
        action = QWidgetAction(menu)
        action.setDefaultWidget(panel)
        menu.addAction(action)
        menu.aboutToShow.connect(self.search.setFocus)
        self.setMenu(menu)

    def put(self, column: AttributeValues | None, chosen: Sequence[str]) -> None:
        """Offer a column's values, with `chosen` ticked.

        Those that the bank lacks are listed too, so as to be unticked.
        """
        counts = dict(zip(column.values, column.counts, strict=True)) if column else {}
        self.values.counts = {value: 0 for value in chosen if value not in counts} | counts
        self.values.unique = "" not in counts and set(counts.values()) == {1}
        self.values.chosen = dict.fromkeys(chosen)
        self.search.clear()
        self.values.narrow("")
        self._name_chosen()

    def value(self) -> tuple[str, ...]:
        """Give the ticked values, in the order in which they were ticked."""
        return tuple(self.values.chosen)

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        option.text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() - 30)
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)

    def _tick_typed(self) -> None:
        """Tick the values that were typed or pasted, or else the only one that was found."""
        text, found = self.search.text(), self.values.visible
        if text.strip():
            self._tick(self.values.listed_in(text) or (found if len(found) == 1 else []), True)
            self.search.clear()

    def _toggle(self, index: Index) -> None:
        value = self.values.visible[index.row()]
        self._tick([value], value not in self.values.chosen)

    def _tick(self, values: Sequence[str], on: bool) -> None:
        for value in values:
            if on:
                self.values.chosen[value] = None
            else:
                del self.values.chosen[value]
        self.list.viewport().update()
        self._name_chosen()
        self.entered.emit()

    def _name_chosen(self) -> None:
        names = listed([_shown(value) for value in self.values.chosen], 40)
        self.setText(menu_text(names) or "Choose…")
        self.setToolTip(plain_tip(names))


class ValueOrder(QWidget):
    """A list of an attribute's values, with buttons that move one earlier or later."""

    entered = Signal()
    MOST = 200

    def __init__(self) -> None:
        super().__init__()
        self._ascending: list[str] = []
        self._order: list[str] = []
        self._first: tuple[str, ...] = ()
        self.list = QListWidget()
        self.list.setAccessibleName("Order of the values")
        self.up, self.down = button("Earlier", partial(self._move, -1)), button("Later", partial(self._move, 1))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.list)
        layout.addWidget(row(self.up, self.down, stretch=True))

    def put(self, column: AttributeValues | None, first: Sequence[str]) -> None:
        """List the values `first`, and then the column's others in ascending order."""
        self._ascending = column.values[: self.MOST] if column else []
        self._order = list(dict.fromkeys([*first, *self._ascending]))
        self._first = tuple(first)
        self._show(0)

    def value(self) -> tuple[str, ...]:
        """Give the values in their order, or none if they have been left or put back in ascending order."""
        return self._first

    def _move(self, step: int) -> None:
        place = self.list.currentRow()
        if place >= 0 and 0 <= place + step < len(self._order):
            self._order.insert(place + step, self._order.pop(place))
            self._first = () if self._order == self._ascending else tuple(self._order)
            self._show(place + step)
            self.entered.emit()

    def _show(self, current: int) -> None:
        self.list.clear()
        self.list.addItems([_shown(value) for value in self._order])
        self.list.setCurrentRow(current)
