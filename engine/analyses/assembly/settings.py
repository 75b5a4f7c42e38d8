"""What an analyst chooses for assembling forms, and what its result records."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.assembly.settings import Blueprint, Condition
from engine.irt.estimation import Estimator
from engine.irt.population import NormalPopulation
from engine.model.analysis import Analysis
from engine.model.test import TestData
from engine.references import FormRef, ItemRef
from engine.settings import Number, Settings

MAX_PARALLEL_FORMS = 20
MAX_ASSEMBLED_ITEMS = 200
MAX_TARGET_POINTS = 101
MAX_ROUNDS = 1_000_000
MAX_SEARCH_SECONDS = 3600
ROUNDS_PER_FORM = 500

Goal = Literal["curve", "form", "accuracy"]
Curve = Literal["information", "characteristic", "both"]
Ending = Literal["running", "rounds", "exact", "seconds", "stopped", "chosen"]

_Items = Annotated[tuple[ItemRef, ...], Field(max_length=MAX_ASSEMBLED_ITEMS)]
_Shared = Annotated[int, Field(ge=0, le=MAX_ASSEMBLED_ITEMS)]


class Assembly(Analysis):
    """A request for some parallel `forms` of so many `items` each, all of which have the `locked` items.

    The `goal` is a "curve", typed in `target` as rows of (theta, value); a "form", the one named in `like`, whose own
    items and passages are left out unless they are locked or `reuse` is set; or the highest "accuracy" at the test's
    cuts. `curve` says which curves the first two are about. Any two forms share at most `overlap` items and
    `passage_overlap` passages, where None is no limit. Items that the bank marks as `off_grade` are left out unless
    that is set, or they are locked.

    The search takes so many `rounds`, by default ROUNDS_PER_FORM for each form, unless the `seconds` run out first.
    Once an item has been swapped by hand, `chosen` holds the forms, and a run measures those and does not search.
    """

    kind = "assemblies"
    plural = "assemblies of forms"

    forms: Annotated[int, Field(ge=1, le=MAX_PARALLEL_FORMS)] = 1
    items: Annotated[int, Field(ge=1, le=MAX_ASSEMBLED_ITEMS)]
    blueprint: Blueprint | None = None
    goal: Goal = "curve"
    curve: Curve = "information"
    target: Annotated[tuple[tuple[Number, Number], ...], Field(max_length=MAX_TARGET_POINTS)] = ()
    like: FormRef | None = None
    reuse: bool = False
    locked: _Items = ()
    off_grade: bool = False
    overlap: _Shared | None = 0
    passage_overlap: _Shared | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] | None = None
    seconds: Annotated[float, Field(gt=0, le=MAX_SEARCH_SECONDS)] = 60
    chosen: Annotated[tuple[_Items, ...], Field(max_length=MAX_PARALLEL_FORMS)] = ()

    @model_validator(mode="after")
    def _sound(self) -> Self:
        for (theta, _), (next_theta, _) in pairwise(sorted(self.target)):
            if theta == next_theta:
                raise ValueError(f"The target has two values at θ = {theta:g}.")
        if negative := [value for _, value in self.target if value < 0]:
            raise ValueError(f"A target cannot be negative, as {negative[0]:g} is. Each row is θ and then its value.")
        if self.goal == "curve" and self.curve == "both":
            raise ValueError("A typed target is one curve: the information or the characteristic curve.")
        if len(set(self.locked)) > self.items:
            raise ValueError(f"{len(set(self.locked))} locked items do not fit in a form of {self.items}.")
        if self.chosen and [len(set(ids)) for ids in self.chosen] != [self.items] * self.forms:
            raise ValueError(f'"chosen" must list {self.items} different items for each of {self.forms} forms.')
        return self


class AssemblyInputs(Settings):
    """The used parts of the test, and the assembly. Raw scores, of cuts or of students, are those of `raw_form`.

    `off_grade` picks out the items that are left out as off-grade.
    """

    test: TestData
    settings: Assembly
    raw_form: FormRef | None = None
    off_grade: Condition | None = None


class AssemblyDetails(Settings):
    """What a run settled on: its `settings`, and how its search ended after so many `rounds`.

    Accuracy is for the `population`, with students classified by this `scoring`. If it could not be found,
    `no_accuracy` says why. `attributes` name the columns of the table `attributes`.
    """

    settings: Assembly
    rounds: int
    ending: Ending
    population: NormalPopulation | None = None
    scoring: Literal["summed"] | Estimator = "summed"
    no_accuracy: str = ""
    attributes: tuple[str, ...] = ()
