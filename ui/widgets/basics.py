"""Functions that make labels, buttons and actions, in such a way that users' text is never read as markup."""

import html
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QPushButton, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from engine.errors import InputError
from engine.progress import Cancelled
from ui import dialogs

_VERDICT_FILLS = {"Passed": "#1f7a3d", "Needs review": "#a35200"}  # under white text, in light and dark mode alike


def label(text: str = "", look: str = "", *, wrap: bool = True) -> QLabel:
    """Make a label of plain text. `look` is one of the styles in ui.theme."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("look", look)
    return made


def show_text(target: QLabel, text: str) -> None:
    """Set a label's text, and hide the label while that is empty."""
    target.setText(text)
    target.setVisible(bool(text))


def show_paragraph(target: QLabel, text: str) -> None:
    """Set a label's text as `show_text` does, and make a verdict at its start stand out."""
    verdict, _, rest = text.partition(". ")
    fill = _VERDICT_FILLS.get(verdict)
    target.setTextFormat(Qt.TextFormat.RichText if fill else Qt.TextFormat.PlainText)
    if fill:
        text = f"<b style='color: white; background-color: {fill}'>&nbsp;{verdict}.&nbsp;</b> {html.escape(rest)}"
    show_text(target, text)


def plain_tip(text: str) -> str:
    """Make the text of a tooltip that wraps its lines, and shows `text` as it is."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def menu_text(text: str) -> str:
    """Escape text for a menu, button or check box, where & would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], object], tip: str = "", look: str = "") -> QPushButton:
    """Make a button that calls `action`. `look` is one of the styles in ui.theme."""
    made = QPushButton(text)
    made.setAutoDefault(True)  # so that Enter presses it, outside dialogs too
    made.setToolTip(plain_tip(tip))
    made.setProperty("look", look)
    made.clicked.connect(lambda: action())
    return made


def tool_button(text: str, action: Callable[[], object], tip: str) -> QToolButton:
    """Make a small flat button that calls `action`, such as stands beside the title of a table or figure."""
    made = QToolButton()
    made.setText(text)
    made.setAutoRaise(True)
    made.setToolTip(plain_tip(tip))
    made.clicked.connect(lambda: action())
    return made


def menu_button(name: str) -> tuple[QToolButton, QMenu]:
    """Make a small button of three dots, and its empty menu. `name` is its tooltip, and what a screen reader says."""
    made = QToolButton()
    made.setText("•••")
    made.setAutoRaise(True)
    made.setProperty("look", "more")
    made.setToolTip(plain_tip(name))
    made.setAccessibleName(name)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    menu = QMenu(made)
    made.setMenu(menu)
    return made, menu


def add_action(
    menu: QMenu, text: str, action: Callable[[], object], shortcut: QKeySequence.StandardKey | str = ""
) -> QAction:
    """Add a command that calls `action` to a menu."""
    made = menu.addAction(text)
    made.setShortcut(QKeySequence(shortcut))
    made.triggered.connect(lambda: action())
    return made


def row(*parts: QWidget | str, stretch: bool = False) -> QWidget:
    """Put widgets side by side, with any text between them as labels. `stretch` packs them to the left."""
    made = QWidget()
    layout = QHBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        layout.addWidget(label(part, wrap=False) if isinstance(part, str) else part)
    if stretch:
        layout.addStretch()
    return made


def headed(title: str, widget: QWidget) -> QWidget:
    """Put a heading above a widget. The two take no more height than they need."""
    made = QWidget()
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    layout = QVBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(label(title, "heading"))
    layout.addWidget(widget)
    return made


def size_to_fit(window: QWidget, width: int, height: int) -> None:
    """Give a window this size, or as near to it as the screen allows with room for the frame."""
    window.resize((window.screen().availableSize() - QSize(40, 44)).boundedTo(QSize(width, height)))


@contextmanager
def explaining_refusal(parent: QWidget, headline: str = "") -> Iterator[None]:
    """Show an InputError in a dialog, and ignore a cancellation.

    This suits commands that have no field for a message.
    """
    try:
        yield
    except InputError as error:
        dialogs.tell(parent, headline, str(error))
    except Cancelled:
        pass
