"""Computing a conversion table from a form's items, and finding the scale and rules that best fit a published one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeVar, get_args

import numpy as np

from engine.analyses.table_check.settings import Extremes, Rounding, Scoring, TableCheck, TableRules
from engine.arrays import Bools, Floats
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.irt.scales import round_half_up
from engine.irt.summed import score_distribution

T = TypeVar("T")

_USUAL = TableRules()
_PRIOR_POINTS = np.linspace(-6, 6, 241)  # in SDs
_ROUNDING_ERROR = 1e-9
_LEAST_FITTED_ROWS = 4
_MOST_OUTLIERS = 0.2  # the share of rows that a fitted line, or a step, may set aside
_STEPS = (10, 5, 1, 0.5, 0.1, 0.01, 0.001, 0.0001)
# An end row is wild if it is further from the next than these shares of the other rows' range. A short table's limits
# can lie further out, because its other rows cover less of the scale.
_WILD_END, _WILD_END_IF_SHORT, _SHORT_TABLE = 0.75, 2.0, 20
_LEAST_FOR_LARGE_STEP = 8  # fewer different scores could be multiples of 5 by chance


class Line(NamedTuple):
    """A linear scale: slope x theta + intercept."""

    slope: float
    intercept: float


@dataclass(frozen=True)
class RawScores:
    """The `raw` scores of a table on a `form`, shaped (rows,), with the theta that each kind of scoring gives them.

    `prior` is the mean and SD of theta. If `decimals` is given, the thetas are rounded to that many places.
    """

    form: ItemSet
    raw: Floats
    prior: tuple[float, float]
    decimals: int | None = None

    @cached_property
    def characteristic(self) -> Floats:
        """The theta at which the characteristic curve meets each score. It is infinite where the curve never does."""
        return self.form.theta_at(self.raw)

    @cached_property
    def posterior(self) -> tuple[Floats, Floats]:
        """The mean and SD of theta given each raw score (Thissen and others, 1995)."""
        theta = self.prior[0] + self.prior[1] * _PRIOR_POINTS
        joint = score_distribution(self.form, theta) * np.exp(-0.5 * _PRIOR_POINTS**2)
        possible = np.flatnonzero(joint.sum(axis=1) > 0)
        posterior = joint[possible] / joint[possible].sum(axis=1, keepdims=True)
        mean = posterior @ theta
        sd = np.sqrt((posterior * (theta - mean[:, None]) ** 2).sum(axis=1))
        return np.interp(self.raw, possible, mean), np.interp(self.raw, possible, sd)

    def theta(self, scoring: Scoring, extremes: Extremes = "limits") -> Floats:
        """Give each raw score's theta. It is infinite where the rules give the score none."""
        theta = self.posterior[0] if scoring == "eap" else self.characteristic
        if scoring == "characteristic" and extremes not in ("limits", "line"):
            inner = theta[np.isfinite(theta)]
            low, high = self._moved_inside[extremes]
            theta = theta.clip(inner.min(initial=low), inner.max(initial=high))
        return theta if self.decimals is None else theta.round(self.decimals)

    @cached_property
    def _moved_inside(self) -> dict[str, Floats]:
        """The thetas of chance and of a perfect score, for each number of points by which rules move them."""
        names = [name for name in get_args(Extremes) if name[0].isdigit()]
        points = np.array(names, dtype=float)
        ends = self.form.theta_at(np.append(self.form.chance_score + points, self.form.perfect_score - points))
        return dict(zip(names, ends.reshape(2, -1).T, strict=True))


class Recomputed(NamedTuple):
    """A table as the `rules` and the `line` make it. Each array is shaped (rows,).

    `unrounded` holds the scale scores within their limits, before rounding. `agrees` marks those that are as published.
    """

    rules: TableRules
    line: Line
    theta: Floats
    unrounded: Floats
    scores: Floats
    agrees: Bools

    @property
    def differing(self) -> int:
        """The number of rows that are not as published."""
        return int((~self.agrees).sum())


