"""The questions that importing a table raises in the window."""

import pytest
from PySide6.QtWidgets import QApplication

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.irt.bank import Bank, Item
from engine.model.test import Test
from tests.workbooks import with_hidden
from ui.cuts.responses import import_responses

BANK = Bank((Item("A1", "2PL", 1, 1, 0), Item("A2", "2PL", 1, 1, 1)))


def dialog():
    return QApplication.activeModalWidget()


@pytest.fixture
def tab(user):
    user.window.files.new()
    return user.tab("Cut Scores")


def test_students_with_hidden_rows_and_a_telling_heading(user, tab, tmp_path):
    path = with_hidden(tmp_path / "s.xlsx", [["theta_eap", "psd"], [0, 0.3], [1, 0.3], [2, 0.3]], [2])
    user.answer("ask_open_path", path, path)
    user.click(tab.population.import_button)
    assert (dialog().score.value(), dialog().se.value(), dialog().estimator.value()) == ("theta_eap", "psd", "EAP")
    dialog().accept()
    assert dialog().message.text() == "Choose what becomes of the hidden rows."
    user.choose(dialog().hidden, "leave out")
    dialog().accept()
    population = user.document.test.population
    assert (population.students.score.tolist(), population.estimator) == ([0, 2], "EAP")
    user.click(tab.population.import_button)
    assert dialog().replaced.text() == 'This replaces the 2 students from s.xlsx in "New test".'
    dialog().reject()


def test_cuts_are_shown_before_they_replace_any(user, tab, tmp_path):
    user.paste(tab.cuts.grid, 0, 0, "Level\tCut score\nLow\t\nPass\t0.25")
    before = user.document.project
    rows = [["test", "theta_1", "ss_1"], ["New test", 0.5, 2400], ["Retired test", 1, 2500]]
    path = with_hidden(tmp_path / "c.xlsx", rows, [2], Other=[["x", "y"], [1, 2]])
    user.window.commands.import_cuts()
    user.choose(dialog().units, "scale")
    for agrees in (False, True):
        assert user.document.project == before
        replies = {"ask_open_path": path, "ask_item": "Data", "choose": "Leave Them Out", "confirm_changes": agrees}
        for question, reply in replies.items():
            user.answer(question, reply)
        dialog().accept()
    headline, shown, _ = user.previews[0]
    assert "This replaces the cuts of 1 test" in headline
    assert shown == [("New test", "θ cuts: Pass 0.25", "Scale cuts: Pass 2400")]
    assert user.document.test.cuts.values == (2400,)


def test_numbers_pasted_on_the_lowest_level_start_at_the_next(user, tab):
    user.paste(tab.cuts.grid, 0, 1, "Cut\n-1\n1")
    assert user.document.test.cuts.values == (-1, 1)


def test_a_pasted_table_of_ses_may_have_headings(user, tab):
    user.paste(tab.cuts.grid, 1, 0, "Pass\t0")
    user.paste(tab.method.points, 0, 0, "Score\tSE\n-1\t0.4\n0\t0.3\n1\t0.4\n")
    assert user.document.analyses(CLASSIFICATIONS)[0].se == ((-1, 0.4), (0, 0.3), (1, 0.4))


def test_long_and_fixed_width_responses(user, tab, tmp_path):
    kept = []
    (tmp_path / "long.csv").write_text("who,item,score,sex\nx,A1,1,F\nx,A2,0,F\ny,A1,0,M\n")
    (tmp_path / "fixed.dat").write_text("S110\nS209\n")
    user.answer("ask_open_path", tmp_path / "long.csv", tmp_path / "fixed.dat")
    import_responses(tab, BANK, kept.append, groups_for=Test(name="Test"))
    dialog().accept()
    assert dialog().message.text() == "Choose the student column."
    user.choose(dialog().student, "who")
    assert [dialog().groups.item(k).text() for k in range(dialog().groups.count())] == ["sex"]
    assert dialog().groups.value() == ["sex"]
    dialog().accept()
    import_responses(tab, BANK, kept.append)
    assert dialog().shape.value() == "fixed"
    dialog().first.put(3)
    dialog().no_response.put("9")
    dialog().accept()
    assert [each.scores.tolist() for each in kept] == [[[1, 0], [0, -1]]] * 2
    assert kept[0].groups[0].labels == ("F", "M")
