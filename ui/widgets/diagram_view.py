"""A diagram of boxes and arrows on a page of the window."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.blocks.content import Figure, NumberStyle
from engine.blocks.diagram import Box, Diagram, Frame
from engine.blocks.excerpt import Excerpt
from ui import theme
from ui.widgets.basics import label, show_text, tool_button
from ui.widgets.figure_export import COPY_TIP, SAVE_TIP, copy_figure, save_figure
from ui.widgets.plot import series_colour

_WIDEST_COLUMN = 13  # in line heights


class DiagramCanvas(QWidget):
    """Paints a `diagram`, with the box named `selected` marked."""

    def __init__(self) -> None:
        super().__init__()
        self.diagram, self.selected = Diagram("", (), ""), ""

    def put(self, diagram: Diagram) -> None:
        """Show a diagram."""
        self.diagram = diagram
        self.setAccessibleName(diagram.title)
        self.setAccessibleDescription(diagram.description)
        self.setMinimumHeight(round(diagram.height(self.fontMetrics().height())))
        self.update()

    def frames(self) -> dict[str, Frame]:
        """Give the place of each box, by its name, in pixels."""
        line = self.fontMetrics().height()
        return self.diagram.frames(
            min(self.width(), _WIDEST_COLUMN * line * len(self.diagram.columns)), self.height(), line
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        frames, metrics, colour = self.frames(), self.fontMetrics(), series_colour(0)
        line = metrics.height()
        arrows = self.diagram.placed_arrows(frames, line)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for arrow, tail, neck, head, _ in arrows:
                painter.setPen(QPen(colour, arrow.thickness, c=Qt.PenCapStyle.FlatCap))
                painter.drawLine(QPointF(*tail), QPointF(*neck))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour)
                painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in head]))
            for heading, column in zip(self.diagram.headings, self.diagram.columns, strict=True):
                first = frames[column[0].name]
                painter.setPen(theme.colour("muted"))
                painter.drawText(QRectF(first.left, 0, first.width, line), Qt.AlignmentFlag.AlignCenter, heading)
                for box in column:
                    self._paint_box(painter, box, QRectF(*frames[box.name]))
            painter.setPen(theme.colour("text"))
            for placed in arrows:
                if text := placed.arrow.label:
                    area = QRectF(0, 0, metrics.horizontalAdvance(text) + 4, line - 3)
                    area.moveCenter(QPointF(*placed.label_at))
                    area.moveLeft(max(area.left(), placed.tail[0] + 2))  # clear of its box, in a narrow window
                    painter.fillRect(area, theme.colour("paper"))
                    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)

    def _paint_box(self, painter: QPainter, box: Box, area: QRectF) -> None:
        chosen, line = box.name == self.selected, self.fontMetrics().height()
        outline = QPen(series_colour(0), 3 if self.hasFocus() else 1.5) if chosen else QPen(theme.colour("muted"), 1)
        painter.setPen(outline)
        painter.setBrush(theme.colour("emphasis" if chosen else "paper"))
        painter.drawRoundedRect(area, 5, 5)
        painter.setPen(theme.colour("text"))
        for number, text in enumerate((box.name, *box.lines)):
            font = self.font()
            font.setBold(number == 0)
            painter.setFont(font)
            fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()) - 4)
            row = QRectF(area.left(), area.top() + (number + 0.2) * line, area.width(), line)
            painter.drawText(row, Qt.AlignmentFlag.AlignCenter, fitted)
        painter.setFont(self.font())


class DiagramBlock(QWidget):
    """A diagram on its `canvas`, with its title, note and buttons. `saved` gives a message for the status bar.

    Further buttons can be put in the row at the `top`.
    """

    saved = Signal(str)

    def __init__(self, canvas: DiagramCanvas | None = None) -> None:
        super().__init__()
        self.canvas = canvas or DiagramCanvas()
        self.title, self.note = label(look="caption"), label(look="muted")
        self.top = QHBoxLayout()
        self.top.setSpacing(0)
        self.top.addWidget(self.title, 1)
        for text, tip, export in (("Copy", COPY_TIP, copy_figure), ("Save…", SAVE_TIP, save_figure)):
            self.top.addWidget(tool_button(text, partial(self._export, export), tip))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(self.top)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self.note)

    def put(self, diagram: Diagram, _numbers: NumberStyle | None = None) -> None:
        """Show a diagram."""
        self.title.setText(diagram.title)
        show_text(self.note, diagram.note)
        self.canvas.put(diagram)

    def _export(self, export: Callable[[QWidget, Figure, Excerpt], str]) -> None:
        if message := export(self, self.canvas.diagram, Excerpt()):
            self.saved.emit(message)
