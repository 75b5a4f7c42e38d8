"""Guo's (2006) method: each student's likelihood, normalised over an even grid and summed within each level.

Integrating between the cuts gives what an even grid tends to as it is made finer. Each likelihood is held at fixed
nodes, so a level's share of it is a weighted sum of those, with weights that depend on the cuts alone. The sums over
students can therefore be taken once, and any cuts then cost next to nothing.
"""

from itertools import pairwise

import numpy as np
from numpy.polynomial import legendre

from engine.arrays import Floats, Ints
from engine.classification.indices import JointTables, level_chances
from engine.classification.patterns import Patterns, chunks
from engine.classification.suppression import pools
from engine.errors import InputError

MAX_PRODUCTS = 50_000_000
_BLOCKS = 200
_KEPT_PLACES = 64
_NODES, _WEIGHTS = legendre.leggauss(24)
# A panel spans at most so many of the least SE, and of the steepest item's grid steps. A share is then good to 1e-7.
_PANEL_SES, _PANEL_SPACINGS = 9, 24
# For each node, the Legendre series of the share of its weight that lies below a point of the panel.
_BELOW = legendre.legint((legendre.legvander(_NODES, len(_NODES) - 1) * (np.arange(len(_NODES)) + 0.5)).T, lbnd=-1)


class Likelihoods:
    """The students' likelihoods, sorted by observed score: the summed score if `by_raw`, and otherwise the MLE.

    In its methods, the true levels start at `true_cuts` on theta, and the observed levels at `observed_cuts`.
    """

    def __init__(self, patterns: Patterns, by_raw: bool) -> None:
        self._patterns, observed = patterns, patterns.raw if by_raw else patterns.theta
        self._order = np.argsort(observed, kind="stable")
        self._observed, people = observed[self._order], len(observed)
        self._shares = patterns.groups.shares(np.argsort(self._order), people)

        low, high = patterns.bounds
        width = min(_PANEL_SES * patterns.least_se, _PANEL_SPACINGS * patterns.grid.spacing)
        count = int((high - low) / width) + 1
        self._half = (high - low) / count / 2
        self._centres = low + self._half * np.arange(1, 2 * count, 2)
        theta, groups = np.add.outer(self._centres, self._half * _NODES).ravel(), len(patterns.groups.names)
        if groups * len(theta) ** 2 > MAX_PRODUCTS:
            raise InputError(
                f"The range of ability, {low:g} to {high:g}, is too wide for scores as precise as these in so many "
                "groups. Narrow it, or import the responses with fewer group columns."
            )
        self._logs = np.log(np.maximum(patterns.form.probability(theta), 1e-300))
        self._weights = np.tile(_WEIGHTS, count)

        self._kept: dict[int, Floats] = {}

        # Students with the same score are never parted, so that the order of the file's rows changes nothing.
        firsts = np.searchsorted(self._observed, self._observed[:: people // _BLOCKS + 1])
        self._edges: Ints = np.append(np.unique(firsts), people)
        # Each group's likelihood from the students before each edge, and its products between each two nodes.
        self._running = np.zeros((len(self._edges), groups, len(theta)))
        self._products = np.zeros((groups, len(theta), len(theta)))
        for block, (start, stop) in enumerate(pairwise(self._edges.tolist()), 1):
            self._running[block] = self._running[block - 1]
            for run in chunks(start, stop):
                mass, shares = self._mass(run), self._shares[run].tocsc()
                self._running[block] += shares.T @ mass
                for group, own in enumerate(map(slice, shares.indptr[:-1], shares.indptr[1:])):
                    if own.stop > own.start:
                        rows = mass[shares.indices[own]]
                        self._products[group] += rows.T @ rows
        self._products /= patterns.groups.counts[:, None, None]

    def tables(self, true_cuts: Floats, observed_cuts: Floats) -> list[JointTables]:
        """Compute each group's tables. Consistency is the chance that two draws from a student's likelihood agree."""
        within = self._within(true_cuts)
        accuracy = (self._between(self._places(observed_cuts)) @ within).transpose(1, 2, 0)
        consistency = within.T @ self._products @ within
        return [JointTables(*pair) for pair in zip(accuracy.clip(0), consistency.clip(0), strict=True)]

    def level_shares(self, observed_cuts: Floats) -> Floats:
        """Compute the share of each group in each observed level, shaped (groups, levels)."""
        counts = self._patterns.groups.counts
        return (self._between(self._places(observed_cuts)).sum(axis=2) * counts).round().T / counts[:, None]

    def curve(self, true_cuts: Floats, observed_cuts: Floats, least: float) -> tuple[Floats, Floats]:
        """Compute the mean MLE and accuracy of runs of at least `least` students with neighbouring scores."""
        starts, places = self._edges[pools(np.diff(self._edges), least)], self._places(observed_cuts)
        edges = np.union1d(starts, places)
        level = np.searchsorted(places[1:-1], edges[:-1], side="right")
        correct = (self._between(edges)[:, 0] * self._within(true_cuts).T[level]).sum(axis=1) * len(self._order)
        size = np.diff(starts, append=len(self._order))
        theta = np.add.reduceat(self._patterns.theta[self._order], starts) / size
        accuracy = (np.add.reduceat(correct, np.searchsorted(edges, starts)) / size).clip(0, 1)
        return np.sort(theta), accuracy[np.argsort(theta)]

    def _mass(self, run: slice) -> Floats:
        """Compute some students' likelihoods at the nodes, shaped (students, nodes). Each row adds to 1."""
        logs = self._patterns.sums(self._logs, self._order[run])
        logs -= logs.max(axis=1, keepdims=True)
        mass = np.exp(logs.clip(-200, out=logs), out=logs)
        mass *= self._weights
        mass /= mass.sum(axis=1, keepdims=True)
        return mass

    def _within(self, true_cuts: Floats) -> Floats:
        """Compute how much of each node's weight falls in each true level, shaped (nodes, levels)."""
        place = ((true_cuts[:, None] - self._centres) / self._half).clip(-1, 1)
        below: Floats = legendre.legvander(place, len(_NODES)) @ _BELOW
        below[place == -1], below[place == 1] = 0, 1  # exactly, so that an empty level is empty
        return level_chances(1 - below.reshape(len(true_cuts), -1))

    def _places(self, observed_cuts: Floats) -> Ints:
        """Find where each observed level starts among the sorted students, and where the last level ends."""
        return np.concatenate([[0], np.searchsorted(self._observed, observed_cuts), [len(self._order)]])

    def _between(self, places: Ints) -> Floats:
        """Add up each group's likelihoods over the students between each two places, shaped (runs, groups, nodes)."""
        return np.diff([self._before(place) for place in places.tolist()], axis=0)

    def _before(self, place: int) -> Floats:
        """Add up each group's likelihoods over the students before a place, shaped (groups, nodes).

        The last few answers are kept, since a drag moves one cut and leaves the others.
        """
        if (found := self._kept.get(place)) is None:
            block = np.searchsorted(self._edges, place, side="right") - 1
            parts = (self._shares[run].T @ self._mass(run) for run in chunks(self._edges[block], place))
            found = sum(parts, self._running[block])
            if len(self._kept) >= _KEPT_PLACES:
                self._kept.clear()
            self._kept[place] = found
        return found
