"""Shadow tests (van der Linden and Reese, 1998), for blueprints of any kind.

Each simulee holds one whole form that meets the blueprint, contains the items given, and can be finished in the
required order. The next item always comes from that form, so no test can end off the blueprint. When the estimate has
moved enough to matter, a short search looks for a better form. If it finds none in time, the old form stays: that costs
information, but never validity.

A form's objective is the sum of its items' values, and three things go into a value. The selection rule's value is at
most 1. Where the length is free, each item has a cost above that, so the shortest valid form is best, and a test is
complete as early as it can be. An ineligible item has a penalty that outweighs both. It is not simply excluded, because
the blueprint may need it.
"""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.assembly.constraints import TOLERANCE, LinearConstraints
from engine.assembly.solver import best_form
from engine.cat.shadow.layout import NONE
from engine.cat.shadow.plan import Effort, Found, ShadowPlan
from engine.cat.shadow.shortlist import CLOSED, Problems
from engine.cat.shadow.simplex import Singles
from engine.cat.shadow.values import ItemValues
from engine.progress import Progress
from engine.stats.rng import Ineligibility

_EXTRA_ITEM = 2.0  # what an item costs where the length is free
_AVOIDING = (Effort(1.3, 25), Effort(1.3, 40))  # the searches before the first item, where some items are ineligible
_SECOND_CHANCE, _FAR_SHORT = Effort(2, 25), 4  # for a form that is this many times as short as is good enough
_EXHAUSTIVE = Effort(10**6, 100)  # which leaves nothing off the shortlist
# A form is searched again once it is expected to have lost this share of its value. Searches are cheaper together, so
# the lower share applies only at some steps, which are the same for all.
_LOSS, _LOSS_AT_ONCE = 0.01, 0.025
_STEP_GROWTH = 1.3  # from one such step to the next, as the estimates settle
_JUMP = 0.5  # the relative change in a form's values that calls for a search, even where the estimate has not moved


