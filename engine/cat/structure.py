"""Settings for the structure of a test: its segments, its field-test items and its off-grade items."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from engine.assembly.settings import Blueprint, Condition, Where
from engine.classification.settings import MAX_CUTS
from engine.references import AttributeRef
from engine.settings import Name, Settings

MAX_SEGMENTS = 20
MAX_FIELD_TEST_ITEMS = 100
MAX_POSITION = 1000
MAX_FILTER_VALUES = 10_000
USUAL_CHANCE = 0.0001  # the default of the Smarter Balanced test delivery system
TriggerFormula = Literal["predictive", "consortium"]


def _as_texts(values: Any) -> Any:
    """Turn values into a list of texts. A grade is naturally written without quotes, and one value without brackets."""
    listed = values if isinstance(values, list | tuple) else [values]
    return [f"{value:.15g}" if type(value) in (int, float) else value for value in listed]


_Values = Annotated[tuple[str, ...], BeforeValidator(_as_texts), Field(min_length=1, max_length=MAX_FILTER_VALUES)]
# An item matches if it has one of the listed values of every attribute. With no attributes, every item matches.
ItemFilter = dict[AttributeRef, _Values]
_Position = Annotated[int, Field(ge=1, le=MAX_POSITION)]


def conditions_of(where: ItemFilter) -> Where:
    """Give a filter as the conditions of a blueprint rule."""
    conditions = tuple(Condition(attribute=name, values=values) for name, values in where.items())
    return (conditions,) if conditions else ()


def filter_text(where: ItemFilter) -> str:
    """Put a filter into words, such as 'Part is CAT and DOK is 2 or 3'. It is empty for one that matches every item."""
    return " and ".join(condition.describe() for group in conditions_of(where) for condition in group)


class SegmentSettings(Settings):
    """One segment of a test, given from the items that match `where`.

    It is either a number of `items` that are chosen adaptively, under the segment's own `blueprint` if it has one, or a
    `task`: one passage, drawn at random and given whole. There, a `blueprint` limits the draw to tasks that meet it.
    """

    name: Name
    where: ItemFilter = Field(default_factory=dict)
    items: _Position | None = None
    task: bool = False
    blueprint: Blueprint | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.task == (self.items is not None):
            raise ValueError(f'The segment "{self.name}" needs either a number of "items" or "task": true.')
        if self.task and not self.where:
            raise ValueError(f'Say which items the tasks of the segment "{self.name}" are made of.')
        return self


class FieldTest(Settings):
    """Unscored items: each test has this many `items` of those that match `where`.

    `positions` are the first and the last that they may have, counted from 1 over scored and unscored items alike.
    """

    where: ItemFilter
    items: Annotated[int, Field(ge=1, le=MAX_FIELD_TEST_ITEMS)]
    positions: tuple[_Position, _Position]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        first, last = self.positions
        if not self.where:
            raise ValueError("Say which items are the field-test items.")
        if last - first + 1 < self.items:
            raise ValueError(f"Positions {first} to {last} have no room for {self.items} field-test items.")
        return self


class OffGrade(Settings):
    """Items from `above` and `below` the test's grade, which are held back until a simulee's proficiency is settled.

    They open once `after` scored items have been given, and the chance that the rest of the test changes the side of
    the proficiency cut is under `chance`. `after` is by default two thirds of the adaptive items. `cut` is the cut's
    number, from 1, and by default the test's proficiency cut. The `formula` "consortium" finds the chance as the
    Smarter Balanced test delivery system does, which understates it.
    """

    above: ItemFilter | None = None
    below: ItemFilter | None = None
    after: _Position | None = None
    chance: Annotated[float, Field(gt=0, lt=0.5)] = USUAL_CHANCE
    cut: Annotated[int, Field(ge=1, le=MAX_CUTS)] | None = None
    formula: TriggerFormula = "predictive"

    @model_validator(mode="after")
    def _marks_items(self) -> Self:
        if not (self.above or self.below):
            raise ValueError("Say which items are from above the grade, from below it, or both.")
        return self

    def opens_after(self, adaptive_items: int) -> int:
        """Give the number of scored items before any opening, in a test with at most this many adaptive items."""
        return self.after or -(-2 * adaptive_items // 3)
