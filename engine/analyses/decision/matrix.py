"""Reading a table of correlations, which has a row and a column for each test."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from engine.errors import InputError
from engine.importing.correlations import LEAST_PAIRS
from engine.importing.document import InputFile
from engine.importing.layout import key
from engine.importing.table import FileTable, chosen_sheet, read_table, read_top


def is_matrix(file: InputFile) -> bool:
    """Whether a table is of correlations: it has its own headings in most rows, or is too short to be of students."""
    top = read_top(file, chosen_sheet(file, None))
    if top is None:
        return False
    headings = set(map(key, top.headings)) - {""}
    named = sum(not headings.isdisjoint(map(key, row)) for row in top.body) > max(len(top.body) / 2, 1)
    return named or len(top.body) <= min(len(top.headings), LEAST_PAIRS - 1)


def matrix_tests(file: InputFile) -> list[str]:
    """List the headings of a table of correlations that also have a row. Raises InputError."""
    table = read_table(file)
    rows = _row_keys(table)
    return [name for name in table.names if key(name) in rows]


def read_matrix(file: InputFile, tests: Sequence[str]) -> dict[tuple[int, int], float]:
    """Read the correlations among the `tests` with these headings, by their places, the lower first.

    One triangle is enough. If the rows are named, the diagonal may hold anything, such as reliabilities. Raises
    InputError.
    """
    if len(set(map(key, tests))) < len(tests):
        raise InputError("Each test needs a column of its own.")
    table = read_table(file)
    columns, rows = [table.cells(table.require(name)) for name in tests], _row_keys(table)
    for name in tests:
        if (count := rows.count(key(name))) != 1:
            raise InputError(f'{table.source}: One row must be named "{name}", but {count} are.')
    values = {}
    for i, j in combinations(range(len(tests)), 2):
        pair = f'{table.source}: The correlation of "{tests[i]}" and "{tests[j]}"'
        cells = [columns[column][rows.index(key(tests[row]))] for row, column in ((j, i), (i, j))]
        given = [cell for cell in cells if cell is not None and cell not in ("-", "–", "—")]
        if not given:
            raise InputError(f"{pair} is missing.")
        for cell in given:
            if isinstance(cell, str) or abs(cell) > 1:
                raise InputError(f'{pair} must be a number from -1 to 1, not "{cell}".')
        if not np.isclose(given[0], given[-1]):
            raise InputError(
                f"{pair} is {given[0]:g} below the diagonal and {given[-1]:g} above it. If one half is corrected for "
                "measurement error, clear the other."
            )
        values[i, j] = float(given[0])
    return values


def _row_keys(table: FileTable) -> list[str]:
    """Give the key of each row's test. Raises InputError.

    If the last columns make a square with 1 down its diagonal, the rows are in their order, whatever they are called.
    Otherwise the rows' names are in the column that repeats most of the headings.
    """
    count = len(table)
    if 1 < count <= len(table.names) and all(table.cells(name)[k] == 1 for k, name in enumerate(table.names[-count:])):
        return list(table.keys[-count:])
    headings = set(table.keys) - {""}
    columns = ([key(text) for text in table.text(name)] for name in table.names)
    keys = max(columns, key=lambda keys: len(headings.intersection(keys)))
    if headings.isdisjoint(keys):
        raise InputError(
            f"{table.source}: A table of correlations needs the tests' names down its first column, or 1 down its "
            f"diagonal. A file of scores needs {LEAST_PAIRS} or more students."
        )
    return keys
