"""A blueprint as weighted goals, with the few rules that weighted selection keeps strictly or cannot follow."""

from typing import NamedTuple

import numpy as np
import scipy

from engine.arrays import Bools, Floats, Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.constraints import groups_of, order_ranks
from engine.assembly.settings import Amount, AnyRule, ItemGroup, Order
from engine.errors import InputError

MAX_GOALS = 5000


class Stage(NamedTuple):
    """A run of positions that an order keeps for some `items`, shaped (items,). It ends after `end` of the test's."""

    items: Bools
    end: int


class Goals:
    """The goals of a blueprint: limits on how many items, points or passages of some set a test has.

    `lower`, `upper` and `weight` are shaped (goals,). `of_items`, shaped (items, goals), is what each item adds to a
    goal's count, and `of_passages`, shaped (passages, goals), is what each passage adds once.

    Items that serve the same goals have one `profile`, shaped (items,). It is a row of `continuing`, which marks the
    item's own goals, and of `opening`, which also marks those of its passage.

    `in_passage`, shaped (items, passages), marks each item's passage, and `members` lists each passage's items, padded
    with -1. `closed_by_passage`, shaped (passages, items), marks a passage's own items and those of its enemies.

    Kept strictly are the items that are `allowed`, the `enemies`, shaped (sets, items), with their transpose
    `enemy_sets`, the `stages` of an order, and the passages' sizes. `unfollowed` are the indices of the rules that
    selection takes no notice of. Raises InputError if there are too many goals.
    """

    def __init__(self, compiled: CompiledBlueprint) -> None:
        self.compiled, items = compiled, len(compiled.items)
        amounts, limits = [scipy.sparse.csr_array((0, compiled.columns))], [np.empty((0, 3))]
        count = 0
        for rule in compiled.rules.values():
            if _is_goal(rule):
                assert isinstance(rule, Amount | ItemGroup)
                amounts.append(groups_of(rule, compiled.attributes, compiled.points).weights)
                if (count := count + amounts[-1].shape[0]) > MAX_GOALS:
                    raise InputError(f"A weighted selection rule can follow at most {MAX_GOALS:,} limits.")
                limits.append(np.tile(_limits(rule, amounts[-1].nnz), (amounts[-1].shape[0], 1)))
        matrix = scipy.sparse.csr_array(scipy.sparse.vstack(amounts, format="csr"))
        lower, upper, self.weight = np.concatenate(limits).T
        self.stages = _stages(compiled, matrix, lower, upper)
        self.unfollowed = _unfollowed(compiled, bool(self.stages))

        # A minimum that the pool cannot supply would otherwise hold up every test for good.
        self.lower: Floats = np.minimum(lower, matrix.sum(axis=1))
        self.upper: Floats = np.maximum(_implied_maxima(matrix, upper, compiled.longest), self.lower)
        by_column = matrix.T.tocsr().astype(np.intp)
        self.of_items, self.of_passages = by_column[:items], by_column[items:]

        inside = np.flatnonzero(compiled.passage_of >= 0)
        self.in_passage = in_passage = scipy.sparse.csr_array(
            (np.ones(len(inside)), (inside, compiled.passage_of[inside])), (items, len(compiled.passage_ids))
        )
        self.members = _members(compiled.passage_of, len(compiled.passage_ids))
        opening = (self.of_items + in_passage @ self.of_passages).sign().sorted_indices()
        seen: dict[bytes, int] = {}
        served = np.split(opening.indices, opening.indptr[1:-1])
        self.profile: Ints = np.array([seen.setdefault(goals.tobytes(), len(seen)) for goals in served])
        first = np.unique(self.profile, return_index=True)[1]
        self.opening, self.continuing = opening[first], self.of_items[first].sign().astype(float)

        self.enemies = _item_sets(compiled, "enemies", "item", in_passage)
        self.enemy_sets = self.enemies.T.tocsr()
        rivals = _item_sets(compiled, "enemies", "passage", in_passage)
        self.closed_by_passage = scipy.sparse.csr_array(in_passage.T + (rivals @ in_passage).T @ rivals)
        excluded = (_item_sets(compiled, "excluded", unit, in_passage).sum(axis=0) for unit in ("item", "passage"))
        self.allowed: Bools = (sum(excluded) == 0) & np.append(compiled.fewest <= compiled.most, True)[
            compiled.passage_of
        ]

    def __len__(self) -> int:
        return len(self.lower)

    def stage_after(self, given: int) -> Stage:
        """Give the stage of the item that follows `given` others. Past any stages, it has every item."""
        longest = self.compiled.longest
        stage = next((each for each in self.stages if each.end > given), None)
        return Stage(stage.items, min(stage.end, longest)) if stage else Stage(np.ones_like(self.allowed), longest)

    def planned_length(self, given: int) -> int:
        """Give the length that a test of `given` items is planned to have: its shortest, or else one item more."""
        return max(self.compiled.shortest, given + 1)


