"""Trial cuts and named sets: their numbers, and their way through recipes, files and reports."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analyses.classification import cut_sets
from engine.analyses.classification.cut_track import track_of
from engine.analyses.classification.cut_trial import quick_result
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.sem_sets import one_sem_away, with_sem_sets
from engine.analyses.classification.settings import Lee, Rudner
from engine.analyses.kind import Result
from engine.analyses.results import Results, stamped
from engine.blocks.content import Table
from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.irt.scales import LinearScale
from engine.progress import Progress
from engine.project.files.archive import load_project, save_project
from engine.project.files.outputs import write_results
from engine.project.files.recipe import load_recipe
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from engine.report.export import export_report
from resources import ROOT
from tests import oracle
from tests.analyses import project_of
from tests.students import information, listed, make, mixed_form, rasch_form, values

EXAMPLES = ROOT / "examples"
RUDNER = Rudner(name="Rudner")
CASES = [
    pytest.param(test, analysis, id=f"{test.name}: {analysis.name}")
    for folder in ("groups", "maryland", "act-like")
    for project in [load_recipe(EXAMPLES / folder / "recipe.json")]
    for test in project.tests
    for analysis in CLASSIFICATIONS.of(project, test)
]


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    """The reading example, with two rounds in its recipe: one in the cuts' metric by default, and one on theta."""
    folder = shutil.copytree(EXAMPLES / "groups", tmp_path_factory.mktemp("panel") / "groups")
    recipe = json.loads((folder / "recipe.json").read_text())
    del recipe["tests"][0]
    recipe["tests"][0]["cut_sets"] = [
        {"name": "Round 1", "values": [450, 510, 560]},
        {"name": "Pass mark", "metric": "theta", "values": [0.25]},
    ]
    (folder / "recipe.json").write_text(json.dumps(recipe))
    project, results = load_recipe(folder / "recipe.json"), Results()
    bring_up_to_date(project, results, Progress())
    return project, results


def section_tables(project, results):
    (section,) = (each for each in compose(project, results).sections if each.title == "Sets of cuts")
    return [block for block in section.blocks if isinstance(block, Table)]


@pytest.mark.parametrize(("test", "analysis"), CASES)
def test_a_cut_dragged_to_either_end_gives_the_figures_of_a_full_analysis(test, analysis):
    track, last = track_of(test, analysis, test.cuts), len(test.cuts.values) - 1
    assert track.share.sum() == pytest.approx(1, abs=0.003)
    cuts = test.cuts.edited(values=track.moved(track.moved(test.cuts.values, 0, -1e6), last, 1e6))
    assert cuts.values[0] < test.cuts.values[0] and cuts.values[-1] >= test.cuts.values[-1]
    full = values(test.edited(cuts=cuts), analysis)
    quick = quick_result(test, analysis, cuts).tables["indices"]
    assert {row[0] for row in full} == set(quick.group)
    np.testing.assert_array_equal(quick.value, [full[row[:3]] for row in quick.itertuples(index=False)])


def test_the_bars_are_the_actual_scores():
    scores = np.random.default_rng(0).binomial(10, 0.6, 500)
    test = make(rasch_form(), (5,), "raw", population=listed(scores, metric="raw"))
    track = track_of(test, Lee(name="Lee", true_scores="latent"), test.cuts)
    assert track.bars.tolist() == list(range(11))
    assert track.stops.tolist() == list(range(1, 11))
    counts = np.bincount(scores, minlength=11)
    assert counts[:4].sum() >= 10 > counts[:3].sum() > 0 and counts[9] >= 10 > counts[10] > 0
    np.testing.assert_allclose(500 * track.share, [*[counts[:4].mean()] * 4, *counts[4:9], *[counts[9:].mean()] * 2])


def test_the_plot_does_not_give_away_the_highest_score():
    """The two best students move apart, which leaves the mean as it is and the SD nearly so."""
    others, analysis = np.random.default_rng(0).normal(size=300).clip(-2, 2), Rudner(name="a", true_scores="estimates")
    tests = (make(mixed_form(), population=listed([*others, *best])) for best in ((2.7, 2.7), (2.5, 2.9)))
    first, second = (track_of(test, analysis, test.cuts) for test in tests)
    assert first.view == pytest.approx(second.view, abs=0.011)
    np.testing.assert_allclose(first.share, second.share)


TEST = make(mixed_form())
TRACK = track_of(TEST, RUDNER, TEST.cuts)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.floats(-9, 9), st.integers(-400, 400).filter(bool)), max_size=8))
def test_cuts_never_cross_and_land_on_hundredths(moves):
    cuts = TEST.cuts.values
    for cut, to, steps in moves:
        cuts = TRACK.stepped(TRACK.moved(cuts, cut, to), 2 - cut, steps)
        assert cuts[0] < cuts[1] < cuts[2]
        assert cuts == tuple(round(value, 2) for value in cuts)


def test_one_sem_is_the_conditional_one_in_the_cuts_metric():
    items = mixed_form()
    scale = LinearScale(slope=50, intercept=500)
    for test, theta, unit, step in (
        (make(items), np.array(TEST.cuts.values), 1, 0.01),
        (make(items, (450, 500, 560), "scale", scale=scale), np.array([-1.01, -0.01, 1.19]), 50, 1),
    ):
        sem = unit / np.sqrt(information(items, theta))
        for sign, cuts in zip((-1, 1), one_sem_away(test, RUDNER, test.cuts), strict=True):
            np.testing.assert_allclose(cuts.values, np.round((test.cuts.values + sign * sem) / step) * step)


