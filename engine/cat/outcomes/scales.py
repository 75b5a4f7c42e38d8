"""The scales on which results are given: theta, the raw score, and the reported score if there is one."""

from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.cat.simulees import Simulees
from engine.cat.study import Study
from engine.irt.estimation import grid_for
from engine.irt.grid import Tabulated

_TABLE_POINTS = 2001


class Scales:
    """Converts thetas to each scale in `names`. Calling it gives values shaped (scales, simulees).

    The raw score is the one expected on the study's raw form, and not the score on the items given. `reported`
    is the row of the reported score, or of theta if there is no reporting scale. For simulees on a grid, `at_points`
    holds the values at its points.
    """

    def __init__(self, study: Study, simulees: Simulees) -> None:
        self._simulees, self._scale, self._study = simulees, study.scale, study
        self.names = ["theta", "raw", *(["scale"] if study.scale else [])]
        self.reported = -1 if study.scale else 0
        low, high = study.bounds
        if simulees.points is None:
            low, high = min(low, simulees.theta[0]), max(high, simulees.theta[-1])
        self._forms = [study.raw_form, *([study.scale.form] if study.scale and study.scale.form else [])]
        self._curves = {
            form: Tabulated(form.true_score, grid_for(form, (low, high), study.population.sd))
            for form in set(self._forms)
        }
        # A grid point can lie exactly halfway between two reported scores, so its values are not interpolated.
        points = simulees.points
        self.at_points = (
            None if points is None else self._stack(points, [form.true_score(points) for form in self._forms])
        )

    def __call__(self, theta: Floats) -> Floats:
        raw = {form: curve(theta) for form, curve in self._curves.items()}
        return self._stack(theta, [raw[form] for form in self._forms])

    def true_scores(self, positions: Ints) -> Floats:
        """Give the true scores of the simulees at `positions`, shaped (scales, simulees)."""
        if self.at_points is None:
            return self(self._simulees.theta[positions])
        return self.at_points.take(self._simulees.group[positions], axis=1)

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest score that an estimate within the bounds is reported as."""
        low, high = self(np.array(self._study.bounds))[self.reported]
        return low, high

    def sem(self, theta: Floats, se: Floats) -> Floats:
        """Convert standard errors on theta to points of the reporting scale.

        On a linear scale that is the slope times `se`. Through a conversion table it is half the distance between the
        scale scores one `se` either side of `theta`, since the table's slope changes from row to row.
        """
        assert self._scale is not None
        if self._scale.form is None:
            return self._scale.true_score(se) - self._scale.true_score(np.zeros(1))
        above, below = (np.interp(end, *self._converted) for end in (theta + se, theta - se))
        return (above - below) / 2

    @cached_property
    def _converted(self) -> tuple[Floats, Floats]:
        """Evenly spaced thetas within the bounds, and their unrounded scale scores."""
        assert self._scale is not None
        theta = np.linspace(*self._study.bounds, _TABLE_POINTS)
        return theta, self._scale.true_score(theta)

    def _stack(self, theta: Floats, raw: list[Floats]) -> Floats:
        if self._scale is None:
            return np.array([theta, raw[0]])
        return np.array([theta, raw[0], self._scale.convert(raw[-1] if self._scale.form else theta)])
