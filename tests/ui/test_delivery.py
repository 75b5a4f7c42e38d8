"""Importing a vendor's files whole, in the window."""

import docx
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QPushButton

from engine.project.files.recipe import load_recipe
from tests.deliveries import ELA_3, ELA_4, conversion_of, cuts_of, items_of, students_of, workbook
from tests.state_example import FOLDER, ITEMS, SCORING, STUDENTS
from ui import dialogs
from ui.cuts.scale import ScaleSection
from ui.importing.delivery.dialog import DeliveryDialog

STATE_FILES = [FOLDER / name for name in (ITEMS, SCORING, STUDENTS)]


def opened(user):
    user.qtbot.waitUntil(lambda: isinstance(QApplication.activeModalWidget(), DeliveryDialog), timeout=60_000)
    user.settle()
    return QApplication.activeModalWidget()


def choose_files(user, *paths):
    user.answer("ask_open_paths", list(paths))
    user.window.drop.choose_delivery()
    return opened(user)


def answer(user, dialog):
    user.click(dialog.boxes["D"].buttons[1.7])
    user.click(dialog.boxes["step_sign"].buttons["b - d"])


def texts(grid):
    return [[cell.text for cell in row] for row in grid.rows]


@pytest.fixture
def two_grades(tmp_path):
    sheets = {"Cuts": cuts_of(ELA_3, ELA_4)}
    for test in (ELA_3, ELA_4):
        sheets |= {f"G{test.grade} ELA Items": items_of(test), f"G{test.grade} ELA RSSS": conversion_of(test)}
    return workbook(tmp_path / "delivery.xlsx", **sheets, **{"Paper": students_of(ELA_4)})


def test_from_the_start_screen_to_the_word_chapter(user, tmp_path):
    """The path whose clicks the manual counts."""
    user.answer("ask_open_paths", STATE_FILES)
    user.click(next(each for each in user.window.findChildren(QPushButton) if "Vendor" in each.text()))
    dialog = opened(user)
    assert (list(dialog.boxes), dialog.go.isEnabled()) == (["D", "step_sign"], False)
    answer(user, dialog)
    assert (dialog.status.text(), dialog.notices.text()) == ("Ready to import 48 tables into 12 tests.", "")
    user.click(dialog.go)
    assert user.window.workspace.tabs.title == "Cut Scores"

    for ours, theirs in zip(user.document.project.tests, load_recipe(FOLDER / "recipe.json").tests, strict=True):
        assert (ours.name, ours.bank.items, ours.scale) == (theirs.name, theirs.bank.items, theirs.scale)
        assert (ours.cuts, ours.reporting_categories) == (theirs.cuts, theirs.reporting_categories)
        assert ours.population == theirs.population

    tab = user.window.workspace.show_tab("Report")
    user.choose(tab.content.preset, "classification")
    user.answer("ask_save_path", tmp_path / "chapter.docx")
    user.click(tab.word)
    cells = {
        cell.text for table in docx.Document(tmp_path / "chapter.docx").tables[:3] for cell in table.column_cells(0)
    }
    assert {test.name for test in user.document.project.tests} <= cells
    assert user.told == []


def test_a_table_of_no_test_is_named_and_can_be_sent_to_one_and_one_undo_takes_all_back(user, two_grades, tmp_path):
    user.window.files.new()
    before = user.document.project
    dialog = choose_files(user, two_grades)
    answer(user, dialog)
    assert 'sheet "Paper": Not imported' in dialog.notices.text()
    assert [row[4] for row in texts(dialog.pages.tests)] == ["None", "None"]

    dialog.pages.tests.activated.emit(dialog.pages.tests.model().index(1, 4))
    assert texts(dialog.pages.tables)[dialog.pages.tables.selected_rows()[0]][0] == "Paper"
    user.choose(dialog.pages.goes_to, "Grade 3 ELA")
    assert "Grade 3 ELA: Many students have scale scores that the conversion table" in dialog.notices.text()
    user.choose(dialog.pages.goes_to, "Grade 4 ELA")
    dialog.groups.item(1).setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    user.click(dialog.go)

    imported = user.document.project
    assert [test.name for test in imported.tests] == ["Grade 3 ELA", "Grade 4 ELA"]
    assert [group.name for group in imported.tests[1].population.students.groups] == ["Gender", "EL", "SWD", "EconDis"]
    user.document.undo_stack.undo()
    assert user.document.project == before
    user.document.undo_stack.redo()
    user.save_and_reopen(tmp_path / "state.cutline")
    assert user.document.project == imported


