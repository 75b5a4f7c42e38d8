"""The window by keyboard alone, and in a change of colours."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QMenu

from ui import theme


def test_tab_follows_the_layout_through_fields_that_came_late(user):
    user.open_example("groups")
    tab = user.tab("Cut Scores")
    user.window.activateWindow()
    tab.population.groups.setFocus()
    reached = []
    for _ in range(2):
        user.qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Tab)
        reached.append(user.window.focusWidget())
    assert reached[:2] == [tab.picker.choice, tab.picker.add_button]


def test_a_tab_that_is_reached_by_key_takes_the_focus_and_f6_goes_round_its_panes(user):
    user.open_example("groups")
    window = user.window
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)
    user.qtbot.keyClick(window, Qt.Key.Key_3, Qt.KeyboardModifier.ControlModifier)
    assert user.tab("CAT Simulation").isAncestorOf(window.focusWidget())
    user.qtbot.keyClick(window, Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    tab, reached = user.tab("Cut Scores"), []
    for _ in range(5):
        reached.append(window.focusWidget())
        user.qtbot.keyClick(window, Qt.Key.Key_F6)
    assert reached == [tab.scale.kind, tab.pages, window.tests.list, window.workspace.tabs.tabBar(), tab.scale.kind]


def test_enter_presses_a_button(user):
    user.window.files.new()
    user.qtbot.keyClick(user.tab("Item Bank").by_hand, Qt.Key.Key_Return)
    assert len(user.document.test.bank.items) == 1


def test_a_cut_typed_beside_the_lowest_level_starts_the_next(user, qtlog):
    user.window.files.new()
    grid = user.tab("Cut Scores").cuts.grid
    grid.setCurrentCell(0, 1)
    user.qtbot.keyClick(grid, Qt.Key.Key_1)
    user.qtbot.keyClick(grid.focusWidget(), Qt.Key.Key_Return)
    assert (user.document.test.cuts.values, grid.currentRow()) == ((1,), 2)
    user.qtbot.wait(1)
    user.settle()
    assert not [record.message for record in qtlog.records if "commitData" in record.message]


def test_tab_leaves_a_grid_from_its_blank_row(user):
    user.window.files.new()
    tab = user.tab("Cut Scores")
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    tab.cuts.grid.setFocus()
    tab.cuts.grid.setCurrentCell(1, 1)
    for key in (Qt.Key.Key_1, Qt.Key.Key_Tab, Qt.Key.Key_Tab):
        user.qtbot.keyClick(user.window.focusWidget(), key)
        user.settle()
    assert (user.document.test.cuts.values, user.window.focusWidget()) == ((1,), tab.population.import_button)


def test_a_dialog_starts_on_its_first_field(user):
    user.window.files.new()
    user.window.commands.import_cuts()
    dialog = QApplication.activeModalWidget()
    focused = dialog.focusWidget()
    dialog.reject()
    assert focused is dialog.units


def test_next_test_goes_round(user):
    user.open_example("groups")
    step = next(action for action in user.window.tests.menu.actions() if action.text() == "&Next Test")
    for expected in reversed(user.document.project.tests):
        step.trigger()
        assert user.document.test.id == expected.id
    user.settle()


def test_no_menu_has_a_mnemonic_twice(user):
    user.open_example("maryland")
    user.tab("Item Bank")
    for menu in (user.window.menuBar(), *user.window.findChildren(QMenu)):
        keys = [key.lower() for action in menu.actions() for key in re.findall(r"&(\w)", action.text())]
        assert len(keys) == len(set(keys)), [action.text() for action in menu.actions()]


def test_a_switch_to_dark_uses_the_palette_that_follows_the_signal(application, qtbot):
    light = application.palette()
    try:
        application.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Dark)
        application.setPalette(QPalette(QColor("#303030"), QColor("#202020")))
        assert theme.is_dark()
        qtbot.waitUntil(lambda: theme.colour("notice_fill").name() in application.styleSheet())
    finally:
        application.setPalette(light)
        application.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Light)
        qtbot.waitUntil(lambda: theme.colour("notice_fill").name() in application.styleSheet())
