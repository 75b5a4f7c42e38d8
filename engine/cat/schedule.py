"""Giving all of a study's tests, in batches that are spread over threads.

Without an exposure ceiling the batches are independent. With one they run a wave at a time, because each wave's
eligibility depends on the waves before it.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice, product
from typing import NamedTuple, TypeVar

import numpy as np

from engine.arrays import Floats, Ints, even_slices
from engine.cat.design import Design, paths_of, tables_for
from engine.cat.exposure import OPENING_WAVES, ExposureControl, OpeningCounts
from engine.cat.loop import AdministeredTests, StudyCondition, administer
from engine.cat.second_attempt import seen_in
from engine.cat.settings import ExposureCeiling
from engine.cat.simulees import SimuleeBatch, Simulees, joined
from engine.cat.study import Study
from engine.irt.estimation import Estimator
from engine.progress import Progress
from engine.stats.rng import Ineligibility, Keys

T = TypeVar("T")
J = TypeVar("J")

_THREADS = min(os.cpu_count() or 1, 8)
_SPLIT_FROM = 10_000  # a study of one condition that has more tests than this gets at least two batches
_OVERFULL = 1.25  # joined batches may have this many times the design's `batch_size`
_RELATIVE_TIME = {"MLE": 1.0, "WLE": 1.5, "EAP": 1.0, "MAP": 1.2}  # of a test, from the totals that each keeps


class Batch(NamedTuple):
    """Some simulees' finished tests, under one estimator and the stopping rules of one `design`.

    `positions`, `simulees`, `keys` and `true_theta` have an entry for each simulee: their position in the `cohort`,
    their number, their random key and their ability in the bank's metric. `retests` are the second tests of the
    simulees at the indices `retested`. Items are positions in `design.tables.items`. `second_attempts` are the
    population's, if the design has them. Unlike `retests`, they avoid the items of the first test.
    """

    estimator: Estimator
    design: Design
    cohort: Simulees
    positions: Ints
    simulees: Ints
    keys: Keys
    true_theta: Floats
    tests: AdministeredTests
    retested: Ints
    retests: AdministeredTests
    second_attempts: AdministeredTests | None = None


class _Part(NamedTuple):
    """The simulees of one batch, by their positions in a cohort."""

    cohort: Simulees
    positions: Ints


class _Job(NamedTuple):
    """Some `parts` that are tested under one condition, in one pass through the loop."""

    estimator: Estimator
    design: Design
    parts: Sequence[_Part]

    def cost(self) -> float:
        """Estimate the job's time, relative to that of others."""
        return _RELATIVE_TIME[self.estimator] * sum(len(part.positions) for part in self.parts)


