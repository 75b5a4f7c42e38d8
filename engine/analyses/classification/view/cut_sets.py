"""Tables and figures of cuts other than the test's own: a trial as it moves, and named sets side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analyses.classification.cut_track import Track
from engine.analyses.classification.view.groups import group_note, group_values
from engine.analyses.classification.view.indices import AGREEMENT, CUT, CUT_SCORE, ERRORS, ERRORS_OF_ALL, GROUP, Indices
from engine.arrays import Floats
from engine.blocks.content import SHARE, Block, Column, Figure, NumberStyle, Panel, Paragraph, Series, Table, Value
from engine.blocks.phrases import SCALE_NAMES, span_text
from engine.classification.groups import ALL
from engine.classification.ranges import Range, RangeRules
from engine.classification.settings import Cuts

OWN = "The test's cuts"
_OVERALL = [(stat, ALL) for stat in AGREEMENT]


class CutSetResult(NamedTuple):
    """The figures of one set of cuts, called `name`, under the analysis called `analysis`."""

    name: str
    analysis: str
    indices: Indices

    @property
    def cuts(self) -> Cuts:
        """The cuts that the figures are for."""
        return self.indices.test.cuts


def level_shares(indices: Indices) -> list[float]:
    """Give the share of all students in each level."""
    return [indices.value(stat, key) for stat, key in _share_keys(indices)]


def track_figure(track: Track, cuts: Cuts, rules: RangeRules) -> Figure:
    """Draw the population and the SEM along the scale, with the cuts.

    The bars of real students are exact on screen, and smoothed where the figure is copied or saved.
    """
    axis, who = SCALE_NAMES[cuts.metric], "Students' scores" if track.actual else "The population's true scores"
    marks = list(zip(cuts.values, cuts.level_names[1:], strict=True))
    errors = Panel("", axis, "SEM", [Series("Standard error of measurement", track.score, track.se, 1)], marks, 0)
    description = "The distribution of scores and the standard error of measurement, with a line at each cut."

    def figure(share: Floats, unit: str, *notes: str) -> Figure:
        people = Panel("", axis, "Percent", [Series(f"{who} ({unit})", track.bars, 100 * share, 5, "bars")], marks)
        return Figure("Scores, their errors and the cuts", [[people], [errors]], description, " ".join(notes).strip())

    pooled = f"Bars of under {track.pooled} students are averaged with their neighbors." if track.pooled else ""
    beyond = "Scores beyond the ends are not drawn." if track.actual else ""
    exact = figure(track.share, "%", pooled, beyond)
    if not (rules.on and track.students):
        return exact
    if track.smoothed is None:
        reason = "With so few students this figure could give away their results, so it cannot be copied or saved."
        return replace(exact, published=Paragraph(reason))
    note = "To protect students' privacy, bars are rounded, and averaged where there are few students."
    return replace(exact, published=figure(track.smoothed, "%, smoothed", note, beyond))


def trial_tables(trial: Indices, own: Indices | None) -> list[Table]:
    """Make the tables of the trial cuts. `own` holds the figures of the test's cuts, to compare with."""
    cuts, above = trial.test.cuts, _at_or_above(trial)
    rows: list[list[Value]] = [
        [name, cuts.values[k], above[k], *(trial.value(stat, f"cut{k + 1}") for stat in AGREEMENT)]
        for k, name in enumerate(trial.cuts)
    ]
    if len(rows) > 1:
        rows.append(["All cuts", None, None, *group_values(trial, ALL, _OVERALL)])
    emphasis = frozenset({(len(rows) - 1, 3), (len(rows) - 1, 4)})
    if own:
        rows.append([OWN, None, None, *group_values(own, ALL, _OVERALL)])
    columns = [CUT, CUT_SCORE, Column("At or above", "proportion")]
    by_cut = Table("At each cut", [*columns, *AGREEMENT.values()], rows, "", emphasis)

    rates = {stat: column for stat, column in AGREEMENT.items() if stat != "kappa"}
    wanted = [*_share_keys(trial), *((stat, ALL) for stat in rates)]
    rows = [[trial.title(group), *group_values(trial, group, wanted)] for group in trial.groups]
    columns = [GROUP, *_share_columns(trial), *rates.values()]
    title = "In each level, by group" if len(rows) > 1 else "In each level"
    return [by_cut, Table(title, columns, rows, f"{_share_note(trial)} {ERRORS} {group_note(trial)}".strip())]


def comparison(analyses: Sequence[Sequence[CutSetResult]]) -> list[Block]:
    """Compare the test's cuts with its sets, under each analysis. The shares and the figure are by the first analysis.

    Sets that differ in their levels cannot share columns, so each kind has tables of its own.
    """
    first = analyses[0]
    kinds = _kinds(first)
    on_one_scale = [each for each in first if each.cuts.metric == first[0].cuts.metric]
    return [
        *(_shares_table(kind) for kind in kinds),
        _accuracy_table(analyses),
        *([_figure(on_one_scale)] if len(on_one_scale) > 1 else []),
        *(_cut_table(kind) for kind in kinds if len(kind[0].cuts.values) > 1),
        *(_group_table(kind) for kind in kinds if len(kind[0].indices.groups) > 1),
    ]


def summary(outcomes: Sequence[CutSetResult]) -> list[Table]:
    """Make the table for decision makers: the students in each level under each set, and its accuracy."""
    return [*map(_shares_table, _kinds(outcomes)), _accuracy_table([outcomes])]


def _kinds(outcomes: Sequence[CutSetResult]) -> list[list[CutSetResult]]:
    """Sort the sets into lists that have the same levels."""
    levels = dict.fromkeys(each.indices.levels for each in outcomes)
    return [[each for each in outcomes if each.indices.levels == own] for own in levels]


