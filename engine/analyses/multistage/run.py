"""Evaluating a multistage panel exactly."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from engine.analyses.classification.run import index_table
from engine.analyses.design.population import as_normal
from engine.analyses.kind import Result
from engine.analyses.multistage.prepared import PreparedPanel, prepared
from engine.analyses.multistage.recursion import Path
from engine.analyses.multistage.routing import Routed, routed
from engine.analyses.multistage.settings import MultistagePanel, PanelDetails
from engine.arrays import Floats
from engine.classification.groups import ALL
from engine.classification.indices import indices, joint_tables
from engine.model.test import TestData

_CURVE_POINTS = 81


def evaluate(test: TestData, panel: MultistagePanel) -> Result[PanelDetails]:
    """Compute a panel's figures for the test's population. Raises InputError.

    The tables are those of the result files, and two more: `modules` has a row for each module, and `information` has
    a column for each, numbered in the same order.
    """
    ready = prepared(test, panel)
    scores = ready.scores
    routes = routed(panel, scores)
    paths = routes.paths
    estimates = np.concatenate([scores.estimates(path, panel.scoring) for path in paths])
    reachable = np.concatenate([path.reachable for path in paths])
    # From here on, an outcome is a path together with a raw score on it.
    chance = np.concatenate([path.joint[path.reachable] for path in paths])
    tables = {
        **_errors(ready, chance, estimates[reachable]),
        **_classification(ready, chance, estimates[reachable]),
        **_path_tables(ready, paths),
        **_module_tables(ready, routes),
        "scores": _conversion(ready, paths, estimates),
    }
    details = PanelDetails(
        panel=routes.panel,
        proposed=tuple(
            new.name for old, new in zip(panel.modules, routes.panel.modules, strict=True) if new.cuts != old.cuts
        ),
        paths=tuple(path.modules for path in paths),
        population=as_normal(scores.population),
        bounds=scores.bounds,
        true_cuts=tuple(ready.cuts.tolist()),
        marks=tuple((ready.scale.true_score(ready.cuts) if ready.scale and ready.cuts.size else ready.cuts).tolist()),
    )
    return Result(tables, details)


def _errors(ready: PreparedPanel, chance: Floats, estimates: Floats) -> dict[str, pd.DataFrame]:
    """Make the tables of errors on each scale, from each outcome's estimate and its `chance` at each point.

    A true scale score is kept within the scale's limits, but is not rounded.
    """
    theta, weight = ready.scores.theta, ready.scores.weight
    scales = {"theta": (estimates, theta)}
    if form := ready.raw_form:
        scales["raw"] = form.true_score(estimates), form.true_score(theta)
    if scale := ready.scale:
        scales["scale"] = ready.reported(estimates), scale.true_score(theta).clip(scale.lowest, scale.highest)
    conditional, overall, on_grid = {}, [], slice(-len(ready.grid), None)
    for name, (observed, true) in scales.items():
        centre = true @ weight
        mean, square = (observed - centre) ** [[1], [2]] @ chance
        bias, variance = mean + centre - true, np.maximum(square - mean**2, 0)
        prefix = "" if name == "theta" else f"{name}_"
        figures = {"bias": bias, "se": np.sqrt(variance), "rmse": np.sqrt(bias**2 + variance)}
        conditional[name] = true[on_grid]
        conditional |= {prefix + stat: values[on_grid] for stat, values in figures.items()}
        between, within = (mean - mean @ weight) ** 2 @ weight, variance @ weight
        reliability = between / (between + within) if between + within > 0 else np.nan
        overall.append((name, bias @ weight, np.sqrt((bias**2 + variance) @ weight), reliability))
    return {
        "conditional": pd.DataFrame(conditional),
        "overall": pd.DataFrame(overall, columns=["metric", "bias", "rmse", "reliability"]),
    }


def _classification(ready: PreparedPanel, chance: Floats, estimates: Floats) -> dict[str, pd.DataFrame]:
    """Make the table of classification indices, if there are cuts. A second sitting is routed afresh."""
    if not ready.cuts.size:
        return {}
    nodes, levels = ready.scores.nodes, len(ready.cuts) + 1
    observed = chance[:, : len(nodes)].T @ np.eye(levels)[ready.level_of(estimates)]
    true_level = np.searchsorted(ready.cuts, nodes, side="right")
    (tables,) = joint_tables(true_level, ready.scores.weight[: len(nodes), None], observed.__getitem__, levels)
    rows = [(ALL, *row) for row in indices(tables)]
    rows += [(ALL, "true_cut", f"cut{k}", cut) for k, cut in enumerate(ready.cuts.tolist(), 1)]
    return {"indices": index_table(rows)}


def _path_tables(ready: PreparedPanel, paths: Sequence[Path]) -> dict[str, pd.DataFrame]:
    scores, points = ready.scores, len(ready.grid)
    names, taken = [path.name for path in paths], np.array([path.joint.sum(axis=0) for path in paths])
    shares = {
        "path": names,
        "items": [sum(len(scores.modules[name]) for name in path.modules) for path in paths],
        "points": [len(path.joint) - 1 for path in paths],
        "share": taken @ scores.weight,
    }
    chances = {
        "path": np.repeat(names, points),
        "theta": np.tile(ready.grid, len(paths)),
        "probability": taken[:, -points:].ravel(),
    }
    return {"paths": pd.DataFrame(shares), "path_chances": pd.DataFrame(chances)}


def _module_tables(ready: PreparedPanel, routes: Routed) -> dict[str, pd.DataFrame]:
    scores, modules, routing = ready.scores, [], []
    for module in routes.panel.modules:
        own, paths = scores.modules[module.name], routes.end[module.name]
        share = sum((path.joint @ scores.weight).sum() for path in paths)
        modules.append((module.stage, module.name, len(own), own.perfect_score, own.location.mean(), share))
        if routes.panel.route_by == "raw":
            top = max(len(path.joint) for path in paths)
            ranges = [(low, high - 1) for low, high in pairwise([0.0, *module.cuts, float(top)])]
        else:
            ranges = list(pairwise([np.nan, *module.cuts, np.nan]))
        for (lowest, highest), name in zip(ranges, module.next, strict=False):
            along = [path for path in routes.end[name] if path.modules[-2] == module.name]
            routing.append((module.name, lowest, highest, name, sum((p.joint @ scores.weight).sum() for p in along)))
    theta = np.linspace(ready.grid[0], ready.grid[-1], _CURVE_POINTS)
    information = {f"module{k}": curve for k, curve in enumerate(scores.information(theta).values(), 1)}
    return {
        "modules": pd.DataFrame(modules, columns=["stage", "module", "items", "points", "difficulty", "share"]),
        "routing": pd.DataFrame(
            routing, columns=["after", "lowest", "highest", "next", "share"], dtype=None if routing else float
        ),
        "information": pd.DataFrame({"theta": theta, **information}),
    }


def _conversion(ready: PreparedPanel, paths: Sequence[Path], estimates: Floats) -> pd.DataFrame:
    """Make the conversion table of every path. Scores that have no theta have no scale score or level."""
    columns: dict[str, Any] = {
        "path": np.repeat([path.name for path in paths], [len(path.joint) for path in paths]),
        "raw": np.concatenate([np.arange(len(path.joint)) for path in paths]),
        "reachable": np.concatenate([path.reachable for path in paths]).astype(int),
        "theta": estimates,
    }
    known = ~np.isnan(estimates)
    filled = np.where(known, estimates, ready.scores.population.mean)
    if ready.scale:
        columns["scale"] = np.where(known, ready.reported(filled), np.nan)
    if ready.cuts.size:
        columns["level"] = np.where(known, ready.level_of(filled) + 1, np.nan)
    return pd.DataFrame({**columns, "share": np.concatenate([path.joint @ ready.scores.weight for path in paths])})
