"""The weighted selection rules: their choices against slow versions, and their tests against a recount."""

from collections import Counter
from itertools import groupby

import numpy as np
import pytest

from engine.assembly.settings import Amount, Blueprint, Condition, ItemGroup, Order, PassageSize
from engine.cat.loop import Reason
from engine.cat.simulate import simulate
from engine.cat.weighted.settings import WEIGHTED_RULES
from engine.errors import InputError
from engine.importing.banks import load_bank
from engine.importing.blueprints import BlueprintFile
from engine.irt.bank import Bank, Item
from engine.irt.estimation import estimate
from engine.irt.items import ItemSet
from engine.stats import rng
from tests.blueprints import Referee, is_, random_bank, random_blueprint
from tests.studies import exposure_rates, logged, study
from tests.weighted import SLOW_RULES

every_rule = pytest.mark.parametrize("selection", WEIGHTED_RULES)
NAMES = ("strand", "dok", "passage", "genre", "fewest", "most", "enemy")


def make_bank(seed=0, passages=12, alone=40):
    """Passages of 2 to 7 items with limits of their own, then items that stand alone, some of them enemies."""
    random, items = np.random.default_rng(seed), []
    for unit in range(passages + alone):
        size = 2 + unit % 6 if unit < passages else 1
        fewest = min(2 + unit % 2, size)
        shared = (f"P{unit}", ("story", "essay")[unit % 2], str(fewest), str(fewest + 1), "")
        for _ in range(size):
            own = ("ABC"[random.integers(3)], str(random.integers(1, 4)))
            own += shared if unit < passages else ("", "", "", "", f"E{unit % 7}" if unit % 2 else "")
            b = float(random.normal())
            shape = {"model": "GPCM", "steps": (b - 0.5, b + 0.5)} if len(items) % 5 == 0 else {"model": "2PL", "b": b}
            items.append(Item(f"I{len(items):03}", D=1.0, a=float(random.uniform(0.6, 2)), attributes=own, **shape))
    return Bank(tuple(items), NAMES)


BANK = make_bank()
SIZES = PassageSize(minimum_from="fewest", maximum_from="most")
RULES = (
    Amount(each="strand", minimum=4, maximum=5),
    Amount(where=((Condition(attribute="dok", comparison=">=", number=3),),), minimum=4, weight=3),
    Amount(where=((*is_("strand", "A")[0], *is_("dok", "1")[0]),), minimum=2, weight=0.5),
    Amount(where=is_("dok", "1"), maximum=4),
    Amount(measure="points", where=is_("dok", "2"), minimum=5, maximum=7),
    Amount(unit="passage", each="genre", minimum=1, maximum=1, weight=2),
    ItemGroup(kind="enemies", each="enemy"),
    ItemGroup(kind="enemies", unit="passage", where=is_("passage", "P2", "P3", "P5")),
    SIZES,
)


def weighted_study(selection, rules=RULES, bank=BANK, count=100, stop=None, **settings):
    return study(
        bank.usable(),
        attribute_names=bank.attribute_names,
        selection=selection,
        blueprint=Blueprint(rules=rules, passages="passage" if "passage" in bank.attribute_names else "StimID"),
        simulees={"count": count},
        stops=[stop or {"rule": "length", "items": 14}],
        **settings,
    )


def positions(bank, tests):
    position = {item.id: k for k, item in enumerate(bank.usable())}
    return [[position[id_] for id_ in ids] for ids in tests["given"]]


def own_sizes(bank, passage="passage", fewest="fewest", most="most"):
    records = [dict(zip(bank.attribute_names, item.attributes, strict=True)) for item in bank.items]
    supply = Counter(record[passage] for record in records)
    return {r[passage]: (int(r[fewest]), min(int(r[most]), supply[r[passage]])) for r in records if r[fewest].isdigit()}


@pytest.mark.parametrize(
    ("selection", "settings"),
    [
        ("consortium", {"subscores": "strand"}),
        ("consortium", {"consortium": {"strict_maximums": False, "shortlist": 8, "blueprint_weight": 1}}),
        ("consortium", {"exposure": {"rule": "randomesque", "items": 3}, "consortium": {"first_among": 1}}),
        ("priority", {}),
        ("priority", {"exposure": {"rule": "randomesque", "items": 4}}),
        ("penalty", {}),
        ("penalty", {"exposure": {"rule": "randomesque", "items": 4}, "penalty": {"blueprint_weight": 0.7}}),
    ],
)
def test_every_choice_is_that_of_the_slow_rule(selection, settings):
    chosen, batches = weighted_study(selection, count=10, **settings), []
    simulate(chosen, log=batches.append)
    slow, (batch,) = SLOW_RULES[selection](BANK, chosen.settings, own_sizes(BANK)), batches
    assert len({tuple(test) for test in batch.tests.items}) > 4
    for test, responses, key in zip(batch.tests.items.tolist(), batch.tests.responses, batch.keys, strict=True):
        so_far = np.where(np.tri(15, 14, -1, bool), responses, -1)[1:]
        theta = [
            0,
            *estimate(ItemSet(BANK.items).subset(np.array(test)), so_far, "EAP", bounds=(-5, 5), prior=chosen.prior)[0],
        ]
        expected = []
        while (given := len(expected)) < 14:
            draw = rng.uniform(key + rng.text_keys([f"step {given}"]))[0]
            expected += slow.next(expected, responses[:given], theta[given], draw)
            assert expected == test[: len(expected)]


