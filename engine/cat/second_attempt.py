"""What a second attempt at a test avoids: the items of the first, and then the other items of its passages."""

import numpy as np

from engine.arrays import Ints
from engine.cat.loop import AdministeredTests
from engine.stats.rng import Ineligibility

# Both are far above an exposure ceiling's values, so the ceiling gives way before anything is shown again.
PASSAGE_SEEN, SEEN = 1e3, 1e6


def seen_in(first: AdministeredTests, unit_of: Ints) -> Ineligibility:
    """Mark what the `first` attempts showed, shaped (simulees, items). They have one stopping rule.

    An item that was given is SEEN, another item of its passage is PASSAGE_SEEN, and the rest are 0. `unit_of` is each
    item's unit of exposure.
    """
    who, step = np.nonzero(first.given(0))
    items = first.items[who, step]
    by_unit = np.zeros((len(first.items), unit_of.max() + 1), np.float32)
    by_unit[who, unit_of[items]] = PASSAGE_SEEN
    seen = by_unit[:, unit_of]
    seen[who, items] = SEEN
    return seen
