import numpy as np
import pandas as pd
import pytest

from engine.analyses.simulation.view.blueprint import blueprint_table
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.recount import recount
from engine.assembly.settings import Amount, Blueprint, PassageSize
from engine.irt.items import ItemSet
from tests.blueprints import Referee, is_, random_bank, random_blueprint


@pytest.mark.parametrize("seed", range(60))
def test_arbitrary_tests_are_judged_as_the_referee_judges_them(seed):
    rng = np.random.default_rng(seed)
    bank = random_bank(rng, 12)
    blueprint = random_blueprint(rng, bank)
    compiled, referee = (
        CompiledBlueprint(blueprint, ItemSet(bank.items), bank.attribute_names, 1, 6),
        Referee(bank, blueprint),
    )
    items, lengths = np.argsort(rng.random((200, 12)))[:, :6], rng.integers(1, 7, 200)
    whole = recount(compiled, items, lengths).frame()
    assert whole["met"].iloc[-1] == sum(not referee.broken(test[:k]) for test, k in zip(items, lengths, strict=True))
    parts = recount(compiled, items[:3], lengths[:3]) + recount(compiled, items[3:], lengths[3:])
    pd.testing.assert_frame_equal(parts.frame(), whole)


def test_the_table_shows_each_rule_with_its_amounts():
    bank = random_bank(np.random.default_rng(0), 12)
    rules = (Amount(where=is_("genre", "story"), minimum=2, label="S"), PassageSize(minimum=1, maximum=3))
    compiled = CompiledBlueprint(
        Blueprint(rules=rules, passages="passage"), ItemSet(bank.items), bank.attribute_names, 3, 4
    )
    table = blueprint_table(recount(compiled, np.array([[0, 1, 2, 3], [3, 0, 4, 1]]), np.array([4, 3])).frame())
    assert table.rows == [
        ["S", "At least 2 items where genre is story", 0.5, 0.5, 1, 1, 3],
        ["2", "1 to 3 items with each passage", 1, None, None, 1, 3],
        ["", "The items of a passage are given together", 0.5, *[None] * 4],
        ["", "The whole blueprint", 0.5, *[None] * 4],
    ]
    assert table.emphasis == {(0, 2), (2, 2), (3, 2)}
    met = blueprint_table(recount(compiled, np.array([[0, 1, 2, 3]]), np.array([4])).frame())
    assert met.rows[1] == ["2", "1 to 3 items with each passage", 1, 2, 1, 3]
