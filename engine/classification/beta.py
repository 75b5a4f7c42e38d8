"""Beta-binomial true score models: Livingston and Lewis (1995), and Hanson and Brennan (1990).

True scores are proportions of the score range, with a beta distribution between `low` and `high`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import bdtrc, betainc, betaincinv, betaln, expit, logit, xlog1py, xlogy

from engine.arrays import Floats, Ints
from engine.classification.indices import JointTables, joint_tables, level_chances
from engine.errors import InputError
from engine.irt.grid import Tabulated, ThetaGrid
from engine.stats.quadrature import panels

_MOMENTS = 4
MAX_LENGTH = 100_000
_LOGITS = 18.0  # 1.5e-8 of the true scores lie beyond each end


@dataclass(frozen=True)
class BetaModel:
    """A fitted beta-binomial model: true proportions follow a beta(`alpha`, `beta`) distribution from `low` to `high`.

    `length` is the test's number of items if the model `counts_items`, and otherwise its effective length before
    rounding. `k` is Lord's (1965) constant. `parameters` is 4, or 2 where the distribution spans the whole range.
    """

    alpha: float
    beta: float
    low: float
    high: float
    length: float
    k: float
    parameters: int
    counts_items: bool

    @property
    def trials(self) -> int:
        """The number of binomial trials, which is the length rounded to a whole number."""
        return round(self.length)

    def observed(self, cuts: Floats, true: Floats) -> Floats:
        """Compute P(observed level) at each true proportion, shaped (points, levels). `cuts` are proportions too.

        The errors follow Lord's (1965) two-term approximation to the compound binomial.
        """
        n = self.trials
        # A test of effective length has no scores of its own, so its nearest stands for the cut.
        needed = (np.ceil(n * cuts - 1e-9) if self.counts_items else np.round(n * cuts)).astype(int)[:, None]

        reached = np.asarray(bdtrc(np.clip(needed - 1, -1, n), n, true), dtype=float)
        if self.k:
            # Lord's second differences, summed from the cut upwards, leave two terms.
            second = _binomial(needed - 2, n - 2, true) - _binomial(needed - 1, n - 2, true)
            reached -= self.k * true * (1 - true) * second
        return level_chances(reached)

    def se(self, true: Floats) -> Floats:
        """Compute the SD of an observed proportion at each true one."""
        return np.sqrt(true * (1 - true) * max(self.trials - 2 * self.k, 0)) / self.trials

    @cached_property
    def _quantile(self) -> Tabulated:
        """The quantiles of the true scores, tabulated by the logit of the share below them.

        Inverting the distribution afresh would be too slow for a cut that is being dragged.
        """
        spacing = float(np.clip(min(self.alpha, self.beta) / 6, 0.002, 0.15))
        grid = ThetaGrid(-_LOGITS, _LOGITS, spacing)
        return Tabulated(lambda points: betaincinv(self.alpha, self.beta, expit(points)), grid)

    def tables(self, cuts: Floats) -> JointTables:
        """Compute the accuracy and consistency tables for cuts given as proportions of the range.

        The integral runs over the true scores' quantiles, where a density that is infinite at one end does no harm.
        """
        width = self.high - self.low
        below = betainc(self.alpha, self.beta, ((cuts - self.low) / width).clip(0, 1))
        ends = 0.25 ** np.arange(2, 14)
        share, weight = panels((0, 1), 0.5, below, np.concatenate([ends, 1 - ends]))
        true = self.low + width * self._quantile(logit(share).clip(-_LOGITS, _LOGITS)).clip(0, 1)
        level = np.searchsorted(below, share, side="right")
        return joint_tables(level, weight[:, None], lambda run: self.observed(cuts, true[run]), len(cuts) + 1)[0]


def _binomial(score: Ints, trials: int, true: Floats) -> Floats:
    """Compute the chance of each score, shaped (scores, 1), at each true proportion. It is 0 for an impossible one."""
    possible = score.clip(0, trials)
    ways = -np.log(trials + 1) - betaln(possible + 1, trials - possible + 1)
    return (score == possible) * np.exp(ways + xlogy(possible, true) + xlog1py(trials - possible, -true))


def fit_beta(
    proportion: Floats, share: Floats, variance: float, reliability: float, *, items: int | None, four: bool = True
) -> BetaModel:
    """Fit scores, as proportions of their range, by the method of moments. Raises InputError if no model fits.

    With the number of `items` the model is Hanson and Brennan's, and without it Livingston and Lewis's. Four
    parameters fall back to two if they would put true scores outside the range.
    """
    mean = float(share @ proportion)
    if variance < 1e-12:
        raise InputError("The scores do not vary.")
    true_variance, most = reliability * variance, mean * (1 - mean)
    if true_variance >= most:
        raise InputError("The scores vary more than any true scores within the range could.")
    if items is None:
        length, k = (most - true_variance) / (variance - true_variance), 0.0
    else:
        length = items
        k = items * ((items - 1) * true_variance - items * variance + most) / (2 * (most - true_variance))
        if k < -items / 2:  # twice the binomial's error variance, where the approximation gives negative chances
            raise InputError("The errors are too large for number-correct scores. Livingston-Lewis takes any scores.")
    if not 2 <= length <= MAX_LENGTH:
        raise InputError(
            f"The scores and reliability amount to a test of {length:.3g} items, which cannot be fitted: "
            f"it takes 2 to {MAX_LENGTH:,}."
        )

    moments = _true_moments(proportion * length, share, length, k)
    if four and len(moments) == _MOMENTS and (shape := _four_parameters(moments)):
        return BetaModel(*shape, length, k, 4, items is not None)
    spread = moments[1] - mean**2
    if not 0 < spread < most:
        raise InputError("No beta distribution of true scores fits these scores and this reliability.")
    size = most / spread - 1
    return BetaModel(mean * size, (1 - mean) * size, 0.0, 1.0, length, k, 2, items is not None)


def _true_moments(score: Floats, share: Floats, n: float, k: float) -> list[float]:
    """Compute the true proportions' raw moments from the scores' factorial moments (Lord, 1965, equation 37)."""
    moments = [float(share @ score) / n]
    falling, divisor = score, 1.0
    for r in range(2, min(_MOMENTS, int(n)) + 1):
        falling = falling * (score - r + 1) * (score >= r - 1e-9)
        divisor *= n - r + 1 if r > 2 else 1
        pairs = k * r * (r - 1)
        moments.append((float(share @ falling) / divisor + pairs * moments[-1]) / (n * (n - 1) + pairs))
    return moments


def _four_parameters(moments: list[float]) -> tuple[float, float, float, float] | None:
    """Find alpha, beta and the limits of the beta distribution that has these four moments (Hanson, 1991).

    Returns None if there is none, or if its limits fall outside 0 to 1.
    """
    mean, second, third, fourth = np.array(moments)
    with np.errstate(all="ignore"):
        variance = second - mean**2
        skew = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
        kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2
        size = 6 * (kurtosis - skew**2 - 1) / (6 + 3 * skew**2 - 2 * kurtosis)
        root = np.sqrt((size + 2) ** 2 * skew**2 + 16 * (size + 1))
        alpha = size / 2 * (1 - (size + 2) * skew / root)
        width = np.sqrt(variance) * root / 2
        low = mean - width * alpha / size
    if 0 < alpha < size and low >= 0 and low + width <= 1:
        return float(alpha), float(size - alpha), float(low), float(low + width)
    return None
