"""The notice that a test's items contradict its conversion tables, which is given as soon as both are there."""

from contextlib import suppress

import numpy as np

from engine.analyses.table_check.causes import find_cause
from engine.analyses.table_check.kind import completed
from engine.analyses.table_check.phrases import raw_scores_text
from engine.analyses.table_check.recompute import RawScores, best_of, limits_of, rows_of, under_each_rule
from engine.analyses.table_check.settings import TableCheck
from engine.errors import InputError
from engine.irt.scales import TableScale
from engine.model.parts import items_of
from engine.model.test import TestData
from engine.progress import Progress

# A table counts as linear in theta if a line reproduces all but this share of its rows.
_MOST_OFF = 0.1
# Rounded item parameters can move a score across a half, but leave it within this many points of the published one.
_EXPLAINED_BY_ROUNDING = 0.65
# On a scale that rises by fewer points a row than this, such as 1 to 36, a curve can pass for a line with a wrong row.
_LEAST_RISE = 1.5


def contradictions(test: TestData, progress: Progress | None = None) -> list[str]:
    """Say of each of the test's conversion tables that its items contradict it, if they do.

    A table need not be linear in theta, so one that fits no line is not suspect for that alone. It is contradicted if a
    line fits all but a few of its rows, or if a usual mistake would make a line fit.
    """
    notices = []
    for form in test.scale.tables if isinstance(test.scale, TableScale) and test.bank.items else ():
        with suppress(InputError):  # unfinished items are reported where they are used
            if found := _contradiction(test, form, progress or Progress()):
                whose = f" of form “{form}”" if len(test.forms) > 1 else ""
                notices.append(f"The items contradict the conversion table{whose}: {found}. See Checks.")
    return notices


def _contradiction(test: TestData, form: str | None, progress: Progress) -> str:
    check, items = completed(TableCheck(name="Check", form=form), test), items_of(test, form)
    raw, published = rows_of(check, items)
    best = best_of(under_each_rule(check, RawScores(items, raw, check.prior), published))
    other_total = int(check.table[-1][0]) != items.perfect_score
    if not other_total and np.median(np.diff(published[np.isfinite(published)])) < _LEAST_RISE:
        return ""
    # Vendors have many rules for scores that have no theta, so those rows are suspect only beyond the scale's limits.
    off = (np.abs(best.unrounded - published) > _EXPLAINED_BY_ROUNDING) & np.isfinite(items.theta_at(raw))
    lowest, highest = limits_of(check)
    off |= (published < lowest) | (published > highest)
    if (off.any() or other_total) and (cause := find_cause(check, items, best, progress)):
        return f"it would follow from them if {cause.text}"
    if 0 < off.sum() <= max(_MOST_OFF * len(raw), 1):
        return f"it follows from them except at {raw_scores_text(raw[off].tolist())}"
    return ""
