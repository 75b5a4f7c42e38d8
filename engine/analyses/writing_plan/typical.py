"""Hypothetical new items that are typical of a pool: copies of its own, moved along theta. They never enter a bank."""

from collections import Counter
from itertools import count

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.assembly.attributes import Attributes
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.constraints import groups_of
from engine.assembly.settings import ITEM_ID, Amount, Blueprint, ItemGroup
from engine.cat.study import Study
from engine.errors import InputError
from engine.irt.bank import Item
from engine.irt.linking import linked

MAX_CATEGORIES = 40
_PEAK_POINTS = 241


def main_attribute(study: Study) -> str | None:
    """Name the attribute that the blueprint's rules on amounts of items use most, or None if no attribute suits."""
    blueprint, attributes = (
        study.settings.blueprint or Blueprint(),
        Attributes(study.items.items, study.attribute_names),
    )
    votes: Counter[str] = Counter()
    for rule in blueprint.rules:
        if rule.on and isinstance(rule, Amount) and rule.unit == "item":
            votes.update({part.attribute for group in rule.where for part in group if part.number is None})
            if rule.each:
                votes[rule.each] += len(attributes.column(rule.each).filled)
    names = (name for name, _ in votes.most_common() if name not in (ITEM_ID, blueprint.passages))
    return next((name for name in names if len(attributes.column(name).values) <= MAX_CATEGORIES), None)


class TypicalItems:
    """A pool's items as models for new ones. Only those that are `usable` are copied. Raises InputError if none is.

    `categories` are the values of `attribute`, and `category[i]` is item i's index among them. `peak` is the theta at
    which each item is most informative, and `height` is its information there. A passage is aimed as a whole, so its
    items' heights are taken at the mean of their peaks.
    """

    def __init__(self, study: Study, attribute: str | None) -> None:
        self._pool, blueprint = study.items, study.settings.blueprint or Blueprint()
        compiled = CompiledBlueprint(blueprint, self._pool, study.attribute_names, 1, len(self._pool))
        self._passage_of, self.usable = compiled.passage_of, _usable(compiled) & study.on_grade
        self._passage_column = study.attribute_names.index(blueprint.passages) if blueprint.passages else None
        self._taken = {*self._pool.ids, *compiled.passage_ids}
        self.categories, self.category = [""], np.zeros(len(self._pool), np.intp)
        if attribute is not None:
            self.categories, _, self.category = compiled.attributes.column(attribute)
        if len(self.categories) > MAX_CATEGORIES:
            raise InputError(
                f'"{attribute}" has {len(self.categories):,} values, and items can be planned in at most '
                f"{MAX_CATEGORIES} categories."
            )
        if not self.usable.any():
            raise InputError("The blueprint requires, excludes or ties together every item, so none is typical.")
        theta = np.linspace(*study.bounds, _PEAK_POINTS)
        information = self._pool.information(theta)
        self.peak: Floats = theta[information.argmax(axis=1)]
        unit = np.where(self._passage_of >= 0, len(self._pool) + self._passage_of, np.arange(len(self._pool)))
        centre = np.bincount(unit, self.peak)[unit] / np.bincount(unit)[unit]
        nearest = np.rint((centre - theta[0]) / (theta[1] - theta[0])).astype(np.intp)
        self.height: Floats = information[np.arange(len(unit)), nearest]

    def models(self, category: int | None) -> Ints:
        """List the usable items of the category with this index, or of all categories for None."""
        return np.flatnonzero(self.usable & (category is None or self.category == category))

    def with_passage(self, model: int) -> Ints:
        """List the usable items of an item's passage, or just the item if it stands alone."""
        passage = self._passage_of[model]
        return np.flatnonzero(self.usable & (self._passage_of == passage)) if passage >= 0 else np.array([model])

    def copies(self, units: list[tuple[Ints, float]]) -> list[Item]:
        """Copy each unit under new ids.

        A unit is a result of `with_passage`, and the distance on theta to move it by.
        """
        names = (name for number in count(1) if (name := f"new {number}") not in self._taken)
        made = []
        for members, distance in units:
            passage = next(names) if self._passage_of[members[0]] >= 0 else None
            for item in (self._pool.items[member] for member in members):
                values = list(item.attributes)
                if passage and self._passage_column is not None:
                    values[self._passage_column] = passage
                made.append(linked(item, 1.0, distance)._replace(id=next(names), attributes=tuple(values)))
        return made


def _usable(compiled: CompiledBlueprint) -> Bools:
    """Mark the items that can be copied.

    That leaves out items that no test may have, and those whose copies a rule would require or tie to other items.
    """
    items, usable = len(compiled.items), compiled.allowed.copy()
    for rule in compiled.rules.values():
        if isinstance(rule, ItemGroup) and rule.kind in ("required", "all or none"):
            named = rule.where and all(any(part.attribute == ITEM_ID for part in group) for group in rule.where)
            if not named:  # a copy has an id of its own, so a list of ids leaves it free
                usable[groups_of(rule, compiled.attributes, compiled.items.max_score).members.indices] = False
    return usable[:items] & np.append(usable[items:], True)[compiled.passage_of]
