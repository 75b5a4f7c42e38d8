"""Matching an item analysis's group columns and reference groups to those of its response file."""

from collections.abc import Sequence

from engine.analyses.item_analysis.settings import DifColumn
from engine.errors import InputError, listed
from engine.irt.people import Grouping
from engine.irt.responses import Responses
from engine.model.groups import column_key, value_key


def grouping_of(groupings: Sequence[Grouping], chosen: DifColumn) -> Grouping:
    """Find a DIF column among a file's group columns, in any spelling. Raises InputError if it is not there."""
    for grouping in groupings:
        if column_key(grouping.name) == column_key(chosen.column):
            return grouping
    raise InputError(f'The responses have no group column "{chosen.column}". Import them again, and tick it.')


def code_of(grouping: Grouping, value: str) -> int:
    """Find the place of a value among a column's labels, in any spelling. Raises InputError if it is not there."""
    for code, label in enumerate(grouping.labels):
        if label and value_key(label) == value_key(value):
            return code
    values = listed([label for label in grouping.labels if label], 10)
    raise InputError(f'The reference group "{value}" is not in the column "{grouping.name}", which has {values}.')


def dif_for(responses: Responses, former: Sequence[DifColumn] = ()) -> list[DifColumn]:
    """Choose DIF for every group column of a file, with the `former` reference groups where it has those too."""
    references = {column_key(each.column): value_key(each.reference) for each in former if each.reference}
    columns = []
    for name, labels, _ in responses.groups:
        same = (label for label in labels if value_key(label) == references.get(column_key(name)))
        columns.append(DifColumn(column=name, reference=next(same, None)))
    return columns
