"""The chances of passing a decision over several tests, truly and as observed, for each number of attempts.

The tests' z are jointly normal and do not change between attempts, and errors are independent. Sums over students are
taken on a fixed lattice of points, which gives the same figures on every run, with less error than random students.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from engine.analyses.classification.marginal import Marginal, ScoreChances
from engine.analyses.decision.settings import MAX_DECISION_TESTS, Decision
from engine.arrays import Bools, Floats, Ints
from engine.classification.indices import JointTables
from engine.progress import Progress

# A Korobov lattice. The multiplier had the least worst-case error among those tried for 16 dimensions.
_POINTS, _MULTIPLIER = 131_071, 64_279
# Functions of z are tabulated at this many even steps within so many SDs, which misplaces under 1e-4 of the students.
_Z_STEPS, _Z_REACH = 2**15, 6.0
_QUANTILES = 2048
_ROUNDING_ERROR = 1e-9


class _Lattice(NamedTuple):
    """The lattice's students. For each test, `place` is their step in `z`, and `cell` their cell of its marginal."""

    z: Floats
    place: Sequence[Ints]
    cell: Sequence[Ints]


def decision_tables(
    decision: Decision, marginals: Sequence[Marginal], correlations: Floats, progress: Progress
) -> list[JointTables]:
    """Compute the tables of failing and passing after each number of attempts. Each requirement must have its cut."""
    students = _students(marginals, correlations)
    progress.check()
    if decision.rule == "composite":
        true, sittings = _composite(decision, marginals, students)
    else:
        true, sittings = _each_test(decision, marginals, students)
    tables = []
    for first, second in sittings:
        progress.check()
        tables.append(JointTables(_crossed(true, (first + second) / 2), _crossed(first, second)))
    return tables


@lru_cache(3 * MAX_DECISION_TESTS)
def _rank(dimension: int) -> Ints:
    """Give each point's rank along one dimension of the lattice, shaped (points,)."""
    return np.arange(_POINTS, dtype=np.int64) * pow(_MULTIPLIER, dimension, _POINTS) % _POINTS


@cache
def _deviate_by_rank() -> Floats:
    return np.asarray(ndtri((np.arange(_POINTS) + 0.5) / _POINTS), dtype=float)


def _students(marginals: Sequence[Marginal], correlations: Floats) -> _Lattice:
    # By principal components, so that the lattice's first and best dimensions carry most of the variance.
    variances, vectors = np.linalg.eigh(correlations)
    loadings = (vectors * np.where(vectors.sum(axis=0) < 0, -1, 1) * np.sqrt(variances.clip(0)))[:, ::-1]
    deviates = loadings @ np.array([_deviate_by_rank()[_rank(k)] for k in range(len(marginals))])
    place = ((deviates / _Z_REACH + 1) * (_Z_STEPS / 2)).astype(np.intp).clip(0, _Z_STEPS - 1)
    z = _Z_REACH * ((np.arange(_Z_STEPS) + 0.5) / (_Z_STEPS / 2) - 1)
    return _Lattice(
        z, list(place), [np.searchsorted(each.edges, z)[own] for each, own in zip(marginals, place, strict=True)]
    )


def _each_test(
    decision: Decision, marginals: Sequence[Marginal], students: _Lattice
) -> tuple[Bools, Iterator[tuple[Floats, Floats]]]:
    """Mark who truly passes every test or any, and give their exact chance of passing after each attempt."""
    cuts = [(each.cut or 1) - 1 for each in decision.tests]
    parts = list(zip(marginals, cuts, students.place, students.cell, strict=True))
    truly = np.array([(students.z >= marginal.true_cuts[cut])[place] for marginal, cut, place, _ in parts])

    def passing(attempts: int) -> Floats:
        failing = np.array([((1 - marginal.reaching[:, cut]) ** attempts)[cell] for marginal, cut, _, cell in parts])
        return (1 - failing).prod(axis=0) if decision.rule == "all" else 1 - failing.prod(axis=0)

    attempts = range(1, decision.attempts + 1)
    chances = (1 - (1 - passing(1)) ** k if decision.together else passing(k) for k in attempts)
    needed = len(marginals) if decision.rule == "all" else 1
    return truly.sum(axis=0) >= needed, ((each, each) for each in chances)


def _composite(
    decision: Decision, marginals: Sequence[Marginal], students: _Lattice
) -> tuple[Bools, Iterator[tuple[Floats, Floats]]]:
    """Mark who truly reaches the composite, and who does so in each of two runs of the attempts, after each attempt."""
    assert decision.passing is not None
    passing, count = decision.passing - _ROUNDING_ERROR * max(abs(decision.passing), 1), len(marginals)

    def weighted(k: int, scores: Floats) -> Floats:
        """Weight a test's scores. One that is under its floor cannot be made up for."""
        part = decision.tests[k]
        return np.where(scores < (-np.inf if part.floor is None else part.floor), -np.inf, part.weight * scores)

    true = sum(weighted(k, each.true_score(students.z))[students.place[k]] for k, each in enumerate(marginals))
    observed = [each.observed(part.floor) for each, part in zip(marginals, decision.tests, strict=True)]
    by_quantile = [weighted(k, _quantiles(each)).ravel() for k, each in enumerate(observed)]
    rows = [cell * _QUANTILES for cell in students.cell]

    def passes(first_dimension: int, best_of: int) -> Bools:
        """Draw each test's best of some attempts at once, since its rank is the root of one attempt's."""
        ranks = ((np.arange(_POINTS) + 0.5) / _POINTS) ** (1 / best_of) * _QUANTILES
        quantile = ranks.astype(np.intp).clip(max=_QUANTILES - 1)
        total = sum(by_quantile[k][rows[k] + quantile[_rank(first_dimension + k)]] for k in range(count))
        return np.asarray(total >= passing)

    def sittings() -> Iterator[tuple[Floats, Floats]]:
        passed = np.zeros((2, _POINTS), bool)
        for attempt in range(decision.attempts):
            for run in range(2):
                if decision.together:
                    passed[run] |= passes((1 + 2 * attempt + run) * count, 1)
                else:
                    passed[run] = passes((1 + run) * count, attempt + 1)
            yield passed[0] * 1.0, passed[1] * 1.0

    return np.asarray(true >= passing), sittings()


def _quantiles(observed: ScoreChances) -> Floats:
    """Tabulate each cell's observed score at evenly spaced ranks, shaped (cells, quantiles)."""
    cumulative = observed.chances.clip(0).cumsum(axis=1)
    ends = np.round(cumulative / np.maximum(cumulative[:, -1:], 1e-300) * _QUANTILES).astype(np.intp)
    ends[:, -1] = _QUANTILES
    scores = np.broadcast_to(observed.scores, ends.shape)
    return np.repeat(scores, np.diff(ends, axis=1, prepend=0).ravel()).reshape(len(ends), _QUANTILES)


def _crossed(first: Floats | Bools, second: Floats) -> Floats:
    """Cross two chances of passing that are independent for each student. Failing comes first in the table."""
    both, one, other = float(first @ second) / _POINTS, float(first.mean()), float(second.mean())
    return np.array([[1 - one - other + both, other - both], [one - both, both]]).clip(0)
