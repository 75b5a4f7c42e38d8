"""The vendor's scores are made by tests/vendor_scores.py, rightly and with each planted error."""

import numpy as np
import pandas as pd
import pytest

from engine.analyses.results import Results
from engine.analyses.score_check.kind import SCORE_CHECKS
from engine.analyses.score_check.settings import ScoreCheck
from engine.analyses.score_check.view import ScoreCheckView
from engine.blocks.content import NumberStyle, Paragraph
from engine.errors import InputError
from engine.importing.document import InputFile
from engine.importing.response_layout import ResponseLayout
from engine.importing.vendor_scores import ScoreColumns, ScoreFiles, read_vendor_scores
from engine.irt.scales import LinearScale, TableScale
from engine.progress import Progress
from engine.project.files.archive import load_project, save_project
from engine.project.files.outputs import result_tables
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from tests import oracle, students
from tests.analyses import project_of
from tests.blocks import leaves, tables_in
from tests.vendor_scores import CUTS, LEVELS, by_pattern, by_table, levels_of, raw_scores, response_sheet
from tests.vendor_tables import SCALE, altered, table, thetas

ITEMS = students.mixed_form(count=24)
WEIGHTED = [item._replace(weight=2) if len(item.steps) > 2 else item for item in ITEMS]
KEYED = next(k for k, item in enumerate(ITEMS) if not item.steps and abs(item.b) < 1)
ROWS = table(thetas(WEIGHTED))


def drawn(count=400):
    """Responses with some omitted, and with a perfect and a zero score."""
    rng = np.random.default_rng(5)
    responses = students.respond(rng, ITEMS, rng.normal(0, 1.1, count))
    responses[rng.random(responses.shape) < 0.02] = -1
    responses[0], responses[1] = [len(item.locations) for item in ITEMS], 0
    return responses


RESPONSES = drawn()
AS_WRONG = RESPONSES.clip(0)
TABLED, BY_MLE = by_table(WEIGHTED, RESPONSES), by_pattern(ITEMS, AS_WRONG, "MLE")


def made(items, scale, cuts=CUTS, metric="scale"):
    test = students.make(items, cuts, metric, scale=scale)
    return test.edited(cuts=test.cuts.edited(levels=LEVELS))


TABLE_TEST, LINEAR_TEST = made(WEIGHTED, TableScale(table=ROWS)), made(ITEMS, LinearScale(**SCALE))


@pytest.fixture
def checked(tmp_path):
    def check(test, scores, responses=RESPONSES, **options):
        sheet = response_sheet(test.bank.items, responses)
        sheet.to_csv(tmp_path / "responses.csv", index=False)
        scores = scores if "Student ID" in scores else scores.assign(**{"Student ID": sheet["Student ID"]})
        scores.to_csv(tmp_path / "scores.csv", index=False)
        first, second = (InputFile.open(tmp_path / name) for name in ("responses.csv", "scores.csv"))
        read, vendor = read_vendor_scores(ScoreFiles(first, ResponseLayout(), second), ScoreColumns(), test.bank, None)
        test, name = test.with_responses(read)
        project, results = (
            project_of((test, ScoreCheck(name="Check", responses=name, scores=vendor, **options))),
            Results(),
        )
        analysis = project.analyses[0]
        view = ScoreCheckView(project, analysis, results.up_to_date(project, analysis), NumberStyle())
        view.results = results
        return view

    return check


def causes(view):
    return [(cause.of, cause.text, cause.all) for cause in view.details.causes]


def totals(view):
    return dict(view.tables["totals"].to_numpy().tolist())


def with_item(responses, scores):
    changed = responses.copy()
    changed[:, KEYED] = scores
    return changed


def miskeyed(responses):
    chose_it = np.random.default_rng(1).random(len(responses)) < 0.4
    return with_item(responses, (RESPONSES[:, KEYED] == 0) & chose_it)


def mirrored(item):
    steps = [2 * np.mean(item.steps) - step for step in item.steps]
    return item._replace(steps=tuple(sorted(steps) if item.model == "GRM" else steps))


