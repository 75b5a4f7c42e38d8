"""Running a scenario: each test is classified by its own cuts, and then by the moved ones."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.analyses.classification.cut_trial import quick_result
from engine.analyses.classification.published_indices import ExactFigures
from engine.analyses.classification.settings import ClassificationResult
from engine.analyses.kind import Result
from engine.analyses.scenario.moving import CutMover, Move
from engine.analyses.scenario.settings import (
    LeftOut,
    MovedTest,
    ScenarioDetails,
    ScenarioInputs,
    ScenarioResult,
    UsedTest,
)
from engine.arrays import Floats
from engine.classification.groups import ALL
from engine.errors import InputError
from engine.progress import Progress

WHENS = BEFORE, AFTER = ("before", "after")
COLUMNS = ["test", "group", "stat", "key", "value"]

Row = tuple[str, str, str, float]  # group, stat, key and value


def movers_of(tests: tuple[UsedTest, ...], progress: Progress) -> tuple[list[CutMover], list[LeftOut]]:
    """Prepare the tests whose cuts can be moved, and say why the others' cannot. One test never stops the rest."""
    movers, left_out = [], []
    for used in tests:
        progress.check()
        try:
            if not used.moved:
                raise InputError("It has none of the levels whose cuts move.")
            movers.append(CutMover(used))
        except InputError as error:
            left_out.append(LeftOut(test=used.test, reason=str(error)))
    return movers, left_out


def run_scenario(inputs: ScenarioInputs, progress: Progress) -> ScenarioResult:
    """Compute a scenario. Its table `figures` has COLUMNS, and numbers the tests from 1. A hidden group has no rows."""
    (movers, left_out), tests, rows = movers_of(inputs.tests, progress), list[MovedTest](), []
    for mover in movers:
        progress.advance(1 / len(movers))
        used = mover.used
        try:
            move = mover.move(inputs.by, inputs.amount)
            telling = mover.reveals_students(move)
            both = [quick_result(mover.test, used.analysis, mover.cuts(each)) for each in (mover.own, move.values)]
        except InputError as error:
            left_out.append(LeftOut(test=used.test, reason=str(error)))
            continue
        moved = MovedTest(
            test=used.test,
            levels=used.levels,
            moved=used.moved,
            metric=used.data.cuts.metric,
            students=mover.students,
            direction=(move.values > mover.own) - (move.values < mover.own),
            stopped=move.stopped,
            telling=telling,
            counted=mover.students > 0 and any(ExactFigures(each).actual_margin("") for each in both),
        )
        tests.append(moved)
        rows += [(len(tests), *row) for row in _rows(mover, move, both)]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"test": int, "value": float})
    return Result({"figures": table}, ScenarioDetails(tests=tuple(tests), left_out=tuple(left_out)))


def _rows(mover: CutMover, move: Move, both: list[ClassificationResult]) -> Iterator[Row]:
    found = [{tuple(row[:3]): row[3] for row in each.tables["indices"].to_numpy().tolist()} for each in both]
    levels, main = [f"level{k + 1}" for k in range(len(mover.own) + 1)], mover.used.main
    for when, values, indices in zip(WHENS, (mover.own, move.values), found, strict=True):
        yield from ((ALL, f"cut_{when}", f"cut{k}", value) for k, value in enumerate(values, 1))
        yield ALL, f"accuracy_{when}", ALL, indices[ALL, "accuracy", ALL]
        yield ALL, f"cut_accuracy_{when}", ALL, indices[ALL, "accuracy", f"cut{main + 1}"]
    stat = "observed_share" if (ALL, "observed_share", levels[0]) in found[0] else "expected_share"
    for group in [name for name, own, key in found[0] if (own, key) == (stat, levels[0])]:
        if mover.students:
            yield group, "n", ALL, found[0][group, "n", ALL]
        before, after = (np.array([indices[group, stat, key] for key in levels]) for indices in found)
        for when, shares in zip(WHENS, (before, after), strict=True):
            yield from ((group, f"share_{when}", key, share) for key, share in zip(levels, shares, strict=True))
            yield group, f"at_or_above_{when}", ALL, shares[main + 1 :].sum()
        changed = _changing(before, after)
        yield group, "changed", ALL, changed
        yield group, "moved_up", ALL, changed if move.values < mover.own else 0.0
        yield group, "moved_down", ALL, changed if move.values > mover.own else 0.0


def _changing(before: Floats, after: Floats) -> float:
    """Find the share of students whose level changes, from the shares in each level.

    Both sets of cuts rank the students alike, so those who keep a level are where its two spans of ranks overlap.
    """
    spans = (pairwise(np.append(0, shares.cumsum()).tolist()) for shares in (before, after))
    kept = sum(max(min(old[1], new[1]) - max(old[0], new[0]), 0) for old, new in zip(*spans, strict=True))
    return max(round(float(before.sum() - kept), 12), 0.0)
