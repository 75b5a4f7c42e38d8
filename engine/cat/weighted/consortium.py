"""The selection rule of the Smarter Balanced Assessment Consortium (Cohen and Albright, 2014)."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.cat.weighted.base import Candidates, Estimates, WeightedRule, draw_best, rescaled
from engine.cat.weighted.category_estimates import CategoryEstimator
from engine.cat.weighted.goals import Goals
from engine.cat.weighted.settings import ConsortiumSettings
from engine.cat.weighted.trials import PassageGroup, passage_groups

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


class _Offer(NamedTuple):
    """Some choices for the next item or passage of the tests at `rows`, each shaped (rows, choices).

    `content` is -inf for a choice that a test does not have. `over` marks those that would go over a maximum. `items`
    has a last axis for a choice's items, with -1 for none, and `location` is their mean.
    """

    rows: Ints
    content: Floats
    over: Bools
    location: Floats
    items: Ints


class ConsortiumRule(WeightedRule):
    """Items that stand alone and passages are shortlisted by what they earn, and then ranked with their information.

    A passage earns what its items would if they were given in turn, divided by the most that it can give, and what the
    goals on passages add. Ties for the shortlist go to the mean location nearest the estimate. On the shortlist, the
    content value, the information at the estimate and the information at the estimate in the item's reporting category
    are each rescaled to run from 0 to 1, and added with the settings' weights. A passage has the means of its items.
    """

    def __init__(self, goals: Goals, settings: ConsortiumSettings, categories: CategoryEstimator) -> None:
        self._settings, self._categories, compiled = settings, categories, goals.compiled
        self._alone, self._location = np.flatnonzero(compiled.passage_of < 0), compiled.items.location
        self._groups = passage_groups(goals)
        self._possible_counts = np.arange(compiled.longest * goals.of_items.data.max(initial=1) + 1)[:, None]

    def merit(self, candidates: Candidates) -> Floats:
        earned = earnings(candidates.goals, candidates.counts, candidates.given)
        return candidates.by_item(np.rint(candidates.totals(earned))) + candidates.information / 2

    def choose(self, candidates: Candidates, estimates: Estimates, room: int, top: int, draw: Floats) -> Ints:
        settings = self._settings
        top = max(top, settings.first_among) if candidates.given == 0 else top
        content, members = self._shortlist(candidates, estimates.theta, room, max(settings.shortlist, top))
        listed = np.isfinite(content)
        merit = settings.blueprint_weight * rescaled(np.where(listed, content, 0), listed)

        by_test = members.reshape(len(members), -1)
        present = by_test >= 0
        test, place = np.nonzero(present)
        item, choice = by_test[test, place], test * members.shape[1] + place // members.shape[2]
        parts = [(settings.information_weight, candidates.information[test, item].astype(float))]
        if len(self._categories):
            parts.append((settings.category_weight, self._categories.information(estimates.by_category, test, item)))
        sizes, values = np.maximum(np.bincount(choice, minlength=merit.size), 1), np.zeros(by_test.shape)
        for weight, information in parts:
            values[test, place] = information
            sums = np.bincount(choice, rescaled(values, present)[test, place], merit.size)
            merit += weight * (sums / sizes).reshape(merit.shape)
        return members[np.arange(len(draw)), draw_best(np.where(listed, merit, -np.inf), top, draw), 0]

    def _shortlist(self, candidates: Candidates, theta: Floats, room: int, size: int) -> tuple[Floats, Ints]:
        """Shortlist each test's best items and passages, with the best first.

        Returns their content values, shaped (tests, size) with -inf for none, and their items, shaped (tests, size,
        most items) with -1 for none.
        """
        offers, tests = self._offers(candidates, room, size), np.arange(len(theta))[:, None]
        starts = np.cumsum([0, *(offer.content.shape[1] for offer in offers)])
        content, distance = np.full((len(theta), starts[-1]), -np.inf), np.zeros((len(theta), starts[-1]))
        over = np.zeros(content.shape, bool)
        for offer, start, end in zip(offers, starts, starts[1:], strict=False):
            part = offer.rows, slice(start, end)
            content[part], over[part] = offer.content, offer.over
            distance[part] = np.abs(offer.location - theta[offer.rows, None])
        if self._settings.strict_maximums:
            within = np.where(over, -np.inf, content)
            content = np.where(np.isfinite(within).any(axis=1, keepdims=True), within, content)
        order = distance / (2 * distance.max(axis=1, keepdims=True) + 1e-300) - content
        best = np.sort(np.argpartition(order, min(size, order.shape[1]) - 1, axis=1)[:, :size], axis=1)
        best = best[tests, order[tests, best].argsort(axis=1, kind="stable")]

        content, members = content[tests, best], np.full((*best.shape, max(o.items.shape[2] for o in offers)), -1)
        for offer, start, end in zip(offers, starts, starts[1:], strict=False):
            row, place = np.nonzero(((best >= start) & (best < end) & np.isfinite(content))[offer.rows])
            test = offer.rows[row]
            members[test, place, : offer.items.shape[2]] = offer.items[row, best[test, place] - start]
        return content, members

    def _offers(self, candidates: Candidates, room: int, size: int) -> list[_Offer]:
        """Value the items that stand alone, and the passages that could be among a test's best `size` choices."""
        goals, counts, alone = candidates.goals, candidates.counts, self._alone
        earned, full = earnings(goals, counts, candidates.given), counts >= goals.upper
        by_profile, profile = np.rint((goals.continuing @ earned.T).T), goals.profile[alone]
        content = np.where(candidates.usable[:, alone], by_profile[:, profile], -np.inf)
        over = (candidates.totals(full) > 0)[:, profile]
        items = np.broadcast_to(alone[:, None], (*content.shape, 1))
        offers = [_Offer(np.arange(len(counts)), content, over, self._location[alone], items)]
        if not self._groups:
            return offers

        rivals = np.where(over, -np.inf, content) if self._settings.strict_maximums else content
        to_beat = np.partition(rivals, -size, axis=1)[:, -size] if len(alone) >= size else -np.inf
        own_earned, own_over = (goals.of_passages @ earned.T).T, (goals.of_passages @ full.T).T > 0
        tables = earnings(goals, self._possible_counts, candidates.given), self._possible_counts >= goals.upper
        for group in self._groups:
            own = own_earned[:, group.passages]
            rows = np.flatnonzero(_highest_content(group, by_profile) + own.max(axis=1) + 1 >= to_beat)
            if rows.size:
                trial = group.try_out(
                    counts[rows], candidates.usable[rows], candidates.information[rows], *tables, room
                )
                over = trial.over | own_over[rows[:, None], group.passages]
                offers.append(_Offer(rows, np.rint(trial.earned + own[rows]), over, trial.location, trial.items))
        return offers


def _highest_content(group: PassageGroup, by_profile: Floats) -> Floats:
    """Bound what the items of any passage of a group can earn. No item earns more after others have been given."""
    best = by_profile[:, group.profiles].max(axis=1)
    return np.maximum(best, best / group.most.max())
