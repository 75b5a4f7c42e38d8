"""The classification chapter's tables across tests."""

from functools import cache

import numpy as np
import pytest

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.view.screen import classification_output, groups_output
from engine.blocks.content import Figure, Paragraph, Section
from engine.classification.ranges import Range
from engine.model.groups import GroupColumn, GroupValue
from engine.progress import Progress
from engine.report.compose import compose
from engine.report.export import run_reported
from engine.report.scope import TOPICS
from tests.blocks import leaves, tables_in
from tests.projects import finished
from tests.students import values
from tests.unlike_tests import FIVE, unlike_tests

WITHOUT_RELIABILITY = {topic.key: False for topic in TOPICS if topic.kind is not CLASSIFICATIONS}


@cache
def computed():
    return finished(unlike_tests())


def chapter(*, workbook=False, groups=(), **settings):
    project, results = computed()
    project = project.edited(report=project.report.edited(**settings), groups=groups)
    run_reported(project, results, Progress())
    return compose(project, results, workbook=workbook).sections


@cache
def figures(name, analysis=0):
    project, _ = computed()
    test = next(test for test in project.tests if test.name == name)
    return values(test, CLASSIFICATIONS.of(project, test)[analysis])


def rows_of(sections, title, test):
    """A test's rows as {column: value}, from whichever table with this title has them."""
    rows = []
    for table in tables_in(sections):
        if table.title.partition(" – ")[0] == title:
            own = [row for row in table.rows if row[0] == test or table.title.endswith(f" – {test}")]
            rows += [dict(zip([column.name for column in table.columns], row, strict=True)) for row in own]
    return rows


def all_sections(blocks):
    for block in (block for block in blocks if isinstance(block, Section)):
        yield from (block, *all_sections(block.blocks))


@pytest.mark.parametrize(
    ("row", "test", "analysis"),
    [
        ("Mathematics", "Mathematics", 0),
        ("Reading", "Reading", 0),
        ("Science Form A", "Science", 0),
        ("Science Form B", "Science", 1),
        ("Civics", "Civics", 0),
        ("Writing", "Writing", 0),
    ],
)
def test_each_test_and_form_has_its_own_figures_under_its_own_levels(row, test, analysis):
    sections, own = chapter(ranges={"on": False}), figures(test, analysis)
    levels = next(each for each in computed()[0].tests if each.name == test).cuts.levels
    (overall,) = rows_of(sections, "Overall classification accuracy and consistency", row)
    assert (overall["Accuracy"], overall["Kappa"]) == (own["all", "accuracy", "all"], own["all", "kappa", "all"])
    for stat in ("accuracy", "consistency"):
        (by_level,) = rows_of(sections, f"Classification {stat} by performance level", row)
        expected = [own["all", f"{stat}_given_observed_level", f"level{k + 1}"] for k in range(len(levels))]
        assert [by_level[level] for level in levels] == expected
    at_cuts = {
        each["Cut"]: each["False positive"] for each in rows_of(sections, "Accuracy and consistency at each cut", row)
    }
    cuts = range(1, len(levels)) if len(levels) > 2 else ()
    assert at_cuts == {f"{levels[k - 1]}/{levels[k]}": own["all", "false_positive", f"cut{k}"] for k in cuts}


def test_the_students_in_each_level_are_counted_from_their_scores():
    test = computed()[0].tests[1]
    students, sections = test.population.students, chapter(ranges={"on": False})
    level = np.searchsorted(test.cuts.values, students.score, side="right")
    (everyone,) = rows_of(sections, "Students in each performance level", "Reading")
    assert [everyone[name] for name in FIVE] == pytest.approx(np.bincount(level) / 600)
    _, learners, _ = rows_of(sections, "Students in each performance level by group", "Reading")
    own = level[students.groups[0].codes == 1]
    assert (learners["Group"], learners["Students"]) == ("English learners", len(own))
    assert [learners[name] for name in FIVE] == pytest.approx(np.bincount(own) / len(own))


def test_a_test_without_the_reliability_section_still_has_its_errors():
    sections = chapter(sections=WITHOUT_RELIABILITY)
    (row,) = rows_of(sections, "Reliability and standard error of measurement", "Writing")
    scores = computed()[0].tests[-1].population.students.score
    assert row["SEM"] == pytest.approx(scores.std(ddof=1) * np.sqrt(1 - 0.8))
    (typed,) = rows_of(sections, "Conditional standard error of measurement at each cut", "Civics")
    assert typed["CSEM"] == pytest.approx(np.interp(0.25, [-1, 1], [0.4, 0.3]))


