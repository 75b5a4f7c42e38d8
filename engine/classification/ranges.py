"""The ranges that are published in place of exact percentages of real students, and an agency's rules for them."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from engine.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

# No published figure may show that a level has fewer students than this.
FEW = 3
MAX_BANDS = 20
_WIDTHS = (1, 2, 4, 5, 10, 20, 25, 50)
_ROUNDING_ERROR = 1e-9
# Where a step between printed figures is fewer slacks than this, a range's two ends would locate the value between
# them. The value is then put on a step before the slack is added.
_SLACKS_A_STEP = 4


class Range(float):
    """A proportion that is published only as lying from `low` to `high`, once it is rounded to `places`.

    Where the two are equal, it is simply a rounded figure. As a float it is the middle of the range, so that sorting
    and plotting work as they do on exact figures, and reveal nothing more.
    """

    __slots__ = ("high", "low", "places")
    low: float
    high: float
    places: int

    def __new__(cls, low: float, high: float, places: int = 2) -> Self:
        self = super().__new__(cls, (low + high) / 2)
        self.low, self.high, self.places = low, high, places
        return self

    def __repr__(self) -> str:
        return f"Range({self.low}, {self.high}, {self.places})"

    @property
    def withheld(self) -> bool:
        """Whether nothing at all is published."""
        return math.isnan(self)


WITHHELD = Range(math.nan, math.nan)


class RangeRules(Settings):
    """An agency's rules for publishing percentages.

    Each of `bands` is (the most students in a group, the width of its ranges in points). A larger group keeps its
    figures, except those within `ends` points of 0% or 100%.
    """

    on: bool = True
    bands: Annotated[tuple[tuple[int, int], ...], Field(max_length=MAX_BANDS)] = (
        (15, 50),
        (30, 20),
        (60, 10),
        (300, 5),
    )
    ends: Annotated[int, Field(ge=0, le=25)] = 1

    @model_validator(mode="after")
    def _usable(self) -> Self:
        for below, above in pairwise([0, *(size for size, _ in self.bands)]):
            if above <= below:
                raise ValueError(f"The sizes of groups must increase from 1, but {above} follows {below}.")
        for _, width in self.bands:
            if width not in _WIDTHS:
                raise ValueError(f"A range can be 1, 2, 4, 5, 10, 20, 25 or 50 points wide, not {width}.")
        return self

    def width(self, students: float) -> int:
        """Give the width in points of the ranges for a group of this size, or 0 if it is larger than every band."""
        return next((width for size, width in self.bands if students <= size), 0)

    def is_end(self, share: float, students: float) -> bool:
        """Whether a large group's share is too near to none or all of it to be printed."""
        return min(share, 1 - share) <= max(self.ends / 100, (FEW - 1) / students) + _ROUNDING_ERROR

    def share(self, share: float, students: float) -> Range:
        """Put a group's share in a range that would still hold if any FEW students were added to it or taken from it.

        No sum or difference of such figures can be narrowed to fewer students than that, whatever else is published.
        """
        slack, width = FEW / students, self.width(students)
        if not (width or self.is_end(share, students)):
            return blurred(share, slack)
        # The smallest counts all get one range, so that its width does not tell them apart. So do the largest.
        low = high = min(max(share, slack), 1 - slack)
        if width and width / 100 < _SLACKS_A_STEP * slack:
            band = _outward(low, high, width)
            low, high = band.low, band.high
        return self.covering(low - slack, high + slack, students)

    def covering(self, low: float, high: float, students: float) -> Range:
        """Give the run of a group's bands that holds the shares from `low` to `high`.

        For a large group it is one end of the scale.
        """
        if width := self.width(students):
            return _outward(low, high, width)
        end = self.ends / 100
        return _outward(0, max(high, end), 1) if low + high < 1 else _outward(min(low, 1 - end), 1, 1)


def blurred(value: float, slack: float) -> Range:
    """Round or widen a proportion just enough for it to stand for any value within `slack` of it."""
    if math.isnan(value):
        return WITHHELD
    if slack > 0.01:
        return _outward(value - slack, value + slack, 2 if slack <= 0.02 else 5)
    places = 3 if _SLACKS_A_STEP * slack <= 0.001 else 2
    if _SLACKS_A_STEP * slack > 0.01:
        value, slack = round(value, 2), 0.01
    return Range(round(max(value - slack, 0.0), places), round(min(max(value + slack, 0.0), 1.0), places), places)


def _outward(low: float, high: float, width: int) -> Range:
    """Widen a range outwards to multiples of `width` points. A range of 0% to 100% is withheld."""
    steps = 100 // width
    first = max(math.floor(low * steps + _ROUNDING_ERROR), 0)
    last = min(max(math.ceil(high * steps - _ROUNDING_ERROR), 0), steps)
    if first >= last:  # a value on an edge joins the band that is nearer to its end of the scale
        first = max(last - 1, 0) if 2 * last <= steps else min(last, steps - 1)
        last = first + 1
    return WITHHELD if last - first == steps else Range(first / steps, last / steps)


def range_columns(values: Iterable[float]) -> dict[str, list[float]]:
    """Lay figures out as the columns `value`, `low`, `high` and `places` of a table. A range has no `value`."""
    nan = math.nan
    rows = [(nan, v.low, v.high, float(v.places)) if isinstance(v, Range) else (v, nan, nan, nan) for v in values]
    return {name: [row[k] for row in rows] for k, name in enumerate(("value", "low", "high", "places"))}


def figures_in(table: "pd.DataFrame") -> list[float]:
    """Read a table's `value` column, with the ranges of `range_columns` in their places if it has any."""
    if "places" not in table:
        return list(table["value"].tolist())
    columns = (table[name].tolist() for name in ("value", "low", "high", "places"))
    return [
        value if math.isnan(places) else Range(low, high, int(places))
        for value, low, high, places in zip(*columns, strict=True)
    ]
