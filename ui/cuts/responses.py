"""Importing a file of responses, and asking for its layout."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engine.errors import InputError, counted
from engine.importing.document import MAX_BYTES, InputFile
from engine.importing.response_layout import ItemFinder, ResponseLayout, items_in_order, outline_responses
from engine.importing.responses import read_responses
from engine.importing.students import outline
from engine.importing.table import chosen_sheet
from engine.irt.bank import Bank
from engine.irt.population import StudentPopulation
from engine.irt.responses import Responses
from engine.model.analysis import Analysis
from engine.model.group_codes import is_usual_group
from engine.model.groups import column_key
from engine.model.test import Test
from ui import dialogs
from ui.document import Document
from ui.help import offer_manual
from ui.table_files import ask_table
from ui.widgets.basics import explaining_refusal, label
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import Choice, CountField, TextField
from ui.widgets.tick_list import TickList
from ui.worker import wait_for

_TITLE = "Import Responses"
_SHAPES = [
    ("wide", "A column for each item"),
    ("long", "A row for each response"),
    ("strings", "Run together in one column"),
    ("fixed", "Fixed width"),
]
_SAMPLE_LINES = 4
_SAMPLE_CHARACTERS = 5000


def import_responses(
    parent: QWidget,
    bank: Bank,
    keep: Callable[[Responses], object],
    *,
    form: Sequence[str] | None = None,
    groups_for: Test | None = None,
) -> None:
    """Ask for a file, and give its responses to `keep`. Its other columns can be groups for a test."""
    if file := ask_table(parent, _TITLE, MAX_BYTES, test=groups_for.name if groups_for else ""):
        with explaining_refusal(parent, "Nothing was imported."):
            ResponsesDialog(parent, file, bank, keep, form, groups_for).start()


def import_for_analysis(
    parent: QWidget, document: Document, form: str | None, using: Callable[[str, Responses], Analysis]
) -> None:
    """Ask for responses to a `form` of the selected test, and add them to it as one undo step.

    `using` is given their name in the test and the responses, and returns the analysis that uses them.
    """
    test = document.test

    def keep(responses: Responses) -> None:
        edited, name = test.with_responses(responses)
        document.edit("import responses", document.project.with_test(edited).with_analysis(using(name, responses)))

    import_responses(parent, test.bank, keep, form=test.forms.get(form or ""), groups_for=test)


class LayoutDialog(EditDialog):
    """A dialog that shows the layout that was `found` in a `file` of responses, and asks for whatever is left open.

    Subclasses add their own rows, call `arrange`, and supply `apply`. `manual` is the page that F1 opens. The file's
    other columns are offered as `groups` if there is a test that they are for.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        manual: str,
        file: InputFile,
        bank: Bank,
        form: Sequence[str] | None,
        groups_for: Test | None,
    ) -> None:
        found = outline_responses(file, chosen_sheet(file, None), bank, form, ResponseLayout())
        super().__init__(parent, title, "Import")
        offer_manual(self, manual)
        self.file, self.bank, self.item_ids, self.found = file, bank, form, found
        self.shape = Choice("Layout of the file", "How the file holds each student's responses")
        self.shape.offer(option for option in _SHAPES if file.is_text or option[0] != "fixed")
        self.shape.put(found.shape)
        headings = [(None, "Choose…"), *((name, name) for name in found.headings)]
        self.student = Choice("Student column", "It brings a student's rows together, and is not kept", headings)
        self.item = Choice("Item column", "Items' ids, as in the bank. Rows of other items are left out.", headings)
        self.score = Choice("Score column", "The points earned on the item, not the option that was chosen", headings)
        self.column = Choice("Column of responses", "A character for each item, such as 10110", headings)
        self.first = CountField("The first character", "Where the responses start. A line's first character is 1.")
        self.each = CountField("The number of characters for each item", "Usually 1")
        self.no_response = TextField("Codes for no response", "Such as 9. Separate several with commas.", "only blanks")
        self._columns = {"student": self.student, "item": self.item, "score": self.score, "column": self.column}
        for part, field in self._columns.items():
            field.put(getattr(found.layout, part))
        self.first.put(found.layout.start)
        self.each.put(1)
        self._sample = _sample_view(file)
        count, whose = len(items_in_order(bank, form)), "bank's" if form is None else "form's"
        self._order = label(f"The responses must be to the {whose} {counted(count, 'item')}, in that order.")

        self.form.addRow(label(file.name, "heading"))
        self.form.addRow("Layout", self.shape)
        self.form.addRow(self._sample)
        self.form.addRow(self._order)
        rows = {"Student": self.student, "Item": self.item, "Score": self.score, "Responses": self.column}
        for text, widget in (*rows.items(), ("Start at character", self.first), ("Characters per item", self.each)):
            self.form.addRow(text, widget)
        self.form.addRow("No response", self.no_response)
        self._group_columns = _group_columns(file, bank) if groups_for else []
        self.groups = TickList("Group columns", "Results are given for each value of each ticked column")
        self.groups.offer([(name, name) for name in self._group_columns], _ticked(self._group_columns, groups_for))
        self.form.addRow("Groups", self.groups)
        for field in (self.shape, *self._columns.values()):
            field.entered.connect(self.arrange)

    def arrange(self) -> None:
        """Show the rows that the chosen layout calls for."""
        shape = self.shape.value()
        for field in self._columns.values():
            self.form.setRowVisible(field, field in self.layout_columns().values())
        for widget in (self._sample, self.first):
            self.form.setRowVisible(widget, shape == "fixed")
        for shown in (self._order, self.each):
            self.form.setRowVisible(shown, shape in ("strings", "fixed"))
        in_use = self.columns_in_use()
        offered = [] if shape == "fixed" else [name for name in self._group_columns if name not in in_use]
        self.groups.offer([(name, name) for name in offered], self.groups.value())
        self.form.setRowVisible(self.groups, bool(offered))
        if self.isVisible():
            self.resize(self.width(), self.sizeHint().height())

    def columns_in_use(self) -> list[str | None]:
        """List the file's headings that have been given a purpose, and so cannot be groups."""
        return [field.value() for field in self.layout_columns().values()]

    def layout_columns(self) -> dict[str, Choice]:
        """Give the choices of columns that the chosen layout calls for, by their names in ResponseLayout."""
        parts = {"long": ("student", "item", "score"), "strings": ("column",)}.get(self.shape.value(), ())
        return {part: self._columns[part] for part in parts}

    def stated_layout(self) -> ResponseLayout:
        """Give the layout as the fields have it. Raises InputError."""
        shape, stated = self.shape.value(), {}
        for part, field in self.layout_columns().items():
            if field.value() is None:
                raise InputError(f"Choose the {field.accessibleName().lower()}.")
            stated[part] = field.value()
        if shape == "fixed":
            stated["start"] = self.first.value()
        if shape in ("strings", "fixed"):
            stated["width"] = self.each.value()
        return ResponseLayout.checked(no_response=self.no_response.value().replace(",", " ").split(), **stated)


