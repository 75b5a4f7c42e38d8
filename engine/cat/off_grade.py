"""The trigger that opens off-grade items to a simulee, once the rest of the test is unlikely to cross the cut."""

from itertools import takewhile
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.assembly.attributes import Attributes
from engine.cat.layout import off_grade_sides
from engine.cat.structure import TriggerFormula
from engine.cat.study import Study
from engine.irt.items import ItemSet

ABOVE, BELOW = 1, -1


class Trigger(NamedTuple):
    """When off-grade items open, in tests of at most `longest` scored items: from `after` items, and before `until`.

    `above` and `below` mark them, shaped (items,). `cut` is the proficiency cut on theta. Without one it is None, and
    the items never open. `z` is the normal deviate of the chance that settles a simulee's proficiency.
    `best_information` is that of the pool's items at the cut, in descending order. `largest_se` limits an SE, since
    that of an MLE on a bound is huge although the simulee's side of the cut is clear.
    """

    above: Bools
    below: Bools
    cut: float | None
    after: int
    until: int
    longest: int
    z: float
    formula: TriggerFormula
    best_information: Floats
    largest_se: float

    @property
    def held(self) -> Bools:
        """A mask of all the off-grade items."""
        return self.above | self.below

    def can_open(self, given: int) -> bool:
        """Whether anyone's items can open after this many scored items."""
        return self.cut is not None and self.after <= given < self.until

    def side(self, given: int, theta: Floats, se: Floats) -> Ints:
        """Give ABOVE for each estimate that is surely proficient, BELOW for each that is surely not, and otherwise 0.

        A side that has no items is never given.
        """
        assert self.cut is not None
        distance = theta - self.cut
        sure = np.abs(distance) > self.z * self._movement(self.longest - given, se)
        sure &= np.where(distance > 0, self.above.any(), self.below.any())
        return np.where(sure, np.where(distance > 0, ABOVE, BELOW), 0)

    def _movement(self, to_come: int, se: Floats) -> Floats:
        """Give the SD of the change in an estimate over the items `to_come`.

        Its variance is the fall in the squared SE, which is greatest if the most informative items are given.

        The consortium takes the final estimate as the mean of the present one, with weight k, and that from the items
        to come, with weight K - k. It gives that second estimate the present SE, although it rests on far fewer items.
        """
        if self.formula == "consortium":
            return se * to_come / self.longest
        variance = np.minimum(se, self.largest_se) ** 2
        return np.sqrt(variance - 1 / (1 / variance + self.best_information[:to_come].sum()))


def trigger_for(study: Study, pool: ItemSet, adaptive_items: int, longest: int) -> Trigger | None:
    """Make a study's trigger for the items of `pool`, or give None if the study holds no items back."""
    if not (settings := study.settings.off_grade):
        return None
    above, below = off_grade_sides(settings, Attributes(pool.items, study.attribute_names))
    cut = float(study.cuts[settings.cut - 1]) if settings.cut else None
    after, z = settings.opens_after(adaptive_items), -NormalDist().inv_cdf(settings.chance)
    best = np.sort(pool.information([cut or 0.0]).ravel())[::-1]
    # Once only tasks are left, an opening could bring no item.
    last_tasks = takewhile(lambda pool: pool.settings.task, reversed(study.layout.segments if study.layout else []))
    until = longest - sum(max(pool.lengths) for pool in last_tasks)
    return Trigger(above, below, cut, after, until, longest, z, settings.formula, best, study.prior.sd)
