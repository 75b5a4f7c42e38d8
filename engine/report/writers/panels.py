"""Drawing one panel of a print figure: its axes, labels and series. Lengths are in points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import FillBetweenPolyCollection, PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure as Drawing
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox, BboxTransform, Transform, TransformedBbox
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.blocks.content import LINE_STYLES, Panel, Series
from engine.blocks.parts import part_colour
from engine.report.writers.fonts import printable, width
from engine.report.writers.text import one_line

INK, _GUIDE, _GRID = "#222222", "#555555", "#E4E4E4"
LINE = 1.25  # a line of text, in type sizes
_MARKERS = "os^DvPX"
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----", "++++")
_BAR_TINTS = (0.45, 0.12, 0.55, 0.2, 0.5, 0.15, 0.5)  # neighbours differ in grey too
_MOST_MARK_ROWS = 2
_TICK = 2.5
_DIGIT = 0.72  # a digit's height, in type sizes


@dataclass(frozen=True)
class Axis:
    """The range of one axis, and its ticks with their labels."""

    low: float
    high: float
    ticks: list[float]
    labels: list[str]


def x_axis(panel: Panel, most_ticks: int) -> Axis:
    """Choose a horizontal axis: the panel's own range, or else one that holds its series and vertical lines."""
    if panel.x_range:
        return _axis(*panel.x_range, most_ticks, False)
    values = [series.x for series in panel.series] + [np.array([x for x, _ in panel.marks], float)]
    bars = [series.x for series in panel.series if series.kind == "bars"]
    values += [x + side * _bar_step(bars) / 2 for x in bars for side in (-1, 1)]
    low, high = _extent(values, 0.0 if all(series.kind == "line" for series in panel.series) else 0.02)
    whole = all(np.array_equal(series.x, series.x.round()) for series in panel.series)
    return _axis(low, high, most_ticks, whole)


def y_axis(panel: Panel, most_ticks: int) -> Axis:
    """Choose a vertical axis: the panel's own range, or else one that holds its series, error bands and baseline."""
    if panel.y_range and panel.y_range[0] != panel.y_range[1]:
        return _axis(*panel.y_range, most_ticks, False)
    values = [series.y for series in panel.series]
    values += [edge for series in panel.series for edge in _band(series)]
    if panel.baseline is not None:
        values.append(np.array([panel.baseline]))
    bars = any(series.kind == "bars" for series in panel.series)
    if bars:
        values.append(np.zeros(1))
    low, high = _extent(values, 0.06)
    if (bars or panel.baseline == 0) and _extent(values, 0)[0] >= 0:
        low = 0
    return _axis(low, high, most_ticks, False)


def mark_rows(panel: Panel, x: Axis, across: float, size: float) -> list[list[tuple[float, str]]]:
    """Arrange the labels of the vertical lines in as few rows as keep them apart. Each row lists (centre, label)."""
    rows: list[list[tuple[float, str]]] = []
    for value, text in sorted(mark for mark in panel.marks if mark[1] and x.low <= mark[0] <= x.high):
        label = printable(one_line(text))
        place, half = (value - x.low) / (x.high - x.low) * across, width(label, size) / 2
        centre = min(max(place, half), across - half)
        row = next((row for row in rows if row[-1][0] + width(row[-1][1], size) / 2 + 4 <= centre - half), None)
        if row is None:
            rows.append(row := [])
        row.append((centre, label))
    return rows


def marks_crowded(panel: Panel, across: float, size: float) -> bool:
    """Whether it would be hard to see which label belongs to which line."""
    rows = mark_rows(panel, x_axis(panel, 5), across, size)
    return len(rows) > _MOST_MARK_ROWS or any(width(label, size) > across / 2 for row in rows for _, label in row)


def draw_panel(drawing: Drawing, points: Transform, panel: Panel, x: Axis, y: Axis, box: Bbox, size: float) -> None:
    """Draw a panel's axes, ticks, series and vertical lines in `box`, which `points` measures down from the top.

    matplotlib's own Axes would take three times as long, most of it in making and measuring ticks.
    """
    left, top, right, bottom = box.extents
    data = BboxTransform(Bbox([[x.low, y.low], [x.high, y.high]]), Bbox([[left, bottom], [right, top]])).frozen()
    inside = TransformedBbox(box.padded(0, 1), points)  # a line along the top keeps its whole width

    def add(artist: Artist) -> None:
        artist.set_transform(data + points)
        artist.set_clip_box(inside)
        drawing.add_artist(artist)

    def write(across: float, down: float, text: str, **style: Any) -> None:
        drawing.text(across, down, text, transform=points, **{"size": size, **style})

    add(_strokes([(x.low, tick, x.high, tick) for tick in y.ticks], color=_GRID, linewidth=0.5, zorder=0.5))
    if panel.baseline is not None:
        add(_strokes([(x.low, panel.baseline, x.high, panel.baseline)], color=_GUIDE, linewidth=0.7, zorder=1.5))
    marks = [(place, y.low, place, y.high) for place, _ in panel.marks]
    add(_strokes(marks, color=_GUIDE, linewidth=0.6, dashes=(4, 3), zorder=1.5))
    for artist in _series(panel.series):
        add(artist)

    frame = [(left, top, left, bottom), (left, bottom, right, bottom)]
    for tick, label in zip(x.ticks, x.labels, strict=True):
        across = data.transform((tick, y.low))[0]
        frame.append((across, bottom, across, bottom + _TICK))
        write(across, bottom + _TICK + 2 + _DIGIT * size, label, ha="center")
    for tick, label in zip(y.ticks, y.labels, strict=True):
        down = data.transform((x.low, tick))[1]
        frame.append((left - _TICK, down, left, down))
        write(left - _TICK - 2, down + _DIGIT * size / 2, label, ha="right")
    drawing.add_artist(_strokes(frame, color=INK, linewidth=0.6, transform=points, zorder=2.5))
    for number, row in enumerate(mark_rows(panel, x, box.width, size - 0.5)):
        for centre, label in row:
            down = top - 3.5 - number * (size - 0.5) * LINE
            write(left + centre, down, label, size=size - 0.5, color=_GUIDE, ha="center")


