"""The scale that a cut moves along: where it can stop, and the population and the SEM in its metric."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.analyses.classification.cut_sets import supposing
from engine.analyses.classification.cut_trial import method_with
from engine.analyses.classification.forms import form_of, on_its_form, used_by
from engine.analyses.classification.method_beta import OnScores
from engine.analyses.classification.method_guo import OnResponses
from engine.analyses.classification.method_irt import OnNormal, OnStudents
from engine.analyses.classification.settings import Classification
from engine.arrays import Floats
from engine.classification.settings import Cuts
from engine.classification.suppression import pools
from engine.errors import InputError
from engine.irt.metrics import THETA, ScoreMetric
from engine.irt.scales import round_half_up
from engine.model.students import cuts_of, theta_scores_of
from engine.model.test import Test

_STOPS = 500  # about one to a pixel or two
_BARS = 70
_QUANTILES = 10_000
_TAIL = 0.001
_REACH = 3.1  # the SDs that leave such a tail of a normal distribution
MOST_WITHOUT_PLOT = 60  # students. Even the plot's ends would give their mean and SD.
_PUBLISHED_POOL, _PUBLISHED_STEP = 30, 10  # students


@dataclass(frozen=True, eq=False)
class Track:
    """The scale along which cuts are dragged, all in the cuts' metric.

    `stops` are the ascending values that a cut snaps to, within the `view`. `share` is the part of the population in
    the bar at each of `bars`: of `actual` scores, or else of a model's true scores. Unless `pooled` is 0, bars of fewer
    students than that are averaged with their neighbours. `se` is the conditional SEM at each `score`.

    Where the bars are of real `students`, `smoothed` is the `share` that may be published, or None if they are too few.
    """

    view: tuple[float, float]
    stops: Floats
    bars: Floats
    share: Floats
    actual: bool
    pooled: int
    score: Floats
    se: Floats
    students: bool = False
    smoothed: Floats | None = None

    def moved(self, values: tuple[float, ...], cut: int, to: float) -> tuple[float, ...]:
        """Move one cut to the stop nearest `to` that lies between its neighbours, and give all the cuts."""
        free = self._free(values, cut)
        return _replaced(values, cut, free[np.abs(free - to).argmin()]) if len(free) else values

    def stepped(self, values: tuple[float, ...], cut: int, steps: int) -> tuple[float, ...]:
        """Move one cut up or down by so many stops, or as far as it can go, and give all the cuts."""
        free = self._free(values, cut)
        ahead = free[free > values[cut]] if steps > 0 else free[free < values[cut]][::-1]
        return _replaced(values, cut, ahead[: abs(steps)][-1]) if len(ahead) else values

    def _free(self, values: tuple[float, ...], cut: int) -> Floats:
        bounds = (-np.inf, *values, np.inf)
        return self.stops[(self.stops > bounds[cut]) & (self.stops < bounds[cut + 2])]


def _replaced(values: tuple[float, ...], cut: int, value: float) -> tuple[float, ...]:
    return (*values[:cut], float(value), *values[cut + 1 :])


def track_of(test: Test, analysis: Classification, cuts: Cuts) -> Track:
    """Work out the scale, the population and the SEM for dragging these cuts. Raises InputError."""
    return CutScale(test, analysis, cuts).track()


class CutScale:
    """An analysis's population and errors, carried from their own metrics to that of the cuts."""

    def __init__(self, whole: Test, analysis: Classification, cuts: Cuts) -> None:
        self._method = method = method_with(whole, analysis, cuts)
        analysis = on_its_form(whole, analysis)
        test, self._values = used_by(supposing(whole, cuts), analysis), np.array(cuts.values)
        form = form_of(test, analysis)
        self._score_metric = score_metric = cuts_of(test, form, summed=True, on_theta=False).score_metric
        if isinstance(method, OnScores):
            alike = method.population.metric == cuts.metric and not method.behind
            self._scores_metric = score_metric if alike else theta_scores_of(test, method.population, form).score_metric
            self._axis = ScoreMetric("raw", method.behind.form) if method.behind else self._scores_metric
        else:
            assert isinstance(method, OnNormal | OnStudents | OnResponses)
            self._axis = method.errors.score_metric
            self._scores_metric = method.theta_scores.score_metric if isinstance(method, OnStudents) else self._axis
        self._scores, self._weights, self._counts = self._population()
        self._smallest = test.smallest_group
        self._students = self._counts is not None
        if isinstance(method, OnScores | OnStudents) and not method.population.are_people:
            self._smallest, self._students = 1, False
        curve = method.curve()
        score, se = self._carried(curve["score"], self._axis), self._sem(curve["score"], curve["se"])
        known = np.isfinite(score) & np.isfinite(se)
        self._score, self._se = score[known], se[known]

        ends = self._ends()
        width = float(np.ptp(ends)) or 1.0
        self._shown = np.add.outer([*ends, *self._values], np.array([-0.07, 0.07]) * width)
        self._step = 10.0 ** round(np.log10(max(np.ptp(self._shown), width) / _STOPS))
        alike = isinstance(method, OnScores | OnStudents) and self._scores_metric == score_metric
        if score_metric.scale or score_metric.form or (alike and (self._scores == np.round(self._scores)).all()):
            self._step = max(self._step, 1.0)
        self.limits = self._limits()

    def rounded(self, values: Floats) -> Floats:
        """Round to whole steps, without the stray digits of binary arithmetic."""
        return (round_half_up(values / self._step) * self._step).round(12) + 0.0

    def sem_at_cuts(self, places: Iterable[int]) -> Floats:
        """Give the SEM at the cuts in these places, in their metric. Raises InputError if no true score meets one."""
        columns, chosen = self._method.cut_columns(), list(places)
        sem, values = self._sem(columns["score"], columns["se"])[chosen], self._values[chosen]
        if not np.isfinite(sem).all():
            raise InputError(f"No true score meets the cut {values[~np.isfinite(sem)][0]:g}, so it has no SEM.")
        return sem

    def stops(self) -> Floats:
        """List the values that a cut can snap to, in ascending order."""
        score_metric = self._score_metric
        summed = score_metric.summed
        stops = np.unique(score_metric.by_raw[summed.possible_scores]) if summed else self._grid()
        return stops[(stops >= self.limits[0]) & (stops <= self.limits[1])]

    def shares_reaching(self, values: Floats) -> Floats:
        """Estimate the share of the population at or above each value. For a model, it is that of the true scores."""
        below = np.append(0, self._weights.cumsum())
        return 1 - below[np.searchsorted(self._scores, values)] / below[-1]

    def _grid(self) -> Floats:
        score_metric, step = self._score_metric, self._step
        low, high = self._shown.min(), self._shown.max()
        if score_metric.summed:
            low, high = score_metric.by_raw[[0, -1]]
        elif score_metric.scale:
            low, high = max(low, score_metric.scale.lowest), min(high, score_metric.scale.highest)
        return self.rounded(np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step)

    def track(self) -> Track:
        """Gather the stops, the population's bars and the SEM."""
        score_metric, step, grid, stops = self._score_metric, self._step, self._grid(), self.stops()
        # Each bar holds equally many steps, or whole scores would come out as a comb.
        stride = int(np.gcd.reduce(score_metric.form.weight)) if score_metric.form else 1
        width = step * stride * np.ceil(len(grid) / stride / _BARS)
        edges = grid[0] - step / 2 + width * np.arange(np.ceil(len(grid) * step / width) + 1)
        share, pooled = self._shares(edges)
        view = min(edges[0], self._values[0] - width), max(edges[-1], self._values[-1] + width)
        inside = (self._score >= view[0]) & (self._score <= view[1])
        actual = not isinstance(self._method, OnNormal)
        bars, score, se = edges[:-1] + width / 2, self._score[inside], self._se[inside]
        return Track(view, stops, bars, share, actual, pooled, score, se, self._students, self._smoothed(edges))

    def _ends(self) -> Floats:
        """Find where the population thins out. For students that follows from their mean and SD, and not one score."""
        if self._counts is None:
            return np.quantile(self._scores, [_TAIL, 1 - _TAIL])
        mean = np.average(self._scores, weights=self._weights)
        sd = np.sqrt(np.average((self._scores - mean) ** 2, weights=self._weights))
        ends = mean + np.array([-_REACH, _REACH]) * sd
        if isinstance(self._method, OnScores) and self._axis == self._score_metric:
            return ends.clip(self._method.low, self._method.high)
        return ends

    def _shares(self, edges: Floats) -> tuple[Floats, int]:
        """Give each bar's share, and the size to which bars were pooled if any were.

        Students beyond the ends are in no bar.
        """
        if self._counts is None:
            return np.histogram(self._scores, edges)[0] / len(self._scores), 0
        weights, counts = self._in_bars(edges)
        sparse, starts = (counts > 0) & (counts < self._smallest), pools(counts, self._smallest)[1:]
        for own, few in zip(np.split(weights, starts), np.split(sparse, starts), strict=True):
            if few.any():
                own[:] = own.mean()
        return weights, self._smallest if sparse.any() else 0

    def _smoothed(self, edges: Floats) -> Floats | None:
        """Average the bars over runs of many students, and round them so that no run's count can be read from them."""
        if self._counts is None or self._counts.sum() <= MOST_WITHOUT_PLOT:
            return None
        weights, counts = self._in_bars(edges)
        starts, step = pools(counts, max(_PUBLISHED_POOL, self._smallest)), _PUBLISHED_STEP / self._counts.sum()
        # The running total is what is rounded, so that the errors do not add up along the scale.
        running = np.round(np.add.reduceat(weights, starts).cumsum() / step) * step
        lengths = np.diff(starts, append=len(weights))
        return np.repeat(np.diff(running, prepend=0) / lengths, lengths)

    def _in_bars(self, edges: Floats) -> tuple[Floats, Floats]:
        """Give each bar's share of everyone's weight, and its number of students."""
        weights, counts = (np.histogram(self._scores, edges, weights=each)[0] for each in (self._weights, self._counts))
        return weights / self._weights.sum(), counts

    def _limits(self) -> tuple[float, float]:
        """Find the lowest and highest cut that leave some scores (by Rudner, abilities) on each side."""
        method, score_metric, step = self._method, self._score_metric, self._step
        low, high = -np.inf, np.inf
        if score_metric.summed:
            possible = np.unique(score_metric.by_raw[score_metric.summed.possible_scores])[1:]
            if isinstance(method, OnNormal | OnStudents) and not method.summed:
                theta = (
                    score_metric.scale.theta_at(possible)
                    if score_metric.scale
                    else score_metric.theta_reaching(possible)
                )
                possible = possible[np.isfinite(theta)]
            low, high = np.sort(np.concatenate([possible, self._values]))[[0, -1]]
        elif score_metric.scale:
            low, high = score_metric.scale.lowest + 1, score_metric.scale.highest
        if isinstance(method, OnScores) and self._axis == score_metric:
            low, high = max(low, method.low + step), min(high, method.high)
        if isinstance(method, OnResponses) and score_metric == THETA:
            low, high = self.rounded(np.array(method.patterns.bounds) + np.array([step, -step]))
        return float(low), float(high)

    def _population(self) -> tuple[Floats, Floats, Floats | None]:
        """Give the ascending scores, their weights and, if they are real students', how many have each."""
        method, score_metric, counts = self._method, self._score_metric, None
        if isinstance(method, OnScores | OnStudents):
            places, weights = method.cohort.by_group()[0]
            scores, counts, source = method.cohort.scores[places], method.cohort.counts[places], self._scores_metric
        elif isinstance(method, OnResponses):
            scores = np.sort(method.patterns.raw if method.by_raw else method.patterns.theta)
            weights = counts = np.ones(len(scores))
            source = ScoreMetric("raw", method.form) if method.by_raw else THETA
        else:
            assert isinstance(method, OnNormal)
            scores = method.population.quantile((np.arange(_QUANTILES) + 0.5) / _QUANTILES)
            weights, source = np.ones(_QUANTILES), THETA
        if source.form and source.form is score_metric.summed and score_metric.scale:
            scores = score_metric.scale.convert(scores)
        elif source != score_metric:
            if counts is not None and len(scores) > _QUANTILES:  # as good a picture, at a fraction of the cost
                starts = np.arange(0, len(scores), len(scores) // _QUANTILES)
                scores, weights, counts = scores[starts], *(np.add.reduceat(each, starts) for each in (weights, counts))
            scores = score_metric.score(source.theta_of(scores))
        # Reported scores stop at the scale's ends, and true scores do not.
        if score_metric.scale and counts is not None:
            scores = scores.clip(score_metric.scale.lowest, score_metric.scale.highest)
        return scores, weights, counts

    def _carried(self, scores: Floats, source: ScoreMetric) -> Floats:
        """Carry true scores to the cuts' metric. A score that no ability has becomes NaN."""
        if source == self._score_metric:
            return scores
        theta = source.theta_reaching(np.nan_to_num(scores))
        known = np.isfinite(theta) & np.isfinite(scores)
        return np.where(known, self._score_metric.score(np.where(known, theta, 0)), np.nan)

    def _sem(self, score: Floats, se: Floats) -> Floats:
        """Carry an SE to the cuts' metric, as half the range that a score plus and minus its SE covers there.

        Near an end of the scale it is the inner half of that range.
        """
        low, middle, high = (self._carried(score + sign * se, self._axis) for sign in (-1, 0, 1))
        return np.where(np.isnan(low), high - middle, np.where(np.isnan(high), middle - low, (high - low) / 2))
