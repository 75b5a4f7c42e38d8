"""Reporting categories: which values of an attribute make each, and the rule for Below, Near and Above."""

import re
from collections.abc import Iterable
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from engine.arrays import Ints
from engine.classification.settings import MAX_CUTS, Cuts
from engine.errors import InputError, counted
from engine.settings import NUMBER_AS_TEXT, Name, Settings, require_unique

MAX_CATEGORIES = 40
MAX_COMBINED_VALUES = 1000

CATEGORY_LEVELS = ("Below", "Near", "Above")
BELOW, NEAR, ABOVE = range(3)

_PROFICIENT = re.compile(r"\b(proficien\w+|meets?|meeting|met|pass(ed|ing)?|on track|on grade|at target)\b")
_NOT_YET = re.compile(r"\b(not|non|no|below|under|near\w*|almost|approach\w*|partial\w*|minimal\w*|limited|somewhat)\b")

_Value = Annotated[Name, NUMBER_AS_TEXT]


class Combination(Settings):
    """The `values` of the attribute that are reported as one category, under `name`. One value alone is renamed."""

    name: Name
    values: Annotated[tuple[_Value, ...], Field(min_length=1, max_length=MAX_COMBINED_VALUES)]


class CategoryRules(Settings):
    """How a test's reporting categories are made up and judged.

    A value that is not `combined` is a category of its own. A category score is Near the proficiency cut unless it is
    `k` SEs from it. `cut` is that cut's number, from 1, or None for the one that `usual_proficiency_cut` finds.
    """

    combined: Annotated[tuple[Combination, ...], Field(max_length=MAX_CATEGORIES)] = ()
    k: Annotated[float, Field(ge=0, le=5)] = 1.5
    cut: Annotated[int, Field(ge=1, le=MAX_CUTS)] | None = None

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        require_unique([each.name for each in self.combined], "reporting categories")
        values = [value for each in self.combined for value in set(each.values)]
        if len(set(values)) < len(values):
            repeated = next(value for value in values if values.count(value) > 1)
            raise ValueError(f'The value "{repeated}" is combined into two reporting categories.')
        return self

    def categories_of(self, values: Iterable[str]) -> list[str]:
        """Give the category of each value of the attribute. A blank value gives "", which is no category."""
        names = {value: each.name for each in self.combined for value in each.values}
        return [names.get(tidy := " ".join(value.split()), tidy) for value in values]

    def settled(self, cuts: Cuts) -> Self:
        """Fill in `cut`, which stays None only if there are no cuts. Raises InputError if there is no such cut.

        A run is not given the names of the levels, so its inputs should hold settled rules.
        """
        if self.cut and 0 < len(cuts.values) < self.cut:
            raise InputError(
                f"Cut {self.cut} is chosen as the proficiency cut, but the test has "
                f"{counted(len(cuts.values), 'cut')}. Choose another under Reporting categories."
            )
        return self.model_copy(update={"cut": (self.cut or usual_proficiency_cut(cuts)) if cuts.values else None})


def usual_proficiency_cut(cuts: Cuts) -> int:
    """Give the number, from 1, of the cut into the first level with a name such as Proficient or Meets.

    Where no name says so, it is the cut into the second highest level, or the only cut.
    """
    for number, name in enumerate(cuts.level_names[1:], 1):
        if _PROFICIENT.search(name.casefold()) and not _NOT_YET.search(name.casefold()):
            return number
    return max(len(cuts.values) - 1, 1)


def category_level(score: ArrayLike, se: ArrayLike, cut: float, k: float) -> Ints:
    """Give BELOW where score + k SE is under the cut, ABOVE where score - k SE is at or over it, and otherwise NEAR.

    `score`, `se` and `cut` are in one metric, and the result has the shape of `score`.
    """
    score, margin = np.asarray(score), k * np.asarray(se) if k else 0.0  # an SE can be infinite
    return np.where(score + margin < cut, BELOW, np.where(score - margin >= cut, ABOVE, NEAR))
