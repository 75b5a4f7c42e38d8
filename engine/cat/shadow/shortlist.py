"""Cutting a simulee's integer programme down to the few passages and items that are likely to be in its best form.

A row's dual price is what one more unit of its total costs the rest of the form. An item's reduced value is its value
less the prices of the rows that it counts towards. Prices change little from one search to the next, so the items that
have the highest reduced values at the last prices include nearly all of the next best form. The cost of a search then
hardly depends on the size of the bank.

A passage's variable brings its core with it, which is the set of its items that is best at those prices. The variable
of a core item means dropping it, and that of any other item means adding it. One pivot can then exchange a whole
passage, and a fraction of a passage earns only that fraction of its items.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.cat.shadow.layout import NONE, Layout
from engine.cat.shadow.simplex import DualSimplex, Singles, highest
from engine.progress import Progress

CLOSED = -1e9  # the value of an item that cannot be given
_FULL = np.float32(1e7)  # the price of a row that has no room left
_UNUSABLE = -_FULL / 2
_FIRST = np.float32(1e5)  # added to put a passage or an item at the head of the shortlist
_PRICE_STEPS = 2048  # see `Layout.coarse`
_MARGIN = 0.05  # how far a passage's price is set from a tie, as a share of a good item's value
_MOST_PIVOTS = 5000


class Problems(NamedTuple):
    """What is left to choose of n simulees' forms.

    `value`, shaped (n, items + 1), is each item's value, or CLOSED. `forms` lists the items that each simulee's present
    form has left. `lower` and `upper` limit the rows' totals over what is left, and `prices` are a guess at the rows'
    dual prices. `passage` is the one in progress, or NONE, and has had `begun` items. `unit` is a good item's value.
    """

    value: Singles
    forms: Ints
    lower: Floats
    upper: Floats
    prices: Singles
    passage: Ints
    begun: Ints
    unit: Singles

    def only(self, which: slice) -> "Problems":
        """Give some of the problems."""
        return Problems._make(array[which] for array in self)


class _Passages(NamedTuple):
    """The passages of n shortlists.

    `chosen` lists them. `present` marks those of the present form, and `fixed` those that every form must have. `price`
    is that of the limit on each one's size. `core`, shaped (n, items + 1), marks their cores. Where there are `more`,
    a usable passage was left off.
    """

    chosen: Ints
    present: Bools
    fixed: Bools
    price: Singles
    core: Bools
    more: Bools


class Shortlist:
    """For each of the `problems`, a linear programme over at most `passages` passages and `items` items.

    The variables are the passages and then the items. `columns`, shaped (n, variables), lists them, and `value`,
    `lower` and `upper` are their values and bounds. Where `whole` is true, nothing that a form could use was left off.
    The programme has the layout's rows, and then one for the size of each passage.

    The rest is there only if there are passages. `slot`, shaped (n, items), is the variable of each item's passage, or
    `passages` for none, and `core` marks the items that come with it. By passage, `fewest` and `most` limit the items
    still to come, and `present` marks those of the present form.
    """

    def __init__(self, layout: Layout, problems: Problems, passages: int, items: int) -> None:
        self.passages = passages = min(passages, layout.passages)
        each, rows = np.arange(len(problems.unit))[:, None], len(layout.lower)
        prices = np.round(problems.prices * _PRICE_STEPS) / _PRICE_STEPS
        costs = np.where(layout.rows.counting & (problems.upper < 0.5), _FULL, prices) @ layout.coarse
        reduced = problems.value.copy()
        reduced[:, :-1] -= costs[:, : layout.items]
        reduced[:, np.flatnonzero(layout.forced[: layout.items])] += _FIRST / 10  # which puts them in their cores
        listed = _best_passages(layout, problems, reduced, costs[:, layout.items :], passages) if passages else None
        # With the present form's items, the programme has a solution.
        reduced[each, problems.forms] += np.where(layout.forced[problems.forms], 4 * _FIRST, 2 * _FIRST)
        item, more = _best(reduced, min(items, layout.items))
        self.columns, self.whole = item, ~more
        self.value = np.where(item != NONE, problems.value[each, item], 0)
        self.lower, self.upper = layout.forced[item], item != NONE

        self._matrix = np.zeros((len(each), rows + passages, passages + item.shape[1]), layout.matrix.dtype)
        self._low, self._high, self._guess = np.zeros((3, len(each), rows + passages), layout.matrix.dtype)
        self._low[:, :rows], self._high[:, :rows], self._guess[:, :rows] = problems.lower, problems.upper, prices
        weights = layout.matrix[item]
        if listed:
            self._add_passages(layout, problems, listed, weights)
        self._matrix[:, :rows, passages:] = weights.transpose(0, 2, 1)

    def _add_passages(self, layout: Layout, problems: Problems, listed: _Passages, weights: Singles) -> None:
        """Add the passages' variables and rows, and reverse the variables of core items, along with their `weights`."""
        passages, rows, item, chosen = self.passages, len(layout.lower), self.columns, listed.chosen
        each = np.arange(len(item))[:, None]
        slot_of = np.full((len(item), layout.passages + 1), passages)
        slot_of[each, chosen], slot_of[:, NONE] = np.arange(passages), passages
        self.slot, self.core = slot_of[each, layout.passage_of[item]], listed.core[each, item]
        self.present = listed.present
        inside = (self.slot[:, None] == np.arange(passages)[:, None]).astype(np.float32)
        cores, sign = inside * self.core[:, None], 1 - np.float32(2) * self.core
        begun = np.where(chosen == problems.passage[:, None], problems.begun[:, None], 0)
        column = np.where(begun > 0, NONE, layout.passage_column[chosen])  # the one in progress is already counted
        self._matrix[:, :rows, :passages] = (cores @ weights + layout.matrix[column]).transpose(0, 2, 1)
        np.multiply(inside, sign[:, None], out=self._matrix[:, rows:, passages:])
        weights *= sign[:, :, None]

        self.fewest, self.most = layout.fewest[chosen] - begun, layout.most[chosen] - begun
        size = np.einsum("npi->np", cores)
        usable = listed.fixed | ((chosen != NONE) & (size >= self.fewest))  # the shortlist may have cut a core short
        self._low[:, rows:], self._high[:, rows:] = (self.fewest - size) * usable, self.most - size
        self._guess[:, rows:] = listed.price
        self.columns, self.whole = np.hstack([column, item]), self.whole & ~listed.more
        self.value = np.hstack([(cores @ self.value[:, :, None])[:, :, 0], self.value * sign])
        self.upper = np.hstack([usable, self.upper & ~(self.core & self.lower)])
        self.lower = np.hstack([listed.fixed, self.lower & ~self.core])

    def simplex(self, value: Singles, lower: Bools, upper: Bools) -> DualSimplex:
        """Set up the linear programmes, with these values and bounds on their variables."""
        return DualSimplex(self._matrix, (self._low, self._high), self._guess, value, lower, upper)

    def prices_of_many(self, forms: float, progress: Progress) -> Singles:
        """Compute the dual prices at which the shortlist would supply this many `forms` with no item in two of them.

        A row that cannot be met so often is missed at a cost of 1, which is therefore the most that its price can be.
        """
        matrix, low, high, guess = self._matrix, self._low, self._high, self._guess
        count, rows = len(guess), guess.shape[1] - self.passages
        times = np.where(np.arange(guess.shape[1]) < rows, np.float32(forms), np.float32(1))
        reach = forms * (np.maximum(np.abs(low), np.abs(high)).max() + 1)
        misses = np.hstack([sign * np.eye(len(times), rows, dtype=np.float32) for sign in (1, -1)])
        more = ((0, 0), (0, 2 * rows))
        simplex = DualSimplex(
            np.concatenate([matrix, np.broadcast_to(misses, (count, *misses.shape))], axis=2),
            (low * times, high * times),
            guess,
            np.pad(self.value, more, constant_values=-1),
            np.pad(self.lower, more),
            np.pad(self.upper.astype(np.float32), more, constant_values=reach),
        )
        live = np.arange(count)
        for _ in range(_MOST_PIVOTS):
            progress.check()
            if not (live := live[~simplex.pivot(live) & (simplex.bound[live] > -np.inf)]).size:
                break
        return simplex.prices(np.arange(count))[:, :rows]


