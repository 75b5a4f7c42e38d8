"""The scales along which routing cuts are dragged."""

import numpy as np

from engine.analyses.classification.cut_track import Track
from engine.analyses.multistage.prepared import prepared
from engine.analyses.multistage.routing import routed, routing_scores, theta_places
from engine.analyses.multistage.settings import MultistagePanel
from engine.model.test import TestData

_BARS = 40
_REACH = 3  # SDs


def routing_tracks(test: TestData, panel: MultistagePanel) -> dict[str, Track]:
    """Give the track of each module that has routing cuts. Raises InputError.

    Its bars are the shares of the whole population who finish that module with each routing score.
    """
    scores = prepared(test, panel).scores
    routes, tracks = routed(panel, scores), {}
    for module in (module for module in routes.panel.modules if module.cuts):
        paths = routes.end[module.name]
        values = np.concatenate([routing_scores(panel, path, scores) for path in paths])
        shares = np.concatenate([path.joint @ scores.weight for path in paths])
        if panel.route_by == "raw":
            stops = np.arange(1.0, values.max() + 1)
            edges = np.arange(values.max() + 2) - 0.5
        else:
            low, high = scores.population.within(_REACH)
            places = theta_places(scores.population.sd)
            stops = np.unique(np.linspace(low, high, 4001).round(places)) + 0.0
            edges = np.linspace(min(low, module.cuts[0]), max(high, module.cuts[-1]), _BARS + 1)
        share, _ = np.histogram(values.clip(edges[0], edges[-1]), edges, weights=shares)
        view, none = (float(edges[0]), float(edges[-1])), np.empty(0)
        bars = (edges[:-1] + edges[1:]) / 2
        tracks[module.name] = Track(view, stops, bars, share, actual=False, pooled=0, score=none, se=none)
    return tracks