def test_one_sem_of_a_raw_cut_is_the_summed_scores():
    items = rasch_form(40)
    test = make(items, (20,), "raw")  # the form is symmetric, so this is theta 0
    chance = np.array([oracle.probability(item, np.zeros(1))[1, 0] for item in items])
    sem = np.sqrt((chance * (1 - chance)).sum())
    below, above = one_sem_away(test, Lee(name="Lee"), test.cuts)
    assert below.values + above.values == (round(20 - sem), round(20 + sem)) == (17, 23)


def test_sem_sets_are_named_after_their_source_and_added_once():
    test = cut_sets.with_trial(TEST, Cuts(values=(-1, 0, 1)))
    test = with_sem_sets(with_sem_sets(cut_sets.with_set(test, "Round 2", test.trial_cuts), RUDNER), RUDNER)
    assert [each.name for each in test.cut_sets] == ["Round 2", "Round 2 −1 SEM", "Round 2 +1 SEM"]


def test_sem_sets_that_would_cross_are_refused():
    analysis, test = Rudner(name="Typed", se=((0, 0.2), (0.1, 0.9))), make(cuts=(0, 0.1))
    with pytest.raises(InputError, match="meet or cross"):
        with_sem_sets(test, analysis)


def test_trials_and_sets_leave_every_result_current():
    project = load_recipe(EXAMPLES / "act-like" / "recipe.json")
    (test,) = project.tests

    def fingerprint(test, analysis):
        return stamped(Result({}, None), project.with_test(test), analysis).fingerprint

    other = test.cuts.edited(values=(12, 19, 25))
    edited = cut_sets.with_set(cut_sets.with_trial(test, other), "Round 1", other)
    for analysis in project.analyses:
        assert fingerprint(edited, analysis) == fingerprint(test, analysis)
        assert fingerprint(cut_sets.adopted(edited, [], other), analysis) != fingerprint(test, analysis)


def test_a_set_keeps_its_metric_when_the_tests_cuts_change_theirs(panel):
    (project, results), (test,) = panel, panel[0].tests
    changed = test.edited(cuts=test.cuts.edited(metric="theta", values=(-1, 0, 1)))
    case = cut_sets.variant_of(project.analyses[0], changed.cut_sets[0])
    assert cut_sets.as_classified(changed, case).cuts.metric == "scale"
    assert results.current(project.with_test(changed), case)


def test_typed_ses_are_never_read_in_a_sets_other_metric():
    typed = Rudner(name="Typed", se=((0, 0.3),))
    test = cut_sets.with_set(TEST, "Raw", Cuts(metric="raw", values=(25,)))
    with pytest.raises(InputError, match=r'set of cuts "Raw".*another metric'):
        bring_up_to_date(project_of((test, typed)), Results(), Progress())
    with pytest.raises(InputError, match="another metric"):
        cut_sets.adopted(test, [typed], test.cut_sets[0])


def test_a_set_that_cannot_be_used_is_named_and_can_be_left_out_of_the_report(tmp_path):
    test = cut_sets.with_set(TEST, "Old", Cuts(metric="scale", values=(500,)))
    project = project_of((test, RUDNER))
    with pytest.raises(InputError, match=r'set of cuts "Old".*reporting scale'):
        export_report(project, Results(), tmp_path / "a.xlsx", Progress())
    project = project.edited(report=project.report.edited(sections={"cut_sets": False}))
    export_report(project, Results(), tmp_path / "a.xlsx", Progress())
    assert (tmp_path / "a.xlsx").exists()


def test_a_recipes_sets_are_counted_from_the_actual_scores(panel, tmp_path):
    write_results(tmp_path, *panel)
    rows = pd.read_csv(tmp_path / "cut_sets.csv")
    assert "program=Homebound" not in set(rows.group)
    value = rows.set_index(["analysis", "set", "group", "stat", "key"]).value
    students = pd.read_csv(EXAMPLES / "groups" / "reading-students.csv").dropna(subset="scale_score")
    share = students[students.english_learner == "Yes"].scale_score.between(450, 509).mean()
    assert value["Default", "Round 1", "english_learner=Yes", "observed_share", "level2"] == pytest.approx(share)

    own, other, *_, groups, _ = section_tables(*panel)
    # A set's percentages are published to the nearest point.
    assert own.rows[1][:5] == ["Round 1", 450, 510, 560, pytest.approx((students.scale_score < 450).mean(), abs=0.005)]
    assert other.rows[0][-1] == pytest.approx((students.scale_score >= 510).mean(), abs=0.005)
    assert {cell for row in groups.rows if row[0] == "Program: Homebound" for cell in row[2:]} == {"*"}


def test_a_copy_without_students_reports_the_same_sets(panel, tmp_path):
    save_project(tmp_path / "shared.cutline", *shareable(*panel))
    project, results = load_project(tmp_path / "shared.cutline")
    assert project.tests[0].population.students.withheld
    bring_up_to_date(project, results, Progress())
    for shared, whole in zip(section_tables(project, results), section_tables(*panel), strict=True):
        assert [pytest.approx(row, nan_ok=True) for row in whole.rows] == shared.rows
