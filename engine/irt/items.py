"""A set of valid items as arrays, with their response curves. Theta is always in the bank's metric."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints
from engine.irt.bank import Item
from engine.irt.models import FAMILIES, Curves, PartialCredit

# Curves are computed a few items at a time, so that the temporaries stay in the processor's cache.
_BLOCK_CELLS = 12_000
_CHUNK_PEOPLE = 20_000


class _Group(NamedTuple):
    """Items that share a family and a number of steps."""

    family: type[Curves]
    steps: int
    members: Ints


class ItemSet:
    """Items that are ready for calculation: a whole bank or a form.

    `slope` (D times a), `guessing`, `max_score` and `weight` are shaped (items,). Scores on an item run from 0 to its
    `max_score`, and `categories` is the most scores that any item has. A raw score is the sum of the item scores, each
    times its `weight`. The weights affect raw scores alone, and never the likelihood or the information.
    """

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = tuple(items)
        self.ids = [item.id for item in items]
        locations = [item.locations for item in items]
        self.slope: Floats = np.array([item.slope for item in items], dtype=float)
        self.guessing: Floats = np.array([item.c or 0.0 for item in items], dtype=float)
        self.max_score: Ints = np.array([len(steps) for steps in locations], dtype=np.intp)
        self.weight: Ints = np.array([item.weight or 1 for item in items], dtype=np.intp)
        self.categories = int(self.max_score.max()) + 1
        # Shaped (steps, items), NaN past an item's last step.
        self.steps: Floats = np.full((self.categories - 1, len(items)), np.nan)
        self.steps.T[np.arange(self.categories - 1) < self.max_score[:, None]] = [s for row in locations for s in row]

        members: dict[tuple[type[Curves], int], list[int]] = {}
        for index, (item, steps) in enumerate(zip(items, locations, strict=True)):
            members.setdefault((FAMILIES[item.model], len(steps)), []).append(index)
        self._groups = [_Group(*key, np.array(indices, dtype=np.intp)) for key, indices in members.items()]
        self._group_of = np.empty(len(items), dtype=np.int16)
        for number, group in enumerate(self._groups):
            self._group_of[group.members] = number

    def __len__(self) -> int:
        return len(self.items)

    def subset(self, indices: Ints) -> "ItemSet":
        """Make a set of the items at these positions, in that order."""
        return ItemSet([self.items[index] for index in indices])

    @property
    def weighted(self) -> bool:
        """Whether any item counts more than once in the raw score."""
        return bool((self.weight != 1).any())

    @property
    def perfect_score(self) -> int:
        """The highest raw score."""
        return int(self.weight @ self.max_score)

    @property
    def chance_score(self) -> float:
        """The test characteristic curve's lower asymptote."""
        return float((self.weight * self.guessing).sum())

    @cached_property
    def possible_scores(self) -> Ints:
        """The raw scores that a student can get, in order. Weights can leave gaps between 0 and the perfect score."""
        if not self.weighted:
            return np.arange(self.perfect_score + 1)
        reached = 1  # bit k is set where a total of k can be reached
        for weight, top in zip(self.weight.tolist(), self.max_score.tolist(), strict=True):
            for _ in range(top):
                reached |= reached << weight
        return np.flatnonzero([digit == "1" for digit in reversed(f"{reached:b}")])

    def raw_scores(self, responses: ArrayLike) -> Floats:
        """Compute each person's raw score from item scores shaped (people, items). An unanswered item (-1) earns 0."""
        scores = np.asarray(responses)
        parts = np.array_split(scores, len(scores) // _CHUNK_PEOPLE + 1)  # a large matrix is not copied whole
        return np.concatenate([np.einsum("pi,i->p", np.maximum(part, 0), self.weight) for part in parts], dtype=float)

    @cached_property
    def location(self) -> Floats:
        """Each item's difficulty or, for a polytomous item, the mean of its steps."""
        return np.nanmean(self.steps, axis=0)

    @cached_property
    def steepness(self) -> Floats:
        """For each item, the slope of a 2PL item whose curves bend as sharply. Grids are spaced by it.

        A partial credit item whose steps are close or reversed passes several score points at once, and so is steeper
        than its slope says. It is matched by its peak information, which for a 2PL item is slope^2 / 4.
        """
        steepness = self.slope.copy()
        for group in self._groups:
            if group.family is PartialCredit:
                steps = self.steps[: group.steps, group.members]
                sums = np.concatenate([np.zeros_like(steps[:1]), steps.cumsum(axis=0)])
                low, high = np.triu_indices(group.steps + 1, 1)
                crossings = (sums[high] - sums[low]).T / (high - low)  # where two categories are equally likely
                peak = self._curves(group, group.members, crossings).information.max(axis=1)
                steepness[group.members] *= 2 * np.sqrt(peak)
        return steepness

    def probability(self, theta: ArrayLike) -> Floats:
        """Compute the probability of each score, shaped (items, categories, points).

        It is 0 past an item's top score.
        """
        return self._by_category(theta, lambda curves, _: curves.probability)

    def score(self, theta: ArrayLike) -> Floats:
        """Compute the score function: the derivative of each log-probability, shaped (items, categories, points)."""
        return self._by_category(theta, lambda curves, slope: curves.score * slope)

    def information(self, theta: ArrayLike) -> Floats:
        """Compute each item's Fisher information, shaped (items, points)."""
        return self._by_item(theta, _information)

    def warm(self, theta: ArrayLike) -> Floats:
        """Compute each item's term J in Warm's (1989) weighted likelihood equation, shaped (items, points)."""
        return self._by_item(theta, lambda curves, slope: curves.warm * slope**3)

    def expected_score(self, theta: ArrayLike) -> Floats:
        """Compute each item's expected score, before any weight, shaped (items, points)."""
        return self._by_item(theta, _expected_score)

    def test_information(self, theta: ArrayLike) -> Floats:
        """Compute the sum of the items' Fisher information, shaped (points,)."""
        return self._total(theta, _information)

    def true_score(self, theta: ArrayLike) -> Floats:
        """Compute the test characteristic curve, which is the expected raw score, shaped (points,)."""
        return self._total(theta, _expected_score, self.weight if self.weighted else None)

    def theta_at(self, true_score: ArrayLike) -> Floats:
        """Find the theta that has each expected raw score.

        It is -inf at or below chance, and +inf at a perfect score.
        """
        target = np.atleast_1d(np.asarray(true_score, dtype=float))
        theta = np.where(target <= self.chance_score, -np.inf, np.inf)
        inside = (target > self.chance_score) & (target < self.perfect_score)
        theta[inside] = self._invert(target[inside])
        return theta

    @cached_property
    def _characteristic(self) -> tuple[Floats, Floats]:
        """Ascending thetas, closest together where the characteristic curve rises, and the curve's values there."""
        reach = 40 / self.slope  # an item is flat to double precision this far from its steps
        middle, unit = np.median(self.location), 1 / np.median(self.slope)
        ends = np.array([np.nanmin(self.steps - reach), np.nanmax(self.steps + reach)])
        low, high = np.arcsinh((ends - middle) / unit)
        theta = middle + unit * np.sinh(np.linspace(low, high, 129))
        return theta, np.maximum.accumulate(self.true_score(theta))

    def _invert(self, target: Floats) -> Floats:
        """Invert the characteristic curve by the secant method, with bisection wherever a step would leave the bracket.

        SciPy's `find_root` gives the same thetas, but is several times slower and is slow to import.
        """
        points, scores = self._characteristic
        above = np.searchsorted(scores, target).clip(1, len(points) - 1)
        low, high = points[above - 1], points[above]
        before, missed_before, theta, missed = low, scores[above - 1] - target, high, scores[above] - target
        for _ in range(60):
            going = np.abs(missed) > 1e-14 * self.perfect_score
            if not going.any():
                break
            with np.errstate(all="ignore"):
                guess = theta - missed * (theta - before) / (missed - missed_before)
            guess = np.where((guess >= low) & (guess <= high), guess, (low + high) / 2)
            before, missed_before, theta = theta, missed, np.where(going, guess, theta)
            missed = self.true_score(theta) - target
            low, high = np.where(missed < 0, theta, low), np.where(missed < 0, high, theta)
        return theta

    def own_probability(self, item: Ints, theta: Floats) -> Floats:
        """Compute the probability of each score for people who have one item and one theta each.

        Returns shape (categories, people).
        """
        if len(self._groups) == 1:
            return self._curves(self._groups[0], item, theta[:, None]).probability[:, :, 0]
        probability = np.zeros((self.categories, len(item)))
        group_of = self._group_of[item]
        for number, group in enumerate(self._groups):
            who = np.flatnonzero(group_of == number)
            values = self._curves(group, item[who], theta[who][:, None]).probability
            for category, value in zip(probability, values[:, :, 0], strict=False):
                category[who] = value
        return probability

    def _curves(self, group: _Group, members: Ints, theta: Floats) -> Curves:
        steps = self.steps[: group.steps].take(members, axis=1)[:, :, None]
        return group.family(self.slope[members][:, None] * (theta - steps), self.guessing[members][:, None])

    def _blocks(self, theta: ArrayLike) -> Iterator[tuple[Ints, Curves, Floats]]:
        """Yield the items a few at a time: their positions, their curves at `theta`, and their slopes as a column."""
        points = np.atleast_1d(np.asarray(theta, dtype=float))
        for group in self._groups:
            size = max(_BLOCK_CELLS // (max(len(points), 1) * group.steps), 1)
            for start in range(0, len(group.members), size):
                members = group.members[start : start + size]
                yield members, self._curves(group, members, points), self.slope[members, None]

    def _by_category(self, theta: ArrayLike, quantity: Callable[[Curves, Floats], Floats]) -> Floats:
        table = np.zeros((len(self), self.categories, np.size(theta)))
        for members, curves, slope in self._blocks(theta):
            values = quantity(curves, slope)
            table[members, : len(values)] = values.swapaxes(0, 1)
        return table

    def _by_item(self, theta: ArrayLike, quantity: Callable[[Curves, Floats], Floats]) -> Floats:
        table = np.empty((len(self), np.size(theta)))
        for members, curves, slope in self._blocks(theta):
            table[members] = quantity(curves, slope)
        return table

    def _total(
        self, theta: ArrayLike, quantity: Callable[[Curves, Floats], Floats], weight: Ints | None = None
    ) -> Floats:
        total = np.zeros(np.size(theta))
        for members, curves, slope in self._blocks(theta):
            values = quantity(curves, slope)
            total += values.sum(axis=0) if weight is None else weight[members] @ values
        return total


def _information(curves: Curves, slope: Floats) -> Floats:
    return curves.information * slope**2


def _expected_score(curves: Curves, _slope: Floats) -> Floats:
    return np.tensordot(np.arange(len(curves.probability), dtype=float), curves.probability, axes=1)
