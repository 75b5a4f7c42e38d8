"""A test's total scores as the default classification sees them: their reliability and conditional errors."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.analyses.classification.default import resolved
from engine.analyses.classification.forms import usable_scale
from engine.analyses.classification.method_irt import OnNormal, OnStudents
from engine.analyses.classification.run import index_table
from engine.analyses.classification.settings import DefaultMethod, Lee, Rudner
from engine.analyses.reliability.rows import Rows
from engine.arrays import Floats
from engine.classification.estimates import ConvertedErrors, PatternErrors
from engine.classification.form_scores import score_limits
from engine.classification.groups import ALL
from engine.classification.latent import grid
from engine.classification.score_table import csems
from engine.classification.settings import Cuts
from engine.irt.population import NormalPopulation, StudentPopulation
from engine.irt.scales import LinearScale, Metric
from engine.model.parts import items_of
from engine.model.population import population_of
from engine.model.students import theta_scores_of, tied_to_theta
from engine.model.test import TestData
from engine.settings import unused_name
from engine.stats.quadrature import panels
from engine.stats.reliability import score_statistics

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_DECILE_MIDDLES = (np.arange(10) + 0.5) / 10


class Abilities(NamedTuple):
    """Ascending true abilities, and each group's share at them, shaped (points, groups)."""

    theta: Floats
    weights: "Floats | csr_array"

    @property
    def everyone(self) -> Floats:
        """All students' share at each ability."""
        return self.weights @ np.eye(self.weights.shape[1], 1)[:, 0]


