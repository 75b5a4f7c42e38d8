"""Panels against simulated students whose truth is known, and against brute force."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from engine.analyses.classification.settings import Lee
from engine.analyses.comparison.settings import Comparison
from engine.analyses.multistage import editing
from engine.analyses.multistage.settings import MultistagePanel
from engine.analyses.multistage.view import PanelView
from engine.blocks.content import NumberStyle
from engine.errors import InputError
from engine.irt.bank import Bank, Item
from engine.model.test import Test
from engine.project.files.recipe import load_recipe
from tests import oracle, students
from tests.analyses import result_of
from tests.panels import entry, write_recipe

SCALE = {"slope": 40, "intercept": 500, "lowest": 400, "highest": 620}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    project = load_recipe(write_recipe(tmp_path_factory.mktemp("panel"), [entry(routing=None, bounds=None)]))
    return project.tests[0], project.analyses[0]


def index(result, stat):
    return result.tables["indices"].set_index(["stat", "key"])["value"][stat, "all"]


def sitting(rng, test, result, theta):
    """Each student's path and reported score, by following the routing and conversion tables as a proctor would."""
    items, panel = {item.id: item for item in test.bank.items}, result.details.panel
    path, last, raw = np.full(len(theta), "1R", object), np.full(len(theta), "1R", object), np.zeros(len(theta), int)
    for module in panel.modules:
        who = np.flatnonzero(last == module.name)
        raw[who] += students.respond(rng, [items[id_] for id_ in module.items], theta[who]).sum(axis=1, dtype=int)
        for after, lowest, highest, to, _ in result.tables["routing"].to_numpy():
            going = who[(raw[who] >= lowest) & (raw[who] <= highest) & (after == module.name)]
            last[going], path[going] = to, path[going] + f"-{to}"
    table = {(row.path, row.raw): row.scale for row in result.tables["scores"].itertuples()}
    return path, np.array([table[each] for each in zip(path, raw.tolist(), strict=True)])


@pytest.mark.parametrize("scoring", ["tcc", "eap_routed"])
def test_default_figures_are_those_of_simulated_students(reference, scoring):
    test, panel = reference
    cuts = {"metric": "scale", "values": [470, 510, 560]}
    test = test.edited(scale=SCALE, cuts=cuts, population={"mean": -0.3, "sd": 1.2})
    result, rng = result_of(test, panel.edited(scoring=scoring)), np.random.default_rng(1)
    theta = rng.normal(-0.3, 1.2, 60_000)
    (path, first), (_, second) = (sitting(rng, test, result, theta) for _ in range(2))
    true = np.clip(500 + 40 * theta, 400, 620)
    level, again, true_level = (np.digitize(each, cuts["values"]) for each in (first, second, np.round(true)))
    assert index(result, "accuracy") == pytest.approx((level == true_level).mean(), abs=0.005)
    assert index(result, "consistency") == pytest.approx((level == again).mean(), abs=0.005)
    _, bias, rmse, reliability = result.tables["overall"].to_numpy()[-1]
    assert bias == pytest.approx((first - true).mean(), abs=0.2)
    assert rmse == pytest.approx(np.sqrt(((first - true) ** 2).mean()), rel=0.012)
    assert reliability == pytest.approx(np.corrcoef(first, second)[0, 1], abs=0.003)
    for name, share in result.tables["paths"][["path", "share"]].to_numpy():
        assert share == pytest.approx((path == name).mean(), abs=0.006)


