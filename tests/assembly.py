"""Banks and requests for tests of form assembly."""

import numpy as np

from engine.assembly.feasibility import compile_blueprint
from engine.assembly.forms.goals import CurveGoal
from engine.assembly.forms.request import FormRequest, Request
from engine.assembly.settings import Amount, Blueprint, ItemGroup
from engine.irt.bank import Bank, Item
from engine.irt.items import ItemSet

THETA = np.linspace(-2, 2, 5)


def three_parameter_bank(seed, size):
    """Items in four strands and three depths. A tenth of them are in pairs of enemies."""
    rng = np.random.default_rng(seed)
    items = [
        Item(
            f"I{k}",
            model="3PL",
            D=1.7,
            a=float(rng.lognormal(-0.1, 0.3)),
            b=float(rng.normal()),
            c=float(rng.uniform(0.1, 0.25)),
            attributes=("ABCD"[k % 4], str(rng.integers(1, 4)), f"E{k // 2}" if k < size // 10 else ""),
        )
        for k in range(size)
    ]
    return Bank(tuple(items), ("strand", "dok", "enemy"))


def strand_blueprint(length):
    rules = (
        Amount(each="strand", minimum=length // 4, maximum=length // 4),
        Amount(each="dok", minimum=length // 4, maximum=length // 2),
        ItemGroup(kind="enemies", each="enemy"),
    )
    return Blueprint(rules=rules)


def typical_information(bank, length, theta=THETA):
    return ItemSet(bank.usable()).information(theta).mean(axis=0) * length


def parallel(bank, blueprint, count, length, target=None, theta=THETA, **limits):
    """A request for parallel forms, by default with the information of as many average items."""
    items = ItemSet(bank.usable())
    compiled = compile_blueprint(blueprint, items, bank.attribute_names, length, length)
    target = typical_information(bank, length, theta) if target is None else target
    return Request([FormRequest(compiled, CurveGoal.of_information(items, theta, target))] * count, **limits)
