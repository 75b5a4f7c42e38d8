"""The maximum priority index (Cheng and Chang, 2009)."""

import numpy as np

from engine.arrays import Floats
from engine.cat.selection import LEAST_VALUE
from engine.cat.weighted.base import Candidates, WeightedRule
from engine.cat.weighted.goals import Goals


class PriorityIndex(WeightedRule):
    """An item's index is its information times, for each of its goals, the weight times the share of the quota left.

    In the first phase, which lasts until every minimum is met, a goal's quota is its minimum if it has one. After that
    it is its maximum.

    A share is at most 1, so with weights of 1 an item's index would fall for each further minimum that it serves. The
    weight of an unmet minimum is therefore multiplied by the test's length. That changes no choice among items that
    serve equally many, as they do when each has one value of every attribute.

    Where goals overlap, every index is often 0, and the method does not say what comes next. So items are first put in
    classes: by fewest maxima reached, then by serving some unmet minimum, and then by fewest used-up minimums. Within
    the best class, the factors of 0 are left out. The merit is the logarithm of the index, less a step for each class.
    """

    def __init__(self, goals: Goals) -> None:
        self._most_goals = int(np.diff(goals.opening.indptr).max())
        largest = np.maximum(goals.upper, goals.compiled.longest)
        largest_factor = (np.abs(np.log(goals.weight)) + np.log(largest)).max(initial=0)
        self.class_width = 1 - np.log(LEAST_VALUE) + 2 * self._most_goals * largest_factor

    def merit(self, candidates: Candidates) -> Floats:
        goals, counts = candidates.goals, candidates.counts
        unmet, full = counts < goals.lower, counts >= goals.upper
        first_phase = unmet.any(axis=1, keepdims=True)
        quota = np.where(first_phase & (goals.lower > 0), goals.lower, goals.upper)
        left = counts < quota
        factor = np.where(left, goals.weight * (quota - counts) / np.maximum(quota, 1), 1)
        factor[unmet] *= goals.compiled.longest
        class_ = 2 * candidates.totals(full) + (candidates.totals(unmet) == 0)
        class_ = (self._most_goals + 1) * class_ + candidates.totals(~left)
        merit = candidates.by_item(candidates.totals(np.log(factor)) - 2 * self.class_width * class_)
        merit += np.log(candidates.information)
        return merit
