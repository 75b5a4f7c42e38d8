"""Segments, tasks, field-test items, off-grade items and second attempts, recounted from simulees.csv.

The recounts read only the pool's file and the log, and compute their own estimates.
"""

import json
import shutil
from collections import Counter
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare, norm

import main
from engine import api
from engine.errors import InputError
from resources import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:.*Kept for field testing")

CUT = 0.3
READING = {"name": "Reading", "where": {"Part": ["R"]}, "items": 6}
WRITING = {"name": "Writing", "where": {"Part": ["W"]}, "items": 9}
TASK = {"name": "Task", "where": {"Part": ["T"]}, "task": True}
FIELD_TEST = {"where": {"Status": ["FT"]}, "items": 3, "positions": [3, 14]}


def make_pool():
    """Reading passages, writing items on and off the grade, tasks of 2 to 4 items, and field-test items."""
    rng, rows = np.random.default_rng(5), []

    def add(count, part, passage="", status="OP", grade=4, centre=0.0):
        for _ in range(count):
            a, b = (round(rng.uniform(1.2, 2.4), 3), round(rng.normal(centre), 3)) if status == "OP" else (None, None)
            strand = "AB"[len(rows) % 2]
            rows.append((f"I{999 - len(rows)}", a, b, status, part, passage, strand, grade, int(grade != 4)))

    for passage in range(8):
        add(4, "R", f"P{passage}")
    add(40, "W")
    add(8, "W", grade=5, centre=2.0)
    add(8, "W", grade=3, centre=-2.0)
    for task, size in enumerate((2, 3, 4, 3)):
        add(size, "T", f"T{task}")
    for passage, size in enumerate((2, 2, 3)):
        add(size, "R", f"F{passage}", "FT")
    add(5, "W", status="FT")
    return pd.DataFrame(
        rows, columns=["id", "a", "b", "Status", "Part", "STID", "Strand", "ItemGrade", "ExtPool"]
    ).set_index("id")


POOL = make_pool()


def amount(attribute, value, least, most, **more):
    where = [[{"attribute": attribute, "values": [value]}]]
    return {"kind": "amount", "where": where, "minimum": least, "maximum": most, **more}


def in_threes(*rules):
    return {"passages": "STID", "rules": [{"kind": "passage size", "minimum": 3, "maximum": 3}, *rules]}


def write_recipe(folder, pool=POOL, test=(), **design):
    pool.to_csv(folder / "pool.csv")
    simulation = {"name": "S", "simulees": {"count": 240}, "estimators": ["EAP"], "retest": 0, **design}
    entry = {"name": "T", "bank": {"file": "pool.csv", "D": 1}, "cuts": {"values": [CUT]}, "simulations": [simulation]}
    (folder / "recipe.json").write_text(json.dumps({"format": 1, "tests": [entry | dict(test)]}))
    return folder / "recipe.json"


def run_logged(recipe):
    """The log, with its lists split, and a reader of the result files."""
    out = recipe.parent / "out"
    assert main.main(["run", str(recipe), "--out", str(out), "--log"]) == 0
    lists = ("items", "responses", "segments", "second_items", "second_responses")
    log = pd.read_csv(out / "simulees.csv", converters=dict.fromkeys(lists, str.split))
    return log, lambda name: pd.read_csv(out / f"cat_{name}.csv")


@pytest.fixture
def run(tmp_path):
    return lambda **design: run_logged(write_recipe(tmp_path, **design))


def scored(items, pool=POOL):
    return [item for item in items if pool.at[item, "Status"] in ("OP", "Operational")]


def runs(items, attribute, pool=POOL):
    return [(value, len(list(group))) for value, group in groupby(pool.loc[items, attribute])]


def assert_passages_whole(items):
    passages = [passage for passage, _ in runs(items, "STID") if passage]
    assert len(passages) == len(set(passages))


def eap_path(items, responses):
    """The EAP and posterior SD after each scored item, by a plain sum over a fine grid."""
    theta = np.linspace(-5, 5, 1001)
    right = np.array([int(score) for score in responses if score != "-1"])[:, None]
    a, b = POOL.loc[scored(items), ["a", "b"]].to_numpy(float).T[:, :, None]
    p = 1 / (1 + np.exp(-a * (theta - b)))
    posterior = np.cumprod(np.where(right, p, 1 - p), axis=0) * norm.pdf(theta)
    posterior /= posterior.sum(axis=1, keepdims=True)
    mean = posterior @ theta
    return mean, np.sqrt(posterior @ theta**2 - mean**2)


