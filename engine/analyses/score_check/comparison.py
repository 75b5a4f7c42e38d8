"""Comparing the vendor's scores and SEs with rescored ones, each within the rounding of the vendor's file."""

from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from engine.analyses.checks.agreement import ses_differ
from engine.analyses.score_check.rescoring import Patterns, Rescored, Rescorer
from engine.arrays import Bools, Floats, Ints
from engine.irt.vendor_scores import Figure

SCORES: tuple[Figure, ...] = ("raw", "theta", "scale")
_ROUNDING_ERROR = 1e-7


class Compared(NamedTuple):
    """Students who have both `responses` and the vendor's `figures`, whose last decimal places are `units`.

    `level` counts from 0, and is NaN where the vendor's is missing or unknown. It is None if the file has no levels.
    In a sample, each student stands for `weight` students.
    """

    responses: Patterns
    figures: dict[Figure, Floats]
    units: dict[Figure, float]
    level: Floats | None
    line: Floats
    weight: Floats

    def rows(self, chosen: Ints) -> Self:
        """Give only these students."""
        return self._replace(
            responses=self.responses[chosen],
            figures={name: column[chosen] for name, column in self.figures.items()},
            level=None if self.level is None else self.level[chosen],
            line=self.line[chosen],
            weight=self.weight[chosen],
        )


class Pairs(NamedTuple):
    """The `vendor`'s and the `computed` values of one figure, and masks of those that were `compared` and `differ`."""

    vendor: Floats
    computed: Floats
    compared: Bools
    differ: Bools


def score_pairs(rescorer: Rescorer, scores: Rescored, students: Compared) -> dict[Figure, Pairs]:
    """Compare whichever of the raw score, theta and scale score the vendor's file has."""
    pairs: dict[Figure, Pairs] = {}
    for name in SCORES:
        if (vendor := students.figures.get(name)) is None:
            continue
        unit, tolerance = students.units[name], rescorer.tolerance
        if name == "raw":
            computed, agree = scores.raw, vendor == scores.raw
        elif name == "theta":
            # Beyond the scale's limits, a vendor may report either the estimate or the limit.
            computed, (low, high) = scores.theta, rescorer.span
            with np.errstate(invalid="ignore"):
                agree = np.abs(vendor.clip(low, high) - computed.clip(low, high)) <= unit / 2 + tolerance
        else:
            computed, least, most = (rescorer.reported(scores, shift, unit) for shift in (0, -tolerance, tolerance))
            agree = (vendor > least - _ROUNDING_ERROR) & (vendor < most + _ROUNDING_ERROR)
        compared = np.isfinite(computed)
        if not compared.all():
            # Programs differ in what stands in for an infinite estimate. It is wrong only if it is at the other end.
            middle = float(np.median(rescorer.form.location))
            if name == "scale" and rescorer.line:
                middle = rescorer.line.slope * middle + rescorer.line.intercept
            compared |= np.sign(computed) * (vendor - middle) < 0
        pairs[name] = Pairs(vendor, computed, compared, compared & ~agree)
    return pairs


def any_differ(pairs: dict[Figure, Pairs], count: int, among: Collection[Figure] = SCORES) -> Bools:
    """Mark those of `count` students for whom any of the figures `among` these differs."""
    differ = np.zeros(count, bool)
    for name in pairs.keys() & among:
        differ |= pairs[name].differ
    return differ


def se_pairs(rescorer: Rescorer, scores: Rescored, students: Compared, right: Bools) -> tuple[str, dict[Figure, Pairs]]:
    """Compare any SEs by the rule that fits most of them, which is named.

    Only the SEs of scores that are `right` are compared, and not those at a limit, where programs differ freely.
    """
    low, high = rescorer.span
    usable = right & (scores.theta > low + rescorer.tolerance) & (scores.theta < high - rescorer.tolerance)

    def pairs_of(name: Figure, on_theta: Floats) -> Pairs:
        vendor, slack = students.figures[name], students.units[name] / 2
        computed = on_theta
        if name == "se" and rescorer.line and (known := usable & (vendor > 0)).any():
            ratio, slope = np.median(vendor[known] / on_theta[known]), rescorer.line.slope
            computed = on_theta * slope if abs(np.log(ratio / slope)) < abs(np.log(ratio)) else on_theta
        elif name == "se" and rescorer.line and "scale" in students.figures:
            computed = on_theta * rescorer.line.slope
        differ = np.isnan(vendor) | ses_differ(computed, vendor - slack, vendor + slack)
        return Pairs(vendor, np.where(np.isfinite(scores.theta), computed, np.nan), usable, usable & differ)

    names = [name for name in students.figures if name not in SCORES]
    found = {rule: {name: pairs_of(name, se) for name in names} for rule, se in scores.ses.items()}
    rule = min(found, key=lambda rule: sum(each.differ.sum() for each in found[rule].values()))
    return (rule if names else ""), found[rule]
