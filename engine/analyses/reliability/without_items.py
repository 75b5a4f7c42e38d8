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
_MLE_MOST_POOR = 0.25
# Other estimators need no correction where the two figures agree and are high.
_WIDEST_GAP, _LEAST = 0.03, 0.7


def reliability_without_items(measurement: MeasurementModel) -> Floats:
    """Give each group's reliability from the students' own SEs, or NaN where those cannot give it."""
    modelled = measurement.reliability
    gap = modelled - measurement.marginal_reliability
    if measurement.estimator != "MLE":
        return np.where((np.abs(gap) <= _WIDEST_GAP) & (modelled >= _LEAST), modelled, np.nan)
    poor = _poorly_measured_share(measurement.theta_scores.cohort)
    trusted = (gap <= _MLE_WIDEST_GAP) & (poor <= _MLE_MOST_POOR)
    return np.where(trusted, modelled - _MLE_SHARE * gap.clip(min=0), np.nan)


def _poorly_measured_share(cohort: Cohort) -> Floats:
    """Give the share of each group's variance that comes from scores whose SEs say little of their errors.

    Those are the lowest and highest score, whose values are a matter of policy, and any with an SE over everyone's SD.
    """
    at_an_end = (cohort.index == 0) | (cohort.index == len(cohort.scores) - 1)
    poor = 1.0 * (at_an_end | (cohort.se**2 > cohort.variance[0]))
    score, centre, mean = cohort.students.score - cohort.mean[0], cohort.mean - cohort.mean[0], cohort.groups.mean
    squares = mean(poor * score**2) - 2 * centre * mean(poor * score) + centre**2 * mean(poor)
    share: Floats = squares / cohort.variance.clip(1e-300)
    return share