def look(series: Series) -> dict[str, Any]:
    """Give matplotlib's options for drawing a series. Its dashes, marker or hatching tell it apart in greyscale."""
    if series.kind == "parts":
        return {"facecolor": part_colour(series.style), "linewidth": 0}
    style = series.style % len(LINE_STYLES)
    colour, dashes = LINE_STYLES[style]
    if series.kind == "bars":
        # Mixed with white, because SVG hides the hatching of a translucent fill.
        fill = tuple(1 - _BAR_TINTS[style] * (1 - channel) for channel in to_rgb(colour))
        return {"facecolor": fill, "edgecolor": colour, "linewidth": 0.5, "hatch": _HATCHES[style]}
    if series.kind == "points" or len(series.x) == 1:
        return {"color": colour, "linestyle": "", "marker": _MARKERS[style], "markersize": 3.2}
    return {"color": colour, "linestyle": (0, dashes) if dashes else "-", "linewidth": 1.2}


def _series(all_series: Sequence[Series]) -> Iterator[Artist]:
    bars = [series for series in all_series if series.kind == "bars"]
    step = 0.85 * _bar_step([series.x for series in bars]) / max(len(bars), 1)
    for series in all_series:
        x, y = _gapped(series.x), _gapped(series.y)
        style = look(series)
        if series.kind == "bars":
            x = x + (bars.index(series) - (len(bars) - 1) / 2) * step
            # One collection: a patch for each bar is slow on a bank of a thousand items.
            corners = np.stack([x[:, None] + step * np.array([-0.5, -0.5, 0.5, 0.5]), y[:, None] * [0, 1, 1, 0]], -1)
            yield PolyCollection(list(corners[np.isfinite(x + y)]), **style)
        else:
            yield Line2D(x, y, **style)
        if series.error is None:
            continue
        colour, (low, high) = style.get("color", INK), _band(series)
        if series.kind == "line":
            yield FillBetweenPolyCollection("x", x, low, high, color=colour, alpha=0.18, linewidth=0)
        else:
            yield _strokes(np.column_stack([x, low, x, high]), color=colour, linewidth=0.6)


def _strokes(ends: ArrayLike, **style: Any) -> Line2D:
    """Make one artist of many straight lines. Each row of `ends` is (x, y) at one end and (x, y) at the other."""
    rows = np.reshape(ends, (-1, 4))
    return Line2D(*np.column_stack([rows, np.full((len(rows), 2), np.nan)]).reshape(-1, 2).T, **style)


def _gapped(values: Floats) -> Floats:
    """Turn infinite values, such as the SE where a test has no information, into gaps."""
    return np.where(np.isfinite(values), values, np.nan)


def _band(series: Series) -> tuple[Floats, Floats]:
    """Give the edges of a series' error band, with gaps where its values are infinite."""
    return replace(series, y=_gapped(series.y)).band


def _bar_step(places: Sequence[Floats]) -> float:
    """Find the least distance between neighbouring bars."""
    steps = np.diff(np.unique(np.concatenate([np.empty(0), *places])))
    return float(np.nanmin(steps, initial=np.inf)) if np.isfinite(steps).any() else 1.0


def _extent(arrays: Sequence[Floats], margin: float) -> tuple[float, float]:
    """Find the range of the finite values, widened at each end by `margin` times its length."""
    values = np.concatenate([np.empty(0), *arrays])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    if np.isclose(low, high, rtol=1e-9, atol=1e-12):
        return low - 1, high + 1
    return low - margin * (high - low), high + margin * (high - low)


def _axis(low: float, high: float, most_ticks: int, whole: bool) -> Axis:
    low, high = sorted((low, high))
    locator = MaxNLocator(most_ticks, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=3)
    ticks = np.asarray(locator.tick_values(low, high))
    step = ticks[1] - ticks[0]
    places = max(-int(np.floor(np.log10(step) + 1e-6)), 0)
    shown = [tick for tick in ticks.tolist() if low - step * 1e-6 <= tick <= high + step * 1e-6]
    comma = "," if high >= 10_000 else ""
    return Axis(low, high, shown, [f"{tick:z{comma}.{places}f}".replace("-", "−") for tick in shown])
