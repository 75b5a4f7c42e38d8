"""Tables and findings that compare a study under other true parameters with the same tests under the bank's."""

from collections.abc import Sequence
from dataclasses import replace

from engine.analyses.simulation.view.rows import SimulationTables
from engine.analyses.simulation.view.sem import DECILE_NOTE
from engine.analyses.simulation.view.side_by_side import (
    Condition,
    Figures,
    by_stat,
    decile_columns,
    error_columns,
    having,
    several_rows_each,
    share_columns,
    unit_of,
)
from engine.blocks.content import SHARE, Block, Column, NumberStyle
from engine.blocks.phrases import joined, sentences
from engine.stats.jackknife import FOLDS, T_95

_FOLLOW = "Responses follow"
_DRAWS = (
    f"Figures are means over {FOLDS} random draws of the items' errors or drift. One administration is a single draw, "
    "and may differ from the mean by several times the Monte Carlo error."
)


def misfit_text(rows: SimulationTables) -> str:
    """Describe the parameters that generated the responses. The text is empty if they were the bank's."""
    settings, parts = rows.settings, ["a second bank"] if rows.details.true_bank else []
    if error := settings.calibration_error:
        sizes = [(error.difficulty, "difficulty"), (error.slope, "log slope")]
        parts.append(f"calibration error with an SD of {joined([f'{sd:g} in {name}' for sd, name in sizes if sd])}")
    if drift := settings.drift:
        parts.append(
            f"{drift.share * 100:g}% of the items {'harder' if drift.shift > 0 else 'easier'} by {abs(drift.shift):g}"
        )
    return joined(parts)


def methods(rows: SimulationTables) -> str:
    """Write the sentences on how the true parameters were simulated."""
    settings = rows.settings
    return sentences(
        "Calibration error was drawn so that each parameter in the bank was its true value plus an independent normal "
        "error."
        if settings.calibration_error
        else "",
        "The items that drifted were drawn at random." if settings.drift else "",
        "The bank's parameters selected the items and gave the scores. For comparison, the same simulees were tested "
        "again with responses that followed the bank."
        if "effects" in rows.tables
        else "",
    )


def effect_blocks(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate what the true parameters do to bias and to the percent in each level, beside the bank's parameters."""
    if not (conditions := having(conditions, "effects")):
        return []
    unit = unit_of(conditions)
    described = dict.fromkeys(misfit_text(each.rows) for each in conditions)
    drawn = any(each.rows.settings.drift or each.rows.settings.calibration_error for each in conditions)
    note = sentences(
        f"True parameters: {'; or '.join(described)}.",
        "The bank's parameters select the items and give the scores in both rows, which have the same simulees.",
        _DRAWS if drawn else "",
    )
    parts = {
        **error_columns(unit, ("bias", "rmse")),
        "accuracy all": Column("In true level", "proportion"),
        **share_columns(conditions),
    }
    return [several_rows_each("The effect of other true parameters", conditions, _FOLLOW, _effect_rows, parts, note)]


def effects_by_decile(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate the bias by decile, under the bank's parameters and under the true ones."""
    if not (conditions := having(conditions, "effects")):
        return []
    unit = unit_of(conditions)
    title = f"Bias by decile under other true parameters, in {unit.name}"
    return [several_rows_each(title, conditions, _FOLLOW, _effect_rows, decile_columns(unit, "bias"), DECILE_NOTE)]


def effect_finding(condition: Condition, style: NumberStyle) -> str:
    """Say how far the true parameters move the scores, their RMSE and the percent in each level."""
    if "effects" not in condition.rows.tables:
        return ""
    unit, change = unit_of([condition]), by_stat(condition.of("effects"), "difference")

    def moved(name: str, column: Column, units: str, ways: tuple[str, str]) -> str:
        size = column.text(abs(change[name]), replace(style, percent=True)).removesuffix("%")
        by_chance = abs(change[name]) <= T_95 * change[f"{name}_mcse"]
        way = ways[1] if change[name] > 0 else ways[0]
        return f"{size} {units} {way}{' (within Monte Carlo error)' if by_chance else ''}"

    bias = moved(f"bias{unit.suffix} all", unit.column(""), unit.name, ("lower on average", "higher on average"))
    rmse = moved(f"rmse{unit.suffix} all", unit.column(""), unit.name, ("smaller", "larger"))
    found = f"With {misfit_text(condition.rows)}, scores are {bias}, and their RMSE is {rmse}."
    shares = {f"expected_share level{k}": name for k, name in enumerate(condition.rows.levels, 1)}
    if not shares.keys() <= change.keys():
        return found
    most = max(shares, key=lambda name: abs(change[name]))
    return (
        f"{found} The percent in {shares[most]} moves most: it is {moved(most, SHARE, 'points', ('lower', 'higher'))}."
    )


def overall_finding(conditions: Sequence[Condition], style: NumberStyle) -> str:
    """Give the finding of the test whose scores the true parameters move most."""
    if not (affected := having(conditions, "effects")):
        return ""
    most = max(affected, key=_bias_in_sds)
    opening = f"Other true parameters move the scores most in {most.name}." if len(affected) > 1 else f"{most.name}:"
    return f"{opening} {effect_finding(most, style)}"


def _bias_in_sds(condition: Condition) -> float:
    return abs(by_stat(condition.of("effects"), "difference")["bias all"]) / condition.rows.details.population.sd


def _effect_rows(condition: Condition) -> list[tuple[str, Figures]]:
    rows = condition.of("effects")
    bank, true, change = (by_stat(rows, column) for column in ("reference", "value", "difference"))
    # The difference is far better known than either figure, so its own errors get a row.
    errors = {name.removesuffix("_mcse"): error for name, error in change.items() if name.endswith("_mcse")}
    return [
        ("The bank", bank),
        ("The true parameters", true),
        ("Difference", change),
        ("Error of the difference", errors),
    ]
