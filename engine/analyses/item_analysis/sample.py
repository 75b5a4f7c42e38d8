"""The students of an item analysis with their responses, and all that follows from those whatever else is chosen."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from engine.analyses.checks.settings import Omitted
from engine.analyses.item_analysis.settings import MAX_FORM_ITEMS, MAX_POOL_ITEMS
from engine.arrays import Bools, Floats, Ints
from engine.classification.patterns import Patterns, chunks
from engine.errors import InputError
from engine.irt.item_fit import FitTable, fit_table
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.irt.responses import MISSING, MOST_OMITTED, Responses, given_other_items
from engine.stats.item_scores import score_moments

_LEAST_ITEMS = 3
_MOST_POINTS = 400
_FITTED_STUDENTS = 5000
_FITTING_REACH = 12  # in logits of a typical item, on either side of the median difficulty
_FITTING_ROUNDS = 200


class Sample:
    """The responses to those of `items` that anyone answered, from the students who answered any of them.

    They are `sparse` if students were given different items. Otherwise a blank earns no points, and is 0 in `scores`.
    `kept` marks the file's rows that are here. With no `population`, a normal one is fitted to the responses. Making a
    sample raises InputError, or TooFewStudents if it may not be reported.
    """

    def __init__(
        self,
        responses: Responses,
        items: ItemSet,
        population: NormalPopulation | None,
        omitted: Omitted | None,
        smallest_group: int,
    ) -> None:
        items = responses.answered(items)
        _require_size(len(items), MAX_POOL_ITEMS, "")
        scores = responses.scores_on(items)
        self.kept = (scores != MISSING).any(axis=1)
        if not self.kept.any():
            raise InputError("No student answered any of the items in use.")
        given = np.flatnonzero((scores != MISSING).any(axis=0))
        self.items = items = items.subset(given)
        if not self.kept.all() or len(given) < scores.shape[1]:  # a large file is not copied for nothing
            scores = scores[np.ix_(self.kept, given)]
        self.answered: Ints = (scores != MISSING).sum(axis=0)
        self.sparse = _is_sparse(scores == MISSING, omitted)
        if not self.sparse:
            _require_size(len(items), MAX_FORM_ITEMS, " that every student was given")
            scores = scores.clip(0)
        self.scores = scores
        middle, reach = float(np.median(items.location)), _FITTING_REACH / float(np.median(items.slope))
        bounds = population.limits if population else (middle - reach, middle + reach)
        own = replace(responses, item_ids=tuple(items.ids), scores=scores, groups=())
        self._patterns = Patterns(own, items, bounds, max(smallest_group, 2), None)
        self.raw: Ints = self._patterns.raw.astype(np.intp)
        self.population = population or self._fitted_population(bounds)

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def quadrature(self) -> tuple[Floats, Floats]:
        """Even points on theta, and the population's share at each."""
        theta = self._points(self.population.limits, self.population.sd / 4)
        density = self.population.density(theta)
        return theta, density / density.sum()

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """The items' means and covariances, before any weight. The responses must not be sparse."""
        return score_moments(self.scores)

    @cached_property
    def fit_tables(self) -> list[FitTable]:
        """Each item's observed and expected scores at each raw score. The responses must not be sparse."""
        return [fit_table(self.items, k, column, self.raw, *self.quadrature) for k, column in enumerate(self.scores.T)]

    @cached_property
    def q3(self) -> tuple[Floats, Floats]:
        """Yen's (1984) Q3 of each pair of items, and its SE, both shaped (items, items).

        Residuals are taken at each student's EAP. The SE comes from the spread of the residuals' products, so it is
        large where a few students' slips on two easy items make the whole correlation.
        """
        theta, size = self.quadrature[0], len(self.items)
        ability = np.concatenate([self._posterior(run) @ theta for run in chunks(0, len(self))])
        sums, products, squares = np.zeros(size), np.zeros((size, size)), np.zeros((size, size))
        for run in chunks(0, len(self)):
            residual = self.scores[run].T - self.items.expected_score(ability[run])
            sums += residual.sum(axis=1)
            products += residual @ residual.T
            squares += residual**2 @ residual.T**2
        mean, products, squares = sums / len(self), products / len(self), squares / len(self)
        covariance = products - np.outer(mean, mean)
        sd = np.sqrt(covariance.diagonal().clip(1e-300))
        return covariance / np.outer(sd, sd), np.sqrt((squares - products**2).clip(0) / len(self)) / np.outer(sd, sd)

    @cached_property
    def expected_totals(self) -> tuple[Floats, Floats]:
        """The mean and variance of the points that each item should earn from all the students who answered it.

        They are averaged over each student's posterior, which is right however the items were chosen.
        """
        theta = self.quadrature[0]
        students = np.zeros((len(self.items), len(theta)))
        for run in chunks(0, len(self)):
            students += csr_array((self.scores[run] != MISSING).T, dtype=float) @ self._posterior(run)
        mean, variance = item_moments(self.items, theta)
        return (students * mean).sum(axis=1), (students * variance).sum(axis=1)

    @cached_property
    def _log_probability(self) -> Floats:
        return _log_probability(self.items, self.quadrature[0])

    def _posterior(self, people: slice) -> Floats:
        """Compute some students' posteriors on the quadrature, shaped (students, points)."""
        posterior = self._likelihood(self._log_probability, people) * self.quadrature[1]
        return posterior / posterior.sum(axis=1, keepdims=True)

    def _likelihood(self, log_probability: Floats, people: slice) -> Floats:
        logs = self._patterns.sums(log_probability, people)
        return np.exp(logs - logs.max(axis=1, keepdims=True))

    def _points(self, limits: tuple[float, float], widest: float) -> Floats:
        """Space points no further apart than any student's SE, which integrates a posterior to about 1e-8."""
        spacing = min(self._patterns.least_se, 0.7 / self.items.steepness.max(), widest)
        return np.linspace(*limits, min(int((limits[1] - limits[0]) / spacing) + 2, _MOST_POINTS))

    def _fitted_population(self, bounds: tuple[float, float]) -> NormalPopulation:
        """Fit a normal distribution of ability by EM, to students taken evenly through the file."""
        theta = self._points(bounds, np.inf)
        people = slice(None, None, len(self) // _FITTED_STUDENTS + 1)
        likelihood, density = self._likelihood(_log_probability(self.items, theta), people), np.ones(len(theta))
        for _ in range(_FITTING_ROUNDS):
            shares = density * ((1 / (likelihood @ density)) @ likelihood) / len(likelihood)
            mean = shares @ theta
            sd = max(np.sqrt(shares @ (theta - mean) ** 2), theta[1] - theta[0])
            density = np.exp(-0.5 * ((theta - mean) / sd) ** 2) + 1e-100
        # Reports print the two, and an exact mean could be set against that of a file with one student more.
        places = 2 - int(np.floor(np.log10(3 * sd)))
        return NormalPopulation(mean=round(float(mean), places), sd=round(float(sd), places))


def item_moments(items: ItemSet, theta: Floats) -> tuple[Floats, Floats]:
    """Compute the mean and variance of each item's score at each theta, both shaped (items, points)."""
    probability, score = items.probability(theta), np.arange(items.categories)
    mean = score @ probability
    return mean, score**2 @ probability - mean**2


def _is_sparse(blank: Bools, omitted: Omitted | None) -> bool:
    """Whether students were given different items. `blank` is shaped (students, items).

    Unless the analyst says, they were if there are more blanks than omitting would explain: either in one item, as in
    an adaptive test, or among some of the students, as when they took another form with a few of the same items.
    """
    if omitted is not None:
        return omitted == "not_given" and bool(blank.any())
    return bool(blank.mean(axis=0).max() > MOST_OMITTED or given_other_items(blank).any())


def _log_probability(items: ItemSet, theta: Floats) -> Floats:
    return np.log(items.probability(theta).clip(1e-300))


def _require_size(count: int, most: int, which: str) -> None:
    if count < _LEAST_ITEMS:
        raise InputError(
            f"An item analysis needs responses to at least {_LEAST_ITEMS} items, and these are to {count}."
        )
    if count > most:
        raise InputError(f"An item analysis can have at most {most:,} items{which}, not {count:,}. Choose a form.")
