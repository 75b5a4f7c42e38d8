"""A cohort's scores on theta."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.classification.cohort import Cohort
from engine.classification.latent import REACH
from engine.classification.rudner import NormalErrors
from engine.irt.metrics import ScoreMetric

_KEPT_ERRORS = 4
_LEAST_SD = 0.4  # of everyone's


@dataclass(frozen=True)
class ThetaScores:
    """A cohort whose scores are in `score_metric`, with each score converted to theta."""

    cohort: Cohort
    score_metric: ScoreMetric
    _errors: dict[NormalErrors, tuple[Floats, Floats]] = field(default_factory=dict, compare=False, init=False)

    @cached_property
    def theta(self) -> Floats:
        """The theta of each distinct score."""
        return self.score_metric.theta_of(self.cohort.scores)

    @cached_property
    def spread(self) -> float:
        """The SD of all students on theta, taken from quantiles.

        It is therefore unmoved by the extreme values that the lowest and highest scores are given.
        """
        for tail, z in ((0.16, 1.0), (0.023, 2.0), (0.0, 3.0)):
            low, high = self.theta[self.cohort.place_of(np.array([tail, 1 - tail]))]
            if high > low:
                return float(high - low) / (2 * z)
        return 1.0

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The range of theta in which true abilities can lie."""
        middle = float(self.theta[self.cohort.place_of(np.array([0.5]))[0]])
        return middle - REACH * self.spread, middle + REACH * self.spread

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """Each group's mean and SD on theta, with scores held within `limits`.

        They may be shown, unlike the limits, which follow from one student's score.
        """
        middle, weights = np.mean(self.limits), self.cohort.weights
        inside = self.theta.clip(*self.limits) - middle
        mean = weights.T @ inside
        return middle + mean, np.sqrt((weights.T @ inside**2 - mean**2).clip((_LEAST_SD * self.spread) ** 2))

    @cached_property
    def span(self) -> tuple[float, float]:
        """The range of the scores on theta."""
        return float(self.theta[0]), float(self.theta[-1])

    @cached_property
    def score_limits(self) -> tuple[float, float]:
        """The thetas at which scores stop: the scale's lowest and highest score, or else the file's."""
        ends = np.array(self.span)
        if scale := self.score_metric.scale:
            ends = scale.theta_limits(ends)
        low, high = ends.clip(*self.limits).tolist()
        return low, high

    def scores_in(self, score_metric: ScoreMetric) -> Floats:
        """Give each distinct score in a metric. In their own, they do not pass through theta."""
        return self.cohort.scores if score_metric == self.score_metric else score_metric.score(self.theta)

    def with_errors(self, errors: NormalErrors) -> tuple[Floats, Floats]:
        """Give each distinct score in the metric of `errors`, and its SE there. The last few answers are kept."""
        if (found := self._errors.get(errors)) is None:
            scores = self.scores_in(errors.score_metric)
            if len(self._errors) >= _KEPT_ERRORS:
                self._errors.clear()
            self._errors[errors] = found = scores, errors.se_at(scores)
        return found
