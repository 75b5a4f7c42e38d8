"""The item bank as the analyst entered it, and the checks of its items."""

import csv
import io
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from sys import intern
from typing import Any, NamedTuple, Self, cast

from engine.errors import InputError, listed
from engine.stored import StoredTable, all_text

DICHOTOMOUS = ("1PL", "2PL", "3PL")
MODELS = (*DICHOTOMOUS, "PCM", "GPCM", "GRM")
STEP_FORMS = ("absolute", "b - d", "b + d", "gamma")

MAX_ITEMS = 200_000
MAX_STEPS = 30
MAX_PARAMETER = 1e6
MAX_WEIGHT = 100

# Text stays in a numeric cell, marked, until the analyst corrects it.
Cell = float | str | None


class Item(NamedTuple):
    """One item of a bank, in the bank's metric. It may be unfinished, and `problems` then says what is wrong.

    `a` may be empty for 1PL and PCM items, and then counts as 1. `step_form` says whether the `steps` are the steps
    themselves, deviations d from `b`, or CTB's gamma = a x step. `attributes` are in the order of the bank's
    `attribute_names`. `weight` is the whole number that multiplies the item's score in a raw total, and counts as 1
    where it is empty.
    """

    id: str
    model: str = "3PL"
    D: Cell = None
    a: Cell = None
    b: Cell = None
    c: Cell = None
    steps: tuple[Cell, ...] = ()
    step_form: str = "absolute"
    active: bool = True
    attributes: tuple[str, ...] = ()
    weight: Cell = None

    def with_attributes(self, attributes: tuple[str, ...]) -> "Item":
        """Copy the item with other attributes. On a large bank this is several times quicker than `_replace`."""
        return Item(*self[:-2], attributes, self.weight)

    def without_attribute(self, place: int) -> "Item":
        """Copy the item without the attribute at index `place`."""
        return self.with_attributes(self.attributes[:place] + self.attributes[place + 1 :])

    @property
    def has_parameters(self) -> bool:
        """Whether a slope, a difficulty or a step is filled in."""
        return self.a is not None or self.b is not None or any(step is not None for step in self.steps)

    @property
    def awaits_parameters(self) -> bool:
        """Whether the item is held for field testing: it has no parameters, and is off so that no score counts it."""
        return not (self.active or self.has_parameters)

    @property
    def slope(self) -> float:
        """The slope in the logistic metric, D x a. The item must have no problems."""
        return cast(float, self.D) * (1.0 if self.a is None else cast(float, self.a))

    @property
    def locations(self) -> tuple[float, ...]:
        """The difficulty alone, or the absolute steps in the order given. The item must have no problems."""
        b, steps = cast(float, self.b), cast(tuple[float, ...], self.steps)
        if self.model in DICHOTOMOUS:
            return (b,)
        if self.step_form == "b - d":
            return tuple(b - d for d in steps)
        if self.step_form == "b + d":
            return tuple(b + d for d in steps)
        if self.step_form == "gamma" and self.a is not None:
            return tuple(gamma / cast(float, self.a) for gamma in steps)
        return steps

    def problems(self) -> dict[str, str]:
        """Explain why the item cannot be used. The result is empty if it can.

        The keys are the columns at fault: id, model, D, a, b, c, step_form, weight, and step1, step2 and so on.
        """
        found = {} if self.id else {"id": "The item needs an id."}
        if self.model not in MODELS:
            return {**found, "model": f"The model must be one of {', '.join(MODELS)}."}
        dichotomous = self.model in DICHOTOMOUS
        relative = self.step_form in ("b - d", "b + d")
        needed = {"D": self.D}
        if self.a is not None or self.model not in ("1PL", "PCM"):
            needed["a"] = self.a
        if dichotomous or relative:
            needed["b"] = self.b
        elif self.b is not None:
            found["b"] = 'b is used only when the step form is "b - d" or "b + d". Clear b, or change the form.'
        if self.model == "3PL":
            needed["c"] = self.c
        elif self.c:
            found["c"] = f"A {self.model} item has no guessing parameter. Clear c, or choose 3PL."
        if not dichotomous:
            needed.update((f"step{k}", step) for k, step in enumerate(self.steps or (None,), 1))
            if self.step_form not in STEP_FORMS:
                found["step_form"] = f"The step form must be one of {', '.join(STEP_FORMS)}."
        elif self.steps:
            found[f"step{len(self.steps)}"] = f"A {self.model} item has no steps. Clear them, or change the model."
        for column, value in needed.items():
            if reason := _number_problem(column, value):
                found[column] = reason
        if len(self.steps) > MAX_STEPS:
            found[f"step{len(self.steps)}"] = f"An item can have at most {MAX_STEPS} steps."
        if self.model == "GRM" and not found:
            for k, (below, above) in enumerate(pairwise(self.locations), 2):
                if above <= below:
                    found[f"step{k}"] = f"A graded item's thresholds must increase, but {above:g} follows {below:g}."
        if self.weight is not None and (reason := weight_problem(self.weight)):
            found["weight"] = reason
        return found


