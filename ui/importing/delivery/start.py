"""The functions that open the dialog for a vendor's files. What it needs is loaded on a worker at first use."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QWidget

from engine.progress import Progress
from ui import dialogs, libraries
from ui.document import Document
from ui.widgets.basics import explaining_refusal
from ui.widgets.fields import finish_typing
from ui.worker import wait_for

if TYPE_CHECKING:
    from engine.importing.delivery.choices import Holds
    from engine.importing.document import InputFile

DELIVERY_TIP = "Import the items, cuts, conversion tables and students of any number of tests at once"


def choose_delivery(parent: QWidget, document: Document) -> QDialog | None:
    """Ask for any number of files, and open the dialog that imports them. Returns None if no dialog was opened."""
    paths = dialogs.ask_open_paths(parent, "Import a Vendor's Files", dialogs.TABLE_FILES)

    def read(progress: Progress) -> list["InputFile"]:
        from engine.importing.delivery.sheets import open_files

        return open_files(paths, progress)

    return import_delivery(parent, document, read) if paths else None


def import_delivery(
    parent: QWidget,
    document: Document,
    read: Callable[[Progress], Sequence["InputFile"]],
    only: "Holds | None" = None,
) -> QDialog | None:
    """Open the dialog on the files that `read` gives on a worker. It starts with `only` one kind of table, if given."""
    finish_typing()
    project = document.project

    def prepare(progress: Progress) -> Callable[[], QDialog]:
        libraries.load()
        from engine.importing.delivery.choices import Choices
        from engine.project.editing.delivery.preview import Delivery
        from ui.importing.delivery.dialog import DeliveryDialog

        delivery = Delivery(read(progress), project)
        choices = Choices(holds={sheet.key: "nothing" for sheet in delivery.sheets if only and sheet.holds != only})
        return lambda: DeliveryDialog(parent.window(), document, delivery, choices)

    with explaining_refusal(parent, "Nothing was imported."):
        dialog = wait_for(parent, "Opening the files", prepare)()
        dialog.open()
        return dialog
    return None
