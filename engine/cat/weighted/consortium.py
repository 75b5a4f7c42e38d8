"""The selection rule of the Smarter Balanced Assessment Consortium (Cohen and Albright, 2014)."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.cat.weighted.base import Candidates, Estimates, WeightedRule, draw_best, rescaled
from engine.cat.weighted.categories import Categories
from engine.cat.weighted.goals import Goals
from engine.cat.weighted.settings import ConsortiumSettings

# Content values are counted in whole steps of this size, so that sums that differ only by rounding tie, and a fraction
# can be added to break the tie.
_STEP = 2.0**-20


def earnings(goals: Goals, counts: Ints, given: int) -> Floats:
    """Compute what an item earns under each goal, in steps, for `counts` whose last axis is the goals."""
    lower, upper, length = goals.lower, goals.upper, goals.planned_length(given)
    below = (2 - counts / np.maximum(lower, 1)) * length / (length - given)
    between = 1 - (counts - lower) / np.maximum(upper - lower, 1)
    earned = np.where(counts >= upper, upper - counts - 1, np.where(counts < lower, below, between))
    return earned * (goals.weight / _STEP)


class ConsortiumRule(WeightedRule):
    """Items that stand alone and passages are shortlisted by what they earn, and then ranked with their information.

    A passage is tried out first: its items are taken one by one, each counting towards the goals before the next. Ties
    for the shortlist go to the mean location nearest the estimate. On the shortlist, the content value, the information
    at the estimate and the information at the estimate in the item's reporting category are each rescaled to run from 0
    to 1, and added with the settings' weights. A passage has the means of its items.
    """

    def __init__(self, goals: Goals, settings: ConsortiumSettings, categories: Categories) -> None:
        self._settings, self._categories, compiled = settings, categories, goals.compiled
        self._alone, self._location = np.flatnonzero(compiled.passage_of < 0), compiled.items.location
        sizes = np.count_nonzero(goals.members >= 0, axis=1)
        size_class = np.ceil(np.log2(np.maximum(sizes, 4)))  # so that padding at most doubles the work
        self._groups = [_PassageGroup(goals, np.flatnonzero(size_class == each)) for each in np.unique(size_class)]
        self._highest_count = compiled.longest * int(compiled.points.max())

    def merit(self, candidates: Candidates) -> Floats:
        return self._content(candidates) + candidates.information / 2

    def choose(self, candidates: Candidates, estimates: Estimates, room: int, top: int, draw: Floats) -> Ints:
        settings, tests = self._settings, np.arange(len(draw))[:, None]
        top = max(top, settings.first_among) if candidates.given == 0 else top
        content, members = self._shortlist(candidates, estimates.theta, room, max(settings.shortlist, top))
        listed, present = np.isfinite(content), members >= 0
        merit = settings.blueprint_weight * rescaled(np.where(listed, content, 0), listed)
        parts = [(settings.information_weight, candidates.information[tests[:, :, None], members].astype(float))]
        if len(self._categories):
            parts.append((settings.category_weight, self._categories.information(estimates.by_category, members)))
        for weight, information in parts:
            merit += weight * _mean(rescaled(information, present), present)
        return members[tests[:, 0], draw_best(np.where(listed, merit, -np.inf), top, draw), 0]

    def _content(self, candidates: Candidates) -> Floats:
        earned = earnings(candidates.goals, candidates.counts, candidates.given)
        return candidates.by_item(np.rint(candidates.totals(earned)))

    def _shortlist(self, candidates: Candidates, theta: Floats, room: int, size: int) -> tuple[Floats, Ints]:
        """Shortlist each test's best items and passages, with the best first.

        Returns their content values, shaped (tests, size) with -inf for none, and their items, shaped (tests, size,
        most items) with -1 for none.
        """
        alone, tests = self._alone, np.arange(len(theta))[:, None]
        contents = [np.where(candidates.usable[:, alone], self._content(candidates)[:, alone], -np.inf)]
        locations = [np.broadcast_to(self._location[alone], contents[0].shape)]
        members = [np.broadcast_to(alone[:, None], (*contents[0].shape, 1))]
        if self._groups:
            goals, counts = candidates.goals, np.arange(self._highest_count + 1)[:, None]
            tables = _Tables(earnings(goals, counts, candidates.given), counts >= goals.upper)
            of_passages = (goals.of_passages @ earnings(goals, candidates.counts, candidates.given).T).T
            for group in self._groups:
                content, items = group.try_out(candidates, tables, room)
                contents.append(np.rint(content + of_passages[:, group.passages]))
                locations.append(_mean(self._location[items], items >= 0))
                members.append(items)
        content, distance = np.hstack(contents), np.abs(np.hstack(locations) - theta[:, None])
        order = distance / (2 * distance.max(axis=1, keepdims=True) + 1e-300) - content
        best = np.sort(np.argpartition(order, min(size, order.shape[1]) - 1, axis=1)[:, :size], axis=1)
        best = best[tests, order[tests, best].argsort(axis=1, kind="stable")]

        content, start = content[tests, best], 0
        listed = np.full((*best.shape, max(part.shape[2] for part in members)), -1)
        for part in members:
            test, place = np.nonzero((best >= start) & (best < start + part.shape[1]) & np.isfinite(content))
            listed[test, place, : part.shape[2]] = part[test, best[test, place] - start]
            start += part.shape[1]
        return content, listed


class _Tables(NamedTuple):
    """What an item would earn under each goal, and whether the goal is full, each shaped (possible counts, goals)."""

    earned: Floats
    full: Bools


class _PassageGroup:
    """Some `passages` of about the same size, which are tried out together.

    Each passage's items, and the goals that they serve, are padded to the same numbers.
    """

    def __init__(self, goals: Goals, passages: Ints) -> None:
        compiled, self.passages = goals.compiled, passages
        self._fewest, self._most = compiled.fewest[passages, None], np.maximum(compiled.most[passages, None], 1)
        self._items = goals.members[passages, : np.count_nonzero(goals.members[passages] >= 0, axis=1).max()]
        parts = [goals.of_items[items[items >= 0]] for items in self._items]
        served = [np.unique(part.indices) for part in parts]
        self._goals = np.zeros((len(passages), max(map(len, served))), np.intp)
        # The last row of each passage adds nothing, for a round in which no item is taken.
        self._adds = np.zeros((len(passages), self._items.shape[1] + 1, self._goals.shape[1]), np.intp)
        for place, (part, own) in enumerate(zip(parts, served, strict=True)):
            self._goals[place, : len(own)] = own
            self._adds[place, : part.shape[0], : len(own)] = part[:, own].toarray()
        self._serves = (self._adds[:, :-1] > 0).transpose(0, 2, 1).astype(float)  # (passages, goals, items)

    def try_out(self, candidates: Candidates, tables: _Tables, room: int) -> tuple[Floats, Ints]:
        """Take each passage's best items in turn, as the selector would give them.

        Returns what they earn, divided by the most that the passage could give and shaped (tests, passages), with -inf
        if it can give none. Then the items, shaped (tests, passages, rounds), with -1 for none.
        """
        goals, (passages, width) = len(candidates.goals), self._items.shape
        # Arrays here are shaped (passages, tests, ...). `cell` is each count's place in the tables.
        cell = (candidates.counts[:, self._goals] * goals + self._goals).transpose(1, 0, 2).copy()
        usable = candidates.usable[:, self._items] & (self._items >= 0)
        tie = np.where(usable, candidates.information[:, self._items] / 2, -np.inf).transpose(1, 0, 2).copy()
        adds, full = (self._adds * goals).reshape(passages * (width + 1), -1), tables.full.astype(float)
        passage, row_start = np.arange(passages)[:, None], np.arange(0, tie.size, width).reshape(tie.shape[:2])
        total, taken = np.zeros(tie.shape[:2]), []
        for round_ in range(min(int(self._most.max()), room)):
            merit = np.rint(tables.earned.take(cell) @ self._serves) + tie
            if round_ >= self._fewest.min():
                optional = (round_ >= self._fewest)[:, :, None]
                merit[(full.take(cell) @ (self._serves * optional)) > 0] = -np.inf
            best = merit.argmax(axis=2)
            earned = merit.take(row_start + best)
            found = np.isfinite(earned) & (round_ < self._most)
            if round_ and not found.any():
                break
            total += np.where(found, np.floor(earned), 0)
            taken.append(np.where(found, self._items[passage, best], -1))
            tie.put(row_start + best, -np.inf)
            cell += adds.take(passage * (width + 1) + np.where(found, best, width), axis=0)
        content = np.where(taken[0] >= 0, total / np.minimum(self._most, room), -np.inf)
        return content.T, np.stack(taken).T


def _mean(values: Floats, present: Bools) -> Floats:
    """Average the values that are present along the last axis. The mean of none is 0."""
    return np.einsum("...k,...k->...", values, present) / np.maximum(present.sum(axis=-1), 1)