@pytest.mark.parametrize("selection", ["information", "consortium"])
def test_segments_keep_their_order_items_and_rules_around_a_task(run, selection):
    reading = READING | {"blueprint": in_threes(amount("Strand", "A", 4, 4))}
    writing = WRITING | {"blueprint": {"rules": [amount("Strand", "A", 2, 3)]}}
    log, table = run(segments=[reading, TASK, writing], field_test=FIELD_TEST, selection=selection)
    tasks, met = Counter(), 0
    for test in log.itertuples():
        items = scored(test.items)
        task = POOL.at[items[6], "STID"]
        whole = list(POOL.index[POOL["STID"] == task])
        assert runs(items, "Part") == [("R", 6), ("T", len(whole)), ("W", 9)]
        assert items[6:-9] == whole
        assert len(set(test.items)) == len(test.items)
        assert [number for number in test.segments if number != "0"] == ["1"] * 6 + ["2"] * len(whole) + ["3"] * 9
        strand = POOL.loc[items, "Strand"].eq("A").to_numpy()
        sizes = [size for _, size in runs(items[:6], "STID")]
        met += strand[:6].sum() == 4 and 2 <= strand[-9:].sum() <= 3 and sizes == [3, 3]
        assert test.theta == pytest.approx(eap_path(test.items, test.responses)[0][-1], abs=1e-4)
        tasks[task] += 1
    assert table("blueprint")["met"].iloc[-1] == met
    assert met == len(log) or selection == "consortium"
    assert dict(zip(table("tasks")["task"], table("tasks")["n"], strict=True)) == tasks
    assert chisquare(list(tasks.values())).pvalue > 0.01
    assert table("segments")["length_mean"].sum() == pytest.approx(log["items"].map(len).mean() - 3)
    assert table("precision")["undecided"].iloc[0] == 0


@pytest.mark.parametrize("selection", ["information", "priority"])
def test_a_blueprint_for_the_whole_test_counts_the_adaptive_segments_together(run, selection):
    writing = WRITING | {"blueprint": {"rules": [amount("Strand", "A", 0, 8)]}}
    whole = in_threes(amount("Strand", "A", 11, 11))
    log, table = run(segments=[writing, TASK, READING], blueprint=whole, selection=selection, simulees={"count": 80})
    met = 0
    for items in log["items"]:
        assert [part for part, _ in runs(items, "Part")] == ["W", "T", "R"]
        assert (runs(items, "Part")[0][1], runs(items, "Part")[2][1]) == (9, 6)
        strand = POOL.loc[items, "Strand"].eq("A").to_numpy()
        sizes = [size for _, size in runs(items[-6:], "STID")]
        met += strand[:9].sum() + strand[-6:].sum() == 11 and strand[:9].sum() <= 8 and sizes == [3, 3]
    assert table("blueprint")["met"].iloc[-1] == met
    assert met == len(log) or selection == "priority"


def test_segments_that_share_a_pool_repeat_nothing_and_match_one_test(run):
    one, _ = run(stops=[{"rule": "length", "items": 12}], off_grade=None)
    halves = [{"name": name, "items": 6} for name in ("First", "Second")]
    two, _ = run(segments=halves, off_grade=None)
    assert all(len(set(items)) == 12 for items in two["items"])
    assert (one["items"] == two["items"]).mean() > 0.97  # near ties can fall either way


@pytest.mark.parametrize("length", [15, 17, 18, 19])
def test_a_length_with_or_without_the_task_may_stand_beside_segments(run, length):
    segments = [READING, WRITING, TASK]
    stated, _ = run(segments=segments, stops=[{"rule": "length", "items": length}])
    assert stated.equals(run(segments=segments)[0])


def test_a_stated_length_does_not_rule_out_a_sub_pool_with_other_tasks(run):
    pool = POOL.assign(Braille=np.where(POOL["STID"] == "T2", "no", "yes"))  # T2 is the only task of four items
    design = {"segments": [WRITING, TASK], "sub_pools": [{"name": "Braille", "where": {"Braille": ["yes"]}}]}
    _, table = run(pool=pool, stops=[{"rule": "length", "items": 13}], **design)
    assert table("sub_pool_supply")["feasible"].tolist() == [1]


def test_a_blueprint_on_a_task_limits_the_draw(run):
    three = {"rules": [{"kind": "amount", "minimum": 3, "maximum": 3}]}
    log, _ = run(segments=[WRITING, TASK | {"blueprint": three}])
    assert {POOL.at[items[-1], "STID"] for items in log["items"]} == {"T1", "T3"}


