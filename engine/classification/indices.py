"""The classification tables and their indices, from the chances of each level. Every method ends here."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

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


def indices(tables: JointTables) -> Iterator[tuple[str, str, Any]]:
    """Yield (stat, key, value) for each index of the tables, as classification.csv names them.

    Levels and cuts count from 1, and a rate with no denominator is NaN. False positives (observed above true) and false
    negatives are shares of all students.

    Each value is a float. If the tables are stacks of n, shaped (levels, levels, n), it is an array of n.
    """
    accuracy, consistency = tables
    levels = len(accuracy)
    yield from _agreement("all", tables)
    for cut in range(1, levels):
        halves = (np.add.reduceat(np.add.reduceat(table, [0, cut]), [0, cut], axis=1) for table in tables)
        yield from _agreement(f"cut{cut}", JointTables(*halves))
    true, observed, first = accuracy.sum(axis=1), accuracy.sum(axis=0), consistency.sum(axis=1)
    right, same = accuracy.diagonal().T, consistency.diagonal().T
    by_level = {
        "true_share": true,
        "expected_share": observed,
        "accuracy_given_true_level": _ratio(right, true),
        "accuracy_given_observed_level": _ratio(right, observed),
        "consistency_given_observed_level": _ratio(same, first),
    }
    for k in range(levels):
        for stat, values in by_level.items():
            yield stat, f"level{k + 1}", values[k]
    for stat, row, table in (("acc_table", "t", accuracy), ("con_table", "o", consistency)):
        for i, j in product(range(levels), repeat=2):
            yield stat, f"{row}{i + 1}_o{j + 1}", table[i, j]


def _agreement(key: str, tables: JointTables) -> Iterator[tuple[str, str, Any]]:
    consistency, level = tables.consistency.trace(), np.arange(len(tables.accuracy))
    chance = (tables.consistency.sum(axis=0) * tables.consistency.sum(axis=1)).sum(axis=0)
    above = level > level[:, None]
    yield "accuracy", key, tables.accuracy.trace()
    yield "consistency", key, consistency
    yield "chance", key, chance
    yield "kappa", key, _ratio(consistency - chance, 1 - chance)
    yield "false_positive", key, tables.accuracy[above].sum(axis=0)
    yield "false_negative", key, tables.accuracy[above.T].sum(axis=0)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 1e-12, whole, np.nan)
