"""A blueprint's rules, as settings. They refer to items only by id and attribute, so they can apply to another bank."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.errors import capitalised
from engine.references import ITEM, AttributeRef, Reference
from engine.settings import MAX_NAME_LENGTH, Number, Settings

MAX_RULES = 5000
MAX_ALTERNATIVES = 50
MAX_WEIGHT = 10_000
ITEM_ID = "Item id"  # used in place of an attribute's name, for a condition on the items' ids
PASSAGE_PREFIX = "passage."  # of the attributes that items take from their passages

Unit = Literal["item", "passage"]
Comparison = Literal["in", "not in", "<", "<=", ">", ">="]
Measure = Literal["count", "points", "sum", "mean"]
GroupKind = Literal["enemies", "required", "excluded", "all or none"]
COMPARISONS: dict[Comparison, str] = {
    "in": "is",
    "not in": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}
_MOST_VALUES_NAMED = 8

_Values = tuple[Annotated[str, Reference(ITEM, applies=lambda part: part.attribute == ITEM_ID)], ...]


class Condition(Settings):
    """A condition on one attribute: that it is or is not among `values`, or how it compares with `number`.

    The value "" stands for a blank.
    """

    attribute: AttributeRef
    comparison: Comparison = "in"
    values: _Values = ()
    number: Number | None = None

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.comparison in ("in", "not in"):
            if not self.values or self.number is not None:
                raise ValueError(f"Choose at least one value of {self.attribute}.")
        elif self.number is None or self.values:
            raise ValueError(f"Give one number to compare {self.attribute} with.")
        return self

    def describe(self) -> str:
        """Put the condition into words, such as 'DOK is at least 2'."""
        what = _series(self.values, "or") if self.number is None else f"{self.number:.10g}"
        return f"{_readable(self.attribute)} {COMPARISONS[self.comparison]} {what}"


# An item matches if it meets all of the conditions in any one of the inner tuples. With none, every item matches.
Where = Annotated[tuple[Annotated[tuple[Condition, ...], Field(min_length=1)], ...], Field(max_length=MAX_ALTERNATIVES)]


class _Rule(Settings):
    """The base of every blueprint rule.

    `label` is the analyst's own name for it, such as C12. One that is not `on` has no effect.
    """

    label: Annotated[str, Field(max_length=MAX_NAME_LENGTH)] = ""
    on: bool = True


class _Selecting(_Rule):
    """A rule about the items or passages that match `where`. A passage matches if any of its items does."""

    where: Where = ()

    def _matching(self, noun: str) -> str:
        alternatives = (" and ".join(condition.describe() for condition in group) for group in self.where)
        return f"{noun} where {'; or '.join(alternatives)}" if self.where else noun


class _Bounded(_Selecting):
    minimum: Number | None = None
    maximum: Number | None = None

    @property
    def _has_limit(self) -> bool:
        return self.minimum is not None or self.maximum is not None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if not self._has_limit:
            raise ValueError("Give a minimum, a maximum or both.")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError(f"The minimum ({self.minimum:g}) is above the maximum ({self.maximum:g}).")
        return self

    def _require_whole(self) -> None:
        if any(limit is not None and (limit < 0 or limit % 1) for limit in (self.minimum, self.maximum)):
            raise ValueError("A number of items, points or passages must be a whole number, 0 or more.")

    @property
    def limits(self) -> str:
        """The limits in words: '4 to 6', 'exactly 5', 'at least 4' or 'at most 6'."""
        if self.maximum is None:
            return f"at least {self.minimum:.10g}"
        if self.minimum is None:
            return f"at most {self.maximum:.10g}"
        if self.minimum == self.maximum:
            return f"exactly {self.minimum:.10g}"
        return f"{self.minimum:.10g} to {self.maximum:.10g}"

    def _amount(self, noun: str) -> str:
        one = (self.minimum if self.maximum is None else self.maximum) == 1
        return f"{self.limits} {noun}{'' if one else 's'}"


class Amount(_Bounded):
    """Limits on a test's matching items or passages: their count, their points, or the sum or mean of `attribute`.

    With `each`, the limits hold separately for every value of that attribute among the matching items. `weight` is the
    rule's importance where selection treats limits as goals. Shadow tests meet every rule, and so ignore it.
    """

    kind: Literal["amount"] = "amount"
    unit: Unit = "item"
    measure: Measure = "count"
    attribute: AttributeRef | None = None
    each: AttributeRef | None = None
    weight: Annotated[float, Field(ge=0, le=MAX_WEIGHT)] = 1.0

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if (self.attribute is None) == (self.measure in ("sum", "mean")):
            raise ValueError("A sum or a mean needs a numeric attribute, and nothing else takes one.")
        if self.measure == "points" and self.unit == "passage":
            raise ValueError("Points are counted over items, not passages.")
        if self.attribute is None:
            self._require_whole()
        return self

    def describe(self) -> str:
        """Put the rule into words."""
        if self.measure == "count":
            text = self._matching(self._amount(self.unit))
        elif self.measure == "points":
            text = self._amount("point") + (f" from {self._matching('items')}" if self.where else "")
        else:
            what = f"{self.measure} of {_readable(self.attribute or '')}"
            text = f"{what} over the {self._matching(f'{self.unit}s')}: {self.limits}"
        if self.each:
            text += f"{',' if self.where or self.attribute else ''} for each value of {_readable(self.each)}"
        elif not self.where and self.attribute is None:
            text += " in the test"
        return capitalised(text)


class PassageSize(_Bounded):
    """Limits on how many items come with each matching passage that a test uses.

    `minimum_from` and `maximum_from` name attributes that hold each passage's own limits, where a blank is no limit. A
    passage has to meet those as well as `minimum` and `maximum`.
    """

    kind: Literal["passage size"] = "passage size"
    minimum_from: AttributeRef | None = None
    maximum_from: AttributeRef | None = None

    @property
    def _has_limit(self) -> bool:
        return super()._has_limit or bool(self.minimum_from or self.maximum_from)

    @model_validator(mode="after")
    def _sound(self) -> Self:
        self._require_whole()
        return self

    def describe(self) -> str:
        """Put the rule into words."""
        amounts = [self._amount("item")] if super()._has_limit else []
        low, high = (name and f"its {_readable(name)}" for name in (self.minimum_from, self.maximum_from))
        if low or high:
            own = f"from {low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
            amounts.append(f"{own} items")
        text = f"{', and '.join(amounts)} with each {self._matching('passage')}"
        return capitalised(text)


class ItemGroup(_Selecting):
    """A rule that makes the matching items or passages enemies, required, excluded, or all-or-none.

    A test has at most one of a set of enemies. With `each`, those that share a value of that attribute make up a set of
    their own.
    """

    kind: GroupKind
    unit: Unit = "item"
    each: AttributeRef | None = None

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.each and self.kind in ("required", "excluded"):
            raise ValueError("Only enemies and all-or-none sets can be grouped by an attribute.")
        if not self.where and not self.each:
            raise ValueError(f"Say which {self.unit}s the rule is about.")
        return self

    def describe(self) -> str:
        """Put the rule into words."""
        opening = {
            "enemies": "At most one of the",
            "required": "Always give the",
            "excluded": "Never give",
            "all or none": "All or none of the",
        }[self.kind]
        noun = f"{self.unit}s" + (f" that share a value of {_readable(self.each)}" if self.each else "")
        return f"{opening} {self._matching(noun)}"


class Order(_Rule):
    """A rule that gives items in order of `attribute`: first `values` as listed, then the rest ascending, then blanks.

    The order holds through the whole test, or else `within_passages`. A later rule breaks the ties of an earlier one.
    """

    kind: Literal["order"] = "order"
    attribute: AttributeRef
    values: _Values = ()
    within_passages: bool = False

    def describe(self) -> str:
        """Put the rule into words."""
        what = "the items of each passage" if self.within_passages else "items"
        text = f"Give {what} in order of {_readable(self.attribute)}"
        return f"{text}: {_series(self.values, 'then')}" if self.values else text


AnyRule = Amount | PassageSize | ItemGroup | Order
Rule = Annotated[AnyRule, Field(discriminator="kind")]


class Blueprint(Settings):
    """The rules that every test must meet.

    Items that share a value of the attribute `passages` are given one after another. An item with no such value stands
    alone.
    """

    rules: Annotated[tuple[Rule, ...], Field(max_length=MAX_RULES)] = ()
    passages: AttributeRef | None = None


def is_built_in(attribute: str) -> bool:
    """Whether a rule can use this name in any bank, where it stands for the items' ids or their weights."""
    return attribute == ITEM_ID or attribute.casefold() == "weight"


def rule_names(rules: Sequence[AnyRule]) -> list[str]:
    """Name each rule for messages and tables, by its label or else by its place in the list.

    If another rule's label, such as 7 or C7, already has the number of that place, the lowest free number is used.
    """
    labelled = {int(found[1]) for rule in rules if (found := re.fullmatch(r"[A-Za-z]?(\d+)", rule.label))}
    taken = labelled | {place for place, rule in enumerate(rules, 1) if not rule.label}
    free = (number for number in count(1) if number not in taken)
    return [rule.label or str(next(free) if place in labelled else place) for place, rule in enumerate(rules, 1)]


def _readable(attribute: str) -> str:
    own = attribute.removeprefix(PASSAGE_PREFIX)
    return attribute if own == attribute else f"passage {own}"


def _series(values: tuple[str, ...], last: str) -> str:
    names = [value or "blank" for value in values[:_MOST_VALUES_NAMED]]
    if rest := len(values) - len(names):
        names.append(f"{rest:,} more")
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {last} {names[-1]}"
