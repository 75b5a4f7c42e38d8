"""The stacked bars of a plot, with a percent written on each part that has room for it."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter

from engine.blocks.parts import Part

_BAR = 0.86  # of a row's height
_INK = "#1a1a1a"  # the parts' colours are light in dark mode too


class PartsItem(pg.GraphicsObject):  # type: ignore[misc]
    """Paints the parts of so many `rows`. A whole bar runs from 0 to 100, and row k is at the height -k."""

    def __init__(self, parts: Sequence[Part], rows: int) -> None:
        super().__init__()
        self.parts, self._rows = parts, rows

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0.5 - self._rows, 100, self._rows)

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels = painter.worldTransform()
        painter.resetTransform()  # or the text would be stretched with the axes
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setFont(QGuiApplication.font())
        painter.setPen(QColor(_INK))
        measure = painter.fontMetrics().horizontalAdvance
        for part in self.parts:
            box = to_pixels.mapRect(QRectF(100 * part.start, -part.row - _BAR / 2, 100 * part.length, _BAR))
            painter.fillRect(box.adjusted(0, 0, -1 if box.width() > 2 else 0, 0), QColor(part.colour))
            if measure(part.label) + 2 <= box.width():
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, part.label)
