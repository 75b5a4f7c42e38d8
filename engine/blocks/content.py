"""Tables, figures and text as data. The screen, the clipboard and each file format only render these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal, TypeGuard

from engine.arrays import Floats
from engine.classification.ranges import Range

Value = str | float | None
Span = tuple[float, float]

# Okabe and Ito's colour-blind-safe colours. Each has its own dashes (on, off ... in line widths), for greyscale.
LINE_STYLES: tuple[tuple[str, tuple[float, ...]], ...] = (
    ("#0072B2", ()),
    ("#D55E00", (5, 2)),
    ("#009E73", (5, 2, 1, 2)),
    ("#CC79A7", (1, 2)),
    ("#E69F00", (9, 3)),
    ("#56B4E9", (4, 2, 1, 2, 1, 2)),
    ("#777777", (2.5, 2.5)),
)
NO_VALUE = "–"
WITHHELD_MARK = "†"
_RANGE_NOTE = "Ranges stand in for exact figures, to protect students' privacy."
_WITHHELD_NOTE = f"{WITHHELD_MARK}\xa0Withheld, because it could give away the results of a few students."
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class NumberStyle:
    """How a report prints its proportions and statistics. `decimals` counts places of a proportion: 3 is 80.8%.

    Documents are in English, with a point. Tables on screen and on the clipboard have the user's `decimal_mark`.
    """

    percent: bool = True
    decimals: int = 3
    decimal_mark: str = "."

    def marked(self, number: str) -> str:
        """Put this decimal mark into a number that Python has formatted. With a comma, spaces group thousands."""
        return number if self.decimal_mark == "." else number.replace(",", "\xa0").replace(".", ",")


@dataclass(frozen=True)
class Column:
    """A table column. Neighbours with the same `group` share a heading above their own.

    A `proportion` is stored from 0 to 1. `decimals` fixes a `number`'s places; without it the NumberStyle decides.
    An `exact` number, such as a cut score, is printed as it was entered.
    """

    name: str
    kind: Literal["text", "count", "number", "proportion", "exact"] = "number"
    decimals: int | None = None
    group: str = ""

    def places(self, style: NumberStyle) -> int:
        """Give the number of decimal places that are printed."""
        if self.kind == "count":
            return 0
        if self.kind == "proportion" and style.percent:
            return max(style.decimals - 2, 0)
        return style.decimals if self.decimals is None else self.decimals

    def text(self, value: Value, style: NumberStyle) -> str:
        """Format a cell for printing. Text is unchanged in any column, None is blank, and NaN is a dash."""
        if value is None or isinstance(value, str):
            return value or ""
        if isinstance(value, Range):
            return self._range_text(value, style)
        if not math.isfinite(value):
            return NO_VALUE
        if self.kind in ("text", "exact"):
            return style.marked(f"{value:.10g}")
        percent = self.kind == "proportion" and style.percent
        # Halves go up, as in Excel, which is handed the same numbers.
        number = Decimal(repr(float(value))).scaleb(2 if percent else 0)
        rounded = _EXACT.quantize(number, Decimal(1).scaleb(-self.places(style)))
        return style.marked(format(rounded, "z,f" if self.kind == "count" else "zf")) + ("%" if percent else "")

    def _range_text(self, value: Range, style: NumberStyle) -> str:
        if value.withheld:
            return WITHHELD_MARK
        column, style = replace(self, decimals=None), style_of(value, style)
        low, high = column.text(value.low, style), column.text(value.high, style)
        if low == high:
            return low
        if value.low == 0:
            return f"≤{high}"
        return f"≥{low}" if value.high == 1 else f"{low.removesuffix('%')}–{high}"


def style_of(value: Value, style: NumberStyle) -> NumberStyle:
    """Give the style for one cell. A figure that was rounded for privacy shows no more places than it has."""
    return replace(style, decimals=min(style.decimals, value.places)) if isinstance(value, Range) else style


def is_number(value: Value) -> TypeGuard[float]:
    """Whether a cell is one finite number, and so can be a number in a spreadsheet."""
    if isinstance(value, Range):
        return value.low == value.high
    return value is not None and not isinstance(value, str) and math.isfinite(value)


SHARE = Column("", "proportion")  # for writing a proportion outside a table


@dataclass(frozen=True)
class Table:
    """A table of values, with a row for each of `rows`.

    `emphasis` holds the (row, column) of cells to highlight, such as a classification table's diagonal. A table on the
    analyst's screen may have exact figures of real students. `published` is then the same table as it may be published,
    which is the one that is copied. In a `headed` table the first column names runs of rows, and Word and PDF print it
    as a heading above each run.
    """

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]
    note: str = ""
    emphasis: frozenset[tuple[int, int]] = frozenset()
    published: "Table | None" = None
    headed: bool = False

    @property
    def full_note(self) -> str:
        """The table's note, followed by the meaning of any ranges and withheld figures among its cells."""
        ranges = [cell for row in self.rows for cell in row if isinstance(cell, Range)]
        notes = [self.note]
        if any(cell.low < cell.high for cell in ranges):
            notes.append(_RANGE_NOTE)
        if any(cell.withheld for cell in ranges):
            notes.append(_WITHHELD_NOTE)
        return " ".join(filter(None, notes))


