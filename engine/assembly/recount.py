"""Checking finished tests against a blueprint, by counting the items that were given.

The count does not use the constraints that selected the items, so it also checks how those were made.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Bools, Floats, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.constraints import TOLERANCE, groups_of, order_ranks
from engine.assembly.settings import Amount, AnyRule, ItemGroup, Order, PassageSize
from engine.stats.jackknife import share_error

WHOLE_BLUEPRINT, FOLLOWED_RULES = "The whole blueprint", "All the rules that selection follows"


@dataclass(frozen=True)
class Tally:
    """How some tests match a blueprint. Tallies of one blueprint add up with +.

    Each of the `lines` is a rule's name, a description, and whether selection follows the rule. The last is the whole
    blueprint. `sums`, shaped (lines, 8), holds the number of tests, the number that meet the line, the number of
    amounts counted for it and their total, and then the number of tests under its minimum, the total that they fall
    short by, and the same two for its maximum. `lowest` and `highest` are the extremes of the amounts.
    """

    lines: tuple[tuple[str, str, bool], ...]
    sums: Floats
    lowest: Floats
    highest: Floats

    def __add__(self, other: "Tally") -> "Tally":
        extremes = np.fmin(self.lowest, other.lowest), np.fmax(self.highest, other.highest)
        return Tally(self.lines, self.sums + other.sums, *extremes)

    def frame(self) -> pd.DataFrame:
        """Make a table with a row for each line.

        `mean`, `lowest` and `highest` are NaN for a line that has no amounts. `under` and `over` count the tests that
        miss a limit, and `under_by` and `over_by` are the means by which those do, or NaN.
        """
        tests, met, amounts, total, under, shortfall, over, excess = self.sums.T
        names, descriptions, followed = zip(*self.lines, strict=True)
        share = met / tests
        return pd.DataFrame(
            {
                "rule": names,
                "description": descriptions,
                "tests": tests.astype(int),
                "met": met.astype(int),
                "mean": _mean(total, amounts),
                "lowest": self.lowest,
                "highest": self.highest,
                "share": share,
                "share_mcse": share_error(share, tests),
                "under": under.astype(int),
                "under_by": _mean(shortfall, under),
                "over": over.astype(int),
                "over_by": _mean(excess, over),
                "followed": np.array(followed, int),
            }
        )


class _Line(NamedTuple):
    """One check of some tests. `met`, `shortfall` and `excess` are by test, and there are any number of `amounts`."""

    description: str
    met: Bools
    amounts: Floats = np.empty(0)
    shortfall: Floats = np.empty(0)
    excess: Floats = np.empty(0)

    @classmethod
    def of_limits(cls, description: str, amounts: Floats, shortfall: Floats, excess: Floats) -> "_Line":
        """Make the line of a rule that a test meets if it is neither under nor over."""
        return cls(description, (shortfall == 0) & (excess == 0), amounts, shortfall, excess)

    def sums(self) -> list[float]:
        """Give the line's row of `Tally.sums`."""
        misses = [float(each) for by in (self.shortfall, self.excess) for each in (np.count_nonzero(by), by.sum())]
        return [len(self.met), self.met.sum(), self.amounts.size, self.amounts.sum(), *misses]


def recount(
    compiled: CompiledBlueprint, items: NDArray[np.integer[Any]], lengths: Ints, unfollowed: Collection[int] = ()
) -> Tally:
    """Tally n tests. Each is the first `lengths[k]` of a row of `items`, which are positions in the compiled items.

    `unfollowed` are the indices of rules that selection took no notice of. If there are any, the others also get a line
    together.
    """
    checks = [
        ("" if index is None else compiled.rule_names[index], line, index not in unfollowed)
        for index, line in _Tests(compiled, items, lengths).all_lines()
    ]
    whole = _Line(WHOLE_BLUEPRINT, _all_met((line for _, line, _ in checks), len(lengths)))
    if unfollowed:
        met = _all_met((line for _, line, followed in checks if followed), len(lengths))
        checks.append(("", _Line(FOLLOWED_RULES, met), True))
    checks.append(("", whole, True))
    lines = [line for _, line, _ in checks]
    return Tally(
        tuple((name, line.description, followed) for name, line, followed in checks),
        np.array([line.sums() for line in lines], float),
        np.array([np.fmin.reduce(line.amounts, initial=np.nan) for line in lines]),
        np.array([np.fmax.reduce(line.amounts, initial=np.nan) for line in lines]),
    )


