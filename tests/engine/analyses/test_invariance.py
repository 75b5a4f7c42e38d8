"""The same tests and students, written down in another way, give the same result in every kind of analysis."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engine.analyses import KINDS
from engine.analyses.results import compute
from engine.irt.bank import Bank
from engine.irt.records import AdaptiveRecords
from engine.irt.responses import Responses
from engine.irt.students import Students
from engine.irt.vendor_scores import VendorScores
from engine.model.people import with_people
from engine.settings import Settings
from tests.projects import every_kind

PROJECT = every_kind()


def with_banks(value, change):
    if isinstance(value, Bank):
        return replace(value, items=tuple(change(value.items)))
    if isinstance(value, Settings):
        return value.model_copy(update={name: with_banks(part, change) for name, part in value})
    return tuple(with_banks(part, change) for part in value) if type(value) is tuple else value


def items_reordered(project, rng):
    return with_banks(project, lambda items: [items[k] for k in rng.permutation(len(items))])


def items_rewritten(project, rng):
    """Each item has another D, and its steps are deviations from another b."""

    def rewritten(item):
        if item.problems():
            return item
        D, b = float(rng.choice([1.0, 1.7, 1.702])), float(rng.normal())
        if item.steps:
            item = item._replace(b=b, steps=tuple(b - step for step in item.locations), step_form="b - d")
        return item if item.a is None else item._replace(D=D, a=item.slope / D)

    return with_banks(project, lambda items: map(rewritten, items))


def students_reordered(project, rng):
    """Tables of one length are reordered alike, since a vendor's scores go row by row with responses or records."""
    order_of = cache(rng.permutation)

    def reordered(table):
        if isinstance(table, AdaptiveRecords):
            tests = np.split(np.arange(len(table.item)), table.starts[1:])
            order = np.concatenate([tests[k] for k in order_of(len(tests))])
        else:
            order = order_of(len(next(iter(table.columns().values()))))
        columns = {name: column[order] for name, column in table.columns().items()}
        if isinstance(table, Responses):
            columns = {"scores": table.scores[order]}
        elif isinstance(table, VendorScores):
            columns["figures"] = {name: columns.pop(name) for name in table.figures}
        return replace(table, **columns, groups=tuple(each._replace(codes=each.codes[order]) for each in table.groups))

    return with_people(project, reordered)


def columns_reordered(project, rng):
    """A file of responses or records meets its items in another order."""

    def reordered(table):
        if not isinstance(table, Responses | AdaptiveRecords):
            return table
        order = rng.permutation(len(table.item_ids))
        table = replace(table, item_ids=tuple(table.item_ids[k] for k in order))
        if isinstance(table, Responses):
            return replace(table, scores=table.scores[:, order])
        return replace(table, item=np.argsort(order).astype(np.int32)[table.item])

    return with_people(project, reordered)


def weights_rescaled(project, rng):
    factor = rng.uniform(0.1, 30)

    def rescaled(table):
        weighted = isinstance(table, Students) and table.weight is not None
        return replace(table, weight=factor * table.weight) if weighted else table

    return with_people(project, rescaled)


def comparable(name, table):
    """A table without what rightly follows the order of a file, such as the order of its own rows."""
    if "second" in table and "q3" in table:
        pairs = np.sort(table[["first", "second"]].to_numpy(), axis=1)
        table = table.assign(first=pairs[:, 0], second=pairs[:, 1])
    if "finding" in table and "lines" in table:  # the first few that were met
        table = table.drop(columns=["items", "lines"])
    if "position_mean" in table:  # a passage's items are given in the bank's order
        table = table.drop(columns=[column for column in table if column.startswith("position")])
    if "largest" in table:  # of equal differences, the first is given
        table = table.assign(largest=table["largest"].abs())
    if name.startswith("Recorded"):  # the jackknife groups students by their rows
        table = table.drop(columns=[column for column in table if column.endswith("_mcse")])
    keys = [column for column in table if column == "line" or not pd.api.types.is_numeric_dtype(table[column])]
    return table.sort_values(keys, kind="stable", ignore_index=True) if keys else table


def tables_of(project, key):
    results = {each.name: compute(project, each) for each in project.analyses if each.kind == key}
    return {f"{name}: {title}": table for name, result in results.items() for title, table in result.tables.items()}


@cache
def original(key):
    return tables_of(PROJECT, key)


def test_the_project_has_every_kind():
    assert {each.kind for each in PROJECT.analyses} == set(KINDS)


# These draw items at random by their rows, so reordering the bank is like changing the seed.
BY_ROW = {"assemblies", "writing_plans"}


@pytest.mark.parametrize("key", KINDS)
@settings(max_examples=2, phases=[Phase.generate])  # a smaller seed is no simpler
@given(seed=st.integers(0, 2**32))
def test_the_result_is_the_same_after_all_of_these_changes(key, seed):
    rng = np.random.default_rng(seed)
    project = PROJECT if key in BY_ROW else items_reordered(PROJECT, rng)
    for change in (items_rewritten, students_reordered, columns_reordered, weights_rescaled):
        project = change(project, rng)
    before, after = original(key), tables_of(project, key)
    assert list(after) == list(before)
    for name in before:
        pair = comparable(name, after[name]), comparable(name, before[name])
        pd.testing.assert_frame_equal(*pair, rtol=1e-6, atol=1e-8, obj=name)
