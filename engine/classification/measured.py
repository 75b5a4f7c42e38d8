"""A cohort together with how its scores were measured: its reliability, and its latent distributions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from engine.classification.indices import level_chances
from engine.classification.latent import Latent, fit, grid
from engine.classification.lee import SummedErrors
from engine.classification.located import Located
from engine.classification.rudner import NormalErrors, PatternErrors
from engine.classification.rulers import THETA, Ruler
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.irt.models import Floats, Ints

_QUANTILE_BINS = 40
_EVEN_BINS = 25
_TAIL = 0.003
# Students' own SEs are sorted into classes, this far apart in the logarithm of their ratio to the typical SE.
_RATIO_STEP = 0.15
_RATIO_CLASSES = 5
_MOST_SHRUNK = 0.95
_CLEARLY = 5.0  # in log-likelihood
# The SE of a lowest or highest score has no limit, and a few such would swamp the mean of all the others.
_LARGEST_SE = 2.0  # SDs of everyone's scores


class Ratios(NamedTuple):
    """Classes of SE: each one's ratio to the curve, each group's share in it (classes, groups), and each row's."""

    ratio: Floats
    shares: Floats
    of_row: Ints


@dataclass(frozen=True)
class Measured:
    """Scores with errors from `source`: a form's summed score, the students' own SEs, or an SE curve.

    `prior` is the mean and SD, on theta, towards which the scores were shrunk. `form` is given if they may be the
    `estimator`'s, from response patterns on it.
    """

    located: Located
    source: NormalErrors | Literal["summed", "own"]
    prior: tuple[float, float] | None
    form: ItemSet | None = None
    estimator: str = "MLE"

    @cached_property
    def errors(self) -> NormalErrors | SummedErrors:
        ruler = self.located.ruler
        if self.source == "summed":
            return SummedErrors(ruler, self.located.limits)
        if isinstance(self.source, NormalErrors):
            return NormalErrors(self.source.ruler, self.source.source, self.prior_on(self.source.ruler))
        scores, errors = np.array(self.located.cohort.se_curve).T
        if (prior := self.prior_on(ruler)) and np.median(errors) >= prior[1]:
            raise InputError("The SEs are larger than the prior's SD, so these cannot be its Bayesian scores.")
        points = tuple(zip(scores.tolist(), self._unshrunk(errors).tolist(), strict=True))
        return NormalErrors(ruler, points, prior)

    def prior_on(self, ruler: Ruler) -> tuple[float, float] | None:
        if self.prior is None:
            return None
        mean, above = ruler.score(np.cumsum(self.prior)).tolist()
        return mean, above - mean

    def _unshrunk(self, se: Floats) -> Floats:
        """The SE of the likelihood alone, where `se` is a posterior SD."""
        if not (prior := self.prior_on(self.located.ruler)):
            return se
        return se / np.sqrt(1 - np.minimum(se / prior[1], _MOST_SHRUNK) ** 2)

    @cached_property
    def ratios(self) -> Ratios:
        """Students with one score can differ in SE, as they do on an adaptive test."""
        cohort = self.located.cohort
        if self.source != "own":
            return Ratios(np.ones(1), np.ones((1, len(cohort.groups.names))), np.zeros(1, np.intp))
        ratio = self._unshrunk(cohort.se) / self._unshrunk(cohort.typical_se)
        step = np.round(np.log(ratio) / _RATIO_STEP).clip(-_RATIO_CLASSES, _RATIO_CLASSES).astype(np.intp)
        index = (np.cumsum(np.bincount(step + _RATIO_CLASSES) > 0) - 1)[step + _RATIO_CLASSES]
        typical = np.exp(np.bincount(index, np.log(ratio)) / np.bincount(index))
        return Ratios(typical, cohort.groups.shares(index, len(typical)).toarray(), index)

    @cached_property
    def reliability(self) -> Floats:
        """Each group's marginal reliability, from the variance of its scores and their mean squared SE."""
        located, cohort, errors = self.located, self.located.cohort, self.errors
        scores = cohort.scores if errors.ruler == located.ruler else errors.ruler.score(located.theta)
        centred = scores - scores[len(scores) // 2]
        count = cohort.groups.counts
        variance = (cohort.weights.T @ centred**2 - (cohort.weights.T @ centred) ** 2) * count / (count - 1).clip(1)
        largest = _LARGEST_SE**2 * variance[0]
        if self.source == "own":
            error = cohort.groups.mean(np.minimum(cohort.se**2, largest))
        else:
            squared = (errors.se(located.theta) if isinstance(errors, SummedErrors) else errors.se_at(scores)) ** 2
            if isinstance(errors, NormalErrors) and errors.prior:
                squared = 1 / (1 / squared + errors.prior[1] ** -2)
            error = cohort.weights.T @ np.minimum(squared, largest)
        with np.errstate(all="ignore"):
            reliability = variance / (variance + error) if self.prior else 1 - error / variance
        return np.where(reliability > 0, reliability, np.nan)

    @cached_property
    def latent(self) -> Latent:
        """Pattern scores on a known form have their estimator's errors, unless normal ones clearly fit them better."""
        located, cohort = self.located, self.located.cohort
        if len(cohort.scores) < 3:
            raise InputError("There are too few different scores to fit a latent distribution.")
        mean, sd = located.moments

        def fitted(kernel: Floats, index: Ints, groups: slice) -> Latent:
            counts = cohort.groups.shares(index, len(kernel)).toarray() * cohort.groups.counts
            return fit(located.limits, kernel, counts[:, groups], mean[groups], sd[groups])

        theta, firsts = grid(located.limits), self._bins()
        bins = np.searchsorted(firsts, np.arange(len(cohort.scores)), side="right")[cohort.index]
        on_theta = (located.theta[firsts - 1] + located.theta[firsts]) / 2
        edges = (cohort.scores[firsts - 1] + cohort.scores[firsts]) / 2
        errors, everyone, each = self.errors, slice(1), slice(None)
        if isinstance(errors, SummedErrors):
            return fitted(level_chances(errors.reaching(edges, theta)).T, bins, each)
        edges = edges if errors.ruler == located.ruler else errors.ruler.score(on_theta)
        # An SE finer than the grid would let abilities fall between its points.
        least = 0.6 * float(np.median(np.diff(errors.ruler.score(theta))))
        if patterns := self.patterns:
            exact = level_chances(patterns.reaching(on_theta, theta)).T
            normal = level_chances(errors.reaching(edges, theta, 1, least)).T
            if (
                self.prior
                or fitted(normal, bins, everyone).heights[0] < fitted(exact, bins, everyone).heights[0] + _CLEARLY
            ):
                return fitted(exact, bins, each)
        kernel = np.hstack([level_chances(errors.reaching(edges, theta, each, least)) for each in self.ratios.ratio]).T
        return fitted(kernel, bins + (len(firsts) + 1) * self.ratios.of_row, each)

    @cached_property
    def patterns(self) -> PatternErrors | None:
        """The errors of the estimator on the form, if that is where the scores are from."""
        if not (self.form and self._taken(self.form)):
            return None
        return PatternErrors(THETA, self.form, self.prior, self.estimator)

    def _taken(self, form: ItemSet) -> bool:
        """Whether the students' own SEs, if they have any, are those of `form`, and not an adaptive test's."""
        if self.source != "own":
            return True
        assert isinstance(self.errors, NormalErrors)
        theta = self.located.theta[self.located.cohort.place_of(np.array([0.3, 0.5, 0.7, 0.9]))]
        ruler, se = self.errors.ruler, NormalErrors(THETA, form).se(theta)
        alike = self.errors.se(theta) / (ruler.score(theta + se) - ruler.score(theta))
        ratio, shares, _ = self.ratios
        return bool(
            np.abs(np.log(alike)).max() < _RATIO_STEP and shares[:, 0] @ np.abs(np.log(ratio)) < _RATIO_STEP / 2
        )

    def _bins(self) -> Ints:
        """The place of the first score in each bin after the lowest.

        The end bins are open and take in the lowest and highest scores, whose values are a matter of policy.
        """
        cohort, theta = self.located.cohort, self.located.theta
        places = cohort.place_of(np.linspace(_TAIL, 1 - _TAIL, _QUANTILE_BINS))
        even = np.searchsorted(theta, np.linspace(theta[places[0]], theta[places[-1]], _EVEN_BINS))
        margin = 2 if len(theta) > 12 and self.source != "summed" else 1
        return np.unique(np.concatenate([places, even]).clip(margin, len(theta) - margin))
