"""The pieces of a panel of stacked bars, which the screen and print both draw."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from engine.blocks.content import SHARE, NumberStyle, Series
from engine.classification.ranges import Range

# Light enough for dark text. Neighbours differ in grey too, most of all on either side of the middle.
_BELOW = ("#FCE3BD", "#F3B269", "#E48A4B", "#F7CDB5")
_ABOVE = ("#8FC1E3", "#5C9FD1", "#C9E1F2", "#A9A6D6")
_NARROW = 0.0201  # a range of up to two points is labelled by its middle


class Part(NamedTuple):
    """One piece of the bar in a `row`. Its `start` and `length` are shares of a whole bar."""

    row: int
    start: float
    length: float
    colour: str
    label: str


def part_colour(style: int) -> str:
    """Give the colour of a series of parts: blues from style 0 up, and oranges from -1 down."""
    return _ABOVE[style % len(_ABOVE)] if style >= 0 else _BELOW[(-1 - style) % len(_BELOW)]


def parts_of(all_series: Sequence[Series]) -> list[Part]:
    """Lay the series' parts end to end in each row."""
    parts, reached = [], defaultdict[int, float](float)
    for series in all_series:
        for row, length, share in zip(map(int, series.x), series.y.tolist(), series.shares, strict=True):
            if length > 0:
                parts.append(Part(row, reached[row], length, part_colour(series.style), _label(share)))
                reached[row] += length
    return parts


def _label(share: float) -> str:
    """Write a share as a whole percent, or as its range, without the sign."""
    if isinstance(share, Range) and (share.high - share.low > _NARROW or share.low == 0 or share.high == 1):
        return SHARE.text(share, NumberStyle(decimals=2)).removesuffix("%")
    return f"{round(100 * share, 9):.0f}"  # halves go to even, or the middles of ranges would all go up
