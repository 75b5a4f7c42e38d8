"""The findings on whether an exposure ceiling held and, where it did not, on how much the blueprint explains."""

import numpy as np
import pandas as pd

from engine.analyses.simulation.view.rows import SimulationTables
from engine.blocks.content import SHARE, Block, NumberStyle, Paragraph
from engine.blocks.phrases import joined
from engine.cat.settings import ExposureCeiling
from engine.errors import counted

_MOST_REASONS = 3
# Of a few hundred items that are held at the ceiling, the highest is seldom more standard errors above it than this.
_CHANCE_ERRORS = 3.5


def ceiling_finding(rows: SimulationTables, style: NumberStyle) -> list[str]:
    """Write sentences on the ceiling under all conditions together. There are none if the study has no ceiling."""
    if not isinstance(exposure := rows.settings.exposure, ExposureCeiling):
        return []
    ceiling, over = exposure.max_rate, over_ceiling(rows)
    name = f"exposure ceiling of {SHARE.text(ceiling, style)}"
    if over.empty:
        return [f"The {name} holds."]
    forced, others = over[over["forced"]], over[~over["forced"]]
    if forced.empty and not beyond_chance(rows, others["rate"].max()):
        return [f"The {name} holds, within Monte Carlo error."]
    sentences = [f"The {name} is exceeded by {_units_text(over)}."]
    if not forced.empty:
        reasons = _reasons(rows)
        sentences.append(f"The blueprint explains that{'' if others.empty else f' for {_units_text(forced)}'}.")
        sentences += reasons[:_MOST_REASONS]
        if len(reasons) > _MOST_REASONS:
            sentences.append(f"It has {counted(len(reasons) - _MOST_REASONS, 'more such set')}.")
    if not others.empty:
        worst = others.iloc[0]
        by_chance = not beyond_chance(rows, worst["rate"])
        sentences.append(
            f"The highest {'' if forced.empty else 'other '}rate, {SHARE.text(worst['rate'], style)} for "
            f"{worst['unit']} {worst['id']}, is {'within' if by_chance else 'beyond'} Monte Carlo error of the ceiling."
        )
    return sentences


def beyond_chance(rows: SimulationTables, rate: float) -> bool:
    """Whether the study has a ceiling, and a highest exposure `rate` is over it by more than Monte Carlo error."""
    if not isinstance(exposure := rows.settings.exposure, ExposureCeiling):
        return False
    return rate > highest_by_chance(exposure.max_rate, rows.pooled_count)


def highest_by_chance(ceiling: float, tests: int) -> float:
    """Give the highest exposure rate that chance explains, among items that are held at a ceiling."""
    return float(ceiling + _CHANCE_ERRORS * np.sqrt(ceiling * (1 - ceiling) / tests))


def over_ceiling(rows: SimulationTables) -> pd.DataFrame:
    """List the items and passages that exceed the ceiling, with the most exposed first.

    The columns are `unit`, `id`, the highest `rate`, and `forced`, which is true if the blueprint forced the unit over
    the ceiling under every condition in which it is over.
    """
    exposure = rows.settings.exposure
    ceiling = exposure.max_rate if isinstance(exposure, ExposureCeiling) else 1
    parts = []
    for condition in rows.conditions:
        over = rows.of("exposure", *condition)
        over = over[over["rate"] > ceiling]
        forced = np.zeros(len(over), bool)
        if "forced" in rows.tables:
            items, passages = (rows.of("forced", *condition, unit=unit)["id"] for unit in ("item", "passage"))
            forced = np.where(over["unit"] == "item", over["id"].isin(items), over["id"].isin(passages))
            if "passage" in over:  # results of release 0.2.0 lack it
                forced |= over["passage"].isin(passages).to_numpy()
        parts.append(over[["unit", "id", "rate"]].assign(forced=forced))
    units = pd.concat(parts).groupby(["unit", "id"], as_index=False).agg({"rate": "max", "forced": "all"})
    return units.sort_values("rate", ascending=False, kind="stable")


def forced_note(rows: SimulationTables) -> list[Block]:
    """Give a paragraph on what the blueprint forces above the ceiling, if it forces anything."""
    reasons = " ".join(_reasons(rows))
    return [Paragraph(f"The blueprint keeps some exposure above the ceiling. {reasons}")] if reasons else []


def _reasons(rows: SimulationTables) -> list[str]:
    if "forced" not in rows.tables:
        return []
    return list(dict.fromkeys(reason for each in rows.conditions for reason in rows.of("forced", *each)["reason"]))


def _units_text(units: pd.DataFrame) -> str:
    return joined([counted(len(part), str(unit)) for unit, part in units.groupby("unit")])