@dataclass(frozen=True, eq=False)
class Series:
    """A named line, set of points or set of bars, drawn in `LINE_STYLES[style]`.

    `x`, `y` and `error` have shape (n,). `error` is the Monte Carlo standard error of `y`.

    A series of `parts` belongs to a panel with rows, and has the colour `part_colour(style)`. Its `x` are places among
    the rows, and its `y` are lengths as shares of a whole bar. `shares` are the figures to print, which may be ranges.
    """

    name: str
    x: Floats
    y: Floats
    style: int = 0
    kind: Literal["line", "points", "bars", "parts"] = "line"
    error: Floats | None = None
    shares: Sequence[float] = ()

    @property
    def band(self) -> tuple[Floats, Floats]:
        """The lower and upper edges of the error band, one error either side of `y`. Without errors both are `y`."""
        return (self.y, self.y) if self.error is None else (self.y - self.error, self.y + self.error)


@dataclass(frozen=True)
class Panel:
    """One pair of axes and the series drawn on it.

    `marks` are labelled vertical lines, such as cuts, and `baseline` is the height of a horizontal line. An axis with
    no given range is fitted to what is drawn. A panel with named `rows` has a horizontal bar in each, in which the
    series' parts lie end to end. The other panels of its figure must have the same rows.
    """

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    marks: Sequence[tuple[float, str]] = ()
    baseline: float | None = None
    y_range: Span | None = None
    x_range: Span | None = None
    rows: Sequence[str] = ()


