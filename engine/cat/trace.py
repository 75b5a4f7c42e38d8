"""One simulee's test, step by step."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.cat.design import Design
from engine.cat.loop import AdministeredTests, Reason
from engine.cat.schedule import schedule_study
from engine.cat.settings import Stop
from engine.cat.study import Study
from engine.errors import InputError
from engine.irt.estimation import Estimator, estimate
from engine.irt.items import ItemSet
from engine.progress import Progress
from engine.stats.rng import Keys


class Trace(NamedTuple):
    """One simulee's test, with its `items` and `responses` in the order given.

    `theta` and `se` are the `interim` estimator's after each response, in the bank's metric. `final` holds the test's
    score and its standard error. `segments` names each item's segment, if there are any. `off_grade` marks the items
    from another grade, and `opened` is as in `AdministeredTests`. `field_test` has the id of each unscored item, by its
    position among all items.
    """

    simulee: int
    stop: Stop
    true_theta: float
    items: ItemSet
    responses: Ints
    interim: Estimator
    theta: Floats
    se: Floats
    final: tuple[float, float]
    reason: Reason
    segments: list[str]
    off_grade: Bools
    opened: int
    field_test: dict[int, str]


def trace(study: Study, estimator: Estimator, stop: Stop, simulee: int, progress: Progress | None = None) -> Trace:
    """Replay the test of the simulee with this number, counted from 1. Raises InputError if there is none.

    The seed fixes every test, so a result does not have to keep any.
    """
    schedule, simulees = schedule_study(study, progress or Progress())
    if not (found := np.flatnonzero(simulees.number == simulee - 1)).size:
        count = study.settings.simulees.count
        raise InputError(
            "That student has no responses." if 1 <= simulee <= count else f"Choose a simulee from 1 to {count:,}."
        )
    design = next(design for design in schedule.designs if stop in design.stops)
    batch = schedule.batch_of(estimator, design, simulees, int(found[0]))
    tests, who, number = batch.tests, int(np.flatnonzero(batch.positions == found[0])[0]), design.stops.index(stop)
    length = tests.length[number, who]
    items = schedule.tables.items.subset(tests.items[who, :length].astype(np.intp))
    responses = tests.responses[who, :length].astype(np.intp)
    interim, so_far = study.settings.interim or estimator, np.where(np.tri(length, dtype=bool), responses, -1)
    theta, se = estimate(items, so_far, interim, bounds=study.bounds, prior=study.prior, map_se=study.settings.map_se)
    final, reason = (tests.theta[number, who], tests.se[number, who]), Reason(tests.reason[number, who])
    structure = _structure(design, batch.keys[who : who + 1], tests.only(slice(who, who + 1)), number)
    return Trace(simulee, stop, batch.true_theta[who], items, responses, interim, theta, se, final, reason, *structure)


def _structure(
    design: Design, keys: Keys, test: AdministeredTests, stop: int
) -> tuple[list[str], Bools, int, dict[int, str]]:
    """Give the last four fields of the `Trace` of one test."""
    length, segments, field_test = test.length[stop, 0], [], {}
    if layout := design.layout:
        segments = [layout.segments[number].settings.name for number in layout.segment_of(test.items)[0, :length]]
    if plan := design.field_test:
        (items,), (positions,) = plan.place(keys, test.items, test.length[stop])
        field_test = {int(at): plan.ids[item] for at, item in zip(positions, items, strict=True) if at}
    off_grade = design.trigger.held[test.items[0, :length]] if design.trigger else np.zeros(length, bool)
    return segments, off_grade, 0 if test.opened is None else int(test.opened[0]), field_test