def weight_problem(weight: Cell) -> str | None:
    """Explain why a cell cannot be a weight, or return None if it can. An empty cell counts as 1."""
    if weight is None:
        return None
    if isinstance(weight, str):
        return f'The weight must be a whole number, not "{weight}".'
    if weight == 0:
        return "A weight cannot be 0. To leave the item out of the scores, switch it off."
    if not 1 <= weight <= MAX_WEIGHT or weight % 1:
        return f"The weight must be a whole number from 1 to {MAX_WEIGHT}, not {weight:g}."
    return None


def _number_problem(column: str, value: Cell) -> str | None:
    if value is None:
        return f"{column} is missing."
    if isinstance(value, str):
        return f'{column} must be a number, not "{value}".'
    if not math.isfinite(value) or abs(value) > MAX_PARAMETER:
        return f"{column} is too large to be an item parameter ({value:.9g}; the most is {MAX_PARAMETER:,.0f})."
    if column in ("D", "a") and value <= 0:
        return f"{'The slope a' if column == 'a' else 'D'} must be above 0, not {value:g}."
    if column == "c" and not 0 <= value < 1:
        return f"The guessing parameter c must be at least 0 and below 1, not {value:g}."
    return None


class Source(NamedTuple):
    """The origin of imported rows, for the report: the file's name, its SHA-256 checksum, and how it was read."""

    file: str
    checksum: str
    reading: str = ""


@dataclass(frozen=True)
class Bank(StoredTable):
    """A test's items, in the analyst's order. Items that are switched off stay here and enter no analysis."""

    items: tuple[Item, ...] = ()
    attribute_names: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()

    def __post_init__(self) -> None:
        if len(self.items) > MAX_ITEMS:
            raise InputError(f"A bank can hold at most {MAX_ITEMS:,} items, not {len(self.items):,}.")

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.items)

    @cached_property
    def duplicate_ids(self) -> frozenset[str]:
        """The ids that more than one item has."""
        return frozenset(id_ for id_, count in Counter(item.id for item in self.items).items() if count > 1)

    @cached_property
    def step_count(self) -> int:
        """The largest number of steps that any item has."""
        return max((len(item.steps) for item in self.items), default=0)

    @cached_property
    def has_weights(self) -> bool:
        """Whether any item has a weight entered, even a weight of 1."""
        return any(item.weight is not None for item in self.items)

    def usable(self, ids: tuple[str, ...] | None = None) -> list[Item]:
        """List the active items of the whole bank, or those with these `ids` in that order.

        Raises InputError if there is none, if an id is not in the bank, or if an item has a problem.
        """
        chosen = self.items
        if ids is not None:
            by_id = {item.id: item for item in self.items}
            if missing := [id_ for id_ in ids if id_ not in by_id]:
                raise InputError(f"These items are not in the bank: {listed(missing)}.")
            chosen = tuple(by_id[id_] for id_ in ids)
        active = [item for item in chosen if item.active]
        if not active:
            raise InputError("All items are switched off." if chosen else "There are no items. Add them in Item Bank.")
        for item in active:
            if item.id in self.duplicate_ids:
                raise InputError(f'The id "{item.id}" is used by more than one item.')
            if problems := item.problems():
                raise InputError(f'Item "{item.id}": {next(iter(problems.values()))}')
        return active

    def to_csv(self) -> bytes:
        # Text is quoted and numbers are not, so that "007" and a mistyped number both come back as they were.
        text = io.StringIO()
        steps = [f"step{k + 1}" for k in range(self.step_count)]
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        header = ["id", "model", "D", "a", "b", "c", "step_form", "active", *self.attribute_names, *steps]
        rows = ((*i[:6], i.step_form, int(i.active), *i.attributes, *i.steps) for i in self.items)
        # Only a bank with weights has their column, so any other keeps the checksum that its saved results carry.
        if self.has_weights:
            writer.writerow(["weight", *header])
            writer.writerows((item.weight, *row) for item, row in zip(self.items, rows, strict=True))
        else:
            writer.writerow(header)
            writer.writerows(rows)
        return text.getvalue().encode()

    @classmethod
    def from_csv(cls, content: bytes, **details: Any) -> Self:
        rows = csv.reader(io.StringIO(content.decode(), newline=""), quoting=csv.QUOTE_NONNUMERIC)
        end = 8 + details["attributes"]
        header = next(rows)
        if has_weights := header[:1] == ["weight"]:
            del header[0]
        if end < 8 or header[end:] != [f"step{k + 1}" for k in range(len(header) - end)] or end > len(header):
            raise ValueError("A bank's columns do not match its description.")

        items = []
        for row in rows:
            cells = [row.pop(0) if has_weights else "", *row[2:6], *row[end:]]
            weight, D, a, b, c, *steps = [None if value == "" else value for value in cells]
            model, form, attributes = intern(row[1]), intern(row[6]), tuple(map(intern, row[8:end]))  # they repeat
            items.append(Item(row[0], model, D, a, b, c, tuple(steps), form, bool(row[7]), attributes, weight))
        return cls(tuple(items), tuple(header[8:end]), tuple(Source(*source) for source in details["sources"]))

    def sound(self) -> bool:
        rows = ((item.id, item.model, item.step_form, *item.attributes) for item in self.items)
        fitting = all(len(item.attributes) == len(self.attribute_names) for item in self.items)
        return fitting and all_text(chain(self.attribute_names, *self.sources, chain.from_iterable(rows)))

    def details(self) -> dict[str, Any]:
        return {"attributes": len(self.attribute_names), "sources": [list(source) for source in self.sources]}
