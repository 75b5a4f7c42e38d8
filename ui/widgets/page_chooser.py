"""The buttons across the top of a tab that choose among its pages."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QHBoxLayout, QPushButton, QSizePolicy, QWidget

from ui.widgets.basics import label, menu_text
from ui.widgets.tab_order import give_focus


class PageChooser(QWidget):
    """A row of page titles for each subject, after the subject's name. It emits `chosen` with a title.

    The whole is one stop for Tab, and the arrow keys move from title to title.
    """

    chosen = Signal(str)

    def __init__(self, subjects: Mapping[str, Sequence[str]]) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._rows = [list(titles) for titles in subjects.values()]
        self._group = QButtonGroup(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # it must not widen the window
        grid = QGridLayout(self)
        grid.setContentsMargins(12, 6, 6, 6)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        for number, (subject, titles) in enumerate(subjects.items()):
            if len(subjects) > 1:
                grid.addWidget(label(subject, "muted", wrap=False), number, 0)
            across = QHBoxLayout()
            across.setSpacing(6)
            for title in titles:
                across.addWidget(self._button(title))
            across.addStretch()
            grid.addLayout(across, number, 1)

    def put(self, title: str) -> None:
        """Mark the page that is showing."""
        self.buttons[title].setChecked(True)
        for own, button in self.buttons.items():
            button.setFocusPolicy(Qt.FocusPolicy.StrongFocus if own == title else Qt.FocusPolicy.ClickFocus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if not (title := self._beside(Qt.Key(event.key()))):
            return False
        self.put(title)
        give_focus(self.buttons[title])
        return True

    def _beside(self, key: Qt.Key) -> str:
        """Give the title to which an arrow key leads from the marked one. For any other key it is empty."""
        titles = list(self.buttons)
        marked = next(title for title in titles if self.buttons[title].isChecked())
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            return titles[(titles.index(marked) + (1 if key == Qt.Key.Key_Right else -1)) % len(titles)]
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            number = next(k for k, row in enumerate(self._rows) if marked in row)
            row = self._rows[(number + (1 if key == Qt.Key.Key_Down else -1)) % len(self._rows)]
            return row[min(self._rows[number].index(marked), len(row) - 1)]
        return ""

    def _button(self, title: str) -> QPushButton:
        button = self.buttons[title] = QPushButton(menu_text(title))
        button.setProperty("look", "page")
        button.setCheckable(True)
        button.toggled.connect(lambda on: self.chosen.emit(title) if on else None)
        button.installEventFilter(self)
        self._group.addButton(button)
        return button
