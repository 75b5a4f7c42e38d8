"""A list of ticks that acts as a field of a section."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import QSignalBlocker, Signal

from ui.widgets.tick_list import TickList


class TickField(TickList):
    """A list of ticks that emits `entered` when the analyst changes one, and never when it is filled."""

    entered = Signal()

    def __init__(self, name: str, tip: str = "", *, rows: int = 9) -> None:
        super().__init__(name, tip, rows=rows)
        self._options: list[tuple[str, str]] | None = None
        self.itemChanged.connect(lambda _: self.entered.emit())

    def offer(self, options: Iterable[tuple[str, str]], ticked: Collection[str] = ()) -> None:
        """Show the options and their ticks. A list that has those options already keeps its place."""
        options = list(options)
        with QSignalBlocker(self):
            if options != self._options:
                self._options = options
                super().offer(options)
        self.put(ticked)

    def put(self, ticked: Collection[str]) -> None:
        with QSignalBlocker(self):
            super().put(ticked)
