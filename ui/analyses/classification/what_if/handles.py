"""The lines and handles with which cuts are moved over a plot, by the mouse or the keyboard."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.analyses.classification.cut_track import Track
from engine.blocks.content import SHARE
from engine.classification.settings import Cuts
from ui import theme
from ui.widgets.fields import number_text, screen_numbers

_REACH = 9  # pixels to either side of a line
# A mouse reports more often than a screen refreshes, and each repaint keeps the worker from the next figures.
_REPAINT_MS = 16
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageDown: -10, Qt.Key.Key_PageUp: 10}
_TURNS = {Qt.Key.Key_Down: -1, Qt.Key.Key_Up: 1}


class Handles(QWidget):
    """A transparent widget over a canvas that paints the trial `cuts` and lets the analyst move them.

    `boxes` gives the canvas's plot areas, from top to bottom, which share one horizontal axis. `moved` is emitted after
    each change to `cuts`, and `dropped` once, when the button or key is released.
    """

    moved = Signal()
    dropped = Signal()
    hovered = Signal(QPointF)
    double_clicked = Signal()  # away from any cut

    def __init__(self, boxes: Callable[[], Sequence[pg.ViewBox]]) -> None:
        super().__init__()
        self._boxes = boxes
        self.track: Track | None = None
        self.cuts, self.active = Cuts(), 0
        self._own: tuple[float, ...] = ()
        self._shares: Sequence[float] = ()
        self._start: Cuts | None = None  # where the move that is under way began
        self._grip: float | None = None  # how far from its line the pointer holds a cut
        self._repaint = QTimer(self, singleShot=True, interval=_REPAINT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._repaint.timeout.connect(self.update)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Trial cuts")

    @property
    def headroom(self) -> int:
        """The height in pixels that the levels' names and shares need above the plot."""
        return 2 * self.fontMetrics().height() + 4

    @property
    def moving(self) -> bool:
        """Whether a cut is being moved."""
        return self._start is not None

    def put(self, cuts: Cuts, own: Cuts) -> None:
        """Show these trial cuts, and end any move. The test's `own` cuts are marked by dotted lines."""
        self._start = self._grip = None
        self.cuts, self.active = cuts, min(self.active, len(cuts.values) - 1)
        self._own = own.values if own.metric == cuts.metric else ()
        self._describe()

    def show_shares(self, shares: Sequence[float]) -> None:
        """Show the share of students in each level, from the lowest level up."""
        self._shares = shares
        self._paint_soon()

    def x_of(self, value: float) -> float:
        """Give the horizontal position, in pixels, of a score in the cuts' metric."""
        return self._boxes()[0].mapViewToScene(QPointF(value, 0)).x()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (cut := self._cut_at(event.position())) is not None:
            self.active, self._start = cut, self._start or self.cuts
            self._grip = event.position().x() - self.x_of(self.cuts.values[cut])
            self._describe()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._cut_at(event.position()) is None:
            self.double_clicked.emit()
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._grip is not None and self.track:
            to = self._boxes()[0].mapSceneToView(QPointF(point.x() - self._grip, 0)).x()
            self._move(self.track.moved(self.cuts.values, self.active, to))
        else:
            near = self._cut_at(point) is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if near else Qt.CursorShape.ArrowCursor)
            self.hovered.emit(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and (start := self._start):
            self._move(start.values)
            self._drop()
        elif key in _STEPS and self.track and self._grip is None:
            times = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self._start = self._start or self.cuts
            self._move(self.track.stepped(self.cuts.values, self.active, times * _STEPS[key]))
        elif key in _TURNS and self._start is None:
            self.active = (self.active + _TURNS[key]) % len(self.cuts.values)
            self._describe()
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and event.key() in _STEPS and self._grip is None:
            self._drop()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._drop()
        super().focusOutEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(QPointF(-1, -1))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.track:
            return
        area, line = self._area(), self.fontMetrics().height()
        places = [self.x_of(value) for value in self.cuts.values]
        with QPainter(self) as painter:
            painter.setPen(QPen(theme.colour("muted"), 1, Qt.PenStyle.DotLine))
            for x in map(self.x_of, self._own):
                if area.left() <= x <= area.right():
                    painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
            shares = self._shares if len(self._shares) == len(places) + 1 else ()
            for k, (left, right) in enumerate(pairwise([area.left(), *places, area.right()])):
                box = QRectF(left + 3, 0, right - left - 6, line)
                self._write(painter, box, self.cuts.level_names[k], bold=False)
                if shares:
                    self._write(painter, box.translated(0, line), SHARE.text(shares[k], screen_numbers()), bold=True)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self.font())
            accent = QColor(theme.ACCENT).lighter(130 if theme.is_dark() else 100)
            for cut in sorted(range(len(places)), key=lambda k: k == self.active):
                x, focused = round(places[cut]), cut == self.active and self.hasFocus()
                painter.setPen(QPen(accent, 4 if focused else 2, c=Qt.PenCapStyle.FlatCap))
                painter.drawLine(QPointF(x, 2), QPointF(x, area.bottom()))
                painter.setPen(QPen(theme.colour("text" if focused else "paper"), 2 if focused else 1))
                painter.setBrush(accent)
                painter.drawRoundedRect(handle := self._handle(cut), line / 2, line / 2)
                painter.setPen(Qt.GlobalColor.white)
                painter.drawText(handle, Qt.AlignmentFlag.AlignCenter, self._caption(cut))

    def _write(self, painter: QPainter, box: QRectF, text: str, *, bold: bool) -> None:
        """Write centred text. If it does not fit, a name is shortened, but a number (in `bold`) is left out."""
        font = self.font()
        font.setBold(bold)
        painter.setFont(font)
        painter.setPen(theme.colour("text" if bold else "muted"))
        fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        if fitted == text or not bold:
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, fitted)

    def _area(self) -> QRectF:
        boxes = self._boxes()
        return boxes[0].sceneBoundingRect().united(boxes[-1].sceneBoundingRect())

    def _caption(self, cut: int) -> str:
        return f"◂ {number_text(self.cuts.values[cut])} ▸"

    def _handle(self, cut: int) -> QRectF:
        metrics = self.fontMetrics()
        box = QRectF(0, 0, metrics.horizontalAdvance(self._caption(cut)) + 12, metrics.height() + 4)
        box.moveCenter(QPointF(self.x_of(self.cuts.values[cut]), self._boxes()[0].sceneBoundingRect().bottom()))
        return box

    def _cut_at(self, point: QPointF) -> int | None:
        if not self.track:
            return None
        away = [abs(self.x_of(value) - point.x()) for value in self.cuts.values]
        near = [k for k, distance in enumerate(away) if distance <= _REACH or self._handle(k).contains(point)]
        return min(near, key=away.__getitem__, default=None)

    def _move(self, values: tuple[float, ...]) -> None:
        if values != self.cuts.values:
            self.cuts = self.cuts.edited(values=values)
            self._describe()
            self.moved.emit()

    def _drop(self) -> None:
        start, self._start, self._grip = self._start, None, None
        if start:
            self.dropped.emit()

    def _describe(self) -> None:
        level, value = self.cuts.level_names[self.active + 1], number_text(self.cuts.values[self.active])
        self.setAccessibleDescription(f"{level} starts at {value}. Left and Right move it. Up and Down choose a cut.")
        self._paint_soon()

    def _paint_soon(self) -> None:
        if not self.moving:
            self.update()
        elif not self._repaint.isActive():
            self._repaint.start()
