"""The forms that are asked for, and the constraints that they put on each other.

Here a form is a mask of a compiled blueprint's columns: the items, and then the passages.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from engine.arrays import Bools, Floats, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.constraints import LinearConstraints
from engine.assembly.forms.goals import Goal


class FormRequest(NamedTuple):
    """One form. `compiled` holds its length and its rules, among which a "required" rule locks items in."""

    compiled: CompiledBlueprint
    goal: Goal


class Route(NamedTuple):
    """Some `forms`, by index, that one student takes, and which must together meet a further blueprint."""

    forms: tuple[int, ...]
    compiled: CompiledBlueprint


@dataclass(frozen=True, eq=False)
class Request:
    """Some forms from one set of items. All of the blueprints must mark passages by the same attribute.

    Any two forms share at most `overlap` items and `passage_overlap` passages, where None is no limit. What the rules
    of both require is not counted.
    """

    forms: Sequence[FormRequest]
    overlap: int | None = 0
    passage_overlap: int | None = None
    routes: Sequence[Route] = ()

    @property
    def layout(self) -> CompiledBlueprint:
        """A blueprint that gives the items, passages and columns that all of the forms have in common."""
        return self.forms[0].compiled

    @cached_property
    def required(self) -> Bools:
        """The columns that each form must have, shaped (forms, columns)."""
        return np.array([_required(form.compiled) for form in self.forms])

    @cached_property
    def limits(self) -> list[tuple[Bools, int]]:
        """Each limit on overlap, with a mask of the columns that it counts."""
        is_item = np.arange(self.layout.columns) < len(self.layout.items)
        limits = ((is_item, self.overlap), (~is_item, self.passage_overlap))
        return [(counted, most) for counted, most in limits if most is not None and counted.any()]

    def counted(self, first: int, second: int) -> Bools:
        """Mask the columns that count as overlap if these two forms both have them."""
        return np.asarray(~(self.required[first] & self.required[second]))

    def rows_for(self, index: int, forms: Bools, ignored: Collection[int] = ()) -> LinearConstraints:
        """Give the constraints on one form while the other `forms`, shaped (forms, columns), stay as they are.

        Those that come from the `ignored` forms are left out.
        """
        parts = [self.forms[index].compiled.rows]
        others = [other for other in range(len(forms)) if other != index and other not in ignored]
        if others and self.limits:
            taken = np.array([forms[other] & self.counted(index, other) for other in others])
            shared = np.concatenate([taken & counted for counted, _ in self.limits]).astype(float)
            most = np.repeat([most for _, most in self.limits], len(others))
            parts.append(LinearConstraints.of(scipy.sparse.csr_array(shared), None, most))
        for route in self.routes:
            rest = [other for other in route.forms if other != index]
            if index in route.forms and set(rest) <= set(others):
                rows = route.compiled.rows
                used: Floats = rows.matrix @ forms[rest].sum(axis=0)
                parts.append(LinearConstraints(rows.matrix, rows.lower - used, rows.upper - used))
        return LinearConstraints.stacked(parts)

    def items_of(self, form: Bools) -> Ints:
        """List the positions of a form's items, in the bank's order."""
        return np.flatnonzero(form[: len(self.layout.items)])

    def mask_of(self, items: Ints) -> Bools:
        """Make the form that has the items at these positions."""
        layout = self.layout
        form, passages = np.zeros(layout.columns, bool), layout.passage_of[items]
        form[items] = form[len(layout.items) + passages[passages >= 0]] = True
        return form


def in_order(compiled: CompiledBlueprint, items: Ints) -> Ints:
    """Put a form's items in the blueprint's order, with each passage's together. Ties keep the bank's order."""
    items = np.sort(items)
    passage = compiled.passage_of[items]
    opening = np.where(passage >= 0, items[(passage[:, None] == passage).argmax(axis=1)], items)
    within, whole = (compiled.ranks(within_passages=scope)[items] for scope in (True, False))
    return items[np.lexsort([within, opening, whole])]


def _required(compiled: CompiledBlueprint) -> Bools:
    """Mask the required columns, with the passages of required items and the items of required whole passages."""
    required, passage_of = compiled.required.copy(), compiled.passage_of
    items, passages = required[: len(passage_of)], required[len(passage_of) :]
    passages[passage_of[items & (passage_of >= 0)]] = True
    whole = compiled.fewest >= np.bincount(passage_of + 1, minlength=len(passages) + 1)[1:]
    items |= np.append(passages & whole, False)[passage_of]
    return required
