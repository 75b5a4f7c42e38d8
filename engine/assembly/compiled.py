"""A blueprint applied to a bank and a range of test lengths."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress

import numpy as np
import scipy

from engine.arrays import Bools, Ints
from engine.assembly.attributes import Attributes
from engine.assembly.constraints import (
    TOLERANCE,
    LinearConstraints,
    order_ranks,
    passage_limits,
    passage_rows,
    rule_rows,
)
from engine.assembly.settings import ITEM_ID, Blueprint, Condition, ItemGroup, Order, PassageSize, rule_names
from engine.errors import InputError
from engine.irt.items import ItemSet

LENGTH = -1  # among the indices of rules, the stopping rule's range of lengths


class BlueprintError(InputError):
    """A blueprint that cannot be used. `rules` are the indices of those at fault, with LENGTH for the stopping rule."""

    def __init__(self, message: str, rules: Sequence[int]) -> None:
        super().__init__(message)
        self.rules = tuple(rules)


class CompiledBlueprint:
    """A blueprint's rules as linear constraints, for some items and for tests of `shortest` to `longest` of them.

    A form has `columns` entries: the items in their order, and then the passages. `rules` holds the rules that are on,
    and `by_rule` their constraints, both by their index in the blueprint. `passage_of`, shaped (items,), is an index
    into `passage_ids`, or -1. `fewest` and `most` limit how many items come with each passage.

    Raises BlueprintError if a rule does not fit the items. `compile_blueprint` also checks that the rules can all be
    met.
    """

    def __init__(
        self, blueprint: Blueprint, items: ItemSet, attribute_names: Sequence[str], shortest: int, longest: int
    ) -> None:
        self.blueprint, self.items, self.shortest, self.longest = blueprint, items, shortest, longest
        self._attribute_names = attribute_names
        self.points = items.weight * items.max_score  # as a raw score counts them
        self.rule_names = rule_names(blueprint.rules)
        self.attributes = attributes = Attributes(items.items, attribute_names, blueprint.passages)
        self.passage_of, self.passage_ids = attributes.passage_of, attributes.passage_ids
        self.columns = len(items) + len(self.passage_ids)
        self.rules = {index: rule for index, rule in enumerate(blueprint.rules) if rule.on}
        every_item = scipy.sparse.csr_array((np.arange(self.columns) < len(items))[None].astype(float))
        self.by_rule = {LENGTH: LinearConstraints.of(every_item, shortest, longest)}
        for index, rule in self.rules.items():
            try:
                self.by_rule[index] = rule_rows(rule, attributes, self.points)
            except InputError as error:
                raise BlueprintError(f"{self.describe(index)}. {error}", [index]) from None
        sizes = [rule for rule in self.rules.values() if isinstance(rule, PassageSize)]
        self.fewest, self.most = passage_limits(sizes, attributes)
        self._links = passage_rows(attributes, *passage_limits([], attributes))

    def describe(self, index: int) -> str:
        """Name and describe the rule with this index, or the test's length for LENGTH."""
        if index != LENGTH:
            return f"Rule {self.rule_names[index]}: {self.rules[index].describe()}"
        lengths = f"{self.shortest} to {self.longest}" if self.shortest < self.longest else f"exactly {self.longest}"
        return f"The test's length: {lengths} {'items' if self.longest > 1 else 'item'} in the test"

    def without(self, items: Bools | None) -> "CompiledBlueprint":
        """Give the blueprint with one more rule, which excludes the marked items, if there are any."""
        if items is None or not items.any():
            return self
        named = Condition(attribute=ITEM_ID, values=tuple(compress(self.items.ids, items)))
        rules = (*self.blueprint.rules, ItemGroup(kind="excluded", where=((named,),)))
        # Not validated again, because the analyst's limits on a blueprint's size do not apply to this rule.
        blueprint = self.blueprint.model_copy(update={"rules": rules})
        return CompiledBlueprint(blueprint, self.items, self._attribute_names, self.shortest, self.longest)

    def rows_of(self, indices: Iterable[int]) -> LinearConstraints:
        """Give the constraints of some rules, with those that tie passages to their items."""
        return LinearConstraints.stacked([*(self.by_rule[index] for index in indices), self._links])

    @cached_property
    def content(self) -> LinearConstraints:
        """The constraints of every rule except those on passage size. The first row is the test's length."""
        kept = [rows for index, rows in self.by_rule.items() if not isinstance(self.rules.get(index), PassageSize)]
        return LinearConstraints.stacked(kept)

    @cached_property
    def rows(self) -> LinearConstraints:
        """All of the constraints that a form must meet. The first row is the test's length."""
        return LinearConstraints.stacked([self.content, passage_rows(self.attributes, self.fewest, self.most)])

    @cached_property
    def allowed(self) -> Bools:
        """A mask of the columns that no single rule excludes."""
        rows = self.content
        allowed = np.append(np.ones(len(self.items), bool), self.fewest <= self.most)
        allowed[rows[rows.counting & (rows.upper < TOLERANCE)].matrix.indices] = False
        allowed[: len(self.items)] &= np.append(allowed[len(self.items) :], True)[self.passage_of]
        return allowed

    @cached_property
    def required(self) -> Bools:
        """A mask of the columns that some single rule puts into every form."""
        rows = self.content
        required = np.zeros(self.columns, bool)
        required[rows[rows.counting & (rows.lower >= rows.sizes)].matrix.indices] = True
        return required

    @cached_property
    def binding(self) -> LinearConstraints:
        """The `content` rows that a form of allowed and required columns could still break. The first is the length."""
        rows = self.content
        rows = LinearConstraints.of(scipy.sparse.csr_array(rows.matrix * self.allowed), rows.lower, rows.upper)
        least, most = rows.matrix @ self.required, np.minimum(rows.sizes, self.longest)
        needed = ~rows.counting | (rows.lower > least) | (rows.upper < most)
        needed[0] = True
        return rows[needed]

    def ranks(self, *, within_passages: bool) -> Ints:
        """Give each item's place in the order of the whole test, or of its passage.

        All are 0 if there is no such order.
        """
        orders = [r for r in self.rules.values() if isinstance(r, Order) and r.within_passages == within_passages]
        keys = [np.zeros(len(self.items), np.intp), *(order_ranks(rule, self.attributes) for rule in orders)]
        ranks = np.unique(keys, axis=1, return_inverse=True)[1].ravel()
        return np.where(self.passage_of >= 0, ranks, 0) if within_passages else ranks
