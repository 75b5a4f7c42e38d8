"""Importing a study's second bank, through the dialog that imports any item file."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import InputError, counted
from engine.importing.document import MAX_SMALL_BYTES, InputFile
from engine.importing.importer import Importer
from engine.irt.bank import Bank
from engine.project.editing.bank_import import Destination
from ui import dialogs
from ui.document import Document
from ui.importing.dialog import ImportDialog
from ui.widgets.basics import explaining_refusal
from ui.widgets.fields import finish_typing
from ui.worker import wait_for


def import_true_bank(parent: QWidget, document: Document, keep: Callable[[Bank], None]) -> None:
    """Ask for an item file, and open the dialog on it. `keep` is given the bank if the analyst accepts it."""
    finish_typing()
    if path := dialogs.ask_open_path(parent, "Import a Second Bank", "All files (*)"):
        with explaining_refusal(parent, "Nothing was imported."):
            importer = wait_for(parent, "Opening", lambda _: Importer(InputFile.open(path, MAX_SMALL_BYTES)))
            TrueBankDialog(parent.window(), document, importer, keep).open()


class TrueBankDialog(ImportDialog):
    """The import dialog for items that stay out of the test's bank.

    If the file is split into several pools, the one that has most of the test's items is taken.
    """

    def __init__(self, window: QWidget, document: Document, importer: Importer, keep: Callable[[Bank], None]) -> None:
        super().__init__(window, document, importer)
        self._keep = keep
        self.setWindowTitle(f"Import a Second Bank from {importer.document.name}")
        self.all_sheets.hide()
        self._where.setText("If the file has several tests' items, split it:")

    def accept(self) -> None:
        if not self.go.isEnabled():
            return
        with explaining_refusal(self, "Nothing was imported."):
            bank = self._best()
            if not self._shared(bank):
                raise InputError("None of these items has an id that is in the test's bank.")
            self._keep(bank)
            QDialog.accept(self)

    def _destinations(self) -> list[tuple[Destination, str]]:
        return []

    def _destination(self) -> Destination:
        return "new"  # the test's own items and forms are not touched

    def _outcome(self) -> str:
        bank = self._best()
        return f"{counted(len(bank.items), 'item')}, of which {self._shared(bank):,} are in the test's bank"

    def _best(self) -> Bank:
        return max(self._banks().values(), key=self._shared, default=Bank())

    def _shared(self, bank: Bank) -> int:
        return len({item.id for item in bank.items} & {item.id for item in self._document.test.bank.items})
