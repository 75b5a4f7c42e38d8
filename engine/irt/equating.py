"""IRT true-score and observed-score equating of two forms on one metric (Kolen and Brennan, 2014, chapter 6).

Each function gives the unrounded score on the old form for every raw score on the new one, from 0 to perfect.
"""

import numpy as np

from engine.arrays import Floats
from engine.irt.anchors import ThetaWeights
from engine.irt.items import ItemSet
from engine.irt.summed import score_distribution


def true_score_equating(old: ItemSet, new: ItemSet) -> tuple[Floats, Floats]:
    """Equate through the characteristic curves. Returns each score's theta, NaN where it has none, and its equivalent.

    Scores at or below chance lie on the line from (0, 0) to the two forms' chance scores (Kolen, 1981).
    """
    raw = np.arange(new.perfect_score + 1.0)
    theta = new.theta_at(raw)
    inside = np.isfinite(theta)
    equated = np.interp(raw, [0, new.chance_score, new.perfect_score], [0, old.chance_score, old.perfect_score])
    equated[0], equated[inside] = 0, old.true_score(theta[inside])
    return np.where(inside, theta, np.nan), equated


def observed_score_equating(old: ItemSet, new: ItemSet, grid: ThetaWeights) -> Floats:
    """Equate by the percentile ranks of the two forms' raw scores in the population that `grid` describes."""
    on_old, on_new = (score_distribution(form, grid.theta) @ grid.weight for form in (old, new))
    rank, cumulative = on_new.cumsum() - on_new / 2, on_old.cumsum()
    score = np.searchsorted(cumulative, rank, side="right").clip(max=old.perfect_score)
    within = (rank - (cumulative - on_old)[score]) / np.maximum(on_old[score], 1e-300)
    equated: Floats = score - 0.5 + within.clip(0, 1)
    return equated
