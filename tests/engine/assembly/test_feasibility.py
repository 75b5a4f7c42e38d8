import itertools

import numpy as np
import pytest

from engine.assembly.attributes import Attributes
from engine.assembly.compiled import LENGTH, BlueprintError
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.forced import forced_items
from engine.assembly.settings import Amount, Blueprint, Condition, ItemGroup, Order, PassageSize
from engine.errors import InputError
from engine.irt.bank import Item
from engine.irt.items import ItemSet
from tests.blueprints import is_, load_pool, random_bank, random_blueprint, valid_forms

BANK = random_bank(np.random.default_rng(0), 40)


def compiled(*rules, length=10, passages=None, bank=BANK):
    return compile_blueprint(
        Blueprint(rules=rules, passages=passages), ItemSet(bank.usable()), bank.attribute_names, length, length
    )


def test_a_conflict_names_its_rules_and_the_stopping_rule():
    rules = (
        Amount(where=is_("dok", "1"), maximum=9),
        Amount(where=is_("strand", "A"), minimum=6, label="Number"),
        Amount(where=is_("strand", "B"), minimum=5),
    )
    with pytest.raises(BlueprintError) as error:
        compiled(*rules)
    assert error.value.rules == (LENGTH, 1, 2)
    assert "these 3 rules conflict" in str(error.value)
    assert "The test's length: exactly 10 items" in str(error.value)
    assert "Rule Number: At least 6 items where strand is A (the bank has" in str(error.value)
    compiled(*rules[:2], rules[2].edited(on=False))


def test_the_smaller_of_two_conflicts_is_named():
    many = [Amount(where=is_("strand", strand), minimum=4) for strand in "ABC"]
    few = [ItemGroup(kind=kind, where=is_("Item id", "I7")) for kind in ("required", "excluded")]
    with pytest.raises(BlueprintError) as error:
        compiled(*many, *few)
    assert error.value.rules == (3, 4)


@pytest.mark.parametrize("seed", range(12))
def test_no_smaller_set_of_rules_conflicts(seed):
    rng = np.random.default_rng(seed)
    bank = random_bank(rng, 9)
    while valid_forms(bank, blueprint := random_blueprint(rng, bank), 4, 4):
        pass

    def possible(indices):
        part = blueprint.edited(rules=tuple(blueprint.rules[k] for k in indices if k != LENGTH))
        return bool(valid_forms(bank, part, *((4, 4) if LENGTH in indices else (0, 9))))

    with pytest.raises(BlueprintError) as error:
        compiled(*blueprint.rules, length=4, passages=blueprint.passages, bank=bank)
    assert not possible(error.value.rules)
    everything = [LENGTH, *range(len(blueprint.rules))]
    assert all(map(possible, itertools.combinations(everything, len(error.value.rules) - 1)))


@pytest.mark.parametrize(
    ("rule", "passages", "cause"),
    [
        (Amount(each="claim", minimum=1), None, 'no attribute "claim"'),
        (Amount(measure="sum", attribute="strand", minimum=1), None, 'must hold numbers.*"A"'),
        (PassageSize(minimum=2), None, "about passages"),
        (Amount(unit="passage", each="strand", minimum=1), "passage", 'passage "P0" differ in strand'),
        (Order(attribute="strand"), "passage", "within each passage instead"),
        (ItemGroup(kind="required", where=is_("Item id", "I1", "gone")), None, "not in the bank: gone"),
        (Amount(where=is_("strand", "Z"), minimum=1), None, "cannot supply"),
    ],
)
def test_a_rule_that_does_not_fit_the_bank_is_named(rule, passages, cause):
    with pytest.raises(BlueprintError, match=cause) as error:
        compiled(Amount(minimum=1), rule, passages=passages)
    assert error.value.rules == (1,)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (Amount, {}),
        (Amount, {"minimum": 3, "maximum": 2}),
        (Amount, {"minimum": 1.5}),
        (Amount, {"minimum": 1, "measure": "sum"}),
        (ItemGroup, {"kind": "excluded"}),
        (Condition, {"attribute": "dok", "comparison": "<"}),
    ],
)
def test_unfinished_rules_are_refused(kind, values):
    with pytest.raises(InputError):
        kind.checked(**values)


def test_a_blueprint_is_hashable_and_survives_json():
    rng = np.random.default_rng(0)
    for blueprint in (random_blueprint(rng, BANK) for _ in range(30)):
        assert {Blueprint.model_validate_json(blueprint.model_dump_json())} == {blueprint}


@pytest.mark.parametrize("seed", range(25))
def test_forced_items_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    bank = random_bank(rng, 10)
    while not (forms := valid_forms(bank, blueprint := random_blueprint(rng, bank), 4, 4)):
        pass
    groups = forced_items(compiled(*blueprint.rules, length=4, passages=blueprint.passages, bank=bank), 0.45)
    groups = [group for group in groups if group.unit == "item"]
    assert {item for group in groups if group.rate == 1 for item in group.members} == set.intersection(*forms)
    for group in groups:
        assert group.at_least == min(len(form & set(group.members)) for form in forms) > 0.45 * len(group.members)


def test_two_of_three_items_are_named_only_above_the_ceiling():
    blueprint = compiled(Amount(where=is_("Item id", "I1", "I2", "I3"), minimum=2))
    (group,) = forced_items(blueprint, 0.5)
    assert group.describe().startswith("Every test has at least 2 of these 3 items")
    assert forced_items(blueprint, 0.7) == []


def test_a_bottleneck_that_no_single_rule_makes_is_named():
    wide, capped = (is_("Item id", *(f"I{k}" for k in range(start, 20))) for start in (0, 3))
    (group,) = forced_items(compiled(Amount(where=wide, minimum=4), Amount(where=capped, maximum=2)), 0.5)
    assert (group.ids, group.at_least) == (("I0", "I1", "I2"), 2)


def test_science_forces_three_items(third_party):
    bank, blueprint = load_pool(third_party, "science")
    (group,) = forced_items(compiled(*blueprint.rules, length=30, bank=bank), 0.25)
    assert group.describe() == "Every test has the items SC00003, SC00004, SC00421."


@pytest.mark.parametrize(
    ("words", "read"),
    [(("1,200", "850"), None), (("1.200", "850"), None), (("1,200", "0,85"), 1.2), (("1.200", "101.874"), 1.2)],
)
def test_a_number_that_may_have_a_thousands_separator_is_not_guessed_at(words, read):
    attributes = Attributes([Item(str(k), attributes=(text,)) for k, text in enumerate(words)], ["Words"])
    if read:
        assert attributes.numbers("Words")[0] == read
        return
    with pytest.raises(InputError, match=r"could mean 1200 or 1\.2"):
        attributes.numbers("Words")
