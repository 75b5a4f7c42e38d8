"""Joining two files of students by their ids, which are then dropped. No message quotes an id."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.arrays import Ints
from engine.errors import InputError
from engine.importing.people import refuse
from engine.importing.table import FileTable


def joined_by_id(table: FileTable, student: str, ids: Sequence[str], other: str) -> Ints:
    """Find each row's place among the distinct `ids` of the `other` file, or -1. Raises InputError.

    The rows' own ids are in the column `student`. Failing an exact match, letter case, leading zeros and a
    closing ".0" are ignored.
    """

    def loose(text: str) -> str:
        return text.removesuffix(".0").lstrip("0").casefold()

    texts, exact = table.text(student), {id_: place for place, id_ in enumerate(ids) if id_}
    place_of = np.array([exact.get(text, -1) for text in texts], np.intp)
    if (unmatched := np.flatnonzero(place_of < 0)).size:
        left = np.setdiff1d(np.arange(len(ids)), place_of).tolist()
        uses = Counter(loose(ids[place]) for place in left)
        alike = {loose(ids[place]): place for place in left if ids[place] and uses[loose(ids[place])] == 1}
        place_of[unmatched] = [alike.get(loose(texts[row]), -1) if texts[row] else -1 for row in unmatched.tolist()]
    if not (place_of >= 0).any():
        raise InputError(f'{table.source}: No id under "{student}" is that of a student in {other}.')
    again = place_of >= 0
    again[np.unique(place_of, return_index=True)[1]] = False
    refuse(table, again, f'An earlier row has the same "{student}". Keep one row for each student.')
    return place_of
