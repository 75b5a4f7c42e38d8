"""Access to a simulation's result tables by condition, which is an estimator under a stopping rule."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from engine.analyses.kind import Result
from engine.analyses.simulation.settings import SimulationDetails
from engine.analyses.simulation.view.terms import KNOWN_TRUTH, POST_HOC
from engine.blocks.content import Column, Series, Value
from engine.blocks.phrases import form_text, stop_title
from engine.cat.settings import GridSimulees, Stop
from engine.irt.estimation import ESTIMATORS, Estimator
from engine.irt.scales import Metric
from engine.model.parts import has_table
from engine.model.test import Test


class SimulationTables:
    """A result's tables, with the settings that produced them.

    To show less, assign fewer `estimators`, `stops` or `scales`.
    """

    def __init__(self, test: Test, result: Result[SimulationDetails]) -> None:
        self.test, self.tables, self.details = test, result.tables, result.details
        self.settings = result.details.settings
        self.estimators: Sequence[Estimator] = self.settings.estimators
        self.stops: Sequence[Stop] = self.settings.stops
        # Nobody takes a whole pool, so its raw score would only be mistaken for the adaptive test's.
        has_form = result.details.raw_form is not None or has_table(test, None) or test.cuts.metric == "raw"
        scales = result.tables["conditional"]["scale"].unique().tolist()
        self.scales: Sequence[Metric] = [scale for scale in scales if has_form or scale != "raw"]
        self.on_grid = isinstance(self.settings.simulees, GridSimulees)
        # Release 0.2.0 drew no simulees beside a grid, so its overall figures are averages over the grid.
        self.pooled_over_grid = self.on_grid and result.details.population_simulees is None
        self.post_hoc = bool(result.details.recorded)
        self.terms = POST_HOC if self.post_hoc else KNOWN_TRUTH
        self.levels = test.cuts.level_names_for(len(result.details.cuts))
        self._groups: dict[str, dict[Any, pd.DataFrame]] = {}

    @property
    def conditions(self) -> Iterator[tuple[Estimator, Stop]]:
        """Each pair of an estimator and a stopping rule, grouped by stopping rule."""
        return ((estimator, stop) for stop in self.stops for estimator in self.estimators)

    @property
    def pooled_count(self) -> int:
        """The number of simulees or students that the overall figures describe."""
        return int(self.tables["precision"]["n"].iloc[0])

    @property
    def pooling_note(self) -> str:
        """A sentence on whom the overall figures describe. It is empty unless the study has a grid."""
        if self.pooled_over_grid:
            return "Averages and rates weight every grid point equally, so they do not describe a population."
        if self.on_grid:
            return (
                f"These figures are from {self.pooled_count:,} simulees drawn from the population, not from the grid."
            )
        return ""

    @property
    def raw_note(self) -> str:
        """A sentence on what the raw score means. It is empty unless that is among the scales."""
        form = form_text(self.details.raw_form)
        return f"The raw score is that expected on {form}, not on the items given." if "raw" in self.scales else ""

    def scale_or_theta(self, scale: Metric) -> Metric:
        """Give `scale` if the result has it, and otherwise θ, which every result has."""
        return scale if scale in self.scales else "theta"

    def of(self, table: str, estimator: Estimator, stop: Stop, **equal: str) -> pd.DataFrame:
        """Give one condition's rows of a table, keeping only those whose columns have the `equal` values."""
        if table not in self._groups:
            self._groups[table] = dict(iter(self.tables[table].groupby(["estimator", "stop"], sort=False)))
        rows = self._groups[table].get((estimator, stop.key), self.tables[table].iloc[:0])
        for column, value in equal.items():
            rows = rows[rows[column].to_numpy() == value]
        return rows

    def overall(self, estimator: Estimator, stop: Stop) -> dict[str, Any]:
        """Give one condition's precision figures over all simulees, by column name."""
        return dict(self.of("precision", estimator, stop).iloc[0])

    def series(self, table: str, stop: Stop, x: str, y: str, start: int = 0, **equal: str) -> list[Series]:
        """Make a series of column `y` against column `x` for each estimator, from row `start` on."""
        lines = []
        for estimator in self.estimators:
            # Arrays are narrowed, not the table, which would take longer than a preview's whole simulation.
            rows = self.of(table, estimator, stop)
            kept = np.ones(len(rows), dtype=bool)
            for column, value in equal.items():
                kept &= rows[column].to_numpy() == value
            across, up, error = (rows[name].to_numpy(float)[kept][start:] for name in (x, y, f"{y}_mcse"))
            lines.append(
                Series(estimator, across, up, ESTIMATORS.index(estimator), "line" if len(up) > 1 else "points", error)
            )
        return lines

    def by_condition(
        self, parts: Mapping[str, Column], rows: Sequence[Mapping[str, Any]]
    ) -> tuple[list[Column], list[list[Value]], str]:
        """Give the columns and rows of a table with a row for each condition, and a note on its Monte Carlo errors.

        `rows` holds each condition's figures by name, in the order of `conditions`. `parts` chooses those to show.
        """
        columns = [Column("Stopping rule", "text"), Column("Estimator", "text"), *parts.values()]
        body: list[list[Value]] = [
            [stop_title(stop), estimator, *(row[name] for name in parts)]
            for (estimator, stop), row in zip(self.conditions, rows, strict=True)
        ]
        errors = [rows[0].get(f"{name}_mcse", 0) for name in parts]
        if len(body) == 1 and any(errors):  # there is room for the errors themselves
            return columns, [*body, ["Monte Carlo error", "", *(e if e > 1e-9 else None for e in errors)]], ""
        return columns, body, error_note(parts, pd.DataFrame(rows))


def condition_title(estimator: Estimator, stop: Stop) -> str:
    """Name a condition, such as "EAP, Fixed length"."""
    return f"{estimator}, {stop_title(stop)}"


def error_note(parts: Mapping[str, Column], rows: pd.DataFrame) -> str:
    """Write a note with the largest Monte Carlo error of each column that has any."""
    stated = []
    for name, column in parts.items():
        if (error := rows[f"{name}_mcse"].max() if f"{name}_mcse" in rows else 0) > 1e-9:
            percent = column.kind == "proportion"
            size = np.format_float_positional(error * (100 if percent else 1), 2, fractional=False, trim="-")
            label = f"{column.group} ({column.name})" if column.group else column.name
            stated.append(f"{label} {size}{' points' if percent else ''}")
    return f"Largest Monte Carlo standard errors: {'; '.join(stated)}." if stated else ""