@dataclass(frozen=True)
class Figure:
    """A figure: rows of panels under one legend. `description` is its alternative text.

    `published` is as for a table. If the figure cannot be published at all, it is a paragraph that gives the reason.
    """

    title: str
    panels: Sequence[Sequence[Panel]]
    description: str
    note: str = ""
    published: "Figure | Paragraph | None" = None

    @property
    def all_panels(self) -> list[Panel]:
        """The panels in one list, row by row."""
        return [panel for row in self.panels for panel in row]

    @property
    def legend(self) -> list[Series]:
        """One series of each name, in the order in which the names first occur."""
        return list({series.name: series for panel in self.all_panels for series in panel.series}.values())

    def panel_names(self) -> list[str]:
        """Name each of `all_panels` by its title, and by whichever axis labels tell it from the others."""
        panels = self.all_panels
        varied = [axis for axis in ("y_label", "x_label") if len({getattr(panel, axis) for panel in panels}) > 1]
        return [
            "; ".join(filter(None, [panel.title, *(getattr(panel, axis) for axis in varied)])) or panel.y_label
            for panel in panels
        ]

    def as_table(self) -> Table:
        """Give the plotted numbers as a table, with a row for each point."""
        columns, rows = self._parts() if any(panel.rows for panel in self.all_panels) else self._points()
        if isinstance(self.published, Paragraph):
            return Table(self.title, columns, rows, published=Table(self.title, columns, [], self.published.text))
        return Table(self.title, columns, rows, published=self.published.as_table() if self.published else None)

    def _parts(self) -> tuple[list[Column], list[Sequence[Value]]]:
        columns = [*(Column(name, "text") for name in ("Panel", "Series", "Row")), Column("Share", "proportion")]
        return columns, [
            (panel.title, series.name, panel.rows[int(row)], share)
            for panel in self.all_panels
            for series in panel.series
            for row, share in zip(series.x, series.shares, strict=True)
        ]

    def _points(self) -> tuple[list[Column], list[Sequence[Value]]]:
        panels = self.all_panels
        errors = any(series.error is not None for panel in panels for series in panel.series)
        columns = [Column("Panel", "text"), Column("Series", "text")]
        for labels, generic in (({p.x_label for p in panels}, "Across"), ({p.y_label for p in panels}, "Up")):
            columns.append(Column(labels.pop() if len(labels) == 1 else generic, decimals=4))
        if errors:
            columns.append(Column("Monte Carlo error", decimals=4))
        rows: list[Sequence[Value]] = []
        for name, panel in zip(self.panel_names(), panels, strict=True):
            for series in panel.series:
                error = [None] * len(series.x) if series.error is None else series.error.tolist()
                for x, y, e in zip(series.x.tolist(), series.y.tolist(), error, strict=True):
                    rows.append((name, series.name, x, y, e)[: len(columns)])
        return columns, rows


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of plain text.

    In print, a `bullet` is an item of a list, a `reference` has a hanging indent, and `small` is fine print.
    """

    text: str
    kind: Literal["body", "bullet", "reference", "small"] = "body"


@dataclass(frozen=True)
class Section:
    """A heading and the blocks under it. `key` identifies it from one report to the next, whatever its title.

    An `appendix` has its number there, such as "A" or "7.A", as well as in its title.
    """

    title: str
    blocks: Sequence["Block"] = field(default_factory=list)
    key: str = ""
    appendix: str = ""


Block = Paragraph | Table | Figure | Section


def for_screen(exact: Sequence[Block], published: Sequence[Block]) -> list[Block]:
    """Give the `exact` blocks, each holding its counterpart among the `published` ones wherever the two differ."""

    def paired(shown: Block, copied: Block) -> Block:
        if isinstance(shown, Section) and isinstance(copied, Section):
            return replace(shown, blocks=for_screen(shown.blocks, copied.blocks))
        if isinstance(shown, Table) and isinstance(copied, Table) and _differ(shown, copied):
            return replace(shown, published=copied)
        if isinstance(shown, Figure) and isinstance(copied, Paragraph):
            return replace(shown, published=copied)
        if isinstance(shown, Figure) and isinstance(copied, Figure) and _differ(shown.as_table(), copied.as_table()):
            return replace(shown, published=copied)
        return shown

    return [paired(*pair) for pair in zip(exact, published, strict=True)]


def _differ(first: Table, second: Table) -> bool:
    """Compare two tables' cells as text, because NaN equals nothing and a range equals its own middle."""
    return repr(first.rows) != repr(second.rows)


@dataclass(frozen=True)
class Report:
    """A whole document, ready for a writer. `logo` is a PNG or JPEG file's content.

    A `chapter` number opens the numbers of headings, tables and figures. `word_template` is the content of a .docx file
    whose styles a Word report takes.
    """

    title: str
    sections: Sequence[Section]
    agency: str = ""
    author: str = ""
    date: str = ""
    logo: bytes | None = None
    paper: Literal["letter", "a4"] = "letter"
    numbers: NumberStyle = field(default_factory=NumberStyle)
    contents: bool = True
    chapter: int | None = None
    word_template: bytes | None = None
