"""Depth-first branch and bound for many simulees at once, within a fixed amount of work for each.

At each node, a shortlist's linear programme is solved with some variables fixed at 0 or 1. The search then fixes
another, or backtracks if the node cannot beat the best form so far. Depth first finds a whole form soon, and changes
the bounds little from node to node, which suits the dual simplex method.

A form is offered only after it has been checked exactly against every constraint of the blueprint. So giving up early,
or the rounding of single precision, can cost information but never validity.
"""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.assembly.constraints import TOLERANCE
from engine.cat.shadow.layout import NONE, Layout
from engine.cat.shadow.shortlist import Problems, Shortlist
from engine.cat.shadow.simplex import Singles
from engine.progress import Progress

_WHOLE = 1e-3  # a level this near to 0 or 1 is not a fraction
_NODE_PIVOTS = 3  # what a node costs, so that a search also ends where no node needs a pivot
# No row ties a passage's items to it, so the programme can add or drop items of a passage that it does not have. Until
# the search rules that out, each such change costs this many times a good item's value.
_STRAY = 1.0
_GAP = 0.01  # the share of its value by which a form must be able to beat the last one found, to be looked for
_FIRST_PIVOTS = 5000  # which only a first linear programme that cycles would use up
_MOST_SHORT = 6  # a form that falls short by more multiples than this gets no more pivots for it


