"""The types of the arrays that the engine passes around, and the splitting of long ones into parts."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def even_slices(count: int, parts: int) -> list[slice]:
    """Split `count` rows into so many runs of nearly equal length, or into fewer if some would be empty."""
    parts = min(parts, count)
    return [slice(count * k // parts, count * (k + 1) // parts) for k in range(parts)]


def chunks_of(count: int, width: int, cells: int) -> list[slice]:
    """Split `count` rows of `width` values evenly into runs of at most about `cells` values."""
    return even_slices(count, -(-count * width // cells))
