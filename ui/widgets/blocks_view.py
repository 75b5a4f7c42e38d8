"""A scrolling page that shows paragraphs, tables and figures."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from PySide6.QtCore import QCoreApplication, QEvent, Qt, Signal
from PySide6.QtGui import QKeySequence, QPalette, QShortcut
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QVBoxLayout, QWidget

from engine.blocks.content import Block, Figure, NumberStyle, Paragraph, Section, Table
from engine.blocks.diagram import Diagram
from ui.widgets.basics import label, show_paragraph, show_text
from ui.widgets.diagram_view import DiagramBlock
from ui.widgets.figure_view import FigureBlock
from ui.widgets.table_view import TableBlock
from ui.worker import IncrementalRunner

_NESTED_LAYOUTS = 6  # from a figure's table of numbers out to the scroll area


class BlocksView(QWidget):
    """A page of blocks, under a notice that stays in view. `saved` gives a message for the status bar.

    Widgets are reused from one set of blocks to the next, so that a live update neither flickers nor scrolls.
    """

    saved = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._widgets: dict[tuple[object, int], QWidget] = {}
        self._order: list[QWidget] = []
        self._filling = IncrementalRunner(self)
        self._description, self._held = label(look="muted"), label(look="error")
        self.notice, self.hint = label(look="notice"), label(look="hint")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._body = QWidget()
        self._column = QVBoxLayout(self._body)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(16)

        page = QWidget()
        page.setBackgroundRole(QPalette.ColorRole.Base)
        self.page_layout = QVBoxLayout(page)
        self.page_layout.setContentsMargins(20, 14, 20, 20)
        self.page_layout.setSpacing(12)
        for part in (self._description, self.hint, self._body):
            self.page_layout.addWidget(part)
        self.page_layout.addStretch()
        self.scroller = QScrollArea()
        self.scroller.setAccessibleName("Results")
        self.scroller.setProperty("look", "results")
        self.scroller.setWidgetResizable(True)
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setWidget(page)
        layout = self._layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for banner in (self._held, self.notice):  # outside the page, so that they cannot be scrolled away
            layout.addWidget(banner)
            banner.hide()
        layout.addWidget(self.scroller)
        self._description.hide()
        self.hint.hide()
        QShortcut(QKeySequence("Ctrl+E"), self).activated.connect(self._enlarge)

    def add_way_out(self, button: QWidget) -> None:
        """Put a button under the hint, for doing what the hint says."""
        place = self.page_layout.indexOf(self.hint) + 1
        self.page_layout.insertWidget(place, button, alignment=Qt.AlignmentFlag.AlignHCenter)

    def add_strip(self, strip: QWidget) -> None:
        """Put a strip of controls above the page, where it cannot be scrolled away."""
        self._layout.insertWidget(0, strip)

    def describe(self, text: str) -> None:
        """Show the test's description at the top of the page."""
        show_text(self._description, text)

    def warn(self, text: str) -> None:
        """Show a notice above the page, such as that it is out of date. An empty text removes it."""
        show_text(self.notice, text)
        for widget in self._widgets.values():
            if isinstance(widget, FigureBlock):
                widget.warn(text)

    def hold(self, reason: str) -> None:
        """Grey out the page and give the reason why it no longer matches the fields. An empty reason restores it."""
        show_text(self._held, reason)
        self._body.setEnabled(not reason)

    def show_hint(self, text: str) -> None:
        """Show what to do next, in place of results."""
        self.show_blocks([])
        self.warn("")
        show_text(self.hint, text)

    def show_blocks(
        self, blocks: Sequence[Block], numbers: NumberStyle | None = None, *, painted: Callable[[], None] | None = None
    ) -> None:
        """Show these blocks. `painted` is called once they are on screen, unless others have replaced them by then."""
        show_text(self.hint, "")
        self.blocks = list(_flattened(blocks))
        self._filling.run(self._fill(self.blocks, numbers or NumberStyle(), painted))

    def _fill(self, blocks: list[Block], numbers: NumberStyle, painted: Callable[[], None] | None) -> Iterator[None]:
        """Prepare the hidden widgets in steps, then change the visible ones at once, so two pages never mix."""
        order, counts = [], Counter[object]()
        for block in blocks:
            # Rearranging a figure's panels takes too long to do at once, so each arrangement has its own widget.
            kind = tuple(map(len, block.panels)) if type(block) is Figure else type(block)
            counts[kind] += 1
            key = (kind, counts[kind])
            if key not in self._widgets:
                self._widgets[key] = self._make(block)
                self._widgets[key].setParent(self._body)
                self._widgets[key].hide()
                yield
            order.append(widget := self._widgets[key])
            if widget in self._order:
                continue
            if isinstance(block, Figure) and isinstance(widget, FigureBlock):
                yield from widget.make_plots(block)
                yield from widget.put_in_steps(block)
            else:
                _put(widget, block, numbers)
            yield
        for block, widget in zip(blocks, order, strict=True):
            if widget in self._order:
                _put(widget, block, numbers)
        if order != self._order:
            for widget in self._order:
                self._column.removeWidget(widget)
                widget.setVisible(widget in order)
            for widget in order:
                self._column.addWidget(widget)
                widget.show()
            self._order = order
        # A new size reaches the next layout out only at the next turn, and Qt would paint between the turns.
        for _ in range(_NESTED_LAYOUTS):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if painted:
            yield
            QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
            painted()

    def _enlarge(self) -> None:
        """Enlarge the figure that has the focus or, if none has, the one of which most is in view."""
        figures = [figure for figure in self.findChildren(FigureBlock) if figure.isVisible()]
        if figures and not any(figure.enlarged for figure in figures):
            max(figures, key=self._prominence).enlarge()

    def _prominence(self, figure: FigureBlock) -> tuple[bool, int, int]:
        focused = self.focusWidget()
        has_focus = focused is not None and focused.hasFocus() and figure.isAncestorOf(focused)
        in_view = figure.visibleRegion().boundingRect().height() * 10 // max(figure.height(), 1)  # in tenths
        return has_focus, in_view, -figure.y()

    def _make(self, block: Block) -> QWidget:
        if isinstance(block, Table):
            return TableBlock()
        if isinstance(block, Diagram):
            diagram = DiagramBlock()
            diagram.saved.connect(self.saved)
            return diagram
        if isinstance(block, Figure):
            figure = FigureBlock()
            figure.saved.connect(self.saved)
            figure.warn(self.notice.text())
            return figure
        text = label(look="heading" if isinstance(block, Section) else "lead")
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        return text


def _put(widget: QWidget, block: Block, numbers: NumberStyle) -> None:
    if isinstance(block, Table | Figure):
        widget.put(block, numbers)  # type: ignore[attr-defined]
    elif isinstance(widget, QLabel):
        show_paragraph(widget, block.text if isinstance(block, Paragraph) else block.title)


def _flattened(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from _flattened(block.blocks)
