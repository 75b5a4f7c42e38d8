"""Linking two tests by pointing and clicking."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine.analyses.link.kind import LINKS
from engine.analyses.link.partners import usual_link
from engine.analyses.results import Results
from engine.analyses.year.kind import YEARS
from engine.analyses.year.matching import usual_link_of
from engine.analyses.year.settings import YearComparison
from engine.project.files.archive import save_project
from tests import state_checks, students
from tests.analyses import project_of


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


def test_last_years_test_comes_from_its_project_and_the_link_is_named_for_its_tests(user, tmp_path):
    items = students.mixed_form()
    old = students.make(items, population=students.listed(np.linspace(-2, 2, 50))).edited(name="Grade 4")
    save_project(tmp_path / "2026.cutline", project_of(students.make(items[20:]), old), Results())
    shifted = [item._replace(b=item.b - 0.5, id=item.id if k < 10 else f"new {k}") for k, item in enumerate(items[:20])]
    new = students.make(shifted).edited(name="Grade 4")
    user.document.edit("add test", new)
    page = user.tab("Equating")
    user.answer("ask_open_path", tmp_path / "2026.cutline")
    user.click(page.last_year_button)
    project = user.document.project
    (link,), copy = LINKS.of(project, new), project.tests[-1]
    assert (copy.name, copy.bank, copy.cuts, copy.population) == ("Grade 4 (2026)", old.bank, old.cuts, None)
    assert user.shown(page, "Linking constants").rows[0][1:3] == pytest.approx((1, 0.5), abs=1e-3)
    assert not page.last_year_button.isVisible()

    # A second calibration of this year's form is linked to last year's.
    free = students.make([item._replace(b=item.b + 0.2) for item in shifted], ()).edited(name="Free")
    user.document.edit("add test", free)
    assert LINKS.default(user.document.project, free).old.test == copy.id
    user.settle()
    user.choose(page.tests.tests["new"], free.id)
    link = usual_link_of(user.document.project, free)
    assert (link.name, link.new.test) == ("Free to Grade 4 (2026)", free.id)
    user.document.edit("compare", YearComparison(name="Years"))
    user.settle()
    user.click(page.add_button)
    (comparison,) = YEARS.of(user.document.project, new)
    assert comparison.links == {user.document.project.tests[-1].id: link.name}
    for _ in range(5):
        user.document.undo_stack.undo()
    assert user.document.project.tests[-1].id == new.id


def test_selecting_a_test_turns_to_its_link(user):
    items = students.mixed_form(count=10)
    tests = [students.make(items).edited(name=name) for name in "ABCD"]
    project = project_of(*tests).with_analysis(usual_link(*tests[:2])).with_analysis(usual_link(*tests[2:]))
    user.document.edit("add tests", project)
    page = user.tab("Equating")
    for test, new in ((3, 3), (0, 1)):
        user.document.select(tests[test])
        user.settle()
        assert page.tests.tests["new"].value() == tests[new].id


def test_a_link_is_set_up_compared_with_the_vendors_and_made_a_test(user):
    items = students.mixed_form()
    user.document.edit("add test", students.make(items))
    page = user.tab("Equating")
    assert "press Add Test" in user.text(page)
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
