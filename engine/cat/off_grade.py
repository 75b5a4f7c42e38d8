"""The trigger that opens off-grade items to a simulee, as in the Smarter Balanced test delivery system."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.assembly.attributes import Attributes
from engine.cat.layout import off_grade_sides
from engine.cat.study import Study
from engine.irt.items import ItemSet

ABOVE, BELOW = 1, -1


class Trigger(NamedTuple):
    """When off-grade items open, in tests of at most `longest` scored items.

    `above` and `below` mark them, shaped (items,). `cut` is the proficiency cut on theta. Without one it is None, and
    the items never open. `z` is the normal deviate of the chance that settles a simulee's proficiency.
    """

    above: Bools
    below: Bools
    cut: float | None
    after: int
    longest: int
    z: float

    @property
    def held(self) -> Bools:
        """A mask of all the off-grade items."""
        return self.above | self.below

    def can_open(self, given: int) -> bool:
        """Whether anyone's items can open after this many scored items."""
        return self.cut is not None and self.after <= given < self.longest

    def side(self, given: int, theta: Floats, se: Floats) -> Ints:
        """Give ABOVE for each estimate that is surely proficient, BELOW for each that is surely not, and otherwise 0.

        After k of K items, the final estimate is taken as the mean of the present one, with weight k, and that from the
        items to come, with weight K - k. To bring it to the cut, those would have to show an ability of
        (K cut - k theta) / (K - k). The chance of a change is the normal tail beyond that ability, around the present
        estimate and with its SE. A side that has no items is never given.
        """
        assert self.cut is not None
        distance = (theta - self.cut) * self.longest / (self.longest - given)
        sure = (np.abs(distance) > self.z * se) & np.where(distance > 0, self.above.any(), self.below.any())
        return np.where(sure, np.where(distance > 0, ABOVE, BELOW), 0)


def trigger_for(study: Study, pool: ItemSet, adaptive_items: int, longest: int) -> Trigger | None:
    """Make a study's trigger for the items of `pool`, or give None if the study holds no items back."""
    if not (settings := study.settings.off_grade):
        return None
    above, below = off_grade_sides(settings, Attributes(pool.items, study.attribute_names))
    cut = float(study.cuts[settings.cut - 1]) if settings.cut else None
    z = -NormalDist().inv_cdf(settings.chance)
    return Trigger(above, below, cut, settings.opens_after(adaptive_items), longest, z)
