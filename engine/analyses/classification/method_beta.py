"""Livingston and Lewis's method and Hanson and Brennan's, on a student file."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from engine.analyses.classification.methods import CURVE_POINTS, Method, Row
from engine.analyses.classification.settings import METHOD_NAMES, BetaBinomial
from engine.arrays import Floats
from engine.classification.beta import BetaModel, fit_beta
from engine.classification.cohort import Cohort
from engine.classification.cuts import require_cuts
from engine.classification.groups import ALL
from engine.classification.indices import JointTables, indices, rescaled
from engine.classification.raw_scores import RawScores, raw_scores_behind
from engine.errors import InputError, listed
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale
from engine.model.parts import items_of, require_form
from engine.model.students import cohort_of, cuts_of, measurement_of, observed_cuts, theta_scores_of
from engine.model.test import TestData

_raw_scores = lru_cache(64)(raw_scores_behind)


class OnScores(Method):
    """A beta-binomial method on the students' scores or, if there are any `behind` them, on their raw scores.

    A group that no model fits has no tables, and `unfitted` says why.
    """

    def __init__(self, test: TestData, analysis: BetaBinomial) -> None:
        self.analysis, population = analysis, test.population
        cuts = require_cuts(test.cuts)
        if not isinstance(population, StudentPopulation):
            raise InputError(
                f"{METHOD_NAMES[analysis.method]} needs the students' scores. Import a student file or a frequency "
                "table under Population."
            )
        self.population = population
        self.metric, self.cohort = population.metric, cohort_of(test, population)
        self.groups = self.cohort.groups
        if population.metric != test.cuts.metric:
            score_metric = theta_scores_of(test, population, analysis.form).score_metric
            cuts = observed_cuts(test, population, cuts_of(test, analysis.form, summed=True), score_metric)
        self._observed_cuts = self.cuts = cuts
        self.behind: RawScores | None = None
        if analysis.reliability is None and test.bank.items:
            if population.students.se is None:
                require_form(test, population.form or analysis.form)
            if population.metric != "raw":
                self.behind = _raw_scores(measurement_of(test, population, analysis.form))
        if self.behind:  # binomial errors describe raw scores, and not what those are converted to
            self.metric, self.cuts = "raw", self.behind.cuts(cuts)
            self.low, self.high = 0.0, float(self.behind.form.perfect_score)
        else:
            self.low, self.high = analysis.range or _possible(test, population, analysis.form)
            if self.cohort.scores[0] < self.low or self.cohort.scores[-1] > self.high:
                raise InputError(f"Some of the students' scores are outside the possible range, {self._range}.")
        if self.cuts[0] <= self.low or self.cuts[-1] > self.high:
            raise InputError(f"The cuts must lie within the possible range of scores, {self._range}.")
        items = self._item_count(test) if analysis.method == "hanson-brennan" else None
        self.reliability = self.behind.reliability if self.behind else self._reliabilities(test, population)
        four = analysis.true_model == "4P"
        scores, reliability = self.behind or self.cohort, tuple(self.reliability.tolist())
        self.models, self.unfitted = _fitted(scores, self.low, self.high, reliability, items, four)

    @property
    def _range(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    def _item_count(self, test: TestData) -> int:
        """Give the length of the test. Raises InputError unless Hanson and Brennan's model can describe its scores."""
        population = self.population
        whole = population.students.whole and float(self.low).is_integer() and float(self.high).is_integer()
        if self.behind or not whole or (population.metric == "scale" and test.scale):
            raise InputError("Hanson-Brennan needs raw scores, in whole points. Livingston-Lewis takes any scores.")
        if test.bank.has_weights and items_of(test, population.form or self.analysis.form).weighted:
            raise InputError(
                "Hanson-Brennan needs items that each count once, but some of these have weights. Use Lee's method, "
                "or Livingston-Lewis."
            )
        return int(self.high - self.low)

    def _reliabilities(self, test: TestData, population: StudentPopulation) -> Floats:
        given = self.analysis.reliability
        if given is None:
            if population.students.se is None and not test.bank.items:
                raise InputError("No items or SEs give a reliability. Enter the scores' reliability.")
            return measurement_of(test, population, self.analysis.form).reliability
        given = given if isinstance(given, dict) else {ALL: given}
        if not given:
            raise InputError("No reliability is given. Enter the scores' reliability.")
        known = {name.casefold() for name in self.cohort.groups.listed}
        if unknown := [name for name in given if name.casefold() not in known]:
            raise InputError(f'A reliability is given for {listed(unknown)}, but groups are "all" or "column=value".')
        by_name = {name.casefold(): value for name, value in given.items()}
        if absent := [name for name in self.names if name.casefold() not in by_name]:
            raise InputError(f"Each group needs its own reliability, and there is none for {listed(absent)}.")
        return np.array([by_name[name.casefold()] for name in self.names])

    @cached_property
    def _proportions(self) -> Floats:
        return (self.cuts - self.low) / (self.high - self.low)

    @cached_property
    def _modelled(self) -> dict[str, JointTables]:
        return {name: model.tables(self._proportions) for name, model in self.models.items()}

    def _rescaled(self) -> dict[str, JointTables]:
        shares = dict(zip(self.names, self.level_shares(), strict=True))
        return {name: rescaled(tables, shares[name]) for name, tables in self._modelled.items()}

    def tables(self) -> dict[str, JointTables]:
        return self._rescaled() if self.analysis.rescale else self._modelled

    def level_shares(self) -> Floats:
        return self.cohort.level_shares(self._observed_cuts)

    def statistics(self) -> Iterator[Row]:
        yield from self.describe(self.cohort)
        yield from self.each_group("reliability", self.reliability)
        for name, model in self.models.items():
            values = (model.alpha, model.beta, model.low, model.high, model.length, model.k, model.parameters)
            for key, value in zip(("alpha", "beta", "l", "u", "n", "k", "parameters"), values, strict=True):
                yield name, "param", key, value
        prefix, others = ("model", self._modelled) if self.analysis.rescale else ("rescaled", self._rescaled())
        for name, tables in others.items():
            yield from ((name, f"{prefix}_{stat}", key, value) for stat, key, value in indices(tables))

    def cut_columns(self) -> dict[str, Floats]:
        columns = {"score": self.cuts, "se": self.models[ALL].se(self._proportions) * (self.high - self.low)}
        return {**columns, "raw": np.ceil(self.cuts)} if self.metric == "raw" else columns

    def curve(self) -> dict[str, Floats]:
        model, width = self.models[ALL], self.high - self.low
        true = np.unique(np.concatenate([np.linspace(0, 1, CURVE_POINTS), self._proportions]))
        level = np.searchsorted(self._proportions, true, side="right")
        accuracy = model.observed(self._proportions, true)[np.arange(len(true)), level].clip(0, 1)
        return {"score": self.low + width * true, "se": width * model.se(true), "accuracy": accuracy}

    def details(self) -> dict[str, Any]:
        return {
            "axis": self.metric,
            "range": [self.low, self.high],
            "unfitted": self.unfitted,
            "as_raw": self.behind is not None,
        }


