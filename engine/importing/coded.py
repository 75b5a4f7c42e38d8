"""Columns whose few texts repeat through many rows, such as item scores, kept as a small number for each cell."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Bools


class CodedColumn(NamedTuple):
    """A column as `codes`, shaped (rows,) and of the smallest type that fits, which index its distinct `texts`."""

    codes: NDArray[np.unsignedinteger[Any]]
    texts: list[str]

    @classmethod
    def merged(cls, codes: NDArray[Any], texts: Iterable[str]) -> Self:
        """Make a column from codes for `texts` of which some may be equal."""
        index: dict[str, int] = defaultdict(count().__next__)
        places = [index[text] for text in texts]
        return cls(np.array(places, np.min_scalar_type(len(index)))[codes], list(index))

    def marked(self, by_text: ArrayLike) -> Bools:
        """Mark the rows whose text is marked in `by_text`."""
        rows: Bools = np.asarray(by_text, bool)[self.codes]
        return rows


class Coder:
    """Codes a column piece by piece. Its texts are in order of first appearance, without outer spaces."""

    def __init__(self) -> None:
        self._codes = array("B")
        self._index: dict[str, int] = defaultdict(count().__next__)

    def add(self, texts: Sequence[str]) -> None:
        """Add the next rows."""
        codes = list(map(self._index.__getitem__, texts))
        if len(self._index) > 256 and self._codes.itemsize == 1:
            self._codes = array("I", self._codes)
        self._codes.fromlist(codes)

    def column(self) -> CodedColumn:
        """Give the column so far."""
        return CodedColumn.merged(np.asarray(self._codes), map(str.strip, self._index))
