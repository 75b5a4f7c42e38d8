"""Telling a project's own tests from those that it holds only to be linked to."""

from engine.analyses.link.settings import Link
from engine.irt.population import StudentPopulation
from engine.model.sources import Sources
from engine.model.test import Test
from engine.references import TEST, Referent


def own_tests(sources: Sources) -> list[Test]:
    """List the tests, except any without students whose only use is as the old test of links, such as last year's."""
    links = [each for each in sources.analyses if isinstance(each, Link)]

    def is_only_linked_to(test: Test) -> bool:
        to_it = {link.id for link in links if link.old.test == test.id != link.new.test}
        if not to_it or isinstance(test.population, StudentPopulation):
            return False
        return all(user.id in to_it for user in sources.users_of(Referent(TEST, test.id)))

    return [test for test in sources.tests if not is_only_linked_to(test)]
