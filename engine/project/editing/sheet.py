"""A bank seen as a spreadsheet: its columns, the effect of typing in a cell, and the checks of its cells."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.importing.layout import key
from engine.importing.mapped import model_named
from engine.importing.mapper import SWITCH
from engine.irt.bank import DICHOTOMOUS, MAX_STEPS, MODELS, Bank, Cell, Item

POLYTOMOUS = tuple(model for model in MODELS if model not in DICHOTOMOUS)
CTB_MODEL = "2PPC"  # short for a GPCM item with gamma steps and D = 1
_FEWEST_STEP_COLUMNS = 3


class SheetColumn(NamedTuple):
    """One column of the bank editor. `field` is a field of `Item`, and `place` the index of a step or attribute."""

    name: str
    field: str
    place: int = 0

    @property
    def numeric(self) -> bool:
        """Whether the column's cells should be numbers."""
        return self.field in ("D", "a", "b", "c", "steps", "weight")

    @property
    def problem_key(self) -> str:
        """The key under which `Item.problems` reports this column."""
        return f"step{self.place + 1}" if self.field == "steps" else self.field

    def of(self, item: Item) -> Cell:
        """Give an item's cell in this column."""
        if self.field == "steps":
            return item.steps[self.place] if self.place < len(item.steps) else None
        if self.field == "attributes":
            return item.attributes[self.place]
        if self.field == "active":
            return "yes" if item.active else "no"
        if self.field == "step_form" and item.model in DICHOTOMOUS:
            return ""
        return getattr(item, self.field)


ACTIVE, ID, MODEL = SheetColumn("Active", "active"), SheetColumn("Id", "id"), SheetColumn("Model", "model")
STEP_FORM, WEIGHT = SheetColumn("Step form", "step_form"), SheetColumn("Weight", "weight")


def step_column(place: int) -> SheetColumn:
    """Make the column of the step at index `place`, counting from 0."""
    return SheetColumn(f"Step {place + 1}", "steps", place)


def columns_of(bank: Bank, spare_steps: int = 0, *, weights: bool = False) -> list[SheetColumn]:
    """List the columns in which a bank is shown, from left to right.

    Step columns appear once an item needs them, with `spare_steps` empty ones to type in. The column of weights appears
    once an item has a weight, or if `weights` asks for it.
    """
    columns = [ACTIVE, ID, MODEL, *(SheetColumn(name, name) for name in "Dabc")]
    count = bank.step_count
    if count or spare_steps > 1 or any(item.model in POLYTOMOUS for item in bank.items):
        if spare_steps:
            count = max(count, min(max(count, _FEWEST_STEP_COLUMNS - 1) + spare_steps, MAX_STEPS))
        columns += [STEP_FORM, *map(step_column, range(count))]
    if weights or bank.has_weights:
        columns.append(WEIGHT)
    return columns + [SheetColumn(name, "attributes", place) for place, name in enumerate(bank.attribute_names)]


def with_cells(item: Item, cells: Mapping[SheetColumn, Cell]) -> Item:
    """Enter these cells in an item, in their order. Only numeric columns take anything but text. Raises InputError."""
    for column, value in cells.items():
        field, text = column.field, str(value or "")
        new: Any = value if column.numeric else text
        if field == "model":
            item = _with_model(item, text)
            continue
        if field == "steps":
            new = [*item.steps, *[None] * (column.place + 1 - len(item.steps))]
            new[column.place] = value
            while new and new[-1] is None:
                new.pop()
            new = tuple(new)
        elif field == "attributes":
            new = (*item.attributes[: column.place], text, *item.attributes[column.place + 1 :])
        elif field == "step_form":
            new = item.step_form if item.model in DICHOTOMOUS else _step_form_named(text)
        elif field == "active":
            if text.casefold() not in SWITCH:
                raise InputError(f'"{ACTIVE.name}" must be yes or no, not "{text}".')
            new = SWITCH[text.casefold()] if text else item.active
        item = item._replace(**{field: new})
    return item


def _with_model(item: Item, text: str) -> Item:
    if key(text) == key(CTB_MODEL):
        return item._replace(model="GPCM", D=1.0, step_form="gamma")
    model = model_named(text) or text
    if item.model in DICHOTOMOUS and model not in DICHOTOMOUS:
        return item._replace(model=model, step_form="")  # what its steps will mean is for the analyst to say
    if model in DICHOTOMOUS and item.model not in DICHOTOMOUS:
        # A new row under 2PPC items has their D of 1, which the dichotomous items beside them do not share.
        D = None if item.step_form == "gamma" and item.a is None else item.D
        return item._replace(model=model, D=D, step_form="absolute")
    return item._replace(model=model)


def _step_form_named(text: str) -> str:
    squeezed = "".join(text.casefold().split()).replace("−", "-").replace("–", "-")
    known = {"absolute": "absolute", "b-d": "b - d", "b+d": "b + d", "gamma": "gamma", "γ": "gamma"}
    return known.get(squeezed, text)


def cell_problems(bank: Bank, item: Item) -> dict[str, str]:
    """Explain an item's wrong cells as `Item.problems` does, adding an id that the bank repeats."""
    problems = _own_problems(item)
    if item.id and item.id in bank.duplicate_ids:
        problems["id"] = f'The id "{item.id}" is used by more than one item.'
    return problems


def _own_problems(item: Item) -> dict[str, str]:
    """Explain an item's wrong cells. A field-test item needs no parameters."""
    return {} if item.id and item.awaits_parameters else item.problems()


class BankChecker:
    """A finder of a bank's faulty rows that examines only the items that have changed since its last call."""

    def __init__(self) -> None:
        self._last: tuple[Sequence[Item], set[int]] = ((), set())  # holding the items keeps their identities valid
        self._lock = threading.Lock()  # a second worker waits for the first one's findings

    def faulty(self, bank: Bank) -> list[int]:
        """List the rows that have a problem, whether or not they are switched on."""
        with self._lock:
            before, wrong = self._last
            seen, repeated = set(map(id, before)), bank.duplicate_ids
            wrong = {
                id(item) for item in bank.items if (id(item) in wrong if id(item) in seen else _own_problems(item))
            }
            self._last = bank.items, wrong
        if not (wrong or repeated):
            return []
        return [row for row, item in enumerate(bank.items) if id(item) in wrong or item.id in repeated]
