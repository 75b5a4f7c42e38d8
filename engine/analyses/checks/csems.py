"""The usual standard errors of a theta that is read from a raw score."""

import numpy as np

from engine.arrays import Floats
from engine.irt.items import ItemSet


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
