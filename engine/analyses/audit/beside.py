"""A simulation's tables and figures for recorded tests, with the study of the same design beside them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.audit.settings import STUDY_PREFIX, AuditDetails
from engine.analyses.kind import Result
from engine.analyses.simulation.settings import SimulationDetails
from engine.analyses.simulation.view import across, levels, sem, usage
from engine.analyses.simulation.view.blueprint import blueprint_table
from engine.analyses.simulation.view.rows import SimulationTables
from engine.analyses.simulation.view.side_by_side import Condition, unit_of
from engine.blocks.content import Block, Column, Figure, Panel, Series, Table, Value
from engine.blocks.phrases import sentences
from engine.cat.outcomes.precision import NEAR_CUT_SDS
from engine.cat.simulees import DECILES
from engine.classification.ranges import figures_in
from engine.model.test import Test

_RECORDS, _STUDY = "Records", "Cutline's study"
_HIGHEST_RATES = 10
_MOST_RULES = 30  # a longer blueprint lists only the rules that some test misses


class RecordsAndStudy:
    """The records and any study as conditions, which the simulation's views set side by side."""

    def __init__(self, test: Test, tables: Mapping[str, pd.DataFrame], details: AuditDetails) -> None:
        self._test, self._tables, self._details = test, tables, details
        own = {name: table for name, table in tables.items() if not name.startswith(STUDY_PREFIX)}
        study = {name.removeprefix(STUDY_PREFIX): table for name, table in tables.items() if name not in own}
        if "levels" in own:  # so that published ranges print as such
            own["levels"] = own["levels"].assign(value=np.array(figures_in(own["levels"]), object))
        self._conditions = [] if details.too_few else [self._condition(_RECORDS, own, details.records)]
        if details.study:
            self._conditions.append(self._condition(_STUDY, study, details.study))

    def glance(self) -> Table:
        """Tabulate the headline figures."""
        table = across.glance_table(self._conditions)
        without_true = "rmse" not in self._tables["summary"]["stat"].tolist()
        no_bias = "Real students have no true score, so they have no bias, RMSE or reliability." if without_true else ""
        note = sentences(self._study_note, no_bias, table.note)
        return replace(
            table, title=f"The records{' and the study' if self._details.study else ''} at a glance", note=note
        )

    def blueprint(self) -> list[Block]:
        """Tabulate the match to each rule, with the share of the study's tests that meet the same rule."""
        if (tallies := self._tables.get("blueprint")) is None:
            return []
        kept = (tallies["met"] < tallies["tests"]).to_numpy() | (np.arange(len(tallies)) == len(tallies) - 1)
        left_out = int((~kept).sum()) if len(tallies) > _MOST_RULES else 0
        tallies = tallies[kept] if left_out else tallies
        table = blueprint_table(tallies)
        if left_out:
            table = replace(table, note=f"The other {left_out:,} lines are met by every test. {table.note}")
        if (study := self._tables.get(f"{STUDY_PREFIX}blueprint")) is not None:
            shares = dict(zip(zip(study["rule"], study["description"], strict=True), study["share"], strict=True))
            met = [shares.get(rule) for rule in zip(tallies["rule"], tallies["description"], strict=True)]
            columns = [*table.columns[:3], Column("Met in the study", "proportion"), *table.columns[3:]]
            rows = [[*row[:3], share, *row[3:]] for row, share in zip(table.rows, met, strict=True)]
            table = replace(table, columns=columns, rows=rows)
        return [table]

    def exposure(self) -> list[Block]:
        """Tabulate the use of the pool and its most used items, and plot the exposure rates and the mean SEM."""
        return [across.exposure_table(self._conditions), self.rates_table(_HIGHEST_RATES), self._figure()]

    def rates_table(self, most: int | None) -> Table:
        """Tabulate the exposure rates from the highest in the records down, for all items or the first `most`."""
        rates = [each.of("exposure", unit="item").set_index("id")["rate"] for each in self._conditions]
        ordered = rates[0].sort_values(ascending=False, kind="stable").iloc[:most]
        rows: list[list[Value]] = [[id_, *(float(each.get(id_, 0)) for each in rates)] for id_ in ordered.index]
        columns = [Column("Item", "text"), *(Column(each.name, "proportion") for each in self._conditions)]
        return Table("Highest exposure rates" if most else "Exposure rates", columns, rows)

    def precision(self) -> list[Block]:
        """Tabulate the mean SEM overall, at the cuts and by decile, any bias, and the reporting categories."""
        conditions, real = self._conditions, self._details.real
        overall, by_decile = sem.sem_tables(conditions)
        assert isinstance(overall, Table)
        assert isinstance(by_decile, Table)
        at_cuts = (
            f"At a cut, the records are of students whose {'score' if real else 'true ability'} is within "
            f"{NEAR_CUT_SDS:g} SD of it{', if they are enough to publish' if real else ''}."
        )
        note = sentences(at_cuts if self._details.records.cuts else "", sem.MARGINAL_NOTE)
        return [
            replace(overall, note=note),
            replace(by_decile, note=self._decile_note),
            *([] if real else sem.bias_tables(conditions)),
            *sem.category_tables(conditions),
        ]

    def levels(self) -> list[Block]:
        """Tabulate the accuracy of the levels and the percent in each and, given true abilities, cross the two."""
        records = self._conditions[0]
        if "levels" not in records.rows.tables:
            return []
        indices, shares = across.level_tables(self._conditions)
        assert isinstance(indices, Table)
        assert isinstance(shares, Table)
        if self._details.real:
            note = "The records' figures are estimated from the students' scores and SEMs."
            return [
                replace(indices, note=f"{indices.note} {note}"),
                replace(shares, note="In the records, the percent truly in a level is estimated."),
            ]
        crossed = levels.level_table(records.rows, records.estimator, records.stop)
        return [indices, shares, replace(crossed, title="True by estimated level in the records")]

    def _condition(self, name: str, tables: Mapping[str, pd.DataFrame], details: SimulationDetails) -> Condition:
        rows = SimulationTables(self._test, Result(tables, details))
        return Condition("Tests", name, rows, rows.estimators[0], rows.stops[0])

    @property
    def _study_note(self) -> str:
        if not self._details.study:
            return ""
        rows = self._conditions[-1].rows
        return (
            f"The study has {rows.pooled_count:,} simulees from the test's population, scored by {rows.estimators[0]}."
        )

    @property
    def _decile_note(self) -> str:
        if not self._details.real:
            return sem.DECILE_NOTE
        groups = len(self._conditions[0].of("precision", part="decile"))
        parts = "Deciles" if groups == DECILES else f"The students are few, so they make {groups} groups, which"
        return f"{parts} go by the scores in the records, from the lowest. Any study's go by true ability."

    def _figure(self) -> Figure:
        unit, ordered, errors = unit_of(self._conditions), [], []
        for style, each in enumerate(self._conditions):
            (rates,) = usage.exposure_figure(each.rows).all_panels[0].series
            ordered.append(replace(rates, name=each.name, style=style))
            means = each.of("precision", part="decile")[f"sem{unit.suffix}"].to_numpy(float)
            middles = 100 * (np.arange(len(means)) + 0.5) / len(means)
            errors.append(Series(each.name, middles, means, style, "line" if len(means) > 1 else "points"))
        ceiling = self._details.ceiling
        panels = [
            Panel("Exposure", "Items, most used first", "Exposure rate", ordered, baseline=ceiling, y_range=(0, 1)),
            Panel("Precision", "Percentile", f"Mean SEM, in {unit.name}", errors, baseline=0),
        ]
        description = "Exposure rates of the items in order, and the mean SEM in each decile."
        return Figure(
            "Exposure and precision", [panels], description, "The horizontal line is the ceiling." if ceiling else ""
        )
