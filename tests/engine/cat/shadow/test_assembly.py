"""Tests are judged by a referee that shares no code with the engine, and small banks by listing every subset."""

import itertools

import numpy as np
import pytest

from engine.assembly.compiled import BlueprintError
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.recount import recount
from engine.assembly.settings import Amount, Blueprint, ItemGroup, PassageSize
from engine.cat.shadow import branch_and_bound, plan, shadow_tests
from engine.cat.shadow.assembly import Assembler
from engine.cat.shadow.nested import NestedTests
from engine.cat.shadow.values import TypicalValues
from engine.irt.items import ItemSet
from engine.progress import Cancelled, Progress
from tests.blueprints import (
    Driver,
    Referee,
    is_,
    load_example,
    load_pool,
    random_bank,
    random_blueprint,
    shares_of_exact,
    tabulated,
    valid_forms,
)
from tests.random_designs import random_design


def assembler_for(bank, blueprint, shortest, longest, held=None):
    compiled = compile_blueprint(blueprint, ItemSet(bank.items), bank.attribute_names, shortest, longest)
    typical = TypicalValues(np.array([-1.0, 1.0]), np.full((2, len(bank.items)), 0.5, np.float32))
    return Assembler(compiled, typical, Progress(), held)


def walk(assembler, values, ineligible=None, top=1, uniform=None):
    """Give tests until exhausted. `values` is shaped (steps, simulees, items). Returns items and `complete` by step."""
    count = values.shape[1]
    tests, rows = assembler.start(count, ineligible, Progress()), np.arange(count)
    given, complete = [[] for _ in rows], [[] for _ in rows]
    for step, value in enumerate(values.astype(np.float32)):
        items = tests.pick(rows, tabulated(value[rows]), top, None if uniform is None else uniform[step, rows])
        for row, item, whole in zip(rows, items, tests.complete(rows), strict=True):
            given[row].append(int(item))
            complete[row].append(bool(whole))
        if not (rows := rows[~tests.exhausted(rows)]).size:
            return given, complete
    raise AssertionError("Some tests were not exhausted at the longest length.")


@pytest.mark.parametrize("seed", range(150))
def test_any_blueprint_is_met_or_refused_as_brute_force_says(seed):
    rng = np.random.default_rng(seed)
    bank = random_bank(rng, 11)
    blueprint, shortest = random_blueprint(rng, bank), int(rng.integers(2, 6))
    longest = shortest + int(rng.choice([0, 3]))
    referee, forms = Referee(bank, blueprint), valid_forms(bank, blueprint, shortest, longest)
    if not forms:
        with pytest.raises(BlueprintError):
            assembler_for(bank, blueprint, shortest, longest)
        return
    assembler, ineligible = assembler_for(bank, blueprint, shortest, longest), rng.random((6, 11)) < 0.3 * (seed % 2)
    given, complete = walk(assembler, rng.random((longest, 6, 11)), ineligible, 1 + seed % 3, rng.random((longest, 6)))
    for test, whole, avoided in zip(given, complete, ineligible, strict=True):
        assert whole == [k >= shortest and not referee.broken(test[:k]) for k in range(1, len(test) + 1)]
        assert whole[-1]
        assert avoided[test[: whole.index(True) + 1]].sum() == min(avoided[list(form)].sum() for form in forms)
        for form in (form for form in forms if form > set(test)):
            assert all(referee.broken([*test, *rest]) for rest in itertools.permutations(form - set(test)))
    padded = np.array([test + [0] * (longest - len(test)) for test in given])
    assert (recount(assembler.compiled, padded, np.array([len(test) for test in given])).frame()["met"] == 6).all()


