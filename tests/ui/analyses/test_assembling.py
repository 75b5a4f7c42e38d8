"""Assembling forms in the window."""

import pytest
from PySide6.QtWidgets import QApplication

from engine.analyses.assembly.kind import ASSEMBLIES
from engine.analyses.assembly.view import forms_in
from engine.report.compose import compose
from tests.blocks import tables_in
from tests.students import make, mixed_form

PAGE = "Assemble forms"


@pytest.fixture
def page(user):
    user.open_example("act-like")
    page = user.tab(PAGE)
    user.type(page.forms.items, "12")
    user.type(page.search.rounds, "12")
    user.choose(page.target.goal, "curve")
    user.paste(page.target.points, 0, 0, "theta\tinformation\n-1\t1.5\n0\t3\n1\t3")
    return page


def current(user):
    document = user.document
    return document.results.current(document.project, document.analyses(ASSEMBLIES)[0])


def test_forms_are_assembled_kept_swapped_undone_saved_and_reported(user, page, tmp_path):
    user.type(page.forms.forms, "2")
    user.paste(page.locked.ids, 0, 0, "I001")
    assert not page.keep_button.isEnabled()
    user.click(page.run_button)
    first = forms_in(current(user))
    assert "2 forms of 12 items were assembled, and share no items besides" in user.text(page)
    user.click(page.keep_button)
    assert tuple(user.document.test.forms.values())[1:] == first
    assert not page.keep_button.isEnabled()

    user.click(page.swap_button)
    dialog, steps = QApplication.activeModalWidget(), user.document.undo_stack.count()
    assert (dialog.effect.text(), dialog.swap_button.isEnabled()) == (
        "I001 is locked in, or the blueprint requires it.",
        False,
    )
    user.choose(dialog.form, 1)
    dialog.items.selectRow(3)
    user.settle()
    dialog.candidates.selectRow(2)
    new, *_, accuracy, _ = dialog.candidates.table.rows[2]
    assert f"With {new} in place of {first[1][3]}, accuracy goes from" in dialog.effect.text()
    user.click(dialog.swap_button)
    dialog.close()
    swapped = user.document.test.forms["New form B"]
    assert set(swapped) ^ set(first[1]) == {new, first[1][3]}
    assert user.shown(page, "Assembled forms").rows[1][-2] == accuracy
    assert user.document.undo_stack.count() == steps + 1

    for step, forms in ((user.document.undo_stack.undo, first), (user.document.undo_stack.redo, (first[0], swapped))):
        step()
        user.settle()
        assert forms_in(current(user)) == forms == tuple(user.document.test.forms.values())[1:]
    user.save_and_reopen(tmp_path / "forms.cutline")
    assert tuple(row[1] for row in user.shown(user.tab(PAGE), "Items of New form B").rows) == swapped
    project = user.document.project
    report = compose(project.edited(analyses=tuple(user.document.analyses(ASSEMBLIES))), user.document.results)
    listed = next(table for table in tables_in(report.sections) if table.title == "Items of New form B")
    assert tuple(row[1] for row in listed.rows) == swapped


def test_the_curves_show_while_it_runs_and_stop_keeps_the_best_so_far(user, page, qtbot):
    user.type(page.search.rounds, "1000000")
    assert not page.stop_button.isEnabled()
    user.click(page.run_button, settle=False)
    qtbot.waitUntil(lambda: "Searching for 1 form" in user.text(page), timeout=60_000)
    assert [series.name for series in user.shown(page, "Curves").legend] == ["Target", "New form A"]
    seen = user.shown(page, "Assembled forms").rows[0][3]
    user.click(page.stop_button)
    assert current(user).details.ending == "stopped"
    assert user.shown(page, "Assembled forms").rows[0][3] <= seen
    assert (page.stop_button.isEnabled(), page.keep_button.isEnabled(), user.document.modified) == (False, True, True)


def test_cancel_keeps_nothing_and_an_impossible_request_is_explained(user, page):
    user.type(page.search.rounds, "1000000")
    user.click(page.run_button, settle=False)
    user.document.background.job.progress.cancel()
    user.settle()
    assert user.text(page).startswith("Press Run.")
    user.type(page.forms.items, "200")
    user.type(page.forms.forms, "3")
    user.click(page.run_button)
    assert "420 items in use are too few for 3 forms that share no items" in user.told.pop()


def test_a_new_request_gives_up_swaps_and_outdated_forms_cannot_be_kept(user, page):
    user.click(page.run_button)
    user.click(page.swap_button)
    dialog = QApplication.activeModalWidget()
    user.click(dialog.swap_button)
    dialog.close()
    swapped = forms_in(current(user))
    user.type(page.search.seconds, "30")
    assert (current(user).details.ending, forms_in(current(user))) == ("chosen", swapped)
    user.type(page.forms.items, "13")
    assert "out of date" in page.output.notice.text()
    assert (page.problem, page.swap_button.isEnabled(), page.keep_button.isEnabled()) == ("", False, False)


def test_keeping_a_pools_first_form_says_what_now_goes_by_it(user):
    user.document.edit("add test", make(mixed_form(count=130)))
    page = user.tab(PAGE)
    user.type(page.search.rounds, "2")
    user.click(page.run_button)
    user.click(page.keep_button)
    assert 'now go by "New form A"' in user.window.statusBar().currentMessage()
