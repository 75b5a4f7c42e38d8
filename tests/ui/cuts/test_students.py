"""Student files, the other methods, and commands on all tests, through the window."""

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from engine.analyses.classification.kind import CLASSIFICATIONS
from resources import ROOT

FOLDER = ROOT / "examples" / "groups"


def dialog():
    return QApplication.activeModalWidget()


def accept(user):
    opened = dialog()
    opened.accept()
    assert not opened.isVisible(), opened.message.text()
    user.settle()


def page(user, tab, title):
    tab.show_page(title)
    user.settle()


def methods(tab):
    tab.methods.aboutToShow.emit()
    return {action.text(): action for action in tab.methods.actions() if action.text()}


@pytest.fixture
def tab(user):
    user.window.files.new()
    return user.tab("Cut Scores")


def test_from_a_student_file_to_results_by_group(user, tab, tmp_path):
    user.choose(tab.cuts.units, "scale")
    user.paste(tab.cuts.grid, 1, 0, "Basic\t465\nProficient\t500")
    user.answer("ask_open_path", FOLDER / "reading-students.csv")
    user.click(tab.population.import_button)
    assert (dialog().score.value(), dialog().se.value(), dialog().units.value()) == ("scale_score", "se", "scale")
    dialog().accept()
    assert "how the scores were estimated" in dialog().message.text()
    user.choose(dialog().estimator, "WLE")
    dialog().groups.put(["program"])
    accept(user)
    assert [row[0] for row in user.shown(tab, "Analyses compared").rows] == ["Default", "Rudner (published)"]
    assert [tab.group.itemText(k) for k in range(tab.group.count())] == [
        "All students",
        "Program: General",
        "Program: Special education",
    ]
    user.choose(tab.group, "program=General")
    assert user.shown(tab, "Expected classification").title.endswith("(Program: General)")

    user.save_and_reopen(tmp_path / "p.cutline")
    tab = user.tab("Cut Scores")
    page(user, tab, "By group")
    counts = pd.read_csv(FOLDER / "reading-students.csv").dropna().program.value_counts()

    def students():
        return {row[0]: row[1] for row in user.shown(tab, "Scores and reliability").rows}

    assert (students()["Program: General"], students()["Program: Migrant"]) == (counts["General"], "*")
    user.type(tab.population.smallest, "5")
    assert students()["Program: Migrant"] == counts["Migrant"]
    user.document.undo_stack.undo()
    user.settle()
    assert students()["Program: Migrant"] == "*"


def test_a_frequency_table_alone_leads_to_livingston_lewis(user, tab, tmp_path):
    assert not methods(tab)["Livingston-Lewis (needs a student file or frequency table)"].isEnabled()
    pd.read_csv(FOLDER / "mathematics-students.csv").raw.value_counts().to_csv(tmp_path / "counts.csv")
    user.choose(tab.cuts.units, "raw")
    user.paste(tab.cuts.grid, 1, 0, "Pass\t22")
    user.answer("ask_open_path", tmp_path / "counts.csv")
    user.click(tab.population.import_button)
    accept(user)
    assert "Enter the range" in user.text(tab)
    user.type(tab.beta.low, "0")
    user.type(tab.beta.high, "36")
    user.paste(tab.beta.reliability, 0, 1, "0.9")
    assert user.shown(tab, "Scores and reliability").rows[0][1] == 1800
    user.click(tab.beta.rescale)
    assert user.shown(tab, "Expected classification").title.endswith("rescaled to the observed levels")
    methods(tab)["All That Fit, to Compare"].trigger()
    assert [each.name for each in user.document.analyses(CLASSIFICATIONS)] == ["Livingston-Lewis", "Hanson-Brennan"]


def test_guo_and_the_score_table(user):
    user.open_example("groups")
    tab = user.tab("Cut Scores")
    methods(tab)["Guo"].trigger()
    user.settle()
    assert "needs each student's responses" in user.text(tab)
    user.answer("ask_open_path", FOLDER / "mathematics-students.csv")
    user.click(tab.guo.import_button)
    assert dialog().groups.count() == 3
    accept(user)
    compared = {row[0]: row[1:] for row in user.shown(tab, "Analyses compared").rows}
    assert compared["Guo 2"] == pytest.approx(compared["Guo"])
    page(user, tab, "Score table")
    rows = user.shown(tab, "Score table").rows
    assert (rows[0][2], rows[21][-1], rows[22][-1], rows[36][2]) == (340, "Basic", "Proficient", 660)


