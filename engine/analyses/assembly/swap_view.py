"""The tables and the sentence that an analyst swaps items by."""

from collections.abc import Mapping, Sequence

import pandas as pd

from engine.blocks.content import Column, NumberStyle, Table, Value
from engine.blocks.phrases import joined
from engine.irt.bank import Bank

SWAP_STYLE = NumberStyle(decimals=4)  # one item moves accuracy by hundredths of a percentage point
_WORDS = {
    "accuracy": "accuracy",
    "information_miss": "the largest miss in information",
    "score_miss": "the largest miss in raw score",
}


def items_table(bank: Bank, ids: Sequence[str], attributes: Sequence[str]) -> Table:
    """List some items with these attributes and their difficulty, which for an item with steps is their mean."""
    by_id, places = {item.id: item for item in bank.items}, [bank.attribute_names.index(name) for name in attributes]
    rows: list[list[Value]] = [
        [item.id, *(item.attributes[k] for k in places), sum(item.locations) / len(item.locations)]
        for item in map(by_id.__getitem__, ids)
    ]
    return Table(
        "Items", [*(Column(name, "text") for name in ("Item", *attributes)), Column("Difficulty", decimals=2)], rows
    )


def replacements_table(
    bank: Bank, ranked: pd.DataFrame, attributes: Sequence[str], measures: Mapping[str, Column]
) -> Table:
    """List the items that `replacements` has ranked, each with the figures that the form would then have."""
    items, names = items_table(bank, list(ranked["id"][1:]), attributes), _measured(ranked)
    rows = [
        [*cells, *figures] for cells, figures in zip(items.rows, ranked[names][1:].to_numpy().tolist(), strict=True)
    ]
    return Table("Replacements", [*items.columns, *(measures[name] for name in names)], rows)


def swap_effect(ranked: pd.DataFrame, place: int, measures: Mapping[str, Column], style: NumberStyle) -> str:
    """Say how the form's figures would change with the replacement in this row of `replacements`."""
    now, then = ranked.iloc[0], ranked.iloc[place]
    changes = [
        f"{_WORDS[name]} goes from {measures[name].text(now[name], style)} to {measures[name].text(then[name], style)}"
        for name in _measured(ranked)
    ]
    return f"With {then['id']} in place of {now['id']}, {joined(changes)}."


def _measured(ranked: pd.DataFrame) -> list[str]:
    return [name for name in _WORDS if ranked[name].notna().all()]
