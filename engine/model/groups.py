"""The analyst's labels for student groups, their order, and which of them are hidden."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from engine.settings import MAX_NAME_LENGTH, NUMBER_AS_TEXT, Settings

MAX_LABELLED_COLUMNS = 200
MAX_LABELLED_VALUES = 2000  # in one column, over all of a project's tests


def column_key(heading: str) -> str:
    """Give what is the same in every spelling of a heading, such as english_learner and "English Learner"."""
    return "".join(heading.replace("_", " ").casefold().split())


def value_key(value: str) -> str:
    """Give what is the same in every spelling of a value in a group column."""
    return " ".join(value.casefold().split())


def _require_distinct(keys: Iterable[tuple[str, str]], noun: str) -> None:
    seen: set[str] = set()
    for key, spelling in keys:
        if key in seen:
            raise ValueError(f'The {noun} "{spelling}" is listed twice.')
        seen.add(key)


Code = Annotated[str, NUMBER_AS_TEXT]  # a heading or a value, as a file has it
_Label = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(lambda text: " ".join(text.split()))]


class GroupValue(Settings):
    """The students who have one `value` in a column, where "" is an empty cell. A blank `label` is the proposed one."""

    value: Code
    label: _Label = ""
    hidden: bool = False


class GroupColumn(Settings):
    """A group column, by its heading in the students' files. Its `values` come first, in their order here.

    The `label` stands for the heading before each value that has no label of its own.
    """

    column: Code
    label: _Label = ""
    hidden: bool = False
    values: Annotated[tuple[GroupValue, ...], Field(max_length=MAX_LABELLED_VALUES)] = ()

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        _require_distinct(((value_key(each.value), each.value) for each in self.values), "value")
        return self


def _distinct_columns(columns: tuple[GroupColumn, ...]) -> tuple[GroupColumn, ...]:
    _require_distinct(((column_key(each.column), each.column) for each in columns), "group column")
    return columns


GroupColumns = Annotated[
    tuple[GroupColumn, ...], Field(max_length=MAX_LABELLED_COLUMNS), AfterValidator(_distinct_columns)
]


def with_choices(former: Sequence[GroupColumn], chosen: Sequence[GroupColumn]) -> list[GroupColumn]:
    """Give the `chosen` columns, with whatever `former` says of other columns and values.

    A group that no file holds just now keeps its label for when one does again.
    """
    others = {column_key(each.column): each for each in former}
    columns = []
    for column in chosen:
        own, before = {value_key(each.value) for each in column.values}, others.pop(column_key(column.column), column)
        absent = (each for each in before.values if value_key(each.value) not in own)
        columns.append(column.edited(values=(*column.values, *absent)))
    return [*columns, *others.values()]
