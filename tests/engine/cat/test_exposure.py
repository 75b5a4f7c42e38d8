"""Exposure control, blueprints in the loop, and that every combination runs or is refused."""

from itertools import product

import numpy as np
import pytest

from engine.assembly.settings import Blueprint
from engine.cat.loop import Reason
from engine.cat.simulate import simulate
from engine.cat.trace import trace
from engine.errors import InputError
from engine.irt.bank import Item
from engine.irt.estimation import ESTIMATORS
from tests import oracle
from tests.blueprints import is_, load_pool, operational, share_on_blueprint
from tests.studies import LENGTH_10, exposure_rates, logged, study

NAMES = ("area", "passage")
AREAS = {
    "rules": [{"kind": "amount", "where": [[{"attribute": "area", "values": [area]}]], "minimum": 3} for area in "ABC"]
}


def bank(count, seed=1, models=("2PL", "3PL", "GPCM", "GRM")):
    """Three areas. The first half of the items are in passages of four."""
    items = oracle.random_items(np.random.default_rng(seed), count, models)
    return [
        item._replace(attributes=("ABC"[k % 3], f"P{k // 4}" if k < count // 2 else "")) for k, item in enumerate(items)
    ]


@pytest.mark.parametrize(
    "simulees", [{"count": 4000}, {"grid": [-2, 2, 20], "replications": 200}], ids=["drawn", "grid"]
)
@pytest.mark.parametrize("rule", ["eligibility", "sympson-hetter"])
def test_a_ceiling_holds_and_costs_no_more_than_it_must(rule, simulees):
    design = study(bank(150), simulees=simulees, exposure={"rule": rule, "max_rate": 0.2})
    rates = exposure_rates(logged(design.on_population())[1])
    assert simulate(design)["exposure"].set_index("id")["rate"].to_dict() == pytest.approx(rates.to_dict())
    assert rates.max() <= 0.225
    assert (rates > 0.17).sum() >= 30  # of at most 50


@pytest.mark.parametrize("unit", ["item", "passage"])
def test_a_ceiling_holds_where_a_rule_needs_all_that_a_few_units_can_supply(unit):
    """Every test needs one of four scarce units. All are in demand, and the first most of all."""
    size = 3 if unit == "passage" else 1
    scarce = [
        Item(f"S{k}", "2PL", 1.0, 4.0 if k < size else 3.0, 0.0, attributes=("scarce", f"P{k // size}"))
        for k in range(4 * size)
    ]
    items = scarce + [item._replace(attributes=("other", "")) for item in bank(40, models=("2PL",))]
    rule = {"kind": "amount", "unit": unit, "where": is_("area", "scarce"), "minimum": 1}
    design = study(
        items,
        simulees={"count": 1000},
        stops=[{"rule": "length", "items": 5}],
        blueprint=Blueprint(rules=[rule], passages="passage" if unit == "passage" else None),
        attribute_names=NAMES,
        exposure={"rule": "eligibility", "max_rate": 0.25},
    )
    tables = simulate(design)
    assert "forced" not in tables
    rates = tables["exposure"].query("unit == @unit").set_index("id")["rate"].filter(regex="^[SP]")
    assert len(rates) == 4
    assert rates.mean() <= 0.256  # with independent draws, so many tests take two that it is 0.27
    assert rates.max() <= 0.27


def test_a_grid_simulees_trace_under_a_ceiling_is_the_test_that_was_logged():
    grid, exposure = {"grid": [-2, 2, 3], "replications": 50}, {"rule": "eligibility", "max_rate": 0.3}
    design = study(bank(60), simulees=grid, exposure=exposure, cuts=(0,))
    test = logged(design)[1].iloc[120]
    assert test["true"] == 2
    assert tuple(trace(design, "EAP", design.settings.stops[0], 121).items.ids) == test["given"]


def test_a_ceiling_holds_for_passages():
    blueprint = Blueprint(passages="passage", rules=[{"kind": "passage size", "minimum": 2, "maximum": 3}])
    options = {"blueprint": blueprint, "attribute_names": NAMES, "exposure": {"rule": "eligibility", "max_rate": 0.25}}
    items = bank(120)
    tables, tests = logged(study(items, simulees={"count": 1500}, **options))
    passage_of = {item.id: item.attributes[1] for item in items}
    rates = tests["given"].map(lambda ids: {passage_of[id_] for id_ in ids} - {""}).explode().value_counts() / len(
        tests
    )
    assert 0.22 < rates.max() <= 0.275
    assert tables["exposure"].query("unit == 'passage'").set_index("id")["rate"].to_dict() == pytest.approx(
        rates.to_dict()
    )


def test_a_seed_fixes_shadow_tests_under_a_ceiling_on_any_number_of_threads(monkeypatch):
    blueprint = Blueprint(passages="passage", rules=[{"kind": "passage size", "minimum": 2}, *AREAS["rules"]])
    exposure = {"rule": "eligibility", "max_rate": 0.4}
    design = study(bank(80), simulees={"count": 250}, blueprint=blueprint, attribute_names=NAMES, exposure=exposure)
    whole = logged(design, threads=1)[1]["given"]
    monkeypatch.setattr("engine.cat.shadow.assembly._LARGEST_BATCH", 130)  # so that the threads share each wave
    assert logged(design, threads=3)[1]["given"].tolist() == whole.tolist()


def test_the_science_study_is_on_blueprint_and_under_its_ceiling(third_party):
    science = load_pool(third_party, "science")
    tests, highest = operational(*science, 5000, exposure={"rule": "eligibility", "max_rate": 0.25}, retest=0)
    assert share_on_blueprint(*science, tests) == 1
    assert highest <= 0.275
    assert exposure_rates(tests)[["SC00003", "SC00004", "SC00421"]].tolist() == [1, 1, 1]


def test_randomesque_draws_evenly_from_the_best_few():
    items = bank(60)
    tests = logged(study(items, simulees={"count": 3000}, exposure={"rule": "randomesque", "items": 5}))[1]
    best = sorted(items, key=lambda item: -oracle.information(item, 0.0)[0])[:5]
    first = tests["given"].str[0].value_counts(normalize=True).to_dict()
    assert first == pytest.approx({item.id: 0.2 for item in best}, abs=0.03)


def test_random_selection_uses_every_item_alike():
    rates = exposure_rates(logged(study(bank(40), simulees={"count": 4000}, selection="random"))[1])
    assert rates.tolist() == pytest.approx([0.25] * 40, abs=0.03)


def test_a_variable_test_ends_only_once_every_minimum_is_met():
    items, stop = bank(90), {"rule": "se", "se": 0.9, "min_items": 1, "max_items": 20}
    tests = logged(study(items, blueprint=AREAS, attribute_names=NAMES, stops=[stop]))[1]
    area_of = {item.id: item.attributes[0] for item in items}
    assert {"".join(sorted(map(area_of.get, ids))) for ids in tests["given"]} == {"AAABBBCCC"}
    assert (tests["reason"] == Reason.CRITERION).all()


STOPS = [
    LENGTH_10,
    {"rule": "se", "se": 0.4, "max_items": 11},
    {"rule": "information", "form": "base", "max_items": 11},
    {"rule": "interval", "max_items": 11},
    {"rule": "sprt", "indifference": 0.3, "max_items": 11},
    {"rule": "glr", "indifference": 0.3, "max_items": 11},
]
SELECTIONS = ["information", "posterior", "cut", "stratified", "random"]
EXPOSURES = [
    None,
    {"rule": "randomesque", "items": 3},
    *({"rule": r, "max_rate": 0.5} for r in ("eligibility", "sympson-hetter")),
]


@pytest.mark.parametrize("blueprint", [None, AREAS], ids=["free", "blueprint"])
@pytest.mark.parametrize(("selection", "exposure"), list(product(range(5), range(4))))
def test_every_combination_runs(selection, exposure, blueprint, monkeypatch):
    """Each bank holds every item model. Estimators take turns, and the burn-in is cut short."""
    monkeypatch.setattr(
        "engine.cat.exposure._BURN_IN_WAVES", {"eligibility": [(20, 0.5)], "sympson-hetter": [(20, 0.5)]}
    )
    items = bank(36, models=("1PL", "2PL", "3PL", "PCM", "GPCM", "GRM"))
    assert len({item.model for item in items}) == 6
    options = {"selection": SELECTIONS[selection], "exposure": EXPOSURES[exposure], "blueprint": blueprint}
    design = study(
        items,
        simulees={"count": 12},
        stops=STOPS,
        estimators=[ESTIMATORS[(selection + exposure) % 4]],
        cuts=(-0.5, 0.5),
        attribute_names=NAMES,
        subscores="area",
        **options,
    )
    tables, tests = logged(design)
    assert len(tests) == 72
    assert np.isfinite(tests[["theta", "se"]]).all(axis=None)
    assert (tests["given"].map(set).map(len) == tests["length"]).all()
    if blueprint:
        assert (tables["blueprint"]["met"] == 12).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"stops": [{"rule": "length", "items": 31}]}, "longer than its bank"),
        ({"selection": "cut"}, "needs cut scores"),
        ({"stops": [{"rule": "interval", "max_items": 9}]}, "needs cut scores"),
        ({"exposure": {"rule": "eligibility", "max_rate": 0.3}}, "ceiling of 0.3 cannot be met"),
        ({"bounds": (375, 650)}, "leave out the population's mean"),
        ({"simulees": {"grid": [375, 650, 5], "replications": 2}}, "outside the bounds"),
        ({"subscores": "claim"}, 'no attribute "claim"'),
        ({"blueprint": AREAS, "stops": [{"rule": "length", "items": 8}]}, "exactly 8 items"),
    ],
)
def test_what_cannot_run_is_refused_with_the_reason(settings, cause):
    with pytest.raises(InputError, match=cause):
        logged(study(bank(30), attribute_names=NAMES, **settings))
