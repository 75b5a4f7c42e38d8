"""A plot that can be zoomed and moved, for an enlarged figure."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from engine.arrays import Floats
from engine.blocks.content import Panel, Span
from ui import theme
from ui.widgets.plot import LONG_LEFT_AXIS, PanelPlot, series_colour

_MOST_ZOOM = 1000
_NEARLY_ALL = 0.999  # of a whole range, which rounding can leave a little short
_SMALLEST_BOX = 8  # pixels; a smaller one is a slip of the hand during a click
_GRID_ALPHA = 28


class ZoomPlot(PanelPlot):
    """A plot with grid lines, whose view can be any part of its whole ranges. New numbers keep the zoom."""

    mark_line = Qt.PenStyle.DashLine  # a dotted line would be taken for one of the grid

    def __init__(self) -> None:
        super().__init__(_ZoomBox(enableMenu=False))
        self.setMouseEnabled(True, True)
        self._whole: tuple[Span, Span] | None = None
        self._dots = pg.ScatterPlotItem(size=10)
        self._dots.setZValue(1)
        self.vb.addItem(self._dots, ignoreBounds=True)
        for side in ("left", "bottom"):
            self.getAxis(side).setGrid(_GRID_ALPHA)

    @property
    def ranges(self) -> tuple[Span, Span]:
        """The horizontal and vertical ranges that are in view."""
        (left, right), (bottom, top) = self.vb.viewRange()
        return (left, right), (bottom, top)

    @property
    def zoomed(self) -> bool:
        """Whether only a part of the plot is in view."""
        return self._whole is not None and bool((np.diff(self.ranges) < _NEARLY_ALL * np.diff(self._whole)).any())

    def put(self, panel: Panel, hidden: frozenset[str] = frozenset()) -> None:
        same_axes = (panel.x_label, panel.y_label) == (self.panel.x_label, self.panel.y_label)
        zoom = self.ranges if self.zoomed and same_axes else None
        self.mark_points(None)
        super().put(panel, hidden)
        self._whole = (left, right), (bottom, top) = self.whole_ranges()
        least = {"minXRange": (right - left) / _MOST_ZOOM, "minYRange": (top - bottom) / _MOST_ZOOM}
        self.vb.setLimits(xMin=left, xMax=right, yMin=bottom, yMax=top, **least)
        if not panel.rows:
            self.getAxis("left").setWidth(LONG_LEFT_AXIS)  # tick labels grow longer with the zoom
        self.show_ranges(*(zoom or self._whole))

    def show_ranges(self, across: Span, up: Span) -> None:
        """Bring these ranges into view, as far as they are within the whole."""
        self.vb.setRange(xRange=across, yRange=up, padding=0)

    def follow(self, other: "ZoomPlot") -> None:
        """Take over the view of another plot, on each axis that the two have in common."""
        if self.panel.x_label == other.panel.x_label:
            if not other.zoomed:
                self.show_ranges(*self.whole_ranges())
            else:
                self.show_ranges(other.ranges[0], other.ranges[1] if self.shares_height(other) else self.ranges[1])

    def shares_height(self, other: "ZoomPlot") -> bool:
        """Whether two plots show the same quantity over the same whole range, so that they can be compared by eye."""
        return self.panel.y_label == other.panel.y_label and self.whole_ranges()[1] == other.whole_ranges()[1]

    def heights_in_view(self) -> Floats:
        """Give the heights of all that is drawn within the horizontal range in view, and where lines cross its ends."""
        (left, right), heights = self.ranges[0], [np.empty(0)]
        for series in () if self.panel.rows else self.series:
            inside = (left <= series.x) & (series.x <= right)
            heights += [values[inside] for values in (series.y, *series.band)]
            if series.kind == "bars":
                heights.append(np.zeros(1))
            elif series.kind == "line" and len(series.x):
                order = series.x.argsort()
                heights.append(np.interp([left, right], series.x[order], series.y[order]))
        every = np.concatenate(heights)
        return every[np.isfinite(every)]

    def move_by(self, right: float, up: float) -> None:
        """Move the view by these shares of its width and height."""
        view = self.vb.viewRect()
        self.vb.translateBy(x=right * view.width(), y=up * view.height())

    def mark_points(self, position: QPointF | None) -> None:
        """Put a dot on each point that is read off at a position on the canvas, and on none if that is elsewhere."""
        points = [] if position is None else self.points_near(position)
        spots = [{"pos": (x, y), "brush": series_colour(series.style)} for series, x, y in points if np.isfinite(y)]
        self._dots.setData(spots=spots, pen=theme.colour("paper"))


def zoom_across(plots: Collection[ZoomPlot], factor: float) -> None:
    """Scale the plots' horizontal ranges by `factor`, and fit the vertical ones to what is then in view.

    Scaling both ranges about the middle, as the wheel does about the pointer, would often leave no curve in view.
    """
    for plot in plots:
        plot.vb.scaleBy(x=factor)
    for plot in plots:
        across, (whole_across, up) = plot.ranges[0], plot.whole_ranges()
        heights = np.concatenate([other.heights_in_view() for other in plots if plot.shares_height(other)])
        if np.ptp(across) < _NEARLY_ALL * np.ptp(whole_across) and heights.size and (spare := 0.08 * np.ptp(heights)):
            up = (heights.min() - spare, heights.max() + spare)
        plot.show_ranges(across, up)


class _ZoomBox(pg.ViewBox):  # type: ignore[misc]
    """A view in which a drag draws a box to zoom to, and a drag with Shift or the middle button moves the view."""

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart():
            moves = event.modifiers() & Qt.KeyboardModifier.ShiftModifier or event.button() != Qt.MouseButton.LeftButton
            self.setMouseMode(self.PanMode if moves else self.RectMode)
            if not moves:
                fill = pg.mkColor(theme.ACCENT)
                fill.setAlpha(50)
                self.rbScaleBox.setPen(pg.mkPen(theme.ACCENT))
                self.rbScaleBox.setBrush(fill)
        box = event.pos() - event.buttonDownPos()
        drawing = self.state["mouseMode"] == self.RectMode and axis is None
        if drawing and event.isFinish() and min(abs(box.x()), abs(box.y())) < _SMALLEST_BOX:
            self.rbScaleBox.hide()
        else:
            super().mouseDragEvent(event, axis)

    def showAxRect(self, box: Any, **options: Any) -> None:
        super().showAxRect(box, padding=0)
