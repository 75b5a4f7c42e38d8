"""How well estimates recover true theta: overall, by decile, at each cut, and by reporting category."""

import numpy as np
from numpy.typing import ArrayLike

from engine.cat.design import Design
from engine.cat.loop import Reason
from engine.cat.outcomes.base import FOLDS, Z_95, Columns, Finished, Outcome, jackknife
from engine.cat.schedule import Schedule
from engine.cat.settings import RecordedSimulees
from engine.cat.study import Study
from engine.irt.estimation import Scorer
from engine.irt.models import Floats, Ints

NEAR_CUT_SDS = 0.1
_SUBSCORE_ROWS = 5000
_TERMS = 8  # those that every row sums


class Precision(Outcome):
    """A row's `part` is all, decile or cut, and `label` numbers it. A grid of simulees has only the first.

    `coverage` is that of the estimate plus and minus 1.96 SEs. Overall, `reliability` is the squared correlation of
    estimate and truth. For part of the scale it is V / (V + mean squared error there), with V the variance of all true
    thetas. `undecided` is the share of tests that ended without meeting their stopping rule.
    """

    def __init__(self, schedule: Schedule, scale_names: list[str]) -> None:
        super().__init__(schedule)
        self._scales = scale_names[1:]
        on_grid = self.simulees.points is not None
        self._deciles, self._cuts = (0, np.empty(0)) if on_grid else (self.simulees.groups, self.study.cuts)

    def count(self, finished: Finished) -> Floats:
        batch, (low, high) = finished.batch, self.study.bounds
        undecided = batch.tests.reason[finished.stop] != Reason.CRITERION
        if batch.design.stops[finished.stop].rule == "length":
            undecided = batch.tests.reason[finished.stop] == Reason.EXHAUSTED
        further = ((finished.theta <= low) | (finished.theta >= high), undecided, *finished.errors[1:] ** 2)
        terms = _terms(
            batch.true_theta - self.study.population.mean, finished.errors[0], finished.se, finished.length, *further
        )
        sums = [_sums(terms, finished.fold, 0, 1)]
        if self._deciles:
            sums.append(_sums(terms, finished.fold, self.simulees.group[batch.positions], self._deciles))
        for cut in self._cuts:
            near = np.abs(batch.true_theta - cut) <= NEAR_CUT_SDS * self.study.population.sd
            sums.append(_sums(terms[:, near], finished.fold[near], 0, 1))
        return np.concatenate(sums, axis=2)

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        def statistics(sums: Floats) -> dict[str, Floats]:
            values, means = _recovery(sums), sums[:, _TERMS:] / sums[:, :1]
            variance = _variance(sums)[:, :1]
            values["reliability"][:, 1:] = (variance / (variance + values["rmse"] ** 2))[:, 1:]
            squares = {f"rmse_{scale}": np.sqrt(means[:, k]) for k, scale in enumerate(self._scales, 2)}
            return {**values, "on_bound": means[:, 0], "undecided": means[:, 1], **squares}

        n = total[:, 0].sum(axis=0)
        with np.errstate(invalid="ignore"):
            figures = {
                "theta": total[:, 1].sum(axis=0) / n + self.study.population.mean,
                **jackknife(total, statistics),
            }
        figures = _suppressed(figures, n, self.study)
        counts = {"all": 1, "decile": self._deciles, "cut": len(self._cuts)}
        parts, labels = zip(*((part, k + 1) for part, count in counts.items() for k in range(count)), strict=True)
        return {"precision": {"part": parts, "label": labels, "n": n.astype(int), **figures}}


class Subscores(Outcome):
    """Each reporting category scored from its own items alone, against the same true theta.

    `n` counts the tests that had any item of the category, and the other columns describe those.
    """

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule)
        self._tables, self._names = schedule.tables, self.study.categories
        index = {name: k for k, name in enumerate(self._names)}
        self._category = np.array([index.get(name, -1) for name in self.study.category_of(schedule.tables.items)])

    def count(self, finished: Finished) -> Floats:
        batch, categories = finished.batch, len(self._names)
        size = max(_SUBSCORE_ROWS // categories, 1)
        scorer = Scorer(self._tables, batch.estimator, size * categories, map_se=self.study.settings.map_se)
        total = np.zeros((FOLDS, _TERMS, categories))
        for start in range(0, len(batch.positions), size):
            part = slice(start, start + size)
            length = finished.length[part]
            given = np.zeros(len(length) * categories, np.intp)
            scorer.start(len(given))
            for step in range(length.max()):
                item = batch.tests.items[part, step].astype(np.intp)
                who = np.flatnonzero((step < length) & (self._category[item] >= 0))
                rows = who * categories + self._category[item[who]]
                scorer.add(item[who], batch.tests.responses[part, step][who].astype(np.intp), rows)
                given[rows] += 1
            rows = np.flatnonzero(given)
            who, theta = rows // categories, scorer.theta(len(given))[rows]
            true = batch.true_theta[part][who]
            terms = _terms(true - self.study.population.mean, theta - true, scorer.se(rows, theta), given[rows])
            total += _sums(terms, finished.fold[part][who], rows % categories, categories)
        return total

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        n = total[:, 0].sum(axis=0).astype(int)
        return {
            "subscores": {"category": self._names, "n": n, **_suppressed(jackknife(total, _recovery), n, self.study)}
        }


def _suppressed(figures: dict[str, Floats], n: Floats | Ints, study: Study) -> dict[str, Floats]:
    """With NaN wherever `n` counts too few real students."""
    if not isinstance(study.settings.simulees, RecordedSimulees):
        return figures
    return {name: np.where(n < study.smallest_group, np.nan, values) for name, values in figures.items()}


def _terms(true: Floats, error: Floats, se: Floats, length: Ints, *further: ArrayLike) -> Floats:
    """What is summed, shaped (terms, simulees). `true` is centred, so that its variance loses no digits."""
    covered = np.abs(error) <= Z_95 * se
    return np.array(
        [np.ones(len(true)), true, true**2, error, error**2, true * error, covered, length, *further], float
    )


def _sums(terms: Floats, fold: Ints, part: Ints | int, parts: int) -> Floats:
    """Shaped (FOLDS, terms, parts)."""
    cell = fold * parts + part
    return np.stack(
        [np.bincount(cell, term, FOLDS * parts).reshape(FOLDS, parts) for term in terms], axis=1, dtype=float
    )


def _variance(sums: Floats) -> Floats:
    """Of true theta; NaN where it does not vary."""
    mean, square = sums[:, 1] / sums[:, 0], sums[:, 2] / sums[:, 0]
    return np.where(square - mean**2 > 1e-10 * square, square - mean**2, np.nan)


def _recovery(sums: Floats) -> dict[str, Floats]:
    _, true, _, bias, square, product, coverage, length = (sums[:, k] / sums[:, 0] for k in range(_TERMS))
    variance, covariance = _variance(sums), product - true * bias
    correlation = (variance + covariance) / np.sqrt(variance * (variance + 2 * covariance + square - bias**2))
    return {
        "bias": bias,
        "rmse": np.sqrt(square),
        "correlation": correlation,
        "reliability": correlation**2,
        "coverage": coverage,
        "length": length,
    }
