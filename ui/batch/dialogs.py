"""The dialogs that apply one test's analyses to others, and that import all tests' cuts."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.analyses.classification.choices import with_analyses_of
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.blocks.phrases import joined
from engine.errors import InputError, counted
from engine.importing.cuts import read_cuts, read_scales
from engine.importing.delivery.sheets import sheets_of
from engine.importing.document import InputFile
from engine.progress import Cancelled
from engine.project.editing.batch import with_cuts, with_scales
from ui.batch.changes import confirm_cuts
from ui.cuts.cut_scores import METRICS
from ui.document import Document
from ui.help import offer_manual
from ui.importing.delivery.start import import_delivery
from ui.table_files import ask_file, ask_sheet
from ui.widgets.basics import label
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice
from ui.widgets.tick_list import TickList
from ui.worker import wait_for


class ApplyDialog(EditDialog):
    """The dialog that gives the ticked tests the selected test's classification analyses."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Apply Analyses to Other Tests", "Apply")
        offer_manual(self, "classification.md")
        self._document, source = document, document.test
        names = joined([analysis.name for analysis in document.analyses(CLASSIFICATIONS)])
        self.form.addRow(label(f'Give these tests the classification analyses of "{source.name}": {names}.'))
        others = [(test.id, test.name) for test in document.project.tests if test.id != source.id]
        self.targets = TickList("Tests")
        self.targets.offer(others, ticked=[id_ for id_, _ in others])
        self.form.addRow(self.targets)
        kept = "Each test keeps its own items, cuts, students and responses, and any SEs or reliabilities typed for it."
        smallest = f"Groups of under {source.smallest_group} students will be suppressed in all of them."
        self.form.addRow(label(f"{kept} {smallest}", "muted"))

    def apply(self) -> None:
        document, targets = self._document, self.targets.value()
        if not targets:
            raise InputError("Tick at least one test.")
        document.edit_project("apply analyses", with_analyses_of(document.project, document.test, targets))
        document.announced.emit(f"Applied the analyses to {counted(len(targets), 'test')}")


class CutsDialog(EditDialog):
    """The dialog that imports several tests' cuts and scales from one table, once the user has seen the changes."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Import All Tests' Cuts", "Choose File…")
        offer_manual(self, "classification.md")
        self._document = document
        self.form.addRow(
            label(
                'The table names each test under "test", or under "subject" and "grade". It has a column for each '
                'cut, headed by its level, or a row for each cut under "level" and "cut".\n\n'
                'Columns headed "slope", "intercept", "LOSS" and "HOSS" set the reporting scales too.'
            )
        )
        self.units = Choice(
            "Metric of the cuts", 'A column headed "metric" overrides this, as do headings that name only one', METRICS
        )
        self.units.put(document.test.cuts.metric if document.test.cuts.values else "scale")
        self.form.addRow("Cuts are on", self.units)

    def apply(self) -> None:
        document, metric = self._document, self.units.value()
        if not (whole := ask_file(self, self.windowTitle())):
            raise Cancelled
        if wait_for(self, f"Reading {whole.name}", lambda _: _has_sheets_of_cuts(whole)):
            window = self.parentWidget()
            assert window is not None
            QTimer.singleShot(0, window, lambda: import_delivery(window, document, lambda _: [whole], only="cuts"))
            return
        if not (file := ask_sheet(self, self.windowTitle(), whole, holds="cuts")):
            raise Cancelled
        names = [test.name for test in document.project.tests]
        cuts, scales = wait_for(
            self, f"Reading {file.name}", lambda _: (read_cuts(file, names, metric), read_scales(file, names))
        )
        project = with_cuts(with_scales(document.project, scales), cuts)
        if not confirm_cuts(self, document.project, project, cuts, scales):
            raise Cancelled
        document.edit_project("import cuts", project)
        also = f", and {counted(len(scales), 'scale')}" if scales else ""
        document.announced.emit(f"Imported the cuts of {len(cuts)} of {counted(len(names), 'test')}{also}")


def _has_sheets_of_cuts(file: InputFile) -> bool:
    """Whether a workbook has cuts on several sheets, as on one for each test or subject."""
    return len(file.sheets) > 1 and sum(sheet.holds == "cuts" for sheet in sheets_of([file])) > 1
