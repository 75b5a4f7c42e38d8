"""The views beside the table of items, which show the selected items' curves, the forms and the pool."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabBar, QVBoxLayout, QWidget

from engine.blocks.content import Block, Figure
from engine.errors import InputError, counted
from engine.irt.bank import Bank
from engine.irt.items import ItemSet
from engine.model.parts import items_of
from engine.model.test import Test
from engine.project.editing.sheet import BankChecker
from engine.report.items import MOST_CURVES, bank_summary, form_curves, item_curves, weight_summary
from engine.report.pool import attribute_counts, parameter_distributions, pool_information
from ui.bank.editor import BankEditor
from ui.bank.forms import FormList
from ui.widgets.blocks_view import BlocksView
from ui.worker import Latest

VIEWS = ("Selected items", "Forms", "Pool")
_LARGE_BANK = 5000
_PAUSE_MS = 150

Page = tuple[list[Block], str]  # with a notice to put above it


class DeferredWork(QTimer):
    """A timer that delays work on a large bank until the user pauses. A busy worker would slow the table's painting."""

    def __init__(self, editor: BankEditor, start_work: Callable[[], None]) -> None:
        super().__init__(editor, singleShot=True, interval=_PAUSE_MS)
        self._editor, self._start_work = editor, start_work
        self.timeout.connect(start_work)

    def ask(self) -> None:
        """Start the work, at once for a small bank and after a pause for a large one."""
        if len(self._editor.sheet.bank.items) > _LARGE_BANK:
            self.start()
        else:
            self._start_work()


class BankViews(QWidget):
    """The pane beside the table, with a tab for each of `VIEWS`. Its figures are calculated on a worker."""

    def __init__(self, editor: BankEditor, checker: BankChecker) -> None:
        super().__init__()
        self._editor, self._checker = editor, checker
        self._latest = Latest(self)
        self._wanted: object = None
        self._draw_soon = DeferredWork(editor, self._draw).ask
        self.bar = QTabBar(expanding=False, drawBase=False)
        self.bar.setAccessibleName("View beside the table")
        for title in VIEWS:
            self.bar.addTab(title)
        self.forms, self.output = FormList(editor), BlocksView()
        self.output.page_layout.setContentsMargins(10, 8, 6, 10)
        self.output.saved.connect(editor.document.announced)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.setSpacing(0)
        for part in (self.bar, self.forms):
            layout.addWidget(part)
        layout.addWidget(self.output, 1)
        self.bar.currentChanged.connect(lambda _: self._switched())
        self.forms.chosen.connect(lambda: self.choose("Forms"))
        editor.moved.connect(self._draw_soon)
        self.forms.hide()

    def choose(self, title: str) -> None:
        """Show the view with this title."""
        self.bar.setCurrentIndex(VIEWS.index(title))
        self._draw()

    def refresh(self) -> None:
        """Update the list of forms and the view after a change to the test."""
        self.forms.refresh()
        self._draw_soon()

    def _switched(self) -> None:
        self._latest.forget()
        self.output.scroller.verticalScrollBar().setValue(0)
        self._draw()

    def _draw(self) -> None:
        editor, view, checker = self._editor, VIEWS[self.bar.currentIndex()], self._checker
        test, form = editor.document.test, self.forms.current
        self.forms.setVisible(view == "Forms")
        if test.bank is not editor.sheet.bank or (form is not None and form not in test.forms):
            return  # a refresh is still to come
        job: partial[Page]
        if view == "Selected items":
            rows = editor.selected_rows() or editor.sheet.rows[-1:]  # on the blank row, the item just typed
            job = partial(_selection, test.bank, rows, checker)
        else:
            job = partial(_forms, test, form) if view == "Forms" else partial(_pool, test, editor.sheet.rows, checker)
        if (view, job.args) != self._wanted:
            self._wanted = view, job.args
            self._latest.submit(lambda _: job(), self._show, self.output.show_hint)

    def _show(self, page: Page) -> None:
        self.output.show_blocks(page[0])
        self.output.warn(page[1])


def _one_figure_per_panel(figure: Figure) -> list[Block]:
    """Split a figure into one figure for each panel, which suits a narrow pane."""
    panels = [panel for row in figure.panels for panel in row]
    return [Figure(panel.title, [[replace(panel, title="")]], figure.description) for panel in panels]


def _left_out(count: int) -> str:
    return f"This leaves out {counted(count, 'item')} with a marked cell." if count else ""


def _selection(bank: Bank, rows: Sequence[int], checker: BankChecker) -> Page:
    if not rows:
        raise InputError("Select items in the table to see their curves.")
    # A few items need not wait for the whole bank's check.
    faulty = (
        {row for row in rows if bank.items[row].problems()} if len(rows) < _LARGE_BANK else set(checker.faulty(bank))
    )
    sound = [bank.items[row] for row in rows if row not in faulty]
    if not sound:
        raise InputError("The curves appear when the marked cells are filled in or corrected.")
    items = ItemSet(sound)
    few = len(items) <= MOST_CURVES
    figure = item_curves(items) if few else form_curves([(f"The {len(items):,} selected items together", items)])
    return _one_figure_per_panel(figure), _left_out(len(rows) - len(sound))


def _forms(test: Test, chosen: str | None) -> Page:
    if chosen is None:
        raise InputError(
            "A form is a named set of items, such as this year's test. Select its items and press New Form."
        )
    forms, problems = [], []
    for name in [chosen, *(name for name in test.forms if name != chosen)][:MOST_CURVES]:
        try:
            forms.append((name, items_of(test, name)))
        except InputError as error:
            problems.append(str(error))
    if not forms:
        return [], "\n".join(problems)
    order = list(test.forms)
    curves = _one_figure_per_panel(form_curves(sorted(forms, key=lambda form: order.index(form[0]))))
    return [*curves, replace(bank_summary(forms[0][1]), title=f"Items of {forms[0][0]}")], "\n".join(problems)


def _pool(test: Test, rows: Sequence[int], checker: BankChecker) -> Page:
    bank, faulty = test.bank, set(checker.faulty(test.bank))
    active = [row for row in rows if bank.items[row].active]
    sound = [bank.items[row] for row in active if row not in faulty]
    if not sound:
        raise InputError("The pool view needs an item that is switched on and has no marked cell.")
    items = ItemSet(sound)
    blocks: list[Block] = [pool_information(test, items), bank_summary(items), parameter_distributions(items)]
    if items.weighted:
        blocks.append(weight_summary(items))
    part = f"For the {counted(len(rows), 'item')} shown in the table. " if len(rows) < len(bank.items) else ""
    return [*blocks, *attribute_counts(sound, bank.attribute_names)], part + _left_out(len(active) - len(sound))
