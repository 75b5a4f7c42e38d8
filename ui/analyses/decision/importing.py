"""The dialog that reads the correlations among tests from a file of students' scores."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analyses.decision.settings import Correlation
from engine.errors import InputError
from engine.importing.correlations import read_correlations
from engine.importing.document import MAX_BYTES, InputFile
from engine.importing.naming import named_test
from engine.importing.students import outline
from engine.model.test import Test
from ui.table_files import ask_table
from ui.widgets.basics import explaining_refusal, label
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice
from ui.worker import wait_for

_TITLE = "Import Correlations"

Keep = Callable[[dict[str, Any]], None]


def import_correlations(parent: QWidget, tests: Sequence[Test], keep: Keep) -> None:
    """Ask for a file and each test's column, and give `keep` the changes to the decision."""
    if file := ask_table(parent, _TITLE, MAX_BYTES):
        with explaining_refusal(parent, "Nothing was imported."):
            CorrelationsDialog(parent, file, tests, keep).open()


class CorrelationsDialog(EditDialog):
    """The dialog that asks which column holds each test's scores."""

    def __init__(self, parent: QWidget, file: InputFile, tests: Sequence[Test], keep: Keep) -> None:
        headings = outline(file).numbers
        super().__init__(parent, _TITLE, "Import")
        self._file, self._tests, self._keep = file, tests, keep
        named = {named_test([heading], [test.name for test in tests]): heading for heading in reversed(headings)}
        self.form.addRow(label(file.name, "heading"))
        self.columns = []
        for test in tests:
            column = Choice(f"Scores on {test.name}", "", [(None, "Choose…"), *((name, name) for name in headings)])
            column.put(named.get(test.name))
            self.form.addRow(label(test.name, wrap=False), column)
            self.columns.append(column)
        self.form.addRow(
            label("Only the correlations are kept. They will be corrected for measurement error.", "muted")
        )

    def apply(self) -> None:
        if None in (columns := [column.value() for column in self.columns]):
            raise InputError("Choose a column for each test.")
        found = wait_for(self, f"Reading {self._file.name}", lambda _: read_correlations(self._file, columns))
        ids = [test.id for test in self._tests]
        pairs = [Correlation(first=ids[i], second=ids[j], value=value) for (i, j), value in found.values.items()]
        self._keep({"correlations": pairs, "observed": True, "source": found.source})