@lru_cache(64)
def _fitted(
    cohort: Cohort | RawScores, low: float, high: float, reliability: tuple[float, ...], items: int | None, four: bool
) -> tuple[dict[str, BetaModel], dict[str, str]]:
    """Fit each group's model, or say why it has none. The models do not depend on the cuts, and so are cached."""
    models, unfitted = {}, {}
    proportion, variance = (cohort.scores - low) / (high - low), cohort.variance / (high - low) ** 2
    for k, (name, (places, share)) in enumerate(zip(cohort.groups.names, cohort.by_group(), strict=True)):
        try:
            if not 0 < reliability[k] < 1:
                raise InputError("The scores vary no more than their errors do.")
            models[name] = fit_beta(proportion[places], share, variance[k], reliability[k], items=items, four=four)
        except InputError as error:
            if name == ALL:
                raise
            unfitted[name] = str(error)
    return models, unfitted


def _possible(test: TestData, population: StudentPopulation, form: str | None) -> tuple[float, float]:
    """Give the lowest and highest possible score. Raises InputError if the test does not say what they are."""
    scale = test.scale
    if population.metric == "raw" and test.bank.items:
        return 0.0, float(items_of(test, population.form or form).perfect_score)
    if population.metric == "scale" and isinstance(scale, TableScale) and test.bank.items:
        low, high = theta_scores_of(test, population, form).score_metric.by_raw[[0, -1]].tolist()
        return low, high
    if population.metric == "scale" and scale and scale.lowest is not None and scale.highest is not None:
        return scale.lowest, scale.highest
    raise InputError("The possible scores are not known. Enter the range: the lowest and highest possible score.")
