"""The reliability of a reporting category's scores where only their SEs are known, and not their items.

SEs describe the errors of a few items badly, above all at the ends of the scale. So a figure is given only within
limits in which it agreed with two simulated sittings. docs/reference/reliability-methods.md has the errors found there.
"""

import numpy as np

from engine.arrays import Floats
from engine.classification.cohort import Cohort
from engine.classification.measurement import MeasurementModel

# For MLEs, the model's figure is too high and the marginal one too low. The truth is about this share of the way down.
_MLE_SHARE, _MLE_WIDEST_GAP = 1 / 3, 0.15
# The model misses errors that end at the lowest or highest score, and the gap misses them too if the SEs were capped.
_MLE_MOST_FROM_ENDS, _MLE_MOST_FROM_CAPPED = 0.08, 0.15
# Other estimators need no correction where the two figures agree and are high.
_WIDEST_GAP, _LEAST = 0.03, 0.7


def reliability_without_items(measurement: MeasurementModel) -> Floats:
    """Give each group's reliability from the students' own SEs, or NaN where those cannot give it."""
    modelled = measurement.reliability
    gap = modelled - measurement.marginal_reliability
    if measurement.estimator != "MLE":
        return np.where((np.abs(gap) <= _WIDEST_GAP) & (modelled >= _LEAST), modelled, np.nan)
    from_ends, from_capped = _shares_from_ends(measurement.theta_scores.cohort)
    trusted = (from_ends * (1 - modelled) <= _MLE_MOST_FROM_ENDS) & (from_capped <= _MLE_MOST_FROM_CAPPED)
    return np.where(trusted & (gap <= _MLE_WIDEST_GAP), modelled - _MLE_SHARE * gap.clip(min=0), np.nan)


def _shares_from_ends(cohort: Cohort) -> tuple[Floats, Floats]:
    """Give the share of each group's variance that comes from the lowest and highest score, which are set by policy.

    The second share counts only students whose SEs may have been capped, being under half their distance from the mean.
    """
    ends = np.array([0, len(cohort.scores) - 1])
    squares = (cohort.scores[ends, None] - cohort.mean) ** 2 / cohort.variance.clip(1e-300)
    small = cohort.se < np.abs(cohort.students.score - cohort.mean[0]) / 2
    capped = np.array([cohort.groups.mean(1.0 * (small & (cohort.index == end))) for end in ends])
    return (cohort.weights[ends].toarray() * squares).sum(axis=0), (capped * squares).sum(axis=0)
