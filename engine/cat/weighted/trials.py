"""Trying out passages for the consortium's rule: which of their items a test would get, and what those would earn."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.cat.selection import Values
from engine.cat.weighted.goals import Goals


class Trial(NamedTuple):
    """What some passages would add to some tests, each shaped (tests, passages).

    `earned` is the total for their items divided by the most that they could give, or -inf if they have none. `over`
    marks those that would go over a maximum. `items` has a last axis, with -1 for none, and `location` is their mean.
    """

    earned: Floats
    over: Bools
    location: Floats
    items: Ints


class PassageGroup:
    """Some `passages` of about the same size, which are tried out together. `profiles` are those of their items.

    Each passage's items, and the goals that they serve, are padded to the same numbers.
    """

    def __init__(self, goals: Goals, passages: Ints) -> None:
        compiled, self.passages, members = goals.compiled, passages, goals.members[passages]
        self._fewest, self.most = compiled.fewest[passages, None], np.maximum(compiled.most[passages, None], 1)
        self._items = members[:, : np.count_nonzero(members >= 0, axis=1).max()]
        self._location = np.append(compiled.items.location, 0)
        self.profiles = np.unique(goals.profile[members[members >= 0]])
        parts = [goals.of_items[items[items >= 0]] for items in self._items]
        served = [np.unique(part.indices) for part in parts]
        self._goals = np.zeros((len(passages), max(map(len, served))), np.intp)
        adds = np.zeros((len(passages), self._items.shape[1] + 1, self._goals.shape[1]), np.intp)
        for place, (part, own) in enumerate(zip(parts, served, strict=True)):
            self._goals[place, : len(own)] = own
            adds[place, : part.shape[0], : len(own)] = part[:, own].toarray()
        self._serves = (adds[:, :-1] > 0).transpose(0, 2, 1).astype(float)  # (passages, goals, items)
        # How far each item moves its passage's counts in a table. A last row for each passage is for no item.
        self._goal_count, self._moves = len(goals), (adds * len(goals)).reshape(adds.shape[0] * adds.shape[1], -1)

    def try_out(
        self, counts: Ints, usable: Bools, information: Values, earned: Floats, full: Bools, room: int
    ) -> Trial:
        """Take each passage's best items in turn, up to `room` of them, as the selector would if it had no enemies.

        `counts`, `usable` and `information` are as in `Candidates`. `earned` and `full`, shaped (possible counts,
        goals), say what an item earns under a goal, in whole steps, and whether the goal has reached its maximum.
        """
        passages, width = self._items.shape
        # Arrays here are shaped (passages, tests, ...). `cell` is each count's place in the tables.
        cell = (counts[:, self._goals] * self._goal_count + self._goals).transpose(1, 0, 2).copy()
        left = usable[:, self._items] & (self._items >= 0)
        tie = np.where(left, information[:, self._items] / 2, -np.inf).transpose(1, 0, 2).astype(float, order="C")
        passage, shape, closed = np.arange(passages)[:, None], tie.shape[:2], np.where(full, -1e300, 0)
        row_start = np.arange(0, tie.size, width).reshape(shape)
        total, over, taken = np.zeros(shape), np.zeros(shape, bool), []
        for size in range(min(int(self.most.max()), room)):
            merit = np.rint(earned.take(cell) @ self._serves) + tie
            within = closed.take(cell) @ self._serves + merit
            best = within.argmax(axis=2)
            found = within.take(row_start + best) > -1e299
            if (needed := ~found & (size < self._fewest)).any():
                best[needed] = merit[needed].argmax(axis=1)
            value = merit.take(row_start + best)
            found = (found | needed) & np.isfinite(value) & (size < self.most)
            if size and not found.any():
                break
            over |= found & needed
            total += np.where(found, np.floor(value), 0)
            taken.append(np.where(found, self._items[passage, best], -1))
            tie.put(row_start + best, -np.inf)
            cell += self._moves.take(passage * (width + 1) + np.where(found, best, width), axis=0)
        items = np.stack(taken)
        location = self._location[items].sum(axis=0) / np.maximum(np.count_nonzero(items >= 0, axis=0), 1)
        mean = np.where(items[0] >= 0, total / np.minimum(self.most, room), -np.inf)
        return Trial(mean.T, over.T, location.T, items.T)


def passage_groups(goals: Goals) -> list[PassageGroup]:
    """Group the passages by their numbers of items and of goals, so that padding at most doubles either."""
    items, served = goals.in_passage.sum(axis=0), np.diff((goals.in_passage.T @ goals.of_items).tocsr().indptr)
    classes = np.ceil(np.log2(np.maximum([items / 3, served / 5], 1)))
    group = np.unique(classes, axis=1, return_inverse=True)[1].ravel()
    return [PassageGroup(goals, np.flatnonzero(group == each)) for each in np.unique(group)]
