"""Cards that each name a set of items, and the scrolling list in which a dialog shows them."""

from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from ui.analyses.simulation.item_filter import ItemFilterField
from ui.widgets.basics import row
from ui.widgets.fields import TextField
from ui.widgets.symbol_button import symbol_button


class ItemSetCard(QFrame):
    """The `name` of a set of items, with a button to `remove` it, above the conditions `where` its items are chosen.

    `noun` is what such a set is called.
    """

    def __init__(self, noun: str, name: str, where: ItemFilterField) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.name = TextField(f"Name of the {noun}", "Type here to rename it")
        self.name.setProperty("look", "name")
        self.name.put(name)
        self.where, self.remove = where, symbol_button("✕", f"Remove this {noun}")

    def lay_out(self, *further: QWidget | str) -> None:
        """Arrange the fields, with any `further` ones beside the name."""
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 6, 6)
        layout.setSpacing(4)
        layout.addWidget(row(self.name, *further, self.remove))
        layout.addWidget(self.where)


class CardList(QScrollArea):
    """A scrolling column of cards."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        holder = QWidget()
        self._column = QVBoxLayout(holder)
        self._column.setContentsMargins(0, 0, 4, 0)
        self._column.addStretch()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidget(holder)

    def place(self, card: ItemSetCard, position: int) -> None:
        """Add a card at a position from 0, or move it there."""
        self._column.insertWidget(position, card)

    def discard(self, card: ItemSetCard) -> None:
        """Take a card out of the list, and delete it."""
        self._column.removeWidget(card)
        card.hide()
        card.deleteLater()
