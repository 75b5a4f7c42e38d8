"""The base classes of the window's tabs. Most have inputs on the left, and what follows from them on the right."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QTabWidget, QVBoxLayout, QWidget

from engine.blocks.content import Block
from engine.progress import Progress
from ui.document import Document
from ui.widgets.blocks_view import BlocksView
from ui.widgets.busy_overlay import BusyOverlay
from ui.widgets.page_chooser import PageChooser
from ui.widgets.section import FormSection
from ui.worker import Latest

S = TypeVar("S", bound=FormSection)


class Tab(QSplitter):
    """One tab of the window, or one page of a tab.

    It emits `tab_wanted` with the title of another, to have that shown.
    """

    tab_wanted = Signal(str)
    manual: str  # the file under docs/ that explains it

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.setChildrenCollapsible(False)

    def refresh(self) -> None:
        """Redraw from the document. This is called when the tab is shown, and after each change while it is showing."""
        raise NotImplementedError

    def manual_page(self) -> str:
        """Name the file of the manual that explains what is showing, which F1 opens."""
        return self.manual


class Tabs(QTabWidget):
    """A set of tabs by their titles.

    Each is built when it is first shown, and only the one that is showing is refreshed.
    """

    tab_wanted = Signal(str)

    def __init__(self, document: Document, kinds: Mapping[str, Callable[[Document], Tab]], look: str = "") -> None:
        super().__init__()
        self._document, self._kinds = document, kinds
        self._built: dict[str, Tab] = {}
        self._layouts: dict[str, QVBoxLayout] = {}
        self.setDocumentMode(True)
        self.tabBar().setProperty("look", look)
        self.tabBar().setExpanding(False)
        for title in kinds:
            page = QWidget()
            self._layouts[title] = QVBoxLayout(page)
            self._layouts[title].setContentsMargins(0, 0, 0, 0)
            self.addTab(page, title)
        self.currentChanged.connect(self.refresh)

    def show_tab(self, title: str) -> Tab:
        """Show the tab that has this title, and return it."""
        self.setCurrentIndex(list(self._kinds).index(title))
        return self.current

    @property
    def current(self) -> Tab:
        """The tab that is showing."""
        if self.title not in self._built:
            self.refresh()
        return self._built[self.title]

    @property
    def title(self) -> str:
        """The title of the tab that is showing."""
        return self.tabText(self.currentIndex())

    def refresh(self) -> None:
        """Refresh the tab that is showing, after building it if need be."""
        self.build(self.title).refresh()

    def build(self, title: str) -> Tab:
        """Give the tab that has this title, after building it if need be."""
        if title not in self._built:
            tab = self._built[title] = self._kinds[title](self._document)
            tab.tab_wanted.connect(self.tab_wanted)
            self._layouts[title].addWidget(tab)
        return self._built[title]


class PagedTab(Tab):
    """A tab with several pages, whose titles run across its top in a row for each of the `subjects`."""

    def __init__(self, subjects: Mapping[str, Mapping[str, Callable[[Document], Tab]]], document: Document) -> None:
        super().__init__(document)
        self.pages = Tabs(document, {title: page for pages in subjects.values() for title, page in pages.items()})
        self.pages.tabBar().hide()
        self.pages.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.pages.tab_wanted.connect(self.tab_wanted)
        self.chooser = PageChooser({subject: list(pages) for subject, pages in subjects.items()})
        self.chooser.put(self.pages.title)
        self.chooser.chosen.connect(self.pages.show_tab)
        self.pages.currentChanged.connect(lambda: self.chooser.put(self.pages.title))
        whole = QWidget()
        layout = QVBoxLayout(whole)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.chooser)
        layout.addWidget(self.pages, 1)
        self.addWidget(whole)

    def refresh(self) -> None:
        self.pages.refresh()

    def manual_page(self) -> str:
        return self.pages.current.manual_page()


class FormTab(Tab):
    """A tab with `inputs` on the left and an `output` of tables and figures on the right.

    The inputs are a scrolling column of sections, above a `footer` that stays in view. `latest` runs the work that
    makes the output.
    """

    input_width = 25  # in line heights, so that it follows the font

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sections: list[FormSection] = []
        self.output = BlocksView()
        self.output.saved.connect(document.announced)
        self.latest = Latest(self)
        self.overlay = BusyOverlay(self.output.scroller)
        self.latest.working.connect(self.overlay.follow)
        page = QWidget()
        self._column = QVBoxLayout(page)
        self._column.setContentsMargins(12, 12, 12, 12)
        self._column.setSpacing(16)
        self._column.addStretch()
        self.scroller = QScrollArea()
        self.scroller.setWidgetResizable(True)
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # it follows the focus from field to field
        self.scroller.setWidget(page)
        self.inputs = QWidget()
        self.footer = QVBoxLayout()
        self.footer.setContentsMargins(12, 4, 12, 8)
        layout = QVBoxLayout(self.inputs)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.scroller)
        layout.addLayout(self.footer)
        self.addWidget(self.inputs)
        self.addWidget(self.output)
        self.setStretchFactor(1, 1)
        self.setSizes([self.input_width * self.fontMetrics().height(), 600])

    def add_input(self, widget: QWidget) -> None:
        """Add a widget at the foot of the column of inputs."""
        self._column.insertWidget(self._column.count() - 1, widget)

    def add_section(self, section: S, within: QVBoxLayout | None = None) -> S:
        """Add a section at the foot of the column, or `within` a part of it, and keep it in step with the document."""
        self.sections.append(section)
        if within is None:
            self.add_input(section)
        else:
            within.addWidget(section)
        section.problem_changed.connect(self.show_problem)
        return section

    @property
    def problem(self) -> str:
        """The message of the first wrong entry that is showing. It is empty if there is none."""
        return next((section.problem for section in self.sections if section.problem and not section.isHidden()), "")

    def show_problem(self) -> None:
        """Grey out the output while an entry is wrong, and say why."""
        self.output.hold(self.problem and f"The last entry has not been applied. {self.problem}")

    def refresh(self) -> None:
        for section in self.sections:
            section.refresh()
        self.output.describe(self.document.test.description)

    def show_live(self, work: Callable[[Progress], Sequence[Block]]) -> None:
        """Make the output on a worker. An InputError's message shows in its place."""
        self.latest.submit(work, self.output.show_blocks, self.output.show_hint)

    def show_hint(self, text: str) -> None:
        """Show what to do next in place of the output, and drop any output that is still being made."""
        self.latest.forget()
        self.output.show_hint(text)
