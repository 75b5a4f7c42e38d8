"""Enter in a dialog's cell keeps what was typed at once, and leaves the dialog open."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from ui.groups.dialog import GroupsDialog


def test_a_label_is_kept_before_anything_else_can_close_its_editor(user):
    user.open_example("groups")
    dialog = GroupsDialog(user.window, user.document)
    dialog.open()
    dialog.rename.click()
    editor = dialog.tree.findChild(QLineEdit)
    editor.setText("Typed")
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    assert dialog.tree.currentItem().text(1) == "Typed"
    dialog.tree.setCurrentItem(dialog.tree.currentItem().child(0))
    QApplication.processEvents()
    assert dialog.isVisible()
    dialog.reject()
