"""A scenario's result as the window shows it."""

from engine.analyses.scenario.published import published
from engine.analyses.scenario.sentences import finding
from engine.analyses.scenario.settings import Scenario, ScenarioResult
from engine.analyses.scenario.view import ScenarioView
from engine.blocks.content import Block, Paragraph, for_screen
from engine.classification.ranges import RangeRules
from engine.model.sources import Sources


def on_screen(sources: Sources, scenario: Scenario, result: ScenarioResult, rules: RangeRules) -> list[Block]:
    """Give the exact chart and tables, each holding the published one that is copied. The chart comes first."""
    exact, public = (
        ScenarioView(sources, scenario, each) for each in (result, published(result, sources.group_names(), rules))
    )
    left_out: list[Block] = [Paragraph(text) for text in exact.left_out(with_advice=True)]
    if not exact.tests:
        return left_out
    # Text can be selected and copied, so the sentences have the published figures.
    text = [Paragraph(finding(public)), *left_out]

    def blocks(view: ScenarioView) -> list[Block]:
        return [view.chart(), *text, *view.tables(), *view.by_test_and_group()]

    return for_screen(blocks(exact), blocks(public))