def limits_of(check: TableCheck) -> tuple[float, float]:
    """Give the lowest and the highest scale score, which by default are those in the table's first and last rows.

    A row that lies too far out to be a limit, as with a digit too many or too few, gives way to the one beside it.
    """
    scores = [score for _, score in check.table]
    lowest, highest = scores[0], scores[-1]
    if len(set(inner := scores[1:-1])) >= _LEAST_FITTED_ROWS:
        reach = (_WILD_END_IF_SHORT if len(scores) < _SHORT_TABLE else _WILD_END) * (max(inner) - min(inner))
        lowest = inner[0] if inner[0] - lowest > reach else lowest
        highest = inner[-1] if highest - inner[-1] > reach else highest
    return lowest if check.lowest is None else check.lowest, highest if check.highest is None else check.highest


def step_of(check: TableCheck) -> float:
    """Give the step of the scale scores, which by default is the largest usual one that nearly all of them go in."""
    if check.step:
        return check.step
    scores = np.unique([score for _, score in check.table])
    for step in _STEPS:
        off = np.abs(scores / step - (scores / step).round()) > 1e-6
        if off.mean() <= _MOST_OUTLIERS and (step <= 1 or len(scores) >= _LEAST_FOR_LARGE_STEP):
            return step
    return _STEPS[-1]


def with_limits(check: TableCheck, scores: RawScores, published: Floats) -> TableCheck:
    """Fill in the limits that are left out, from the table's ends. Raises InputError unless the scale rises.

    An end that is itself mistyped would put the blame on other rows. So the row beside it gives the limit instead, if
    that explains more of the table.
    """
    ends, (lowest, highest) = [score for _, score in check.table], limits_of(check)
    lows = [lowest, *ends[1:2]] if check.lowest is None else [lowest]
    highs = [highest, *ends[-2:-1]] if check.highest is None else [highest]
    choices = [
        check.edited(lowest=low, highest=high) for low, high in dict.fromkeys(product(lows, highs)) if low < high
    ]
    if not choices:
        raise InputError(
            f"The scale would run from {lows[0]:g} to {highs[0]:g}, so it does not rise. Check the table's columns, "
            "and enter the lowest and the highest score."
        )
    differing = []
    for each in choices:
        differing.append(
            min((table.differing for table in under_each_rule(each, scores, published)), default=len(ends))
        )
        if differing == [0]:
            break
    least = min(differing)
    return choices[differing.index(least) if least <= _MOST_OUTLIERS * len(ends) else 0]


def under_each_rule(check: TableCheck, scores: RawScores, published: Floats) -> list[Recomputed]:
    """Recompute the table under every set of rules that the check allows, the most usual first.

    `published` is shaped (rows,), with NaN for a row that the table lacks. The list is empty if the scale has to be
    fitted, and too few rows can be used for that.
    """
    limits, step, found = limits_of(check), step_of(check), []
    for scoring in _allowed(check.scoring, Scoring):
        line = _line_of(check, scores.theta(scoring), published, limits)
        if line is None:
            continue
        extremes = _allowed(check.extremes if scoring == "characteristic" else _USUAL.extremes, Extremes)
        # A fitted intercept takes up the half step by which the ways of rounding differ.
        roundings = _allowed(check.rounding if check.slope else _USUAL.rounding, Rounding)
        for extreme, rounding in product(extremes, roundings):
            rules = TableRules.model_construct(scoring=scoring, extremes=extreme, rounding=rounding)
            theta = scores.theta(scoring, extreme)
            unrounded = _scaled(scores.raw, theta, line, limits, along_line=extreme == "line")
            computed = rounded_to_step(unrounded, rounding, step).clip(*limits)
            computed[scores.raw > scores.form.perfect_score + 0.5] = np.nan
            agrees = np.abs(computed - published) < step * 1e-3
            found.append(Recomputed(rules, line, theta, unrounded, computed, agrees))
    return found


def best_of(tables: Sequence[Recomputed]) -> Recomputed:
    """Choose the table with the fewest rows that differ, and of those the one under the most usual rules.

    Raises InputError if there is none.
    """
    if not tables:
        raise InputError(
            "Too few of the table's rows lie between its ends to fit a scale. Enter the slope and intercept."
        )
    return min(tables, key=lambda table: table.differing)


