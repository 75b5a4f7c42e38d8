"""What each kind of analysis must give for any input of a certain sort, such as a test that is compared with itself."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engine.analyses import KINDS
from engine.analyses.results import Results, compute
from engine.analyses.year.figures import last_year_of
from engine.irt.bank import Bank
from engine.irt.linking import linked
from engine.progress import Progress
from tests import students
from tests.projects import every_kind

PROJECT = every_kind()
SEEDS = st.integers(0, 2**32)
PROPERTIES = {}


def holds_for(key):
    """Enter a function of a project and a random generator as the property of a kind."""
    return lambda check: PROPERTIES.setdefault(key, check)


def varied(rng):
    """The project with other slopes and difficulties, the same in each of its tests."""
    bank = PROJECT.tests[0].bank
    items = (
        item if item.problems() else linked(item, rng.uniform(0.8, 1.2), rng.normal(0, 0.3)) for item in bank.items
    )
    bank = Bank(tuple(items), bank.attribute_names)
    return PROJECT.edited(tests=[test.edited(bank=bank) if test.bank.items else test for test in PROJECT.tests])


def named(project, name):
    return next(each for each in project.analyses if each.name == name)


def tables(project, name, /, **changes):
    analysis = named(project, name).edited(**changes)
    return compute(project.with_analysis(analysis), analysis).tables


def values(table, stat, column="value"):
    return table[column][table["stat"] == stat].to_numpy(float)


def assert_close(first, second, tolerance=1e-9):
    assert np.size(first)
    np.testing.assert_allclose(np.asarray(first, float), np.asarray(second, float), rtol=0, atol=tolerance)


def assert_every_student_is_placed_once(table):
    placed = [values(table, stat) for stat in ("accuracy", "false_positive", "false_negative")]
    assert_close(sum(placed), 1)


@holds_for("classifications")
def students_are_placed_rightly_too_high_or_too_low(project, rng):
    for name in ("Exact", "Lee", "Default", "Latent", "Guo", "LL"):
        assert_every_student_is_placed_once(tables(project, name)["indices"])


@holds_for("reliabilities")
def categories_add_up_to_the_test_and_sems_follow_from_reliability(project, rng):
    figures = tables(project, "Strands")["figures"].query("group == 'all' and metric == 'raw' and source == 'model'")
    for stat in ("items", "points", "mean"):
        whole, *parts = values(figures, stat)
        assert_close(sum(parts), whole)
    assert_close(values(figures, "sem"), values(figures, "sd") * np.sqrt(1 - values(figures, "reliability")))


@holds_for("scenarios")
def higher_cuts_move_nobody_up_and_equal_cuts_move_nobody(project, rng):
    same, higher = (tables(project, "Up", amount=amount)["figures"] for amount in (0, rng.uniform(0.3, 1)))
    assert_close(values(same, "share_after"), values(same, "share_before"))
    assert (values(higher, "at_or_above_after") <= values(higher, "at_or_above_before") + 1e-9).all()
    assert_close(values(higher, "moved_up"), 0)


@holds_for("simulations")
def exposure_rates_add_up_to_the_length(project, rng):
    length = int(rng.integers(2, 20))
    found = tables(project, "Random", stops=[{"rule": "length", "items": length}], seed=int(rng.integers(1000)))
    assert_close(found["exposure"].query("unit == 'item'")["rate"].sum(), length)
    assert_every_student_is_placed_once(found["levels"])


@holds_for("panels")
def every_student_takes_one_path(project, rng):
    first, *others = named(project, "Two stages").modules
    found = tables(project, "Two stages", modules=[first.edited(cuts=[int(rng.integers(5, 17))]), *others])
    assert_close(found["path_chances"].groupby("theta")["probability"].sum(), 1)
    assert_close(found["modules"].groupby("stage")["share"].sum(), 1)


@holds_for("comparisons")
def swapping_two_designs_turns_their_differences_round(project, rng):
    designs, seed = named(project, "Both").designs, int(rng.integers(1000))
    one, other = (
        tables(project, "Both", designs=order, seed=seed, estimator="EAP")["overall"].query("design == 2")
        for order in (designs, designs[::-1])
    )
    assert_close(one["difference"], -other["difference"])


@holds_for("searches")
def a_higher_goal_needs_no_fewer_items(project, rng):
    goals = np.sort(rng.uniform(0.6, 0.9, 2))
    low, high = (tables(project, "Form", goal={"reliability": goal})["answer"].iloc[0] for goal in goals)
    assert low["items"] <= high["items"]
    assert low["value"] >= goals[0] and high["value"] >= goals[1]


@holds_for("writing_plans")
def each_plan_orders_as_many_items_as_are_asked_for(project, rng):
    count = int(rng.integers(1, 9))
    assert_close(tables(project, "Next year", items=count)["orders"].groupby("design").size(), count)


@holds_for("assemblies")
def forms_have_the_length_asked_for_and_share_no_item(project, rng):
    forms, length = int(rng.integers(1, 4)), int(rng.integers(2, 5))
    items = tables(project, "Twins", forms=forms, items=length, seed=int(rng.integers(1000)))["items"]
    assert items.groupby("form").size().tolist() == [length] * forms
    assert items["id"].is_unique


@holds_for("decisions")
def the_order_of_the_tests_changes_nothing_and_retakes_fail_nobody(project, rng):
    parts, passing = named(project, "Diploma").tests, int(rng.integers(280, 340))
    one, other = (tables(project, "Diploma", tests=order, passing=passing) for order in (parts, parts[::-1]))
    assert_close(one["overall"]["value"], other["overall"]["value"], 0.002)  # the accuracy of its integration
    assert_every_student_is_placed_once(one["overall"])
    assert (np.diff(values(one["attempts"], "pass_rate")) >= 0).all()


@holds_for("years")
def a_year_does_not_differ_from_itself(project, rng):
    last_year = last_year_of(project, Results(), project.report.ranges, "Last year", Progress())
    changes = tables(project, "Years", last_year=last_year)["changes"]
    assert_close(changes["change"].dropna(), 0)
    assert not changes["flagged"].any()


@holds_for("table_checks")
def the_table_that_is_computed_passes_its_own_check(project, rng):
    scale = {"slope": rng.uniform(20, 50), "intercept": rng.uniform(400, 600), "lowest": 250, "highest": 750}
    rules = {**scale, "scoring": "characteristic", "extremes": "limits"}
    rows = tables(project, "Table", **rules, table=[(raw, 300 + 20 * raw) for raw in range(21)])["rows"]
    assert rows["computed"].is_monotonic_increasing and not rows["agrees"].all()
    assert tables(project, "Table", **rules, table=rows[["raw", "computed"]].to_numpy().tolist())["rows"][
        "agrees"
    ].all()


@holds_for("score_checks")
def only_the_raw_scores_that_were_altered_differ(project, rng):
    raw = project.tests[1].responses["recorded"].scores.sum(axis=1).astype(float)
    altered = rng.choice(len(raw), rng.integers(1, 9), replace=False)
    raw[altered] += 1
    scores = replace(named(project, "Scores").scores, figures={"raw": raw}, groups=())
    assert sorted(tables(project, "Scores", scores=scores)["students"]["line"]) == sorted(scores.line[altered])


@holds_for("audits")
def exposure_is_the_share_of_the_records_that_have_the_item(project, rng):
    ids = tuple(item.id for item in students.mixed_form(count=20))
    item = np.concatenate([rng.permutation(20)[:10] for _ in range(200)]).astype(np.int32)
    records = replace(named(project, "Records").records, item_ids=ids, item=item)
    rates = tables(project, "Records", records=records)["exposure"].set_index("id")["rate"]
    assert_close(rates[list(ids)], np.bincount(item) / 200)


@holds_for("links")
def a_form_is_linked_to_itself_by_the_identity(project, rng):
    found = tables(project, "Link", claimed=None, method=str(rng.choice(["stocking_lord", "haebara", "mean_sigma"])))
    assert_close(found["constants"]["slope"], 1, 1e-6)
    assert_close(found["constants"]["intercept"], 0, 1e-6)
    assert_close(found["equating"]["observed_score"], found["equating"]["raw"], 1e-6)


@holds_for("item_analyses")
def swapping_the_groups_turns_dif_round(project, rng):
    test = project.tests[1]
    recorded = test.responses["recorded"]
    group = recorded.groups[0]._replace(labels=("general", "français"), codes=np.uint8(rng.permutation(200) % 2))
    project = project.with_test(test.edited(responses={"recorded": replace(recorded, groups=(group,))}))
    one, other = (
        tables(project, "Items", dif={"column": group.name, "reference": label})["dif"] for label in group.labels
    )
    assert_close(one["delta"], -other["delta"])
    assert_close(one["chi_square"], other["chi_square"])


@pytest.mark.parametrize("key", KINDS)
@settings(max_examples=3, phases=[Phase.generate])  # a smaller seed is no simpler
@given(seed=SEEDS)
def test_each_kinds_property_holds(key, seed):
    assert key in PROPERTIES, "Each kind needs a property here."
    rng = np.random.default_rng(seed)
    PROPERTIES[key](varied(rng), rng)
