"""One panel of a figure, drawn with pyqtgraph."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QGuiApplication, QPainter, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from engine.arrays import Floats
from engine.blocks.content import LINE_STYLES, Panel, Series, Span
from engine.blocks.parts import part_colour, parts_of
from ui import theme
from ui.widgets.basics import plain_tip
from ui.widgets.fields import screen_numbers
from ui.widgets.parts_item import PartsItem

_LEFT_AXIS, LONG_LEFT_AXIS = 60, 72  # pixels for the vertical axis, with short and with long tick labels
_WIDEST_ROW_NAME = 200  # pixels


def series_colour(style: int, alpha: int = 255) -> QColor:
    """Give the colour of one of `LINE_STYLES`, which is lighter in dark mode."""
    colour = QColor(LINE_STYLES[style % len(LINE_STYLES)][0])
    colour = colour.lighter(135) if theme.is_dark() else colour
    colour.setAlpha(alpha)
    return colour


def _pen(colour: QColor, width: float = 1, line: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    width *= QGuiApplication.primaryScreen().devicePixelRatio()  # a cosmetic pen counts the screen's own pixels
    pen = QPen(colour, width, line, Qt.PenCapStyle.FlatCap)
    pen.setCosmetic(True)
    return pen


def series_pen(style: int) -> QPen:
    """Give the pen, with its colour and dashes, that draws a line in one of `LINE_STYLES`."""
    pen = _pen(series_colour(style), 2)
    if dashes := LINE_STYLES[style % len(LINE_STYLES)][1]:
        pen.setDashPattern(list(dashes))
    return pen


def paint_sample(painter: QPainter, series: Series, box: QRectF) -> None:
    """Paint the short line, dot or square that stands for a series in a legend, at the right of `box`."""
    y = box.center().y()
    if series.kind == "line":
        painter.setPen(series_pen(series.style))
        painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
    else:
        radius = 4 if series.kind == "points" else 0
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(part_colour(series.style)) if series.kind == "parts" else series_colour(series.style))
        painter.drawRoundedRect(QRectF(box.right() - 9, y - 4, 8, 8), radius, radius)


def margin_of(panel: Panel) -> float:
    """Give the height, in lines of text, that a panel's title, marks and horizontal axis take."""
    return (0.6 if panel.rows else 3.6) + (2.2 if panel.title else 0) + _mark_lines(panel)


def x_span(panels: Sequence[Panel]) -> Span:
    """Give the horizontal range that holds all of the panels' series and marks."""
    xs = [np.array([x for panel in panels for x, _ in panel.marks])]
    for series in (series for panel in panels for series in panel.series):
        half = _step(series) / 2 if series.kind == "bars" else 0
        xs += [series.x - half, series.x + half]
    return _span(xs)