def test_every_test_and_form_has_its_reliability_once():
    tables = [
        each for each in tables_in(chapter()) if each.title.startswith("Reliability") and "group" not in each.title
    ]
    names = sorted(row[0].removesuffix(" Form A") for table in tables for row in table.rows)
    assert names == ["Civics", "Mathematics", "Reading", "Science", "Science Form B", "Writing"]


def test_an_sem_is_withheld_with_the_sd_that_it_would_give_away():
    rows = rows_of(
        chapter(sections=WITHOUT_RELIABILITY), "Reliability and standard error of measurement by group", "Mathematics"
    )
    withheld = {row["Group"]: [isinstance(row[name], Range) for name in ("SD", "SEM")] for row in rows}
    assert withheld["Region: North"] == [True, True]
    assert withheld["English learners"] == [False, False]


def test_groups_that_every_test_suppresses_are_named_in_a_note():
    table = next(
        each for each in tables_in(chapter()) if each.title == "Classification accuracy by group – Mathematics"
    )
    assert [row[0] for row in table.rows] == [
        "All students",
        "English learners",
        "Not English learners",
        "Region: North",
    ]
    assert "Region: Island, Region: South" in table.note


def test_labels_order_and_hiding_reach_the_report_the_workbook_and_the_screen():
    learners = (GroupValue(value="N", hidden=True), GroupValue(value="Y", label="Multilingual learners"))
    groups = (
        GroupColumn(column="Region", label="Area"),
        *(GroupColumn(column=heading, values=learners) for heading in ("EL", "ell")),
    )
    project, results = computed()
    project = project.edited(groups=groups)
    shown = (project, project.analyses[0], results, project.report.ranges)
    everything = [*chapter(workbook=True, groups=groups), *groups_output(*shown).blocks]
    assert not any(text in repr(everything) for text in ("English learners", "EL: ", "Region: "))
    rows = rows_of(everything, "Classification consistency by group", "Mathematics")
    assert [row["Group"] for row in rows] == ["All students", "Area: North", "Multilingual learners"]
    assert list(dict(classification_output(*shown).groups).values()) == [row["Group"] for row in rows]


@pytest.mark.parametrize(
    ("settings", "appendices"),
    [
        ({}, 0),
        ({"workbook": True}, 5),
        ({"sections": {"appendices": True}}, 5),
        ({"preset": "full"}, 5),
        ({"preset": "full", "sections": {"appendices": False}}, 0),
        ({"preset": "summary"}, 0),
    ],
)
def test_the_appendices_are_a_choice_and_always_in_the_workbook(settings, appendices):
    sections = chapter(**settings)
    assert sum(section.title.startswith("Appendix") for section in sections) == appendices
    assert ("In score tables" in repr(sections)) == bool(appendices)


def test_sections_keep_their_keys_through_new_names():
    project, results = computed()
    keys = [section.key for section in all_sections(chapter(workbook=True))]
    assert all(keys) and len(set(keys)) == len(keys)
    project = project.with_test(project.tests[0].edited(name="Algebra"))
    project = project.with_analysis(project.analyses[0].edited(name="Ours"))
    assert [section.key for section in all_sections(compose(project, results, workbook=True).sections)] == keys


def test_the_report_has_none_of_the_programs_own_words():
    text = repr(chapter(workbook=True)).casefold()
    assert [
        words for words in ("entry to", "whole bank", "the bank", "testings", "reported score") if words in text
    ] == []
    assert "Default" not in repr([each for each in leaves(chapter()) if not isinstance(each, Paragraph)])


def test_each_set_of_cuts_is_a_line_that_steps_down_at_its_cuts():
    sections = chapter(workbook=True, ranges={"on": False})
    (figure,) = (each for each in leaves(sections) if isinstance(each, Figure) and each.title.startswith("Sets of"))
    _, panel = figure.all_panels[0].series
    scores = computed()[0].tests[0].population.students.score
    assert (panel.kind, panel.x[1:-1].tolist()) == ("line", [9, 9, 12, 12, 18, 18])
    assert panel.y[::2] == pytest.approx([100 * (scores >= cut).mean() for cut in (0, 9, 12, 18)])
