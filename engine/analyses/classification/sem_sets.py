"""The sets of cuts that lie one standard error of measurement below and above the trial cuts."""

import numpy as np

from engine.analyses.classification.cut_sets import levelled, trial_of, with_set
from engine.analyses.classification.cut_track import CutScale
from engine.analyses.classification.settings import Classification
from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.model.test import Test


def with_sem_sets(test: Test, analysis: Classification) -> Test:
    """Add two sets of cuts: the trial cuts minus and plus one SEM. A kept set of cuts gives them its name."""
    trial = trial_of(test)
    named = [each.name[:150] for each in test.cut_sets if levelled(test, each) == trial]
    base = "" if trial == test.cuts else named[0] if named else "Trial"
    for sign, cuts in zip("−+", one_sem_away(test, analysis, trial), strict=True):
        name = f"{base} {sign}1 SEM" if base else f"{'Plus' if sign == '+' else 'Minus'} 1 SEM"
        if not any(each.name == name and levelled(test, each) == cuts for each in test.cut_sets):
            test = with_set(test, name, cuts)
    return test


def one_sem_away(test: Test, analysis: Classification, cuts: Cuts) -> tuple[Cuts, Cuts]:
    """Lower and raise each cut by the analysis's conditional SEM at that cut, to the nearest step.

    A cut stops at the lowest or highest value that it can have. Raises InputError if two cuts would meet.
    """
    scale = CutScale(test, analysis, cuts)
    sem = scale.sem_at_cuts(range(len(cuts.values)))
    found = []
    for sign in (-1, 1):
        values = scale.rounded(np.array(cuts.values) + sign * sem).clip(*scale.limits)
        if (crossed := np.flatnonzero(np.diff(values) <= 0)).size:
            first, second = (f"{cuts.values[k]:g} (SEM {sem[k]:.3g})" for k in (crossed[0], crossed[0] + 1))
            raise InputError(f"Moved by one SEM each, the cuts at {first} and {second} would meet or cross.")
        found.append(Cuts(metric=cuts.metric, values=tuple(values.tolist()), levels=cuts.levels))
    return found[0], found[1]
