"""The tables of a simulation, made for recorded tests by the simulation's own outcomes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from engine.analyses.audit.given import GivenTests, in_batches
from engine.analyses.audit.rescoring import reported_range, rows_of
from engine.arrays import Floats, Ints
from engine.cat.design import Design
from engine.cat.loop import AdministeredTests, Reason
from engine.cat.outcomes.base import FinishedBatch, Outcome
from engine.cat.outcomes.conditional import Conditional
from engine.cat.outcomes.levels import Levels
from engine.cat.outcomes.precision import Precision
from engine.cat.outcomes.recovery import sums_by_fold
from engine.cat.outcomes.scales import Scales
from engine.cat.outcomes.subscores import CategoryScores, Subscores
from engine.cat.outcomes.usage import Usage
from engine.cat.schedule import Batch, Schedule
from engine.cat.simulate import Totals, tables_of
from engine.cat.simulees import DECILES, Simulees
from engine.cat.study import Study
from engine.irt.estimation import ScoringTables
from engine.progress import Progress
from engine.stats.jackknife import FOLDS

_SCORES_AT_ONCE = 50_000


class Scored(NamedTuple):
    """Each test's `true` ability, estimate and SE on theta, shaped (tests,). What a test lacks is NaN."""

    true: Floats
    theta: Floats
    se: Floats


class RecordedDesign(Design):
    """All that is known of the design of recorded tests: their pool and its `passages`, as `Design` describes them."""

    def __init__(self, study: Study, passages: Sequence[str], unit_of: Ints) -> None:
        self.tables = ScoringTables(study.items, study.bounds, study.prior, 1)
        self.stops, self.layout = study.settings.stops, None
        self.__dict__["_units"] = list(passages), unit_of


class _Cohort(Simulees):
    """The students with these `numbers`, in deciles of `theta`, or in fewer groups if those would be too small.

    Equal thetas go in the order of `tie_break`.
    """

    def __init__(self, study: Study, numbers: Ints, theta: Floats, tie_break: Floats, smallest: int) -> None:
        self.number = numbers[np.lexsort((tie_break[numbers], theta[numbers]))]
        self.theta, self.points = theta[self.number].clip(*study.bounds), None
        self.groups = min(DECILES, max(len(self) // smallest, 1))
        self.band = self.group = np.arange(len(self)) * self.groups // len(self)


class _Schedule(Schedule):
    """Tests that have already been given to a cohort."""

    def __init__(self, study: Study, design: Design, cohort: _Cohort) -> None:
        self.study, self.tables, self.designs, self.simulees = study, design.tables, [design], cohort


class _Scales(Scales):
    """The scales for thetas that, unlike a simulation's, may be NaN or beyond the bounds."""

    def __call__(self, theta: Floats) -> Floats:
        values = super().__call__(np.nan_to_num(theta, nan=self._study.population.mean).clip(*self._study.bounds))
        values[0] = theta
        if self._scale and not self._scale.form:
            values[-1] = self._scale.convert(theta)
        return np.where(np.isnan(theta), np.nan, values)


class _GivenSubscores(Subscores):
    def total(self, scores: CategoryScores, true: Floats) -> Floats:
        """Reduce scores that are already made to the sums that `count` gives."""
        ends, sums = reported_range(self.study), []
        for rows in in_batches(np.arange(len(scores.test)), _SCORES_AT_ONCE):
            part = rows_of(scores, rows)
            terms = self._terms(part._replace(theta=part.theta.clip(*ends)), true[part.test], ends)
            sums.append(sums_by_fold(terms, part.test % FOLDS, part.category, len(self._names)))
        return np.asarray(np.sum(sums, axis=0))


class RecordedOutcomes:
    """Makes the tables of `simulate` for recorded tests. Those of `real` students need no true ability.

    Deciles and the cuts' rows go by true ability or, for real students, by their scores.
    """

    def __init__(self, study: Study, design: RecordedDesign, scored: Scored, *, real: bool) -> None:
        self._study, self._design, self._scored, self._real = study, design, scored, real
        known = np.where(np.isnan(scored.true) | real, scored.theta, scored.true)
        self._ability = np.nan_to_num(known, nan=study.population.mean)
        # The late digits of a score and its SE follow neither the order of the file nor the precision of the test.
        self._tie_break = 1000 * np.pi * (scored.theta + scored.se) % 1

    def usage(self, distinct: GivenTests, progress: Progress) -> dict[str, pd.DataFrame]:
        """Make `exposure` and `usage` from all tests, in which no item is repeated and a passage's are together."""
        schedule = self._schedule(np.arange(distinct.tests))
        return self._tables(self._counted([Usage(schedule)], distinct, None, progress), progress)

    def scores(
        self, tests: Ints, given: GivenTests, subscores: CategoryScores | None, progress: Progress
    ) -> dict[str, pd.DataFrame]:
        """Make `conditional`, `precision`, `subscores` and, given true abilities, `levels`, from the scored `tests`."""
        schedule = self._schedule(tests)
        scales = _Scales(self._study, schedule.simulees)
        outcomes = [Conditional(schedule, schedule.simulees, scales), Precision(schedule, scales, near_cuts=True)]
        if self._study.cuts.size and not self._real:
            outcomes.append(Levels(schedule))
        sums = self._counted(outcomes, given, scales, progress)
        if subscores and (kept := np.isin(subscores.test, tests)).any():
            outcome = _GivenSubscores(schedule, scales)
            sums[outcome] = outcome.total(rows_of(subscores, kept), self._scored.true)
        return self._tables(sums, progress)

    def _schedule(self, tests: Ints) -> _Schedule:
        smallest = self._study.smallest_group if self._real else 1
        return _Schedule(
            self._study, self._design, _Cohort(self._study, tests, self._ability, self._tie_break, smallest)
        )

    def _counted(
        self, outcomes: Sequence[Outcome], given: GivenTests, scales: Scales | None, progress: Progress
    ) -> dict[Outcome, Any]:
        cohort, sums = outcomes[0].simulees, dict[Outcome, Any]()
        for positions in in_batches(np.arange(len(cohort))):
            batch = self._batch(cohort, positions, given)
            scores, truth = (
                scales(theta) if scales else theta[None] for theta in (batch.tests.theta[0], batch.true_theta)
            )
            for outcome in outcomes:
                sums[outcome] = sums.get(outcome, 0) + outcome.count(FinishedBatch(batch, 0, scores, truth))
            progress.advance(len(positions) / len(cohort))
        return sums

    def _batch(self, cohort: Simulees, positions: Ints, given: GivenTests) -> Batch:
        numbers = cohort.number[positions]
        true, theta, se = (column[numbers] for column in self._scored)
        items, responses, length = given.padded(numbers)
        reason = np.full((1, len(numbers)), Reason.LONGEST, np.int8)
        tests = AdministeredTests(theta[None], se[None], length[None], reason, items, responses)
        people = positions, numbers, numbers.astype(np.uint64), true
        estimator, nobody = self._study.settings.estimators[0], np.empty(0, np.intp)
        return Batch(estimator, self._design, cohort, *people, tests, nobody, tests.only(slice(0)))

    def _tables(self, sums: dict[Outcome, Any], progress: Progress) -> dict[str, pd.DataFrame]:
        settings = self._study.settings
        with np.errstate(invalid="ignore", divide="ignore"):  # a band's tests may have no item of the pool
            totals = Totals(settings.estimators[0], settings.stops[0].key, self._design, sums)
            return tables_of(self._study, [totals], progress)
