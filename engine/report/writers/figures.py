"""Drawing figures for print with matplotlib. Lengths are in points.

Margins are worked out from the fonts' widths, because matplotlib's layout engines draw everything twice.
"""

import hashlib
import logging
import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from io import BytesIO
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Drawing
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, Bbox, BboxTransformTo, ScaledTranslation, Transform
from PIL import Image

from engine.blocks.content import Figure, Panel, Series
from engine.blocks.diagram import Diagram
from engine.report.writers.diagram import draw_diagram
from engine.report.writers.fonts import FAMILIES, FOLDER, families_for, printable, width, wrap
from engine.report.writers.page import PAPERS, Picture
from engine.report.writers.panels import INK, LINE, draw_panel, look, mark_rows, marks_crowded, x_axis, y_axis
from engine.report.writers.parts import draw_parts

_MOST_ACROSS = 3
_TALLEST = 565  # rows of panels are made lower to keep a figure within this
_LEGEND_SIZE, _SAMPLE = 8.5, 28
_SETTINGS: dict[Any, Any] = {
    "text.color": INK,
    "text.parse_math": False,
    "text.usetex": False,
    "text.hinting": "no_hinting",
    "svg.fonttype": "path",
    "svg.hashsalt": "cutline",
    "hatch.linewidth": 0.5,
}
_LOCK = threading.Lock()  # matplotlib's settings and font cache are global
# The preview is remade after every change of title or setting, and drawing is most of its cost.
_recent: dict[tuple[bytes, str, float, int], Picture] = {}
_KEPT = 256


def render_figure(figure: Figure, format: Literal["png", "svg"], dpi: int = 300) -> bytes:
    """Draw a figure as it appears in a report, without its caption and note. It is safe to call from any thread."""
    return figure_picture(figure, format, PAPERS["letter"].text_width, dpi).content


def figure_picture(figure: Figure, format: Literal["png", "svg"], across: float, dpi: int = 300) -> Picture:
    """Draw a figure `across` points wide, or reuse a recent drawing of it."""
    key = (_digest(figure), format, across, dpi)
    with _LOCK:
        if not (picture := _recent.pop(key, None)):
            with matplotlib.rc_context(_SETTINGS | {"font.family": families_for(_words(figure))}):
                picture = _picture(figure, format, across, dpi)
        _recent[key] = picture
        if len(_recent) > _KEPT:
            del _recent[next(iter(_recent))]
    return picture


def _digest(figure: Figure) -> bytes:
    """Hash everything that is drawn, so that an unchanged figure is recognized."""
    if isinstance(figure, Diagram):
        return hashlib.sha256(repr(figure).encode()).digest()
    digest = hashlib.sha256(repr(list(map(len, figure.panels))).encode())
    for panel in figure.all_panels:
        digest.update(repr(replace(panel, series=())).encode())
        for series in panel.series:
            digest.update(repr((series.name, series.style, series.kind, len(series.x), series.shares)).encode())
            for values in (series.x, series.y, series.error):
                digest.update(b"" if values is None else np.asarray(values, float).tobytes())
    return digest.digest()


def _words(figure: Figure) -> str:
    """Gather all of a figure's text other than numbers, in order to choose its fonts."""
    words = figure.words if isinstance(figure, Diagram) else []
    for panel in figure.all_panels:
        words += [panel.title, panel.x_label, panel.y_label, *panel.rows]
        words += [*(label for _, label in panel.marks), *(series.name for series in panel.series)]
    return " ".join(words)


def _picture(figure: Figure, format: Literal["png", "svg"], across: float, dpi: int) -> Picture:
    _register_fonts()
    draw = _draw_stacked if any(panel.rows for panel in figure.all_panels) else _draw
    drawing = _draw_diagram(figure, across, dpi) if isinstance(figure, Diagram) else draw(figure, across, dpi)
    output = BytesIO()
    if format == "svg":
        drawing.savefig(output, format="svg", metadata={"Date": None, "Creator": None, "Type": None})
    else:
        pixels, size = FigureCanvasAgg(drawing).print_to_buffer()  # type: ignore[no-untyped-call]
        # Without the alpha channel and with light compression, this takes half of savefig's time.
        Image.frombytes("RGB", size, pixels, "raw", "RGBX").save(output, "PNG", compress_level=3, dpi=(dpi, dpi))
    return Picture(output.getvalue(), across, drawing.get_figheight() * 72)


