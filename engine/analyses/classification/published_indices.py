"""A result's exact shares and indices, and the ranges that stand in for them."""

from collections import defaultdict

import numpy as np

from engine.analyses.classification.published_moments import MOST_LISTED
from engine.analyses.classification.settings import ClassificationResult
from engine.arrays import Bools, Floats
from engine.classification.disclosure import level_ranges
from engine.classification.groups import ALL
from engine.classification.ranges import FEW, WITHHELD, Range, RangeRules, blurred

_MARGINS = ("true_share", "expected_share")
_RATES = ("accuracy", "consistency", "false_positive", "false_negative")
_LEVEL_RATES = ("accuracy_given_true_level", "accuracy_given_observed_level", "consistency_given_observed_level")
_TABLES = ("acc_table", "con_table")
_WIDEST_KAPPA_SLACK = 0.15

RowKey = tuple[str, str, str]  # group, stat and key
LevelRanges = dict[str, list[Range]]  # each level's range, for the groups that have any


class ExactFigures:
    """A result's rows by (group, stat, key), and its groups' actual `shares`, shaped (groups, levels)."""

    def __init__(self, result: ClassificationResult) -> None:
        table = result.tables["indices"]
        group, stat, key, value = (table[name].tolist() for name in ("group", "stat", "key", "value"))
        self.values: dict[RowKey, float] = dict(zip(zip(group, stat, key, strict=True), value, strict=True))
        self.names: list[str] = list(dict.fromkeys(group))
        self.levels = [key for name, stat, key in self.values if name == ALL and stat == "observed_share"]
        # Methods add up the same shares in different orders, and must not round them to different sides of an edge.
        self.sizes, self.shares = self.of("n"), self.by_level("observed_share").round(12)
        self.column = np.unique([name.partition("=")[0] + "=" for name in self.names], return_inverse=True)[1] + 1
        self.column[0] = 0
        self.within = np.zeros((len(self.names),) * 2, bool)
        self.within[1:, 0] = True
        self.nesting_known = result.details.nested is not None  # it is not in an older copy for sharing
        for part, whole in result.details.nested or ():
            self.within[part, whole] = True

    def of(self, stat: str, key: str = ALL) -> Floats:
        """Give one figure for each group, with NaN where a group has none."""
        return np.array([self.values.get((name, stat, key), np.nan) for name in self.names])

    def by_level(self, stat: str) -> Floats:
        """Give one statistic for each group and level, shaped (groups, levels)."""
        return np.column_stack([self.of(stat, key) for key in self.levels])

    def same_counts(self, other: "ExactFigures") -> bool:
        """Whether another result has the same groups, with the same students in each level."""
        alike = self.names == other.names and (self.sizes == other.sizes).all()
        return bool(alike and np.allclose(self.shares, other.shares, rtol=0, atol=1e-9))

    def near(self, other: "ExactFigures", smallest: int) -> set[str]:
        """Name the groups that have a few more or fewer students here than in `other`."""
        theirs = {name.casefold(): size for name, size in zip(other.names, other.sizes, strict=True)}
        pairs = zip(self.names, self.sizes, strict=True)
        return {name for name, size in pairs if 0 < abs(theirs.get(name.casefold(), size) - size) < smallest}

    def ranges(self, rules: RangeRules) -> LevelRanges:
        """Choose the narrowest safe ranges for the groups' shares."""
        found = level_ranges(self.shares, self.sizes, self.column, self.within if self.nesting_known else None, rules)
        return {self.names[group]: row for group, row in found.items()}

    def loose_ranges(self, rules: RangeRules) -> LevelRanges:
        """Choose ranges that are safe beside any other figures of the same students."""
        rows = zip(self.names, self.shares.tolist(), self.sizes.tolist(), strict=True)
        return {name: [rules.share(share, size) for share in row] for name, row, size in rows}

    def may_be_thin(self, levels: LevelRanges) -> Bools:
        """Whether each group's ranges allow a level with fewer than FEW students."""
        least = np.array([np.min([each.low for each in levels.get(name, ())], initial=1.0) for name in self.names])
        return ~(least * self.sizes >= FEW)  # a withheld share is NaN

    def tiny(self, levels: LevelRanges) -> set[str]:
        """Name the groups that may have a thin level, and are so small that their scores could be found by trial."""
        return self.named(self.may_be_thin(levels) & (self.sizes <= MOST_LISTED))

    def named(self, chosen: Bools) -> set[str]:
        """Name the groups that are marked in `chosen`."""
        return {name for name, is_chosen in zip(self.names, chosen, strict=True) if is_chosen}

    def actual_margin(self, prefix: str) -> str | None:
        """Name the margin that equals the actual shares, as one does if the table is a sum over the students."""
        for stat in _MARGINS:
            margin = self.by_level(prefix + stat)[0]
            # A rescaled table misses a level in which its model expects nobody, so one exact match is enough.
            equal = np.abs(margin - self.shares[0]) < 1e-9
            if equal.all() or equal[(self.shares[0] > 0) & (self.shares[0] < 1)].any():
                return stat
        return None


