"""The findings and topics of a simulation's result, which the Results tab and the report share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.analyses.simulation.view import (
    blueprint,
    ceiling,
    conditional,
    design,
    levels,
    pool,
    precision,
    sem,
    structure,
    sub_pools,
    true_parameters,
    usage,
)
from engine.analyses.simulation.view.rows import SimulationTables
from engine.analyses.simulation.view.side_by_side import Condition, conditions_of
from engine.blocks.content import SHARE, Block, Column, NumberStyle, Paragraph, Table
from engine.blocks.phrases import sentences, stop_title
from engine.cat.settings import LengthStop, Stop

# With more conditions than this, a report prints only the tables that compare them, not each one's own.
_MOST_DETAILED = 4
_HIGHEST_RATES = 10


class ResultTopic(NamedTuple):
    """One topic of a result. `blocks(True)` gives all of its tables and figures, and `blocks(False)` those to print."""

    title: str
    blocks: Callable[[bool], list[Block]]


class SimulationView(SimulationTables):
    """A simulation's result as text, tables and figures."""

    def topics(self) -> list[ResultTopic]:
        """List in order the topics that this result has."""
        offered = [
            (True, ResultTopic("Summary", self._summary)),
            *(
                (True, ResultTopic(conditional.name_of(self, measure), partial(self._errors, measure)))
                for measure in conditional.MEASURES
            ),
            (True, ResultTopic("Test length", self._lengths)),
            (not self.pooled_over_grid, ResultTopic(f"{precision.quality(self)} by decile and cut", self._by_ability)),
            ("levels" in self.tables, ResultTopic("Classification", self._levels)),
            ("subscores" in self.tables, ResultTopic("Subscores", self._subscores)),
            ("pool" in self.tables, ResultTopic("Pool and students", self._pool)),
            (True, ResultTopic("Exposure", self._exposure)),
            ("blueprint" in self.tables, ResultTopic("Blueprint", self._blueprint)),
            ("segments" in self.tables, ResultTopic("Segments", self._segments)),
            ("field_test" in self.tables, ResultTopic("Field test", self._field_test)),
            ("off_grade" in self.tables, ResultTopic("Off-grade items", self._off_grade)),
            ("second_attempt" in self.tables, ResultTopic("Second attempt", self._second_attempt)),
            ("sub_pools" in self.tables, ResultTopic("Sub-pools", self._sub_pools)),
            ("effects" in self.tables, ResultTopic("True item parameters", self._effects)),
        ]
        return [topic for present, topic in offered if present]

    def topics_by_scale(self) -> list[str]:
        """List the titles of the topics that have a figure and tables for each scale."""
        return [conditional.name_of(self, measure) for measure in conditional.MEASURES]

    def printed(self) -> list[Block]:
        """Give the tables and figures that a printed report shows."""
        return [self.settings_table(), *(block for topic in self.topics() for block in topic.blocks(False))]

    def supplement(self) -> list[Block]:
        """Give what an appendix adds to a report's tables across tests, for a study of one condition."""
        conditions = conditions_of(self)
        by_table = {
            "levels": levels.level_table,
            "blueprint": usage.match_table,
            "segments": structure.segment_table,
            "off_grade": structure.off_grade_table,
            "second_attempt": structure.second_attempt_table,
        }
        return [
            conditional.scale_figure(self, self.scale_or_theta("scale")),
            *self._each(True, *(make for table, make in by_table.items() if table in self.tables)),
            *ceiling.forced_note(self),
            *sub_pools.sub_pools_along_scale(conditions),
            *true_parameters.effects_by_decile(conditions),
        ]

    def further_tables(self, printed: Sequence[Block]) -> list[Block]:
        """Give the tables that are not among those `printed`, for the workbook."""
        titles = {block.title for block in printed if isinstance(block, Table)}
        every = (block for topic in self.topics() for block in topic.blocks(True))
        return [block for block in every if isinstance(block, Table) and block.title not in titles]

    def finding(self, style: NumberStyle) -> str:
        """Write the main finding: each stopping rule's best estimator, and then the blueprint and exposure."""
        return sentences(
            *(self._stop_finding(stop, style) for stop in self.stops),
            self.pooling_note,
            *self.post_hoc_findings(style),
            *self.operational_findings(style),
        )

    def further_findings(self, condition: Condition, style: NumberStyle) -> str:
        """Write the findings on the pool and, under one condition, on the sub-pools and the true parameters."""
        return sentences(
            pool.pool_finding(self, style),
            sub_pools.sub_pool_finding(condition, style),
            true_parameters.effect_finding(condition, style),
        )

    def finding_paragraphs(self, style: NumberStyle) -> list[Block]:
        """Give the main finding, and then any further ones under the most precise condition."""
        best = min(conditions_of(self), key=lambda each: self.overall(each.estimator, each.stop)["rmse"])
        return [Paragraph(text) for text in (self.finding(style), self.further_findings(best, style)) if text]

    def post_hoc_findings(self, style: NumberStyle) -> list[str]:
        """Write sentences on what real students' scores were compared with, and on responses that were simulated."""
        return [precision.reference_note(self), precision.simulated_note(self, style)]

    def operational_findings(self, style: NumberStyle) -> list[str]:
        """Write sentences on the blueprint and on exposure control, where the study has them."""
        found = []
        if "blueprint" in self.tables:
            share = usage.share_on_blueprint(self)
            found.append(
                "Every test meets the blueprint."
                if share == 1
                else f"{SHARE.text(share, style)} of tests meet the blueprint."
            )
            found += blueprint.miss_findings(self, style)
        if self.settings.exposure:
            highest = max(self.of("usage", *condition)["max_rate"].iloc[0] for condition in self.conditions)
            tests = "the grid's tests" if self.pooled_over_grid else "tests"
            forced = ", as the blueprint requires" if "forced" in self.tables and highest == 1 else ""
            found.append(f"The most used item is in {SHARE.text(highest, style)} of {tests}{forced}.")
        return [*found, *ceiling.ceiling_finding(self, style), *structure.findings(self, style)]

    def _stop_finding(self, stop: Stop, style: NumberStyle) -> str:
        figures = {estimator: self.overall(estimator, stop) for estimator in self.estimators}
        best = min(figures, key=lambda estimator: figures[estimator]["rmse"])
        rmse, length = Column("").text(figures[best]["rmse"], style), figures[best]["length"]
        measure = "RMS difference from the full test's θ" if self.post_hoc else "RMSE on θ"
        claim = f"the smallest {measure}, {rmse}," if len(figures) > 1 else f"an {measure} of {rmse},"
        items = (
            f"{length:g} items"
            if isinstance(stop, LengthStop) and np.isclose(length, stop.items)
            else f"{length:.1f} items on average"
        )
        sentence = f"{stop_title(stop)}: {best} has {claim} with {items}"
        if "levels" not in self.tables:
            return f"{sentence}."
        share = SHARE.text(levels.overall_share(self, best, stop), style)
        if self.post_hoc:
            return f"{sentence}, and agrees with the full test on the level of {share} of students."
        return f"{sentence}, and a classification accuracy of {share}, the share placed in their true level."

    def summary_table(self) -> Table:
        """Make the table of length and RMSE under each condition."""
        return precision.summary_table(self)

    def settings_table(self) -> Table:
        """Make the table of the settings that produced the result."""
        return design.settings_table(self)

    def methods(self) -> list[str]:
        """Write the paragraphs on the methods that were used."""
        return design.methods(self)

    def _summary(self, _full: bool) -> list[Block]:
        return [self.summary_table(), *([] if self.pooled_over_grid else [precision.recovery_table(self)])]

    def _errors(self, measure: conditional.Measure, full: bool) -> list[Block]:
        tables = (conditional.error_table(self, measure, stop, scale) for scale in self.scales for stop in self.stops)
        if not full:
            return [conditional.error_figure(self, measure)]
        return [*(conditional.scale_figure(self, scale, measure) for scale in self.scales), *tables]

    def _lengths(self, full: bool) -> list[Block]:
        varying = [stop for stop in self.stops if not isinstance(stop, LengthStop) or self.post_hoc]
        tables = [conditional.length_table(self, stop) for stop in varying]
        return [conditional.length_figure(self), *tables] if full else [*tables]

    def _each(self, full: bool, *makers: Callable[..., Table]) -> list[Block]:
        conditions = list(self.conditions)
        wanted = conditions if full or len(conditions) <= _MOST_DETAILED else []
        return [make(self, *condition) for condition in wanted for make in makers]

    def _first_estimator(self, full: bool, *makers: Callable[..., Table]) -> list[Block]:
        """Make tables that hardly depend on the estimator. A report prints only the first estimator's."""
        conditions = self.conditions if full else ((self.estimators[0], stop) for stop in self.stops)
        return [make(self, *condition) for condition in conditions for make in makers]

    def _segments(self, full: bool) -> list[Block]:
        tasks = [structure.task_table] if "tasks" in self.tables else []
        return self._first_estimator(full, structure.segment_table, *tasks)

    def _field_test(self, full: bool) -> list[Block]:
        return self._first_estimator(full, structure.field_test_table, *([structure.field_item_table] if full else []))

    def _off_grade(self, _full: bool) -> list[Block]:
        return self._each(True, structure.off_grade_table)

    def _second_attempt(self, _full: bool) -> list[Block]:
        return self._each(True, structure.second_attempt_table)

    def _by_ability(self, full: bool) -> list[Block]:
        bias = [] if self.post_hoc else sem.bias_tables(conditions_of(self))
        return [*sem.sem_tables(conditions_of(self)), *bias, *self._each(full, precision.by_ability_table)]

    def _levels(self, full: bool) -> list[Block]:
        return [levels.summary_table(self), *self._each(full, levels.level_table, levels.cut_table)]

    def _subscores(self, full: bool) -> list[Block]:
        together = sem.category_tables(conditions_of(self))
        return [*together, *(self._each(True, precision.subscore_table) if full or not together else ())]

    def _pool(self, _full: bool) -> list[Block]:
        return pool.pool_blocks(conditions_of(self))

    def _sub_pools(self, _full: bool) -> list[Block]:
        return [*sub_pools.sub_pool_blocks(conditions_of(self)), *sub_pools.sub_pools_along_scale(conditions_of(self))]

    def _effects(self, _full: bool) -> list[Block]:
        return [
            *true_parameters.effect_blocks(conditions_of(self)),
            *true_parameters.effects_by_decile(conditions_of(self)),
        ]

    def _exposure(self, full: bool) -> list[Block]:
        blocks = [*ceiling.forced_note(self), usage.summary_table(self)]
        if full or self.settings.exposure or not self.pooled_over_grid:
            rates = partial(usage.rates_table, most=None if full else _HIGHEST_RATES)
            apart: Sequence[Stop | None] = self.stops if full else [None]  # on screen, each rule has its own figure
            blocks += [*(usage.exposure_figure(self, stop) for stop in apart), *self._each(full, rates)]
        return blocks

    def _blueprint(self, full: bool) -> list[Block]:
        if detailed := self._each(full, usage.match_table):
            return detailed
        return [usage.match_table(self, self.estimators[0], stop) for stop in self.stops]
