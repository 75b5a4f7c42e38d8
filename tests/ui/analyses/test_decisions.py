"""Decisions over several tests, and one student's score, by pointing and clicking."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.analyses.classification.settings import Rudner
from engine.irt.scales import LinearScale
from tests import students
from tests.analyses import project_of
from ui.analyses.decision.importing import CorrelationsDialog

NAMES = ("Grade 10 ELA", "Grade 10 Mathematics")


@pytest.fixture
def two_tests(user):
    scale = LinearScale(slope=50, intercept=500, lowest=300, highest=700)
    tests = [students.make((), (500,), "scale", scale=scale).edited(name=name) for name in NAMES]
    user.document.edit("add tests", project_of(*((test, Rudner(name="Typed", se=[(500, 20)])) for test in tests)))


def test_a_decision_is_set_up_undone_and_kept(user, two_tests, tmp_path):
    page = user.tab("Who would graduate?")
    page.tests.tests.item(1).setCheckState(Qt.CheckState.Checked)
    user.settle()
    assert "Enter or import the correlation" in user.text(page)
    user.type(page.correlations.cells[0, 1], "0")
    assert "about 25 of every 100 students" in user.text(page).lower()
    user.type(page.rule.attempts, "3")
    assert "After 3 attempts" in user.text(page)
    user.choose(page.rule.rule, "composite")
    user.type(page.rule.weights[1], "2")
    user.type(page.rule.floors[0], "450")
    user.type(page.rule.passing, "1500")
    assert "1500 from Grade 10 ELA + 2 × Grade 10 Mathematics, with at least 450 in Grade 10 ELA" in user.text(page)
    rows = user.shown(page, "Decisions by attempt").rows
    user.type(page.rule.passing, "1400")
    user.document.undo_stack.undo()
    user.save_and_reopen(tmp_path / "graduation.cutline")
    assert len(rows) == 3
    assert user.shown(user.tab("Who would graduate?"), "Decisions by attempt").rows == rows


def test_correlations_are_imported_from_a_file_of_scores(user, two_tests, tmp_path):
    scores = np.random.default_rng(1).multivariate_normal([500, 500], [[2900, 1750], [1750, 2900]], 5000).round()
    pd.DataFrame(scores, columns=["ELA G10", "Math G10"]).to_csv(tmp_path / "scores.csv", index_label="Student ID")
    page = user.tab("Who would graduate?")
    page.tests.tests.item(1).setCheckState(Qt.CheckState.Checked)
    user.answer("ask_open_path", tmp_path / "scores.csv")
    user.click(page.correlations.import_button)
    dialog = user.window.findChild(CorrelationsDialog)
    assert [column.value() for column in dialog.columns] == ["ELA G10", "Math G10"]
    dialog.accept()
    user.settle()
    assert user.shown(page, "Correlations").rows[0][2:] == pytest.approx([0.603, 0.7], abs=0.02)


def test_a_table_of_correlations_is_imported_once_the_analyst_says_what_was_correlated(user, two_tests, tmp_path):
    (tmp_path / "table.csv").write_text(",Math G10,ELA G10\nMath G10,1,\nELA G10,0.65,1\n")
    page = user.tab("Who would graduate?")
    page.tests.tests.item(1).setCheckState(Qt.CheckState.Checked)
    user.answer("ask_open_path", tmp_path / "table.csv")
    user.click(page.correlations.import_button)
    dialog = user.window.findChild(CorrelationsDialog)
    dialog.accept()
    assert "Say what was correlated" in dialog.message.text()
    user.choose(dialog.observed, False)
    dialog.accept()
    user.settle()
    assert user.shown(page, "Correlations").rows[0][2:] == [0.65]


def test_one_score_is_explained_and_never_saved(user, two_tests):
    page, before = user.tab("One student's score"), user.document.project
    assert "Type a score" in user.text(page)
    user.type(page.score, "500")
    assert "about 51 in Level 2 and about 49 in Level 1" in user.text(page)
    user.click(page.copy_button)
    assert QApplication.clipboard().text().startswith("A score of 500 on Grade 10 ELA is reported as Level 2.")
    assert user.document.project is before
    user.document.select(before.tests[1])
    user.settle()
    assert page.score.text() == ""
