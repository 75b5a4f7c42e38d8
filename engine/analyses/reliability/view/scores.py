"""The tables of a test's total scores: reliability, conditional standard errors and frequencies."""

import math
from collections.abc import Collection, Iterable, Sequence
from itertools import product

import pandas as pd

from engine.analyses.classification.view.group_notes import SUPPRESSED, counting_note, no_rows_note, suppression_note
from engine.analyses.reliability.view.figures import (
    RELIABILITY,
    Figures,
    TableRows,
    score_column,
    score_columns,
)
from engine.blocks.content import Column, Table, Value
from engine.blocks.phrases import SCALE_NAMES, SCORES_IN, cut_names, sentences
from engine.classification.groups import ALL
from engine.classification.ranges import WITHHELD, figures_in
from engine.irt.population import StudentPopulation
from engine.irt.scales import Metric

MARGINAL = Column("Marginal reliability")
MARGINAL_NOTE = (
    "Marginal reliability is the figure that is usually published, from the mean squared standard error. It is too low "
    "where many students have the lowest or highest score, or too high if their standard errors were capped."
)
_TITLE = "Reliability and standard error of measurement"
_STUDENTS = Column("Students", "count")
_PLACES = 2  # in a table across tests, whatever their metrics
_DECILES = range(1, 11)
_AT_DECILES = "Each decile of true ability, from the lowest, is taken at its median."


def _columns(figures: Figures, *, alone: bool) -> dict[str, Column]:
    """Give the columns of the test's own figures by statistic.

    A table that stands `alone` names its metric, and has the published coefficient too. Any other has the same columns
    for every test, so that it can be joined to theirs.
    """
    if not alone:
        moments = {stat: Column(each.name, decimals=_PLACES) for stat, each in score_columns("raw").items()}
        return {"n": _STUDENTS, **moments, "reliability": RELIABILITY}
    details = figures.details
    columns = {"n": _STUDENTS} if figures.has(details.source, ALL, "n", details.metric) else {}
    columns |= {**score_columns(details.metric), "reliability": RELIABILITY}
    return columns | ({"marginal_reliability": MARGINAL} if details.source == "students" else {})


def _note(figures: Figures, *, alone: bool) -> str:
    if alone:
        return sentences(whose_scores(figures), MARGINAL_NOTE if figures.details.source == "students" else "")
    return sentences(f"Means, SDs and SEMs are {SCORES_IN[figures.details.metric]}.", whose_scores(figures))


def _cells(figures: Figures, stats: Iterable[str], group: str = ALL) -> list[Value]:
    source, metric = figures.details.source, figures.details.metric
    return [figures.cell(source, ALL, stat, metric, group) if group in figures.shown else SUPPRESSED for stat in stats]


def reliability_row(figures: Figures) -> Table:
    """Make a test's row of the table across tests that has N, mean, SD, SEM and reliability."""
    columns = _columns(figures, alone=False)
    return Table(_TITLE, list(columns.values()), [_cells(figures, columns)], _note(figures, alone=False))


def metrics_table(figures: Figures) -> Table:
    """Make the table of all students' figures in each metric: the test's own first, and then the form's others."""
    details, columns = figures.details, _columns(figures, alone=True)
    columns |= {stat: Column(columns[stat].name) for stat in score_columns(details.metric)}
    rows: dict[Metric, Sequence[Value]] = {}
    for source, metric in product((details.source, "model"), (details.metric, *SCALE_NAMES)):
        if metric not in rows and figures.has(source, ALL, "mean", metric):
            name = SCALE_NAMES[metric] + (", expected" if source != details.source else "")
            rows[metric] = [name, *(figures.cell(source, ALL, stat, metric) for stat in columns)]
    return Table(_TITLE, [Column("Score", "text"), *columns.values()], [*rows.values()], _note(figures, alone=True))


def groups_table(figures: Figures, *, alone: bool = False, without: Collection[str] = ()) -> Table:
    """Make the table of each group's N, mean, SD, SEM and reliability, to stand `alone` or be joined to others.

    `without` holds the labels of groups that the note names in place of their rows.
    """
    columns, title, note = _columns(figures, alone=alone), figures.title, _note(figures, alone=alone)
    listed_groups = [group for group in figures.groups if title(group) not in without]
    rows: TableRows = [[title(group), *_cells(figures, columns, group)] for group in listed_groups]
    if set(without) & set(map(title, figures.groups)):
        note = sentences(note, no_rows_note(without))
    if set(listed_groups) - set(figures.shown):
        note = sentences(note, suppression_note(figures.test))
    return Table(f"{_TITLE} by group", [Column("Group", "text"), *columns.values()], rows, note)


def whose_scores(figures: Figures) -> str:
    """Say whom the test's figures describe, unless that is simply the students of its file."""
    details, population = figures.details, figures.test.population
    on_form = f" on form “{details.form}”" if details.form and len(figures.test.forms) > 1 and details.on_form else ""
    if normal := details.population:
        truncated = ", truncated to {:g} to {:g}".format(*normal.range) if normal.range else ""
        return (
            f"Figures are those expected{on_form} where ability (θ) is normal, with mean {normal.mean:.4g} and SD "
            f"{normal.sd:.4g}{truncated}."
        )
    if details.source == "model" or not isinstance(population, StudentPopulation):
        return f"Figures are those expected{on_form} from the students' distribution of true ability."
    return counting_note(population.students.missing, weighted=population.students.weight is not None)


