"""Responses with faults planted in known items, made without the engine's help."""

import numpy as np

from engine.analyses.item_analysis.settings import ItemAnalysis
from engine.irt.bank import Item
from engine.irt.people import Grouping
from engine.irt.responses import Responses
from tests import students

MISKEYED, BIASED, BIASED_ESSAY, MISFITTING, FIRST, SECOND = range(6)
_PLANTED = [
    Item("key", "3PL", 1.7, 0.9, -0.3, 0.2),
    Item("dif", "2PL", 1.7, 0.8, -0.6),
    Item("essay", "GPCM", 1.7, 0.6, steps=(-1.2, -0.4, 0.5)),
    Item("fit", "2PL", 1.7, 1.5, 0.0),
    Item("first", "2PL", 1.7, 0.7, 0.0),
    Item("second", "2PL", 1.7, 0.7, 0.1),
]
ANALYSIS = ItemAnalysis(name="Items", responses="file", dif={"column": "group", "reference": "R"})


def form(seed=3, count=60):
    return [*_PLANTED, *students.mixed_form(seed, count - len(_PLANTED))]


def miskeyed(rng, right):
    """The key is one of the three wrong options."""
    return (right == 0) & (rng.random(len(right)) < 1 / 3)


def simulated(rng, items, count, faults=()):
    """Half of the students are focal, and half an SD lower. Together they are about N(0, 1)."""
    focal = np.arange(count) % 2
    theta = rng.normal(0.25 - 0.5 * focal, 0.97)
    scores = students.respond(rng, items, theta)
    if MISKEYED in faults:
        scores[:, MISKEYED] = miskeyed(rng, scores[:, MISKEYED])
    for place in {BIASED, BIASED_ESSAY} & set(faults):
        scores[:, place] = students.respond(rng, [items[place]], theta + 0.5 - focal)[:, 0]
    if MISFITTING in faults:
        scores[:, MISFITTING] = students.respond(rng, [items[MISFITTING]._replace(a=0.5)], theta)[:, 0]
    if SECOND in faults:
        scores[:, SECOND] = np.where(rng.random(count) < 0.5, scores[:, FIRST], scores[:, SECOND])
    return scores, Grouping("group", ("R", "F"), focal.astype(np.uint8))


def with_responses(items, scores, *groups, **settings):
    responses = Responses(tuple(item.id for item in items), scores, groups=groups)
    return students.make(items, responses={"file": responses}, **settings)
