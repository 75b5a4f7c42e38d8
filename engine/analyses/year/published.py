"""A comparison with last year as it may be published.

Two years can differ by one student, or be the same students after a correction. So every figure of either year is
rounded or widened until it would hold with a few students more or fewer, and changes and flags are worked out again
from those figures alone.
"""

import math
from dataclasses import replace

from engine.analyses.checks.view import COUNT_STEP
from engine.analyses.kind import Result
from engine.analyses.results import Results
from engine.analyses.year.changes import changes_table, subject_of
from engine.analyses.year.figures import bounds_of, private_groups
from engine.analyses.year.settings import Bounds, GroupFigures, YearComparison, YearDetails, YearFigures
from engine.classification.groups import ALL
from engine.classification.ranges import FEW, RangeRules, blurred
from engine.model.sources import Sources

_OF_SCORES = ("mean", "sd", "reliability")


def published(
    result: Result[YearDetails], sources: Sources, results: Results, rules: RangeRules
) -> Result[YearDetails]:
    """Give the result with both years' figures protected. `results` gains the classifications that this depends on."""
    if not rules.on or result.details.protected:
        return result
    pairs = []
    for pair in result.details.pairs:
        test, before, after = sources.test(pair.test), pair.before, pair.after
        if after.metric:
            after = after.edited(private=private_groups(sources, test, results, rules))
        if pair.same_students:
            before = before.edited(groups={name: {} for name in before.groups})
        before, after = (protected(year, rules, test.smallest_group) for year in (before, after))
        pairs.append(pair.edited(before=before, after=after))
    details = YearDetails(pairs=tuple(pairs), protected=True)
    return replace(result, tables={"changes": changes_table(pairs)}, details=details)


def shared_settings(comparison: YearComparison, result: Result[YearDetails], rules: RangeRules) -> YearComparison:
    """Give the comparison with no more of last year than its published `result` has."""
    if not rules.on or comparison.last_year is None:
        return comparison
    shown = {pair.before.name: pair.before for pair in result.details.pairs}
    unused = YearFigures(problem="The copy for sharing did not keep them.")
    tests = [shown.get(each.name) or unused.edited(name=each.name) for each in comparison.last_year.tests]
    return comparison.edited(last_year=comparison.last_year.edited(tests=tests))


def protected(year: YearFigures, rules: RangeRules, smallest: int) -> YearFigures:
    """Round or widen a year's figures, and take out those that its own report withholds or that are of too few."""
    if year.protected or year.metric is None:
        return year
    few = [name for name, own in year.groups.items() if name != ALL and "n" in own and own["n"].middle < smallest]
    groups = {
        name: _protected(own, rules, name in year.private) for name, own in year.groups.items() if name not in few
    }
    return year.edited(groups=groups, suppressed=(*year.suppressed, *few), protected=True)


def _protected(figures: GroupFigures, rules: RangeRules, private: bool) -> GroupFigures:
    if "n" not in figures:
        return {}
    size = figures["n"].middle
    found = {"n": _rounded(max(size, COUNT_STEP), COUNT_STEP)}
    for stat, figure in figures.items():
        if stat == "n" or (private and stat in _OF_SCORES):
            continue
        if stat in ("mean", "sd"):
            # The group's total is then unsure by the span of the scale, so subtraction gives nobody's score.
            found[stat] = _rounded(figure.middle, _round_number(2 * FEW * figures["sd"].middle / size))
        elif subject_of(stat) == "levels":
            found[stat] = _share(figure, size, rules)
        else:
            found[stat] = _spanning(*(bounds_of(blurred(end, FEW / size)) for end in (figure.low, figure.high)))
    return found


def _share(share: Bounds, size: float, rules: RangeRules) -> Bounds:
    """Give the range that holds with a few students more or fewer, of an exact share or of a copy's range."""
    if not share.step:
        return bounds_of(rules.share(share.middle, size))
    if rules.width(size):
        return bounds_of(rules.covering(share.low - FEW / size, share.high + FEW / size, size))
    found = _spanning(share, *(bounds_of(rules.share(end, size)) for end in (share.low, share.high)))
    return Bounds(_rounded(found.low, found.step).low, _rounded(found.high, found.step).high, found.step)


def _spanning(*parts: Bounds) -> Bounds:
    return Bounds(min(each.low for each in parts), max(each.high for each in parts), max(each.step for each in parts))


def _rounded(value: float, step: float) -> Bounds:
    value = round(math.floor(value / step + 0.5) * step, 10)
    return Bounds(value, value, step)


def _round_number(least: float) -> float:
    """Give the first number from `least` that is 1, 2 or 5 times a power of ten, and at least 0.01."""
    power = 10.0 ** math.floor(math.log10(least := max(least, 0.01)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