def _best_passages(layout: Layout, problems: Problems, reduced: Singles, costs: Singles, count: int) -> _Passages:
    """List the `count` passages whose cores have the highest reduced values, after the passages' own `costs`.

    In `reduced`, this puts those cores first and closes the items of all other passages.
    """
    each = np.arange(len(reduced))[:, None]
    current = np.arange(layout.passages + 1) == problems.passage[:, None]
    begun = current * problems.begun[:, None]
    ordered = -np.sort(-reduced.take(layout.members, axis=1), axis=2)
    size = np.einsum("npi->np", (ordered > 0).view(np.uint8), dtype=np.int32)
    size = size.clip(layout.fewest - begun, layout.most - begun)
    score = np.einsum("npi,npi->np", ordered, np.arange(ordered.shape[2]) < size[:, :, None]) - costs
    present = np.zeros(score.shape, bool)
    present[each, layout.passage_of[problems.forms]] = True
    fixed = current | (present & layout.forced[layout.items :])
    score += _FIRST * present
    score[size == 0], score[fixed] = CLOSED, _FULL
    score[:, NONE], fixed[:, NONE] = CLOSED, False
    chosen, more = _best(score, count)

    members, size = layout.members[chosen], size[each, chosen][:, :, None]
    own = reduced[each[:, :, None], members]
    order = np.argsort(-own, axis=2, kind="stable")
    own, members = np.take_along_axis(own, order, axis=2), np.take_along_axis(members, order, axis=2)
    in_core = np.arange(members.shape[2]) < size
    # A limit on a passage's size has a price if the core would otherwise take the following item, or lose its last.
    last, following = own.min(axis=2, where=in_core, initial=-CLOSED), own.max(axis=2, where=~in_core, initial=CLOSED)
    margin = np.minimum((last - following) / 2, _MARGIN * problems.unit[:, None])
    price = np.where(following > 0, following + margin, np.where(last < 0, last - margin, 0))
    core = np.zeros(reduced.shape, bool)
    core[each[:, :, None], members] = in_core & (members != NONE)
    reduced[:, np.flatnonzero(layout.passage_of != NONE)] = CLOSED
    reduced[each[:, :, None], members] = own - price[:, :, None] + _FIRST * in_core
    return _Passages(chosen, present[each, chosen], fixed[each, chosen], price, core, more)


def _best(score: Singles, count: int) -> tuple[Ints, Bools]:
    """List each row's `count` usable columns of highest score, padded with NONE, and say whether it has more.

    `score` has over `count` columns, and is overwritten.
    """
    columns, best = highest(score, count + 1)
    usable = best > _UNUSABLE
    return np.where(usable, columns, NONE)[:, :-1], usable[:, -1]
