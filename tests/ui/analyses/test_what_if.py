"""What if the cut were here? Through the window."""

import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.progress import Progress
from engine.project.files.archive import save_project
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from resources import ROOT
from ui.analyses.classification.what_if.page import COMPARE, MOVE

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key
SCORES = pd.read_csv(ROOT / "examples" / "groups" / "reading-students.csv").dropna(subset="scale_score")


def open_page(user):
    page = user.tab("Explore").pages.show_tab("What if the cut were here?")
    user.settle()
    user.window.grab()  # lays the plot out
    return page


@pytest.fixture
def page(user):
    user.open_example("groups")
    user.document.select(user.document.project.tests[1])
    return open_page(user)


def drag(user, page, start, *path, release=True):
    points = [QPoint(round(page.handles.x_of(value)), 80) for value in (start, *path)]
    QTest.mousePress(page.handles, LEFT, pos=points[0])
    for point in points[1:]:
        QTest.mouseMove(page.handles, point)
        user.settle()
    if release:
        QTest.mouseRelease(page.handles, LEFT, pos=points[-1])
        user.settle()


def test_figures_follow_the_mouse_and_a_drag_is_one_undo_step(user, page):
    document, before = user.document, user.document.test
    drag(user, page, 500, 505, 512, 520, release=False)
    rows = {row[0]: row[1:] for row in user.shown(page, "In each level, by group").rows}
    learners = SCORES[SCORES.english_learner == "Yes"].scale_score
    assert rows["English learners"][1] == pytest.approx(learners.between(465, 519).mean())
    assert set(rows["Program: Homebound"]) == {"*"}
    assert document.undo_stack.count() == 0

    QTest.mouseRelease(page.handles, LEFT)
    user.settle()
    assert document.undo_stack.count() == 1
    assert document.test.trial_cuts.values == (465, 520, 545)
    assert document.test.cuts == before.cuts
    assert "still uses 465, 500, 545" in page.trial.state.text()
    document.undo_stack.undo()
    user.settle()
    assert document.test == before
    assert user.shown(page, "At each cut").rows[1][1] == page.handles.cuts.values[1] == 500


def test_a_cut_stops_at_its_neighbour_and_escape_puts_it_back(user, page):
    drag(user, page, 500, 600, release=False)
    assert page.handles.cuts.values == (465, 544, 545)
    QTest.keyClick(page.handles, Key.Key_Escape)
    QTest.mouseRelease(page.handles, LEFT)
    user.settle()
    assert user.document.undo_stack.count() == 0
    assert user.shown(page, "At each cut").rows[1][1] == 500
    assert page.trial.grid.value()[2] == ["Proficient", "500"]


def test_the_keyboard_moves_cuts_and_a_held_key_is_one_step(user, page):
    QTest.keyClick(page.handles, Key.Key_Up)
    QTest.keyClick(page.handles, Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease) * 3:
        QApplication.sendEvent(page.handles, QKeyEvent(kind, Key.Key_Right, Qt.KeyboardModifier.NoModifier, "", True))
    QTest.keyRelease(page.handles, Key.Key_Right)
    user.settle()
    assert user.document.test.trial_cuts.values == (465, 493, 545)
    assert user.document.undo_stack.count() == 2


def test_sets_are_kept_compared_renamed_adopted_deleted_and_saved(user, page, tmp_path):
    user.paste(page.trial.grid, 1, 1, "460\n510\n550")
    assert page.handles.cuts.values == (460, 510, 550)
    user.answer("ask_text", "Round 1", "<b>Final</b>")
    user.click(page.sets.keep)
    user.click(page.sets.sems)
    rows = user.shown(page, "Sets of cuts and").rows
    assert [row[0] for row in rows] == ["The test's cuts", "Round 1", "Round 1 −1 SEM", "Round 1 +1 SEM"]
    assert rows[1][-1] == pytest.approx((SCORES.scale_score >= 550).mean())
    assert rows[2][2] < 510 < rows[3][2]
    assert len(user.shown(page, "Sets of cuts compared").panels[0][0].series) == 4

    page.sets.delete()
    page.sets.list.setCurrentRow(0)
    page.sets.rename()
    user.click(page.sets.use)
    assert user.document.test.cuts.values == (460, 510, 550)
    assert user.document.test.cuts.levels[0] == "Below Basic"
    page.sets.list.setCurrentRow(1)
    user.click(page.sets.try_out)
    assert page.views.tabText(page.views.currentIndex()) == MOVE
    assert list(page.handles.cuts.values) == rows[2][1:4]

    before = user.document.project
    user.save_and_reopen(tmp_path / "panel.cutline")
    assert user.document.project == before
    assert [each.name for each in before.tests[1].cut_sets] == ["<b>Final</b>", "Round 1 −1 SEM"]


def test_a_copy_for_sharing_still_compares_its_sets(user, page, tmp_path):
    user.click(page.sets.sems)
    rows = user.shown(page, "Sets of cuts and").published.rows
    bring_up_to_date(user.document.project, user.document.results, Progress())
    save_project(tmp_path / "shared.cutline", *shareable(user.document.project, user.document.results))
    user.start()
    user.window.files.open(tmp_path / "shared.cutline")
    user.document.select(user.document.project.tests[1])
    page = open_page(user)
    assert "without its student rows" in user.text(page)
    page.show_view(COMPARE)
    user.settle()
    assert user.shown(page, "Sets of cuts and").rows == [pytest.approx(row) for row in rows]
    assert not page.sets.keep.isEnabled()


def test_an_empty_page_leads_to_the_cut_scores(user):
    user.window.files.new()
    page = open_page(user)
    assert "Enter the test's cuts" in user.text(page)
    user.click(page.go)
    tabs = user.window.workspace.tabs
    assert tabs.tabText(tabs.currentIndex()) == "Cut Scores"
