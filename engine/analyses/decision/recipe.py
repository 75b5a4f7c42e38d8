"""Turning a recipe's decision, which has a list or a matrix under each key, into a decision's settings."""

from itertools import combinations
from typing import Any

from engine.analyses.kind import RecipeFiles
from engine.errors import InputError, counted, located

# The keys that have a value for each test, and what a test's own settings call it.
_BY_TEST = {"cut": "cut", "weights": "weight", "floors": "floor"}


def decision_values(entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
    """Give the values of a decision's settings, with the tests still by name. Raises InputError."""
    names = entry.get("tests")
    if not (isinstance(names, list) and names and all(isinstance(name, str) for name in names)):
        raise InputError('"tests" must list the names of one or more tests.')
    given_keys = {key for key, value in entry.items() if value is not None}
    entry["tests"] = parts = [{"test": name} for name in names]
    for key, own in _BY_TEST.items():
        if (given := entry.pop(key, None)) is None:
            continue
        values = given if isinstance(given, list) else [given] * len(names)
        if len(values) != len(names):
            raise InputError(f'"{key}" has {counted(len(values), "value")} for {counted(len(names), "test")}.')
        for part, value in zip(parts, values, strict=True):
            part[own] = value
    if "rule" not in given_keys and (composite := sorted(given_keys & {"weights", "passing", "floors"})):
        raise InputError(f'"{composite[0]}" is for a composite. Add "rule": "composite".')
    with located("correlations"):
        pairs = _correlations(entry, len(names), files)
    entry["correlations"] = [{"first": names[i], "second": names[j], "value": r} for (i, j), r in pairs.items()]
    return entry


def _correlations(entry: dict[str, Any], count: int, files: RecipeFiles) -> dict[tuple[int, int], Any]:
    from engine.analyses.decision.matrix import is_matrix, read_matrix
    from engine.importing.correlations import read_correlations

    given, pairs = entry.get("correlations"), list(combinations(range(count), 2))
    if isinstance(given, dict) and "file" in given:
        columns = given.pop("columns", [part["test"] for part in entry["tests"]])
        if not (isinstance(columns, list) and len(columns) == count and all(isinstance(c, str) for c in columns)):
            raise InputError('"columns" must have the heading of each test\'s column.')
        file = files.open(entry, "correlations", large=True)
        assert file is not None
        if is_matrix(file):
            entry["source"] = file.name
            return read_matrix(file, columns)
        found = read_correlations(file, columns)
        entry |= {"observed": True, "source": found.source}
        return dict(found.values)
    if isinstance(given, str | dict | bool):
        raise InputError('Give one number for every pair, a matrix, or a file as {"file": "scores.csv"}.')
    if not isinstance(given, list):
        return {} if given is None else dict.fromkeys(pairs, given)
    if [len(row) if isinstance(row, list) else 0 for row in given] != [count] * count:
        raise InputError(f"Give one number for every pair, or a matrix of {count} rows of {count}.")
    if any(given[k][k] != 1 for k in range(count)) or any(given[i][j] != given[j][i] for i, j in pairs):
        raise InputError("The matrix must be symmetric, with 1 on its diagonal.")
    return {(i, j): given[i][j] for i, j in pairs}
