"""The standard modal dialogs, kept in one place so that tests can answer for the user. None reads text as markup."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QSettings, QSize, QStandardPaths, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QLabel,
    QMessageBox,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

TABLE_FILES = (
    "Tables (*.csv *.tsv *.txt *.dat *.xlsx *.xlsm *.xls *.ods *.sav *.zsav *.sas7bdat *.xpt *.dta);;All files (*)"
)
_Button = QMessageBox.StandardButton


def tell(parent: QWidget | None, headline: str, detail: str = "") -> None:
    """Show a warning, and wait until the user has dismissed it."""
    _message(parent, QMessageBox.Icon.Warning, headline, detail, _Button.Ok)


def inform(parent: QWidget | None, headline: str, detail: str = "") -> None:
    """Show a message that is not a warning, and wait until the user has dismissed it."""
    _message(parent, QMessageBox.Icon.Information, headline, detail, _Button.Ok)


def confirm(parent: QWidget, headline: str, detail: str = "") -> bool:
    """Ask a question with Yes and No, and return whether the user chose Yes."""
    return _message(parent, QMessageBox.Icon.Question, headline, detail, _Button.Yes | _Button.No) == _Button.Yes


def ask_to_save(parent: QWidget, name: str) -> Literal["save", "discard", "cancel"]:
    """Ask what is to become of the unsaved changes to the project called `name`."""
    buttons = _Button.Save | _Button.Discard | _Button.Cancel
    answer = _message(parent, QMessageBox.Icon.Question, f'Save the changes to "{name}"?', "", buttons)
    return "save" if answer == _Button.Save else "discard" if answer == _Button.Discard else "cancel"


def choose(parent: QWidget, headline: str, detail: str, *options: str, cancel: str = "Cancel") -> str | None:
    """Offer a button for each option, and return the one that was clicked, or None if the user cancels.

    The first option is the default, so it should be the safe one.
    """
    box = QMessageBox(QMessageBox.Icon.Question, "Cutline", f"{headline}\n\n{detail}", _Button.NoButton, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(option, QMessageBox.ButtonRole.AcceptRole) for option in options]
    box.addButton(cancel, QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((option for option, made in zip(options, buttons, strict=True) if made is box.clickedButton()), None)


def confirm_changes(
    parent: QWidget, headline: str, headings: Sequence[str], rows: Sequence[Sequence[str]], note: str = ""
) -> bool:
    """Show what an import would change, as a table between a `headline` and a `note`, and ask whether to go on."""
    dialog = QDialog(parent)
    dialog.setWindowTitle("Cutline")
    table = QTableWidget(len(rows), len(headings))
    table.setAccessibleName("What would change")
    table.setHorizontalHeaderLabels(list(headings))
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            table.setItem(r, c, QTableWidgetItem(text))
    table.resizeColumnsToContents()
    table.resizeRowsToContents()
    header = table.horizontalHeader()
    width, height = header.length(), table.verticalHeader().length() + header.sizeHint().height()
    header.setStretchLastSection(True)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(_plain_label(headline))
    layout.addWidget(table)
    if note:
        layout.addWidget(_plain_label(note))
    layout.addWidget(buttons)
    line = dialog.fontMetrics().height()
    wanted = QSize(max(width + 4 * line, 30 * line), height + (10 if note else 7) * line)
    dialog.resize(wanted.boundedTo(dialog.screen().availableSize() * 0.85))
    answer = dialog.exec()
    dialog.deleteLater()
    return answer == QDialog.DialogCode.Accepted


def ask_item(parent: QWidget, title: str, label: str, items: Sequence[str]) -> str | None:
    """Ask the user to choose one of `items`. Returns None if they cancel."""
    dialog = QInputDialog(parent)
    dialog.setComboBoxItems(items)
    return _ask(dialog, title, label)


def ask_text(parent: QWidget, title: str, label: str, text: str) -> str | None:
    """Ask for a line of text, starting from `text`. Returns None if the user cancels."""
    dialog = QInputDialog(parent)
    dialog.setTextValue(text)
    return _ask(dialog, title, label)


def ask_open_path(parent: QWidget, title: str, filters: str) -> Path | None:
    """Ask for a file to open, starting in the folder that was used last. Returns None if the user cancels."""
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_folder()), filters)[0])


def ask_open_paths(parent: QWidget, title: str, filters: str) -> list[Path]:
    """Ask for any number of files to open. The list is empty if the user cancels."""
    names = QFileDialog.getOpenFileNames(parent, title, str(_folder()), filters)[0]
    return [path for name in names if (path := _remembered(name))]


def ask_folder(parent: QWidget, title: str) -> Path | None:
    """Ask for an existing folder. Returns None if the user cancels."""
    name = QFileDialog.getExistingDirectory(parent, title, str(_folder()))
    return Path(name) if name else None


def ask_save_path(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """Ask where to save a file, and suggest `name` for it. Returns None if the user cancels.

    `kinds` maps suffixes to the names of their file types, with the default first. The path always has one of them.
    """
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    suggested = _folder() / (re.sub(r'[\\/:*?"<>|]', " ", name) + next(iter(kinds)))
    typed, chosen = QFileDialog.getSaveFileName(parent, title, str(suggested), ";;".join(filters))
    path = _remembered(typed)
    if path is None or path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
    # The file dialog asked about the name as typed, not about this one.
    return path if not path.exists() or confirm(parent, f"{path.name} already exists. Replace it?") else None


def _ask(dialog: QInputDialog, title: str, label: str) -> str | None:
    dialog.setWindowTitle(title)
    dialog.setLabelText(label)
    line, title_width = dialog.fontMetrics().height(), dialog.fontMetrics().horizontalAdvance(title)
    dialog.resize(max(30 * line, title_width + 12 * line), 0)  # or its title or a test's name would be cut short
    accepted = dialog.exec()
    dialog.deleteLater()
    return dialog.textValue() if accepted else None


def _message(parent: QWidget | None, icon: QMessageBox.Icon, headline: str, detail: str, buttons: _Button) -> int:
    box = QMessageBox(icon, "Cutline", "\n\n".join(filter(None, (headline, detail))), buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = box.exec()
    box.deleteLater()
    return answer


def _plain_label(text: str) -> QLabel:
    made = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    made.setText(text)
    return made


def _folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(str(QSettings().value("folder", documents)))


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)
