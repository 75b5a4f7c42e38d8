"""What all of a study's simulees share: a library of good forms by ability, with the dual prices that go with them."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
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
_LEAST_MOVE = 2  # the points of the library over which a form's loss is measured
ITEMS = (3, 16)
PASSAGES = (1.4, 3)


_LIBRARY_SHORTFALL = 0.02
_SHORTFALL = 0.04  # the share of a test's value by which a form may fall short of its search's bound
_TIGHT = 0.015  # the share that the library must gain from a second, broader search for every search to have one


class Effort(NamedTuple):
    """The limits on a search: its shortlist's `breadth`, as a multiple of the usual one, and its most `pivots` after
    the first linear programme.
    """

    breadth: float
    pivots: int


_QUICK, _LONG, _BROAD = Effort(1, 60), Effort(1, 500), Effort(2, 500)


class Found(NamedTuple):
    """The outcome of some searches: the best `forms` known, whether each is `good` enough beside its search's bound,
    and whether the search was `exhaustive`, so that there is no better form at all.
    """

    forms: Ints
    good: Bools
    exhaustive: Bools
    prices: Singles


class ShadowPlan:
    """A blueprint's `layout` and its library. It is read-only.

    For each of the `typical` thetas, `forms` lists the items of a good valid form, `unit` is their mean value, and
    `prices` are the rows' dual prices. No form has an item that is `held`. `shortest` is the fewest items in a valid
    form.
    """

    def __init__(
        self, compiled: CompiledBlueprint, typical: TypicalValues, held: Bools | None, progress: Progress
    ) -> None:
        self.layout = layout = Layout(compiled, always_given(compiled, progress))
        self.typical, self.held, count = typical, held, len(typical.thetas)
        first = _shortest_form(compiled.without(held), progress)
        self.shortest = len(first)
        self.forms = np.full((count, compiled.longest), NONE)
        self.forms[:, : len(first)] = first

        usable = compiled.allowed[: layout.items] if held is None else compiled.allowed[: layout.items] & ~held
        value = np.full((count, layout.items + 1), CLOSED, np.float32)
        np.copyto(value[:, :-1], typical.values, where=usable)
        lower, upper = np.tile(layout.lower, (count, 1)), np.tile(layout.upper, (count, 1))
        lower[:, 0] = upper[:, 0] = self.shortest
        forms_priced = max(min(_FORMS_PRICED, usable.sum() / (2 * self.shortest)), 1)
        best = -np.sort(-value, axis=1)[:, : int(forms_priced * self.shortest)]
        self.prices = np.zeros(lower.shape, np.float32)
        self.prices[:, 0], self.unit = best[:, -1], best[:, : self.shortest].mean(axis=1)
        nowhere = np.full(count, NONE), np.zeros(count, np.intp)
        problems = Problems(value, self.forms, lower, upper, self.prices, *nowhere, self.unit)
        passages = min(layout.passages, _MOST_PRICED)
        for _ in range(2 if passages else 1):  # a passage's core depends on the prices
            for part in self._chunks(count, passages, layout.items):
                shortlist = Shortlist(layout, problems.only(part), passages, layout.items)
                self.prices[part] = shortlist.prices_of_many(forms_priced, progress)

        self._passages_per_item = max(self._passages_in(first) / self.shortest, 0.2)
        self._improve_library(problems, _QUICK, progress)
        quick = self._improve_library(problems, _QUICK, progress)
        tight = np.mean(self._improve_library(problems, _BROAD, progress) / quick) > 1 + _TIGHT
        self.efforts = (_LONG, _BROAD) if tight else (_QUICK,)
        if tight:
            self._improve_library(problems, _LONG, progress)
        totals = typical.values[:, self.forms[:, : self.shortest]].sum(axis=2)  # by theta and form
        self.unit = totals.max(axis=1) / self.shortest
        self._distance = _distances(1 - totals / totals.max(axis=1, keepdims=True))

    def nearest(self, theta: Floats) -> Ints:
        """Give the point of the library that is nearest to each theta."""
        thetas = self.typical.thetas
        return np.searchsorted((thetas[1:] + thetas[:-1]) / 2, theta)

    def position(self, theta: Floats) -> Floats:
        """Place thetas on a scale where the square of a distance is about the share of its value that the best form at
        one end loses at the other.
        """
        return np.interp(theta, self.typical.thetas, self._distance)

    def search(
        self,
        problems: Problems,
        left: int,
        effort: Effort,
        progress: Progress,
        *,
        shortfall: float | None = None,
    ) -> Found:
        """Search for better forms than the problems' own, which usually have `left` items still to give.

        `breadth` multiplies the size of the shortlists. A form must be better by a part of `margin`, and any form is
        better than one with no item left.
        """
        layout, forms = self.layout, problems.forms.copy()
        items = int(effort.breadth * (ITEMS[0] * left + ITEMS[1]))
        passages = int(effort.breadth * (PASSAGES[0] * self._passages_per_item * left + PASSAGES[1]))
        passages += int(layout.forced[layout.items :].sum())
        own = np.take_along_axis(problems.value, forms, axis=1).sum(axis=1, where=forms != NONE, dtype=float)
        own[(forms == NONE).all(axis=1)] = -np.inf
        good, exhaustive = np.empty((2, len(own)), bool)
        prices = np.empty_like(problems.prices)
        for part in self._chunks(len(forms), passages, items):
            some = problems.only(part)
            shortlist = Shortlist(layout, some, passages, items)
            search = BranchAndBound(layout, some, shortlist, own[part])
            good[part] = search.run(effort.pivots, (shortfall or _SHORTFALL) * self.shortest, progress)
            forms[part][search.found], exhaustive[part] = search.forms[search.found], search.finished & shortlist.whole
            prices[part] = search.prices
        return Found(forms, good, exhaustive, prices)

    def _improve_library(self, problems: Problems, effort: Effort, progress: Progress) -> Floats:
        """Search once at each theta, let each take the best form that any has found, and return those forms' values."""
        problems = problems._replace(forms=self.forms)
        forms = self.search(problems, self.shortest, effort, progress, shortfall=_LIBRARY_SHORTFALL).forms
        totals = self.typical.values[:, forms[:, : self.shortest]].sum(axis=2)
        self.forms = forms[totals.argmax(axis=1)]
        self._passages_per_item = float(np.mean([self._passages_in(form) for form in self.forms])) / self.shortest
        return totals.max(axis=1)

    def _passages_in(self, form: Ints) -> int:
        return len(set(self.layout.passage_of[form].tolist()) - {NONE})

    def _chunks(self, count: int, passages: int, items: int) -> list[slice]:
        """Split problems evenly into parts whose tableaus fit in memory."""
        rows = len(self.layout.lower) + min(passages, self.layout.passages)
        parts = min(-(-count * rows * (rows + min(items, self.layout.items)) // _CHUNK_CELLS), count)
        return [slice(count * k // parts, count * (k + 1) // parts) for k in range(parts)]


def _shortest_form(compiled: CompiledBlueprint, progress: Progress) -> Ints:
    """List the items of a valid form that is as short as any."""
    rows, items = compiled.rows, len(compiled.items)
    cost = (np.arange(compiled.columns) < items) * float(compiled.shortest < compiled.longest)
    form = pooled_form(rows, progress, -cost)
    assert form is not None  # the blueprint was checked, without the held items
    return np.flatnonzero(form[:items])


def _distances(loss: Floats) -> Floats:
    """Give each point's distance from the first, from the share that each point's form loses at every other point."""
    points, reach = np.arange(len(loss)), _LEAST_MOVE
    below, above = np.maximum(points - reach, 0), np.minimum(points + reach, len(loss) - 1)
    rate = np.sqrt((loss[below, points] + loss[above, points]) / 2) / reach
    return np.append(0, np.cumsum((rate[1:] + rate[:-1]) / 2))
