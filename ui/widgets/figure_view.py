"""A figure on a page of the window, with its title, legend, readout and buttons."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget
from shiboken6 import isValid

from engine.blocks.content import Figure, NumberStyle, Series
from engine.blocks.excerpt import Excerpt
from ui import theme
from ui.widgets.basics import label, show_text, tool_button
from ui.widgets.enlarged_figure import EnlargedFigure
from ui.widgets.figure_export import COPY_TIP, SAVE_TIP, copy_figure, save_figure
from ui.widgets.plot import PanelPlot, margin_of, paint_sample
from ui.widgets.plot_canvas import PlotCanvas, wrapped
from ui.widgets.table_view import TableBlock, exact_mark

# The height inside a plot's axes, in line heights: in a figure with one row, and in one with several.
_LONE_HEIGHT, _STACKED_HEIGHT = 15, 12
_BAR_HEIGHT = 1.5  # of each row of stacked bars


class FigureBlock(QWidget):
    """A figure's panels as `plots`, in the figure's own rows. On screen, a row that does not fit is broken.

    `saved` gives a message for the status bar. `enlarged` is the figure's enlarged view, while that is open.
    """

    saved = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.figure = Figure("", (), "")
        self.plots: list[list[PanelPlot]] = []
        self.enlarged: EnlargedFigure | None = None
        self._made: list[PanelPlot] = []
        self._rows: list[list[PanelPlot]] = []  # as they are on screen
        self._title, self._note = label(look="caption"), label(look="muted")
        self.canvas = _PageCanvas()
        self.canvas.double_clicked.connect(self.enlarge)
        self.readout = self.canvas.readout
        self._legend = _Legend()
        self._numbers: TableBlock | None = None
        self._focus_before: QWidget | None = None
        self._notice = ""

        self._title.setMinimumWidth(1)  # or its longest word would push the plot out of a narrow pane
        top = QHBoxLayout()
        top.setSpacing(0)
        top.addWidget(self._title, 1)
        self.mark = exact_mark()
        top.addWidget(self.mark, alignment=Qt.AlignmentFlag.AlignVCenter)
        self.buttons: dict[str, QToolButton] = {}
        for text, tip, action in (
            ("Enlarge", "Fill the window with the figure (Ctrl+E, or double-click a plot)", self.enlarge),
            ("Numbers", "Show the plotted numbers as a table", self._show_numbers),
            ("Copy", COPY_TIP, lambda: self._export(copy_figure)),
            ("Save…", SAVE_TIP, lambda: self._export(save_figure)),
        ):
            self.buttons[text] = tool_button(text, action, tip)
            top.addWidget(self.buttons[text])
        self.buttons["Numbers"].setCheckable(True)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(2)
        self._layout.addLayout(top)
        for part in (self._legend, self.canvas, self.readout, self._note):
            self._layout.addWidget(part)

    def make_plots(self, figure: Figure) -> Iterator[None]:
        """Make any further plots that the figure needs, one at each step."""
        while len(self._made) < len(figure.all_panels):
            self._made.append(PanelPlot())
            yield

    def put(self, figure: Figure, _numbers: NumberStyle | None = None) -> None:
        """Show a figure, at once."""
        list(self.put_in_steps(figure))

    def put_in_steps(self, figure: Figure) -> Iterator[None]:
        """Draw a figure, one panel at each step. This suits a block that is not showing yet."""
        self.figure = figure
        self._title.setText(figure.title)
        show_text(self._note, figure.note)
        self.mark.setVisible(figure.published is not None)
        self.readout.clear()
        self.canvas.setAccessibleName(figure.title)
        self.canvas.setAccessibleDescription(figure.description)
        self.buttons["Enlarge"].setAccessibleName(f"Enlarge {figure.title}")
        self.canvas.setBackground(theme.colour("paper"))
        list(self.make_plots(figure))
        made = iter(self._made)
        self.plots = [[next(made) for _ in row] for row in figure.panels]
        for panel, plot in zip(self._as_drawn(figure).all_panels, self._made, strict=False):
            yield
            plot.put(panel)
        self._place()
        self._legend.put(figure.legend)
        self._show_numbers()
        if self.enlarged:
            self.enlarged.put(figure)

    def enlarge(self, plot: PanelPlot | None = None) -> None:
        """Fill the window with one of the figure's plots or, by default, with all of them."""
        if self.enlarged is None:
            self._focus_before = QApplication.focusWidget()
            self.enlarged = EnlargedFigure(self.window(), self.figure, self._made.index(plot) if plot else None)
            self.enlarged.saved.connect(self.saved)
            self.enlarged.closed.connect(self._return_from_enlarged)
            self.warn(self._notice)

    def warn(self, text: str) -> None:
        """Take the notice of the figure's page, such as that it is out of date, to repeat in the enlarged view."""
        self._notice = text
        if self.enlarged:
            show_text(self.enlarged.notice, text)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.plots:
            self.put(self.figure)
        super().changeEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.enlarged and not event.spontaneous():  # minimising the window is spontaneous
            self.enlarged.close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _as_drawn(self, figure: Figure) -> Figure:
        """Give the figure that the plots draw. A subclass can leave out what it paints itself."""
        return figure

    def _height(self) -> int:
        """Give the height of the canvas, in pixels."""
        inside: float = _LONE_HEIGHT if len(self._rows) == 1 else _STACKED_HEIGHT
        if bars := max((len(panel.rows) for panel in self.figure.all_panels), default=0):
            inside = bars * _BAR_HEIGHT
        lines = sum(inside + max(margin_of(plot.panel) for plot in row) for row in self._rows)
        return round(lines * self.fontMetrics().height())

    def _place(self) -> None:
        # Until the block has been laid out its width means nothing, and the rows stay as the figure has them.
        known = self.testAttribute(Qt.WidgetAttribute.WA_Resized)
        rows = wrapped(self.plots, self.width() / self.fontMetrics().height()) if known else self.plots
        if rows != self._rows:
            self._rows = rows
            self.canvas.arrange(rows)
        self.canvas.even_out()
        self.canvas.setFixedHeight(self._height())

    def _export(self, export: Callable[[QWidget, Figure, Excerpt], str]) -> None:
        # New results can replace the figure while it is being drawn for export.
        if (message := export(self, self.figure, Excerpt())) and isValid(self):
            self.saved.emit(message)

    def _return_from_enlarged(self) -> None:
        """Give the focus back to where it was, unless it has already left the enlarged view."""
        enlarged, self.enlarged = self.enlarged, None
        before, self._focus_before = self._focus_before, None
        focused = self.window().focusWidget()
        if enlarged and focused and (focused is enlarged or enlarged.isAncestorOf(focused)):
            still_there = before in self.window().findChildren(QWidget)
            (before if before and still_there else self.buttons["Enlarge"]).setFocus()

    def _show_numbers(self) -> None:
        wanted = self.buttons["Numbers"].isChecked()
        if wanted:
            if self._numbers is None:
                self._numbers = TableBlock()
                self._layout.addWidget(self._numbers)
            self._numbers.put(self.figure.as_table(), NumberStyle())
        if self._numbers:
            self._numbers.setVisible(wanted)


