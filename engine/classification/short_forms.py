"""The errors of pattern scores on a form as short as a reporting category, found from a fixed sample of patterns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.classification.estimates import PatternErrors
from engine.classification.latent import REACH, grid
from engine.irt.estimation import Prior, estimate

LONGEST = 30  # beyond which the estimating equation is near enough to normal
_PATTERNS = 8000
_SEED = 0


@dataclass(frozen=True)
class ShortFormErrors(PatternErrors):
    """The errors of an estimator on a few items, whose equation is too far from normal for `PatternErrors`.

    Patterns are drawn once, from abilities all over the `limits`, and each is scored. Weighted by its likelihood at any
    true ability, the same sample then gives the distribution of the estimate there (importance sampling).
    """

    limits: tuple[float, float] = (-6.0, 6.0)

    def reaching(self, thresholds: Floats, theta: Floats) -> Floats:
        estimates, at_or_above = self._sample
        reached = at_or_above[np.searchsorted(estimates, thresholds)]
        return np.array([np.interp(theta, grid(self.limits), row) for row in reached]).reshape(-1, len(theta))

    @cached_property
    def _sample(self) -> tuple[Floats, Floats]:
        """The ascending estimates, and the chance of each or a later one, shaped (estimates + 1, grid points)."""
        theta, rng = grid(self.limits), np.random.default_rng(_SEED)
        # Most draws go where most students are, and some to every point.
        density = np.exp(-0.5 * (np.linspace(-3, 3, len(theta))) ** 2)
        density /= density.sum()
        drawn_at = np.searchsorted(density.cumsum(), (np.arange(_PATTERNS) + 0.5) / _PATTERNS)
        chance = self.form.probability(theta)
        at_most = chance.cumsum(axis=1)[:, :-1, drawn_at]
        scores = (rng.random((len(self.form), 1, _PATTERNS)) > at_most).sum(axis=1)
        picked = (scores.T[:, :, None] == np.arange(self.form.categories)).reshape(_PATTERNS, -1)
        height = picked @ np.log(chance.clip(1e-300)).reshape(-1, len(theta))
        likelihood = np.exp(height - height.max(axis=1, keepdims=True))
        # Without a prior, its SD only sets how fine the estimator's grid is.
        prior = Prior(*self.prior or (0.0, (self.limits[1] - self.limits[0]) / (2 * REACH)))
        estimates, _ = estimate(self.form, scores.T, self.estimator, bounds=self.limits, prior=prior)
        order = estimates.argsort()
        weight = (likelihood / (likelihood @ density)[:, None])[order]
        later = weight[::-1].cumsum(axis=0)[::-1]
        return estimates[order], np.vstack([later / later[0].clip(1e-300), np.zeros(len(theta))])
