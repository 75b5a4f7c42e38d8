"""Tables of how well an adaptive test classifies or, in a post-hoc study, how often it gives the full test's level."""

import pandas as pd

from engine.analyses.simulation.view.rows import SimulationTables, condition_title, error_note
from engine.blocks.content import Column, Table, Value
from engine.blocks.phrases import cut_names, sentences
from engine.cat.settings import Stop
from engine.classification.ranges import figures_in
from engine.irt.estimation import Estimator

_INDICES = {
    "accuracy": Column("Accuracy", "proportion"),
    "false_positive": Column("False positive", "proportion"),
    "false_negative": Column("False negative", "proportion"),
}
_CONSISTENCY = {"consistency": Column("Consistency", "proportion"), "kappa": Column("Kappa")}
_AGREEMENT = {
    "accuracy": Column("Agreement", "proportion"),
    "false_positive": Column("Placed higher", "proportion"),
    "false_negative": Column("Placed lower", "proportion"),
}


def level_indices(rows: SimulationTables, estimator: Estimator, stop: Stop, key: str = "all") -> dict[str, float]:
    """Give one condition's classification indices by name, over all cuts or for a `key` such as "cut1".

    Their Monte Carlo errors are included, under names that end in "_mcse", except for real students.
    """
    own = rows.of("levels", estimator, stop, key=key)
    errors = {} if rows.post_hoc else dict(zip(own["stat"] + "_mcse", own["value_mcse"], strict=True))
    return {**dict(zip(own["stat"], figures_in(own), strict=True)), **errors}


def overall_share(rows: SimulationTables, estimator: Estimator, stop: Stop) -> float:
    """Give the classification accuracy or, in a post-hoc study, the agreement with the full test."""
    return level_indices(rows, estimator, stop)["accuracy"]


def summary_table(rows: SimulationTables) -> Table:
    """Tabulate the classification indices over all cuts, with a row for each condition."""
    columns, body, errors = rows.by_condition(_parts(rows), [level_indices(rows, *each) for each in rows.conditions])
    if rows.post_hoc:
        note = "Rates are of all students, whose level on the adaptive test is compared with that on the full test."
        return Table("Agreement with the full test's levels", columns, body, note)
    retest = rows.details.retest
    note = sentences(
        rows.pooling_note,
        "A false positive is a simulee placed above the true level. Rates are of all simulees.",
        f"Consistency and kappa come from a second test of {retest:,} simulees." if retest else "",
        errors,
    )
    return Table(
        "Classification accuracy and consistency" if retest else "Classification accuracy", columns, body, note
    )


def cut_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate one condition's classification indices at each cut."""
    parts = _parts(rows)
    figures = [level_indices(rows, estimator, stop, f"cut{k}") for k in range(1, len(rows.levels))]
    body: list[list[Value]] = [
        [name, theta, *(row[stat] for stat in parts)]
        for name, theta, row in zip(cut_names(rows.levels), rows.details.cuts, figures, strict=True)
    ]
    columns = [Column("Cut", "text"), Column("Cut score (θ)"), *parts.values()]
    title = f"{parts['accuracy'].name} at each cut: {condition_title(estimator, stop)}"
    return Table(title, columns, body, sentences(rows.pooling_note, error_note(parts, pd.DataFrame(figures))))


def level_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Cross the true level, or the full test's, with the estimated level, for one condition.

    The totals are read from the result and never summed, because a post-hoc study's cells may be ranges.
    """

    def values(stat: str) -> list[float]:
        return figures_in(rows.of("levels", estimator, stop, stat=stat))

    count, cells = len(rows.levels), values("acc_table")
    body: list[list[Value]] = [
        [name, *cells[k * count : (k + 1) * count], total]
        for k, (name, total) in enumerate(zip(rows.levels, values("true_share"), strict=True))
    ]
    body.append(["Total", *values("expected_share"), 1.0])
    reference = rows.terms.reference.capitalize()
    estimated = "Adaptive-test level" if rows.post_hoc else "Estimated level"
    columns = [
        Column(f"{reference} level", "text"),
        *(Column(name, "proportion", group=estimated) for name in rows.levels),
        Column("Total", "proportion"),
    ]
    note = sentences(rows.pooling_note, f"Each cell is a share of all {rows.terms.person}s.")
    if not rows.post_hoc:
        right = [*values("accuracy_given_true_level"), overall_share(rows, estimator, stop)]
        body = [[*row, share] for row, share in zip(body, right, strict=True)]
        columns.append(Column("Placed right", "proportion"))
        note += " The last column is a share of those truly in the row's level."
        errors = rows.of("levels", estimator, stop).groupby("stat")["value_mcse"].max().add_suffix("_mcse")
        parts = {"acc_table": Column("a cell", "proportion"), "accuracy_given_true_level": columns[-1]}
        note = sentences(note, error_note(parts, errors.to_frame().T))
    title = f"{reference} by {estimated.lower()}: {condition_title(estimator, stop)}"
    return Table(title, columns, body, note, frozenset((k, k + 1) for k in range(count)))


def _parts(rows: SimulationTables) -> dict[str, Column]:
    return _AGREEMENT if rows.post_hoc else {**_INDICES, **(_CONSISTENCY if rows.details.retest else {})}
