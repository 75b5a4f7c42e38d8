"""The classification tables and their indices, from the chances of each level. Every method ends here."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CHUNK_CELLS = 200_000


class JointTables(NamedTuple):
    """A group's two tables of joint proportions, each shaped (levels, levels).

    `accuracy` crosses the true level (rows) with the observed one. `consistency` crosses two independent observed
    levels.
    """

    accuracy: Floats
    consistency: Floats


def joint_tables(
    true_level: Ints, weights: "Floats | csr_array", observed: Callable[[slice], Floats], levels: int
) -> list[JointTables]:
    """Compute each group's tables, as a sum over quadrature nodes or students in ascending order of `true_level`.

    `weights` is shaped (nodes, groups), and its columns add to 1. `observed` gives P(level) for a slice of the nodes,
    shaped (slice, levels), so that a large population's chances are never all in memory.
    """
    first, second = np.triu_indices(levels)
    pairs = np.zeros((weights.shape[1], levels, len(first)))
    size = max(_CHUNK_CELLS // len(first), 2000)
    for start in range(0, len(true_level), size):
        run = slice(start, start + size)
        chances = observed(run).T
        products = np.empty((chances.shape[1], len(first)))
        for column, i, j in zip(products.T, first, second, strict=True):
            np.multiply(chances[i], chances[j], out=column)
        bounds = np.searchsorted(true_level[run], np.arange(levels + 1))
        for level in np.flatnonzero(np.diff(bounds)):
            low, high = bounds[level : level + 2]
            pairs[:, level] += weights[start + low : start + high].T @ products[low:high]
    # Summing over the second observation leaves the first, so one pass over the nodes gives both tables.
    place = np.empty((levels, levels), np.intp)
    place[first, second] = place[second, first] = np.arange(len(first))
    accuracy, consistency = pairs[:, :, place].sum(axis=3), pairs.sum(axis=1)[:, place]
    return [JointTables(*pair) for pair in zip(accuracy, consistency, strict=True)]


def level_chances(reached: Floats) -> Floats:
    """Turn the chances of reaching the cuts, shaped (cuts, nodes), into those of the levels, (nodes, levels)."""
    return -np.diff(reached, axis=0, prepend=1, append=0).T


def rescaled(tables: JointTables, observed: Floats) -> JointTables:
    """Adjust the tables to the `observed` shares of the levels (Livingston and Lewis, 1995).

    The accuracy table's columns, and the consistency table's rows, then stand for the form that was really taken.
    """
    expected = tables.accuracy.sum(axis=0)
    factor = np.divide(observed, expected, out=np.zeros_like(observed), where=expected > 0)
    return JointTables(tables.accuracy * factor, tables.consistency * factor[:, None])


def indices(tables: JointTables) -> Iterator[tuple[str, str, float]]:
    """Yield (stat, key, value) for each index of the tables, as classification.csv names them.

    Levels and cuts count from 1, and a rate with no denominator is NaN. False positives (observed above true) and false
    negatives are shares of all students.
    """
    accuracy, consistency = tables
    levels = len(accuracy)
    yield from _agreement("all", tables)
    for cut in range(1, levels):
        sides = np.array([np.arange(levels) < cut, np.arange(levels) >= cut], dtype=float)
        yield from _agreement(f"cut{cut}", JointTables(sides @ accuracy @ sides.T, sides @ consistency @ sides.T))
    for k in range(levels):
        key, true, observed = f"level{k + 1}", accuracy[k].sum(), accuracy[:, k].sum()
        yield "true_share", key, true
        yield "expected_share", key, observed
        yield "accuracy_given_true_level", key, _ratio(accuracy[k, k], true)
        yield "accuracy_given_observed_level", key, _ratio(accuracy[k, k], observed)
        yield "consistency_given_observed_level", key, _ratio(consistency[k, k], consistency[k].sum())
    for stat, row, table in (("acc_table", "t", accuracy), ("con_table", "o", consistency)):
        for (i, j), value in np.ndenumerate(table):
            yield stat, f"{row}{i + 1}_o{j + 1}", value


def _agreement(key: str, tables: JointTables) -> Iterator[tuple[str, str, float]]:
    consistency = np.trace(tables.consistency)
    chance = tables.consistency.sum(axis=0) @ tables.consistency.sum(axis=1)
    yield "accuracy", key, np.trace(tables.accuracy)
    yield "consistency", key, consistency
    yield "chance", key, chance
    yield "kappa", key, _ratio(consistency - chance, 1 - chance)
    yield "false_positive", key, np.triu(tables.accuracy, 1).sum()
    yield "false_negative", key, np.tril(tables.accuracy, -1).sum()


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > 1e-12 else np.nan
