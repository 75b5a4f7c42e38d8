"""The short descriptions of items, scales, cuts and students that previews of imports show."""

from engine.classification.settings import Cuts
from engine.errors import counted
from engine.importing.conversion import Rows
from engine.importing.students import StudentColumns
from engine.irt.bank import Bank
from engine.irt.scales import LinearScale
from engine.irt.students import Students

_METRICS = {"theta": "θ", "scale": "Scale", "raw": "Raw"}


def items(bank: Bank) -> str:
    """Count a bank's items, and those that have a weight or are switched off."""
    weighted = sum(item.weight not in (None, 0, 1) for item in bank.items)
    off = sum(not item.active for item in bank.items)
    parts = [f"{count:,} {what}" for count, what in ((weighted, "weighted"), (off, "switched off")) if count]
    return ", ".join([counted(len(bank.items), "item"), *parts])


def scale(linear: LinearScale) -> str:
    """Write out a linear scale."""
    ends = [f"{word} {end:.12g}" for word, end in (("from", linear.lowest), ("to", linear.highest)) if end is not None]
    return " ".join([f"{linear.slope:.12g} × θ + {linear.intercept:.12g}", *ends])


def table(rows: Rows) -> str:
    """Give the ends of a conversion table."""
    (low, lowest), (high, highest) = rows[0], rows[-1]
    return f"Raw {low:g}–{high:g} to {lowest:g}–{highest:g}"


def cuts(found: Cuts, *, named: bool = True) -> str:
    """List cuts after their metric, each with the level that it starts if they are `named`."""
    values = [f"{value:.12g}" for value in found.values]
    starts = [f"{name} {value}" for name, value in zip(found.level_names[1:], values, strict=True)]
    return (
        f"{_METRICS[found.metric]} cuts: {'; '.join(starts)}"
        if named
        else f"{_METRICS[found.metric]} {', '.join(values)}"
    )


def students(found: Students, columns: StudentColumns) -> str:
    """Count students, and say which columns their scores came from."""
    errors = f'SEs from "{columns.se}"' if columns.se and found.se is not None else "no SEs"
    categories = [counted(len(found.subscores), "category score")] if found.subscores else []
    return ", ".join([counted(found.count, "student"), f'scores from "{columns.score}"', errors, *categories])
