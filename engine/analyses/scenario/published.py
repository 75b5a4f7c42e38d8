"""A scenario's figures over all of its tests together, and its figures as they may be published.

Two scenarios, or a scenario and the test's own cuts, can differ by one student. So, as for a set of cuts, every figure
of real students is published as a range that would hold with a few students more or fewer.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.scenario.run import COLUMNS
from engine.analyses.scenario.settings import MovedTest, ScenarioResult
from engine.classification.groups import ALL
from engine.classification.ranges import FEW, WITHHELD, RangeRules, blurred, figures_in, range_columns
from engine.model.group_names import GroupNames

EVERY_TEST = 0  # the number of the rows for all tests together

Key = tuple[int, str, str, str]  # test, group, stat and key


def values_of(result: ScenarioResult) -> dict[Key, float]:
    """Give a result's figures, which may be ranges, by their keys."""
    table = result.tables["figures"]
    return dict(zip(zip(*(table[name].tolist() for name in COLUMNS[:4]), strict=True), figures_in(table), strict=True))


def pooled(result: ScenarioResult, names: GroupNames) -> ScenarioResult:
    """Add rows for the tests together, in which each counts by its students. If none has students, each counts alike.

    Groups of different tests are the same if their labels are. A group is counted only in the tests that show it.
    """
    if result.details.ranges:
        return result
    values, tests = values_of(result), result.details.tests
    with_students = any(each.students for each in tests)
    parts, codes = defaultdict(list), dict[str, str]()
    for (number, group, stat, key), value in values.items():
        if key == ALL and (tests[number - 1].students or not with_students):
            code = codes.setdefault(names.title(group), group)
            parts[EVERY_TEST, code, stat, ALL].append((value, values.get((number, group, "n", ALL), 1.0)))
    for row, own in parts.items():
        figures, sizes = np.array(own).T
        values[row] = float(figures.sum() if row[2] == "n" else np.average(figures, weights=sizes))
    return replace(result, tables={"figures": _table(values).assign(value=list(values.values()))})


def published(result: ScenarioResult, names: GroupNames, rules: RangeRules) -> ScenarioResult:
    """Give a result with ranges in place of the figures of real students. Doing so twice changes nothing more.

    One that gains ranges is also `pooled`, since ranges cannot be added up later.
    """
    if result.details.ranges or not rules.on:
        return result
    values, tests = values_of(pooled(result, names)), result.details.tests
    inexact = [_accuracy_is_blurred(each, rules) for each in tests]
    inexact.insert(EVERY_TEST, any(inexact))  # or the other tests' exact figures would give it by subtraction
    for (number, group, stat, key), value in values.items():
        if not (size := values.get((number, group, "n", ALL))) or stat in ("n", "cut_before"):
            continue
        if stat == "cut_after":
            test = tests[number - 1]
            value = WITHHELD if test.telling and int(key.removeprefix("cut")) - 1 in test.moved else value
        elif "accuracy" in stat:
            value = blurred(value, FEW / size) if inexact[number] else value
        else:
            value = rules.share(round(value, 12), size)
        values[number, group, stat, key] = value
    table = _table(values).assign(**range_columns(values.values()))
    return replace(result, tables={"figures": table}, details=result.details.edited(ranges=rules))


def _accuracy_is_blurred(test: MovedTest, rules: RangeRules) -> bool:
    """Whether a test's accuracy says too much: it adds up actual students, or it is a model's of only a few."""
    return test.students > 0 and (test.counted or rules.width(test.students) > 0)


def _table(values: dict[Key, float]) -> pd.DataFrame:
    return pd.DataFrame(list(values), columns=COLUMNS[:4]).astype({"test": int})
