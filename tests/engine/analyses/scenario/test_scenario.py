"""Scenarios against counts of the students themselves, and against the classification of each test alone."""

import json
import re

import numpy as np
import pytest
from scipy.stats import norm

from engine import api
from engine.analyses.classification.sem_sets import one_sem_away
from engine.analyses.classification.settings import Guo, Rudner
from engine.analyses.results import compute
from engine.analyses.scenario.chart import live_chart
from engine.analyses.scenario.kind import SCENARIOS
from engine.analyses.scenario.run import movers_of
from engine.analyses.scenario.sentences import finding, in_whole_percents
from engine.classification.ranges import Range, RangeRules
from engine.errors import InputError
from engine.irt.responses import Responses
from engine.progress import Progress
from engine.report.compose import compose
from tests.analyses import project_of
from tests.blocks import tables_in
from tests.projects import finished
from tests.scenarios import exact_view, with_scenario
from tests.students import listed, make, rasch_form, respond, values
from tests.unlike_tests import unlike_tests

UNLIKE = unlike_tests()
MATHEMATICS, READING, SCIENCE, CIVICS, WRITING = UNLIKE.tests
EVERY_LEVEL = ["Basic", "Proficient", "Advanced"]


def cuts_after(view, number):
    return tuple(view.cut("after", number, k) for k in range(len(view.tests[number - 1].levels) - 1))


def only(test, **settings):
    return exact_view(UNLIKE, tests=[test.id], **settings)


@pytest.mark.parametrize("seed", range(6))
def test_the_students_who_change_level_are_those_counted_one_by_one(seed):
    rng = np.random.default_rng(seed)
    levels = [*rng.choice(EVERY_LEVEL, rng.integers(1, 4), replace=False), "Approached"]
    view = exact_view(UNLIKE, levels=levels, by="sems", amount=rng.uniform(-3, 3))
    together = []
    for number, test in enumerate((MATHEMATICS, READING, None, WRITING), 1):
        if test is None:
            continue
        students = test.population.students
        before, after = (
            np.searchsorted(c, students.score, "right") for c in (test.cuts.values, cuts_after(view, number))
        )
        assert view.count("changed", number) == pytest.approx(np.sum(before != after))
        assert view.value("moved_up", number) == pytest.approx(np.mean(after > before))
        assert view.value("moved_down", number) == pytest.approx(np.mean(after < before))
        assert view.shares("after")[number - 1] == pytest.approx(
            np.bincount(after, minlength=len(test.cuts.level_names)) / len(after)
        )
        if students.groups:
            together += (before != after)[students.groups[0].codes == 1].tolist()
    # One test heads the column EL and the other ell.
    assert view.count("changed", group=view.groups[0]["English learners"]) == pytest.approx(sum(together))
    assert view.left_out() == ["Civics is left out. It has none of the levels whose cuts move."]


def test_accuracy_is_that_of_the_test_with_the_new_cuts():
    view = exact_view(UNLIKE, by="sems", amount=-1)
    assert len(view.tests) == 5
    for number, test in enumerate(UNLIKE.tests, 1):
        analysis, main = UNLIKE.analyses_of(test)[0], view.tests[number - 1].main
        moved = test.edited(cuts=test.cuts.edited(values=cuts_after(view, number)))
        assert moved.cuts.values[main] == one_sem_away(test, analysis, test.cuts)[0].values[main]
        for when, each in (("before", test), ("after", moved)):
            alone = values(each, analysis)
            assert view.value(f"accuracy_{when}", number) == pytest.approx(alone["all", "accuracy", "all"])
            assert view.value(f"cut_accuracy_{when}", number) == pytest.approx(
                alone["all", "accuracy", f"cut{main + 1}"]
            )


def test_a_test_without_students_has_the_shares_of_normal_theory():
    test = make(cuts=(0.0,))
    project, sd = project_of((test, Rudner(name="Rudner", se=((0, 0.4),)))), np.hypot(1, 0.4)
    view = exact_view(project, by="sems", amount=1)
    assert (cuts_after(view, 1), view.value("changed")) == ((0.4,), pytest.approx(norm.cdf(0.4 / sd) - 0.5, abs=1e-4))
    assert "Students" not in [column.name for column in view.by_test().columns]
    assert cuts_after(exact_view(project, by="percent", amount=20), 1)[0] == pytest.approx(
        sd * norm.ppf(0.8), abs=0.005
    )


