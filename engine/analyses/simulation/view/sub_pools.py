"""Tables and findings that compare a study's sub-pools with its full pool."""

from collections.abc import Iterator, Sequence
from functools import partial

from engine.analyses.simulation.view.ceiling import beyond_chance
from engine.analyses.simulation.view.rows import SimulationTables
from engine.analyses.simulation.view.sem import DECILE_NOTE
from engine.analyses.simulation.view.side_by_side import (
    OWN,
    Condition,
    Figures,
    by_stat,
    cut_headings,
    decile_columns,
    error_columns,
    having,
    several_rows_each,
    share_columns,
    unit_of,
)
from engine.blocks.content import SHARE, Block, Column, NumberStyle, Paragraph
from engine.blocks.phrases import joined, sentences
from engine.errors import counted

METHOD = "Each sub-pool was given to the same simulees, under the same design."
_MOST_NAMED = 4


def sub_pool_blocks(conditions: Sequence[Condition]) -> list[Block]:
    """Tabulate each sub-pool beside its full pool, after a paragraph on each that cannot give the test as designed."""
    conditions = having(conditions, "sub_pool_supply")
    results = {each.rows: each for each in conditions}
    blocks: list[Block] = [
        Paragraph(f"{each.name}: {text}" if each.heading != OWN else text)
        for rows, each in results.items()
        for text in _supply_findings(rows, reasons=True)
    ]
    if not conditions:
        return blocks
    unit = unit_of(conditions)
    parts = {
        "items": Column("Items", "count"),
        **error_columns(unit, ("bias", "sem", "rmse")),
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
        table(f"Mean SEM by decile and pool, in {unit.name}", parts=decile_columns(unit, "sem"), note=DECILE_NOTE)
    ]
    if cuts := list(enumerate(cut_headings(conditions), 1)):
        at_cuts = {f"sem{unit.suffix} cut{k}": unit.column(name, "Mean SEM at the cut") for k, name in cuts}
        note = f"The SEM is in {unit.name}."
        blocks.append(table("Cuts and levels by pool", parts=at_cuts | share_columns(conditions), note=note))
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
    return sentences(*_supply_findings(rows, reasons=False), *compared, over)


def overall_finding(conditions: Sequence[Condition]) -> str:
    """Say in which tests a sub-pool falls short, and which is the least precise of all."""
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
    return sentences(*found)


def _supply_findings(rows: SimulationTables, *, reasons: bool) -> list[str]:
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


def _over_ceiling(condition: Condition) -> dict[str, float]:
    """Give the highest exposure rate of each sub-pool in which that is over the ceiling by more than chance."""
    if "sub_pools" not in condition.rows.tables:
        return {}
    rates = condition.of("sub_pools", stat="max_rate")
    pools = zip(rates["pool"], rates["value"], strict=True)
    return {name: rate for name, rate in pools if name and beyond_chance(condition.rows, rate)}


def _pool_rows(condition: Condition) -> Iterator[tuple[str, Figures]]:
    rows = condition.rows
    yield "Full pool", {"items": rows.details.items, **by_stat(condition.of("sub_pools", pool=""), "value")}
    for pool in rows.tables["sub_pool_supply"].itertuples():
        name = str(pool.pool)
        yield name, {"items": pool.items, **by_stat(condition.of("sub_pools", pool=name), "value")}
