"""A scrolling list in which any number of options can be ticked."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from ui.widgets.basics import plain_tip

_MOST_VISIBLE_ROWS = 9
_SPACING = 2


class TickList(QListWidget):
    """A list of options with check boxes. Each option has a key, and a text that is shown.

    It scrolls once it has more than so many `rows`.
    """

    def __init__(self, name: str, tip: str = "", *, rows: int = _MOST_VISIBLE_ROWS) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(plain_tip(tip))
        self.setSpacing(_SPACING)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._most_rows = rows
        self._keys: list[str] = []
        self.horizontalScrollBar().rangeChanged.connect(self._fit)

    def offer(self, options: Iterable[tuple[str, str]], ticked: Collection[str] = ()) -> None:
        """Replace the options, each given as (key, text), and tick those whose keys are in `ticked`."""
        self.clear()
        self._keys = []
        for key, text in options:
            self._keys.append(key)
            QListWidgetItem(text, self)
        self.put(ticked)
        self._fit()

    def put(self, ticked: Collection[str]) -> None:
        """Tick just the options with these keys."""
        for row, key in enumerate(self._keys):
            self.item(row).setCheckState(Qt.CheckState.Checked if key in ticked else Qt.CheckState.Unchecked)

    def value(self) -> list[str]:
        """List the keys of the ticked options."""
        return [key for row, key in enumerate(self._keys) if self.item(row).checkState() == Qt.CheckState.Checked]

    def _fit(self) -> None:
        """Be as high as the rows, and as the scroll bar that a long text brings, which would otherwise cover one."""
        rows, bar = min(max(self.count(), 2), self._most_rows), self.horizontalScrollBar()
        height = rows * (max(self.sizeHintForRow(0), self.fontMetrics().height()) + 2 * _SPACING) + 6
        self.setFixedHeight(height + (bar.sizeHint().height() if bar.maximum() else 0))
