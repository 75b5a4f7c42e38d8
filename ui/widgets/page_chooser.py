"""The buttons across the top of a tab that choose among its pages."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QHBoxLayout, QLabel, QPushButton, QSizePolicy, QWidget

from ui.widgets.basics import label, menu_text
from ui.widgets.tab_order import give_focus

_GAP = 6


class PageChooser(QWidget):
    """A row of page titles for each subject, after the subject's name. It emits `chosen` with a title.

    The whole is one stop for Tab, and the arrow keys move from title to title.
    """

    chosen = Signal(str)

    def __init__(self, subjects: Mapping[str, Sequence[str]]) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._rows = [list(titles) for titles in subjects.values()]
        self._subjects: list[QLabel] = []
        self._group = QButtonGroup(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # it must not widen the window
        grid = QGridLayout(self)
        grid.setContentsMargins(12, 5, 6, 3)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        for number, (subject, titles) in enumerate(subjects.items()):
            if len(subjects) > 1:
                self._subjects.append(label(subject, "muted", wrap=False))
                grid.addWidget(self._subjects[-1], number, 0)
            across = QHBoxLayout()
            across.setSpacing(_GAP)
            for title in titles:
                across.addWidget(self._button(title))
            across.addStretch()
            grid.addLayout(across, number, 1)

    def put(self, title: str) -> None:
        """Mark the page that is showing."""
        self.buttons[title].setChecked(True)
        for own, button in self.buttons.items():
            button.setFocusPolicy(Qt.FocusPolicy.StrongFocus if own == title else Qt.FocusPolicy.ClickFocus)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Hide the subjects' names where they would squeeze the titles."""
        titles = max(sum(self.buttons[title].sizeHint().width() + _GAP for title in row) for row in self._rows)
        names = max((each.sizeHint().width() for each in self._subjects), default=0)
        for each in self._subjects:
            each.setVisible(names + titles + 3 * _GAP <= self.width())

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
