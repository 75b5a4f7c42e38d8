"""Where a test's abilities roughly lie, for the numbers that the window fills in. No result is computed from it."""

from contextlib import suppress

import numpy as np

from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation, StudentPopulation
from engine.irt.scales import LinearScale
from engine.model.population import population_of
from engine.model.test import Test, TestData
from engine.settings import MAX_MAGNITUDE

# Samples, since the GUI thread asks.
_STUDENTS, _ITEMS = 5000, 50
_USUAL_SLOPE = 1.5  # D x a, where the SD of ability is 1
_LEAST_SD, _REACH = 1e-4, MAX_MAGNITUDE / 10  # so that a few SDs either way are still valid settings


def rough_population(test: Test) -> tuple[float, float]:
    """Estimate the mean and SD of ability in the bank's metric. It never fails, whatever the test lacks."""
    mean, sd = 0.0, 1.0
    with suppress(InputError):
        if isinstance(test.population, NormalPopulation):
            resolved = population_of(test, None)
            mean, sd = resolved.mean, resolved.sd
        elif isinstance(test.population, StudentPopulation):
            mean, sd = _rounded(*(_of_students(test, test.population) or _of_items(test)))
    return min(max(mean, -_REACH), _REACH), min(max(sd, _LEAST_SD), _REACH)


def rough_reported_sd(test: Test) -> float:
    """Estimate the SD of reported scores, for a test that has a scale. A conversion table is taken to span six SDs."""
    assert test.scale is not None
    if isinstance(test.scale, LinearScale):
        return rough_population(test)[1] * test.scale.slope
    return (test.scale.table[-1][1] - test.scale.table[0][1]) / 6


def _of_students(test: Test, population: StudentPopulation) -> tuple[float, float] | None:
    """Estimate the mean and SD from a sample of the students. It is None if only the items tie them to theta."""
    students, slope, intercept = population.students, 1.0, 0.0
    if population.metric == "scale" and isinstance(test.scale, LinearScale):
        slope, intercept = test.scale.slope, test.scale.intercept
    elif population.metric != "theta":
        return None
    sample = slice(None, None, len(students.score) // _STUDENTS + 1)
    score = students.score[sample]
    weight = np.ones(len(score))
    for column in (students.weight, students.freq):
        weight *= 1 if column is None else column[sample]
    if not weight.sum() > 0:
        return None
    # Quantiles are unmoved by the students at the lowest and highest score, who would inflate a plain SD.
    low, mean, high = np.quantile(score, [0.159, 0.5, 0.841], weights=weight, method="inverted_cdf").tolist()
    sd = (high - low) / 2
    return ((mean - intercept) / slope, sd / slope) if sd > 0 else None


def _of_items(test: Test) -> tuple[float, float]:
    sample = test.bank.items[:: len(test.bank.items) // _ITEMS + 1]
    if not (sound := [item for item in sample if not item.problems()]):
        return 0.0, 1.0
    items = ItemSet(sound)
    try:
        usual = population_of(TestData(), items)
    except InputError:
        return float(np.median(items.location)), _USUAL_SLOPE / float(np.median(items.slope))
    return usual.mean, usual.sd


def _rounded(mean: float, sd: float) -> tuple[float, float]:
    """Round a mean and an SD to about a tenth of the SD."""
    digits = -int(np.floor(np.log10(np.clip(sd, _LEAST_SD, _REACH) / 4)))
    return round(mean, digits) + 0.0, round(sd, digits)