def _allowed(chosen: T | None, options: object) -> list[T]:
    return [chosen] if chosen else list(get_args(options))


def _scaled(raw: Floats, theta: Floats, line: Line, limits: tuple[float, float], *, along_line: bool) -> Floats:
    scaled: Floats = (line.slope * theta + line.intercept).clip(*limits)
    below = theta == -np.inf
    if along_line and not below.all():
        first = int(below.argmin())
        scaled[below] = np.interp(raw[below], [0, raw[first]], [limits[0], scaled[first]])
    return scaled


def rounded_to_step(scores: Floats, rounding: Rounding, step: float) -> Floats:
    """Round scale scores to multiples of `step`."""
    steps = scores / step
    if rounding == "nearest":
        whole = round_half_up(steps)
    else:
        whole = np.floor(steps + _ROUNDING_ERROR) if rounding == "down" else np.ceil(steps - _ROUNDING_ERROR)
    return (whole * step).round(6)


def _line_of(check: TableCheck, theta: Floats, published: Floats, limits: tuple[float, float]) -> Line | None:
    if check.slope is not None and check.intercept is not None:
        return Line(check.slope, check.intercept)
    inside = np.isfinite(theta) & (published > limits[0]) & (published < limits[1])
    return fitted_line(theta[inside], published[inside], step_of(check))


def fitted_line(theta: Floats, scores: Floats, step: float) -> Line | None:
    """Find a line that rounds to as many of the `scores` as it can, at ascending `theta`. It is None if none rises.

    Least squares would be drawn towards an altered row, and would miss rows that the true line reproduces. So this
    makes the largest miss as small as it can be, and sets aside the worst rows one by one until the rest are
    reproduced. If that would take too many, the table is not linear, and the line is that of least squares.
    """
    if len(np.unique(theta)) < _LEAST_FITTED_ROWS or np.ptp(scores) == 0:
        return None
    kept = np.arange(len(theta))
    while True:
        line = _minimax_line(theta[kept], scores[kept])
        if np.abs(line.slope * theta[kept] + line.intercept - scores[kept]).max() <= step / 2:
            break
        if len(kept) <= max((1 - _MOST_OUTLIERS) * len(theta), _LEAST_FITTED_ROWS):
            line = Line(*np.polyfit(theta, scores, 1).tolist())
            break
        kept = np.delete(kept, _furthest_out(theta[kept], scores[kept]))
    return line if line.slope > 0 else None


def _minimax_line(theta: Floats, scores: Floats) -> Line:
    """Find the line whose largest miss is least. That miss is convex in the slope, so finer grids close in on it."""
    centre = reach = float(np.ptp(scores) / np.ptp(theta))
    for _ in range(6):
        slopes = np.linspace(centre - reach, centre + reach, 41)
        centre, reach = float(slopes[np.ptp(scores - slopes[:, None] * theta, axis=1).argmin()]), reach / 20
    missed = scores - centre * theta
    return Line(centre, float(missed.max() + missed.min()) / 2)


def _furthest_out(theta: Floats, scores: Floats) -> int:
    """Find the row whose removal most reduces the squared error of a straight line."""
    centred = theta - theta.mean()
    residual = scores - scores.mean() - centred * (centred @ scores) / (centred @ centred)
    leverage = 1 / len(theta) + centred**2 / (centred @ centred)
    return int((residual**2 / np.maximum(1 - leverage, _ROUNDING_ERROR)).argmax())


def rows_of(check: TableCheck, form: ItemSet) -> tuple[Floats, Floats]:
    """List the raw scores to compare, and the published score of each, which is NaN where the table lacks the row.

    They are the table's own, and any other that a student can get. A table may start as high as the chance score.
    """
    own, published = np.array(check.table).T
    needed = form.possible_scores[form.possible_scores >= min(own[0], form.chance_score)]
    raw = np.union1d(own, needed).astype(float)
    scores = np.full(len(raw), np.nan)
    scores[np.searchsorted(raw, own)] = published
    return raw, scores
