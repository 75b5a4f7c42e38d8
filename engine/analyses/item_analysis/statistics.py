"""The tables of an item analysis, apart from DIF, with their flags.

A flag needs a fault to be both large and beyond chance. Size alone would flag sound items in a small sample, and
significance alone would flag every item in a large one. The chance is shared among all the items or pairs (Bonferroni).
"""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from engine.analyses.item_analysis.sample import Sample, item_moments
from engine.analyses.item_analysis.settings import FlagLimits
from engine.arrays import Floats, Ints
from engine.classification.ranges import FEW
from engine.classification.suppression import pools
from engine.irt.item_fit import rmsd, s_x2
from engine.stats.item_scores import item_total_correlations

_RMSD_MARGIN = 1.645 * 0.5  # a one-sided 5% limit, times the largest SD that a proportion can have
_FEWEST_BANDS, _MOST_BANDS = 6, 20  # of raw scores, in the plot of an item's fit
_LEAST_IN_BAND, _USUAL_IN_BAND = 30, 100


def classical_table(sample: Sample, limits: FlagLimits) -> pd.DataFrame:
    """Make the table of each item's difficulty and correlations. `key_flag` marks the items that may be miskeyed.

    A hard item with guessing has a low correlation by nature. So a low one is flagged only if it is negative, or is
    short of what the item's parameters imply.
    """
    items, (mean, covariance) = sample.items, sample.moments
    # With so few students on the other side, a correlation would be no more than their own total scores.
    alike = np.array([len(sample) - table.observed.sum(axis=0).max() < FEW for table in sample.fit_tables])
    total, corrected = (np.where(alike, np.nan, each) for each in item_total_correlations(covariance, items.weight))
    implied = item_total_correlations(_implied_covariance(sample), items.weight)[1]
    margin = _critical_z(limits, len(items)) / np.sqrt(len(sample))
    doubtful = (corrected < -margin) | ((corrected < limits.correlation) & (corrected < implied - margin))
    return _difficulty_table(sample, mean).assign(
        item_total=total, corrected_item_total=corrected, expected_item_total=implied, key_flag=doubtful.astype(int)
    )


def fit_statistics(sample: Sample, limits: FlagLimits, smallest_group: int) -> pd.DataFrame:
    """Make the table of each item's S-X2 and the size of its misfit, with `fit_flag`."""
    items, starts = sample.items, _bands(sample, smallest_group)
    table = pd.DataFrame([s_x2(*pair) for pair in zip(sample.fit_tables, items.items, strict=True)]).astype(float)
    table["fit_p"] = chdtrc(table["df"], table["s_x2"])
    table["rmsd"] = [rmsd(each.pooled(starts)) for each in sample.fit_tables]
    # The parameters may come from other students, and then cost no degrees of freedom.
    surely = chdtrc(table["groups"] * items.max_score, table["s_x2"]) < limits.chance / len(items)
    # In a small sample, RMSD can reach its limit by chance too.
    large = table["rmsd"] - _RMSD_MARGIN / np.sqrt(len(sample)) >= limits.misfit
    return table.assign(fit_flag=(surely & large).astype(int))


def curves_table(sample: Sample, smallest_group: int) -> pd.DataFrame:
    """Make the table of the observed and expected share of each item's points, in bands of the raw score."""
    starts, counts = _bands(sample, smallest_group), _raw_counts(sample)
    students = np.add.reduceat(counts, starts)
    raw = np.add.reduceat(counts * np.arange(len(counts)), starts) / students
    shares = np.array(
        [
            [each @ np.linspace(0, 1, each.shape[1]) / students for each in table.pooled(starts)]
            for table in sample.fit_tables
        ]
    )
    size = len(sample.items)
    columns = {"raw": np.tile(raw, size), "students": np.tile(students, size).astype(float)}
    columns |= {"observed": shares[:, 0].ravel(), "expected": shares[:, 1].ravel()}
    return pd.DataFrame({"id": np.repeat(sample.items.ids, len(starts)), **columns})


def pairs_table(sample: Sample, limits: FlagLimits, classical: pd.DataFrame) -> pd.DataFrame:
    """Make the table of Q3 for each pair of items that have a correlation in the `classical` table, with `flag`.

    Q3 is slightly negative among independent items, so it is judged by its excess over the mean of all pairs. A
    miskeyed item's residuals follow ability, as do those of any item that misfits, so its pairs are not flagged.
    """
    varying, keyed = classical["item_total"].notna().to_numpy(), classical["key_flag"].to_numpy() == 0
    first, second = np.nonzero(np.triu(np.outer(varying, varying), 1))
    q3, se = (each[first, second] for each in sample.q3)
    excess, ids = q3 - q3.sum() / max(len(q3), 1), np.array(sample.items.ids)
    flag = (excess > limits.q3) & (excess > se * _critical_z(limits, len(q3))) & keyed[first] & keyed[second]
    return pd.DataFrame({"first": ids[first], "second": ids[second], "q3": q3, "flag": flag.astype(int)})


def sparse_table(sample: Sample, limits: FlagLimits, smallest_group: int) -> pd.DataFrame:
    """Make the table of items that different students were given: the points that each earned, and should have.

    An item that fewer than the smallest group answered has no figures.
    """
    students = np.where(sample.answered >= smallest_group, sample.answered, np.nan)
    earned, (expected, variance) = sample.scores.clip(0).sum(axis=0), sample.expected_totals
    possible, gap = students * sample.items.max_score, np.abs(earned - expected)
    surely = gap - 0.5 > np.sqrt(variance) * _critical_z(limits, 2 * len(students))  # in either direction
    return _difficulty_table(sample, earned / students).assign(
        students=students,
        expected_p_value=expected / possible,
        fit_flag=(surely & (gap / possible >= limits.misfit)).astype(int),
    )


def _difficulty_table(sample: Sample, mean: Floats) -> pd.DataFrame:
    points = sample.items.max_score
    return pd.DataFrame(
        {
            "id": sample.items.ids,
            "points": points,
            "students": float(len(sample)),
            "mean": mean,
            "p_value": mean / points,
        }
    )


def _implied_covariance(sample: Sample) -> Floats:
    """Compute the covariances that the items' parameters imply in the population."""
    theta, weight = sample.quadrature
    mean, variance = item_moments(sample.items, theta)
    centred = mean - (mean @ weight)[:, None]
    covariance: Floats = (centred * weight) @ centred.T + np.diag(variance @ weight)
    return covariance


def _critical_z(limits: FlagLimits, tests: int) -> float:
    return float(-ndtri(limits.chance / max(tests, 1)))


def _raw_counts(sample: Sample) -> Ints:
    return np.bincount(sample.raw, minlength=sample.items.perfect_score + 1)


def _bands(sample: Sample, smallest_group: int) -> Ints:
    """Give the raw score at which each band starts. None has fewer students than may be reported."""
    usual = np.clip(_USUAL_IN_BAND, len(sample) / _MOST_BANDS, len(sample) / _FEWEST_BANDS)
    return pools(_raw_counts(sample), max(smallest_group, _LEAST_IN_BAND, usual))
