"""Tables and findings that compare a study with its sub-pools, and with itself without the other true parameters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from engine.analyses.simulation.view.ceiling import beyond_chance
from engine.analyses.simulation.view.rows import SimulationTables, sentences
from engine.analyses.simulation.view.sem import DECILE_NOTE
from engine.analyses.simulation.view.side_by_side import (
    SHARE,
    Condition,
    Figures,
    Unit,
    cut_headings,
    having,
    level_headings,
    several_rows_each,
    spread,
    unit_of,
)
from engine.blocks.content import Block, Column, NumberStyle, Paragraph
from engine.blocks.phrases import joined
from engine.cat.simulees import DECILES
from engine.errors import counted
from engine.stats.jackknife import FOLDS, T_95

FULL_POOL = "Full pool"
_FOLLOW = "Responses follow"
_MOST_NAMED = 4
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
    """Write the sentences on how the true parameters and the sub-pools were simulated."""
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
        "Each sub-pool was given to the same simulees, under the same design." if settings.sub_pools else "",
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
        **_errors(unit, ("bias", "rmse")),
        "accuracy all": Column("In true level", "proportion"),
        **_shares(conditions),
    }
    return [several_rows_each("The effect of other true parameters", conditions, _FOLLOW, _effect_rows, parts, note)]


def effects_by_decile(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate the bias by decile, under the bank's parameters and under the true ones."""
    if not (conditions := having(conditions, "effects")):
        return []
    unit = unit_of(conditions)
    title = f"Bias by decile under other true parameters, in {unit.name}"
    return [several_rows_each(title, conditions, _FOLLOW, _effect_rows, _deciles(unit, "bias"), DECILE_NOTE)]


def effect_finding(condition: Condition, style: NumberStyle) -> str:
    """Say how far the true parameters move the scores, their RMSE and the percent in each level."""
    if "effects" not in condition.rows.tables:
        return ""
    unit, change = unit_of([condition]), _figures(condition.of("effects"), "difference")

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


