"""Ability estimates by MLE, WLE, EAP and MAP, for many people at once.

Items are tabulated once, on a `ThetaGrid` or at quadrature nodes. A response then adds one row of a table to a person's
running totals, whatever the item's model. MLE, WLE and MAP are the global maximum within the bounds, and EAP is the
mean of the posterior within them.
"""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Floats, Ints, chunks_of, even_slices
from engine.errors import InputError
from engine.irt.grid import Rows, ThetaGrid
from engine.irt.items import ItemSet
from engine.progress import Progress

Estimator = Literal["MLE", "WLE", "EAP", "MAP"]
MapSe = Literal["posterior", "information"]
ESTIMATORS: tuple[Estimator, ...] = ("MLE", "WLE", "EAP", "MAP")

MAX_GRID_POINTS = 3000
# The grid's spacing times the steepest slope. At this value, estimates are well within 1e-4 SD of brute force.
_SPACING = 0.42
# Warm's equation multiplies item curves together, so it bends faster than any one of them.
_WLE_FINENESS = 1.4
# Rows are updated in chunks of this many values, so that they are still in the processor's cache when they are read.
# With smaller chunks, threads would lose more in waiting for the interpreter's lock than the cache saves.
_CHUNK_CELLS = 800_000
_RESCALE_EVERY = 8  # responses between two rescalings of a likelihood
_PEOPLE_AT_ONCE = 4000
_SPARSE = 0.2  # with a smaller share of the items answered, a sparse matrix product is the quicker
_NO_INFORMATION = 1e-300  # in place of 0, which has no logarithm
_LEAST_SINGLE = 1e-36  # single precision starts to lose digits a little below this


class Prior(NamedTuple):
    """A normal prior in the bank's metric. MLE and WLE use only its SD, which sets how fine their grid is."""

    mean: float
    sd: float


def grid_for(items: ItemSet, bounds: tuple[float, float], sd: float, fineness: float = 1.0) -> ThetaGrid:
    """Make a grid that is fine enough for the steepest of the items, and then `fineness` times finer.

    `sd` is the population's or the prior's. Raises InputError if the grid would need too many points, which suggests
    that the bounds, `sd` and the items are not in one metric.
    """
    steepness = items.steepness
    # An estimate's error goes as spacing^8 x steepness^7, so the steepest items can do with a little less.
    allowance = max(steepness.max() * sd / 3, 1) ** (1 / 8)
    spacing = min(allowance * _SPACING / steepness.max(), sd / 4)
    if (bounds[1] - bounds[0]) / spacing > MAX_GRID_POINTS:
        steepest = int(steepness.argmax())
        raise InputError(
            f"The bounds {bounds[0]:g} to {bounds[1]:g} are too far apart for a population SD of {sd:g} and item "
            f'"{items.ids[steepest]}" (D x a = {items.slope[steepest]:g}). Check that all three are in one metric.'
        )
    return ThetaGrid(*bounds, spacing / fineness)