def test_field_test_items_stay_in_their_window_and_change_no_score(run):
    segments = [READING | {"blueprint": in_threes()}, TASK, WRITING]
    without, _ = run(segments=segments)
    log, table = run(segments=segments, field_test=FIELD_TEST)
    sample, seen_at = Counter(), set()
    for test, plain in zip(log.itertuples(), without.itertuples(), strict=True):
        places = [place for place, item in enumerate(test.items, 1) if POOL.at[item, "Status"] == "FT"]
        assert len(places) == 3
        assert [place for place, score in enumerate(test.responses, 1) if score == "-1"] == places
        assert_passages_whole(test.items)
        assert all(size == sum(POOL["STID"] == name) for name, size in runs(test.items, "STID") if name[:1] == "F")
        assert (scored(test.items), test.theta) == (plain.items, plain.theta)
        sample.update(test.items[place - 1] for place in places)
        seen_at.update(places)
    assert seen_at <= set(range(3, 15))
    assert max(seen_at) == 14
    assert dict(zip(table("field_test")["id"], table("field_test")["n"], strict=True)) == sample
    assert not set(sample) & set(table("exposure")["id"])


def test_a_passage_that_covers_the_window_is_not_split_and_that_is_counted(run):
    log, table = run(
        segments=[READING | {"blueprint": in_threes()}], field_test=FIELD_TEST | {"items": 1, "positions": [2, 3]}
    )
    for items in log["items"]:
        assert_passages_whole(items)
    assert table("field_test")["outside"].sum() == len(log)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 5), min_size=3, max_size=5), st.integers(1, 3), st.integers(1, 7), st.integers(0, 6))
def test_any_field_test_sets_give_the_number_asked(tmp_path_factory, sizes, count, first, slack):
    pool = POOL[POOL["Part"] == "W"].query("Status == 'OP'").copy()
    for number, size in enumerate(sizes):
        for k in range(size):
            pool.loc[f"F{number}-{k}"] = (np.nan, np.nan, "FT", "W", f"F{number}", "A", 4, 0)
    field_test = FIELD_TEST | {"items": count, "positions": [first, first + count - 1 + slack]}
    design = {"stops": [{"rule": "length", "items": 6}], "simulees": {"count": 30}, "field_test": field_test}
    log, _ = run_logged(write_recipe(tmp_path_factory.mktemp("sets"), pool, **design))
    for items in log["items"]:
        places = [place for place, item in enumerate(items, 1) if item[0] == "F"]
        assert len(places) == count
        assert len(set(items)) == 6 + count
        assert first <= places[0] <= places[-1] <= first + count - 1 + slack
        sets = [name for name, _ in runs(items, "STID", pool) if name]
        assert len(sets) == len(set(sets))


TRIGGERED = {
    "no blueprint": {"stops": [{"rule": "length", "items": 15}]},
    "nested blueprint": {"segments": [READING, WRITING | {"blueprint": {"rules": [amount("Strand", "A", 4, 5)]}}]},
    "whole blueprint": {"segments": [READING, WRITING], "blueprint": in_threes(amount("Strand", "A", 7, 8))},
    "weighted goals": {"segments": [READING, WRITING], "selection": "consortium"},
    "before a segment starts": {"segments": [READING, WRITING], "off_grade": {"after": 4, "chance": 0.02}},
    "the consortium's formula": {"segments": [READING, WRITING], "off_grade": {"formula": "consortium"}},
}


@pytest.mark.parametrize("design", TRIGGERED.values(), ids=TRIGGERED)
def test_marked_off_grade_items_come_only_after_their_trigger(run, design):
    log, table = run(**design)
    after, chance, formula = ({"after": 10, "chance": 1e-4, "formula": ""} | design.get("off_grade", {})).values()
    parts = ["R", "W"] if "segments" in design else ["R", "W", "T"]
    a, b = POOL.loc[POOL["Status"].eq("OP") & POOL["Part"].isin(parts), ["a", "b"]].to_numpy(float).T
    best = np.sort((a / 2 / np.cosh(a * (CUT - b) / 2)) ** 2)[::-1].cumsum()  # information at the cut
    got = Counter()
    for test in log.itertuples():
        theta, se = eap_path(test.items, test.responses)
        k = np.arange(1, 15)
        if formula == "consortium":
            below = norm.cdf((15 * CUT - k * theta[:-1]) / (15 - k), theta[:-1], se[:-1])
        else:
            below = norm.cdf(CUT, theta[:-1], np.sqrt(se[:-1] ** 2 - 1 / (se[:-1] ** -2 + best[14 - k])))
        sure = (k >= after) & (np.minimum(below, 1 - below) < chance)
        opened = int(k[sure][0]) if sure.any() else None
        side = opened and ("above" if theta[opened - 1] > CUT else "below")
        assert (test.opened, test.opened_after) == (side, opened) if side else pd.isna(test.opened)
        grades = POOL.loc[test.items, "ItemGrade"].to_numpy()
        assert (grades[:opened] == 4).all()
        assert set(grades) <= {4, {"above": 5, "below": 3}.get(side)}
        got[side] += (grades != 4).any()
    everyone = table("off_grade").query("level == 0").set_index("side")
    for side in ("above", "below"):
        assert got[side] > 10
        assert everyone.at[side, "given"] == pytest.approx(got[side] / len(log))
        assert everyone.at[side, "opened"] == pytest.approx((log["opened"] == side).mean())


