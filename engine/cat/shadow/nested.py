"""Exact selection without a solver, for blueprints that only count items in disjoint or nested sets.

Strands and their standards are such sets. Whether an item can still be added is then a matter of counting. The sets of
items that can be completed to a valid test form a matroid, so taking the best item that can be added gives the same
test as solving for a shadow test at every step.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints, chunks_of
from engine.assembly.compiled import CompiledBlueprint
from engine.cat.shadow.simplex import Singles
from engine.cat.shadow.values import ItemValues
from engine.stats.rng import Ineligibility

_CHUNK_CELLS = 100_000


@dataclass(frozen=True)
class Tree:
    """A blueprint as nested sets of items. Set 0 is the whole test, and every other set comes after its `parent`.

    `lower` and `upper` limit each set's number of items. `home[i]` is the smallest set that holds item i, and
    `allowed[i]` says whether a test may have it.
    """

    parent: list[int]
    lower: list[int]
    upper: list[int]
    home: Ints
    allowed: Bools


def tree_of(compiled: CompiledBlueprint) -> Tree | None:
    """Arrange a blueprint as a tree. Returns None if it has passages, an order, weighted sums or sets that cross."""
    rows = compiled.binding
    if compiled.passage_ids or compiled.ranks(within_passages=False).any() or not rows.counting.all():
        return None
    sets = [(rows.columns(row), rows.lower[row], rows.upper[row]) for row in range(len(rows)) if rows.sizes[row]]
    sets += [(np.array([item]), 1, 1) for item in np.flatnonzero(compiled.required)]
    tree = Tree([-1], [0], [compiled.longest], np.zeros(compiled.columns, np.intp), compiled.allowed)
    sizes = [int(compiled.allowed.sum())]
    for members, lower, upper in sorted(sets, key=lambda entry: -len(entry[0])):
        node = int(tree.home[members[0]])
        if (tree.home[members] != node).any():
            return None
        if len(members) < sizes[node]:
            tree.parent.append(node)
            tree.lower.append(0)
            tree.upper.append(compiled.longest)
            node = tree.home[members] = len(sizes)
            sizes.append(len(members))
        tree.lower[node] = int(max(tree.lower[node], np.ceil(lower)))
        tree.upper[node] = int(min(tree.upper[node], np.floor(upper)))
    return tree


class NestedTests:
    """The `TestsInProgress` of a batch, under a blueprint that is a tree."""

    def __init__(self, tree: Tree, count: int, ineligible: Ineligibility | None, held: Bools | None) -> None:
        self._tree, self._length = tree, 0
        usable = tree.allowed if held is None else tree.allowed & ~held
        self._unused, self._held = np.tile(usable, (count, 1)), tree.allowed & ~usable
        self._ineligible = ineligible
        # By set and simulee: the usable items whose home it is, those given, and whether it was open at the last pick.
        self._supply = np.bincount(tree.home[usable], minlength=len(tree.parent))[:, None].repeat(count, axis=1)
        self._own = np.zeros((len(tree.parent), count), np.int16)
        self._was_open = np.zeros(self._own.shape, bool)
        self._barrier = np.empty(self._unused.shape, np.float32)  # 0 on the items that can come next, else -inf

    def pick(self, rows: Ints, values: ItemValues, top: int = 1, uniform: Floats | None = None) -> Ints:
        is_open = self._open(rows)
        changed = (is_open != self._was_open[:, rows]).any(axis=0)
        self._was_open[:, rows] = is_open
        stale = rows[changed]
        possible = self._possible(stale)
        if self._ineligible is not None:
            possible &= self._ineligible[stale] == 0
        self._barrier[stale] = _barrier(possible)

        item = np.empty(len(rows), np.intp)
        uniform = np.zeros(len(rows)) if uniform is None else uniform
        for part in chunks_of(len(rows), self._unused.shape[1], _CHUNK_CELLS):
            chunk = np.arange(part.start, part.stop)
            open_value = self._barrier.take(rows[chunk], axis=0)
            open_value += values.of_all(chunk)
            item[chunk] = _among_best(open_value, top, uniform[chunk])
        if (stuck := np.flatnonzero(item < 0)).size:  # only ineligible items could come next
            assert self._ineligible is not None
            discounted = values.of_all(stuck)
            discounted /= np.maximum(self._ineligible[rows[stuck]], 1)
            item[stuck] = _among_best(discounted + _barrier(self._possible(rows[stuck])), top, uniform[stuck])
        self._unused[rows, item], self._barrier[rows, item] = False, -np.inf
        self._own[self._tree.home[item], rows] += 1
        self._length += 1
        return item

    def open(self, rows: Ints, items: Bools) -> None:
        opened = np.flatnonzero(items & self._held)
        self._unused[np.ix_(rows, opened)] = True
        self._supply[:, rows] += np.bincount(self._tree.home[opened], minlength=len(self._supply))[:, None]
        self._was_open[:, rows] = False  # so that the next pick lists the possible items again

    def complete(self, rows: Ints) -> Bools:
        return np.maximum(self._committed(rows)[0], self._tree.lower[0]) == self._length

    def exhausted(self, rows: Ints) -> Bools:
        return self._open(rows).sum(axis=0) == 0

    def _committed(self, rows: Ints) -> Ints:
        """Count each set's items given, plus those that the minimums inside it still call for, shaped (sets, rows)."""
        tree, total = self._tree, self._own[:, rows].astype(np.intp)
        for node in range(len(total) - 1, 0, -1):
            total[tree.parent[node]] += np.maximum(total[node], tree.lower[node])
        return total

    def _open(self, rows: Ints) -> Bools:
        """Say whether an item whose home is each set can come next, shaped (sets, rows)."""
        tree, total = self._tree, self._committed(rows)
        is_open = total < np.array(tree.lower)[:, None]
        # The test grows past its shortest length only once no minimum is unmet.
        is_open[0] |= (total[0] == self._length) & (self._length < tree.upper[0])
        for node in range(1, len(total)):
            is_open[node] |= (total[node] < tree.upper[node]) & is_open[tree.parent[node]]
        return is_open & (self._own[:, rows] < self._supply[:, rows])

    def _possible(self, rows: Ints) -> Bools:
        """Mark the unused items in the sets that were open at the last pick, shaped (rows, items)."""
        return self._was_open[:, rows].T.take(self._tree.home, axis=1) & self._unused[rows]


def _barrier(possible: Bools) -> Singles:
    """Give 0 where an item is possible and -inf elsewhere, to be added to the items' values."""
    return np.array([-np.inf, 0], np.float32).take(possible.view(np.uint8))


def _among_best(value: Singles, top: int, uniform: Floats) -> Ints:
    """Choose one of each row's `top` highest finite values, or -1 if it has none. `value` is overwritten."""
    each, flat = np.arange(len(value)), value.reshape(-1)
    best, count = np.empty((min(top, value.shape[1]), len(value)), np.intp), np.zeros(len(value), np.intp)
    for choice in best:
        place = value.argmax(axis=1, out=choice) + each * value.shape[1]
        count += flat[place] > -np.inf
        flat[place] = -np.inf
    return np.where(count > 0, best[(uniform * count).astype(np.intp), each], -1)
