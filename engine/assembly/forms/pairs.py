"""Ranking swaps, and pairs of swaps, by the miss that they would leave.

A form has thousands of swaps and so millions of pairs, of which some land far nearer a target than any one swap. They
need not all be tried: the best partner of a swap is the one nearest to what that swap leaves undone, which a k-d tree
finds.
"""

from collections.abc import Callable

import numpy as np
import scipy

from engine.arrays import Floats, Ints

NO_SWAP = -1
_MOST_SWAPS = 5000
_LEADERS, _FOLLOWERS = 12, 600
_AXES = 10  # items' curves are smooth, so a few principal axes hold nearly all of their differences
_PROBES = 64
_REACH = 0.2  # of a typical change
_CANDIDATES = 48


def ranked_pairs(
    changes: Floats,
    bundles: tuple[Ints, Ints],
    miss: Callable[[Floats], Floats],
    ideal: Floats | None,
    rng: np.random.Generator,
) -> Ints:
    """List the best swaps and the best pairs found, best first, as rows of two indices into `changes`.

    `bundles` are those that leave and join in each swap, and the other arguments are those of a `SwapModel`. A swap on
    its own is paired with NO_SWAP. The two of a pair move different bundles, but those may have an item in common.
    """
    alone = miss(changes)
    order = np.argsort(alone, kind="stable")
    some = rng.permutation(len(changes))[:_MOST_SWAPS]
    leaders, followers = np.meshgrid(order[:_LEADERS], np.union1d(order[: _FOLLOWERS // 2], some[: _FOLLOWERS // 2]))
    first, second = leaders.ravel(), followers.ravel()
    if ideal is not None:
        near = _nearest_partners(changes[some], ideal)
        first, second = np.append(first, some[near[0]]), np.append(second, some[near[1]])
    distinct = np.logical_and(*(moved[first] != moved[second] for moved in bundles))
    first, second = first[distinct], second[distinct]
    together = miss(changes[first] + changes[second])
    best, singles = _least(together), order[:_CANDIDATES]
    pairs = np.column_stack([np.append(singles, first[best]), np.append(np.full(len(singles), NO_SWAP), second[best])])
    return pairs[np.argsort(np.append(alone[singles], together[best]), kind="stable")]


def _least(values: Floats) -> Ints:
    return np.argsort(values, kind="stable")[:_CANDIDATES]


def _nearest_partners(changes: Floats, ideal: Floats) -> tuple[Ints, Ints]:
    """Find pairs of changes whose sum is near the ideal, in the least-squares sense."""
    axes = np.linalg.eigh(changes.T @ changes)[1][:, -_AXES:]
    points = changes @ axes
    tree, wanted = scipy.spatial.KDTree(points, balanced_tree=False), ideal @ axes - points
    # Only the closest pairs matter, and a search within a small radius is many times quicker. Where nothing is near,
    # the ideal is out of reach, and pairs of the best single swaps do as well.
    reach = _REACH * np.median(np.linalg.norm(points, axis=1))
    radius = min(np.min(tree.query(wanted[:_PROBES], distance_upper_bound=reach)[0]) * 1.001 + 1e-12, reach)
    distance, partner = tree.query(wanted, distance_upper_bound=radius)
    found = np.flatnonzero(np.isfinite(distance))
    return found, np.asarray(partner)[found]