@pytest.mark.parametrize("scoring", [{}, {"estimators": ["MLE"]}, {"estimators": ["MLE"], "interim": "EAP"}])
def test_no_more_simulees_cross_the_cut_after_an_opening_than_the_stated_chance(tmp_path, scoring):
    def crossed(**off_grade):
        design = {"segments": [READING, WRITING, TASK], "simulees": {"count": 5000}, "off_grade": off_grade, **scoring}
        sides = api.run(write_recipe(tmp_path, **design))["cat_off_grade"].query("level == 0")
        assert sides["opened"].sum() > 0.4
        return np.average(sides["reversed"], weights=sides["opened"])

    assert crossed(chance=0.01) < 0.01
    assert crossed() < 0.001  # two or three simulees


def test_nothing_opens_once_only_a_task_is_left(run):
    assert run(segments=[READING, WRITING, TASK])[0]["opened_after"].max() == 14


def test_off_grade_items_can_be_left_open_and_stay_closed_without_cuts(run):
    def share(log):
        return np.mean([POOL.loc[items, "ExtPool"].any() for items in log["items"]])

    assert share(run(segments=[WRITING], off_grade=None)[0]) > 0.3
    assert share(run(segments=[WRITING], test={"cuts": {}})[0]) == 0


def test_a_second_attempt_repeats_only_what_the_pool_forces(run):
    strand_a = POOL.query("Status == 'OP' and Part == 'W' and Strand == 'A' and ExtPool == 0")
    writing = WRITING | {"items": 14, "blueprint": {"rules": [amount("Strand", "A", 12, 12)]}}
    on_grade = POOL[POOL["ExtPool"] == 0]
    log, table = run(pool=on_grade, segments=[READING | {"blueprint": in_threes()}, writing, TASK], second_attempt=True)
    for test in log.itertuples():
        again = set(test.items) & set(test.second_items)
        assert len(again) == 2 * 12 - len(strand_a)
        assert again <= set(strand_a.index)
        assert set(POOL.loc[test.items, "STID"]) & set(POOL.loc[test.second_items, "STID"]) == {""}
        assert test.second_theta == pytest.approx(eap_path(test.second_items, test.second_responses)[0][-1], abs=1e-4)
    (row,) = table("second_attempt").itertuples()
    assert (row.repeated, row.repeated_mean, row.repeated_max) == pytest.approx((1, 4, 4))
    assert row.rmse_second == pytest.approx(np.sqrt(((log["second_theta"] - log["true_theta"]) ** 2).mean()))
    assert row.se_change == pytest.approx((log["second_se"] - log["se"]).mean())
    assert row.se_change > 5 * row.se_change_mcse


def test_a_second_attempt_leaves_the_first_as_it_was(run):
    design = {"stops": [{"rule": "se", "se": 0.35, "max_items": 20}], "exposure": {"rule": "randomesque", "items": 3}}
    log, table = run(**design, second_attempt=True)
    assert not any(set(first) & set(second) for first, second in zip(log["items"], log["second_items"], strict=True))
    assert table("second_attempt")["repeated"].iloc[0] == 0
    assert log["items"].equals(run(**design)[0]["items"])


