"""Tables are made by tests/vendor_tables.py, rightly and with each planted error."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analyses.results import Results
from engine.analyses.table_check.contradiction import contradictions
from engine.analyses.table_check.kind import TABLE_CHECKS, with_every_table_checked
from engine.analyses.table_check.settings import TableCheck
from engine.analyses.table_check.view import TableCheckView
from engine.blocks.content import NumberStyle, Paragraph, Table
from engine.errors import InputError
from engine.irt.linking import linked
from engine.irt.population import NormalPopulation
from engine.irt.scales import LinearScale, TableScale
from engine.progress import Progress
from engine.project.files.archive import load_project, save_project
from engine.project.files.recipe import load_recipe
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from main import main
from resources import EXAMPLES
from tests import oracle, students
from tests.analyses import project_of, result_of
from tests.blocks import leaves, tables_in
from tests.vendor_tables import SCALE, altered, table, thetas

ITEMS = students.mixed_form()
THETA = thetas(ITEMS)
RIGHT = table(THETA)
CUT_ROW = 30
CUTS = (RIGHT[18][1], RIGHT[CUT_ROW][1])
TEST = students.make(ITEMS, CUTS, "scale")
GRID = np.linspace(-7, 7, 701)


def checked(rows, test=TEST, **options):
    check = TableCheck(name="Check", table=rows, **{**SCALE, **options})
    project = project_of((test, check))
    return TableCheckView(project, project.analyses[0], result_of(test, check), NumberStyle())


def differing(view):
    return view.tables["rows"].query("agrees == 0")["raw"].tolist()


def mirrored(item):
    steps = [2 * np.mean(item.steps) - step for step in item.steps]
    return item._replace(steps=tuple(sorted(steps) if item.model == "GRM" else steps))


def by_raw_score(items):
    """P(raw score | theta) on GRID, by multiplying the items' generating polynomials."""
    chances = [oracle.probability(item, GRID) for item in items]
    columns = []
    for point in range(len(GRID)):
        total = np.ones(1)
        for chance in chances:
            total = np.convolve(total, chance[:, point])
        columns.append(total)
    return np.column_stack(columns)


@pytest.mark.parametrize("claimed", [SCALE, {"slope": None, "intercept": None}])
@pytest.mark.parametrize(("row", "factor"), [(-1, 10), (0, -1)])
def test_a_wild_end_row_is_found_though_no_limits_are_claimed(row, factor, claimed):
    items = students.rasch_form()
    right = table(thetas(items))
    rows, test = list(right), students.make(items, CUTS, "scale")
    rows[row] = (right[row][0], factor * right[row][1])
    options = {**claimed, "lowest": None, "highest": None}
    assert checked(right, test, **options).verdict().passed
    view = checked(rows, test, **options)
    assert (view.verdict().passed, differing(view), view.details.cause) == (False, [rows[row][0]], "")
    assert "was not given" in view.blocks()[0].text
    assert (
        checked(rows, test, **{**claimed, "lowest": rows[0][1], "highest": rows[-1][1]}).tables["rows"].agrees.iloc[row]
    )


@pytest.mark.parametrize("limits", [{}, {"highest": RIGHT[-1][1]}])
def test_a_wild_last_row_is_noticed_beside_the_items(limits):
    rows = [*RIGHT[:-1], (RIGHT[-1][0], 10 * RIGHT[-1][1])]
    (notice,) = contradictions(TEST.edited(scale=TableScale(table=rows, **limits)))
    assert f"except at raw score {rows[-1][0]:g}" in notice


def test_a_right_table_passes_under_the_usual_rules():
    view = checked(RIGHT)
    assert view.verdict() == (True, f"All {len(RIGHT)} rows of the table follow from the items and the claimed scale.")
    assert dict(view.details.rules) == {"scoring": "characteristic", "extremes": "limits", "rounding": "nearest"}
    inner = np.isfinite(THETA)
    assert view.tables["rows"]["theta"][inner].to_numpy() == pytest.approx(THETA[inner], abs=1e-4)
    assert view.tables["cuts"][["published", "computed"]].to_numpy().tolist() == [[18, 18], [CUT_ROW, CUT_ROW]]


