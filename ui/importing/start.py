"""The functions that open the import dialog for a chosen file, for dropped files, or for the clipboard's text."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import InputError
from engine.importing.answers import Answers
from engine.importing.delivery.sheets import open_files, sheets_of
from engine.importing.document import MAX_SMALL_BYTES, InputFile
from engine.importing.importer import Importer
from engine.progress import Progress
from ui import dialogs
from ui.document import Document
from ui.importing.delivery.start import import_delivery
from ui.importing.dialog import ImportDialog
from ui.widgets.basics import explaining_refusal
from ui.widgets.fields import finish_typing
from ui.worker import wait_for

_MOST_FILES = 4


def choose_and_import(parent: QWidget, document: Document) -> ImportDialog | None:
    """Ask for an item file, and open the import dialog for it. Returns None if no dialog was opened."""
    path = dialogs.ask_open_path(parent, "Import Items", "All files (*)")
    return _start(parent, document, lambda: Importer(InputFile.open(path, MAX_SMALL_BYTES))) if path else None


def import_dropped(parent: QWidget, document: Document, paths: Sequence[Path]) -> QDialog | None:
    """Open the dialog that suits some files.

    Several tables of items, cuts, conversions or students are a vendor's delivery. Otherwise one file holds items, and
    any others their steps or attributes.
    """

    def read(progress: Progress) -> tuple[list[InputFile], bool]:
        files = open_files(paths, progress)
        tables = (sheet for sheet in sheets_of(files) if sheet.holds not in ("attributes", "nothing"))
        return files, len(list(islice(tables, 2))) > 1

    with explaining_refusal(parent, "Nothing was imported."):
        files, is_delivery = wait_for(parent, "Opening", read)
        if is_delivery:
            return import_delivery(parent, document, lambda _: files)
        return _start(parent, document, lambda: _importer(files))
    return None


def import_text(parent: QWidget, document: Document, text: str) -> ImportDialog | None:
    """Open the import dialog for a pasted table."""
    return _start(parent, document, lambda: Importer(InputFile.pasted(text)))


def _importer(files: Sequence[InputFile]) -> Importer:
    if len(files) > _MOST_FILES:
        raise InputError(f"Drop one item file, with at most {_MOST_FILES - 1} files of its steps or attributes.")
    for file in files:
        file.require_size(MAX_SMALL_BYTES)
    importers = [Importer(main, [file for file in files if file is not main]) for main in files]
    if len(files) == 1:
        return importers[0]
    previews = [importer.preview(Answers()) for importer in importers]
    readable = [importer for importer, preview in zip(importers, previews, strict=True) if not preview.refusal]
    if len(readable) > 1 or (not readable and sum(bool(preview.format) for preview in previews) > 1):
        raise InputError("More than one of these files holds items. Import one, and then add the next to the bank.")
    # If none can be read, the one that was recognised has the most telling refusal.
    return readable[0] if readable else importers[max(range(len(files)), key=lambda k: bool(previews[k].format))]


def _start(parent: QWidget, document: Document, read: Callable[[], Importer]) -> ImportDialog | None:
    finish_typing()
    with explaining_refusal(parent, "Nothing was imported."):
        dialog = ImportDialog(parent.window(), document, wait_for(parent, "Opening", lambda _: read()))
        dialog.open()
        return dialog
    return None
