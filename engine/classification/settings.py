"""Cut scores, and named sets of them."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from engine.irt.scales import Metric
from engine.settings import Name, Named, Number, Settings, require_unique

MAX_CUTS = 50


def numbered_levels(count: int) -> tuple[str, ...]:
    """Name levels by their numbers, from "Level 1"."""
    return tuple(f"Level {k + 1}" for k in range(count))


class Cuts(Settings):
    """Cut scores, lowest first, and the names of their levels. A score on a cut is in the higher level."""

    metric: Metric = "theta"
    values: Annotated[tuple[Number, ...], Field(max_length=MAX_CUTS)] = ()
    levels: tuple[Name, ...] | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        for below, above in pairwise(self.values):
            if above <= below:
                raise ValueError(f"The cuts must be in increasing order, but {above:g} follows {below:g}.")
        if self.levels is not None and len(self.levels) != len(self.values) + 1:
            raise ValueError(f"These cuts make {len(self.values) + 1} levels, but {len(self.levels)} are named.")
        require_unique(list(self.levels or ()), "levels")
        return self

    @property
    def level_names(self) -> tuple[str, ...]:
        """The names of the levels, lowest first. Levels that were given none are numbered."""
        return self.levels or numbered_levels(len(self.values) + 1)

    def level_names_for(self, cuts: int) -> tuple[str, ...]:
        """Name the levels of a result that has so many cuts. If it is outdated and had more or fewer, number them."""
        return self.level_names if len(self.values) == cuts else numbered_levels(cuts + 1)


class CutSet(Cuts, Named):
    """A named set of cuts that is kept for comparison, such as one round of a standard-setting panel.

    It has its own metric, which stays the same if the test's changes.
    """

    values: Annotated[tuple[Number, ...], Field(min_length=1, max_length=MAX_CUTS)]
