"""Scoring the records again, finding how the vendor scored them, and comparing the two sets of scores."""

from dataclasses import replace
from itertools import product
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from engine.analyses.audit.given import GivenTests, in_batches
from engine.analyses.audit.settings import Audit, ScoreMetric
from engine.analyses.checks.agreement import rounding_of, ses_differ
from engine.arrays import Bools, Floats, Ints
from engine.cat.outcomes.subscores import CategoryScores, category_scores
from engine.cat.settings import NormalPrior
from engine.cat.study import Study
from engine.errors import InputError
from engine.irt.estimation import ESTIMATORS, Scorer, ScoringTables
from engine.irt.students import Students
from engine.progress import Progress

_ROWS_AT_ONCE = 4000
_TRIED_TESTS, _TRIED_EXTREMES = 300, 30
_USUAL_PRIOR, _USUAL_BOUNDS = NormalPrior(mean=0, sd=1), ((-4.0, 4.0), (-5.0, 5.0), (-6.0, 6.0))
# In SDs of the population: how far scores' quartiles may be from Cutline's, and how much further in the other metric.
_NEAR, _CLEARLY_FURTHER = 1.5, 0.5


def rescored(
    study: Study, answered: GivenTests, tests: Ints, progress: Progress, *, by_category: bool = False
) -> CategoryScores:
    """Score some tests by the study's estimator: as one category, or `by_category` and within the scale's limits.

    A test or category with no response has no score.
    """
    answered = answered.rows(np.isin(answered.test, tests)) if len(tests) < answered.tests else answered
    used = np.bincount(answered.item, minlength=len(study.items)) > 0
    items, own = study.items.subset(np.flatnonzero(used)), (used.cumsum() - 1).astype(np.int32)
    category, count, ends = np.zeros(len(items), np.intp), 1, study.bounds
    if by_category:
        index = {name: k for k, name in enumerate(study.categories)}
        category = np.array([index.get(name, -1) for name in study.category_of(items)])
        count, ends = len(index), reported_range(study)
    tables = ScoringTables(items, study.bounds, study.prior, int(answered.length.max()))
    size, parts = max(_ROWS_AT_ONCE // count, 1), []
    scorer = Scorer(tables, study.settings.estimators[0], size * count, map_se=study.settings.map_se)
    for batch in in_batches(tests, size):
        given, responses, length = answered.padded(batch)
        scores = category_scores(scorer, category, count, own[given], responses, length, ends)
        parts.append(scores._replace(test=batch[scores.test]))
        progress.advance(len(batch) / len(tests))
    return CategoryScores(*map(np.concatenate, zip(*parts, strict=True)))


def rows_of(scores: CategoryScores, rows: Bools | Ints) -> CategoryScores:
    """Copy some of the scores, given as a mask or as indices."""
    return CategoryScores._make(column[rows] for column in scores)


def reported_range(study: Study) -> tuple[float, float]:
    """Give the thetas between which both the estimates and the reported scores can vary."""
    low, high = np.clip(study.score_limits, *study.bounds)
    return float(low), float(high)


def on_theta(study: Study, metric: ScoreMetric, scores: Floats) -> Floats:
    """Convert scores to theta. Those beyond a conversion table's ends go to the bounds, and NaN stays NaN."""
    if metric == "theta":
        return scores
    if study.scale is None:
        raise InputError("Scores on the reporting scale need that scale. Enter it in Cut Scores.")
    if study.scale.form is None:
        return study.scale.theta_reaching(scores)
    distinct, index = np.unique(np.nan_to_num(scores), return_inverse=True)
    return np.where(np.isnan(scores), np.nan, study.scale.theta_reaching(distinct).clip(*study.bounds)[index])


def se_on_theta(study: Study, metric: ScoreMetric, scores: Floats, se: Floats) -> Floats:
    """Convert standard errors to theta, as half the distance between the scores one SE either side."""
    if metric == "theta":
        return se
    return (on_theta(study, metric, scores + se) - on_theta(study, metric, scores - se)) / 2


def metric_of(study: Study, values: Floats, theta: Floats, what: str, key: str) -> ScoreMetric:
    """Tell whether `values` are on theta or on the reporting scale, by their quartiles and those of Cutline's `theta`.

    Raises InputError unless that is plain. `what` names the values there, and `key` the setting that settles it.
    """
    metrics: list[ScoreMetric] = ["theta", "scale"] if study.scale else ["theta"]
    quarters, sd = (0.25, 0.5, 0.75), study.population.sd
    quartiles = {each: on_theta(study, each, np.nanquantile(values, quarters)) / sd for each in metrics}
    distance = {each: np.abs(own - np.quantile(theta, quarters) / sd).mean() for each, own in quartiles.items()}
    nearest, *others = sorted(metrics, key=distance.__getitem__)
    advice = f'Say what they are on, under Scoring or as "{key}" in a recipe.'
    if distance[nearest] > _NEAR:
        scale = f", on θ or on the reporting scale. {advice}" if others else " on θ. Enter their scale in Cut Scores."
        raise InputError(f"{what} are nowhere near those that follow from the responses{scale}")
    if others and np.allclose(quartiles["theta"], quartiles["scale"], rtol=0, atol=1e-9):  # the scale is theta, rounded
        return "scale" if rounding_of(values) >= 1 else "theta"
    if others and distance[others[0]] - distance[nearest] < _CLEARLY_FURTHER:
        raise InputError(f"{what} could be on θ or on the reporting scale. {advice}")
    return nearest


class Differences(NamedTuple):
    """Masks over some pairs of scores: those that were `compared`, and those whose `scores` or whose `ses` differ.

    `by` is the vendor's score minus Cutline's, on theta.
    """

    compared: Bools
    scores: Bools
    ses: Bools
    by: Floats


class Comparison(NamedTuple):
    """How the vendor's scores, in their `metric`, are compared with Cutline's. `tolerance` is on theta.

    Unless the bounds are `stated`, the vendor may have its own limits, and its own rule for scores with no finite MLE.
    """

    study: Study
    metric: ScoreMetric
    tolerance: float
    stated: bool

    def of(self, own: CategoryScores, scores: Floats, ses: Floats | None, *, overall: bool = True) -> Differences:
        """Compare Cutline's scores with the vendor's `scores` and `ses`, which have a row for each of all tests."""
        study, score, slack = self.study, scores[own.test], rounding_of(scores) / 2
        low, high = reported_range(study)
        theta, theirs = own.theta.clip(low, high), on_theta(study, self.metric, score)
        least, most = (on_theta(study, self.metric, score + side).clip(low, high) for side in (-slack, slack))
        differ = (theta < least - self.tolerance) | (theta > most + self.tolerance)
        if self.metric == "scale" and study.scale:  # a scale score beyond its limits is wrong whatever the estimate
            differ |= (score < study.scale.lowest - 0.5) | (score > study.scale.highest + 0.5)
        at_end, at_theirs = (theta <= low) | (theta >= high), self._at_their_limit(scores, score, theta)
        excused = at_theirs
        if study.settings.estimators[0] == "MLE" and not self.stated:
            same_side = (theirs > study.population.mean) == (theta > study.population.mean)
            excused = excused | (at_end & (same_side | (not overall)))  # a few easy items can all be right
        compared = ~np.isnan(score) & ~(differ & excused)
        wrong_ses = np.zeros(len(score), bool)
        if ses is not None:
            se, slack = ses[own.test], rounding_of(ses) / 2
            least, most = (se_on_theta(study, self.metric, score, se + side) for side in (-slack, slack))
            wrong_ses = ses_differ(own.se, least, most)
            wrong_ses &= compared & ~at_end & ~at_theirs  # programs report different SEs with a limited score
        return Differences(compared, differ & compared, wrong_ses, theirs - theta)

    def _at_their_limit(self, scores: Floats, score: Floats, theta: Floats) -> Bools:
        """Mark the scores that the vendor has held at a limit: its most extreme score, if that is shared or round."""
        marked, population = np.zeros(len(score), bool), self.study.population
        if self.stated or np.isnan(scores).all():
            return marked
        for side, end in ((-1, np.nanmin(scores)), (1, np.nanmax(scores))):
            limit = float(on_theta(self.study, self.metric, np.array([end]))[0])
            is_limit = (scores == end).sum() > 1 or rounding_of(np.array([end])) >= min(100 * rounding_of(scores), 1)
            if is_limit and side * (limit - population.mean) >= 2 * population.sd:
                marked |= (score == end) & (side * (theta - limit) > 0)
        return marked


def fitted_comparison(
    study: Study, audit: Audit, scores: Students, answered: GivenTests, tolerance: float, progress: Progress
) -> Comparison:
    """Find the metric of the vendor's scores, and the scoring that reproduces most of a sample. Raises InputError."""
    tests = np.flatnonzero(~np.isnan(scores.score) & (answered.length > 0))
    if not tests.size:
        raise InputError("No student has both a score and a response to an item that is in use.")
    # The sample is spread over the scores, with more at the ends, where priors and bounds show most.
    tests = tests[scores.score[tests].argsort(kind="stable")]
    even = tests[:: max(len(tests) // _TRIED_TESTS, 1)]
    tests = np.unique(np.concatenate([even, tests[:_TRIED_EXTREMES], tests[-_TRIED_EXTREMES:]]))
    sample = answered.rows(np.isin(answered.test, tests))
    metric = audit.metric or metric_of(
        study, scores.score[even], rescored(study, sample, even, progress.part(0)).theta, "The scores", "metric"
    )

    def misfit(comparison: Comparison) -> tuple[int, int, int]:
        found = comparison.of(rescored(comparison.study, sample, tests, progress.part(0)), scores.score, scores.se)
        return int(found.scores.sum()), int(found.ses.sum()), round(np.median(np.abs(found.by)) / tolerance)

    tried = []
    for scoring in _scorings(study, audit):
        comparison = Comparison(scoring, metric, tolerance, stated=audit.bounds is not None)
        if not any((counts := misfit(comparison))[:2]):
            return comparison
        tried.append((counts, comparison))
    return min(tried, key=itemgetter(0))[1]


def _scorings(study: Study, audit: Audit) -> list[Study]:
    """List the study's own scoring and then the usual others, in whatever the audit and its design leave open."""
    own, population = study.settings, study.population
    standard = abs(population.mean) < 2 and 0.5 < population.sd < 2
    estimators = dict.fromkeys((*own.estimators, *(() if audit.estimator else ESTIMATORS)))
    priors = [own.prior, *([_USUAL_PRIOR] if standard and not own.prior and study.prior != (0, 1) else [])]
    bounds = [own.bounds, *(_USUAL_BOUNDS if standard and not own.bounds else ())]
    changes = []
    for estimator in estimators:
        map_ses = dict.fromkeys((own.map_se, "posterior", "information")) if estimator == "MAP" else [own.map_se]
        bayesian = estimator in ("EAP", "MAP")
        for prior, ends, map_se in (
            product(priors, bounds, map_ses) if bayesian else [(own.prior, own.bounds, own.map_se)]
        ):
            changes.append({"estimators": (estimator,), "prior": prior, "bounds": ends, "map_se": map_se})
    return [replace(study, settings=own.model_copy(update=each)) for each in changes]
