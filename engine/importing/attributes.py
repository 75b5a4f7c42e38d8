"""Companion tables of item and passage attributes, which are joined to the items by id."""

from collections import Counter
from collections.abc import Sequence

from engine.assembly.settings import PASSAGE_PREFIX
from engine.errors import InputError, counted, listed
from engine.importing.document import InputFile
from engine.importing.layout import headed, key, usual_spellings
from engine.importing.mapper import find_ids
from engine.importing.reading import Reading, attribute_rows, read_item_table
from engine.importing.table import FileTable

_PASSAGE_IDS = ("stid", "stimid", "stimulusid", "passageid")
_MOST_CATEGORIES = 200
_PASSAGE_NAMES = ("passage", "stimulus", "testlet", "set")


def join_attributes(reading: Reading, companions: Sequence[InputFile]) -> None:
    """Add the columns of each companion table to the items of `reading`. Raises InputError.

    A table with item ids is joined by those. Any other is joined by passage id, and its columns are named
    passage.COLUMN.
    """
    tables = [read_item_table(document) for document in companions]
    for table in tables:
        if column := find_ids(table):
            _join(reading, table, column, [item.id for item in reading.items], "")
    for table in (table for table in tables if not find_ids(table)):
        column = table.find(*_PASSAGE_IDS)
        if column is None:
            raise InputError(
                f"{table.source}: A file of attributes needs a column of item ids (ID) or passages (STID)."
            )
        if (name := passage_attribute(reading.attribute_names)) is None:
            raise InputError(f"{table.source}: No item names its passage. Add the item attributes, with {column}, too.")
        link = reading.attribute_names.index(name)
        _join(reading, table, column, [item.attributes[link] for item in reading.items], PASSAGE_PREFIX)


def unify_spellings(reading: Reading) -> None:
    """Give an attribute's values one spelling where they differ only in case or spacing, and note the changes.

    Otherwise an item under "algebra" would be in a category of its own, and outside a blueprint's rule on "Algebra".
    Ids of passages, and attributes with as many values as ids have, are left alone.
    """
    for place, name in enumerate(() if reading.as_exported else reading.attribute_names):
        values = [item.attributes[place] for item in reading.items]
        if key(name) in (*_PASSAGE_IDS, *_PASSAGE_NAMES) or len(set(values)) > _MOST_CATEGORIES:
            continue
        usual = usual_spellings(Counter(values))
        if changes := [f'"{text}" as "{spelt}"' for text, spelt in usual.items() if text != spelt]:
            reading.notes.append(f"Under {name}, Cutline read {listed(changes)}.")
            reading.items = [
                item.with_attributes((*item.attributes[:place], usual[value], *item.attributes[place + 1 :]))
                for item, value in zip(reading.items, values, strict=True)
            ]


def passage_attribute(names: Sequence[str]) -> str | None:
    """Find the attribute whose name says that it holds each item's passage."""
    return next((name for name in names if key(name) in _PASSAGE_IDS), None)


def blueprint_passages(names: Sequence[str], chosen: str | None, *, needed: bool) -> str | None:
    """Find the attribute that marks the passages for a blueprint's file, unless one is `chosen`.

    A name such as "Passage" may be that of a kind of passage, so it counts only if some rule has `needed` one.
    """
    return chosen or passage_attribute(names) or (headed(names, _PASSAGE_NAMES) if needed else None)


def _join(reading: Reading, table: FileTable, column: str, wanted: list[str], prefix: str) -> None:
    """Add a table's columns as attributes. `wanted` holds, for each item, the value of `column` in its row."""
    noun = "passage" if prefix else "item"
    names = [name for name in table.names if name != column]
    rows: dict[str, tuple[str, ...]] = {}
    for row, (id_, values) in enumerate(zip(table.text(column), attribute_rows(table, names), strict=True)):
        if rows.setdefault(id_, values) != values:
            raise InputError(f'{table.place(row)}: The {noun} "{id_}" is listed again, with other attributes.')
    needed = dict.fromkeys(id_ for id_ in wanted if id_ and not (prefix and id_ == "NA"))
    if absent := [id_ for id_ in needed if id_ not in rows]:
        raise InputError(f"{table.source}: There is no row for {counted(len(absent), noun)}: {listed(absent)}.")
    if spare := [id_ for id_ in rows if id_ not in needed]:
        reading.notes.append(f"{table.source} lists {counted(len(spare), noun)} not in the bank: {listed(spare)}.")
    joined = [rows.get(id_, ("",) * len(names)) for id_ in wanted]
    existing = {name.casefold(): j for j, name in enumerate(reading.attribute_names)}
    new = []
    for j, name in enumerate(names):
        old = existing.get((prefix + name).casefold())
        if old is None:
            new.append(j)
        elif any(item.attributes[old] != values[j] for item, values in zip(reading.items, joined, strict=True)):
            raise InputError(f'{table.source}: The items already have an attribute "{name}", with other values.')
    reading.attribute_names += tuple(prefix + names[j] for j in new)
    reading.items = [
        item._replace(attributes=(*item.attributes, *[values[j] for j in new]))
        for item, values in zip(reading.items, joined, strict=True)
    ]
