"""The functions that open the dialog for a vendor's files. What it needs is loaded on a worker at first use."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import InputError
from engine.ordering import in_natural_order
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
    return import_delivery(parent, document, lambda progress: open_files(paths, progress)) if paths else None


def open_files(paths: Sequence[Path], progress: Progress) -> list["InputFile"]:
    """Open files in the order of their names. Raises InputError."""
    from engine.importing.delivery.sheets import MAX_FILES
    from engine.importing.document import MAX_BYTES, InputFile

    if len(paths) > MAX_FILES:
        raise InputError(f"At most {MAX_FILES} files can be imported at once.")
    by_name = {str(path): path for path in paths}
    files: list[InputFile] = []
    for name in in_natural_order(by_name):
        files.append(InputFile.open(by_name[name]))
        if sum(file.size for file in files) > 2 * MAX_BYTES:
            raise InputError(
                f"The files that are imported at once can hold at most {2 * MAX_BYTES // 10**6} MB in all."
            )
        progress.advance(1 / len(by_name))
    return files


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
