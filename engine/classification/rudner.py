"""Normal errors, as in Rudner (2005), equations 1 to 4.

An observed score is normally distributed around the true score, with the standard error at that score as its SD.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from engine.arrays import Floats
from engine.classification.cuts import PlacedCuts
from engine.classification.indices import level_chances
from engine.errors import InputError
from engine.irt.grid import Tabulated, ThetaGrid
from engine.irt.items import ItemSet
from engine.irt.metrics import ScoreMetric
from engine.stats.reliability import moments_from_chances, score_nodes


def level_probabilities(true_score: Floats, se: Floats, cuts: Floats) -> Floats:
    """Compute P(observed level), shaped (people, levels), from arguments in one metric. The end levels are open."""
    return level_chances(ndtr((true_score - cuts[:, None]) / se))


@dataclass(frozen=True)
class NormalErrors:
    """Normal errors in `score_metric`.

    If `source` is a form, the SE is 1 / sqrt(information). If it is a list of (score, SE) points, the SE is linear
    between them and constant beyond them. The scores were shrunk if there is a `prior`, whose mean and SD are in
    `score_metric` too.
    """

    score_metric: ScoreMetric
    source: ItemSet | tuple[tuple[float, float], ...]
    prior: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.source == ():
            raise InputError("There are no standard errors yet. Enter a score and its SE, for example at each cut.")

    @cached_property
    def corners(self) -> Floats:
        """The thetas where the SE bends, at which an integral should be split."""
        if isinstance(self.source, ItemSet):
            return np.empty(0)
        return np.concatenate(
            [self.score_metric.theta_reaching(np.array(self.source)[:, 0]), self.score_metric.corners]
        )

    def se_at(self, score: Floats) -> Floats:
        """Give the SE at each true score in `score_metric`."""
        if isinstance(self.source, ItemSet):
            return _item_se(self.source, score)
        scores, errors = np.array(self.source).T
        return np.interp(score, scores, errors)

    def se(self, theta: Floats) -> Floats:
        """Give the SE, in `score_metric`, at each theta."""
        return self.se_at(self.score_metric.score(theta))

    def reaching(self, thresholds: Floats, theta: Floats, ratio: float = 1.0, least_se: float = 0.0) -> Floats:
        """Compute P(observed score >= each ascending threshold), shaped (thresholds, points).

        Every SE is multiplied by `ratio`, and is at least `least_se`.
        """
        if self.prior:
            # A Bayesian score t is what an unshrunk score of t + (t - mean) (SE / SD)^2 becomes.
            mean, sd = self.prior
            unshrunk = thresholds + (thresholds - mean) * (ratio * self.se_at(thresholds) / sd) ** 2
            thresholds = np.maximum.accumulate(unshrunk)
        score = self.score_metric.score(theta)
        return ndtr((score - thresholds[:, None]) / np.maximum(ratio * self.se_at(score), least_se))

    def observed(self, cuts: PlacedCuts, theta: Floats, ratio: float = 1.0) -> Floats:
        """Compute P(observed level), shaped (points, levels), with every SE multiplied by `ratio`."""
        return level_chances(self.reaching(cuts.threshold_on(self.score_metric), theta, ratio))

    def score_moments(self, theta: Floats, limits: tuple[float, float], ratio: float = 1.0) -> tuple[Floats, Floats]:
        """Compute the mean and variance of the score at each theta, when scores stop at `limits`.

        The limits and the results are in `score_metric`.
        """
        if self.prior:
            return moments_from_chances(limits, self.reaching(score_nodes(limits)[0], theta, ratio))
        score = self.score_metric.score(theta)
        se = ratio * self.se_at(score)
        se = np.minimum(se, 1e3 * (limits[1] - limits[0]))  # past this every score is on a limit, and sums lose digits
        low, high = ((np.array(limits)[:, None] - score) / se).clip(-1e6, 1e6)
        below, above = ndtr(low), ndtr(-high)
        at_low, at_high = np.exp(-0.5 * np.array([low, high]) ** 2) / np.sqrt(2 * np.pi)
        mean = low * below + high * above + at_low - at_high
        square = low**2 * below + high**2 * above + 1 - below - above + low * at_low - high * at_high
        return score + se * mean, se**2 * np.maximum(square - mean**2, 0)


def _item_se(form: ItemSet, theta: Floats) -> Floats:
    """Compute 1 / sqrt(information). For a great many thetas it is read from a table, to about 1e-9."""

    def log_se(points: Floats) -> Floats:
        return -0.5 * np.log(np.maximum(form.test_information(points), 1e-200))

    spacing = 0.1 / form.steepness.max()
    if len(theta) and 0 < 2 * np.ptp(theta) < len(theta) * spacing:
        return np.exp(Tabulated(log_se, ThetaGrid(theta.min(), theta.max(), spacing))(theta))
    return np.exp(log_se(theta))
