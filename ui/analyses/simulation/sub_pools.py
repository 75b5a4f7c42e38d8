"""The dialog that edits a study's sub-pools, with a card for each."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.assembly.attributes import Attributes
from engine.cat.contrast_settings import MAX_SUB_POOLS, SubPool
from engine.errors import located
from engine.model.sub_pools import marked_sub_pools
from engine.settings import unused_name
from ui.analyses.simulation.cards import CardList, ItemSetCard
from ui.analyses.simulation.item_filter import ItemFilterField
from ui.analyses.simulation.structure_dialogs import StructureDialog
from ui.document import Document
from ui.widgets.basics import button, label, row, size_to_fit
from ui.widgets.tab_order import give_focus


class SubPoolCard(ItemSetCard):
    """The name and the items of one sub-pool."""

    def __init__(self, attributes: Attributes, pool: SubPool) -> None:
        super().__init__("sub-pool", pool.name, ItemFilterField(attributes, "None chosen yet"))
        self.where.put(pool.where)
        self.lay_out()

    def value(self) -> SubPool:
        """Give the sub-pool as the fields have it. Raises InputError."""
        with located(self.name.value() or "A sub-pool"):
            where = self.where.value()
        return SubPool.checked(name=self.name.value(), where=where)


class SubPoolsDialog(StructureDialog):
    """Lists the sub-pools. For a study that has none, it starts with those that the bank's attributes mark."""

    manual = "sub-pools.md"

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, document, "Sub-Pools")
        self.cards: list[SubPoolCard] = []
        self._list = CardList()
        self.add = button("Add &Sub-Pool", self._add, "Such as the items that exist in Braille or in Spanish")
        self.form.addRow(label("Each is given to the same simulees under the same design, beside the full pool."))
        self.form.addRow(self._list)
        self.form.addRow(row(self.add, stretch=True))
        for pool in self.simulation.sub_pools or marked_sub_pools(self.bank)[:MAX_SUB_POOLS]:
            self._append(pool)
        if not self.cards:
            self._add()
        size_to_fit(self, 620, 420)

    def changes(self) -> dict[str, Any]:
        return {"sub_pools": [card.value() for card in self.cards]}

    def _add(self) -> None:
        name = unused_name("Sub-pool", [card.name.value() for card in self.cards])
        self._append(SubPool.model_construct(name=name, where={}))
        give_focus(self.cards[-1].name)

    def _append(self, pool: SubPool) -> None:
        card = SubPoolCard(self.attributes, pool)
        card.remove.clicked.connect(partial(self._remove, card))
        self._list.place(card, len(self.cards))
        self.cards.append(card)
        self.add.setEnabled(len(self.cards) < MAX_SUB_POOLS)

    def _remove(self, card: SubPoolCard, *_: object) -> None:
        self.cards.remove(card)
        self._list.discard(card)
        self.add.setEnabled(True)
        give_focus(self.add)
