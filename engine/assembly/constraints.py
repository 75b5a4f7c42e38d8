"""Rules as linear constraints on a form, after van der Linden (2005), Linear Models for Optimal Test Design.

A form is a vector of 0s and 1s: a column for each item, and then one for each passage.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats, Ints
from engine.assembly.attributes import Attributes
from engine.assembly.settings import ITEM_ID, Amount, AnyRule, ItemGroup, Order, PassageSize
from engine.errors import InputError, listed

# Rows are scaled so that this is small beside any weight that matters. It is the solver's own tolerance.
TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class LinearConstraints:
    """The constraints lower <= matrix @ form <= upper, with `matrix` shaped (rows, columns).

    A row is one constraint.
    """

    matrix: scipy.sparse.csr_array
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, matrix: scipy.sparse.csr_array, lower: ArrayLike | None, upper: ArrayLike | None) -> LinearConstraints:
        """Make constraints from limits that are one number for all rows, one for each row, or None for no limit."""
        low, high = np.empty((2, matrix.shape[0]))
        low[:], high[:] = -np.inf if lower is None else lower, np.inf if upper is None else upper
        matrix.eliminate_zeros()
        return cls(matrix, low, high)

    @classmethod
    def stacked(cls, parts: Sequence[LinearConstraints]) -> LinearConstraints:
        """Join several sets of constraints on the same columns, in order."""
        matrix = scipy.sparse.csr_array(scipy.sparse.vstack([part.matrix for part in parts], format="csr"))
        return cls(matrix, np.concatenate([p.lower for p in parts]), np.concatenate([p.upper for p in parts]))

    def __len__(self) -> int:
        return len(self.lower)

    def __getitem__(self, chosen: Bools | Ints) -> LinearConstraints:
        return LinearConstraints(self.matrix[chosen], self.lower[chosen], self.upper[chosen])

    def columns(self, row: int) -> Ints:
        """List the columns that have a weight in one row."""
        return self.matrix.indices[self.matrix.indptr[row] : self.matrix.indptr[row + 1]].astype(np.intp)

    def met(self, forms: Bools) -> Bools:
        """Say which rows each form meets, shaped (forms, rows), for forms shaped (forms, columns)."""
        totals = (self.matrix @ forms.T).T
        return (totals >= self.lower - TOLERANCE) & (totals <= self.upper + TOLERANCE)

    @cached_property
    def sizes(self) -> Ints:
        """The number of columns that have a weight in each row."""
        return np.diff(self.matrix.indptr).astype(np.intp)

    @cached_property
    def counting(self) -> Bools:
        """A mask of the rows whose weights are all 1, so that they count their columns."""
        row_of = np.repeat(np.arange(len(self)), self.sizes)
        return np.bincount(row_of[self.matrix.data != 1], minlength=len(self)) == 0


@dataclass(frozen=True, eq=False)
class RuleSets:
    """The sets of items or passages that a rule is about: just one, or one for each attribute value in `names`.

    Both matrices are shaped (sets, columns). `members` is 1 for each member, and `weights` is what it adds to the
    amount.
    """

    names: list[str]
    members: scipy.sparse.csr_array
    weights: scipy.sparse.csr_array


def groups_of(rule: Amount | ItemGroup, attributes: Attributes, points: Ints) -> RuleSets:
    """Find the sets that a rule is about. `points` are the items' weighted maximum scores. Raises InputError."""
    items, of_items = len(points), rule.unit == "item"
    chosen = np.flatnonzero(attributes.matching(rule.where, rule.unit))

    def source_items(name: str) -> Ints:
        return chosen if of_items else attributes.representatives(name)[chosen]

    names, group = [""], np.zeros(len(chosen), np.intp)
    if rule.each:
        column = attributes.column(rule.each)
        codes = column.codes[source_items(rule.each)]
        filled = codes < len(column.filled)
        chosen = chosen[filled]
        present, group = np.unique(codes[filled], return_inverse=True)
        names = [column.values[code] for code in present]
        if not names:
            raise InputError(f"None of the {rule.unit}s that the rule is about has a value of {rule.each}.")
    weight = np.ones(len(chosen))
    if isinstance(rule, Amount) and rule.measure == "points":
        weight = points[chosen].astype(float)
    elif isinstance(rule, Amount) and rule.attribute:
        weight = attributes.numbers(rule.attribute)[source_items(rule.attribute)]
        if (blank := chosen[np.isnan(weight)]).size:
            ids = [attributes.items[k].id if of_items else attributes.passage_ids[k] for k in blank]
            raise InputError(f"These {rule.unit}s have no value of {rule.attribute}: {listed(ids)}.")
    place, shape = (group, chosen + (0 if of_items else items)), (len(names), items + len(attributes.passage_ids))
    return RuleSets(names, *(scipy.sparse.csr_array((data, place), shape) for data in (np.ones(len(chosen)), weight)))


