"""The list of a test's forms, and the dialog that sets a form's name and items."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QPlainTextEdit, QVBoxLayout, QWidget

from engine.errors import counted
from engine.model.parts import ALL_ITEMS_NOTE
from engine.project.editing.bank_edits import listed_ids, with_form
from engine.project.model import Project
from engine.settings import unused_name
from ui.bank.editor import BankEditor
from ui.widgets.basics import add_action, button, explaining_refusal, label, menu_button
from ui.widgets.edit_dialog import EditDialog
from ui.worker import wait_for


class FormList(QWidget):
    """The list of the selected test's forms, with buttons to add, change and delete them."""

    chosen = Signal()

    def __init__(self, editor: BankEditor) -> None:
        super().__init__()
        self._editor, self._document = editor, editor.document
        self._names: list[str] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Forms")
        self.list.setFixedHeight(5 * self.fontMetrics().height() + 8)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(lambda _: self.chosen.emit())
        self.list.itemDoubleClicked.connect(lambda _: self.edit())
        more, menu = menu_button("More for this form")
        add_action(menu, "Add the Selected Items", lambda: self.change_members(add=True))
        add_action(menu, "Remove the Selected Items", lambda: self.change_members(add=False))
        add_action(menu, "Rename…", self.edit)
        add_action(menu, "Delete Form", self.delete)
        self._for_one = [
            button("Edit…", self.edit, "Rename the form, or change its list of items"),
            button("Show Items", self.show_items, "Show only this form's items in the table"),
            more,
        ]
        buttons = QHBoxLayout()
        buttons.addWidget(button("New Form…", self.new, "From the selected items, or from a list of ids"))
        for part in self._for_one:
            buttons.addWidget(part)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 4)
        layout.addWidget(self.list)
        layout.addLayout(buttons)

    @property
    def current(self) -> str | None:
        """The name of the selected form, or None if the test has no forms."""
        return self._names[self.list.currentRow()] if self._names else None

    def refresh(self, wanted: str | None = None) -> None:
        """List the test's forms, and select the one named `wanted` or else keep the selection."""
        forms = self._document.test.forms
        wanted, place, self._names = wanted or self.current, self.list.currentRow(), list(forms)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([f"{name}  ({counted(len(ids), 'item')})" for name, ids in forms.items()])
            self.list.setCurrentRow(
                self._names.index(wanted) if wanted in self._names else min(max(place, 0), len(forms) - 1)
            )
        self.list.setVisible(bool(forms))
        for part in self._for_one:
            part.setEnabled(bool(forms))

    def new(self) -> "FormDialog":
        """Open the dialog for a new form, starting with the selected items."""
        ids = self._selected_ids()
        name = unused_name(f"Form {len(self._names) + 1}", self._names)
        return FormDialog(self, name, ids if len(ids) > 1 else [], None)  # one cell is always selected

    def edit(self) -> "FormDialog":
        """Open the dialog for the selected form."""
        name = self.current or ""
        return FormDialog(self, name, self._document.test.forms[name], name)

    def save(self, name: str, text: str, old_name: str | None) -> None:
        """Add a form, or change the form `old_name`, from a typed list of ids. Raises InputError."""
        test, editor = self._document.test, self._editor
        showing, name = old_name is not None and editor.form == old_name, " ".join(name.split())
        project = self._document.project

        def edit(_: object) -> Project:
            known = {item.id for item in test.bank.items}.union(test.forms.get(old_name or "", ()))
            return with_form(project, test, name, listed_ids(text, known), old_name)

        self._document.edit("edit form" if old_name else "add form", wait_for(self, "Checking the ids", edit))
        if len(self._document.test.forms) > len(test.forms) + 1:
            self._document.announced.emit(ALL_ITEMS_NOTE)
        if showing:
            editor.arrange(name, editor.query, editor.order)
        self.refresh(name)
        self.chosen.emit()

    def change_members(self, *, add: bool) -> None:
        """Add the items that are selected in the table to the selected form, or remove them from it."""
        test, name, selected = self._document.test, self.current or "", dict.fromkeys(self._selected_ids())
        old = test.forms[name]
        ids = [*dict.fromkeys(old) | selected] if add else [id_ for id_ in old if id_ not in selected]
        with explaining_refusal(self):
            self._editor.need_rows()
            self._document.edit("edit form", with_form(self._document.project, test, name, ids, name))

    def show_items(self) -> None:
        """Show only the selected form's items in the table."""
        self._editor.arrange(self.current, "", None)

    def delete(self) -> None:
        """Delete the selected form, or explain what still uses it."""
        with explaining_refusal(self):
            self._document.edit(
                "delete form", self._document.project.without_form(self._document.test, self.current or "")
            )

    def _selected_ids(self) -> list[str]:
        return [self._editor.sheet.bank.items[row].id for row in self._editor.selected_rows()]


class FormDialog(EditDialog):
    """The dialog in which a form's name and item ids are typed. `old_name` is None for a new form."""

    def __init__(self, forms: FormList, name: str, ids: Sequence[str], old_name: str | None) -> None:
        super().__init__(forms, "Edit Form" if old_name else "New Form", "Save" if old_name else "Add Form")
        self._forms, self._old_name = forms, old_name
        self.name, self.ids = QLineEdit(name), QPlainTextEdit("\n".join(ids))
        self.ids.setTabChangesFocus(True)
        self.form.addRow("&Name", self.name)
        self.form.addRow("&Item ids", self.ids)
        self.form.addRow("", label("Type or paste the ids: one to a line, or with commas between them.", "muted"))
        self.name.selectAll()
        self.name.setFocus()
        self.open()

    def apply(self) -> None:
        self._forms.save(self.name.text(), self.ids.toPlainText(), self._old_name)