def test_scores_by_the_table_pass(checked):
    view = checked(TABLE_TEST, TABLED.assign(Theta=thetas(WEIGHTED).clip(-6, 6)[TABLED["Raw Score"]].round(3)))
    assert view.verdict() == (
        True,
        "Every student's raw score, θ, scale score, SE and level follow from the responses, scored by the conversion "
        "table.",
    )
    assert view.tables["students"].empty
    assert view.tables["figures"]["compared"].min() > 380


@pytest.mark.parametrize("omitted", ["wrong", "not_given"])
@pytest.mark.parametrize("estimator", ["MLE", "WLE", "EAP", "MAP"])
def test_right_pattern_scores_pass_and_their_rule_is_found(checked, estimator, omitted):
    view = checked(LINEAR_TEST, by_pattern(ITEMS, AS_WRONG if omitted == "wrong" else RESPONSES, estimator))
    assert view.verdict().passed
    assert (view.details.rule.scoring, view.details.rule.omitted) == (estimator, omitted)
    assert view.tables["figures"]["compared"].min() > 380


def test_a_linear_scale_may_be_reached_from_the_raw_score(checked):
    view = checked(LINEAR_TEST, by_table(ITEMS, RESPONSES, table(thetas(ITEMS, 0.5), np.floor)).drop(columns="CSEM"))
    rule = view.details.rule
    assert view.verdict().passed
    assert (rule.scoring, rule.extremes, rule.rounding) == ("characteristic", "0.5", "down")


@pytest.mark.parametrize("seed", range(4))
def test_right_scores_pass_on_any_form_with_any_usual_bounds(checked, seed):
    rng = np.random.default_rng(seed)
    items, bound = oracle.random_items(rng, 20), 4 + seed % 3
    responses = students.respond(rng, items, rng.normal(0, 1.5, 150))
    responses[0] = 0
    scores = by_pattern(items, responses, ("MLE", "EAP", "WLE", "MAP")[seed], bounds=(-bound, bound))
    assert checked(made(items, LinearScale(**SCALE)), scores, responses).verdict().passed


def test_a_pool_is_scored_on_the_items_that_were_given(checked):
    rng = np.random.default_rng(2)
    pool = oracle.random_items(rng, 130)
    responses = students.respond(rng, pool, rng.normal(size=100))
    responses[rng.random(responses.shape) > 0.15] = -1
    assert checked(made(pool, LinearScale(**SCALE)), by_pattern(pool, responses, "WLE"), responses).verdict().passed


NAME = f"item “{ITEMS[KEYED].id}”"
UNWEIGHTED = [item._replace(weight=None) for item in WEIGHTED]
STEP_SIGN = "the steps have the opposite sign, as with b + d for b − d"


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        (lambda: by_table(WEIGHTED, with_item(RESPONSES, 0)), f"{NAME} is left out"),
        (lambda: by_table(WEIGHTED, with_item(RESPONSES, 1)), f"{NAME} is right for everyone"),
        (lambda: by_table(WEIGHTED, miskeyed(RESPONSES)), f"{NAME} is miskeyed"),
        (lambda: by_table(WEIGHTED, miskeyed(RESPONSES))[["Scale Score"]], f"{NAME} is miskeyed"),
        (lambda: by_table(UNWEIGHTED, RESPONSES, ROWS), "the items' weights are left out"),
        (lambda: by_table(UNWEIGHTED, RESPONSES), "the items' weights are left out"),
        (lambda: by_table([item._replace(D=1.0) for item in WEIGHTED], RESPONSES), "D is 1 for every item"),
        (lambda: by_table([mirrored(item) for item in WEIGHTED], RESPONSES), STEP_SIGN),
        (lambda: by_pattern(ITEMS, AS_WRONG, "EAP")[["Scale Score"]], "θ is estimated by EAP"),
    ],
)
def test_each_mistake_with_a_table_is_named(checked, scores, cause):
    view = checked(TABLE_TEST, scores())
    assert not view.verdict().passed
    assert view.details.causes[0].text == cause
    assert cause in view.verdict().sentence