def _is_goal(rule: AnyRule) -> bool:
    if isinstance(rule, Amount):
        return rule.attribute is None and rule.weight > 0
    return rule.kind == "required"


def _limits(rule: Amount | ItemGroup, members: int) -> tuple[float, float, float]:
    """Give a goal's minimum, maximum and weight. A required set is a goal to give all of its members."""
    if isinstance(rule, ItemGroup):
        return members, members, 1.0
    return rule.minimum or 0, np.inf if rule.maximum is None else rule.maximum, rule.weight


def _members(passage_of: Ints, passages: int) -> Ints:
    """List each passage's items in a row, padded with -1."""
    sizes = np.bincount(passage_of + 1, minlength=passages + 1)[1:]
    members = np.full((passages, sizes.max(initial=0)), -1)
    members[np.arange(members.shape[1]) < sizes[:, None]] = passage_of.argsort(kind="stable")[(passage_of < 0).sum() :]
    return members


def _implied_maxima(matrix: scipy.sparse.csr_array, upper: Floats, longest: int) -> Floats:
    """Give each goal a maximum, which every rule's formula needs.

    One that has none takes the lowest that is implied, by a goal that includes it or by the test's length.
    """
    upper, limited = upper.copy(), np.flatnonzero(np.isfinite(upper))
    by_column = matrix[limited].tocsc()
    for goal in np.flatnonzero(np.isinf(upper)):
        own = slice(matrix.indptr[goal], matrix.indptr[goal + 1])
        columns, adds = matrix.indices[own], matrix.data[own]
        shared = by_column[:, columns].tocoo()
        covered = np.bincount(shared.row[shared.data >= adds[shared.col]], minlength=len(limited)) == len(columns)
        upper[goal] = upper[limited[covered]].min(initial=longest * adds.max(initial=1))
    return upper


def _item_sets(
    compiled: CompiledBlueprint, kind: str, unit: str, in_passage: scipy.sparse.csr_array
) -> scipy.sparse.csr_array:
    """Mark the items in each set of the rules of one kind and unit, shaped (sets, items)."""
    items = len(compiled.items)
    rules = (r for r in compiled.rules.values() if isinstance(r, ItemGroup) and (r.kind, r.unit) == (kind, unit))
    sets = [groups_of(rule, compiled.attributes, compiled.points).members for rule in rules]
    members = scipy.sparse.vstack([scipy.sparse.csr_array(np.empty((0, compiled.columns))), *sets], format="csr")
    return scipy.sparse.csr_array(members[:, :items] + members[:, items:] @ in_passage.T)


def _test_orders(compiled: CompiledBlueprint) -> dict[int, Order]:
    return {k: rule for k, rule in compiled.rules.items() if isinstance(rule, Order) and not rule.within_passages}


def _stages(compiled: CompiledBlueprint, matrix: scipy.sparse.csr_array, lower: Floats, upper: Floats) -> list[Stage]:
    """Divide the test by its first order, if a goal fixes the number of items for each value. Otherwise give nothing.

    Without those numbers, a rule that looks no further than the next item cannot tell when to move on.
    """
    if not (orders := list(_test_orders(compiled).values())):
        return []
    fixed = {}
    for goal in np.flatnonzero(lower == upper):
        own = slice(matrix.indptr[goal], matrix.indptr[goal + 1])
        if (matrix.data[own] == 1).all():
            fixed[frozenset(matrix.indices[own].tolist())] = int(lower[goal])
    ranks, stages, end = order_ranks(orders[0], compiled.attributes), [], 0
    for rank in np.unique(ranks):
        if (count := fixed.get(frozenset(np.flatnonzero(ranks == rank).tolist()))) is None:
            return []
        end += count
        stages.append(Stage(ranks == rank, end))
    return stages


def _unfollowed(compiled: CompiledBlueprint, staged: bool) -> list[int]:
    orders = list(_test_orders(compiled))
    ignored = [
        index
        for index, rule in compiled.rules.items()
        if rule.kind == "all or none" or (isinstance(rule, Amount) and not _is_goal(rule))
    ]
    return sorted(ignored + (orders[1:] if staged else orders))
