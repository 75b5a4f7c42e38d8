"""The dialog that edits a simulation's segments, with a card for each."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analyses.simulation.settings import Simulation
from engine.assembly.attributes import Attributes
from engine.cat.layout import matching
from engine.cat.settings import MAX_LENGTH
from engine.cat.structure import MAX_SEGMENTS, SegmentSettings
from engine.errors import located
from engine.irt.bank import Bank
from engine.settings import unused_name
from ui.analyses.simulation.cards import CardList, ItemSetCard
from ui.analyses.simulation.item_filter import ItemFilterField
from ui.analyses.simulation.structure_dialogs import StructureDialog
from ui.blueprint.opening import blueprint_caption, edited_blueprint
from ui.document import Document
from ui.widgets.basics import button, explaining_refusal, label, row, size_to_fit
from ui.widgets.fields import CountField
from ui.widgets.symbol_button import symbol_button
from ui.widgets.tab_order import give_focus

_USUAL_ITEMS = 10


def blueprint_bank(bank: Bank, simulation: Simulation, segments: Sequence[SegmentSettings] | None = None) -> Bank:
    """Narrow a bank to the items that a blueprint over some `segments` draws on, by default all the adaptive ones.

    Raises InputError if a filter names an attribute that the bank lacks.
    """
    if segments is None:
        segments = [segment for segment in simulation.segments if not segment.task]
    attributes = Attributes(bank.items, bank.attribute_names)
    kept = ~matching(simulation.field_test.where if simulation.field_test else None, attributes)
    if segments:
        kept &= sum(matching(segment.where, attributes) for segment in segments) > 0
    return bank if kept.all() else Bank(tuple(compress(bank.items, kept)), bank.attribute_names)


class SegmentCard(ItemSetCard):
    """The name, length, items and blueprint of one segment."""

    def __init__(self, attributes: Attributes, segment: SegmentSettings) -> None:
        unfiltered = "None chosen yet" if segment.task else "All items"
        super().__init__("segment", segment.name, ItemFilterField(attributes, unfiltered))
        self.task, self.rules = segment.task, segment.blueprint
        self.items = CountField("The number of items", "How many items are chosen adaptively in this segment")
        self.items.setMaximumWidth(4 * self.fontMetrics().height())
        self.items.put(segment.items)
        self.where.put(segment.where)
        tip = "Only tasks that meet these rules are drawn" if self.task else "Rules for this segment alone"
        self.blueprint = button("", lambda: None, tip)
        self.earlier, self.later = symbol_button("▲", "Move earlier"), symbol_button("▼", "Move later")
        length = (label("One task, at random", "muted", wrap=False),) if self.task else (self.items, "items")
        self.lay_out(*length, self.blueprint, self.earlier, self.later)
        self.describe_rules()

    def describe_rules(self) -> None:
        """Put the number of the blueprint's rules on its button."""
        self.blueprint.setText(blueprint_caption(self.rules, "Add Blueprint…"))

    def value(self) -> SegmentSettings:
        """Give the segment as the fields have it. Raises InputError."""
        with located(self.name.value() or "A segment"):
            items, where = None if self.task else self.items.value(), self.where.value()
        return SegmentSettings.checked(
            name=self.name.value(), where=where, items=items, task=self.task, blueprint=self.rules
        )


class SegmentsDialog(StructureDialog):
    """Lists the segments in the order in which they are given. It starts a test that has none with one."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, document, "Segments")
        self.cards: list[SegmentCard] = []
        self._list = CardList()
        self.add_segment = button("Add &Segment", partial(self._add, False), "Items that are chosen adaptively")
        self.add_task = button("Add &Task", partial(self._add, True), "One passage, drawn at random and given whole")
        self.passages = self.passages_field()
        self.form.addRow(label("The segments are given in this order, and are scored together as one test."))
        self.form.addRow(self._list)
        self._marking = row("Tasks are marked by", self.passages)
        self.form.addRow(row(self.add_segment, self.add_task, self._marking, stretch=True))
        first = SegmentSettings(name="Segment 1", items=self.simulation.stops[0].longest)
        for segment in self.simulation.segments or (first,):
            self._append(segment)
        size_to_fit(self, 720, 540)

    def changes(self) -> dict[str, Any]:
        return {"segments": [card.value() for card in self.cards], "stops": (), "passages": self.passages.value()}

    def _add(self, task: bool) -> None:
        name = "Performance task" if task else f"Segment {len(self.cards) + 1}"
        name = unused_name(name, [card.name.value() for card in self.cards])
        self._append(SegmentSettings.model_construct(name=name, items=None if task else _USUAL_ITEMS, task=task))
        give_focus(self.cards[-1].name)

    def _append(self, segment: SegmentSettings) -> None:
        card = SegmentCard(self.attributes, segment)
        card.blueprint.clicked.connect(partial(self._edit_blueprint, card))
        card.earlier.clicked.connect(partial(self._move, card, -1))
        card.later.clicked.connect(partial(self._move, card, 1))
        card.remove.clicked.connect(partial(self._remove, card))
        self.cards.append(card)
        self._arrange()

    def _move(self, card: SegmentCard, by: int, *_: object) -> None:
        place = self.cards.index(card)
        self.cards.insert(place + by, self.cards.pop(place))
        give_focus(card.name)
        self._arrange()

    def _remove(self, card: SegmentCard, *_: object) -> None:
        self.cards.remove(card)
        self._list.discard(card)
        self._arrange()
        give_focus(self.add_segment)

    def _arrange(self) -> None:
        for place, card in enumerate(self.cards):
            self._list.place(card, place)
            card.earlier.setEnabled(place > 0)
            card.later.setEnabled(card is not self.cards[-1])
            card.remove.setEnabled(len(self.cards) > 1)
        self._marking.setVisible(self.passages.value() is not None or any(card.task for card in self.cards))
        for add in (self.add_segment, self.add_task):
            add.setEnabled(len(self.cards) < MAX_SEGMENTS)

    def _edit_blueprint(self, card: SegmentCard, *_: object) -> None:
        with explaining_refusal(self):
            segment = card.value()
            bank = blueprint_bank(self.bank, self.simulation, [segment])
            lengths = segment.items or 1, segment.items or min(len(bank.items), MAX_LENGTH)
            weighted = self.simulation.weighted and not segment.task
            card.rules = edited_blueprint(self, bank, card.rules, lengths, weighted=weighted)
            card.describe_rules()
