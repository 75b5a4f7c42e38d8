"""The item parameters that generate responses, where they differ from those that select and score.

Which items drift, and how each was miscalibrated, moves the result far more than the simulees' own chance does. So each
fold of the jackknife meets a draw of its own. Results are then means over the draws, and their Monte Carlo errors allow
for them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.cat.contrast_settings import CalibrationError, Contrasts
from engine.errors import InputError, counted, listed, located
from engine.irt.bank import Bank
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.stats import rng
from engine.stats.jackknife import FOLDS

_FIXED_SLOPE = ("1PL", "PCM")


class TrueParameters(NamedTuple):
    """The true `items` of a pool, before any error or drift, and each fold's draw of those, shaped (FOLDS, items).

    `shift` is added to an item's difficulty. `factor` multiplies its slope, by narrowing its curves about that
    difficulty.
    """

    items: ItemSet
    shift: Floats
    factor: Floats

    def of(self, ids: Sequence[str]) -> "TrueParameters":
        """Give those of the items with these ids, in that order."""
        place = {id_: k for k, id_ in enumerate(self.items.ids)}
        kept = np.array([place[id_] for id_ in ids])
        return TrueParameters(self.items.subset(kept), self.shift[:, kept], self.factor[:, kept])

    def probability(self, item: Ints, theta: Floats, fold: Ints) -> Floats:
        """Compute the probability of each score for people with an item each, shaped (categories, people)."""
        distance = theta - self.items.location[item]
        moved = self.factor[fold, item] * (distance - self.shift[fold, item])
        return self.items.own_probability(item, theta + (moved - distance))


def true_parameters(pool: ItemSet, settings: Contrasts, seed: int) -> TrueParameters | None:
    """Draw a pool's true parameters, or give None if they are its own. Raises InputError.

    The `seed`, the fold and an item's id key its errors and its drift. The number of items that drift is the nearest to
    the stated share, and at least one.
    """
    if not settings.misfits:
        return None
    items = _from_bank(settings.true_bank, pool) if settings.true_bank else pool
    truth = TrueParameters(items, np.zeros((FOLDS, len(items))), np.ones((FOLDS, len(items))))
    if settings.calibration_error:
        _add_errors(truth, settings.calibration_error, seed)
    if drift := settings.drift:
        drifting = _draws(items.ids, seed, "drift").argsort()[:, : max(round(drift.share * len(items)), 1)]
        truth.shift[np.arange(FOLDS)[:, None], drifting] += drift.shift
    return truth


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


def _add_errors(truth: TrueParameters, error: CalibrationError, seed: int) -> None:
    """Draw calibration errors into the shifts and the factors, in place. Raises InputError."""
    items = truth.items
    if error.difficulty:
        draws = _draws(items.ids, seed, "b")
        truth.shift[:] = _true_minus_estimated(items.location, error.difficulty, draws, "difficulties")
    if error.slope:
        free = np.array([item.model not in _FIXED_SLOPE for item in items.items])
        if not free.any():
            raise InputError("Rasch and partial credit items have no estimated slope. Leave out the slopes' error.")
        slopes, draws = np.log(items.slope[free]), _draws(items.ids, seed, "a")[:, free]
        truth.factor[:, free] = np.exp(_true_minus_estimated(slopes, error.slope, draws, "log slopes"))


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
    """Draw uniform numbers, shaped (FOLDS, items)."""
    return rng.uniform(rng.simulee_keys(seed, f"true {purpose}", np.arange(FOLDS))[:, None] + rng.text_keys(ids))
