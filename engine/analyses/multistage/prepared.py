"""A panel joined to its test's items, population, scale and cuts."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.analyses.design.population import fitted_population
from engine.analyses.multistage.recursion import ModuleScores
from engine.analyses.multistage.settings import MAX_PATH_POINTS, MAX_PATHS, USUAL_GRID_POINTS, MultistagePanel
from engine.arrays import Floats, Ints
from engine.cat.study import DEFAULT_BOUNDS_SDS
from engine.classification.cuts import place_cuts
from engine.classification.form_scores import score_limits
from engine.errors import InputError, listed, located
from engine.irt.bank import Bank, Item
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.irt.scales import ReportingScale
from engine.model.parts import is_pool, items_of, main_form, require_cuts_in, scale_of
from engine.model.test import TestData

_GRID_SDS = 4
# In SDs. It keeps an estimate that is exactly on a cut, or halfway between two reported scores, from falling short.
_NUDGE = 1e-8

_Modules = tuple[tuple[str, tuple[Item, ...]], ...]


class PreparedPanel(NamedTuple):
    """All that a panel is evaluated with. The `cuts` and `grid` are on theta. `raw_form` is the test's main form."""

    scores: ModuleScores
    grid: Floats
    cuts: Floats
    scale: ReportingScale | None
    raw_form: ItemSet | None

    def level_of(self, estimates: Floats) -> Ints:
        """Give the level of each estimated theta, from 0."""
        return np.searchsorted(self.cuts, estimates + _NUDGE * self.scores.population.sd, side="right")

    def reported(self, estimates: Floats) -> Floats:
        """Give the score that each estimated theta is reported as, which with no reporting scale is that theta."""
        if not (scale := self.scale):
            return estimates
        theta = estimates + _NUDGE * self.scores.population.sd
        return scale.convert(scale.form.true_score(theta) if scale.form else theta)


def prepared(test: TestData, panel: MultistagePanel) -> PreparedPanel:
    """Check a panel against its test, and tabulate its modules. Raises InputError."""
    modules = module_items(test, panel)
    population = fitted_population(test, _together(modules))
    bounds = panel.bounds or population.within(DEFAULT_BOUNDS_SDS)
    low, high, points = panel.grid or (*population.within(_GRID_SDS), USUAL_GRID_POINTS)
    if not bounds[0] <= population.mean <= bounds[1] or low > bounds[1] or high < bounds[0]:
        raise InputError(
            f"The bounds {bounds[0]:g} to {bounds[1]:g} must hold the population's mean, {population.mean:g}, and some "
            f"of the grid, {low:g} to {high:g}. Give them in the bank's metric."
        )
    form = main_form(test)
    if test.cuts.metric == "raw" and test.cuts.values:
        _require_whole_form(test, form, panel)
    scale, cuts = scale_of(test, form), np.empty(0)
    raw_form = items_of(test, form) if form is not None or test.cuts.metric == "raw" else None
    if test.cuts.values:
        cuts = place_cuts(test.cuts, scale, raw_form).theta
        require_cuts_in(population, cuts)
    grid = np.linspace(low, high, points).round(12) + 0.0  # so that the point read as -3.6 is -3.6
    stages = tuple(tuple(module.name for module in stage) for stage in panel.stages)
    edges = (*cuts.tolist(), *(score_limits(population, scale) if scale else ()))
    scores = _tabulated(modules, stages, population, bounds, edges, tuple(grid.tolist()))
    return PreparedPanel(scores, grid, cuts, scale, raw_form)


def _require_whole_form(test: TestData, form: str | None, panel: MultistagePanel) -> None:
    """Raise InputError if raw cuts would be read on a pool or on one module, since no standard is set on either."""
    if is_pool(test, form):
        what = "the whole bank, which is a pool"
    elif len(panel.modules) > 1 and form is not None and any(module.form == form for module in panel.modules):
        what = f'"{form}", which is only one module'
    else:
        return
    raise InputError(
        f"The cuts are raw scores on {what}. The same raw score means something else on each path, so give the cuts "
        "on θ or on the reporting scale, or make the form on which they were set the test's first."
    )


def module_items(test: TestData, panel: MultistagePanel) -> _Modules:
    """Pair each module's name with its active items. Raises InputError unless the paths can all be given."""
    if empty := [module.name for module in panel.modules if module.form is None and not module.items]:
        raise InputError(
            f"These modules have no items yet: {listed(empty, 7)}. Assemble or import them, or give each a form."
        )
    items = {}
    for module in panel.modules:
        with located(f'Module "{module.name}"'):
            items[module.name] = _usable(test.bank, module.ids_in(test))
    _check_paths(panel, items)
    return tuple(items.items())


def module_paths(panel: MultistagePanel) -> list[list[str]]:
    """Name the modules of each path. Raises InputError if there are too many, or if a module is on none."""
    paths = [[panel.stages[0][0].name]]
    for stage in panel.stages[1:]:
        paths = [[*path, name] for path in paths for name in panel.next_of(panel.module(path[-1]))]
        if len(paths) > MAX_PATHS:
            raise InputError(f"A panel can have at most {MAX_PATHS} paths. Remove some routes.")
        if unreached := [module.name for module in stage if not any(path[-1] == module.name for path in paths)]:
            raise InputError(f'No route leads to "{unreached[0]}". Add one, or remove the module.')
    return paths


def _check_paths(panel: MultistagePanel, items: Mapping[str, Sequence[Item]]) -> None:
    points = {name: sum(int(item.weight or 1) * len(item.locations) for item in own) for name, own in items.items()}
    for path in module_paths(panel):
        if (total := sum(points[name] for name in path)) > MAX_PATH_POINTS:
            raise InputError(f"A path can have at most {MAX_PATH_POINTS} points, but {'-'.join(path)} has {total:,}.")
        met: dict[str, str] = {}
        for name in path:
            for item in items[name]:
                if met.setdefault(item.id, name) != name:
                    raise InputError(
                        f'The item "{item.id}" is in both "{met[item.id]}" and "{name}", so some students would be '
                        "given it twice."
                    )


@lru_cache(128)
def _usable(bank: Bank, ids: tuple[str, ...]) -> tuple[Item, ...]:
    return tuple(bank.usable(ids))


@lru_cache(4)
def _together(modules: _Modules) -> ItemSet:
    return ItemSet([item for _, items in modules for item in items])


# Dragging a routing cut changes none of these.
@lru_cache(4)
def _tabulated(
    modules: _Modules,
    stages: tuple[tuple[str, ...], ...],
    population: NormalPopulation,
    bounds: tuple[float, float],
    edges: tuple[float, ...],
    grid: tuple[float, ...],
) -> ModuleScores:
    return ModuleScores(dict(modules), stages, population, bounds, edges, grid)
