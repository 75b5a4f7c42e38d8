"""What all of a study's simulees share: a library of good forms by ability, with the dual prices that go with them."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints, chunks_of
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.forced import always_given
from engine.assembly.solver import pooled_form
from engine.cat.shadow.branch_and_bound import BranchAndBound
from engine.cat.shadow.layout import NONE, Layout
from engine.cat.shadow.shortlist import CLOSED, Problems, Shortlist
from engine.cat.shadow.simplex import Singles
from engine.cat.shadow.values import TypicalValues
from engine.progress import Progress

_CHUNK_CELLS = 6_000_000  # of the tableaus that are held at once
# The prices are those of this many forms with no item in common. Those of one form would shortlist no second choice for
# a rule that few items meet, and a simulee needs one when the first is ineligible.
_FORMS_PRICED = 2.5
_MOST_PRICED = 150  # passages
# A shortlist's usual size: this many times what a form has still to give, and then this many more.
_ITEMS, _PASSAGES = (3, 16), (1.6, 3)
_DIVE = 6  # the passages that an effort's pivots are meant for; a form with more takes longer to fix one by one
_UNFAITHFUL = 4  # how much broader a shortlist is where the library's prices are for other values than its own
_SHORTFALL = 0.025  # the share of a test's value by which a form may fall short of its search's bound
_TIGHT = 0.03  # the share that the library must gain from a long and broad search for every search to have one
_LOSS_REACH = 2  # a form's loss is measured this many points of the library away


class Effort(NamedTuple):
    """How hard to search. `breadth` multiplies the usual size of a shortlist, and `pivots` are `BranchAndBound`'s."""

    breadth: float
    pivots: int


_QUICK, _LONG, _BROAD = Effort(1, 25), Effort(1, 90), Effort(2, 90)


class Found(NamedTuple):
    """The outcome of some searches.

    `forms` are the best that are known, and `short` is how far each may be from the best, where 1 is good enough. After
    a search that was `exhaustive`, there is no better form at all. `prices` are the dual prices of each search's first
    linear programme.
    """

    forms: Ints
    short: Floats
    exhaustive: Bools
    prices: Singles


