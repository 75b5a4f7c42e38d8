"""Scores in each reporting category: their precision, and how often Below and Above are right."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Floats, Ints
from engine.cat.design import Design
from engine.cat.outcomes.base import Columns, FinishedBatch, Outcome
from engine.cat.outcomes.recovery import Recovery, Scores, sums_by_fold, withheld_below
from engine.cat.outcomes.scales import Scales
from engine.cat.schedule import Schedule
from engine.classification.categories import ABOVE, BELOW, NEAR, category_level
from engine.irt.estimation import Scorer
from engine.stats.jackknife import jackknife

_ROWS_AT_ONCE = 5000
LABEL_TERMS = ("below", "near", "above", "below_accuracy", "above_accuracy")


class CategoryScores(NamedTuple):
    """A score for each pair of a `test` and a `category` of which it had `length` items. Each is shaped (pairs,)."""

    test: Ints
    category: Ints
    theta: Floats
    se: Floats
    length: Ints


def category_scores(
    scorer: Scorer,
    category_of: Ints,
    categories: int,
    items: NDArray[np.integer[Any]],
    responses: NDArray[np.integer[Any]],
    length: Ints,
    limits: tuple[float, float],
) -> CategoryScores:
    """Score each test's categories from their own items. A score stops at the `limits`, and has the error there.

    `category_of` numbers each of the scorer's items, with -1 for none. A test is the first `length` of its row of
    `items` and `responses`. The scorer needs room for a row for each test and category.
    """
    given = np.zeros(len(length) * categories, np.intp)
    scorer.start(len(given))
    for step in range(length.max()):
        item = items[:, step].astype(np.intp)
        who = np.flatnonzero((step < length) & (category_of[item] >= 0))
        rows = who * categories + category_of[item[who]]
        scorer.add(item[who], responses[:, step][who].astype(np.intp), rows)
        given[rows] += 1
    rows = np.flatnonzero(given)
    theta = scorer.theta(len(given))[rows].clip(*limits)
    return CategoryScores(rows // categories, rows % categories, theta, scorer.se(rows, theta), given[rows])


def label_terms(true: Floats, theta: Floats, se: Floats, cut: float, k: float) -> dict[str, ArrayLike]:
    """Mark the scores that are Below, Near and Above the cut, and those rightly so, under the names in LABEL_TERMS."""
    level, truly_above = category_level(theta, se, cut, k), np.where(np.isnan(true), np.nan, true >= cut)
    below, above = level == BELOW, level == ABOVE
    return dict(
        zip(LABEL_TERMS, (below, level == NEAR, above, below * (1 - truly_above), above * truly_above), strict=True)
    )


def label_accuracy(means: dict[str, Floats]) -> dict[str, Floats]:
    """Compute, from the means of `label_terms`, the share of Below, of Above and of both that are on the true side."""
    below, above = means["below_accuracy"], means["above_accuracy"]
    return {
        "below_accuracy": below / means["below"],
        "above_accuracy": above / means["above"],
        "accuracy": (below + above) / (means["below"] + means["above"]),
    }


class Subscores(Outcome):
    """The table `subscores`. Each reporting category is scored from its own items, and judged by the same true theta.

    Like any score on a reporting scale, subscores and their true values stop at its lowest and highest score. `n`
    counts the tests that had any item of the category, and the other columns describe those. `on_bound` is the share of
    subscores that are at such a limit or at a bound of the estimates.

    If the study has a proficiency cut, `below`, `near` and `above` are the shares with each label, and `label_accuracy`
    describes three more columns.
    """

    def __init__(self, schedule: Schedule, scales: Scales) -> None:
        super().__init__(schedule)
        study = self.study
        self._tables, self._scales, self._names = schedule.tables, scales, study.categories
        self._limits, self._rules = study.score_limits, study.settings.category_rules
        index = {name: k for k, name in enumerate(self._names)}
        self._category = np.array([index.get(name, -1) for name in study.category_of(schedule.tables.items)])
        further = ["length", "on_bound", *(LABEL_TERMS if self._rules.cut else ())]
        self._recovery = Recovery(scaled=study.scale is not None, further=further)

    def count(self, finished: FinishedBatch) -> Floats:
        batch, categories = finished.batch, len(self._names)
        size = max(_ROWS_AT_ONCE // categories, 1)
        scorer = Scorer(self._tables, batch.estimator, size * categories, map_se=self.study.settings.map_se)
        low, high = np.clip(self._limits, *self.study.bounds)
        sums = []
        for start in range(0, len(batch.positions), size):
            part = slice(start, start + size)
            tests = batch.tests.items[part], batch.tests.responses[part], finished.length[part]
            scores = category_scores(scorer, self._category, categories, *tests, (low, high))
            terms = self._terms(scores, batch.true_theta[part][scores.test], (low, high))
            sums.append(sums_by_fold(terms, finished.fold[part][scores.test], scores.category, categories))
        total: Floats = np.sum(sums, axis=0)
        return total

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        def statistics(sums: Floats) -> dict[str, Floats]:
            figures = self._recovery.statistics(sums)
            return figures | label_accuracy(figures) if self._rules.cut else figures

        n, figures = total[:, 0].sum(axis=0).astype(int), jackknife(total, statistics)
        if self.study.post_hoc:
            figures = withheld_below(figures, n, self.study.smallest_group)
        return {"subscores": {"category": self._names, "n": n, **figures}}

    def _terms(self, scores: CategoryScores, true: Floats, ends: tuple[float, float]) -> Floats:
        theta, se, scales = scores.theta, scores.se, self._scales
        further: dict[str, ArrayLike] = {"length": scores.length, "on_bound": (theta <= ends[0]) | (theta >= ends[1])}
        if self._rules.cut:
            further |= label_terms(true, theta, se, self.study.cuts[self._rules.cut - 1], self._rules.k)
        true = true.clip(*self._limits)
        on_scales = [Scores(true, theta, se, ends)]
        if self.study.scale:
            on_scales.append(Scores(scales(true)[-1], scales(theta)[-1], scales.sem(theta, se), scales.ends))
        return self._recovery.terms(on_scales, further)
