"""Pools and blueprints of operational size, made at random: a bank, a blueprint and a test length."""

import numpy as np

from engine.assembly.settings import Amount, Blueprint, ItemGroup, Order, PassageSize
from engine.irt.bank import Bank, Item
from tests.blueprints import is_

NAMES = ("strand", "standard", "dok", "type", "words", "passage", "genre")


def crossed_design(size, slopes=0.3):
    """Forty items, with limits on each of four strands and on each of three depths of knowledge."""
    rules = [Amount(each="strand", minimum=9, maximum=11)]
    rules += [
        Amount(where=is_("dok", dok), minimum=n - 1, maximum=n + 1) for dok, n in (("1", 8), ("2", 20), ("3", 12))
    ]
    return _bank(np.random.default_rng(0), size, 4, 0, slopes), Blueprint(rules=tuple(rules)), 40


def random_design(seed):
    """Every limit is set around the counts of one form that is drawn at random, so some test meets the blueprint."""
    rng = np.random.default_rng(seed)
    length, in_passages = int(rng.integers(20, 46)), rng.choice([0, 0, 0.5, 1])
    bank = _bank(
        rng, int(length * rng.uniform(12, 40)), int(rng.integers(3, 6)), in_passages, rng.choice([0, 0.25, 0.4])
    )
    table = np.array([item.attributes for item in bank.items])
    column = dict(zip(NAMES, table.T, strict=True))
    fewest, rules, form = int(rng.integers(2, 5)), [], []
    most = fewest + int(rng.integers(3))
    for passage in rng.permutation(sorted(set(column["passage"]) - {""})):
        if len(form) < in_passages * length and len(members := np.flatnonzero(column["passage"] == passage)) >= fewest:
            form += rng.permutation(members)[: rng.integers(fewest, most + 1)].tolist()
    form += rng.permutation(np.flatnonzero(column["passage"] == ""))[: max(length - len(form), 0)].tolist()

    def around(count, slack):
        return {
            "minimum": max(int(count - rng.integers(slack + 1)), 0),
            "maximum": int(count + rng.integers(slack + 1)),
        }

    for name, slack, chance in (("strand", 1, 1), ("standard", 1, 0.6), ("dok", 2, 0.8), ("type", 2, 0.6)):
        if rng.random() < chance:
            counts = {value: (column[name][form] == value).sum() for value in sorted(set(column[name]))}
            rules += [Amount(where=is_(name, value), **around(count, slack)) for value, count in counts.items()]
    if in_passages:
        rules.append(PassageSize(minimum=fewest, maximum=most))
        for genre in ("story", "essay") if rng.random() < 0.7 else ():
            count = len(set(column["passage"][form][column["genre"][form] == genre]))
            rules.append(Amount(unit="passage", where=is_("genre", genre), **around(count, 1)))
    if rng.random() < 0.4:
        rules.append(Amount(measure="points", **around(sum(len(bank.items[k].locations) for k in form), 2)))
    if rng.random() < 0.4:
        mean = column["words"][form].astype(float).mean()
        rules.append(Amount(measure="mean", attribute="words", minimum=mean - 2, maximum=mean + 2))
    if rng.random() < 0.3:
        rules.append(Order(attribute="dok", within_passages=True) if in_passages else Order(attribute="strand"))
    others = np.setdiff1d(np.arange(len(table)), form)
    for pair in rng.choice(others, (rng.choice([0, 5, 60]), 2), replace=False):
        rules.append(ItemGroup(kind="enemies", where=is_("Item id", *(bank.items[k].id for k in pair))))
    return bank, Blueprint(rules=tuple(rules), passages="passage" if in_passages else None), len(form)


def _bank(rng, size, strands, in_passages, slopes):
    """Deeper items are harder, and a passage's items share a difficulty and often a strand.

    `slopes` is the SD of log a.
    """
    centre, spread, guessing = rng.normal(0, 0.4), rng.uniform(0.7, 1.3), rng.random()
    items, by_strand = [], rng.random() < 0.5
    while len(items) < size:
        inside = len(items) < in_passages * size
        shared = (f"P{len(items)}", ("story", "essay")[rng.integers(2)]) if inside else ("", "")
        level, strand = rng.normal(centre, 0.7 * spread), rng.integers(strands)
        for _ in range(rng.integers(4, 13) if inside else 1):
            strand, dok = strand if by_strand else rng.integers(strands), rng.choice(3, p=[0.3, 0.5, 0.2])
            kind = rng.choice(["choice", "select", "entry", "written"], p=[0.6, 0.15, 0.15, 0.1])
            a, b = float(0.8 * rng.lognormal(0, slopes)), float(rng.normal(level + 0.3 * (dok - 1), 0.7 * spread))
            shape = {"model": "2PL", "b": b}
            if kind == "written":
                shape = {"model": "GPCM", "steps": (b - 0.4, b + 0.4)}
            elif kind == "choice" and guessing < 0.5:
                shape = {"model": "3PL", "b": b, "c": 0.2}
            own = (f"S{strand}", f"S{strand}.{rng.integers(4)}", str(dok + 1), str(kind), str(rng.integers(10, 90)))
            items.append(Item(f"I{len(items)}", D=1.7, a=a, attributes=own + shared, **shape))
    return Bank(tuple(items), NAMES)