@pytest.mark.parametrize("seed", range(40))
def test_searches_that_see_and_do_too_little_still_meet_the_blueprint(seed, monkeypatch):
    """A test that is used up then needs the exact solver, to go on whenever any longer form exists."""
    monkeypatch.setattr(plan, "_ITEMS", (1, 1))
    monkeypatch.setattr(plan, "_PASSAGES", (0, 2))
    monkeypatch.setattr(shadow_tests, "_EXHAUSTIVE", plan.Effort(1, 0))
    rng = np.random.default_rng(2000 + seed)
    bank = random_bank(rng, 12)
    while not (forms := valid_forms(bank, blueprint := random_blueprint(rng, bank), 4, 6)):
        pass
    referee = Referee(bank, blueprint)
    given, _ = walk(assembler_for(bank, blueprint, 4, 6), rng.random((6, 3, 12)), rng.random((3, 12)) < 0.3)
    for test in given:
        assert not referee.broken(test)
        for form in (form for form in forms if form > set(test)):
            assert all(referee.broken([*test, *rest]) for rest in itertools.permutations(form - set(test)))


@pytest.mark.parametrize("seed", range(40))
def test_a_search_that_is_not_cut_short_finds_the_best_form(seed, monkeypatch):
    monkeypatch.setattr(plan, "_SHORTFALL", 1e-6)
    monkeypatch.setattr(plan, "_QUICK", plan.Effort(1, 10_000))
    monkeypatch.setattr(branch_and_bound, "_GAP", 0.002)
    monkeypatch.setattr(branch_and_bound, "_STRAY", 0)
    rng = np.random.default_rng(1000 + seed)
    bank = random_bank(rng, 12)
    while not (forms := valid_forms(bank, blueprint := random_blueprint(rng, bank), 5, 5)):
        pass
    value = rng.random((4, 12))
    given, _ = walk(assembler_for(bank, blueprint, 5, 5), np.tile(value, (5, 1, 1)))
    for test, own in zip(given, value, strict=True):
        assert own[test].sum() >= 0.995 * max(own[list(form)].sum() for form in forms)


STRANDS = Amount(each="strand", minimum=3, maximum=6)
DEEP = Amount(where=is_("dok", "3"), minimum=2, maximum=4)
BLUEPRINTS = {
    "nested": Blueprint(rules=(STRANDS,)),
    "crossed": Blueprint(rules=(STRANDS, DEEP, Amount(measure="mean", attribute="words", minimum=20, maximum=30))),
    "passages": Blueprint(rules=(STRANDS, DEEP, PassageSize(minimum=2, maximum=3)), passages="passage"),
}


@pytest.mark.parametrize("kind", BLUEPRINTS)
def test_a_test_does_not_depend_on_its_batch(kind):
    rng = np.random.default_rng(1)
    assembler = assembler_for(random_bank(rng, 90), BLUEPRINTS[kind], 10, 14)
    values, ineligible, uniform = rng.random((14, 40, 90)).round(1), rng.random((40, 90)) < 0.5, rng.random((14, 40))
    together, _ = walk(assembler, values, ineligible, 3, uniform)
    for part in (slice(0, 1), slice(1, 8), slice(8, 40)):
        assert walk(assembler, values[:, part], ineligible[part], 3, uniform[:, part])[0] == together[part]


@pytest.mark.parametrize("kind", BLUEPRINTS)
def test_minimums_come_first_so_that_a_test_can_stop_early(kind):
    rng = np.random.default_rng(2)
    _, complete = walk(assembler_for(random_bank(rng, 90), BLUEPRINTS[kind], 5, 14), rng.random((14, 30, 90)))
    assert {whole.index(True) + 1 for whole in complete} == {9}


@pytest.mark.parametrize("kind", BLUEPRINTS)
def test_held_items_are_given_only_once_they_are_opened(kind):
    rng = np.random.default_rng(7)
    bank, held, rows = random_bank(rng, 90), np.arange(90) >= 80, np.arange(6)
    tests, given = assembler_for(bank, BLUEPRINTS[kind], 12, 12, held).start(6, None, Progress()), []
    values = tabulated(0.1 * rng.random((6, 90)) + 0.9 * held)
    for step in range(12):
        if step == 5:
            tests.open(rows[:3], np.arange(90) >= 85)
        given.append(tests.pick(rows, values))
    given = np.array(given).T
    assert not held[given[3:]].any() and not held[given[:, :5]].any()
    assert (given[:3] >= 85).any(axis=1).all() and not np.isin(given, range(80, 85)).any()
    assert not any(map(Referee(bank, BLUEPRINTS[kind]).broken, given))


