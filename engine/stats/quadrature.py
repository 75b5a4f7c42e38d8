"""Gauss-Legendre nodes and weights for integrating over ability."""

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import ArrayLike

from engine.arrays import Floats

_PANEL_NODES, _PANEL_WEIGHTS = leggauss(8)


def panels(limits: tuple[float, float], sd: float, cuts: ArrayLike, corners: ArrayLike = ()) -> tuple[Floats, Floats]:
    """Make ascending Gauss-Legendre nodes between `limits`, and their weights, in panels of at most a fifth of `sd`.

    No panel straddles a cut, where the integrand may jump, or a corner, where it may bend. Panels halve in width
    towards each cut, because the chance of crossing it changes over one standard error, however small that is.
    """
    low, high = limits
    offsets = sd * 0.5 ** np.arange(3, 14)
    near_cuts = np.add.outer(np.asarray(cuts, dtype=float), np.concatenate([-offsets, [0], offsets]))
    # The limits are often a whole number of panels apart, and rounding must not add one on some machines.
    even = np.linspace(low, high, int(np.ceil(5 * (high - low) / sd * (1 - 1e-12))) + 1)
    edges = np.unique(np.concatenate([even, near_cuts.ravel(), np.asarray(corners, dtype=float)]).clip(low, high))
    return gauss_legendre(edges)


def gauss_legendre(edges: Floats) -> tuple[Floats, Floats]:
    """Make eight nodes between each two neighbouring edges. Returns the nodes and their weights, as flat arrays."""
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (_PANEL_NODES + 1)).ravel(), (half * _PANEL_WEIGHTS).ravel()
