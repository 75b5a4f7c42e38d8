"""The weighted penalty model (Shin, Chien, Way and Swanson, 2009)."""

import numpy as np

from engine.arrays import Floats
from engine.cat.weighted.base import Candidates, WeightedRule, rescaled
from engine.cat.weighted.goals import Goals
from engine.cat.weighted.settings import PenaltySettings


class WeightedPenalty(WeightedRule):
    """An item's penalty is a weighted sum of a content penalty and an information penalty.

    A goal's expected count is its count so far, plus what the rest of the test would add if it were like the pool. Its
    penalty is the distance of that from the middle of its limits, which grows with the square beyond them. The paper
    divides counts by the test's length, which cancels when the items' totals are rescaled to run from 0 to 1.

    Items are first put in the paper's four classes, by whether they serve an unmet minimum and then by whether they
    count towards a maximum that has been reached. The merit is minus the penalty, less a step for each class.
    """

    def __init__(self, goals: Goals, settings: PenaltySettings) -> None:
        self._settings, self.class_width = settings, 1 + settings.blueprint_weight + settings.information_weight
        supply = goals.allowed @ goals.of_items + goals.of_passages.sum(axis=0)
        self._prevalence = supply / max(np.count_nonzero(goals.allowed), 1)
        self._middle = (goals.lower + goals.upper) / 2
        # The formula divides by this, so limits of exactly n are taken as n - 1/2 to n + 1/2.
        self._half_range = np.maximum((goals.upper - goals.lower) / 2, 0.5)

    def merit(self, candidates: Candidates) -> Floats:
        goals, counts, usable = candidates.goals, candidates.counts, candidates.usable
        remaining, half = goals.planned_length(candidates.given) - candidates.given, self._half_range
        off = counts + self._prevalence * remaining - self._middle
        penalty = np.where(np.abs(off) <= half, off, np.sign(off) * (off**2 / half + half) / 2)
        content = rescaled(candidates.by_item(candidates.totals(goals.weight * penalty)), usable)
        information = candidates.information * usable
        information /= information.max(axis=1, keepdims=True)
        class_ = 2 * (candidates.totals(counts < goals.lower) == 0) + (candidates.totals(counts >= goals.upper) > 0)
        merit = candidates.by_item(-2 * self.class_width * class_)
        merit -= self._settings.blueprint_weight * content
        merit += self._settings.information_weight * information**2
        return merit