class ResponsesDialog(LayoutDialog):
    """The dialog that imports a response file, with any of its other columns as groups."""

    def __init__(
        self,
        parent: QWidget,
        file: InputFile,
        bank: Bank,
        keep: Callable[[Responses], object],
        form: Sequence[str] | None,
        groups_for: Test | None,
    ) -> None:
        super().__init__(parent, _TITLE, "student-files.md", file, bank, form, groups_for)
        self._keep = keep
        kept = "the item scores and the ticked groups" if self._group_columns else "the item scores"
        self.form.addRow(label(f"Only {kept} are kept. Names and ids never are.", "muted"))
        self.arrange()

    def start(self) -> None:
        """Open the dialog. A wide file with no groups to choose is imported at once, unless that fails."""
        if self.found.shape == "wide" and not self.groups.count():
            self.accept()
            if self.message.text():
                self.open()
            else:
                self.deleteLater()
        else:
            self.open()

    def apply(self) -> None:
        shape, layout = self.shape.value(), self.stated_layout()
        file, bank, form, groups = self.file, self.bank, self.item_ids, self.groups.value()
        responses = wait_for(
            self if self.isVisible() else self.parentWidget() or self,
            f"Reading {file.name}",
            lambda _: read_responses(file, bank, form=form, groups=groups, layout=layout),
        )
        self._keep(responses)
        if shape != "wide" and responses.source:
            read = f"{counted(responses.count, 'student')} and {counted(len(responses.item_ids), 'item')}"
            dialogs.inform(self, f"Imported the responses of {read}.", f"{responses.source.reading}.")


def _ticked(columns: Sequence[str], test: Test | None) -> list[str]:
    """Choose the groups to start with: the student file's, whose hidden groups stay hidden, or else the usual ones."""
    if test and isinstance(test.population, StudentPopulation) and (own := test.population.students.groups):
        keys = {column_key(each.name) for each in own}
        return [name for name in columns if column_key(name) in keys]
    return list(filter(is_usual_group, columns))


def _group_columns(file: InputFile, bank: Bank) -> list[str]:
    find_item = ItemFinder(bank)
    with suppress(InputError):  # a matrix with no headings has no groups
        return [name for name in outline(file).groups if not find_item(name)]
    return []


def _sample_view(file: InputFile) -> QPlainTextEdit:
    """Make a view of the file's first lines, under two rows of digits that number their characters."""
    lines = [line[:_SAMPLE_CHARACTERS] for line in file.head[:_SAMPLE_LINES]]
    tens = range(10, max(map(len, lines), default=0) + 10, 10)
    view = QPlainTextEdit("\n".join(["".join(f"{ten:>10}" for ten in tens), "1234567890" * len(tens), *lines]))
    view.setAccessibleName("The first lines of the file")
    view.setReadOnly(True)
    view.setTabChangesFocus(True)
    view.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    view.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    view.setFixedHeight((_SAMPLE_LINES + 4) * view.fontMetrics().lineSpacing())
    return view