@every_rule
@pytest.mark.parametrize(("length", "side"), [(11, "under"), (16, "over")])
def test_the_table_is_a_recount_of_the_logged_tests(selection, length, side):
    stop, exposure = {"rule": "length", "items": length}, {"rule": "randomesque", "items": 5}
    tables, log = logged(weighted_study(selection, stop=stop, exposure=exposure, count=200))
    table, tests = tables["blueprint"], positions(BANK, log)
    referee = Referee(BANK, Blueprint(rules=RULES[:-1], passages="passage"))
    lines = iter(table.itertuples())
    for rule, sets in referee.rules[:6]:
        by_value = (
            dict(zip(dict.fromkeys(r[rule.each] for r in referee.records if r[rule.each]), sets, strict=True))
            if rule.each
            else {"": sets[0]}
        )
        for adds in (by_value[value] for value in sorted(by_value)):
            amounts = np.array([sum(adds.get(m, 0) for m in {*t, *(referee.passage[k] for k in t)}) for t in tests])
            line, short, excess = next(lines), (rule.minimum or 0) - amounts, amounts - (rule.maximum or np.inf)
            assert (line.under, line.over, line.met) == (
                sum(short > 0),
                sum(excess > 0),
                sum((short <= 0) & (excess <= 0)),
            )
            by = [side[side > 0].mean() if (side > 0).any() else np.nan for side in (short, excess)]
            assert [line.under_by, line.over_by] == pytest.approx(by, nan_ok=True)
    assert table["met"].iloc[-1] == sum(not referee.broken(test) for test in tests)
    assert table[side].any()
    assert (table["met"].iloc[9:-1] == 200).all()  # enemies and passages are kept strictly

    sizes = own_sizes(BANK)
    for test in tests:
        runs = [(passage, len(list(run))) for passage, run in groupby(referee.passage[k] for k in test) if passage]
        assert len(set(test)) == length
        assert all(sizes[passage][0] <= size <= sizes[passage][1] for passage, size in runs)


@every_rule
def test_the_consortiums_table_is_recounted_from_the_logged_tests(selection, third_party):
    folder = third_party / "examples" / "consortium"
    bank = load_bank(folder / "pool.csv")
    rules = BlueprintFile(folder / "blueprint-table.csv").blueprint(bank).rules
    tables, log = logged(weighted_study(selection, rules, bank, stop={"rule": "length", "items": 40}))
    referee, sizes = (
        Referee(bank, Blueprint(rules=rules[:-1], passages="StimID")),
        own_sizes(bank, "StimID", "StimMin", "StimMax"),
    )
    tests = positions(bank, log)
    broken = Counter(text for test in tests for text in referee.broken(test, in_order=False))
    table = tables["blueprint"]
    assert (100 - table["met"].iloc[:42]).tolist() == [broken[rule.describe()] for rule in rules[:42]]
    assert table["share"].iloc[:42].mean() > 0.85
    for test in tests:
        given = Counter(referee.passage[k] for k in test if referee.passage[k] != "NA")
        assert all(sizes[passage][0] <= size <= sizes[passage][1] for passage, size in given.items())


@every_rule
def test_limits_on_separate_sets_of_single_items_are_always_met(selection):
    rules = tuple(
        Amount(where=is_("strand", name), minimum=n, maximum=n + 1) for name, n in zip("ABC", (7, 4, 1), strict=True)
    )
    tables, _ = logged(weighted_study(selection, rules, make_bank(1, passages=0, alone=90)))
    assert (tables["blueprint"]["share"] == 1).all()


@every_rule
def test_overlapping_minimums_on_single_items_are_met_with_weights_of_1(selection):
    harder = Condition(attribute="dok", comparison=">=", number=2)
    rules = (
        Amount(each="strand", minimum=4, maximum=5),
        *(Amount(where=((*is_("strand", name)[0], harder),), minimum=3) for name in "ABC"),
        Amount(where=is_("dok", "3"), minimum=7),
        Amount(where=is_("dok", "1"), maximum=2),
    )
    tables, _ = logged(weighted_study(selection, rules, make_bank(1, passages=0, alone=120)))
    assert (tables["blueprint"]["share"] == 1).all()


@pytest.mark.parametrize(("selection", "least"), [("consortium", 0.98), ("priority", 0.8), ("penalty", 0.7)])
def test_the_consortiums_table_is_mostly_met_at_the_lengths_that_it_allows(selection, least, third_party):
    folder = third_party / "examples" / "consortium"
    bank = load_bank(folder / "pool.csv")
    rules = BlueprintFile(folder / "blueprint-table.csv").blueprint(bank).rules
    stop = {"rule": "se", "se": 5, "min_items": 38, "max_items": 41}  # the sums of the claims' limits
    assert logged(weighted_study(selection, rules, bank, stop=stop))[0]["blueprint"]["share"].iloc[-1] >= least


