"""Taking one year's figures from a test's classification, for this project or for last year's."""

import hashlib
import math
from collections.abc import Sequence

from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.published import are_students, published
from engine.analyses.classification.settings import METHOD_NAMES, ClassificationInputs, ClassificationResult
from engine.analyses.results import Results, cases
from engine.analyses.year.matching import main_classification
from engine.analyses.year.settings import Bounds, GroupFigures, LastYear, YearFigures
from engine.classification.groups import ALL
from engine.classification.ranges import Range, RangeRules, figures_in
from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale
from engine.model.sources import Sources
from engine.model.test import Test, TestData
from engine.progress import Progress

_OF_STUDENTS = ("n", "mean", "sd")
_OF_PRECISION = ("reliability", "accuracy")


def last_year_of(sources: Sources, results: Results, rules: RangeRules, name: str, progress: Progress) -> LastYear:
    """Take the figures of a project called `name`, and compute any that are out of date.

    `rules` are that project's own. Raises InputError if none of its tests has figures.
    """
    tests = []
    for test in sources.tests:
        try:
            analysis = main_classification(sources, test)
            inputs, result = CLASSIFICATIONS.inputs(analysis, sources), results.up_to_date(sources, analysis)
            private = private_groups(sources, test, results, rules if rules.on else RangeRules())
            tests.append(figures_of(inputs, result, test.cuts).edited(name=test.name, private=private))
        except InputError as error:
            tests.append(YearFigures(name=test.name, problem=str(error)))
        progress.advance(1 / len(sources.tests))
    if all(each.problem for each in tests):
        raise InputError(f'No test in "{name}" has figures to compare. {tests[0].name}: {tests[0].problem}')
    return LastYear(source=name, tests=tuple(tests))


def private_groups(sources: Sources, test: Test, results: Results, rules: RangeRules) -> tuple[str, ...]:
    """Name the groups whose means the test's own report withholds. That depends on its sets of cuts as well."""
    analysis = main_classification(sources, test)
    result, *_ = (results.up_to_date(sources, case) for case in cases(sources, [analysis]))
    rows = published(sources, analysis, result, results, rules).tables["indices"]
    means = rows[rows["stat"] == "mean"]
    return tuple(means["group"][means["value"].isna()])


def figures_of(inputs: ClassificationInputs, result: ClassificationResult, cuts: Cuts) -> YearFigures:
    """Gather a result's figures, which may be ranges. `cuts` names the levels. Raises InputError if it has none."""
    if result.details.suppressed:
        raise InputError(result.details.suppressed)
    test, table = inputs.test, result.tables["indices"]
    population = test.population if isinstance(test.population, StudentPopulation) else None
    counted = are_students(test, inputs.settings)
    groups: dict[str, GroupFigures] = {}
    for group, stat, key, value in zip(table["group"], table["stat"], table["key"], figures_in(table), strict=True):
        own = groups.setdefault(group, {})
        if stat == "observed_share" and counted:
            own[key] = bounds_of(value)
        elif key == ALL and not math.isnan(value) and (stat in _OF_PRECISION or (counted and stat in _OF_STUDENTS)):
            own[stat] = bounds_of(value)
    for own in groups.values():
        if "level1" in own:
            own |= _at_or_above([own[f"level{k + 1}"] for k in range(len(cuts.level_names))])
    raw, scale = result.tables["cuts"]["raw"], dict(test.scale or {})
    # Students' estimates give other figures of precision than their latent distribution does.
    by_estimates = getattr(inputs.settings, "true_scores", None) == "estimates"
    return YearFigures(
        cuts=cuts,
        raw_cuts=tuple(raw) if raw.notna().all() else (),
        metric=population.metric if population and counted else None,
        scale={key: scale[key] for key in ("slope", "intercept", "lowest", "highest") if scale.get(key) is not None},
        items=_digest(sorted(item.id for item in test.bank.items if item.active)),
        table=_digest(test.scale.table) if isinstance(test.scale, TableScale) else "",
        method=METHOD_NAMES[inputs.settings.method] + (" (published)" if by_estimates else ""),
        design_effect=_design_effect(test),
        groups=groups,
        suppressed=tuple(name for name in result.details.groups if name not in groups),
    )


def bounds_of(value: float) -> Bounds:
    """Give the bounds of a figure that is exact or a Range. A share that is withheld can be anything."""
    if not isinstance(value, Range):
        return Bounds(value, value)
    return Bounds(0, 1, 0.01) if value.withheld else Bounds(value.low, value.high, 10.0**-value.places)


def _at_or_above(levels: Sequence[Bounds]) -> GroupFigures:
    """Add up the levels from each cut. What the levels below it leave over also limits a sum of ranges."""
    found = {}
    for cut in range(1, len(levels)):
        below, above = levels[:cut], levels[cut:]
        low, high = sum(each.low for each in above), sum(each.high for each in above)
        if step := max(each.step for each in levels):
            # Rounded shares need not add up to 1, so the two limits can cross.
            ends = max(low, 1 - sum(each.high for each in below)), min(high, 1 - sum(each.low for each in below))
            low, high = sorted(round(min(max(end, 0), 1), 6) for end in ends)
        found[f"cut{cut}"] = Bounds(low, high, step)
    return found


def _design_effect(test: TestData) -> float | None:
    """Compute the students' mean squared weight over the square of their mean weight."""
    if not isinstance(test.population, StudentPopulation) or (students := test.population.students).weight is None:
        return 1.0
    if students.withheld:
        return None
    weighted = students.weight if students.freq is None else students.weight * students.freq
    return round(float(students.count * (weighted @ students.weight) / weighted.sum() ** 2), 2)


def _digest(values: Sequence[object]) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16] if values else ""
