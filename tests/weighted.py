"""The weighted selection rules for one simulee at a time, in plain Python, from their formulas.

It shares no code with the engine's rules. The blueprint's sets come from the `Referee`, and curves from `oracle`.
"""

import math
from collections import Counter
from statistics import mean
from typing import NamedTuple

import numpy as np

from tests import oracle
from tests.blueprints import Referee


class Goal(NamedTuple):
    adds: dict  # by an item's position or a passage's id
    lower: float
    upper: float
    weight: float


class SlowSelector:
    """Chooses what comes next in one test of a fixed-length study. `sizes` has each passage's fewest and most items."""

    def __init__(self, bank, study, sizes):
        referee, length, category = Referee(bank, study.blueprint), study.stops[0].items, study.subscores
        self.settings, self.top = getattr(study, study.selection, None), getattr(study.exposure, "items", 1)
        self.items, self.passage, self.length, self.sizes = bank.usable(), referee.passage, length, sizes
        self.category = [record[category] if category else "" for record in referee.records]
        stated = [
            Goal(adds, rule.minimum or 0, math.inf if rule.maximum is None else rule.maximum, rule.weight)
            for rule, sets in referee.rules
            if rule.kind == "amount" and rule.measure in ("count", "points") and rule.weight
            for adds in sets
        ]
        self.goals = [goal._replace(upper=self._maximum(goal, stated)) for goal in stated]
        self.enemies = [set(members) for rule, sets in referee.rules if rule.kind == "enemies" for members in sets]

    def _maximum(self, goal, goals):
        if goal.upper < math.inf:
            return goal.upper
        wider = [g.upper for g in goals if all(g.adds.get(member, 0) >= adds for member, adds in goal.adds.items())]
        return min(*wider, self.length * max(goal.adds.values()))

    def next(self, test, responses, theta, draw):
        """The next item that stands alone, or the next passage's items, after the items `test`."""
        self.theta, self.given = theta, len(test)
        self.information = [oracle.information(item, theta)[0] for item in self.items]
        used = {*test, *(self.passage[k] for k in test)} - {""}
        closed = used.union(*(enemies for enemies in self.enemies if enemies & used))
        left = [k for k in range(len(self.items)) if not {k, self.passage[k]} & closed]
        supply, room = Counter(self.passage[k] for k in left), self.length - len(test)
        self.left = [k for k in left if not (p := self.passage[k]) or self.sizes[p][0] <= min(supply[p], room)]
        return self.with_passage(test, self.first(test, responses, draw))

    def with_passage(self, test, first):
        unit, passage = [first], self.passage[first]
        while passage and len(unit) < min(self.sizes[passage][1], self.length - self.given):
            if (item := self.next_of(passage, test, unit)) is None:
                break
            unit.append(item)
        return unit

    def next_of(self, passage, test, unit):
        rest = [k for k in self.left if self.passage[k] == passage and k not in unit]
        within = [k for k in rest if not self.over(test + unit, {k})]
        choices = within or (rest if len(unit) < self.sizes[passage][0] else [])
        return self.ranked(test, unit, choices, opening=False)[0][-1] if choices else None

    def first(self, test, responses, draw):
        ranked = self.ranked(test, [], self.left, opening=True)
        best = [entry[-1] for entry in ranked if entry[0] == ranked[0][0]][: self.top]
        return best[int(draw * len(best))]

    def counts(self, test, passages=None):
        members = {*test, *(self.passage[k] for k in (test if passages is None else passages))}
        return [sum(goal.adds.get(member, 0) for member in members) for goal in self.goals]

    def served(self, members, counts):
        """The goals that an item or its passage counts towards, each with its count so far."""
        return [(goal, n) for goal, n in zip(self.goals, counts, strict=True) if members & goal.adds.keys()]

    def over(self, test, members):
        return any(n >= goal.upper for goal, n in self.served(members, self.counts(test)))

    def ranked(self, test, unit, choices, opening):
        """For each choice, its class, its value and itself, with the best first."""
        counts = self.counts(test + unit, passages=test)
        served = {k: self.served({k, self.passage[k]} if opening else {k}, counts) for k in choices}
        return sorted((*key, k) for k, key in self.keys(served, counts).items())


class SlowPriority(SlowSelector):
    def keys(self, served, counts):
        first_phase = any(n < goal.lower for goal, n in zip(self.goals, counts, strict=True))
        keys = {}
        for k, goals in served.items():
            quotas = [goal.lower if first_phase and goal.lower else goal.upper for goal, _ in goals]
            left = [g.weight * (q - n) / q for (g, n), q in zip(goals, quotas, strict=True) if n < q]
            needed = sum(n < goal.lower for goal, n in goals)
            class_ = sum(n >= goal.upper for goal, n in goals), not needed, len(goals) - len(left)
            keys[k] = class_, -self.information[k] * math.prod(left) * self.length**needed
        return keys


