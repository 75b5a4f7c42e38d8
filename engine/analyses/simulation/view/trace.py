"""The view of one simulee's test, item by item."""

from dataclasses import replace

import numpy as np

from engine.analyses.simulation.view.terms import POST_HOC, Terms
from engine.blocks.content import Block, Column, Figure, Panel, Paragraph, Series, Table, Value
from engine.blocks.phrases import stop_text
from engine.cat.loop import Reason
from engine.cat.settings import LengthStop
from engine.cat.trace import Trace
from engine.errors import counted
from engine.stats.jackknife import Z_95

_ONE_STUDENT = "This is withheld, because it shows one real student's answers and score."


def trace_blocks(trace: Trace, bounds: tuple[float, float], terms: Terms) -> list[Block]:
    """Give a paragraph, a figure and a table of one test. `bounds` are the limits of θ, in the bank's metric.

    The figure and table of a real student's test cannot be copied or saved.
    """
    steps = np.arange(1.0, len(trace.responses) + 1)
    low, high = (np.clip(trace.theta + sign * Z_95 * trace.se, *bounds) for sign in (-1, 1))
    full_marks = trace.responses == trace.items.max_score
    series = [
        Series(f"{trace.interim} estimate", steps, trace.theta),
        *(Series("95% interval", steps, edge, 6) for edge in (low, high)),
        Series(terms.theta, steps, np.full(len(steps), trace.true_theta), 4),
        Series("Item's location: full marks", steps[full_marks], trace.items.location[full_marks], 2, "points"),
        Series("Item's location: less", steps[~full_marks], trace.items.location[~full_marks], 1, "points"),
    ]
    panel = Panel("", "Items given", "Ability (θ)", series)
    figure = Figure(
        f"The test of {terms.person} {trace.simulee:,}", [[panel]], "The estimate and its interval after each item."
    )
    columns = [
        Column("Step", "count"),
        Column("Item", "text"),
        Column("Location", decimals=2),
        Column("Score", "count"),
        Column("Out of", "count"),
        Column("Estimate"),
        Column("SE"),
        *(Column(name, group="95% interval") for name in ("From", "To")),
    ]
    items = trace.items
    values = (steps, items.ids, items.location, trace.responses, items.max_score, trace.theta, trace.se, low, high)
    rows: list[list[Value]] = [list(row) for row in zip(*values, strict=True)]
    _add_structure(trace, columns, rows)
    given = counted(len(steps), "scored item" if trace.field_test else "item")
    summary = (
        f"{terms.theta} is {trace.true_theta:.3f}. The final estimate is {trace.final[0]:.3f}, with an SE of "
        f"{trace.final[1]:.3f}. The test stopped after {given} because {_reason(trace)}."
    )
    if trace.opened:
        side = "above" if trace.opened > 0 else "below"
        summary += f" Items from {side} the grade opened after step {abs(trace.opened)}."
    table = Table("Items and responses", columns, rows, "Intervals are cut off at the bounds.")
    if terms is POST_HOC:
        figure = replace(figure, published=Paragraph(_ONE_STUDENT))
        table = replace(table, published=Table(table.title, columns, [], _ONE_STUDENT))
    return [Paragraph(summary), figure, table]


def _add_structure(trace: Trace, columns: list[Column], rows: list[list[Value]]) -> None:
    """Add to the table, in place, each item's part of the test and a row for each field-test item, which is no step."""
    if not (trace.segments or trace.field_test or trace.off_grade.any()):
        return
    columns.insert(2, Column("Part", "text"))
    for row, segment, off_grade in zip(rows, trace.segments or [""] * len(rows), trace.off_grade, strict=True):
        row.insert(2, ", ".join(filter(None, (segment, "off-grade" if off_grade else ""))))
    for position, id_ in trace.field_test.items():
        rows.insert(position - 1, [None, id_, "Field test, unscored", *[None] * (len(columns) - 3)])


def _reason(trace: Trace) -> str:
    if trace.segments:
        return "that completed its segments"
    if trace.reason == Reason.EXHAUSTED:
        return "no further item could be given"
    if isinstance(trace.stop, LengthStop):
        return "that is its fixed length"
    if trace.reason == Reason.LONGEST:
        return "it reached its maximum length without meeting its rule"
    return f"it met its rule ({stop_text(trace.stop)})"
