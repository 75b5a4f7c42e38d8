"""Conversion tables as a vendor's program would make them, from the textbook curves and without the engine."""

import numpy as np

from tests import oracle

SCALE = {"slope": 42.5, "intercept": 501.3, "lowest": 330, "highest": 690}
_THETA = np.linspace(-40, 40, 32_001)


def weight_of(item):
    return int(item.weight or 1)


def thetas(items, inside=None):
    """The theta of each raw score. With `inside`, the scores that have none are first moved in by that many points."""
    curve = sum(weight_of(item) * np.arange(len(item.locations) + 1) @ _chances(item) for item in items)
    perfect = sum(weight_of(item) * len(item.locations) for item in items)
    chance = sum(weight_of(item) * (item.c or 0) for item in items)
    raw = np.arange(perfect + 1.0)
    if inside:
        raw = np.where(raw <= chance, min(chance + inside, np.floor(chance) + 1), np.minimum(raw, perfect - inside))
    return np.where(raw <= chance, -np.inf, np.where(raw == perfect, np.inf, np.interp(raw, curve, _THETA)))


def _chances(item):
    with np.errstate(all="ignore"):
        return oracle.probability(item, _THETA.clip(-30 / item.slope, 30 / item.slope))


def table(theta, rounding=lambda score: np.floor(score + 0.5), **scale):
    scale = {**SCALE, **scale}
    scores = rounding((scale["slope"] * theta + scale["intercept"]).clip(scale["lowest"], scale["highest"]))
    return list(enumerate(scores.tolist()))


def altered(rows, raw, by):
    return [(score, scale + by * (score == raw)) for score, scale in rows]
