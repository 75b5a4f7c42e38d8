"""Drawing a diagram of boxes and arrows for print. Lengths are in points."""

from typing import Any

from matplotlib.figure import Figure as Drawing
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Polygon
from matplotlib.transforms import Transform

from engine.blocks.content import LINE_STYLES
from engine.blocks.diagram import Diagram
from engine.report.writers.fonts import printable, width
from engine.report.writers.panels import INK

_SIZE, _LINE = 8.5, 12
_ARROW, _FILL = LINE_STYLES[0][0], "#EEF4FA"


def draw_diagram(drawing: Drawing, points: Transform, diagram: Diagram, across: float) -> None:
    """Size a drawing for a diagram, and draw it there. `points` measures down from the top left corner."""
    height = diagram.height(_LINE)
    drawing.set_size_inches(across / 72, height / 72)
    frames = diagram.frames(across, height, _LINE)

    def write(x: float, y: float, text: str, **style: Any) -> None:
        drawing.text(x, y, printable(text), size=_SIZE, ha="center", va="center", transform=points, **style)

    for heading, column in zip(diagram.headings, diagram.columns, strict=True):
        first = frames[column[0].name]
        write(first.left + first.width / 2, _LINE / 2, heading)
        for box in column:
            left, top, wide, tall = frames[box.name]
            look: dict[str, Any] = {"facecolor": _FILL, "edgecolor": INK, "linewidth": 0.6, "transform": points}
            drawing.add_artist(FancyBboxPatch((left, top), wide, tall, "round,pad=0,rounding_size=4", **look))
            for number, text in enumerate((box.name, *box.lines)):
                fitted = _elided(printable(text), wide - 4, bold=number == 0)
                write(left + wide / 2, top + (number + 0.7) * _LINE, fitted, weight="normal" if number else "bold")
    for arrow, tail, neck, head, label_at in diagram.placed_arrows(frames, _LINE):
        x, y = zip(tail, neck, strict=True)
        thickness = 0.6 * arrow.thickness
        drawing.add_artist(Line2D(x, y, color=_ARROW, linewidth=thickness, solid_capstyle="butt", transform=points))
        drawing.add_artist(Polygon(head, color=_ARROW, linewidth=0, transform=points))
        if arrow.label:
            write(*label_at, arrow.label, bbox={"facecolor": "white", "linewidth": 0, "pad": 1})


def _elided(text: str, room: float, *, bold: bool) -> str:
    """Shorten a text to one line by leaving out its middle, since names such as "Stage 2 Easy" differ at the end."""
    shorter = (f"{text[:kept]}…{text[-kept:]}" for kept in range(len(text) // 2, 0, -1))
    return next((each for each in (text, *shorter) if width(each, _SIZE, bold) <= room), "…")
