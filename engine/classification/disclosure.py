"""The ranges to publish for each group's share in each level, such that no thin level can be subtracted back.

A level is thin if it holds fewer than FEW of a group. For each thin level there is another set of students, in which
just enough of that group have moved into it from its other levels. Every range is widened until it is true of that
set as well. No reasoning from the ranges can then tell the two sets apart.
"""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.classification.ranges import FEW, Range, RangeRules

_TOLERANCE = 1e-6


def level_ranges(
    shares: Floats, sizes: Floats, column: Ints, within: Bools | None, rules: RangeRules
) -> dict[int, list[Range]]:
    """Choose the ranges to publish for `shares`, which is shaped (groups, levels).

    A group that is left out of the result stays exact.
    Group 0 is everyone. `sizes` are the groups' numbers of students, and `column` numbers the grouping that each
    belongs to. `within[g, h]` says whether group g is part of group h, if that is known.
    """
    counts = shares * sizes[:, None]
    rest, rest_column = _remainders(counts, column)
    counts, column = np.vstack([counts, rest]), np.append(column, rest_column)
    sizes = np.append(sizes, rest.sum(axis=1).round(6))
    banded = np.array(
        [
            [bool(rules.width(size)) or rules.is_end(count / size, size) for count in row]
            for row, size in zip(counts.tolist(), sizes.tolist(), strict=True)
        ]
    )
    exact = _exact_groups(np.count_nonzero(banded, axis=1) > 0, sizes, column, within)
    fewest, most = _alternatives(counts, sizes, column, rules)
    return {
        g: [
            rules.covering(fewest[g, k] / sizes[g], most[g, k] / sizes[g], sizes[g])
            if banded[g, k]
            else rules.share(share, sizes[g])
            for k, share in enumerate(row)
        ]
        for g, row in enumerate(shares.tolist())
        if not exact[g]
    }


def _exact_groups(banded: Bools, sizes: Floats, column: Ints, within: Bools | None) -> Bools:
    """The large groups that need no rounding: everyone, and the columns that have no `banded` group.

    A banded group's students can trade scores with those of a large group in their own column, which changes the
    figures of those two alone. Where a column has no such partner, every group's figures must allow for the change.
    """
    if not banded.any() or banded[0] or within is None:
        return np.full(len(banded), not banded.any())
    within = np.pad(within, (0, len(banded) - len(within)))  # the remainders come last
    partners = ~banded & (sizes[banded] @ within[banded] < sizes / 2)  # one that is made of small groups cannot trade
    if not np.isin(column[banded], column[partners]).all():
        return np.zeros(len(banded), bool)
    nested = within[:, 1:].any(axis=1) | within.any(axis=0)
    return (column == 0) | ~np.isin(column, column[banded | nested])


def _remainders(counts: Floats, column: Ints) -> tuple[Floats, Ints]:
    """Give the counts of each column's hidden groups taken together, which follow by subtraction, and those columns."""
    columns = np.unique(column[1:])
    rest = np.array([counts[0] - counts[column == each].sum(axis=0) for each in columns]).reshape(-1, counts.shape[1])
    hidden = rest.sum(axis=1) > 0.5
    return rest[hidden].clip(0), columns[hidden]


def _alternatives(counts: Floats, sizes: Floats, column: Ints, rules: RangeRules) -> tuple[Floats, Floats]:
    """Find the least and the greatest value of each count, over the true set of students and the other sets."""
    fewest, most = counts.copy(), counts.copy()
    for group, level in np.argwhere(counts < FEW - _TOLERANCE):
        change = _filling(counts[group], level, sizes[group], rules)
        # The students who move belong to a group in every other column. A reader may know which, as with a school's
        # district, so each group that could hold the whole of this one must allow for them. Failing any, all must.
        holds = (counts >= counts[group] - _TOLERANCE).all(axis=1)
        affected = (column != column[group]) & (holds | ~np.isin(column, column[holds]))
        affected[group] = True
        fewest[affected] = np.minimum(fewest[affected], counts[affected] + change)
        most[affected] = np.maximum(most[affected], counts[affected] + change)
    return fewest, most


def _filling(counts: Floats, level: int, size: float, rules: RangeRules) -> Floats:
    """Find the change to a group's counts that fills one level to FEW, from those with most room in their bands."""
    floor = np.zeros(len(counts))
    if rules.width(size):
        floor = size * np.nan_to_num([rules.covering(share, share, size).low for share in (counts / size).tolist()])
    change = np.zeros(len(counts))
    while counts[level] + change[level] < min(FEW, size) - _TOLERANCE:
        left = counts + change
        room = np.where(left > _TOLERANCE, left - floor, -np.inf)
        room[level] = -np.inf
        change[room.argmax()] -= 1
        change[level] += 1
    return change
