"""Checking conversion tables by pointing and clicking."""

import pytest

from engine.analyses.table_check.kind import TABLE_CHECKS
from engine.irt.scales import TableScale
from tests import students
from tests.vendor_tables import SCALE, altered, table, thetas

ITEMS = students.mixed_form()
RIGHT = table(thetas(ITEMS))


def written(path, rows):
    path.write_text("Raw score,Scale score\n" + "".join(f"{raw},{scale:g}\n" for raw, scale in rows))
    return path


@pytest.fixture
def page(user):
    user.document.edit("add test", students.make(ITEMS, (RIGHT[30][1],), "scale", scale=TableScale(table=RIGHT)))
    return user.tab("Conversion table")


def test_a_table_is_checked_undone_and_kept(user, page, tmp_path):
    assert "Press Run" in user.text(page)
    user.click(page.run_button)
    assert "Passed. All" in user.text(page)
    user.answer("ask_open_path", written(tmp_path / "vendor.csv", altered(RIGHT, 30, -1)))
    user.click(page.table.import_button)
    user.type(page.claim.slope, str(SCALE["slope"]))
    assert "both the slope and the intercept" in page.problem
    user.type(page.claim.intercept, str(SCALE["intercept"]))
    assert "does not follow from the items and the claimed scale (raw score 30)" in user.text(page)
    assert user.shown(page, "Raw cuts").rows[0][2:4] == [31, 30]
    user.click(page.table.own_button)
    assert "Passed. All" in user.text(page)
    user.document.undo_stack.undo()
    user.save_and_reopen(tmp_path / "checked.cutline")
    page = user.tab("Conversion table")
    assert "(raw score 30)" in user.text(page)
    assert page.table.source.text() == f"vendor.csv: {len(RIGHT)} rows"


def test_a_rule_can_be_required(user, page):
    user.type(page.claim.slope, "42.5")
    user.type(page.claim.intercept, "501.3")
    user.choose(page.rules.rounding, "down")
    assert "Needs review." in user.text(page)


def test_every_test_is_checked_in_one_step(user):
    user.open_example("state")
    before = [each for each in user.document.project.analyses if each.kind == TABLE_CHECKS.key]
    user.click(user.tab("Conversion table").every_button)
    assert all(TABLE_CHECKS.of(user.document.project, test) for test in user.document.project.tests)
    user.document.undo_stack.undo()
    assert [each for each in user.document.project.analyses if each.kind == TABLE_CHECKS.key] == before


def test_importing_a_table_that_the_items_contradict_says_so_at_once(user, page, tmp_path):
    scale = user.tab("Cut Scores").scale
    assert not scale.notice.isVisible()
    user.answer("ask_open_path", written(tmp_path / "vendor.csv", altered(RIGHT, 30, 2)))
    user.click(scale.import_button)
    assert scale.notice.isVisible()
    assert "except at raw score 30" in scale.notice.text()
    user.document.undo_stack.undo()
    user.settle()
    assert not scale.notice.isVisible()