def _mark_lines(panel: Panel) -> int:
    return min(len(panel.marks), 2) if any(name for _, name in panel.marks) else 0


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """An axis whose tick labels have the user's decimal mark."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return list(map(screen_numbers().marked, super().tickStrings(values, scale, spacing)))


class PanelPlot(pg.PlotItem):  # type: ignore[misc]
    """A pair of axes that draws one panel at a time. Reusing the axes is many times quicker than making new ones."""

    mark_line = Qt.PenStyle.DotLine

    def __init__(self, view_box: pg.ViewBox | None = None) -> None:
        axes = {side: _Axis(side) for side in ("left", "bottom")}
        # There is no menu, because pyqtgraph's own SVG export fails on current PySide6.
        super().__init__(viewBox=view_box, axisItems=axes, enableMenu=False)
        self.panel = Panel("", "", "", ())
        self.series: Sequence[Series] = ()  # those of the panel that are switched on
        self._drawn: list[pg.GraphicsItem] = []
        self._frame: object = None
        self._names_rows, self.names_width = True, 0
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.vb.disableAutoRange()
        for axis in axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=0, maxTextLevel=0, tickLength=4)
            axis.setTickDensity(1.3)
        self.widthChanged.connect(self._write_title)

    def put(self, panel: Panel, hidden: frozenset[str] = frozenset()) -> None:
        """Draw the panel, without the series whose names are `hidden`."""
        self.panel, self.series = panel, [series for series in panel.series if series.name not in hidden]
        muted = theme.colour("muted")
        wording = panel.title, panel.x_label, panel.y_label, list(panel.marks), list(panel.rows)
        if (frame := (wording, theme.colour("text"), muted)) != self._frame:  # a third of the time, and seldom new
            self._frame = frame
            self._label_axes()
            self._label_marks()
            self._label_rows()
        for item in self._drawn:
            self.vb.removeItem(item)
        self._drawn = []
        if panel.baseline is not None:
            self._draw(pg.InfiniteLine(panel.baseline, angle=0, pen=_pen(theme.colour("rule"))))
        for x, _ in panel.marks:
            self._draw(pg.InfiniteLine(x, pen=_pen(muted, line=self.mark_line)))
        if panel.rows:
            self._draw(PartsItem(parts_of(self.series), len(panel.rows)))
        else:
            for series in self.series:
                self._draw_series(series)
        self._set_ranges()

    def stand_first(self, first: bool) -> None:
        """Say whether the plot is the first across. Only that one names the rows of stacked bars."""
        self._names_rows = first
        self._label_rows()

    def points_near(self, position: QPointF) -> list[tuple[Series, float, float]]:
        """Find each series' point whose x is nearest to a position on the canvas, as the series, x and y.

        There are none if the position is outside the axes, or if they hold stacked bars, which have their own labels.
        """
        if self.panel.rows or not self.vb.sceneBoundingRect().contains(position):
            return []
        x = self.vb.mapSceneToView(position).x()
        nearest = ((series, int(np.abs(series.x - x).argmin())) for series in self.series if len(series.x))
        return [(series, float(series.x[k]), float(series.y[k])) for series, k in nearest]

    def whole_ranges(self) -> tuple[Span, Span]:
        """Give the horizontal and vertical ranges that show all of the series that are on, with a little to spare."""
        panel = self.panel
        if panel.rows:
            return (0, 100), (0.5 - len(panel.rows), 0.5)
        ys = [np.array([] if panel.baseline is None else [panel.baseline])]
        for series in self.series or panel.series:
            ys += [series.y, *series.band, np.zeros(1 if series.kind == "bars" else 0)]
        across = _padded(panel.x_range, 0.01) if panel.x_range else _padded(x_span([panel]), 0.03)
        return across, _padded(panel.y_range, 0.02) if panel.y_range else _padded(_span(ys), 0.05)

    def _label_axes(self) -> None:
        panel, muted = self.panel, theme.colour("muted")
        self._write_title()
        for side, name in (("bottom", panel.x_label), ("left", panel.y_label)):
            axis = self.getAxis(side)
            axis.setPen(_pen(muted))
            axis.setTextPen(muted)
            axis.setLabel(html.escape(name), color=muted.name())

    def _write_title(self) -> None:
        """Write the title, shortened in the middle if it is wider than the axes. pyqtgraph reads labels as HTML."""
        room = max(int(self.size().width()) - _LEFT_AXIS - 12, 0)
        title = QFontMetrics(self.font()).elidedText(self.panel.title, Qt.TextElideMode.ElideMiddle, room)
        style = {"color": theme.colour("text").name(), "size": f"{self.font().pointSizeF()}pt"}
        self.setTitle(html.escape(title) if self.panel.title else None, **style)
        self.titleLabel.setToolTip(plain_tip(self.panel.title) if title != self.panel.title else "")
        self.titleLabel.setMinimumWidth(0)

    def _label_marks(self) -> None:
        """Name the marks above the plot, clear of the curves, on alternate lines so that neighbours do not collide."""
        marks, axis = self.panel.marks, self.getAxis("top")
        lines = _mark_lines(self.panel)
        self.showAxis("top", lines > 0)
        axis.setPen(None)
        axis.setTextPen(theme.colour("muted"))
        axis.setStyle(tickLength=0, hideOverlappingLabels=False)
        axis.setHeight(lines * QFontMetrics(self.font()).height() + 4 if lines else 0)
        axis.setTicks([[(x, f"{name}\n " if k % 2 else name) for k, (x, name) in enumerate(marks)]])

    def _label_rows(self) -> None:
        """Put the names of any rows on the vertical axis, which makes it `names_width` pixels wider."""
        rows, axis, metrics = self.panel.rows, self.getAxis("left"), QFontMetrics(QGuiApplication.font())
        names = [metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _WIDEST_ROW_NAME) for name in rows]
        names = names if self._names_rows else []
        self.names_width = max(map(metrics.horizontalAdvance, names), default=0)
        self.showAxis("bottom", not rows)
        axis.setTicks([[(-row, name) for row, name in enumerate(names)]] if rows else None)
        axis.setStyle(tickLength=0 if rows else 4)
        if rows:
            axis.setPen(pg.mkPen(None))
            axis.setTextPen(theme.colour("text"))
            axis.setWidth(self.names_width + 10)

    def _draw(self, item: pg.GraphicsItem) -> None:
        self.vb.addItem(item, ignoreBounds=True)
        self._drawn.append(item)

    def _draw_series(self, series: Series) -> None:
        x, y = series.x, series.y
        if series.kind == "points":
            self._draw(pg.ScatterPlotItem(x, y, size=7, pen=None, brush=series_colour(series.style)))
        elif series.kind == "bars":
            width = 0.8 * _step(series)
            self._draw(
                pg.BarGraphItem(x=x, height=y, width=width, pen=pg.mkPen(None), brush=series_colour(series.style, 170))
            )
        else:
            low, high = series.band
            if series.error is not None and np.isfinite(low).all():
                outline = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
                band = QGraphicsPathItem(pg.arrayToQPath(*outline))
                band.setPen(Qt.PenStyle.NoPen)
                band.setBrush(series_colour(series.style, 50))
                self._draw(band)
            self._draw(pg.PlotCurveItem(x, y, pen=series_pen(series.style), connect="finite", antialias=True))

    def _set_ranges(self) -> None:
        across, up = self.whole_ranges()
        self.vb.setRange(xRange=across, yRange=up, padding=0)
        if not self.panel.rows:
            self.getAxis("left").setWidth(_LEFT_AXIS if 0.005 < up[1] - up[0] < 10_000 else LONG_LEFT_AXIS)


def _step(series: Series) -> float:
    """Give the smallest distance between neighbouring points, which sets the width of a bar."""
    return float(np.diff(series.x).min()) if len(series.x) > 1 else 1.0


def _padded(span: Span, share: float) -> Span:
    low, high = span
    return low - share * (high - low), high + share * (high - low)


def _span(parts: list[Floats]) -> Span:
    """Give the lowest and highest finite value, widened if they are equal."""
    values = np.concatenate(parts)
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    return (low, high) if low < high else (low - 1, high + 1)
