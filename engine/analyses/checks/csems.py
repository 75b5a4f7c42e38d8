"""The usual rules for the standard error of theta, and the errors of a theta that is read from a raw score."""

import numpy as np

from engine.arrays import Floats
from engine.irt.items import ItemSet

# What a report calls each rule.
SE_RULES = {
    "information": "one over the root of the test information",
    "information at the reported score": "one over the root of the test information at the rounded scale score",
    "information and prior": "one over the root of the test information plus the prior's precision",
    "weighted information": "one over the root of the items' information, each times its weight",
    "raw score": "the raw score's SD over the slope of the test characteristic curve",
    "reported score": "the SD of the reported score at the student's θ",
    "posterior": "the posterior SD of θ",
}


def raw_score_ses(form: ItemSet, theta: Floats) -> dict[str, Floats]:
    """Compute the SE at each finite theta by each usual rule, the most usual first."""
    with np.errstate(divide="ignore", invalid="ignore"):
        rules = {"information": form.test_information(theta) ** -0.5}
        if form.weighted:
            rules["weighted information"] = (form.weight @ form.information(theta)) ** -0.5
        rules["raw score"] = _from_raw_score(form, theta)
    return rules


def _from_raw_score(form: ItemSet, theta: Floats) -> Floats:
    """Compute the raw score's SD over the slope of its curve."""
    points = np.arange(form.categories)[:, None]
    probability = form.probability(theta)
    variance = (points**2 * probability).sum(axis=1) - (points * probability).sum(axis=1) ** 2
    rise = (points * probability * form.score(theta)).sum(axis=1)
    se: Floats = np.sqrt(form.weight**2 @ variance) / (form.weight @ rise)
    return se
