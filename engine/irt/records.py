"""The records of adaptive tests: the items that each student was given, in order, and the responses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.irt.people import PersonTable
from engine.stored import all_text


@dataclass(frozen=True, eq=False, repr=False)
class AdaptiveRecords(PersonTable):
    """Columns shaped (responses,), in which each test's rows are together and in the order given.

    `item` is an index into `item_ids`, which need not all be in the bank. `response` is the item score, or -1 for none.
    `line` is, in a test's first row, the line of the file on which that test starts, and is 0 in its other rows.
    """

    _DTYPE = np.int32

    item_ids: tuple[str, ...]
    line: NDArray[np.int32]
    item: NDArray[np.int32]
    response: NDArray[np.int32]

    @cached_property
    def starts(self) -> Ints:
        """The first row of each test."""
        return np.flatnonzero(self.line)

    @property
    def count(self) -> int:
        return self.withheld or len(self.starts)

    def columns(self) -> dict[str, NDArray[Any]]:
        return {"line": self.line, "item": self.item, "response": self.response}

    def sound(self) -> bool:
        named = ((self.item >= 0) & (self.item < len(self.item_ids))).all()
        return super().sound() and all_text(self.item_ids) and bool(named and self.line[:1].all())

    def details(self) -> dict[str, Any]:
        return {**super().details(), "items": list(self.item_ids)}

    @classmethod
    def _fields(cls, columns: dict[str, NDArray[Any]], details: dict[str, Any]) -> dict[str, Any]:
        return {**columns, "item_ids": tuple(details["items"])}
