"""Reading the correlations among several scores from a file with a row for each student. No row is kept."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.errors import InputError, counted
from engine.importing.document import InputFile
from engine.importing.layout import key
from engine.importing.people import names_people, numbers, refuse_summary
from engine.importing.students import refuse_codes
from engine.importing.table import read_table

LEAST_PAIRS = 30


class ScoreCorrelations(NamedTuple):
    """Pearson correlations by the places of two columns, the lower first, and a phrase that names their `source`."""

    values: dict[tuple[int, int], float]
    source: str


def read_correlations(file: InputFile, columns: Sequence[str]) -> ScoreCorrelations:
    """Correlate each two columns over the students who have both scores. Raises InputError."""
    if len(set(map(key, columns))) < len(columns):
        raise InputError("Each test needs a column of its own.")
    if identifier := next(filter(names_people, columns), None):
        raise InputError(f'{file.name}: "{identifier}" looks like students\' ids, and not like scores.')
    table = read_table(file, columns=columns, expected=columns)
    refuse_summary(table)
    scores = [numbers(table, table.require(name)) for name in columns]
    for name, own in zip(columns, scores, strict=True):
        if (scored := ~np.isnan(own)).any():
            refuse_codes(table, name, own, scored)
    values, fewest = {}, len(table)
    for i, j in combinations(range(len(columns)), 2):
        pair = np.array([scores[i], scores[j]])
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        if pair.shape[1] < LEAST_PAIRS or not np.ptp(pair, axis=1).all():
            raise InputError(
                f'{file.name}: A correlation of "{columns[i]}" and "{columns[j]}" needs {LEAST_PAIRS} or more students '
                "who have both scores, and scores that vary."
            )
        values[i, j], fewest = round(float(np.corrcoef(pair)[0, 1]), 4), min(fewest, pair.shape[1])
    return ScoreCorrelations(values, f"{file.name}, with at least {counted(fewest, 'student')} for each pair")
