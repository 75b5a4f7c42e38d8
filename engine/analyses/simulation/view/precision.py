"""Tables of precision over all simulees, by decile, at the cuts and by reporting category."""

from collections.abc import Sequence

import pandas as pd

from engine.analyses.simulation.view.conditional import ON_SCALE
from engine.analyses.simulation.view.rows import SimulationTables, condition_title, error_note
from engine.blocks.content import SHARE, Column, NumberStyle, Table, Value
from engine.blocks.phrases import cut_names, joined, sentences
from engine.cat.outcomes.precision import NEAR_CUT_SDS
from engine.cat.settings import Stop
from engine.irt.estimation import Estimator

_COVERAGE = "Coverage is the share of 95% intervals that hold the true θ."


def reference_note(rows: SimulationTables) -> str:
    """Explain what a post-hoc study compares its scores with. The text is empty for any other study."""
    if not rows.post_hoc:
        return ""
    recorded = rows.tables["precision"].get("recorded")  # results of release 0.2.0 lack it
    count = "" if recorded is None else f", {recorded.iloc[0]:.1f} on average"
    return (
        f"The full test is all of a student's recorded responses{count}. The adaptive test reuses them, so agreement "
        "says nothing of how near either score is to the student's ability."
    )


def simulated_note(rows: SimulationTables, style: NumberStyle) -> str:
    """Say what share of a post-hoc study's responses were simulated, if it simulates missing ones."""
    if not rows.details.recorded or rows.details.recorded.missing == "skip":
        return ""
    if "simulated" not in rows.tables["precision"]:  # a result of release 0.2.0
        return "Responses that the records lack were simulated."
    shares = [rows.overall(*condition)["simulated"] for condition in rows.conditions]
    if not max(shares):
        return "No response had to be simulated."
    share = " to ".join(dict.fromkeys(SHARE.text(extreme(shares), style) for extreme in (min, max)))
    return f"Of the adaptive tests' responses, {share} were not in the records and were simulated."


def summary_table(rows: SimulationTables) -> Table:
    """Tabulate the mean length, the RMSE on each scale and the share on a bound, with a row for each condition."""
    figures = [rows.overall(*condition) for condition in rows.conditions]
    parts = {"length": Column("Mean length", decimals=1)}
    for scale in rows.scales:
        if scale == "theta":
            parts["rmse"] = Column("θ", group=rows.terms.rmse)
        else:
            parts[f"rmse_{scale}"] = Column(ON_SCALE[scale].capitalize(), decimals=2, group=rows.terms.rmse)
    parts["on_bound"] = Column("On a bound", "proportion")
    notes = [rows.pooling_note, reference_note(rows), rows.raw_note]
    if any(row["undecided"] for row in figures):
        parts["undecided"] = Column("Rule not met", "proportion")
        notes.append("A test that has not met its rule ended at its maximum length or ran out of items.")
    if any(row.get("simulated") for row in figures):
        parts["simulated"] = Column("Responses simulated", "proportion")
    columns, body, errors = rows.by_condition(parts, figures)
    drawn_beside = rows.on_grid and not rows.pooled_over_grid
    title = "Summary for the population" if drawn_beside else f"Summary over all {rows.terms.person}s"
    return Table(title, columns, body, sentences(*notes, errors))


def recovery_table(rows: SimulationTables) -> Table:
    """Tabulate how closely the estimates follow the true or full-test θ, with a row for each condition."""
    figures = [rows.overall(*condition) for condition in rows.conditions]
    columns, body, errors = rows.by_condition(_recovery(rows), figures)
    if rows.post_hoc:
        note = "A difference is the adaptive test's θ minus the full test's."
        return Table("Agreement with the full test's θ", columns, body, sentences(note, errors))
    note = "Reliability is the squared correlation with true θ."
    return Table("Recovery of θ", columns, body, sentences(rows.pooling_note, note, _COVERAGE, errors))


def by_ability_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate one condition's precision in each decile of θ and at each cut."""
    figures = rows.of("precision", estimator, stop).iloc[1:]
    names = [
        f"Decile {label}" if part == "decile" else f"{cut_names(rows.levels)[label - 1]} cut"
        for part, label in zip(figures["part"], figures["label"], strict=True)
    ]
    parts = {"theta": Column(f"Mean {rows.terms.reference} θ", decimals=2), **_recovery(rows)}
    notes = [] if rows.post_hoc else ["Reliability here is V / (V + RMSE²), with V the variance of all true θ."]
    notes.append("Correlations within so narrow a range are low by nature.")
    if rows.on_grid:
        notes.append("The deciles are those of simulees drawn from the population.")
    if rows.details.at_each_cut:
        notes.append("A cut's simulees are further ones, exactly at the cut, who enter no other figure.")
    elif len(rows.levels) > 1:
        notes.append(f"A cut's {rows.terms.person}s lie within {NEAR_CUT_SDS:g} SD of it.")
    if figures["theta"].isna().any() and rows.post_hoc:
        notes.append("A row with fewer students than the smallest group has no figures.")
    where = "by decile and at the cuts" if len(rows.levels) > 1 else "by decile"
    title = f"{quality(rows)} {where}: {condition_title(estimator, stop)}"
    return _table(title, f"{rows.terms.person.capitalize()}s", names, figures, parts, sentences(*notes))


def subscore_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate one condition's precision in each reporting category."""
    figures = rows.of("subscores", estimator, stop)
    parts = {"length": Column("Mean items", decimals=1), **_recovery(rows)}
    if rows.pooled_over_grid:
        del parts["correlation"], parts["reliability"]
    if "on_bound" in figures:  # results of release 0.2.0 lack it
        parts["on_bound"] = Column("At a limit", "proportion")
    reference = rows.terms.reference
    notes = [rows.pooling_note, f"Each category is scored from its own items and compared with the same {reference} θ."]
    ends = zip(("lowest", "highest"), rows.details.subscore_limits, strict=True)
    if limits := [f"{name} score (θ = {theta:.2f})" for name, theta in ends if theta is not None]:
        notes.append(f"Both stop at the reporting scale's {joined(limits)}.")
    notes.append("N counts the tests that had any of its items.")
    title = f"Subscore {quality(rows).lower()}: {condition_title(estimator, stop)}"
    return _table(title, rows.settings.subscores or "", figures["category"].tolist(), figures, parts, sentences(*notes))


def quality(rows: SimulationTables) -> str:
    """Give the heading for how close estimates are: "Precision" or, in a post-hoc study, "Agreement"."""
    return "Agreement" if rows.post_hoc else "Precision"


def _recovery(rows: SimulationTables) -> dict[str, Column]:
    """Give the columns on the recovery of θ. A post-hoc study lacks reliability and coverage, which need a true θ."""
    parts = {"bias": Column(rows.terms.bias), "rmse": Column(rows.terms.rmse), "correlation": Column("Correlation")}
    if not rows.post_hoc:
        parts |= {"reliability": Column("Reliability"), "coverage": Column("Coverage", "proportion")}
    return parts


def _table(
    title: str, heading: str, names: Sequence[str], figures: pd.DataFrame, parts: dict[str, Column], note: str
) -> Table:
    values = figures[["n", *parts]].to_numpy(float).tolist()
    body: list[list[Value]] = [[name, *row] for name, row in zip(names, values, strict=True)]
    columns = [Column(heading, "text"), Column("N", "count"), *parts.values()]
    return Table(title, columns, body, f"{note} {error_note(parts, figures)}".strip())
