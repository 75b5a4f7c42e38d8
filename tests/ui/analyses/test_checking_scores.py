"""Checking students' scores by pointing and clicking."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from engine.irt.scales import LinearScale
from tests import students
from tests.vendor_scores import CUTS, LEVELS, by_pattern, response_sheet
from tests.vendor_tables import SCALE

ITEMS = students.mixed_form(count=15)
RESPONSES = students.respond(np.random.default_rng(0), ITEMS, np.linspace(-2, 2, 60))
SHEET, SCORES = response_sheet(ITEMS, RESPONSES), by_pattern(ITEMS, RESPONSES, "EAP")


@pytest.fixture
def page(user):
    test = students.make(ITEMS, CUTS, "scale", scale=LinearScale(**SCALE))
    user.document.edit("add test", test.edited(cuts=test.cuts.edited(levels=LEVELS)))
    return user.tab("Students' scores")


def opened(user, page, path):
    user.answer("ask_open_path", path)
    user.click(page.files.import_button)
    return QApplication.activeModalWidget()


def test_two_files_are_joined_checked_kept_and_undone(user, page, tmp_path):
    assert "Import the students' responses" in user.text(page)
    SHEET.to_csv(tmp_path / "responses.csv", index=False)
    scores = SCORES.assign(SSID=SHEET["Student ID"]).rename(columns={"Theta": "Est"})
    scores.loc[30, "Est"] += 0.1
    scores[::-1].to_csv(tmp_path / "scores.csv", index=False)
    dialog = opened(user, page, tmp_path / "responses.csv")
    dialog.accept()
    assert "add the vendor's file of scores" in dialog.message.text()
    user.answer("ask_open_path", tmp_path / "scores.csv")
    user.click(dialog.second_button)
    user.choose(dialog.columns["theta"], "Est")
    dialog.accept()
    user.settle()
    assert "For 1 student, the θ does not follow" in user.text(page)
    assert user.shown(page, "Where to find").rows[0][0] == "31"
    user.document.undo_stack.undo()
    assert not user.document.test.responses
    user.document.undo_stack.redo()
    user.save_and_reopen(tmp_path / "checked.cutline")
    page = user.tab("Students' scores")
    assert user.shown(page, "Where to find").rows[0][0] == "31"
    assert page.files.source.text() == "responses.csv and scores.csv: 60 students"
    user.type(page.rules.tolerance, "0.2")
    user.click(page.run_button)
    assert "Passed." in user.text(page)


def test_all_students_who_differ_are_saved_though_the_screen_lists_fewer(user, page, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.analyses.score_check.view.MOST_LISTED", 5)
    assert not page.run_button.isEnabled()
    assert not page.save_button.isEnabled()
    wrong = SCORES["Scale Score"] + 7 * (np.arange(len(SCORES)) % 5 == 2)
    SHEET.assign(**{"Scale Score": wrong}).to_csv(tmp_path / "all.csv", index=False)
    opened(user, page, tmp_path / "all.csv").accept()
    user.settle()
    assert len(user.shown(page, "Where to find").rows) == 5
    user.answer("ask_save_path", tmp_path / "students.csv")
    user.click(page.save_button)
    saved = pd.read_csv(tmp_path / "students.csv")
    assert sorted(saved["Line"]) == list(range(4, 62, 5))
    assert saved["Scale score (vendor)"].tolist() == wrong[saved["Line"] - 2].tolist()


def test_the_scores_sheet_is_the_tests_own_and_the_responses_keep_their_groups_for_dif(
    user, page, tmp_path, monkeypatch
):
    user.document.edit("rename", user.document.test.edited(name="Grade 4 ELA"))
    SHEET.assign(Gender=["F", "M"] * 30).to_csv(tmp_path / "responses.csv", index=False)
    with pd.ExcelWriter(tmp_path / "scores.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"id": ["x", "y"], "a": 1, "b": 0}).to_excel(book, sheet_name="ELA G4 Items", index=False)
        for sheet in ("Math G4", "ELA G4"):
            SCORES.assign(SSID=SHEET["Student ID"]).to_excel(book, sheet_name=sheet, index=False)
    dialog = opened(user, page, tmp_path / "responses.csv")
    user.answer("ask_open_path", tmp_path / "scores.xlsx")
    monkeypatch.setattr("ui.dialogs.ask_item", lambda *arguments: arguments[-1][0])
    user.click(dialog.second_button)
    assert dialog.source.text() == "Scores in scores.xlsx, ELA G4"
    dialog.accept()
    user.settle()
    assert list(user.tab("Items").dif.references) == ["Gender"]


def test_a_fixed_width_file_has_its_scores_at_typed_characters(user, page, tmp_path):
    rows = zip(SHEET["Student ID"], RESPONSES, SCORES["Scale Score"], strict=True)
    (tmp_path / "all.txt").write_text(
        "\n".join(f"{id_} {''.join(map(str, run))} {score:.0f}" for id_, run, score in rows)
    )
    dialog = opened(user, page, tmp_path / "all.txt")
    assert not dialog.columns["scale"].isVisible()
    dialog.ranges["scale"].put("25-27")
    dialog.accept()
    user.settle()
    assert "Passed. Every student's scale score follows from the responses, scored by EAP." in user.text(page)
    user.choose(page.scoring.scoring, "MLE")
    user.click(page.run_button)
    assert "it seems that θ is estimated by EAP" in user.text(page)
