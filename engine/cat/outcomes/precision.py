"""How well estimates recover true theta: overall, by decile and at each cut."""

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.cat.design import Design
from engine.cat.loop import Reason
from engine.cat.outcomes.base import Columns, FinishedBatch, Outcome, Replicates
from engine.cat.outcomes.recovery import SUFFIXES, Recovery, Scores, sums_by_fold, variance, withheld_below
from engine.cat.outcomes.scales import Scales
from engine.cat.schedule import Schedule
from engine.cat.simulees import CutSimulees
from engine.stats.jackknife import jackknife, replicates

NEAR_CUT_SDS = 0.1


class Precision(Outcome):
    """The table `precision`. A row's `part` is "all", "decile" or "cut", and `label` numbers it from 1.

    A cut's row describes further simulees exactly at the cut or, in a post-hoc study and with `near_cuts`, the
    study's own people who are near it.

    `coverage` is the share of true thetas within 1.96 SEs of the estimate. Overall, `reliability` is the squared
    correlation of estimated and true theta. For a decile or a cut it is V / (V + the mean squared error there), where V
    is the variance of all true thetas. `undecided` is the share of tests that ended without meeting their stopping
    rule. `Recovery` describes the other columns, of which those that end in "_scale" are on the reporting scale.

    A post-hoc study has two more columns. `recorded` is a student's mean number of recorded responses, and `simulated`
    is the share of the adaptive tests' responses that were drawn from the model.
    """

    def __init__(self, schedule: Schedule, scales: Scales, *, near_cuts: bool = False) -> None:
        super().__init__(schedule)
        study, items = self.study, schedule.tables.items
        self._scales, self._near_cuts = scales, near_cuts or study.post_hoc
        counts = {"all": 1, "decile": self.simulees.groups, "cut": len(study.cuts)}
        self._parts = [(part, k + 1) for part, count in counts.items() for k in range(count)]
        further = [
            "length",
            "on_bound",
            "undecided",
            "rmse_raw",
            *(["recorded", "simulated"] if study.post_hoc else []),
        ]
        self._recovery = Recovery(scaled=study.scale is not None, further=further)
        self._limits = np.clip(study.score_limits, *study.bounds)
        self._information_at_limits = items.information(self._limits)
        if study.at_each_cut and not near_cuts:
            self.cohorts.append(CutSimulees(study, items))

    def count(self, finished: FinishedBatch) -> Floats:
        batch, parts = finished.batch, len(self._parts)
        terms = self._recovery.terms(self._scores(finished), self._further(finished))
        first_cut, group = 1 + self.simulees.groups, batch.cohort.group[batch.positions]
        if batch.cohort is not self.simulees:
            return sums_by_fold(terms, finished.fold, first_cut + group, parts)
        sums = sums_by_fold(terms, finished.fold, 1 + group, parts)
        sums[..., 0] = sums.sum(axis=2)
        if self._near_cuts:
            for part, cut in enumerate(self.study.cuts, first_cut):
                near = np.abs(self.simulees.theta[batch.positions] - cut) <= NEAR_CUT_SDS * self.study.population.sd
                sums += sums_by_fold(terms[:, near], finished.fold[near], part, parts)
        return sums

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        everyone = total.sum(axis=0, keepdims=True)
        n = everyone[0, 0]
        with np.errstate(invalid="ignore"):
            theta = self._recovery.means(everyone)["true"][0] + np.mean(self.study.bounds)
        figures = {"theta": theta, **jackknife(total, self._statistics)}
        if self.study.post_hoc:
            figures = withheld_below(figures, n, self.study.smallest_group)
        parts, labels = zip(*self._parts, strict=True)
        return {"precision": {"part": parts, "label": labels, "n": n.astype(int), **figures}}

    def replicates(self, total: Floats) -> Replicates:
        keys = [part if part == "all" else f"{part}{label}" for part, label in self._parts]
        figures = self._statistics(replicates(total))
        return {(stat, key): values[:, k] for stat, values in figures.items() for k, key in enumerate(keys)}

    def _statistics(self, sums: Floats) -> dict[str, Floats]:
        figures, means = self._recovery.statistics(sums), self._recovery.means(sums)
        for suffix in SUFFIXES:
            if f"rmse{suffix}" in figures:
                overall = variance(means[f"true{suffix}"], means[f"true2{suffix}"])[:, :1]
                figures[f"reliability{suffix}"][:, 1:] = (overall / (overall + figures[f"rmse{suffix}"] ** 2))[:, 1:]
                figures[f"marginal_reliability{suffix}"][:, 1:] = np.nan  # it describes a whole population
        figures["rmse_raw"] = np.sqrt(figures["rmse_raw"])
        if self.study.post_hoc:
            figures["simulated"] = figures["simulated"] / figures["length"]
        return figures

    def _scores(self, finished: FinishedBatch) -> list[Scores]:
        on_scales = [Scores(finished.batch.true_theta, finished.theta, finished.se, self.study.bounds)]
        if self.study.scale:
            sem = self._scales.sem(finished.theta.clip(*self._limits), self._reported_se(finished))
            on_scales.append(Scores(finished.truth[-1], finished.scores[-1], sem, self._scales.ends))
        return on_scales

    def _reported_se(self, finished: FinishedBatch) -> Floats:
        """Give the standard errors on theta of the scores as reported.

        An MLE or WLE beyond the lowest or highest score is reported as that score, with the standard error there. The
        error at an estimate on its bound can be so large that a few such tests would decide the mean.
        """
        batch, (low, high) = finished.batch, self._limits
        beyond = np.flatnonzero((finished.theta < low) | (finished.theta > high))
        if batch.estimator not in ("MLE", "WLE") or not beyond.size:
            return finished.se
        items, end = batch.tests.items[beyond], (finished.theta[beyond, None] > high).astype(np.intp)
        given = np.arange(items.shape[1]) < finished.length[beyond, None]
        se = finished.se.copy()
        se[beyond] = self._information_at_limits[items, end].sum(axis=1, where=given) ** -0.5
        return se

    def _further(self, finished: FinishedBatch) -> dict[str, ArrayLike]:
        batch = finished.batch
        undecided = batch.tests.reason[finished.stop] != Reason.CRITERION
        if batch.design.stops[finished.stop].rule == "length":
            undecided = batch.tests.reason[finished.stop] == Reason.EXHAUSTED
        further: dict[str, ArrayLike] = {
            "length": finished.length,
            "on_bound": finished.on_bound,
            "undecided": undecided,
            "rmse_raw": finished.errors[1] ** 2,
        }
        if self.study.post_hoc:
            further["recorded"] = self.simulees.answered[batch.positions]
            further["simulated"] = self.simulees.simulated_responses(
                batch.positions, batch.tests.items, finished.length
            )
        return further
