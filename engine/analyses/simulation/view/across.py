"""A simulation report's tables across tests: everything at a glance, the levels, the blueprint and exposure."""

from collections.abc import Sequence

from engine.analyses.simulation.view import design
from engine.analyses.simulation.view.levels import level_indices
from engine.analyses.simulation.view.side_by_side import (
    Condition,
    Figures,
    by_stat,
    cut_headings,
    having,
    one_row_each,
    several_rows_each,
    share_columns,
    spread,
    unit_of,
)
from engine.assembly.recount import FOLLOWED_RULES, WHOLE_BLUEPRINT
from engine.blocks.content import Block, Column, NumberStyle, Paragraph, Table, Value
from engine.blocks.phrases import joined, sentences, span_text
from engine.cat.contrasts import on_blueprint
from engine.cat.settings import ExposureCeiling

_MOST_RULES = 5
_EXTRA_ITEMS = {"field_test": "field-test", "off_grade": "off-grade"}
_OFTEN = 0.2
_ALL_TESTS = "All tests"


def glance_table(conditions: Sequence[Condition]) -> Table:
    """Tabulate each condition's length, bias, precision, reliability, accuracy, blueprint match and exposure."""
    unit = unit_of(conditions)
    parts = {
        "length": Column("Mean items", decimals=1),
        f"bias{unit.suffix}": unit.column("Bias", unit.heading),
        f"sem{unit.suffix}": unit.column("Mean SEM", unit.heading),
        f"rmse{unit.suffix}": unit.column("RMSE", unit.heading),
        f"reliability{unit.suffix}": Column("Reliability"),
        "accuracy": Column("In true level", "proportion"),
        "on_blueprint": Column("On blueprint", "proportion"),
        "max_rate": Column("Highest exposure", "proportion"),
    }
    note = sentences(
        "Bias is the mean of the score minus the true score, and RMSE is the root mean square of that difference. The "
        "SEM is the standard error that is reported with a score. Reliability is the squared correlation of scores "
        "with true scores.",
        "A test is on blueprint if it meets every rule." if having(conditions, "blueprint") else "",
        "Highest exposure is the share of tests that had the most used item.",
        "Where a study has other true parameters, these figures are under them."
        if having(conditions, "effects")
        else "",
    )
    return one_row_each("The adaptive tests at a glance", conditions, _headline, parts, note)


def precision_finding(conditions: Sequence[Condition], style: NumberStyle) -> str:
    """Write a sentence on the mean SEM, the reliability and the bias, with their ranges over several conditions."""
    unit = unit_of(conditions)

    def span(stat: str, column: Column) -> str:
        values = [(_headline(each)[f"{stat}{unit.suffix}"], each.name) for each in conditions]
        return span_text([(column.text(value, style), value, name) for value, name in values])

    sem, bias = (span(stat, unit.column("")) for stat in ("sem", "bias"))
    reliability = span("reliability", Column(""))
    return f"In {unit.name}, the mean SEM was {sem}, and the bias was {bias}. Reliability was {reliability}."


