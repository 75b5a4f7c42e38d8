from PySide6.QtCore import Qt

from ui.analyses import DESIGN, PANELS
from ui.widgets.tab_order import order_tabbing


def test_the_pages_are_one_tab_stop_and_the_arrow_keys_reach_them_all(user):
    user.open_example("groups")
    tab, window = user.tab("Explore"), user.window
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)
    buttons = tab.chooser.buttons
    buttons[tab.pages.title].setFocus()
    for key, titles in ((Qt.Key.Key_Right, list(buttons)[1:]), (Qt.Key.Key_Left, list(buttons)[-2::-1])):
        for title in titles:
            user.qtbot.keyClick(window.focusWidget(), key)
            assert (tab.pages.title, order_tabbing(tab.chooser)) == (title, [buttons[title]])
            assert window.focusWidget() is buttons[title]
    user.qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Down)
    assert tab.pages.title == next(panel.title for own in PANELS.values() for panel in own if panel.subject == DESIGN)
    user.settle()


def test_a_page_that_is_shown_by_a_command_is_marked(user):
    user.open_example("groups")
    user.tab("How short can it be?")
    buttons = user.tab("Explore").chooser.buttons
    assert [title for title, button in buttons.items() if button.isChecked()] == ["How short can it be?"]
