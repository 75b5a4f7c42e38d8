"""Guo's method, on the students of a response file."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from engine.analyses.classification.methods import Method, Row
from engine.analyses.classification.settings import Guo
from engine.arrays import Floats
from engine.classification.groups import ALL
from engine.classification.guo import Likelihoods
from engine.classification.indices import JointTables
from engine.classification.patterns import Patterns
from engine.classification.rudner import NormalErrors
from engine.errors import InputError
from engine.irt.metrics import THETA
from engine.irt.population import StudentPopulation
from engine.model.parts import items_of
from engine.model.population import population_of
from engine.model.students import cohort_of, cuts_of
from engine.model.test import TestData

_BOUNDS_SDS = 5
_CURVE_BINS = 60
_STUDENTS_A_BIN = 20

_patterns = lru_cache(16)(Patterns)
_likelihoods = lru_cache(16)(Likelihoods)


class OnResponses(Method):
    """Guo's method on a response file.

    A student's observed level is that of the summed score where the cuts follow it, and otherwise that of the MLE.
    """

    def __init__(self, test: TestData, analysis: Guo) -> None:
        self.cuts = cuts = cuts_of(test, analysis.form, summed=True)
        if analysis.responses is None:
            raise InputError("Guo's method needs each student's responses to the items. Import them under Method.")
        self.form = form = items_of(test, analysis.form)
        if not (bounds := analysis.range):
            population = population_of(test, form)
            bounds = population.range or population.within(_BOUNDS_SDS)
        finite = cuts.theta[np.isfinite(cuts.theta)]
        if ((finite <= bounds[0]) | (finite >= bounds[1])).any():
            raise InputError(f"A cut lies outside the range of ability, {bounds[0]:g} to {bounds[1]:g}. Widen it.")
        beside = None
        if isinstance(test.population, StudentPopulation) and test.population.students.groups:
            beside = cohort_of(test, test.population).groups
        self.patterns = patterns = _patterns(
            test.responses_named(analysis.responses), form, bounds, test.smallest_group, beside
        )
        self.groups = patterns.groups
        self.errors = NormalErrors(THETA, form)
        self._least = max(_STUDENTS_A_BIN, test.smallest_group, len(patterns.scores) / _CURVE_BINS)
        self.by_raw = cuts.score_metric.summed is form
        self.observed_cuts = cuts.raw_on(form) if self.by_raw else cuts.theta
        self._likelihoods = _likelihoods(patterns, self.by_raw)

    def tables(self) -> dict[str, JointTables]:
        return dict(zip(self.names, self._likelihoods.tables(self.cuts.theta, self.observed_cuts), strict=True))

    def joint(self, true_cuts: Floats, observed_cuts: Floats) -> Floats:
        """Cross everyone's true and observed levels under other cuts, shaped (true levels, observed levels)."""
        return self._likelihoods.tables(true_cuts, observed_cuts)[0].accuracy

    def level_shares(self) -> Floats:
        return self._likelihoods.level_shares(self.observed_cuts)

    def statistics(self) -> Iterator[Row]:
        yield from self.each_group("alpha", self.patterns.alpha)
        yield ALL, "missing", ALL, self.patterns.missing

    def cut_columns(self) -> dict[str, Floats]:
        finite = np.isfinite(self.cuts.theta)
        theta = np.where(finite, self.cuts.theta, np.nan)
        se = np.where(finite, self.errors.se(np.where(finite, theta, self.patterns.bounds[0])), np.nan)
        return {"score": theta, "se": se, "theta": theta, "raw": self.cuts.raw_on(self.form)}

    def curve(self) -> dict[str, Floats]:
        """Compute the curve from means over neighbouring students, so that no point is one student's."""
        score, accuracy = self._likelihoods.curve(self.cuts.theta, self.observed_cuts, self._least)
        return {"score": score, "se": self.errors.se(score), "accuracy": accuracy}

    def details(self) -> dict[str, Any]:
        blanks, students = self.patterns.blanks
        return {
            "axis": "theta",
            "items": len(self.form),
            "range": list(self.patterns.bounds),
            "by_raw": self.by_raw,
            "blanks": blanks,
            "students_with_blanks": students,
        }
