"""The means and covariances of item scores, and the item-total correlations that follow from them."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints

_CHUNK_ROWS = 20_000


def score_moments(scores: NDArray[np.int8]) -> tuple[Floats, Floats]:
    """Compute the items' means and their covariance matrix, with divisor N - 1, from scores shaped (people, items).

    An unanswered item (-1) earns no points.
    """
    sums, products = np.zeros(scores.shape[1]), np.zeros((scores.shape[1],) * 2)
    for start in range(0, len(scores), _CHUNK_ROWS):  # sums of whole numbers, and so exact
        points = scores[start : start + _CHUNK_ROWS].clip(0).astype(float)
        sums += points.sum(axis=0)
        products += points.T @ points
    mean = sums / len(scores)
    return mean, (products - np.outer(sums, mean)) / (len(scores) - 1)


def item_total_correlations(covariance: Floats, weight: Ints) -> tuple[Floats, Floats]:
    """Compute each item's Pearson correlation with the weighted total, and with that total less the item's own points.

    Both are shaped (items,), and are NaN where either score does not vary.
    """
    own, with_total = covariance.diagonal(), covariance @ weight
    total = weight @ with_total
    with_rest, rest = with_total - weight * own, total - 2 * weight * with_total + weight**2 * own
    return with_total / _root(own * total), with_rest / _root(own * rest)


def _root(product: Floats) -> Floats:
    return np.sqrt(np.where(product > 1e-12, product, np.nan))
