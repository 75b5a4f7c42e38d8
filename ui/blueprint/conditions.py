"""The editor of a rule's conditions, which say which items or passages the rule is about."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from engine.assembly.attributes import Attributes, AttributeValues
from engine.assembly.settings import COMPARISONS, ITEM_ID, Condition, Where
from ui.blueprint.values import ValueChooser
from ui.widgets.basics import button, label, row
from ui.widgets.fields import Choice, NumberField
from ui.widgets.symbol_button import symbol_button
from ui.widgets.tab_order import give_focus

ReadNumber = Callable[[NumberField], float | None]


def column_of(attributes: Attributes, name: str | None) -> AttributeValues | None:
    """Give the values of the attribute with this name, or None if the bank has no such attribute."""
    return attributes.column(name) if name is not None and name in (*attributes.names, ITEM_ID) else None


def unfinished_condition(attribute: str) -> Condition:
    """Make a condition on `attribute` that has no values yet, and so is not validated."""
    return Condition.model_construct(attribute=attribute)


class ConditionRow(QWidget):
    """The fields of one condition: an attribute, a comparison, and some values or a number.

    `joiner` says whether the condition narrows the one above it ("and") or opens an alternative ("or").
    """

    entered = Signal()

    def __init__(self, attributes: Attributes, condition: Condition, joiner: str) -> None:
        super().__init__()
        self._attributes = attributes
        tip = '"And" binds more tightly than "or": A and B or C means both A and B, or else C.'
        self.joiner = Choice("Joined by", tip, [("and", "and"), ("or", "or")])
        self.joiner.setMinimumContentsLength(2)
        self.joiner.put(joiner)
        self.first = label("where", wrap=False)
        self.attribute = Choice("Attribute", options=[(name, name) for name in (*attributes.names, ITEM_ID)])
        self.attribute.put(condition.attribute)
        self._attribute = condition.attribute
        self.comparison = Choice("Comparison", options=COMPARISONS.items())
        self.comparison.put(condition.comparison)
        self.values, self.number = ValueChooser(), NumberField("The number to compare with", placeholder="number")
        self.values.put(column_of(attributes, condition.attribute), condition.values)
        self.number.put(condition.number)
        self.remove = symbol_button("✕", "Remove the condition")

        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 6)
        layout.setVerticalSpacing(3)
        for part in (self.first, self.joiner):
            part.setFixedWidth(self.fontMetrics().horizontalAdvance("where") + 22)
            layout.addWidget(part, 0, 0)
        layout.addWidget(self.attribute, 0, 1)
        layout.addWidget(self.comparison, 0, 2)
        layout.addWidget(self.values, 1, 1, 1, 2)
        layout.addWidget(self.number, 1, 1, 1, 2)
        layout.addWidget(self.remove, 0, 3)  # last, for the Tab key
        layout.setColumnStretch(1, 3)
        layout.setColumnStretch(2, 2)
        for field in (self.joiner, self.attribute, self.comparison, self.values, self.number):
            field.entered.connect(self._changed)
        self._arrange()

    @property
    def _by_values(self) -> bool:
        return self.comparison.value() in ("in", "not in")

    def value(self, read: ReadNumber) -> Condition:
        """Give the condition as it stands, which may be unfinished. `read` gets the number from its field."""
        return Condition.model_construct(
            attribute=self.attribute.value(),
            comparison=self.comparison.value(),
            values=self.values.value() if self._by_values else (),
            number=None if self._by_values else read(self.number),
        )

    def _changed(self) -> None:
        if self.attribute.value() != self._attribute:
            self._attribute = self.attribute.value()
            self.values.put(column_of(self._attributes, self._attribute), ())
        self._arrange()
        self.entered.emit()

    def _arrange(self) -> None:
        self.values.setVisible(self._by_values)
        self.number.setVisible(not self._by_values)


class ConditionList(QWidget):
    """A rule's conditions, with a row for each and a button that adds another."""

    entered = Signal()

    def __init__(self, attributes: Attributes) -> None:
        super().__init__()
        self._attributes = attributes
        self.rows: list[ConditionRow] = []
        self._everything = label("All of them, until you add a condition.", "muted")
        self.add = button("Add &Condition", self._add_unfinished, "Narrow the rule by an attribute or by item ids.")
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self._everything)
        self._layout.addWidget(row(self.add, stretch=True))

    def put(self, where: Where) -> None:
        """Show these conditions in place of the present ones."""
        for old in list(self.rows):
            self._drop(old)
        for group in where:
            for place, condition in enumerate(group):
                self._append(condition, "and" if place else "or")
        self._arrange()

    def value(self, read: ReadNumber) -> Where:
        """Give the conditions as alternatives, each a group that must all hold. `read` gets a number from its field."""
        groups: list[list[Condition]] = []
        for line in self.rows:
            if not groups or line.joiner.value() == "or":
                groups.append([])
            groups[-1].append(line.value(read))
        return tuple(map(tuple, groups))

    def _append(self, condition: Condition, joiner: str) -> None:
        line = ConditionRow(self._attributes, condition, joiner)
        line.entered.connect(self.entered)
        line.remove.clicked.connect(partial(self._remove, line))
        self.rows.append(line)
        self._layout.insertWidget(len(self.rows), line)

    def _add_unfinished(self) -> None:
        used = [line.attribute.value() for line in self.rows]
        self._append(unfinished_condition(next((n for n in self._attributes.names if n not in used), ITEM_ID)), "and")
        self._arrange()
        give_focus(self.rows[-1].attribute)
        self.entered.emit()

    def _remove(self, line: ConditionRow, *_: object) -> None:
        following = self.rows[self.rows.index(line) + 1 :]
        if following and (line is self.rows[0] or line.joiner.value() == "or"):
            following[0].joiner.put("or")  # it now opens the alternative, and must not narrow the one above
        give_focus(self.add)
        self._drop(line)
        self._arrange()
        self.entered.emit()

    def _drop(self, line: ConditionRow) -> None:
        line.entered.disconnect()
        self.rows.remove(line)
        self._layout.removeWidget(line)
        line.hide()
        line.deleteLater()

    def _arrange(self) -> None:
        self._everything.setVisible(not self.rows)
        for place, line in enumerate(self.rows):
            line.first.setVisible(not place)
            line.joiner.setVisible(bool(place))
