"""The bank editor, which chooses the rows to show and turns the user's commands into edits of the project."""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication

from engine.errors import InputError, counted
from engine.irt.bank import Cell
from engine.model.test import Test
from engine.project.editing import bank_edits
from engine.project.editing.sheet import ACTIVE, ID, MODEL, WEIGHT, SheetColumn, columns_of
from engine.project.editing.sheet_view import filtered_rows, sorted_rows
from engine.project.model import Project
from ui.bank.clipboard import block_formats, has_headings, pasted_block, typed_rows
from ui.bank.grid import BankGrid
from ui.bank.model import typed_cell
from ui.document import Document
from ui.widgets.basics import explaining_refusal
from ui.widgets.fields import typed_number
from ui.worker import wait_for

Entries = dict[int, dict[SheetColumn, Cell]]  # by place


class BankEditor(BankGrid):
    """The editable table of the selected test's items.

    As in a spreadsheet, an edited row stays where it is until the rows are sorted or filtered again. A command that
    cannot be carried out raises InputError and changes nothing.
    """

    arranged = Signal()  # the form, filter or order has changed
    table_pasted = Signal(str)  # it has headings, so it is for the import dialog

    def __init__(self, document: Document) -> None:
        super().__init__("Items", editable=True)
        self.document = document
        self.form: str | None = None
        self.query = self.query_problem = ""
        self.order: tuple[SheetColumn, bool] | None = None  # descending or not
        self._test = Test(name="None")
        self._spare_steps = 1
        self._weights_shown = False  # so that the column stays while the weights are cleared and typed again
        self._next_rows: Sequence[int] | None = None
        self.sheet.typed.connect(self._typed)
        header = self.horizontalHeader()
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(self._cycle_order)
        header.setSortIndicatorShown(True)

    def refresh(self) -> None:
        """Show the selected test's bank. The order and filter are kept unless it is another bank."""
        old, test = self._test, self.document.test
        self._test, rows, self._next_rows = test, self._next_rows, None
        if test is old:
            return
        files = [[source for source in each.bank.sources if source.checksum] for each in (old, test)]
        another = test.id != old.id or files[0] != files[1] or not old.bank.items
        if another and rows is None:
            if self.open_editor:  # a half-typed cell was the other bank's
                self.closeEditor(self.open_editor, QAbstractItemDelegate.EndEditHint.NoHint)
            self.reset()
            self.form, self.query, self.order, self._spare_steps = None, "", None, 1
            self._weights_shown = False
        if self.form not in test.forms:
            self.form = None
        if self.query and not set(old.bank.attribute_names) <= set(test.bank.attribute_names):
            self.query, rows = "", None  # it may name the column that has gone
        members = [each.forms.get(self.form or "") for each in (old, test)]
        alike = len(test.bank.items) == len(old.bank.items) and test.bank.attribute_names == old.bank.attribute_names
        same_forms = members[0] == members[1] and old.forms.keys() == test.forms.keys()
        if rows is None and alike and same_forms and not another:
            self._put(self.sheet.rows)
            if test.bank is not old.bank:
                self._reveal_change(old)
        else:
            self._put(rows)
        self.fit_columns(anew=another)
        if not self.currentIndex().isValid():
            self.go_to(0, 1)

    def arrange(self, form: str | None, query: str, order: tuple[SheetColumn, bool] | None) -> None:
        """Show the rows of a form, or of the whole bank, that meet `query`.

        `order` is a column and whether to descend.
        """
        self.finish_cell()
        self.form, self.query, self.order = form, query, order
        self._put(None)
        self.go_to(0, max(self.currentIndex().column(), 0))
        self.arranged.emit()

    def add_step_column(self) -> None:
        """Show one more empty step column."""
        self._spare_steps += 1
        self._put(self.sheet.rows)
        self.fit_columns(anew=False)

    def add_weight_column(self) -> None:
        """Show the column of weights, and go to it."""
        self._weights_shown = True
        self._put(self.sheet.rows)
        self.fit_columns(anew=False)
        self.go_to(max(self.currentIndex().row(), 0), self.sheet.columns.index(WEIGHT))

    def commit(self, action: str, edit: Callable[[Test], Test | Project], rows: Sequence[int] | None = None) -> None:
        """Make an edit on a worker, as one undo step.

        The table then shows `rows`, or else its present rows and any new ones.
        """
        document, test = self.document, self.document.test

        def edited(_: object) -> Project:
            project = document.with_change(edit(test))
            _fill_caches(project.test(test.id))
            return project

        self._apply(action, wait_for(self, action.capitalize(), edited), rows)

    def enter(self, action: str, entries: Entries) -> None:
        """Enter values in cells, as one undo step named `action`."""
        self.commit(action, partial(_entered, self.document.project, self.sheet.rows, self.form, entries))

    def add_item(self) -> None:
        """Add an item after the last row, and go to it."""
        place = len(self.sheet.rows)
        self.enter("add item", {place: {}})
        self.go_to(place, self.sheet.columns.index(ID if place else MODEL))
        self.setFocus()

    def duplicate_items(self) -> None:
        """Insert copies of the selected items, and select the copies."""
        places, rows = self.selected_places(), self.need_rows()
        end, number, after = max(rows) + 1, len(rows), places[-1] + 1
        shown = [row + number if row >= end else row for row in self.sheet.rows]
        shown[after:after] = range(end, end + number)
        self.commit("duplicate items", partial(bank_edits.with_copies, self.document.project, rows=rows), shown)
        self.select_block(range(after, after + number), range(len(self.sheet.columns)))

    def delete_items(self) -> None:
        """Delete the selected items from the bank and its forms."""
        test, doomed, place = self.document.test, set(self.need_rows()), self.selected_places()[0]
        ordered = sorted(doomed)
        shown = [row - bisect(ordered, row) for row in self.sheet.rows if row not in doomed]
        self.commit("delete items", lambda test: bank_edits.without_items(test, doomed), shown)
        self.go_to(place, max(self.currentIndex().column(), 1))
        forms = sum(ids != self.document.test.forms[name] for name, ids in test.forms.items())
        also = f" and from {counted(forms, 'form')}" if forms else ""
        self.document.announced.emit(f"Deleted {counted(len(doomed), 'item')} from the bank{also}")

    def switch(self, on: bool) -> None:
        """Switch the selected items on or off."""
        self.need_rows()
        cells: dict[SheetColumn, Cell] = {ACTIVE: "yes" if on else "no"}
        self.enter(f"switch items {'on' if on else 'off'}", dict.fromkeys(self.selected_places(), cells))

    def clear_cells(self) -> None:
        """Empty the selected cells. Whole rows are deleted instead, since an empty item is of no use."""
        blocks, columns = self.blocks(), self.sheet.columns
        if self.selected_places() and all(len(numbers) == len(columns) for _, numbers in blocks):
            self.delete_items()
            return
        parts = [(self.of_items(places), columns[numbers.start : numbers.stop]) for places, numbers in blocks]
        self.enter("clear cells", _entries_for((places, dict.fromkeys(cleared)) for places, cleared in parts))

    def fill_down(self) -> None:
        """Copy each selected block's first row into its other rows. A block of one row is filled from the row above."""
        parts = []
        for places, numbers in self.blocks():
            first = places.start - (len(places) == 1)
            if source := self.sheet.item(first):
                cells = {column: column.of(source) for column in self.sheet.columns[numbers.start : numbers.stop]}
                parts.append((self.of_items(range(first + 1, places.stop)), cells))
        self.enter("fill down", _entries_for(parts))

    def copy(self, *, headings: bool = False) -> None:
        """Copy the selected cells to the clipboard, with or without their headings."""
        items, rows = self.sheet.bank.items, self.need_rows()
        columns = [self.sheet.columns[n] for n in sorted({n for _, numbers in self.blocks() for n in numbers})]
        top: list[list[Cell]] = [[column.name for column in columns]] if headings else []
        text, page = wait_for(
            self, "Copying", lambda _: block_formats(top + [[each.of(items[row]) for each in columns] for row in rows])
        )
        data = QMimeData()
        data.setText(text)
        data.setHtml(page)
        QApplication.clipboard().setMimeData(data)

    def cut(self) -> None:
        """Copy the selected cells, and then clear them."""
        self.copy()
        self.clear_cells()

    def paste(self) -> None:
        """Paste cells at the selection.

        A table with headings, or any table in an empty bank, goes to the import dialog.
        """
        text = QApplication.clipboard().text()
        block, selected = wait_for(self, "Pasting", lambda _: pasted_block(text)), self.blocks()
        if not block:
            raise InputError("There is nothing on the clipboard. Copy some cells first.")
        top, left = min((places.start, numbers.start) for places, numbers in selected)
        landing = self.sheet.columns[left:]
        if not self.sheet.bank.items or has_headings(block, landing):
            self.table_pasted.emit(text)
            return
        while len(block) > max(len(self.sheet.rows) - top, 1) and not "".join(block[-1]).strip():
            block.pop()  # empty rows make no items
        rows = wait_for(self, "Pasting", lambda _: typed_rows(block, landing))
        if len(rows) > 1:
            self.enter("paste", dict(enumerate(rows, top)))
            self.select_block(range(top, top + len(rows)), range(len(self.sheet.columns))[left : left + len(block[0])])
            return
        parts = []
        for places, numbers in selected:  # one row, or one cell, fills the selection
            columns = self.sheet.columns[numbers.start : numbers.stop]
            cells = {column: typed_cell(block[0][0], column) for column in columns} if len(block[0]) == 1 else rows[0]
            parts.append((self.of_items(places) or places, cells))
        self.enter("paste", _entries_for(parts))

    def need_rows(self) -> list[int]:
        """Give the selected rows of the bank. Raises InputError if there are none."""
        if not (rows := self.selected_rows()):
            raise InputError("Select some items in the table first.")
        return rows

    def _typed(self, place: int, number: int, text: str) -> None:
        """Enter what was typed in a cell. This does not use a worker, since the cell's editor is still closing."""
        column = self.sheet.columns[number]
        entries = {place: {column: typed_cell(text, column)}}
        with explaining_refusal(self):
            self._apply(
                f"change {column.name}",
                _entered(self.document.project, self.sheet.rows, self.form, entries, self.document.test),
            )

    def _apply(self, action: str, project: Project, rows: Sequence[int] | None = None) -> None:
        added = range(len(self.sheet.bank.items), len(project.test(self.document.test.id).bank.items))
        self._next_rows = [*self.sheet.rows, *added] if rows is None else rows
        try:
            self.document.edit(action, project)
        finally:
            self._next_rows = None

    def _cycle_order(self, number: int) -> None:
        """Move a column on to its next order: ascending, then descending, then the bank's own order."""
        column = self.sheet.columns[number]
        order = None if self.order == (column, True) else (column, self.order == (column, False))
        self.go_to(0, number)
        self.arrange(self.form, self.query, order)

    def _put(self, rows: Sequence[int] | None) -> None:
        """Show these rows or, with None, sort and filter the bank again."""
        bank = self._test.bank
        self._weights_shown = self._weights_shown or bank.has_weights
        columns = columns_of(bank, self._spare_steps, weights=self._weights_shown)
        if self.order and self.order[0] not in columns:
            self.order = None
        if rows is None:
            rows, self.query_problem = range(len(bank.items)), ""
            if self.form:
                position = {id_: k for k, id_ in enumerate(self._test.forms[self.form])}
                rows = [row for row, item in enumerate(bank.items) if item.id in position]
                rows.sort(key=lambda row: position[bank.items[row].id])
            try:
                rows = filtered_rows(bank.items, rows, columns, self.query, typed_number)
            except InputError as error:
                rows, self.query_problem = [], str(error)
            if self.order:
                rows = sorted_rows(bank.items, rows, *self.order)
        self.sheet.put(bank, rows, columns)
        direction = Qt.SortOrder.DescendingOrder if self.order and self.order[1] else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(columns.index(self.order[0]) if self.order else -1, direction)

    def _reveal_change(self, old: Test) -> None:
        """Scroll to the first changed row, so that the user sees what was undone or redone."""
        before, after = old.bank.items, self._test.bank.items
        place = next((k for k, row in enumerate(self.sheet.rows) if before[row] is not after[row]), None)
        if place is not None:
            self.scrollTo(self.sheet.index(place, max(self.currentIndex().column(), 0)))


def _entries_for(parts: Iterable[tuple[range, dict[SheetColumn, Cell]]]) -> Entries:
    """Repeat each part's cells in every row of its range."""
    entries: Entries = {}
    for places, cells in parts:
        entries |= {place: entries[place] | cells if place in entries else cells for place in places}
    return entries


def _entered(project: Project, shown: Sequence[int], form: str | None, entries: Entries, test: Test) -> Project:
    """Apply entries to the rows `shown`.

    Entries past those rows make new items, which join the `form` that is showing.
    """
    size = len(test.bank.items)
    rows = [*shown, *range(size, size + max(entries, default=-1) + 1 - len(shown))]
    neighbour = shown[-1] if shown else size - 1 if size else None
    project = bank_edits.with_entries(
        project, test, {rows[place]: cells for place, cells in entries.items()}, neighbour
    )
    test = project.test(test.id)
    if form and (added := [item.id for item in test.bank.items[size:]]):
        project = bank_edits.with_form(project, test, form, [*dict.fromkeys([*test.forms[form], *added])], form)
    return project


def _fill_caches(test: Test) -> None:
    """Compute the bank's cached properties, so that the table does not have to while it paints."""
    _ = test.bank.duplicate_ids, test.bank.step_count, test.bank.has_weights
