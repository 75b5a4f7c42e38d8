"""Finding each test's counterpart, analysis and link, and each group's counterpart."""

import re
from collections import Counter
from collections.abc import Callable, Hashable

from engine.analyses.classification.choices import classifications_of
from engine.analyses.classification.settings import Classification, Guo
from engine.analyses.kind import P
from engine.analyses.link.settings import Link
from engine.analyses.year.settings import YearComparison, YearFigures
from engine.errors import InputError, listed
from engine.model.groups import column_key, value_key
from engine.model.sources import Sources
from engine.model.test import Test

_YEAR = re.compile(r"\b20\d\d(?:[-–/](?:20)?\d\d)?\b")


def counterparts(comparison: YearComparison, sources: Sources) -> dict[str, YearFigures]:
    """Give last year's figures by the id of each test that has a counterpart. Raises InputError for an unknown one.

    The analyst's matches come first, then equal names, and then names that give the same grade and subject, in
    whatever year.
    """
    from engine.importing.designation import designation

    free = {each.name: each for each in comparison.last_year.tests} if comparison.last_year else {}
    if unknown := [name for name in comparison.matches.values() if name and name not in free]:
        raise InputError(f'Last year has no test named "{unknown[0]}". Its tests are {listed(list(free))}.')
    found = {id_: free[name] for id_, name in comparison.matches.items() if name}
    keys: list[Callable[[str], Hashable]] = [str, str.casefold, lambda name: designation(_YEAR.sub(" ", name))]
    for key in keys:
        taken = {each.name for each in found.values()}
        theirs = [(key(name), each) for name, each in free.items() if name not in taken]
        ours = [(key(test.name), test.id) for test in sources.tests if test.id not in {*found, *comparison.matches}]
        counts, by_key = Counter(each for each, _ in (*theirs, *ours)), dict(theirs)
        found |= {id_: by_key[each] for each, id_ in ours if each and each in by_key and counts[each] == 2}
    return found


def main_classification(sources: Sources, test: Test) -> Classification:
    """Give the test's first analysis, apart from those of response files. Raises InputError if it has none."""
    for analysis in classifications_of(sources, test):
        if not isinstance(analysis, Guo):
            return analysis
    raise InputError("The test has no analysis under Cut Scores.")


def links_in(sources: Sources) -> list[Link]:
    """List the project's links."""
    return [each for each in sources.analyses if isinstance(each, Link)]


def usual_link_of(sources: Sources, test: Test) -> Link | None:
    """Give the link whose new test this is, if there is one."""
    return next((each for each in links_in(sources) if each.new.test == test.id), None)


def with_link_chosen(sources: P, link: Link, test: Test) -> P:
    """Have every comparison with last year apply a link's error to a test, such as the one that the link made."""
    for each in sources.analyses:
        if isinstance(each, YearComparison):
            sources = sources.with_analysis(each.edited(links={**each.links, test.id: link.name}))
    return sources


def link_of(comparison: YearComparison, sources: Sources, test: Test) -> Link | None:
    """Give the link whose error applies to a test, if any does. Raises InputError if a named one is missing."""
    if (name := comparison.links.get(test.id)) is None:
        return usual_link_of(sources, test)
    for link in links_in(sources):
        if link.name == name:
            return link
    raise InputError(f'There is no link named "{name}".')


def group_key(group: str) -> tuple[str, str]:
    """Give what is the same in every spelling of a group's "column=value"."""
    column, _, value = group.partition("=")
    return column_key(column), value_key(value)
