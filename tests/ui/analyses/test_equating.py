"""Linking two tests by pointing and clicking."""

import pytest
from PySide6.QtCore import Qt

from engine.analyses.link.kind import LINKS
from tests import state_checks, students


def untick(user, page, *ids):
    for id_ in ids:
        (item,) = page.anchors.anchors.findItems(id_, Qt.MatchFlag.MatchStartsWith)
        page.anchors.anchors.setCurrentItem(item)
        item.setCheckState(Qt.CheckState.Unchecked)
        user.settle()


def test_dropping_anchors_moves_the_link_the_cuts_and_the_levels(user, tmp_path):
    user.open_example("state/checks")
    page = user.tab("Equating")
    flagged = page.anchors.anchors.findItems("flagged", Qt.MatchFlag.MatchContains)
    assert [item.text().split()[0] for item in flagged] == list(state_checks.DRIFT)
    before = [user.shown(page, title).rows[1][1] for title in ("Raw cuts", "Students in")]
    untick(user, page, *state_checks.DRIFT)
    assert "Passed." in user.text(page)
    assert user.shown(page, "Curves of anchor").title.endswith("M5019")
    assert user.shown(page, "Linking constants").rows[0][1:3] == pytest.approx(state_checks.LINK, abs=0.03)
    assert user.shown(page, "Raw cuts").rows[1][1] == before[0] + 1
    assert user.shown(page, "Students in").rows[1][1] > before[1]
    user.document.undo_stack.undo()
    user.save_and_reopen(tmp_path / "linked.cutline")
    page = user.tab("Equating")
    assert "M5019 has drifted" in user.text(page)
    assert page.anchors.count.text() == "23 of 24 anchors used"


def test_a_link_is_set_up_compared_with_the_vendors_and_made_a_test(user):
    items = students.mixed_form()
    user.document.edit("add test", students.make(items))
    page = user.tab("Equating")
    assert "Press Add Test" in user.text(page)
    shifted = [item._replace(b=item.b - 0.5) for item in items[:20]]
    user.document.edit("add test", students.make(shifted, ()).edited(name="Next year"))
    user.settle()
    assert not page.add_button.isEnabled()
    user.click(page.run_button)
    user.choose(page.tests.method, "mean_sigma")
    user.type(page.claimed.slope, "1")
    user.type(page.claimed.intercept, "0.4")
    assert "an intercept of 0.5000, which are not the vendor's" in user.text(page)
    user.click(page.add_button)
    assert user.document.test.name == "Next year (linked)"
    assert user.document.test.bank.items[0].b == pytest.approx(items[0].b)
    assert len(user.document.analyses(LINKS)) == 1
