"""Running a reliability analysis in tests, and reading its figures."""

from engine.analyses.reliability.settings import Reliability
from engine.irt.bank import Bank
from tests.analyses import result_of


def with_categories(test, names, **rules):
    """Give each of the test's items, in order, one of `names` as its reporting category."""
    items = tuple(item._replace(attributes=(name,)) for item, name in zip(test.bank.items, names, strict=True))
    return test.edited(bank=Bank(items, ("Strand",)), reporting_categories="Strand", category_rules=rules)


def measured(test, **settings):
    return result_of(test, Reliability(name="Reliability", **settings))


def figures(result, source):
    """One source's figures for all students, by (category, metric, stat)."""
    rows = result.tables["figures"].query("source == @source and group == 'all'")
    return {(row.category, row.metric, row.stat): row.value for row in rows.itertuples()}