@pytest.mark.parametrize("target", [1, 25, 41.5, 50, 66, 99])
def test_a_target_gets_the_nearest_of_all_the_cuts_between_the_neighbours(target):
    for test, level, possible in ((MATHEMATICS, "Proficient", range(9, 18)), (READING, "Met", range(481, 550))):
        view, scores = only(test, levels=[level], by="percent", amount=target), test.population.students.score
        nearest = min(abs(np.mean(scores >= cut) - target / 100) for cut in possible)
        assert abs(view.value("at_or_above_after", 1) - target / 100) == pytest.approx(nearest)
        assert view.tests[0].stopped == (target in (1, 99) or nearest > 0.05)


@pytest.mark.parametrize(
    ("levels", "points", "cuts"),
    [
        (["Proficient"], 4, (8, 17, 18)),
        (["Proficient"], 5, (8, 17, 18)),
        (["proficient"], -50, (8, 9, 18)),
        (EVERY_LEVEL, 6, (14, 19, 24)),
        (EVERY_LEVEL, 1e9, (22, 23, 24)),
        (EVERY_LEVEL, -1e9, (1, 2, 3)),
    ],
)
def test_a_cut_stops_before_its_neighbour_and_at_the_end_of_the_scale(levels, points, cuts):
    view = only(MATHEMATICS, levels=levels, by="points", amount=points)
    assert (cuts_after(view, 1), view.tests[0].stopped) == (cuts, points not in (4, 6))
    assert ("stops short" in finding(view)) == view.tests[0].stopped


@pytest.mark.parametrize("amount", [-10, 10])
def test_every_kind_of_test_takes_the_largest_move(amount):
    view = exact_view(UNLIKE, levels=[*EVERY_LEVEL, "Exceeded", "Pass"], by="sems", amount=amount)
    assert [each.direction for each in view.tests] == [np.sign(amount)] * 5
    assert all(np.diff(cuts_after(view, number)).min(initial=1) > 0 for number in view.names)


def test_no_move_changes_nobody():
    view = exact_view(UNLIKE)
    assert (view.scenario.by, view.value("changed"), view.shares("after")) == ("sems", 0, view.shares("before"))
    assert finding(view).startswith("The scenario moves no cut score.")


def test_weights_and_a_response_file_are_followed():
    rng, items = np.random.default_rng(2), rasch_form(12)
    responses, weight = respond(rng, items, rng.normal(size=400)), rng.uniform(1, 3, 400)
    raw = responses.sum(axis=1)
    weighted = make(items, (6,), "raw", population=listed(raw, (), "raw", weight=weight))
    recorded = make(items, (6,), "raw", responses={"r": Responses(tuple(item.id for item in items), responses)})
    project = project_of(weighted, (recorded.edited(name="Other"), Guo(name="Guo", responses="r")))
    view = exact_view(project, amount=1)
    assert view.value("moved_down", 1) == pytest.approx(np.average(raw == 6, weights=weight))
    assert view.count("moved_down", 2) == pytest.approx(np.sum(raw == 6))
    assert [each.counted for each in view.tests] == [False, True]


