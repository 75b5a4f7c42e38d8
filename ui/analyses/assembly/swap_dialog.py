"""The dialog that swaps the items of assembled forms by hand."""

from functools import partial

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QVBoxLayout, QWidget

from engine.analyses.assembly.by_hand import replacements, with_swap
from engine.analyses.assembly.kind import ASSEMBLIES
from engine.analyses.assembly.settings import Assembly, AssemblyDetails
from engine.analyses.assembly.swap_view import SWAP_STYLE, items_table, replacements_table, swap_effect
from engine.analyses.assembly.view import form_names, forms_in, measure_columns
from engine.analyses.kind import Result
from engine.blocks.content import Table
from ui.document import Document
from ui.help import offer_manual
from ui.widgets.basics import button, explaining_refusal, label, row, size_to_fit
from ui.widgets.fields import Choice, screen_numbers
from ui.widgets.table_view import TableGrid
from ui.worker import Latest

_ROWS = 18
_NO_ROWS = Table("Replacements", (), ())


class SwapDialog(QDialog):
    """Lists a form's items beside the best replacements of the chosen one. Each swap is made at once, and undoes."""

    def __init__(
        self, parent: QWidget, document: Document, assembly: Assembly, result: Result[AssemblyDetails]
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Swap Items")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        offer_manual(self, "assembling-forms.md")
        self._document, self._assembly, self._forms = document, assembly, forms_in(result)
        self._attributes, self._measures = result.details.attributes, measure_columns(result, SWAP_STYLE)
        self._locked = set(result.tables["items"].query("locked == 1")["id"])
        self._ranked: pd.DataFrame | None = None
        self._latest = Latest(self)
        self.form = Choice("Form", options=enumerate(form_names(document.test, result)))
        self.items, self.candidates, self.effect = _row_list(), _row_list(), label()
        self.swap_button = button("&Swap", self.swap, "Put the chosen replacement in place of the item", "primary")
        self._lay_out()
        self.form.entered.connect(self._show_items)
        self.items.selectionModel().selectionChanged.connect(self._rank)
        self.candidates.selectionModel().selectionChanged.connect(self._show_effect)
        self.candidates.doubleClicked.connect(self.swap)
        self._show_items()
        self.items.setFocus()

    def swap(self) -> None:
        """Make the chosen swap, as one undo step."""
        if self._ranked is None or (place := _chosen_row(self.candidates)) is None:
            return
        document, number, new = self._document, self.form.value(), self._ranked.iloc[place + 1]
        with explaining_refusal(self):
            document.edit("swap item", with_swap(document.project, self._assembly, self._forms, number, new["form"]))
            self._forms = (*self._forms[:number], new["form"], *self._forms[number + 1 :])
            self._show_items(new["form"].index(new["id"]))

    def _lay_out(self) -> None:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(self.swap_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        self.swap_button.setDefault(True)
        self.form.setMinimumContentsLength(16)
        self.effect.setMinimumHeight(2 * self.fontMetrics().height())
        lists = QGridLayout()
        lists.setHorizontalSpacing(16)
        lists.addWidget(row(label("Items of", "heading", wrap=False), self.form, stretch=True), 0, 0)
        lists.addWidget(label("Replacements that keep every rule, best first", "heading", wrap=False), 0, 1)
        for column, (grid, stretch) in enumerate(((self.items, 4), (self.candidates, 6))):
            holder = QWidget()  # whose width the grid fits its columns to
            inside = QVBoxLayout(holder)
            inside.setContentsMargins(0, 0, 0, 0)
            inside.addWidget(grid)
            inside.addStretch()
            lists.addWidget(holder, 1, column)
            lists.setColumnStretch(column, stretch)
        layout = QVBoxLayout(self)
        layout.addLayout(lists, 1)
        layout.addWidget(self.effect)
        layout.addWidget(buttons)
        size_to_fit(self, 1240, 560)

    def _show_items(self, place: int = 0) -> None:
        ids = self._forms[self.form.value()]
        self.items.put(items_table(self._document.test.bank, ids, self._attributes), SWAP_STYLE)
        self.items.selectRow(place)

    def _rank(self) -> None:
        """Find the replacements of the chosen item, on a worker."""
        self._latest.forget()
        self._ranked = None
        self.candidates.put(_NO_ROWS, SWAP_STYLE)
        self.candidates.hide()
        self.swap_button.setEnabled(False)
        if (place := _chosen_row(self.items)) is None:
            self.effect.setText("Choose an item to replace.")
        elif (leaving := self._forms[self.form.value()][place]) in self._locked:
            self.effect.setText(f"{leaving} is locked in, or the blueprint requires it.")
        else:
            self.effect.setText("Ranking the replacements…")
            inputs = partial(ASSEMBLIES.inputs, self._assembly, self._document.project)
            forms, number = self._forms, self.form.value()
            self._latest.submit(
                lambda progress: replacements(inputs(), forms, number, leaving, progress),
                self._show_ranked,
                self.effect.setText,
            )

    def _show_ranked(self, ranked: pd.DataFrame) -> None:
        self._ranked = ranked
        if len(ranked) == 1:
            self.effect.setText(f"No other item can take the place of {ranked['id'][0]} and keep every rule.")
            return
        table = replacements_table(self._document.test.bank, ranked, self._attributes, self._measures)
        self.candidates.put(table, SWAP_STYLE)
        self.candidates.show()
        self.candidates.selectRow(0)

    def _show_effect(self) -> None:
        place = _chosen_row(self.candidates)
        self.swap_button.setEnabled(place is not None)
        if self._ranked is not None and place is not None:
            self.effect.setText(swap_effect(self._ranked, place + 1, self._measures, screen_numbers(SWAP_STYLE)))


def _row_list() -> TableGrid:
    """Make a table in which one whole row is chosen."""
    grid = TableGrid()
    grid.setSelectionBehavior(TableGrid.SelectionBehavior.SelectRows)
    grid.setSelectionMode(TableGrid.SelectionMode.SingleSelection)
    grid.limit_rows(_ROWS)
    return grid


def _chosen_row(grid: TableGrid) -> int | None:
    return next((index.row() for index in grid.selectedIndexes()), None)
