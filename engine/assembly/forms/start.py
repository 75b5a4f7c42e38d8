"""Finding forms that meet every rule, with the exact solver, or saying why there are none."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np
import scipy

from engine.arrays import Bools
from engine.assembly.compiled import LENGTH, BlueprintError, CompiledBlueprint
from engine.assembly.constraints import LinearConstraints
from engine.assembly.forms.request import Request
from engine.assembly.solver import pooled_form
from engine.errors import InputError, counted
from engine.progress import Progress

_ADVICE = "Ask for fewer or shorter forms, or let them share more."
_MOST_RULES_NAMED = 8
_MOST_COLUMNS = 500_000  # in one integer programme, which could not be solved in time if it were larger


def first_forms(request: Request, rng: np.random.Generator, progress: Progress) -> Bools:
    """Find any forms that meet the request's rules, shaped (forms, columns). Raises BlueprintError if there are none.

    Solving for one form after another is quick, and works unless items are scarce.
    """
    count = len(request.forms)
    forms = request.required.copy()
    for index in range(count):
        form = None if request.routes else _any_form(request.rows_for(index, forms), rng, progress)
        if form is None:
            return _all_at_once(request, progress)
        forms[index] = form
    return forms


def _any_form(rows: LinearConstraints, rng: np.random.Generator, progress: Progress) -> Bools | None:
    """Solve with the columns in a random order, since the solver favours the first."""
    order = rng.permutation(rows.matrix.shape[1])
    form = pooled_form(
        LinearConstraints(scipy.sparse.csr_array(rows.matrix[:, order]), rows.lower, rows.upper), progress
    )
    return None if form is None else form[order.argsort()]


def _all_at_once(request: Request, progress: Progress) -> Bools:
    blueprints = [form.compiled for form in request.forms] + [route.compiled for route in request.routes]
    rules = list(dict.fromkeys((compiled, index) for compiled in blueprints for index in compiled.rules))

    def solved(kept: Sequence[tuple[CompiledBlueprint, int]]) -> Bools | None:
        rows = [each.rows_of([LENGTH, *(index for owner, index in kept if owner is each)]) for each in blueprints]
        return pooled_form(_joint_rows(request, rows), progress)

    if (found := solved(rules)) is not None:
        count, columns = request.required.shape
        return found[: count * columns].reshape(count, columns)
    conflict = _needed(len(rules), lambda kept: solved([rules[k] for k in kept]) is None)
    raise _refusal(request, [rules[k] for k in conflict])


def _joint_rows(request: Request, rules: Sequence[LinearConstraints]) -> LinearConstraints:
    """Make the constraints on all of the forms' columns, end to end. `rules` are each form's and then each route's.

    Where overlap is allowed, a further set of columns for each pair of forms marks what the two share.
    """
    count, columns = request.required.shape
    pairs = list(combinations(range(count), 2))
    blocks = count + (len(pairs) if any(most for _, most in request.limits) else 0)
    if blocks * columns > _MOST_COLUMNS:
        raise InputError(f"The bank's items ran short for {counted(count, 'form')}. {_ADVICE}")
    identity = scipy.sparse.csr_array(scipy.sparse.eye_array(columns))

    def across(weights: dict[int, int], matrix: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
        pattern = scipy.sparse.csr_array([[float(weights.get(block, 0)) for block in range(blocks)]])
        return scipy.sparse.csr_array(scipy.sparse.kron(pattern, matrix, format="csr"))

    owners = [*((index,) for index in range(count)), *(route.forms for route in request.routes)]
    parts = [
        LinearConstraints(across(dict.fromkeys(forms, 1), rows.matrix), rows.lower, rows.upper)
        for forms, rows in zip(owners, rules, strict=True)
    ]
    for limited, most in request.limits:
        if most == 0:
            # One row over all forms bounds the relaxation far more tightly than a row for each pair.
            once = across(dict.fromkeys(range(count), 1), identity[limited])
            parts.append(LinearConstraints.of(once, None, request.required.sum(axis=0).clip(1)[limited]))
            continue
        for block, (first, second) in enumerate(pairs, count):
            shared = limited & request.counted(first, second)
            parts.append(LinearConstraints.of(across({first: 1, second: 1, block: -1}, identity[shared]), None, 1))
            total = scipy.sparse.csr_array(shared[None].astype(float))
            parts.append(LinearConstraints.of(across({block: 1}, total), None, most))
        if pairs:
            # A column in k forms is shared by at least k - 1 pairs, which the relaxation would otherwise not see.
            weights = dict.fromkeys(range(count), 1) | dict.fromkeys(range(count, blocks), -1)
            free = limited & (request.required.sum(axis=0) < 2)
            parts.append(LinearConstraints.of(across(weights, identity[free]), None, 1))
    return LinearConstraints.stacked(parts)


def _needed(count: int, impossible: Callable[[list[int]], bool]) -> list[int]:
    """Reduce `count` rules that are impossible together to some that are all needed, dropping ever smaller runs."""
    kept, size = list(range(count)), count
    with suppress(InputError):  # if time runs out, those kept so far still conflict
        while size:
            for run in [set(kept[start : start + size]) for start in range(0, len(kept), size)]:
                rest = [rule for rule in kept if rule not in run]
                if impossible(rest):
                    kept = rest
            size //= 2
    return kept


def _refusal(request: Request, conflict: Sequence[tuple[CompiledBlueprint, int]]) -> BlueprintError:
    limits = [
        f"at most {counted(most, noun)}" if most else f"no {noun}s"
        for most, noun in ((request.overlap, "item"), (request.passage_overlap, "passage"))
        if most is not None
    ]
    forms = counted(len(request.forms), "form") + (f" that share {' and '.join(limits)}" if limits else "")
    if not conflict:
        return BlueprintError(f"The {len(request.layout.items):,} items in use are too few for {forms}. {_ADVICE}", [])
    lines = list(dict.fromkeys(f"• {compiled.describe(index)}" for compiled, index in conflict))
    opening = f"The bank cannot supply {forms} under {'this rule' if len(lines) == 1 else 'these rules together'}:"
    if len(lines) > _MOST_RULES_NAMED:
        lines[_MOST_RULES_NAMED:] = [f"• and {len(lines) - _MOST_RULES_NAMED:,} more"]
    return BlueprintError("\n".join([opening, *lines, _ADVICE]), [index for _, index in conflict])
