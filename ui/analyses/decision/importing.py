"""The dialog that reads the correlations among tests, from a table of them or from a file of students' scores."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analyses.decision.matrix import is_matrix, matrix_tests, read_matrix
from engine.analyses.decision.settings import Correlation
from engine.errors import InputError
from engine.importing.correlations import read_correlations
from engine.importing.document import MAX_BYTES, InputFile
from engine.importing.naming import named_test
from engine.importing.students import outline
from engine.model.test import Test
from ui.help import offer_manual
from ui.table_files import ask_table
from ui.widgets.basics import explaining_refusal, label
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice
from ui.worker import wait_for

_TITLE = "Import Correlations"
_UNCHOSEN = (None, "Choose…")

Keep = Callable[[dict[str, Any]], None]


def correlated_choice(*first: tuple[None, str]) -> Choice:
    """Make the choice of whether correlations are of observed scores. Any `first` option goes above the two."""
    tip = (
        "Correlations of observed scores are corrected for measurement error. Disattenuated ones are of true abilities."
    )
    return Choice("What was correlated", tip, [*first, (False, "True abilities"), (True, "Observed scores")])


def import_correlations(parent: QWidget, tests: Sequence[Test], keep: Keep) -> None:
    """Ask for a file and each test's column, and give `keep` the changes to the decision."""
    if file := ask_table(parent, _TITLE, MAX_BYTES):
        with explaining_refusal(parent, "Nothing was imported."):
            matrix, headings = wait_for(parent, f"Reading {file.name}", lambda _: _headings(file))
            CorrelationsDialog(parent, file, headings, tests, keep, matrix=matrix).open()


def _headings(file: InputFile) -> tuple[bool, Sequence[str]]:
    """Say whether a file is a table of correlations, and list the columns that could be a test's."""
    return (True, matrix_tests(file)) if is_matrix(file) else (False, outline(file).numbers)


class CorrelationsDialog(EditDialog):
    """The dialog that asks which of the `headings` is each test's and, of a `matrix`, what was correlated."""

    def __init__(
        self,
        parent: QWidget,
        file: InputFile,
        headings: Sequence[str],
        tests: Sequence[Test],
        keep: Keep,
        *,
        matrix: bool,
    ) -> None:
        super().__init__(parent, _TITLE, "Import")
        offer_manual(self, "decisions.md")
        self._file, self._tests, self._keep, self._matrix = file, tests, keep, matrix
        named = {named_test([heading], [test.name for test in tests]): heading for heading in reversed(headings)}
        holds = "a table of correlations" if matrix else "students' scores"
        self.form.addRow(label(f"{file.name} is read as {holds}. Which column is each test?"))
        self.columns = []
        for test in tests:
            column = Choice(f"The column of {test.name}", "", [_UNCHOSEN, *((name, name) for name in headings)])
            column.put(named.get(test.name))
            self.form.addRow(label(test.name, wrap=False), column)
            self.columns.append(column)
        self.observed = correlated_choice(_UNCHOSEN)
        self.form.addRow("They are between", self.observed)
        self.form.setRowVisible(self.observed, matrix)
        if not matrix:
            note = "Only the correlations are kept. They will be corrected for measurement error."
            self.form.addRow(label(note, "muted"))

    def apply(self) -> None:
        file, columns = self._file, [column.value() for column in self.columns]
        if None in columns:
            raise InputError("Choose a column for each test.")
        observed = self.observed.value() if self._matrix else True
        if observed is None:
            raise InputError("Say what was correlated. A report's plain correlations are between observed scores.")
        values, source = wait_for(
            self,
            f"Reading {file.name}",
            lambda _: (read_matrix(file, columns), file.name) if self._matrix else read_correlations(file, columns),
        )
        ids = [test.id for test in self._tests]
        pairs = [Correlation(first=ids[i], second=ids[j], value=value) for (i, j), value in values.items()]
        self._keep({"correlations": pairs, "observed": observed, "source": source})
