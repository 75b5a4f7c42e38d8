"""Fitting a table to the page, in the same way for Word and PDF. Lengths are in points.

A table that is too wide takes smaller type if that keeps each row on one line. Otherwise it wraps its text, and then
takes smaller type too. If it is still too wide, it continues in further parts, each of which repeats the columns that
name the rows.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import groupby, pairwise

from engine.blocks.content import Column, NumberStyle, Table
from engine.report.writers.fonts import width
from engine.report.writers.outline import group_spans
from engine.report.writers.page import Paper, Type
from engine.report.writers.text import clean

REGULAR, SMALL = Type(9, 11), Type(8, 10)
PAD_X, PAD_Y = 4, 1.5
END_ROWS = 3  # at each end of a long table, this many rows stay together
RUN_GAP = 3  # above the heading of a run of rows
_SLACK = 1  # programs round widths differently, and a number must never wrap
_SHORT = 0.42  # of a page. Keeping more together would leave too much of the page before it empty
_SHORT_TEXT = 80  # a name this short is kept on one line
_LONG_WORD = 130  # a word longer than this may be broken to make a table fit
_SLASH = re.compile(r"(?<=\w/)(?=\w)")  # the place after a slash between words


@dataclass(frozen=True)
class Part:
    """Those columns of a table that stand side by side on the page, with their cells as printed.

    `emphasis` holds the (row, column) of each cell that is bold and shaded. `headings` are those of runs of rows, by
    the row that each stands above.
    """

    columns: Sequence[Column]
    widths: Sequence[float]
    rows: Sequence[Sequence[str]]
    emphasis: frozenset[tuple[int, int]]
    type: Type
    paper: Paper
    headings: Mapping[int, str]

    @cached_property
    def groups(self) -> list[tuple[str, int, float]]:
        """Each group heading with the number of columns and the width that it spans."""
        groups, start = [], 0
        for group, span in group_spans(self.columns):
            groups.append((group, span, sum(self.widths[start : start + span])))
            start += span
        return groups

    @cached_property
    def header_height(self) -> float:
        """The height of the column headings, with their groups."""
        bold = replace(self.type, bold=True)
        names = _height([column.name for column in self.columns], self.widths, bold)
        if not self.groups:
            return names
        return names + _height([group[0] for group in self.groups], [group[2] for group in self.groups], bold)

    @cached_property
    def row_heights(self) -> list[float]:
        """The height of each row, once its text is wrapped, with any heading above it."""
        heights = [_height(row, self.widths, self.type) for row in self.rows]
        for r, heading in self.headings.items():
            heights[r] += RUN_GAP + _height([heading], [sum(self.widths)], replace(self.type, bold=True))
        return heights

    @cached_property
    def short(self) -> bool:
        """Whether to keep the part on one page."""
        return self.header_height + sum(self.row_heights) <= _SHORT * self.paper.text_height

    @cached_property
    def whole_rows(self) -> bool:
        """Whether every row can be kept on one page."""
        return self.header_height + max(self.row_heights, default=0) <= 0.6 * self.paper.text_height

    @property
    def opening_height(self) -> float:
        """The height of the header and of the first rows, which stay on one page with it."""
        return self.header_height + sum(self.row_heights[:END_ROWS]) if self.whole_rows else 0

    def kept_rows(self, note: bool) -> list[bool]:
        """Say whether each row stays on a page with what follows it. `note` says that a note follows the last row."""
        kept = []
        for start, stop in pairwise(sorted({0, *self.headings, len(self.rows)})):
            # Word cannot repeat the heading of a run that goes on to another page.
            whole = bool(self.headings) and sum(self.row_heights[start:stop]) <= _SHORT * self.paper.text_height
            kept += [whole or r < start + END_ROWS - 1 or r >= stop - END_ROWS for r in range(start, stop - 1)]
            kept.append(False)
        last = len(self.rows) - 1
        return [self.whole_rows and (note if r == last else self.short or keep) for r, keep in enumerate(kept)]


def fit(table: Table, style: NumberStyle, paper: Paper, prepare: Callable[[str], str] = clean) -> list[Part]:
    """Split a table into parts that are no wider than the text. `prepare` is applied to all of its text."""
    if not table.columns:
        return []
    columns = [replace(column, name=prepare(column.name), group=prepare(column.group)) for column in table.columns]
    rows = [[prepare(c.text(value, style)) for c, value in zip(columns, row, strict=True)] for row in table.rows]
    emphasis, headings = table.emphasis, {}
    if table.headed and len(columns) > 1:
        names = [row.pop(0) for row in rows]
        headings = {r: name for r, name in enumerate(names) if name and (r == 0 or name != names[r - 1])}
        columns, emphasis = columns[1:], frozenset((r, c - 1) for r, c in emphasis if c)
    room = paper.text_width
    measured = cache(partial(_measure, columns, rows, emphasis))
    for type_, longest_word, wraps in (
        (REGULAR, room, False),
        (SMALL, room, False),
        (REGULAR, room, True),
        (SMALL, room, True),
        (SMALL, _LONG_WORD, True),
    ):
        least, snug, most = measured(type_.size * paper.stretch, longest_word)
        if sum(least if wraps else snug) <= room:
            break
    parts = []
    for chosen in _split(columns, least, room):
        places = {column: place for place, column in enumerate(chosen)}
        widths = _share([least[c] for c in chosen], [snug[c] for c in chosen], [most[c] for c in chosen], room)
        parts.append(
            Part(
                _broken_at_slashes([columns[c] for c in chosen], widths, type_.size * paper.stretch),
                widths,
                [[row[c] for c in chosen] for row in rows],
                frozenset((r, places[c]) for r, c in emphasis if c in places),
                type_,
                paper,
                headings,
            )
        )
    return parts


def _broken_at_slashes(columns: Sequence[Column], widths: Sequence[float], size: float) -> list[Column]:
    """Break headings such as "Basic/Proficient" after the slash where they are too wide, which Word would not do."""

    def broken(text: str, room: float) -> str:
        return _SLASH.sub("\n", text) if width(text, size, True) > room - 2 * PAD_X - _SLACK / 2 else text

    found = []
    for group, run in groupby(zip(columns, widths, strict=True), lambda pair: pair[0].group):
        members = list(run)
        heading = broken(group, sum(room for _, room in members))
        found += [replace(column, name=broken(column.name, room), group=heading) for column, room in members]
    return found


def _height(cells: Sequence[str], widths: Sequence[float], type_: Type) -> float:
    lines = max(type_.lines(cell, room - 2 * PAD_X) for cell, room in zip(cells, widths, strict=True))
    return lines * type_.line + 2 * PAD_Y


def _measure(
    columns: Sequence[Column],
    rows: Sequence[Sequence[str]],
    emphasis: frozenset[tuple[int, int]],
    size: float,
    longest_word: float,
) -> tuple[list[float], list[float], list[float]]:
    """Give three widths for each column: its least, that at which no cell wraps, and that at which no heading does."""

    def word(text: str, bold: bool) -> float:
        return min(max((width(word, size, bold) for word in text.split()), default=0), longest_word)

    def heading(text: str) -> float:
        # "Below Basic/Basic" is clear only if it breaks at its slash alone.
        sides = _SLASH.split(text)
        unbroken = max(width(side, size, True) for side in sides) if len(sides) > 1 else 0
        return max(word(" ".join(sides), True), unbroken if unbroken <= _SHORT_TEXT else 0)

    edge = 2 * PAD_X + _SLACK
    least, snug, most = [], [], []
    for c, column in enumerate(columns):
        cells = {(row[c], (r, c) in emphasis) for r, row in enumerate(rows)}
        whole = max((width(text, size, bold) for text, bold in cells), default=0)
        words = max(word(text, bold) for text, bold in cells) if whole > _SHORT_TEXT else 0
        least.append(max(min(whole, _SHORT_TEXT), min(whole / 3, _LONG_WORD), words, heading(column.name), size) + edge)
        snug.append(whole + edge)
        most.append(max(least[-1], max(whole, width(column.name, size, True)) + edge))
    start = 0
    for group, span in group_spans(columns):
        for widths, needed in ((least, heading(group)), (most, width(group, size, True))):
            extra = max(needed + edge - sum(widths[start : start + span]), 0) / span
            widths[start : start + span] = [each + extra for each in widths[start : start + span]]
        if group:  # like columns look best at one width
            most[start : start + span] = [max(most[start : start + span])] * span
        start += span
    return least, list(map(max, least, snug)), list(map(max, least, most))


def _split(columns: Sequence[Column], least: Sequence[float], room: float) -> list[list[int]]:
    """List each part's columns. The parts are as few and as even as possible, and keep groups whole where they fit."""
    if sum(least) <= room:
        return [list(range(len(columns)))]
    keys = 1
    while columns[keys].kind == "text" and not columns[keys].group and sum(least[: keys + 1]) <= room / 2:
        keys += 1
    room -= sum(least[:keys])
    units: list[list[int]] = []
    for group, run in groupby(range(keys, len(columns)), lambda c: columns[c].group):
        members = list(run)
        units += [members] if group and sum(least[c] for c in members) <= room else [[c] for c in members]

    def pack(limit: float) -> list[list[int]]:
        parts: list[list[int]] = []
        for unit in units:
            if not parts or sum(least[c] for c in parts[-1] + unit) > limit:
                parts.append([])
            parts[-1] += unit
        return parts

    even = min((pack(room * percent / 100) for percent in range(50, 101, 5)), key=len)
    return [[*range(keys), *part] for part in even]


def _share(least: Sequence[float], snug: Sequence[float], most: Sequence[float], room: float) -> list[float]:
    """Choose the columns' widths. Spare room unwraps cells and then headings, first in the columns that need least."""
    # A table of few columns is not stretched across the page, where the eye would lose its rows.
    total = sum(most) + 60 * len(most)
    total = room if total > 0.8 * room else total  # one that fell just short would look like a mistake
    widths = list(least)
    for wanted in (snug, most):
        for done, (need, c) in enumerate(sorted((want - widths[c], c) for c, want in enumerate(wanted))):
            widths[c] += min(need, (total - sum(widths)) / (len(widths) - done))
    spare = (total - sum(widths)) / len(widths)
    return [each + spare for each in widths]
