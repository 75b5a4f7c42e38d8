"""What the reliability tables publish of real students."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.reliability.settings import Reliability
from engine.blocks.content import NumberStyle
from engine.irt.people import Grouping
from engine.irt.responses import Responses
from engine.irt.students import Students, Subscores
from engine.project.files.archive import load_project, save_project
from engine.project.files.sharing import shareable
from engine.report.compose import compose
from tests.analyses import project_of
from tests.blocks import tables_in
from tests.projects import contents_of, finished
from tests.reliability import measured, with_categories
from tests.students import listed, make, rasch_form, respond

CUTS = (-0.52, 0.57)


def with_students(count, *, homeless=0, cuts=CUTS, subscores=lambda _: ()):
    """Any homeless students are all in the lowest level."""
    rng = np.random.default_rng(1)
    theta = np.append(rng.normal(size=count - homeless), rng.normal(-1.8, 0.4, homeless))
    groups = (Grouping("g", ("general", "homeless"), np.uint8(np.arange(count) >= count - homeless)),)
    students = Students(theta, np.full(count, 0.3), subscores=subscores(theta), groups=groups if homeless else ())
    return make(cuts=cuts, population={"students": students})


def report_of(test, *analyses):
    return compose(*finished(project_of((test, DefaultMethod(name="Default"), *analyses))), workbook=True)


def printed(report, title):
    table = next(each for each in tables_in(report.sections) if each.title.startswith(title))
    return [[c.text(cell, NumberStyle()) for c, cell in zip(table.columns, row, strict=True)] for row in table.rows]


def test_means_that_the_classification_withholds_are_withheld_with_all_that_follows_from_them():
    report = report_of(with_students(2000, homeless=10))
    everyone, general, homeless = printed(report, "Reliability and standard error of measurement by group")
    assert "†" not in everyone
    assert (general[2:5], general[-1]) == (["†"] * 3, "†")
    assert homeless[1:] == ["10", *["†"] * 5]
    for row in printed(report, "Every score's reliability"):
        assert (row[4:7] == ["†"] * 3) == (row[0] != "All students")


@settings(max_examples=15)
@given(st.integers(0, 100), st.integers(10, 600), st.sampled_from([0, 1, 3]))
def test_no_row_of_the_frequency_table_has_a_small_group_or_a_students_own_score(seed, count, places):
    score = np.random.default_rng(seed).normal(500, 40, count).round(places)
    test = make(cuts=(463, 552), metric="scale", population=listed(score, metric="scale", se=np.full(count, 12.5)))
    rows = measured(test).tables["frequencies"].query("stat == 'n'")
    assert rows["value"].min() >= 10
    lowest = rows["lowest"].to_numpy()[1:]
    assert rows["value"].tolist() == np.bincount(np.searchsorted(lowest, score, side="right")).tolist()
    assert all(edge % 2 == 0 or edge % 5 == 0 or edge in (463, 552) for edge in lowest)
    if np.bincount(np.searchsorted((463, 552), score, side="right"), minlength=3).min() >= 10:
        assert {463, 552} <= set(lowest)


def test_frequencies_are_exact_only_where_everyones_share_in_each_level_is():
    exact = printed(report_of(with_students(2000)), "Score frequencies")
    assert sum(int(row[1]) for row in exact) == 2000
    assert (exact[0][0].startswith("Under"), exact[-1][0].endswith("or higher")) == (True, True)
    thin_top = printed(report_of(with_students(2000, cuts=(0, 3.2))), "Score frequencies")
    assert {row[1] for row in thin_top} == {"†"}
    assert not any("." in cell for row in thin_top for cell in row[2:])
    assert printed(report_of(with_students(250)), "Score frequencies") == []


def test_a_category_that_few_students_have_is_suppressed_and_a_thin_label_is_a_range():
    def subscores(theta):
        rare = np.where(np.arange(len(theta)) < 9, theta, np.nan)
        return Subscores("Rare", None, rare, np.full(len(theta), 0.5)), Subscores(
            "Wide", None, theta, np.full(len(theta), 0.5)
        )

    report = report_of(with_students(400, cuts=(2.4,), subscores=subscores))
    ((name, _, _, above, _, accuracy_above, _),) = printed(report, "Students below, near and above")
    assert (name, above[0], accuracy_above) == ("Wide", "≤", "†")
    assert [row[0] for row in printed(report, "Reliability of reporting categories")] == ["Wide"]


@pytest.mark.parametrize(("fewer", "withheld"), [(0, False), (2, True), (40, False)])
def test_responses_of_a_few_students_fewer_have_no_mean_to_subtract(fewer, withheld):
    items, rng = rasch_form(12), np.random.default_rng(0)
    scores = respond(rng, items, rng.normal(size=500))
    responses = {"file": Responses(tuple(item.id for item in items), scores[fewer:])}
    test = make(items, population=listed(scores.sum(axis=1), metric="raw"), responses=responses)
    (row,) = printed(report_of(test, Reliability(name="With alpha", responses="file")), "Coefficient alpha")
    assert (row[1:5] == ["†"] * 4) == withheld
    assert float(row[5]) > 0.5


@pytest.mark.parametrize(("count", "lacking"), [(500, 0), (500, 1), (4000, 1)])
def test_the_points_of_a_student_with_no_category_scores_do_not_follow_by_subtraction(count, lacking):
    items, rng = rasch_form(12), np.random.default_rng(0)
    scores = respond(rng, items, rng.normal(size=count)).astype(float)
    halves = [np.append(np.full(lacking, np.nan), half[lacking:].sum(axis=1)) for half in np.hsplit(scores, 2)]
    students = Students(scores.sum(axis=1), subscores=tuple(map(Subscores, "AB", ("raw", "raw"), halves)))
    test = with_categories(make(items, population={"students": students, "metric": "raw"}), "AAAAAABBBBBB")
    table = next(t for t in tables_in(report_of(test).sections) if t.title.startswith("Reliability of reporting"))
    mean = table.rows[0][[column.name for column in table.columns].index("Mean")]
    exact = np.nanmean(halves[0])
    expected = {(500, 0): exact, (500, 1): np.nan, (4000, 1): round(exact, 2)}[count, lacking]
    assert float(mean) == pytest.approx(expected, abs=1e-12, nan_ok=True)


def test_groups_have_their_own_alpha_and_category_reliability_unless_either_file_has_too_few_of_them():
    items, rng = rasch_form(12), np.random.default_rng(0)
    codes = np.repeat(np.uint8([0, 1, 2, 3]), [1500, 1500, 40, 5])
    theta = rng.normal(size=len(codes)) * np.array([1.3, 0.7, 1, 1])[codes]
    scores, again = (respond(rng, items, theta) for _ in range(2))
    groups = (Grouping("g", ("wide", "narrow", "next", "few"), codes),)
    subscores = (Subscores("A", "raw", scores[:, ::2].sum(axis=1).astype(float)),)
    students = Students(scores.sum(axis=1).astype(float), subscores=subscores, groups=groups)
    responses = {"file": Responses(tuple(item.id for item in items), scores, groups=groups)}
    test = make(items, population={"students": students, "metric": "raw"}, responses=responses)
    report = report_of(with_categories(test, "AB" * 6), Reliability(name="With alpha", responses="file"))
    alphas, reliabilities = (
        {row[0]: row[1:] for row in printed(report, title)}
        for title in ("Coefficient alpha by group", "Each group's reliability")
    )
    assert {*alphas["G: few"], *alphas["G: next"], *reliabilities["G: few"], *reliabilities["G: next"]} == {"*"}
    for code, name in enumerate(("G: wide", "G: narrow")):
        first, second = (each[codes == code, ::2] for each in (scores, again))
        alpha = 6 / 5 * (1 - first.var(axis=0).sum() / first.sum(axis=1).var())
        assert float(alphas[name][1]) == pytest.approx(alpha, abs=5e-4)
        retest = np.corrcoef(first.sum(axis=1), second.sum(axis=1))[0, 1]
        assert float(reliabilities[name][0]) == pytest.approx(retest, abs=0.05)


def test_a_copy_for_sharing_reports_the_same_tables_and_holds_no_withheld_figure_or_category_score(tmp_path):
    test = with_students(
        400, homeless=10, subscores=lambda theta: (Subscores("A", None, theta + 0.125, 0 * theta + 0.5),)
    )
    project, results = finished(project_of((test, DefaultMethod(name="Default"))))
    save_project(path := tmp_path / "shared.cutline", *shareable(project, results))
    text, students = b"".join(contents_of(path).values()), test.population.students
    secrets = [students.score[-10:].mean(), students.score[:-10].mean(), *students.subscores[0].score]
    assert not [value for value in secrets if repr(float(abs(value)))[:10].encode() in text]
    reports = [compose(*each, workbook=True) for each in ((project, results), load_project(path))]
    for title in ("Reliability and standard", "Conditional standard", "Score frequencies", "Reliability of reporting"):
        assert printed(reports[0], title) == printed(reports[1], title) != []
