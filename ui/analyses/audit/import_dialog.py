"""The dialog that imports adaptive records together with their scores and true abilities."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.importing.document import MAX_BYTES, InputFile
from engine.importing.records import AuditFiles, read_audit_files
from engine.model.test import Test
from ui.table_files import ask_table
from ui.widgets.basics import button, label, row
from ui.widgets.edit_dialog import EditDialog
from ui.worker import wait_for

# By the argument of `read_audit_files`: the file's name in the dialog, and what it holds.
_FILES = {
    "records": ("Records", "A row for each response, in the order given: the student, the item and the points"),
    "scores": ("Scores", "Optional. A row for each student: the id, the score, its SEM and any category scores"),
    "true": ("True abilities", "Only for simulated students, who get no privacy rules. A row for each student"),
}


class RecordsDialog(EditDialog):
    """Asks for an audit's files. They are read at one time, since the ids that join them are not kept.

    `keep` is given what was read. `choose` and `remove` have each file's buttons.
    """

    def __init__(self, parent: QWidget, test: Test, keep: Callable[[AuditFiles], None]) -> None:
        super().__init__(parent, "Import Adaptive Records", "Import")
        self.setMinimumWidth(38 * self.fontMetrics().height())
        self._test, self._keep = test, keep
        self._files: dict[str, InputFile] = {}
        self._names, self.choose, self.remove = {}, {}, {}
        self.form.addRow(label("Choose the files together. Students' ids join them, and are then dropped."))
        for key, (title, holds) in _FILES.items():
            self.choose[key] = button("Choose…", partial(self._choose, key), holds)
            self.remove[key] = button("Remove", partial(self._set, key, None))
            self.choose[key].setAccessibleName(f"Choose the {title.lower()}")
            self.remove[key].setAccessibleName(f"Remove the {title.lower()}")
            self._names[key] = label()
            line = row(self._names[key], self.remove[key], self.choose[key])
            line.layout().setStretch(0, 1)  # type: ignore[union-attr]
            self.form.addRow(title, line)
            self._set(key, None)

    def apply(self) -> None:
        if "records" not in self._files:
            raise InputError("Choose the file of records.")
        bank, files = self._test.bank, dict(self._files)
        self._keep(wait_for(self, "Reading the records", lambda _: read_audit_files(bank, **files)))

    def _choose(self, key: str) -> None:
        if file := ask_table(self, f"Choose the {_FILES[key][0].title()}", MAX_BYTES, test=self._test.name):
            self._set(key, file)

    def _set(self, key: str, file: InputFile | None) -> None:
        self._files.pop(key, None)
        if file:
            self._files[key] = file
        self._names[key].setText(file.name if file else _FILES[key][1])
        self.remove[key].setVisible(file is not None)
        self.message.hide()
