"""The chart of the percent in each level on each test, now and under a scenario."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.scenario.moving import CutMover
from engine.analyses.scenario.settings import Levelled, Scenario
from engine.blocks.content import Figure, Panel, Series
from engine.classification.ranges import Range, RangeRules
from engine.errors import listed
from engine.model.sources import Sources

NOW = "Now"
_MOST_NAMES = 3  # in one entry of the legend, or in the note

Shares = Sequence[Sequence[float]]  # of each test's levels


def level_chart(
    names: Sequence[str], tests: Sequence[Levelled], panels: Sequence[tuple[str, Shares]], students: Sequence[int]
) -> Figure:
    """Draw a bar for each test in each of `panels`, which are given as a title and the shares.

    Levels are coloured by their distance from the cut that moves, so that tests with different levels line up at it.
    `students` is each test's number of them, or 0 if its shares are those of a distribution.
    """
    levels = defaultdict[int, dict[str, str]](dict)
    for test in tests:
        for level, name in enumerate(test.levels):
            levels[level - test.main - 1].setdefault(name.casefold(), name)
    legend: dict[int, str] = {}
    for style in sorted(levels):
        own = list(levels[style].values())
        name = " / ".join(own[:_MOST_NAMES]) + (" / …" if len(own) > _MOST_NAMES else "")
        legend[style] = f"{name} (other tests)" if name in legend.values() else name
    drawn = [Panel(title, "", "", _series(tests, shares, legend), rows=names) for title, shares in panels]
    note = "Blue levels are at or above the cut that moves."
    expected = [name for name, count in zip(names, students, strict=True) if not count]
    if expected and any(students):
        note += f" The percents for {listed(expected, _MOST_NAMES)} are expected ones, and not from students' scores."
    if any(isinstance(share, Range) for _, shares in panels for row in shares for share in row):
        note += " To protect students' privacy, percents are right only to within a point, or are ranges."
    description = f"A bar for each test, divided by the percent of students in each level: {', '.join(dict(panels))}."
    return Figure("Percent of students in each level", [drawn], description, note)


def _series(tests: Sequence[Levelled], shares: Shares, legend: dict[int, str]) -> list[Series]:
    parts = defaultdict(list)
    for row, (test, own) in enumerate(zip(tests, shares, strict=True)):
        whole = sum(own)  # the middles of ranges do not add to 1, and a bar that has a withheld share is not drawn
        for level, share in enumerate(own):
            parts[level - test.main - 1].append((row, share / whole, share))
    series = []
    for style, name in legend.items():
        rows, lengths, printed = zip(*parts[style], strict=True)
        series.append(Series(name, np.array(rows, float), np.array(lengths), style, "parts", shares=printed))
    return series


def live_chart(sources: Sources, scenario: Scenario, movers: Sequence[CutMover], rules: RangeRules) -> Figure:
    """Draw a scenario's chart without running it, with the published form that is copied. Raises InputError."""
    names, tests = [sources.test(each.used.test).name for each in movers], [each.used for each in movers]
    before = [each.shares(each.own).tolist() for each in movers]
    after = [each.shares(each.move(scenario.by, scenario.amount).values).tolist() for each in movers]
    students = [each.students for each in movers]
    exact = level_chart(names, tests, [(NOW, before), (scenario.name, after)], students)
    if not rules.on or not any(students):
        return exact

    def in_ranges(shares: Shares) -> Shares:
        return [
            [rules.share(round(share, 12), mover.students) if mover.students else share for share in row]
            for mover, row in zip(movers, shares, strict=True)
        ]

    panels = [(NOW, in_ranges(before)), (scenario.name, in_ranges(after))]
    return replace(exact, published=level_chart(names, tests, panels, students))
