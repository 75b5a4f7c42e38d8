"""The change in each figure, its sampling and linking errors, and whether it is beyond them.

The two years are taken as independent samples of students. The arithmetic is the same for exact figures and for
published ones, whose ranges add to the error.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr

from engine.analyses.year.matching import group_key
from engine.analyses.year.settings import Bounds, GroupFigures, Pair, Subject
from engine.classification.groups import ALL

AT_OR_ABOVE = "at_or_above"  # the statistic of the share that reaches the proficiency cut
# The chance of any flag at all when nothing has changed. Half of it goes to all students, and half to the groups.
FALSE_ALARMS = 0.05
# Years of different students have squared changes that average 1, in standard errors.
_TOO_ALIKE, _FEWEST_TO_JUDGE = 0.04, 4
_NORMAL = NormalDist()


class _Row(NamedTuple):
    test: int
    group: str
    stat: str
    last_year: float
    this_year: float
    change: float = math.nan
    sampling_error: float = math.nan
    linking_error: float = math.nan
    p_sampling: float = math.nan
    p: float = math.nan


def subject_of(stat: str) -> Subject | None:
    """Give the subject that a statistic belongs to. A count or a raw cut belongs to none, and is never tested."""
    if stat.startswith(("level", "cut")):
        return "levels"
    return "mean" if stat == "mean" else "precision" if stat in ("reliability", "accuracy") else None


def common_groups(pair: Pair) -> dict[str, tuple[GroupFigures, GroupFigures]]:
    """Give both years' figures of each group that both may show, by this year's name for it."""
    before = {group_key(name): figures for name, figures in pair.before.groups.items()}
    after = pair.after.groups
    return {name: (before[group_key(name)], after[name]) for name in after if group_key(name) in before}


def changes_table(pairs: Sequence[Pair]) -> pd.DataFrame:
    """Make a row for each test, group and statistic. `test` is the place of its pair, and a range gives its middle.

    `change` is empty where the years do not mean the same. `beyond_sampling` marks a change beyond sampling error, and
    `flagged` one that is beyond linking error as well. Both allow for the number of comparisons, by Bonferroni's rule.
    """
    rows = [row for place, pair in enumerate(pairs) for row in _rows(place, pair)]
    types = {"test": int, "group": str, "stat": str} | dict.fromkeys(_Row._fields[3:], float)
    table = pd.DataFrame(rows, columns=list(types)).astype(types)
    tested, everyone = table["p"].notna(), table["group"] == ALL
    count = np.where(everyone, (tested & everyone).sum(), (tested & ~everyone).sum())
    limit = FALSE_ALARMS / 2 / np.maximum(count, 1)
    beyond = table.pop("p_sampling") < limit
    return table.assign(beyond_sampling=beyond.astype(int), flagged=(beyond & (table["p"] < limit)).astype(int))


def are_same_students(pair: Pair) -> bool:
    """Whether the exact figures differ far less than those of different students would."""
    squares = []
    for before, after in common_groups(pair).values():
        for stat in sorted(before.keys() & after.keys()):
            exact = not (before[stat].step or after[stat].step)
            if exact and stat.startswith(("level", "mean", "sd")) and (error := _sampling(pair, stat, before, after)):
                squares.append(((after[stat].middle - before[stat].middle) / error) ** 2)
    return len(squares) >= _FEWEST_TO_JUDGE and fmean(squares) < _TOO_ALIKE


def _rows(place: int, pair: Pair) -> Iterator[_Row]:
    levels = len(pair.after.cuts.level_names)
    stats = ["n", "mean", "reliability", "accuracy"]
    if levels == len(pair.before.cuts.level_names):
        stats += [*(f"level{k + 1}" for k in range(levels)), f"cut{pair.cut}"]
        for k, (was, now) in enumerate(zip(pair.before.raw_cuts, pair.after.raw_cuts, strict=False), 1):
            yield _Row(place, ALL, f"raw_cut{k}", was, now, now - was)
    for group, (before, after) in common_groups(pair).items():
        for stat in (each for each in stats if each in before and each in after):
            old, new, subject = before[stat], after[stat], subject_of(stat)
            row = _Row(place, group, AT_OR_ABOVE if stat.startswith("cut") else stat, old.middle, new.middle)
            if subject is None or subject in pair.compared:
                row = row._replace(change=new.middle - old.middle)
            yield _tested(row, pair, stat, before, after) if subject in pair.compared else row


def _tested(row: _Row, pair: Pair, stat: str, before: GroupFigures, after: GroupFigures) -> _Row:
    if not (sampling := _sampling(pair, stat, before, after)):
        return row
    gap, error = abs(row.change), math.sqrt(sampling**2 + before[stat].variance + after[stat].variance)
    if subject_of(stat) == "levels":  # the continuity correction, without which rare levels raise false alarms
        gap = max(gap - (1 / before["n"].middle + 1 / after["n"].middle) / 2, 0)
    p = p_sampling = 2 * float(ndtr(-gap / error))
    linking = _linking(pair, stat, after)
    if pair.link and linking > 0:
        # The jackknife's error is itself estimated from few anchors. This is Satterthwaite's allowance for that.
        total = math.hypot(error, linking)
        p = 2 * float(stdtr((pair.link.anchors - 1) * (total / max(linking, 1e-6 * total)) ** 4, -gap / total))
    return row._replace(sampling_error=sampling, linking_error=linking, p_sampling=p_sampling, p=p)


def _sampling(pair: Pair, stat: str, before: GroupFigures, after: GroupFigures) -> float:
    """Compute the standard error of a change if there truly is none. It is 0 where it cannot be known."""
    if "n" not in before or "n" not in after:
        return 0.0
    sizes = before["n"].middle, after["n"].middle
    effects = pair.before.design_effect or pair.after.design_effect or 1, pair.after.design_effect or 1
    basis = "sd" if stat == "mean" else stat
    if basis not in before or basis not in after:
        return 0.0
    pooled = fmean([before[basis].middle, after[basis].middle], sizes)
    if basis == "sd":
        variance = pooled**2 if stat == "mean" else pooled**2 / 2
    elif stat == "reliability":  # twice the variance under normal scores and one SEM, since real SEMs vary
        variance = 4 * (1 - pooled) ** 2
    else:  # for accuracy, which is a mean of chances, this is an upper limit
        variance = max(pooled * (1 - pooled), 0)
    return math.sqrt(variance * sum(effect / size for effect, size in zip(effects, sizes, strict=True)))


def _linking(pair: Pair, stat: str, group: GroupFigures) -> float:
    """Compute the error that the link gives this year's figure, for normal abilities. It is NaN if there is none."""
    everyone, link = pair.after.groups[ALL], pair.link
    if link is None or subject_of(stat) == "precision" or (stat == "mean" and "sd" not in everyone):
        return math.nan
    if stat == "mean":
        by_shift, by_stretch = everyone["sd"].middle, group["mean"].middle - everyone["mean"].middle
    elif stat.startswith("cut"):
        by_shift, by_stretch = _share_slopes(group, everyone, pair.cut)
    else:
        level = int(stat.removeprefix("level"))
        by_shift, by_stretch = np.subtract(
            _share_slopes(group, everyone, level - 1), _share_slopes(group, everyone, level)
        ).tolist()
    return math.hypot(link.shift * by_shift, link.stretch * by_stretch)


def _share_slopes(group: GroupFigures, everyone: GroupFigures, cut: int) -> tuple[float, float]:
    """Give how fast a group's share at or above a cut rises as abilities are shifted, and as they are stretched."""

    def place(share: Bounds) -> float:
        return _NORMAL.inv_cdf(min(max(1 - share.middle, 1e-4), 1 - 1e-4))

    if (stat := f"cut{cut}") not in group:  # the end of the scale
        return 0.0, 0.0
    density = _NORMAL.pdf(place(group[stat]))
    return density, density * place(everyone[stat])
