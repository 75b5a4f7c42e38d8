"""A test's forms and reporting scale, ready for calculation."""

from contextlib import nullcontext
from functools import lru_cache

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError, located
from engine.irt.bank import Bank
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation, StudentPopulation
from engine.irt.scales import LinearReporting, LinearScale, Metric, ReportingScale, TableReporting, TableScale
from engine.model.test import TestData
from engine.settings import unused_name

# A bank with more active items than this is a pool. The longest forms of state tests have about 80.
MAX_FORM_ITEMS = 120
ALL_ITEMS = "All items"
ALL_ITEMS_NOTE = f'The form "{ALL_ITEMS}" was added too, so that the cuts and students stay on those items.'

# Equal settings give the very same object, which is what the caches further on are keyed by.
_items = lru_cache(64)(ItemSet)
_linear = lru_cache(64)(LinearReporting)
_converted = lru_cache(64)(TableReporting)


class PoolIsNoForm(InputError):
    """Raised when figures need the items that a student takes, and the test has only a pool."""


def items_of(test: TestData, form: str | None = None) -> ItemSet:
    """Give a form's active items or, with None, the whole bank's. Raises InputError if any of them cannot be used."""
    if form is None:
        return _item_set(test.bank, None)
    ids = test.form_ids(form)
    with located(f'Form "{form}"'):
        return _item_set(test.bank, ids)


@lru_cache(64)
def _item_set(bank: Bank, ids: tuple[str, ...] | None) -> ItemSet:
    return _items(tuple(bank.usable(ids)))


def scale_of(test: TestData, form: str | None = None) -> ReportingScale | None:
    """Give the reporting scale, through the conversion table of `form` if that has its own. Raises InputError."""
    if test.scale is None:
        return None
    if isinstance(test.scale, LinearScale):
        return _linear(test.scale)
    scale = test.scale.on_form(form)
    items = items_of(test, scale.form)
    with located(f'Form "{scale.form}"') if test.scale.other_forms else nullcontext():
        return _converted(scale, items)


def has_table(test: TestData, form: str | None) -> bool:
    """Whether the form has a conversion table of its own."""
    return isinstance(test.scale, TableScale) and form in test.scale.tables


def main_form(test: TestData) -> str | None:
    """Give the form that raw scores mean unless another is named.

    It is the conversion table's form, or else the first form, or else None for the whole bank.
    """
    return test.scale.form if isinstance(test.scale, TableScale) else next(iter(test.forms), None)


def forms_with(test: TestData, new: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """Give the test's forms together with `new` ones, so that its raw cuts and students stay on the same items.

    Those are read on the first form. So a bank that was itself the form becomes the first, named ALL_ITEMS.
    """
    ids = tuple(dict.fromkeys(item.id for item in test.bank.items if item.active and item.id))
    in_use = isinstance(test.population, StudentPopulation) or (test.cuts.metric == "raw" and test.cuts.values)
    was_the_form = in_use and not (test.forms or is_pool(test, None) or isinstance(test.scale, TableScale))
    if was_the_form and ids and new and set(next(iter(new.values()))) != set(ids):
        return {unused_name(ALL_ITEMS, list(new)): ids, **new}
    return {**test.forms, **new}


def typed_metric(test: TestData) -> Metric:
    """Give the metric in which a student's score is typed: that of the cuts, or a linear scale in place of theta."""
    return "scale" if test.cuts.metric == "theta" and isinstance(test.scale, LinearScale) else test.cuts.metric


def is_pool(test: TestData, form: str | None) -> bool:
    """Whether `form` stands for the whole bank, and the bank has more items than any student takes."""
    if form is not None or has_table(test, None):
        return False
    return sum(item.active for item in test.bank.items) > MAX_FORM_ITEMS


def require_form(test: TestData, form: str | None) -> None:
    """Raise PoolIsNoForm if `form` stands for a whole pool."""
    if is_pool(test, form):
        raise PoolIsNoForm(
            f"The bank's {len(items_of(test)):,} items are a pool, not a form that any student takes, so its accuracy "
            "comes from a CAT simulation. Other figures need a form, made in Item Bank, or students' scores with "
            "their SEs."
        )


def require_near(items: ItemSet, theta: float, what: str) -> None:
    """Raise InputError if an ability is so far from the items that it must be in another metric. `what` names it.

    A mean that is in reported scores, but was entered as theta, has a plausible SD. The items' slopes give it away.
    """
    middle = float(np.median(items.location))
    if abs(middle - theta) * np.median(items.slope) > 25:
        raise InputError(
            f"{what} ({theta:g}) is nowhere near the items (median difficulty {middle:.4g}). "
            "Check that both are in one metric."
        )


def require_cuts_among(span: tuple[float, float], cuts: Floats, whom: str) -> None:
    """Raise InputError if all the cuts are far from the `span` of the abilities of `whom`.

    Such cuts are in another metric, and would give an accuracy of 1.
    """
    low, high = span
    reach = max(3 * (high - low), 3.0, abs(low + high) / 4)
    if ((cuts < low - reach) | (cuts > high + reach)).all() and np.isfinite(cuts).any():
        raise InputError(f"The cuts are nowhere near {whom}. Check the metric of each.")


def require_cuts_in(population: NormalPopulation, cuts: Floats) -> None:
    """Raise InputError if all the cuts, on theta, are far from a normal population."""
    whom = f"the population, which on theta has mean {population.mean:.4g} and SD {population.sd:.4g}"
    require_cuts_among(population.within(1), cuts, whom)
