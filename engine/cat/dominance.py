"""Leaving out the items of a large bank that shadow tests would never be given.

Items that count towards the same rules are alike to a blueprint, so a test takes the most informative of them. One that
is far down its group's order at every theta is therefore never needed.
"""

import numpy as np

from engine.arrays import Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.solver import signatures
from engine.cat.ranking import may_be_among_best
from engine.cat.settings import ExposureCeiling, Randomesque
from engine.cat.study import Study

LARGE_BANK = 1500  # a smaller bank would gain little
_THETAS = 201
_SPARE = 1.25  # for chance in exposure control


def undominated(study: Study, compiled: CompiledBlueprint) -> Ints:
    """List the study's items that maximum information may select under a blueprint that is `compiled` for them all.

    Items in passages and off-grade items are all kept.
    """
    items, rows, settings = study.items, compiled.rows, study.settings
    exposure = settings.exposure
    # An item can be in a share of the tests at most, so a ceiling reaches that much further down the order.
    depth = _SPARE * (2 if settings.second_attempt else 1)
    depth /= exposure.max_rate if isinstance(exposure, ExposureCeiling) else 1
    passed_over = exposure.items if isinstance(exposure, Randomesque) else 1

    kept = (compiled.passage_of >= 0) | ~study.on_grade
    loose = np.flatnonzero(~kept)
    alike = np.column_stack([signatures(rows)[loose], compiled.ranks(within_passages=False)[loose]])
    _, group, sizes = np.unique(alike, axis=0, return_inverse=True, return_counts=True)
    information = items.information(np.linspace(*study.bounds, _THETAS)).T
    counts = rows[rows.counting]
    for members in np.split(loose[group.argsort(kind="stable")], sizes.cumsum()[:-1]):
        if len(members) > 1:
            most = counts.upper[counts.matrix[:, members[:1]].nonzero()[0]].min()
            own, place = information[:, members], min(int(most * depth) + passed_over, len(members))
            members = members[may_be_among_best(own, place)]
        kept[members] = True
    return np.flatnonzero(kept)