def finding(outcomes: Sequence[CutSetResult], style: NumberStyle) -> str:
    """Say in plain sentences how the sets of cuts differ from the test's own."""

    def span(values: Iterator[tuple[float, CutSetResult]]) -> str:
        return span_text([(SHARE.text(value, style), value, each.name) for value, each in values])

    accuracy = span((each.indices.value("accuracy"), each) for each in outcomes)
    text = f"Across {len(outcomes)} sets of cuts, the expected share placed in their true level is {accuracy}."
    levels = outcomes[0].indices.levels
    if len(alike := [each for each in outcomes if each.indices.levels == levels]) > 1:
        cut = int(np.ptp([_at_or_above(each.indices) for each in alike], axis=0).argmax())
        reaching = span((_at_or_above(each.indices)[cut], each) for each in alike)
        text += f" The share who reach {levels[cut + 1]} is {reaching}."
    return text


def _shares_table(kind: Sequence[CutSetResult]) -> Table:
    first, metrics = kind[0].indices, {each.cuts.metric for each in kind}
    heading = "Cut score" if len(metrics) > 1 else f"Cut: {SCALE_NAMES[kind[0].cuts.metric]}"
    columns = [Column("Set", "text"), *(Column(name, "exact", group=heading) for name in first.cuts)]
    rows: list[list[Value]] = [[each.name, *each.cuts.values, *level_shares(each.indices)] for each in kind]
    if len(metrics) > 1:
        columns.insert(1, Column("Cuts are on", "text"))
        for row, each in zip(rows, kind, strict=True):
            row.insert(1, SCALE_NAMES[each.cuts.metric])
    note = _share_note(first)
    return Table("Sets of cuts and the students in each level", [*columns, *_share_columns(first)], rows, note)


def _accuracy_table(analyses: Sequence[Sequence[CutSetResult]]) -> Table:
    start = int(len(analyses) == 1)
    columns = [Column("Analysis", "text"), Column("Set", "text"), *AGREEMENT.values()]
    rows: list[list[Value]] = [
        [each.analysis, each.name, *group_values(each.indices, ALL, _OVERALL)]
        for outcomes in analyses
        for each in outcomes
    ]
    return Table("Accuracy and consistency of each set", columns[start:], [row[start:] for row in rows], ERRORS_OF_ALL)


def _cut_table(kind: Sequence[CutSetResult]) -> Table:
    columns = [CUT, Column("Set", "text"), Column("At or above", "proportion")]
    rows: list[list[Value]] = [
        [
            cut,
            each.name,
            _at_or_above(each.indices)[k],
            *(each.indices.value(stat, f"cut{k + 1}") for stat in AGREEMENT),
        ]
        for k, cut in enumerate(kind[0].indices.cuts)
        for each in kind
    ]
    return Table("Each set at each cut", [*columns, *AGREEMENT.values()], rows, _by(kind))


def _group_table(kind: Sequence[CutSetResult]) -> Table:
    first = kind[0].indices
    wanted = [*_share_keys(first), ("accuracy", ALL), ("consistency", ALL)]
    rows: list[list[Value]] = [
        [first.title(group), each.name, *group_values(each.indices, group, wanted)]
        for group in first.groups[1:]
        for each in kind
    ]
    columns = [GROUP, Column("Set", "text"), *_share_columns(first)]
    columns += [AGREEMENT["accuracy"], AGREEMENT["consistency"]]
    return Table("Each set by group", columns, rows, f"{_by(kind)} {group_note(first)}".strip())


def _figure(sets: Sequence[CutSetResult]) -> Figure:
    """Draw each set of cuts as steps along the scale. The first is the test's own, and all share its metric."""
    own, every = sets[0].cuts, [cut for each in sets for cut in each.cuts.values]
    margin = (max(every) - min(every)) / 6 or 1

    def steps(each: CutSetResult, style: int) -> Series:
        edges = np.repeat([min(every) - margin, *each.cuts.values, max(every) + margin], 2)[1:-1]
        return Series(each.name, edges, 100 * np.repeat([1, *_at_or_above(each.indices)], 2), style)

    series = [steps(each, k) for k, each in enumerate(sets)]
    marks = list(zip(own.values, own.level_names[1:], strict=True))
    panel = Panel("", SCALE_NAMES[own.metric], "Percent in the level or above", series, marks, y_range=(0, 100))
    description = "For each set of cuts, a line that steps down at each cut to the percent of students at or above it."
    note = "Each line steps down at its set's cuts. Vertical lines are the test's own cuts."
    if any(isinstance(share, Range) for each in sets for share in _at_or_above(each.indices)):
        note += " A figure that the tables give as a range is plotted at the middle of it."
    return Figure("Sets of cuts compared", [[panel]], description, note)


def _share_keys(indices: Indices) -> list[tuple[str, str]]:
    stat = "observed_share" if indices.has("observed_share") else "expected_share"
    return [(stat, f"level{k + 1}") for k in range(len(indices.levels))]


def _share_columns(indices: Indices) -> list[Column]:
    heading = "Students in the level" if indices.has("observed_share") else "Expected in the level"
    return [Column(name, "proportion", group=heading) for name in indices.levels]


def _share_note(indices: Indices) -> str:
    if indices.has("observed_share"):
        return "Levels are those of the students' scores."
    return "Levels are those of the scores expected in the population, with their errors."


def _by(kind: Sequence[CutSetResult]) -> str:
    return f"By the analysis “{kind[0].analysis}”. {_share_note(kind[0].indices)}"


def _at_or_above(indices: Indices) -> list[float]:
    if indices.has("at_or_above"):
        return [indices.value("at_or_above", f"cut{k}") for k in range(1, len(indices.levels))]
    return np.cumsum(level_shares(indices)[::-1])[-2::-1].tolist()
