"""The windows of the Help menu, which show the manual and the licences. They read local files only."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QFontDatabase, QImage, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListWidget,
    QSplitter,
    QTextBrowser,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

import resources
from ui import manual, theme
from ui.widgets.basics import button, label, row, show_text, size_to_fit

FRONT_PAGE = "README.md"

_MARGIN = 20
_WIDEST_IMAGE = 760
_Resource = QTextDocument.ResourceType


def show_manual(parent: QWidget, page: str = FRONT_PAGE) -> "HelpWindow":
    """Open the manual at `page`, which is a file under docs/."""
    window = _show(parent, "Cutline Manual", manual.manual_pages)
    window.turn_to(resources.MANUAL / page)
    return window


def offer_manual(dialog: QWidget, page: str) -> None:
    """Make F1 open the manual at `page` from a dialog, which would block the main window's own manual."""
    QShortcut(QKeySequence("F1"), dialog, lambda: show_manual(dialog, page))


def show_licences(parent: QWidget) -> "HelpWindow":
    """Open the licences of Cutline, its libraries and its fonts."""
    return _show(parent, "Cutline Licences", manual.licence_pages)


def _show(parent: QWidget, title: str, pages: Callable[[], list[Path]]) -> "HelpWindow":
    """Show the parent's help window of this title. It is made once, and keeps its place when it is closed."""
    window = parent.findChild(HelpWindow, title, Qt.FindChildOption.FindDirectChildrenOnly)
    window = window or HelpWindow(parent, title, pages())
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.activateWindow()
    return window


class _Browser(QTextBrowser):
    """A text browser that shows Markdown files, in the theme's colours."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Page")
        self.setOpenLinks(False)
        self.document().setDocumentMargin(_MARGIN)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 1.12)
        self.setFont(font)
        self._restyle()

    @property
    def page(self) -> Path:
        """The file that is showing."""
        return Path(self.source().toLocalFile())

    def go(self, address: QUrl) -> None:
        """Show the file at a local address, scrolled to the heading that its fragment names."""
        self.setSource(address, _Resource.HtmlResource)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        path = Path(QUrl(name).toLocalFile())
        if kind != _Resource.ImageResource.value:
            return manual.as_html(path)
        # Qt would shrink a screenshot by dropping pixels, which leaves its text unreadable.
        image, ratio = QImage(str(path)), self.devicePixelRatio()
        if image.width() > _WIDEST_IMAGE:
            image = image.scaledToWidth(round(_WIDEST_IMAGE * ratio), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and not self.source().isEmpty():
            self._restyle()
            self.reload()
        super().changeEvent(event)

    def _restyle(self) -> None:
        rule, fill = theme.colour("rule").name(), theme.colour("emphasis").name()
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.document().setDefaultStyleSheet(f"""
            h2, h3 {{ margin-top: 22px; }}
            p {{ margin: 8px 0; }}
            li {{ margin-bottom: 4px; }}
            a {{ color: {theme.colour("link").name()}; }}
            code, pre {{ font-family: Consolas, "{fixed}"; }}
            pre {{ white-space: pre-wrap; margin-left: 16px; }}
            pre.notice {{ margin-left: 0; }}
            table {{ border-collapse: collapse; margin: 8px 0; }}
            th, td {{ border: 1px solid {rule}; padding: 4px 8px; }}
            th {{ background-color: {fill}; text-align: left; }}
            img {{ max-width: 100%; }}
        """)


class HelpWindow(QSplitter):
    """A window with a list of pages beside the one that is being read. A search narrows the list."""

    def __init__(self, parent: QWidget, title: str, pages: list[Path]) -> None:
        super().__init__(parent)
        self.setWindowFlag(Qt.WindowType.Window)
        self.setObjectName(title)
        self.setWindowTitle(title)
        self._pages = pages
        self.browser = _Browser()
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.contents = QListWidget()
        self.contents.setAccessibleName("Pages")
        self.contents.setProperty("look", "roomy")
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems([manual.title(page) for page in pages])
        self.notice = label(look="notice")
        self.back = button("Back", self.browser.backward)
        self.back.setShortcut(QKeySequence.StandardKey.Back)
        self.back.setEnabled(False)
        for widgets in ((row(self.back, self.search), self.contents), (self.notice, self.browser)):
            layout = QVBoxLayout(side := QWidget())
            for widget in widgets:
                layout.addWidget(widget)
            self.addWidget(side)
        self.setStretchFactor(1, 1)
        self.setChildrenCollapsible(False)
        size_to_fit(self, 1110, 810)
        self.setSizes([250, 860])

        self.contents.currentRowChanged.connect(self._show_row)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._next_match)
        self.browser.anchorClicked.connect(self.follow)
        self.browser.historyChanged.connect(self._arrived)
        self.browser.backwardAvailable.connect(self.back.setEnabled)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        self.contents.setCurrentRow(0)
        self.search.setFocus()

    def turn_to(self, page: Path) -> None:
        """Show one of the pages, and end any search. A page that is already showing keeps the reader's place."""
        if page in self._pages:
            self.search.clear()
            self.contents.setCurrentRow(self._pages.index(page))

    def follow(self, link: QUrl) -> None:
        """Follow a link from the page that is showing. A web address is copied to the clipboard, and never opened."""
        address = self.browser.source().resolved(link)
        path = Path(address.toLocalFile())
        if not address.isLocalFile():
            QApplication.clipboard().setText(address.toString())
            show_text(self.notice, f"Cutline does not use the network. The address {address.toString()} is copied.")
        elif path.suffix in (".md", ".txt") and path.is_file():
            self.browser.go(address)
        else:
            show_text(self.notice, f"{path.name} is part of Cutline's source code, not of this manual.")

    def _show_row(self, number: int) -> None:
        if number >= 0 and self._pages[number] != self.browser.page:
            self.browser.go(QUrl.fromLocalFile(self._pages[number]))
            self._next_match()

    def _arrived(self) -> None:
        show_text(self.notice, "")
        page = self.browser.page
        self.contents.setCurrentRow(self._pages.index(page) if page in self._pages else -1)
        self._mark_matches()

    def _narrow(self) -> None:
        sought = self.search.text().strip().lower()
        found = [page for page in self._pages if sought in " ".join(manual.source(page).lower().split())]
        if found and self.browser.page not in found:
            self.contents.setCurrentRow(self._pages.index(found[0]))
        for number, page in enumerate(self._pages):
            self.contents.setRowHidden(number, page not in found)
        show_text(self.notice, "" if found else f'No page has "{sought}".')
        self._mark_matches()
        if sought:
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self._next_match()

    def _next_match(self) -> None:
        if (sought := self.search.text().strip()) and not self.browser.find(sought):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.browser.find(sought)

    def _mark_matches(self) -> None:
        document, marks = self.browser.document(), []
        cursor = QTextCursor(document)
        while not (cursor := document.find(self.search.text().strip(), cursor)).isNull():
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor = cursor
            mark.format.setBackground(theme.colour("notice_fill"))
        self.browser.setExtraSelections(marks)
