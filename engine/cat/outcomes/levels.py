"""Classification accuracy and consistency of an adaptive test, by the same indices as for a fixed form."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.cat.design import Design
from engine.cat.outcomes.base import Columns, FinishedBatch, Outcome, Replicates
from engine.classification.indices import JointTables, indices
from engine.stats.jackknife import FOLDS, monte_carlo_error, replicates


class Levels(Outcome):
    """The table `levels`, which has a row for each index.

    Accuracy crosses the true level with that of the final estimate. Consistency crosses the levels from a simulee's two
    tests, and is NaN if nobody took a second one.
    """

    def count(self, finished: FinishedBatch) -> Floats:
        batch, levels = finished.batch, len(self.study.cuts) + 1
        true, first, second = (
            self.study.level_of(theta)
            for theta in (batch.true_theta, finished.theta, batch.retests.theta[finished.stop])
        )
        twice = crossed_levels(finished.fold[batch.retested], first[batch.retested], second, levels)
        # Which of two tests came first is arbitrary.
        return np.stack(
            [crossed_levels(finished.fold, true, first, levels), (twice + twice.transpose(0, 2, 1)) / 2], axis=1
        )

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        return {"levels": level_columns(total)}

    def replicates(self, total: Floats) -> Replicates:
        return level_replicates(total)


def crossed_levels(fold: Ints, row: Ints, column: Ints, levels: int) -> Floats:
    """Count the people with each pair of levels in each fold, shaped (FOLDS, levels, levels)."""
    cells = np.bincount((fold * levels + row) * levels + column, minlength=FOLDS * levels**2)
    return cells.reshape(FOLDS, levels, levels).astype(float)


def level_replicates(counts: Floats) -> Replicates:
    """Compute every index from the counts of the two `JointTables`, shaped (FOLDS, 2, levels, levels)."""
    stacked = np.moveaxis(replicates(counts), 0, -1)
    with np.errstate(invalid="ignore"):  # nobody may have taken a second test
        shares = stacked / stacked.sum(axis=(1, 2), keepdims=True)
    return {(stat, key): values for stat, key, values in indices(JointTables(*shares))}


def level_columns(counts: Floats) -> Columns:
    """Make the columns of the table `levels` from the counts that `level_replicates` takes."""
    figures = level_replicates(counts)
    (stats, keys), values = zip(*figures, strict=True), np.array(list(figures.values())).T
    return {"stat": stats, "key": keys, "value": values[0], "value_mcse": monte_carlo_error(values)}
