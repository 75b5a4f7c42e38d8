"""A matrix of scored responses: a row per student and a column per item."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.errors import InputError, counted, listed
from engine.importing.document import Document
from engine.importing.layout import NO_HEADINGS, key
from engine.importing.people import groupings, numbers, refuse, refuse_summary
from engine.importing.table import Table, read_table
from engine.irt.bank import DICHOTOMOUS, Bank, Item, Source
from engine.irt.responses import MISSING, Responses
from engine.numbers import parse_number


def read_responses(
    source: Path | Document,
    bank: Bank,
    *,
    form: Sequence[str] | None = None,
    groups: Sequence[str] = (),
    sheet: str | None = None,
) -> Responses:
    """Columns are matched to the bank's ids by heading, and all others but `groups` are dropped. Raises InputError.

    A matrix with no headings must have exactly one column for each item of `form`, by default the bank.
    """
    document = source if isinstance(source, Document) else Document.open(source)
    table = response_table(document, bank, sheet)
    columns = item_columns(table, bank) if any(table.headings) else _by_position(table, bank, form)
    if not columns:
        example = listed([item.id for item in bank.items], 3)
        raise InputError(f"{table.source}: No column is headed by the id of an item in the bank ({example}).")
    refuse_summary(table)
    scores = np.empty((len(table), len(columns)), np.int8)
    for k, (name, item) in enumerate(columns.items()):
        values, top = numbers(table, name), 1 if item.model in DICHOTOMOUS else len(item.steps)
        answered = ~np.isnan(values)
        cause = f'Item "{item.id}" is scored in whole points from 0 to {top}. Leave the cell empty for no response.'
        refuse(table, answered & ((values < 0) | (values > top) | (values != np.round(values))), cause)
        scores[:, k] = np.where(answered, values, MISSING)
    kept = np.asarray((scores != MISSING).any(axis=1))
    if not kept.any():
        raise InputError(f"{table.source}: There are no responses under the headings.")
    return Responses(
        tuple(item.id for item in columns.values()),
        scores[kept],
        groups=groupings(table, groups, kept),
        source=Source(document.name, document.checksum),
        missing=int((~kept).sum()),
    )


def response_table(document: Document, bank: Bank, sheet: str | None = None) -> Table:
    """The whole file. Items that are numbered give it a row of headings that looks like data."""
    if not bank.items:
        raise InputError("Responses are matched to items, and there are none. Add them in Item Bank first.")
    ids = {item.id for item in bank.items}
    words = [id_ for id_ in ids if parse_number(id_) is None]
    table = read_table(document, sheet=sheet, expected=words)
    if not any(table.headings) and len(table):
        first = [column[0] for column in table.columns.values() if parse_number(column[0]) is not None]
        if len(ids.intersection(first)) > max(2, len(first) / 2):
            return read_table(document, sheet=sheet, expected=words, always_headed=True)
    return table


def item_columns(table: Table, bank: Bank) -> dict[str, Item]:
    """The columns that are headed by an item's id: exactly, or else apart from case and punctuation."""
    exact = {item.id: item for item in bank.items}
    loose: dict[str, list[Item]] = {}
    for item in bank.items:
        loose.setdefault(key(item.id), []).append(item)
    columns: dict[str, Item] = {}
    taken: set[str] = set()
    for name, heading in zip(table.names, table.headings, strict=True):
        matches = [exact[heading]] if heading in exact else loose.get(key(heading), [])
        if heading and len(matches) == 1:
            if matches[0].id in taken:
                raise InputError(f'{table.source}: More than one column is headed "{heading}". Remove one.')
            taken.add(matches[0].id)
            columns[name] = matches[0]
    return columns


def _by_position(table: Table, bank: Bank, form: Sequence[str] | None) -> dict[str, Item]:
    by_id = {item.id: item for item in bank.items}
    items = bank.items if form is None else [by_id[id_] for id_ in form if id_ in by_id]
    if len(table.names) != len(items):
        raise InputError(
            f"{table.source} has {NO_HEADINGS}, and {counted(len(table.names), 'column')} for "
            f"{counted(len(items), 'item')}. Put the items' ids above their columns."
        )
    return dict(zip(table.names, items, strict=True))
