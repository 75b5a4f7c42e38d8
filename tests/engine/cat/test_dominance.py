"""Leaving a large bank's dominated items out of shadow tests."""

import pytest

from engine.assembly.settings import Amount, Blueprint
from engine.cat import design
from engine.cat.simulate import simulate
from engine.errors import InputError
from engine.progress import Progress
from tests.blueprints import is_
from tests.random_designs import crossed_design
from tests.studies import logged, study

BANK, CROSSED, _ = crossed_design(3000, slopes=0)  # where the best items change fastest with theta
NESTED = Blueprint(rules=(Amount(each="strand", minimum=2, maximum=3),))


@pytest.mark.parametrize(
    "settings",
    [{}, {"exposure": {"rule": "randomesque", "items": 5}}, {"exposure": {"rule": "eligibility", "max_rate": 0.2}}],
    ids=["free", "randomesque", "ceiling"],
)
def test_the_items_left_out_are_ones_that_the_whole_bank_never_gives(settings, monkeypatch):
    large = study(BANK.usable(), attribute_names=BANK.attribute_names, blueprint=NESTED, **settings)
    kept = set(design.tables_for(large, Progress()).items.ids)
    monkeypatch.setattr(design, "LARGE_BANK", 3000)
    assert set(logged(large)[1]["given"].explode()) <= kept
    assert len(kept) < 1000


def test_a_refusal_counts_the_whole_bank():
    blueprint = Blueprint(rules=(*CROSSED.rules, Amount(where=is_("dok", "1"), minimum=12)))
    easy = sum(item.attributes[2] == "1" for item in BANK.items)
    stops = [{"rule": "length", "items": 40}]
    with pytest.raises(InputError, match=f"the bank has {easy} "):
        simulate(study(BANK.usable(), attribute_names=BANK.attribute_names, blueprint=blueprint, stops=stops))
