"""The mean and variance of the score that a form would give at each true ability, whoever has taken it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.arrays import Floats
from engine.classification.estimates import PatternErrors
from engine.classification.lee import SummedErrors
from engine.irt.estimation import Estimator
from engine.irt.grid import Tabulated, ThetaGrid
from engine.irt.items import ItemSet
from engine.irt.metrics import ScoreMetric
from engine.irt.population import NormalPopulation
from engine.irt.scales import Metric, ReportingScale

_BOUNDS_SDS = 5
_POINTS = 100


def score_limits(population: NormalPopulation, scale: ReportingScale | None) -> tuple[float, float]:
    """Give the thetas at which scores stop: the scale's lowest and highest score, where it has them.

    Otherwise they stop at the ends of the population's range, or five SDs from its mean.
    """
    ends = np.clip(population.within(_BOUNDS_SDS), *(population.range or (-np.inf, np.inf)))
    low, high = (scale.theta_limits(ends) if scale else ends).tolist()
    return (low, high) if low < high else population.within(_BOUNDS_SDS)


@dataclass(frozen=True)
class FormScoring:
    """One way of scoring `form`. Scores stop at `limits`, on theta.

    With no `estimator`, the score is the raw one or, if there is a `scale`, what that converts to. With one, it is
    that estimate of theta from the response pattern. `prior` is EAP's or MAP's mean and SD.
    """

    form: ItemSet
    limits: tuple[float, float]
    scale: ReportingScale | None = None
    estimator: Estimator | None = None
    prior: tuple[float, float] | None = None

    @property
    def metric(self) -> Metric:
        """What the scores are on."""
        return "theta" if self.estimator else "scale" if self.scale else "raw"

    def score_moments(self, theta: Floats) -> tuple[Floats, Floats]:
        """Compute the score's mean and variance at each of the ascending true abilities."""
        mean, variance = _tabulated(self, float(theta[0]), float(theta[-1]))
        return mean(theta), variance(theta).clip(0)

    def by_raw(self) -> Floats:
        """Give the score that each raw score from 0 to perfect is reported as."""
        raw = np.arange(self.form.perfect_score + 1.0)
        if self.scale is None:
            return raw
        if self.scale.form is self.form:
            return self.scale.convert(raw)
        return self.scale.true_score(self.form.theta_at(raw).clip(*self.limits))


@lru_cache(64)
def _tabulated(scoring: FormScoring, low: float, high: float) -> tuple[Tabulated, Tabulated]:
    high = max(high, low + 1e-3 * (scoring.limits[1] - scoring.limits[0]))
    grid = ThetaGrid(low, high, (high - low) / _POINTS)
    if scoring.estimator:
        errors = PatternErrors(scoring.form, scoring.estimator, scoring.prior)
        mean, variance = errors.score_moments(grid.points, scoring.limits)
    else:
        raw = SummedErrors(ScoreMetric("raw", scoring.form), (float(grid.points[0]), float(grid.points[-1])))
        mean, variance = raw.moments_of(scoring.by_raw(), grid.points)
    return Tabulated(lambda _: mean, grid), Tabulated(lambda _: variance, grid)