def csem_metric(figures: Figures) -> Metric:
    """Give the metric in which a report states the conditional SEMs: the reporting scale, where there is one."""
    metrics: list[Metric] = list(dict.fromkeys(figures.tables["csem"]["metric"].tolist()))
    if "scale" in metrics:
        return "scale"
    return figures.details.metric if figures.details.metric in metrics or not metrics else metrics[0]


def errors_at(figures: Figures, at: str, metric: Metric, column: str = "csem") -> list[float]:
    """List the conditional SEMs, or their true scores, at each "cut" or "decile"."""
    table = figures.tables["csem"]
    rows = zip(table["at"].tolist(), table["metric"].tolist(), table[column].tolist(), strict=True)
    found = [value for place, own, value in rows if (place, own) == (at, metric)]
    return found or ([WITHHELD] * len(_DECILES) if at == "decile" else [])


def cuts_row(figures: Figures) -> Table:
    """Make a test's row of the table across tests that has each cut score and the conditional SEM there."""
    cuts, metric = figures.test.cuts, csem_metric(figures)
    errors = errors_at(figures, "cut", metric)
    true_cuts = [round(each, _PLACES) for each in errors_at(figures, "cut", metric, "score")]
    scores = cuts.values if cuts.metric == metric else true_cuts
    columns: list[Column] = []
    for name in cut_names(cuts.level_names):
        columns += [Column("Cut score", "exact", group=name), Column("CSEM", decimals=_PLACES, group=name)]
    row = [value for pair in zip(scores, errors, strict=True) for value in pair]
    return Table("Conditional standard error of measurement at each cut", columns, [row], _units(metric))


def deciles_row(figures: Figures) -> Table:
    """Make a test's row of the table across tests that has the conditional SEM in each decile."""
    metric = csem_metric(figures)
    columns = [Column(str(k), decimals=_PLACES, group="CSEM in decile") for k in _DECILES]
    title, note = "Conditional standard error of measurement by decile", sentences(_units(metric), _AT_DECILES)
    return Table(title, columns, [errors_at(figures, "decile", metric)], note)


def _units(metric: Metric) -> str:
    return f"Values are {'on the θ scale' if metric == 'theta' else f'in {metric} score points'}."


def csem_table(figures: Figures) -> Table:
    """Make one test's table of true scores and conditional SEMs, in every metric, at each cut and in each decile."""
    metrics: list[Metric] = list(dict.fromkeys(figures.tables["csem"]["metric"].tolist()))
    cuts = [f"{name} cut" for name in cut_names(figures.test.cuts.level_names)]
    columns = [Column("At", "text")]
    numbers: list[Sequence[Value]] = [[*cuts, *(f"Decile {k}" for k in _DECILES)]]
    for metric in reversed(metrics):
        for name, column in (("Score", "score"), ("CSEM", "csem")):
            columns.append(score_column(name, metric, SCALE_NAMES[metric]))
            numbers.append([*errors_at(figures, "cut", metric, column), *errors_at(figures, "decile", metric, column)])
    note = sentences("Scores are true scores, before any rounding.", _AT_DECILES)
    return Table("Conditional standard error of measurement", columns, list(zip(*numbers, strict=True)), note)


def frequency_table(figures: Figures) -> Table | None:
    """Make the score frequency table, if the result has one."""
    if (table := figures.tables.get("frequencies")) is None:
        return None
    actual = figures.details.source == "students" and figures.has("students", ALL, "n", figures.details.metric)
    title = "Score frequencies" if actual else "Raw score frequencies under the model"
    names = {"n": _STUDENTS} if actual else {}
    names |= {"share": Column("Percent", "proportion"), "cumulative": Column("Cumulative percent", "proportion")}
    columns = [Column(SCALE_NAMES[figures.details.metric if actual else "raw"], "text"), *names.values()]
    if table.empty:
        return Table(title, columns, [], "This table is withheld, because it could give away a few students' results.")
    by_stat = {stat: figures_in(table[table["stat"] == stat]) for stat in names}
    ends = table[table["stat"] == "share"]
    cells = [by_stat[stat] or [WITHHELD] * len(ends) for stat in names]
    note = whose_scores(figures)
    if actual:
        note = sentences(f"Scores are joined until each row has {figures.test.smallest_group} students or more.", note)
    return Table(title, columns, list(zip(_score_ranges(ends), *cells, strict=True)), note)


def _score_ranges(rows: pd.DataFrame) -> list[str]:
    """Put each row's scores into words. Where a row ends on the next one's lowest score, it stops short of that."""
    lowest, highest = rows["lowest"].tolist(), rows["highest"].tolist()
    touching = len(lowest) > 1 and highest[0] == lowest[1]
    texts = []
    for low, high in zip(lowest, highest, strict=True):
        if math.isnan(low):
            texts.append("All" if math.isnan(high) else f"Under {high:g}" if touching else f"{high:g} or lower")
        elif math.isnan(high):
            texts.append(f"{low:g} or higher")
        else:
            texts.append(f"{low:g}" if low == high else f"{low:g} to {'under ' if touching else ''}{high:g}")
    return texts