@pytest.mark.parametrize("inside", [0.25, 0.3, 0.5])
@pytest.mark.parametrize(("rounding", "name"), [(np.floor, "down"), (np.ceil, "up"), (np.round, "nearest")])
def test_the_rules_that_made_a_table_are_found(inside, rounding, name):
    wide = {"lowest": 0, "highest": 999}
    view = checked(table(thetas(ITEMS, inside), rounding, **wide), **wide)
    assert view.verdict().passed
    assert view.tables["rules"].query("differing == 0").to_numpy().tolist() == [
        ["characteristic", str(inside), name, 0]
    ]


def test_a_straight_line_below_chance_is_found():
    rows, first = dict(table(THETA, lowest=100)), int(np.isfinite(THETA).argmax())
    reached = max(SCALE["slope"] * THETA[first] + SCALE["intercept"], 100)
    rows |= {raw: round(100 + (reached - 100) * raw / first) for raw in range(first)}
    view = checked(list(rows.items()), lowest=100)
    assert (view.verdict().passed, view.details.rules.extremes) == (True, "line")


def test_a_table_of_posterior_means_is_found_with_its_csems():
    posterior = by_raw_score(ITEMS) * np.exp(-(GRID**2) / 2)
    posterior /= posterior.sum(axis=1, keepdims=True)
    mean = posterior @ GRID
    csems = (SCALE["slope"] * np.sqrt(posterior @ GRID**2 - mean**2)).round(1)
    view = checked(table(mean), csems=list(enumerate(csems)))
    assert (view.verdict().passed, view.details.rules.scoring, view.details.csem_rule) == (True, "eap", "posterior")


def test_a_rule_that_the_analyst_sets_is_the_only_one_tried():
    assert not checked(table(THETA, np.floor), rounding="nearest").verdict().passed


@pytest.mark.parametrize("step", [10, 5, 0.1, 0.01])
def test_a_scale_is_checked_in_the_steps_that_it_goes_in(step):
    rows = table(THETA, lambda scores: (np.floor(scores / step + 0.5) * step).round(2))
    assert checked(rows).verdict().sentence.endswith(f"provided that scores go in steps of {step}.")
    assert differing(checked(altered(rows, 25, step))) == differing(checked(altered(rows, 25, step / 2))) == [25]
    assert not checked(rows, step=1).verdict().passed


def test_a_verdict_says_what_it_took_on_trust():
    assert checked(table(THETA, np.floor)).verdict().sentence.endswith("provided that scores are rounded down.")
    mistyped = altered(RIGHT, len(RIGHT) - 1, 20)
    assert checked(mistyped, highest=None).verdict().sentence.endswith("provided that the highest score is 710.")


@pytest.mark.parametrize(("raw", "by"), [(0, -297), (0, 3000), (1, 5), (len(RIGHT) - 1, -621), (len(RIGHT) - 2, 90)])
def test_a_mistyped_end_is_not_taken_for_the_scales_limit(raw, by):
    assert differing(checked(altered(RIGHT, raw, by), lowest=None, highest=None)) == [raw]


def test_a_table_of_one_score_does_not_pass_within_its_own_ends():
    with pytest.raises(InputError, match="from 500 to 500"):
        checked([(raw, 500) for raw, _ in RIGHT], lowest=None, highest=None)


def test_posterior_means_on_another_metric_use_the_population():
    posterior = by_raw_score(ITEMS) * np.exp(-(GRID**2) / 2)
    rows = table(posterior @ GRID / posterior.sum(axis=1))
    moved = [linked(item, SCALE["slope"], SCALE["intercept"]) for item in ITEMS]
    test = students.make(moved, (), population=NormalPopulation(mean=SCALE["intercept"], sd=SCALE["slope"]))
    assert checked(rows, test, slope=1, intercept=0).verdict().passed


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, len(RIGHT) - 1), st.sampled_from([-20, -1, 1, 7]))
def test_any_altered_row_is_found_and_no_other(raw, by):
    view = checked(altered(RIGHT, raw, by))
    assert differing(view) == [raw]
    assert f"1 of the table's {len(RIGHT)} rows does not follow" in view.verdict().sentence
    assert not view.details.cause


