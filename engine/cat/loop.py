"""The adaptive testing loop, which gives a batch of simulees their tests in lock step.

At each step, everyone who is still testing gets one item and responds to it. Then the estimates are updated, and the
stopping rules are checked. A simulee leaves the batch once every rule has ended their test.

Two kinds of work are shared where the design allows. First, a stopping rule usually only cuts a test short, so several
rules are read off one path, which is a sequence of items and responses. Second, when selection is deterministic,
simulees who have responded alike so far are in the same state. They share one row of the scorer until their responses
differ, so the early steps cost almost nothing. That is why some arrays here are by simulee and others by row, with
`row_of` to lead from the one to the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints
from engine.cat.off_grade import ABOVE, BELOW, Trigger
from engine.cat.selectors import ItemSelector, LoopStep
from engine.cat.settings import StudySettings
from engine.cat.simulees import SimuleeBatch
from engine.cat.stopping import StoppingRule
from engine.irt.estimation import Estimator, Scorer, ScoringTables
from engine.progress import Progress


class Reason(IntEnum):
    """Why a test ended: it reached the maximum length, it met its criterion, or no item could be added."""

    LONGEST = 1
    CRITERION = 2
    EXHAUSTED = 3


class AdministeredTests(NamedTuple):
    """The finished tests of one batch, under each stopping rule that shares their path.

    `theta`, `se`, `length` and `reason` are shaped (stops, simulees), and the first two are in the bank's metric.
    `items` and `responses` are shaped (simulees, longest). A test under one rule is the first `length` of each. `items`
    are positions in the items of the scoring tables.

    `opened`, shaped (simulees,), is the number of items after which off-grade items opened: positive for those from
    above the grade, negative for those from below, and 0 if none did. It is None where no items are held back.
    """

    theta: Floats
    se: Floats
    length: Ints
    reason: NDArray[np.int8]
    items: NDArray[np.int32]
    responses: NDArray[np.int8]
    opened: Ints | None = None

    def given(self, stop: int) -> Bools:
        """Mark the steps that each test reached under the stopping rule numbered `stop`, shaped like `items`."""
        length: Ints = self.length[stop]
        return np.arange(self.items.shape[1]) < length[:, None]

    def only(self, part: slice) -> "AdministeredTests":
        """Give the tests of a slice of the simulees."""
        by_stop = (self.theta[:, part], self.se[:, part], self.length[:, part], self.reason[:, part])
        opened = None if self.opened is None else self.opened[part]
        return AdministeredTests(*by_stop, self.items[part], self.responses[part], opened)


@dataclass(frozen=True)
class StudyCondition:
    """One condition of a study: an estimator, and the stopping rules that share a path under it.

    `single` is as for `Scorer`.
    """

    settings: StudySettings
    tables: ScoringTables
    estimator: Estimator
    stops: Sequence[StoppingRule]
    trigger: Trigger | None = None
    single: bool = False

    @property
    def longest(self) -> int:
        """The most items that any of the stopping rules allows."""
        return max(stop.longest for stop in self.stops)

    def scorers(self, count: int) -> list[Scorer]:
        """Make the scorers for `count` simulees.

        The first makes the interim estimates, which select the items and stop the tests. A second follows only if the
        final scores use another estimator.
        """
        settings = self.settings
        track = [name for stop in self.stops for name in stop.track]
        if settings.selection == "posterior":
            track.append("likelihood")
        extra = {name: table for stop in self.stops for name, table in stop.extra.items()}
        interim = settings.interim or self.estimator
        scorer = partial(Scorer, self.tables, capacity=count, map_se=settings.map_se, single=self.single)
        scorers = [scorer(interim, track=track, extra=extra)]
        if interim != self.estimator:
            scorers.append(scorer(self.estimator))
        return scorers


def administer(
    condition: StudyCondition, batch: SimuleeBatch, selector: ItemSelector, progress: Progress
) -> AdministeredTests:
    """Give everyone in the batch an adaptive test, until every stopping rule has ended it. Raises Cancelled."""
    count, stops, grid = len(batch.keys), condition.stops, condition.tables.grid
    scorers = condition.scorers(count)
    interim, final = scorers[0], scorers[-1]
    by_stop, by_step = (len(stops), count), (condition.longest, count)
    tests = AdministeredTests(
        np.empty(by_stop),
        np.empty(by_stop),
        np.zeros(by_stop, np.intp),
        np.zeros(by_stop, np.int8),
        np.zeros(by_step, np.int32).T,
        np.zeros(by_step, np.int8).T,
        np.zeros(count, np.intp) if condition.trigger else None,
    )

    simulees = np.arange(count)  # those still testing
    together = selector.shares_paths and len(batch.start) == 1
    row_of = np.zeros(count, np.intp) if together else simulees
    aim = batch.start if together else np.broadcast_to(batch.start, count)  # by row: where the next item is aimed
    running = np.ones((len(stops), len(aim)), bool)  # by stopping rule and row
    for scorer in scorers:
        scorer.start(len(aim))

    for given in range(1, condition.longest + 1):
        progress.check()
        # Select and respond, by simulee.
        own_item = selector.pick(LoopStep(given - 1, simulees, row_of, aim, interim))
        own_response = batch.respond(simulees, own_item)
        for record, values in ((tests.items, own_item), (tests.responses, own_response)):
            record[:, given - 1][simulees] = values.astype(record.dtype)

        # Split the rows whose simulees responded differently, and update the estimates by row.
        parent, response, row_of = _branch(row_of, own_response, len(aim), condition.tables.items.categories)
        rows = len(parent)
        item = np.empty(rows, np.intp)
        item[row_of] = own_item
        moved = np.flatnonzero(parent != np.arange(rows))
        selector.follow(parent[moved], moved, item)
        for scorer in scorers:
            scorer.copy(parent[moved], moved)
        running, theta = running.take(parent, axis=1), interim.advance(item, response)
        if final is not interim:
            final.add(item, response)
        if limit := condition.settings.step_limit:
            aim = np.where(grid.on_bound(theta), theta.clip(aim[parent] - limit, aim[parent] + limit), theta)
        else:
            aim = theta

        # Record the tests that each stopping rule ends here, and drop the simulees who have no test left running.
        complete, exhausted = (
            _by_row(flags, row_of, rows) for flags in (selector.complete(simulees), selector.exhausted(simulees))
        )
        reasons = np.zeros(running.shape, np.int8)
        for stop, own_running, reason in zip(stops, running, reasons, strict=True):
            _mark_ends(reason, stop, given, own_running, complete, exhausted, interim, theta)
        ends = reasons > 0
        if (ended := np.logical_or.reduce(ends)).any():
            score, se, scored = theta if final is interim else final.theta(rows), np.empty(rows), np.flatnonzero(ended)
            se[scored] = final.se(scored, score[scored])
            places = np.flatnonzero(ended[row_of])
            for number, reason in enumerate(reasons):
                own = places[ends[number][row_of[places]]]
                who, row = simulees[own], row_of[own]
                tests.theta[number][who], tests.se[number][who] = score[row], se[row]
                tests.length[number][who], tests.reason[number][who] = given, reason[row]
            running &= ~ends
            staying = np.logical_or.reduce(running)[row_of]
            simulees, row_of = simulees[staying], row_of[staying]
            if not simulees.size:
                break

        # Open off-grade items to those whose proficiency has just been settled.
        if (trigger := condition.trigger) and tests.opened is not None and trigger.can_open(given):
            waiting = tests.opened[simulees] == 0
            who, row = simulees[waiting], row_of[waiting]
            # Proficiency is decided by the final estimator. The consortium's system looks only at its running one.
            judge = interim if trigger.formula == "consortium" else final
            estimate = (theta if judge is interim else judge.theta(rows))[row]
            side = trigger.side(given, estimate, judge.se(row, estimate))
            tests.opened[who] = side * given
            for sign, items in ((ABOVE, trigger.above), (BELOW, trigger.below)):
                if (side == sign).any():
                    selector.open(who[side == sign], items)
    return tests


def _by_row(flags: Bools | None, row_of: Ints, rows: int) -> Bools | None:
    """Turn flags by simulee into flags by row. Simulees who share a row have the same flag."""
    if flags is None:
        return None
    by_row = np.empty(rows, bool)
    by_row[row_of] = flags
    return by_row


def _mark_ends(
    reason: NDArray[np.int8],
    stop: StoppingRule,
    given: int,
    running: Bools,
    complete: Bools | None,
    exhausted: Bools | None,
    scorer: Scorer,
    theta: Floats,
) -> None:
    """Fill in the `Reason` for each row whose test one rule ends after `given` items.

    A criterion only ends a test that is `complete`, which means that it meets the blueprint as it stands.
    """
    if given == stop.longest:
        reason[running] = Reason.LONGEST
    elif exhausted is not None:
        reason[running & exhausted] = Reason.EXHAUSTED
    if stop.criterion and given >= stop.shortest:
        rows = np.flatnonzero(running if complete is None else running & complete)
        if rows.size:
            reason[rows[stop.criterion(scorer, rows, theta[rows])]] = Reason.CRITERION


def _branch(row_of: Ints, response: Ints, rows: int, categories: int) -> tuple[Ints, Ints, Ints]:
    """Split each row into one row for each response that its simulees gave.

    Returns each new row's parent, each new row's response, and each simulee's new row. A row's first branch keeps its
    place where it can, so that few of the scorer's totals have to be copied.
    """
    branch_of = row_of * categories + response
    taken = np.zeros(rows * categories, bool)
    taken[branch_of] = True
    branches = np.flatnonzero(taken)
    place = branches // categories
    moves = place >= len(branches)
    moves[1:] |= place[1:] == place[:-1]
    free = np.ones(len(branches), bool)
    free[place[~moves]] = False
    place[moves] = np.flatnonzero(free)

    place_of = np.empty(len(taken), np.intp)
    place_of[branches] = place
    branch_at = np.empty_like(branches)
    branch_at[place] = branches
    parent = branch_at // categories
    return parent, branch_at - parent * categories, place_of[branch_of]
