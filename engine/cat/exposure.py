"""Holding exposure rates under a ceiling, by drawing before each test which items are eligible for it.

The method of Sympson and Hetter (1985) tunes the chances of being eligible beforehand, and then fixes them. The
item-eligibility method (van der Linden and Veldkamp, 2004) goes on adjusting them as tests are given. Both rest on one
estimate here: a unit that is given in a share s of the tests for which it is eligible should be eligible for a share
ceiling / s. A unit is a passage, or an item that belongs to no passage.

Simulees are tested in waves, and the chances change only between waves, so that each wave can run in lock step. The
first waves are a burn-in, whose tests enter no result.

A blueprint can need a small set of units, as when every test needs one of four long passages. Independent draws
would make none of them eligible for some tests, which must take one anyway, and two for others, which may take both. So
the mean rate would stay above the ceiling. Such a set is drawn by systematic sampling (Madow, 1949) instead, which
keeps each unit's chance but makes the number that are eligible as even as it can be.

A test can still need a unit from a set in which all are ineligible. It then prefers the one whose draw came nearest to
making it eligible. Taking the most informative instead would put the same unit into all such tests, however low its
chance.
"""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.cat.design import Design
from engine.cat.loop import AdministeredTests
from engine.cat.settings import ExposureCeiling
from engine.stats import rng
from engine.stats.jackknife import share_error
from engine.stats.rng import Ineligibility

# A wave's cost in the interpreter is the same at any size, so a study has few waves, of a size within these limits.
_WAVES, _WAVE_SIZES = 5, (200, 1000)
# Each wave of the burn-in is (simulees, share of the earlier counts that is kept). Sympson-Hetter goes on to larger
# waves, because its final estimate is never corrected.
OPENING_WAVES = 2
_SETTLING = [(150, 0.0), (150, 0.3), (250, 0.5)]
_BURN_IN_WAVES = {"eligibility": _SETTLING, "sympson-hetter": [*_SETTLING, *[(500, 0.6)] * 6, *[(1000, 0.9)] * 4]}
_CALIBRATION_TESTS = 4000  # about how many the last estimate rests on
# Every unit's first chance, as a multiple of the ceiling. From chances of 1, each wave would only find the next few
# items to become popular once those before them are limited.
_FIRST_CHANCE = 1.5
_KEPT = 0.6  # the share of the earlier counts that is kept after a wave of real simulees
# A unit that has exceeded its ceiling makes up for that over this many waves. Without it, chance alone leaves the worst
# of a hundred items 0.02 over after 5,000 tests.
_PAYBACK_WAVES = 1.5
_LEAST_CHANCE = 0.01
# A set is scarce if it has at most this many units, and a rule needs this share of what the ceiling lets it supply.
_SCARCE_UNITS, _SCARCE_SHARE = 20, 0.5

# For each unit's name, how many tests it was eligible for and how many it was given in, after the opening waves. Those
# waves only bring the chances roughly right, so designs that differ a little can share these counts.
OpeningCounts = dict[str, tuple[float, float]]


def units_given(tests: AdministeredTests, stop: int, unit_of: Ints) -> tuple[Ints, Ints]:
    """List the units in each test under the stopping rule numbered `stop`, as two parallel arrays: tests and units.

    A passage's items are given one after another, and count as one unit.
    """
    unit = unit_of[tests.items]
    fresh = tests.given(stop)
    fresh[:, 1:] &= unit[:, 1:] != unit[:, :-1]
    return np.nonzero(fresh)[0], unit[fresh]


