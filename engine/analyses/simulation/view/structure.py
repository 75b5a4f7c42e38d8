"""The findings, tables and methods for a test's segments, field-test items, off-grade items and second attempt."""

import math
from collections.abc import Sequence

import pandas as pd

from engine.analyses.simulation.view.rows import SimulationTables, condition_title, error_note
from engine.blocks.content import SHARE, Column, NumberStyle, Table, Value
from engine.blocks.phrases import joined, sentences
from engine.cat.settings import AdaptiveDesign, Stop
from engine.cat.structure import SegmentSettings, filter_text
from engine.errors import capitalised, counted
from engine.irt.estimation import Estimator

_SIDES = {"above": "Above grade", "below": "Below grade"}
_FORMULAS = {
    "predictive": "The chance of crossing the cut was found from how far the items to come could move the estimate.",
    "consortium": "The chance of crossing the cut was found as in the Smarter Balanced test delivery system, which "
    "understates it toward the end of a test.",
}


def segment_text(segment: SegmentSettings) -> str:
    """Describe a segment, such as "12 items where Part is Reading, under 4 rules"."""
    what = "One task at random, from the items" if segment.task else counted(segment.items or 0, "item")
    where = f" where {filter_text(segment.where)}" if segment.where else ""
    rules = f", under {counted(sum(rule.on for rule in segment.blueprint.rules), 'rule')}" if segment.blueprint else ""
    return what + where + rules


def structure_text(design: AdaptiveDesign) -> str:
    """Name the parts that a test has, in a few words. The text is empty if it has none."""
    tasks = sum(segment.task for segment in design.segments)
    parts = (
        design.segments and counted(len(design.segments) - tasks, "adaptive segment"),
        tasks and counted(tasks, "task"),
        design.field_test and counted(design.field_test.items, "field-test item"),
        design.off_grade and "off-grade items held back",
    )
    text = joined([part for part in parts if part])
    return capitalised(text)


def setting_lines(design: AdaptiveDesign) -> list[tuple[str, str]]:
    """Give the rows that a test's structure adds to the table of settings."""
    lines = [
        (each.name if each.name == f"Segment {k}" else f"Segment {k}: {each.name}", segment_text(each))
        for k, each in enumerate(design.segments, 1)
    ]
    if field_test := design.field_test:
        window = "in positions {} to {}".format(*field_test.positions)
        lines.append(("Field-test items", f"{field_test.items} where {filter_text(field_test.where)}, {window}"))
    if off_grade := design.off_grade:
        sides = {"Items above the grade": off_grade.above, "Items below the grade": off_grade.below}
        lines += [(name, f"Where {filter_text(where)}") for name, where in sides.items() if where]
        after = counted(off_grade.after, "item") if off_grade.after else "two thirds of the adaptive items"
        trigger = f"After {after}, once the chance of crossing cut {off_grade.cut} is under {off_grade.chance:g}"
        if off_grade.formula == "consortium":
            trigger += ", by Smarter Balanced's formula"
        lines.append(("Off-grade items open", trigger if off_grade.cut else "Never, since the test has no cuts"))
    if design.second_attempt:
        lines.append(("Second attempt", "By every simulee, avoiding the items and passages already seen"))
    return lines


def methods(design: AdaptiveDesign) -> str:
    """Write the sentences on how the parts of a test were given."""
    return sentences(
        "The segments were given in order, and the estimate carried over from each to the next."
        if len(design.segments) > 1
        else "",
        "A task was drawn at random with equal chances, given whole, and scored with the other items. A blueprint for "
        "the whole test counts only the adaptive items."
        if any(segment.task for segment in design.segments)
        else "",
        "Field-test items were drawn at random and put at random places in their window, never inside a passage. They "
        "count toward no score, length or exposure rate."
        if design.field_test
        else "",
        "Off-grade items were held back until a simulee's proficiency was settled. Then those from above the grade "
        "opened to simulees who were surely proficient, and those from below to simulees who were surely not. "
        + _FORMULAS[design.off_grade.formula]
        if design.off_grade
        else "",
        "At a second attempt, simulees had the same ability and no memory of the first. An item or passage was "
        "repeated only where no other would do."
        if design.second_attempt
        else "",
    )


