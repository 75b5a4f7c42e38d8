"""The default analysis and Rudner's and Lee's methods, on a normal population or on a student file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from engine.analyses.classification.forms import usable_scale
from engine.analyses.classification.method_default import as_measured
from engine.analyses.classification.methods import CURVE_POINTS, Method, Row
from engine.analyses.classification.settings import Lee, Rudner
from engine.arrays import Floats
from engine.classification.cuts import lowest_possible
from engine.classification.estimates import ConvertedErrors, CurveErrors, EstimateErrors, PatternErrors, PosteriorErrors
from engine.classification.form_scores import FormScoring, score_limits
from engine.classification.indices import JointTables, joint_tables
from engine.classification.latent import grid
from engine.classification.lee import SummedErrors
from engine.classification.measurement import MeasurementModel
from engine.classification.rudner import NormalErrors, level_probabilities
from engine.errors import InputError
from engine.irt.metrics import THETA, ScoreMetric
from engine.irt.population import NormalPopulation, StudentPopulation
from engine.irt.scales import Metric, ReportingScale, TableScale
from engine.model.parts import MAX_FORM_ITEMS, items_of, require_cuts_among, require_cuts_in, require_near
from engine.model.population import population_of
from engine.model.students import cuts_of, measurement_of, observed_cuts, require_errors_in_units
from engine.model.test import TestData
from engine.stats.marginal_reliability import from_true_variance
from engine.stats.quadrature import panels
from engine.stats.reliability import retest_reliability

Errors = NormalErrors | SummedErrors | EstimateErrors

# The values of the detail `scoring`.
_SCORINGS = {
    NormalErrors: "normal",
    CurveErrors: "own",
    SummedErrors: "summed",
    ConvertedErrors: "converted",
    PatternErrors: "pattern",
    PosteriorErrors: "posterior",
}


class _IrtMethod(Method):
    """What the IRT methods share. With `as_scored`, estimates have the errors that their estimator really makes."""

    errors: Errors
    middle: float
    sd: float
    range = (-np.inf, np.inf)

    def __init__(self, test: TestData, analysis: Rudner | Lee) -> None:
        self._test, self._form_name = test, analysis.form
        self.se = "items" if isinstance(analysis, Lee) else analysis.se
        self.summed = isinstance(analysis, Lee)
        self.cuts = cuts_of(test, analysis.form, summed=self.summed, on_theta=self.se == "items")
        self.levels = len(self.cuts.values) + 1
        self.form = items_of(test, analysis.form) if self.se == "items" else self.cuts.score_metric.form

    def _errors(self, limits: tuple[float, float]) -> NormalErrors | SummedErrors:
        if isinstance(self.se, tuple):
            low, high = self.cuts.score_metric.score(np.array(self._shown()))
            if len(self.se) > 1 and (self.se[-1][0] < low or self.se[0][0] > high):
                raise InputError(
                    f"The standard errors are given at scores from {self.se[0][0]:g} to {self.se[-1][0]:g}, away from "
                    "the cuts and the population. Give the scores and their standard errors in the cuts' metric."
                )
            errors = NormalErrors(self.cuts.score_metric, self.se)
            if self.cuts.score_metric.scale:
                sd = float(np.ptp(errors.score_metric.score(self.middle + np.array([-0.5, 0.5]) * self.sd)))
                require_errors_in_units(float(errors.se(np.array([self.middle]))[0]), sd, "The SEs", "scale scores")
            return errors
        assert self.form
        return SummedErrors(ScoreMetric("raw", self.form), limits) if self.summed else NormalErrors(THETA, self.form)

    def _tables(self, theta: Floats, weights: Floats, ratio: float = 1.0) -> list[JointTables]:
        def observed(run: slice) -> Floats:
            if isinstance(self.errors, NormalErrors):
                return self.errors.observed(self.cuts, theta[run], ratio)
            return self.errors.observed(self.cuts, theta[run])

        return joint_tables(self.cuts.true_level(theta), weights, observed, self.levels)

    def _reliability(
        self, theta: Floats, weights: Any, limits: tuple[float, float], students: StudentPopulation | None = None
    ) -> Floats:
        """Compute the correlation of two sittings of the analysis's form, or under its typed SEs.

        `weights` are each group's shares at the true abilities `theta`.
        """
        _, mean, variance = self.score_moments(theta, limits, students)
        return retest_reliability(mean, variance, weights)

    def score_moments(
        self, theta: Floats, limits: tuple[float, float], students: StudentPopulation | None = None
    ) -> tuple[Metric, Floats, Floats]:
        """Give the metric of the analysis's scores, and their mean and variance at each true ability.

        Scores stop at `limits`, on theta, and are made as those of the `students` were.
        """
        if self.se == "items" and self.form and (self.summed or len(self.form) <= MAX_FORM_ITEMS):
            by_table = isinstance(self._test.scale, TableScale) and (students is None or students.metric == "scale")
            raw = students.metric == "raw" if students else self._test.cuts.metric == "raw"
            if self.summed or by_table or raw:
                scoring = FormScoring(self.form, limits, None if students and raw else self._scale)
            elif students and students.estimator != "true":
                prior = students.prior if students.shrunk else None
                scoring = FormScoring(self.form, limits, None, students.estimator, prior)
            else:
                scoring = FormScoring(self.form, limits, None, "MLE")
            return scoring.metric, *scoring.score_moments(theta)
        # Typed SEs are normal by definition, and the errors of a whole pool are all but so.
        errors = self.errors if isinstance(self.errors, NormalErrors) else NormalErrors(THETA, self.form or ())
        low, high = errors.score_metric.score(np.array(limits)).tolist()
        return errors.score_metric.metric, *errors.score_moments(theta, (low, high))

    @property
    def _scale(self) -> ReportingScale | None:
        return usable_scale(self._test, self._form_name)

    def _marginal_reliability(self, theta: Floats, weights: Any) -> Floats:
        """Compute the true variance over itself plus the mean squared SE, from the `weights` at each true `theta`."""
        score = self.errors.score_metric.score(theta)
        score = score - score[len(score) // 2]
        variance = weights.T @ score**2 - (weights.T @ score) ** 2
        return from_true_variance(variance, weights.T @ self.errors.se(theta) ** 2)

    def cut_columns(self) -> dict[str, Floats]:
        finite = np.isfinite(self.cuts.theta)
        theta = np.where(finite, self.cuts.theta, self.middle)
        columns = {"score": self.errors.score_metric.score(theta), "se": self._wide_errors().se(theta)}
        if self.cuts.score_metric == THETA or self.cuts.score_metric.form or self.cuts.score_metric.scale:
            columns["theta"] = theta
        columns = {name: np.where(finite, values, np.nan) for name, values in columns.items()}
        if isinstance(self.errors, ConvertedErrors) and self.form:
            raw = np.searchsorted(self.errors.by_raw, self.cuts.theta).astype(float)
            return {**columns, "raw": lowest_possible(self.form, raw)}
        return {**columns, "raw": self.cuts.raw_on(self.form)} if self.form else columns

    def _shown(self) -> tuple[float, float]:
        low, high = np.clip([self.middle - 3.5 * self.sd, self.middle + 3.5 * self.sd], *self.range)
        cuts = self.cuts.theta[np.isfinite(self.cuts.theta)]
        return float(np.min(cuts - self.sd / 2, initial=low)), float(np.max(cuts + self.sd / 2, initial=high))

    def _wide_errors(self) -> Errors:
        """Give errors that are good over all of the scale that is shown, since a cut can lie outside the population."""
        low, high = self._shown()
        if isinstance(self.errors, SummedErrors) and (low < self.errors.limits[0] or high > self.errors.limits[1]):
            return replace(self.errors, limits=(low, high))
        return self.errors

    def curve(self) -> dict[str, Floats]:
        (low, high), errors = self._shown(), self._wide_errors()
        marked = np.concatenate([self.cuts.theta, errors.corners if isinstance(self.se, tuple) else []])
        theta = np.unique(np.concatenate([np.linspace(low, high, CURVE_POINTS), marked.clip(low, high)]))
        accuracy = errors.observed(self.cuts, theta)[np.arange(len(theta)), self.cuts.true_level(theta)]
        return {"score": errors.score_metric.score(theta), "se": errors.se(theta), "accuracy": accuracy}

    def details(self) -> dict[str, Any]:
        return {
            "axis": self.errors.score_metric.metric,
            "items": len(self.form) if self.form else None,
            "scoring": _SCORINGS[type(self.errors)],
            "weighted": bool(self.form and self.form.weighted),
        }


class OnNormal(_IrtMethod):
    """An IRT method on a normal population of true abilities."""

    def __init__(self, test: TestData, analysis: Rudner | Lee, *, as_scored: bool = False) -> None:
        super().__init__(test, analysis)
        if self.se == "file":
            raise InputError("Students' own standard errors need a student file. Import one under Population.")
        self.population = population_of(test, self.form or self.cuts.score_metric.summed)
        self.middle, self.sd, self.range = self.population.mean, self.population.sd, self.population.limits
        require_cuts_in(self.population, self.cuts.theta)
        self.errors = self._errors(self.range)
        if as_scored and self.form and not self.summed:
            self.errors = PatternErrors(self.form)
        self._theta, weight = self.population.quadrature(self.cuts.theta, self.errors.corners)
        self._weights = weight[:, None]

    def tables(self) -> dict[str, JointTables]:
        return dict(zip(self.names, self._tables(self._theta, self._weights), strict=True))

    def level_shares(self) -> None:
        return None

    def statistics(self) -> Iterator[Row]:
        # Nodes that do not follow the cuts, so that the form's scores are tabulated once.
        theta, weight = self.population.quadrature((), self.errors.corners)
        limits = score_limits(self.population, self._scale)
        yield from self.each_group("reliability", self._reliability(theta, weight[:, None], limits))
        yield from self.each_group("marginal_reliability", self._marginal_reliability(self._theta, self._weights))

    def details(self) -> dict[str, Any]:
        return {**super().details(), "population": self.population}


class OnStudents(_IrtMethod):
    """An IRT method on a student file: on each group's latent distribution, or on the estimates as they are."""

    def __init__(
        self, test: TestData, analysis: Rudner | Lee, population: StudentPopulation, *, as_scored: bool = False
    ) -> None:
        super().__init__(test, analysis)
        if analysis.true_scores is None and population.estimator != "true":
            raise InputError(
                'With a student file, "true_scores" must say what stands for true ability: "latent" (each '
                'group\'s distribution without the measurement error) or "estimates" (the published method).'
            )
        self.population = population
        self.latent = analysis.true_scores == "latent" and population.estimator != "true"
        given: NormalErrors | Literal["own"] | None = "own" if self.se == "file" else None
        if isinstance(self.se, tuple):
            given = NormalErrors(self.cuts.score_metric, self.se)
        self.measurement: MeasurementModel = measurement_of(test, population, analysis.form, given)
        if as_scored and self.latent:
            self.measurement = as_measured(self.measurement)
        self.theta_scores = theta_scores = self.measurement.theta_scores
        self.cohort, self.groups = theta_scores.cohort, theta_scores.cohort.groups
        # The curve's ends follow from these, so a median would put one student's score in the result.
        self.middle, self.sd = (float(each[0]) for each in theta_scores.moments)
        if self.form:
            require_near(self.form, self.middle, "The students' mean score")
        require_cuts_among(theta_scores.span, self.cuts.theta, "the students' scores")
        if self.se == "file":
            self.errors = (
                self.measurement.errors
                if self.latent
                else NormalErrors(theta_scores.score_metric, self.cohort.se_curve)
            )
        else:
            self.errors = self._errors(theta_scores.limits if self.latent else theta_scores.span)
            if self.latent and isinstance(self.errors, NormalErrors):
                self.errors = replace(self.errors, prior=self.measurement.prior_on(self.errors.score_metric))
        # Rudner's normal errors describe unshrunk scores, so Bayesian ones keep their own under that method too.
        if self.latent and not self.summed and (as_scored or (self.measurement.prior and self._is_of_these_scores())):
            self.errors = self.measurement.as_scored
            if isinstance(self.errors, PatternErrors | ConvertedErrors):
                self.form = self.measurement.form
        elif as_scored and self.se == "items" and self.form and not self.summed:
            self.errors = PatternErrors(self.form)
        self._observed_cuts = observed_cuts(test, population, self.cuts, theta_scores.score_metric)

    def _is_of_these_scores(self) -> bool:
        """Whether the analysis's errors are those of the students' own scores, and not another form's."""
        if isinstance(self.se, tuple):
            return not self.latent or self.measurement.source != "own"
        if self.se == "file" or (self._form_name is None and self.population.form is None and not self.latent):
            return True
        assert self.form
        return self.measurement.is_from(self.form)

    def tables(self) -> dict[str, JointTables]:
        return dict(zip(self.names, self._on_latent() if self.latent else self._on_estimates(), strict=True))

    def _on_latent(self) -> list[JointTables]:
        corners = self.errors.corners if isinstance(self.se, tuple) else ()
        theta, width = panels(self.theta_scores.limits, 2 * self.theta_scores.spread, self.cuts.theta, corners)
        weights = self.measurement.latent.weights(theta, width)
        if self.se != "file" or not isinstance(self.errors, NormalErrors):
            return self._tables(theta, weights)
        ratio, shares, _ = self.measurement.ratios
        parts = [self._tables(theta, weights * share, each) for each, share in zip(ratio, shares, strict=True)]
        return [JointTables(*pair) for pair in np.sum(parts, axis=0)]

    def _on_estimates(self) -> list[JointTables]:
        """Compute the published method's tables, in which each student's estimate stands for the true score."""
        errors, theta_scores = self.errors, self.theta_scores
        scores, weights = self.cohort.scores, self.cohort.weights
        if not isinstance(errors, NormalErrors):

            def observed(run: slice) -> Floats:
                return errors.observed(self.cuts, theta_scores.theta[run])

        else:
            if self.se == "file":
                scores, se, weights = self.cohort.atoms
                true = scores
            else:
                true, se = theta_scores.with_errors(errors)
            thresholds = self.cuts.threshold_on(errors.score_metric)

            def observed(run: slice) -> Floats:
                return level_probabilities(true[run], se[run], thresholds)

        return joint_tables(np.searchsorted(self._observed_cuts, scores, side="right"), weights, observed, self.levels)

    def level_shares(self) -> Floats:
        return self.cohort.level_shares(self._observed_cuts)

    def statistics(self) -> Iterator[Row]:
        yield from self.describe(self.cohort)
        yield from self.each_group("reliability", self._students_reliability())
        if self.latent:
            for key, values in zip(("mean", "sd"), self.measurement.latent.moments, strict=True):
                yield from self.each_group("latent", values, key)

    def _students_reliability(self) -> Floats:
        theta_scores, measurement = self.theta_scores, self.measurement
        if self.population.estimator == "true" and self.se != "file":
            limits = score_limits(NormalPopulation(mean=self.middle, sd=self.sd), self._scale)
            return self._reliability(theta_scores.theta, self.cohort.weights, limits)
        if self._is_of_these_scores():
            return measurement.reliability if self.latent else measurement.marginal_reliability
        theta = grid(theta_scores.limits)
        return self._reliability(theta, measurement.latent.weights(theta), theta_scores.score_limits, self.population)

    def details(self) -> dict[str, Any]:
        se, source = self.population.students.se, self.measurement.source
        filled = int(np.isnan(se).sum()) if se is not None and source == "own" else 0
        errors = source if isinstance(source, str) else "points" if isinstance(source.source, tuple) else "items"
        return {
            **super().details(),
            "latent": self.latent,
            "errors": errors,
            "se_filled": filled,
            "own_test": self._is_of_these_scores() and (self.population.estimator != "true" or self.se == "file"),
        }