@pytest.mark.parametrize(
    ("estimator", "items", "responses", "scale", "cause"),
    [
        ("EAP", ITEMS, with_item(AS_WRONG, -1), {}, f"{NAME} is left out"),
        ("MLE", ITEMS, miskeyed(AS_WRONG), {}, f"{NAME} is miskeyed"),
        ("MAP", ITEMS, miskeyed(RESPONSES), {}, f"{NAME} is miskeyed"),
        ("WLE", [item._replace(D=1.0) for item in ITEMS], AS_WRONG, {}, "D is 1 for every item"),
        ("EAP", [mirrored(item) for item in ITEMS], RESPONSES, {}, STEP_SIGN),
        ("EAP", ITEMS, AS_WRONG, {"slope": 40}, "the scale's slope is about 40"),
        ("MAP", ITEMS, np.roll(AS_WRONG, -1, axis=0), {}, "the rows are out of step"),
    ],
)
def test_each_mistake_in_pattern_scoring_is_named_with_the_estimator(
    checked, estimator, items, responses, scale, cause
):
    view = checked(LINEAR_TEST, by_pattern(items, responses, estimator, **scale))
    assert view.details.causes[0].text.startswith(cause)
    assert view.details.rule.scoring == estimator


def test_a_vendor_can_be_held_to_one_rule(checked):
    assert causes(checked(LINEAR_TEST, BY_MLE, scoring="WLE"))[0][1] == "θ is estimated by MLE"
    view = checked(LINEAR_TEST, BY_MLE, scoring="MLE", omitted="not_given")
    assert causes(view) == [("scores", "omitted responses count as wrong", True)]


def test_a_mistyped_row_of_the_vendors_table_is_named(checked):
    raw = int(TABLED["Raw Score"].mode()[0])
    view = checked(TABLE_TEST, by_table(WEIGHTED, RESPONSES, altered(ROWS, raw, 1)))
    assert causes(view) == [
        ("scores", f"the vendor's conversion table differs from the test's at raw score {raw}", True)
    ]
    assert totals(view)["differing"] == (TABLED["Raw Score"] == raw).sum()


def test_an_item_that_should_not_count_is_named(checked):
    off = [item._replace(active=k != KEYED) for k, item in enumerate(ITEMS)]
    view = checked(made(off, None, (10, 20, 30), "raw"), pd.DataFrame({"Raw Score": raw_scores(ITEMS, RESPONSES)}))
    assert causes(view)[0][1].startswith(f"{NAME} is counted")


def test_rows_that_slip_are_found_with_their_line(checked):
    slipped = pd.concat([TABLED[:300], TABLED[301:], TABLED[:1]], ignore_index=True)
    view = checked(TABLE_TEST, slipped)
    assert causes(view)[0][1].endswith("out of step, and each score is that of the student 1 row further down")
    assert view.details.from_line == 302


def test_scores_that_were_sorted_on_their_own_are_said_to_be_other_students(checked):
    view = checked(TABLE_TEST, TABLED.sort_values("Raw Score", ignore_index=True))
    assert view.details.unrelated
    assert not view.details.causes


def test_levels_given_by_greater_than_are_named_and_counted(checked):
    view = checked(LINEAR_TEST, BY_MLE.assign(Level=levels_of(BY_MLE["Scale Score"], "left")))
    on_cut = BY_MLE["Scale Score"].isin(CUTS)
    assert causes(view) == [("level", "a score on a cut is put in the lower level, as with > for ≥", True)]
    # A score that is within the tolerance of rounding down may be in either level.
    assert on_cut.sum() - 1 <= totals(view)["too_low"] == totals(view)["differing"] <= on_cut.sum()
    assert set(view.tables["students"]["line"]) <= set(np.flatnonzero(on_cut) + 2)


def test_another_cut_is_named(checked):
    view = checked(LINEAR_TEST, BY_MLE.assign(Level=levels_of(BY_MLE["Scale Score"], cuts=(470, 505, 540))))
    assert causes(view) == [("level", "the cut 500 is 505", True)]


@pytest.mark.parametrize("with_levels", [True, False])
def test_misplaced_students_are_counted_at_each_cut(checked, with_levels):
    wrong = by_table(WEIGHTED, miskeyed(RESPONSES))
    view = checked(TABLE_TEST, wrong if with_levels else wrong.drop(columns="Level"))
    theirs, right = (each["Scale Score"].to_numpy()[:, None] >= CUTS for each in (wrong, TABLED))
    assert view.tables["cuts"]["too_high"].tolist() == (theirs & ~right).sum(axis=0).tolist()
    assert view.tables["cuts"]["too_low"].tolist() == (right & ~theirs).sum(axis=0).tolist()
    assert totals(view)["too_low"] == (right & ~theirs).any(axis=1).sum() > 0
    assert len(view.details.causes) == 1


