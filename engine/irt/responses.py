"""Students' scored responses to items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools
from engine.errors import InputError, listed
from engine.irt.items import ItemSet
from engine.irt.people import PersonTable
from engine.stored import all_text

MISSING = -1
MOST_OMITTED = 1 / 3  # of an item's responses, or of a student's
_MOST_UNFINISHED = 0.05  # of the students


def given_other_items(blank: Bools) -> Bools:
    """Find the students who took another form or an adaptive test, from blanks shaped (students, items).

    They are those who left much blank, if there are more of them than omitting would explain.
    """
    unfinished: Bools = blank.mean(axis=1) > MOST_OMITTED
    return unfinished if unfinished.mean() > _MOST_UNFINISHED else np.zeros_like(unfinished)


@dataclass(frozen=True, eq=False, repr=False)
class Responses(PersonTable):
    """A matrix of item scores, shaped (people, items), with -1 where an item was not answered."""

    _DTYPE = np.int8

    item_ids: tuple[str, ...]
    scores: NDArray[np.int8]

    @property
    def count(self) -> int:
        return self.withheld or len(self.scores)

    def answered(self, items: ItemSet) -> ItemSet:
        """Give those of `items` that have a column. Raises InputError if none has."""
        recorded = set(self.item_ids)
        if not (kept := [item for item in items.items if item.id in recorded]):
            raise InputError("The responses are to none of the items in use.")
        return ItemSet(kept)

    def scores_on(self, items: ItemSet) -> NDArray[np.int8]:
        """Give the scores on `items`, in their order, shaped (people, items) and read-only.

        Raises InputError if the rows are withheld, if an item has no column, or if a score is above its item's maximum.
        """
        self.require_rows()
        # The matrix can be large, so it is copied only if its columns differ.
        same = tuple(items.ids) == self.item_ids
        scores = self.scores.view() if same else self.scores[:, self._positions(items.ids)]
        scores.flags.writeable = False
        if (over := np.flatnonzero(scores.max(axis=0) > items.max_score)).size:
            raise InputError(f'The responses have scores above the maximum of item "{items.ids[over[0]]}".')
        return scores

    def of_students(self, kept: Bools) -> Self:
        """Give the rows of only some of the students."""
        if kept.all():
            return self
        groups = tuple(each._replace(codes=each.codes[kept]) for each in self.groups)
        return replace(self, scores=self.scores[kept], groups=groups)

    def sharing_scores(self, other: "Responses") -> Self:
        """Hold the `other`'s matrix in place of an equal one, as when a file is read again with other groups."""
        return replace(self, scores=other.scores) if np.array_equal(self.scores, other.scores) else self

    def with_ids(self, item_ids: tuple[str, ...]) -> Self:
        """Give the same rows under other item ids. The cached checksum is kept, since the ids are no part of it."""
        table = replace(self, item_ids=item_ids)
        table.__dict__.update({**self.__dict__, "item_ids": item_ids})
        return table

    def _positions(self, ids: Sequence[str]) -> list[int]:
        position = {id_: k for k, id_ in enumerate(self.item_ids)}
        if absent := [id_ for id_ in ids if id_ not in position]:
            raise InputError(f"The responses have no column for these items: {listed(absent)}.")
        return [position[id_] for id_ in ids]

    def columns(self) -> dict[str, NDArray[Any]]:
        return {f"item{k}": column for k, column in enumerate(self.scores.T, 1)}

    def sound(self) -> bool:
        return super().sound() and all_text(self.item_ids) and len(self.item_ids) == self.scores.shape[1]

    def details(self) -> dict[str, Any]:
        return {**super().details(), "items": list(self.item_ids)}

    @classmethod
    def _fields(cls, columns: dict[str, NDArray[Any]], details: dict[str, Any]) -> dict[str, Any]:
        return {"item_ids": tuple(details["items"]), "scores": np.column_stack(list(columns.values()))}
