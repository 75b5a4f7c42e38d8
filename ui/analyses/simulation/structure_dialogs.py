"""The dialogs for a simulation's field-test items and its off-grade items, and their base."""

from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analyses.simulation.settings import Simulation
from engine.assembly.attributes import Attributes
from engine.cat.structure import USUAL_CHANCE, FieldTest, OffGrade
from engine.irt.bank import Bank
from engine.model.marks import marked_off_grade, marking_unscored
from ui.analyses.simulation.item_filter import ItemFilterField
from ui.analyses.simulation.section import STUDY
from ui.document import Document
from ui.help import offer_manual
from ui.widgets.basics import label, row
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice, CountField, NumberField, finish_typing, form_options

_USUAL_FIELD_TEST_ITEMS = 5


class StructureDialog(EditDialog):
    """A dialog that edits one part of the chosen simulation's structure. Subclasses supply `changes`."""

    offers_unscored = False
    manual = "segments.md"

    def __init__(self, parent: QWidget, document: Document, title: str) -> None:
        super().__init__(parent, title, "OK")
        offer_manual(self, self.manual)
        self.setMinimumWidth(36 * self.fontMetrics().height())
        self._document, self._title = document, title
        self.simulation: Simulation = STUDY.chosen(document)
        self.bank: Bank = document.test.bank
        items = [item for item in self.bank.items if item.active or (self.offers_unscored and item.awaits_parameters)]
        self.attributes = Attributes(items, self.bank.attribute_names)

    def changes(self) -> dict[str, Any]:
        """Give the simulation's settings as the fields have them. Raises InputError."""
        raise NotImplementedError

    def passages_field(self) -> Choice:
        """Make the choice of the attribute that marks tasks and passages."""
        tip = (
            "Items that share a value of this attribute are one task or passage. Automatic is the blueprint's, or STID."
        )
        field = Choice("Attribute that marks passages", tip, form_options(self.bank.attribute_names, "Automatic"))
        field.put(self.simulation.passages)
        return field

    def apply(self) -> None:
        finish_typing()
        self._document.edit(f"edit {self._title.lower()}", STUDY.changed(self._document, **self.changes()))


class FieldTestDialog(StructureDialog):
    """Chooses the field-test items, how many a test has, and their window of positions."""

    offers_unscored = True

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, document, "Field-Test Items")
        self.where = ItemFilterField(self.attributes, "None chosen yet")
        self.items = CountField("The number of field-test items", "How many each simulee gets")
        tip = "Counted from 1, over scored and unscored items alike"
        self.first, self.last = (CountField(f"The {end} position", tip) for end in ("first", "last"))
        self.passages = self.passages_field()
        self.form.addRow(label("These items are not scored, and need no parameters. They never split a passage."))
        self.form.addRow("Items", self.where)
        self.form.addRow("In each test", self.items)
        self.form.addRow("Positions", row(self.first, "to", self.last))
        self.form.addRow("Passages", self.passages)
        length = self.simulation.stops[0].shortest
        shown = self.simulation.field_test or FieldTest.model_construct(
            where=marking_unscored(self.bank),
            items=_USUAL_FIELD_TEST_ITEMS,
            positions=(length // 4 + 1, length + _USUAL_FIELD_TEST_ITEMS - length // 4),
        )
        self.where.put(shown.where)
        for field, value in zip((self.items, self.first, self.last), (shown.items, *shown.positions), strict=True):
            field.put(value)

    def changes(self) -> dict[str, Any]:
        positions = self.first.value(), self.last.value()
        field_test = FieldTest.checked(where=self.where.value(), items=self.items.value(), positions=positions)
        return {"field_test": field_test, "passages": self.passages.value()}


class OffGradeDialog(StructureDialog):
    """Chooses the items from above and below the grade, and the trigger that opens them."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, document, "Off-Grade Items")
        self.above, self.below = (ItemFilterField(self.attributes, "None") for _ in range(2))
        tip = "No off-grade item opens before this many scored items have been given"
        self.after = CountField("The number of items", tip, "two thirds of the adaptive items")
        tip = "They open once the chance that the rest of the test crosses the cut is under this"
        self.chance = NumberField("The chance", tip)
        self.formula = Choice(
            "Formula for the chance",
            "Smarter Balanced's understates the chance, so items open to more simulees. Use it to match that system.",
            [("predictive", "From the items to come"), ("consortium", "Smarter Balanced's")],
        )
        levels = enumerate(document.test.cuts.level_names[1:], 1)
        self.cut = Choice("Proficiency cut", options=[(None, "The test's proficiency cut"), *levels])
        self.form.addRow(
            label(
                "These items are held back until a simulee is surely proficient, or surely not. Then those from above "
                "the grade open, or those from below."
            )
        )
        self.form.addRow("Above the grade", self.above)
        self.form.addRow("Below the grade", self.below)
        self.form.addRow("Items given first", self.after)
        self.form.addRow("Chance of a change", self.chance)
        self.form.addRow("Formula", self.formula)
        self.form.addRow("Proficient from", self.cut)
        self.chance.put(USUAL_CHANCE)
        if shown := self.simulation.off_grade or marked_off_grade(self.bank):
            for name in OffGrade.model_fields:
                getattr(self, name).put(getattr(shown, name))

    def changes(self) -> dict[str, Any]:
        sides = {"above": self.above.value() or None, "below": self.below.value() or None}
        trigger = {name: getattr(self, name).value() for name in ("after", "chance", "cut", "formula")}
        return {"off_grade": OffGrade.checked(**sides, **trigger)}
