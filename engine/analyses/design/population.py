"""The students for whom a design is judged, with the true abilities that the default classification gives them."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from engine.arrays import Floats
from engine.blocks.phrases import population_text
from engine.classification.latent import Latent, fit, grid
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation, StudentPopulation
from engine.model.parts import main_form
from engine.model.population import population_of
from engine.model.test import TestData

_POINTS = 801
# A distribution that is given as points is smoothed as a file of this many students would be.
_AS_STUDENTS = 2000


class FittedPopulation(NormalPopulation):
    """The distribution of true ability that was fitted to a student file. It need not be normal in shape.

    `log_density` is tabulated evenly between the `limits`. Priors, bounds and grids follow from the mean and SD alone.
    The limits follow from one student's score, so a result records only `as_normal`.
    """

    log_density: tuple[float, ...]

    def density(self, theta: Floats) -> Floats:
        """Compute the density up to a constant factor. It is 0 outside the limits, and 1 at its highest."""
        points = np.linspace(*self.limits, len(self.log_density))
        return np.exp(np.interp(theta, points, self.log_density, left=-np.inf, right=-np.inf))

    def quantile(self, share: Floats) -> Floats:
        density = np.exp(self.log_density)
        below = np.append(0, np.cumsum(density[1:] + density[:-1]))
        return np.interp(share, below / below[-1], np.linspace(*self.limits, len(below)))


def fitted_population(test: TestData, items: ItemSet) -> NormalPopulation:
    """Give the population on theta, with the shape of its students if it has a file. Raises InputError.

    Students whom the default classification cannot describe stand as a normal distribution.
    """
    normal = population_of(test, items)
    if isinstance(test.population, StudentPopulation):
        with suppress(InputError):
            return _tabulated(_latent(test, test.population, normal))
    return normal


def as_normal(population: NormalPopulation) -> NormalPopulation:
    """Give a population as a result records it, which for a fitted one is by its mean and SD."""
    fitted = isinstance(population, FittedPopulation)
    return NormalPopulation(mean=population.mean, sd=population.sd) if fitted else population


def uses_raw_scores(test: TestData) -> bool:
    """Whether the cuts or the students' scores are raw, so that any form of the test is scored by its raw score."""
    students = test.population if isinstance(test.population, StudentPopulation) else None
    return (test.cuts.metric == "raw" and bool(test.cuts.values)) or (students is not None and students.metric == "raw")


def abilities_text(test: TestData, population: NormalPopulation) -> str:
    """Describe the population that a result of this test recorded."""
    if not isinstance(test.population, StudentPopulation):
        return population_text(population)
    mean, sd = (theta_text(value, population) for value in (population.mean, population.sd))
    return f"The students' true abilities, with mean {mean} and SD {sd}"


def theta_text(theta: float, population: NormalPopulation) -> str:
    """Write a theta to about a thousandth of the population's SD."""
    return f"{round(theta, 3 - round(np.log10(population.sd))):zg}"


def _latent(test: TestData, students: StudentPopulation, normal: NormalPopulation) -> Latent:
    # These load SciPy, which only a student file needs.
    from engine.analyses.classification.default import resolved
    from engine.analyses.classification.method_default import as_measured
    from engine.analyses.classification.settings import DefaultMethod, Rudner
    from engine.model.students import measurement_of, theta_scores_of

    if students.estimator == "true":
        scores = theta_scores_of(test, students, main_form(test))
        return _smoothed(tuple(scores.theta.tolist()), tuple(scores.cohort.everyone.tolist()), normal)
    method = resolved(test, DefaultMethod(name="Default", form=main_form(test)))
    own_errors = isinstance(method, Rudner) and method.se == "file"
    return as_measured(measurement_of(test, students, method.form, "own" if own_errors else None)).latent


@lru_cache(16)
def _smoothed(theta: tuple[float, ...], shares: tuple[float, ...], normal: NormalPopulation) -> Latent:
    """Fit a smooth distribution to abilities that have no error. Each is shared between the grid points beside it."""
    points = grid(normal.limits)
    place = np.interp(theta, points, np.arange(len(points)))
    below, counts = np.floor(place).astype(np.intp), _AS_STUDENTS * np.array(shares)
    binned = np.zeros(len(points) + 1)
    np.add.at(binned, below, counts * (1 + below - place))
    np.add.at(binned, below + 1, counts * (place - below))
    return fit(normal.limits, np.eye(len(points)), binned[:-1, None], np.array([normal.mean]), np.array([normal.sd]))


@lru_cache(16)
def _tabulated(latent: Latent) -> FittedPopulation:
    mean, sd = (float(each[0]) for each in latent.moments)
    limits = NormalPopulation.checked(mean=mean, sd=sd, range=latent.limits).limits
    weights = latent.weights(np.linspace(*limits, _POINTS))[:, 0]
    log_density = np.log((weights / weights.max()).clip(1e-300))
    return FittedPopulation(mean=mean, sd=sd, range=limits, log_density=tuple(log_density.tolist()))
