"""The table and the findings on how well simulated tests match their blueprint."""

import math
from collections.abc import Sequence

import pandas as pd

from engine.analyses.simulation.view.rows import SimulationTables
from engine.blocks.content import SHARE, Column, NumberStyle, Table, Value
from engine.blocks.phrases import joined, sentences

_MOST_NAMED = 8
_AMOUNTS = {
    "mean": Column("Mean", decimals=2, group="In a test"),
    "lowest": Column("Lowest", "exact", group="In a test"),
    "highest": Column("Highest", "exact", group="In a test"),
}


def blueprint_table(tallies: pd.DataFrame, title: str = "Blueprint match") -> Table:
    """Make a table with a row for each line of `Tally.frame()`. Rules that some test breaks are highlighted.

    There are columns for the tests under and over the limits only if some test is. They take the room of the mean.
    """
    sides = {side: heading for side, heading in (("under", "Under"), ("over", "Over")) if _any(tallies, side)}
    amounts = {name: column for name, column in _AMOUNTS.items() if name != "mean" or not sides}
    columns = [
        Column("Rule", "text"),
        Column("Requirement", "text"),
        Column("Met" if sides else "Tests that meet it", "proportion"),
        *(
            column
            for heading in sides.values()
            for column in (Column("Tests", "proportion", group=heading), Column("By", decimals=1, group=heading))
        ),
        *amounts.values(),
    ]
    rows: list[list[Value]] = []
    for line in tallies.to_dict("records"):
        misses: list[Value] = []
        for side in sides:
            misses += [line[side] / line["tests"], line[f"{side}_by"]] if line[side] else [None, None]
        figures = [None if math.isnan(line[name]) else round(line[name], 4) for name in amounts]
        name = line["rule"] if isinstance(line["rule"], str) else ""
        description = line["description"] if line.get("followed", 1) else f"{line['description']} (not followed)"
        rows.append([name, description, line["met"] / line["tests"], *misses, *figures])
    broken = frozenset((row, 2) for row, missed in enumerate(tallies["met"] < tallies["tests"]) if missed)
    note = sentences(
        f"Recounted from the items given in {int(tallies['tests'].max()):,} tests.",
        "Met is the share of tests that meet the rule. By is the mean distance from the limit of those that miss it."
        if sides
        else "",
        f"The last {'two' if sides else 'three'} columns show what the rule limits: items, passages, points, a sum or "
        "a mean. For a rule about each passage or each set, they are taken over those.",
        "Selection takes no notice of a rule that is not followed, so a test meets it only by chance."
        if _unfollowed(tallies)
        else "",
        f"The Monte Carlo error of a share is at most {100 * tallies['share_mcse'].max():.1f} percentage points."
        if _any(tallies, "share_mcse")
        else "",
    )
    return Table(title, columns, rows, note, broken)


def miss_findings(rows: SimulationTables, style: NumberStyle) -> list[str]:
    """Write sentences on the rule that tests miss most and on those that selection cannot follow, if there are any.

    The tests of all conditions are taken together.
    """
    tallies = [rows.of("blueprint", *condition).reset_index(drop=True) for condition in rows.conditions]
    if not any(_any(each, "under") or _any(each, "over") for each in tallies):
        return _unfollowed_finding(tallies[0])
    lines = pd.concat(tallies)
    for side in ("under", "over"):
        lines[f"{side}_by"] = lines[f"{side}_by"].fillna(0) * lines[side]
    lines = lines[(lines["followed"] == 1) & (lines["rule"].fillna("") != "")]
    figures = ["tests", "under", "over", "under_by", "over_by"]
    totals = lines.groupby(["rule", "description"], sort=False)[figures].sum().reset_index()
    found = []
    if (missed := totals["under"] + totals["over"]).any():
        worst = totals.iloc[int((missed / totals["tests"]).to_numpy().argmax())]
        misses = [
            f"{SHARE.text(worst[side] / worst['tests'], style)} of tests are {side} it, by "
            f"{style.marked(format(worst[f'{side}_by'] / worst[side], '.1f'))} on average"
            for side in ("under", "over")
            if worst[side]
        ]
        requirement = worst["description"][0].lower() + worst["description"][1:]
        found.append(f"Rule {worst['rule']} ({requirement}) is missed most: {', and '.join(misses)}.")
        fixed = any(stop.shortest == stop.longest for stop in rows.stops) and not rows.settings.segments
        if rows.settings.weighted and fixed and (rows.tables["exposure"]["unit"] == "passage").any():
            found.append(
                "This selection rule does not look ahead, so whole passages may not add up to a fixed length. A test "
                "whose length can vary may miss the blueprint far less often."
            )
    return found + _unfollowed_finding(tallies[0])


def unfollowed_text(names: Sequence[str]) -> str:
    """Write a sentence that names the rules which selection takes no notice of."""
    shown = [*names[:_MOST_NAMED], *([f"{len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else [])]
    return f"This selection rule does not follow {'rules' if len(names) > 1 else 'rule'} {joined(shown)}."


def _unfollowed_finding(tallies: pd.DataFrame) -> list[str]:
    return [unfollowed_text(names)] if (names := _unfollowed(tallies)) else []


def _unfollowed(tallies: pd.DataFrame) -> list[str]:
    """Name the rules that selection did not follow. Results of earlier versions have none."""
    return list(dict.fromkeys(tallies["rule"][tallies["followed"] == 0])) if "followed" in tallies else []


def _any(tallies: pd.DataFrame, column: str) -> bool:
    """Whether a column has a figure other than 0. Results of earlier versions lack some columns."""
    return column in tallies and bool(tallies[column].any())
