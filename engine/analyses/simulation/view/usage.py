"""Tables and figures of item exposure, test overlap and the match to the blueprint."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.analyses.simulation.view.blueprint import blueprint_table
from engine.analyses.simulation.view.rows import SimulationTables, condition_title
from engine.blocks.content import Column, Figure, Panel, Series, Table, Value
from engine.blocks.phrases import sentences, stop_title
from engine.cat.settings import ExposureCeiling, Stop
from engine.irt.estimation import ESTIMATORS, Estimator

_EDGES = (0, 0.1, 0.2, 0.3, 0.5, 1)
_MOST_PLOTTED = 300


def summary_table(rows: SimulationTables) -> Table:
    """Tabulate the items by exposure rate, with the highest rate and the test overlap, for each condition."""
    figures = []
    for condition in rows.conditions:
        row = dict(rows.of("usage", *condition).iloc[0])
        rates = rows.of("exposure", *condition, unit="item")["rate"].to_numpy()
        counts = np.bincount(np.searchsorted(_EDGES, rates) - 1, minlength=len(_EDGES) - 1)
        figures.append(
            {**row, "unused": rows.details.items - row["used"], **{f"bin{k}": n for k, n in enumerate(counts)}}
        )
    group = "Items by exposure rate"
    parts = {
        "unused": Column("Unused", "count", group=group),
        **{
            f"bin{k}": Column(f"{low * 100:g}–{high:.0%}", "count", group=group)
            for k, (low, high) in enumerate(pairwise(_EDGES))
        },
        "max_rate": Column("Highest rate", "proportion"),
        "overlap": Column("Overlap", "proportion"),
    }
    columns, body, errors = rows.by_condition(parts, figures)
    note = (
        "An item's exposure rate is the share of tests that had it; each range includes its upper end. "
        "Overlap is the share of one test's items that another test also had."
    )
    return Table("Item exposure", columns, body, sentences(rows.pooling_note, note, errors))


def exposure_figure(rows: SimulationTables, only: Stop | None = None) -> Figure:
    """Plot the exposure rates in order, and the highest rate and the overlap by ability.

    There is a row of three panels for each stopping rule, or for `only` one.
    """
    ceiling = rows.settings.exposure.max_rate if isinstance(rows.settings.exposure, ExposureCeiling) else None
    panels = []
    for stop in [only] if only else rows.stops:
        ordered, name = [], f": {stop_title(stop)}" if len(rows.stops) > 1 and not only else ""
        for estimator in rows.estimators:
            used = np.sort(rows.of("exposure", estimator, stop, unit="item")["rate"].to_numpy())[::-1]
            rates = np.pad(used, (0, rows.details.items - len(used)))
            shown = np.unique(
                np.concatenate([np.linspace(0, end - 1, _MOST_PLOTTED // 2) for end in (len(used), len(rates))]).astype(
                    int
                )
            )
            ordered.append(Series(estimator, shown + 1.0, rates[shown], ESTIMATORS.index(estimator)))
        highest, overlap = (rows.series("usage", stop, "theta", name, start=1) for name in ("max_rate", "overlap"))
        panels.append(
            [
                Panel(
                    f"All items{name}",
                    "Items, most used first",
                    "Exposure rate",
                    ordered,
                    baseline=ceiling,
                    y_range=(0, 1),
                ),
                Panel("Most used item, by ability", rows.terms.theta, "Exposure rate", highest, y_range=(0, 1)),
                Panel("Overlap, by ability", rows.terms.theta, "Overlap", overlap, y_range=(0, 1)),
            ]
        )
    note = f"By ability, {rows.terms.person}s are compared within their own tenth of {rows.terms.reference} θ."
    if ceiling:
        note += " The horizontal line is the ceiling, which applies to all tests together."
    description = "Exposure rates of the items in order, and the highest rate and the test overlap along the scale."
    title = f"Exposure and overlap: {stop_title(only)}" if only else "Exposure and overlap"
    return Figure(title, panels, description, sentences(rows.pooling_note, note))


def rates_table(rows: SimulationTables, estimator: Estimator, stop: Stop, most: int | None = None) -> Table:
    """Tabulate one condition's exposure rates from the highest down, for all that was used or the first `most`."""
    rates = rows.of("exposure", estimator, stop).sort_values("rate", ascending=False, kind="stable").iloc[:most]
    body: list[list[Value]] = rates[["id", "unit", "rate", "rate_mcse"]].to_numpy().tolist()
    columns = [Column("Id", "text"), Column("Kind", "text"), Column("Rate", "proportion"), Column("MCSE", "proportion")]
    title = f"{'Highest exposure rates' if most else 'Exposure rates'}: {condition_title(estimator, stop)}"
    return Table(
        title, columns, body, sentences(rows.pooling_note, "" if most else "Items that are not listed were never used.")
    )


def match_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate how one condition's tests meet each rule of the blueprint."""
    title = f"Blueprint match: {condition_title(estimator, stop)}"
    table = blueprint_table(rows.of("blueprint", estimator, stop), title)
    return replace(table, note=sentences(rows.pooling_note, table.note))


def share_on_blueprint(rows: SimulationTables) -> float:
    """Give the share of tests, under all conditions together, that meet the whole blueprint."""
    whole = [rows.of("blueprint", *condition).iloc[-1] for condition in rows.conditions]
    return sum(line["met"] for line in whole) / sum(line["tests"] for line in whole)
