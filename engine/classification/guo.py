"""Guo's (2006) method: each student's likelihood, normalised over an even grid and summed within each level."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from engine.classification.cuts import PlacedCuts
from engine.classification.groups import Groups
from engine.classification.suppression import require_enough
from engine.errors import InputError
from engine.irt.estimation import grid_for
from engine.irt.items import ItemSet
from engine.irt.models import Floats
from engine.irt.population import gauss_legendre
from engine.irt.responses import MISSING, Responses

_CHUNK_PEOPLE = 1000


class Patterns:
    """The responses to one form's items, from the students who answered any. An unanswered item is left out of the
    likelihood, and earns no points. `beside` are the groups of the test's student file.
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
        self.scores, self.form, self.bounds = scores[kept], form, bounds
        self.missing = responses.missing + int((~kept).sum())
        groupings = [grouping._replace(codes=grouping.codes[kept]) for grouping in responses.groups]
        self.groups = Groups(groupings, len(self.scores), smallest_group, beside=beside)
        self._grid = grid_for(form, bounds, (bounds[1] - bounds[0]) / 10)

    def _sums(self, table: Floats, people: slice) -> Floats:
        """The sums of the rows of `table` (items, categories, points) that some people's responses pick."""
        scores = self.scores[people]
        answered = scores != MISSING
        picked = (scores + np.arange(len(self.form)) * self.form.categories)[answered]
        pointers = np.append(0, answered.sum(axis=1).cumsum())
        rows = table.reshape(-1, table.shape[2])
        return csr_array((np.ones(len(picked)), picked, pointers), shape=(len(scores), len(rows))) @ rows

    def _runs(self) -> list[slice]:
        return [slice(start, start + _CHUNK_PEOPLE) for start in range(0, len(self.scores), _CHUNK_PEOPLE)]

    @cached_property
    def theta(self) -> Floats:
        """Maximum likelihood estimates within the bounds."""
        table = self.form.score(self._grid.points)
        return np.concatenate([self._grid.maximise(self._sums(table, run)) for run in self._runs()])

    @cached_property
    def raw(self) -> Floats:
        return self.scores.clip(0).sum(axis=1).astype(float)

    @cached_property
    def alpha(self) -> Floats:
        """Each group's coefficient alpha (Cronbach, 1951)."""

        def variance(values: Floats) -> Floats:
            return self.groups.mean(values**2) - self.groups.mean(values) ** 2

        count, total = len(self.form), variance(self.raw)
        if count < 2:
            return np.full(len(total), np.nan)
        within = sum(variance(column.clip(0).astype(float)) for column in self.scores.T)
        return count / (count - 1) * (1 - within / np.where(total > 1e-9, total, np.nan))

    def true_levels(self, cuts: PlacedCuts) -> Floats:
        """The share of each student's likelihood in each level, shaped (people, levels).

        Integrating between the cuts gives what an even grid tends to as it is made finer.
        """
        low, high = self.bounds
        least_se = self.form.test_information(self._grid.points).max() ** -0.5
        width = min(3 * least_se, 6 * self._grid.spacing)
        even = np.linspace(low, high, int((high - low) / width) + 2)
        theta, weight = gauss_legendre(np.unique(np.concatenate([even, cuts.theta]).clip(low, high)))
        within = weight[:, None] * (cuts.true_level(theta)[:, None] == np.arange(len(cuts.theta) + 1))
        table = np.log(np.maximum(self.form.probability(theta), 1e-300))
        parts = []
        for run in self._runs():
            logs = self._sums(table, run)
            logs -= logs.max(axis=1, keepdims=True)
            mass = np.exp(logs.clip(-200), out=logs) @ within
            parts.append(mass / mass.sum(axis=1, keepdims=True))
        return np.concatenate(parts)
