"""The items' attributes as columns, and which items or passages a rule is about."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.assembly.settings import ITEM_ID, Amount, Condition, ItemGroup, PassageSize, Unit, Where, is_built_in
from engine.errors import InputError, counted, listed
from engine.irt.bank import Item
from engine.numbers import MAYBE_THOUSANDS, parse_number

_MOST_VALUES = 200
_COMPARE = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


class AttributeValues(NamedTuple):
    """One attribute of some items.

    `values` are its distinct values, ascending and with the blank ("") last. `numbers` are the same as numbers, with
    NaN for text. `codes`, shaped (items,), gives each item's index into both.
    """

    values: list[str]
    numbers: Floats
    codes: Ints

    @property
    def filled(self) -> list[str]:
        """The values other than the blank."""
        return self.values if self.values[-1:] != [""] else self.values[:-1]

    @property
    def counts(self) -> list[int]:
        """How many items have each value."""
        return np.bincount(self.codes, minlength=len(self.values)).tolist()

    @property
    def numeric(self) -> bool:
        """Whether there are values other than the blank, and all of them are numbers."""
        return bool(self.filled) and not np.isnan(self.numbers[: len(self.filled)]).any()


class Attributes:
    """The attributes of some items, as the rules of a blueprint read them. `names` are the attributes' names.

    `passages` names the attribute that marks each item's passage. `passage_of`, shaped (items,), is an index into
    `passage_ids`, or -1 for an item that stands alone.
    """

    def __init__(self, items: Sequence[Item], names: Sequence[str], passages: str | None = None) -> None:
        self.items, self.names, self._passages = items, tuple(names), passages
        self._columns: dict[str, AttributeValues] = {}
        self.passage_ids: list[str] = []
        self.passage_of: Ints = np.full(len(items), -1)
        if passages is not None:
            column = self.column(passages)
            self.passage_ids = column.filled
            self.passage_of = np.where(column.codes < len(self.passage_ids), column.codes, -1)

    def column(self, name: str) -> AttributeValues:
        """Give an attribute, the items' ids or their weights, by name. Raises InputError for any other name."""
        if name not in self._columns:
            if name in self.names:
                texts = self._texts(name)
            elif name == ITEM_ID:
                texts = [item.id for item in self.items]
            elif is_built_in(name):  # an imported column that is headed "weight" holds the items' weights
                texts = [f"{item.weight or 1:g}" for item in self.items]
            else:
                known = f"Its attributes are {listed(self.names, 12)}" if self.names else "It has no attributes"
                raise InputError(f'The bank has no attribute "{name}". {known}.')
            numbers = {text: _number(text) for text in set(texts)}
            if any(text and math.isnan(number) for text, number in numbers.items()):
                values = sorted(numbers, key=lambda text: (not text, _natural(text), text))
            else:
                values = sorted(numbers, key=lambda text: (numbers[text] if text else math.inf, text))
            code = {value: index for index, value in enumerate(values)}
            codes = np.array([code[text] for text in texts], np.intp)
            self._columns[name] = AttributeValues(values, np.array([numbers[value] for value in values]), codes)
        return self._columns[name]

    def _texts(self, name: str) -> list[str]:
        """List an attribute's value for each item.

        R writes NA for no value, but among other words NA is kept as a code.
        """
        position = self.names.index(name)
        texts = [item.attributes[position].strip() for item in self.items]
        words = {text for text in set(texts) if math.isnan(_number(text))} - {"", "NA", "TRUE", "FALSE"}
        if words and name != self._passages and name.upper() != "STID":
            return texts
        return ["" if text == "NA" else text for text in texts]

    def numbers(self, name: str) -> Floats:
        """Give a numeric attribute, shaped (items,), with NaN for blanks.

        Raises InputError for text or doubtful numbers.
        """
        column = self.column(name)
        if column.filled and not column.numeric:
            text = column.values[int(np.isnan(column.numbers).argmax())]
            raise InputError(f'The attribute "{name}" must hold numbers for this rule, but one value is "{text}".')
        if doubtful := _maybe_thousands(column):
            raise InputError(
                f'The value "{doubtful}" of "{name}" could mean {re.sub("[.,]", "", doubtful)} or '
                f"{_number(doubtful):g}. Write the attribute with no thousands separators, or with a fourth decimal."
            )
        return column.numbers[column.codes]

    def matching(self, where: Where, unit: Unit = "item") -> Bools:
        """Mark the items that meet the conditions or, for the unit "passage", the passages that have such an item."""
        found = np.full(len(self.items), not where)
        for group in where:
            found |= np.logical_and.reduce([self._meeting(condition) for condition in group])
        if unit == "item":
            return found
        if not self.passage_ids:
            raise InputError("This rule is about passages. Choose an attribute that marks each item's passage.")
        return np.bincount(self.passage_of[found] + 1, minlength=len(self.passage_ids) + 1)[1:] > 0

    def supply(self, rule: Amount | ItemGroup | PassageSize) -> str:
        """Say how many items or passages a rule is about, such as '12 items'."""
        unit = "passage" if isinstance(rule, PassageSize) else rule.unit
        return counted(int(self.matching(rule.where, unit).sum()), unit)

    def passage_sizes(self, rule: PassageSize) -> tuple[Floats, Floats]:
        """Give the fewest and the most items that a rule allows with each passage, each shaped (passages,).

        They are 0 and infinity where it sets no limit. Raises InputError if the passages' own limits are not sound.
        """
        chosen = self.matching(rule.where, "passage")
        own_fewest, own_most = (self._own_limit(name) for name in (rule.minimum_from, rule.maximum_from))
        if (crossed := np.flatnonzero(chosen & (own_fewest > own_most))).size:
            raise InputError(
                f'Passage "{self.passage_ids[crossed[0]]}" has a {rule.minimum_from} of {own_fewest[crossed[0]]:g}, '
                f"above its {rule.maximum_from} of {own_most[crossed[0]]:g}."
            )
        fewest = np.fmax(own_fewest, rule.minimum or 0)
        most = np.fmin(own_most, np.inf if rule.maximum is None else rule.maximum)
        return np.where(chosen, fewest, 0), np.where(chosen, most, np.inf)

    def _own_limit(self, name: str | None) -> Floats:
        """Read each passage's limit from an attribute, with NaN for none. It may be on only some of its items."""
        lowest, highest = np.full((2, len(self.passage_ids)), np.nan)
        if name is None:
            return lowest
        inside = self.passage_of >= 0
        passage, limit = self.passage_of[inside], self.numbers(name)[inside]
        np.fmin.at(lowest, passage, limit)
        np.fmax.at(highest, passage, limit)
        if (mixed := np.flatnonzero(lowest < highest)).size:
            raise InputError(_differing(self.passage_ids[mixed[0]], name))
        if (odd := np.flatnonzero((lowest < 0) | (lowest % 1 > 0))).size:
            raise InputError(
                f'The {name} of passage "{self.passage_ids[odd[0]]}" is {lowest[odd[0]]:g}. It must be a whole number '
                "of items, or blank for no limit."
            )
        return lowest

    def proportional_rules(self, name: str, shortest: int, longest: int) -> list[Amount]:
        """Make a rule for each value of an attribute, with limits around its share of the bank."""
        column = self.column(name)
        if not 0 < len(column.filled) <= _MOST_VALUES:
            raise InputError(
                f"{name} has {counted(len(column.filled), 'value')}. This works for 1 to {_MOST_VALUES} of them."
            )
        return [
            Amount(
                where=((Condition(attribute=name, values=(value,)),),),
                minimum=count * shortest // len(self.items),
                maximum=-(-count * longest // len(self.items)),
            )
            for value, count in zip(column.filled, column.counts, strict=False)
        ]

    def representatives(self, name: str) -> Ints:
        """Give one item of each passage, to read an attribute from.

        Raises InputError if a passage's items differ in it.
        """
        if (passage := self.mixed_passage(name)) is not None:
            raise InputError(_differing(passage, name))
        return self.first_items()

    def mixed_passage(self, name: str) -> str | None:
        """Give the id of a passage whose items differ in an attribute, or None if there is none."""
        codes, inside = self.column(name).codes, np.flatnonzero(self.passage_of >= 0)
        odd = inside[codes[inside] != codes[self.first_items()][self.passage_of[inside]]]
        return self.passage_ids[self.passage_of[odd[0]]] if odd.size else None

    def first_items(self) -> Ints:
        """Give the first item of each passage, shaped (passages,)."""
        passages, first = np.unique(self.passage_of, return_index=True)
        return first[passages >= 0]

    def _meeting(self, condition: Condition) -> Bools:
        if condition.number is not None:
            return _COMPARE[condition.comparison](self.numbers(condition.attribute), condition.number)
        column, wanted = self.column(condition.attribute), set(condition.values)
        among = np.array([value in wanted for value in column.values], bool)[column.codes]
        return among if condition.comparison == "in" else ~among


def _differing(passage: str, name: str) -> str:
    return f'The items of passage "{passage}" differ in {name}, so the passage has no one value.'


def _number(text: str) -> float:
    return math.nan if (number := parse_number(text)) is None else number


def _maybe_thousands(column: AttributeValues) -> str | None:
    """Find a value, such as 1,200, whose mark could be a thousands separator or a decimal mark.

    Another value can show that the mark is a decimal one. A point, as in 1.200, is in doubt only beside a value such as
    850.
    """
    hundreds = any("." not in value and abs(n) >= 100 for value, n in zip(column.values, column.numbers, strict=True))
    for mark in ",." if hundreds else ",":
        marked = [value for value in column.values if mark in value]
        if marked and all(MAYBE_THOUSANDS.fullmatch(value) for value in marked):
            return marked[0]
    return None


def _natural(text: str) -> list[str]:
    """Make a sort key that puts RL.2 before RL.10."""
    return [part.zfill(20) if k % 2 else part for k, part in enumerate(re.split(r"(\d+)", text.casefold()))]
