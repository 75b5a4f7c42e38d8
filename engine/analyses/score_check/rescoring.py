"""Scoring responses by one rule: from the raw score, or from the whole pattern."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from engine.analyses.checks.csems import raw_score_ses
from engine.analyses.score_check.settings import ScoringRule
from engine.analyses.table_check.recompute import Line, RawScores, rounded_to_step
from engine.analyses.table_check.settings import Scoring
from engine.arrays import Floats
from engine.irt.estimation import Estimator, Prior, Scorer, ScoringTables
from engine.irt.items import ItemSet
from engine.irt.summed import score_distribution
from engine.progress import Progress

Patterns = NDArray[np.int8]  # item scores shaped (students, items), with -1 for none

_CELLS_AT_ONCE = 250_000
# The mistakes that are tried in turn mostly share their tables. Those of a pool are too large to keep for every rule.
_scoring_tables = lru_cache(2)(ScoringTables)


class Rescored(NamedTuple):
    """Students' `raw` scores and thetas, and the thetas' `ses` by each usual rule, all shaped (students,).

    Theta is infinite where the rule gives none.
    """

    raw: Floats
    theta: Floats
    ses: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Rescorer:
    """Scores a `form` by a `rule`. A theta may be off by `tolerance`, and `longest` is the most items that anyone took.

    The scale is the `line`, within its `limits`, or the `table` with the scale score of each raw score from 0. Beside a
    table, the line is `fitted` to it, and `basis` says how the table gives a raw score its theta. An estimate that
    reaches one of the `widest` bounds is taken to be infinite. With `decimals`, theta is rounded before it is scaled.
    """

    form: ItemSet
    rule: ScoringRule
    tolerance: float
    widest: tuple[float, float]
    longest: int
    line: Line | None = None
    limits: tuple[float, float] = (-np.inf, np.inf)
    table: Floats | None = None
    basis: Scoring = "characteristic"
    decimals: int | None = None

    def by(self, **changes: Any) -> Self:
        """Make a rescorer whose rule has these changes."""
        return replace(self, rule=self.rule.model_copy(update=changes))

    @property
    def fitted(self) -> bool:
        """Whether the line is only fitted to a conversion table."""
        return self.table is not None

    @property
    def span(self) -> tuple[float, float]:
        """The thetas beyond which the reported score stays at a limit."""
        low, high = self.rule.bounds if self.rule.by_pattern else (-np.inf, np.inf)
        if self.line:
            inside = 1 if self.fitted else 0  # a fitted line is only good to a part of a point
            ends = (np.add(self.limits, [inside, -inside]) - self.line.intercept) / self.line.slope
            low, high = max(low, ends[0]), min(high, ends[1])
        return low, high

    def patterns(self, responses: Patterns) -> Patterns:
        """Give the responses as the rule counts them."""
        return np.maximum(responses, 0) if self.rule.omitted == "wrong" else responses

    def rescored(self, patterns: Patterns, progress: Progress | None = None) -> Rescored:
        """Score `patterns` that are already as the rule counts them."""
        raw = self.form.raw_scores(patterns)
        if not self.rule.by_pattern:
            theta, ses = self._by_raw_score
            row = raw.astype(np.intp)
            return Rescored(raw, theta[row], {name: se[row] for name, se in ses.items()})
        size, parts = max(_CELLS_AT_ONCE // len(self.form), 500), []
        estimator = cast(Estimator, self.rule.scoring)
        scorer = Scorer(self._tables(), estimator, min(size, len(patterns)), track=["information"])
        for start in range(0, len(patterns), size):
            if progress:
                progress.check()
            parts.append(self._estimates(scorer, patterns[start : start + size]))
        theta = np.concatenate([theta for theta, _ in parts])
        ses = {name: np.concatenate([ses[name] for _, ses in parts]) for name in parts[0][1]}
        low, high = np.add(self.widest, [1e-9, -1e-9])
        return Rescored(raw, np.select([theta <= low, theta >= high], [-np.inf, np.inf], theta), ses)

    def unrounded(self, scores: Rescored, shift: float = 0.0) -> Floats:
        """Give the scale scores within their limits, with theta moved by `shift`. They are NaN if there is no scale."""
        if self.rule.scoring == "table" and self.table is not None:
            return self.table[scores.raw.astype(np.intp).clip(max=len(self.table) - 1)].clip(*self.limits)
        if self.line is None:
            return np.full(len(scores.raw), np.nan)
        theta = scores.theta + shift if self.decimals is None else (scores.theta + shift).round(self.decimals)
        slack = np.sign(shift) / 2 if self.fitted else 0.0
        scaled: Floats = self.line.slope * theta + self.line.intercept + slack
        return scaled.clip(*self.limits)

    def reported(self, scores: Rescored, shift: float = 0.0, step: float = 1.0) -> Floats:
        """Round the `unrounded` scale scores by the rule, to multiples of `step`."""
        return rounded_to_step(self.unrounded(scores, shift), self.rule.rounding, step)

    def _tables(self) -> ScoringTables:
        longest = len(self.form) if self.rule.omitted == "wrong" else self.longest
        return _scoring_tables(self.form, self.rule.bounds, Prior(*self.rule.prior), longest)

    def _estimates(self, scorer: Scorer, patterns: Patterns) -> tuple[Floats, dict[str, Floats]]:
        rows = np.arange(len(patterns))
        scorer.load(patterns)
        theta = scorer.theta(len(rows))
        information = np.exp(scorer.log_information(rows, theta))
        ses = {"information": information**-0.5}
        if scorer.estimator in ("EAP", "MAP"):
            with_prior = (information + self.rule.prior[1] ** -2) ** -0.5
            ses = {"posterior": scorer.se(rows, theta), "information and prior": with_prior, **ses}
        return theta, ses

    @cached_property
    def _by_raw_score(self) -> tuple[Floats, dict[str, Floats]]:
        """The theta of each raw score from 0, and its SEs."""
        scores = RawScores(self.form, np.arange(self.form.perfect_score + 1.0), self.rule.prior)
        theta = scores.theta(self.basis, self.rule.extremes)
        finite = theta.clip(*self.widest)
        ses = raw_score_ses(self.form, finite)
        if self.basis == "eap":
            ses = {"posterior": scores.posterior[1], **ses}
        if self.line and self.table is not None and len(self.table) == len(theta):
            reported, chances = self.table.clip(*self.limits), score_distribution(self.form, finite)
            variance = reported**2 @ chances - (reported @ chances) ** 2
            ses["reported score"] = np.sqrt(variance.clip(0)) / self.line.slope
        return theta, ses
