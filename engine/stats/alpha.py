"""Coefficient alpha, stratified alpha and the added value of subscores, all from the item scores' covariances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints


class AddedValue(NamedTuple):
    """The proportional reductions in mean squared error (PRMSEs) of predicting a true subscore (Haberman, 2008).

    The predictor is the observed `subscore`, the `total` score, or `both`.
    """

    subscore: float
    total: float
    both: float


def alpha(covariance: Floats) -> float:
    """Compute coefficient alpha (Cronbach, 1951). It is NaN for one item, or where the total does not vary."""
    items, variance = len(covariance), covariance.sum()
    return float(items / (items - 1) * (1 - covariance.trace() / variance)) if items > 1 and variance > 0 else np.nan


def feldt_raju(covariance: Floats) -> float:
    """Compute the Feldt-Raju coefficient, which is alpha for items of unequal length. It is NaN where alpha is.

    Each item's length is taken to be its share of the total's variance.
    """
    variance = covariance.sum()
    if len(covariance) < 2 or variance <= 0:
        return np.nan
    unevenness = float(((covariance.sum(axis=0) / variance) ** 2).sum())
    return float((1 - covariance.trace() / variance) / (1 - unevenness)) if unevenness < 1 else np.nan


def stratified_alpha(covariance: Floats, strata: Sequence[Ints]) -> float:
    """Compute stratified alpha (Cronbach, Schönemann and McKie, 1965). `strata` share out the items' positions.

    A stratum of one item has no alpha. The square of its correlation with the other items, which its reliability
    cannot be under, stands in.
    """
    total, error = covariance.sum(), 0.0
    if total <= 0 or len(covariance) < 2:
        return np.nan
    for members in strata:
        own = covariance[np.ix_(members, members)]
        if len(members) > 1:
            error += (len(members) * own.trace() - own.sum()) / (len(members) - 1)  # its variance times 1 - alpha
        else:
            shared = covariance[members].sum() - own.sum()
            others = total - own.sum() - 2 * shared
            error += own.sum() - (shared**2 / others if others > 0 else 0)
    return float(1 - error / total)


def added_value(covariance: Floats, members: Ints, reliability: float) -> AddedValue:
    """Compute the three PRMSEs of the subscore on the items at `members`, or NaN unless `reliability` is above 0."""
    variance, total = covariance[np.ix_(members, members)].sum(), covariance.sum()
    if not (reliability > 0 and total > 0):
        return AddedValue(np.nan, np.nan, np.nan)
    with_total, true_variance = covariance[members].sum(), reliability * variance
    with_true = np.array([true_variance, with_total - (variance - true_variance)])
    inverse = np.linalg.pinv(np.array([[variance, with_total], [with_total, total]]))
    return AddedValue(
        reliability,
        float(with_true[1] ** 2 / (true_variance * total)),
        float(with_true @ inverse @ with_true / true_variance),
    )
