"""Classification results in brief, and across tests. Each view is the first analysis of its test or form."""

from collections.abc import Sequence

from engine.analyses.classification.view.indices import CUT, CUT_SCORE
from engine.analyses.classification.view.result import ClassificationView
from engine.analyses.classification.view.text import SOURCES, published_method
from engine.blocks.content import SHARE, Column, NumberStyle, Table, Value
from engine.blocks.phrases import joined, span_text
from engine.classification.groups import ALL
from engine.errors import counted

_RATES = {
    "accuracy": Column("Correctly", "proportion", group="Placed"),
    "false_positive": Column("Too high", "proportion", group="Placed"),
    "false_negative": Column("Too low", "proportion", group="Placed"),
    "consistency": Column("Same on a retest", "proportion"),
}
_OF_ALL = "Rates are expected shares of all students."


def across_tests(views: Sequence[ClassificationView], style: NumberStyle) -> list[str]:
    """Say in plain sentences how accuracy and consistency range over several tests."""

    def span(figures: Sequence[tuple[float, str]]) -> str:
        return span_text([(SHARE.text(value, style), value, name) for value, name in figures])

    accuracy, consistency = (
        span([(view.value(stat), view.name) for view in views]) for stat in ("accuracy", "consistency")
    )
    at_cuts = [
        (view.value("accuracy", f"cut{k}"), f"{view.name}, {cut} cut")
        for view in views
        for k, cut in enumerate(view.indices.cuts, 1)
    ]
    found = [
        f"Across {counted(len({view.test.id for view in views}), 'test')}, the expected share of students placed in "
        f"their true level (accuracy) is {accuracy}. The share who would be placed in the same level on two "
        f"administrations (consistency) is {consistency}."
    ]
    if pools := [view.test.name for view in views if view.supposes_whole_pool]:
        found[0] += f" For {joined(pools)}, these figures suppose that each student takes every item in the pool."
    if len(at_cuts) > len(views):
        found.append(f"At a single cut, the share placed on the correct side is {span(at_cuts)}.")
    groups = [
        (view.value("accuracy", ALL, group), f"{view.name}, {view.title(group)}")
        for view in views
        for group in view.indices.comparable
    ]
    return [*found, f"Among student groups, accuracy is {span(groups)}."] if groups else found


def tests_table(views: Sequence[ClassificationView]) -> Table:
    """Make the summary's table of rates, with a row for each test."""
    columns = [Column("Test", "text"), *_RATES.values()]
    rows: list[list[Value]] = [[view.test.name, *map(view.value, _RATES)] for view in views]
    groups = [[view.value("accuracy", ALL, group) for group in view.indices.comparable] for view in views]
    if any(groups):
        columns += [Column(name, "proportion", group="Correctly, by group") for name in ("Lowest", "Highest")]
        for row, rates in zip(rows, groups, strict=True):
            row += [min(rates, default=None), max(rates, default=None)]
    return Table("How accurately each test places students", columns, rows, _OF_ALL)


def cuts_table(view: ClassificationView) -> Table:
    """Make the summary's table of rates, with a row for each cut."""
    cuts = enumerate(zip(view.indices.cuts, view.test.cuts.values, strict=True), 1)
    rows: list[list[Value]] = [[name, cut, *(view.value(s, f"cut{k}") for s in _RATES)] for k, (name, cut) in cuts]
    rows.append(["All cuts together", None, *map(view.value, _RATES)])
    columns = [CUT, CUT_SCORE, *_RATES.values()]
    note = f"{_OF_ALL} At a single cut, only the side of that cut on which a student falls counts."
    return Table("How accurately each cut places students", columns, rows, note)


def plain_methods(views: Sequence[ClassificationView]) -> str:
    """Describe the methods in one paragraph, for readers who are not psychometricians."""
    sources = list(dict.fromkeys(SOURCES[published_method(view.analysis, view.result)] for view in views))
    return (
        "Every score has some measurement error. A student's true level is the one that a score without error would "
        "give. The rates here are what a statistical model of that error leads one to expect, following "
        f"the {'methods' if len(sources) > 1 else 'method'} of {joined(sources)}; they do not show which "
        "students are misplaced."
    )
