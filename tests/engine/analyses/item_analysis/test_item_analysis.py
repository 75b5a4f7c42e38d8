"""Item analyses of simulated students, whose faults and true abilities are known."""

import numpy as np
import pytest

from engine.analyses.item_analysis.choices import dif_for
from engine.analyses.item_analysis.kind import ITEM_ANALYSES
from engine.analyses.item_analysis.settings import MAX_FORM_ITEMS, DifColumn
from engine.analyses.item_analysis.switching import still_counting, with_items_off
from engine.analyses.item_analysis.view import ItemAnalysisView
from engine.analyses.results import Results, compute
from engine.blocks.content import Figure, NumberStyle, Paragraph
from engine.classification.ranges import Range
from engine.errors import InputError
from engine.irt.linking import linked
from engine.irt.people import Grouping
from engine.irt.population import NormalPopulation
from engine.irt.responses import Responses
from engine.progress import Progress
from engine.project.files.archive import load_project, save_project
from engine.project.files.recipe import load_recipe
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from tests import item_faults as faults
from tests import state_checks, students
from tests.analyses import project_of, result_of
from tests.blocks import leaves, tables_in

ITEMS = faults.form()
NO_DIF = faults.ANALYSIS.edited(dif=())


def drawn(count, planted=(), items=ITEMS):
    return faults.simulated(np.random.default_rng(count), items, count, planted)


def viewed(test, analysis=faults.ANALYSIS, **settings):
    project = project_of((test, analysis), **settings)
    return ItemAnalysisView(project, project.analyses[0], compute(project, project.analyses[0]), NumberStyle())


def text_of(blocks):
    return " ".join(block.text for block in leaves(blocks) if isinstance(block, Paragraph))


@pytest.mark.parametrize("count", [500, 5000, 100_000])
def test_clean_data_pass_and_each_planted_fault_is_found(count):
    assert viewed(faults.with_responses(ITEMS, *drawn(count))).verdict() == (
        True,
        "None of the 60 items is flagged for its key, DIF, misfit or dependence.",
    )
    assert viewed(faults.with_responses(ITEMS, *drawn(count, range(6)))).verdict() == (
        False,
        "6 of the 60 items are flagged: key may be miskeyed; dif and essay show DIF; fit does not fit its parameters; "
        "first and second are locally dependent.",
    )


def test_clean_small_samples_are_seldom_flagged():
    """Four kinds of flag with a chance of 0.01 each would give one alarm in 25."""
    forms = [faults.form(seed) for seed in range(12)]
    tests = [faults.with_responses(f, *faults.simulated(np.random.default_rng(k), f, 500)) for k, f in enumerate(forms)]
    assert sum(not viewed(test).verdict().passed for test in tests) <= 1


def test_a_key_is_doubted_even_if_the_item_was_calibrated_with_it():
    flat = [ITEMS[0]._replace(a=0.02, b=40.0, c=0.0), *ITEMS[1:]]
    assert "key may be miskeyed" in viewed(faults.with_responses(flat, *drawn(2000, [faults.MISKEYED]))).verdict()[1]


def test_weights_a_few_blanks_and_an_item_that_everyone_gets_right_raise_no_flag():
    items = [item._replace(weight=1 + k % 3) for k, item in enumerate(ITEMS)]
    items[0] = items[0]._replace(b=-9.0)
    scores, group = drawn(3000, items=items)
    scores[np.random.default_rng(0).random(scores.shape) < 0.015] = -1
    scores[:, 0], scores[:, -1], scores[0] = 1, -1, -1
    view = viewed(faults.with_responses(items, scores, group))
    assert view.verdict().passed
    easy = view.tables["items"].iloc[0]
    assert (easy["p_value"], easy["class"]) == (1, "")
    assert easy[["item_total", "corrected_item_total", "delta", "s_x2", "q3"]].isna().all()
    assert view.tables["items"]["mean"][1] == pytest.approx(scores[1:, 1].clip(0).mean())
    for words in (
        "2,999 students",
        "same score on key",
        "About 1% of the responses",
        f"no responses to {items[-1].id}",
    ):
        assert words in text_of(view.blocks())


def test_the_figures_do_not_depend_on_the_metric():
    data, moved = drawn(1000, range(6)), [linked(item, 40, 500) for item in ITEMS]
    usual = result_of(faults.with_responses(ITEMS, *data), faults.ANALYSIS).tables["items"]
    test = faults.with_responses(moved, *data, cuts=(), population=NormalPopulation(mean=500, sd=40))
    for name in ("s_x2", "rmsd", "q3"):
        assert result_of(test, faults.ANALYSIS).tables["items"][name].tolist() == pytest.approx(usual[name].tolist())


