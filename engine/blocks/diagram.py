"""A figure of boxes in columns with arrows between them, and where its parts go. The screen and print both draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.blocks.content import Column, Figure, Table

Point = tuple[float, float]

_BOX_WIDTH, _LETTER_WIDTH, ROW_HEIGHT = 5.4, 0.6, 4.2  # in lines of text
_LABEL_PLACE = 0.26  # the share of an arrow's length, short of the middle where neighbours cross


class Box(NamedTuple):
    """A box with its `name` above further `lines` of text."""

    name: str
    lines: Sequence[str] = ()


class Arrow(NamedTuple):
    """An arrow between the boxes of these names. It is drawn thicker for a higher `weight`, from 0 to 1."""

    start: str
    end: str
    label: str = ""
    weight: float = 0.0

    @property
    def thickness(self) -> float:
        """Its width, in thin lines."""
        return 1 + 6 * self.weight


class Frame(NamedTuple):
    """The place of a box, measured from the top left corner."""

    left: float
    top: float
    width: float
    height: float

    def edge(self, side: int, share: float) -> Point:
        """Give the point that is this share of the way down its left (0) or right (1) side."""
        return self.left + side * self.width, self.top + share * self.height


class PlacedArrow(NamedTuple):
    """An arrow's line from `tail` to `neck`, the three corners of its `head`, and the centre of its label."""

    arrow: Arrow
    tail: Point
    neck: Point
    head: tuple[Point, Point, Point]
    label_at: Point


@dataclass(frozen=True)
class Diagram(Figure):
    """A figure that has no panels, but `columns` of boxes, each listed from the top under one of the `headings`."""

    headings: Sequence[str] = ()
    columns: Sequence[Sequence[Box]] = ()
    arrows: Sequence[Arrow] = ()

    @property
    def words(self) -> list[str]:
        """All of its text."""
        in_boxes = (text for column in self.columns for box in column for text in (box.name, *box.lines))
        return [*self.headings, *in_boxes, *(arrow.label for arrow in self.arrows)]

    def as_table(self) -> Table:
        """Give the arrows as a table."""
        columns = [Column(name, "text") for name in ("From", "To", "Label")]
        return Table(self.title, columns, [arrow[:3] for arrow in self.arrows])

    def height(self, line: float) -> float:
        """Give the height that it needs where a line of text is this high."""
        return line * (1.2 + ROW_HEIGHT * max(map(len, self.columns), default=0))

    def frames(self, width: float, height: float, line: float) -> dict[str, Frame]:
        """Place each box, by its name, in a drawing of this size. The first line is left for the headings."""
        count, rows = len(self.columns), max(map(len, self.columns), default=1)
        wanted = max([_BOX_WIDTH, *(_LETTER_WIDTH * len(box.name) for column in self.columns for box in column)])
        across, step = min(wanted * line, 0.55 * width / max(count, 1)), (height - 1.2 * line) / rows
        frames = {}
        for c, column in enumerate(self.columns):
            left = 2 + (width - across - 4) * (c / (count - 1) if count > 1 else 0.5)
            for r, box in enumerate(column):
                tall = line * (len(box.lines) + 1.4)
                middle = 1.2 * line + step * (r + (rows - len(column) + 1) / 2)
                frames[box.name] = Frame(left, middle - tall / 2, across, tall)
        return frames

    def placed_arrows(self, frames: dict[str, Frame], line: float) -> list[PlacedArrow]:
        """Place the arrows between the `frames`. Those that share a box are spread down its side."""

        def share(own: str, others: list[str]) -> float:
            return (sorted(others, key=lambda name: frames[name].top).index(own) + 1) / (len(others) + 1)

        placed = []
        for arrow in self.arrows:
            leaving = [each.end for each in self.arrows if each.start == arrow.start]
            arriving = [each.start for each in self.arrows if each.end == arrow.end]
            tail = complex(*frames[arrow.start].edge(1, share(arrow.end, leaving)))
            tip = complex(*frames[arrow.end].edge(0, share(arrow.start, arriving)))
            head = (tip - tail) / abs(tip - tail) * line * (0.45 + 0.4 * arrow.weight)
            neck = tip - head
            corners = _point(tip), _point(neck + head * 0.5j), _point(neck - head * 0.5j)
            label_at = tail + (tip - tail) * (0.5 if len(arriving) == 1 else _LABEL_PLACE)
            placed.append(PlacedArrow(arrow, _point(tail), _point(neck), corners, _point(label_at)))
        return placed


def _point(place: complex) -> Point:
    return place.real, place.imag