class ScoringTables:
    """The curves of some items, tabulated for tests of up to `longest` of them. Each table is made on first use.

    A table has a row for each item, or else for each item and category, at item x `items.categories` + score.
    """

    def __init__(
        self, items: ItemSet, bounds: tuple[float, float], prior: Prior, longest: int, fineness: float = 1.0
    ) -> None:
        self.items, self.prior, self.longest = items, prior, longest
        self.grid = grid_for(items, bounds, prior.sd, fineness)
        self._rounded: dict[str, Rows] = {}

    def summand(self, name: Literal["score", "information", "warm"], *, single: bool) -> Rows:
        """Give one of these tables, in `single` precision if that is asked for and none of its values would be lost.

        Estimates in the tails depend on very small values. Of all three tables, the least are the information's or J's.
        """
        table: Floats = getattr(self, name)
        if single and name not in self._rounded:
            least = self.information.min() * min(self.items.slope.min(), 1)
            self._rounded[name] = table.astype(np.float32) if least > _LEAST_SINGLE else table
        return self._rounded[name] if single else table

    @cached_property
    def finer(self) -> "ScoringTables":
        """The same tables on the finer grid that WLE needs."""
        return ScoringTables(self.items, (self.grid.low, self.grid.high), self.prior, self.longest, _WLE_FINENESS)

    @cached_property
    def score(self) -> Floats:
        """The derivative of the log-probability of each response, shaped (items x categories, grid points)."""
        return self.items.score(self.grid.points).reshape(-1, len(self.grid.points))

    @cached_property
    def information(self) -> Floats:
        """The Fisher information of each item, shaped (items, grid points)."""
        return self.items.information(self.grid.points)

    @cached_property
    def warm(self) -> Floats:
        """Each item's -J / 2, shaped (items, grid points). At the WLE, the sum of these equals l' times I."""
        return self.items.warm(self.grid.points) / -2

    @cached_property
    def quadrature(self) -> tuple[Floats, Floats]:
        """Gauss-Legendre nodes and the prior's weights, close enough for the narrowest possible posterior."""
        most = np.sort(self.information, axis=0)[-self.longest :].sum(axis=0).max()
        gap = min(1.2 / np.sqrt(most + self.prior.sd**-2), 2.2 * self.grid.spacing)
        half = (self.grid.high - self.grid.low) / 2
        nodes, weights = leggauss(max(int(np.pi * half / gap), 64))
        theta = self.grid.low + half * (nodes + 1)
        log_density = -0.5 * ((theta - self.prior.mean) / self.prior.sd) ** 2
        return theta, weights * np.exp(log_density - log_density.max())

    @cached_property
    def likelihood(self) -> Floats:
        """The probability of each response, shaped (items x categories, quadrature nodes)."""
        theta, _ = self.quadrature
        return self.items.probability(theta).reshape(-1, len(theta))

    @cached_property
    def moments(self) -> Floats:
        """The values 1, t and t squared at the quadrature nodes, shaped (3, nodes).

        t is theta less the bounds' middle.
        """
        return (self.quadrature[0] - (self.grid.low + self.grid.high) / 2) ** np.arange(3)[:, None]


