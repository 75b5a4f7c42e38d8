"""The field that chooses some of a bank's items by the values of their attributes."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.assembly.attributes import Attributes
from engine.assembly.settings import ITEM_ID
from engine.cat.structure import ItemFilter, conditions_of
from engine.errors import InputError, counted
from ui.blueprint.conditions import column_of
from ui.blueprint.values import ValueChooser
from ui.widgets.basics import button, label, row
from ui.widgets.fields import Choice
from ui.widgets.symbol_button import symbol_button
from ui.widgets.tab_order import give_focus


class FilterRow(QWidget):
    """One attribute, with the values that an item may have."""

    entered = Signal()

    def __init__(self, attributes: Attributes, name: str, values: tuple[str, ...]) -> None:
        super().__init__()
        self._attributes, self._name = attributes, name
        self.joiner = label(wrap=False)
        self.joiner.setMinimumWidth(self.fontMetrics().horizontalAdvance("Where"))
        self.attribute = Choice("Attribute", options=[(each, each) for each in (*attributes.names, ITEM_ID)])
        self.attribute.put(name)
        self.values = ValueChooser()
        self.values.put(column_of(attributes, name), values)
        self.remove = symbol_button("✕", "Remove the condition")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part, stretch in ((self.joiner, 0), (self.attribute, 2), (label("is"), 0), (self.values, 3)):
            layout.addWidget(part, stretch)
        layout.addWidget(self.remove)
        self.attribute.entered.connect(self._offer_values)
        self.values.entered.connect(self.entered)

    def _offer_values(self) -> None:
        if self.attribute.value() != self._name:
            self._name = self.attribute.value()
            self.values.put(column_of(self._attributes, self._name), ())
            self.entered.emit()


class ItemFilterField(QWidget):
    """A row for each attribute of a filter, and the number of items that match, or `empty` while it has no rows."""

    entered = Signal()

    def __init__(self, attributes: Attributes, empty: str = "All items") -> None:
        super().__init__()
        self._attributes, self._empty = attributes, empty
        self.rows: list[FilterRow] = []
        self.add = button("Add Condition", self._add_unused, "Choose the items by an attribute, or by their ids.")
        self.count = label(empty, "muted", wrap=False)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self._layout.addWidget(row(self.add, self.count, stretch=True))
        self.entered.connect(self._describe)

    def put(self, where: ItemFilter | None) -> None:
        """Show this filter in place of the present one."""
        for line in list(self.rows):
            self._drop(line)
        for name, values in (where or {}).items():
            self._append(name, values)
        self._describe()

    def value(self) -> ItemFilter:
        """Give the filter. Raises InputError if a row has no values, or has the attribute of another row."""
        where: ItemFilter = {}
        for line in self.rows:
            name = line.attribute.value()
            if name in where:
                raise InputError(f"Two conditions are about {name}. Tick all of its values in one of them.")
            if not line.values.value():
                raise InputError(f"Choose at least one value of {name}.")
            where[name] = line.values.value()
        return where

    def _append(self, name: str, values: tuple[str, ...]) -> None:
        line = FilterRow(self._attributes, name, values)
        line.entered.connect(self.entered)
        line.remove.clicked.connect(partial(self._remove, line))
        self._layout.insertWidget(len(self.rows), line)
        self.rows.append(line)

    def _add_unused(self) -> None:
        used = [line.attribute.value() for line in self.rows]
        self._append(next((name for name in self._attributes.names if name not in used), ITEM_ID), ())
        give_focus(self.rows[-1].attribute)
        self.entered.emit()

    def _remove(self, line: FilterRow, *_: object) -> None:
        give_focus(self.add)
        self._drop(line)
        self.entered.emit()

    def _drop(self, line: FilterRow) -> None:
        self.rows.remove(line)
        self._layout.removeWidget(line)
        line.hide()
        line.deleteLater()

    def _describe(self) -> None:
        for place, line in enumerate(self.rows):
            line.joiner.setText("and" if place else "Where")
        try:
            found = counted(int(self._attributes.matching(conditions_of(self.value())).sum()), "item")
        except InputError:
            found = ""
        self.count.setText(found if self.rows else self._empty)
