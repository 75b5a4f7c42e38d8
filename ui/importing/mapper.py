"""The page on which the user gives each column of a table its role, and the record of earlier such mappings."""

import json
from collections.abc import Sequence

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QGridLayout, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from engine.importing.answers import ROLE_LABELS, ColumnMapping
from engine.importing.layout import key
from engine.importing.mapped import absent_columns, fitted_mapping
from engine.importing.table import FileTable
from ui.widgets.basics import button, label, plain_tip, row
from ui.widgets.fields import Choice

_MOST_COLUMNS = 300
_MOST_REMEMBERED = 20
_SAMPLE_VALUES = 4


class ColumnMapper(QWidget):
    """The list of a table's columns, each with its first values and a choice of role."""

    changed = Signal(object)  # the mapping, or None for Cutline's own reading

    def __init__(self) -> None:
        super().__init__()
        self.roles: dict[str, Choice] = {}
        self._source: object = None
        self._mapping = ColumnMapping(roles={})
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setBackgroundRole(QPalette.ColorRole.Base)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.confirm = button("&Use These Roles", self._entered, "Read the file with the roles as they stand")
        self.reset = button("&Start Again", lambda: self.changed.emit(None), "Go back to what Cutline recognised")
        layout = QVBoxLayout(self)
        layout.addWidget(
            label("Correct any role that is wrong. Cutline offers your roles for the next such file.", "muted")
        )
        layout.addWidget(self._scroller)
        layout.addWidget(row(self.confirm, self.reset, stretch=True))

    def put(self, table: FileTable, mapping: ColumnMapping, *, own: bool, refused: bool) -> None:
        """Show a table's roles. `own` says that they are the user's, and `refused` that the file was not read."""
        self._mapping = mapping
        names = table.names[:_MOST_COLUMNS]
        if (table.source, names) != self._source:
            self._source = (table.source, names)
            self._list(table, names)
        for name, choice in self.roles.items():
            choice.put(mapping.roles.get(name, "attribute"))
        self.confirm.setVisible(refused and not own)
        self.reset.setVisible(own)

    def _list(self, table: FileTable, names: Sequence[str]) -> None:
        """Lay out a row of widgets for each column. In a table view, the Tab key would not reach the lists."""
        page, line, self.roles = QWidget(), self.fontMetrics().height(), {}
        grid = QGridLayout(page)
        for column, (heading, lines) in enumerate((("Column", 10), ("Holds", 13), ("First values", 0))):
            grid.addWidget(label(heading, "caption", wrap=False), 0, column)
            grid.setColumnMinimumWidth(column, lines * line)
        for number, name in enumerate(names, 1):
            values = [text[:40] for text in table.columns[name][:200].tolist() if text][:_SAMPLE_VALUES]
            choice = self.roles[name] = Choice(f"What {name} holds", options=ROLE_LABELS.items())
            choice.setMaxVisibleItems(len(ROLE_LABELS))
            choice.entered.connect(self._entered)
            grid.addWidget(choice, number, 1)
            for column, text, look in ((0, name, ""), (2, "   ".join(values), "muted")):
                cell = label(" ".join(text.splitlines()), look, wrap=False)
                cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                cell.setToolTip(plain_tip(text))
                grid.addWidget(cell, number, column)
        grid.setColumnStretch(2, 1)
        grid.setRowStretch(len(names) + 1, 1)
        self._scroller.setWidget(page)

    def _entered(self) -> None:
        chosen = {name: choice.value() for name, choice in self.roles.items()}
        self.changed.emit(ColumnMapping(roles={**self._mapping.roles, **chosen}))


def remember(file: str, mapping: ColumnMapping) -> None:
    """Save a mapping in the user's settings, to be offered for later files with the same columns."""
    others = [[name, other.roles] for name, other in _remembered() if other.roles.keys() != mapping.roles.keys()]
    QSettings().setValue("mappings", json.dumps([[file, mapping.roles], *others][:_MOST_REMEMBERED]))


def remembered_for(table: FileTable) -> tuple[str, ColumnMapping] | None:
    """Find the latest saved mapping that fits this table, with the name of the file that it was made for."""
    for file, mapping in _remembered():
        if not absent_columns(table, mapping) and set(map(key, mapping.roles)) & set(table.keys):
            return file, fitted_mapping(table, mapping)
    return None


def _remembered() -> list[tuple[str, ColumnMapping]]:
    try:
        return [
            (file, ColumnMapping(roles=roles)) for file, roles in json.loads(str(QSettings().value("mappings", "[]")))
        ]
    except (ValueError, TypeError):  # written by another version
        return []
