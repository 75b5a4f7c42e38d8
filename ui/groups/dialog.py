"""The dialog in which student groups get their labels and order, and are shown or hidden."""

from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QLineEdit,
    QPushButton,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from engine.model.group_names import column_title, usual_labels
from engine.model.groups import GroupColumn, GroupValue, with_choices
from engine.settings import MAX_NAME_LENGTH
from ui import dialogs
from ui.document import Document
from ui.widgets.basics import button, label, plain_tip, row, size_to_fit
from ui.widgets.cell_delegate import CellDelegate
from ui.widgets.edit_dialog import EditDialog
from ui.widgets.fields import finish_typing

_CODE, _LABEL = 0, 1  # the tree's columns
_KEY, _USUAL = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_TICKS = {True: Qt.CheckState.Unchecked, False: Qt.CheckState.Checked}  # by whether a group is hidden


def groups_button(parent: QWidget, document: Document) -> QPushButton:
    """Make the button that opens the dialog."""
    tip = "Choose what student groups are called, their order, and which are shown, for all of the project's tests"
    return button("Group Labels…", lambda: edit_groups(parent, document), tip)


def edit_groups(parent: QWidget, document: Document) -> None:
    """Open the dialog, or say how to get some groups if the project has none."""
    finish_typing()
    if document.project.group_names().columns:
        GroupsDialog(parent, document).open()
    else:
        advice = "On the Cut Scores tab, press Import Students and tick the columns that hold groups."
        dialogs.inform(parent, "The project has no student groups yet.", advice)


class _LabelDelegate(CellDelegate):
    """Keeps a typed label within its limit."""

    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QWidget:
        editor = QLineEdit(parent, maxLength=MAX_NAME_LENGTH)
        editor.setAccessibleName("Label")
        return editor


class GroupsDialog(EditDialog):
    """A tree of the project's group columns and their values, each with a tick and the label that is printed.

    A label that is cleared goes back to the one that Cutline proposes.
    """

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Group Labels", "OK")
        self._document = document
        self.tree = QTreeWidget()
        self.tree.setAccessibleName("Student groups")
        self.tree.setHeaderLabels(["In the files", "Shown as (click to change)"])
        self.tree.setStyleSheet("QTreeWidget::item { padding: 3px 0; }")
        self.tree.setItemDelegateForColumn(_LABEL, _LabelDelegate(self.tree))
        self.tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.tree.itemClicked.connect(lambda _, column: self._rename() if column == _LABEL else None)
        self.tree.itemChanged.connect(lambda item, _: self._relabel(item.parent() or item))
        self.up = button("Move &Up", lambda: self._move(-1))
        self.down = button("Move &Down", lambda: self._move(1))
        self.rename = button("&Rename", self._rename, "Type a label for the selected row (F2)")
        QShortcut(QKeySequence("F2"), self, self._rename)
        self.form.addRow(label("These apply to every test, on screen and in reports. Untick a group to leave it out."))
        self.form.addRow(self.tree)
        self.form.addRow(row(self.rename, self.up, self.down, stretch=True))
        for column in document.project.group_names().columns:
            top = _item(self.tree.invisibleRootItem(), column.column, column)
            for each in column.values:
                _item(top, each.value, each)
            self._relabel(top)
        self.tree.expandAll()
        self.tree.setColumnWidth(_CODE, 13 * self.fontMetrics().height())
        self.tree.setCurrentItem(self._tops()[0])
        size_to_fit(self, 34 * self.fontMetrics().height(), 38 * self.fontMetrics().height())

    def apply(self) -> None:
        for editor in self.tree.findChildren(QLineEdit):  # a label may still be being typed
            if editor.isVisible():
                self.tree.commitData(editor)
        project = self._document.project
        if (columns := list(map(_column, self._tops()))) != project.group_names().columns:
            self._document.edit_project(
                "change group labels", project.edited(groups=with_choices(project.groups, columns))
            )

    def _tops(self) -> list[QTreeWidgetItem]:
        return _children(self.tree.invisibleRootItem())

    def _relabel(self, top: QTreeWidgetItem) -> None:
        """Note what has been typed in a column's rows, and fill the others with the labels that they would have."""
        with QSignalBlocker(self.tree):
            _fill(top, column_title(top.data(_CODE, _KEY)))
            usual = usual_labels(_column(top))
            for item in _children(top):
                _fill(item, usual[item.data(_CODE, _KEY)])
                item.setDisabled(top.checkState(_CODE) == _TICKS[True])

    def _rename(self) -> None:
        item = self.tree.currentItem()
        if item and not item.isDisabled() and self.tree.state() != QTreeWidget.State.EditingState:
            self.tree.editItem(item, _LABEL)

    def _move(self, step: int) -> None:
        if (item := self.tree.currentItem()) is None:
            return
        parent = item.parent() or self.tree.invisibleRootItem()
        place = parent.indexOfChild(item)
        if 0 <= place + step < parent.childCount():
            parent.takeChild(place)
            parent.insertChild(place + step, item)
            item.setExpanded(True)
            self.tree.setCurrentItem(item)


def _item(parent: QTreeWidgetItem, code: str, settings: GroupColumn | GroupValue) -> QTreeWidgetItem:
    """Add the row of a column or value. Beside its text, each cell holds its setting: the code or the typed label."""
    item = QTreeWidgetItem([code or "(blank)", settings.label])
    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
    item.setCheckState(_CODE, _TICKS[settings.hidden])
    item.setToolTip(_CODE, plain_tip(code))
    item.setData(_CODE, _KEY, code)
    font = item.font(_CODE)
    font.setBold(isinstance(settings, GroupColumn))
    for column in (_CODE, _LABEL):
        item.setFont(column, font)
    parent.addChild(item)
    return item


def _fill(item: QTreeWidgetItem, usual: str) -> None:
    """Show a row's own label, or else the `usual` one. Text other than the usual one last shown is the row's own."""
    text = " ".join(item.text(_LABEL).split())
    own = "" if text == item.data(_LABEL, _USUAL) else text
    item.setData(_LABEL, _KEY, own)
    item.setData(_LABEL, _USUAL, usual)
    item.setText(_LABEL, own or usual)


def _children(item: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return [child for k in range(item.childCount()) if (child := item.child(k))]


def _column(top: QTreeWidgetItem) -> GroupColumn:
    def choices(item: QTreeWidgetItem) -> dict[str, Any]:
        return {"label": item.data(_LABEL, _KEY) or "", "hidden": item.checkState(_CODE) == _TICKS[True]}

    values = [{"value": item.data(_CODE, _KEY), **choices(item)} for item in _children(top)]
    return GroupColumn.checked(column=top.data(_CODE, _KEY), values=values, **choices(top))