@cache
def _register_fonts() -> None:
    # An installed font of the same name may have other characters.
    fontManager.ttflist = [font for font in fontManager.ttflist if font.name not in FAMILIES]
    for file in (*FAMILIES.values(), "LiberationSans-Bold.ttf"):
        fontManager.addfont(FOLDER / file)
    # Only Liberation Sans has a bold face, and matplotlib would log each fallback's lack of one.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


def _wrapped(rows: Sequence[Sequence[Panel]]) -> list[Sequence[Panel]]:
    """Split long rows of panels evenly: four panels become two and two, and six become three and three."""
    wrapped: list[Sequence[Panel]] = []
    for row in filter(None, rows):
        each = math.ceil(len(row) / math.ceil(len(row) / _MOST_ACROSS))
        wrapped += [row[start : start + each] for start in range(0, len(row), each)]
    return wrapped


def _number_marks(grid: Sequence[Sequence[Panel]]) -> tuple[list[Sequence[Panel]], str]:
    """Replace the labels of the vertical lines by numbers. Returns the panels, and the key to the numbers."""
    labels = dict.fromkeys(label for row in grid for panel in row for _, label in sorted(panel.marks) if label)
    numbers = {label: str(number) for number, label in enumerate(labels, 1)}
    key = "Vertical lines: " + "; ".join(f"{number}\xa0=\xa0{label}" for label, number in numbers.items())
    return [[replace(p, marks=[(x, numbers.get(label, "")) for x, label in p.marks]) for p in row] for row in grid], key


def _blank(dpi: int) -> tuple[Drawing, Transform]:
    """Make an empty drawing, and the transform that measures points from its top left corner."""
    drawing = Drawing(dpi=dpi, facecolor="white")
    top_left = ScaledTranslation(0, 1, BboxTransformTo(drawing.bbox))
    return drawing, Affine2D().scale(1 / 72, -1 / 72) + drawing.dpi_scale_trans + top_left


def _draw_diagram(diagram: Diagram, across: float, dpi: int) -> Drawing:
    drawing, points = _blank(dpi)
    draw_diagram(drawing, points, diagram, across)
    return drawing


def _draw_stacked(figure: Figure, across: float, dpi: int) -> Drawing:
    """Draw a figure of stacked bars, with all of its panels side by side."""
    drawing, points = _blank(dpi)
    bottom = draw_parts(drawing, points, figure.all_panels, across, 2.0)
    drawing.set_size_inches(across / 72, _draw_legend(drawing, points, figure.legend, across, bottom) / 72)
    return drawing


