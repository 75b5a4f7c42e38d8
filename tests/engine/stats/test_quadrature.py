"""The nodes and weights of integrals over ability."""

import numpy as np

from engine.stats.quadrature import panels


def test_rounding_in_the_limits_does_not_change_the_number_of_panels():
    counts = {len(panels((0.1 - 6 * sd, 0.1 + 6 * sd), 2 * sd, ())[0]) for sd in np.linspace(0.7, 1.3, 200)}
    assert counts == {30 * 8}
