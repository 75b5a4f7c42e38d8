"""Drawing panels of stacked bars for print, side by side, with the rows' names on the left. Lengths are in points."""

from collections.abc import Sequence

from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure as Drawing
from matplotlib.transforms import Transform

from engine.blocks.content import Panel
from engine.blocks.parts import parts_of
from engine.report.writers.fonts import printable, width, wrap
from engine.report.writers.panels import LINE
from engine.report.writers.text import one_line

_SIZE, _GAP = 8.0, 10
_TALLEST_ROW, _LOWEST_ROW, _USUAL_HEIGHT = 16, 9, 190
_BAR = 0.86  # of a row's height


def draw_parts(drawing: Drawing, points: Transform, panels: Sequence[Panel], across: float, top: float) -> float:
    """Draw panels that have the same rows, from `top` down. Returns where they end."""

    def write(x: float, y: float, text: str, **style: str) -> None:
        drawing.text(x, y, text, size=_SIZE, transform=points, **style)  # type: ignore[arg-type]

    names = [_shortened(name, across / 3) for name in panels[0].rows]
    gutter = max(width(name, _SIZE) for name in names)
    wide = (across - gutter - 1) / len(panels) - _GAP
    high = min(max(_USUAL_HEIGHT / len(names), _LOWEST_ROW), _TALLEST_ROW)
    titles = [wrap(printable(panel.title), wide, _SIZE, True) for panel in panels]
    top += _SIZE * LINE * max(map(len, titles)) + 4
    for row, name in enumerate(names):
        write(gutter, top + (row + 0.5) * high, name, ha="right", va="center")
    for column, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        left, corners, parts = gutter + _GAP + column * (wide + _GAP), [], parts_of(panel.series)
        write(left + wide / 2, top - 3, "\n".join(title), ha="center", va="bottom", weight="bold")
        for part in parts:
            start, length, middle = left + wide * part.start, wide * part.length, top + (part.row + 0.5) * high
            upper, lower = middle - _BAR * high / 2, middle + _BAR * high / 2
            corners.append([(start, upper), (start + length, upper), (start + length, lower), (start, lower)])
            if width(part.label, _SIZE) + 1 <= length:
                write(start + length / 2, middle + 0.36 * _SIZE, part.label, ha="center", va="baseline")
        colours = [part.colour for part in parts]
        drawing.add_artist(PolyCollection(corners, facecolors=colours, edgecolors="white", lw=0.5, transform=points))
    return top + len(names) * high + 7


def _shortened(name: str, room: float) -> str:
    """Cut the middle out of a name that is too wide, since tests' names often differ only at one end."""
    whole = text = printable(one_line(name))
    kept = len(whole) // 2
    while width(text, _SIZE) > room and kept > 1:
        kept -= 1
        text = f"{whole[:kept]}…{whole[-kept:]}"
    return text