@given(st.integers(0, 10_000))
def test_errors_match_every_response_pattern_with_weights_in_any_metric(seed):
    rng = np.random.default_rng(seed)
    mean, sd = (500.0, 40.0) if seed % 2 else (0.0, 1.0)
    items = [item._replace(weight=int(rng.integers(1, 3))) for item in oracle.random_items(rng, 4, mean=mean, sd=sd)]
    modules = [{"name": "R", "stage": 1, "items": [item.id for item in items[:2]], "cuts": [2]}]
    modules += [{"name": "E", "stage": 2, "items": [items[2].id]}, {"name": "H", "stage": 2, "items": [items[3].id]}]
    test = Test(name="T", bank=Bank(tuple(items)), population={"mean": mean, "sd": sd})
    found = result_of(test, MultistagePanel(name="P", modules=modules, grid=(mean - sd, mean + sd, 3)))
    grid, ends = np.array([mean - sd, mean, mean + sd]), (mean - 5 * sd, mean + 5 * sd)

    def estimate(path, raw):
        def excess(theta):
            return sum(item.weight * students.true_score([item], np.array([theta]))[0] for item in path) - raw

        top = sum(item.weight * len(item.locations) for item in path)
        if raw == top or excess(ends[1]) <= 0:
            return ends[1]
        return ends[0] if excess(ends[0]) >= 0 else brentq(excess, *ends)

    square = np.zeros(3)
    for last in (2, 3):
        path, estimates = [*items[:2], items[last]], {}
        chances = [oracle.probability(item, grid) for item in path]
        for pattern in product(*(range(len(each)) for each in chances)):
            points = [item.weight * score for item, score in zip(path, pattern, strict=True)]
            if (sum(points[:2]) >= 2) == (last == 3):
                if (raw := sum(points)) not in estimates:
                    estimates[raw] = estimate(path, raw)
                chance = np.prod([each[score] for each, score in zip(chances, pattern, strict=True)], axis=0)
                square += chance * (estimates[raw] - grid) ** 2
    np.testing.assert_allclose(found.tables["conditional"]["rmse"], np.sqrt(square), atol=1e-6 * sd)


def test_one_module_classifies_as_lees_method_does_on_the_form(reference):
    test, _ = reference
    ids = [item.id for item in test.bank.items[:30]]
    test = test.edited(forms={"A": ids}, cuts={"metric": "raw", "values": [15, 22, 30]})
    result = result_of(test, MultistagePanel(name="P", modules=[{"name": "A", "stage": 1, "form": "A"}]))
    lee = students.values(test, Lee(name="Lee", form="A"))
    for stat in ("accuracy", "consistency", "kappa"):
        assert index(result, stat) == pytest.approx(lee["all", stat, "all"], abs=1e-6)


def test_information_crosses_midway_between_like_modules():
    places = {"R": 0.0, "E": -1.4, "M": 0.2, "H": 1.0}
    items = [Item(f"{name}{k}", "2PL", 1.0, 1.5, b) for name, b in places.items() for k in range(10)]
    modules = [{"name": m, "stage": 1 + (m != "R"), "items": [f"{m}{k}" for k in range(10)]} for m in places]
    test, panel = Test(name="T", bank=Bank(tuple(items))), MultistagePanel(name="P", modules=modules)
    assert result_of(test, panel.edited(route_by="theta")).details.panel.modules[0].cuts == (-0.6, 0.6)
    # The router's expected scores at those thetas are 2.89 and 7.11.
    assert result_of(test, panel).details.panel.modules[0].cuts == (3, 8)


@pytest.mark.parametrize("route_by", ["raw", "theta"])
def test_equal_shares_fill_every_stage_evenly(reference, route_by):
    test, panel = reference
    test, panel = test.edited(population={"mean": 0.6, "sd": 1}), panel.edited(route_by=route_by)
    even, crossing = (result_of(test, panel.edited(propose=rule)) for rule in ("shares", "information"))
    assert np.abs(even.tables["modules"]["share"][1:] - 1 / 3).max() < 0.06
    assert np.abs(crossing.tables["modules"]["share"][1:] - 1 / 3).max() > 0.12


@pytest.mark.parametrize("route_by", ["raw", "theta"])
@pytest.mark.parametrize("rule", ["information", "shares"])
def test_proposed_cuts_leave_no_route_empty_after_a_short_module(reference, route_by, rule):
    test, _ = reference
    ids = [item.id for item in sorted(test.bank.items, key=lambda item: np.mean(item.locations))]
    parts = [ids[30:35], *(ids[k : k + 5] for k in (0, 20, 36, 45, 67, 5, 25, 50, 62))]
    modules = [each.edited(items=part) for each, part in zip(editing.empty_modules("1-5-4"), parts, strict=True)]
    routes = result_of(test, MultistagePanel(name="P", modules=modules, route_by=route_by, propose=rule)).tables[
        "routing"
    ]
    assert routes["after"].value_counts().min() == 2
    assert routes["share"].min() > 0


