"""The reliability that a classified test has without being asked, in recipes, reports and earlier projects."""

import json

import pytest

import cutline
from engine.analyses.classification.settings import DefaultMethod, Lee
from engine.analyses.reliability.kind import RELIABILITIES
from engine.analyses.reliability.settings import Reliability
from engine.blocks.content import Figure, Paragraph
from engine.errors import InputError
from engine.progress import Progress
from engine.project.files.archive import load_project
from engine.project.files.recipe import load_recipe
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from tests.analyses import project_of
from tests.blocks import leaves, tables_in
from tests.projects import FOLDER, finished
from tests.reliability import measured, with_categories
from tests.students import make, mixed_form

DEFAULT = DefaultMethod(name="Default")


def titles(project, results):
    return [table.title for table in tables_in(compose(project, results).sections)]


def test_the_state_examples_chapter_has_a_table_for_each_question_with_the_classifications_reliability():
    project, results = finished(load_recipe(cutline.example("state")))
    assert not [each for each in project.analyses if isinstance(each, Reliability)]
    tables = {table.title: table for table in tables_in(compose(project, results).sections)}
    printed = {row[0]: row[-1] for row in tables["Reliability and standard error of measurement"].rows}
    for analysis in project.analyses:
        rows = results.current(project, analysis).tables["indices"].query("group == 'all' and stat == 'reliability'")
        assert printed[project.test(analysis.test).name] == rows["value"].item()
    assert len(tables["Conditional standard error of measurement by decile"].rows) == 12
    assert len(tables["Reliability of reporting categories"].rows) == 6 * 3 + 6 * 4
    assert "English learners" in [
        row[1] for row in tables["Reliability and standard error of measurement by group"].rows
    ]
    assert not [title for title in tables if "frequencies" in title or "other tests" in title.partition(" – ")[2]]
    workbook = [table.title for table in tables_in(compose(project, results, workbook=True).sections)]
    assert sum(title.startswith("Score frequencies") for title in workbook) == 12


@pytest.mark.parametrize(("name", "has_tables"), [("format-2", True), ("format-2-shared", False)])
def test_an_earlier_project_gains_the_tables_unless_it_lacks_its_students(name, has_tables):
    project, results = load_project(FOLDER / f"{name}.cutline")
    (students,) = (test for test in project.tests if test.name == "Students")
    project = project.edited(report={"preset": "classification"})
    implied = RELIABILITIES.implied(project)
    bring_up_to_date(
        project, results, Progress(), only=[*implied, *(a for a in project.analyses if a.kind == DEFAULT.kind)]
    )
    (own,) = (results.current(project, each) for each in implied if each.test == students.id)
    assert bool(own.tables) == has_tables


def test_each_classified_form_has_a_row_and_a_line_in_the_curves():
    items = mixed_form()
    forms = {"A": [item.id for item in items[:25]], "B": [item.id for item in items[15:]]}
    first = make(items, forms=forms), Lee(name="On A", form="A"), Lee(name="On B", form="B")
    report = compose(*finished(project_of(first, (make(items).edited(name="Other"), DEFAULT))))
    rows = next(each for each in tables_in(report.sections) if each.title.endswith("by decile")).rows
    assert [row[0] for row in rows] == ["Test Form A", "Test Form B", "Other"]
    curves = next(each for each in leaves(report.sections) if isinstance(each, Figure) and "information" in each.title)
    assert [[line.name for line in panel.series] for panel in curves.all_panels] == [["A", "B"], ["All items"]]


def test_what_stops_an_added_analysis_only_leaves_a_remark_in_an_implied_one():
    test = with_categories(make(mixed_form(count=45)), map(str, range(45)))
    with pytest.raises(InputError, match="makes 45 reporting categories, and there can be at most 40"):
        measured(test)
    blocks = list(leaves(compose(*finished(project_of((test, DEFAULT)))).sections))
    assert any("makes 45 reporting categories" in each.text for each in blocks if isinstance(each, Paragraph))
    assert "Reliability and standard error of measurement" in [each.title for each in tables_in(blocks)]


def test_a_proficiency_cut_that_is_gone_costs_an_implied_analysis_only_its_labels():
    test = with_categories(make(mixed_form(), (0,)), "AB" * 20, cut=3)
    with pytest.raises(InputError, match="Cut 3 is chosen as the proficiency cut"):
        measured(test)
    project, results = finished(project_of((test, DEFAULT)))
    assert [title for title in titles(project, results) if "categor" in title] == [
        "Expected reliability of reporting categories",
        "Expected correlations among reporting categories",
    ]


def test_the_sections_can_be_switched_off_and_go_with_their_test():
    tests = [
        (with_categories(make(mixed_form()), "AB" * 20).edited(name=name), DefaultMethod(name="D")) for name in "XYZ"
    ]
    project, results = finished(project_of(*tests, report={"preset": "classification", "left_out": [tests[0][0].id]}))
    table = next(each for each in tables_in(compose(project, results).sections) if each.title.endswith("by decile"))
    assert [row[0] for row in table.rows] == ["Y", "Z"]
    off = project.edited(report={"preset": "classification", "sections": {"reliability": False, "categories": False}})
    assert not [title for title in titles(off, results) if "decile" in title or "categor" in title]


def test_a_recipe_combines_values_and_refuses_one_that_no_item_has(tmp_path):
    rows = [f"i{k},{k / 5 - 1:.1f},{k % 3 + 1}" for k in range(12)]
    (tmp_path / "items.csv").write_text("\n".join(["id,b,claim", *rows]))

    def run(values):
        test = {
            "name": "T",
            "bank": {"file": "items.csv", "D": 1},
            "category_rules": {"combined": [{"name": "Reasoning", "values": values}]},
            "reliabilities": [{"name": "R", "attribute": "claim"}],
        }
        (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
        return cutline.run(tmp_path / "recipe.json")["reliability"].query("stat == 'points'")

    assert run([2, 3]).set_index("category")["value"].to_dict() == {"all": 12, "1": 4, "Reasoning": 8}
    with pytest.raises(InputError, match='No item has 4 under "claim"'):
        run([2, 4])
