"""The menus and keyboard shortcuts of the bank editor."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from engine.project.editing.bank_edits import with_attribute, without_unused_attribute
from engine.project.editing.sheet import SheetColumn
from engine.project.editing.sheet_view import find_cell, sorted_rows
from engine.project.editing.weights import with_weights_from
from ui import dialogs
from ui.bank.editor import BankEditor
from ui.bank.forms import FormList
from ui.bank.linking import LinkingDialog
from ui.bank.model import cell_text
from ui.widgets.basics import add_action, explaining_refusal, menu_text
from ui.worker import wait_for

_Key = QKeySequence.StandardKey
_MOST_FILTER_VALUES = 30


class BankCommands(QMenu):
    """The menu that opens from the Edit button and on a right click.

    Its shortcuts work while the table has the focus.
    """

    def __init__(self, editor: BankEditor, forms: FormList) -> None:
        super().__init__(editor)
        self._editor = editor
        self._sought = ""
        add = self._add
        add("Cu&t", editor.cut, _Key.Cut)
        add("&Copy", editor.copy, _Key.Copy)
        add("Copy with &Headings", partial(editor.copy, headings=True), "Ctrl+Shift+C")
        add("&Paste", editor.paste, _Key.Paste)
        add("Paste as Ta&ble…", lambda: editor.table_pasted.emit(QApplication.clipboard().text()), "Ctrl+Shift+V")
        add("Fill &Down", editor.fill_down, "Ctrl+D")
        add("Cl&ear", editor.clear_cells).setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        self.addSeparator()
        add("&Add Item", editor.add_item, "Ins")
        add("D&uplicate Items", editor.duplicate_items, "Ctrl+Shift+D")
        add("De&lete Items", editor.delete_items, "Ctrl+-")
        add("Switch Items &Off", partial(editor.switch, False))
        add("Switch Items O&n", partial(editor.switch, True))
        add("New Fo&rm from Selection…", forms.new)
        self.addSeparator()
        add("Sort or Change This Colu&mn…", self._open_current_column_menu, "Alt+Down")
        add("Add Attr&ibute Column…", self.name_attribute)
        add("Add &Step Column", editor.add_step_column)
        add("Add &Weight Column", editor.add_weight_column)
        add("Apply Lin&king Constants…", lambda: LinkingDialog(editor))
        self.addSeparator()
        add("&Find…", self.find_text, _Key.Find)
        add("Find Ne&xt", self.find_next, "F3")
        editor.addActions(self.actions())
        editor.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        editor.customContextMenuRequested.connect(lambda place: self.popup(editor.viewport().mapToGlobal(place)))
        editor.horizontalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        editor.horizontalHeader().customContextMenuRequested.connect(self._open_column_menu)

    def name_attribute(self, column: SheetColumn | None = None) -> None:
        """Ask for a name, and give it to this attribute column or, with None, to a new one."""
        title, editor = "Rename Column" if column else "Add Attribute Column", self._editor
        name = dialogs.ask_text(editor, title, "Name, such as Strand or Grade:", column.name if column else "")
        if name is not None:
            editor.commit(
                title.lower(),
                partial(with_attribute, editor.document.project, name=name, place=column.place if column else None),
            )
            if not column:
                editor.go_to(max(editor.currentIndex().row(), 0), len(editor.sheet.columns) - 1)

    def use_as_weights(self, column: SheetColumn) -> None:
        """Make an attribute's values the items' weights."""
        editor = self._editor
        editor.commit("use as weights", partial(with_weights_from, editor.document.project, place=column.place))

    def find_text(self) -> None:
        """Ask for some text, and go to the next cell that holds it."""
        if text := (dialogs.ask_text(self._editor, "Find", "Find in the table:", self._sought) or "").strip():
            self._sought = text
            self.find_next()

    def find_next(self) -> None:
        """Go to the next cell that holds the text that was last sought."""
        sheet, current = self._editor.sheet, self._editor.currentIndex()
        if not self._sought:
            self.find_text()
            return
        find = partial(find_cell, sheet.bank.items, sheet.rows, sheet.columns, self._sought)
        after = current.row(), current.column()
        if at := wait_for(self._editor, "Finding", lambda _: find(after)):
            self._editor.go_to(*at)
        else:
            dialogs.inform(self._editor, f'"{self._sought}" is not in the rows shown.')

    def column_menu(self, number: int) -> QMenu:
        """Make the menu of the heading of the column at index `number`."""
        editor, sheet = self._editor, self._editor.sheet
        column, menu = sheet.columns[number], QMenu(editor)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        everything = range(max(len(sheet.rows), 1))
        add_action(menu, "Select Column", lambda: editor.select_block(everything, range(number, number + 1)))
        for text, order in (("Sort Ascending", (column, False)), ("Sort Descending", (column, True)), ("Unsort", None)):
            add_action(menu, text, partial(editor.arrange, editor.form, editor.query, order))
        examples = {column.of(sheet.bank.items[row]): row for row in sheet.rows}
        if len(examples) <= _MOST_FILTER_VALUES:
            values = menu.addMenu("Show Only")
            for row in sorted_rows(sheet.bank.items, list(examples.values()), column, False):
                text = cell_text(column.of(sheet.bank.items[row]))
                # A semicolon would end the condition, so such a value is looked for by its parts.
                condition = text if ";" in text else f"{column.name} = {text}"
                query = "; ".join(filter(None, (editor.query, condition)))
                add_action(
                    values, menu_text(text or "(blank)"), partial(editor.arrange, editor.form, query, editor.order)
                )
        menu.addSeparator()
        add_action(menu, "Add Attribute Column…", partial(self._run, self.name_attribute))
        if column.field == "attributes":
            add_action(menu, "Rename Column…", partial(self._run, partial(self.name_attribute, column)))
            add_action(menu, "Use as Weights", partial(self._run, partial(self.use_as_weights, column)))
            without_column = partial(without_unused_attribute, editor.document.project, place=column.place)
            delete = partial(editor.commit, "delete column", without_column)
            add_action(menu, "Delete Column", partial(self._run, delete))
        return menu

    def _open_column_menu(self, place: QPoint) -> None:
        header = self._editor.horizontalHeader()
        if (number := header.logicalIndexAt(place)) >= 0:
            self.column_menu(number).popup(header.mapToGlobal(place))

    def _open_current_column_menu(self) -> None:
        header, number = self._editor.horizontalHeader(), max(self._editor.currentIndex().column(), 0)
        self.column_menu(number).popup(
            header.mapToGlobal(QPoint(header.sectionViewportPosition(number), header.height()))
        )

    def _add(self, text: str, command: Callable[[], object], shortcut: _Key | str = "") -> QAction:
        action = add_action(self, text, partial(self._run, command), shortcut)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return action

    def _run(self, command: Callable[[], object]) -> None:
        self._editor.finish_cell()
        self._editor.setFocus()
        with explaining_refusal(self._editor):
            command()
