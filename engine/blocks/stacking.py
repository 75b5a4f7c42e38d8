"""Joining several tests' tables into one table across the tests."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from engine.blocks.content import Column, Table, Value
from engine.blocks.phrases import joined

_MOST_NAMED = 3  # tests in a caption


def stacked(parts: Iterable[tuple[str, Table]]) -> list[Table]:
    """Join tables, each given with its test's name, under a first column that names the test.

    Tables with the same title and columns become one. Where tests differ in their columns, as they do with other
    levels, each set of columns gets a table whose caption names its tests. A sentence that is in only some of the
    notes follows the names of its tests. A column that no test fills is left out.
    """
    alike: dict[str, dict[tuple[Column, ...], list[tuple[str, Table]]]] = {}
    for name, table in parts:
        alike.setdefault(table.title, {}).setdefault(tuple(table.columns), []).append((name, table))
    tables = []
    for by_columns in alike.values():
        everyone = [name for each in by_columns.values() for name, _ in each]
        for each in by_columns.values():
            tables.append(_captioned(each, everyone) if len(by_columns) > 1 else _joined(each))
    return list(map(_without_blank_columns, tables))


def _captioned(parts: Sequence[tuple[str, Table]], everyone: Sequence[str]) -> Table:
    """Join tables under a caption that names their tests. The rows of a single test need no heading besides."""
    table, whose = _joined(parts), _named(list(dict.fromkeys(name for name, _ in parts)), everyone)
    return replace(parts[0][1] if len(parts) == 1 and table.headed else table, title=f"{table.title} – {whose}")


def _named(names: Sequence[str], everyone: Sequence[str]) -> str:
    """Name some of the tests: each of a few, or else by an ending that only their names have, such as a subject."""
    if len(names) <= _MOST_NAMED:
        return joined(names)
    last_words = zip(*(reversed(name.split()) for name in names), strict=False)
    ending = " ".join(reversed([words[0] for words in takewhile(lambda words: len(set(words)) == 1, last_words)]))
    if ending[:1].isalpha() and not any(name.endswith(ending) for name in everyone if name not in names):
        return ending
    return f"{names[0]} and {len(names) - 1} others"


def _joined(parts: Sequence[tuple[str, Table]]) -> Table:
    rows: list[list[Value]] = []
    emphasis = set[tuple[int, int]]()
    for name, table in parts:
        emphasis |= {(len(rows) + row, column + 1) for row, column in table.emphasis}
        rows += [[name, *row] for row in table.rows]
    first = parts[0][1]
    columns = [Column("Test", "text"), *first.columns]
    return Table(first.title, columns, rows, _note(parts), frozenset(emphasis), headed=len(rows) > len(parts))


def _without_blank_columns(table: Table) -> Table:
    kept = [k for k in range(len(table.columns)) if k == 0 or any(row[k] is not None for row in table.rows)]
    return replace(
        table,
        columns=[table.columns[k] for k in kept],
        rows=[[row[k] for k in kept] for row in table.rows],
        emphasis=frozenset((row, kept.index(k)) for row, k in table.emphasis if k in kept),
    )


def _note(parts: Sequence[tuple[str, Table]]) -> str:
    """Give the sentences that all of the notes share, and then the others after the names of their tests."""
    tests_of: dict[str, dict[str, None]] = {}
    for name, table in parts:
        for sentence in filter(None, re.split(r"(?<=\.) (?=[^a-z])", table.note)):
            tests_of.setdefault(sentence, {})[name] = None
    everyone = tuple(dict.fromkeys(name for name, _ in parts))
    said: dict[tuple[str, ...], list[str]] = {everyone: []}
    for sentence, names in tests_of.items():
        explains_mark = sentence[1:2] == "\xa0"  # such as "* Suppressed", which is plain wherever the mark stands
        said.setdefault(everyone if explains_mark else tuple(names), []).append(sentence)
    texts = (" ".join([*_whose(names, everyone), *each]) for names, each in said.items())
    return " ".join(filter(None, texts))


def _whose(names: Sequence[str], everyone: Sequence[str]) -> list[str]:
    """Give the words that say which tests a sentence is about. They are none if it is about all."""
    others = [name for name in everyone if name not in names]
    if not others:
        return []
    return [f"All tests but {joined(others)}:" if len(others) + 1 < len(names) else f"{joined(names)}:"]
