"""Swapping an item of an assembled form by hand, and keeping assembled forms among the test's own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.analyses.assembly.plan import Plan
from engine.analyses.assembly.run import measures
from engine.analyses.assembly.settings import Assembly, AssemblyInputs
from engine.analyses.assembly.view import Forms, form_letter
from engine.analyses.kind import P
from engine.assembly.forms.request import in_order
from engine.assembly.forms.swaps import valid_replacements
from engine.model.parts import forms_with, has_table
from engine.model.test import Test
from engine.progress import Progress
from engine.settings import MAX_NAME_LENGTH, unused_name

_MEASURED, _LISTED = 150, 40


def replacements(inputs: AssemblyInputs, forms: Forms, number: int, leaving: str, progress: Progress) -> pd.DataFrame:
    """List the best items that could take the place of one in the form with this index, and keep every rule.

    The first row is the item itself. Each has its `id`, the form's `measures` with it, and the `form`
    that it would make, as ids in order. Raises InputError.
    """
    plan = Plan(inputs)
    request, positions = plan.request, [plan.positions(ids, "chosen") for ids in forms]
    form, out = positions[number], plan.positions([leaving], "chosen")[0]
    rest = form[form != out]
    rows = request.rows_for(number, np.array([request.mask_of(each) for each in positions]))
    valid = valid_replacements(plan.compiled, rows, request.mask_of(form), request.mask_of(rest))
    model = plan.goal.model(form)
    likely = valid[np.argsort(model.miss(model.table[valid] - model.table[out]), kind="stable")[:_MEASURED]]
    best = sorted(likely, key=lambda item: plan.goal.miss(np.append(rest, item)))[:_LISTED]
    progress.check()
    listed = []
    for item in [out, *best]:
        swapped = in_order(plan.compiled, np.append(rest, item))
        ids = tuple(plan.items.ids[k] for k in swapped)
        listed.append({"id": plan.items.ids[item], **measures(plan, swapped), "form": ids})
    return pd.DataFrame(listed)


def with_swap(sources: P, assembly: Assembly, forms: Forms, number: int, swapped: Sequence[str]) -> P:
    """Give the form with this index other items, in the assembly and also in the test, if it has been kept there.

    A form that is the target, or that has a conversion table, is in use as it stands and is left alone.
    """
    test = sources.test(assembly.test)
    kept = {
        name: tuple(swapped)
        for name, ids in test.forms.items()
        if ids == forms[number] and name != assembly.like and not has_table(test, name)
    }
    chosen = (*forms[:number], tuple(swapped), *forms[number + 1 :])
    return sources.with_test(test.edited(forms=test.forms | kept)).with_analysis(assembly.edited(chosen=chosen))


def with_forms_kept(test: Test, assembly: Assembly, forms: Forms) -> Test:
    """Add to the test those of the forms that it lacks, under names that no other has. Raises InputError."""
    new: dict[str, tuple[str, ...]] = {}
    for number, ids in enumerate(forms, 1):
        if ids not in (*test.forms.values(), *new.values()):
            stem = assembly.name[: MAX_NAME_LENGTH - 3]
            new[unused_name(f"{stem} {form_letter(number)}", [*test.forms, *new])] = ids
    return test.edited(forms=forms_with(test, new))