def findings(rows: SimulationTables, style: NumberStyle) -> list[str]:
    """Write a sentence on each of the field test, the off-grade items and the second attempt, where a study has them.

    With several conditions, each figure is given as its range over them.
    """

    def share(values: "pd.Series[float]") -> str:
        return _range([SHARE.text(value, style) for value in (values.min(), values.max())])

    def of(table: str) -> pd.DataFrame:
        return pd.concat([rows.of(table, *condition) for condition in rows.conditions])

    found = []
    if "field_test" in rows.tables:
        items = of("field_test")
        sample = _range([f"{n:,}" for n in (items["n"].min(), items["n"].max())])
        found.append(f"Each field-test item was given to {sample} of the {rows.pooled_count:,} simulees.")
        if items["outside"].any():
            outside = SHARE.text(items["outside"].sum() / items["n"].sum(), style)
            found.append(f"To keep a passage together, {outside} of them were given outside their window.")
    if "off_grade" in rows.tables:
        everyone = of("off_grade").query("level == 0 and pool > 0")
        got = [f"{share(side['given'])} got items from {name} the grade" for name, side in everyone.groupby("side")]
        found.append(
            f"Of all simulees, {joined(got)}."
            if rows.details.cuts and got
            else "No off-grade item was given, since there is no proficiency cut or no such item."
        )
    if "second_attempt" in rows.tables:
        again = of("second_attempt")
        first, second = (
            _range([Column("").text(value, style) for value in (again[name].min(), again[name].max())])
            for name in ("se_first", "se_second")
        )
        seen = f"{share(again['repeated'])} of simulees" if again["repeated"].any() else "nobody"
        found.append(
            f"At a second attempt, {seen} saw an item again, and the mean SE on θ was {second} against {first}."
        )
    return found


def segment_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate one condition's segments: their pools, their lengths and the scores earned."""
    parts = {
        "segment": Column("Segment", "text"),
        "pool": Column("In all", "count", group="Items in its pool"),
        "used": Column("Used", "count", group="Items in its pool"),
        "length_mean": Column("Mean", decimals=1, group="Items in a test"),
        "length_min": Column("Fewest", "count", group="Items in a test"),
        "length_max": Column("Most", "count", group="Items in a test"),
        "points_mean": Column("Possible", decimals=1, group="Points"),
        "score": Column("Earned", "proportion", group="Points"),
    }
    return _table(rows, "Segments", estimator, stop, parts, rows.of("segments", estimator, stop))


def task_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate how many simulees got each task under one condition."""
    parts = {
        "segment": Column("Segment", "text"),
        "task": Column("Task", "text"),
        "items": Column("Items", "count"),
        "points": Column("Points", "count"),
        "n": Column("Simulees", "count"),
        "share": Column("Share", "proportion"),
        "score": Column("Points earned", "proportion"),
    }
    return _table(rows, "Tasks", estimator, stop, parts, rows.of("tasks", estimator, stop))


def field_test_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate the range of the samples that the field-test items get, with those in passages apart."""
    items = rows.of("field_test", estimator, stop)
    kinds = items["passage"].fillna("").astype(bool).map({False: "On their own", True: "In passages"})
    samples = items.groupby(kinds)["n"].agg(["size", "min", "mean", "max"]).iloc[::-1].reset_index(names="kind")
    parts = {
        "kind": Column("Field-test items", "text"),
        "size": Column("Items", "count"),
        "min": Column("Smallest", "count", group="Sample of an item"),
        "mean": Column("Mean", decimals=1, group="Sample of an item"),
        "max": Column("Largest", "count", group="Sample of an item"),
        "share": Column("Mean share of simulees", "proportion"),
    }
    note = f"Samples are out of {rows.pooled_count:,} simulees. For real students, multiply their number by the share."
    samples["share"] = samples["mean"] / rows.pooled_count
    return _table(rows, "Field-test samples", estimator, stop, parts, samples, note)


