"""Item selection rules, which say how good each item would be as each test's next one.

A rule only gives values. They are positive and of single precision, shaped (tests, items), and at most 1. A selector
then applies exposure control and the blueprint, so every rule works with all of those. A rule need not know which items
a test has had.

To add a rule, name it in `settings.Selection` and add a case to `selection_rule`. If it reads one of the scorer's
totals, ask for that in `loop.StudyCondition.scorers`. If it depends on the test's length, say so in `design.paths_of`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.cat.study import Study
from engine.irt.estimation import Scorer, ScoringTables
from engine.irt.grid import ThetaGrid
from engine.stats import rng

Values = NDArray[np.float32]

LEAST_VALUE = 1e-15
# Bins of theta per grid cell. Within one bin, the ratio of two items' information is linear to about 1e-4.
BINS_PER_CELL = 8


class SelectionState(NamedTuple):
    """The state of some tests in progress, as a selection rule sees it. Each has had `given` items.

    `theta` holds their interim estimates in the bank's metric, `rows` their rows in the `scorer`, and `keys` their
    random keys. Each is shaped (tests,).
    """

    given: int
    theta: Floats
    scorer: Scorer
    rows: Ints
    keys: rng.Keys


SelectionRule = Callable[[SelectionState], Values]


def selection_rule(study: Study, tables: ScoringTables, longest: int) -> SelectionRule:
    """Make the study's selection rule, for tests of up to `longest` items.

    "information" is Fisher information at the estimate, and "cut" is that at the cut nearest to the estimate. "random"
    gives each simulee a random order of the items.
    """
    match study.settings.selection:
        case "information":
            return InformationRule(tables)
        case "cut":
            at_cuts = _relative(tables.items.information(study.cuts).T)
            halfway = (study.cuts[1:] + study.cuts[:-1]) / 2
            return lambda state: at_cuts[np.searchsorted(halfway, state.theta)]
        case "posterior":
            return _posterior_weighted(tables)
        case "stratified":
            return _stratified(tables, study.settings.strata, longest)
        case "random":
            item_keys = rng.text_keys(f"order {id_}" for id_ in tables.items.ids)
            return lambda state: rng.uniform(state.keys[:, None] + item_keys).astype(np.float32)
    raise ValueError("A weighted rule has a selector of its own, in engine.cat.weighted.")


def information_bins(tables: ScoringTables) -> tuple[ThetaGrid, Floats]:
    """Divide theta into narrow bins. Returns them, and the log information at their edges, shaped (edges, items)."""
    grid = tables.grid
    bins = ThetaGrid(grid.low, grid.high, grid.spacing / BINS_PER_CELL * (1 + 1e-12))
    return bins, grid.subdivide(np.log(tables.information), BINS_PER_CELL)


def bin_and_share(bins: ThetaGrid, theta: Floats) -> tuple[Ints, Values]:
    """Give each theta's bin, and the share of the bin that lies below it."""
    bin_, x = bins.locate(theta)
    return bin_, np.minimum(x + 0.5, 1 - 1e-6).astype(np.float32)  # so that no value rounds to 0


class Information:
    """Each item's Fisher information relative to the best item's, interpolated within narrow bins of theta.

    Calling it with thetas shaped (tests,) gives values shaped (tests, items).
    """

    def __init__(self, tables: ScoringTables) -> None:
        self._bins, log_information = information_bins(tables)
        edges = _relative(np.exp(log_information))
        self._left, self._change = edges[:-1], np.diff(edges, axis=0)

    def __call__(self, theta: Floats) -> Values:
        bin_, share = bin_and_share(self._bins, theta)
        values = self._change.take(bin_, axis=0)
        values *= share[:, None]
        values += self._left.take(bin_, axis=0)
        return values

    def of(self, theta: Floats, items: Ints) -> Values:
        """Give the values of some items alone. They and `items` are shaped (tests, n)."""
        bin_, share = bin_and_share(self._bins, theta)
        cells = bin_[:, None] * self._left.shape[1] + items
        return self._change.take(cells) * share[:, None] + self._left.take(cells)


class InformationRule:
    """The `SelectionRule` of maximum information."""

    def __init__(self, tables: ScoringTables) -> None:
        self.information = Information(tables)

    def __call__(self, state: SelectionState) -> Values:
        return self.information(state.theta)


def _posterior_weighted(tables: ScoringTables) -> SelectionRule:
    """Make the rule that averages information over the posterior (van der Linden, 1998)."""
    by_nodes: dict[int, Floats] = {}

    def values(state: SelectionState) -> Values:
        nodes, _ = state.scorer.tables.quadrature  # WLE's finer tables have other nodes
        if len(nodes) not in by_nodes:
            by_nodes[len(nodes)] = tables.items.information(nodes).T
        return _relative(state.scorer.total("likelihood", state.rows) @ by_nodes[len(nodes)])

    return values


def _stratified(tables: ScoringTables, strata: int, longest: int) -> SelectionRule:
    """Make the a-stratified rule (Chang and Ying, 1999).

    The bank is split into equal strata by slope, and the test into as many equal stages, which take the flattest
    stratum first. Within a stratum, the best item is the one whose location is nearest the estimate. Items of other
    strata keep a small value, in case a blueprint needs them.
    """
    items = tables.items
    stratum = np.empty(len(items), np.intp)
    stratum[np.lexsort((rng.text_keys(items.ids), items.slope))] = np.arange(len(items)) * strata // len(items)

    def values(state: SelectionState) -> Values:
        stage = state.given * strata // longest
        distance = np.abs(items.location - state.theta[:, None]) / tables.prior.sd
        return (0.01 ** np.minimum(np.abs(stratum - stage), 4) / (1 + distance)).astype(np.float32)

    return values


def _relative(values: Floats) -> Values:
    """Scale each row so that its highest value is 1, and keep every value above 0."""
    return np.maximum(values / values.max(axis=1, keepdims=True), LEAST_VALUE).astype(np.float32)