def test_a_comparison_finds_the_exact_figures_and_pairs_a_panel_with_its_twin_form(reference):
    test, panel = reference
    test = test.edited(scale=SCALE, forms={"A": [item.id for item in test.bank.items[:30]]})
    twin = MultistagePanel(name="Twin", modules=[{"name": "A", "stage": 1, "form": "A"}])
    designs = [{"form": "A"}, {"panel": "Twin"}, {"panel": "Panel"}]
    comparison = Comparison(name="C", designs=designs, form_scoring="summed", simulees=20_000)
    rows = result_of(test, comparison, panel, twin).tables["overall"].set_index(["design", "stat"])
    assert rows["difference"][2, "rmse"] == pytest.approx(0, abs=1e-6)
    exact = result_of(test, panel)
    for stat, value in (("accuracy", index(exact, "accuracy")), ("rmse", exact.tables["overall"]["rmse"][0])):
        assert abs(rows["value"][3, stat] - value) < 3 * rows["value_mcse"][3, stat]
    assert rows["value"][3, "length"] == 32


def test_edits_keep_a_panel_whole(reference):
    test, panel = reference
    panel = editing.with_cuts_of(panel, result_of(test, panel).details.panel)
    renamed = editing.with_module(panel, "3M", name="Middle")
    assert renamed.module("2E").next == ("3E", "Middle")
    assert index(result_of(test, renamed), "accuracy") == index(result_of(test, panel), "accuracy")
    assert len(result_of(test, editing.with_route_toggled(panel, "2E", "3H")).tables["paths"]) == 8
    for name in ("2E", "2M", "2H"):
        panel = editing.without_module(panel, name)
        assert result_of(test, panel).tables["paths"]["share"].sum() == pytest.approx(1)
    assert panel.shape == "1-3"
    panel, name = editing.with_new_module(panel, 3, 0)
    with pytest.raises(InputError, match=f"no items yet: {name}"):
        result_of(test, panel)


def test_too_many_paths_are_refused(reference):
    test, _ = reference
    modules = [
        each.edited(items=[item.id])
        for each, item in zip(editing.empty_modules("1-7-7-7-7"), test.bank.items, strict=False)
    ]
    with pytest.raises(InputError, match="at most 100 paths"):
        result_of(test, MultistagePanel(name="P", modules=modules))


@pytest.mark.parametrize(("flat", "warned"), [(0.2, False), (1.5, True)])
def test_a_route_is_questioned_only_if_the_module_also_measures_lower(flat, warned):
    slopes_and_places = {"r": (1, 0), "e": (1.5, -1), "e2": (flat, 3), "h": (1.5, 0.2), "h2": (1.5, 0.4)}
    test = students.make([Item(id_, "2PL", 1.0, a, b) for id_, (a, b) in slopes_and_places.items()])
    modules = [{"name": "R", "stage": 1, "items": ["r"], "cuts": [1]}]
    modules += [{"name": name, "stage": 2, "items": [name, f"{name}2"]} for name in "eh"]
    result = result_of(test, MultistagePanel(name="P", modules=modules))
    assert bool(PanelView(test, "P", result, NumberStyle()).caution()) == warned


def test_the_finding_names_the_form_on_which_raw_cuts_are_read(reference):
    test, panel = reference
    test = test.edited(forms={"A": [item.id for item in test.bank.items[:30]]}, cuts={"metric": "raw", "values": [20]})
    result = result_of(test, panel)
    assert students.true_score(test.bank.items[:30], np.array(result.details.true_cuts)) == pytest.approx([20])
    assert "The cuts are raw scores on form “A”" in PanelView(test, "P", result, NumberStyle()).finding()
