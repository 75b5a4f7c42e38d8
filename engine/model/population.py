"""A test's population in the bank's metric."""

import numpy as np

from engine.errors import InputError, listed
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation, StudentPopulation
from engine.irt.scales import LinearScale
from engine.model.parts import require_near
from engine.model.test import TestData


def population_of(test: TestData, items: ItemSet | None) -> NormalPopulation:
    """Give the population on theta, as a normal distribution. Raises InputError if it does not fit the `items`.

    With none entered, N(0, 1) is assumed only where the items and the cuts on theta fit it. Students stand as the
    normal distribution with the mean and SD of their true abilities.
    """
    cuts = np.array(test.cuts.values if test.cuts.metric == "theta" else ())
    middle = float(np.median(items.location)) if items else None
    population = test.population
    if population is None:
        misfit = None
        if items and middle is not None and (abs(middle) > 3 or not 0.2 < np.median(items.slope) < 8):
            misfit = f"the items (median difficulty {middle:.4g}, median slope {np.median(items.slope):.3g})"
        elif (np.abs(cuts) > 4.5).any():
            misfit = f"the cuts ({listed([f'{cut:g}' for cut in cuts])})"
        if misfit:
            raise InputError(
                f"The usual population, with mean 0 and SD 1, does not fit {misfit}. Enter its mean and SD."
            )
        return NormalPopulation()

    if isinstance(population, StudentPopulation):
        from engine.model.students import latent_normal  # which loads SciPy

        population = latent_normal(test, population)
    elif population.metric == "scale":
        if not isinstance(test.scale, LinearScale):
            raise InputError(
                "A population in reported scores needs a linear reporting scale. Give it on theta instead."
            )
        slope, intercept = test.scale.slope, test.scale.intercept
        population = NormalPopulation.checked(
            mean=(population.mean - intercept) / slope,
            sd=population.sd / slope,
            range=population.range and tuple((end - intercept) / slope for end in population.range),
        )
    if items:
        require_near(items, population.mean, "The population's mean")
    return population


def suits_standard_normal(test: TestData, items: ItemSet) -> bool:
    """Whether the items and the test's cuts are on a metric that N(0, 1) fits."""
    try:
        population_of(test.model_copy(update={"population": None}), items)
    except InputError:
        return False
    return True
