"""Giving all of a study's tests: in batches over threads or, where exposure control learns, in waves."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from engine.cat.chance import Keys
from engine.cat.design import Design, paths_of, tables_for
from engine.cat.exposure import OPENING_WAVES, WAVE, Lottery, Opening
from engine.cat.loop import Condition, Tests, administer
from engine.cat.settings import ExposureCeiling
from engine.cat.simulees import Simulees, Sitting
from engine.cat.study import Study
from engine.irt.estimation import Estimator
from engine.irt.models import Floats, Ints
from engine.progress import Progress

T = TypeVar("T")

_THREADS = min(os.cpu_count() or 1, 8)
# Only a blueprint gives a wave enough work to be worth halving between threads, and only a wave of this many.
_LEAST_HALVED = 200
_SPLIT_FROM = 10_000  # tests, for which a study of one condition is worth a second thread


class Batch(NamedTuple):
    """Some simulees' finished tests under one estimator and `design.stops`. Items index `design.tables.items`.

    `positions` index the study's Simulees. `retests` are the second tests of those at the indices `retested`.
    """

    estimator: Estimator
    design: Design
    positions: Ints
    simulees: Ints
    keys: Keys
    true_theta: Floats
    tests: Tests
    retested: Ints
    retests: Tests


class Schedule:
    """Batches are of a size that depends on the design alone, so a seed fixes the result on any number of cores.

    Schedules that are given the same `opening`, at first empty, rehearse an exposure ceiling's opening waves only once.
    """

    def __init__(self, study: Study, progress: Progress, opening: Opening | None = None) -> None:
        self.study, self._progress, self._opening = study, progress, opening
        # glibc keeps freed memory only in blocks as large as it has seen freed. Without this one, it hands each
        # step's temporaries back to the system, and a third of a blueprint study's time goes to page faults.
        np.empty(30_000_000, np.uint8)
        self.tables = tables_for(study)
        self.designs = [Design(study, self.tables, stops, progress) for stops in paths_of(study)]
        self.simulees = Simulees(study, self.tables.items, progress)

    def run(self, digest: Callable[[Batch], T], threads: int | None = None) -> Iterator[T]:
        """Give every test, and yield in a fixed order what `digest`, on any thread, makes of each batch."""
        conditions = [(each, design) for each in self.study.settings.estimators for design in self.designs]
        share, threads = 1 / len(conditions), threads or _THREADS
        if isinstance(self.study.settings.exposure, ExposureCeiling):
            for estimator, design in conditions:
                yield from map(digest, self._waves(estimator, design, share, threads))
            return

        def job(estimator: Estimator, design: Design, positions: Ints) -> T:
            return digest(self._batch(estimator, design, positions, None, share / len(self.simulees)))

        jobs = (partial(job, *condition, part) for condition in conditions for part in self._parts(condition[1]))
        yield from _in_order(jobs, threads)

    def batch_of(self, estimator: Estimator, design: Design, position: int) -> Batch:
        """The batch that holds one simulee, exactly as `run` gives it."""
        if isinstance(self.study.settings.exposure, ExposureCeiling):
            return next(batch for batch in self._waves(estimator, design, 1, _THREADS) if position in batch.positions)
        positions = next(part for part in self._parts(design) if position <= part[-1])
        return self._batch(estimator, design, positions, None, 1 / len(positions))

    def _parts(self, design: Design) -> Iterator[Ints]:
        count = len(self.simulees)
        tests, alone = count + self.study.retest, len(self.study.settings.estimators) * len(self.designs) == 1
        batches = min(max(-(-tests // design.batch_size), 2 if alone and tests > _SPLIT_FROM else 1), count)
        return (np.arange(count * k // batches, count * (k + 1) // batches) for k in range(batches))

    def _waves(self, estimator: Estimator, design: Design, share: float, threads: int) -> Iterator[Batch]:
        ceiling, simulees = self.study.settings.exposure, self.simulees
        assert isinstance(ceiling, ExposureCeiling)
        names = [*self.tables.items.ids, *(f"passage {name}" for name in design.passages)]
        lottery, order = Lottery(ceiling, design.unit_of, names), simulees.arrival_order()
        skipped = OPENING_WAVES if self._opening else 0
        if self._opening:
            lottery.resume(self._opening)
        sizes = [count for count, _ in lottery.rehearsals]
        each = share / (len(order) + sum(sizes[skipped:]))

        def halved(wave: Ints) -> list[Ints]:
            return np.array_split(wave, 2 if design.assembler and len(wave) >= _LEAST_HALVED else 1)

        def rehearse(numbers: Ints) -> tuple[Keys, Tests]:
            sitting = simulees.rehearsal(numbers)
            return sitting.keys, self._administer(estimator, design, sitting, lottery)

        for wave, (count, kept) in enumerate(lottery.rehearsals[skipped:], skipped):
            parts = halved(sum(sizes[:wave]) + np.arange(count))
            lottery.learn(list(_in_order((partial(rehearse, part) for part in parts), threads)), kept)
            self._progress.advance(each * count)
            if wave + 1 == OPENING_WAVES and self._opening is not None:
                self._opening.update(lottery.counts())
        for start in range(0, len(order), WAVE):
            parts = halved(order[start : start + WAVE])
            batches = list(
                _in_order((partial(self._batch, estimator, design, part, lottery, each) for part in parts), threads)
            )
            if lottery.learns_in_use:
                lottery.learn([(batch.keys, batch.tests) for batch in batches])
            yield from batches

    def _batch(
        self, estimator: Estimator, design: Design, positions: Ints, lottery: Lottery | None, each: float
    ) -> Batch:
        simulees, count = self.simulees, len(positions)
        sitting = simulees.sitting(positions)
        tests = self._administer(estimator, design, sitting, lottery)
        self._progress.advance(each * count)
        first, second = tests.only(slice(count)), tests.only(slice(count, None))
        people = positions, simulees.number[positions], sitting.keys[:count], simulees.theta[positions]
        return Batch(estimator, design, *people, first, simulees.retested(positions), second)

    def _administer(self, estimator: Estimator, design: Design, sitting: Sitting, lottery: Lottery | None) -> Tests:
        picker = design.picker(sitting, lottery.draw(sitting.keys) if lottery else None, self._progress)
        condition = Condition(self.study.settings, self.tables, estimator, design.rules)
        return administer(condition, sitting, picker, self._progress)


def _in_order(jobs: Iterable[Callable[[], T]], threads: int) -> Iterator[T]:
    """The jobs' results in order, with only a few waiting at a time, so that memory does not grow with their number."""
    executor = ThreadPoolExecutor(threads, "simulation")
    waiting: deque[Future[T]] = deque()
    try:
        for job in jobs:
            waiting.append(executor.submit(job))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        executor.shutdown(cancel_futures=True)
