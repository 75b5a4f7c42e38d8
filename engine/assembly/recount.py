"""Checking finished tests against a blueprint, by counting the items that were given.

The count does not use the constraints that selected the items, so it also checks how those were made.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.constraints import TOLERANCE, groups_of, order_ranks
from engine.assembly.settings import Amount, AnyRule, ItemGroup, Order, PassageSize


@dataclass(frozen=True)
class Tally:
    """How some tests match a blueprint. Tallies of one blueprint add up with +.

    Each of the `lines` is a rule's name and a description, and the last is the whole blueprint. `sums`, shaped (lines,
    4), holds the number of tests, the number that meet the line, the number of amounts counted for it, and their total.
    `lowest` and `highest` are the extremes of those amounts.
    """

    lines: tuple[tuple[str, str], ...]
    sums: Floats
    lowest: Floats
    highest: Floats

    def __add__(self, other: "Tally") -> "Tally":
        extremes = np.fmin(self.lowest, other.lowest), np.fmax(self.highest, other.highest)
        return Tally(self.lines, self.sums + other.sums, *extremes)

    def frame(self) -> pd.DataFrame:
        """Make a table with a row for each line.

        `mean`, `lowest` and `highest` are NaN for a line that has no amounts.
        """
        tests, met, amounts, total = self.sums.T
        return pd.DataFrame(
            {
                "rule": [name for name, _ in self.lines],
                "description": [description for _, description in self.lines],
                "tests": tests.astype(int),
                "met": met.astype(int),
                "mean": total / np.where(amounts > 0, amounts, np.nan),
                "lowest": self.lowest,
                "highest": self.highest,
            }
        )


class _Line(NamedTuple):
    description: str
    met: Bools  # by test
    amounts: Floats  # any number of them


def recount(compiled: CompiledBlueprint, items: NDArray[np.integer[Any]], lengths: Ints) -> Tally:
    """Tally n tests. Each is the first `lengths[k]` of a row of `items`, which are positions in the compiled items."""
    tests = _Tests(compiled, items, lengths)
    names, lines = [], []
    for index, rule in compiled.rules.items():
        for line in tests.lines(rule):
            names.append(compiled.rule_names[index])
            lines.append(line)
    if compiled.passage_ids:
        lines.append(_Line("The items of a passage are given together", tests.together(), np.empty(0)))
    every = np.logical_and.reduce([np.ones(len(lengths), bool), *(line.met for line in lines)])
    lines.append(_Line("The whole blueprint", every, np.empty(0)))
    names += [""] * (len(lines) - len(names))
    return Tally(
        tuple((name, line.description) for name, line in zip(names, lines, strict=True)),
        np.array([(len(lengths), line.met.sum(), line.amounts.size, line.amounts.sum()) for line in lines], float),
        np.array([np.fmin.reduce(line.amounts, initial=np.nan) for line in lines]),
        np.array([np.fmax.reduce(line.amounts, initial=np.nan) for line in lines]),
    )


class _Tests:
    def __init__(self, compiled: CompiledBlueprint, items: NDArray[np.integer[Any]], lengths: Ints) -> None:
        self._compiled, self._attributes = compiled, compiled.attributes
        self._given = np.arange(items.shape[1]) < lengths[:, None]
        self._items = np.where(self._given, items, 0)
        self._passage = np.where(self._given, compiled.passage_of[self._items], -1)
        test, inside = np.nonzero(self._given)[0], self._passage >= 0
        place = (np.nonzero(inside)[0], self._passage[inside])
        self._sizes = scipy.sparse.csr_array((np.ones(inside.sum()), place), (len(items), len(compiled.passage_ids)))
        chosen = scipy.sparse.csr_array(
            (np.ones(len(test)), (test, items[self._given])), (len(items), len(compiled.items))
        )
        self._forms = scipy.sparse.hstack([chosen, self._sizes.sign()], format="csr").T.tocsr()  # (columns, tests)

    def together(self) -> Bools:
        """Say whether each test gives every passage's items one after another."""
        opening = (self._passage >= 0) & (np.diff(self._passage, axis=1, prepend=-1) != 0)
        return opening.sum(axis=1) == np.diff(self._sizes.indptr)

    def lines(self, rule: AnyRule) -> Iterator[_Line]:
        """Check one rule. An amount with `each` has a line for every value, and any other rule has one line."""
        if isinstance(rule, Order):
            yield _Line(rule.describe(), self._in_order(rule), np.empty(0))
        elif isinstance(rule, PassageSize):
            used = self._sizes.tocoo()
            chosen = self._attributes.matching(rule.where, "passage")[used.col]
            size = used.data[chosen].astype(float)
            fewest, most = (limit[used.col[chosen]] for limit in self._attributes.passage_sizes(rule))
            broken = np.bincount(used.row[chosen][(size < fewest) | (size > most)], minlength=len(self._items))
            yield _Line(rule.describe(), broken == 0, size)
        elif isinstance(rule, ItemGroup):
            members = groups_of(rule, self._attributes, self._compiled.points).members
            counts, sizes = (members @ self._forms).toarray(), np.diff(members.indptr)[:, None]
            met = {
                "enemies": counts <= 1,
                "required": counts == sizes,
                "excluded": counts == 0,
                "all or none": (counts == 0) | (counts == sizes),
            }[rule.kind]
            yield _Line(rule.describe(), met.all(axis=0), counts.ravel())
        else:
            yield from self._amounts(rule)

    def _amounts(self, rule: Amount) -> Iterator[_Line]:
        groups = groups_of(rule, self._attributes, self._compiled.points)
        amounts = (groups.weights @ self._forms).toarray()
        if rule.measure == "mean":
            counts = (groups.members @ self._forms).toarray()
            amounts /= np.where(counts > 0, counts, np.nan)
        tolerance = 2 * TOLERANCE * np.abs(groups.weights.data).max(initial=0)
        text = rule.describe()
        for name, amount in zip(groups.names, amounts, strict=True):
            yield _Line(
                f"{text}: {name}" if name else text, _within(rule, amount, tolerance), amount[~np.isnan(amount)]
            )

    def _in_order(self, rule: Order) -> Bools:
        """Say whether each test keeps an order. It applies only among the ties of earlier orders of the same scope."""
        comparable = self._given[:, 1:].copy()
        if rule.within_passages:
            comparable &= (self._passage[:, 1:] >= 0) & (np.diff(self._passage, axis=1) == 0)
        for earlier in self._compiled.rules.values():
            if earlier is rule:
                break
            if isinstance(earlier, Order) and earlier.within_passages == rule.within_passages:
                comparable &= np.diff(order_ranks(earlier, self._attributes)[self._items], axis=1) == 0
        falls = np.diff(order_ranks(rule, self._attributes)[self._items], axis=1) < 0
        return (comparable & falls).sum(axis=1) == 0


def _within(rule: Amount | PassageSize, amounts: Floats, tolerance: float) -> Bools:
    """Say which amounts are within a rule's limits. The mean of no items is NaN, and breaks no limit."""
    low, high = -np.inf if rule.minimum is None else rule.minimum, np.inf if rule.maximum is None else rule.maximum
    return ~((amounts < low - tolerance) | (amounts > high + tolerance))
