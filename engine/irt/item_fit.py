"""The fit of an item to its parameters, among students who have the same raw score (Orlando and Thissen, 2000)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.irt.bank import Item
from engine.irt.items import ItemSet
from engine.irt.summed import score_distribution

_LEAST_EXPECTED = 1.0
# The parameters that each model has beside its difficulty or its steps.
_OTHER_PARAMETERS = {"1PL": 0, "2PL": 1, "3PL": 2, "PCM": 0, "GPCM": 1, "GRM": 1}


class FitTable(NamedTuple):
    """The `observed` and `expected` numbers of students with each score on one item, at each raw score on its form.

    Both are shaped (perfect raw score + 1, the item's points + 1).
    """

    observed: Floats
    expected: Floats

    def pooled(self, starts: Ints) -> "FitTable":
        """Join the rows into runs, which begin at the raw scores `starts`."""
        return FitTable(*(np.add.reduceat(counts, starts) for counts in self))


class SX2(NamedTuple):
    """An item's S-X2 over its `groups` of raw scores. It is NaN if they leave no degree of freedom."""

    groups: int
    s_x2: float
    df: float


def fit_table(
    form: ItemSet, place: int, scores: NDArray[np.int8], raw: Ints, theta: Floats, weight: Floats
) -> FitTable:
    """Make the table of the item at `place`, from each student's score on it and `raw` score on the form.

    `theta` and `weight` are the population's quadrature. The form needs two items or more.
    """
    top, times = form.max_score[place], form.weight[place]
    rest = score_distribution(form.subset(np.delete(np.arange(len(form)), place)), theta)
    own = form.subset(np.array([place])).probability(theta)[0]
    joint = np.zeros((form.perfect_score + 1, top + 1))
    for score in range(top + 1):
        joint[times * score : times * score + len(rest), score] = rest @ (own[score] * weight)
    observed = np.bincount(raw * (top + 1) + scores, minlength=joint.size).reshape(joint.shape).astype(float)
    chance = joint / np.maximum(joint.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return FitTable(observed, observed.sum(axis=1, keepdims=True) * chance)


def s_x2(table: FitTable, item: Item) -> SX2:
    """Compute S-X2, for an item of any number of points (Kang and Chen, 2008).

    Zero and perfect raw scores are left out. From a raw score of 1 upwards, scores join a group until it expects a
    student at every item score. Those that are left over join the last group.
    """
    inner = FitTable(table.observed[1:-1], table.expected[1:-1])
    ends, gathered = [], np.zeros(table.expected.shape[1])
    for end, expected in enumerate(inner.expected, 1):
        gathered = gathered + expected
        if gathered.min() >= _LEAST_EXPECTED:
            ends.append(end)
            gathered = np.zeros_like(gathered)
    points = len(item.locations)
    df = len(ends) * points - points - _OTHER_PARAMETERS[item.model]
    if df < 1:
        return SX2(len(ends), np.nan, np.nan)
    observed, expected = inner.pooled(np.array([0, *ends[:-1]]))
    return SX2(len(ends), float(((observed - expected) ** 2 / expected).sum()), df)


def rmsd(table: FitTable) -> float:
    """Compute the size of a misfit, from a table that is pooled so that every row has students.

    It is the root mean square, over students, of the observed less the expected share who reach an item score, for the
    score at which that is largest. What sampling alone would add is taken out, so that it does not depend on N.
    """
    students = table.observed.sum(axis=1, keepdims=True)
    observed, expected = (counts.cumsum(axis=1)[:, :-1] / students for counts in table)
    excess = (students * (observed - expected) ** 2 - expected * (1 - expected)).sum(axis=0) / students.sum()
    return float(np.sqrt(max(excess.max(), 0)))