def adaptive(planted):
    """Each student's first ten items choose the easier or the harder half of the rest."""
    scores, group = drawn(4000, planted)
    able = scores[:, 6:16].sum(axis=1) > np.median(scores[:, 6:16].sum(axis=1))
    hard = np.array([np.mean(item.locations) > 0 for item in ITEMS])
    not_given = able[:, None] != hard
    not_given[:, 6:16], not_given[:, -1] = False, np.arange(len(scores)) >= 4
    return faults.with_responses(ITEMS, np.where(not_given, -1, scores).astype(np.int8), group)


def test_adaptive_responses_get_only_the_figures_that_hold():
    clean = viewed(adaptive(()))
    items = clean.tables["items"]
    assert clean.verdict().passed
    assert items[["item_total", "delta", "effect_size", "s_x2"]].isna().all().all()
    assert items.iloc[-1][["students", "mean", "p_value", "expected_p_value"]].isna().all()
    assert (items["p_value"] - items["expected_p_value"]).abs().max() < 0.03
    assert "is not its difficulty" in text_of(clean.blocks())
    assert "flagged: key does not fit" in viewed(adaptive([faults.MISKEYED])).verdict().sentence
    assert not viewed(adaptive(()), NO_DIF.edited(omitted="wrong")).details.sparse


def test_students_of_another_form_are_not_taken_to_have_omitted_its_items():
    scores, group = drawn(2000)
    scores[:300, 15:] = -1
    view = viewed(faults.with_responses(ITEMS, scores, group))
    assert view.details.sparse
    assert view.verdict().passed


