"""Simulees: their true abilities, the thetas at which their tests start, and their responses."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints
from engine.cat.settings import GridSimulees, RandomStart, RecordedSimulees, ScoreStart
from engine.cat.study import Study
from engine.cat.true_parameters import TrueParameters
from engine.errors import InputError, counted
from engine.irt.estimation import estimate
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.progress import Progress
from engine.stats import rng
from engine.stats.jackknife import FOLDS

DECILES = 10
# Second tests, the burn-in and simulees at the cuts are numbered from these, so that their draws are their own.
_RETEST, _BURN_IN, _AT_CUT = 2**40, 2**41, 2**42
_SECOND_ATTEMPT = 2**43


class SimuleeBatch(NamedTuple):
    """Simulees who are about to be tested together.

    `keys` are their random keys for item selection and eligibility. `start` holds one starting theta for all, or one
    for each. `respond(who, item)` gives the scores of the simulees at the positions `who`, on one item each.
    `answerable`, shaped (simulees, items), marks the items that each may be given. It is None if all may be given any.
    """

    keys: rng.Keys
    start: Floats
    respond: Callable[[Ints, Ints], Ints]
    answerable: Bools | None = None


def joined(batches: Sequence[SimuleeBatch]) -> SimuleeBatch:
    """Make one batch of several whose simulees may be given any item. Its `respond` takes ascending positions."""
    if len(batches) == 1:
        return batches[0]
    firsts = np.cumsum([0, *(len(batch.keys) for batch in batches)])

    def respond(who: Ints, item: Ints) -> Ints:
        ends = who.searchsorted(firsts)
        pieces = zip(batches, firsts, ends, ends[1:], strict=False)
        return np.concatenate([batch.respond(who[a:b] - first, item[a:b]) for batch, first, a, b in pieces if a < b])

    start = np.concatenate([np.broadcast_to(batch.start, len(batch.keys)) for batch in batches])
    keys = np.concatenate([batch.keys for batch in batches])
    return SimuleeBatch(keys, start if np.ptp(start) else start[:1], respond)


class Simulees:
    """A study's simulees, sorted by true theta so that those in one batch share much of their paths.

    Four arrays are indexed by position in that order. `number` identifies a simulee, from 0, and keys their random
    draws. `theta` is the true ability, in the bank's metric. `group` is the grid point or decile, of which there are
    `groups`. `band` is the decile even on a grid, whose thetas are `points`.

    A real student has no true theta, so `theta` is the WLE from all of their recorded responses, and `answered` counts
    those. Where the students are few, there are fewer than ten groups, so that none is below the smallest group.
    """

    def __init__(self, study: Study, pool: ItemSet, progress: Progress) -> None:
        design = study.settings.simulees
        self._study, self._pool = study, pool
        self._item_keys = rng.text_keys(pool.ids)
        self._recorded: NDArray[np.int8] | None = None
        self.number: Ints = np.arange(design.count)
        self.points: Floats | None = None
        self.theta: Floats
        if isinstance(design, GridSimulees):
            # Rounded, so that the point an analyst reads as -3.6 is -3.6.
            self.points = np.array([float(f"{point:.12g}") for point in np.linspace(*design.grid).round(12)]) + 0.0
            self.groups = len(self.points)
            self.group: Ints = self.number // design.replications
            self.theta = self.points[self.group]
            self.band: Ints = self.group * min(DECILES, self.groups) // self.groups
            return
        if isinstance(design, RecordedSimulees):
            self._read(design, progress)
            self.groups = min(DECILES, len(self) // study.smallest_group)
        else:
            drawn = rng.uniform(self._keys("ability", self.number))
            self.number = drawn.argsort()
            self.theta = study.population.quantile(drawn[self.number])
            self.groups = min(DECILES, len(self))
        self.band = self.group = np.arange(len(self)) * self.groups // len(self)

    def __len__(self) -> int:
        return len(self.number)

    def arrival_order(self) -> Ints:
        """Give the positions in a random order, since exposure control must not meet simulees in order of ability."""
        if self.points is None and self._recorded is None:
            return self.number.argsort()
        return self._keys("arrival", self.number).argsort()

    def retested(self, positions: Ints) -> Ints:
        """Give the indices into `positions` of the simulees who take a second test."""
        return np.flatnonzero(self.number[positions] < self._study.retest)

    def batch(self, positions: Ints) -> SimuleeBatch:
        """Make a batch of the simulees at `positions`, followed by a second entry for each who takes a second test."""
        again = positions[self.retested(positions)]
        numbers = np.concatenate([self.number[positions], self.number[again] + _RETEST])
        return self._batch(np.concatenate([positions, again]), numbers)

    def second_attempt_batch(self, positions: Ints) -> SimuleeBatch:
        """Make a batch of the simulees at `positions`, with the same abilities and new draws."""
        return self._batch(positions, self.number[positions] + _SECOND_ATTEMPT)

    def burn_in_batch(self, numbers: Ints) -> SimuleeBatch:
        """Make a batch for the burn-in of exposure control, with thetas resampled from those of the simulees."""
        numbers = _BURN_IN + numbers
        return self._batch((rng.uniform(self._keys("ability", numbers)) * len(self)).astype(np.intp), numbers)

    def simulated_responses(self, positions: Ints, items: NDArray[np.int32], length: Ints) -> Ints:
        """Count, for each student, the items given that had no recorded response.

        `items` is shaped (students, steps), and a student's test is the first `length` of their row.
        """
        assert self._recorded is not None
        missing = self._recorded[positions[:, None], items] < 0
        return np.asarray((missing & (np.arange(items.shape[1]) < length[:, None])).sum(axis=1))

    @cached_property
    def _truth(self) -> TrueParameters | None:
        return self._study.truth.of(self._pool.ids) if self._study.truth else None

    def _keys(self, purpose: str, numbers: Ints) -> rng.Keys:
        return rng.simulee_keys(self._study.settings.seed, purpose, numbers)

    def _read(self, design: RecordedSimulees, progress: Progress) -> None:
        """Take the real students who have any response, and estimate their thetas. Raises InputError."""
        study = self._study
        items = design.responses.answered(study.items)
        scores = design.responses.scores_on(items)
        self.number = np.flatnonzero((scores >= 0).any(axis=1))
        if len(self) < study.smallest_group:
            least = counted(study.smallest_group, "student")
            raise InputError(f"A post-hoc simulation needs the responses of at least {least}, the smallest group.")
        answering = scores if len(self) == len(scores) else scores[self.number]
        theta, _ = estimate(items, answering, "WLE", bounds=study.bounds, prior=study.prior, progress=progress)
        # Equal Rasch scores differ in their last digits, which must not decide a student's decile.
        order = (theta / study.prior.sd).round(9).argsort(kind="stable")
        self.number, self.theta = self.number[order], theta[order]
        self.answered: Ints = (scores >= 0).sum(axis=1)[self.number]
        column = {id_: k for k, id_ in enumerate(items.ids)}
        columns = np.array([column.get(id_, -1) for id_ in self._pool.ids])
        self._recorded = scores[np.ix_(self.number, columns)]
        self._recorded[:, columns < 0] = -1
        if study.skips_unanswered and study.settings.blueprint and (self._recorded < 0).any():
            raise InputError(
                "A blueprint can call for any item, but some responses are missing. "
                "Choose to simulate the missing responses, or leave out the blueprint."
            )

    def _batch(self, positions: Ints, numbers: Ints) -> SimuleeBatch:
        """Make a batch with the abilities at `positions`, whose random draws are keyed by `numbers`."""
        keys, at_least = self._keys("responses", numbers), self._chances(positions)

        def simulated(who: Ints, item: Ints) -> Ints:
            """Draw scores. A score is the number of k for which one keyed uniform number is below P(X >= k)."""
            return (rng.uniform(keys[who] + self._item_keys[item]) < at_least(who, item)).sum(axis=0, dtype=np.intp)

        start, design_keys = self._start(positions, numbers), self._keys("design", numbers)
        if self._recorded is None:
            return SimuleeBatch(design_keys, start, simulated)
        recorded = self._recorded[positions]

        def replayed(who: Ints, item: Ints) -> Ints:
            score = recorded[who, item].astype(np.intp)
            gaps = np.flatnonzero(score < 0)
            score[gaps] = simulated(who[gaps], item[gaps])
            return score

        return SimuleeBatch(design_keys, start, replayed, recorded >= 0 if self._study.skips_unanswered else None)

    def _chances(self, positions: Ints) -> Callable[[Ints, Ints], Floats]:
        """Make a function that gives P(X >= k) from k = 1, shaped (steps, people), for some simulees on an item each.

        On a grid, many simulees share a theta, so the chances are tabulated where that is less work.
        """
        pool, theta, group = self._pool, self.theta[positions], self.group[positions]
        if truth := self._truth:
            fold = self.number[positions] % FOLDS  # a simulee's second test meets the same draw as the first
            return lambda who, item: _at_least(truth.probability(item, theta[who], fold[who]))
        first, last = group.min(), group.max()
        if self.points is None or (last - first + 1) * len(pool) > 10 * len(positions):
            return lambda who, item: _at_least(pool.own_probability(item, theta[who]))
        probability = pool.probability(self.points[first : last + 1])
        table = _at_least(probability.transpose(1, 2, 0).reshape(pool.categories, -1))
        row_start = (group - first) * len(pool)
        return lambda who, item: table.take(row_start[who] + item, axis=1)

    def _start(self, positions: Ints, numbers: Ints) -> Floats:
        start, prior = self._study.settings.start, self._study.prior
        if not isinstance(start, RandomStart | ScoreStart):
            return np.array([prior.mean if start.theta is None else start.theta])
        z = NormalPopulation().quantile(rng.uniform(self._keys("start", numbers)))
        theta = prior.mean + prior.sd * z if isinstance(start, RandomStart) else self.theta[positions] + start.error * z
        return theta.clip(*self._study.bounds)


class CutSimulees(Simulees):
    """Further simulees whose true theta is exactly a cut, for the precision there. Their `group` is that cut."""

    def __init__(self, study: Study, pool: ItemSet) -> None:
        self._study, self._pool, self._item_keys, self._recorded = study, pool, rng.text_keys(pool.ids), None
        self.points, self.groups = study.cuts, len(study.cuts)
        self.number = _AT_CUT + np.arange(self.groups * study.at_each_cut)
        self.band = self.group = np.repeat(np.arange(self.groups), study.at_each_cut)
        self.theta = self.points[self.group]


def _at_least(probability: Floats) -> Floats:
    """Turn category probabilities, shaped (categories, n), into P(X >= k) from k = 1. The input is overwritten."""
    for k in range(len(probability) - 2, 0, -1):
        probability[k] += probability[k + 1]
    return probability[1:]
