"""Attempts to recover a few students' scores from scenarios whose cuts differ by one point.

The reader has the chapter's tables, every figure in a copy for sharing, and each group's size. The unknowns are the
students of each school at each raw score on each test.
"""

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from engine.analyses.classification.settings import DefaultMethod, Lee, Rudner
from engine.analyses.scenario.kind import SCENARIOS
from engine.analyses.scenario.published import published, values_of
from engine.analyses.scenario.view import ScenarioView
from engine.blocks.content import NumberStyle
from engine.classification.ranges import FEW, Range, RangeRules, figures_in
from engine.irt.people import Grouping
from engine.project.files.sharing import shareable
from engine.report.compose import compose
from engine.settings import new_id
from tests.analyses import project_of
from tests.blocks import tables_in
from tests.projects import finished
from tests.scenarios import with_scenario
from tests.students import listed, make, rasch_form, respond

ITEMS, SCORES, CUTS = rasch_form(12), np.arange(13), (4, 8)
SCHOOLS = {"all": [0, 1, 2], "school=a": [0], "school=b": [1], "school=c": [2]}
SIZES = [(14, 45, 400), (25, 310, 900)]


def schools(seed, rules, analysis):
    """Two tests, in each of which every school has just one student with the score 7."""
    rng, tests, truth = np.random.default_rng(seed), [], np.zeros((2, 3, len(SCORES)))
    for number, sizes in enumerate(SIZES):
        school = np.repeat(np.arange(3, dtype=np.uint8), sizes)
        raw = respond(rng, ITEMS, rng.normal(size=len(school))).sum(axis=1)
        raw[raw == 7] = rng.choice([6, 8], np.sum(raw == 7))
        raw[np.cumsum(sizes) - 1] = 7
        np.add.at(truth[number], (school, raw), 1)
        test = make(ITEMS, CUTS, "raw", population=listed(raw, [Grouping("school", tuple("abc"), school)], "raw"))
        tests.append((test.edited(name=f"Test {number}"), analysis))
        analysis = analysis.edited(id=new_id())
    project = project_of(*tests, report={"ranges": rules})
    for amount in (-2, -1, 1):
        project = with_scenario(project, name=f"By {amount}", levels=["Level 3"], amount=amount)
    # Without one test, so that the other could be subtracted from the figures for both.
    return with_scenario(project, name="One test", levels=["Level 3"], amount=-1, tests=[tests[1][0].id]), truth


class Reader:
    def __init__(self, project, truth):
        self.truth, self.rows, self.limits = truth, [], []
        for test, school in np.ndindex(2, 3):
            self.learn([test], f"school={'abc'[school]}", 1, 1.0)
        shared, results = shareable(*finished(project))
        places = {test.id: k for k, test in enumerate(shared.tests)}
        for analysis in shared.analyses:
            result = results.current(shared, analysis)
            if analysis.test:
                table = result.tables["indices"]
                for (group, stat, key), value in zip(table.to_numpy()[:, :3], figures_in(table), strict=True):
                    if stat == "observed_share":
                        self.learn([places[analysis.test]], group, levels(CUTS) == int(key[-1]), value)
            else:
                self.read_scenario(analysis, result, [places[each.test] for each in result.details.tests])

    def read_scenario(self, scenario, result, tests):
        before, after = levels(CUTS), levels((4, 8 + scenario.amount))
        meanings = {
            **{("share_before", f"level{k}"): before == k for k in (1, 2, 3)},
            **{("share_after", f"level{k}"): after == k for k in (1, 2, 3)},
            ("at_or_above_before", "all"): before == 3,
            ("at_or_above_after", "all"): after == 3,
            ("changed", "all"): before != after,
            ("moved_up", "all"): before < after,
            ("moved_down", "all"): before > after,
        }
        for (number, group, stat, key), value in values_of(result).items():
            if (stat, key) in meanings:
                self.learn([tests[number - 1]] if number else tests, group, meanings[stat, key], value)

    def total(self, tests, group, by_score):
        row = np.zeros(self.truth.shape)
        row[np.ix_(tests, SCHOOLS[group])] = by_score
        return row.ravel()

    def learn(self, tests, group, by_score, share):
        if not np.isnan(share):
            rounding = 0.5 * 10.0**-share.places if isinstance(share, Range) else 1e-9
            low, high = (share.low, share.high) if isinstance(share, Range) else (share, share)
            self.rows.append(self.total(tests, group, by_score))
            self.limits.append(
                np.array([low - rounding, high + rounding]) * (self.total(tests, group, 1) @ self.truth.ravel())
            )

    def bounds(self, test, group):
        """The fewest and the most of a group who could have the score 7."""
        known = LinearConstraint(np.array(self.rows), *np.array(self.limits).T)
        goal = self.total([test], group, SCORES == 7)
        return [round(sign * milp(sign * goal, constraints=known, integrality=1).fun) for sign in (1, -1)]


def levels(cuts):
    return np.searchsorted(cuts, SCORES, side="right") + 1


@pytest.mark.parametrize("seed", range(3))
def test_the_one_student_between_two_scenarios_cannot_be_found(seed):
    reader = Reader(*schools(seed, RangeRules(), DefaultMethod(name="Default")))
    for test in (0, 1):
        for group in list(SCHOOLS)[1:]:
            fewest, most = reader.bounds(test, group)
            assert (fewest, most >= FEW) == (0, True)


def test_the_reader_does_find_that_student_without_ranges():
    reader = Reader(*schools(0, RangeRules(on=False), DefaultMethod(name="Default")))
    assert reader.bounds(0, "school=a") == reader.bounds(1, "school=c") == [1, 1]


@pytest.mark.parametrize("preset", ["full", "summary", "briefing"])
def test_no_report_has_an_exact_figure_of_the_students(preset):
    project, _ = schools(0, RangeRules(), Lee(name="Lee", true_scores="estimates"))
    project = project.edited(report={"preset": preset})
    sections = [each for each in compose(*finished(project)).sections if each.key == "scenarios"]
    cells = [
        cell
        for table in tables_in(sections)
        for row in table.rows
        for column, cell in zip(table.columns, row, strict=True)
        if column.kind in ("proportion", "count")
    ]
    assert len(cells) > 15
    assert all(isinstance(cell, Range | str) or np.isnan(cell) for cell in cells)
    assert repr(sections) == repr([e for e in compose(*shareable(*finished(project))).sections if e.key == "scenarios"])


@pytest.mark.parametrize(("students", "hidden"), [(400, True), (20_000, False)])
def test_a_target_does_not_point_at_one_students_score(students, hidden):
    scores = np.random.default_rng(3).normal(size=students)
    test = make(cuts=(0.0,), population=listed(scores, se=np.full(students, 0.3)))
    project = project_of((test, Rudner(name="Rudner", se="file", true_scores="latent")))
    project, results = finished(with_scenario(project, by="percent", amount=30))
    scenario = project.analyses[-1]
    public = published(results.current(project, scenario), project.group_names(), RangeRules())
    table = ScenarioView(project, scenario, public).by_test()
    assert (table.columns[2].text(table.rows[0][2], NumberStyle()) == "†") == hidden
    assert published(public, project.group_names(), RangeRules()) is public
    on_screen = SCENARIOS.view(scenario, results.current(project, scenario), project, results, RangeRules())[2]
    assert on_screen.rows[0][2] == pytest.approx(np.quantile(scores, 0.7), abs=0.02)
