"""The surface that a figure's plots are drawn on, and the line of text that reads off their values."""

import math
from collections.abc import Sequence
from typing import TypeVar

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from ui.widgets.basics import label
from ui.widgets.fields import screen_numbers
from ui.widgets.plot import PanelPlot

T = TypeVar("T")

_NARROWEST_PLOT = 15  # in line heights, with its vertical axis
_SPACING = 12  # pixels that a plot leaves to the margins and gaps


class PlotCanvas(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """A grid of plots of equal width. Its owner places the `readout` label, which follows the pointer.

    `double_clicked` gives the plot that is under the pointer.
    """

    double_clicked = Signal(object)

    def __init__(self) -> None:
        self._rows: Sequence[Sequence[PanelPlot]] = ()  # first, since pyqtgraph resizes the canvas as it makes it
        super().__init__()
        self.plots: list[PanelPlot] = []
        self.readout = label(look="muted", wrap=False)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.readout.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.ci.setContentsMargins(0, 6, 8, 0)  # for the tick labels at the ends
        self.setAntialiasing(True)
        self.scene().sigMouseMoved.connect(self.read_at)

    def arrange(self, rows: Sequence[Sequence[PanelPlot]]) -> None:
        """Show these rows of plots, in place of any others."""
        self.ci.clear()
        self._rows, self.plots = rows, [plot for row in rows for plot in row]
        for r, row in enumerate(rows):
            for c, plot in enumerate(row):
                # Otherwise a plot with a longer title would be given more of the width.
                plot.setMinimumWidth(1)
                plot.setPreferredWidth(1)
                plot.stand_first(c == 0)
                self.ci.addItem(plot, r, c)
        self.even_out()

    def even_out(self) -> None:
        """Give the plots of stacked bars equally long bars, though the first also has the names of the rows."""
        for row in self._rows:
            if row and (names := row[0].names_width):
                each = max((self.width() - names) / len(row) - _SPACING, 1)
                for plot in row:
                    plot.setMinimumWidth(each + plot.names_width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.even_out()
        super().resizeEvent(event)

    def plot_at(self, position: QPointF) -> PanelPlot | None:
        """Find the plot at a position on the canvas, counting its title and axes as part of it."""
        return next((plot for plot in self.plots if plot.sceneBoundingRect().contains(position)), None)

    def read_at(self, position: QPointF) -> None:
        """Show the values of each series at the point that is nearest to a position on the canvas."""
        plot, marked = self.plot_at(position), screen_numbers().marked
        if plot and (points := plot.points_near(position)):
            values = "    ".join(f"{series.name} {marked(f'{y:.4g}')}" for series, _, y in points if math.isfinite(y))
            self.readout.setText(f"At {plot.panel.x_label} {marked(f'{points[0][1]:.4g}')}:   {values}")
        else:
            self.readout.clear()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (plot := self.plot_at(event.position())):
            self.double_clicked.emit(plot)

    def leaveEvent(self, event: QEvent) -> None:
        self.read_at(QPointF(-1, -1))
        super().leaveEvent(event)


def wrapped(rows: Sequence[Sequence[T]], width: float) -> list[list[T]]:
    """Break rows of plots that would be too narrow in a `width` of so many line heights. Four become two and two."""
    most, broken = max(int(width // _NARROWEST_PLOT), 1), []
    for row in filter(None, rows):
        each = math.ceil(len(row) / math.ceil(len(row) / most))
        broken += [list(row[start : start + each]) for start in range(0, len(row), each)]
    return broken
