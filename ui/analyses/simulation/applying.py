"""The dialog that gives other tests the selected study."""

from PySide6.QtWidgets import QWidget

from engine.analyses.simulation.applying import with_study_of
from engine.analyses.simulation.kind import SIMULATIONS
from engine.errors import InputError, counted
from engine.importing.blueprints import BlueprintFile
from engine.progress import Cancelled
from ui import dialogs
from ui.analyses.simulation.section import STUDY
from ui.document import Document
from ui.help import offer_manual
from ui.table_files import ask_table
from ui.widgets.basics import label
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice, finish_typing
from ui.widgets.tick_list import TickList
from ui.worker import wait_for

_BLUEPRINTS = [
    ("same", "The same rules as here"),
    ("table", "Each test's own, from a table by subject and grade…"),
    ("own", "Each test keeps the rules that it has"),
]


def apply_study(parent: QWidget, document: Document) -> None:
    """Open the dialog, or say what it needs."""
    finish_typing()
    if len(document.project.tests) < 2 or not document.analyses(SIMULATIONS):
        advice = "Set up one test's study under CAT Simulation, and add the other tests first."
        dialogs.inform(parent, "There is nothing to apply yet.", advice)
    else:
        ApplyStudyDialog(parent, document).open()


class ApplyStudyDialog(EditDialog):
    """Chooses the tests that get the study, and where their blueprints come from."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Apply Study to Other Tests", "Apply")
        offer_manual(self, "yearly-report.md")
        self._document, self._study, source = document, STUDY.chosen(document), document.test
        self.form.addRow(label(f'Give these tests the study "{self._study.name}" of "{source.name}".'))
        others = [test for test in document.project.tests if test.id != source.id]
        self.targets = TickList("Tests")
        self.targets.offer([(test.id, test.name) for test in others], [test.id for test in others if test.bank.items])
        self.form.addRow(self.targets)
        self.blueprints = Choice("Blueprints", "A table gives the blueprint of each whole test", _BLUEPRINTS)
        self.form.addRow("Blueprints", self.blueprints)
        kept = (
            "A study of the same name is replaced. Each test keeps its own items, cuts, scale, population, off-grade "
            "items and second bank. Reporting categories are copied unless a test has others."
        )
        self.form.addRow(label(kept, "muted"))

    def apply(self) -> None:
        document, targets, blueprints = self._document, self.targets.value(), self.blueprints.value()
        if not targets:
            raise InputError("Tick at least one test.")
        if blueprints == "table":
            if not (file := ask_table(self, "Choose the Table of Blueprints")):
                raise Cancelled
            blueprints = wait_for(self, f"Reading {file.name}", lambda _: BlueprintFile(file))
        project = document.project
        edited = wait_for(self, "Applying", lambda _: with_study_of(project, self._study, targets, blueprints))
        document.edit_project("apply study", edited)
        document.announced.emit(f"Applied the study to {counted(len(targets), 'test')}. Run Everything runs them all.")