def rule_rows(rule: AnyRule, attributes: Attributes, points: Ints) -> LinearConstraints:
    """Make a rule's constraints. An order has none. Raises InputError if the rule does not fit the bank."""
    if isinstance(rule, Order):
        order_ranks(rule, attributes)
        return LinearConstraints.of(
            scipy.sparse.csr_array(np.empty((0, len(points) + len(attributes.passage_ids)))), None, None
        )
    if isinstance(rule, PassageSize):
        return passage_rows(attributes, *passage_limits([rule], attributes))
    groups = groups_of(rule, attributes, points)
    if isinstance(rule, Amount):
        return _amount_rows(rule, groups)
    members = groups.members
    sizes = np.diff(members.indptr)
    if rule.kind == "required":
        _require_present(rule, attributes, int(sizes.sum()))
        return LinearConstraints.of(members, sizes, None)
    if rule.kind == "all or none":  # the number of the others is (size - 1) times the first
        members.data[members.indptr[:-1][sizes > 0]] = 1 - sizes[sizes > 0]
        return LinearConstraints.of(members, 0, 0)
    return LinearConstraints.of(members, None, 1 if rule.kind == "enemies" else 0)


def _amount_rows(rule: Amount, groups: RuleSets) -> LinearConstraints:
    """Make the constraints on an amount. A limit m on a mean becomes a limit of 0 on the sum of (value - m)."""
    largest = np.abs(groups.weights.data).max(initial=0) if rule.attribute else 0
    scale = 2.0 ** np.floor(np.log2(largest or 1))  # a power of two, so that whole numbers stay exact
    low, high = (None if limit is None else limit / scale for limit in (rule.minimum, rule.maximum))
    weights = scipy.sparse.csr_array(groups.weights / scale)
    if rule.measure != "mean":
        return LinearConstraints.of(weights, low, high)
    sides = [(low, 0, None), (high, None, 0)]
    return LinearConstraints.stacked(
        [LinearConstraints.of(weights - groups.members * m, *zero) for m, *zero in sides if m is not None]
    )


def _require_present(rule: ItemGroup, attributes: Attributes, matches: int) -> None:
    named = [
        v for group in rule.where for c in group if (c.attribute, c.comparison) == (ITEM_ID, "in") for v in c.values
    ]
    if absent := sorted(set(named) - set(attributes.column(ITEM_ID).values)):
        raise InputError(f"These required items are switched off or not in the bank: {listed(absent)}.")
    if not matches:
        raise InputError(f"No {rule.unit} in use matches, so there is none to require.")


def passage_limits(rules: Sequence[PassageSize], attributes: Attributes) -> tuple[Ints, Ints]:
    """Give the fewest and the most items that each passage may come with, each shaped (passages,)."""
    most = np.bincount(attributes.passage_of + 1, minlength=len(attributes.passage_ids) + 1)[1:]
    fewest = np.ones_like(most)
    for rule in rules:
        low, high = attributes.passage_sizes(rule)
        fewest, most = np.maximum(fewest, low).astype(np.intp), np.minimum(most, high).astype(np.intp)
    return fewest, most


def passage_excess(attributes: Attributes, size: Ints) -> scipy.sparse.csr_array:
    """Make a row for each passage that counts its items in a form, less its `size` if the form has the passage."""
    passage_of, passages = attributes.passage_of, np.arange(len(size))
    inside = np.flatnonzero(passage_of >= 0)
    place = (np.append(passage_of[inside], passages), np.append(inside, len(passage_of) + passages))
    return scipy.sparse.csr_array(
        (np.append(np.ones(len(inside)), -size), place), (len(size), len(passage_of) + len(size))
    )


def passage_rows(attributes: Attributes, fewest: Ints, most: Ints) -> LinearConstraints:
    """Make the constraints that give a passage `fewest` to `most` items if a form has it, and otherwise none."""
    at_least, at_most = passage_excess(attributes, fewest), passage_excess(attributes, most)
    return LinearConstraints.stacked([LinearConstraints.of(at_least, 0, None), LinearConstraints.of(at_most, None, 0)])


def order_ranks(rule: Order, attributes: Attributes) -> Ints:
    """Give each item's place in an order, shaped (items,). Items with equal values share one. Raises InputError."""
    column = attributes.column(rule.attribute)
    if rule.within_passages:
        attributes.matching((), "passage")
    elif (passage := attributes.mixed_passage(rule.attribute)) is not None:
        raise InputError(
            f'The items of passage "{passage}" differ in {rule.attribute}, so they cannot both stay together and '
            "follow this order through the test. Order the items within each passage instead."
        )
    first = {value: place for place, value in enumerate(rule.values)}
    ranks = [first.get(value, len(rule.values) + code) for code, value in enumerate(column.values)]
    return np.array(ranks, np.intp)[column.codes]
