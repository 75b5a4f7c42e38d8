"""A blueprint's constraints, laid out for the search for shadow tests.

The search holds items, passages and columns as lists of their positions, which are padded with NONE. So every table
here has one more entry at its end, which is what NONE selects.
"""

import numpy as np
import scipy

from engine.arrays import Bools, Floats, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.constraints import LinearConstraints
from engine.cat.shadow.simplex import Singles
from engine.errors import InputError

NONE = -1
MAX_ROWS = 1500
_MOST_ENEMIES = 5


class Layout:
    """The tables of one blueprint. They are read-only. Raises InputError if its rows and passages exceed MAX_ROWS.

    `rows` are the constraints that the linear programmes have, and row 0 is the test's length. `matrix`, shaped
    (columns, rows), holds their weights, and `lower` and `upper` their limits, which are finite. Sets of enemies are
    many and seldom matter, so the small ones get no row: `enemies` lists each one's columns, and `sets_of` each
    column's sets.

    `coarse`, shaped (rows, columns), holds the weights rounded to sixteenths. With prices that are rounded too, a
    matrix product is exact, and so the same in any batch.

    `members` lists each passage's items. `stage` and `place` are each item's rank in the order of the whole test and
    within its passage. `forced` marks the columns that are in every form.
    """

    def __init__(self, compiled: CompiledBlueprint, forced: Bools) -> None:
        self.compiled, self.items, self.passages = compiled, len(compiled.items), len(compiled.passage_ids)
        binding = compiled.binding
        enemies = binding.counting & (binding.upper == 1) & (binding.lower <= 0) & (binding.sizes <= _MOST_ENEMIES)
        enemies[0] = False
        if (size := int((~enemies).sum()) + self.passages) > MAX_ROWS:
            raise InputError(
                f"The blueprint's limits and the bank's passages come to {size:,}; the most is {MAX_ROWS:,}."
            )
        self.enemies, self.sets_of = _lists(binding.matrix[enemies])[0], _lists(binding.matrix[enemies].T)[0]
        self.rows = rows = _merged(
            LinearConstraints.stacked([binding[~enemies], _passage_counts(compiled, binding[~enemies])])
        )
        self._entry_rows, self._entries = _lists(rows.matrix.T)
        weights = np.pad(rows.matrix.toarray(), ((0, 0), (0, 1)))
        # Single precision is quicker, and with small whole numbers its rounding does not build up over a search.
        self.matrix: Singles = np.ascontiguousarray(weights.T, np.float32 if (weights % 1 == 0).all() else np.float64)
        self.coarse: Singles = (np.round(weights * 16) / 16).astype(np.float32)
        ordered, reach = np.sort(weights, axis=1), 2 * compiled.longest  # items, and at most as many passages
        self.lower: Floats = np.maximum(rows.lower, np.minimum(ordered[:, :reach], 0).sum(axis=1))
        self.upper: Floats = np.minimum(rows.upper, np.maximum(ordered[:, -reach:], 0).sum(axis=1))

        self.passage_of: Ints = np.append(compiled.passage_of, NONE)
        self.passage_column: Ints = np.append(self.items + np.arange(self.passages), NONE)
        members = scipy.sparse.csr_array(compiled.passage_of == np.arange(self.passages)[:, None])
        self.members = _lists(members)[0]
        self.fewest, self.most = np.append(compiled.fewest, 0), np.append(compiled.most, 0)
        self.stage, self.place = (np.append(compiled.ranks(within_passages=within), 0) for within in (False, True))
        self.forced: Bools = np.append(forced, False)

    def totals(self, count: int, owner: Ints, column: Ints) -> Floats:
        """Add up exactly the weights of `count` owners' columns, shaped (count, rows). The arrays are parallel."""
        rows = len(self.lower)
        cells = np.maximum(self._entry_rows[column], 0) + rows * owner[:, None]
        totals = np.bincount(cells.ravel(), self._entries[column].ravel(), count * rows)
        return totals.astype(float).reshape(count, rows)

    def enemies_among(self, owner: Ints, column: Ints) -> Ints:
        """Give the indices of the columns whose owner also has one of their enemies. The arrays are parallel."""
        sets = self.sets_of[column]
        if not (entry := np.nonzero(sets != NONE)[0]).size:
            return entry
        key = owner[entry] * len(self.enemies) + sets[sets != NONE]
        _, group, sizes = np.unique(key, return_inverse=True, return_counts=True)
        return entry[sizes[group] > 1]


def _passage_counts(compiled: CompiledBlueprint, rows: LinearConstraints) -> LinearConstraints:
    """Derive limits on numbers of passages from the limits on numbers of items.

    Seven or eight items in passages of three or four are exactly two passages. Every form meets these limits anyway,
    but a linear programme would take 2.67 passages of three, and branching is slow to find that out.
    """
    items, passages = len(compiled.items), len(compiled.passage_ids)
    rows = rows[rows.counting]
    in_passage = np.pad(compiled.passage_of, (0, passages), constant_values=NONE)[:, None] == np.arange(passages)
    members = scipy.sparse.csr_array(in_passage & compiled.allowed[:, None], dtype=float)
    shares, sizes = (rows.matrix @ members).toarray(), members.sum(axis=0)
    weights, limits = [], []
    for share, size, lower, upper in zip(shares, rows.sizes, rows.lower, rows.upper, strict=True):
        inside = (share == sizes) & (share > 0)
        if inside.any() and (fewest := compiled.fewest[inside].min()) > 1 and upper < np.inf:
            weights.append(inside * (compiled.fewest // fewest))
            limits.append((-np.inf, upper // fewest))
        if lower > 0 and share[inside].sum() == size:
            weights.append(share > 0)
            limits.append((np.ceil(lower / np.minimum(share, compiled.most).max()), np.inf))
    matrix = np.pad(np.array(weights, float).reshape(len(weights), passages), ((0, 0), (items, 0)))
    return LinearConstraints.of(scipy.sparse.csr_array(matrix), *np.reshape(limits, (-1, 2)).T)


def _merged(rows: LinearConstraints) -> LinearConstraints:
    """Merge the rows that have the same weights into the first of them."""
    signature = rows.matrix @ np.random.default_rng(0).random(rows.matrix.shape[1])
    _, first, group = np.unique(signature, return_index=True, return_inverse=True)
    lower, upper = rows.lower.copy(), rows.upper.copy()
    np.maximum.at(lower, first[group], rows.lower)
    np.minimum.at(upper, first[group], rows.upper)
    return LinearConstraints(rows.matrix, lower, upper)[np.sort(first)]


def _lists(matrix: "scipy.sparse.csr_array | scipy.sparse.csc_array") -> tuple[Ints, Floats]:
    """List each row's columns and their weights, padded with NONE and 0, and with one more row of padding alone."""
    by_row = scipy.sparse.csr_array(matrix)
    sizes = np.diff(by_row.indptr, append=by_row.nnz)
    present = np.arange(max(sizes.max(), 1)) < sizes[:, None]
    columns, weights = np.full(present.shape, NONE), np.zeros(present.shape)
    columns[present], weights[present] = by_row.indices, by_row.data
    return columns, weights
