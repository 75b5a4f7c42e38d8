"""The swaps that are open to a form, and how far each would break its rules.

A swap takes one bundle of items out and puts another in. A bundle is a single item, or items that move together: those
of a passage, an all-or-none set, or two such bundles. Bundles are the rows of a sparse matrix of 0s and 1s.
"""

from __future__ import annotations

import numpy as np
import scipy

from engine.arrays import Bools, Floats, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.constraints import TOLERANCE, LinearConstraints

# A round draws this many of each kind of bundle at most, so that its time does not grow with the bank.
_ITEMS_IN, _ITEMS_OUT = 700, 60
_PASSAGES_IN = 200
_UNIONS_IN, _UNIONS_OUT = 150, 20


class Bundles:
    """Draws the bundles that could leave or join forms under one blueprint. They are shaped (bundles, items)."""

    def __init__(self, compiled: CompiledBlueprint, rng: np.random.Generator) -> None:
        self._compiled, self._rng, self._count = compiled, rng, len(compiled.items)
        inside = np.flatnonzero(compiled.passage_of >= 0)
        self._passages = _matrix(compiled.passage_of[inside], inside, len(compiled.passage_ids), self._count)
        linked = [compiled.by_rule[index] for index, rule in compiled.rules.items() if rule.kind == "all or none"]
        only_items = _matrix(np.arange(self._count), np.arange(self._count), compiled.columns, self._count)
        self._sets = _stacked([self._singly(inside[:0]), *(abs(rows.matrix @ only_items).sign() for rows in linked)])
        self._grouped = bool(self._passages.nnz or self._sets.nnz)

    def leaving(self, form: Bools, kept: Bools) -> scipy.sparse.csr_array:
        """Draw bundles of the form's items that have none of the `kept` columns."""
        has, free = form[: self._count], (form & ~kept)[: self._count]
        singles = self._singly(self._some(np.flatnonzero(free), _ITEMS_OUT))
        if not self._grouped:
            return singles
        groups = _within(scipy.sparse.csr_array(_stacked([self._passages, self._sets]) * has), free)
        return self._with_unions(singles, groups, _UNIONS_OUT)

    def joining(self, form: Bools, available: Bools) -> scipy.sparse.csr_array:
        """Draw bundles of the `available` columns that the form does not have."""
        passage_of, has_passage = self._compiled.passage_of, form[self._count :]
        free = (available & ~form)[: self._count] & np.append(available[self._count :] | has_passage, True)[passage_of]
        alone = np.append(has_passage | (self._compiled.fewest <= 1), True)[passage_of]
        singles = self._singly(self._some(np.flatnonzero(free & alone), _ITEMS_IN))
        if not self._grouped:
            return singles
        groups = _stacked([self._passage_parts(free, has_passage), _within(self._sets, free)])
        return self._with_unions(singles, groups, _UNIONS_IN)

    def columns(self, bundles: scipy.sparse.csr_array, form: Bools, *, leaving: bool) -> scipy.sparse.csr_array:
        """Add to each bundle the columns of the passages that would leave or join the form with it."""
        if not self._passages.nnz:
            return bundles
        moved = scipy.sparse.csr_array(bundles @ self._passages.T)
        sizes = (self._passages @ form[: self._count])[moved.indices]
        moved.data = (moved.data == sizes if leaving else sizes == 0).astype(float)
        moved.eliminate_zeros()
        return scipy.sparse.csr_array(scipy.sparse.hstack([bundles, moved], format="csr"))

    def _passage_parts(self, free: Bools, has_passage: Bools) -> scipy.sparse.csr_array:
        """Draw passages that the form lacks, each with an allowed number of its free items, taken at random."""
        compiled, members = self._compiled, scipy.sparse.csr_array(self._passages * free)
        members.eliminate_zeros()
        most = np.minimum(compiled.most, np.diff(members.indptr))
        possible = np.flatnonzero(~has_passage & (most >= np.maximum(compiled.fewest, 2)))
        drawn = self._rng.choice(possible, min(_PASSAGES_IN, 8 * len(possible)))
        sizes = self._rng.integers(np.maximum(compiled.fewest[drawn], 2), most[drawn] + 1)
        members = members[drawn]
        bundle = np.repeat(np.arange(len(drawn)), np.diff(members.indptr))
        shuffled = members.indices[np.argsort(bundle + self._rng.random(len(bundle)))]
        taken = np.arange(len(bundle)) - members.indptr[bundle] < sizes[bundle]
        return _matrix(bundle[taken], shuffled[taken], len(drawn), self._count)

    def _with_unions(
        self, singles: scipy.sparse.csr_array, groups: scipy.sparse.csr_array, count: int
    ) -> scipy.sparse.csr_array:
        """Join single items and groups, and add some unions of two, so that groups of unequal size can be swapped."""
        both = _stacked([singles, groups])
        if not groups.shape[0]:
            return both
        group = singles.shape[0] + self._rng.integers(groups.shape[0], size=(2, count))
        other = np.where(self._rng.random(count) < 0.5, group[1], self._rng.integers(both.shape[0], size=count))
        return _stacked([both, scipy.sparse.csr_array((both[group[0]] + both[other]).sign())])

    def _some(self, items: Ints, most: int) -> Ints:
        return items if len(items) <= most else self._rng.choice(items, most, replace=False)

    def _singly(self, items: Ints) -> scipy.sparse.csr_array:
        return scipy.sparse.csr_array(
            (np.ones(len(items)), items, np.arange(len(items) + 1)), (len(items), self._count)
        )


