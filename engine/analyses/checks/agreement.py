"""Whether a vendor's figures agree with recomputed ones, within the rounding of the vendor's file."""

import numpy as np

from engine.arrays import Bools, Floats

SE_TOLERANCE = 0.02  # as a share of the SE, which allows for a rounded theta and for another quadrature
_MOST_DECIMALS = 6


def rounding_of(values: Floats) -> float:
    """Give the unit of the last decimal place that any of the values uses, from 1 down. NaN is ignored."""
    known = values[~np.isnan(values)]
    units = [10.0**-places for places in range(_MOST_DECIMALS + 1)]
    return next((unit for unit in units if np.allclose(known / unit, (known / unit).round(), 0, 1e-6)), units[-1])


def ses_differ(computed: Floats, least: Floats, most: Floats) -> Bools:
    """Mark the `computed` SEs that are too far from the vendor's, which before rounding were from `least` to `most`."""
    return (computed * (1 + SE_TOLERANCE) < least) | (computed * (1 - SE_TOLERANCE) > most)
