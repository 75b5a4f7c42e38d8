"""A comparison with last year as the window shows it: exact, with the published tables for copying."""

from engine.analyses.kind import Result
from engine.analyses.topic import about
from engine.analyses.year.sentences import findings
from engine.analyses.year.settings import YearComparison, YearDetails
from engine.analyses.year.view import YearView
from engine.blocks.content import Block, NumberStyle, Paragraph, for_screen
from engine.errors import listed
from engine.model.sources import Sources
from engine.model.test import Test


def on_screen(
    sources: Sources,
    comparison: YearComparison,
    exact: Result[YearDetails],
    published: Result[YearDetails],
    test: Test | None,
) -> list[Block]:
    """Give the findings, the tables across tests, the groups of one `test`, and the list of flags."""
    view, copied = (YearView(sources, comparison, each, NumberStyle()) for each in (exact, published))
    texts = findings(view)
    if alike := [view.name(place) for place in view.places if view.pairs[place].same_students]:
        texts.append(
            f"These have nearly the same students in both projects: {listed(alike)}. Publish the full report of only "
            "one of the two, since subtracting one from the other could give away a student."
        )
    flagged, reported = (sum(change.flagged for change in each.changes.values()) for each in (view, copied))
    if flagged != reported:
        texts.append(f"Flagged figures: {flagged:,} here, and {reported:,} in reports, which go by rounded figures.")
    blocks: list[Block] = [*map(Paragraph, texts), *view.notes()]
    blocks += for_screen(view.across_tests(), copied.across_tests())
    for place in (place for place in view.shown if test and view.pairs[place].test == test.id):
        # The published figures can lack groups, which a higher smallest group now suppresses.
        tables = for_screen(view.by_group(place), own) if (own := copied.by_group(place)) else []
        blocks += [about(view.name(place), table) for table in tables]
    return blocks + (for_screen([view.flags()], [copied.flags()]) if view.flags().rows else [])
