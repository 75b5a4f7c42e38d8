"""Other true parameters and sub-pools, against adaptive tests that are worked out exactly, path by path."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.cat.contrast_settings import Contrasts
from engine.cat.contrasts import simulate_with_contrasts
from engine.cat.simulate import simulate
from engine.cat.true_parameters import true_parameters
from engine.errors import InputError
from engine.irt.bank import Bank, Item
from engine.irt.items import ItemSet
from engine.progress import Progress
from tests import oracle
from tests.blueprints import is_
from tests.studies import study

NAMES = ("braille", "strand")
ITEMS = [
    item._replace(attributes=("Y" if k % 2 else "", "ABC"[k % 3]))
    for k, item in enumerate(oracle.random_items(np.random.default_rng(5), 24, ("2PL", "3PL", "GPCM", "GRM")))
]
CUTS = (-0.5, 0.5)
FOUR = {"stops": [{"rule": "length", "items": 4}], "cuts": CUTS, "attribute_names": NAMES}
BRAILLE = {"name": "Braille", "where": {"braille": ["Y"]}}


def easier(item, by):
    if item.steps:
        return item._replace(steps=tuple(step - by for step in item.steps))
    return item._replace(b=item.b - by)


def exactly(pool, *banks):
    """The bias and the share in each level of a four-item EAP test, summed over every path and N(0, 1).

    Each item's true parameters are equally likely to be those in any of the `banks`.
    """
    brute = oracle.BruteForce(pool, (-5, 5), points=1001)
    weight = np.exp(brute.log_prior) / np.exp(brute.log_prior).sum()
    chances = [
        np.mean([oracle.probability(item, brute.theta) for item in each], axis=0) for each in zip(*banks, strict=True)
    ]
    bias, shares = 0, np.zeros(3)

    def walk(given, responses, mass):
        nonlocal bias
        theta = brute.estimate(given, responses, "EAP")[0] if given else 0.0
        if len(given) == 4:
            bias += mass @ (theta - brute.theta)
            shares[np.digitize(theta, CUTS)] += mass.sum()
            return
        best = max(set(range(len(pool))) - set(given), key=lambda k: oracle.information(pool[k], theta)[0])
        for response, chance in enumerate(chances[best]):
            walk([*given, best], [*responses, response], mass * chance)

    walk([], [], weight)
    return {("bias", "all"): bias, **{("expected_share", f"level{k + 1}"): share for k, share in enumerate(shares)}}


def contrasted(items=ITEMS, **settings):
    return simulate_with_contrasts(study(items, **{**FOUR, **settings}), Progress())


def assert_matches(rows, value, reference, largest_error=0.005):
    rows = rows.set_index(["stat", "key"])
    for name in value:
        row = rows.loc[name]
        expected = {"value": value[name], "reference": reference[name], "difference": value[name] - reference[name]}
        for column, figure in expected.items():
            assert row[column] == pytest.approx(figure, abs=4 * row[f"{column}_mcse"]), (name, column)
            assert row[f"{column}_mcse"] < largest_error


def test_a_second_bank_generates_the_responses_while_the_first_selects_and_scores():
    true = [easier(item, 0.6)._replace(a=item.a * 0.8) if k % 3 else item for k, item in enumerate(ITEMS)]
    tables = contrasted(simulees={"count": 40_000}, true_bank=Bank(tuple(reversed(true)), NAMES))
    value = exactly(ITEMS, true)
    assert value["bias", "all"] > 0.1
    assert_matches(tables["effects"], value, exactly(ITEMS, ITEMS))
    assert tables["precision"]["bias"].iloc[0] == tables["effects"].query("stat == 'bias'")["value"].iloc[0]


def test_drift_in_every_item_is_that_of_an_easier_bank():
    tables = contrasted(simulees={"count": 40_000}, drift={"share": 1, "shift": -0.3})
    assert_matches(tables["effects"], exactly(ITEMS, [easier(item, 0.3) for item in ITEMS]), exactly(ITEMS, ITEMS))


def test_drift_in_some_items_is_the_mean_over_which_items_those_are():
    tables = contrasted(simulees={"count": 40_000}, drift={"share": 0.5, "shift": -0.6})
    expected = exactly(ITEMS, ITEMS, [easier(item, 0.6) for item in ITEMS])
    assert_matches(tables["effects"], expected, exactly(ITEMS, ITEMS), largest_error=0.03)


def test_a_sub_pool_is_the_test_of_its_items_alone():
    tables = contrasted(simulees={"count": 40_000}, sub_pools=[BRAILLE])
    own = ITEMS[1::2]
    assert_matches(tables["sub_pools"].query("pool == 'Braille'"), exactly(own, own), exactly(ITEMS, ITEMS))
    assert tables["sub_pool_supply"].to_numpy().tolist() == [["Braille", 12, 1, 1, ""]]


@pytest.mark.parametrize("simulees", [{"count": 300}, {"grid": [-2, 2, 3], "replications": 100}], ids=["drawn", "grid"])
def test_the_reference_is_the_very_study_without_the_true_parameters(simulees):
    options = {"simulees": simulees, "estimators": ["MLE", "EAP"], "exposure": {"rule": "eligibility", "max_rate": 0.5}}
    effects = contrasted(drift={"share": 0.5, "shift": 1}, **options)["effects"]
    plain = simulate(study(ITEMS, **FOUR, **options))
    assert effects.query("stat == 'rmse'")["reference"].tolist() == pytest.approx(plain["precision"]["rmse"].tolist())
    assert (
        effects.query("stat == 'max_rate'")["reference"].tolist()
        == plain["usage"].query("band == 0")["max_rate"].tolist()
    )
    same = contrasted(true_bank=Bank(tuple(ITEMS), NAMES), **options)["effects"]
    assert (same["difference"].dropna() == 0).all()


def test_a_rule_that_selects_by_reporting_category_does_so_in_every_run():
    options = {"selection": "consortium", "subscores": "strand", "true_bank": Bank(tuple(ITEMS), NAMES)}
    tables = contrasted(sub_pools=[{"name": "All", "where": {"strand": ["A", "B", "C"]}}], **options)
    assert all((tables[name]["difference"].dropna() == 0).all() for name in ("effects", "sub_pools"))


def test_the_error_of_a_difference_matches_its_spread_over_seeds():
    """Another seed draws other items to drift, as well as other simulees."""
    settings = {"drift": {"share": 0.25, "shift": -1}}
    runs = pd.concat(contrasted(simulees={"count": 600}, seed=k, retest=0, **settings)["effects"] for k in range(80))
    for stat, key in (("bias", "all"), ("expected_share", "level3")):
        rows = runs[(runs["stat"] == stat) & (runs["key"] == key)]
        assert rows["difference_mcse"].mean() == pytest.approx(rows["difference"].std(), rel=0.25)


def test_each_draw_moves_the_stated_share_of_items_whatever_the_banks_order():
    settings = Contrasts(drift={"share": 0.25, "shift": 0.5})
    truth, pool = true_parameters(ItemSet(ITEMS), settings, 1), ItemSet(ITEMS[::-1])
    assert (np.sort(truth.shift) == [0] * 18 + [0.5] * 6).all() and len(np.unique(truth.shift, axis=0)) == 20
    assert (truth.of(pool.ids).shift == true_parameters(pool, settings, 1).shift).all()


def test_responses_follow_the_slope_and_the_difficulty_that_were_drawn():
    truth = true_parameters(ItemSet(ITEMS), Contrasts(calibration_error={"difficulty": 0.4, "slope": 0.15}), 1)
    for k, item in enumerate(ITEMS):
        shift, factor = truth.shift[7, k], truth.factor[7, k]
        steps = np.mean(item.locations) + shift + (item.locations - np.mean(item.locations)) / factor
        true = item._replace(a=item.a * factor, **({"steps": tuple(steps)} if item.steps else {"b": steps[0]}))
        expected = oracle.probability(true, 0.3)
        assert truth.probability(np.array([k]), np.array([0.3]), np.array([7]))[: len(expected)] == pytest.approx(
            expected
        )


def test_calibration_error_has_the_stated_size_and_is_independent_of_the_true_values():
    """As in a real calibration, so that the items which seem steepest are truly less steep."""
    pool = ItemSet(oracle.random_items(np.random.default_rng(0), 4000, ("2PL",)))
    truth = true_parameters(pool, Contrasts(calibration_error={"difficulty": 0.4, "slope": 0.15}), 1)
    for estimates, change, sd in (
        (pool.location, truth.shift[0], 0.4),
        (np.log(pool.slope), np.log(truth.factor[0]), 0.15),
    ):
        assert change.std() == pytest.approx(sd, rel=0.04)
        assert abs(change.mean()) < 0.05 * sd
        assert abs(np.corrcoef(change, estimates + change)[0, 1]) < 0.05
    assert truth.factor[0, pool.slope.argsort()[-400:]].mean() < 0.92


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"true_bank": Bank(tuple(ITEMS[2:]), NAMES)}, "lacks 2 items of the pool: i0, i1"),
        ({"true_bank": Bank((Item("i0", "PCM", 1.0, steps=(0.0,) * 9), *ITEMS[1:]))}, '"i0" is scored 0 to 9 there'),
        ({"calibration_error": {"difficulty": 5}}, "too large: the pool's difficulties"),
    ],
)
def test_true_parameters_that_do_not_fit_the_pool_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        study(ITEMS, **settings)


def test_a_sub_pool_keeps_the_true_parameters_of_the_full_pool():
    options = {
        "simulees": {"count": 300},
        "calibration_error": {"difficulty": 0.5},
        "drift": {"share": 0.3, "shift": 1},
    }
    alone = simulate(replace(study(ITEMS[1::2], **FOUR, simulees={"count": 300}), truth=study(ITEMS, **options).truth))
    rows = contrasted(sub_pools=[BRAILLE], **options)["sub_pools"].query("pool == 'Braille' and stat == 'bias'")
    assert rows["value"].tolist() == pytest.approx(alone["precision"]["bias"].tolist())


@pytest.mark.parametrize("selection", ["information", "priority"])
@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"where": is_("strand", "C"), "minimum": 1}, "It cannot supply this: .*strand is C \\(it has 0 items\\)"),
        ({"each": "strand", "minimum": 1}, "needs items for each strand, and it has none for C"),
    ],
    ids=["one value", "each value"],
)
def test_a_sub_pool_that_cannot_meet_the_blueprint_is_a_finding_and_the_others_are_run(rule, reason, selection):
    pools = [{"name": "No C", "where": {"strand": ["A", "B"]}}, BRAILLE]
    tables = contrasted(sub_pools=pools, blueprint={"rules": [{"kind": "amount", **rule}]}, selection=selection)
    supply = tables["sub_pool_supply"]
    assert supply["feasible"].tolist() == [0, 1] and supply["reason"].str.contains(reason).tolist() == [True, False]
    met = tables["sub_pools"].query("stat == 'on_blueprint'").set_index("pool")["value"]
    assert met["Braille"] == 1 and met.get("No C", 0) == 0


def test_a_sub_pool_that_is_too_small_for_the_ceiling_is_given_without_it():
    empty = {"name": "Spanish", "where": {"braille": ["ES"]}}
    tables = contrasted(sub_pools=[BRAILLE, empty], exposure={"rule": "eligibility", "max_rate": 0.3})
    assert tables["sub_pool_supply"][["items", "feasible", "holds_ceiling"]].to_numpy().tolist() == [
        [12, 1, 0],
        [0, 0, 0],
    ]
    highest = tables["sub_pools"].query("stat == 'max_rate'").set_index("pool")["value"]
    assert highest[""] < 0.45 and highest["Braille"] == 1


def test_a_sub_pool_has_no_task_of_which_an_item_is_missing():
    tasks = [Item(f"t{k}", "2PL", 1.7, 1.0, 0.0, attributes=("Y" if k else "", f"T{k // 2}")) for k in range(4)]
    segments = [{"name": "CAT", "items": 4}, {"name": "Task", "where": {"strand": ["T0", "T1"]}, "task": True}]
    tables = contrasted([*ITEMS, *tasks], segments=segments, passages="strand", sub_pools=[BRAILLE])
    assert tables["sub_pool_supply"]["items"].item() == 14
    assert tables["sub_pools"].query("stat == 'length' and key == 'all'")["value"].tolist() == [6, 6]
