"""Monte Carlo standard errors by the grouped jackknife.

Simulees are dealt into FOLDS folds by their numbers, and only each fold's sums are kept. A statistic is then computed
for everyone, and again with each fold left out. That gives an error for any function of sums, such as kappa or a
correlation, in memory that does not grow with the number of simulees.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats

FOLDS = 20
Z_95 = 1.959963984540054
T_95 = 2.093024054408263  # Student's t with FOLDS - 1 degrees of freedom


def replicates(sums: Floats) -> Floats:
    """Turn sums by fold, shaped (FOLDS, ...), into the total and then the totals with each fold left out.

    Returns shape (1 + folds in use, ...). A fold whose sums are all 0 has no simulee, and is skipped.
    """
    total = sums.sum(axis=0, keepdims=True)
    filled = sums[sums.reshape(FOLDS, -1).any(axis=1)]
    return np.concatenate([total, total - filled])


def monte_carlo_error(statistic: Floats) -> Floats:
    """Compute the standard error of a statistic from its value on each of the `replicates`, along the first axis."""
    left_out = statistic[1:]
    return left_out.std(axis=0) * np.sqrt(len(left_out) - 1)


def share_error(share: ArrayLike, count: ArrayLike) -> Floats:
    """Compute the binomial standard error of a share of `count` simulees, which needs no folds."""
    return np.asarray(np.sqrt(np.multiply(share, np.subtract(1, share)) / count))


def jackknife(sums: Floats, statistics: Callable[[Floats], dict[str, Floats]]) -> dict[str, Floats]:
    """Compute statistics of all simulees from sums shaped (FOLDS, ...). Each is followed by its error, as NAME_mcse.

    `statistics` is given the `replicates` of the sums, and keeps their first axis.
    """
    columns = {}
    with np.errstate(divide="ignore", invalid="ignore"):  # an empty set of simulees has no statistics
        for name, statistic in statistics(replicates(sums)).items():
            columns[name] = statistic[0]
            columns[f"{name}_mcse"] = monte_carlo_error(statistic)
    return columns
