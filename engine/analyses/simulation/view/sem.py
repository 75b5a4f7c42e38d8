"""Tables of the mean standard error of measurement and the bias, in scale points, and of the reporting categories."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.simulation.view.side_by_side import (
    Condition,
    Figures,
    cut_headings,
    having,
    one_row_each,
    several_rows_each,
    spread,
    unit_of,
)
from engine.blocks.content import Block, Column
from engine.blocks.phrases import cut_names, joined, sentences
from engine.cat.simulees import DECILES
from engine.classification.categories import CATEGORY_LEVELS

_SEM = "The SEM is the standard error of measurement that is reported with a score."
MARGINAL_NOTE = "Marginal reliability is the figure that vendors publish: 1 − mean SEM² / the variance of the scores."
DECILE_NOTE = "Deciles are of true ability, from the lowest."


def sem_tables(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate the mean SEM overall and at each cut, and then by decile."""
    if not (conditions := having(conditions, "precision", "sem")):
        return []
    unit, post_hoc = unit_of(conditions), conditions[0].rows.post_hoc
    sem = partial(_by_part, f"sem{unit.suffix}")
    cuts = {f"cut{k}": unit.column(name, "At the cut") for k, name in enumerate(cut_headings(conditions), 1)}
    parts = {"all1": unit.column("Overall"), **cuts}
    if not post_hoc:
        parts["marginal"] = Column("Marginal reliability")

    def overall(each: Condition) -> Figures:
        return {
            **sem(each),
            **spread(each.of("precision", part="all"), ["marginal"], f"marginal_reliability{unit.suffix}"),
        }

    note = sentences(
        _SEM,
        "The figure at a cut is from further simulees whose ability is exactly there." if cuts and not post_hoc else "",
        MARGINAL_NOTE if "marginal" in parts else "",
    )
    title = f"Mean SEM {'overall and at each cut' if cuts else 'overall'}, in {unit.name}"
    deciles = {f"decile{k}": unit.column(str(k), "Decile") for k in range(1, DECILES + 1)}
    of = "Deciles are of the full test's θ, from the lowest." if post_hoc else DECILE_NOTE
    return [
        one_row_each(title, conditions, overall, parts, note),
        one_row_each(f"Mean SEM by decile, in {unit.name}", conditions, sem, deciles, of),
    ]


def bias_tables(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate the bias by decile."""
    if not (conditions := having(conditions, "precision", "sem")):
        return []
    unit = unit_of(conditions)
    deciles = {f"decile{k}": unit.column(str(k), "Decile") for k in range(1, DECILES + 1)}
    note = f"Bias is the mean of the score minus the true score. {DECILE_NOTE}"
    return [
        one_row_each(
            f"Bias by decile, in {unit.name}", conditions, partial(_by_part, f"bias{unit.suffix}"), deciles, note
        )
    ]


def category_tables(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate each reporting category's length, mean SEM and reliability, with its labels and their accuracy."""
    if not (conditions := having(conditions, "subscores", "sem")):
        return []
    unit = unit_of(conditions)
    parts = {"length": Column("Mean items", decimals=1), f"sem{unit.suffix}": unit.column("Mean SEM")}
    if not conditions[0].rows.post_hoc:
        parts[f"reliability{unit.suffix}"] = Column("Reliability", decimals=2)
    parts |= {name.lower(): Column(name, "proportion", group="Students labeled") for name in CATEGORY_LEVELS}
    right = {"below_accuracy": "Below", "above_accuracy": "Above", "accuracy": "Both"}
    parts |= {key: Column(name, "proportion", group="Accuracy of the label") for key, name in right.items()}

    def rows(each: Condition) -> list[tuple[str, Figures]]:
        return [(row["category"], dict(row)) for _, row in each.of("subscores").iterrows()]

    note = sentences(
        f"Each category is scored from its own items, and its SEM is in {unit.name}.", _label_note(conditions)
    )
    return [several_rows_each("Reporting categories", conditions, "Category", rows, parts, note)]


def _label_note(conditions: Sequence[Condition]) -> str:
    labelled = [(each.rows.settings.category_rules, each.rows.levels) for each in conditions]
    rules = dict.fromkeys(
        f"{rule.k:g} SEMs from the {cut_names(levels)[rule.cut - 1]} cut" for rule, levels in labelled if rule.cut
    )
    if not rules:
        return ""
    return (
        f"A score is Near unless it is {joined(list(rules))}{', by test' if len(rules) > 1 else ''}. A label's "
        "accuracy is the share of those who get it whose true ability is on that side of the cut. A simulee has one "
        "ability for all categories."
    )


def _by_part(column: str, each: Condition) -> Figures:
    rows = each.of("precision")
    return spread(rows, rows["part"] + rows["label"].astype(str), column)