class ExposureControl:
    """Limit exposure by drawing, before each test, which items are eligible. A passage is drawn as one unit.

    `tests` is the number of simulees in the study. The caller runs the `burn_in_waves`, and then tests the simulees in
    waves of `wave`. It calls `learn` after each wave of the burn-in and, if the method `learns_in_use`, after each
    later one. A `trial` has the largest waves.
    """

    def __init__(self, ceiling: ExposureCeiling, design: Design, tests: int, *, trial: bool) -> None:
        self.burn_in_waves = _BURN_IN_WAVES[ceiling.rule]
        self.learns_in_use = ceiling.rule == "eligibility"
        self.wave = _WAVE_SIZES[1] if trial else int(np.clip(-(-tests // _WAVES), *_WAVE_SIZES))
        self._ceiling, self._unit_of = ceiling.max_rate, design.unit_of
        self._scarce = _scarce_sets(design, ceiling.max_rate)
        if not self.learns_in_use:  # nothing will correct the calibration's error later, so it aims that much lower
            self._ceiling -= min(float(share_error(self._ceiling, _CALIBRATION_TESTS)), self._ceiling / 10)
        self._names = names = [*design.tables.items.ids, *(f"passage {name}" for name in design.passages)]
        self._unit_keys = rng.text_keys(f"eligible {name}" for name in names)
        self._chance = np.full(len(names), min(_FIRST_CHANCE * ceiling.max_rate, 1))
        self._eligible, self._given, self._excess = np.zeros((3, len(names)))

    def draw(self, keys: rng.Keys) -> Ineligibility:
        """Draw the eligibility of the simulees with these keys, shaped (simulees, items).

        Any thread may call this between two updates.
        """
        return self._ineligibility(keys).take(self._unit_of, axis=1)

    def learn(self, wave: Sequence[tuple[rng.Keys, AdministeredTests]], kept: float | None = None) -> None:
        """Update the chances from one wave, given as the keys and the tests of each of its batches.

        For a wave of the burn-in, `kept` is the share of the earlier counts to keep. A wave without it is of real
        simulees, whose exposure above the ceiling is made up for in later waves.
        """
        units = np.concatenate([units_given(tests, 0, self._unit_of)[1] for _, tests in wave])
        given = np.bincount(units, minlength=len(self._chance))
        ineligible = self._ineligibility(np.concatenate([keys for keys, _ in wave])) > 0
        if kept is None:
            kept = _KEPT
            self._excess += given - self._ceiling * len(ineligible)
        self._given = kept * self._given + given
        self._eligible = kept * self._eligible + len(ineligible) - ineligible.sum(axis=0)
        self._set_chances()

    def counts(self) -> OpeningCounts:
        """Give the present counts, from which another control can `resume`."""
        return dict(zip(self._names, zip(self._eligible, self._given, strict=True), strict=True))

    def resume(self, opening: OpeningCounts) -> None:
        """Start from another control's `counts`. A unit that they lack starts as eligible for everyone."""
        self._eligible, self._given = np.array([opening.get(name, (0.0, 0.0)) for name in self._names]).T
        self._set_chances()

    def _set_chances(self) -> None:
        aim = self._ceiling - np.maximum(self._excess, 0) / (_PAYBACK_WAVES * self.wave)
        self._chance = (aim * (self._eligible + 1e-6) / (self._given + 1e-12)).clip(_LEAST_CHANCE, 1)

    def _ineligibility(self, keys: rng.Keys) -> Ineligibility:
        """Draw as `draw` does, but by unit, shaped (simulees, units)."""
        limited = np.flatnonzero(self._chance < 1)
        draws = [(limited, rng.uniform(keys[:, None] + self._unit_keys[limited]))]
        draws += [(units, _systematic(keys, self._unit_keys[units], self._chance[units])) for units in self._scarce]
        by_unit = np.zeros((len(keys), len(self._chance)), np.float32)
        for units, draw in draws:  # a scarce set's draw replaces its independent one
            ratio = draw / self._chance[units]
            by_unit[:, units] = np.where(ratio >= 1, ratio, 0)
        return by_unit


def _scarce_sets(design: Design, ceiling: float) -> list[Ints]:
    """List the small sets of units that the blueprints need heavily. Of two that overlap, the smaller is kept."""
    needed = []
    for segment, placed in zip(design.segments, design.placed, strict=True):
        if (compiled := segment.compiled) and segment.assembler:
            rows, unit_of = compiled.binding, design.unit_of[placed.items]
            unit_of_column = np.append(unit_of, unit_of[compiled.attributes.first_items()])
            tight = rows.counting & (rows.lower >= _SCARCE_SHARE * ceiling * rows.sizes)
            needed += [np.unique(unit_of_column[rows.columns(row)]) for row in np.flatnonzero(tight).tolist()]
    scarce: list[Ints] = []
    for units in sorted(needed, key=len):
        if 1 < len(units) <= _SCARCE_UNITS and not any(np.isin(units, other).any() for other in scarce):
            scarce.append(units)
    return scarce


def _systematic(keys: rng.Keys, unit_keys: rng.Keys, chance: Floats) -> Floats:
    """Draw uniform numbers, shaped (simulees, units), of which as even a count as possible are below their `chance`.

    For each simulee, the chances are laid end to end in a random order, under points that are 1 apart from a random
    start. A unit's number is the distance from its own beginning to the next point.
    """
    order = rng.uniform(keys[:, None] + unit_keys).argsort(axis=1)
    beginning = np.empty(order.shape)
    np.put_along_axis(beginning, order, chance[order].cumsum(axis=1) - chance[order], axis=1)
    return (rng.uniform(keys + unit_keys.sum())[:, None] - beginning) % 1