class ShadowTests:
    """The `TestsInProgress` of a batch, under any blueprint."""

    def __init__(self, plan: ShadowPlan, count: int, ineligible: Ineligibility | None, progress: Progress) -> None:
        self._plan, self._layout, self._progress = plan, plan.layout, progress
        layout, compiled = plan.layout, plan.layout.compiled
        self._item_cost = _EXTRA_ITEM if compiled.shortest < compiled.longest else 0.0
        self._penalty = (2 + self._item_cost) * compiled.longest  # more than any form can gain by an ineligible item
        # What is added to each item's value: 0, its penalty, or CLOSED once it is given or can no longer follow.
        self._offset = np.tile(np.float32(CLOSED) * ~np.append(compiled.allowed[: layout.items], False), (count, 1))
        self._any_ineligible = ineligible is not None
        if ineligible is not None:
            row, item = np.nonzero((ineligible > 0) & ~layout.forced[: layout.items])
            # The logarithm keeps a penalty small enough that single precision can still tell the items' values apart.
            self._offset[row, item] -= self._penalty * (1 + np.log(ineligible[row, item], dtype=np.float32))
        self._held = None if plan.held is None else np.tile(plan.held, (count, 1))
        self._forms = np.full((count, compiled.longest), NONE)  # the items still to come
        self._given = np.full((count, compiled.longest), NONE)
        self._totals = np.zeros((count, len(layout.lower)))
        self._passage, self._begun = np.full(count, NONE), np.zeros(count, np.intp)
        # At each form's last search: the estimate's position, which is inf if another is due, and the items' values.
        self._anchor, self._values_then = np.full(count, np.inf), np.zeros(self._forms.shape, np.float32)
        self._short = np.zeros(count)  # as `Found.short`
        self._length = self._next_round = 0

    def pick(self, rows: Ints, values: ItemValues, top: int = 1, uniform: Floats | None = None) -> Ints:
        if self._length == 0:
            self._forms[rows] = self._plan.forms[self._plan.nearest(values.theta)]
        own = values.of(self._forms[rows])
        if (stale := np.flatnonzero(self._stale(rows, values.theta, own))).size:
            self._search(rows, values, stale)
            own = values.of(self._forms[rows])
            self._anchor[rows[stale]] = self._plan.position(values.theta[stale])
            self._values_then[rows[stale]] = own[stale]
        if top > 1 and uniform is not None:
            place = self._randomesque(rows, values, top, (uniform * top).astype(np.intp))
        else:
            own += self._offset[rows[:, None], self._forms[rows]]
            place = np.where(self._ready(rows), own, -np.inf).argmax(axis=1)
        item = self._give(rows, place)
        if self._length < self._forms.shape[1] and (used_up := np.flatnonzero(self.exhausted(rows))).size:
            self._lengthen(rows, values, used_up)
        return item

    def open(self, rows: Ints, items: Bools) -> None:
        assert self._held is not None
        self._held[rows] &= ~items
        self._anchor[rows] = np.inf

    def complete(self, rows: Ints) -> Bools:
        layout = self._layout
        if self._length < layout.compiled.shortest:
            return np.zeros(len(rows), bool)
        totals, forms = self._totals[rows], self._forms[rows]
        met = ((totals >= layout.lower - TOLERANCE) & (totals <= layout.upper + TOLERANCE)).all(axis=1)
        passages = layout.passage_of[forms]
        unopened = np.where(passages == self._passage[rows, None], NONE, layout.passage_column[passages])
        needed = (layout.forced[forms] | layout.forced[unopened]).any(axis=1)
        return met & ~needed & (self._begun[rows] >= layout.fewest[self._passage[rows]])

    def exhausted(self, rows: Ints) -> Bools:
        return self._forms[rows].max(axis=1) == NONE

    def _stale(self, rows: Ints, theta: Floats, own: Singles) -> Bools:
        """Say whose forms are worth a search. `own` holds the values that their items have now."""
        left, then = self._forms[rows] != NONE, self._values_then[rows]
        change, total = (np.einsum("ij,ij->i", each, left) for each in (np.abs(own - then), np.maximum(own, then)))
        least = _LOSS_AT_ONCE
        if self._length >= self._next_round:
            self._next_round, least = int(self._length * _STEP_GROWTH) + 1, _LOSS
        share_left = max(1 - self._length / self._plan.shortest, 0.25)
        loss = (self._plan.position(theta) - self._anchor[rows]) ** 2 * share_left
        loss += _LOSS * (self._short[rows] > 1)
        return (loss > least) | (change > _JUMP * total)

    def _ineligible(self, rows: Ints) -> Bools:
        """Mark the ineligible items in the forms."""
        forms = self._forms[rows]
        return (self._offset[rows[:, None], forms] < 0) & (forms != NONE)

    def _problems(self, rows: Ints, values: ItemValues, which: Ints) -> Problems:
        """State the problems of improving the forms of `rows[which]`. Only one with an ineligible item may grow."""
        plan, layout, rows = self._plan, self._layout, rows[which]
        value = self._offset[rows]
        value[:, :-1] += values.of_all(which)
        if self._held is not None:
            np.copyto(value[:, :-1], CLOSED, where=self._held[rows])
        if self._length and layout.stage.any():
            np.copyto(value, CLOSED, where=layout.stage < layout.stage[self._given[rows, self._length - 1], None])
        forms, totals, point = self._forms[rows], self._totals[rows], plan.nearest(values.theta[which])
        lower, upper, prices = layout.lower - totals, layout.upper - totals, plan.prices[point]
        if self._item_cost:
            value -= self._item_cost
            prices[:, 0] -= self._item_cost
            left = (forms != NONE).sum(axis=1)
            lower[:, 0] = max(plan.shortest - self._length, 1)
            upper[:, 0] = np.where((left == 0) | self._ineligible(rows).any(axis=1), upper[:, 0], left)
        # A count has no price on a limit that the rest of the test can no longer break.
        idle = layout.rows.counting & np.where(prices < 0, lower <= 0, upper >= upper[:, :1])
        prices[:, 1:] *= ~idle[:, 1:]
        return Problems(value, forms, lower, upper, prices, self._passage[rows], self._begun[rows], plan.unit[point])

    @property
    def _left(self) -> int:
        """About how many items a form has still to give."""
        return max(self._plan.shortest - self._length, 1)

    def _improve(
        self, rows: Ints, values: ItemValues, which: Ints, effort: Effort, prices: Singles | None = None
    ) -> Found:
        """Search for better forms for `rows[which]`, and take them. By default the `prices` are the library's."""
        problems = self._problems(rows, values, which)
        problems = problems if prices is None else problems._replace(prices=prices)
        found = self._plan.search(problems, self._left, effort, self._progress)
        self._forms[rows[which]], self._short[rows[which]] = found.forms, found.short
        return found

    def _search(self, rows: Ints, values: ItemValues, which: Ints) -> None:
        """Make the plan's searches for `rows[which]`, and one more for any form that is still far from the best."""
        first, *further = self._plan.efforts
        if self._length == 0 and self._any_ineligible:
            self._avoid_ineligible(rows, values)
        else:
            self._improve(rows, values, which, first)
        for effort in further:
            self._improve(rows, values, which, effort)
        if not further and (poor := which[self._short[rows[which]] > _FAR_SHORT]).size:
            self._improve(rows, values, poor, _SECOND_CHANCE)

    def _avoid_ineligible(self, rows: Ints, values: ItemValues) -> None:
        """Replace the library's forms by ones with as little penalty as possible.

        A form may keep an ineligible item only because its shortlist lacked a replacement. The prices that its search
        ended with are then high on the rows that were short, so they shortlist whatever else those rows could have.
        """
        which, prices = np.arange(len(rows)), None
        for effort in _AVOIDING:
            found = self._improve(rows, values, which, effort, prices)
            unfit = self._ineligible(rows[which]).any(axis=1)
            which, prices = which[unfit], found.prices[unfit]
            if not which.size:
                return

    def _lengthen(self, rows: Ints, values: ItemValues, which: Ints) -> None:
        """Find longer forms for `rows[which]`, whose own are used up. A row for which there is none is exhausted.

        This answer must be exact, since it decides whether a test can go on. So a problem that the searches leave open
        goes to the exact solver.
        """
        self._anchor[rows[which]] = np.inf
        for effort in (self._plan.efforts[0], _EXHAUSTIVE):
            found = self._improve(rows, values, which, effort)
            if not (which := which[(found.forms[:, 0] == NONE) & ~found.exhaustive]).size:
                return
        layout, every = self._layout, self._layout.compiled.rows
        longer = LinearConstraints(every.matrix, np.append(self._length + 1, every.lower[1:]), every.upper)
        for row, value in zip(rows[which], self._problems(rows, values, which).value[:, :-1], strict=True):
            given = np.isin(np.arange(layout.compiled.columns), self._given[row])
            possible = np.pad(value > CLOSED / 2, (0, layout.passages), constant_values=True)
            worth = np.pad(np.round(value), (0, layout.passages)).astype(float) * possible
            form = best_form(longer, self._progress, worth, lower=given, upper=given | possible)
            if form is not None:
                items = np.flatnonzero((form & ~given)[: layout.items])
                self._forms[row, : len(items)] = items

    def _ready(self, rows: Ints) -> Bools:
        """Mark the forms' items that could come next.

        A passage that has been started is finished first, and the rules on order are kept.
        """
        layout, forms = self._layout, self._forms[rows]
        ready, passages = forms != NONE, layout.passage_of[forms]
        if layout.passages:
            rest = (passages == self._passage[rows, None]) & (passages != NONE)
            ready = np.where(rest.any(axis=1, keepdims=True), rest, ready)
        if layout.stage.any():
            stage = np.where(ready, layout.stage[forms], layout.items)
            ready &= stage == stage.min(axis=1, keepdims=True)
        if layout.place.any():
            place = layout.place[forms]
            earlier = (passages[:, :, None] == passages[:, None]) & (place[:, :, None] > place[:, None])
            ready &= ~earlier.any(axis=2)
        return ready

    def _randomesque(self, rows: Ints, values: ItemValues, top: int, rank: Ints) -> Ints:
        """Find the place in each form of the next item of the given `rank` by value, where 0 is the best.

        A form may offer too few items to reach the rank. Those are then passed over: their values are lowered, and the
        form is improved again so that it offers others.
        """
        place, at = np.empty(len(rows), np.intp), np.arange(len(rows))
        passed = np.zeros(self._offset[rows].shape, bool)
        while True:
            forms, ready = self._forms[rows[at]], self._ready(rows[at])
            eligible = ready & ~self._ineligible(rows[at])
            fresh = eligible & ~passed[at[:, None], forms]
            count = fresh.sum(axis=1)
            among = np.where(count[:, None] > 0, fresh, np.where(eligible.any(axis=1, keepdims=True), eligible, ready))
            own = values.of(self._forms[rows])[at] + self._offset[rows[at, None], forms]
            ordered = np.argsort(np.where(among, -own, np.inf), axis=1, kind="stable")
            place[at] = ordered[np.arange(len(at)), rank[at] % among.sum(axis=1)]
            further = (count > 0) & (rank[at] >= count)
            if not (at := at[further]).size:
                return place
            rank[at] -= count[further]
            passed[at[:, None], forms[further]] |= fresh[further]
            problems = self._problems(rows, values, at)
            problems.value[passed[at]] -= 1
            self._forms[rows[at]] = self._plan.search(problems, self._left, self._plan.efforts[0], self._progress).forms
            self._anchor[rows[at]] = np.inf

    def _give(self, rows: Ints, place: Ints) -> Ints:
        """Give the item at a `place` in each form, and close its enemies and the passages' items that cannot follow."""
        layout, each = self._layout, rows[:, None]
        item = self._given[rows, self._length] = self._forms[rows, place]
        self._forms[rows, place], self._offset[rows, item] = NONE, CLOSED
        self._length += 1
        columns = item[:, None]
        if layout.passages:
            before, passage = self._passage[rows], layout.passage_of[item]
            opens = passage != before
            self._offset[each[opens], layout.members[before[opens]]] = CLOSED
            if layout.place.any():
                members = layout.members[passage]
                self._offset[each, np.where(layout.place[members] < layout.place[item, None], members, NONE)] = CLOSED
            self._passage[rows], self._begun[rows] = passage, (self._begun[rows] * ~opens + 1) * (passage != NONE)
            columns = np.column_stack([item, np.where(opens, layout.passage_column[passage], NONE)])
        self._totals[rows] += layout.totals(len(rows), np.arange(len(rows)).repeat(columns.shape[1]), columns.ravel())
        owner, _ = np.nonzero(has_enemies := layout.sets_of[columns, 0] != NONE)
        if owner.size:
            column = columns[has_enemies][:, None]
            enemies = layout.enemies[layout.sets_of[column[:, 0]]].reshape(len(owner), -1)
            enemies[enemies == column] = NONE
            of_passages = layout.members[np.where(enemies >= layout.items, enemies - layout.items, NONE)]
            self._offset[each[owner], np.where(enemies < layout.items, enemies, NONE)] = CLOSED
            self._offset[each[owner, None], of_passages] = CLOSED
        return item
