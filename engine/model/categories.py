"""The reporting categories of a test's items."""

from collections.abc import Sequence

from engine.assembly.attributes import Attributes
from engine.classification.categories import CategoryRules
from engine.errors import InputError, listed
from engine.irt.bank import Item
from engine.model.test import Test
from engine.ordering import in_natural_order


def item_categories(items: Sequence[Item], names: Sequence[str], attribute: str, rules: CategoryRules) -> list[str]:
    """Give each item's category, or "" for none. Raises InputError unless `attribute` is among the bank's `names`."""
    column = Attributes(items, names).column(attribute)
    categories = rules.categories_of(column.values)
    return [categories[code] for code in column.codes]


def category_names(test: Test) -> list[str]:
    """List the categories of the test's active items, in natural order. There are none without an attribute."""
    bank, attribute = test.bank, test.reporting_categories
    if attribute is None or attribute not in bank.attribute_names:
        return []
    active = [item for item in bank.items if item.active]
    return in_natural_order(set(item_categories(active, bank.attribute_names, attribute, test.category_rules)) - {""})


def rules_for(test: Test, attribute: str) -> CategoryRules:
    """Give the settled rules for the categories in an attribute. Raises InputError.

    Combined values belong to the test's own attribute, and so do not apply to another.
    """
    rules = test.category_rules.settled(test.cuts)
    return rules if attribute == test.reporting_categories else rules.model_copy(update={"combined": ()})


def with_rule_of(test: Test, model: Test) -> Test:
    """Give a test another's rule for Below, Near and Above. It keeps its own cut unless both have as many."""
    rules, alike = model.category_rules, len(test.cuts.values) == len(model.cuts.values)
    return test.edited(category_rules=test.category_rules.edited(k=rules.k, **({"cut": rules.cut} if alike else {})))


def require_combined_values(test: Test) -> None:
    """Raise InputError if a value that is to be combined is one that no item has, as when it is misspelt."""
    if not (wanted := [value for each in test.category_rules.combined for value in each.values]):
        return
    if test.reporting_categories is None:
        raise InputError('Values can be combined only once "reporting_categories" names their attribute.')
    held = set(item_categories(test.bank.items, test.bank.attribute_names, test.reporting_categories, CategoryRules()))
    if unknown := [value for value in wanted if value not in held]:
        known = listed(in_natural_order(held - {""}))
        raise InputError(f'No item has {listed(unknown)} under "{test.reporting_categories}". Its values are {known}.')
