"""Sending a population through a panel stage by stage, with the analyst's routing cuts or with proposed ones."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.analyses.multistage.recursion import ModuleScores, Path
from engine.analyses.multistage.settings import Module, MultistagePanel
from engine.arrays import Floats, Ints
from engine.cat.study import DEFAULT_BOUNDS_SDS
from engine.errors import InputError

_CROSSING_POINTS = 401


class Routed(NamedTuple):
    """A `panel` with every route and cut spelled out, and the paths that `end` with each of its modules.

    `raw_cuts` are the routing cuts as raw scores, for each path that goes on, by its modules.
    """

    panel: MultistagePanel
    end: Mapping[str, Sequence[Path]]
    raw_cuts: Mapping[tuple[str, ...], Ints]

    @property
    def paths(self) -> list[Path]:
        """The paths through every stage, from the easiest to the hardest."""
        place = {module.name: k for k, module in enumerate(self.panel.modules)}
        whole = [path for module in self.panel.stages[-1] for path in self.end[module.name]]
        return sorted(whole, key=lambda path: [place[name] for name in path.modules])


def routed(panel: MultistagePanel, scores: ModuleScores) -> Routed:
    """Follow every route of a panel. Raises InputError if a cut is beyond every score."""
    stages = panel.stages
    end: dict[str, list[Path]] = defaultdict(list)
    end[stages[0][0].name].append(scores.first(stages[0][0].name))
    settled, raw_cuts = {}, {}
    for stage in stages[:-1]:
        for module in stage:
            following = tuple(panel.next_of(module))
            cuts = module.cuts or _proposed(panel, module, end, scores)
            _require_within_reach(panel, module, end[module.name], scores)
            settled[module.name] = module.model_copy(update={"next": following, "cuts": cuts})
            for path in end[module.name]:
                raw = raw_cuts[path.modules] = np.searchsorted(routing_scores(panel, path, scores), cuts)
                for (low, high), name in zip(pairwise([0, *raw.tolist(), len(path.joint)]), following, strict=True):
                    end[name].append(scores.extended(path, low, high, name))
    modules = tuple(settled.get(module.name, module) for module in panel.modules)
    return Routed(panel.model_copy(update={"modules": modules}), end, raw_cuts)


def routing_scores(panel: MultistagePanel, path: Path, scores: ModuleScores) -> Floats:
    """Give what is compared with the routing cuts, for each raw score on a path so far. It never falls."""
    if panel.route_by == "raw":
        return np.arange(len(path.joint), dtype=float)
    return np.maximum.accumulate(scores.routing_estimates(path, panel.scoring))


def theta_places(sd: float) -> int:
    """Give the decimal places of a routing cut on theta, which moves by about a hundredth of the population's SD."""
    return 2 - round(math.log10(sd))


def _require_within_reach(panel: MultistagePanel, module: Module, paths: Sequence[Path], scores: ModuleScores) -> None:
    """Refuse a cut that must be in another metric, since it would send every student the same way."""
    if panel.route_by == "theta":
        ends = (*scores.bounds, *scores.population.within(DEFAULT_BOUNDS_SDS))
        if beyond := [cut for cut in module.cuts if not min(ends) <= cut <= max(ends)]:
            raise InputError(
                f'A routing cut after "{module.name}" is θ = {beyond[0]:g}, but estimates lie between {min(ends):.4g} '
                f"and {max(ends):.4g}. Give it in the bank's metric, or route by raw score."
            )
    elif module.cuts and module.cuts[-1] > (top := max(len(path.joint) - 1 for path in paths)):
        raise InputError(
            f'A routing cut after "{module.name}" is {module.cuts[-1]:g}, but the highest raw score so far is {top}.'
        )


