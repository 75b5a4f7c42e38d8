"""A reliability result as it may be published: in a report, on the clipboard or in a copy for sharing."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.analyses.classification import published as classification
from engine.analyses.classification.published_moments import MOST_LISTED
from engine.analyses.classification.settings import ClassificationDetails, DefaultMethod
from engine.analyses.kind import Result
from engine.analyses.reliability.rows import KEY, LABEL_ACCURACIES, LABEL_SHARES
from engine.analyses.reliability.settings import Reliability, ReliabilityResult
from engine.analyses.results import Results
from engine.classification.disclosure import level_ranges
from engine.classification.groups import ALL
from engine.classification.ranges import FEW, WITHHELD, Range, RangeRules, blurred, figures_in, range_columns
from engine.model.sources import Sources

_OF_THE_FORM = ("items", "points")
_LEAST_ROUNDED = 3000  # students, whose mean at two places leaves their sum open by 30 points
_Key = tuple[str, str, str, str, str]  # group, category, metric, stat and source


class _Limits(NamedTuple):
    """What the default classification publishes of the same students.

    `withheld` holds (group, stat) pairs. `exact` says whether everyone's share in each level is printed as it is.
    """

    withheld: set[tuple[str, str]]
    exact: bool


def published(
    sources: Sources, analysis: Reliability, result: ReliabilityResult, results: Results, rules: RangeRules
) -> ReliabilityResult:
    """Give the result without whatever could give away a few students' scores or levels.

    Its tables `figures` and `frequencies` gain the columns of `range_columns`, and the detail `ranges` holds the rules
    that were applied. Among `results` are those of the test's classifications, beside which it must be safe.
    """
    details = result.details
    if not rules.on or details.ranges or details.suppressed:
        return result
    table = result.tables["figures"]
    keys = zip(*(table[name].tolist() for name in (*KEY, "source")), strict=True)
    values: dict[_Key, float] = dict(zip(keys, table["value"].tolist(), strict=True))
    if not any(stat == "n" for _, _, _, stat, _ in values):  # there are no real students
        return result
    students = values.get((ALL, ALL, details.metric, "n", details.source), 0.0)
    limits = _limits(sources, analysis, result, results, rules)
    for key in values:
        if _is_withheld(key, limits):
            values[key] = WITHHELD
    for group, category, metric, stat, source in list(values):
        if stat == "n" and source == "students" and category != ALL:
            _protect_category(values, (group, category, metric, stat, source), rules)
    smallest = sources.test(analysis.test).smallest_group
    _protect_raw_sums(values, students, smallest)
    responses = values.get((ALL, ALL, "raw", "n", "responses"))
    # The means of two files that differ by a few students would give those students' scores.
    if responses and (responses <= MOST_LISTED or 0 < abs(responses - students) < smallest):
        values |= {key: WITHHELD for key in values if key[4] == "responses" and key[3] in ("n", "mean", "sd", "sem")}

    tables = {name: each for name, each in result.tables.items() if name not in ("indices", "cuts")}
    tables["figures"] = table.assign(**range_columns(values.values()))
    no_moments = (ALL, "mean") in limits.withheld
    if no_moments:  # the deciles follow from everyone's mean and SD
        tables["csem"] = tables["csem"][tables["csem"]["at"] == "cut"]
    if students and (frequencies := tables.get("frequencies")) is not None:
        if no_moments or rules.width(students):
            tables["frequencies"] = frequencies[:0]
        elif not limits.exact and details.source == "students":
            tables["frequencies"] = _in_ranges(frequencies, students, rules)
    return replace(result, tables=tables, details=details.edited(nested=None, ranges=rules))


def _limits(
    sources: Sources, analysis: Reliability, result: ReliabilityResult, results: Results, rules: RangeRules
) -> _Limits:
    """Publish the classification's part of the result as that kind would. A test with no cuts has no levels to hide."""
    if "indices" not in result.tables:
        return _Limits(set(), exact=True)
    details = ClassificationDetails(groups=result.details.groups, nested=result.details.nested)
    part = Result({name: result.tables[name] for name in ("indices", "cuts")}, details)
    default = DefaultMethod(id=analysis.id, name=analysis.name, test=analysis.test)
    table = classification.published(sources, default, part, results, rules).tables["indices"]
    rows = zip(table["group"].tolist(), table["stat"].tolist(), figures_in(table), strict=True)
    changed = {(group, stat) for group, stat, value in rows if isinstance(value, Range)}
    return _Limits(changed, exact=(ALL, "observed_share") not in changed)


def _is_withheld(key: _Key, limits: _Limits) -> bool:
    """Whether a figure is one that the classification withholds, or follows from a mean or SD that it withholds."""
    group, category, _, stat, _ = key
    if stat in _OF_THE_FORM:
        return False
    if stat == "n":
        return (group, "n") in limits.withheld
    return (group, "reliability" if stat == "reliability" and category == ALL else "mean") in limits.withheld


def _protect_category(values: dict[_Key, float], count: _Key, rules: RangeRules) -> None:
    """Treat the labels of students' own category scores as the levels of one group. `count` is the key of its size."""
    size = values[count]
    keys = {key[3]: key for key in values if key[:3] == count[:3] and key[4] == count[4]}
    shares = np.array([values[keys[stat]] for stat in LABEL_SHARES if stat in keys])
    if not shares.size or np.isnan(shares).any() or np.isnan(size):
        return
    sizes, column = np.array([size]), np.zeros(1, np.intp)
    if not (ranges := level_ranges(shares[None, :].round(12), sizes, column, None, rules).get(0)):
        return
    values |= {keys[stat]: each for stat, each in zip(LABEL_SHARES, ranges, strict=True)}
    below, near, above = (each.low * size for each in ranges)
    # An accuracy shows that somebody has the label, and the three together would give the ratio of two counts.
    for stat, least in zip(LABEL_ACCURACIES, (below, above, below + above), strict=True):
        values[keys[stat]] = blurred(values[keys[stat]], 1 / least) if least >= FEW else WITHHELD
    if size <= MOST_LISTED and not np.min([below, near, above]) >= FEW:
        values |= {keys[stat]: WITHHELD for stat in ("mean", "sd", "sem")}


def _protect_raw_sums(values: dict[_Key, float], students: float, smallest: int) -> None:
    """Blur the moments of raw category scores that a few students lack.

    Raw scores add up to the total, so that those students' points would follow by subtraction.
    """
    for (group, category, metric, stat, source), size in list(values.items()):
        if (metric, stat, source) == ("raw", "n", "students") and group == ALL and 0 < students - size < smallest:
            for key in ((ALL, category, metric, moment, source) for moment in ("mean", "sd", "sem")):
                if key in values and not isinstance(values[key], Range):
                    values[key] = round(values[key], 2) if size >= _LEAST_ROUNDED else WITHHELD


def _in_ranges(frequencies: pd.DataFrame, students: float, rules: RangeRules) -> pd.DataFrame:
    """Drop the counts, which add up to each level's, and give shares that hold with a few students more or fewer."""
    shares = frequencies[frequencies["stat"] != "n"]
    return shares.assign(**range_columns(rules.share(share, students) for share in shares["value"].tolist()))
