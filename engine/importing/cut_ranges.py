"""Tables that give each performance level's range of scores, in place of its cut."""

import re
from collections.abc import Collection

import numpy as np

from engine.importing.layout import key, words
from engine.importing.naming import PART_HEADINGS
from engine.importing.table import FileTable, Texts
from engine.numbers import MISSING
from engine.settings import MAX_MAGNITUDE

LEVEL_HEADINGS = (
    *("level name", "performance level name", "performance level", "achievement level", "proficiency level"),
    *("perf level", "level", "pl"),
)

_NUMBER = r"[-−]?\d+(?:[.,]\d+)?"
RANGE = re.compile(rf"({_NUMBER})\s*(?:[-–—]|to)\s*({_NUMBER})", re.IGNORECASE)
_AT_LEAST = re.compile(rf"(?:≥|>=)\s*({_NUMBER})|({_NUMBER})\s*(?:\+|(?:and|or) (?:above|higher|up))", re.IGNORECASE)
_UNDER = re.compile(rf"(?:<=?|≤|below|under)\s*{_NUMBER}|{_NUMBER}\s*(?:and|or) (?:below|lower)", re.IGNORECASE)
_NO_FLOOR = f"{-MAX_MAGNITUDE:.0f}"  # stands for the start of the lowest level, which is no cut
_LOWER = frozenset({"min", "minimum", "low", "lower", "lowest", "from"})
_UPPER = frozenset({"max", "maximum", "high", "upper", "highest", "to"})
_BOUND_WORD = re.compile(rf"(?i)\b({'|'.join(_LOWER | _UPPER)}|bound|limit|range)\b")
_ONLY_METRIC = re.compile("cut|value|(scaled?|ss|raw|rs|theta|obtainable|possible)*(scores?|points)?")
_LOWEST_LEVEL = re.compile(r"(level|pl)?1$|below|didnot")
_NOT_SCORES = {key(name) for name in (*PART_HEADINGS, *LEVEL_HEADINGS, "year", "school year", "grades", "grade band")}


def lower_bounds(table: FileTable) -> tuple[FileTable, bool]:
    """Rewrite the ranges of a table, in one cell or under Min and Max, as the scores at which they start.

    Also tells whether the table had ranges. It then lists the lowest level too, whose start is no cut.
    """
    scores = [name for name in table.names if key(name) and key(name) not in _NOT_SCORES]
    ranges = {name: found for name in scores if (found := _starts(table.columns[name])) is not None}
    lower, upper = ([name for name in scores if not bound.isdisjoint(words(name))] for bound in (_LOWER, _UPPER))
    plain = [name for name in scores if name not in (*ranges, *lower, *upper)]
    if any("cut" in words(name) or _ONLY_METRIC.fullmatch(key(name)) for name in plain):
        return table, False
    if any(RANGE.fullmatch(text) for name in ranges for text in table.text(name)):
        return _rewritten(table, ranges, ()), True
    level = table.find(*LEVEL_HEADINGS)
    if not level:
        lower, upper = (list(filter(_bounds_a_level, names)) for names in (lower, upper))
    if upper:
        of_every_level = set(map(_bare, upper)) <= set(map(_bare, lower))
    else:
        labels = table.text(level) if level else map(_bare, lower)
        of_every_level = bool(lower) and any(_LOWEST_LEVEL.match(key(label)) for label in labels)
    starts = {name: table.columns[name] for name in lower}
    if of_every_level:
        for name in lower if level else lower[:1]:
            starts[name] = np.where(np.isin(starts[name], list(MISSING)), _NO_FLOOR, starts[name])
    return (_rewritten(table, starts, upper) if lower else table), of_every_level


def _bounds_a_level(heading: str) -> bool:
    """Whether a heading such as "Basic Min" is a level's bound. "Min" is the test's, and "Advanced Low" is a level."""
    return not _ONLY_METRIC.fullmatch(key(_bare(heading))) and {"low", "high"}.isdisjoint(words(heading))


def _rewritten(table: FileTable, starts: dict[str, Texts], dropped: Collection[str]) -> FileTable:
    """Put `starts` in place of the columns that have their names, under bare headings."""
    names = [name for name in table.names if name not in dropped]
    return table.with_columns({_bare(n) if n in starts else n: starts.get(n, table.columns[n]) for n in names})


def _bare(heading: str) -> str:
    """Remove the words of a bound from a heading: "Basic Min" gives "Basic", and "Min" gives "cut"."""
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|_", " ", heading)
    return " ".join(_BOUND_WORD.sub(" ", spaced).split()).strip("()- ") or "cut"


def _starts(column: Texts) -> Texts | None:
    """Give the start of each range in a column, or None unless all of its filled cells are ranges."""
    starts = []
    for text in column.tolist():
        if found := RANGE.fullmatch(text) or _AT_LEAST.fullmatch(text):
            starts.append(found[1] or found[2])
        elif _UNDER.fullmatch(text):
            starts.append(_NO_FLOOR)
        elif text in MISSING:
            starts.append("")
        else:
            return None
    return np.array(starts, dtype=column.dtype) if any(starts) else None
