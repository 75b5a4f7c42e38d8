"""Figures and tables of error and test length along the scale, after Yi, Wang and Ban (2001)."""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from engine.analyses.simulation.view.rows import SimulationTables, error_note
from engine.blocks.content import Column, Figure, Panel, Table
from engine.blocks.phrases import joined, stop_text, stop_title
from engine.cat.settings import Stop
from engine.irt.scales import Metric

Measure = Literal["bias", "se", "rmse"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
ON_SCALE: dict[Metric, str] = {"theta": "θ", "raw": "raw score", "scale": "scale score"}
_BANDS = "Bands are one Monte Carlo standard error either way."


def axis_name(rows: SimulationTables, scale: Metric) -> str:
    """Name the score that estimates are compared with on a scale, such as "True θ"."""
    return f"{rows.terms.reference.capitalize()} {ON_SCALE[scale]}"


def name_of(rows: SimulationTables, measure: Measure) -> str:
    """Give the heading for a measure of error. A post-hoc study has its own."""
    return {"bias": rows.terms.bias, "se": rows.terms.se, "rmse": rows.terms.rmse}[measure]


def error_figure(rows: SimulationTables, measure: Measure) -> Figure:
    """Plot one measure of error for a printed report, with a panel for each scale and stopping rule."""
    name = name_of(rows, measure)
    title = f"{name} by scale{', stopping rule' if len(rows.stops) > 1 else ''} and estimator"
    return _figure(rows, title, name, [_panels(rows, measure, scale) for scale in rows.scales], rows.raw_note)


def scale_figure(rows: SimulationTables, scale: Metric, measure: Measure | None = None) -> Figure:
    """Plot one measure of error on one scale, with a panel for each stopping rule. By default, plot all three."""
    if measure is None:
        name = "Differences from the full test" if rows.post_hoc else "Bias, SE and RMSE"
        title = f"{name} on {ON_SCALE[scale]}"
    else:
        name = name_of(rows, measure)
        title = f"{name} by {'stopping rule and ' if len(rows.stops) > 1 else ''}estimator, on {ON_SCALE[scale]}"
    panels = [_panels(rows, each, scale) for each in (MEASURES if measure is None else [measure])]
    return _figure(rows, title, name, panels, rows.raw_note if scale == "raw" else "")


def theta_figure(rows: SimulationTables) -> Figure:
    """Plot bias, SE and RMSE together, on θ."""
    return scale_figure(rows, "theta")


def error_table(rows: SimulationTables, measure: Measure, stop: Stop, scale: Metric) -> Table:
    """Tabulate one measure of error and its Monte Carlo error along a scale, for each estimator."""
    parts = {measure: Column(name_of(rows, measure)), f"{measure}_mcse": Column("MCSE")}
    title = f"{name_of(rows, measure)} {'in' if rows.post_hoc else 'of'} {ON_SCALE[scale]}: {stop_title(stop)}"
    return _by_estimator(rows, title, stop, scale, parts, "MCSE is the Monte Carlo standard error.")


def length_figure(rows: SimulationTables) -> Figure:
    """Plot the mean test length against θ, with a panel for each stopping rule."""
    lines = [rows.series("conditional", stop, "theta", "length_mean", scale="theta") for stop in rows.stops]
    panels = [
        Panel(stop_title(stop), rows.terms.theta, "Mean number of items", series, baseline=0)
        for stop, series in zip(rows.stops, lines, strict=True)
    ]
    description = f"The mean number of items against {rows.terms.reference} theta, by stopping rule."
    return Figure("Test length", _arranged([panels]), description)


def length_table(rows: SimulationTables, stop: Stop) -> Table:
    """Tabulate the mean and SD of the test length along θ, for each estimator."""
    parts = {"length_mean": Column("Mean", decimals=1), "length_sd": Column("SD", decimals=1)}
    errors = error_note(parts, pd.concat(rows.of("conditional", estimator, stop) for estimator in rows.estimators))
    title = f"Number of items given: {stop_title(stop)}"
    return _by_estimator(rows, title, stop, "theta", parts, f"{stop_text(stop)}. {errors}".strip())


def _figure(rows: SimulationTables, title: str, measures: str, panels: list[list[Panel]], note: str = "") -> Figure:
    """Put panels into a figure. If there is only one stopping rule, it is named in the title and not on each panel."""
    if len(rows.stops) == 1:
        title += f": {stop_title(rows.stops[0])}"
        panels = [[replace(panel, title="")] for (panel,) in panels]
    against = f"against the {rows.terms.reference} score"
    description = f"{measures} of {joined(rows.estimators)} {against}, under each stopping rule."
    return Figure(title, _arranged(panels), description, f"{_BANDS} {note}".strip())


def _panels(rows: SimulationTables, measure: Measure, scale: Metric) -> list[Panel]:
    """Make a panel for each stopping rule, all with the same vertical range."""
    lines = [rows.series("conditional", stop, "true_score", measure, scale=scale) for stop in rows.stops]
    drawn = [values for panel in lines for series in panel for values in (series.y, *series.band)]
    values = np.concatenate([np.zeros(1), *drawn])
    low, high = np.nanmin(values), np.nanmax(values)
    margin = 0.06 * (high - low) or 1
    shared = (low - margin if measure == "bias" else 0, high + margin)
    return [
        Panel(stop_title(stop), axis_name(rows, scale), name_of(rows, measure), series, baseline=0, y_range=shared)
        for stop, series in zip(rows.stops, lines, strict=True)
    ]


def _arranged(panels: list[list[Panel]]) -> list[list[Panel]]:
    """Swap rows and columns if there is one stopping rule or more than four, so that the figure suits a page."""
    if len(panels[0]) == 1 or len(panels[0]) > 4:
        return [list(column) for column in zip(*panels, strict=True)]
    return panels


def _by_estimator(
    rows: SimulationTables, title: str, stop: Stop, scale: Metric, parts: dict[str, Column], note: str
) -> Table:
    first = rows.of("conditional", rows.estimators[0], stop, scale=scale)
    columns, values = [Column("True θ" if rows.on_grid else "Decile's mean θ", decimals=2)], [first["theta"]]
    if scale != "theta":
        columns.append(Column(axis_name(rows, scale), decimals=1))
        values.append(first["true_score"])
    for estimator in rows.estimators:
        own = rows.of("conditional", estimator, stop, scale=scale)
        columns += [Column(column.name, decimals=column.decimals, group=estimator) for column in parts.values()]
        values += [own[name] for name in parts]
    return Table(title, columns, np.array(values).T.tolist(), note)
