"""The yearly simulation report, made from an empty project by the steps in docs/yearly-report.md."""

import docx
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit

from engine.analyses.results import Results
from engine.analyses.simulation.kind import SIMULATIONS
from engine.cat.settings import DrawnSimulees
from engine.importing.banks import load_bank
from engine.model.test import Test
from engine.project.files.recipe import load_recipe
from engine.project.model import Project
from resources import ROOT
from ui import dialogs

FOLDER = ROOT / "examples" / "summative"
SEGMENTS = (("No calculator", "12", "no-calculator.csv"), ("Calculator", "18", "calculator.csv"))


def front():
    return QApplication.activeModalWidget()


def press(user, window, text):
    buttons = window.findChildren(QAbstractButton)
    user.click(next(each for each in buttons if each.text().replace("&", "") == text and each.isVisible()))


def field(window, name):
    return next(each for each in window.findChildren(QLineEdit) if each.accessibleName() == name and each.isVisible())


def command(user, menu, text):
    next(action for action in menu.actions() if action.text().replace("&", "") == text).trigger()
    user.settle()


def narrow(user, where, attribute, value):
    user.click(where.add)
    line = where.rows[-1]
    user.choose(line.attribute, attribute)
    line.values.list.clicked.emit(line.values.values.index(line.values.values.visible.index(value)))


def import_blueprint(user, button, name):
    def in_editor():
        editor = front()
        user.answer("ask_open_path", FOLDER / name)
        user.click(editor.import_)
        editor.accept()

    QTimer.singleShot(0, in_editor)
    user.click(button)


def topic(user, title):
    user.document.select(user.document.analyses(SIMULATIONS)[0])
    results = user.tab("Results")
    results.view.topics.setCurrentItem(results.view.topics.findItems(title, Qt.MatchFlag.MatchExactly)[0])
    user.settle()
    return results


def studies(user):
    return [each for each in user.document.project.analyses if each.kind == SIMULATIONS.key]


def test_the_yearly_report_is_made_from_an_empty_project(user, monkeypatch, tmp_path):
    files = [FOLDER / name for name in ("grade-6.csv", "grade-7.csv", "grade-8.csv", "cuts.csv")]
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: files)
    press(user, user.window, "Import a Vendor's Files…")
    press(user, front(), "1.7 (normal metric)")
    press(user, front(), "Import")
    cuts = user.tab("Cut Scores")
    for test, mean in reversed(list(zip(user.document.project.tests, ("-0.3", "0", "0.25"), strict=True))):
        user.document.select(test)
        user.type(field(cuts, "The mean"), mean)
        user.type(field(cuts, "The SD"), "1")

    tab = user.tab("CAT Simulation")
    user.click(tab.preview)
    user.choose(tab.simulees.kind, DrawnSimulees)
    user.type(tab.simulees.count, "200")
    for name in ("WLE", "EAP", "MAP"):
        user.click(tab.estimators.boxes[name])
    user.choose(tab.selection.exposure, "randomesque")
    user.click(tab.structure.fold)
    user.click(tab.structure.edit["segments"])
    dialog = front()
    user.click(dialog.add_segment)
    user.click(dialog.add_task)
    for card, (name, items, blueprint) in zip(dialog.cards, SEGMENTS, strict=False):
        card.name.setText(name)
        card.items.setText(items)
        narrow(user, card.where, "Part", name)
        import_blueprint(user, card.blueprint, blueprint)
    narrow(user, dialog.cards[2].where, "Part", "Task")
    press(user, dialog, "OK")
    user.click(tab.structure.edit["field_test"])
    press(user, front(), "OK")
    user.click(tab.contrasts.fold)
    user.click(tab.contrasts.pools)
    press(user, front(), "OK")

    before = user.document.project
    command(user, tab.picker.menu, "Apply to Other Tests…")
    press(user, front(), "Apply")
    shipped = load_recipe(FOLDER / "recipe.json")
    for own, expected in zip(studies(user), shipped.analyses, strict=True):
        assert (own.segments, own.off_grade, own.sub_pools) == (
            expected.segments,
            expected.off_grade,
            expected.sub_pools,
        )
    user.document.undo_stack.undo()
    assert user.document.project is before
    user.document.undo_stack.redo()

    report = user.tab("Report")
    user.choose(report.content.preset, "simulation")
    user.answer("ask_save_path", tmp_path / "yearly.docx")
    user.click(report.word)
    assert not user.told
    made = docx.Document(tmp_path / "yearly.docx")
    glance = next(table for table in made.tables if "RMSE" in [cell.text for cell in table.rows[1].cells])
    rows = {row.cells[0].text: [cell.text for cell in row.cells[1:]] for row in glance.rows}
    for test, study in zip(user.document.project.tests, studies(user), strict=True):
        overall = user.document.results.current(user.document.project, study).tables["precision"].iloc[0]
        assert float(rows[test.name][2]) == pytest.approx(overall["sem_scale"], abs=0.051)
        assert rows[test.name][6] == "100.0%"
    text = "".join(made.element.xpath("//w:t/text()"))
    for wanted in ("Mean SEM by decile", "Reporting categories", "“Problem solving”", "Sub-pools beside the full pool"):
        assert wanted in text

    user.save_and_reopen(tmp_path / "yearly.cutline")
    assert all(user.document.results.current(user.document.project, each) for each in studies(user))
    assert [row[0] for row in user.shown(topic(user, "Sub-pools"), "Sub-pools").rows[:3]] == [
        "Full pool",
        "Braille",
        "Spanish",
    ]


def test_a_second_bank_error_and_drift_are_set_by_hand_and_kept(user, tmp_path):
    test = Test(name="Grade 6", bank=load_bank(FOLDER / "grade-6.csv", D=1.7), cuts={"values": [0]})
    user.document.replace(Project(tests=(test,)), Results(), None, "Untitled")
    tab = user.window.workspace.show_tab("CAT Simulation")
    user.click(tab.preview)
    user.choose(tab.simulees.kind, DrawnSimulees)
    user.type(tab.simulees.count, "300")
    section = tab.contrasts
    user.click(section.fold)
    for name, kept in (("grade-7.csv", False), ("grade-6.csv", True)):
        user.answer("ask_open_path", FOLDER / name)
        user.click(section.bank)
        dialog = front()
        press(user, dialog, "1 (logistic metric)")
        press(user, dialog, "Import")
        assert bool(studies(user)[0].true_bank) == kept
        if not kept:
            assert "None of these items" in user.told.pop()
            dialog.reject()
    assert user.document.test.bank == test.bank
    user.type(section.percent, "20")
    assert "Give both" in section.problem and not tab.run_button.isEnabled()
    user.type(section.shift, "-0,5")
    user.type(section.difficulty, "0.1")
    assert section.in_use.text() == "3 in use"
    user.click(tab.run_button)
    assert "a second bank, calibration error with an SD of 0.1 in difficulty and 20% of the items easier" in user.text(
        tab
    )

    (built,) = studies(user)
    user.click(section.remove_bank)
    assert studies(user)[0].true_bank is None
    user.document.undo_stack.undo()
    user.save_and_reopen(tmp_path / "drift.cutline")
    assert studies(user) == [built] and built.true_bank.items[0].D == 1
    results = topic(user, "True item parameters")
    assert not results.output.notice.text()
    bank, true, difference, _ = user.shown(results, "The effect").rows[:4]
    assert difference[2] == pytest.approx(true[2] - bank[2]) and true[3] > bank[3]
