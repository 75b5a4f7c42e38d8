"""Tables that set several conditions side by side: those of one study, or the main one of each test."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from engine.analyses.simulation.view.rows import SimulationTables, condition_title
from engine.blocks.content import Column, Table, Value
from engine.blocks.phrases import cut_names
from engine.cat.settings import Stop
from engine.cat.simulees import DECILES
from engine.classification.settings import numbered_levels
from engine.irt.estimation import Estimator

Figures = Mapping[str, Any]  # by name. A figure's Monte Carlo error is under its name with "_mcse" after it.
OWN = "Condition"  # the heading over the conditions of one study


class Condition(NamedTuple):
    """One estimator and stopping rule of a result. `name` labels its rows, in a column with this `heading`."""

    heading: str
    name: str
    rows: SimulationTables
    estimator: Estimator
    stop: Stop

    def of(self, table: str, **equal: str) -> pd.DataFrame:
        """Give its rows of a table, keeping only those whose columns have the `equal` values."""
        return self.rows.of(table, self.estimator, self.stop, **equal)


def conditions_of(rows: SimulationTables) -> list[Condition]:
    """List a result's conditions."""
    return [Condition(OWN, condition_title(*each), rows, *each) for each in rows.conditions]


def having(conditions: Iterable[Condition], table: str, column: str = "") -> list[Condition]:
    """Keep the conditions whose result has a table, and a column of it. Results of earlier releases lack some."""
    return [
        each for each in conditions if table in each.rows.tables and (not column or column in each.rows.tables[table])
    ]


class Unit(NamedTuple):
    """The metric of a table's errors. `suffix` follows the name of a figure that is in it."""

    suffix: str
    name: str
    decimals: int | None

    def column(self, name: str, group: str = "") -> Column:
        """Make a column of figures in this metric."""
        return Column(name, decimals=self.decimals, group=group)

    @property
    def heading(self) -> str:
        """The heading over columns in this metric."""
        return "Scale points" if self.suffix else "θ"


def unit_of(conditions: Sequence[Condition]) -> Unit:
    """Choose scale points if every condition has a reporting scale, and otherwise θ."""
    if not all("scale" in each.rows.tables["conditional"]["scale"].to_numpy() for each in conditions):
        return Unit("", "θ units", None)
    overall = [each.of("precision").iloc[0] for each in conditions]
    # Real students' records have no RMSE.
    smallest = min(row["rmse_scale" if pd.notna(row["rmse_scale"]) else "sem_scale"] for row in overall)
    return Unit("_scale", "scale points", 1 if smallest >= 5 else 2)


def level_headings(conditions: Sequence[Condition]) -> list[str]:
    """Name the levels, or number them if the conditions' tests name theirs differently."""
    names = {each.rows.levels for each in conditions}
    return list(names.pop() if len(names) == 1 else numbered_levels(max(map(len, names))))


def cut_headings(conditions: Sequence[Condition]) -> list[str]:
    """Name the cuts between the `level_headings`."""
    return cut_names(level_headings(conditions))


def spread(rows: pd.DataFrame, keys: Iterable[object], column: str) -> dict[str, float]:
    """Turn one column of some rows into figures, with their errors, that are named by the rows' `keys`."""
    figures: dict[str, float] = {}
    for key, value, error in zip(keys, rows[column], rows[f"{column}_mcse"], strict=True):
        figures |= {f"{key}": value, f"{key}_mcse": error}
    return figures


def by_stat(rows: pd.DataFrame, column: str) -> dict[str, float]:
    """Turn one column of rows that have a `stat` and a `key` into figures with names such as "bias all"."""
    return spread(rows, rows["stat"] + " " + rows["key"], column)


def error_columns(unit: Unit, stats: Sequence[str]) -> dict[str, Column]:
    """Make columns for some of the overall bias, mean SEM and RMSE, under the names that `by_stat` gives."""
    names = {"bias": "Bias", "sem": "Mean SEM", "rmse": "RMSE"}
    return {f"{stat}{unit.suffix} all": unit.column(names[stat], unit.heading) for stat in stats}


def decile_columns(unit: Unit, stat: str) -> dict[str, Column]:
    """Make a column for one figure in each decile, under the names that `by_stat` gives."""
    return {f"{stat}{unit.suffix} decile{k}": unit.column(str(k), "Decile") for k in range(1, DECILES + 1)}


def share_columns(
    conditions: Sequence[Condition], stat: str = "expected_share", group: str = "Students placed in"
) -> dict[str, Column]:
    """Make a column for the share of students in each level, under the names that `by_stat` gives."""
    levels = enumerate(level_headings(conditions), 1)
    return {f"{stat} level{k}": Column(name, "proportion", group=group) for k, name in levels}


def one_row_each(
    title: str,
    conditions: Sequence[Condition],
    figures_of: Callable[[Condition], Figures],
    parts: Mapping[str, Column],
    note: str,
) -> Table:
    """Make a table with a row for each condition, and a last row of Monte Carlo errors.

    `parts` chooses the figures to show. One that no condition has is left out.
    """
    figures = [figures_of(each) for each in conditions]
    parts = _filled(parts, figures)
    rows: list[list[Value]] = [[each.name, *map(own.get, parts)] for each, own in zip(conditions, figures, strict=True)]
    if errors := _largest_errors(parts, figures):
        rows.append([_errors_heading(len(figures)), *errors])
    return Table(title, [Column(conditions[0].heading, "text"), *parts.values()], rows, note)


def several_rows_each(
    title: str,
    conditions: Sequence[Condition],
    heading: str,
    rows_of: Callable[[Condition], Iterable[tuple[str, Figures]]],
    parts: Mapping[str, Column],
    note: str,
    marked: Callable[[Figures], Iterable[str]] = lambda _: (),
) -> Table:
    """Make a table with a run of rows for each condition, and a last row of Monte Carlo errors.

    `rows_of` gives each row's name, for the column with this `heading`, and its figures. `marked` names a row's figures
    that are highlighted. A study's only condition is not named.
    """
    found = [(each.name, name, own) for each in conditions for name, own in rows_of(each)]
    figures = [own for _, _, own in found]
    parts, skipped = _filled(parts, figures), int(len(conditions) == 1 and conditions[0].heading == OWN)
    rows: list[list[Value]] = [[first, name, *map(own.get, parts)] for first, name, own in found]
    if errors := _largest_errors(parts, figures):
        rows.append(["All rows", _errors_heading(len(figures)), *errors])
    columns = [Column(conditions[0].heading, "text"), Column(heading, "text"), *parts.values()]
    place = {name: k for k, name in enumerate(parts, 2 - skipped)}
    emphasis = frozenset((row, place[name]) for row, own in enumerate(figures) for name in marked(own))
    return Table(title, columns[skipped:], [row[skipped:] for row in rows], note, emphasis, headed=not skipped)


def _filled(parts: Mapping[str, Column], figures: Sequence[Figures]) -> dict[str, Column]:
    return {name: column for name, column in parts.items() if any(pd.notna(own.get(name)) for own in figures)}


def _largest_errors(parts: Iterable[str], figures: Sequence[Figures]) -> list[Value]:
    """Give each part's largest Monte Carlo error, or None if it has none. The list is empty if no part has any."""
    errors = [[error for own in figures if (error := own.get(f"{name}_mcse", 0)) > 1e-9] for name in parts]
    return [max(each, default=None) for each in errors] if any(errors) else []


def _errors_heading(rows: int) -> str:
    return "Monte Carlo error" if rows == 1 else "Largest Monte Carlo error"
