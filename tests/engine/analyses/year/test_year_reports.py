"""The comparison in recipes, in reports and with projects of every format, and the start of next year."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from engine.analyses import KINDS
from engine.analyses.results import Results
from engine.analyses.year.kind import YEARS
from engine.analyses.year.settings import YearComparison
from engine.api import run
from engine.blocks.content import Paragraph, Table
from engine.errors import InputError
from engine.model.people import people_in
from engine.progress import Progress
from engine.project.editing.next_year import next_year
from engine.project.files.archive import load_project, save_project
from engine.project.files.last_year import read_last_year
from engine.project.files.recipe import load_recipe
from engine.report.compose import compose
from engine.report.export import run_reported
from tests.engine.report.test_compose import page_count
from tests.projects import FOLDER, every_kind
from tests.state_last_year import FOLDER as EXAMPLE
from tests.years import CUTS, beside, drawn, outcome, settings, year


def report(project, results=None, **choices):
    project, results = project.edited(report=project.report.edited(**choices)), results or Results()
    run_reported(project, results, Progress())
    return compose(project, results)


def words(section):
    return " ".join(block.text for block in section.blocks if isinstance(block, Paragraph))


@cache
def example():
    return load_recipe(EXAMPLE / "recipe.json"), Results()


def test_the_examples_briefing_names_the_planted_changes_and_no_others():
    text = words(report(*example(), preset="briefing").sections[0])
    assert (
        "reached Proficient rose on Grade 4 Mathematics (from about 36 percent to 50 percent). On the other 5" in text
    )
    assert "Results clearly fell for English learners on Grade 6 Mathematics, with no such" in text


def test_a_test_that_is_left_out_of_the_report_leaves_the_comparison_too():
    project, results = example()
    section = report(project, results, preset="briefing", left_out=[project.tests[1].id]).sections[0]
    assert "Grade 4" not in words(section) + repr([each.rows for each in section.blocks if isinstance(each, Table)])
    assert "any of the 5 tests" in words(section)


def test_the_briefing_keeps_to_a_page_with_many_tests_and_every_kind_of_finding():
    rng = np.random.default_rng(1)
    names = [f"Grade {k} {'English Language Arts and Literacy'}" for k in range(24)]
    last = year(*(settings(*drawn(rng, 1500), name=name) for name in names))
    truths = [{"shift": 0.4}] * 3 + [{"shift": -0.4}] * 3 + [{"second_group": 0.6}] * 18
    moved = [{}] * 21 + [{"cuts": {**CUTS, "values": [450, 500, 560]}}] * 3
    tests = [settings(*drawn(rng, 1500, **a), name=name, **b) for name, a, b in zip(names, truths, moved, strict=True)]
    made = report(beside(year(*tests), last), preset="briefing")
    assert "because the cut scores or the scale changed" in words(made.sections[0])
    assert page_count(replace(made, sections=made.sections[:1])) == 1


@pytest.mark.parametrize("name", ["format-1", "format-1-shared", "format-2", "format-2-shared", "format-3"])
def test_last_year_can_be_a_project_or_a_copy_of_any_format(name):
    project = load_project(FOLDER / "format-2.cutline")[0]
    project = project.with_analysis(YearComparison(name="Years", last_year=read_last_year(FOLDER / f"{name}.cutline")))
    exact, _ = outcome(project)
    shares = exact.tables["changes"].query("stat == 'at_or_above' and group == 'all'")
    assert len(shares) == 2
    assert shares["change"].abs().max() < (0.06 if name == "format-2-shared" else 1e-9)
    assert not exact.tables["changes"]["flagged"].any()
    results = Results()
    results.add(project.analyses[-1], exact)
    assert YEARS.view(project.analyses[-1], exact, project, results, project.report.ranges, project.tests[1])
    assert "Year on year" in [each.title for each in compose(project, results, only=project.analyses[-1:]).sections]


def test_a_recipe_names_last_years_project_and_its_tests(tmp_path):
    rng = np.random.default_rng(2)
    save_project(tmp_path / "2025.cutline", year(settings(*drawn(rng), name="Old")), Results())
    score, se, _ = drawn(rng, shift=0.3)
    (tmp_path / "s.csv").write_text("scale_score,se\n" + "".join(f"{a},{b}\n" for a, b in zip(score, se, strict=True)))
    test = settings(score, se, _, name="New", population={"file": "s.csv", "metric": "scale", "estimator": "MLE"})

    def tables(**entry):
        (tmp_path / "r.json").write_text(json.dumps({"format": 1, "tests": [test], "years": [{"name": "Y", **entry}]}))
        return run(tmp_path / "r.json")

    found = tables(last_year="2025.cutline", matches={"New": "Old"})["years"].set_index("stat").loc["mean"]
    assert (found["test"], found["this_year"], found["flagged"]) == ("New", pytest.approx(score.mean()), 1)
    for entry, cause in (({}, "name of a saved project"), ({"last_year": "s.csv"}, "not a Cutline project")):
        with pytest.raises(InputError, match=cause):
            tables(**entry)
    with pytest.raises(InputError, match="No test has the name"):
        tables(last_year="2025.cutline")


@pytest.mark.parametrize("same_items", [False, True])
def test_next_year_keeps_the_set_up_and_nothing_of_a_student(same_items, tmp_path):
    project = every_kind()
    last = next(each for each in project.analyses if each.kind == "years").last_year
    new = next_year(project, last, same_items=same_items)
    assert not any(people_in(new))
    assert (new.report, new.groups) == (project.report, project.groups)
    assert {each.kind for each in new.analyses} == set(KINDS) - {"links"}
    assert [each.name for each in new.analyses if each.test] == [each.name for each in project.analyses if each.test]
    adaptive, students, frequencies, _ = new.tests
    assert (adaptive.cuts, students.scale) == (project.tests[0].cuts, project.tests[1].scale)
    kept = [adaptive.bank.items, adaptive.forms, adaptive.scale, frequencies.cuts.values]
    assert [bool(each) for each in kept] == [same_items] * 4
    assert next(each for each in new.analyses if each.name == "LL").reliability == {}
    notes = " ".join(note for pair in outcome(new)[0].details.pairs for note in pair.notes)
    assert ("The items and the conversion table are last year's" in notes) == same_items
    save_project(tmp_path / "new.cutline", new, Results())
    assert load_project(tmp_path / "new.cutline")[0] == new