class BranchAndBound:
    """One search for each of the `problems`, among its `shortlist`, for a form whose value exceeds `to_beat` clearly.

    After `run`, `forms` lists the items of the best form of each search that `found` one. A search that `finished` has
    tried every branch. `prices` are the rows' dual prices before any branching.
    """

    def __init__(self, layout: Layout, problems: Problems, shortlist: Shortlist, to_beat: Floats) -> None:
        self._layout, self._problems, self._shortlist = layout, problems, shortlist
        count = len(to_beat)
        self._gap = _GAP * problems.unit * problems.upper[:, 0]
        self._best, self._to_beat = to_beat.copy(), to_beat + self._gap / 4
        self._lower, self._upper = shortlist.lower.copy(), shortlist.upper.copy()
        # The passages that the last node used, whose items' changes are taken at face value.
        self._likely = shortlist.present.copy() if shortlist.passages else np.zeros((count, 0), bool)
        self._simplex = shortlist.simplex(*self._nodes(np.arange(count)))
        # The variables branched on, and whether each has its other branch still to try.
        self._path = np.zeros((count, 2 * layout.compiled.longest + 20), np.intp)
        self._untried = np.zeros(self._path.shape, bool)
        self._depth = np.zeros(count, np.intp)
        self._cut_short = np.zeros(count, bool)
        self.forms, self.prices = np.full(problems.forms.shape, NONE), problems.prices.copy()
        self.found, self.finished = np.zeros((2, count), bool)

    def run(self, pivots: int, shortfall: float, progress: Progress) -> Floats:
        """Search until each best form is good enough or its pivots are spent, and say how short each falls.

        That is measured from the first linear programme's bound, in multiples of `shortfall` good items' values, and 1
        is good enough. After that programme, a search has `pivots` for each such multiple that is left, up to a few.
        """
        simplex, count = self._simplex, len(self._depth)
        live, waiting, allowance = np.arange(count), np.arange(0), shortfall * self._problems.unit
        root_bound, spent, limit = np.full(count, np.inf), np.zeros(count, np.intp), np.full(count, _FIRST_PIVOTS)
        while live.size or waiting.size:
            progress.check()
            # Searches whose node is done wait until there are enough to branch together. That changes no result.
            if waiting.size >= live.size:
                roots = waiting[self._depth[waiting] == 0]
                root_bound[roots], spent[roots] = simplex.bound[roots], 0
                priced = roots[root_bound[roots] > -np.inf]
                self.prices[priced] = simplex.prices(priced)[:, : self.prices.shape[1]]
                going = self._next_nodes(waiting)
                short = (root_bound[going] - self._best[going]) / allowance[going]
                limit[going] = pivots * np.minimum(short, _MOST_SHORT) * ((short > 1) | ~self.found[going])
                spent[going] += _NODE_PIVOTS
                if (going := going[spent[going] < limit[going]]).size:
                    simplex.change(going, *self._nodes(going))
                live, waiting = np.append(live, going), waiting[:0]
            ended = simplex.pivot(live)
            ended |= simplex.bound[live] <= self._to_beat[live]
            spent[live] += 1
            waiting, live = np.append(waiting, live[ended]), live[~ended & (spent[live] < limit[live])]
        unfinished = ~self.finished
        return np.subtract(root_bound, self._best, out=np.zeros(count), where=unfinished) / allowance

    def _nodes(self, which: Ints) -> tuple[Singles, Bools, Bools]:
        """Give the variables' values and bounds at some searches' current nodes."""
        value, lower, upper = self._shortlist.value[which], self._lower[which], self._upper[which]
        if passages := self._shortlist.passages:
            upper[:, passages:] &= self._of_passage(which, upper, True)
            likely = self._of_passage(which, lower[:, :passages] | self._likely[which], True)
            value[:, passages:] -= (upper[:, passages:] & ~likely) * (_STRAY * self._problems.unit[which, None])
        return value, lower, upper

    def _of_passage(self, which: Ints, marks: Bools, otherwise: bool) -> Bools:
        """Give each item the mark of its passage's variable, or `otherwise` if it has no passage."""
        passages = self._shortlist.passages
        padded = np.full((len(which), passages + 1), otherwise)
        padded[:, :passages] = marks[:, :passages]
        return padded.take(self._shortlist.slot[which] + np.arange(0, padded.size, passages + 1)[:, None])

    def _next_nodes(self, which: Ints) -> Ints:
        """Branch or backtrack from nodes that are solved or pruned. Returns the searches that have a node left."""
        promising = self._simplex.bound[which] > self._to_beat[which]
        solved = which[promising]
        variable, first = self._branches(solved)
        room = self._depth[solved] < self._path.shape[1]
        self._cut_short[solved[~room]] = True
        deeper = (variable != NONE) & room
        down, variable = solved[deeper], variable[deeper]
        self._path[down, self._depth[down]], self._untried[down, self._depth[down]] = variable, True
        self._lower[down, variable] = self._upper[down, variable] = first[deeper]
        self._depth[down] += 1
        return np.append(down, self._backtrack(np.append(which[~promising], solved[~deeper])))

    def _branches(self, which: Ints) -> tuple[Ints, Bools]:
        """Keep any better form among the solved nodes, and choose how to branch from each.

        Returns the variable to fix, or NONE, and the level to try first. The largest fraction of a passage comes first,
        and is tried in. Next is a passage that is out but whose items are used, which is tried out. Then comes the
        largest fraction of an item, and last the weakest of any enemies.
        """
        shortlist, passages, each = self._shortlist, self._shortlist.passages, np.arange(len(which))
        level = self._simplex.solution(which)
        used, rounded = level > _WHOLE, level > 0.5
        fraction = used & (level < 1 - _WHOLE)
        priority = level * fraction
        if passages:
            core = shortlist.core[which]
            self._likely[which] = used[:, :passages]
            priority[:, :passages] += 3 * fraction[:, :passages]
            np.subtract(1, level[:, passages:], out=priority[:, passages:], where=core & fraction[:, passages:])
            search, item = np.nonzero(used[:, passages:] & ~self._of_passage(which, used, True))
            priority[search, shortlist.slot[which[search], item]] = 2
        variable = priority.argmax(axis=1)
        highest = priority[each, variable]
        variable[highest == 0], first = NONE, highest != 2

        # A limit on a sum often leaves a solution between two whole forms, of which one is valid.
        if (at := np.flatnonzero((highest > 0) & (highest < 2))).size:
            self._keep(which[at], rounded[at] ^ fraction[at])
        at = np.flatnonzero(highest < 2)
        search, enemy = self._keep(which[at], rounded[at])
        search = at[search]
        free = (highest[search] == 0) & (self._lower[which[search], enemy] < self._upper[which[search], enemy])
        variable[search[free]], first[search[free]] = enemy[free], False
        variable[self._simplex.bound[which] <= self._to_beat[which]] = NONE
        if passages:
            # An item's variable has a meaning only once its passage is in.
            at = np.flatnonzero(variable >= passages)
            slot = shortlist.slot[which[at], variable[at] - passages]
            first[at] ^= core[at, variable[at] - passages]
            undecided = (slot < passages) & ~self._lower[which[at], slot]
            variable[at[undecided]], first[at[undecided]] = slot[undecided], True
        return variable, first

    def _keep(self, which: Ints, variables: Bools) -> tuple[Ints, Ints]:
        """Keep those of some whole solutions that are valid forms and beat their search's best so far.

        Returns the enemies that they have together, as indices into `which` and variables, with the weakest last.
        """
        layout, problems, shortlist, passages = self._layout, self._problems, self._shortlist, self._shortlist.passages
        taken = variables.copy()
        if passages:
            taken[:, passages:] ^= shortlist.core[which] & self._of_passage(which, variables, False)
        search, variable = np.divmod(np.flatnonzero(taken), taken.shape[1])
        column, is_item = shortlist.columns[which[search], variable], variable >= passages
        totals = layout.totals(len(which), search, column)
        met = (totals >= problems.lower[which] - TOLERANCE) & (totals <= problems.upper[which] + TOLERANCE)
        objective = np.einsum("ij,ij->i", shortlist.value[which], variables)
        better = met.all(axis=1) & (objective > self._best[which])
        if passages:
            cells = (
                search[is_item] * (passages + 1) + shortlist.slot[which[search[is_item]], variable[is_item] - passages]
            )
            sizes = np.bincount(cells, minlength=len(which) * (passages + 1)).reshape(-1, passages + 1)[:, :-1]
            fewest, most = (limit[which] * variables[:, :passages] for limit in (shortlist.fewest, shortlist.most))
            better &= ((sizes >= fewest) & (sizes <= most)).all(axis=1)
        enemies = layout.enemies_among(search, column)
        better[search[enemies]] = False

        kept = np.flatnonzero(better[search] & is_item)
        self.forms[which[better]] = NONE
        place = np.arange(len(kept)) - np.searchsorted(search[kept], search[kept])
        self.forms[which[search[kept]], place] = column[kept]
        which = which[better]
        self.found[which], self._best[which] = True, objective[better]
        self._to_beat[which] = objective[better] + self._gap[which]
        return search[enemies], variable[enemies]

    def _backtrack(self, which: Ints) -> Ints:
        """Take the deepest branch not yet tried, and return the searches that had one."""
        levels = np.arange(1, self._depth[which].max(initial=1) + 1)
        depth = (self._untried[which, : len(levels)] * levels).max(axis=1)
        self.finished[which] = (depth == 0) & ~self._cut_short[which]
        which, depth = which[depth > 0], depth[depth > 0]
        search, level = np.nonzero((levels > depth[:, None]) & (levels <= self._depth[which, None]))
        freed = (which[search], self._path[which[search], level])
        self._lower[freed], self._upper[freed] = False, True
        turned = (which, self._path[which, depth - 1])
        self._lower[turned] = self._upper[turned] = ~self._lower[turned]
        self._untried[which, depth - 1], self._depth[which] = False, depth
        return which