class _PageCanvas(PlotCanvas):
    """A canvas that takes neither the focus nor the wheel, which scrolls the page."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _Legend(QWidget):
    """The names of a figure's series beside their samples, centred on as many lines as they need."""

    _SAMPLE, _GAP = 34, 18

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[Series] = []

    def put(self, entries: list[Series]) -> None:
        self._entries = entries
        self._fit()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, line in enumerate(self._lines()):
                x, y = (self.width() - sum(map(self._width, line))) / 2, (number + 0.5) * height
                for series in line:
                    paint_sample(painter, series, QRectF(x, y - height / 2, self._SAMPLE - 6, height))
                    painter.setPen(theme.colour("text"))
                    box = QRectF(x + self._SAMPLE, y - height / 2, self.width(), height)
                    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, series.name)
                    x += self._width(series)

    def _fit(self) -> None:
        self.setFixedHeight(len(self._lines()) * self.fontMetrics().height())

    def _width(self, series: Series) -> int:
        return self._SAMPLE + self.fontMetrics().horizontalAdvance(series.name) + self._GAP

    def _lines(self) -> list[list[Series]]:
        lines: list[list[Series]] = [[]]
        for series in self._entries:
            if lines[-1] and sum(map(self._width, [*lines[-1], series])) > self.width():
                lines.append([])
            lines[-1].append(series)
        return lines
