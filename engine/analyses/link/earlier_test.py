"""Taking the old side of a link from last year's project."""

from engine.analyses.link.partners import anchor_ids, usual_link
from engine.analyses.link.settings import Link
from engine.errors import InputError
from engine.irt.population import NormalPopulation
from engine.model.sources import Sources
from engine.model.test import Test
from engine.settings import MAX_NAME_LENGTH, unused_name


def earlier_test(sources: Sources, new: Test, last_year: Sources, source: str) -> tuple[Test, Link]:
    """Copy the test of `last_year` that shares most items with the `new` one, and link the two. Raises InputError.

    The copy has the items, forms, scale and cuts, and no students. `source` names last year's project.
    """

    def preference(test: Test) -> tuple[int, bool, bool]:
        # A calibration and its linked copy have the same items. The one with cuts is on the established metric.
        return len(anchor_ids(test, new)), bool(test.cuts.values), test.name == new.name

    old = max(last_year.tests, key=preference, default=None)
    if old is None or len(anchor_ids(old, new)) < 2:
        raise InputError(f'No test in {source} has two items with the ids of those in "{new.name}".')
    name = f"{old.name} ({source})"[:MAX_NAME_LENGTH]
    copy = Test.checked(
        name=unused_name(name, [test.name for test in sources.tests]),
        bank=old.bank,
        forms=old.forms,
        scale=old.scale,
        cuts=old.cuts,
        population=old.population if isinstance(old.population, NormalPopulation) else None,
    )
    link = usual_link(copy, new)
    return copy, link.edited(name=unused_name(link.name, [each.name for each in sources.analyses]))
