"""The screen that shows while no project is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from resources import EXAMPLES
from ui.importing.delivery.start import DELIVERY_TIP
from ui.project_files import ProjectFiles, recent_projects
from ui.widgets.basics import button, label, plain_tip


class StartScreen(QScrollArea):
    """Offers a new project, one from a vendor's files, the examples and the recent projects."""

    def __init__(self, files: ProjectFiles, import_files: Callable[[], object]) -> None:
        super().__init__()
        self._recent = QListWidget()
        self._recent.setAccessibleName("Recent projects")
        self._recent.setProperty("look", "roomy")
        self._recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._recent.itemClicked.connect(lambda item: files.open(item.data(Qt.ItemDataRole.UserRole)))
        self._recent.itemActivated.connect(self._recent.itemClicked)
        self._no_recent = label("Projects that you save will be listed here.", "muted")

        actions = QHBoxLayout()
        actions.setSpacing(10)
        actions.addWidget(button("&New Project", files.new, "Start with an empty test", "primary"))
        actions.addWidget(button("&Open…", files.choose_and_open, "Open a project or a recipe"))
        actions.addWidget(button("&Import a Vendor's Files…", import_files, DELIVERY_TIP))
        actions.addStretch()

        examples = QVBoxLayout()
        examples.setSpacing(10)
        for example in EXAMPLES:
            examples.addWidget(
                _tile(example.title, example.summary, partial(files.open, example.recipe, example.title))
            )
        examples.addStretch()
        recent = QVBoxLayout()
        recent.addWidget(self._recent, 100)
        recent.addWidget(self._no_recent)
        recent.addStretch(1)

        page = QWidget()
        page.setMaximumWidth(960)
        grid = QGridLayout(page)
        grid.setHorizontalSpacing(36)
        grid.setVerticalSpacing(10)
        grid.addWidget(label("Cutline", "title"), 0, 0, 1, 2)
        grid.addWidget(
            label("Classification accuracy and adaptive test simulation, from one item bank.", "lead"), 1, 0, 1, 2
        )
        grid.addLayout(actions, 2, 0, 1, 2)
        grid.setRowMinimumHeight(2, 64)
        grid.addWidget(label("Examples", "heading"), 3, 0)
        grid.addWidget(label("Recent projects", "heading"), 3, 1)
        grid.addLayout(examples, 4, 0)
        grid.addLayout(recent, 4, 1)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 2)
        margins = QWidget()
        outer = QHBoxLayout(margins)
        outer.setContentsMargins(30, 30, 30, 30)
        outer.addWidget(page)
        # It scrolls, or its height would hold the whole window past the edge of a small screen.
        self.setWidget(margins)
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def showEvent(self, event: QShowEvent) -> None:
        self._recent.clear()
        for path in recent_projects():
            item = QListWidgetItem(f"{path.stem}\n{path.parent}", self._recent)
            item.setData(Qt.ItemDataRole.UserRole, path)
            item.setToolTip(plain_tip(str(path)))
        self._recent.setVisible(self._recent.count() > 0)
        self._no_recent.setVisible(self._recent.count() == 0)
        super().showEvent(event)


def _tile(title: str, summary: str, action: Callable[[], object]) -> QPushButton:
    tile = button("", action, look="tile")
    tile.setAccessibleName(title)
    tile.setAccessibleDescription(summary)
    tile.setCursor(Qt.CursorShape.PointingHandCursor)
    layout = QVBoxLayout(tile)
    layout.setContentsMargins(14, 8, 14, 8)
    layout.setSpacing(2)
    layout.addStretch()
    for text in (label(title, "caption"), label(summary, "muted")):
        text.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout.addWidget(text)
    layout.addStretch()
    tile.setMinimumHeight(tile.fontMetrics().height() * 3 + 24)
    return tile
