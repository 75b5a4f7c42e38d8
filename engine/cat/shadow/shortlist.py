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
_FULL = 1e7  # the price of a row that has no room left
_UNUSABLE = -_FULL / 2
_FIRST = np.float32(1e5)  # added to put a passage or an item at the head of the shortlist
_PRICE_STEPS = 2048
_MARGIN = 0.05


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

    def only(self, which: Ints | Bools) -> "Problems":
        """Give some of the problems."""
        return Problems(*(array[which] for array in self))


class Shortlist:
    """For each of the `problems`, a linear programme over at most `passages` passages and `items` items.

    The variables are the passages and then the items, and `columns`, shaped (n, variables), lists them. `value`,
    `lower` and `upper` are the variables' values and bounds. `slot`, shaped (n, items), is the variable of each item's
    passage, or `passages` for none. `core` marks the items that come with their passage. Where `whole` is true, nothing
    that a form could use was left off. The programme has the layout's rows, and then one for the size of each passage.
    """

    def __init__(self, layout: Layout, problems: Problems, passages: int, items: int) -> None:
        self.passages = passages = min(passages, layout.passages)
        count, rows, items = len(problems.unit), len(layout.lower), min(items, layout.items)
        self._each = each = np.arange(count)[:, None]
        prices = np.round(problems.prices * _PRICE_STEPS) / _PRICE_STEPS
        full = layout.rows.counting & (problems.upper < 0.5)
        costs = np.where(full, np.float32(_FULL), prices) @ layout.coarse
        reduced = problems.value.copy()
        reduced[:, :-1] -= costs[:, : layout.items]
        reduced[:, np.flatnonzero(layout.forced[: layout.items])] += _FIRST / 10
        self.whole = np.ones(count, bool)

        self.columns = np.empty((count, passages + items), np.intp)
        self.lower, self.upper = np.empty((2, *self.columns.shape), bool)
        self.slot, self.core = np.full((count, items), passages), np.zeros((count, items), bool)
        matrix = np.zeros((count, rows + passages, passages + items), layout.matrix.dtype)
        low, high, guess = np.zeros((3, count, rows + passages), matrix.dtype)
        low[:, :rows], high[:, :rows], guess[:, :rows] = problems.lower, problems.upper, prices

        if passages:
            chosen, is_core = self._choose_passages(layout, problems, reduced, costs, guess[:, rows:])
        reduced[each, problems.forms] += 2 * _FIRST
        item, usable = _best(reduced, items)
        self.whole &= ~usable
        self.columns[:, passages:] = item
        self.lower[:, passages:], self.upper[:, passages:] = layout.forced[item], item != NONE
        weights, value = layout.matrix[item], np.where(item != NONE, problems.value[each, item], 0)
        self.value = value
        if passages:
            slot_of = np.full((count, layout.passages + 1), passages)
            slot_of[each, chosen], slot_of[:, NONE] = np.arange(passages), passages
            self.slot, self.core = slot_of[each, layout.passage_of[item]], is_core[each, item]
            inside = (self.slot[:, None] == np.arange(passages)[:, None]).astype(np.float32)
            cores, sign = inside * self.core[:, None], 1 - np.float32(2) * self.core
            begun = np.where(chosen == problems.passage[:, None], problems.begun[:, None], 0)
            self.columns[:, :passages] = column = np.where(begun > 0, NONE, layout.passage_column[chosen])
            matrix[:, :rows, :passages] = (cores @ weights + layout.matrix[column]).transpose(0, 2, 1)
            np.multiply(inside, sign[:, None], out=matrix[:, rows:, passages:])
            self.value = np.hstack([(cores @ value[:, :, None])[:, :, 0], value * sign])
            weights *= sign[:, :, None]
            self.fewest, self.most = layout.fewest[chosen] - begun, layout.most[chosen] - begun
            size = np.einsum("npi->np", cores)
            low[:, rows:], high[:, rows:] = self.fewest - size, self.most - size
            self.upper[:, :passages] &= low[:, rows:] <= 0
            low[:, rows:] = np.minimum(low[:, rows:], 0)
            self.upper[:, passages:] &= ~(self.core & self.lower[:, passages:])
            self.lower[:, passages:] &= ~self.core
        matrix[:, :rows, passages:] = weights.transpose(0, 2, 1)
        self._programme = matrix, (low, high), guess

    def simplex(self, value: Singles, lower: Bools, upper: Bools) -> DualSimplex:
        """Set up the linear programmes, with these values and bounds on their variables."""
        return DualSimplex(*self._programme, value, lower, upper)

    def prices_of_many(self, forms: int, progress: Progress) -> Singles:
        """Compute the dual prices at which the shortlist would supply this many `forms` with no item in two of them.

        A row that cannot be met so often is missed at a cost, which is therefore the most that its price can be.
        """
        matrix, (low, high), guess = self._programme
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
        for _ in range(2000):
            progress.check()
            if not (live := live[~simplex.pivot(live) & (simplex.bound[live] > -np.inf)]).size:
                break
        return simplex.prices(np.arange(count))[:, :rows]

    def _choose_passages(
        self, layout: Layout, problems: Problems, reduced: Singles, costs: Singles, price: Singles
    ) -> tuple[Ints, Bools]:
        """List the passages whose cores have the highest reduced values, and mark those cores among all of the items.

        This sets the passages' bounds, and fills in the `price` of their rows. In `reduced`, it closes the items of the
        other passages and puts the cores first.
        """
        each, passages = self._each, self.passages
        ordered = -np.sort(-reduced.take(layout.members, axis=1), axis=2)
        fewest, most = (np.tile(limit, (len(each), 1)) for limit in (layout.fewest, layout.most))
        for limit in (fewest, most):
            limit[each[:, 0], problems.passage] -= problems.begun
        size = np.einsum("npi->np", (ordered > 0).view(np.uint8), dtype=np.int32).clip(fewest, most)
        score = np.einsum("npi,npi->np", ordered, np.arange(ordered.shape[2]) < size[:, :, None])
        score -= costs[:, layout.items :] * (np.arange(layout.passages + 1) != problems.passage[:, None])
        present = np.zeros(score.shape, bool)
        present[each, layout.passage_of[problems.forms]] = True
        fixed = (np.arange(layout.passages + 1) == problems.passage[:, None]) | (
            present & layout.forced[layout.items :]
        )
        score[(size == 0) & ~fixed] = score[:, NONE] = CLOSED
        chosen, usable = _best(score + _FIRST * present + 2 * _FIRST * fixed, passages)
        self.whole &= ~usable
        self.upper[:, :passages] = chosen != NONE
        self.lower[:, :passages] = fixed[each, chosen] & (chosen != NONE)
        self.likely = present[each, chosen]

        # A limit on a passage's size has a price if the core would otherwise have the next item, or lose its last.
        members, size = layout.members[chosen], size[each, chosen][:, :, None]
        own = reduced[each[:, :, None], members]
        order = np.argsort(-own, axis=2, kind="stable")
        own, members = np.take_along_axis(own, order, axis=2), np.take_along_axis(members, order, axis=2)
        padded = np.pad(own, ((0, 0), (0, 0), (1, 1)), constant_values=((0, 0), (0, 0), (-CLOSED, CLOSED)))
        last, following = (np.take_along_axis(padded, size + shift, axis=2)[:, :, 0] for shift in (0, 1))
        margin = np.minimum((last - following) / 2, _MARGIN * problems.unit[:, None])
        price[:] = np.where(following > 0, following + margin, np.where(last < 0, last - margin, 0))
        in_core = np.arange(members.shape[2]) < size
        is_core = np.zeros(reduced.shape, bool)
        is_core[each[:, :, None], members] = in_core
        reduced[:, np.flatnonzero(layout.passage_of != NONE)] = CLOSED
        reduced[each[:, :, None], members] = own - price[:, :, None] + _FIRST * in_core
        is_core[:, NONE] = False
        return chosen, is_core


def _best(score: Singles, count: int) -> tuple[Ints, Bools]:
    """List each row's `count` usable columns of highest score, padded with NONE, and say whether it has more.

    `score` has over `count` columns, and is overwritten.
    """
    columns, best = highest(score, count + 1)
    usable = best > _UNUSABLE
    return np.where(usable, columns, NONE)[:, :-1], usable[:, -1]
