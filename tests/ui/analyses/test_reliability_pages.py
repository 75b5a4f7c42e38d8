"""The Reliability and Categories pages of Cut Scores, through the window."""

import shutil

import numpy as np
import pandas as pd

from engine.analyses.reliability.kind import RELIABILITIES
from engine.analyses.results import Results
from tests.analyses import project_of
from tests.projects import FOLDER
from tests.reliability import with_categories
from tests.students import make, mixed_form, respond
from ui.analyses.classification.page import CATEGORIES, RELIABILITY
from ui.cuts.category_columns import CategoryColumnsDialog
from ui.cuts.students import StudentsDialog

ITEMS = mixed_form(count=20)


def turned_to(user, page):
    tab = user.tab("Cut Scores")
    tab.show_page(page)
    user.settle()
    return tab


def start_with(user, test):
    user.document.replace(project_of(test), Results(), None, "Made up")


def test_an_earlier_project_shows_its_reliability_and_is_not_changed(user, tmp_path):
    user.window.files.open(shutil.copyfile(FOLDER / "format-2.cutline", tmp_path / "old.cutline"))
    user.settle()
    user.document.select(user.document.project.tests[1])
    tab = turned_to(user, RELIABILITY)
    table = user.shown(tab, "Reliability and standard error of measurement by group")
    assert table.rows[0][:2] == ["All students", 200]
    assert user.shown(tab, "Score frequencies").published.rows == []
    assert "choose the items' attribute" in user.text(turned_to(user, CATEGORIES))
    assert not user.document.modified


def test_responses_add_alpha_which_is_saved_undone_and_reached_from_the_results_tab(user, tmp_path):
    start_with(user, with_categories(make(ITEMS), "AB" * 10))
    tab, rng = turned_to(user, CATEGORIES), np.random.default_rng(0)
    assert [row[0] for row in user.shown(tab, "Expected reliability").rows] == ["A", "B"]
    scores = pd.DataFrame(respond(rng, ITEMS, rng.normal(size=300)), columns=[item.id for item in ITEMS])
    scores.to_csv(tmp_path / "responses.csv", index=False)
    user.answer("ask_open_path", tmp_path / "responses.csv")
    user.click(tab.reliability.import_button)
    alpha = 20 / 19 * (1 - scores.var().sum() / scores.sum(axis=1).var())
    assert abs(user.shown(tab, "Coefficient alpha").rows[0][5] - alpha) < 1e-12
    assert "The A and B subscores add nothing" in user.text(tab)
    user.document.undo_stack.undo()
    assert (user.document.analyses(RELIABILITIES), user.document.test.responses) == ([], {})
    user.document.undo_stack.redo()
    user.save_and_reopen(tmp_path / "alpha.cutline")
    results = user.tab("Results")
    assert user.shown(results, "Coefficient alpha").rows[0][1] == 300
    user.click(results.settings_button)
    assert user.tab("Cut Scores").page == RELIABILITY


def test_category_scores_are_found_in_a_student_file_and_more_can_be_ticked(user, tmp_path):
    start_with(user, make(cuts=(0,)))
    rng = np.random.default_rng(0)
    theta = rng.normal(size=400)
    columns = {
        "theta": theta + rng.normal(0, 0.3, 400),
        "se": 0.3,
        "essay": theta + rng.normal(0, 0.7, 400),
        "err": 0.7,
    }
    for name in ("Algebra", "Data"):
        columns |= {f"{name} Score": theta + rng.normal(0, 0.5, 400), f"{name} SE": 0.5}
    pd.DataFrame(columns).to_csv(tmp_path / "students.csv", index=False)
    tab = turned_to(user, CATEGORIES)
    assert "import students with their SEs" in user.text(tab)
    user.answer("ask_open_path", tmp_path / "students.csv")
    user.click(tab.population.import_button)
    dialog = user.window.findChild(StudentsDialog)
    assert dialog.categories.names.text() == "Algebra, Data"
    assert "Algebra SE" not in [dialog.groups.item(k).text() for k in range(dialog.groups.count())]
    user.click(dialog.categories.choose)
    chooser = user.window.findChild(CategoryColumnsDialog)
    (essay,) = (row for row in chooser.rows if row.heading == "essay")
    essay.tick.put(True)
    essay.name.put("Writing")
    essay.se.put("err")
    chooser.accept()
    user.choose(dialog.estimator, "MLE")
    dialog.accept()
    user.settle()
    rows = user.shown(tab, "Reliability of reporting categories").rows
    assert [(row[0], round(row[5], 1)) for row in rows] == [("Algebra", 0.8), ("Data", 0.8), ("Writing", 0.7)]
    near = user.shown(tab, "Students below, near").rows[0][2]
    assert tab.categories.k.isVisible()
    user.type(tab.categories.k, "1")
    assert user.shown(tab, "Students below, near").rows[0][2] < near