@pytest.mark.parametrize("seed", range(5))
def test_a_scale_that_is_not_given_is_fitted_in_spite_of_a_wrong_row(seed):
    items = students.mixed_form(seed, 30 + seed)
    test, rows, unclaimed = students.make(items), table(thetas(items)), dict.fromkeys(SCALE)
    assert checked(rows, test, **unclaimed).verdict().passed
    view = checked(altered(rows, 22, 2), test, **unclaimed)
    assert differing(view) == [22]
    assert (view.details.slope, view.details.intercept) == pytest.approx((42.5, 501.3), abs=0.3)


WEIGHTED = [*ITEMS[:-1], ITEMS[-1]._replace(weight=2)]
MISTAKES = {
    "D is 1 for every item": (ITEMS, table(thetas([item._replace(D=1.0) for item in ITEMS]))),
    "the steps have the opposite sign": (
        ITEMS,
        table(thetas([mirrored(each) if each.steps else each for each in ITEMS])),
    ),
    "the guessing parameters are left out": (ITEMS, table(thetas([item._replace(c=None) for item in ITEMS]))),
    "item “i5” is dropped": (ITEMS, table(thetas(ITEMS[:5] + ITEMS[6:]))),
    "item “i39” has a weight of 2": (ITEMS, table(thetas(WEIGHTED))),
    "the items' weights are left out": (WEIGHTED, RIGHT),
    "θ is first rounded to 0.1": (ITEMS, table(THETA.round(1))),
    "each scale score belongs one row further down": (ITEMS, table(np.append(THETA[1:], np.inf))),
    "the scale's slope is about 45": (ITEMS, table(THETA, slope=45.02)),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_each_usual_mistake_is_named(cause):
    items, rows = MISTAKES[cause]
    view = checked(rows, students.make(items))
    assert view.details.cause.startswith(cause)
    assert "or if" not in view.details.cause
    assert view.verdict() == (
        False,
        view.verdict().sentence.split(", but")[0] + f", but all would if {view.details.cause}.",
    )


def test_a_mistake_is_named_beside_an_altered_row():
    view = checked(altered(MISTAKES["D is 1 for every item"][1], 30, 3))
    assert view.verdict().sentence.endswith("but all except 1 would if D is 1 for every item.")


def test_another_forms_table_has_no_cause():
    other = [
        item._replace(b=item.b and item.b + shift) for item, shift in zip(ITEMS, np.tile([-1.5, 1.5], 20), strict=True)
    ]
    view = checked(table(thetas(other)))
    assert not view.details.cause
    assert "may be another form's" in view.blocks()[0].text


def test_a_missing_row_differs_but_a_table_may_start_at_chance():
    assert differing(checked(RIGHT[:20] + RIGHT[21:])) == [20]
    assert checked(RIGHT[int(np.isfinite(THETA).argmax()) - 1 :]).verdict().passed


def test_a_wrong_csem_is_found():
    inner = np.flatnonzero(np.isfinite(THETA))
    csems = list(zip(inner.tolist(), (42.5 / np.sqrt(students.information(ITEMS, THETA[inner]))).round(1), strict=True))
    assert checked(RIGHT, csems=csems).verdict().sentence.endswith("and so do its CSEMs.")
    verdict = checked(RIGHT, csems=altered(csems, 31, 1)).verdict()
    assert not verdict.passed
    assert verdict.sentence.endswith("but the CSEM differs at raw score 31.")


def scored(count=3000):
    rng = np.random.default_rng(5)
    return students.respond(rng, ITEMS, rng.normal(size=count)).sum(axis=1)


@pytest.mark.parametrize("scored_by", ["raw", "the published table", "the right table"])
def test_the_students_whom_a_row_misplaces_are_counted(scored_by):
    raw, wrong = scored(), altered(altered(RIGHT, CUT_ROW, -1), 40, 1)
    metric = "raw" if scored_by == "raw" else "scale"
    scores = raw if metric == "raw" else np.array(RIGHT if "right" in scored_by else wrong)[raw, 1]
    view = checked(wrong, TEST.edited(population=students.listed(scores, metric=metric)))
    totals = dict(view.tables["totals"].to_numpy().tolist())
    assert totals == {"score": np.isin(raw, [CUT_ROW, 40]).sum(), "level": (raw == CUT_ROW).sum()}
    assert view.tables["cuts"].iloc[1].tolist() == [CUTS[1], CUT_ROW + 1, CUT_ROW, 0, (raw == CUT_ROW).sum(), 1]


def test_a_normal_population_gives_the_share_at_the_row():
    view = checked(altered(RIGHT, CUT_ROW, -1), TEST.edited(population=NormalPopulation(mean=0.3, sd=0.8)))
    density = np.exp(-(((GRID - 0.3) / 0.8) ** 2) / 2)
    assert view.tables["cuts"]["too_low"][1] == pytest.approx(by_raw_score(ITEMS)[CUT_ROW] @ density / density.sum())


def test_the_tests_own_scale_fills_in_what_the_check_leaves_out():
    check = TableCheck(name="Check")
    assert result_of(TEST.edited(scale=TableScale(table=RIGHT)), check).details.fitted
    assert not result_of(TEST.edited(scale=LinearScale(**SCALE)), check.edited(table=RIGHT)).details.fitted
    with pytest.raises(InputError, match="Import the vendor's table"):
        result_of(TEST, check)


def test_a_report_and_a_copy_for_sharing_round_the_counts(tmp_path):
    raw = scored()
    rare = int(np.flatnonzero((np.bincount(raw) > 0) & (np.bincount(raw) < 10))[-1])
    wrong = altered(altered(RIGHT, CUT_ROW, -1), rare, -1)
    test = TEST.edited(population=students.listed(raw, metric="raw"))
    check = TableCheck(name="Check", table=wrong, **SCALE)
    project, results = project_of((test, check), report={"preset": "verification"}), Results()
    bring_up_to_date(project, results, Progress())
    save_project(tmp_path / "shared.cutline", *shareable(project, results))
    exact = int((raw == CUT_ROW).sum())
    expected = [f"about {round(exact + 0.1, -1):.0f}", "fewer than 10"]
    for each in ((project, results), load_project(tmp_path / "shared.cutline")):
        report = compose(*each)
        (shown,) = (block for block in tables_in(report.sections) if block.title == "Rows that differ")
        assert (report.title, [row[-1] for row in shown.rows]) == ("Verification", expected)
    assert each[1].newest(each[0].analyses[0]).tables["rows"]["students"].count() == 2
    analysis = project.analyses[0]
    screen = TABLE_CHECKS.view(analysis, results.newest(analysis), project, results, project.report.ranges)
    on_screen = next(block for block in screen if isinstance(block, Table))
    assert (on_screen.rows[0][-1], on_screen.published.rows[0][-1]) == (str(exact), expected[0])


def test_publishing_twice_keeps_a_count_that_was_rounded_to_under_the_smallest_group():
    raw = scored()
    raw = np.append(raw[raw != CUT_ROW], [CUT_ROW] * 13)
    test = TEST.edited(population=students.listed(raw, metric="raw"), smallest_group=11)
    check = TableCheck(name="Check", table=altered(RIGHT, CUT_ROW, -1), **SCALE)
    project, result = project_of((test, check)), result_of(test, check)
    for _ in range(2):
        result = TABLE_CHECKS.published(project.analyses[0], result, project, project.report.ranges)
        assert result.tables["totals"]["students"].tolist() == [10, 10]


def test_a_wrong_row_of_a_scale_in_hundredths_is_not_blamed_on_rounding():
    rows = altered(table(THETA, lambda scores: scores.round(2)), 25, 0.1)
    assert "edited or mistyped" in checked(rows).blocks()[0].text


def test_a_report_of_several_tests_details_only_the_tables_that_differ():
    tables = {"Grade 3": RIGHT, "Grade 4": altered(RIGHT, CUT_ROW, -2), "Grade 5": RIGHT}
    tests = [students.make(ITEMS, CUTS, "scale", scale=TableScale(table=rows)) for rows in tables.values()]
    project = project_of(*(test.edited(name=name) for test, name in zip(tests, tables, strict=True)))
    project = with_every_table_checked(with_every_table_checked(project)).edited(report={"preset": "verification"})
    bring_up_to_date(project, results := Results(), Progress())
    report = compose(project, results)
    assert next(each for each in leaves(report.sections) if isinstance(each, Paragraph)).text.startswith(
        "Of 3 conversion tables, 1 needs review. Grade 4: 1 of the table's"
    )
    verdicts, *details = tables_in([section for section in report.sections if section.key == "table_checks"])
    assert [row[:2] for row in verdicts.rows] == [
        ("Grade 3", "Passed"),
        ("Grade 4", "Needs review"),
        ("Grade 5", "Passed"),
    ]
    assert [each.title for each in details] == ["Rows that differ – Grade 4", "Raw cuts – Grade 4"]


def test_a_recipe_gives_the_result_file(tmp_path):
    (tmp_path / "items.csv").write_bytes(TEST.bank.to_csv())
    wrong = altered(RIGHT, 33, -30)  # so that the table falls, which a reporting scale may not
    (tmp_path / "table.csv").write_text("Raw Score;Scale Score\n" + "".join(f"{a};{b:g}\n" for a, b in wrong))
    check = {"name": "Vendor", "form": "A", "table": "table.csv", **SCALE}
    test = {"name": "T", "bank": {"file": "items.csv"}, "forms": {"A": [i.id for i in ITEMS]}, "table_checks": [check]}
    (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
    assert main(["run", str(tmp_path / "recipe.json"), "--out", str(tmp_path / "out")]) == 0
    rows = pd.read_csv(tmp_path / "out" / "table_checks.csv")
    assert list(rows)[:6] == ["test", "analysis", "raw", "published", "computed", "agrees"]
    assert rows["computed"].tolist() == [scale for _, scale in RIGHT]
    assert rows.query("agrees == 0")["raw"].tolist() == [33]


@pytest.mark.parametrize(
    ("rows", "notice"),
    [
        (altered(RIGHT, 30, 2), "it follows from them except at raw score 30"),
        (MISTAKES["D is 1 for every item"][1], "it would follow from them if D is 1 for every item"),
        (MISTAKES["item “i5” is dropped"][1], "item “i5” is dropped"),
    ],
)
def test_a_table_that_its_items_contradict_gets_a_notice(rows, notice):
    (found,) = contradictions(TEST.edited(scale=TableScale(table=rows)))
    assert notice in found


@pytest.mark.parametrize("seed", range(6))
def test_a_right_table_gets_no_notice_even_if_its_scale_is_not_linear(seed):
    items = students.mixed_form(seed, 30 + seed)
    printed = [item._replace(a=round(item.a, 3), b=item.b and round(item.b, 3)) for item in items]
    linear = table(thetas(items, 0.3))
    share = np.linspace(0, 1, len(linear))
    for rows in (linear, *(list(enumerate(np.round(top * np.arcsin(np.sqrt(share))))) for top in (23, 250))):
        assert contradictions(students.make(printed, scale=TableScale(table=rows))) == []


def test_no_table_of_the_examples_gets_a_notice():
    tests = [
        test for each in EXAMPLES if each.folder in ("state", "act-like") for test in load_recipe(each.recipe).tests
    ]
    assert sum(isinstance(test.scale, TableScale) for test in tests) == 13
    assert [notice for test in tests for notice in contradictions(test)] == []
