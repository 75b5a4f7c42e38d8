"""The view that shows pictures of a report's pages, one under another."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QPushButton

from engine.progress import Progress
from ui import theme
from ui.widgets.basics import button
from ui.worker import Latest

_PPI = 110  # pixels to the inch at the largest size shown, before the screen's own scaling
_GAP = 16
_KEPT = 3  # pages to either side of those in view
_LONG = 50  # pages


class HeadingButton(NamedTuple):
    """A button beside the heading of the section with this `key`. `above` is the share of its `page` above that."""

    key: str
    page: int
    above: float
    text: str
    tip: str


class _Picture(NamedTuple):
    """The `image` of a `page`, to be shown `width` pixels wide. `natural` is the paper's own size at _PPI."""

    page: bytes
    width: int
    image: QImage
    natural: QSize


def _picture(page: bytes, width: int, density: float, long: bool, _: Progress) -> _Picture:
    from engine.report.writers.pdf import free_memory, page_picture  # loaded by the worker that made the page

    image = QImage.fromData(page_picture(page, _PPI * density))
    if long:  # typst keeps 10 MB for each recent picture. Freeing that would slow a short report's next preview
        free_memory()
    fitted = image.scaledToWidth(round(width * density), Qt.TransformationMode.SmoothTransformation)
    return _Picture(page, width, fitted, image.size() / density)


class Pages(QAbstractScrollArea):
    """A scrolling view of a report's pages.

    Only the pages in view and their neighbours are drawn, on a worker, so a long report costs little more than a short
    one. Outdated pages are faded, and stay until the new ones are ready. `heading_chosen` has the key of a section
    whose button was pressed.
    """

    heading_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the report's pages")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(40)
        self.pages: Sequence[bytes] = []
        self.outdated = False
        self.buttons: dict[HeadingButton, QPushButton] = {}  # only those in view
        self._headings: Sequence[HeadingButton] = []
        self.pictures: dict[int, _Picture] = {}
        self._natural = QSize(round(8.5 * _PPI), 11 * _PPI)  # until a page has been drawn
        self._latest, self._drawing = Latest(self), False

    def put(self, pages: Sequence[bytes], headings: Sequence[HeadingButton] = ()) -> None:
        """Show these pages in place of the present ones, with a button beside each of their headings."""
        self.pages, self._headings, self.outdated = pages, headings, False
        self._lay_out()

    @property
    def at_first_page(self) -> bool:
        """Whether the first page is in view."""
        return self.verticalScrollBar().value() <= self._page_size().height()

    def fade(self) -> None:
        """Show the pages as outdated until the next `put`."""
        self.outdated = True
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._place_buttons()
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        view, size, top = self.viewport().rect(), self._page_size(), self.verticalScrollBar().value()
        step = size.height() + _GAP
        showing = range(top // step, min((top + view.height()) // step + 1, len(self.pages)))
        near = range(showing.start - _KEPT, showing.stop + _KEPT)
        self.pictures = {k: picture for k, picture in self.pictures.items() if k in near}
        with QPainter(self.viewport()) as painter:
            painter.fillRect(view, theme.colour("rule"))
            for k in showing:
                box = QRect((view.width() - size.width()) // 2, _GAP + k * step - top, size.width(), size.height())
                picture = self.pictures.get(k)
                painter.setOpacity(0.35 if self.outdated or (picture and picture.page != self.pages[k]) else 1)
                if picture:
                    painter.drawImage(box, picture.image)
                else:
                    painter.fillRect(box, Qt.GlobalColor.white)
        if not self._drawing:
            self._draw_first_of([*showing, showing.stop, showing.start - 1])

    def _draw_first_of(self, wanted: Sequence[int]) -> None:
        """Start drawing the first wanted page that needs it. Its arrival repaints the view, which asks for the next."""
        width = self._page_size().width()
        for k in wanted:
            known = self.pictures.get(k)
            if 0 <= k < len(self.pages) and not (known and (known.page, known.width) == (self.pages[k], width)):
                self._drawing = True
                work = partial(_picture, self.pages[k], width, self.devicePixelRatioF(), len(self.pages) > _LONG)
                self._latest.submit(work, partial(self._arrived, k), lambda _: None)
                return

    def _arrived(self, index: int, picture: _Picture) -> None:
        self.pictures[index], self._natural, self._drawing = picture, picture.natural, False
        self._lay_out()

    def _page_size(self) -> QSize:
        width = max(min(self.viewport().width() - 2 * _GAP, self._natural.width()), 1)
        return self._natural * (width / self._natural.width())

    def _lay_out(self) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(0, max(len(self.pages) * (self._page_size().height() + _GAP) + _GAP - height, 0))
        bar.setPageStep(height)
        self._place_buttons()
        self.viewport().update()

    def _place_buttons(self) -> None:
        """Put a button at the right edge of the page beside each heading that is in view."""
        view, size, top = self.viewport().rect(), self._page_size(), self.verticalScrollBar().value()
        former, self.buttons = self.buttons, {}
        for heading in self._headings:
            y = _GAP + heading.page * (size.height() + _GAP) + round(heading.above * size.height()) - top
            if -2 * _GAP < y < view.height():
                made = self.buttons[heading] = former.pop(heading) if heading in former else self._button(heading)
                made.move((view.width() + size.width()) // 2 - made.width() - 4, y)
        for unused in former.values():
            unused.hide()
            unused.deleteLater()

    def _button(self, heading: HeadingButton) -> QPushButton:
        made = button(heading.text, partial(self.heading_chosen.emit, heading.key), heading.tip, "margin")
        made.setAccessibleName(heading.tip)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keyboard reaches the same dialog from the list of texts
        made.setParent(self.viewport())
        made.adjustSize()
        made.show()
        return made
