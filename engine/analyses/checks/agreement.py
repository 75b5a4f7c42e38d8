"""Whether a vendor's figures agree with recomputed ones, within the rounding of the vendor's file."""

import numpy as np

from engine.arrays import Bools, Floats

SE_TOLERANCE = 0.02  # as a share of the SE, which allows for a rounded theta and for another quadrature
_MOST_DECIMALS = 6
_LEAST_TO_CORRELATE, _LEAST_CORRELATION = 50, 0.3


def rounding_of(values: Floats) -> float:
    """Give the unit of the last decimal place that any of the values uses, from 1 down. NaN is ignored."""
    known = values[~np.isnan(values)]
    units = [10.0**-places for places in range(_MOST_DECIMALS + 1)]
    return next((unit for unit in units if np.allclose(known / unit, (known / unit).round(), 0, 1e-6)), units[-1])


def ses_differ(computed: Floats, least: Floats, most: Floats) -> Bools:
    """Mark the `computed` SEs that are too far from the vendor's, which before rounding were from `least` to `most`."""
    return (computed * (1 + SE_TOLERANCE) < least) | (computed * (1 - SE_TOLERANCE) > most)


def can_correlate(first: Floats, second: Floats) -> bool:
    """Whether two columns of finite scores are long enough, and vary enough, to show that they are `unrelated`."""
    return bool(len(first) >= _LEAST_TO_CORRELATE and np.ptp(first) and np.ptp(second))


def unrelated(first: Floats, second: Floats) -> bool:
    """Whether two columns of finite scores hardly correlate, as if they were of different students."""
    return can_correlate(first, second) and bool(np.corrcoef(first, second)[0, 1] < _LEAST_CORRELATION)
