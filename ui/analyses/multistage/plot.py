"""The plot of a module's routing scores, over which its cuts are dragged."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QGraphicsItem, QSizePolicy, QVBoxLayout, QWidget

from engine.analyses.classification.cut_track import Track
from engine.blocks.content import Panel, Series
from ui import theme
from ui.analyses.classification.what_if.handles import Handles
from ui.widgets.basics import label
from ui.widgets.plot import PanelPlot
from ui.widgets.plot_canvas import PlotCanvas


class RoutingPlot(QWidget):
    """Bars that are drawn once, under `handles` that paint the cuts. Where there are no cuts, it gives a reason."""

    def __init__(self) -> None:
        super().__init__()
        self._title, self._reason = label(look="caption"), label(look="muted")
        self._plot, self._canvas = PanelPlot(), PlotCanvas()
        self._canvas.arrange([[self._plot]])
        self._canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.handles = Handles(lambda: [self._plot.vb])
        self.handles.setAccessibleName("Routing cuts")
        self.handles.hovered.connect(self._canvas.read_at)
        self._canvas.setFocusProxy(self.handles)
        self._canvas.ci.setContentsMargins(0, self.handles.headroom, 8, 0)
        cover = QVBoxLayout(self._canvas.viewport())
        cover.setContentsMargins(0, 0, 0, 0)
        cover.addWidget(self.handles)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self._title)
        layout.addWidget(self._reason)
        layout.addWidget(self._canvas, 100)
        layout.addWidget(self._canvas.readout)
        layout.addStretch(1)

    def show_track(self, module: str, track: Track, axis: str) -> None:
        """Draw the routing scores of a module's students along an `axis` of that name."""
        self._title.setText(f"Drag a routing cut after {module}")
        self.handles.track = track
        self._draw(
            Panel("", axis, "Students (%)", [Series("%", track.bars, 100 * track.share, 5, "bars")], x_range=track.view)
        )
        self._show_plot(True)

    def show_reason(self, text: str) -> None:
        """Say why there are no cuts to drag."""
        self._title.setText("")
        self._reason.setText(text)
        self.handles.track = None
        self._show_plot(False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._plot.series:
            self._draw(self._plot.panel)
        super().changeEvent(event)

    def _show_plot(self, shown: bool) -> None:
        self._canvas.setVisible(shown)
        self._reason.setVisible(not shown)

    def _draw(self, panel: Panel) -> None:
        self._canvas.setBackground(theme.colour("paper"))
        self._plot.put(panel)
        for item in (self._plot.getAxis("left"), self._plot.getAxis("bottom"), *self._plot.vb.allChildren()):
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.handles.update()
