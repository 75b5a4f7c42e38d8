"""The checks that find an item file's bad rows, and the code that switches such rows off."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

from engine.importing.layout import SUMMARIES
from engine.importing.reading import Reading
from engine.irt.bank import Item

# These limits are relative to the bank's median item, since the metric can be anything. Real pools are far inside.
_MAX_SLOPE_RATIO = 30
_MAX_LOGITS = 50
_MIN_ITEMS_TO_COMPARE = 5
_SUMMARIES = SUMMARIES | {"sd", "s.d."}


class RowProblem(NamedTuple):
    """A bad row of an item file: its line, its item's id, and why it cannot be used."""

    line: int
    id: str
    cause: str

    def worded(self, unit: str) -> str:
        """Give the problem as a line of a message, which starts with the `unit`, such as "Line"."""
        return f'{unit} {self.line}, item "{self.id}": {self.cause}'


def find_problems(reading: Reading, rows: Sequence[int], unit: str) -> dict[int, RowProblem]:
    """Find the bad rows of one bank. `rows` and the keys of the result are indices into the reading's items.

    `unit` is "line" or "row", for messages. An item that is switched off may be unfinished.
    """
    causes: dict[int, str] = {}
    sound: dict[int, Item] = {}
    for row in rows:
        item = reading.items[row]
        if cause := reading.problems.get(reading.lines[row]):
            causes[row] = cause
        elif item.id.casefold().rstrip(":") in _SUMMARIES and not reading.as_exported:
            causes[row] = "This looks like a summary of the rows, not an item. If it is one, give it another id."
        elif item.active and (problems := item.problems()):
            causes[row] = " ".join(problems.values())
        elif item.active:
            sound[row] = item
    if len(sound) >= _MIN_ITEMS_TO_COMPARE and not reading.as_exported:
        causes.update(_implausible(sound))
    first: dict[str, int] = {}
    # Of the rows that share an id, the first sound one keeps it.
    for row in sorted(rows, key=lambda row: row in causes or not reading.items[row].active):
        item = reading.items[row]
        keeper = first.setdefault(item.id, row)
        if keeper != row and item.id and reading.items[keeper].active:
            causes[row] = f"{causes.get(row, '')} The id is also on {unit} {reading.lines[keeper]}.".lstrip()
    return {row: RowProblem(reading.lines[row], reading.items[row].id, causes[row]) for row in sorted(causes)}


def _implausible(items: dict[int, Item]) -> dict[int, str]:
    """Find the items whose slope or difficulty is too far from the bank's median to be anything but a misreading."""
    slopes = [item.slope for item in items.values()]
    locations = [fmean(item.locations) for item in items.values()]
    usual_slope, centre = median(slopes), median(locations)
    causes = {}
    for row, slope, location in zip(items, slopes, locations, strict=True):
        if slope > _MAX_SLOPE_RATIO * usual_slope:
            causes[row] = f"The slope D × a = {slope:g} is implausible beside the bank's median of {usual_slope:.3g}."
        elif abs(location - centre) * min(slope, usual_slope) > _MAX_LOGITS:  # flat items can lie far out
            causes[row] = f"The difficulty {location:g} is implausible beside the bank's median of {centre:.3g}."
    return causes


def switched_off(items: dict[int, Item], problems: dict[int, RowProblem]) -> list[Item]:
    """List all the items, with the bad ones switched off.

    A repeated id gets a number, since it would otherwise stop the item that keeps the id from being used.
    """
    taken = {item.id for row, item in items.items() if row not in problems}
    copies: dict[str, int] = {}
    kept = []
    for row, item in items.items():
        if row in problems:
            id_ = item.id
            while id_ and id_ in taken:
                copies[item.id] = copies.get(item.id, 1) + 1
                id_ = f"{item.id} ({copies[item.id]})"
            taken.add(id_)
            item = item._replace(id=id_, active=False)
        kept.append(item)
    return kept
