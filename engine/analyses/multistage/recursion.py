"""The joint distribution of a panel's paths and raw scores at each ability, and the theta that each score is given.

The Lord and Wingersky (1984) recursion runs through a module, the totals that route along a path are kept, and the
next module's scores are added to those (Lim, Davey and Wells, 2021).
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.analyses.multistage.settings import Scoring
from engine.arrays import Bools, Floats
from engine.irt.bank import Item
from engine.irt.grid import ThetaGrid
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.irt.summed import score_distribution
from engine.stats.quadrature import gauss_legendre

_PIECE = 2.0  # the width that eight nodes cover, in the least standard error, for integrals to about 1e-9
_MOST_PIECES = 200
_CELL = 0.2  # the spacing of the characteristic curves, in logits of the steepest item, for thetas to about 1e-8
_MOST_CELLS = 2000


class Path(NamedTuple):
    """The `modules` that some students have taken so far.

    `joint`, shaped (perfect score + 1, points), is the chance of taking them and of having each raw score on them.
    `reachable` marks the raw scores that the routing and the items' weights allow.
    """

    modules: tuple[str, ...]
    joint: Floats
    reachable: Bools

    @property
    def name(self) -> str:
        """The modules' names, joined as in "1R-2E-3M"."""
        return "-".join(self.modules)


class ModuleScores:
    """The score distributions of a panel's `modules`, and all else that does not depend on the routing.

    They are held at the points `theta`: first ascending quadrature `nodes`, which no piece's `edges` straddle, and then
    the `grid`. `weight` is the population's share at each point, which is 0 on the grid. `stages` name the modules.
    """

    def __init__(
        self,
        modules: Mapping[str, Sequence[Item]],
        stages: Sequence[Sequence[str]],
        population: NormalPopulation,
        bounds: tuple[float, float],
        edges: Sequence[float],
        grid: Sequence[float],
    ) -> None:
        self.modules = {name: ItemSet(items) for name, items in modules.items()}
        self.population, self.bounds = population, bounds
        self.items = ItemSet(list({item.id: item for items in modules.values() for item in items}.values()))
        place = {id_: k for k, id_ in enumerate(self.items.ids)}
        self.members = {name: np.array([place[id_] for id_ in own.ids]) for name, own in self.modules.items()}

        prior = NormalPopulation(mean=population.mean, sd=population.sd)  # which is never truncated
        low, high = prior.limits
        information = self.information(np.linspace(*prior.within(4), 41))
        most = np.sum([np.max([information[name] for name in stage], axis=0) for stage in stages], axis=0).max()
        width = _PIECE * min((most + prior.sd**-2) ** -0.5, 1.5 / self.items.steepness.max())
        even = np.linspace(low, high, min(int(np.ceil((high - low) / width)), _MOST_PIECES) + 1)
        self.nodes, weight = gauss_legendre(np.unique(np.concatenate([even, population.limits, edges]).clip(low, high)))
        self.theta = np.concatenate([self.nodes, grid])
        self._prior, share = (
            np.append(weight * each.density(self.nodes), np.zeros(len(grid))) for each in (prior, population)
        )
        self.weight = share / share.sum()
        self._distribution = {name: score_distribution(own, self.theta) for name, own in self.modules.items()}
        self._converted: dict[tuple[tuple[str, ...], bool], Floats] = {}

    def information(self, theta: Floats) -> dict[str, Floats]:
        """Compute each module's information at these thetas."""
        each = self.items.information(theta)
        return {name: each[members].sum(axis=0) for name, members in self.members.items()}

    def first(self, module: str) -> Path:
        """Give the path of the first stage's module."""
        return Path((module,), self._distribution[module], self._possible(module))

    def extended(self, path: Path, low: int, high: int, module: str) -> Path:
        """Give the path of those who go on to `module` with raw scores from `low` to just under `high`."""
        added = self._distribution[module]
        joint = np.zeros((len(path.joint) + len(added) - 1, len(self.theta)))
        _add_convolution(joint[low:], path.joint[low:high], added)
        raw = np.arange(len(path.reachable))
        reachable = np.convolve(path.reachable & (raw >= low) & (raw < high), self._possible(module))
        return Path((*path.modules, module), joint, reachable.astype(bool))

    def estimates(self, path: Path, scoring: Scoring) -> Floats:
        """Give the theta of each raw score on a path, from 0 to perfect.

        "tcc" is where the path's characteristic curve meets the score, within the bounds. "eap" is the posterior mean
        as if the path were a fixed form. "eap_routed" also conditions on the path, and is NaN where nobody can be.
        """
        if scoring == "eap_routed":
            routed = self._posterior_mean(path.joint)
            return np.where(np.isnan(routed) & path.reachable, self.estimates(path, "eap"), routed)
        key = (path.modules, scoring == "tcc")
        if key not in self._converted:
            self._converted[key] = self._inverted(path.modules) if scoring == "tcc" else self._eap(path.modules)
        return self._converted[key]

    def routing_estimates(self, path: Path, scoring: Scoring) -> Floats:
        """Give the thetas that route by each raw score so far. They never depend on the routing before."""
        return self.estimates(path, "tcc" if scoring == "tcc" else "eap")

    def _possible(self, module: str) -> Bools:
        possible = np.zeros(len(self._distribution[module]), bool)
        possible[self.modules[module].possible_scores] = True
        return possible

    def _eap(self, modules: Sequence[str]) -> Floats:
        path = self.first(modules[0])
        for module in modules[1:]:
            path = self.extended(path, 0, len(path.joint), module)
        theta = self._posterior_mean(path.joint)
        # A total that the weights make impossible is put between its neighbours, so that the table has no gaps.
        known = np.flatnonzero(~np.isnan(theta))
        return np.asarray(np.interp(np.arange(len(theta)), known, theta[known]))

    def _posterior_mean(self, joint: Floats) -> Floats:
        mass = joint @ self._prior
        return np.asarray(joint @ (self._prior * self.theta) / np.where(mass > 0, mass, np.nan))

    @cached_property
    def _characteristic(self) -> tuple[ThetaGrid, dict[str, Floats]]:
        """A grid between the bounds, and each module's characteristic curve on it."""
        low, high = self.bounds
        grid = ThetaGrid(low, high, max(_CELL / self.items.steepness.max(), (high - low) / _MOST_CELLS))
        each = self.items.expected_score(grid.points) * self.items.weight[:, None]
        return grid, {name: each[members].sum(axis=0) for name, members in self.members.items()}

    def _inverted(self, modules: Sequence[str]) -> Floats:
        """Invert a path's characteristic curve. Tabulating the modules once is much faster than `ItemSet.theta_at`."""
        grid, curves = self._characteristic
        raw = np.arange(sum(self.modules[name].perfect_score for name in modules) + 1.0)
        # A score less the curve falls through zero at its theta, as a derivative does at a maximum.
        theta = grid.maximise(raw[:, None] - sum(curves[name] for name in modules))
        theta[[0, -1]] = self.bounds
        return theta


def _add_convolution(total: Floats, first: Floats, second: Floats) -> None:
    """Add to `total` the distribution of the sum of two scores. Each array is shaped (scores, points)."""
    shorter, longer = sorted((first, second), key=len)
    for score, chance in enumerate(shorter):
        total[score : score + len(longer)] += chance * longer
