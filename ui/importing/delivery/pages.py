"""The tabs that preview a delivery: what each test gets, where each table goes, and the roles of the items' columns."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QVBoxLayout, QWidget

from engine.errors import listed
from engine.importing.delivery.choices import HOLDS_LABELS, LEFT_OUT, Holds
from engine.importing.delivery.parts import Part
from engine.project.editing.delivery.filling import Filling
from engine.project.editing.delivery.preview import DeliveryPreview, Row
from engine.project.editing.delivery.summary import describe
from ui.importing.delivery.grid import Cell, TextGrid
from ui.importing.mapper import ColumnMapper
from ui.widgets.basics import label
from ui.widgets.fields import Choice

_COLUMNS: dict[Holds, str] = {"items": "Items", "conversion": "Scale", "cuts": "Cuts", "students": "Students"}
_NOT_IMPORTED = "Not imported"
_OWN_TEST = object()  # the choice that sends each selected table to a new test of its own name


class DeliveryPages(QTabWidget):
    """The preview of a delivery. Its signals carry the analyst's corrections."""

    holds_changed = Signal(object)  # what some sheets hold, by their keys
    goes_to_changed = Signal(object)  # the tests of some parts, by their keys

    def __init__(self) -> None:
        super().__init__()
        self._preview = DeliveryPreview()
        self.tests = TextGrid("What each test gets", {"Test": 9, **dict.fromkeys(_COLUMNS.values(), 10)}, lines=2)
        self.tests.setSelectionMode(TextGrid.SelectionMode.NoSelection)
        self.tables = TextGrid("Where each table goes", {"Table": 10, "File": 8, "Holds": 7, "Goes to": 8, "Read": 14})
        self.holds = Choice("What the selected tables hold", "It applies to the whole sheet", HOLDS_LABELS.items())
        self.goes_to = Choice("The test that the selected tables go to")
        self.remark = label(look="muted")
        self.mapper = ColumnMapper()
        self._mapped = label(look="muted")
        self.addTab(_page(self.tests, label("To change where a table goes, double-click it.", "muted")), "By &Test")
        self.addTab(_page(self.tables, self.remark, self._corrections()), "B&y Table")
        self.addTab(_page(self.mapper, self._mapped), "Item &Columns")
        self.setTabVisible(2, False)
        self.tests.activated.connect(self._show_source)
        self.tables.selectionModel().selectionChanged.connect(self._show_selected)
        self.holds.entered.connect(self._change_holds)
        self.goes_to.entered.connect(self._change_test)
        self._show_selected()

    def put(self, preview: DeliveryPreview, *, own_mapping: bool) -> None:
        """Show a preview. `own_mapping` says that the roles of the items' columns are the analyst's."""
        is_first, self._preview = not self._preview.rows, preview
        self.tests.put([_test_row(each) for each in preview.tests])
        self.tables.put([_table_row(each) for each in preview.rows])
        columns = preview.item_columns
        self.setTabVisible(2, columns is not None and columns.table is not None and columns.mapping is not None)
        if columns is not None and columns.table is not None and columns.mapping is not None:
            self.mapper.put(columns.table, columns.mapping, own=own_mapping, refused=bool(columns.refusal))
            self._mapped.setText("These roles hold for every table of items that has these columns.")
        if is_first and not preview.tests:
            self.setCurrentIndex(1)
        self._show_selected()

    def _corrections(self) -> QWidget:
        strip = QWidget()
        layout = QHBoxLayout(strip)
        layout.setContentsMargins(0, 0, 0, 0)
        for text, field in (("H&olds", self.holds), ("&Goes to", self.goes_to)):
            caption = label(text, wrap=False)
            caption.setBuddy(field)
            layout.addWidget(caption)
            layout.addWidget(field, 1)
        return strip

    def _selected(self) -> list[Row]:
        return [self._preview.rows[number] for number in self.tables.selected_rows()]

    def _show_source(self, index: QModelIndex) -> None:
        """Turn to the table that fills a test's cell, or else to the first one of that kind that goes nowhere."""
        name, holds = self._preview.tests[index.row()].test.name, list(_COLUMNS)[max(index.column() - 1, 0)]
        rows = self._preview.rows
        sources = self._preview.tests[index.row()].sources[holds]
        of_kind = [n for n, row in enumerate(rows) if row.part in sources or row.part.holds == holds]
        self.setCurrentIndex(1)
        for wanted in (name, LEFT_OUT):
            if found := [n for n in of_kind if rows[n].test == wanted]:
                self.tables.selectRow(found[0])
                self.tables.scrollTo(self.tables.model().index(found[0], 0))
                break
        self.tables.setFocus()

    def _show_selected(self) -> None:
        rows = self._selected()
        self.remark.setText(
            rows[0].remark if len(rows) == 1 else "Select tables to change what they hold or where they go."
        )
        self.holds.setEnabled(bool(rows))
        self.goes_to.setEnabled(bool(rows) and all(row.part.holds in _COLUMNS for row in rows))
        own = f"A new test: {rows[0].own_name}" if len(rows) == 1 else "A new test for each"
        self.goes_to.offer(
            [*((name, name) for name in self._preview.test_names), (_OWN_TEST, own), (LEFT_OUT, _NOT_IMPORTED)]
        )
        self.holds.setCurrentIndex(-1)
        self.goes_to.setCurrentIndex(-1)
        if len({row.part.holds for row in rows}) == 1:
            self.holds.put(rows[0].part.holds)
        if self.goes_to.isEnabled() and len({row.test for row in rows}) == 1:
            self.goes_to.put(rows[0].test)

    def _change_holds(self) -> None:
        self.holds_changed.emit({row.part.sheet.key: self.holds.value() for row in self._selected()})

    def _change_test(self) -> None:
        chosen = self.goes_to.value()
        self.goes_to_changed.emit(
            {row.part.key: row.own_name if chosen is _OWN_TEST else chosen for row in self._selected()}
        )