class Scorer:
    """Scores up to `capacity` response patterns by one estimator.

    Each pattern is a row of running totals. Call `start` and then `add` or `advance` for each response, or else `load`
    whole patterns. Read the estimates with `theta` and then `se`.

    WLE is the root of Warm's (1989) equation l' + J / 2I = 0 at which the integral of its left side is highest. Here l'
    is the derivative of the log-likelihood, and I is the test information. The SE of MLE and WLE is 1 / sqrt(I). That
    of EAP and MAP is the posterior SD. If `map_se` is "information", MAP's is 1 / sqrt(I + 1 / prior variance) instead.

    `track` names totals to keep although the estimator does not need them: "information", or "likelihood", which starts
    at the prior's weights and so is proportional to the posterior. `extra` tables, with a row for each item and
    category, are summed too. `total` reads any of them.

    With `single`, the sums on the grid are kept in single precision, which takes half the time and memory. That moves
    an estimate by about 1e-7 SD, and the same on any processor. Only rows that have a response may then be read.
    """

    def __init__(
        self,
        tables: ScoringTables,
        estimator: Estimator,
        capacity: int,
        *,
        map_se: MapSe = "posterior",
        track: Collection[str] = (),
        extra: Mapping[str, Floats] | None = None,
        single: bool = False,
    ) -> None:
        tables = tables.finer if estimator == "WLE" else tables
        self.tables, self.estimator = tables, estimator
        self._posterior_se = estimator == "EAP" or (estimator == "MAP" and map_se == "posterior")
        self._added = 0
        points, prior = tables.grid.points, tables.prior
        definitions = {name: _RunningTotal(table, True) for name, table in (extra or {}).items()}
        if estimator != "EAP":
            pull = (prior.mean - points) / prior.sd**2 if estimator == "MAP" else 0.0
            definitions["score"] = _RunningTotal(tables.summand("score", single=single), True, pull)
        if "information" in track or not self._posterior_se:
            information = tables.summand("information", single=single)
            definitions["information"] = _RunningTotal(information, False, _NO_INFORMATION)
        if estimator == "WLE":
            definitions["warm"] = _RunningTotal(tables.summand("warm", single=single), False)
        if "likelihood" in track or self._posterior_se:
            definitions["likelihood"] = _RunningTotal(tables.likelihood, True, tables.quadrature[1], np.multiply)
        self._definitions = definitions
        self._totals = {name: np.empty((capacity, t.shape[1]), t.dtype) for name, (t, *_) in definitions.items()}
        self._moments = np.empty((3, 0))  # of each row's posterior, from the last call of `theta` for EAP

    def start(self, count: int) -> None:
        """Reset the first `count` rows to patterns with no responses."""
        self._added = 0
        for name, totals in self._totals.items():
            totals[:count] = self._definitions[name].empty

    def load(self, patterns: NDArray[np.integer]) -> None:
        """Set the first rows to whole patterns, shaped (rows, items), with -1 for an item that was not answered.

        It is `start` and every `add` as one matrix product, which is several times quicker.
        """
        from scipy.sparse import csr_array

        items, answered = self.tables.items, patterns >= 0
        first = (items.max_score + 1).cumsum() - (items.max_score + 1)  # of each item's columns, one for each score
        starts = np.append(0, answered.sum(axis=1).cumsum())
        item, score = np.nonzero(np.arange(items.categories) <= items.max_score[:, None])
        given = csr_array((np.ones(starts[-1]), (patterns + first)[answered], starts), (len(patterns), len(item)))
        indicators = given.toarray() if answered.mean() > _SPARSE else given
        for name, (table, by_category, empty, combine) in self._definitions.items():
            rows = table[item * items.categories + score if by_category else item]
            if combine is np.multiply:
                logs = indicators @ np.log(rows.clip(_NO_INFORMATION))
                self._totals[name][: len(patterns)] = empty * np.exp(logs - logs.max(axis=1, keepdims=True))
            else:
                self._totals[name][: len(patterns)] = empty + indicators @ rows

    def copy(self, source: Ints, target: Ints) -> None:
        """Copy the totals of the rows `source` into the rows `target`."""
        for totals in self._totals.values():
            totals[target] = totals.take(source, axis=0)

    def add(self, item: Ints, response: Ints, rows: Ints | None = None) -> None:
        """Add one response to each of `rows`, which by default are the first `len(item)`."""
        add = self._adder(item, response, rows)
        for chunk in self._chunks(len(item)):
            add(chunk)

    def advance(self, item: Ints, response: Ints) -> Floats:
        """Add one response to each of the first rows, and return their estimates.

        It is `add` and `theta` in one pass.
        """
        return self.theta(len(item), self._adder(item, response, None))

    def total(self, name: str, rows: Ints) -> Rows:
        """Give a copy of one running total for some rows, shaped (rows, the width of its table)."""
        return self._totals[name].take(rows, axis=0)

    def theta(self, count: int, before: Callable[[slice], None] = lambda _: None) -> Floats:
        """Estimate theta for the first `count` rows.

        `before` is called with each chunk of rows just before it is read.
        """
        grid, totals = self.tables.grid, self._totals
        if self.estimator == "EAP":
            self._moments = np.empty((3, count))
            for chunk in self._chunks(count):
                before(chunk)
                self._integrate(totals["likelihood"][chunk], self._moments[:, chunk])
            return self._moments[1] / self._moments[0] + (grid.low + grid.high) / 2
        theta = np.empty(count)
        for chunk in self._chunks(count):
            before(chunk)
            less = (totals["warm"][chunk], totals["information"][chunk]) if self.estimator == "WLE" else None
            theta[chunk] = grid.maximise(totals["score"][chunk], less)
        return theta

    def log_information(self, rows: Ints, theta: Floats) -> Floats:
        """Give the log of the test information of some rows' items, each at its own theta."""
        return self.tables.grid.read_log(self._totals["information"], rows, theta)

    def se(self, rows: Ints, theta: Floats) -> Floats:
        """Compute the standard errors of some rows, at the estimates that `theta` or `advance` has just returned."""
        if self._posterior_se:
            if self.estimator == "EAP":
                moments = self._moments.take(rows, axis=1)
            else:
                moments = np.empty((3, len(rows)))
                for chunk in self._chunks(len(rows)):
                    self._integrate(self.total("likelihood", rows[chunk]), moments[:, chunk])
            mass, first, second = moments
            return np.sqrt(np.maximum(second / mass - (first / mass) ** 2, 0))
        precision = np.exp(self.log_information(rows, theta))
        return 1 / np.sqrt(precision + (self.tables.prior.sd**-2 if self.estimator == "MAP" else 0))

    def _chunks(self, count: int) -> list[slice]:
        return chunks_of(count, len(self.tables.grid.points), _CHUNK_CELLS)

    def _adder(self, item: Ints, response: Ints, rows: Ints | None) -> Callable[[slice], None]:
        """Make the function that adds these responses to one chunk of the rows."""
        self._added += 1
        category = item * self.tables.items.categories + response
        rescaling = rows is not None or self._added % _RESCALE_EVERY == 0

        def add(chunk: slice) -> None:
            for name, (table, by_category, _, combine) in self._definitions.items():
                new = self._totals[name][chunk if rows is None else rows[chunk]]
                combine(new, table.take((category if by_category else item)[chunk], axis=0), out=new)
                if rescaling and name == "likelihood":  # or a long test's likelihood would underflow
                    new *= 1 / (new @ self.tables.moments[0])[:, None]
                if rows is not None:  # it is a copy, not a view
                    self._totals[name][rows[chunk]] = new

        return add

    def _integrate(self, likelihood: Rows, moments: Floats) -> None:
        """Fill in the rows' `moments` (3, rows). BLAS is quicker with three vectors than with one narrow matrix."""
        np.matmul(likelihood, self.tables.moments[:, :, None], out=moments[:, :, None])


