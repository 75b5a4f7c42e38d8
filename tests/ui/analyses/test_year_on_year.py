"""Starting next year and comparing with last year, by pointing and clicking."""

import json

import numpy as np

from engine.analyses.results import Results
from engine.model.people import people_in
from engine.project.files.archive import save_project
from tests.state_last_year import FOLDER
from tests.state_programme import StateTest
from tests.ui.test_delivery import opened
from tests.years import drawn, settings, year
from ui.analyses import PANELS
from ui.workspace import TABS

PAGE = "Year on year"


def saved(path, seed, name, shift=0.0):
    save_project(path, year(settings(*drawn(np.random.default_rng(seed), shift=shift), name=name)), Results())
    return path


def test_a_comparison_is_corrected_undone_and_outlasts_last_years_file(user, tmp_path):
    last = saved(tmp_path / "2025.cutline", 1, "Old")
    user.window.files.open(saved(tmp_path / "2026.cutline", 2, "New", 0.3))
    page = user.tab(PAGE)
    assert "Choose last year's project" in user.text(page)
    (tmp_path / "other.cutline").write_text("No project")
    user.answer("ask_open_path", tmp_path / "other.cutline", last)
    user.click(page.last_year.choose_button)
    assert "not a Cutline project" in user.told.pop()
    user.click(page.last_year.choose_button)
    assert "No test has the name" in user.text(page)
    user.choose(page.match.match, "Old")
    assert "reached Proficient rose on New" in user.text(page)
    user.document.undo_stack.undo()
    user.settle()
    assert page.match.match.currentText() == "None has its name"
    user.document.undo_stack.redo()
    last.unlink()
    user.save_and_reopen(tmp_path / "2026.cutline")
    table = user.shown(user.tab(PAGE), "Proficiency and mean score in both years, by group")
    assert len(table.rows) == 5
    assert table.rows[4][1] != table.published.rows[4][1]


def test_next_year_asks_for_the_new_files_and_compares_them_with_this_year(user, tmp_path):
    recipe = json.loads((FOLDER / "recipe.json").read_text().replace('"../', f'"{FOLDER.parent.as_posix()}/'))
    (tmp_path / "r.json").write_text(json.dumps({"format": 1, "tests": recipe["tests"][:1]}))
    user.window.files.open(tmp_path / "r.json")
    user.save_and_reopen(path := tmp_path / "2026.cutline")
    content = path.read_bytes()
    user.answer("choose", None, "The Same Items")
    user.window.start_next_year()
    assert user.document.path == path

    scores = StateTest("Mathematics", 3).scores()
    scores[scores["raw"] > 20][["scale"]].to_csv(file := tmp_path / "math_03.csv", header=["Scale Score"], index=False)
    user.answer("ask_open_paths", [file])
    user.window.start_next_year()
    user.settle()
    assert (user.document.path, user.document.name, user.document.modified) == (None, "2026 (next year)", True)
    assert not any(people_in(user.document.project))
    user.click(opened(user).go)
    user.settle()
    page = user.tab(PAGE)
    assert "rose on Grade 3 Mathematics" in user.text(page)
    assert "The items and the conversion table are last year's" in user.shown(page, "Settings that differ").rows[0][1]
    assert path.read_bytes() == content


def test_every_page_shows_a_next_year_that_has_no_files_yet(user):
    user.open_example("state/checks")
    user.answer("choose", "New Items")
    user.answer("ask_open_paths", [])
    user.window.start_next_year()
    assert "not compared with last year" in user.told[-1]  # the example classifies none of its tests
    for test in user.document.project.tests[::3]:
        user.document.select(test)
        for title in (*TABS, *(panel.title for own in PANELS.values() for panel in own if panel.title)):
            user.tab(title)
    assert not any(test.bank.items for test in user.document.project.tests)
