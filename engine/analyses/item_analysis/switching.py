"""Switching items off in the bank, and what that leaves out of date."""

from collections.abc import Collection
from dataclasses import replace

from engine.analyses.item_analysis.settings import ItemAnalysis
from engine.analyses.kind import P
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale
from engine.model.test import Test


def with_items_off(sources: P, analysis: ItemAnalysis) -> P:
    """Switch off, in the test's bank, the items that the analysis has been trying the test without."""
    test, ids = sources.test(analysis.test), set(analysis.without)
    items = tuple(item._replace(active=False) if item.id in ids else item for item in test.bank.items)
    edited = test.edited(bank=replace(test.bank, items=items))
    return sources.with_test(edited).with_analysis(analysis.edited(without=()))


def still_counting(test: Test, ids: Collection[str]) -> list[str]:
    """Name the parts of a test that would go on counting these items' points once they were switched off."""
    scale, population = test.scale, test.population
    tables = scale.tables if isinstance(scale, TableScale) else {}
    converted = any(form is None or not set(ids).isdisjoint(test.forms.get(form, ())) for form in tables)
    scores = population.metric if isinstance(population, StudentPopulation) else None
    parts = {
        "the conversion table": converted,
        "the raw cuts": test.cuts.metric == "raw" and bool(test.cuts.values),
        "the students' scores": scores is not None,
    }
    return [name for name, counts in parts.items() if counts]
