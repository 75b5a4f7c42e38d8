"""The dialog that assembles a panel's modules from the bank."""

import re
from contextlib import suppress

from PySide6.QtWidgets import QWidget

from engine.analyses.assembly.kind import first_with_blueprint
from engine.analyses.multistage.settings import MultistagePanel, PanelAssembly
from engine.analyses.simulation.kind import SIMULATIONS
from engine.assembly.settings import Blueprint
from engine.errors import InputError, counted
from engine.model.marks import marked_off_grade
from ui.analyses.assembly.sections import off_grade_check
from ui.analyses.multistage.subject import SUBJECT
from ui.blueprint.opening import edited_blueprint
from ui.document import Document
from ui.widgets.basics import button, label, row, show_text
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice, TextField
from ui.worker import wait_for

_USUAL_ITEMS = 12


def _usual_plan(document: Document, panel: MultistagePanel) -> PanelAssembly:
    """Start from the length and the blueprint of the test's first adaptive study that has one, as a new form does."""
    stages, study = len(panel.stages), first_with_blueprint(document.project, document.test)
    with suppress(InputError):  # the study's length may not suit a panel
        if study:
            each, more = divmod(study.stops[0].longest, stages)
            items = [each + 1] * more + [each] * (stages - more) if more else [each]
            return PanelAssembly.checked(shape=panel.shape, items=items, blueprint=study.blueprint)
    return PanelAssembly.checked(shape=panel.shape, items=[_USUAL_ITEMS])


class AssembleDialog(EditDialog):
    """Asks for the panel's shape, its modules' lengths and a blueprint, and then replaces its modules."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Assemble Modules", "Assemble")
        self._document = document
        panel: MultistagePanel = SUBJECT.chosen(document)
        plan = panel.assembly or _usual_plan(document, panel)
        self.shape = TextField("Modules in each stage", "1-3-3 is one routing module, and then two stages of three")
        self.shape.put(panel.shape)
        self.items = TextField("Items in a module", "One number for all stages, or one for each, as in 16, 12, 12")
        self.items.put(", ".join(map(str, plan.items)))
        self.blueprint = Choice("Blueprint", "The rules that every whole path must meet")
        self._offered: list[tuple[Blueprint | None, str]] = [(None, "None")]
        self._offered += [
            (each.blueprint, f"That of {each.name}") for each in document.analyses(SIMULATIONS) if each.blueprint
        ]
        self._offer(plan.blueprint)
        edit = button("Edit…", self.edit_blueprint, "Change these rules for this panel, or write new ones")
        self.form.addRow("Modules in each stage", self.shape)
        self.form.addRow("Items in a module", self.items)
        self.form.addRow("Blueprint of each path", row(self.blueprint, edit))
        self.off_grade = off_grade_check()
        self.off_grade.put(plan.off_grade)
        self.form.addRow(self.off_grade)
        self.form.setRowVisible(self.off_grade, marked_off_grade(document.test.bank) is not None)
        note = (
            "Each module gets the most informative items for its share of the population, and no item is in two. "
            "They replace the panel's modules and routes."
        )
        self.form.addRow(label(note, "muted"))

    def plan(self) -> PanelAssembly:
        """Give the plan as the fields have it. Raises InputError."""
        if not re.fullmatch(r"\d{1,4}([-,; ]+\d{1,4})*", self.items.value(), re.ASCII):
            raise InputError("Give the number of items in a module, such as 12, or one for each stage.")
        items = [int(text) for text in re.findall(r"\d+", self.items.value())]
        return PanelAssembly.checked(
            shape=self.shape.value(), items=items, blueprint=self.blueprint.value(), off_grade=self.off_grade.value()
        )

    def edit_blueprint(self) -> None:
        """Open the chosen blueprint for editing, for tests as long as a path."""
        try:
            plan = self.plan()
        except InputError as error:
            show_text(self.message, str(error))
            return
        length = sum(plan.lengths)
        self._offer(edited_blueprint(self, self._document.test.bank, plan.blueprint, (length, length)))

    def apply(self) -> None:
        from engine.analyses.multistage.assembling import assembled

        test, plan = self._document.test, self.plan()
        modules = wait_for(self, "Assembling the modules", lambda progress: assembled(test, plan, progress))
        self._document.edit("assemble modules", SUBJECT.changed(self._document, modules=modules, assembly=plan))

    def _offer(self, blueprint: Blueprint | None) -> None:
        """Choose a blueprint, and list it as the panel's own if it is not a study's."""
        is_own = blueprint and blueprint not in [each for each, _ in self._offered]
        own = [(blueprint, f"This panel's, of {counted(len(blueprint.rules), 'rule')}")] if blueprint and is_own else []
        self.blueprint.offer([*self._offered, *own])
        self.blueprint.put(blueprint)
