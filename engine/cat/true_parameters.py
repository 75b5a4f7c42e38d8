"""The item parameters that generate responses, where they differ from those that select and score."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.cat.contrast_settings import CalibrationError, Contrasts, Drift
from engine.errors import InputError, counted, listed, located
from engine.irt.bank import DICHOTOMOUS, Bank, Item
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.stats import rng

_FIXED_SLOPE = ("1PL", "PCM")


def true_items(pool: ItemSet, settings: Contrasts, seed: int) -> dict[str, Item] | None:
    """Give the item that generates the responses to each of the pool's, by id. Raises InputError.

    It is None if responses follow the pool's own parameters. The `seed` and an item's id key its errors and its drift.
    """
    if not settings.misfits:
        return None
    items = _from_bank(settings.true_bank, pool) if settings.true_bank else pool
    shift, factor = np.zeros(len(items)), np.ones(len(items))
    if settings.calibration_error:
        shift, factor = _calibration_errors(items, settings.calibration_error, seed)
    if settings.drift:
        shift[drifting(items.ids, settings.drift, seed)] += settings.drift.shift
    return {item.id: _moved(item, *by) for item, *by in zip(items.items, shift.tolist(), factor.tolist(), strict=True)}


def drifting(ids: Sequence[str], drift: Drift, seed: int) -> list[int]:
    """Give the positions of the items that drift: the nearest whole number to its share, and at least one."""
    chosen: list[int] = _draws(ids, seed, "drift").argsort()[: max(round(drift.share * len(ids)), 1)].tolist()
    return chosen


def _from_bank(bank: Bank, pool: ItemSet) -> ItemSet:
    """Take the pool's items from the true bank, in the pool's order. Raises InputError if any does not match."""
    with located("The true bank"):
        present = {item.id for item in bank.items if item.active}
        if missing := [id_ for id_ in pool.ids if id_ not in present]:
            raise InputError(
                f"It lacks {counted(len(missing), 'item')} of the pool: {listed(missing)}. "
                "It needs every one, under the same id."
            )
        items = ItemSet(bank.usable(tuple(pool.ids)))
        if (unlike := np.flatnonzero(items.max_score != pool.max_score)).size:
            first = unlike[0]
            raise InputError(
                f'Item "{pool.ids[first]}" is scored 0 to {items.max_score[first]} there, but 0 to '
                f"{pool.max_score[first]} in the test's bank."
            )
    return items


def _calibration_errors(items: ItemSet, error: CalibrationError, seed: int) -> tuple[Floats, Floats]:
    """Draw what is added to each item's difficulty, and what multiplies its slope, to make the true ones."""
    shift, factor = np.zeros(len(items)), np.ones(len(items))
    if error.difficulty:
        shift = _true_minus_estimated(items.location, error.difficulty, _draws(items.ids, seed, "b"), "difficulties")
    if error.slope:
        free = np.array([item.model not in _FIXED_SLOPE for item in items.items])
        if not free.any():
            raise InputError("Rasch and partial credit items have no estimated slope. Leave out the slopes' error.")
        draws = _draws(items.ids, seed, "a")[free]
        factor[free] = np.exp(_true_minus_estimated(np.log(items.slope[free]), error.slope, draws, "log slopes"))
    return shift, factor


def _true_minus_estimated(estimates: Floats, sd: float, draws: Floats, what: str) -> Floats:
    """Draw each true value given its estimate, as a difference from it. `draws` are uniform numbers.

    An estimate is the true value plus an independent error, so true values lie nearer the mean, as in Kelley's formula.
    Adding noise to the estimates would miss that the steepest items, which an adaptive test favours, are on the whole
    less steep than they seem.
    """
    if sd >= estimates.std():
        raise InputError(
            f"A calibration error of {sd:g} is too large: the pool's {what} themselves have an SD of only "
            f"{estimates.std():.3g}, errors included."
        )
    error_share = sd**2 / estimates.var()
    noise = sd * np.sqrt(1 - error_share) * NormalPopulation().quantile(draws)
    difference: Floats = error_share * (estimates.mean() - estimates) + noise
    return difference


def _draws(ids: Sequence[str], seed: int, purpose: str) -> Floats:
    return rng.uniform(rng.text_keys(ids) + rng.text_keys([f"{seed} true {purpose}"]))


def _moved(item: Item, shift: float, factor: float) -> Item:
    """Add `shift` to an item's difficulty, or to all of its steps, and multiply its slope by `factor`."""
    if not shift and factor == 1:
        return item
    locations = tuple(location + shift for location in item.locations)
    item = item._replace(a=item.slope * factor, D=1.0)
    if item.model in DICHOTOMOUS:
        return item._replace(b=locations[0])
    return item._replace(b=None, steps=locations, step_form="absolute")
