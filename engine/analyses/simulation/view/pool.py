"""The pool against the students: its table, its figure, and the finding where the two are far apart."""

from collections.abc import Sequence

import numpy as np

from engine.analyses.simulation.view.rows import SimulationTables
from engine.analyses.simulation.view.side_by_side import Condition, Figures, having, several_rows_each
from engine.blocks.content import SHARE, Block, Column, Figure, NumberStyle, Panel, Series
from engine.blocks.phrases import SCALE_NAMES, joined
from engine.cat.outcomes.pool import OUTER_SHARE
from engine.errors import counted

# A gap of more than this many of the students' SDs is a finding. It is a convention, not a test of significance.
FAR_SDS = 0.5
_MOST_NAMED = 4
_PANELS_ACROSS = 3
_MOST_PANELS = 15


def pool_blocks(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate and plot each result's pool against its students. Conditions of one result share their pool."""
    if not (conditions := list({each.rows: each for each in having(conditions, "pool")}.values())):
        return []
    difficulty, beyond = "Difficulty or ability (θ)", "Students beyond the items"
    parts = {
        "items": Column("Items", "count"),
        "difficulty_mean": Column("Mean", decimals=2, group=difficulty),
        "difficulty_sd": Column("SD", decimals=2, group=difficulty),
        "gap": Column("Gap in SDs", decimals=2),
        "students_below": Column("Below", "proportion", group=beyond),
        "students_above": Column("Above", "proportion", group=beyond),
    }
    note = (
        "The gap is the items' mean difficulty minus the students' mean ability, in SDs of the students, and is shaded "
        f"beyond {FAR_SDS:g} either way. Students are beyond the items if {1 - OUTER_SHARE:.0%} of them are harder, or "
        "easier, than their ability. A polytomous item's difficulty is the mean of its steps. These figures are exact."
    )
    table = several_rows_each(
        "The pool against the students",
        conditions,
        "Items or students",
        lambda each: [_students(each.rows), *_rows(each.rows)],
        parts,
        note,
        lambda figures: ["gap"] if abs(figures.get("gap", 0)) > FAR_SDS else [],
    )
    return [table, _figure(conditions)] if len(conditions) <= _MOST_PANELS else [table]


def pool_finding(rows: SimulationTables, style: NumberStyle) -> str:
    """Say where the items are far from the students. The text is empty if they are nowhere so."""
    if "pool" not in rows.tables:
        return ""
    (_, whole), *categories = _rows(rows)
    found = []
    if abs(whole["gap"]) > FAR_SDS:
        side = "below" if whole["gap"] > 0 else "above"
        found.append(
            f"The pool is {_verdict(whole)} for these students: its mean difficulty is {_gap(whole)} their "
            f"mean, and {SHARE.text(whole[f'students_{side}'], style)} of them are {side} nearly all of its items."
        )
    far = sorted((each for each in categories if abs(each[1]["gap"]) > FAR_SDS), key=lambda e: -abs(e[1]["gap"]))
    if found and len(far) == len(categories) > 1 and all(figures["gap"] * whole["gap"] > 0 for _, figures in far):
        found.append(f"It is {_verdict(whole)} in every {rows.settings.subscores}.")
    elif far:
        named = [f"“{name}” ({_gap(figures)})" for name, figures in far[:_MOST_NAMED]]
        named += [counted(len(far) - _MOST_NAMED, "other")] if len(far) > _MOST_NAMED else []
        found.append(f"By {rows.settings.subscores}, the items are far from the students' mean in {joined(named)}.")
    return " ".join(found)


def overall_pool_finding(conditions: Sequence[Condition]) -> str:
    """Say in how many tests the items are far from the students, and where most of all."""
    conditions = having(conditions, "pool")
    gaps = [(figures, name, each.name) for each in conditions for name, figures in _rows(each.rows)]
    if not (far := [each for each in gaps if abs(each[0]["gap"]) > FAR_SDS]):
        return f"Every pool suits its students, to within {FAR_SDS:g} SD." if conditions else ""
    figures, category, test = max(far, key=lambda each: abs(each[0]["gap"]))
    tests = list(dict.fromkeys(name for _, _, name in far))
    where = joined(tests) if len(tests) <= _MOST_NAMED else f"{len(tests)} of the {len(conditions)} pools"
    where = "every pool" if len(tests) == len(conditions) > 1 else where
    widest = f"the category “{category}” in {test}" if figures["category"] else f"the whole pool of {test}"
    return (
        f"The items are far from the students, overall or in some category, in {where}. The gap is widest for "
        f"{widest}, which is {_verdict(figures)} for them: its mean difficulty is {_gap(figures)} the students' mean."
    )


def _rows(rows: SimulationTables) -> list[tuple[str, Figures]]:
    """Name the rows of the table `pool`, of which the first is the whole pool."""
    return [(row["category"] or "Whole pool", dict(row)) for _, row in rows.tables["pool"].iterrows()]


def _students(rows: SimulationTables) -> tuple[str, Figures]:
    whole = rows.tables["pool"].iloc[0]
    return "Students", {"difficulty_mean": whole["students_mean"], "difficulty_sd": whole["students_sd"]}


def _verdict(figures: Figures) -> str:
    return "hard" if figures["gap"] > 0 else "easy"


def _gap(figures: Figures) -> str:
    return f"{abs(figures['gap']):.2f} SD {'above' if figures['gap'] > 0 else 'below'}"


def _figure(conditions: Sequence[Condition]) -> Figure:
    panels = []
    for each in conditions:
        theta, items, students = (
            each.rows.tables["pool_bins"][name].to_numpy(float) for name in ("theta", "items", "students")
        )
        series = [Series("Items", theta, 100 * items, kind="bars"), Series("Students", theta, 100 * students, 1)]
        cuts = [(cut, "") for cut in each.rows.details.cuts if np.isfinite(cut)]
        panels.append(Panel(each.name if len(conditions) > 1 else "", SCALE_NAMES["theta"], "Percent", series, cuts, 0))
    across = 2 if len(panels) == 4 else _PANELS_ACROSS
    return Figure(
        "Item difficulty and student ability",
        [panels[start : start + across] for start in range(0, len(panels), across)],
        "The distribution of the items' difficulties, under that of the students' abilities.",
        "Vertical lines are the cuts. The end bars hold all that lies beyond them."
        if any(p.marks for p in panels)
        else "",
    )