def test_items_that_too_few_students_answered_do_not_pass():
    scores = np.where(np.arange(100)[:, None] % 20 == np.arange(60) // 3, drawn(100)[0], -1).astype(np.int8)
    assert viewed(faults.with_responses(ITEMS, scores), NO_DIF).verdict().label == "Needs review"


def test_each_value_is_compared_with_the_reference_under_the_projects_labels():
    scores, _ = drawn(2000, [faults.BIASED])
    codes = np.where(np.arange(2000) % 2, 1, np.arange(2000) % 4).astype(np.uint8)
    codes[:4], codes[4:44], codes[44:50] = 3, 4, 5
    test = faults.with_responses(ITEMS, scores, Grouping("group", ("R", "F", "G", "tiny", "small", ""), codes))
    labels = [{"value": "F", "label": "Girls"}, {"value": "tiny", "label": "Very few"}]
    view = viewed(test, groups=[{"column": "group", "values": labels}])
    assert [(row[0], row[2], row[-1]) for row in tables_in(view.blocks())[1].rows] == [
        ("Girls", 980, 1),
        ("Group: G", 490, 0),
    ]
    assert "privacy: Very few. Left out of DIF, with fewer than 100 students: Group: small." in text_of(view.blocks())
    assert set(view.tables["dif"]["focal"]) == {"group=F", "group=G"}
    hidden = viewed(test, groups=[{"column": "group", "values": [{"value": "F", "hidden": True}]}])
    assert hidden.verdict().passed
    few = viewed(test, faults.ANALYSIS.edited(dif={"column": "group", "reference": "small"}))
    assert "because the reference group has fewer than 100" in text_of(few.blocks())
    assert "DIF" not in few.verdict().sentence


def test_accuracy_with_and_without_items_is_that_of_simulated_students():
    items = [item._replace(weight=3 if k == 0 else 1) for k, item in enumerate(faults.form(count=30))]
    rng = np.random.default_rng(5)
    theta = rng.normal(size=100_000)
    sound = students.respond(rng, items, theta)
    scores, weights = sound.copy(), np.array([item.weight for item in items])
    scores[:, 0] = faults.miskeyed(rng, sound[:, 0])
    test = faults.with_responses(items, scores[:20_000])
    impact = result_of(test, NO_DIF.edited(without=["key"])).tables["impact"].set_index("version")
    totals = {"as_calibrated": sound @ weights, "as_answered": scores @ weights, "without": scores[:, 1:].sum(axis=1)}
    for version, total in totals.items():
        cuts = impact.loc[version].filter(like="raw_cut").to_numpy()
        accuracy = np.mean(students.level(total, cuts) == students.level(theta))
        assert impact["accuracy"][version] == pytest.approx(accuracy, abs=0.004)
    assert cuts.tolist() == np.ceil(students.true_score(items[1:], np.array(students.CUTS))).tolist()
    assert impact["accuracy"]["without"] > impact["accuracy"]["as_answered"] + 0.02
    covariance = np.cov(scores[:20_000, 1:].T)
    assert impact["alpha"]["without"] == pytest.approx(29 / 28 * (1 - covariance.trace() / covariance.sum()))


def test_a_test_with_no_cuts_still_compares_reliability():
    view = viewed(faults.with_responses(ITEMS, drawn(500)[0], cuts=()), NO_DIF.edited(without=["fit"]))
    [table] = tables_in(view.blocks())
    assert [column.name for column in table.columns] == ["Form", "Points", "Reliability", "Alpha"]
    assert "There are no cut scores" in table.note


def test_too_few_students_are_suppressed_and_too_many_items_refused():
    view = viewed(faults.with_responses(ITEMS, drawn(9)[0]), NO_DIF)
    assert not view.tables
    assert "fewer than 10 students" in text_of(view.with_verdict())
    many = students.rasch_form(MAX_FORM_ITEMS + 1)
    with pytest.raises(InputError, match="at most 200 items that every student was given"):
        result_of(faults.with_responses(many, drawn(50, items=many)[0]), NO_DIF)


@pytest.mark.parametrize("count", [10, 25, 120])
def test_small_files_publish_only_ranges(count):
    scores = drawn(count)[0]
    scores[:, 0] = 1
    project = project_of((faults.with_responses(ITEMS, scores), NO_DIF.edited(without=["fit"])))
    analysis = project.analyses[0]
    blocks = ITEM_ANALYSES.view(analysis, compute(project, analysis), project, Results(), project.report.ranges)
    shares = [row[2] for row in tables_in(blocks)[-1].published.rows]
    assert all(isinstance(share, Range) and (share.withheld or share.high - share.low > 0.09) for share in shares)


def test_the_example_is_reported_and_shared_without_exact_figures(tmp_path):
    project, results = load_recipe(state_checks.FOLDER / "recipe.json"), Results()
    [analysis] = ITEM_ANALYSES.of(project, project.tests[0])
    project = project.edited(analyses=[analysis := analysis.edited(without=[state_checks.MISKEYED])])
    bring_up_to_date(project, results, Progress())
    save_project(tmp_path / "shared.cutline", *shareable(project, results))
    copy, kept = load_project(tmp_path / "shared.cutline")
    tables = kept.current(copy, copy.analyses[0]).tables
    assert tables["items"][["mean", "p_value", "value"]].isna().all().all()
    assert tables["curves"]["students"].min() >= 100
    assert not np.isin(tables["curves"]["observed"], (0, 1)).any()
    own, shared = (list(leaves(compose(*pair).sections)) for pair in ((project, results), (copy, kept)))
    assert (
        "M5007 may be miskeyed; M5023 shows DIF; M5025 does not fit its parameters; M5034 and M5035 are locally "
        "dependent." in text_of(own)
    )
    assert "Orlando, M." in text_of(own)
    assert any(isinstance(block, Figure) for block in shared)
    for title in ("Flagged items", "The test without M5007", "DIF by group", "Item statistics"):
        first, second = (next(t for t in tables_in(each) if t.title.startswith(title)) for each in (own, shared))
        assert repr(first.rows) == repr(second.rows)

    # The conversion table now has a row too many, and the responses can still be analysed.
    assert still_counting(project.tests[0], analysis.without) == ["the conversion table", "the students' scores"]
    project = with_items_off(project, analysis)
    after = compute(project, project.analyses[0])
    assert state_checks.MISKEYED not in after.tables["items"]["id"].tolist()
    assert after.details.population.mean == pytest.approx(state_checks.MATHEMATICS.students["theta"].mean(), abs=0.1)
    assert compute(project, project.analyses[0].edited(without=["M5001"])).details.no_accuracy


@pytest.mark.parametrize(
    ("sizes", "reference"),
    [
        ({"F": 510, "M": 490}, "M"),
        ({"FEMALE": 510, "MALE": 490, "X": 3}, "MALE"),
        ({"Hispanic": 600, "White": 300, "": 9}, "White"),
        ({"Hispanic": 600, "White": 99}, None),
        ({"H": 600, "M": 200}, None),
        ({"Y": 600, "N": 400}, "N"),
    ],
)
def test_dif_starts_with_the_customary_reference_group_and_keeps_a_chosen_one(sizes, reference):
    codes = np.repeat(np.arange(len(sizes), dtype=np.uint8), list(sizes.values()))
    responses = Responses(("i",), np.ones((len(codes), 1), np.int8), groups=(Grouping("G", tuple(sizes), codes),))
    assert dif_for(responses) == [DifColumn(column="G", reference=reference)]
    for chosen in ([DifColumn(column="G")], [DifColumn(column="G", reference=next(iter(sizes)))]):
        assert dif_for(responses, chosen) == chosen
