"""Making a test of the new items on the old metric, with the old test's cuts."""

from contextlib import suppress

from engine.analyses.link.settings import LinkDetails
from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.irt.linking import linked_bank
from engine.irt.population import NormalPopulation, Population, StudentPopulation
from engine.irt.scales import LinearScale
from engine.model.parts import items_of, main_form
from engine.model.population import population_of
from engine.model.sources import Sources
from engine.model.students import cuts_of
from engine.model.test import Test
from engine.settings import MAX_NAME_LENGTH, unused_name


def linked_test(sources: Sources, link: LinkDetails) -> Test:
    """Make a new test from a link's result. Raises InputError.

    It has the old test's scale if that is linear. Otherwise the old cuts are put on theta, since a conversion table and
    raw cuts belong to the old form. Students' raw scores are kept. Other scores are in the metric that the items leave,
    so their distribution stands in for them.
    """
    old, new = (sources.test(side.test) for side in (link.settings.old, link.settings.new))
    scale, cuts = old.scale if isinstance(old.scale, LinearScale) else None, old.cuts
    if cuts.values and not (cuts.metric == "theta" or (cuts.metric == "scale" and scale)):
        theta = cuts_of(old, link.settings.old.form or main_form(old)).theta
        cuts = Cuts.checked(values=theta.round(6).tolist(), levels=cuts.levels)
    return Test.checked(
        name=unused_name(f"{new.name[: MAX_NAME_LENGTH - 9]} (linked)", [test.name for test in sources.tests]),
        bank=linked_bank(new.bank, range(len(new.bank.items)), link.slope, link.intercept),
        forms=new.forms,
        scale=scale,
        cuts=cuts if cuts.values else Cuts(),
        population=_population(new, link),
        reporting_categories=new.reporting_categories,
        smallest_group=new.smallest_group,
    )


def _population(new: Test, link: LinkDetails) -> Population | None:
    if isinstance(new.population, StudentPopulation) and new.population.metric == "raw":
        return new.population
    with suppress(InputError):
        own = population_of(new, items_of(new))
        return NormalPopulation.checked(mean=link.slope * own.mean + link.intercept, sd=link.slope * own.sd)
    return None