def _draw(figure: Figure, across: float, dpi: int) -> Drawing:
    """Lay rows out downwards from the top edge, in points, and size the drawing once its height is known."""
    grid = _wrapped(figure.panels)
    columns = max(map(len, grid), default=1)
    size = (8.5, 8, 7.5)[columns - 1]
    line = size * LINE
    up = max(min((170, 135, 125 if len(grid) > 2 else 105)[columns - 1], (_TALLEST - 30) / max(len(grid), 1) - 52), 60)
    drawing, points = _blank(dpi)

    def write(x: float, y: float, lines: Sequence[str], **style: Any) -> None:
        if lines:
            drawing.text(x, y, "\n".join(lines), size=size + 0.5, ha="center", transform=points, **style)

    def lines(text: str, room: float, bold: bool = False) -> list[str]:
        return wrap(printable(text), room, size + 0.5, bold) if text else []

    ys = [[y_axis(panel, 6 if up > 120 else 5) for panel in row] for row in grid]
    # An axis label that repeats the one to the left, or the one below, is left out.
    y_labels = [
        [[] if c and p.y_label == row[c - 1].y_label else lines(p.y_label, up + 16) for c, p in enumerate(row)]
        for row in grid
    ]
    ticks = [
        7 + max((width(label, size) for row in ys for y in row[c : c + 1] for label in y.labels), default=0)
        for c in range(columns)
    ]
    gutters = [
        ticks[c] + 2 + (line + 1) * max((len(label) for row in y_labels for label in row[c : c + 1]), default=0)
        for c in range(columns)
    ]
    gap = 10  # also takes the half of the last tick label that overhangs the axes
    wide = (across - sum(gutters)) / columns - gap
    key = ""
    if any(marks_crowded(panel, wide, size - 0.5) for row in grid for panel in row):
        grid, key = _number_marks(grid)
    placed = []
    top = 2.0
    for r, row in enumerate(grid):
        xs = [x_axis(panel, (10, 8, 6)[columns - 1]) for panel in row]
        titles = [lines(panel.title, wide + gap, True) for panel in row]
        marks = line * max(len(mark_rows(p, x, wide, size - 0.5)) for p, x in zip(row, xs, strict=True))
        top += (line + 1) * max(map(len, titles)) + marks + 5
        below = grid[r + 1] if r + 1 < len(grid) else ()
        x_labels = [
            [] if c < len(below) and below[c].x_label == panel.x_label else lines(panel.x_label, wide + gap)
            for c, panel in enumerate(row)
        ]
        for c, panel in enumerate(row):
            left = sum(gutters[: c + 1]) + c * (wide + gap)
            placed.append((panel, xs[c], ys[r][c], left, top))
            write(left + wide / 2, top - marks - 4, titles[c], va="bottom", weight="bold")
            write(left + wide / 2, top + up + line + 7, x_labels[c], va="top")
            write(left - ticks[c], top + up / 2, y_labels[r][c], va="bottom", rotation=90, rotation_mode="anchor")
        top += up + line + (line + 1) * max(map(len, x_labels)) + 11
    drawn = [(series, panel) for row in grid for panel in row for series in panel.series]
    named_by_axis = all(len(panel.series) == 1 and series.name == panel.y_label for series, panel in drawn)
    height = _draw_legend(drawing, points, [] if named_by_axis else [series for series, _ in drawn], across, top)
    write(across / 2, height + 2, lines(key, across - gap), va="top")
    height += (line + 2) * len(lines(key, across - gap))
    drawing.set_size_inches(across / 72, height / 72)
    for panel, x, y, left, top in placed:
        draw_panel(drawing, points, panel, x, y, Bbox.from_bounds(left, top, wide, up), size)
    return drawing


def _draw_legend(drawing: Drawing, points: Transform, all_series: Sequence[Series], across: float, top: float) -> float:
    """Draw each series' name once, in centred rows from `top` down. Returns where the legend ends."""
    named: dict[str, Series] = {}
    for series in all_series:
        if series.name:
            named.setdefault(printable(series.name), series)
    space = 16
    rows: list[list[tuple[Series, list[str], float]]] = []
    for name, series in named.items():
        lines = wrap(name, across - _SAMPLE - 5 - space, _LEGEND_SIZE)
        length = _SAMPLE + 5 + max(width(line, _LEGEND_SIZE) for line in lines) + space
        if not rows or sum(entry[2] for entry in rows[-1]) + length > across:
            rows.append([])
        rows[-1].append((series, lines, length))
    for row in rows:
        left = (across + space - sum(entry[2] for entry in row)) / 2
        for series, lines, length in row:
            style: dict[str, Any] = {**look(series), "transform": points}
            if series.kind in ("bars", "parts"):
                drawing.add_artist(Rectangle((left + _SAMPLE - 16, top + 1), 16, 7, **style))
            else:
                xs = [left + _SAMPLE - 4] if "marker" in style else [left, left + _SAMPLE]
                drawing.add_artist(Line2D(xs, [top + 4.5] * len(xs), **style))
            for number, line in enumerate(lines):
                baseline = top + 7.5 + number * _LEGEND_SIZE * LINE
                drawing.text(left + _SAMPLE + 5, baseline, line, size=_LEGEND_SIZE, transform=points)
            left += length
        top += max(len(entry[1]) for entry in row) * _LEGEND_SIZE * LINE + 2
    return top