@every_rule
def test_a_heavier_rule_wins_a_conflict_and_an_impossible_blueprint_still_runs(selection):
    def given(weights):
        rules = tuple(
            Amount(where=is_("strand", s), minimum=10, maximum=10, weight=w) for s, w in zip("AB", weights, strict=True)
        )
        table = logged(weighted_study(selection, rules, make_bank(1, passages=0, alone=90)))[0]["blueprint"]
        assert table["met"].iloc[-1] == 0
        return table["mean"].iloc[0]

    assert given((20, 1)) > given((1, 20)) + 2


@every_rule
@pytest.mark.parametrize("control", ["eligibility", "sympson-hetter"])
def test_a_ceiling_holds_even_against_a_goal(selection, control):
    bank, rules = (
        make_bank(2, passages=18, alone=60),
        (*RULES, ItemGroup(kind="required", where=is_("Item id", "I100"))),
    )
    stop, exposure = {"rule": "length", "items": 8}, {"rule": control, "max_rate": 0.3}
    tables, tests = logged(weighted_study(selection, rules, bank, 1500, stop, exposure=exposure))
    assert 0.25 < exposure_rates(tests).max() < 0.335  # three standard errors of a rate of 0.3 are 0.035
    assert "forced" not in tables


@every_rule
def test_a_test_of_variable_length_ends_between_passages_with_its_minimums_met(selection):
    rules = (Amount(each="strand", minimum=3), SIZES)
    stop = {"rule": "se", "se": 0.4, "min_items": 4, "max_items": 30}
    tables, tests = logged(weighted_study(selection, rules, stop=stop))
    assert tests["length"].nunique() > 2
    assert (tests.loc[tests["reason"] == Reason.CRITERION, "se"] <= 0.4).all()
    assert (tests["reason"] == Reason.CRITERION).mean() > 0.9
    assert (tables["blueprint"]["share"] == 1).all()


@every_rule
def test_a_test_ends_when_enemies_leave_nothing(selection):
    rules = (ItemGroup(kind="enemies", each="strand"),)
    _, tests = logged(weighted_study(selection, rules, make_bank(passages=0)))
    assert set(zip(tests["length"], tests["reason"], strict=True)) == {(3, Reason.EXHAUSTED)}
    with pytest.raises(InputError, match="excludes every item"):
        simulate(weighted_study(selection, (ItemGroup(kind="excluded", where=is_("strand", *"ABC")),)))


@every_rule
def test_orders_are_kept_within_passages_and_where_each_value_has_an_exact_count(selection):
    counts = [
        Amount(where=is_("genre", value), minimum=n, maximum=n) for value, n in (("essay", 5), ("story", 4), ("", 5))
    ]
    orders = (Order(attribute="genre"), Order(attribute="dok", within_passages=True))
    table = logged(weighted_study(selection, (*counts, *orders)))[0]["blueprint"]
    assert (table["share"] == 1).all()
    assert (table["followed"] == 1).all()


@every_rule
def test_rules_that_cannot_be_followed_are_marked_and_change_no_test(selection):
    others = (
        Amount(measure="mean", attribute="dok", minimum=2.9),
        Amount(where=is_("strand", "A"), minimum=12, weight=0),
        ItemGroup(kind="all or none", where=is_("dok", "3")),
        Order(attribute="genre"),
    )
    (plain, expected), (tables, tests) = (logged(weighted_study(selection, rules)) for rules in (RULES, RULES + others))
    table = tables["blueprint"]
    assert tests["given"].tolist() == expected["given"].tolist()
    assert table.loc[table["followed"] == 0, "rule"].tolist() == ["10", "11", "12", "13"]
    assert table["met"].iloc[-2:].tolist() == [plain["blueprint"]["met"].iloc[-1], 0]


def test_without_a_blueprint_the_index_and_the_penalty_are_maximum_information():
    given = [
        logged(study(BANK.items, selection=name))[1]["given"].tolist()
        for name in ("information", "priority", "penalty")
    ]
    assert given[0] == given[1] == given[2]


@every_rule
@pytest.mark.parametrize("seed", range(25))
def test_any_blueprint_gives_sound_tests(selection, seed):
    random = np.random.default_rng(seed)
    bank = random_bank(random, 24)
    blueprint = random_blueprint(random, bank)
    settings = {"selection": selection, "blueprint": blueprint, "simulees": {"count": 20}, "subscores": "strand"}
    tables, log = logged(study(bank.items, attribute_names=bank.attribute_names, **settings))
    referee = Referee(bank, blueprint)
    broken = [referee.broken(test) for test in positions(bank, log)]
    strict = {rule.describe() for rule in blueprint.rules if rule.kind in ("enemies", "excluded")}
    assert not {text for each in broken for text in each} & {*strict, "an item is repeated", "a passage is split"}
    assert tables["blueprint"]["met"].iloc[-1] == broken.count([])


def test_too_many_goals_are_refused():
    with pytest.raises(InputError, match="at most 5,000 limits"):
        simulate(weighted_study("priority", (Amount(each="Item id", maximum=1),) * 60))
