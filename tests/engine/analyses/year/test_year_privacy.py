"""What can be subtracted from a published comparison, alone and beside the two years' own reports."""

import numpy as np
import pytest

from engine.analyses.classification.published import published as own_report
from engine.analyses.classification.view.indices import Indices
from engine.analyses.results import Results
from engine.analyses.year.view import YearView
from engine.blocks.content import NumberStyle
from engine.progress import Progress
from engine.project.files.archive import load_project, save_project
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from tests.years import CUTS, beside, drawn, outcome, settings, year


def shared(project):
    bring_up_to_date(project, results := Results(), Progress())
    return shareable(project, results)


def possible_counts(figure, size):
    """The counts out of `size` that would print as this figure."""
    shares = np.arange(size + 1) / size
    return np.flatnonzero(
        (shares >= figure.low - figure.step / 2 - 1e-9) & (shares <= figure.high + figure.step / 2 + 1e-9)
    )


@pytest.mark.parametrize("from_copy", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_few_students_by_whom_a_group_differs_could_be_in_any_level(seed, from_copy):
    """The reader knows the exact sizes, and that each group but A has last year's students and one more."""
    rng = np.random.default_rng(seed)
    before, others = drawn(rng, 1500), drawn(rng, 1500, 0.3)
    added = [np.flatnonzero(others[2] == code)[0] for code in (1, 2, 3)]
    after = [
        np.concatenate([old[before[2] > 0], new[added], new[others[2] == 0]])
        for old, new in zip(before, others, strict=True)
    ]
    last = year(settings(*before))
    [pair] = outcome(beside(year(settings(*after)), *(shared(last) if from_copy else [last])))[1].details.pairs
    assert not pair.same_students
    for code, name in enumerate(("Group=B", "Group=C", "Group=D"), 1):
        size, old, new = int((before[2] == code).sum()), pair.before.groups[name], pair.after.groups[name]
        for stat in ("level1", "level2", "level3", "level4", "cut1", "cut2", "cut3"):
            differences = np.subtract.outer(possible_counts(new[stat], size + 1), possible_counts(old[stat], size))
            assert {0, 1} <= set(differences.ravel())
        if "mean" in old and "mean" in new:  # the added student's score is unsure by most of the scale
            assert size * (old["mean"].step + new["mean"].step) > 8 * before[0].std()


def corrected():
    score, se, codes = drawn(np.random.default_rng(5), 1500)
    fixed = score.copy()
    fixed[np.flatnonzero(codes == 3)[0]] = 600
    return year(settings(score, se, codes)), year(settings(fixed, se, codes))


@pytest.mark.parametrize("from_copy", [False, True])
def test_last_year_is_withheld_if_it_is_the_same_students_before_a_correction(from_copy):
    last, project = corrected()
    project = beside(project, *(shared(last) if from_copy else [last]))
    exact, public = outcome(project)
    assert exact.details.pairs[0].same_students
    assert public.tables["changes"].empty
    view = YearView(project, project.analyses[-1], public, NumberStyle())
    for table in view.by_group(0):
        places = [k for k, column in enumerate(table.columns) if column.name == "Last year"]
        assert {table.columns[k].text(row[k], NumberStyle()) for row in table.rows for k in places} == {"†"}
    assert not any(shared(project)[0].analyses[-1].last_year.tests[0].groups.values())


@pytest.mark.parametrize("seed", range(3))
def test_nothing_narrows_what_either_years_own_report_prints(seed):
    rng = np.random.default_rng(seed)
    students = [drawn(rng, 700, -0.3) for _ in range(2)]
    last, project = (year(settings(*each)) for each in students)
    [pair] = outcome(beside(project, last))[1].details.pairs
    withheld = 0
    for own, figures, (score, _, codes) in zip((last, project), (pair.before, pair.after), students, strict=True):
        results, analysis = Results(), own.analyses[0]
        result = own_report(own, analysis, results.up_to_date(own, analysis), results, own.report.ranges)
        report = Indices(own.tests[0], result, own.group_names())
        assert set(figures.groups) == set(report.shown)
        for name in report.shown[1:]:
            withheld += (hidden := np.isnan(report.value("mean", group=name)))
            assert hidden == ("mean" not in figures.groups[name])
            counts = np.bincount(
                np.searchsorted(CUTS["values"], score[codes == "ABCD".index(name[-1])], "right"), minlength=4
            )
            for level, count in enumerate(counts, 1):
                possible = set(possible_counts(figures.groups[name][f"level{level}"], counts.sum()))
                assert set(range(max(count - 3, 0), min(count + 3, counts.sum()) + 1)) <= possible
    assert withheld


def test_a_copy_for_sharing_holds_no_exact_figure_of_last_year(tmp_path):
    rng = np.random.default_rng(6)
    last = year(settings(*drawn(rng)), settings(*drawn(rng), name="Retired"))
    project = beside(year(settings(*drawn(rng))), last)
    save_project(tmp_path / "copy.cutline", *shared(project))
    copy, results = load_project(tmp_path / "copy.cutline")
    [pair] = results.current(copy, copy.analyses[-1]).details.pairs
    years = [*copy.analyses[-1].last_year.tests, pair.before, pair.after]
    assert pair.before.groups
    assert all(figure.step for each in years for own in each.groups.values() for figure in own.values())


def test_last_years_groups_are_held_to_this_years_smallest_group():
    rng = np.random.default_rng(7)
    last, project = year(settings(*drawn(rng, 1000))), year(settings(*drawn(rng, 4000), smallest_group=50))
    exact, public = outcome(beside(project, last))
    assert "Group=D" in set(exact.tables["changes"]["group"]) - set(public.tables["changes"]["group"])


def test_a_whole_year_under_this_years_smallest_group_has_no_figures():
    rng = np.random.default_rng(8)
    last, project = year(settings(*drawn(rng, 40))), year(settings(*drawn(rng), smallest_group=50))
    for result in outcome(beside(project, last)):
        assert result.tables["changes"].empty
        assert "smallest group" in result.details.pairs[0].notes[0]