def breach(rows: LinearConstraints, forms: Bools) -> Floats:
    """Total how far each of some forms, shaped (forms, columns), is outside the rows' limits."""
    return np.asarray(_outside((rows.matrix @ forms.T).T, rows.lower, rows.upper).sum(axis=1))


def swap_breach(
    rows: LinearConstraints, form: Bools, leaving: scipy.sparse.csr_array, joining: scipy.sparse.csr_array
) -> Floats:
    """Compute the form's `breach` after every swap, shaped (leaving, joining). The bundles are over all columns.

    A leaving bundle alters few rows, and many alter a row by the same amount. So the breach is found for the joining
    bundles alone, and then corrected once for each distinct row and amount.
    """
    totals = rows.matrix @ form
    now = _outside(totals, rows.lower, rows.upper)
    added = scipy.sparse.csr_array(rows.matrix @ joining.T)
    row = np.repeat(np.arange(len(rows)), np.diff(added.indptr))
    change = _outside(totals[row] + added.data, rows.lower[row], rows.upper[row]) - now[row]
    alone = now.sum() + np.bincount(added.indices, change, joining.shape[0])

    removed = (rows.matrix @ leaving.T).tocoo()
    distinct, which = np.unique(removed.row + 1j * removed.data, return_inverse=True)
    row = distinct.real.astype(np.intp)
    joined, limits = totals[row, None] + added[row].toarray(), (rows.lower[row, None], rows.upper[row, None])
    correction = _outside(joined - distinct.imag[:, None], *limits) - _outside(joined, *limits)
    return np.asarray(alone + _matrix(removed.col, which, leaving.shape[0], len(distinct)) @ correction)


def valid_replacements(compiled: CompiledBlueprint, rows: LinearConstraints, form: Bools, rest: Bools) -> Ints:
    """List the items that could join the `rest` of a form, one item short, with no further breach of its rules."""
    others = np.flatnonzero(~form[: len(compiled.items)])
    bundles = _matrix(np.arange(len(others)), others, len(others), len(compiled.items))
    joining = Bundles(compiled, np.random.default_rng(0)).columns(bundles, rest, leaving=False)
    breaches = swap_breach(rows, rest, _matrix(others[:0], others[:0], 1, len(form)), joining)[0]
    return others[breaches <= breach(rows, form[None])[0] + TOLERANCE / 2]


def _outside(totals: Floats, lower: Floats, upper: Floats) -> Floats:
    by = np.maximum(lower - totals, totals - upper)
    return np.where(by > TOLERANCE, by, 0)


def _matrix(row: Ints, column: Ints, rows: int, columns: int) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array((np.ones(len(row)), (row, column)), (rows, columns))


def _stacked(parts: list[scipy.sparse.csr_array]) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array(scipy.sparse.vstack(parts, format="csr"))


def _within(groups: scipy.sparse.csr_array, free: Bools) -> scipy.sparse.csr_array:
    """Keep the groups of two or more items that are all free."""
    groups.eliminate_zeros()
    sizes = np.diff(groups.indptr)
    return groups[(sizes > 1) & (groups @ free == sizes)]
