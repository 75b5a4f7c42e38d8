"""The classification accuracy of a form that nobody has taken yet, and the goal of making it as high as possible."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.analyses.design.population import fitted_population, uses_raw_scores
from engine.arrays import Floats, Ints
from engine.assembly.forms.goals import SwapModel
from engine.classification.converted import is_rasch
from engine.classification.cuts import PlacedCuts
from engine.classification.estimates import PatternErrors
from engine.classification.indices import JointTables, joint_tables, level_chances
from engine.irt.estimation import Estimator
from engine.irt.items import ItemSet
from engine.irt.metrics import THETA
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale
from engine.irt.summed import score_distribution
from engine.model.parts import require_cuts_in
from engine.model.students import cuts_of
from engine.model.test import TestData
from engine.stats.quadrature import gauss_legendre

_REACH = 5.5  # SDs of the population
_NEAR_CUT = 0.6  # likewise


class AccuracyGoal:
    """The goal of classifying the test's population as accurately as possible. The miss is the share misclassified.

    Forms of these `items` are scored as the default classification would score them: by raw score, with Lee's (2010)
    method, or by pattern. Raw cuts are on `raw_form`, and are carried to each new form through theta. Raises
    InputError if the test has no cuts or no population that fit.
    """

    trials = 5

    def __init__(self, test: TestData, items: ItemSet, raw_form: str | None) -> None:
        theta = cuts_of(test, raw_form).theta
        self.items, self.cuts = items, PlacedCuts(THETA, theta, theta, theta)
        self.population = population = fitted_population(test, items)
        require_cuts_in(population, theta)
        students = test.population if isinstance(test.population, StudentPopulation) else None
        self.scoring: Literal["summed"] | Estimator = "MLE"
        if uses_raw_scores(test) or isinstance(test.scale, TableScale) or is_rasch(items):
            self.scoring = "summed"
        elif students and students.estimator != "true":
            self.scoring = students.estimator
        self._prior = students.prior if students and students.shrunk else None

        # A tenth of the nodes that a classification uses, since the search measures thousands of forms.
        low, high = np.clip(population.within(_REACH), *population.limits)
        near = np.add.outer(theta, np.array([-_NEAR_CUT, 0, _NEAR_CUT]) * population.sd)
        self._theta, weight = gauss_legendre(np.union1d(np.linspace(low, high, 5), near.clip(low, high)))
        weight *= population.density(self._theta)
        self._weight, self._level = weight / weight.sum(), self.cuts.true_level(self._theta)

    def tables(self, form: Ints) -> JointTables:
        """Compute the form's accuracy and consistency tables."""
        observed = self._observed(form)
        return joint_tables(self._level, self._weight[:, None], observed.__getitem__, observed.shape[1])[0]

    def miss(self, form: Ints) -> float:
        """Compute the share of students whom the form puts in a wrong level."""
        return float(1 - self._weight @ self._observed(form)[np.arange(len(self._level)), self._level])

    def model(self, form: Ints) -> SwapModel:
        """Approximate the miss of nearby forms, from the slope of an Edgeworth expansion in the items' cumulants.

        A student reaches a cut when a sum over the items is positive. For a raw score, that sum includes the distance
        by which the raw cut is rounded, which jumps as items change. It is modelled apart, to the second order.
        """
        cut, _, signed = self._crossings
        mean, variance, third = self._cumulants[form].sum(axis=0, dtype=float).reshape(3, -1)
        at_cuts = self._expected_at_cuts[form].sum(axis=0)
        rounding = _rounding(at_cuts) if self.scoring == "summed" else np.zeros(len(at_cuts))
        sd = np.sqrt(variance + 1e-12)
        z, skew = (mean + rounding[cut]) / sd, (third / sd**3).clip(-2, 2) / 6
        density = signed * np.exp(-0.5 * z**2) / np.sqrt(2 * np.pi)
        by_z, by_skew = density * (1 + skew * z * (3 - z**2)), density * (z**2 - 1)
        slopes = np.concatenate([by_z / sd, -(by_z * z + 3 * by_skew * skew) / (2 * sd**2), by_skew / (6 * sd**3)])
        gain, now = (self._cumulants @ slopes.astype(np.float32)).astype(float)[:, None], self.miss(form)
        if self.scoring != "summed":
            return SwapModel(gain, lambda changes: now - changes[:, 0])
        first, second = (np.bincount(cut, each, len(at_cuts)) for each in (by_z / sd, -density * z / sd**2))

        def miss(changes: Floats) -> Floats:
            moved = _rounding(at_cuts + changes[:, 1:]) - rounding
            return np.asarray(now - changes[:, 0] - moved @ first - moved**2 @ second / 2)

        return SwapModel(np.hstack([gain, self._expected_at_cuts]), miss)

    def _observed(self, form: Ints) -> Floats:
        """Compute the chance of each observed level, shaped (nodes, levels)."""
        items = self.items.subset(form)
        if self.scoring != "summed":
            return PatternErrors(items, self.scoring, self._prior).observed(self.cuts, self._theta)
        reaches = np.arange(items.perfect_score + 1) >= self.cuts.raw_on(items)[:, None]
        return level_chances(reaches @ score_distribution(items, self._theta)).clip(0)

    @cached_property
    def _crossings(self) -> tuple[Ints, Ints, Floats]:
        """Each cut with each node in a level beside it, and what reaching that cut there adds to the accuracy."""
        above = self._level - np.arange(len(self.cuts.theta))[:, None]
        cut, node = np.nonzero((above == 0) | (above == 1))
        return cut, node, (2 * above[cut, node] - 1) * self._weight[node]

    @cached_property
    def _expected_at_cuts(self) -> Floats:
        return self.items.weight[:, None] * self.items.expected_score(self.cuts.theta)

    @cached_property
    def _cumulants(self) -> NDArray[np.float32]:
        """The mean, variance and third cumulant of each item's term at the crossings, shaped (items, 3 crossings)."""
        items, (cut, node, _) = self.items, self._crossings
        if self.scoring == "summed":
            terms = np.outer(items.weight, np.arange(items.categories))[:, :, None] - self._expected_at_cuts[:, None]
        else:
            terms = items.score(self.cuts.theta)
        cumulants = np.empty((len(items), 3, len(cut)), np.float32)
        for k in range(len(self.cuts.theta)):
            chance = items.probability(self._theta[node[cut == k]])
            first, second, third = (np.einsum("ic,icn->in", terms[:, :, k] ** power, chance) for power in (1, 2, 3))
            variance = second - first**2
            cumulants[:, :, cut == k] = np.stack([first, variance, third - first * (second + 2 * variance)], axis=1)
        return cumulants.reshape(len(items), -1)


def _rounding(expected: Floats) -> Floats:
    """Give how far each true raw cut lies above the midpoint between the last failing and first passing score."""
    return np.asarray(expected - np.ceil(expected) + 0.5)
