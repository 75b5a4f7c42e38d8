"""The folded section for a test's segments, field-test items, off-grade items and second attempt."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QPushButton

from engine.analyses.simulation.settings import PostHoc, Simulation
from engine.errors import InputError, counted
from engine.model.test import Test
from ui.analyses.simulation.section import STUDY, SimulationSection
from ui.analyses.simulation.segments_dialog import SegmentsDialog
from ui.analyses.simulation.structure_dialogs import FieldTestDialog, OffGradeDialog
from ui.document import Document
from ui.widgets.basics import button, explaining_refusal, label, row
from ui.widgets.fields import Check, finish_typing

# By the name of its setting: each part's caption, its dialog and its tooltip.
_PARTS = {
    "segments": ("Segments", SegmentsDialog, "Parts of the test in order, each with its own items, and any task"),
    "field_test": ("Field test", FieldTestDialog, "Unscored items in a window of positions"),
    "off_grade": ("Off-grade", OffGradeDialog, "Items of other grades, which open only once proficiency is settled"),
}


class StructureSection(SimulationSection):
    """A button for each part of a test's structure. Its heading says which are in use, so that none is hidden."""

    keys = (*_PARTS, "second_attempt", "simulees")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Test structure", folded=True)
        self.in_use = self.add_to_heading(label(look="muted", wrap=False), stretch=False)
        self.edit: dict[str, QPushButton] = {}
        self.remove: dict[str, QPushButton] = {}
        for key, (caption, _, tip) in _PARTS.items():
            self.edit[key] = button("", partial(self._open, key), tip)
            self.remove[key] = button("Remove", partial(self._remove, key))
            self.edit[key].setAccessibleName(f"Edit: {caption}")
            self.remove[key].setAccessibleName(f"Remove: {caption}")
            self.add_row(caption, row(self.edit[key], self.remove[key]))
        tip = "Every simulee takes the test again, and is kept from the items and passages already seen"
        self.second_attempt = self.add_field("", Check("Second attempt, with new items", tip))

    def show_simulation(self, simulation: Simulation, test: Test) -> None:
        field_test = simulation.field_test
        texts = {
            "segments": simulation.segments and f"Edit {counted(len(simulation.segments), 'Segment')}…",
            "field_test": field_test and f"Edit {counted(field_test.items, 'Item')}…",
            "off_grade": simulation.off_grade and "Edit Trigger…",
        }
        for key, text in texts.items():
            self.edit[key].setText(text or "Add…")
            self.remove[key].setVisible(bool(text))
        self.second_attempt.put(simulation.second_attempt)

    def refresh(self) -> None:
        """Also count what is in use after an edit made here."""
        super().refresh()
        simulation = STUDY.chosen(self.document)
        used = [key for key in (*_PARTS, "second_attempt") if getattr(simulation, key)]
        if isinstance(simulation.simulees, PostHoc):  # which holds no items back
            used = [key for key in used if key != "off_grade"]
        only_held = used == ["off_grade"]  # as a new study starts where the bank marks such items
        self.in_use.setText("off-grade held back" if only_held else f"{len(used)} in use" if used else "")

    def changes(self, simulation: Simulation, test: Test) -> dict[str, Any]:
        return {"second_attempt": self.second_attempt.value()}

    def _open(self, key: str) -> None:
        finish_typing()
        with explaining_refusal(self):
            if not self.document.test.bank.items:
                raise InputError("The parts of a test are made of the bank's items. Add them in Item Bank first.")
            _PARTS[key][1](self, self.document).open()

    def _remove(self, key: str) -> None:
        self.edit[key].setFocus()
        nothing = {key: () if key == "segments" else None}
        self.attempt(f"remove {_PARTS[key][0].lower()}", lambda _: self.changed(**nothing))
