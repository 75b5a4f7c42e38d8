"""What a form's classification accuracy and reliability would be without some of its items.

The true cuts and the population stay as they are, and the shorter form gets raw cuts of its own. Switching the items
off in the bank would not do that: it leaves raw cuts, raw scores and conversion tables that still count them.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from engine.analyses.item_analysis.sample import Sample
from engine.arrays import Bools, Floats, Ints
from engine.classification.cuts import PlacedCuts
from engine.classification.indices import joint_tables, level_chances
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.irt.summed import score_distribution
from engine.model.parts import require_cuts_in
from engine.model.students import cuts_of
from engine.model.test import TestData
from engine.stats.alpha import alpha
from engine.stats.reliability import retest_reliability


def impact_table(
    test: TestData, form: str | None, sample: Sample, without: Collection[str]
) -> tuple[pd.DataFrame, str]:
    """Compare the raw scores of three versions of a form, whose responses are all in the `sample`.

    They are the whole form "as_calibrated", the whole form with the chosen items "as_answered", and the form "without"
    those. Also returns why there is no accuracy or consistency, if the cuts do not allow them.
    """
    whole, out = sample.items, np.isin(sample.items.ids, list(without))
    if out.all():
        raise InputError("Every item is left out of the comparison. Keep at least one in.")
    shorter = whole.subset(np.flatnonzero(~out))
    try:
        cuts = cuts_of(test, form, summed=True)
        require_cuts_in(sample.population, cuts.theta)
        raw_cuts, reason = {whole: _raw_cuts(cuts, whole), shorter: cuts.raw_on(shorter)}, ""
    except InputError as error:
        raw_cuts, reason = {}, str(error)
    theta, weight = sample.population.quadrature(cuts.theta if raw_cuts else ())
    rest = score_distribution(shorter, theta)
    versions = {
        "as_calibrated": (whole, score_distribution(whole, theta), None),
        "as_answered": (whole, _as_answered(sample, out, rest, theta, weight), np.ones_like(out)),
        "without": (shorter, rest, ~out),
    }
    covariance, rows = sample.moments[1] * np.outer(whole.weight, whole.weight), []
    for name, (items, distribution, counted) in versions.items():
        raw = np.arange(len(distribution))
        mean = raw @ distribution
        row = {
            "version": name,
            "items": len(items),
            "points": items.perfect_score,
            "reliability": retest_reliability(mean, raw**2 @ distribution - mean**2, weight[:, None])[0],
            "alpha": np.nan if counted is None else alpha(covariance[np.ix_(counted, counted)]),
        }
        if raw_cuts:
            row |= _classification(distribution, raw_cuts[items], cuts.true_level(theta), weight)
        rows.append(row)
    return pd.DataFrame(rows), reason


def _raw_cuts(cuts: PlacedCuts, whole: ItemSet) -> Floats:
    """Give the raw cuts that are in use, which come straight from any conversion table for these very items."""
    own = cuts.score_metric.summed
    return cuts.raw_on(own if own and own.items == whole.items else whole)


def _as_answered(sample: Sample, out: Bools, rest: Floats, theta: Floats, weight: Floats) -> Floats:
    """Give the whole form's score distribution at each theta, with the items that are `out` working as they did.

    A faulty item's parameters flatter it, so by them alone leaving it out would always be a loss. At each score on the
    other items, whose distribution is `rest`, the students' points on these items differ from what the parameters
    expect. That difference is carried to theta and added to the items' curves.
    """
    part = sample.items.subset(np.flatnonzero(out))
    calibrated = score_distribution(part, theta)
    points = part.raw_scores(sample.scores[:, out]).astype(np.intp)
    observed = np.zeros((len(rest), len(calibrated)))
    np.add.at(observed, (sample.raw - points, points), 1)
    students = observed.sum(axis=1, keepdims=True)
    expected = (rest * weight) @ calibrated.T / np.maximum(rest @ weight, np.finfo(float).tiny)[:, None]
    difference = np.where(students > 0, observed / students.clip(1) - expected, 0)
    answered = (calibrated + difference.T @ rest).clip(0)
    answered /= answered.sum(axis=0)
    distribution = np.zeros((len(rest) + len(answered) - 1, len(theta)))
    for score, chance in enumerate(answered):
        distribution[score : score + len(rest)] += rest * chance
    return distribution


def _classification(distribution: Floats, raw_cuts: Floats, true_level: Ints, weight: Floats) -> dict[str, float]:
    """Compute accuracy and consistency by Lee's (2010) method, and name the raw cuts that they are for."""
    chances = level_chances((np.arange(len(distribution)) >= raw_cuts[:, None]) @ distribution)
    [tables] = joint_tables(true_level, weight[:, None], chances.__getitem__, len(raw_cuts) + 1)
    figures = {"accuracy": float(np.trace(tables.accuracy)), "consistency": float(np.trace(tables.consistency))}
    return figures | {f"raw_cut{number}": cut for number, cut in enumerate(raw_cuts.tolist(), 1)}
