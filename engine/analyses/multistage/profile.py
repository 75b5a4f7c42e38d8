"""Giving a panel to the simulees of a comparison, so that it is paired with forms and adaptive tests."""

from collections.abc import Iterator

import numpy as np

from engine.analyses.design.profile import Profile, Tally, batches_of, finished_tests
from engine.analyses.multistage.prepared import PreparedPanel
from engine.analyses.multistage.routing import Routed
from engine.arrays import Floats, Ints
from engine.cat.simulees import SimuleeBatch, Simulees
from engine.cat.study import Study
from engine.progress import Progress


def panel_profile(ready: PreparedPanel, routes: Routed, truth: Study, progress: Progress) -> Profile:
    """Simulate and profile a panel. `truth` has the simulees, and gives their true levels and scores."""
    scores, panel = ready.scores, routes.panel
    longest = max(sum(len(scores.members[name]) for name in path.modules) for path in routes.paths)
    simulees = Simulees(truth, scores.items, progress)
    tally = Tally(truth, scores.items, simulees, longest)
    conversion = {path.modules: scores.estimates(path, panel.scoring) for path in routes.paths}

    def give(batch: SimuleeBatch) -> tuple[Floats, Ints, Ints, Ints]:
        """Give each simulee's estimate, test length, items and responses."""
        count = len(batch.keys)
        theta, length, raw = np.empty(count), np.empty(count, np.intp), np.zeros(count, np.intp)
        items, responses = np.zeros((2, count, longest), np.intp)
        waiting: list[tuple[tuple[str, ...], Ints, int]] = [((panel.stages[0][0].name,), np.arange(count), 0)]
        while waiting:
            path, who, given = waiting.pop()
            members = scores.members[path[-1]]
            for step, item in enumerate(members, given):
                items[who, step] = item
                responses[who, step] = batch.respond(who, items[who, step])
                raw[who] += scores.items.weight[item] * responses[who, step]
            given += len(members)
            if path in conversion:
                theta[who], length[who] = conversion[path][raw[who]], given
                continue
            route = np.searchsorted(routes.raw_cuts[path], raw[who], side="right")
            following = panel.module(path[-1]).next
            waiting += [((*path, following[k]), who[route == k], given) for k in np.unique(route).tolist()]
        return theta, length, items, responses

    def sums() -> Iterator[tuple[Floats, ...]]:
        for positions in batches_of(simulees, longest, progress):
            theta, length, items, responses = give(simulees.batch(positions))
            estimates, index = np.unique(theta, return_inverse=True)
            tests = finished_tests(theta, length, items, responses)
            yield tally.sums(positions, tests, ready.level_of(theta), ready.reported(estimates)[index])

    return tally.profile(sums())