def on_blueprint(compiled: CompiledBlueprint, items: NDArray[np.integer[Any]], lengths: Ints) -> Bools:
    """Say whether each test meets every rule. The tests are given as for `recount`."""
    return _all_met((line for _, line in _Tests(compiled, items, lengths).all_lines()), len(lengths))


class _Tests:
    """Some finished tests, as `recount` takes them, laid out for counting."""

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

    def all_lines(self) -> Iterator[tuple[int | None, _Line]]:
        """Check the whole blueprint. Each line comes with its rule's index, or None for that on passages' runs."""
        for index, rule in self._compiled.rules.items():
            yield from ((index, line) for line in self._lines(rule))
        if self._compiled.passage_ids:
            opening = (self._passage >= 0) & (np.diff(self._passage, axis=1, prepend=-1) != 0)
            together = opening.sum(axis=1) == np.diff(self._sizes.indptr)
            yield None, _Line("The items of a passage are given together", together)

    def _lines(self, rule: AnyRule) -> Iterator[_Line]:
        """Check one rule. An amount with `each` has a line for every value, and any other rule has one line."""
        if isinstance(rule, Order):
            yield _Line(rule.describe(), self._in_order(rule))
        elif isinstance(rule, PassageSize):
            used = self._sizes.tocoo()
            chosen = self._attributes.matching(rule.where, "passage")[used.col]
            size = used.data[chosen].astype(float)
            fewest, most = (limit[used.col[chosen]] for limit in self._attributes.passage_sizes(rule))
            by_test = (np.bincount(used.row[chosen], by, len(self._items)) for by in _misses(size, fewest, most))
            yield _Line.of_limits(rule.describe(), size, *(by.astype(float) for by in by_test))
        elif isinstance(rule, ItemGroup):
            members = groups_of(rule, self._attributes, self._compiled.points).members
            counts, sizes = (members @ self._forms).toarray(), np.diff(members.indptr)[:, None]
            if rule.kind == "all or none":
                yield _Line(rule.describe(), ((counts == 0) | (counts == sizes)).all(axis=0), counts.ravel())
            else:
                least = sizes if rule.kind == "required" else 0
                misses = (by.sum(axis=0) for by in _misses(counts, least, 1 if rule.kind == "enemies" else least))
                yield _Line.of_limits(rule.describe(), counts.ravel(), *misses)
        else:
            yield from self._amounts(rule)

    def _amounts(self, rule: Amount) -> Iterator[_Line]:
        groups = groups_of(rule, self._attributes, self._compiled.points)
        amounts = (groups.weights @ self._forms).toarray()
        if rule.measure == "mean":
            counts = (groups.members @ self._forms).toarray()
            amounts /= np.where(counts > 0, counts, np.nan)
        tolerance = 2 * TOLERANCE * np.abs(groups.weights.data).max(initial=0)
        low, high = -np.inf if rule.minimum is None else rule.minimum, np.inf if rule.maximum is None else rule.maximum
        text = rule.describe()
        for name, amount in zip(groups.names, amounts, strict=True):
            misses = _misses(amount, low, high, tolerance)
            yield _Line.of_limits(f"{text}: {name}" if name else text, amount[~np.isnan(amount)], *misses)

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


def _misses(amounts: Floats, low: ArrayLike, high: ArrayLike, tolerance: float = 0) -> tuple[Floats, Floats]:
    """Give how far each amount is under and over its limits. The mean of no items is NaN, and breaks no limit."""
    shortfall, excess = np.subtract(low, amounts), np.subtract(amounts, high)
    return np.where(shortfall > tolerance, shortfall, 0), np.where(excess > tolerance, excess, 0)


def _all_met(lines: Iterable[_Line], tests: int) -> Bools:
    return np.logical_and.reduce([np.ones(tests, bool), *(line.met for line in lines)])


def _mean(total: Floats, count: Floats) -> Floats:
    return total / np.where(count > 0, count, np.nan)