class Schedule:
    """A study that is ready to run: its scoring `tables`, one of its `designs` for each path, and its `simulees`.

    The size of a batch never depends on the number of cores, so a seed gives the same result on any of them.

    Schedules of similar designs can be given the same `opening`, which starts as an empty dictionary. The first fills
    it with its exposure counts, and the others then skip the opening waves of their burn-in. They are the trials
    of a search, which reports no exposure rates, so they also correct those less often.

    With `single`, tests are scored in single precision, as `Scorer` describes.
    """

    def __init__(
        self, study: Study, progress: Progress, opening: OpeningCounts | None = None, *, single: bool = False
    ) -> None:
        self.study, self._progress, self._opening, self._single = study, progress, opening, single
        self.tables = tables_for(study, progress)
        self.designs = [Design(study, self.tables, stops, progress) for stops in paths_of(study)]
        self.simulees = Simulees(study, self.tables.items, progress)

    def run(
        self, summarise: Callable[[Batch], T], threads: int | None = None, cohorts: Sequence[Simulees] = ()
    ) -> Iterator[T]:
        """Give every test, and yield what `summarise` makes of each batch, in a fixed order.

        `summarise` may be called on any thread. `cohorts` are tested in turn, and by default are just `simulees`. Only
        `simulees` adjust exposure control. Any other cohort is tested with the chances of eligibility as they stand.
        """
        conditions = list(product(self.study.settings.estimators, self.designs))
        share, threads, cohorts = 1 / len(conditions), threads or _THREADS, cohorts or [self.simulees]
        if isinstance(self.study.settings.exposure, ExposureCeiling):
            for estimator, design in conditions:
                yield from map(summarise, self._waves(estimator, design, cohorts, share, threads))
            return

        def work(job: _Job) -> list[T]:
            return [summarise(batch) for batch in self._batches(job, None, share / sum(map(len, cohorts)))]

        jobs = (
            _Job(estimator, design, parts)
            for estimator, design in conditions
            for parts in self._joined_parts(design, cohorts)
        )
        yield from chain.from_iterable(_in_order(work, jobs, threads, _Job.cost))

    def batch_of(self, estimator: Estimator, design: Design, cohort: Simulees, position: int) -> Batch:
        """Give the batch that holds one of a cohort's simulees, exactly as `run` does when `simulees` go first."""
        if isinstance(self.study.settings.exposure, ExposureCeiling):
            batches = self._waves(estimator, design, list(dict.fromkeys([self.simulees, cohort])), 1, _THREADS)
            return next(batch for batch in batches if batch.cohort is cohort and position in batch.positions)
        part = next(part for part in self._parts(design, cohort) if position <= part.positions[-1])
        return self._batches(_Job(estimator, design, [part]), None, 1 / len(part.positions))[0]

    def _joined_parts(self, design: Design, cohorts: Sequence[Simulees]) -> Iterator[list[_Part]]:
        """Group the cohorts' batches into those that go through the loop together.

        A step costs the interpreter as much for a small batch as for a large one, and holds up the other threads for
        that time. So under plain maximum information, the first batch of a cohort joins the one before it if they fit.
        """
        group: list[_Part] = []
        for part in chain.from_iterable(self._parts(design, cohort) for cohort in cohorts):
            fits = sum(len(each.positions) for each in [*group, part]) <= _OVERFULL * design.batch_size
            if group and not (design.ranked and fits and part.cohort is not group[-1].cohort):
                yield group
                group = []
            group.append(part)
        yield group

    def _parts(self, design: Design, cohort: Simulees) -> Iterator[_Part]:
        """Split a cohort into even batches."""
        count = len(cohort)
        tests = count + self.study.retest if cohort is self.simulees else count
        alone = len(self.study.settings.estimators) * len(self.designs) == 1
        batches = max(-(-tests // design.batch_size), 2 if alone and tests > _SPLIT_FROM else 1)
        return (_Part(cohort, np.arange(part.start, part.stop)) for part in even_slices(count, batches))

    def _waves(
        self, estimator: Estimator, design: Design, cohorts: Sequence[Simulees], share: float, threads: int
    ) -> Iterator[Batch]:
        """Run one condition under an exposure ceiling: the burn-in, and then each cohort.

        It is a `share` of the job.
        """
        ceiling, simulees = self.study.settings.exposure, self.simulees
        assert isinstance(ceiling, ExposureCeiling)
        exposure_control = ExposureControl(ceiling, design, len(simulees), trial=self._opening is not None)
        skipped = OPENING_WAVES if self._opening else 0
        if self._opening:
            exposure_control.resume(self._opening)
        sizes = [count for count, _ in exposure_control.burn_in_waves]
        share_per_test = share / (sum(map(len, cohorts)) + sum(sizes[skipped:]))

        def batches_of(wave: Ints) -> list[Ints]:
            return np.array_split(wave, -(-len(wave) // design.batch_size))

        def burn_in(numbers: Ints) -> tuple[Keys, AdministeredTests]:
            simulee_batch = simulees.burn_in_batch(numbers)
            return simulee_batch.keys, self._administer(estimator, design, simulee_batch, exposure_control)

        work = partial(self._batches, exposure_control=exposure_control, share_per_test=share_per_test)
        for wave, (count, kept) in enumerate(exposure_control.burn_in_waves[skipped:], skipped):
            parts = batches_of(sum(sizes[:wave]) + np.arange(count))
            exposure_control.learn(list(_in_order(burn_in, parts, threads)), kept)
            self._progress.advance(share_per_test * count)
            if wave + 1 == OPENING_WAVES and self._opening is not None:
                self._opening.update(exposure_control.counts())
        for cohort in cohorts:
            learns = exposure_control.learns_in_use and cohort is simulees
            order, size = cohort.arrival_order(), exposure_control.wave if learns else len(cohort)
            for start in range(0, len(order), size):
                wave_order = order[start : start + size]
                jobs = (_Job(estimator, design, [_Part(cohort, part)]) for part in batches_of(wave_order))
                learned = []
                for (batch,) in _in_order(work, jobs, threads):
                    if learns:
                        learned.append((batch.keys, batch.tests))
                    yield batch
                if learned:
                    exposure_control.learn(learned)

    def _batches(self, job: _Job, exposure_control: ExposureControl | None, share_per_test: float) -> list[Batch]:
        """Give a job's tests, and make a batch of each of its parts."""
        estimator, design, parts = job
        simulee_batches = [cohort.batch(positions) for cohort, positions in parts]
        all_tests = self._administer(estimator, design, joined(simulee_batches), exposure_control)
        batches, end = [], 0
        for (cohort, positions), simulee_batch in zip(parts, simulee_batches, strict=True):
            count, start, end = len(positions), end, end + len(simulee_batch.keys)
            self._progress.advance(share_per_test * count)
            first, second = all_tests.only(slice(start, start + count)), all_tests.only(slice(start + count, end))
            people = positions, cohort.number[positions], simulee_batch.keys[:count], cohort.theta[positions]
            again = None
            if self.study.settings.second_attempt and cohort is self.simulees:
                seen, attempt = seen_in(first, design.unit_of), cohort.second_attempt_batch(positions)
                again = self._administer(estimator, design, attempt, exposure_control, seen)
            batches.append(Batch(estimator, design, cohort, *people, first, cohort.retested(positions), second, again))
        return batches

    def _administer(
        self,
        estimator: Estimator,
        design: Design,
        simulee_batch: SimuleeBatch,
        exposure_control: ExposureControl | None,
        seen: Ineligibility | None = None,
    ) -> AdministeredTests:
        ineligible = exposure_control.draw(simulee_batch.keys) if exposure_control else None
        if seen is not None:
            ineligible = seen if ineligible is None else np.maximum(ineligible, seen)
        selector = design.selector(simulee_batch, ineligible, self._progress)
        settings = self.study.settings
        condition = StudyCondition(settings, self.tables, estimator, design.rules, design.trigger, self._single)
        return administer(condition, simulee_batch, selector, self._progress)


def schedule_study(study: Study, progress: Progress) -> tuple[Schedule, Simulees]:
    """Make the schedule of a study's population, and give it with the simulees that the analyst chose.

    Those are the schedule's own simulees, unless the analyst chose a grid. See `Study.on_population`.
    """
    schedule = Schedule(study.on_population(), progress, single=True)
    own = schedule.simulees if schedule.study is study else Simulees(study, schedule.tables.items, progress)
    return schedule, own


def _in_order(
    work: Callable[[J], T], jobs: Iterable[J], threads: int, cost: Callable[[J], float] = lambda _: 0
) -> Iterator[T]:
    """Do the `work` of each job on threads, and yield the results in order. Few are queued, to bound the memory.

    Of the first few, those of highest `cost` start first. Where they are all, the threads then finish together.
    """
    executor, jobs = ThreadPoolExecutor(threads, "simulation"), iter(jobs)
    try:
        first = sorted(enumerate(islice(jobs, 2 * threads)), key=lambda numbered: -cost(numbered[1]))
        started = {number: executor.submit(work, job) for number, job in first}
        waiting = deque(started.pop(number) for number in range(len(first)))
        for job in jobs:
            waiting.append(executor.submit(work, job))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        executor.shutdown(cancel_futures=True)