def test_ses_without_their_constant_are_named(checked):
    view = checked(LINEAR_TEST, BY_MLE.assign(SE=(BY_MLE["SE"] * 1.7).round(3)))
    assert causes(view) == [("se", "the SEs are multiplied by 1.7", True)]


@pytest.mark.parametrize(("column", "by"), [("Theta", 0.004), ("Scale Score", 2), ("SE", 0.03)])
def test_single_altered_figures_are_found_and_given_no_cause(checked, column, by):
    scores = BY_MLE.copy()
    scores.loc[[10, 50, 90], column] += by
    view = checked(LINEAR_TEST, scores)
    assert view.tables["students"]["line"].tolist() == [12, 52, 92]
    assert not view.details.causes


def test_each_figure_is_compared_within_its_own_rounding(checked):
    assert checked(LINEAR_TEST, BY_MLE.round({"Theta": 1, "SE": 2})).verdict().passed


@pytest.mark.parametrize(
    "codes", [(1, 2, 3, 4), (0, 1, 2, 3), ("BB", "b", "P", "A"), ("Level 1", "L2", "3 - Proficient", "4.0")]
)
def test_levels_are_read_by_number_or_initials(checked, codes):
    assert (
        checked(TABLE_TEST, TABLED.assign(Level=TABLED["Level"].map(dict(zip(LEVELS, codes, strict=True)))))
        .verdict()
        .passed
    )


def test_other_codes_for_levels_must_be_listed(checked):
    scores = TABLED.assign(Level=TABLED["Level"].map(dict(zip(LEVELS, "WXYZ", strict=True))))
    with pytest.raises(InputError, match="List the vendor's codes"):
        checked(TABLE_TEST, scores)
    assert checked(TABLE_TEST, scores, levels=tuple("WXYZ")).verdict().passed


def test_students_in_only_one_file_are_counted_and_located(checked):
    scores = TABLED.assign(**{"Student ID": response_sheet(ITEMS, RESPONSES)["Student ID"]})
    scores.loc[7, "Student ID"] = "S999999"
    view = checked(TABLE_TEST, scores.drop(index=[3, 4])[::-1])
    assert view.verdict().sentence.endswith(
        "3 students have responses and no score and 1 student has a score and no responses."
    )
    assert not view.verdict().passed
    listed = view.tables["students"].fillna(0)[["line", "response_line"]].to_numpy().tolist()
    assert listed == [[0, 5], [0, 6], [0, 9], [394, 0]]


def test_a_missing_scale_is_asked_for(checked):
    with pytest.raises(InputError, match="Enter it in Cut Scores"):
        checked(made(ITEMS, None), BY_MLE)


def test_only_rounded_counts_leave_the_agency(checked, tmp_path):
    slipped = pd.concat([TABLED[:300], TABLED[301:], TABLED[:1]], ignore_index=True)
    view = checked(TABLE_TEST, slipped)
    project, results = view.sources, view.results
    assert len(result_tables(project, results)["score_check_students.csv"]) == totals(view)["differing"]
    on_screen = SCORE_CHECKS.view(
        view.settings, results.current(project, view.settings), project, results, project.report.ranges
    )
    assert "302" in [row[0] for row in on_screen[-1].rows]
    assert not on_screen[-1].published.rows

    bring_up_to_date(project, results, Progress())
    save_project(tmp_path / "shared.cutline", *shareable(project, results))
    shared, kept = load_project(tmp_path / "shared.cutline")
    check = shared.analyses[0]
    result = kept.current(shared, check)
    assert check.scores.line.size == result.details.from_line == len(result.tables["students"]) == 0
    assert (result.tables["totals"]["students"].fillna(0) % 10 == 0).all()
    assert result.tables["figures"]["largest"].isna().all()
    for each, its_results in ((project, results), (shared, kept)):
        each = each.edited(report=each.report.edited(preset="verification"))
        sections = compose(each, its_results).sections
        text = " ".join(block.text for block in leaves(sections) if isinstance(block, Paragraph))
        assert "For about 100 students" in text
        assert "302" not in text + str(
            [(each.rows, each.note) for each in tables_in(sections) if "checksum" not in each.title]
        )
