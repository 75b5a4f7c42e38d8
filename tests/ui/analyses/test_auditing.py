"""Auditing adaptive records by pointing and clicking."""

import pandas as pd
from PySide6.QtWidgets import QApplication

from tests.state_checks import ADAPTIVE, FOLDER


def test_records_are_imported_audited_undone_and_kept(user, tmp_path):
    user.open_example("state/checks")
    document = user.document
    document.select(next(test for test in document.project.tests if test.name == ADAPTIVE))
    page = user.tab("Adaptive records")
    user.click(page.picker.add_button)
    assert "Import the records" in user.text(page)
    assert not page.save_button.isEnabled()

    user.click(page.files.import_button)
    dialog = QApplication.activeModalWidget()
    dialog.accept()
    assert "Choose the file of records" in dialog.message.text()
    for name in ("records", "scores", "true"):
        user.answer("ask_open_path", FOLDER / f"adaptive-{name}.csv")
        user.click(dialog.choose[name])
    user.click(dialog.remove["true"])
    dialog.accept()
    user.settle()
    assert page.files.summary.text() == "600 tests: adaptive-records.csv\nScores: adaptive-scores.csv"
    user.click(page.run_button)
    assert "Of 600 tests, 5 had an item twice and 40 had a score that differs" in user.text(page)

    user.choose(page.design.simulation, "Design")
    assert page.design.blueprint.text() == "The Study's…"
    user.type(page.design.ceiling, "0.5")
    user.click(page.run_button)
    assert "24 missed the blueprint, 359 had an overexposed item" in user.text(page)
    user.answer("ask_save_path", tmp_path / "tests.csv")
    user.click(page.save_button)
    saved = pd.read_csv(tmp_path / "tests.csv").groupby("Finding")["Line on which the test starts"].agg(list)
    records = pd.read_csv(FOLDER / "adaptive-records.csv")
    repeating = records["SID"].isin(records["SID"][records.duplicated(["SID", "ItemID"])])
    assert saved["Has an item twice"] == (records[repeating].drop_duplicates("SID").index + 2).tolist()
    assert len(saved["Misses a rule of the blueprint"]) == 24
    assert [row[0] for row in user.shown(page, "The records and the study at a glance").rows[:2]] == [
        "Records",
        "Cutline's study",
    ]
    user.type(page.scoring.tolerance, "0.5")
    document.undo_stack.undo()
    user.save_and_reopen(tmp_path / "audited.cutline")
    document = user.document
    document.select(next(test for test in document.project.tests if test.name == ADAPTIVE))
    document.select(document.project.analyses[-1])
    page = user.tab("Adaptive records")
    assert "40 had a score that differs" in user.text(page)
    assert "out of date" not in user.text(page)
