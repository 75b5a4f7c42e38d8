"""The controls that choose which part of a simulation's results is shown."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QTabBar, QWidget

from engine.analyses.simulation.view.conditional import MEASURES, Measure, name_of
from engine.analyses.simulation.view.rows import SimulationTables
from engine.blocks.phrases import SCALE_NAMES
from engine.irt.scales import Metric
from ui.widgets.basics import label
from ui.widgets.fields import Check, Choice

_SHORT = 6  # characters; names this short go two to a line


class ScaleChoice(QWidget):
    """A labelled list of the scales that errors can be shown on. It is hidden while there is only one.

    `chosen` is the analyst's last choice. It is kept while a result lacks that scale, and the list then shows θ.
    """

    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chosen: Metric = "theta"
        self.choice = Choice("Scale", "The scale on which the errors of the estimates are shown")
        self.choice.setMinimumContentsLength(12)
        self.choice.entered.connect(self._choose)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(label("Scale", wrap=False))
        layout.addWidget(self.choice)

    def offer(self, scales: Sequence[Metric]) -> None:
        """List the scales of the result that is showing."""
        self.setVisible(len(scales) > 1)
        if scales:
            self.choice.offer((scale, SCALE_NAMES[scale]) for scale in scales)
            self.choice.put(self.chosen if self.chosen in scales else "theta")

    def _choose(self) -> None:
        self.chosen = self.choice.value()
        self.entered.emit()


class FigureChoices(QWidget):
    """The strip above a simulation's main figure, which chooses its scale and its measure of error.

    With one stopping rule all three measures fit side by side, so there is no measure to choose.
    """

    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.measures = QTabBar(expanding=False, drawBase=False)
        self.measures.setAccessibleName("Measure of error")
        for _ in MEASURES:
            self.measures.addTab("")
        self.measures.currentChanged.connect(lambda _: self.entered.emit())
        self.scale = ScaleChoice()
        self.scale.entered.connect(self.entered)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 12, 0)
        layout.addWidget(self.measures)
        layout.addStretch(1)
        layout.addWidget(self.scale)
        self.setMinimumHeight(self.measures.sizeHint().height())
        self.hide()

    def offer(self, view: SimulationTables) -> None:
        """Show the choices that a result has, and hide the strip if it has none."""
        for place, measure in enumerate(MEASURES):
            self.measures.setTabText(place, name_of(view, measure))
        self.measures.setVisible(len(view.stops) > 1)
        self.scale.offer(view.scales)
        self.setVisible(len(view.stops) > 1 or len(view.scales) > 1)

    def value(self, view: SimulationTables) -> tuple[Metric, Measure | None]:
        """Give the scale and the measure to draw for a result. No measure means all three."""
        measure = MEASURES[self.measures.currentIndex()] if len(view.stops) > 1 else None
        return view.scale_or_theta(self.scale.chosen), measure


class Filter(QWidget):
    """A titled list of ticks that narrows what is shown. `off` holds the keys that are not ticked.

    The last tick cannot be taken off, and a list with only one option is hidden.
    """

    entered = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.off: frozenset[str] = frozenset()
        self.boxes: dict[str, Check] = {}
        self._options: list[tuple[str, str]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self._grid.addWidget(label(title, "heading"), 0, 0, 1, 2)

    def offer(self, options: list[tuple[str, str]]) -> None:
        """List these (key, text) options. If none of them would be ticked, all are."""
        self.setVisible(len(options) > 1)
        if options == self._options:
            return
        for box in self.boxes.values():
            box.hide()
            box.deleteLater()
        self._options, self.boxes = options, {key: Check(text) for key, text in options}
        if self.off >= self.boxes.keys():
            self.off = frozenset()
        across = 2 if all(len(text) <= _SHORT for _, text in options) else 1
        for number, (key, box) in enumerate(self.boxes.items()):
            box.put(key not in self.off)
            box.entered.connect(partial(self._toggle, key))
            self._grid.addWidget(box, 1 + number // across, number % across, 1, 3 - across)

    def _toggle(self, key: str) -> None:
        if not any(box.value() for box in self.boxes.values()):
            self.boxes[key].put(True)
        self.off = frozenset(key for key, box in self.boxes.items() if not box.value())
        self.entered.emit()
