"""Performance levels: reading the vendor's codes, comparing the levels, and explaining those that differ."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from engine.analyses.score_check.comparison import Compared, Pairs
from engine.analyses.score_check.rescoring import Rescored, Rescorer
from engine.analyses.score_check.settings import Cause, explains
from engine.arrays import Bools, Floats
from engine.blocks.phrases import joined
from engine.classification.settings import Cuts
from engine.errors import InputError, listed
from engine.importing.layout import key
from engine.irt.people import Grouping

_MOST_UNKNOWN = 0.05  # the share of students whose codes may be mistyped, rather than be in a scheme of their own
_NUMBERED = re.compile(r"(?:(?:performance|achievement)?\s*level|p?l)?[\s_]*(\d+)(?:[.,]0+)?(?:\W.*)?", re.IGNORECASE)


def vendor_levels(levels: Grouping, cuts: Cuts, codes: Sequence[str]) -> Floats:
    """Give each student's level, counted from 0, or NaN. Raises InputError if many labels are not understood.

    Without the vendor's `codes`, the labels may be the levels' names, their initials, or numbers from 1 or from 0.
    """
    names, labels = cuts.level_names, levels.labels
    if codes and len(codes) != len(names):
        raise InputError(f"The cuts make {len(names)} levels, but {len(codes)} codes are given for them.")
    initials = ["".join(word[0] for word in name.split()) for name in names]
    schemes = [codes] if codes else [names, *([initials] if len(set(initials)) == len(names) else [])]
    places = [{key(name) or name: float(k) for k, name in enumerate(scheme)} for scheme in schemes]
    readings = [np.array([each.get(key(label) or label, np.nan) for label in labels]) for each in places]
    if not codes:
        numbers = np.array([float(found[1]) if (found := _NUMBERED.fullmatch(label)) else np.nan for label in labels])
        readings += [np.where((n >= 0) & (n < len(names)), n, np.nan) for n in (numbers - 1, numbers)]
    students = np.bincount(levels.codes, minlength=len(labels)) * np.array([bool(label) for label in labels])
    level: Floats = min(readings, key=lambda reading: students[np.isnan(reading)].sum())
    if (unknown := np.isnan(level) * students).sum() > _MOST_UNKNOWN * students.sum():
        raise InputError(
            f"The vendor's levels {listed([labels[k] for k in np.flatnonzero(unknown)])} are not the test's "
            f'({listed(names)}). List the vendor\'s codes from the lowest up, under Rules or as "levels" in a recipe.'
        )
    return level[levels.codes]


def level_pairs(rescorer: Rescorer, scores: Rescored, students: Compared, cuts: Cuts, wrong: Bools) -> Pairs:
    """Compare the levels. If the file has none, they are those that its `wrong` scores would give."""
    computed, least, most = (
        _level(cuts.values, _on_cuts(rescorer, scores, cuts, shift))
        for shift in (0, -rescorer.tolerance, rescorer.tolerance)
    )
    vendor, compared = students.level, np.ones(len(computed), bool)
    if vendor is None:
        vendor = np.where(wrong, _implied(rescorer, scores, students, cuts, computed), computed)
        compared = ~np.isnan(vendor)
    return Pairs(vendor, computed, compared, compared & ~((vendor >= least) & (vendor <= most)))


def level_cause(
    rescorer: Rescorer, scores: Rescored, students: Compared, cuts: Cuts, wrong: Bools, smallest_group: int
) -> Cause | None:
    """Explain the vendor's levels that follow neither from the responses nor from its own `wrong` scores."""
    pairs = level_pairs(rescorer, scores, students, cuts, wrong)
    vendor, computed = pairs.vendor, _on_cuts(rescorer, scores, cuts)
    score = students.figures.get(cuts.metric, computed)
    follows = wrong & (vendor == _implied(rescorer, scores, students, cuts, pairs.computed))
    if students.level is None or not (count := int((pairs.differ & ~follows).sum())):
        return None

    def mistakes() -> Iterator[tuple[str, Floats]]:
        yield "a score on a cut is put in the lower level, as with > for ≥", _level(cuts.values, score, strictly=True)
        if cuts.metric == "theta":
            yield "the level is read from the rounded θ", _level(cuts.values, score)
        if cuts.metric == "scale" and count > 1:
            yield (
                "the level is read from the scale score before rounding",
                _level(cuts.values, rescorer.unrounded(scores)),
            )
        if count >= smallest_group:  # a fitted cut is some student's score
            fitted = [_fitted_cut(score, vendor > k, cut) for k, cut in enumerate(cuts.values)]
            moved = [f"{old:g} is {new:.6g}" for old, new in zip(cuts.values, fitted, strict=True) if old != new]
            if moved:
                yield f"the cut {joined(moved)}", _level(sorted(fitted), score)

    left = {text: int(((level != vendor) & ~np.isnan(level)).sum()) for text, level in mistakes()}
    text = min(left, key=left.__getitem__)
    return Cause(of="level", text=text, all=not left[text]) if explains(count, left[text]) else None


def _on_cuts(rescorer: Rescorer, scores: Rescored, cuts: Cuts, shift: float = 0.0) -> Floats:
    if cuts.metric == "scale":
        return rescorer.reported(scores, shift)
    return scores.raw if cuts.metric == "raw" else scores.theta + shift


def _level(cuts: Sequence[float], score: Floats, *, strictly: bool = False) -> Floats:
    return np.where(np.isnan(score), np.nan, np.searchsorted(cuts, score, "left" if strictly else "right"))


def _implied(rescorer: Rescorer, scores: Rescored, students: Compared, cuts: Cuts, level: Floats) -> Floats:
    """Give the level that the vendor's own score stands for, or NaN if none of its scores decides the level.

    A score in another metric than the cuts' is set against the lowest such score in each computed `level`.
    """
    if cuts.metric in students.figures:
        return _level(cuts.values, students.figures[cuts.metric])
    usable = {"scale": rescorer.reported(scores), "theta": scores.theta, "raw": scores.raw}
    for name, vendor in students.figures.items():
        if name in usable and not (rescorer.rule.by_pattern and "raw" in (name, cuts.metric)):
            lowest = [usable[name][level > k].min(initial=np.inf) for k in range(len(cuts.values))]
            return _level(lowest, vendor + students.units[name] / 2)
    return np.full(len(level), np.nan)


def _fitted_cut(score: Floats, above: Bools, cut: float) -> float:
    """Find the score that best parts the students who are `above` from the rest. It is `cut` if none is better."""
    known = np.isfinite(score)
    values, index = np.unique(score[known], return_inverse=True)
    high, low = (np.bincount(index, side, len(values)) for side in (above[known], ~above[known]))
    misplaced = (high.cumsum() - high) + low[::-1].cumsum()[::-1]
    if not values.size or misplaced.min() >= ((score[known] >= cut) != above[known]).sum():
        return cut
    return float(values[misplaced.argmin()])