class ShadowPlan:
    """A blueprint's `layout` and its library. It is read-only.

    At each of the `typical` thetas, `forms` lists the items of a good valid form, `unit` is their mean value, and
    `prices` are the rows' dual prices. No form has an item that is `held`, and each has the `shortest` length of any
    valid form. To improve a form takes a search for each of the `efforts`, of which a tight blueprint needs more.
    """

    def __init__(
        self, compiled: CompiledBlueprint, typical: TypicalValues, held: Bools | None, progress: Progress
    ) -> None:
        self.layout, self._typical, self.held = Layout(compiled, always_given(compiled, progress)), typical, held
        first = _shortest_form(compiled.without(held), progress)
        self.shortest = len(first)
        self.forms = np.full((len(typical.thetas), compiled.longest), NONE)
        self.forms[:, : len(first)] = first
        self._passages_per_item = self._passages_in(first) / self.shortest
        problems = self._priced_problems(progress)
        self.prices = problems.prices

        self._improve_library(problems, _QUICK, progress)
        quick = self._improve_library(problems, _QUICK, progress)
        self.efforts: tuple[Effort, ...] = (_QUICK,)
        if self._improve_library(problems, _BROAD, progress) > (1 + _TIGHT) * quick:
            self.efforts = (_LONG, _BROAD)
            self._improve_library(problems, _LONG, progress)
        totals = self._totals(self.forms)
        self.unit = totals.max(axis=1) / self.shortest
        self._distance = _distances(1 - totals / totals.max(axis=1, keepdims=True))

    def nearest(self, theta: Floats) -> Ints:
        """Give the point of the library that is nearest to each theta."""
        thetas = self._typical.thetas
        return np.searchsorted((thetas[1:] + thetas[:-1]) / 2, theta)

    def position(self, theta: Floats) -> Floats:
        """Place thetas on a scale that says how much a move matters.

        The best form at one theta loses, at another, about the square of their distance as a share of its value.
        """
        return np.interp(theta, self._typical.thetas, self._distance)

    def search(self, problems: Problems, left: int, effort: Effort, progress: Progress) -> Found:
        """Search for better forms than the problems' own, which usually have `left` items still to give.

        Any form is better than one that has no item left.
        """
        layout, forms, prices = self.layout, problems.forms.copy(), problems.prices.copy()
        breadth = effort.breadth * (1 if self._typical.faithful else _UNFAITHFUL)
        items = int(breadth * (_ITEMS[0] * left + _ITEMS[1]) + layout.forced[: layout.items].sum())
        passages = int(breadth * (_PASSAGES[0] * self._passages_per_item * left + _PASSAGES[1]))
        passages += int(layout.forced[layout.items :].sum())
        pivots = int(effort.pivots * max(self._passages_per_item * left / _DIVE, 1))
        own = np.take_along_axis(problems.value, forms, axis=1).sum(axis=1, where=forms != NONE, dtype=float)
        own[(forms == NONE).all(axis=1)] = -np.inf
        short, exhaustive = np.empty(len(own)), np.empty(len(own), bool)
        for part in self._chunks(len(forms), passages, items):
            some = problems.only(part)
            shortlist = Shortlist(layout, some, passages, items)
            search = BranchAndBound(layout, some, shortlist, own[part])
            short[part] = search.run(pivots, _SHORTFALL * self.shortest, progress)
            forms[part][search.found] = search.forms[search.found]
            exhaustive[part], prices[part] = search.finished & shortlist.whole, search.prices
        return Found(forms, short, exhaustive, prices)

    def _priced_problems(self, progress: Progress) -> Problems:
        """State the problem of the best whole form at each typical theta, and work out its prices."""
        layout, count = self.layout, len(self.forms)
        usable = layout.compiled.allowed[: layout.items] & (True if self.held is None else ~self.held)
        value = np.full((count, layout.items + 1), CLOSED, np.float32)
        np.copyto(value[:, :-1], self._typical.values, where=usable)
        lower, upper = np.tile(layout.lower, (count, 1)), np.tile(layout.upper, (count, 1))
        lower[:, 0] = upper[:, 0] = self.shortest
        forms = max(min(_FORMS_PRICED, usable.sum() / (2 * self.shortest)), 1)  # a small bank cannot supply so many
        best = -np.sort(-value, axis=1)[:, : int(forms * self.shortest)]
        prices = np.zeros(lower.shape, np.float32)
        prices[:, 0] = best[:, -1]  # as if the length were the only limit
        unit, passage, begun = best[:, : self.shortest].mean(axis=1), np.full(count, NONE), np.zeros(count, np.intp)
        problems = Problems(value, self.forms, lower, upper, prices, passage, begun, unit)
        passages = min(layout.passages, _MOST_PRICED)
        for _ in range(2 if passages else 1):  # a passage's core depends on the prices
            for part in self._chunks(count, passages, layout.items):
                shortlist = Shortlist(layout, problems.only(part), passages, layout.items)
                prices[part] = shortlist.prices_of_many(forms, progress)
        return problems

    def _improve_library(self, problems: Problems, effort: Effort, progress: Progress) -> float:
        """Search once at each theta, let each take the best form that any has found, and return their total value."""
        forms = self.search(problems._replace(forms=self.forms), self.shortest, effort, progress).forms
        totals = self._totals(forms)
        self.forms = forms[totals.argmax(axis=1)]
        self._passages_per_item = float(np.mean([self._passages_in(form) for form in self.forms])) / self.shortest
        return float(totals.max(axis=1).sum())

    def _totals(self, forms: Ints) -> Singles:
        """Add up some shortest forms' values at each typical theta, shaped (thetas, forms)."""
        return self._typical.values[:, forms[:, : self.shortest]].sum(axis=2)

    def _passages_in(self, form: Ints) -> int:
        return len(set(self.layout.passage_of[form].tolist()) - {NONE})

    def _chunks(self, count: int, passages: int, items: int) -> list[slice]:
        """Split problems evenly into parts whose shortlists and tableaus fit in memory."""
        layout = self.layout
        rows = len(layout.lower) + min(passages, layout.passages)
        cells = max(rows * (rows + min(items, layout.items)), layout.members.size)
        return chunks_of(count, cells, _CHUNK_CELLS)


def _shortest_form(compiled: CompiledBlueprint, progress: Progress) -> Ints:
    """List the items of a valid form that is as short as any."""
    rows, items = compiled.rows, len(compiled.items)
    cost = (np.arange(compiled.columns) < items).astype(float) * (compiled.shortest < compiled.longest)
    form = pooled_form(rows, progress, -cost)
    assert form is not None  # the blueprint was checked, without the held items
    return np.flatnonzero(form[:items])


def _distances(loss: Floats) -> Floats:
    """Give each point's distance from the first, from the share that each point's form loses at every other point."""
    points, reach = np.arange(len(loss)), _LOSS_REACH
    below, above = np.maximum(points - reach, 0), np.minimum(points + reach, len(loss) - 1)
    rate = np.sqrt((loss[below, points] + loss[above, points]) / 2) / reach
    return np.concatenate([[0.0], np.cumsum((rate[1:] + rate[:-1]) / 2)])
