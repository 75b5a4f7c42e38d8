"""The Item Bank tab."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QHBoxLayout, QPushButton, QStackedWidget, QVBoxLayout, QWidget

from engine.errors import counted, listed
from engine.importing.export import export_bank
from engine.importing.mapper import scoring_role
from engine.irt.bank import Bank
from engine.model.test import Test
from engine.project.editing.bank_edits import missing_members
from engine.project.editing.sheet import BankChecker, cell_problems
from ui import dialogs
from ui.bank.commands import BankCommands
from ui.bank.editor import BankEditor
from ui.bank.views import BankViews, DeferredWork
from ui.document import Document
from ui.importing.delivery.start import DELIVERY_TIP, choose_delivery
from ui.importing.start import choose_and_import, import_text
from ui.widgets.basics import button, explaining_refusal, label, row, show_text
from ui.widgets.fields import Choice, TextField, finish_typing, form_options
from ui.widgets.tab import Tab
from ui.worker import Latest, wait_for

_EXPORT_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV file"}
_FILTER_TIP = (
    "Show only the rows that hold some text, or that meet conditions:\nalgebra\ngrade = 5\nmodel = 3PL; b > 1\n\n"
    "Click a heading to sort by it, or right-click it to pick a value."
)
_HELP = {
    "model": "Click the cell again for a list. For CTB's partial credit items, with γ steps, choose 2PPC.",
    "D": "D is 1 for slopes in the logistic metric, and 1.7 for the normal metric.",
    "step_form": "Click the cell again for a list; its heading explains each.",
    "weight": "A weight multiplies the item's score in the raw score. Empty counts as 1.",
}
_UNCOUNTED = "This is only an attribute. To count it in scores, right-click its heading and choose Use as Weights."
_VIEWS_WIDTH = 34  # in line heights: enough for the table of items by model


class BankTab(Tab):
    """The tab with the table of items on the left, and their curves, the forms and the pool on the right."""

    manual = "item-bank.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._checker, self._latest = BankChecker(), Latest(self)
        self._checked: Test | None = None
        self._query = ""
        self.editor = editor = BankEditor(document)
        self.views = BankViews(editor, self._checker)
        self._check_soon = DeferredWork(editor, self._start_check).ask
        self.output = self.views.output
        self.commands = BankCommands(editor, self.views.forms)
        self.form = Choice("Form to show", "Show the whole bank, or one form's items")
        self.filter = TextField("Filter", _FILTER_TIP, "Filter: text, or b > 1")
        self.filter.setClearButtonEnabled(True)
        self.tally, self.reason, self.notice = label(look="muted", wrap=False), label(), label(look="notice")
        self.next_problem = button("", self.go_to_problem, "Go to the next marked cell (F8)")
        QShortcut(QKeySequence("F8"), self).activated.connect(self.go_to_problem)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty_page())
        self._pages.addWidget(self._table_page())
        self.addWidget(self._pages)
        self.addWidget(self.views)
        self.setStretchFactor(0, 1)
        self.setSizes([600, _VIEWS_WIDTH * self.fontMetrics().height()])
        self.next_problem.hide()
        self.notice.hide()

        for field in (self.form, self.filter):
            field.entered.connect(lambda: editor.arrange(self.form.value(), self.filter.value(), editor.order))
        editor.arranged.connect(self.refresh)
        editor.moved.connect(self._explain_cell)
        editor.table_pasted.connect(partial(import_text, self, document))

    def refresh(self) -> None:
        editor, test = self.editor, self.document.test
        editor.refresh()
        self._pages.setCurrentIndex(bool(test.bank.items))
        self.views.setVisible(bool(test.bank.items))
        self.form.offer(form_options(test.forms, "Whole bank"))
        self.form.put(editor.form)
        self.form.setVisible(bool(test.forms))
        if editor.query != self._query and editor.query != self.filter.value():  # typing is never disturbed
            self.filter.put(editor.query)
        self._query = editor.query
        shown, size = len(editor.sheet.rows), len(test.bank.items)
        off = size - sum([item.active for item in test.bank.items])
        tally = f"{shown:,} of {counted(size, 'item')}" if shown < size else counted(size, "item")
        waiting = sum([item.awaits_parameters for item in test.bank.items]) if off else 0
        counts = {"off": off - waiting, "without parameters": waiting}
        self.tally.setText(", ".join([tally, *(f"{count:,} {what}" for what, count in counts.items() if count)]))
        self._explain_cell()
        self.views.refresh()
        self._check_soon()

    def _start_check(self) -> None:
        if (test := self.document.test) is not self._checked:
            self._checked = test
            self._latest.submit(lambda _: _check(test, self._checker), self._show_check, self.notice.setText)

    def export(self) -> None:
        """Ask for a file name, and export the whole bank to it."""
        finish_typing()
        test = self.document.test
        if path := dialogs.ask_save_path(self, "Export Items", f"{test.name} items", _EXPORT_KINDS):
            with explaining_refusal(self, "The items were not exported."):
                wait_for(self, f"Writing {path.name}", lambda _: export_bank(test.bank, path))
                self.document.announced.emit(f"Exported all {counted(len(test.bank.items), 'item')} to {path}")

    def go_to_problem(self) -> None:
        """Go to the next marked cell of an active item. If the rows shown have none, all rows are shown first."""
        editor, sheet = self.editor, self.editor.sheet
        editor.finish_cell()
        editor.setFocus()
        faulty = set(_faulty_active_rows(sheet.bank, self._checker))
        if faulty and faulty.isdisjoint(sheet.rows):
            editor.arrange(None, "", editor.order)
        here = editor.currentIndex().row(), editor.currentIndex().column()
        places = [place for place, row in enumerate(sheet.rows) if row in faulty]
        near = [place for place in places if place >= here[0]][:2] + places[:1]
        cells = [(p, n) for p in near for n, column in enumerate(sheet.columns) if sheet.problem(p, column)]
        if cells:
            editor.go_to(*next((cell for cell in cells if cell > here), min(cells)))

    def _show_check(self, found: tuple[int, str]) -> None:
        count, notice = found
        self.next_problem.setText(f"{counted(count, 'cell')} to correct: Next")
        self.next_problem.setVisible(bool(count))
        show_text(self.notice, notice)

    def _explain_cell(self) -> None:
        sheet, index = self.editor.sheet, self.editor.currentIndex()
        column = sheet.columns[min(index.column(), len(sheet.columns) - 1)]
        reason = self.editor.query_problem or sheet.problem(index.row(), column)
        uncounted = column.field == "attributes" and scoring_role(column.name) == "weight"
        self.reason.setText(" ".join(filter(None, (reason, _UNCOUNTED if uncounted else _HELP.get(column.field)))))

    def _import_button(self, text: str, look: str = "") -> QPushButton:
        tip = "Read a calibration program's output, or any CSV or Excel table"
        return button(text, partial(choose_and_import, self, self.document), tip, look)

    def _table_page(self) -> QWidget:
        edit = QPushButton("Edit", autoDefault=True)
        edit.setAccessibleName("Edit items")
        edit.setToolTip("Add, delete and change items, columns and forms")
        edit.setMenu(self.commands)
        tools, status, page = QHBoxLayout(), QHBoxLayout(), QWidget()
        tools.addWidget(self._import_button("Import…"))
        tools.addWidget(button("Export…", self.export, "Save the whole bank for Excel, or as CSV"))
        tools.addWidget(edit)
        tools.addSpacing(16)
        tools.addWidget(self.form, 2)
        tools.addWidget(self.filter, 3)
        status.setSpacing(12)
        status.addWidget(self.tally)
        status.addWidget(self.reason, 1)
        status.addWidget(self.next_problem)
        status.addStrut(2 * self.fontMetrics().height())  # so that the table keeps still as reasons come and go
        layout = QVBoxLayout(page)
        layout.setContentsMargins(8, 8, 4, 2)
        layout.addLayout(tools)
        layout.addWidget(self.notice)
        layout.addWidget(self.editor, 1)
        layout.addLayout(status)
        return page

    def _empty_page(self) -> QWidget:
        def paste() -> None:
            import_text(self, self.document, QApplication.clipboard().text())

        page = QWidget()
        QShortcut(QKeySequence.StandardKey.Paste, page).activated.connect(paste)
        self.by_hand = button("Type Items by Hand", self.editor.add_item, "Start a table to type in")
        parts = [
            label("This test has no items yet", "heading", wrap=False),
            label("Import a file of item parameters, or drop one anywhere on this window.", "lead", wrap=False),
            row(
                self._import_button("Import a File…", "primary"),
                button("Paste a Table", paste, "Copy a table in Excel, with its headings, and press this"),
                self.by_hand,
            ),
            button("Import a Vendor's Files…", partial(choose_delivery, self, self.document), DELIVERY_TIP),
            label(
                "Cutline reads flexMIRT, IRTPRO, BILOG-MG, PARSCALE, Winsteps, WinGen,\nR packages' tables, and any "
                "CSV or Excel table.\n\nWith SEs from a technical report you need no items: go on to Cut Scores.",
                "muted",
                wrap=False,
            ),
        ]
        layout = QVBoxLayout(page)
        layout.setSpacing(16)
        layout.addStretch(2)
        for part in parts:
            part.setProperty("alignment", Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(part, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch(3)
        return page


def _faulty_active_rows(bank: Bank, checker: BankChecker) -> list[int]:
    return [row for row in checker.faulty(bank) if bank.items[row].active]


def _check(test: Test, checker: BankChecker) -> tuple[int, str]:
    """Count the marked cells that would stop an analysis, and write a notice about forms that list missing items."""
    bank = test.bank
    count = sum(len(cell_problems(bank, bank.items[row])) for row in _faulty_active_rows(bank, checker))
    notices = [
        f'The form "{name}" lists {counted(len(ids), "item")} that the bank does not have: {listed(ids)}.'
        for name, ids in missing_members(test.forms, bank).items()
    ]
    more = [f"So do {counted(len(notices) - 2, 'other form')}."] if len(notices) > 3 else notices[2:]
    return count, "\n".join(notices[:2] + more)