def test_two_tables_for_one_place_stop_the_import_until_one_is_left_out(user, two_grades, tmp_path):
    dialog = choose_files(user, two_grades, workbook(tmp_path / "revised.xlsx", ela_03=conversion_of(ELA_4)))
    answer(user, dialog)
    assert not dialog.go.isEnabled()
    assert 'already takes its conversion table from delivery.xlsx, sheet "G3 ELA RSSS"' in dialog.problems.text()
    dialog.pages.tables.selectRow(len(dialog.pages.tables.rows) - 1)
    user.choose(dialog.pages.holds, "nothing")
    assert dialog.go.isEnabled()
    dialog.reject()
    assert not user.document.project.tests


def test_a_dropped_workbook_is_imported_whole(user, two_grades):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(two_grades)])
    drop = QDropEvent(
        QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    )
    user.window.drop.eventFilter(user.window, drop)
    dialog = opened(user)
    assert dialog.heading.text() == "2 tests in 1 file"
    dialog.reject()


def test_the_dialog_for_items_offers_the_whole_workbook(user, two_grades):
    user.answer("ask_open_path", two_grades)
    user.window.drop.choose_and_import()
    user.settle()
    user.click(QApplication.activeModalWidget().all_sheets)
    dialog = opened(user)
    assert len(dialog.preview.tests) == 2
    dialog.reject()


def test_the_roles_of_unusual_columns_are_given_once_for_all_sheets(user, tmp_path):
    renamed = {"a": "Par One", "b": "Par Two", "c": "Par Three"}
    sheets = {test.name: items_of(test).rename(columns=renamed) for test in (ELA_3, ELA_4)}
    dialog = choose_files(user, workbook(tmp_path / "items.xlsx", **sheets))
    for role, heading in renamed.items():
        user.choose(dialog.pages.mapper.roles[heading], role)
    answer(user, dialog)
    user.click(dialog.go)
    assert [test.bank.items[0].b for test in user.document.project.tests] == [ELA_3.items[0].b, ELA_4.items[0].b]


def test_one_tests_conversion_table_is_offered_first_among_a_workbooks_sheets(user, two_grades, monkeypatch):
    user.window.files.new()
    user.document.edit("rename", user.document.test.edited(name="ELA grade 4"))
    section = user.tab("Cut Scores").findChild(ScaleSection)
    monkeypatch.setattr(dialogs, "ask_item", lambda *asked: asked[-1][0])
    user.answer("ask_open_path", two_grades)
    section.import_table()
    assert [score for _, score in user.document.test.scale.table] == ELA_4.conversion()["scale"].tolist()


def test_all_tests_cuts_can_be_on_a_sheet_each(user, tmp_path):
    user.open_example("groups")
    cuts = {"G5 Math": [450, 510, 560], "Reading 5": [455, 505, 555]}
    sheets = {name: pd.DataFrame([row], columns=["Cut 1", "Cut 2", "Cut 3"]) for name, row in cuts.items()}
    user.answer("ask_open_path", workbook(tmp_path / "cuts.xlsx", **sheets, **{"G5 Math RSSS": conversion_of(ELA_3)}))
    user.window.commands.import_cuts()
    QApplication.activeModalWidget().accept()
    user.click(opened(user).go)
    tests = user.document.project.tests
    assert [(test.cuts.metric, list(test.cuts.values)) for test in tests] == [("scale", row) for row in cuts.values()]
    assert (tests[0].cuts.levels[0], tests[0].scale.slope) == ("Below Basic", 40)
