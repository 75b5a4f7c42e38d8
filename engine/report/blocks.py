"""Tables, figures and text as data. The screen, the clipboard and each file format only render these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal

from engine.irt.models import Floats

Value = str | float | None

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
        """A number that Python has formatted, with this decimal mark. Beside a comma, spaces group the thousands."""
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
        """Decimal places as printed."""
        if self.kind == "count":
            return 0
        if self.kind == "proportion" and style.percent:
            return max(style.decimals - 2, 0)
        return style.decimals if self.decimals is None else self.decimals

    def text(self, value: Value, style: NumberStyle) -> str:
        """A cell as printed. Text passes through in any column; None is blank, and NaN is a dash."""
        if value is None or isinstance(value, str):
            return value or ""
        if not math.isfinite(value):
            return NO_VALUE
        if self.kind in ("text", "exact"):
            return style.marked(f"{value:.10g}")
        percent = self.kind == "proportion" and style.percent
        # Halves go up, as in Excel, which is handed the same numbers.
        number = Decimal(repr(float(value))).scaleb(2 if percent else 0)
        rounded = _EXACT.quantize(number, Decimal(1).scaleb(-self.places(style)))
        return style.marked(format(rounded, "z,f" if self.kind == "count" else "zf")) + ("%" if percent else "")


@dataclass(frozen=True)
class Table:
    """`emphasis` holds the (row, column) of cells to set off, such as a classification table's diagonal."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]
    note: str = ""
    emphasis: frozenset[tuple[int, int]] = frozenset()


@dataclass(frozen=True, eq=False)
class Series:
    """Points shaped (n,), drawn in `LINE_STYLES[style]`. `error` is the Monte Carlo standard error of `y`."""

    name: str
    x: Floats
    y: Floats
    style: int = 0
    kind: Literal["line", "points", "bars"] = "line"
    error: Floats | None = None


@dataclass(frozen=True)
class Panel:
    """One pair of axes. `marks` are labelled vertical lines, such as cuts; `baseline` is a horizontal one."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    marks: Sequence[tuple[float, str]] = ()
    baseline: float | None = None
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Figure:
    """Rows of panels under one legend, which lists each series name once. `description` is the alt text."""

    title: str
    panels: Sequence[Sequence[Panel]]
    description: str
    note: str = ""

    def as_table(self) -> Table:
        """The plotted numbers, a row a point."""
        panels = [panel for row in self.panels for panel in row]
        errors = any(series.error is not None for panel in panels for series in panel.series)
        columns = [Column("Panel", "text"), Column("Series", "text")]
        for labels, generic in (({p.x_label for p in panels}, "Across"), ({p.y_label for p in panels}, "Up")):
            columns.append(Column(labels.pop() if len(labels) == 1 else generic, decimals=4))
        if errors:
            columns.append(Column("Monte Carlo error", decimals=4))
        rows: list[Sequence[Value]] = []
        varied = [axis for axis in ("y_label", "x_label") if len({getattr(p, axis) for p in panels}) > 1]
        for panel in panels:
            name = "; ".join(filter(None, [panel.title, *(getattr(panel, axis) for axis in varied)]))
            for series in panel.series:
                error = [None] * len(series.x) if series.error is None else series.error.tolist()
                for x, y, e in zip(series.x.tolist(), series.y.tolist(), error, strict=True):
                    rows.append((name or panel.y_label, series.name, x, y, e)[: len(columns)])
        return Table(self.title, columns, rows)


@dataclass(frozen=True)
class Paragraph:
    """In print, a `bullet` is an item of a list, a `reference` has a hanging indent, and `small` is fine print."""

    text: str
    kind: Literal["body", "bullet", "reference", "small"] = "body"


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"] = field(default_factory=list)


Block = Paragraph | Table | Figure | Section


@dataclass(frozen=True)
class Report:
    """A whole document, ready for a writer. `logo` is a PNG or JPEG file's content."""

    title: str
    sections: Sequence[Section]
    agency: str = ""
    author: str = ""
    date: str = ""
    logo: bytes | None = None
    paper: Literal["letter", "a4"] = "letter"
    numbers: NumberStyle = field(default_factory=NumberStyle)
    contents: bool = True