def _page(main: QWidget, *below: QWidget) -> QWidget:
    page = QWidget()
    layout = QVBoxLayout(page)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(main, 1)
    for widget in below:
        layout.addWidget(widget)
    return page


def _test_row(filling: Filling) -> list[Cell]:
    state = "New test" if filling.is_new else "In the project"
    fill = "notice_fill" if filling.warnings else ""
    cells = [Cell(f"{filling.test.name}\n{state}", "\n".join([filling.test.name, *filling.warnings]), fill)]
    for holds in _COLUMNS:
        sources, before = filling.sources[holds], describe(filling.before, holds)
        if wrong := [part for part in filling.problems if part.holds == holds]:
            cells.append(Cell(f"Cannot be used\n{_names(wrong)}", filling.problems[wrong[0]], "error_fill"))
        elif filling.replaces(holds):
            tip = [f"{part.place}: {filling.remarks[part]}" for part in sources]
            source = f"replaced by {_names(sources)}" if before else f"from {_names(sources)}"
            replaced = [f"It replaces: {before}"] if before else []
            cells.append(Cell(f"{describe(filling.test, holds)}\n{source}", "\n".join(tip + replaced)))
        else:
            cells.append(Cell(f"{before}\nunchanged" if before else "None"))
    return cells


def _table_row(row: Row) -> list[Cell]:
    part = row.part
    fill = "error_fill" if row.is_wrong else "notice_fill" if row.test == LEFT_OUT else ""
    name = ", ".join(filter(None, (part.sheet.title, part.label))) or part.sheet.file.name
    texts = (name, part.sheet.file.name, HOLDS_LABELS[part.holds], row.test or _NOT_IMPORTED, row.remark)
    return [Cell(text, fill=fill) for text in texts]


def _names(parts: Sequence[Part]) -> str:
    return listed(list(dict.fromkeys(part.sheet.title or part.sheet.file.name for part in parts)), 2)