class TotalScores:
    """The scores of a test whose students took the form `taken`, or those that they would get on another `form`.

    `items` are the form's, or None where the scores are not known to come from one, as on an adaptive test. `students`
    is the method if the figures are those of students' actual scores. Raises InputError as a classification does.
    """

    def __init__(self, test: TestData, taken: str | None, form: str | None) -> None:
        self.has_cuts = bool(test.cuts.values)
        self.test = test = test if self.has_cuts else test.model_copy(update={"cuts": _any_cut(test, taken)})
        self.form = form or taken
        analysis = resolved(test, DefaultMethod(name="Default", form=taken))
        assert isinstance(analysis, Rudner | Lee)
        if self.form != taken:
            test = _sat_on(test, taken)
            analysis = analysis.edited(form=self.form, **({"se": "items"} if isinstance(analysis, Rudner) else {}))
        self.method = method = (
            OnStudents(test, analysis, test.population, as_scored=True)
            if isinstance(test.population, StudentPopulation)
            else OnNormal(test, analysis, as_scored=True)
        )
        self.students = method if isinstance(method, OnStudents) and method.details()["own_test"] else None
        on_form = method.se == "items" or isinstance(method.errors, PatternErrors | ConvertedErrors)
        self.items = items_of(test, self.form) if on_form else None
        self.scale = usable_scale(test, self.form)
        normal = (
            method.population if isinstance(method, OnNormal) else NormalPopulation(mean=method.middle, sd=method.sd)
        )
        self.limits = score_limits(normal, self.scale)
        self._statistics = list(method.statistics())

    def abilities(self, cuts: ArrayLike = ()) -> Abilities:
        """Give nodes for a sum over each group's true abilities, of something that may jump at `cuts`."""
        method = self.method
        if isinstance(method, OnNormal):
            theta, weight = method.population.quadrature(cuts, method.errors.corners)
            return Abilities(theta, weight[:, None])
        if not method.latent:
            return Abilities(method.theta_scores.theta, method.cohort.weights)
        theta, width = panels(method.theta_scores.limits, 2 * method.theta_scores.spread, cuts)
        return Abilities(theta, method.measurement.latent.weights(theta, width))

    def cut(self, number: int | None) -> float | None:
        """Give the true cut with this number, from 1. It is None if there is none, or if no ability meets it."""
        theta = float(self.method.cuts.theta[number - 1]) if number and self.has_cuts else np.nan
        return theta if np.isfinite(theta) else None

    def describe(self, rows: Rows) -> Metric:
        """Add each group's mean, SD, reliability and SEM, and give the metric that they are in."""
        method, reliability = self.method, self._of("reliability")
        if students := self.students:
            metric, sd = students.population.metric, self._of("sd")
            figures = {"mean": self._of("mean"), "sd": sd, "reliability": reliability}
            figures["sem"] = sd * np.sqrt(1 - reliability)
            figures["marginal_reliability"] = students.measurement.marginal_reliability
        else:
            metric, figures = self._expected()
            figures["reliability"] = reliability
        if isinstance(method, OnStudents) and method.population.are_people:
            figures = {"n": method.cohort.groups.counts, **figures}
        rows.add("students" if students else "model", ALL, metric, figures, method.names)
        if isinstance(scale := self.test.scale, LinearScale) and metric == "theta":
            on_scale = {stat: figures[stat] * scale.slope for stat in ("mean", "sd", "sem")}
            on_scale["mean"] += scale.intercept
            rows.add("students" if students else "model", ALL, "scale", figures | on_scale, method.names)
            return metric if students else "scale"
        return metric

    def _expected(self) -> tuple[Metric, dict[str, Floats]]:
        """Work out the statistics that the form's scores would have, at the nodes that its reliability is taken at."""
        method = self.method
        if isinstance(method, OnStudents) and method.latent:
            theta = grid(method.theta_scores.limits)
            metric, mean, variance = method.score_moments(theta, method.theta_scores.score_limits, method.population)
            return metric, score_statistics(mean, variance, method.measurement.latent.weights(theta))
        theta, weights = self.abilities()
        metric, mean, variance = method.score_moments(theta, self.limits)
        return metric, score_statistics(mean, variance, weights)

    def _of(self, stat: str) -> Floats:
        return np.array([value for _, name, _, value in self._statistics if name == stat])

    def csem_table(self) -> pd.DataFrame:
        """Give the true score and its conditional SEM, in each metric, at each cut and in the middle of each decile."""
        cuts = self.method.cuts.theta if self.has_cuts else np.empty(0)
        abilities = self.abilities()
        share = abilities.everyone
        theta = np.concatenate([cuts, np.interp(_DECILE_MIDDLES, share.cumsum() - share / 2, abilities.theta)])
        met = np.isfinite(theta)
        places = {
            "at": ["cut"] * len(cuts) + ["decile"] * len(_DECILE_MIDDLES),
            "number": np.concatenate([np.arange(len(cuts)), np.arange(len(_DECILE_MIDDLES))]) + 1,
        }
        parts = [
            pd.DataFrame(
                {**places, "metric": metric, "score": np.where(met, score, np.nan), "csem": np.where(met, se, np.nan)}
            )
            for metric, (score, se) in self._errors_at(np.where(met, theta, self.method.middle)).items()
        ]
        return pd.concat(parts, ignore_index=True)

    def _errors_at(self, theta: Floats) -> dict[Metric, tuple[Floats, Floats]]:
        """Give the true score and its conditional SEM at each ability, by metric."""
        scale, errors = self.scale, self.method.errors
        found: dict[Metric, tuple[Floats, Floats]]
        if self.items:
            on_raw, on_theta, on_scale = csems(self.items, scale, theta)
            found = {"raw": (self.items.true_score(theta), on_raw), "theta": (theta, on_theta)}
        else:
            found = {errors.score_metric.metric: (errors.score_metric.score(theta), errors.se(theta))}
            if not (scale and "theta" in found):
                return found
            on_scale = (scale.true_score(theta + errors.se(theta)) - scale.true_score(theta - errors.se(theta))) / 2
        if scale:
            found["scale"] = scale.true_score(theta).clip(scale.lowest, scale.highest), on_scale
        return found

    def privacy_tables(self) -> dict[str, pd.DataFrame]:
        """Give as much of the default classification's `indices` and `cuts` as decides what may be published."""
        method = self.method
        if not (isinstance(method, OnStudents) and self.has_cuts):
            return {}
        rows = [*method.each_group("n", method.cohort.groups.counts), *method.observed_shares(), *self._statistics]
        cuts = {"cut": self.test.cuts.values, "theta": np.nan, "raw": np.nan, **method.cut_columns()}
        return {"indices": index_table(rows), "cuts": pd.DataFrame(cuts)}


def _sat_on(test: TestData, form: str | None) -> TestData:
    """Tie the students' scores to the form that they took, so that they are not read on the one being described."""
    if not isinstance(test.population, StudentPopulation):
        return test
    forms = test.forms
    if form is None:  # only a named form can be tied to
        form = unused_name("All items", list(forms))
        forms = {**forms, form: tuple(items_of(test).ids)}
    return test.model_copy(update={"forms": forms, "population": test.population.model_copy(update={"form": form})})


def _any_cut(test: TestData, form: str | None) -> Cuts:
    """Make a cut in the middle of the population. A method cannot be set up without one, though no figure uses it."""
    population = test.population
    if not isinstance(population, StudentPopulation):
        return Cuts(values=(population_of(test, items_of(test, form) if test.bank.items else None).mean,))
    metric = "theta" if tied_to_theta(test, population.metric) else population.metric
    scores = theta_scores_of(test.model_copy(update={"cuts": Cuts(metric=metric)}), population, form)
    return Cuts(metric=metric, values=(float(scores.moments[0][0]),))
