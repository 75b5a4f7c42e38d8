"""Rudner's and Lee's methods, on a normal population, on latent distributions, or on students' estimates."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from engine.classification.indices import JointTables, joint_tables
from engine.classification.lee import SummedErrors
from engine.classification.measured import Measured
from engine.classification.rudner import NormalErrors, PatternErrors, level_probabilities
from engine.classification.rulers import THETA, Ruler
from engine.classification.settings import Lee, Rudner
from engine.errors import InputError
from engine.irt.models import Floats
from engine.irt.population import StudentPopulation, panels
from engine.project.classifying.frame import cuts_of, measured_of, observed_cuts
from engine.project.classifying.methods import CURVE_POINTS, Method, Row
from engine.project.model import Test
from engine.project.parts import items_of, require_cuts_among, require_cuts_in, require_near
from engine.project.resolve import population_of


class _IrtMethod(Method):
    errors: NormalErrors | SummedErrors
    middle: float
    sd: float
    range = (-np.inf, np.inf)

    def __init__(self, test: Test, analysis: Rudner | Lee) -> None:
        self.se = "items" if isinstance(analysis, Lee) else analysis.se
        self.summed = isinstance(analysis, Lee)
        self.cuts = cuts_of(test, analysis.form, summed=self.summed, on_theta=self.se == "items")
        self.levels = len(self.cuts.values) + 1
        self.form = items_of(test, analysis.form) if self.se == "items" else self.cuts.ruler.form

    def _errors(self, limits: tuple[float, float]) -> NormalErrors | SummedErrors:
        if isinstance(self.se, tuple):
            low, high = self.cuts.ruler.score(np.array(self._shown()))
            if len(self.se) > 1 and (self.se[-1][0] < low or self.se[0][0] > high):
                raise InputError(
                    f"The standard errors are given at scores from {self.se[0][0]:g} to {self.se[-1][0]:g}, away from "
                    "the cuts and the population. Give the scores and their standard errors in the cuts' metric."
                )
            return NormalErrors(self.cuts.ruler, self.se)
        assert self.form
        return SummedErrors(Ruler("raw", self.form), limits) if self.summed else NormalErrors(THETA, self.form)

    def _tables(self, theta: Floats, weights: Floats, ratio: float = 1.0) -> list[JointTables]:
        def observed(run: slice) -> Floats:
            if isinstance(self.errors, NormalErrors):
                return self.errors.observed(self.cuts, theta[run], ratio)
            return self.errors.observed(self.cuts, theta[run])

        return joint_tables(self.cuts.true_level(theta), weights, observed, self.levels)

    def _true_reliability(self, theta: Floats, weights: Any) -> Floats:
        """True variance over itself plus the mean squared SE, where `weights` are of true abilities."""
        score = self.errors.ruler.score(theta)
        score = score - score[len(score) // 2]
        variance = weights.T @ score**2 - (weights.T @ score) ** 2
        return variance / (variance + weights.T @ self.errors.se(theta) ** 2)

    def cut_columns(self) -> dict[str, Floats]:
        finite = np.isfinite(self.cuts.theta)
        theta = np.where(finite, self.cuts.theta, self.middle)
        columns = {"score": self.errors.ruler.score(theta), "se": self._wide_errors().se(theta)}
        if self.cuts.ruler == THETA or self.cuts.ruler.form or self.cuts.ruler.scale:
            columns["theta"] = theta
        columns = {name: np.where(finite, values, np.nan) for name, values in columns.items()}
        return {**columns, "raw": self.cuts.raw_on(self.form)} if self.form else columns

    def _shown(self) -> tuple[float, float]:
        low, high = np.clip([self.middle - 3.5 * self.sd, self.middle + 3.5 * self.sd], *self.range)
        cuts = self.cuts.theta[np.isfinite(self.cuts.theta)]
        return float(np.min(cuts - self.sd / 2, initial=low)), float(np.max(cuts + self.sd / 2, initial=high))

    def _wide_errors(self) -> NormalErrors | SummedErrors:
        """The errors, good over all that is shown: a cut can lie outside the population."""
        low, high = self._shown()
        if isinstance(self.errors, SummedErrors) and (low < self.errors.limits[0] or high > self.errors.limits[1]):
            return replace(self.errors, limits=(low, high))
        return self.errors

    def curve(self) -> dict[str, Floats]:
        (low, high), errors = self._shown(), self._wide_errors()
        marked = np.concatenate([self.cuts.theta, errors.corners if isinstance(self.se, tuple) else []])
        theta = np.unique(np.concatenate([np.linspace(low, high, CURVE_POINTS), marked.clip(low, high)]))
        accuracy = errors.observed(self.cuts, theta)[np.arange(len(theta)), self.cuts.true_level(theta)]
        return {"score": errors.ruler.score(theta), "se": errors.se(theta), "accuracy": accuracy}

    def facts(self) -> dict[str, Any]:
        return {"axis": self.errors.ruler.metric, "items": len(self.form) if self.form else None}


class OnNormal(_IrtMethod):
    def __init__(self, test: Test, analysis: Rudner | Lee) -> None:
        super().__init__(test, analysis)
        if self.se == "file":
            raise InputError("Students' own standard errors need a student file. Import one under Population.")
        self.population = population_of(test, self.form or self.cuts.ruler.summed)
        self.middle, self.sd, self.range = self.population.mean, self.population.sd, self.population.limits
        require_cuts_in(self.population, self.cuts.theta)
        self.errors = self._errors(self.range)
        self._theta, weight = self.population.quadrature(self.cuts.theta, self.errors.corners)
        self._weights = weight[:, None]

    def tables(self) -> dict[str, JointTables]:
        return dict(zip(self.names, self._tables(self._theta, self._weights), strict=True))

    def level_shares(self) -> None:
        return None

    def statistics(self) -> Iterator[Row]:
        return self.each_group("reliability", self._true_reliability(self._theta, self._weights))

    def facts(self) -> dict[str, Any]:
        return {**super().facts(), "population": self.population.model_dump(mode="json")}


class OnStudents(_IrtMethod):
    def __init__(self, test: Test, analysis: Rudner | Lee, population: StudentPopulation) -> None:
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
            given = NormalErrors(self.cuts.ruler, self.se)
        self.measured: Measured = measured_of(test, population, analysis.form, given)
        self.located = located = self.measured.located
        self.cohort, self.groups = located.cohort, located.cohort.groups
        # The curve's ends follow from these, so a median would put one student's score in the result.
        self.middle, self.sd = (float(each[0]) for each in located.moments)
        if self.form:
            require_near(self.form, self.middle, "The students' mean score")
        require_cuts_among(located.span, self.cuts.theta, "the students' scores")
        if self.se == "file":
            self.errors = self.measured.errors if self.latent else NormalErrors(located.ruler, self.cohort.se_curve)
        else:
            self.errors = self._errors(located.limits if self.latent else located.span)
            if self.latent and isinstance(self.errors, NormalErrors):
                self.errors = replace(self.errors, prior=self.measured.prior_on(self.errors.ruler))
        # Rudner's normal errors describe unshrunk scores. Bayesian ones keep their own, where the form is known.
        patterns = self.measured.patterns if self.latent and self.measured.prior and not self.summed else None
        if patterns and (self.se == "file" or (self.se == "items" and patterns.source is self.form)):
            self.errors = patterns
        self._observed_cuts = observed_cuts(test, population, self.cuts, located.ruler)

    def tables(self) -> dict[str, JointTables]:
        return dict(zip(self.names, self._on_latent() if self.latent else self._on_estimates(), strict=True))

    def _on_latent(self) -> list[JointTables]:
        corners = self.errors.corners if isinstance(self.se, tuple) else ()
        theta, width = panels(self.located.limits, 2 * self.located.spread, self.cuts.theta, corners)
        weights = self.measured.latent.weights(theta, width)
        if self.se != "file" or isinstance(self.errors, PatternErrors):
            return self._tables(theta, weights)
        ratio, shares, _ = self.measured.ratios
        parts = [self._tables(theta, weights * share, each) for each, share in zip(ratio, shares, strict=True)]
        return [JointTables(*pair) for pair in np.sum(parts, axis=0)]

    def _on_estimates(self) -> list[JointTables]:
        """Each student's estimate stands for the true score, so the true level is that of the actual score."""
        errors, located = self.errors, self.located
        scores, weights = self.cohort.scores, self.cohort.weights
        if isinstance(errors, SummedErrors):

            def observed(run: slice) -> Floats:
                return errors.observed(self.cuts, located.theta[run])

        else:
            if self.se == "file":
                scores, se, weights = self.cohort.atoms
                true = scores
            else:
                true, se = located.with_errors(errors)
            thresholds = self.cuts.threshold_on(errors.ruler)

            def observed(run: slice) -> Floats:
                return level_probabilities(true[run], se[run], thresholds)

        return joint_tables(np.searchsorted(self._observed_cuts, scores, side="right"), weights, observed, self.levels)

    def level_shares(self) -> Floats:
        return self.cohort.level_shares(self._observed_cuts)

    def statistics(self) -> Iterator[Row]:
        yield from self.describe(self.cohort)
        if self.population.estimator == "true" and self.se != "file":
            yield from self.each_group("reliability", self._true_reliability(self.located.theta, self.cohort.weights))
        else:
            yield from self.each_group("reliability", self.measured.reliability)
        if self.latent:
            for key, values in zip(("mean", "sd"), self.measured.latent.moments, strict=True):
                yield from self.each_group("latent", values, key)

    def facts(self) -> dict[str, Any]:
        se, source = self.population.students.se, self.measured.source
        filled = int(np.isnan(se).sum()) if se is not None and source == "own" else 0
        errors = source if isinstance(source, str) else "points" if isinstance(source.source, tuple) else "items"
        return {**super().facts(), "latent": self.latent, "errors": errors, "se_filled": filled}