def test_commands_on_all_tests(user, tmp_path):
    user.open_example("groups")
    commands, document = user.window.commands, user.document
    (tmp_path / "cuts.csv").write_text("subject,grade,metric,cut1,cut2\nMathematics,5,raw,14,25\nReading,5,,470,520\n")
    commands.import_cuts()
    user.choose(dialog().units, "scale")
    user.answer("ask_open_path", tmp_path / "cuts.csv")
    accept(user)
    document.select(document.project.tests[1])
    commands.apply_to_others()
    accept(user)
    commands.run_everything()
    user.settle()
    assert "The student file has no standard errors" in user.told.pop()
    document.undo_stack.undo()
    commands.run_everything()
    user.settle()
    tab = user.tab("Cut Scores")
    assert len(user.shown(tab, "Accuracy and consistency by test").rows) == 9
    assert {row[2] for row in user.shown(tab, "Accuracy and consistency by test and cut").rows} == {14, 25, 470, 520}


def test_a_copy_for_sharing_shows_its_results(user, tmp_path):
    user.open_example("groups")
    tab = user.tab("Cut Scores")
    user.choose(tab.group, "english_learner=Yes")
    before = user.shown(tab, "Analyses compared").published.rows
    user.answer("ask_save_path", tmp_path / "shared.cutline")
    user.window.commands.save_for_sharing()
    assert len(user.document.test.population.students.score) == 1800
    user.window.files.open(tmp_path / "shared.cutline")
    user.settle()
    assert user.shown(tab, "Analyses compared").rows == before
    user.paste(tab.cuts.grid, 1, 1, "16")
    assert "saved for sharing" in user.text(tab)


def test_one_file_gives_each_test_its_own_students(user, tab, tmp_path):
    for name in ("Grade 3 Math", "Grade 4 Math"):
        user.window.tests.add()
        user.document.edit("rename", user.document.test.edited(name=name))
    path = tmp_path / "state.csv"
    path.write_text("Grade,Subject,theta\n3,Math,0.1\n04,MATH,0.2\n3,math,0.3\n4,Math,0.4\n3,Science,9\n3,,9\n")
    before = user.document.project
    user.answer("ask_open_path", path)
    user.click(tab.population.import_button)
    user.choose(dialog().estimator, "MLE")
    dialog().accept()
    assert dialog().message.text() == "Choose which test the rows go to."
    user.choose(dialog().shared, True)
    user.answer("confirm_changes", False)
    dialog().accept()
    assert user.document.project == before
    accept(user)
    other, third, fourth = (test.population for test in user.document.project.tests)
    assert (other, list(third.students.score), list(fourth.students.score)) == (None, [0.1, 0.3], [0.2, 0.4])
    headline, rows, note = user.previews[0]
    assert headline == "Import the students of 2 of 3 tests?"
    assert [row[2] for row in rows] == ["Unchanged", "2 students", "2 students"]
    assert note == 'Left out, for not naming exactly one test: 2 rows. They name "Science, 3" (1), "(empty), 3" (1).'
    user.document.undo_stack.undo()
    assert user.document.project == before


def test_the_table_of_all_cuts_sets_the_scales_too(user, tab, tmp_path):
    path = tmp_path / "cuts.csv"
    path.write_text("Test,Slope,Intercept,LOSS,HOSS,Basic,Proficient\nNew test,40,500,350,650,470,510\n")
    user.answer("ask_open_path", path)
    user.window.commands.import_cuts()
    accept(user)
    scale, cuts = user.document.test.scale, user.document.test.cuts
    assert (scale.slope, scale.intercept, scale.lowest, scale.highest, cuts.values) == (40, 500, 350, 650, (470, 510))


def test_the_summary_gives_each_cause_once(user, tab):
    user.window.tests.add()
    page(user, tab, "All tests")
    assert user.text(tab).strip() == "New test, New test 2: There is no classification analysis yet."
