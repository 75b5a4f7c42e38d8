"""The list of analyses on the Results tab."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from engine.analyses import KINDS
from engine.model.analysis import Analysis
from ui.results.states import Status
from ui.widgets.basics import plain_tip

_NAME, _STATE = 0, 1
_ID = Qt.ItemDataRole.UserRole
_MOST_VISIBLE_ROWS = 14
# A mark as well as a word, so that what needs attention stands out in any colours.
_WORDS = {
    "current": "✓ Current",
    "out of date": "! Out of date",
    "not run": "○ Not run",
    "running": "… Running",
    "cannot run": "× Cannot run",
}


class AnalysisList(QTreeWidget):
    """Lists analyses under the titles of their kinds, each with its state. `chosen` gives the id of one chosen."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setHeaderHidden(True)
        self.setAccessibleName("Analyses")
        self.setHeaderLabels(["Analysis", "State"])
        self.setProperty("look", "analyses")
        self.setAllColumnsShowFocus(True)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(_STATE, max(map(self.fontMetrics().horizontalAdvance, _WORDS.values())) + 16)
        self._listed: list[tuple[str, str]] = []
        self._items: dict[str, QTreeWidgetItem] = {}
        self.currentItemChanged.connect(self._choose)

    def put(self, analyses: Sequence[Analysis], current: Analysis) -> None:
        """List the analyses in the order given, and highlight the `current` one."""
        with QSignalBlocker(self):
            if (listed := [(each.id, each.name) for each in analyses]) != self._listed:
                self._listed = listed
                self._fill(analyses)
            self.setCurrentItem(self._items[current.id])

    def show_statuses(self, statuses: Mapping[str, Status]) -> None:
        """Write the state of each analysis beside its name. The reason that one cannot run is its tooltip."""
        for id_, item in self._items.items():
            if status := statuses.get(id_):
                item.setText(_STATE, _WORDS[status.state])
                item.setToolTip(_STATE, plain_tip(status.reason))

    def _fill(self, analyses: Sequence[Analysis]) -> None:
        self.clear()
        self._items, last_title = {}, ""
        for analysis in analyses:
            title = KINDS[analysis.kind].title
            if not analysis.test:
                title = f"{title}, across tests"
            if title != last_title:
                self._add_heading(title)
                last_title = title
            item = self._items[analysis.id] = QTreeWidgetItem(self, [analysis.name])
            item.setData(_NAME, _ID, analysis.id)
            item.setToolTip(_NAME, plain_tip(analysis.name))
        rows = min(self.topLevelItemCount(), _MOST_VISIBLE_ROWS)
        self.setFixedHeight(rows * self.sizeHintForRow(0) + 2 * self.frameWidth() + 2)

    def _add_heading(self, title: str) -> None:
        heading, font = QTreeWidgetItem(self, [title]), self.font()
        font.setBold(True)
        heading.setFont(_NAME, font)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)  # so that the arrow keys pass over it
        heading.setFirstColumnSpanned(True)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item and (id_ := item.data(_NAME, _ID)):
            self.chosen.emit(id_)
