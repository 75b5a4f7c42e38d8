"""Asking for the file of a table, and for a workbook's sheet and what becomes of its hidden rows."""

from PySide6.QtWidgets import QWidget

from engine.errors import counted
from engine.importing.delivery.choices import Holds
from engine.importing.delivery.finding import likeliest_first
from engine.importing.delivery.sheets import sheets_of
from engine.importing.document import MAX_SMALL_BYTES, InputFile
from engine.importing.layout import HiddenRows
from ui import dialogs
from ui.widgets.basics import explaining_refusal
from ui.worker import wait_for

HIDDEN_ROWS: list[tuple[HiddenRows, str]] = [("read", "Read Them Too"), ("leave out", "Leave Them Out")]


def ask_table(
    parent: QWidget, title: str, most_bytes: int = MAX_SMALL_BYTES, *, holds: Holds | None = None, test: str = ""
) -> InputFile | None:
    """Open a file of the user's choice, with its sheet and its hidden rows settled.

    The sheet that `holds` the wanted table of the `test` is offered first. Returns None if the user cancels, or has
    been told why the file cannot be read.
    """
    file = ask_file(parent, title, most_bytes)
    return file and ask_sheet(parent, title, file, holds=holds, test=test)


def ask_file(parent: QWidget, title: str, most_bytes: int = MAX_SMALL_BYTES) -> InputFile | None:
    """Open a file of the user's choice, or return None."""
    if path := dialogs.ask_open_path(parent, title, dialogs.TABLE_FILES):
        with explaining_refusal(parent, "Nothing was imported."):
            return wait_for(parent, f"Opening {path.name}", lambda _: InputFile.open(path, most_bytes))
    return None


def ask_sheet(parent: QWidget, title: str, file: InputFile, *, holds: Holds | None, test: str = "") -> InputFile | None:
    """Settle an open file's sheet and hidden rows, as `ask_table` does."""
    with explaining_refusal(parent, "Nothing was imported."):
        chosen = file
        if len(file.sheets) > 1:
            names = wait_for(parent, f"Reading {file.name}", lambda _: likeliest_first(sheets_of([file]), holds, test))
            if (sheet := dialogs.ask_item(parent, title, "Which sheet should be imported?", names)) is None:
                return None
            chosen = file.with_only(sheet)
        choice = ask_about_hidden_rows(parent, chosen)
        return chosen.with_hidden_rows(choice) if choice else None
    return None


def ask_about_hidden_rows(parent: QWidget, file: InputFile, sheet: str | None = None) -> HiddenRows | None:
    """Ask what becomes of a sheet's hidden rows, if it has any. Returns None if the user cancels."""
    if not (count := file.hidden_count(sheet)):
        return "read"
    answer = dialogs.choose(
        parent,
        f"{file.name} hides or filters out {counted(count, 'row')}.",
        "Leave them out to import only what the spreadsheet shows.",
        *(text for _, text in HIDDEN_ROWS),
    )
    return next((choice for choice, text in HIDDEN_ROWS if text == answer), None)
