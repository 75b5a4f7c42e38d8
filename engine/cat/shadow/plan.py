"""What all of a study's simulees share: a library of good forms by ability, with the dual prices that go with them."""

from typing import NamedTuple

import numpy as np
import scipy

from engine.arrays import Bools, Floats, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.constraints import LinearConstraints
from engine.assembly.forced import always_given
from engine.assembly.solver import pooled_form
from engine.cat.shadow.branch_and_bound import BranchAndBound
from engine.cat.shadow.layout import NONE, Layout
from engine.cat.shadow.shortlist import CLOSED, Problems, Shortlist
from engine.cat.shadow.values import TypicalValues
from engine.progress import Progress

_CHUNK_CELLS = 6_000_000  # of the tableaus that are held at once
# The prices are those of this many forms with no item in common. Those of one form would shortlist no second choice for
# a rule that few items meet, and a simulee needs one when the first is ineligible.
_FORMS_PRICED = 3
_MOST_PRICED = 150  # passages
_LEAST_MOVE = 2  # the points of the library over which a form's loss is measured
ITEMS = (4, 16)
PASSAGES = (1.6, 3)


class Effort(NamedTuple):
    """The limits on one search: its shortlist's `breadth`, as a multiple of the usual one, its most `pivots`, and its
    most pivots once it has found a form, which is its `patience`.
    """

    breadth: int
    pivots: int
    patience: int


_LIBRARY = Effort(3, 300, 30)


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
        first = _shortest_form(compiled, held, progress)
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
                shortlist = Shortlist(layout, problems.only(part), passages, layout.items, same_passages=False)
                self.prices[part] = shortlist.prices_of_many(forms_priced, progress)

        self._passages_per_item = float(layout.passages > 0) / max(layout.fewest[:-1].min(initial=1), 1)
        self.forms = self.improved(problems, self.shortest, _LIBRARY, progress)[0]
        passages_in = [len(set(layout.passage_of[form].tolist()) - {NONE}) for form in self.forms]
        self._passages_per_item = float(np.mean(passages_in)) / self.shortest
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

    def improved(
        self,
        problems: Problems,
        left: int,
        effort: Effort,
        progress: Progress,
        *,
        same_passages: bool = False,
        any_form: bool = False,
        margin: float = 0.0,
    ) -> tuple[Ints, Bools]:
        """Search for better forms than the problems' own, which usually have `left` items still to give.

        Returns the best forms known, and whether each search ruled out every other. With `any_form`, the present forms
        do not count.
        """
        layout, forms = self.layout, problems.forms.copy()
        items = effort.breadth * (ITEMS[0] * left + ITEMS[1])
        passages = effort.breadth * (int(PASSAGES[0] * self._passages_per_item * left) + PASSAGES[1])
        passages += int(layout.forced[layout.items :].sum())
        own = np.take_along_axis(problems.value, forms, axis=1).sum(axis=1, where=forms != NONE, dtype=float)
        to_beat, settled = np.full(len(own), -np.inf) if any_form else own, np.empty(len(own), bool)
        for part in self._chunks(len(forms), passages, items):
            some = problems.only(part)
            shortlist = Shortlist(layout, some, passages, items, same_passages=same_passages)
            search = BranchAndBound(layout, some, shortlist, to_beat[part], margin)
            search.run(effort.pivots, effort.patience, progress)
            forms[part][search.found], settled[part] = search.forms[search.found], search.finished & shortlist.whole
        return forms, settled

    def _chunks(self, count: int, passages: int, items: int) -> list[slice]:
        """Split problems evenly into parts whose tableaus fit in memory."""
        rows = len(self.layout.lower) + min(passages, self.layout.passages)
        parts = min(-(-count * rows * (rows + min(items, self.layout.items)) // _CHUNK_CELLS), count)
        return [slice(count * k // parts, count * (k + 1) // parts) for k in range(parts)]


def _shortest_form(compiled: CompiledBlueprint, held: Bools | None, progress: Progress) -> Ints:
    """List the items of a valid form that is as short as any, and has none that is held."""
    rows, items = compiled.rows, len(compiled.items)
    if held is not None:
        marks = scipy.sparse.csr_array(np.pad(held, (0, compiled.columns - items))[None].astype(float))
        rows = LinearConstraints.stacked([rows, LinearConstraints.of(marks, None, 0)])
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
