"""One test's true scores and errors, as its classification has them, cell by cell.

Students are put in order of true ability, and known by the normal deviate z of their rank. That order is cut into cells
that are narrow enough for everyone in a cell to have the same chance of each observed score.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtri

from engine.analyses.classification.method_beta import OnScores
from engine.analyses.classification.method_guo import OnResponses
from engine.analyses.classification.method_irt import OnNormal, OnStudents
from engine.analyses.classification.methods import Method
from engine.arrays import Floats
from engine.classification.cuts import PlacedCuts
from engine.classification.estimates import ConvertedErrors
from engine.classification.groups import ALL
from engine.classification.indices import level_chances
from engine.classification.lee import SummedErrors
from engine.classification.rudner import NormalErrors
from engine.irt.items import ItemSet
from engine.irt.metrics import ScoreMetric
from engine.irt.scales import round_half_up
from engine.model.students import cuts_of, theta_scores_of
from engine.model.test import TestData

_CELLS = 240
_SCORES = 400  # into which a continuous observed score is cut
_REACH = 6.0  # SDs of true ability, within which observed scores are taken to lie


class ScoreChances(NamedTuple):
    """Ascending observed `scores`, shaped (scores,), and each cell's chance of each, shaped (cells, scores).

    If they are `listed`, they are the only scores that are reported. Otherwise each stands for those around it.
    """

    scores: Floats
    chances: Floats
    listed: bool = False


@dataclass(frozen=True)
class Marginal:
    """A test's cells. Scores are in the metric of its cuts, and are whole numbers where they are reported so.

    `shares` is the share of students in each cell. `true_score` gives the true score at each z. `reaching` is each
    cell's chance of an observed score at or above each cut, shaped (cells, cuts), and `true_cuts` are the cuts on z.
    `observed` computes the distribution of observed scores, with one starting at the given score if it can.
    """

    shares: Floats
    true_score: Callable[[Floats], Floats]
    reaching: Floats
    true_cuts: Floats
    observed: Callable[[float | None], ScoreChances]

    @property
    def edges(self) -> Floats:
        """The z at which each cell but the first starts."""
        return _deviates(self.shares.cumsum()[:-1])


def marginal_of(test: TestData, method: Method) -> Marginal:
    """Describe all students under a test's classification method."""
    true_levels = method.tables()[ALL].accuracy.sum(axis=1)
    true_cuts = _deviates(true_levels.cumsum()[:-1] / true_levels.sum())
    if isinstance(method, OnScores):
        return _beta_binomial(test, method, true_cuts)
    if isinstance(method, OnResponses):
        return _likelihoods(method, true_cuts)
    assert isinstance(method, OnNormal | OnStudents)
    return _irt(method, true_cuts)


def _irt(method: OnNormal | OnStudents, true_cuts: Floats) -> Marginal:
    cuts, errors, metric = method.cuts, method.errors, method.cuts.score_metric
    mixture = [(1.0, 1.0)]
    if isinstance(method, OnStudents) and not method.latent:
        scores = method.theta_scores.theta
        own = method.cohort.everyone
        cell = np.searchsorted(_edges(method.theta_scores.limits, cuts.theta), scores, side="right")
        filled = np.unique(cell, return_inverse=True)[1]
        shares = np.bincount(filled, own).astype(float)
        theta = np.bincount(filled, own * scores) / shares
    else:
        edges = _edges(method.range if isinstance(method, OnNormal) else method.theta_scores.limits, cuts.theta)
        theta, width = (edges[:-1] + edges[1:]) / 2, np.diff(edges)
        if isinstance(method, OnNormal):
            shares = method.population.density(theta) * width
        else:
            shares = method.measurement.latent.weights(theta, width)[:, 0]
            if method.se == "file" and isinstance(errors, NormalErrors):
                mixture = list(
                    zip(method.measurement.ratios.ratio, method.measurement.ratios.shares[:, 0], strict=True)
                )

    def levels(placed: PlacedCuts) -> Floats:
        if isinstance(errors, NormalErrors):
            return np.sum([share * errors.observed(placed, theta, ratio) for ratio, share in mixture], axis=0)
        return errors.observed(placed, theta)

    def observed(start: float | None) -> ScoreChances:
        if isinstance(errors, ConvertedErrors):
            return ScoreChances(_reported(metric, errors.by_raw), _raw_score_chances(errors.raw, theta))
        if isinstance(errors, SummedErrors) and (form := errors.score_metric.summed):
            return ScoreChances(
                _scores_by_raw(metric, form), _raw_score_chances(errors, theta), listed=metric.summed is form
            )
        span = metric.score(method.middle + _REACH * method.sd * np.array([-1, 1]))
        scores, between = _lattice(metric, span, start, whole=_is_whole(method.cuts))
        return ScoreChances(scores, levels(PlacedCuts(metric, scores[1:], _finite(metric, between), between)))

    stepwise = isinstance(method, OnStudents) and not method.latent
    true_score = _true_scores(shares, metric.score(theta), metric, _is_whole(cuts), stepwise=stepwise)
    return Marginal(shares / shares.sum(), true_score, _reaching(levels(cuts)), true_cuts, observed)


