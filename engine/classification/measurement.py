"""A cohort's scores joined to their errors, which gives its latent distributions and its reliability."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.classification.converted import converted_errors
from engine.classification.estimates import ConvertedErrors, CurveErrors, EstimateErrors, PatternErrors, PosteriorErrors
from engine.classification.indices import level_chances
from engine.classification.latent import Latent, fit, grid
from engine.classification.lee import SummedErrors
from engine.classification.posteriors import MOST_SHRUNK, ScoreLikelihoods
from engine.classification.rudner import NormalErrors
from engine.classification.short_forms import ShortFormErrors
from engine.classification.theta_scores import ThetaScores
from engine.errors import InputError
from engine.irt.estimation import Estimator
from engine.irt.items import ItemSet
from engine.irt.metrics import THETA, ScoreMetric
from engine.stats.marginal_reliability import from_observed_variance, from_shrunk_variance
from engine.stats.reliability import retest_reliability

_QUANTILE_BINS = 40
_EVEN_BINS = 25
_TAIL = 0.003
# Students' own SEs are sorted into classes, this far apart in the logarithm of their ratio to the typical SE.
_RATIO_STEP = 0.15
_RATIO_CLASSES = 5
_INFORMATIVE_SE = 1.5  # SDs of everyone's scores
_INFORMATIVE_CURVE_SE = 1.0  # the same without the items, when the errors are less well known
# Approximate chances of scores are good to about 0.01, which this many students measure. More would fit that error.
_MOST_STUDENTS = 2000
_SAME_FORM = 0.12  # how far a file's SEs may be from a form's, as the mean logarithm of their ratio
_MOST_ALIKE = 0.8  # the share of students whose own SEs must be that close
_ROUNDING_SLACK = 0.03  # of an SE, since the score at which it is taken was rounded too
# The SE of a lowest or highest score has no limit, and a few such would swamp the mean of all the others.
_LARGEST_SE = 2.0  # SDs of everyone's scores


class Ratios(NamedTuple):
    """Classes of students by how their SE compares with the SE that is typical of their score.

    `ratio` is each class's, `shares` is each group's share in each class, shaped (classes, groups), and `of_row` is
    each row's class.
    """

    ratio: Floats
    shares: Floats
    of_row: Ints


@dataclass(frozen=True)
class MeasurementModel:
    """A cohort's scores together with how they were measured.

    The errors come from `source`: a form's summed score, the students' own SEs, or a curve of SEs. `prior` is the mean
    and SD, on theta, towards which Bayesian scores were shrunk. `form` is given if the scores may be the `estimator`'s,
    from response patterns on that form. With `fine_curve`, a small file's typical SE follows the scale more closely.
    With `short_form`, pattern scores have the slower `ShortFormErrors`.
    """

    theta_scores: ThetaScores
    source: NormalErrors | Literal["summed", "own"]
    prior: tuple[float, float] | None
    form: ItemSet | None = None
    estimator: Estimator = "MLE"
    fine_curve: bool = False
    short_form: bool = False

    @property
    def _se_curve(self) -> Floats:
        """The scores along the scale and the SEs typical of them, shaped (2, points)."""
        cohort = self.theta_scores.cohort
        return np.array(cohort.fine_se_curve if self.fine_curve else cohort.se_curve).T

    @cached_property
    def errors(self) -> NormalErrors | SummedErrors:
        """The errors as `source` states them. Unless the scores are summed, they are normal."""
        score_metric = self.theta_scores.score_metric
        if self.source == "summed":
            return SummedErrors(score_metric, self.theta_scores.limits)
        if isinstance(self.source, NormalErrors):
            return NormalErrors(self.source.score_metric, self.source.source, self.prior_on(self.source.score_metric))
        scores, errors = self._se_curve
        if (prior := self.prior_on(score_metric)) and np.median(errors) >= prior[1]:
            raise InputError("The SEs are larger than the prior's SD, so these cannot be its Bayesian scores.")
        points = tuple(zip(scores.tolist(), self._unshrunk(errors).tolist(), strict=True))
        return NormalErrors(score_metric, points, prior)

    def prior_on(self, score_metric: ScoreMetric) -> tuple[float, float] | None:
        """Give the prior's mean and SD in another metric, or None if the scores were not shrunk."""
        if self.prior is None:
            return None
        mean, above = score_metric.score(np.cumsum(self.prior)).tolist()
        return mean, above - mean

    def _unshrunk(self, se: Floats) -> Floats:
        """Turn posterior SDs into the SEs of the likelihood alone. Unshrunk scores keep their SEs."""
        if not (prior := self.prior_on(self.theta_scores.score_metric)):
            return se
        return se / np.sqrt(1 - np.minimum(se / prior[1], MOST_SHRUNK) ** 2)

    @cached_property
    def ratios(self) -> Ratios:
        """The students' classes of SE. Students with one score can differ in SE, as they do on an adaptive test."""
        cohort = self.theta_scores.cohort
        if self.source != "own":
            return Ratios(np.ones(1), np.ones((1, len(cohort.groups.names))), np.zeros(1, np.intp))
        typical_se = np.interp(cohort.scores, *self._se_curve)[cohort.index]
        ratio = self._unshrunk(cohort.se) / self._unshrunk(typical_se)
        step = np.round(np.log(ratio) / _RATIO_STEP).clip(-_RATIO_CLASSES, _RATIO_CLASSES).astype(np.intp)
        index = (np.cumsum(np.bincount(step + _RATIO_CLASSES) > 0) - 1)[step + _RATIO_CLASSES]
        typical = np.exp(np.bincount(index, np.log(ratio)) / np.bincount(index))
        return Ratios(typical, cohort.groups.shares(index, len(typical)).toarray(), index)

    @cached_property
    def marginal_reliability(self) -> Floats:
        """Each group's reliability as vendors publish it, from the variance of its scores and their mean squared SE."""
        theta_scores, cohort, errors = self.theta_scores, self.theta_scores.cohort, self.errors
        scores = theta_scores.scores_in(errors.score_metric)
        centred = scores - scores[len(scores) // 2]
        count = cohort.groups.counts
        variance = (cohort.weights.T @ centred**2 - (cohort.weights.T @ centred) ** 2) * count / (count - 1).clip(1)
        largest = _LARGEST_SE**2 * variance[0]
        if self.source == "own":
            error = cohort.groups.mean(np.minimum(cohort.se**2, largest))
        else:
            squared = (errors.se(theta_scores.theta) if isinstance(errors, SummedErrors) else errors.se_at(scores)) ** 2
            if isinstance(errors, NormalErrors) and errors.prior:
                squared = 1 / (1 / squared + errors.prior[1] ** -2)
            error = cohort.weights.T @ np.minimum(squared, largest)
        return from_shrunk_variance(variance, error) if self.prior else from_observed_variance(variance, error)

    @cached_property
    def reliability(self) -> Floats:
        """Each group's correlation between two sittings, in the metric of its scores."""
        theta, errors, limits = grid(self.theta_scores.limits), self.as_scored, self.theta_scores.score_limits
        weights = self.latent.weights(theta)
        if isinstance(errors, SummedErrors):
            return retest_reliability(*errors.moments_of(errors.score_metric.by_raw, theta), weights)
        if isinstance(errors, EstimateErrors):
            return retest_reliability(*errors.score_moments(theta, limits), weights)
        low, high = errors.score_metric.score(np.array(limits)).tolist()
        mean, variance = np.hstack([errors.score_moments(theta, (low, high), ratio) for ratio in self.ratios.ratio])
        return retest_reliability(mean, variance, np.vstack([weights * share for share in self.ratios.shares]))

    @cached_property
    def as_scored(self) -> NormalErrors | SummedErrors | EstimateErrors:
        """The best account of the errors, from how the scores were made."""
        if self._on_form:
            return self._on_form
        if self._likelihoods:
            assert isinstance(self.errors, NormalErrors)
            theta = grid(self.theta_scores.limits)
            thresholds, reached = self._likelihoods.chances(self.latent.weights(theta)[:, 0])
            return PosteriorErrors(thresholds, theta, reached, self.errors)
        return self._without_form

    @cached_property
    def _without_form(self) -> NormalErrors | SummedErrors:
        """The errors of scores that are not known to come from a form's response patterns."""
        if self.source == "own" and not self.prior:
            assert isinstance(self.errors, NormalErrors)
            return CurveErrors(self.errors.score_metric, self.errors.source)
        return self.errors

    @cached_property
    def latent(self) -> Latent:
        """Each group's distribution of true ability."""
        if len(self.theta_scores.cohort.scores) < 3:
            raise InputError("There are too few different scores to fit a latent distribution.")
        if self._on_form is None and self._likelihoods:
            return self._fit(self._likelihoods.kernel, self._likelihoods.cell_of_row, _MOST_STUDENTS)
        errors = self._on_form or self._without_form
        if isinstance(errors, NormalErrors):
            kernels, bins = zip(*(self._binned(errors, ratio) for ratio in self.ratios.ratio), strict=True)
            return self._fit(np.vstack(kernels), bins[0] + len(kernels[0]) * self.ratios.of_row)
        return self._fit(*self._binned(errors), _MOST_STUDENTS if isinstance(errors, PatternErrors) else np.inf)

    @cached_property
    def _on_form(self) -> ConvertedErrors | PatternErrors | None:
        """The errors of the estimator on the form, if that is where the scores are from."""
        if not (self.form and self.is_from(self.form)):
            return None
        converted = converted_errors(self.theta_scores, self.form, self.estimator, self.prior)
        if self.short_form and not converted:
            return ShortFormErrors(self.form, self.estimator, self.prior, self.theta_scores.limits)
        return converted or PatternErrors(self.form, self.estimator, self.prior)

    @cached_property
    def _likelihoods(self) -> ScoreLikelihoods | None:
        """The students' likelihoods, if their scores are Bayesian and come with posterior SDs."""
        if self.prior is None or self.source != "own":
            return None
        assert isinstance(self.errors, NormalErrors)
        return ScoreLikelihoods(self.theta_scores, self.errors, self.ratios.of_row)

    def chance_below(self, cut: float) -> Floats:
        """Compute, for each row, the chance that a student with its score is truly below a cut on theta."""
        theta = grid(self.theta_scores.limits)
        kernel, bin_of_row = self._binned(self.as_scored)
        joint = kernel.clip(1e-12) * self.latent.weights(theta)[:, 0]
        below = ((cut - theta) / (theta[1] - theta[0]) + 0.5).clip(0, 1)  # the part of each point's cell
        return (joint @ below / joint.sum(axis=1))[bin_of_row]

    def is_from(self, form: ItemSet) -> bool:
        """Whether the students took `form`: their own SEs, if they have any, are its SEs and not an adaptive test's."""
        if self.theta_scores.score_metric.summed:
            return self.theta_scores.score_metric.summed is form
        if self.source != "own" or self.form is not form:
            return self.form is form
        assert isinstance(self.errors, NormalErrors)
        theta = self.theta_scores.theta[self.theta_scores.cohort.place_of(np.array([0.3, 0.5, 0.7, 0.9]))]
        score_metric, se = self.errors.score_metric, NormalErrors(THETA, form).se(theta)
        alike = self.errors.se(theta) / (score_metric.score(theta + se) - score_metric.score(theta))
        return bool(np.abs(np.log(alike)).mean() < _SAME_FORM)

    def has_ses_of(self, form: ItemSet) -> bool:
        """Whether most students' own SEs are those of `form` at their scores, allowing for rounding to whole numbers.

        Unlike `is_from`, this needs no curve of typical SEs, which few students or a coarse scale give only roughly.
        """
        theta_scores, cohort = self.theta_scores, self.theta_scores.cohort
        assert cohort.students.se is not None
        # SEs at the ends of the scale are often capped, or set by policy.
        low, high = cohort.place_of(np.array([0.2, 0.95]))
        rows = (cohort.index >= low) & (cohort.index <= high) & ~np.isnan(cohort.students.se)
        if not rows.any():
            return False
        theta = theta_scores.theta[cohort.index[rows]]
        grid_theta = np.linspace(theta.min(), theta.max(), _EVEN_BINS)
        se = NormalErrors(THETA, form).se(grid_theta)
        if self.prior:
            se = (se**-2 + self.prior[1] ** -2) ** -0.5
        score = theta_scores.score_metric.score
        expected = np.interp(theta, grid_theta, score(grid_theta + se) - score(grid_theta))
        allowed = _SAME_FORM * expected
        if cohort.has_rounded_ses:
            allowed = np.maximum(allowed, 0.5 + _ROUNDING_SLACK * expected)
        alike = np.abs(cohort.students.se[rows] - expected) <= allowed
        freq = cohort.students.freq
        return bool(np.average(alike, weights=None if freq is None else freq[rows]) >= _MOST_ALIKE)

    def _fit(self, kernel: Floats, bin_of_row: Ints, most_students: float = np.inf) -> Latent:
        """Fit the latent distributions, with each group counted as no more than `most_students`."""
        cohort, (mean, sd) = self.theta_scores.cohort, self.theta_scores.moments
        counts = cohort.groups.shares(bin_of_row, len(kernel)).toarray() * cohort.groups.counts.clip(max=most_students)
        return fit(self.theta_scores.limits, kernel, counts, mean, sd)

    def _binned(self, errors: NormalErrors | SummedErrors | EstimateErrors, ratio: float = 1.0) -> tuple[Floats, Ints]:
        """Give P(bin of scores | theta), shaped (bins, grid), and each row's bin."""
        theta_scores, cohort = self.theta_scores, self.theta_scores.cohort
        theta, firsts = grid(theta_scores.limits), self._bins
        edges = errors.score_metric.score((theta_scores.theta[firsts - 1] + theta_scores.theta[firsts]) / 2)
        if errors.score_metric == theta_scores.score_metric:
            edges = (cohort.scores[firsts - 1] + cohort.scores[firsts]) / 2
        if isinstance(errors, ConvertedErrors):  # a bin that no raw score converts to joins its neighbour
            distinct = np.diff(np.searchsorted(errors.by_raw, edges), append=len(errors.by_raw)) > 0
            firsts, edges = firsts[distinct], edges[distinct]
        elif isinstance(errors, PatternErrors | CurveErrors):
            informative = self._informative(errors, edges)
            firsts, edges = firsts[informative], edges[informative]
        if isinstance(errors, NormalErrors):
            # An SE finer than the grid would let abilities fall between its points.
            reached = errors.reaching(
                edges, theta, ratio, 0.6 * float(np.median(np.diff(errors.score_metric.score(theta))))
            )
        else:
            reached = errors.reaching(edges, theta)
        bins = np.searchsorted(firsts, np.arange(len(cohort.scores)), side="right")
        return level_chances(reached).T, bins[cohort.index]

    def _informative(self, errors: PatternErrors | CurveErrors, edges: Floats) -> Bools:
        """Mark the edges of bins, which are in the errors' metric, at which the test measures well enough to be used.

        Where it says little, a few items decide the estimate and its distribution is only roughly known. A fit to such
        bins would take the students who guessed their way to the lowest score for a cluster far below everyone else.
        """
        spread = self.theta_scores.spread
        if isinstance(errors, PatternErrors):
            se, widest = errors.se(edges), _INFORMATIVE_SE * spread
        else:
            one_sd = np.mean(self.theta_scores.limits) + spread * np.array([-0.5, 0.5])
            se, widest = errors.se_at(edges), _INFORMATIVE_CURVE_SE * np.ptp(errors.score_metric.score(one_sd))
        return se <= max(widest, 2 * se.min())

    @cached_property
    def _bins(self) -> Ints:
        """The place of the first score in each bin after the lowest.

        The end bins are open and take in the lowest and highest scores, whose values are a matter of policy.
        """
        cohort, theta = self.theta_scores.cohort, self.theta_scores.theta
        places = cohort.place_of(np.linspace(_TAIL, 1 - _TAIL, _QUANTILE_BINS))
        even = np.searchsorted(theta, np.linspace(theta[places[0]], theta[places[-1]], _EVEN_BINS))
        margin = 2 if len(theta) > 12 and self.source != "summed" else 1
        return np.unique(np.concatenate([places, even]).clip(margin, len(theta) - margin))
