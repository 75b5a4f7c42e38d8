"""The plot of the score distribution and the standard error of measurement, over which cuts are dragged."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPointF
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGraphicsItem, QVBoxLayout

from engine.analyses.classification.cut_track import Track
from engine.analyses.classification.view.cut_sets import track_figure
from engine.blocks.content import Figure, NumberStyle
from engine.classification.ranges import RangeRules
from engine.classification.settings import Cuts
from ui.analyses.classification.what_if.handles import Handles
from ui.widgets.figure_view import FigureBlock

# In line heights: the canvas's least and greatest height, and what it leaves for the window's bars and the first table.
_LOWEST, _HIGHEST, _REST_OF_WINDOW = 9, 26, 31


class CutsPlot(FigureBlock):
    """A figure that is drawn once without its cuts, so that `handles` can paint them on top quickly during a drag.

    The figure that is enlarged, copied or saved has the cuts as fixed lines.
    """

    def __init__(self, caption: str) -> None:
        super().__init__()
        self._caption = caption
        self.handles = Handles(lambda: [row[0].vb for row in self.plots])
        self.handles.hovered.connect(lambda point: self.canvas.read_at(QPointF(point)))
        self.handles.double_clicked.connect(self.enlarge)
        cover = QVBoxLayout(self.canvas.viewport())
        cover.setContentsMargins(0, 0, 0, 0)
        cover.addWidget(self.handles)

    def show_track(self, track: Track, cuts: Cuts, rules: RangeRules) -> None:
        """Draw the scores and errors along the scale that the cuts move on."""
        self.handles.track = track
        self.put(track_figure(track, cuts, rules))

    def put(self, figure: Figure, _numbers: NumberStyle | None = None) -> None:
        super().put(figure)
        self._title.setText(self._caption)
        self.canvas.ci.setContentsMargins(0, self.handles.headroom, 8, 0)
        self.canvas.ci.layout.setVerticalSpacing(4)
        (upper,), (lower,) = self.plots
        upper.panel = figure.panels[0][0]  # for the readout, which names the axis
        upper.getAxis("bottom").setStyle(showValues=False)
        upper.getAxis("bottom").showLabel(False)
        for plot in (upper, lower):
            for item in (plot.getAxis("left"), plot.getAxis("bottom"), *plot.vb.allChildren()):
                item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.handles.update()

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)
        self._place()

    def eventFilter(self, _window: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _as_drawn(self, figure: Figure) -> Figure:
        assert self.handles.track
        scores, errors = (replace(panel, marks=(), x_range=self.handles.track.view) for panel in figure.all_panels)
        return replace(figure, panels=[[replace(scores, x_label="")], [errors]])

    def _height(self) -> int:
        line = self.fontMetrics().height()
        return min(max(self.window().height() - _REST_OF_WINDOW * line, _LOWEST * line), _HIGHEST * line)

    def _show_numbers(self) -> None:
        """Show the numbers in place of the plot. It is pinned above the page, where there is no room for both."""
        super()._show_numbers()
        self.canvas.setVisible(not self.buttons["Numbers"].isChecked())
        if self._numbers:
            self._numbers.grid.limit_rows(8)
