import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from engine.analyses.results import Results
from engine.analyses.scenario.kind import SCENARIOS
from engine.blocks.content import NumberStyle
from engine.project.files.sharing import shareable
from tests.projects import finished
from tests.scenarios import with_scenario
from tests.unlike_tests import unlike_tests
from ui.widgets.figure_view import FigureBlock
from ui.widgets.table_view import copy_table

TITLE = "What if, across tests?"


@pytest.fixture
def page(user):
    user.document.replace(unlike_tests(), Results(), None, "Unlike")
    return user.tab(TITLE)


def kept(user):
    return user.document.analyses(SCENARIOS)


def lengths(user, page):
    return [series.y.tolist() for series in user.shown(page, "Percent").panels[0][1].series]


def test_a_drag_moves_the_chart_and_is_one_step_to_undo(user, page):
    slider, start, steps = page.moving.slider, lengths(user, page), user.document.undo_stack.count()
    slider.setSliderDown(True)
    for value in (-5, -10, -20):
        slider.setValue(value)
        user.settle()
    during = lengths(user, page)
    assert (len(page.output.blocks), kept(user), page.moving.amount.text()) == (1, [], "-1")
    assert during != start
    slider.setSliderDown(False)
    user.settle()
    assert (kept(user)[0].amount, user.document.undo_stack.count()) == (-1, steps + 1)
    assert lengths(user, page) == [pytest.approx(each) for each in during]
    assert "lowers the score needed" in user.text(page)
    user.document.undo_stack.undo()
    user.settle()
    assert (kept(user), slider.value(), lengths(user, page)) == ([], 0, start)


def test_an_undo_ends_a_drag_and_stands(user, page, qtbot):
    user.choose(page.moving.by, "percent")
    user.choose(page.moving.by, "sems")
    slider, middle = page.moving.slider, page.moving.slider.rect().center()
    qtbot.mousePress(slider, Qt.MouseButton.LeftButton, pos=middle)
    qtbot.mouseMove(slider, middle - QPoint(30, 0))
    assert slider.value() < 0
    user.document.undo_stack.undo()
    qtbot.mouseMove(slider, middle - QPoint(60, 0))
    qtbot.mouseRelease(slider, Qt.MouseButton.LeftButton)
    user.settle()
    assert (kept(user)[0].by, kept(user)[0].amount, page.moving.amount.text()) == ("percent", 50, "50")
    assert user.document.undo_stack.canRedo()


def test_it_is_set_by_keys_and_ticks_and_kept_under_a_name(user, page, tmp_path):
    user.choose(page.moving.by, "points")
    assert "A point is not the same" in user.text(page)
    for row in (1, 2, 3):
        page.tests.tests.item(row).setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    user.qtbot.keyClick(page.moving.slider, Qt.Key.Key_Left)
    user.type(page.moving.name, "One <b>lower")
    rows = user.shown(page, "Students who change level, by test").rows
    assert [row[:3] for row in rows] == [["Mathematics", 13, 12], ["Writing", 13, 12], ["All tests", None, None]]
    user.save_and_reopen(tmp_path / "board.cutline")
    page = user.tab(TITLE)
    assert (page.moving.name.text(), page.moving.slider.value()) == ("One <b>lower", -1)
    assert user.shown(page, "Students who change level, by test").rows == rows


def test_a_wrong_target_is_not_applied(user, page):
    user.choose(page.moving.by, "percent")
    user.type(page.moving.amount, "150")
    assert "from 1 to 99" in page.problem
    assert kept(user)[0].amount == 50


def test_one_subject_is_ticked_from_the_menu(user):
    user.open_example("state")
    page = user.tab(TITLE)
    next(each for each in page.tests.menu.actions() if each.text() == "Only ELA").trigger()
    user.settle()
    assert list(user.shown(page, "Percent").panels[0][0].rows) == [f"Grade {grade} ELA" for grade in range(3, 9)]


def test_the_two_panels_have_bars_of_one_length_and_what_is_copied_has_ranges(user, page):
    user.type(page.moving.amount, "-1")
    figure = page.output.findChild(FigureBlock)
    user.qtbot.waitUntil(lambda: figure.plots[0][0].vb.width() == pytest.approx(figure.plots[0][1].vb.width(), abs=6))
    copy_table(figure.figure.as_table().published, NumberStyle())
    assert "–" in QApplication.clipboard().text()
    figure.enlarge()
    figure.enlarged.grab()
    figure.enlarged.close()


def test_a_copy_for_sharing_shows_the_scenario_but_cannot_move_it(user):
    user.document.replace(*shareable(*finished(with_scenario(unlike_tests(), amount=1))), None, "Shared")
    page = user.tab(TITLE)
    assert "raises the score needed" in user.text(page)
    assert not page.moving.isEnabled()
