"""What is still being typed is entered by any command, and goes to the test that it was typed for."""

import pytest
from PySide6.QtWidgets import QApplication, QMenu


@pytest.mark.parametrize("where", ["cell", "field"])
@pytest.mark.parametrize(
    "command", ["&Add Test", "D&uplicate Test", "&Rename Test…", "D&escribe Test…", "&Next Test", "&Save", "Results"]
)
def test_a_command_first_enters_what_is_being_typed(user, tmp_path, where, command):
    user.window.files.new()
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    if where == "cell":
        editor = user.tab("Item Bank").editor
        editor.add_item()
        editor.go_to(0, 1)
    else:
        (field := user.tab("CAT Simulation").simulees.replications).setFocus()
        field.selectAll()
    for digit in "77":
        user.qtbot.keyClick(QApplication.focusWidget(), digit)
    user.answer("ask_text", "Other")
    user.answer("ask_save_path", tmp_path / "p.cutline")
    next(a for menu in user.window.findChildren(QMenu) for a in menu.actions() if a.text() == command).trigger()
    tests = user.document.project.tests
    for test in tests[: 2 if command == "D&uplicate Test" else 1]:
        assert (test.bank.items[0].id if where == "cell" else str(test.simulations[0].simulees.replications)) == "77"
    assert user.document.modified != (command == "&Save")
    user.settle()
