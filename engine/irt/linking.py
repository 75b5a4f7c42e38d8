"""Moving items to another metric, theta' = A theta + B."""

from collections.abc import Sequence
from dataclasses import replace

from engine.errors import InputError, counted
from engine.irt.bank import DICHOTOMOUS, MODELS, STEP_FORMS, Bank, Cell, Item, Source


def linked(item: Item, A: float, B: float) -> Item:
    """Give the item that behaves at A theta + B as this one does at theta, in the same model and step form.

    An unfinished item is moved as far as it is filled in. Raises InputError where that would leave one of its numbers
    in the old metric.
    """
    if not A > 0:
        raise InputError(f"The slope A must be above 0, not {A:g}.")
    if all(cell is None for cell in (item.a, item.b, *item.steps)):
        return item

    def moved(cell: Cell, slope: float, shift: float) -> float | None:
        if isinstance(cell, str):
            raise InputError(f'Item "{item.id}" has "{cell}" in place of a number. Correct it first.')
        return None if cell is None else slope * cell + shift

    unit_slope = item.a is None and item.model in ("1PL", "PCM")
    a = moved(1.0 if unit_slope else item.a, 1 / A, 0)
    if item.model not in MODELS or (
        item.steps
        and (item.model in DICHOTOMOUS or item.step_form not in STEP_FORMS or (item.step_form == "gamma" and a is None))
    ):
        raise InputError(f'Item "{item.id}" must be corrected first. {" ".join(item.problems().values())}')
    # Deviations from b are distances, so they do not shift. gamma = a x step, and a / A x (A step + B) = gamma + a' B.
    slope, shift = {"absolute": (A, B), "gamma": (1.0, (a or 0) * B)}.get(item.step_form, (A, 0.0))
    steps = tuple([moved(step, slope, shift) for step in item.steps])
    return item._replace(a=None if unit_slope and A == 1 else a, b=moved(item.b, A, B), steps=steps)


def linked_bank(bank: Bank, rows: Sequence[int], A: float, B: float) -> Bank:
    """Move these rows of a bank with `linked`, and record the constants among its sources."""
    items = list(bank.items)
    for row in rows:
        items[row] = linked(items[row], A, B)
    record = Source("Linking constants", "", f"A = {A:.10g} and B = {B:.10g}, applied to {counted(len(rows), 'item')}")
    return replace(bank, items=tuple(items), sources=(*bank.sources, record))