def field_item_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate the sample of every field-test item under one condition."""
    items = rows.of("field_test", estimator, stop)
    parts = {
        "id": Column("Item", "text"),
        **({"passage": Column("Passage", "text")} if items["passage"].fillna("").any() else {}),
        "n": Column("Simulees", "count"),
        "share": Column("Share", "proportion"),
        "theta_mean": Column("Mean", decimals=2, group="Their true θ"),
        "theta_sd": Column("SD", decimals=2, group="Their true θ"),
        "position_mean": Column("Mean position", decimals=1),
        **({"outside": Column("Outside the window", "count")} if items["outside"].any() else {}),
    }
    return _table(rows, "Sample of each field-test item", estimator, stop, parts, items)


def off_grade_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate who got off-grade items under one condition, by true level."""
    every = rows.of("off_grade", estimator, stop)
    lines, levels = every[every["pool"] > 0], ("All simulees", *rows.levels)
    lines = lines.assign(side=lines["side"].map(_SIDES), level=[levels[level] for level in lines["level"]])
    parts = {
        "side": Column("Items from", "text"),
        "level": Column("True level", "text"),
        "n": Column("Simulees", "count"),
        "opened": Column("Opened to", "proportion"),
        "given": Column("Given to", "proportion"),
        "items_mean": Column("Items each", decimals=1),
        "reversed": Column("Crossed the cut later", "proportion"),
    }
    pools = joined([f"{int(side['pool'].iloc[0]):,} from {name}" for name, side in every.groupby("side")])
    note = (
        f"The pool has {pools} the grade, and none opens before {counted(int(every['after'].iloc[0]), 'item')} have "
        "been given. “Items each” is the mean among those who got any. “Crossed the cut later” is the share of those "
        "to whom items opened whose final score was on the other side of the proficiency cut."
    )
    return _table(rows, "Off-grade items", estimator, stop, parts, lines, note)


def second_attempt_table(rows: SimulationTables, estimator: Estimator, stop: Stop) -> Table:
    """Tabulate the precision of the two attempts under one condition, and what was seen again."""
    (row,) = rows.of("second_attempt", estimator, stop).to_dict("records")
    both = {
        "length": Column("Mean items", decimals=1),
        "se": Column("Mean SE", group="On θ"),
        "rmse": Column("RMSE", group="On θ"),
        **({"accuracy": Column("Accuracy", "proportion")} if "accuracy_first" in row else {}),
    }
    again = {
        "repeated": Column("Simulees", "proportion", group="Seen again"),
        "repeated_mean": Column("Items", decimals=2, group="Seen again"),
        "same_passage_mean": Column("New items of old passages", decimals=2),
    }
    # Each line's heading, and the endings of its columns for both attempts and for what was seen again.
    lines = (
        ("First", "_first", None),
        ("Second", "_second", ""),
        ("Change", "_change", None),
        ("Monte Carlo error", "_change_mcse", "_mcse"),
    )
    body: list[list[Value]] = [
        [title, *(row[name + ending] for name in both), *(None if own is None else row[name + own] for name in again)]
        for title, ending, own in lines
    ]
    note = "“Simulees” is the share who saw any item again. The last two columns are means over all simulees."
    if row["repeated_max"]:
        note += (
            f" The most that anyone saw again is {counted(row['repeated_max'], 'item')}. A simulee answers those as if "
            "they were new, which a real student would not."
        )
    columns = [Column("Attempt", "text"), *both.values(), *again.values()]
    title = f"Second attempt: {condition_title(estimator, stop)}"
    return Table(title, columns, body, sentences(rows.pooling_note, note))


def _table(
    rows: SimulationTables,
    title: str,
    estimator: Estimator,
    stop: Stop,
    parts: dict[str, Column],
    lines: pd.DataFrame,
    note: str = "",
) -> Table:
    """Make a table of the columns of `lines` that `parts` names. A figure that does not apply is left blank."""
    body: list[list[Value]] = [
        [None if isinstance(value, float) and math.isnan(value) else value for value in line]
        for line in lines[list(parts)].astype(object).to_numpy().tolist()
    ]
    notes = sentences(rows.pooling_note, note, error_note(parts, lines))
    return Table(f"{title}: {condition_title(estimator, stop)}", list(parts.values()), body, notes)


def _range(ends: Sequence[str]) -> str:
    return " to ".join(dict.fromkeys(ends))
