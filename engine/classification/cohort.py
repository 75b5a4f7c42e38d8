"""A student file summarised by group and by score. That does not depend on the cuts, so it is done once."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Floats, Ints
from engine.classification.groups import Groups
from engine.classification.suppression import pools
from engine.errors import InputError
from engine.irt.students import Students

_SE_BINS = 100
_STUDENTS_A_BIN = 50
# Bins of 50 would flatten the curve of a small file.
_FINE_BINS, _STUDENTS_A_FINE_BIN = 30, 10

Places = NDArray[np.int32]


class Atoms(NamedTuple):
    """The distinct pairs of score and SE in a file, in ascending order of score.

    `weights` is each group's share at each pair, shaped (pairs, groups).
    """

    score: Floats
    se: Floats
    weights: csr_array


class Cohort:
    """The students of one file, with the groups that may be reported.

    `scores` are the distinct scores in ascending order, and `index` is each row's place among them. `weights` is each
    group's share at each score, shaped (scores, groups). Group 0 is everyone. Groups that are hidden
    `beside` these are hidden here too.
    """

    def __init__(self, students: Students, smallest_group: int, beside: Groups | None = None) -> None:
        self.students, self.smallest_group = students, smallest_group
        self.groups = Groups(
            students.groups, len(students.score), smallest_group, students.freq, students.weight, beside, students.score
        )
        self.scores, self.index = np.unique(students.score, return_inverse=True)
        self.weights = self.groups.shares(self.index, len(self.scores))

    @cached_property
    def everyone(self) -> Floats:
        """All students' share at each score, which is the first column of `weights`."""
        return self.weights @ np.eye(self.weights.shape[1])[0]

    @cached_property
    def counts(self) -> Floats:
        """The number of students at each score, ignoring their sampling weights."""
        return np.bincount(self.index, self.students.freq).astype(float)

    @cached_property
    def mean(self) -> Floats:
        """Each group's mean score."""
        return self.weights.T @ self.scores

    @cached_property
    def variance(self) -> Floats:
        """The variance of each group's scores, with divisor N - 1."""
        count, centre = self.groups.counts, self.mean[0]
        spread = self.weights.T @ (self.scores - centre) ** 2 - (self.mean - centre) ** 2
        return spread.clip(0) * count / np.maximum(count - 1, 1)

    def by_group(self) -> list[tuple[Places, Floats]]:
        """List, for each group, the places of its scores among `scores` and its share at each."""
        columns = self.weights.tocsc()
        runs = map(slice, columns.indptr[:-1], columns.indptr[1:])
        return [(columns.indices[run].astype(np.int32), columns.data[run]) for run in runs]

    @cached_property
    def _below(self) -> list[tuple[Places, Floats]]:
        return [(places, np.append(0, share.cumsum())) for places, share in self.by_group()]

    def level_shares(self, cuts: Floats) -> Floats:
        """Compute the share of each group whose actual score is in each level, shaped (groups, levels)."""
        bounds = np.concatenate([[0], np.searchsorted(self.scores, cuts), [len(self.scores)]]).astype(np.int32)
        return np.array([np.diff(below[np.searchsorted(places, bounds)]) for places, below in self._below])

    def place_of(self, shares: Floats) -> Ints:
        """Find the places among `scores` of the given quantiles of all students."""
        return np.searchsorted(self._below[0][1][1:], shares).clip(0, len(self.scores) - 1)

    @cached_property
    def se_curve(self) -> tuple[tuple[float, float], ...]:
        """The typical SE along the scale, as (score, SE) points.

        Each point is a geometric mean over enough students to say nothing about any one of them.
        """
        return self._se_curve(_STUDENTS_A_BIN)

    @cached_property
    def fine_se_curve(self) -> tuple[tuple[float, float], ...]:
        """The same as `se_curve`, but with more points if the file is small."""
        return self._se_curve(float(np.clip(self.students.count / _FINE_BINS, _STUDENTS_A_FINE_BIN, _STUDENTS_A_BIN)))

    @cached_property
    def has_rounded_ses(self) -> bool:
        """Whether the scores and their SEs are all whole numbers."""
        se = self.students.se
        return se is not None and self.students.whole and not np.nan_to_num(se % 1).any()

    def _se_curve(self, students_a_bin: float) -> tuple[tuple[float, float], ...]:
        se = self.students.se
        assert se is not None
        known = ~np.isnan(se)
        index = self.index[known]
        count = np.ones(len(index)) if self.students.freq is None else self.students.freq[known]
        if count.sum() < min(self.smallest_group, self.students.count):
            raise InputError(
                f"Fewer than {self.smallest_group} students have a standard error, too few to stand for the others. "
                "Import the students again without the SE column."
            )
        least = max(students_a_bin, self.smallest_group, count.sum() / _SE_BINS)
        bins = np.searchsorted(pools(np.bincount(index, count), least)[1:], index, side="right")
        size = np.bincount(bins, count)
        scores, logs = (np.bincount(bins, count * values) / size for values in (self.scores[index], np.log(se[known])))
        return tuple(zip(scores.tolist(), np.exp(logs).tolist(), strict=True))

    @cached_property
    def median_se(self) -> float:
        """The median of `se_curve`, whose bins hold about equally many students."""
        return float(np.median([se for _, se in self.se_curve]))

    @cached_property
    def typical_se(self) -> Floats:
        """The SE that `se_curve` gives at each row's score."""
        scores, errors = np.array(self.se_curve).T
        return np.interp(self.scores, scores, errors)[self.index]

    @cached_property
    def se(self) -> Floats:
        """Each row's SE. A student who has none gets the SE that is typical of the score."""
        assert self.students.se is not None
        absent = np.isnan(self.students.se)
        return np.where(absent, self.typical_se, self.students.se) if absent.any() else self.students.se

    @cached_property
    def atoms(self) -> Atoms:
        """The file reduced to its distinct pairs of score and SE."""
        errors, which = np.unique(self.se, return_inverse=True)
        pairs, index = np.unique(self.index * len(errors) + which, return_inverse=True)
        place, error = np.divmod(pairs, len(errors))
        weights = self.weights if len(pairs) == len(self.scores) else self.groups.shares(index, len(pairs))
        return Atoms(self.scores[place], errors[error], weights)
