"""Tables of cuts or conversions that stand one under another on a sheet, each for one test."""

from collections.abc import Sequence

import numpy as np
from numpy.dtypes import StringDType

from engine.errors import InputError
from engine.importing.designation import designation_in
from engine.importing.layout import key
from engine.importing.table import FileTable


def repeats_headings(row: Sequence[str], headings: Sequence[str]) -> bool:
    """Whether a row has the table's headings again."""
    keys = list(filter(None, map(key, headings)))
    return len(keys) > 1 and list(filter(None, map(key, row))) == keys


def unstacked(table: FileTable, naming: list[str]) -> tuple[FileTable, list[str]]:
    """Make one table of several that each repeat the headings. Also gives the columns that name its rows' tests.

    If no columns do so already, the title above each table does. Raises InputError if a title names no test.
    """
    rows = list(zip(*map(table.text, table.names), strict=True))
    starts = [n for n, row in enumerate(rows) if repeats_headings(row, table.headings)]
    tests, kept = [""] * len(rows), np.ones(len(rows), bool)
    for start in [-1, *starts] if starts else ():
        top = start
        while top > 0 and sum(map(bool, rows[top - 1])) == 1:
            top -= 1
        kept[max(top, 0) : start + 1] = False
        if not naming:
            titles = table.titles if start < 0 else ["".join(row) for row in rows[top:start]]
            if not (named := next(filter(None, map(designation_in, reversed(titles))), None)):
                raise InputError(
                    f"{table.place(max(start, 0))}: The sheet has several tables, and no title above this one gives "
                    'its grade or subject. Add such a title, or a column "test".'
                )
            tests[start + 1 :] = [named.title] * (len(rows) - start - 1)
    if starts and not naming:
        table, naming = table.with_columns({**table.columns, "test": np.array(tests, StringDType())}), ["test"]
    return _filled_down(table.rows(kept), naming), naming


def _filled_down(table: FileTable, naming: Sequence[str]) -> FileTable:
    """Repeat each test's name in the rows below it, if no name stands in two rows running."""
    names = [table.require(name) for name in naming]
    is_named = np.any([table.columns[name] != "" for name in names], axis=0) if names else np.zeros(0, bool)
    if not is_named[:1].any() or (is_named[1:] & is_named[:-1]).any():
        return table
    source = np.flatnonzero(is_named)[is_named.cumsum() - 1]
    return table.with_columns({**table.columns, **{name: table.columns[name][source] for name in names}})