def _beta_binomial(test: TestData, method: OnScores, true_cuts: Floats) -> Marginal:
    model, width = method.models[ALL], method.high - method.low
    cuts = (method.cuts - method.low) / width
    edges = _edges((model.low, model.high), cuts)
    shares = np.diff(betainc(model.alpha, model.beta, ((edges - model.low) / (model.high - model.low)).clip(0, 1)))
    true, metric, own = (edges[:-1] + edges[1:]) / 2, ScoreMetric(test.cuts.metric), None
    if method.metric != test.cuts.metric:
        metric = cuts_of(test, method.analysis.form, summed=True).score_metric
        behind = method.behind and ScoreMetric("raw", method.behind.form)
        own = behind or theta_scores_of(test, method.population, method.analysis.form).score_metric

    def converted(proportions: Floats) -> Floats:
        scores = method.low + width * proportions
        return metric.score(own.theta_of(scores)) if own else scores

    whole = test.cuts.metric == "scale" and (bool(metric.scale) or method.population.students.whole)

    def observed(_: float | None) -> ScoreChances:
        possible = np.arange(model.trials + 1) / model.trials
        chances = model.observed(possible[1:], true).clip(0)
        return ScoreChances(_rounded(metric, converted(possible), whole), chances)

    reaching = _reaching(model.observed(cuts, true))
    return Marginal(shares, _true_scores(shares, converted(true), metric, whole), reaching, true_cuts, observed)


def _likelihoods(method: OnResponses, true_cuts: Floats) -> Marginal:
    """Cross the students' likelihoods, which are their true abilities under Guo's method, with their scores."""
    metric, bounds = method.cuts.score_metric, method.patterns.bounds
    edges = _edges(bounds, method.cuts.theta)
    shares = method.joint(edges[1:-1], np.empty(0))[:, 0]

    def chances(observed_cuts: Floats) -> Floats:
        return method.joint(edges[1:-1], observed_cuts) / np.maximum(shares, 1e-300)[:, None]

    def observed(start: float | None) -> ScoreChances:
        if method.by_raw:
            return ScoreChances(metric.by_raw, chances(np.arange(1.0, len(metric.by_raw))), listed=True)
        scores, between = _lattice(metric, metric.score(np.array(bounds)), start, whole=bool(metric.scale))
        return ScoreChances(scores, chances(metric.theta_reaching(between)))

    true_score = _true_scores(shares, metric.score((edges[:-1] + edges[1:]) / 2), metric, bool(metric.scale))
    return Marginal(shares, true_score, _reaching(chances(method.observed_cuts)), true_cuts, observed)


def _edges(limits: tuple[float, float], cuts: Floats) -> Floats:
    """Cut a range of true ability into cells, of which none straddles a cut."""
    return np.union1d(np.linspace(*limits, _CELLS + 1), cuts.clip(*limits))


def _deviates(shares: Floats) -> Floats:
    return np.asarray(ndtri(shares.clip(0, 1)), dtype=float)


def _reaching(levels: Floats) -> Floats:
    return levels[:, :0:-1].cumsum(axis=1)[:, ::-1].clip(0, 1)


def _is_whole(cuts: PlacedCuts) -> bool:
    """Whether scores in the cuts' metric are reported as whole numbers, which puts each threshold under its cut."""
    return cuts.score_metric.metric == "scale" and bool((cuts.threshold != cuts.values).any())


def _rounded(metric: ScoreMetric, scores: Floats, whole: bool) -> Floats:
    scores = round_half_up(scores) if whole else scores
    return scores.clip(metric.scale.lowest, metric.scale.highest) if metric.scale else scores


def _reported(metric: ScoreMetric, theta: Floats) -> Floats:
    return _rounded(metric, metric.score(theta), bool(metric.scale))


def _raw_score_chances(errors: SummedErrors, theta: Floats) -> Floats:
    """Compute the chance of each raw score, shaped (points, scores)."""
    return level_chances(errors.reaching(errors.score_metric.by_raw[1:], theta))


def _scores_by_raw(metric: ScoreMetric, form: ItemSet) -> Floats:
    """Give the score in `metric` of each raw score on a form."""
    if metric.summed is form:
        return metric.by_raw
    return _reported(metric, ScoreMetric("raw", form).theta_of(np.arange(form.perfect_score + 1.0)))


def _finite(metric: ScoreMetric, scores: Floats) -> Floats:
    """Give the theta that reaches each score, where those that every theta or none reaches are far out but finite."""
    theta = metric.theta_reaching(scores)
    inner = theta[np.isfinite(theta)]
    return theta.clip(inner[0] - np.ptp(inner), inner[-1] + np.ptp(inner))


def _lattice(metric: ScoreMetric, span: Floats, start: float | None, *, whole: bool) -> tuple[Floats, Floats]:
    """Cut a `span` of observed scores into classes, one of which opens at `start`.

    Returns each class's middle score, and the unrounded score at which each but the first opens.
    """
    low, high = _rounded(metric, span, whole).tolist()
    step = np.ceil((high - low) / _SCORES) if whole else (high - low) / _SCORES
    origin = low + step if start is None else np.ceil(start) if whole else start
    opening = origin + step * np.arange(np.floor((low - origin) / step) + 1, np.floor((high - origin) / step) + 1)
    middle = opening + (step - whole) / 2
    return np.append(min(low, middle[0] - step), middle).clip(low, high), opening - whole / 2


def _true_scores(
    shares: Floats, scores: Floats, metric: ScoreMetric, whole: bool, *, stepwise: bool = False
) -> Callable[[Floats], Floats]:
    """Make the true score at each z from those of the cells. A true score is rounded and limited as an observed one is.

    It rises evenly through a cell, unless the true scores are students' actual scores, which go `stepwise`.
    """
    below = shares.cumsum() / shares.sum()
    if stepwise:
        return lambda z: _rounded(metric, scores[np.searchsorted(_deviates(below[:-1]), z)], whole)
    middles = _deviates(below - shares / shares.sum() / 2).clip(-9, 9)
    return lambda z: _rounded(metric, np.interp(z, middles, scores), whole)