def sub_pool_blocks(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate each sub-pool beside its full pool, after a paragraph on each that cannot give the test as designed."""
    conditions = having(conditions, "sub_pool_supply")
    results = {each.rows: each for each in conditions}
    blocks: list[Block] = [
        Paragraph(f"{each.name}: {text}" if len(results) > 1 else text)
        for rows, each in results.items()
        for text in supply_findings(rows, reasons=True)
    ]
    if not conditions:
        return blocks
    unit = unit_of(conditions)
    parts = {
        "items": Column("Items", "count"),
        **_errors(unit, ("bias", "sem", "rmse")),
        f"reliability{unit.suffix} all": Column("Reliability"),
        "accuracy all": Column("In true level", "proportion"),
        "on_blueprint all": Column("On blueprint", "proportion"),
        "max_rate all": Column("Highest exposure", "proportion"),
    }
    idle = any(len(figures) == 1 for each in conditions for _, figures in _pool_rows(each))
    note = sentences("Every pool was given to the same simulees.", "One with no figures gave no test." if idle else "")
    return [*blocks, several_rows_each("Sub-pools beside the full pool", conditions, "Pool", _pool_rows, parts, note)]


def sub_pools_along_scale(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate each pool's mean SEM by decile and at the cuts, and the percent that it places in each level."""
    if not (conditions := having(conditions, "sub_pools")):
        return []
    unit = unit_of(conditions)
    table = partial(several_rows_each, conditions=conditions, heading="Pool", rows_of=_pool_rows)
    blocks: list[Block] = [
        table(f"Mean SEM by decile and pool, in {unit.name}", parts=_deciles(unit, "sem"), note=DECILE_NOTE)
    ]
    if cuts := list(enumerate(cut_headings(conditions), 1)):
        at_cuts = {f"sem{unit.suffix} cut{k}": unit.column(name, "Mean SEM at the cut") for k, name in cuts}
        note = f"The SEM is in {unit.name}."
        blocks.append(table("Cuts and levels by pool", parts=at_cuts | _shares(conditions), note=note))
    return blocks


def sub_pool_finding(condition: Condition, style: NumberStyle) -> str:
    """Say which sub-pools cannot give the test, and how much precision the others lose."""
    rows, compared = condition.rows, []
    if "sub_pools" in rows.tables:
        unit = unit_of([condition])
        sem, number = f"sem{unit.suffix} all", unit.column("")
        (_, full), *others = _pool_rows(condition)
        compared = [f"{number.text(own[sem], style)} for {name}" for name, own in others if sem in own]
        if compared:
            whole = f"{number.text(full[sem], style)} {unit.name} for the full pool"
            compared = [f"The mean SEM is {joined([whole, *compared])}."]
    crowded = [f"{name} ({SHARE.text(rate, style)})" for name, rate in _over_ceiling(condition).items()]
    over = f"The most used item is well over the exposure ceiling in {joined(crowded)}." if crowded else ""
    return sentences(*supply_findings(rows, reasons=False), *compared, over)


def _over_ceiling(condition: Condition) -> dict[str, float]:
    """Give the highest exposure rate of each sub-pool in which that is over the ceiling by more than chance."""
    if "sub_pools" not in condition.rows.tables:
        return {}
    rates = condition.of("sub_pools", stat="max_rate")
    pools = zip(rates["pool"], rates["value"], strict=True)
    return {name: rate for name, rate in pools if name and beyond_chance(condition.rows, rate)}


def overall_findings(conditions: Sequence[Condition], style: NumberStyle) -> list[str]:
    """Write a paragraph on all tests' sub-pools, and one on the test whose scores the true parameters move most."""
    found = []
    short: dict[str, list[str]] = {}
    ratios = []
    for each in having(conditions, "sub_pool_supply"):
        supply = each.rows.tables["sub_pool_supply"]
        for name in supply.loc[supply["feasible"] == 0, "pool"]:
            short.setdefault(name, []).append(each.name)
        sem, ((_, full), *others) = f"sem{unit_of([each]).suffix} all", _pool_rows(each)
        ratios += [(own[sem] / full[sem] - 1, name, each.name) for name, own in others if sem in own]
    goal = "blueprint" if having(conditions, "blueprint") else "design"
    for name, tests in short.items():
        where = joined(tests) if len(tests) <= _MOST_NAMED else counted(len(tests), "test")
        found.append(f"The {name} pool cannot meet the {goal} of {where}.")
    if ratios:
        ratio, name, test = max(ratios)
        found.append(
            f"{'Of the sub-pools that give a test' if short else 'Every sub-pool can give the test. Of them'}, "
            f"{name} in {test} is the least precise: its mean SEM is {abs(ratio):.0%} "
            f"{'larger' if ratio > 0 else 'smaller'} than the full pool's."
        )
    if crowded := list(dict.fromkeys(name for each in conditions for name in _over_ceiling(each))):
        found.append(f"Exposure is well over the ceiling for {joined(crowded)}, in at least one test.")
    paragraphs = [sentences(*found)]
    if affected := having(conditions, "effects"):
        most = max(affected, key=_bias_in_sds)
        opening = (
            f"Other true parameters move the scores most in {most.name}." if len(affected) > 1 else f"{most.name}:"
        )
        paragraphs.append(f"{opening} {effect_finding(most, style)}")
    return paragraphs


def _bias_in_sds(condition: Condition) -> float:
    return abs(_figures(condition.of("effects"), "difference")["bias all"]) / condition.rows.details.population.sd


def supply_findings(rows: SimulationTables, *, reasons: bool) -> list[str]:
    """Write a sentence on each sub-pool that cannot give the test as designed, with or without the `reasons`."""
    found = []
    for pool in rows.tables["sub_pool_supply"].to_dict("records") if "sub_pool_supply" in rows.tables else ():
        subject = f"The {pool['pool']} pool, of {counted(pool['items'], 'item')},"
        if not pool["feasible"]:
            verdict = "cannot give the test" if rows.details.rules is None else "cannot meet the blueprint"
            found.append(sentences(f"{subject} {verdict}.", pool["reason"] if reasons else ""))
        elif not pool["holds_ceiling"]:
            found.append(f"{subject} is too small for the exposure ceiling, and was simulated without it.")
    return found


def _figures(rows: pd.DataFrame, column: str) -> dict[str, float]:
    """Name one column of a comparison's rows by their stat and key, as in "bias all"."""
    return spread(rows, rows["stat"] + " " + rows["key"], column)


def _effect_rows(condition: Condition) -> list[tuple[str, Figures]]:
    rows = condition.of("effects")
    bank, true, change = (_figures(rows, column) for column in ("reference", "value", "difference"))
    # The difference is far better known than either figure, so its own errors get a row.
    errors = {name.removesuffix("_mcse"): error for name, error in change.items() if name.endswith("_mcse")}
    return [
        ("The bank", bank),
        ("The true parameters", true),
        ("Difference", change),
        ("Error of the difference", errors),
    ]


def _pool_rows(condition: Condition) -> Iterator[tuple[str, Figures]]:
    rows = condition.rows
    yield FULL_POOL, {"items": rows.details.items, **_figures(condition.of("sub_pools", pool=""), "value")}
    for pool in rows.tables["sub_pool_supply"].itertuples():
        name = str(pool.pool)
        yield name, {"items": pool.items, **_figures(condition.of("sub_pools", pool=name), "value")}


def _errors(unit: Unit, stats: Sequence[str]) -> dict[str, Column]:
    names = {"bias": "Bias", "sem": "Mean SEM", "rmse": "RMSE"}
    return {f"{stat}{unit.suffix} all": unit.column(names[stat], unit.heading) for stat in stats}


def _deciles(unit: Unit, stat: str) -> dict[str, Column]:
    return {f"{stat}{unit.suffix} decile{k}": unit.column(str(k), "Decile") for k in range(1, DECILES + 1)}


def _shares(conditions: Sequence[Condition]) -> dict[str, Column]:
    levels = enumerate(level_headings(conditions), 1)
    return {f"expected_share level{k}": Column(name, "proportion", group="Students placed in") for k, name in levels}