class SlowPenalty(SlowSelector):
    def keys(self, served, counts):
        content = {k: sum(goal.weight * self.penalty(goal, n) for goal, n in goals) for k, goals in served.items()}
        content, most = _rescaled(content), max(self.information[k] for k in served)
        keys = {}
        for k, goals in served.items():
            groups = {"A" if n < goal.lower else "B" if n < goal.upper else "C" for goal, n in goals}
            colour = ("orange" if "C" in groups else "green") if "A" in groups else "red" if "C" in groups else "yellow"
            penalty = self.settings.blueprint_weight * content[k]
            penalty -= self.settings.information_weight * (self.information[k] / most) ** 2
            keys[k] = ["green", "orange", "yellow", "red"].index(colour), penalty
        return keys

    def penalty(self, goal, n):
        """In proportions of the test, as in the paper, with its k of 2."""
        prevalence, widen = sum(goal.adds.values()) / len(self.items), 0.5 if goal.lower == goal.upper else 0
        proportion = (n + prevalence * (self.length - self.given)) / self.length
        lower, upper = (goal.lower - widen) / self.length, (goal.upper + widen) / self.length
        middle = (lower + upper) / 2
        if lower <= proportion < upper:
            return proportion - middle
        edge = (lower if proportion < lower else upper) - middle
        return (proportion - middle) ** 2 / (2 * edge) + edge / 2


class SlowConsortium(SlowSelector):
    def earned(self, goals):
        total = 0
        for (_, lower, upper, weight), n in goals:
            if n >= upper:
                total += weight * (upper - n - 1)
            elif n < lower:
                total += weight * (2 - n / lower) * self.length / (self.length - self.given)
            else:
                total += weight * (1 - (n - lower) / (upper - lower))
        return total

    def keys(self, served, counts):
        return {k: (-round(self.earned(goals), 6), -self.information[k]) for k, goals in served.items()}

    def first(self, test, responses, draw):
        settings, counts = self.settings, self.counts(test)
        units = [[k] for k in self.left if not self.passage[k]]
        for passage in dict.fromkeys(self.passage[k] for k in self.left if self.passage[k]):
            units.append(self.with_passage(test, self.next_of(passage, test, [])))
        content, over = {}, set()
        for unit in map(tuple, units):
            passage, steps = self.passage[unit[0]], [(test + list(unit[:j]), {k}) for j, k in enumerate(unit)]
            total = sum(self.earned(self.served(item, self.counts(before))) for before, item in steps)
            size = min(self.sizes[passage][1], self.length - self.given) if passage else 1
            content[unit] = round(total / size + self.earned(self.served({passage}, counts)), 5)
            if self.over(test, {passage}) or any(self.over(*step) for step in steps):
                over.add(unit)
        if settings.strict_maximums and len(over) < len(content):
            content = {unit: value for unit, value in content.items() if unit not in over}

        top = self.top if test else max(self.top, settings.first_among)
        distance = {unit: abs(mean(mean(self.items[k].locations) for k in unit) - self.theta) for unit in content}
        listed = sorted(content, key=lambda unit: (-content[unit], distance[unit]))[: max(settings.shortlist, top)]
        content, items = _rescaled({unit: content[unit] for unit in listed}), [k for unit in listed for k in unit]
        overall, estimates = _rescaled({k: self.information[k] for k in items}), self.estimates(test, responses)
        own = _rescaled({k: self.own_information(k, estimates) for k in items})
        merit = {
            unit: settings.blueprint_weight * content[unit]
            + mean(settings.information_weight * overall[k] + settings.category_weight * own[k] for k in unit)
            for unit in listed
        }
        best = sorted(listed, key=lambda unit: -merit[unit])[:top]
        return best[int(draw * len(best))][0]

    def own_information(self, k, estimates):
        return oracle.information(self.items[k], estimates[self.category[k]])[0] if self.category[k] else 0.0

    def estimates(self, test, responses):
        """By category, one Newton step for each response, from the mean and the information of a prior of N(0, 1)."""
        theta, information = dict.fromkeys(self.category, 0.0), dict.fromkeys(self.category, 1.0)
        for k, response in zip(test, responses, strict=True):
            item, name = self.items[k], self.category[k]
            information[name] += oracle.information(item, theta[name])[0]
            slope = (
                oracle.derivative(item, theta[name])[response, 0] / oracle.probability(item, theta[name])[response, 0]
            )
            theta[name] = float(np.clip(theta[name] + slope / information[name], -5, 5))
        return theta


def _rescaled(values):
    low, high = min(values.values()), max(values.values())
    return {key: (value - low) / (high - low) if high - low > 1e-12 else 1.0 for key, value in values.items()}


SLOW_RULES = {"consortium": SlowConsortium, "priority": SlowPriority, "penalty": SlowPenalty}
