"""Matching an item analysis's group columns and reference groups to those of its response file."""

from collections.abc import Sequence

import numpy as np

from engine.analyses.item_analysis.settings import SMALLEST_DIF_GROUP, DifColumn
from engine.errors import InputError, listed
from engine.irt.people import Grouping
from engine.irt.responses import Responses
from engine.model.groups import column_key, value_key

# Each customary reference group, with a value that must be in the same column. Without "F", "M" may be multiracial.
_CUSTOMARY = (("male", "female"), ("m", "f"), ("white", "white"), ("no", "yes"), ("n", "y"))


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
    """Choose DIF for every group column of a file.

    A column that was among the `former` keeps its reference group if it has that too. Any other starts with the
    customary one.
    """
    references = {column_key(each.column): value_key(each.reference or "") for each in former}
    columns = []
    for grouping in responses.groups:
        wanted = references.get(column_key(grouping.name), _customary_reference(grouping))
        same = (label for label in grouping.labels if label and value_key(label) == wanted)
        columns.append(DifColumn(column=grouping.name, reference=next(same, None)))
    return columns


def _customary_reference(grouping: Grouping) -> str:
    """Give the key of the group that reports usually take as the reference, or "" if none is here and large enough.

    The largest group is boys in one grade and girls in the next, which would turn the sign of DIF between them.
    """
    sizes = dict(zip(map(value_key, grouping.labels), np.bincount(grouping.codes).tolist(), strict=False))
    for reference, beside in _CUSTOMARY:
        if beside in sizes and sizes.get(reference, 0) >= SMALLEST_DIF_GROUP:
            return reference
    return ""