def test_the_example_keeps_every_rule(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "summative", tmp_path / "example")
    recipe = json.loads((folder / "recipe.json").read_text())
    recipe["tests"] = recipe["tests"][:1]
    recipe["tests"][0]["simulations"][0]["simulees"]["count"] = 150
    (folder / "recipe.json").write_text(json.dumps(recipe))
    pool = pd.read_csv(folder / "grade-6.csv", index_col="id")
    log, _ = run_logged(folder / "recipe.json")
    for items in log["items"]:
        own = pool.loc[scored(items, pool)]
        assert runs(own.index, "Part", pool)[:2] == [("No calculator", 12), ("Calculator", 18)]
        first, second = own[:12].value_counts("Category"), own[12:30].value_counts("Category")
        assert 7 <= first["Number"] <= 8
        assert 7 <= second["Geometry"] <= 9
        assert len(own[12:30].query("Category == 'Problem solving' and DOK == 3")) >= 2
        assert not own[:20]["ExtPool"].any()
        assert len(items) - len(own) == 4
        assert scored(items[:13] + items[30:], pool) == items[:13] + items[30:]


REFUSED = {
    'No item has the value "X" of Part': {"segments": [READING | {"where": {"Part": ["R", "X"]}}]},
    'no attribute "Section"': {"segments": [READING | {"where": {"Section": [1]}}]},
    "needs 41 items, but the pool has 40": {"segments": [WRITING | {"items": 41}]},
    "earlier segments can take 30": {"segments": [WRITING | {"items": 30}, WRITING | {"name": "More", "items": 11}]},
    "either a number": {"segments": [TASK | {"items": 3}]},
    "needs an adaptive segment": {"segments": [TASK]},
    "both named": {"segments": [WRITING, WRITING]},
    "no other stopping rule": {"segments": [WRITING], "stops": [{"rule": "se", "se": 0.3, "max_items": 9}]},
    "11 to 13 scored items": {"segments": [WRITING, TASK], "stops": [{"rule": "length", "items": 20}]},
    "at most 20 entries": {"segments": [WRITING | {"name": str(k)} for k in range(21)]},
    "is in both": {"segments": [WRITING, {"name": "Any", "items": 3}], "blueprint": in_threes()},
    "no room for 3": {"segments": [WRITING], "field_test": FIELD_TEST | {"positions": [4, 5]}},
    "start at position 11": {"segments": [WRITING], "field_test": FIELD_TEST | {"positions": [11, 15]}},
    "the bank has 12": {"segments": [WRITING], "field_test": FIELD_TEST | {"items": 13, "positions": [1, 20]}},
    "only with off-grade items": {"segments": [WRITING], "blueprint": {"rules": [amount("ItemGrade", "5", 1, 2)]}},
    "by cut 2": {"segments": [WRITING], "off_grade": {"cut": 2}},
}


@pytest.mark.parametrize(("message", "design"), REFUSED.items(), ids=REFUSED)
def test_a_structure_that_cannot_be_given_is_refused(tmp_path, capsys, message, design):
    assert main.main(["run", str(write_recipe(tmp_path, **design)), "--out", str(tmp_path / "out")]) != 0
    assert message in capsys.readouterr().err


DESIGN_STUDIES = {
    "searches": [{"name": "L", "simulation": "S", "simulees": 400, "goal": {"reliability": 0.85}}],
    "writing_plans": [{"name": "P", "simulation": "S", "simulees": 400, "items": 4}],
}


def test_a_comparison_takes_segments_and_the_other_design_studies_refuse_them(tmp_path):
    comparison = {"name": "C", "simulees": 400, "designs": [{"simulation": "S"}, {"form": "paper"}]}
    test = {"forms": {"paper": list(POOL.index[:10])}, "comparisons": [comparison]}
    design = {"segments": [WRITING, TASK], "field_test": FIELD_TEST | {"positions": [2, 9]}, "second_attempt": True}
    lengths = api.run(write_recipe(tmp_path, test=test, **design))["comparisons"].query("stat == 'length'")["value"]
    assert lengths.tolist() == pytest.approx([12, 10], abs=0.15)
    for test in DESIGN_STUDIES.items():
        with pytest.raises(InputError, match='"S" has segments'):
            api.run(write_recipe(tmp_path, test=[test], **design))


def test_searches_and_writing_plans_hold_off_grade_items_back(tmp_path):
    def answers(**design):
        design |= {"stops": [{"rule": "length", "items": 15}], "field_test": FIELD_TEST}
        tables = api.run(write_recipe(tmp_path, test=DESIGN_STUDIES, **design))
        return tables["searches"]["length_mean"].iloc[0], tables["writing_gains"].query("stat == 'rmse'")["value"].iloc[
            0
        ]

    (length, rmse), (free_length, free_rmse) = answers(), answers(off_grade=None)
    assert 5 < free_length <= length < 20
    assert rmse != free_rmse
