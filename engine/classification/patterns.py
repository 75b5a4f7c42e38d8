"""The response patterns on a form: their groups, scores and reliability. Nothing here depends on the cuts."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Ints
from engine.classification.groups import Groups
from engine.classification.suppression import require_enough, require_spread
from engine.errors import InputError
from engine.irt.estimation import grid_for
from engine.irt.items import ItemSet
from engine.irt.responses import MISSING, Responses

_CHUNK_PEOPLE = 1000


def chunks(start: int, stop: int) -> list[slice]:
    """Split the students from `start` to `stop` into slices that are small enough to stay in the processor's cache."""
    return [slice(first, min(first + _CHUNK_PEOPLE, stop)) for first in range(start, stop, _CHUNK_PEOPLE)]


class Patterns:
    """The responses to one form's items, from the students who answered any of them.

    An unanswered item is left out of the likelihood, and earns no points. `bounds` limit the estimates of theta.
    `beside` are the groups of the test's student file, whose hidden groups are hidden here too. Making one raises
    InputError.
    """

    def __init__(
        self,
        responses: Responses,
        form: ItemSet,
        bounds: tuple[float, float],
        smallest_group: int,
        beside: Groups | None,
    ) -> None:
        scores = responses.scores_on(form)
        kept = (scores != MISSING).any(axis=1)
        if not kept.any():
            raise InputError("No student answered any of the form's items.")
        require_enough(int(kept.sum()), smallest_group, "response file")
        self.scores, self.form, self.bounds = scores if kept.all() else scores[kept], form, bounds
        self.missing = responses.missing + int((~kept).sum())
        groupings = [grouping._replace(codes=grouping.codes[kept]) for grouping in responses.groups]
        self.raw: Floats = form.raw_scores(self.scores)
        require_spread(np.unique(self.raw, return_counts=True)[1], smallest_group, "response file")
        self.groups = Groups(groupings, len(self.scores), smallest_group, beside=beside, scores=self.raw)
        self.grid = grid_for(form, bounds, (bounds[1] - bounds[0]) / 10)

    def sums(self, table: Floats, people: slice | Ints) -> Floats:
        """Add up, for each of some students, the rows of `table` that the student's responses pick.

        `table` is shaped (items, categories, points), and the result (students, points).
        """
        scores = self.scores[people]
        answered = scores != MISSING
        picked = (scores + np.arange(len(self.form)) * self.form.categories)[answered]
        pointers = np.append(0, answered.sum(axis=1).cumsum())
        rows = table.reshape(-1, table.shape[2])
        return csr_array((np.ones(len(picked)), picked, pointers), shape=(len(scores), len(rows))) @ rows

    @cached_property
    def least_se(self) -> float:
        """A lower bound on every student's SE, given the most items that any student answered."""
        most = (self.scores != MISSING).sum(axis=1).max()
        return float(np.sort(self.form.information(self.grid.points), axis=0)[-most:].sum(axis=0).max() ** -0.5)

    @cached_property
    def theta(self) -> Floats:
        """Each student's maximum likelihood estimate, within the bounds."""
        table = self.form.score(self.grid.points)
        return np.concatenate([self.grid.maximise(self.sums(table, run)) for run in chunks(0, len(self.scores))])

    @cached_property
    def blanks(self) -> tuple[int, int]:
        """The number of unanswered items, and the number of students who left any."""
        by_student = (self.scores == MISSING).sum(axis=1)
        return int(by_student.sum()), int(np.count_nonzero(by_student))

    @cached_property
    def alpha(self) -> Floats:
        """Each group's coefficient alpha (Cronbach, 1951)."""
        return self.alpha_of(np.arange(len(self.form)))

    def alpha_of(self, members: Ints) -> Floats:
        """Compute each group's coefficient alpha on the items at these positions."""

        def variance(values: Floats) -> Floats:
            return self.groups.mean(values**2) - self.groups.mean(values) ** 2

        if (count := len(members)) < 2:
            return np.full(len(self.groups.names), np.nan)
        raw, within = np.zeros(len(self.scores)), np.zeros(len(self.groups.names))
        for item in members:
            points = self.scores[:, item].clip(0) * float(self.form.weight[item])
            raw += points
            within += variance(points)
        total = variance(raw)
        return count / (count - 1) * (1 - within / np.where(total > 1e-9, total, np.nan))