def _proposed(
    panel: MultistagePanel, module: Module, end: Mapping[str, Sequence[Path]], scores: ModuleScores
) -> tuple[float, ...]:
    """Propose a module's cuts. Where the next modules' information does not cross in order, shares are made equal."""
    following = panel.next_of(module)
    if len(following) < 2:
        return ()
    theta = _crossings(following, scores) if panel.propose == "information" else None
    if theta is None:
        theta = _equal_shares(panel, module, end, scores)
    paths = end[module.name]
    possible = np.unique(np.concatenate([routing_scores(panel, path, scores)[path.reachable] for path in paths]))
    if panel.route_by == "theta":
        places = theta_places(scores.population.sd)
        cuts = _with_every_route_taken(theta, possible, np.append(possible[:1], (possible[:-1] + possible[1:]) / 2))
        return tuple((_apart(np.round(cuts * 10.0**places)) / 10.0**places + 0.0).round(places).tolist())
    # One raw cut serves every path into the module, so their conversions are averaged by the paths' shares.
    top = max(len(path.joint) for path in paths)
    if top < len(following):
        raise InputError(f'"{module.name}" has too few score points for {len(following)} routes.')
    tables = [np.pad(scores.routing_estimates(p, panel.scoring), (0, top - len(p.joint)), "edge") for p in paths]
    shares = [(path.joint @ scores.weight).sum() + 1e-12 for path in paths]
    raw = np.searchsorted(np.average(tables, axis=0, weights=shares), theta).clip(1).astype(float)
    cuts = _apart(_with_every_route_taken(raw, possible, possible))
    return tuple(np.minimum(cuts, np.arange(top - len(cuts), top)).tolist())


def _with_every_route_taken(cuts: Floats, possible: Floats, openings: Floats) -> Floats:
    """Move cuts as little as it takes to give every route one of the ascending `possible` scores, if there are enough.

    `openings` holds, for each of those scores, a cut that makes it the lowest of a route.
    """
    if len(possible) <= len(cuts):
        return cuts
    lowest = np.searchsorted(possible, cuts)
    spread = np.minimum(_apart(lowest.clip(1).astype(float)), np.arange(len(possible) - len(cuts), len(possible)))
    return np.where(spread == lowest, cuts, openings[spread.astype(np.intp)])


def _apart(whole: Floats) -> Floats:
    """Raise whole numbers as little as it takes for each to be above the one before."""
    steps = np.arange(len(whole))
    return np.asarray(np.maximum.accumulate(whole - steps) + steps)


def _crossings(modules: Sequence[str], scores: ModuleScores) -> Floats | None:
    """Find the thetas at which each module becomes more informative than the one before, or None if one never does.

    Of several crossings, the one that gives the population most information is taken.
    """
    theta = np.linspace(*scores.population.within(4), _CROSSING_POINTS)
    information, density = scores.information(theta), scores.population.density(theta)
    found = []
    for easier, harder in pairwise(modules):
        lead = information[easier] - information[harder]
        falls = np.flatnonzero((lead[:-1] > 0) & (lead[1:] <= 0))
        if not falls.size:
            return None
        k = falls[np.cumsum(lead * density)[falls].argmax()]
        found.append(theta[k] + (theta[k + 1] - theta[k]) * lead[k] / (lead[k] - lead[k + 1]))
    return np.array(found) if (np.diff(found) > 0).all() else None


def _equal_shares(
    panel: MultistagePanel, module: Module, end: Mapping[str, Sequence[Path]], scores: ModuleScores
) -> Floats:
    """Find the estimated thetas that split the students of a whole stage most evenly over the modules of the next."""
    paths = [path for name in panel.names_in(module.stage) for path in end[name]]
    estimates = np.concatenate([scores.routing_estimates(path, panel.scoring)[path.reachable] for path in paths])
    shares = np.concatenate([(path.joint @ scores.weight)[path.reachable] for path in paths])
    theta, index = np.unique(estimates, return_inverse=True)
    below = np.cumsum(np.bincount(index, shares))
    between = (theta + np.append(theta[1:], theta[-1])) / 2
    stage = panel.names_in(module.stage + 1)
    places = np.sort([stage.index(name) for name in panel.next_of(module)])
    wanted = (places[:-1] + places[1:] + 1) / (2 * len(stage))
    return np.asarray(between[np.abs(below - wanted[:, None]).argmin(axis=1)])
