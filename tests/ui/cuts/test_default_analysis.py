"""The analysis that a test gets unasked, its forms and its response files, through the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.irt.bank import Bank, Item


def start(user, count):
    """Start a test of `count` items, and type its first cut."""
    user.window.files.new()
    items = (Item(f"Q{k}", "2PL", 1, 1.2, b) for k, b in enumerate(np.linspace(-2, 2, count).tolist()))
    user.document.edit("add items", user.document.test.edited(bank=Bank(tuple(items))))
    tab = user.tab("Cut Scores")
    tab.cuts.grid.setCurrentCell(1, 1)
    user.qtbot.keyClick(tab.cuts.grid, Qt.Key.Key_0)
    user.qtbot.keyClick(tab.cuts.grid.focusWidget(), Qt.Key.Key_Return)
    user.settle()
    return tab


def add_form(user, name, count):
    test = user.document.test
    ids = tuple(item.id for item in test.bank.items[:count])
    user.document.edit("add form", test.edited(forms={**test.forms, name: ids}))
    user.settle()


def test_typing_a_first_cut_gives_the_default_analysis_and_its_sentence(user):
    tab = start(user, 20)
    assert tab.picker.choice.currentText() == "Default"
    assert "placed in their true level by the test's 20 items" in user.text(tab)
    assert "These figures use Lee" in user.text(tab)
    user.document.undo_stack.undo()
    assert not user.document.project.analyses


def test_a_pool_asks_for_a_form_and_gets_figures_once_it_has_one(user):
    tab = start(user, 121)
    assert not tab.output.blocks and "form" in user.text(tab)
    add_form(user, "Spring", 30)
    assert "true level by form “Spring”" in user.text(tab) and tab.default.items.value() == "Spring"
    assert user.shown(tab, "Expected classification")


def test_adding_a_form_does_not_change_which_one_the_score_table_shows(user):
    tab = start(user, 20)
    tab.show_page("Score table")
    user.settle()
    whole = user.shown(tab, "Score table").rows
    add_form(user, "Short", 5)
    assert tab.scored.value() is None and len(whole) == len(user.shown(tab, "Score table").rows) == 21
    user.choose(tab.scored, "Short")
    add_form(user, "Another", 8)
    assert tab.scored.value() == "Short" and len(user.shown(tab, "Score table").rows) == 6


def test_guo_chooses_between_two_response_files(user, tmp_path):
    tab, rng, document = start(user, 20), np.random.default_rng(1), user.document
    for name, chance in (("spring.csv", 0.5), ("fall.csv", 0.8)):
        headings = ",".join(item.id for item in document.test.bank.items)
        np.savetxt(tmp_path / name, rng.random((60, 20)) < chance, "%d", ",", header=headings, comments="")

    def figures(tab):
        return user.shown(tab, "Expected classification").rows

    found = {}
    for name in ("spring.csv", "fall.csv"):
        tab.add_methods("guo")
        user.answer("ask_open_path", tmp_path / name)
        user.click(tab.guo.import_button)
        assert f"60 students from {name}" in tab.guo.summary.text()
        found[name] = figures(tab)
    assert found["spring.csv"] != found["fall.csv"]

    user.choose(tab.guo.responses, "spring.csv")
    assert figures(tab) == found["spring.csv"] and "spring.csv" in tab.guo.summary.text()
    assert list(document.test.responses) == ["spring.csv"]  # rows that nothing uses are not kept
    assert [tab.guo.responses.itemText(k) for k in range(tab.guo.responses.count())] == ["spring.csv"]
    document.undo_stack.undo()
    user.settle()
    assert (tab.guo.responses.value(), figures(tab)) == ("fall.csv", found["fall.csv"])

    user.save_and_reopen(tmp_path / "p.cutline")
    tab = user.tab("Cut Scores")
    for analysis, name in zip(user.document.analyses(CLASSIFICATIONS)[1:], found, strict=True):
        user.choose(tab.picker.choice, analysis.id)
        assert tab.guo.responses.value() == name
        assert figures(tab) == [pytest.approx(row) for row in found[name]]


def test_reporting_categories_are_set_undone_and_saved(user, tmp_path):
    user.open_example("reading")
    section = user.tab("Cut Scores").categories
    before, name = user.document.test.reporting_categories, user.document.test.bank.attribute_names[-1]
    user.choose(section.attribute, name)
    assert section.values.isVisible() and user.document.test.bank.items[0].attributes[-1] in section.values.text()
    user.document.undo_stack.undo()
    assert section.attribute.value() == before != name
    user.document.undo_stack.redo()
    user.save_and_reopen(tmp_path / "p.cutline")
    assert user.tab("Cut Scores").categories.attribute.value() == user.document.test.reporting_categories == name