def level_tables(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate the accuracy and consistency of the levels, and the percent truly in and placed in each."""
    if not (conditions := having(conditions, "levels")):
        return []

    def figures(each: Condition) -> Figures:
        return by_stat(each.of("levels"), "value")

    cuts = list(enumerate(cut_headings(conditions), 1))
    indices = {
        f"{stat} all": Column(stat.capitalize(), "proportion", group="All levels")
        for stat in ("accuracy", "consistency")
    }
    if len(cuts) > 1:
        indices |= {f"accuracy cut{k}": Column(name, "proportion", group="Accuracy at the cut") for k, name in cuts}
    shares = share_columns(conditions, "true_share", "Truly in") | share_columns(conditions, group="Placed in")
    note = (
        "Accuracy is the share of students who are placed in their true level, or on their true side of a cut. "
        "Consistency is the share who get the same level from two tests."
    )
    return [
        one_row_each("Accuracy and consistency of the levels", conditions, figures, indices, note),
        one_row_each("Percent of students in each level", conditions, figures, shares, ""),
    ]


def blueprint_blocks(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate the rules that each condition's tests miss most often, or say that no test misses any."""
    if not (conditions := having(conditions, "blueprint")):
        return []

    def missed(each: Condition) -> list[tuple[str, Figures]]:
        rules = each.of("blueprint").iloc[:-1]
        rules = rules[~rules["description"].isin([WHOLE_BLUEPRINT, FOLLOWED_RULES])]
        rules = rules[rules["met"] < rules["tests"]].sort_values("met", kind="stable").iloc[:_MOST_RULES]
        shares = [on_blueprint(rules.iloc[[k]]) for k in range(len(rules))]
        return [
            (
                f"Rule {rule['rule']}: {rule['description']}" if rule["rule"] else rule["description"],
                {**rule, "share": share, "share_mcse": error},
            )
            for rule, (share, error) in zip((dict(row) for _, row in rules.iterrows()), shares, strict=True)
        ]

    if not any(map(missed, conditions)):
        return [Paragraph("Every simulated test meets every rule of its blueprint.")]
    parts = {
        "share": Column("Tests that meet it", "proportion"),
        "lowest": Column("Lowest", "exact", group="In a test"),
        "highest": Column("Highest", "exact", group="In a test"),
    }
    note = f"Up to {_MOST_RULES} rules are listed for each test. A test that is not listed always meets its blueprint."
    return [
        several_rows_each("The blueprint rules that are missed most often", conditions, "Rule", missed, parts, note)
    ]


def exposure_table(conditions: Sequence[Condition]) -> Table:
    """Tabulate how much of each condition's pool is used, its highest exposure rate, and the test overlap."""

    def figures(each: Condition) -> Figures:
        usage, items = dict(each.of("usage").iloc[0]), each.rows.details.items
        ceiling, rates = (
            getattr(each.rows.settings.exposure, "max_rate", None),
            each.of("exposure", unit="item")["rate"],
        )
        over = {"ceiling": ceiling, "over": (rates > ceiling).sum()} if ceiling else {}
        return {**usage, **over, "items": items, "unused": items - usage["used"], "often": (rates > _OFTEN).sum()}

    parts = {
        "items": Column("In the pool", "count", group="Items"),
        "unused": Column("Unused", "count", group="Items"),
        "often": Column(f"In over {_OFTEN:.0%} of tests", "count", group="Items"),
        "over": Column("Over the ceiling", "count", group="Items"),
        "ceiling": Column("Ceiling", "proportion"),
        "max_rate": Column("Highest exposure", "proportion"),
        "overlap": Column("Overlap", "proportion"),
    }
    note = sentences(
        "Overlap is the share of one test's items that another test also had.",
        "Items that are held at the ceiling fall a little either side of it by chance."
        if any(isinstance(each.rows.settings.exposure, ExposureCeiling) for each in conditions)
        else "",
    )
    return one_row_each("Use of the pool", conditions, figures, parts, note)


def extra_item_tables(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate the samples that field-test items get, and the share of simulees who get off-grade items."""
    if not (conditions := [each for each in conditions if _EXTRA_ITEMS.keys() & each.rows.tables.keys()]):
        return []

    def figures(each: Condition) -> Figures:
        found: dict[str, float] = {}
        if "field_test" in each.rows.tables:
            items = each.of("field_test")
            found |= {"items": len(items), "mean": items["share"].mean()}
            found |= spread(items.nsmallest(1, "share"), ["lowest"], "share")
        if "off_grade" in each.rows.tables:
            everyone = each.of("off_grade").query("level == 0 and pool > 0")
            found |= spread(everyone, everyone["side"], "given")
        return found

    parts = {
        "items": Column("Items", "count", group="Field test"),
        "mean": Column("Mean sample", "proportion", group="Field test"),
        "lowest": Column("Smallest sample", "proportion", group="Field test"),
        "above": Column("Above the grade", "proportion", group="Got items from"),
        "below": Column("Below the grade", "proportion", group="Got items from"),
    }
    kinds = [name for table, name in _EXTRA_ITEMS.items() if having(conditions, table)]
    title = f"{joined(kinds)} items".capitalize()
    return [one_row_each(title, conditions, figures, parts, "Shares are of all simulees.")]


def settings_table(conditions: Sequence[Condition]) -> Table:
    """Tabulate the studies' settings: once those that all share, and then each study's own."""
    lines = {each.name: [tuple(row) for row in design.settings_table(each.rows).rows] for each in conditions}
    shared = [row for row in next(iter(lines.values())) if all(row in own for own in lines.values())]
    rows: list[list[Value]] = [[_ALL_TESTS, *row] for row in shared]
    rows += [[name, *row] for name, own in lines.items() for row in own if row not in shared]
    columns = [Column(name, "text") for name in (conditions[0].heading, "Setting", "Value")]
    return Table("Simulation settings", columns, rows, headed=True)


def _headline(each: Condition) -> Figures:
    rows = each.rows
    figures = {**dict(each.of("usage").iloc[0]), **rows.overall(each.estimator, each.stop)}
    if "levels" in rows.tables:
        figures |= level_indices(rows, each.estimator, each.stop)
    if "blueprint" in rows.tables:
        figures["on_blueprint"], figures["on_blueprint_mcse"] = on_blueprint(each.of("blueprint"))
    return figures