class _RunningTotal(NamedTuple):
    """The definition of one running total.

    Each response `combine`s a row of `table` into it: the row of the item, or of its category if `by_category`. `empty`
    is its value before any response.
    """

    table: Rows
    by_category: bool
    empty: Floats | float = 0.0
    combine: np.ufunc = np.add


def estimate(
    items: ItemSet,
    responses: ArrayLike,
    estimator: Estimator,
    *,
    bounds: tuple[float, float],
    prior: Prior,
    map_se: MapSe = "posterior",
    progress: Progress | None = None,
) -> tuple[Floats, Floats]:
    """Estimate theta from item scores shaped (people, items), in which -1 is an item that was not answered.

    Returns the estimates and their standard errors, each shaped (people,) and in the bank's metric. `Scorer` defines
    both.
    """
    patterns = np.asarray(responses)
    longest = max(int((patterns >= 0).sum(axis=1).max()), 1)
    tables = ScoringTables(items, bounds, prior, longest)
    scorer = Scorer(tables, estimator, min(len(patterns), _PEOPLE_AT_ONCE), map_se=map_se)
    theta, se = np.empty((2, len(patterns)))
    for part in even_slices(len(patterns), -(-len(patterns) // _PEOPLE_AT_ONCE)):
        count = len(patterns[part])
        if progress:
            progress.check()
        scorer.load(patterns[part])
        theta[part] = scorer.theta(count)
        se[part] = scorer.se(np.arange(count), theta[part])
    return theta, se
