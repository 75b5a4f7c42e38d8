"""The settings of the selection rules that treat limits as goals."""

from typing import Annotated

from pydantic import Field

from engine.assembly.settings import MAX_WEIGHT
from engine.settings import Settings

WEIGHTED_RULES = ("consortium", "priority", "penalty")
MAX_SHORTLIST = 1000

_Weight = Annotated[float, Field(ge=0, le=MAX_WEIGHT)]
_Count = Annotated[int, Field(ge=1, le=MAX_SHORTLIST)]


class ConsortiumSettings(Settings):
    """The settings of the consortium's rule. The default numbers are those of its open-source test delivery system.

    The `shortlist` of items and passages that serve the blueprint best is ranked by a sum with the three weights. A
    test's first item or passage is drawn from the best `first_among`. With `strict_maximums`, an item or passage that
    would go over a maximum is shortlisted only if all would. That system leaves this to each test. It is on here, since
    without it a passage that serves many goals is given even though it breaks one.
    """

    blueprint_weight: _Weight = 5.0
    information_weight: _Weight = 1.0
    category_weight: _Weight = 1.0
    shortlist: _Count = 20
    first_among: _Count = 5
    strict_maximums: bool = True


class PenaltySettings(Settings):
    """The weights of the weighted penalty model's two penalties, each of which has a range of 1."""

    blueprint_weight: _Weight = 5.0
    information_weight: _Weight = 1.0
