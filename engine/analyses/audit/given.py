"""The tests of some records as rows of items in a pool, and what they hold that is not in the pool."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Ints
from engine.errors import InputError
from engine.importing.response_layout import ItemFinder
from engine.irt.bank import Bank, Item
from engine.irt.items import ItemSet
from engine.irt.records import AdaptiveRecords

_TESTS_AT_ONCE = 4000


class Finding(NamedTuple):
    """The `tests` that one check marks, as a mask, and the ids of the `items` concerned."""

    tests: Bools
    items: tuple[str, ...] = ()


class Padded(NamedTuple):
    """Some tests as the simulation holds them: each is the first `length` of its row of `items` and `responses`."""

    items: NDArray[np.int32]
    responses: NDArray[np.int8]
    length: Ints


@dataclass(frozen=True, eq=False)
class GivenTests:
    """A number of `tests`, as columns with a row for each item given. A test's rows are together, and in order."""

    tests: int
    test: NDArray[np.int32]
    item: NDArray[np.int32]
    response: NDArray[np.int8]

    @cached_property
    def length(self) -> Ints:
        """The number of items in each test."""
        return np.bincount(self.test, minlength=self.tests)

    @cached_property
    def _starts(self) -> Ints:
        return self.length.cumsum() - self.length

    def rows(self, chosen: Bools | Ints) -> "GivenTests":
        """Keep some rows, given as a mask or as indices. A test that loses all of its rows stays, with no items."""
        if chosen.dtype == bool and chosen.all():
            return self
        return GivenTests(self.tests, self.test[chosen], self.item[chosen], self.response[chosen])

    def having(self, rows: Bools) -> Bools:
        """Mark the tests that have any of the marked rows."""
        return np.bincount(self.test[rows], minlength=self.tests) > 0

    def padded(self, tests: Ints) -> Padded:
        """Lay out some tests as matrices. There must be at least one row among all tests."""
        length = self.length[tests]
        rows = np.minimum(self._starts[tests, None] + np.arange(max(length.max(), 1)), len(self.item) - 1)
        return Padded(self.item[rows], self.response[rows], length)


def in_batches(tests: Ints, size: int = _TESTS_AT_ONCE) -> Iterator[Ints]:
    """Split some tests' numbers into batches, so that memory does not grow with the number of tests."""
    return (tests[start : start + size] for start in range(0, len(tests), size))


class Screened(NamedTuple):
    """The items of the pool that were `given`, those of them that were `answered`, and `findings` by their keys."""

    given: GivenTests
    answered: GivenTests
    findings: dict[str, Finding]


def screened(
    records: AdaptiveRecords, pool: ItemSet, unscored: Collection[str], switched_off: Collection[str]
) -> Screened:
    """Match records to a pool, and find the items and responses that do not belong. Raises InputError.

    An item that is in no bank counts as `unscored` too if no record has a response to it.
    """
    position = {id_: k for k, id_ in enumerate(pool.ids)}
    finder = ItemFinder(Bank(tuple(Item(id_) for id_ in {*position, *unscored, *switched_off})))
    ids = np.array([item.id if (item := finder(text)) else text for text in records.item_ids], object)
    test = (records.line > 0).cumsum(dtype=np.int32) - 1
    every = GivenTests(records.count, test, records.item, records.response.astype(np.int8))

    def with_items(chosen: Bools) -> Finding:
        return Finding(every.having(chosen[every.item]), tuple(ids[chosen]))

    place = np.array([position.get(id_, -1) for id_ in ids], np.int32)
    is_off, is_unscored = (np.array([id_ in among for id_ in ids]) for among in (set(switched_off), set(unscored)))
    unknown = (place < 0) & ~is_off & ~is_unscored
    has_response = np.bincount(every.item[every.response >= 0], minlength=len(ids)) > 0
    findings = {
        "unknown_item": with_items(unknown & has_response),
        "switched_off_item": with_items(is_off & (place < 0)),
        "unscored_item": with_items((is_unscored | (unknown & ~has_response)) & (place < 0)),
    }
    given = GivenTests(every.tests, test, place[every.item], every.response)
    given = given.rows(given.item >= 0)
    impossible = given.response > pool.max_score.astype(np.int8)[given.item]
    answered = given.rows((given.response >= 0) & ~impossible)
    if not len(answered.item):
        raise InputError("The records have no response to an item that is in use.")
    findings["impossible_response"] = finding_of(given, impossible, pool)
    findings["no_response"] = Finding(given.having(given.response < 0))
    return Screened(given, answered, findings)


def finding_of(given: GivenTests, rows: Bools, pool: ItemSet) -> Finding:
    """Make the finding on some rows of the tests."""
    return Finding(given.having(rows), tuple(pool.ids[item] for item in np.unique(given.item[rows])))


def without_repeats(given: GivenTests, pool: ItemSet, unit_of: Ints) -> tuple[GivenTests, Finding]:
    """Give each test's items once and with each passage's together, as exposure counts them, and find the repeats."""
    by_unit = np.argsort(unit_of, kind="stable").astype(np.int32)
    keys = given.test * np.int64(len(pool))
    keys += by_unit.argsort().astype(np.int32)[given.item]
    keys.sort()
    repeated = np.append(False, keys[1:] == keys[:-1])
    keys %= len(pool)
    ordered = GivenTests(given.tests, given.test, by_unit[keys], np.zeros_like(given.response))
    return ordered.rows(~repeated), finding_of(ordered, repeated, pool)