@pytest.mark.parametrize("kind", ["nested", "crossed"])
def test_randomesque_chooses_evenly_among_the_best(kind):
    rng = np.random.default_rng(3)
    tests = assembler_for(random_bank(rng, 90), BLUEPRINTS[kind], 12, 12).start(8, None, Progress())
    assert isinstance(tests, NestedTests) == (kind == "nested")
    value = rng.random(90, np.float32) ** 20
    first = tests.pick(np.arange(8), tabulated(np.tile(value, (8, 1))), 4, np.arange(8) / 8)
    assert first.tolist() == np.argsort(-value)[:4].repeat(2).tolist()


def test_randomesque_still_has_a_choice_for_the_last_item():
    rng = np.random.default_rng(4)
    blueprint = Blueprint(rules=(Amount(measure="sum", attribute="words", maximum=1000),))
    value = rng.random(30)
    assembler = assembler_for(random_bank(rng, 30), blueprint, 1, 1)
    given, _ = walk(assembler, np.tile(value, (1, 3, 1)), None, 3, np.array([[0.1, 0.5, 0.9]]))
    assert [test[0] for test in given] == np.argsort(-value)[:3].tolist()


def test_many_enemies_are_kept_apart():
    rng = np.random.default_rng(5)
    bank = random_bank(rng, 60)
    pairs = [rng.choice(60, 2, replace=False) for _ in range(80)]
    enemies = [ItemGroup(kind="enemies", where=is_("Item id", *(bank.items[k].id for k in pair))) for pair in pairs]
    blueprint = Blueprint(rules=(STRANDS, *enemies))
    referee = Referee(bank, blueprint)
    given, _ = walk(assembler_for(bank, blueprint, 12, 12), rng.random((12, 50, 60)), rng.random((50, 60)) < 0.3)
    assert not any(referee.broken(test) for test in given)


def test_cancel_stops_a_pick():
    progress = Progress()
    bank = random_bank(np.random.default_rng(6), 40)
    tests = assembler_for(bank, BLUEPRINTS["crossed"], 10, 10).start(2, None, progress)
    progress.cancel()
    with pytest.raises(Cancelled):
        tests.pick(np.arange(2), tabulated(np.ones((2, 40))))


def test_the_reading_example_is_on_blueprint_with_eligible_items_alone():
    bank, blueprint = load_example()
    ineligible = np.random.default_rng(0).random((40, len(bank.items))) < 0.4
    given, _ = Driver(bank, blueprint, 32).run(40, 1, ineligible=ineligible)
    assert not any(map(Referee(bank, blueprint).broken, given))
    assert not np.take_along_axis(ineligible, given, axis=1).any()


@pytest.mark.parametrize(("name", "length"), [("science", 30), ("reading", 30), ("math", 25)])
def test_testdesign_pools_are_on_blueprint(third_party, name, length):
    bank, blueprint = load_pool(third_party, name)
    driver, referee = Driver(bank, blueprint, length), Referee(bank, blueprint)
    ineligible = np.random.default_rng(0).random((40, len(bank.items))) < np.linspace(0, 0.3, 40)[:, None]
    given, _ = driver.run(40, 1, ineligible=ineligible)
    assert not any(referee.broken(test) for test in given)


@pytest.mark.parametrize("seed", [100, 102, 103])
def test_random_designs_of_full_size_are_on_blueprint(seed):
    bank, blueprint, length = random_design(seed)
    ineligible = np.random.default_rng(0).random((4, len(bank.items))) < 0.2
    given, _ = Driver(bank, blueprint, length, "MLE").run(4, 1, ineligible=ineligible)
    assert not any(map(Referee(bank, blueprint).broken, given))


@pytest.mark.parametrize("name", ["science", "reading"])
def test_information_is_near_that_of_an_exact_solve_at_every_item(third_party, name):
    shares = shares_of_exact(Driver(*load_pool(third_party, name), 30), 2)
    assert shares.mean(axis=0).min() >= 0.95
    assert shares.mean() >= 0.98
    assert shares.max() <= 1.001
