"""Renaming in the Group Labels dialog. Qt warns, which fails a test, if a row that cannot be edited is asked to be."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from ui.groups.dialog import GroupsDialog


def test_rename_does_nothing_in_a_column_that_is_left_out_or_while_a_label_is_being_typed(user):
    user.open_example("groups")
    dialog = GroupsDialog(user.window, user.document)
    dialog.show()
    column = dialog.tree.topLevelItem(0)
    dialog.tree.setCurrentItem(column.child(0))
    column.setCheckState(0, Qt.CheckState.Unchecked)
    dialog.rename.click()
    assert not dialog.tree.findChildren(QLineEdit)
    dialog.tree.setCurrentItem(column)
    dialog.rename.click()
    dialog.rename.click()
    assert len(dialog.tree.findChildren(QLineEdit)) == 1
    dialog.reject()