def test_a_test_of_too_few_students_is_left_out_and_the_rest_go_on():
    few = make(rasch_form(24), (8, 13, 18), "raw", population=listed(range(5, 12), (), "raw")).edited(name="Few")
    project = UNLIKE.with_test(few.edited(cuts=MATHEMATICS.cuts))
    view = exact_view(project, tests=[MATHEMATICS.id, few.id], levels=["Proficient"], amount=-1)
    assert list(view.names.values()) == ["Mathematics"]
    assert "fewer than 10 students" in view.left_out()[0]
    alone = with_scenario(project, tests=[few.id], levels=["Proficient"])
    assert "suppressed" in SCENARIOS.remark(compute(alone, alone.analyses[-1]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"by": "points"}, "A point is not the same on all of these tests"),
        ({"levels": ["Proficent"]}, 'has a level "Proficent" that starts at a cut. The levels that do are Basic'),
        ({"levels": ["Proficient", "Below Basic"]}, 'No level "Below Basic" starts at a cut'),
        ({"levels": []}, "Choose at least one level"),
        ({"tests": []}, "Choose at least one test"),
        ({"by": "percent", "amount": 0.5}, "percent from 1 to 99"),
        ({"by": "percent", "amount": 50, "levels": EVERY_LEVEL}, "cannot have the same target"),
        ({"amount": -11}, "at most 10 SEMs"),
    ],
)
def test_what_is_refused(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        exact_view(UNLIKE, **settings)


@pytest.mark.parametrize("settings", [{"amount": -0.7}, {"by": "percent", "amount": 35}])
def test_the_chart_that_follows_the_slider_is_the_chart_of_the_result(settings):
    project, results = finished(with_scenario(UNLIKE, **settings))
    scenario, rules = project.analyses[-1], RangeRules()
    whole = SCENARIOS.view(scenario, results.current(project, scenario), project, results, rules)[0].as_table()
    movers = movers_of(SCENARIOS.inputs(scenario, project).tests, Progress())[0]
    live = live_chart(project, scenario, movers, rules).as_table()
    for first, second in ((whole, live), (whole.published, live.published)):
        assert [row[:3] for row in first.rows] == [row[:3] for row in second.rows]
        assert [row[3] for row in first.rows] == pytest.approx([row[3] for row in second.rows])


def test_it_follows_a_level_that_is_renamed_and_outlasts_a_tests_new_name():
    project, results = finished(with_scenario(UNLIKE, tests=[CIVICS.id], levels=["Pass"], amount=1))
    assert results.current(project.with_test(CIVICS.edited(name="Government")), project.analyses[-1])
    project = project.with_edited_test(CIVICS.edited(cuts=CIVICS.cuts.edited(levels=("Not yet", "Ready"))))
    assert project.analyses[-1].levels == ("Ready",)


def test_a_recipe_gives_its_file(tmp_path):
    scores = np.random.default_rng(1).normal(500, 40, 200).round()
    (tmp_path / "scores.csv").write_text("score,se\n" + "".join(f"{score:g},12\n" for score in scores))
    test = {
        "cuts": {"metric": "scale", "values": [480, 520], "levels": ["Low", "Middle", "High"]},
        "population": {"file": "scores.csv", "score": "score", "se": "se", "metric": "scale", "estimator": "MLE"},
    }
    recipe = {"format": 1, "tests": [{"name": name, **test} for name in "AB"]}
    recipe["scenarios"] = [{"name": "Lower", "levels": "High", "amount": -5}]
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    table = api.run(tmp_path / "recipe.json")["scenarios"]
    assert list(table) == ["analysis", "test", "group", "stat", "key", "value"]
    moved = table[table["stat"] == "moved_up"]
    assert dict(zip(moved["test"], moved["value"], strict=True)) == pytest.approx(
        dict.fromkeys(["A", "B", "all"], np.mean((scores >= 515) & (scores < 520)))
    )


@pytest.mark.parametrize(
    ("share", "ends"),
    [
        (0.4849, (0.48, 0.48)),
        (0.001, (0, 0.01)),
        (0.0, (0, 0)),
        (Range(0.485, 0.485, 3), (0.48, 0.49)),
        (Range(0.596, 0.597, 3), (0.6, 0.6)),
        (Range(0.2, 0.4), (0.2, 0.4)),
    ],
)
def test_a_published_figure_is_not_rounded_twice(share, ends):
    whole = in_whole_percents(share)
    assert (whole.low, whole.high) == ends


def test_groups_that_only_some_tests_have_are_not_to_be_compared_with_all_students():
    [alone], [together] = (each.by_group() for each in (only(MATHEMATICS), exact_view(UNLIKE)))
    assert "cannot be compared" not in alone.note
    assert re.search("Some groups have no figures on .*cannot be compared", together.note)
    project, results = finished(with_scenario(UNLIKE))
    briefing = project.edited(report=project.report.edited(preset="briefing", chapter=7))
    report = compose(briefing, results)
    assert any("cannot be compared" in table.note for table in tables_in(report.sections))
    assert report.chapter is None


def with_shares_above(*counts):
    """Make a project of tests on which so many of 1,000 students are well over the one cut. None has no students."""
    pairs = []
    for number, count in enumerate(counts, 1):
        given = {} if count is None else {"population": listed(np.where(np.arange(1000) < count, 2.0, -2.0))}
        test = make(cuts=(0.0,), **given).edited(name=f"Grade {number}")
        pairs.append((test, Rudner(name="Rudner", se=((0, 0.4),), true_scores="estimates" if given else None)))
    return project_of(*pairs)


def test_tests_with_the_same_whole_percent_are_named_together():
    said = finding(exact_view(with_shares_above(400, 428, 431), by="points", amount=0.1))
    assert "lowest on Grade 1, at 40 percent, and highest on Grade 2 and Grade 3, at 43 percent" in said


def test_the_chart_says_which_of_its_bars_are_not_from_students():
    mixed, alike = (exact_view(with_shares_above(400, other), by="points", amount=0.1) for other in (None, 500))
    assert "The percents for Grade 2 are expected ones" in mixed.chart().note
    assert "expected" not in alike.chart().note