def indices_in_ranges(
    figures: ExactFigures, prefix: str, levels: LevelRanges, revealing: set[str], rules: RangeRules
) -> dict[RowKey, Range]:
    """Give the ranges that replace the indices of one set of tables.

    Indices that are sums over the students add up to the actual counts, so they are replaced wherever those have
    ranges. Those of a model stay, unless the group is small and the model leaves one of its levels nearly empty.
    """
    actual = figures.actual_margin(prefix)
    least = np.min([figures.by_level(prefix + stat) for stat in _MARGINS], axis=(0, 2), initial=1) * figures.sizes
    groups = {
        name: (size, dict(zip(figures.levels, levels[name], strict=True)))
        for name, size, fewest in zip(figures.names, figures.sizes.tolist(), least, strict=True)
        if name in levels and (actual or name in revealing or (rules.width(size) and not fewest >= FEW))
    }
    thin = figures.named(figures.may_be_thin(levels))
    found = {}
    totals = defaultdict[RowKey, float](float)  # of the consistency table, which has no rows for them
    for (group, full_stat, key), value in figures.values.items():
        if group not in groups or not full_stat.startswith(prefix):
            continue
        (size, shares), stat = groups[group], full_stat.removeprefix(prefix)
        # Where a model expects several students to be misplaced, its agreement does not point to an empty level.
        misplaced = size * (1 - figures.values.get((group, f"{prefix}accuracy", key), 1))
        if misplaced >= FEW and not (actual or group in revealing):
            continue
        if stat == actual:
            new = shares[key]
        elif stat in _MARGINS or (stat in _TABLES and rules.width(size)):
            new = rules.share(value, size)
        elif stat in _TABLES:
            new = blurred(value, FEW / size)
        elif stat in _RATES:
            # A student adds between about a half and one to a rate, so a slack of one allows for two students moving.
            new = blurred(value, (1 if rules.width(size) and group not in thin else FEW) / size)
        elif stat in _LEVEL_RATES:  # the true count would show in the range's width, so the least published one is used
            count = shares[key].low * size
            new = blurred(value, 1 / count) if count >= FEW else WITHHELD
        elif stat == "chance":  # this and kappa follow from the margins
            new = blurred(value, 2 * FEW / size)
        elif stat == "kappa":
            slack = 3 * FEW / size / max(1 - figures.values[group, f"{prefix}chance", key], 1e-9)
            new = blurred(value, slack) if slack <= _WIDEST_KAPPA_SLACK else WITHHELD
        else:
            continue
        found[group, full_stat, key] = new
        if stat == "con_table":
            first, second = key.split("_")
            for total in (f"{first}_{ALL}", f"{ALL}_{second}"):
                totals[group, full_stat, total] += value
    return found | {row: rules.share(total, groups[row[0]][0]) for row, total in totals.items()}
