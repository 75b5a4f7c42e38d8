"""A figure enlarged to fill the window, where it can be zoomed and its series switched on and off."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QIcon, QKeyEvent, QPainter, QPalette, QPixmap, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QMainWindow, QScrollArea, QVBoxLayout, QWidget
from shiboken6 import isValid

from engine.blocks.content import Figure, Series
from engine.blocks.excerpt import Excerpt
from ui import theme
from ui.widgets.basics import button, label, menu_text, row, show_text
from ui.widgets.fields import Check, Choice
from ui.widgets.figure_export import COPY_TIP, SAVE_TIP, copy_figure, save_figure
from ui.widgets.plot import paint_sample, x_span
from ui.widgets.plot_canvas import PlotCanvas, wrapped
from ui.widgets.tab_order import give_focus, order_tabbing
from ui.widgets.table_view import exact_mark
from ui.widgets.zoom_plot import ZoomPlot, zoom_across

_Key = Qt.Key
_MOST_TOGETHER = 6  # more plots than this would each be too small, so they are shown one at a time
# In line heights: the width of the choices, the height of all but the plots, and the least for a row of plots.
_SIDE, _OTHER_LINES, _LOWEST_ROW = 15, 8, 15
_ZOOM_STEP, _MOVE_STEP = 1.5, 0.1
_ZOOMS = {_Key.Key_Plus: 1 / _ZOOM_STEP, _Key.Key_Equal: 1 / _ZOOM_STEP, _Key.Key_Minus: _ZOOM_STEP}
_MOVES = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Down: (0, -1), _Key.Key_Up: (0, 1)}
_HOW = "Zoom with the wheel, by dragging a box, or with + and −. Move with Shift and a drag, or with the arrow keys."
_SAMPLE = QSize(28, 12)
_NAME_WIDTH = 20  # characters on each line of a series' name


class EnlargedFigure(QWidget):
    """A page that covers all of a window but its menus and status bar, until it is closed.

    `panel` is the number of the panel to start on. With None it starts on all of them, if they fit. `saved` gives a
    message for the status bar.
    """

    saved = Signal(str)
    closed = Signal()

    def __init__(self, window: QWidget, figure: Figure, panel: int | None) -> None:
        self._covered = (window.centralWidget() if isinstance(window, QMainWindow) else None) or window
        super().__init__(window)
        self.figure = figure
        self.plots: dict[int, ZoomPlot] = {}  # those that are showing, by their panels' numbers
        self._rows: list[list[int]] = []
        self.setAccessibleName("Enlarged figure")
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._title, self._note, self.mark = label(look="heading"), label(look="muted"), exact_mark()
        self._title.setMinimumWidth(1)
        self.notice = label(look="notice")
        self.back = button("Back", self.close, "Return to the page (Esc)")
        self.zoom_in = button("Zoom In", partial(self._zoom, 1 / _ZOOM_STEP), "Show less, in more detail (+)")
        self.zoom_out = button("Zoom Out", partial(self._zoom, _ZOOM_STEP), "Show more (−)")
        self.reset = button("Reset Zoom", self._reset_zoom, "Show the whole plot (Home, or double-click)")
        self.copy = button("Copy", partial(self._export, copy_figure), COPY_TIP)
        self.save = button("Save…", partial(self._export, save_figure), SAVE_TIP)
        for command in (self.zoom_in, self.zoom_out, self.reset, self.copy, self.save):
            command.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that after a click the arrow keys still move the view
        self.panel = Choice("Plot", "Which of the figure's plots is shown")
        self.panel.entered.connect(self._draw)
        self._panel_heading = label("Plot", "caption")
        self.series = _SeriesTicks()
        self.series.entered.connect(self._draw)
        self.canvas = _ZoomCanvas()
        self.canvas.double_clicked.connect(self._reset_zoom)
        self._lay_out()
        self._offer_panels(panel)
        self.setGeometry(window.rect() if self._covered is window else self._covered.geometry())
        self.put(figure)
        room = self.height() / self.fontMetrics().height() - _OTHER_LINES
        if len(self._rows) > 1 and len(self._rows) * _LOWEST_ROW > room:
            self.panel.put(0)
            self._draw()
        self._covered.installEventFilter(self)
        self.show()
        give_focus(self.canvas)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def put(self, figure: Figure) -> None:
        """Show a figure, or new numbers for the one that is showing."""
        self.figure = figure
        self._title.setText(figure.title)
        show_text(self._note, figure.note)
        self.mark.setVisible(figure.published is not None)
        self.canvas.setAccessibleName(figure.title)
        self.canvas.setAccessibleDescription(f"{figure.description} {_HOW}".strip())
        self.canvas.setBackground(theme.colour("paper"))
        self._offer_panels(self.panel.value())
        self._draw()

    def excerpt(self) -> Excerpt:
        """Describe the part of the figure that is in view."""
        zoom = {number: plot.ranges for number, plot in self.plots.items() if plot.zoomed}
        return Excerpt(self.panel.value(), self.series.hidden, zoom)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Take every key, so that none reaches a dialog that is behind the figure."""
        key = _Key(event.key())
        if key == _Key.Key_Escape:
            self.close()
        elif key == _Key.Key_Home:
            self._reset_zoom()
        elif key in _ZOOMS:
            self._zoom(_ZOOMS[key])
        elif key in _MOVES:
            for plot in self.plots.values():
                plot.move_by(*(_MOVE_STEP * direction for direction in _MOVES[key]))

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Keep Tab among the figure's own controls."""
        stops, focused = order_tabbing(self), self.focusWidget()
        at = stops.index(focused) + (1 if forward else -1) if focused in stops else stops.index(self.canvas)
        stops[at % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def eventFilter(self, _covered: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.resize(self._covered.size())
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def closeEvent(self, event: QEvent) -> None:
        self.closed.emit()
        self.deleteLater()

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        top.addWidget(self.back)
        top.addSpacing(8)
        top.addWidget(self._title, 1)
        top.addWidget(row(self.mark, self.zoom_in, self.zoom_out, self.reset, self.copy, self.save))
        plots = QVBoxLayout()
        plots.addWidget(self.canvas, 1)
        plots.addWidget(self.canvas.readout)
        plots.addWidget(self._note)
        side = QWidget()
        side.setFixedWidth(_SIDE * self.fontMetrics().height())
        choices = QVBoxLayout(side)
        choices.setContentsMargins(0, 6, 0, 0)
        choices.addWidget(self._panel_heading)
        choices.addWidget(self.panel)
        choices.addWidget(label("Series", "caption"))
        choices.addWidget(self.series, 1)
        choices.addWidget(label(_HOW, "muted"))
        body = QHBoxLayout()
        body.setSpacing(16)
        body.addLayout(plots, 1)
        body.addWidget(side)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 10, 14, 10)
        layout.addLayout(top)
        layout.addWidget(self.notice)
        layout.addLayout(body, 1)
        self.notice.hide()

    def _offer_panels(self, wanted: int | None) -> None:
        titles = [panel.title for panel in self.figure.all_panels]
        names = titles if all(titles) and len(set(titles)) == len(titles) else self.figure.panel_names()
        options: dict[int | None, str] = {None: "All plots"} if len(names) <= _MOST_TOGETHER else {}
        if len(names) > 1:
            options |= enumerate(names)
        self.panel.offer(options.items())
        self.panel.put(wanted if wanted in options else next(iter(options)))
        for part in (self._panel_heading, self.panel):
            part.setVisible(len(options) > 1)

    def _draw(self) -> None:
        panels, chosen = self.figure.all_panels, self.panel.value()
        numbers = iter(range(len(panels)))
        every = [[next(numbers) for _ in each] for each in self.figure.panels]
        # The canvas may not have its size yet, so the room is worked out from the page's.
        rows = wrapped(every if chosen is None else [[chosen]], self.width() / self.fontMetrics().height() - _SIDE - 3)
        if rows != self._rows:
            self._rows = rows
            self.plots = {number: self.plots.get(number) or self._new_plot() for each in rows for number in each}
            self.canvas.arrange([[self.plots[number] for number in each] for each in rows])
        self.series.offer(Figure("", [[panels[number] for number in self.plots]], "").legend)
        self.canvas.readout.clear()
        if all(len(each) == 1 for each in every) and len({panel.x_label for panel in panels}) == 1 and len(rows) > 1:
            panels = [replace(panel, x_range=x_span(panels)) for panel in panels]  # so that their marks line up
        for number, plot in self.plots.items():
            plot.put(panels[number], self.series.hidden)
        self._enable_zoom()

    def _new_plot(self) -> ZoomPlot:
        plot = ZoomPlot()
        plot.vb.sigRangeChangedManually.connect(lambda _: self._zoom_together(plot))
        return plot

    def _zoom_together(self, moved: ZoomPlot) -> None:
        for plot in self.plots.values():
            if plot is not moved:
                plot.follow(moved)
        self._enable_zoom()

    def _zoom(self, factor: float) -> None:
        zoom_across(self.plots.values(), factor)
        self._enable_zoom()

    def _reset_zoom(self) -> None:
        for plot in self.plots.values():
            plot.show_ranges(*plot.whole_ranges())
        self._enable_zoom()

    def _enable_zoom(self) -> None:
        for command in (self.zoom_out, self.reset):
            command.setEnabled(any(plot.zoomed for plot in self.plots.values()))

    def _export(self, export: Callable[[QWidget, Figure, Excerpt], str]) -> None:
        # New results can replace the figure while it is being drawn for export.
        if (message := export(self, self.figure, self.excerpt())) and isValid(self):
            self.saved.emit(message)

    def _follow_focus(self, _old: QWidget | None, new: QWidget | None) -> None:
        """Close if a shortcut has taken the focus to something that the figure hides."""
        if self.isVisible() and new and self._covered.isAncestorOf(new) and not (new is self or self.isAncestorOf(new)):
            self.close()


class _ZoomCanvas(PlotCanvas):
    """A canvas that marks the points being read off, and leaves the keys to the figure."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._mark_focus(marked=False)
        self.ci.setContentsMargins(0, 6, 12, 8)  # pyqtgraph does not allow for the border
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.readout.setProperty("look", "")
        self.readout.setWordWrap(True)
        self.readout.setFixedHeight(2 * self.fontMetrics().height() + 2)

    def read_at(self, position: QPointF) -> None:
        super().read_at(position)
        for plot in self.plots:
            plot.mark_points(position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._mark_focus(marked=event.reason() == Qt.FocusReason.TabFocusReason)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._mark_focus(marked=False)

    def _mark_focus(self, *, marked: bool) -> None:
        self.setStyleSheet(f"QGraphicsView {{ border: 2px solid {theme.ACCENT if marked else 'transparent'}; }}")


class _SeriesTicks(QScrollArea):
    """A legend with a tick for each series. `hidden` holds the names that are not ticked."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hidden: frozenset[str] = frozenset()
        self.boxes: dict[str, Check] = {}
        self.setAccessibleName("Series")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setWidgetResizable(True)
        self.setWidget(page := QWidget())
        self._column = QVBoxLayout(page)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setAlignment(Qt.AlignmentFlag.AlignTop)

    def offer(self, legend: list[Series]) -> None:
        """List these series. If none of them would be ticked, all are."""
        names = [series.name for series in legend]
        if names != list(self.boxes):
            for box in self.boxes.values():
                box.hide()
                box.deleteLater()
            self.boxes = {name: self._new_box(name) for name in names}
        if self.hidden.issuperset(names):
            self.hidden = self.hidden.difference(names)
        for series in legend:
            self.boxes[series.name].put(series.name not in self.hidden)
            self.boxes[series.name].setIcon(self._sample(series))

    def _new_box(self, name: str) -> Check:
        box = Check(name)
        box.setText(menu_text(textwrap.fill(name, _NAME_WIDTH)))
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.setIconSize(_SAMPLE)
        box.entered.connect(partial(self._toggle, name))
        self._column.addWidget(box)
        return box

    def _sample(self, series: Series) -> QIcon:
        picture = QPixmap(_SAMPLE * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_sample(painter, series, QRectF(0, 0, _SAMPLE.width(), _SAMPLE.height()))
        return QIcon(picture)

    def _toggle(self, name: str) -> None:
        if any(box.value() for box in self.boxes.values()):
            self.hidden ^= {name}
        self.entered.emit()  # which also puts back the last tick, if that was taken off
