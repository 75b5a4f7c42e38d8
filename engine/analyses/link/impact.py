"""What a link does to the new form's raw cuts and to the share of its students in each level."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.analyses.link.settings import UsedSide
from engine.arrays import Floats
from engine.classification.cuts import lowest_possible
from engine.irt.items import ItemSet
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableReporting
from engine.irt.summed import score_distribution
from engine.model.parts import is_pool, items_of
from engine.model.population import population_of
from engine.model.students import cuts_of, theta_scores_of

_POINTS = 2000  # of a normal population that has no form to take
_SEARCH_ERROR = 1e-6  # in raw points, by which the search for the constants can miss a whole score


def form_of(side: UsedSide) -> ItemSet | None:
    """Give the form that one side of a link equates, or None if its test has only a pool."""
    return None if is_pool(side.data, side.form) else items_of(side.data, side.form)


@dataclass(frozen=True)
class OldCuts:
    """The old test's cuts on `theta`, shaped (cuts,) or, once they are linked, (links, cuts).

    A raw cut at or below chance has no theta. It is carried as its share `of_chance`, shaped (cuts,), as it is in
    true-score equating.
    """

    theta: Floats
    of_chance: Floats

    @classmethod
    def of(cls, side: UsedSide) -> Self:
        """Place the cuts of a link's old side. Raises InputError."""
        cuts = cuts_of(side.data, side.form, summed=True)
        form = cuts.score_metric.summed
        of_chance = cuts.raw_on(form) / form.chance_score if form and form.chance_score else np.zeros(len(cuts.theta))
        return cls(cuts.theta, of_chance)

    def linked(self, constants: Floats) -> Self:
        """Put the cuts on the new metric under each slope and intercept, which are shaped (links, 2)."""
        return replace(self, theta=(self.theta - constants[:, 1:]) / constants[:, :1])

    def raw_on(self, form: ItemSet) -> tuple[Floats, Floats]:
        """Give the expected raw score at each cut, and the lowest raw score that reaches it, each shaped as `theta`."""
        expected = form.true_score(self.theta.ravel().clip(-1e9, 1e9)).reshape(self.theta.shape)
        expected = np.where(self.theta == -np.inf, self.of_chance * form.chance_score, expected)
        return expected, lowest_possible(form, np.ceil(expected - _SEARCH_ERROR).clip(max=form.perfect_score + 1))


@dataclass(frozen=True)
class NewScores:
    """The scores of those who took the new test, which no link changes.

    `scores` are ascending raw scores on `form` or, with no form, thetas on the new test's own metric. `shares` is the
    share at each. `students` counts them, and is 0 for a normal population.
    """

    form: ItemSet | None
    scores: Floats
    shares: Floats
    students: int = 0

    @classmethod
    def of(cls, side: UsedSide) -> Self:
        """Take the test's students, or else its normal population. Raises InputError."""
        test, form = side.data, form_of(side)
        if isinstance(test.population, StudentPopulation):
            scored = theta_scores_of(test, test.population, side.form)
            cohort, metric = scored.cohort, scored.score_metric
            shares = cohort.everyone
            count = test.population.students.count if test.population.are_people else 0
            if not metric.summed:
                return cls(None, scored.theta, shares, count)
            raw = metric.scale.raw_of(cohort.scores) if isinstance(metric.scale, TableReporting) else cohort.scores
            return cls(metric.summed, raw, shares, count)
        population = population_of(test, form or items_of(test))
        if form is None:
            return cls(None, population.quantile((np.arange(_POINTS) + 0.5) / _POINTS), np.full(_POINTS, 1 / _POINTS))
        theta, weight = population.quadrature(())
        return cls(form, np.arange(form.perfect_score + 1.0), score_distribution(form, theta) @ weight)

    def by_level(self, cuts: OldCuts, *, smooth: bool = False) -> Floats:
        """Compute the share in each level, shaped (links, levels), from the linked `cuts`.

        A raw cut moves in whole points, so the shares jump as a link changes. The `smooth` shares spread each raw score
        over the point above it, which makes them fit for a standard error.
        """
        below = np.append(0, self.shares.cumsum())
        if self.form is None:
            under = below[np.searchsorted(self.scores, cuts.theta)]
        elif smooth:
            whole = np.arange(self.form.perfect_score + 2.0)
            under = np.interp(cuts.raw_on(self.form)[0] + 0.5, whole, below[np.searchsorted(self.scores, whole)])
        else:
            under = below[np.searchsorted(self.scores, cuts.raw_on(self.form)[1])]
        return np.diff(under, prepend=0, append=below[-1], axis=1)
