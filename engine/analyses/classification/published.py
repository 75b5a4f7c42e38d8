"""A classification result as it may be published: in a report, on the clipboard or in a copy for sharing."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.classification.choices import in_order_of_publication
from engine.analyses.classification.cut_sets import as_classified, variant_of
from engine.analyses.classification.published_indices import ExactFigures, LevelRanges, indices_in_ranges
from engine.analyses.classification.published_moments import Moments, outer_scores, withheld_moments
from engine.analyses.classification.settings import Classification, ClassificationResult, Guo
from engine.analyses.results import Results
from engine.classification.groups import ALL
from engine.classification.ranges import FEW, WITHHELD, RangeRules, range_columns
from engine.irt.population import StudentPopulation
from engine.model.sources import Sources
from engine.model.test import Test, TestData

_PREFIXES = ("", "model_", "rescaled_")  # a beta-binomial analysis has a second set of indices
_MOMENTS = ("mean", "sd", "latent", "param")
_RELIABILITIES = ("reliability", "alpha")
# Guo's curve joins the means of runs of students. With so few runs, they come down to everyone's exact figures.
_MOST_WITHOUT_CURVE = 60


def published(
    sources: Sources, analysis: Classification, result: ClassificationResult, results: Results, rules: RangeRules
) -> ClassificationResult:
    """Give the result with ranges wherever an exact figure could give away a few students' levels.

    Its table `indices` gains the columns of `range_columns`, and the detail `ranges` holds the rules that were applied.
    Among `results` are those of the test's other analyses, from which this one could be subtracted.
    """
    test = sources.test(analysis.test)
    if analysis.variant:
        return published_for_other_cuts(test, analysis, result, rules)
    if not _needs_ranges(test, analysis, result, rules):
        return result
    first_analysis, first_result = _first_case(sources, analysis, result, results)
    figures = ExactFigures(result)
    first = figures if first_result is result else ExactFigures(first_result)
    # With no result of the student file to compare with, a response file is taken to differ from it.
    unchecked = isinstance(first_analysis, Guo) and isinstance(test.population, StudentPopulation)
    first_levels = first.ranges(rules)
    levels = first_levels if figures.same_counts(first) and not unchecked else figures.loose_ranges(rules)
    if isinstance(analysis, Guo):
        revealing = figures.tiny(levels)
        moments = {ALL} if levels and figures.sizes[0] <= _MOST_WITHOUT_CURVE else set()
    elif first_levels:
        sets = (variant_of(first_analysis, each) for each in test.cut_sets)
        others = [(as_classified(test, case), found) for case in sets if (found := results.current(sources, case))]
        revealing, moments = _moments_to_withhold(first, first_levels, [(test, first_result), *others])
    else:
        revealing, moments = set(), set()
    withheld = dict.fromkeys(_MOMENTS, moments) | dict.fromkeys(_RELIABILITIES, revealing)
    withheld["n"] = figures.near(first, test.smallest_group)
    return _with_ranges(result, figures, levels, revealing, withheld, rules)


def published_for_other_cuts(
    test: Test, analysis: Classification, result: ClassificationResult, rules: RangeRules
) -> ClassificationResult:
    """Give the result of a set of cuts, or of trial cuts, as it may be published.

    Any other cuts may differ from these by only a few students. Whatever does not depend on the cuts is withheld, since
    the result of the test's own cuts has it.
    """
    if not _needs_ranges(test, analysis, result, rules):
        return result
    figures = ExactFigures(result)
    levels = figures.loose_ranges(rules)
    withheld = {stat: set(figures.names) for stat in ("n", *_MOMENTS, *_RELIABILITIES)}
    return _with_ranges(result, figures, levels, figures.tiny(levels), withheld, rules)


def are_students(test: TestData, analysis: Classification) -> bool:
    """Whether the analysis classifies real students, and not the points of a distribution."""
    population = test.population
    real = isinstance(population, StudentPopulation) and (population.are_people or bool(population.students.groups))
    return real or isinstance(analysis, Guo)


def _needs_ranges(test: Test, analysis: Classification, result: ClassificationResult, rules: RangeRules) -> bool:
    if not rules.on or result.details.ranges or result.details.suppressed:
        return False
    return are_students(test, analysis) and bool((result.tables["indices"]["stat"] == "observed_share").any())


def _first_case(
    sources: Sources, own: Classification, own_result: ClassificationResult, results: Results
) -> tuple[Classification, ClassificationResult]:
    """Find the analysis that the test's others must be safe beside, and its result."""
    test = sources.test(own.test)
    for analysis in in_order_of_publication(sources, test):
        result = own_result if analysis.id == own.id else results.current(sources, analysis)
        if result and _needs_ranges(test, analysis, result, RangeRules()):
            return analysis, result
    return own, own_result


def _moments_to_withhold(
    figures: ExactFigures, levels: LevelRanges, cases: list[tuple[Test, ClassificationResult]]
) -> tuple[set[str], set[str]]:
    """Name the groups that `withheld_moments` finds. `cases` are the test's own cuts and then its sets."""
    thin = figures.may_be_thin(levels)
    for _, result in cases[1:]:
        thin |= ExactFigures(result).shares.min(axis=1) * figures.sizes < 2 * FEW
    moments = Moments(figures.sizes, figures.of("mean"), figures.of("sd"))
    outer = np.array([outer_scores(*case) for case in cases])
    revealing, withheld = withheld_moments(moments, figures.column, figures.within, thin, outer)
    if withheld.any() and not figures.nesting_known:  # any group may then be the sum of some others
        withheld[1:] = True
    return figures.named(revealing), figures.named(withheld)


def _with_ranges(
    result: ClassificationResult,
    figures: ExactFigures,
    levels: LevelRanges,
    revealing: set[str],
    withheld: dict[str, set[str]],
    rules: RangeRules,
) -> ClassificationResult:
    """Put the ranges into a result.

    `revealing` are the groups whose every index says too much, and `withheld` names further groups by statistic.
    """
    values = dict(figures.values)
    for group, stat, key in values:
        if group in withheld.get(stat, ()) and key != "parameters":  # which only counts a beta model's parameters
            values[group, stat, key] = WITHHELD
    for prefix in _PREFIXES:
        if levels and (ALL, f"{prefix}accuracy", ALL) in values:
            values |= indices_in_ranges(figures, prefix, levels, revealing, rules)
    for name, row in levels.items():
        values |= {(name, "observed_share", key): each for key, each in zip(figures.levels, row, strict=True)}
    if ALL in levels:  # ranges cannot be added up as exact shares can
        for cut in range(1, len(figures.levels)):
            values[ALL, "at_or_above", f"cut{cut}"] = rules.share(figures.shares[0, cut:].sum(), figures.sizes[0])
    names = dict(zip(("group", "stat", "key"), zip(*values, strict=True), strict=True))
    indices = pd.DataFrame({**names, **range_columns(values.values())})
    tables = {**result.tables, "indices": indices}
    if "curve" in tables and ALL in withheld["mean"]:  # its ends follow from everyone's mean and SD
        tables["curve"] = tables["curve"][:0]
    # That one group lies within another says something of each of its students.
    return replace(result, tables=tables, details=result.details.edited(nested=None, ranges=rules))
