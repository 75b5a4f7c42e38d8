"""What an analyst chooses for a multistage panel, and what its result records."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.assembly.settings import Blueprint
from engine.errors import InputError
from engine.irt.population import NormalPopulation
from engine.model.analysis import Analysis
from engine.model.parts import MAX_FORM_ITEMS
from engine.model.test import TestData
from engine.references import FormRef, ItemRef, Reference
from engine.settings import Interval, Name, Number, Settings, require_unique

MAX_STAGES = 5
MAX_STAGE_MODULES = 7  # as many as a figure has line styles
MAX_PATHS = 100
MAX_PATH_POINTS = 300
USUAL_GRID_POINTS, MAX_GRID_POINTS = 33, 201

Scoring = Literal["tcc", "eap", "eap_routed"]
RouteBy = Literal["raw", "theta"]
Proposal = Literal["information", "shares"]

# What the window and reports call each choice.
SCORINGS: dict[Scoring, str] = {
    "tcc": "Characteristic curve",
    "eap": "EAP of the raw score",
    "eap_routed": "EAP of path and raw score",
}
ROUTE_BY: dict[RouteBy, str] = {"raw": "Raw score so far", "theta": "Estimated θ so far"}
PROPOSALS: dict[Proposal, str] = {"information": "Where information crosses", "shares": "For equal shares"}

PanelRef = Annotated[str, Reference("panels")]


class Module(Settings):
    """A set of items that are given together in one `stage`: those of a `form`, or else its own `items`.

    `next` names the modules that follow it, from the lowest scores to the highest, and by default they are its
    neighbours in the next stage. A score at or above one of the `cuts` goes to the higher of two of them. Cuts that are
    left out are proposed.
    """

    name: Name
    stage: Annotated[int, Field(ge=1, le=MAX_STAGES)]
    form: FormRef | None = None
    items: Annotated[tuple[ItemRef, ...], Field(max_length=MAX_FORM_ITEMS)] = ()
    next: Annotated[tuple[Name, ...], Field(max_length=MAX_STAGE_MODULES)] = ()
    cuts: Annotated[tuple[Number, ...], Field(max_length=MAX_STAGE_MODULES - 1)] = ()

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.form is not None and self.items:
            raise ValueError(f'The module "{self.name}" has either a "form" or "items", not both.')
        if repeated := next((id_ for k, id_ in enumerate(self.items) if id_ in self.items[:k]), None):
            raise ValueError(f'The module "{self.name}" lists the item "{repeated}" twice.')
        if len(set(self.next)) < len(self.next):
            raise ValueError(f'The module "{self.name}" has two routes to one module. Give each one range of scores.')
        if any(above <= below for below, above in pairwise(self.cuts)):
            raise ValueError(f'The routing cuts after "{self.name}" must be in increasing order.')
        return self

    def ids_in(self, test: TestData) -> tuple[str, ...]:
        """Give the ids of the module's items. Raises InputError if the test lacks its form."""
        return self.items if self.form is None else test.form_ids(self.form)


def stage_sizes(shape: str) -> list[int]:
    """Read the number of modules in each stage from a shape such as "1-3-3". Raises InputError."""
    if not re.fullmatch(r"1(\s*[-–, ]\s*\d){0,20}", shape.strip(), re.ASCII):
        raise InputError("Write the number of modules in each stage, starting with 1, as in 1-3-3.")
    sizes = [int(digit) for digit in re.findall(r"\d", shape)]
    if len(sizes) > MAX_STAGES or not all(1 <= size <= MAX_STAGE_MODULES for size in sizes):
        raise InputError(f"A panel has up to {MAX_STAGES} stages, each with 1 to {MAX_STAGE_MODULES} modules.")
    return sizes


class PanelAssembly(Settings):
    """How modules are assembled: the panel's `shape`, and the `items` in a module of each stage or of every stage.

    Every whole path meets the `blueprint`. Items that the bank marks as `off_grade` are left out unless that is set.
    """

    shape: Annotated[str, Field(max_length=50)]
    items: tuple[Annotated[int, Field(ge=1, le=MAX_FORM_ITEMS)], ...]
    blueprint: Blueprint | None = None
    off_grade: bool = False

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if len(self.items) not in (1, stages := len(stage_sizes(self.shape))):
            raise ValueError(f"Give one number of items for all stages, or one for each of the {stages}.")
        return self

    @property
    def lengths(self) -> tuple[int, ...]:
        """The number of items in a module of each stage."""
        return self.items if len(self.items) > 1 else self.items * len(stage_sizes(self.shape))


class MultistagePanel(Analysis):
    """A multistage test. Each student takes one of the `modules` of each stage, which are listed easiest first.

    Students are routed by their raw score on all of their modules so far, or by the theta that this score converts to.
    `propose` is the rule for the cuts that modules leave out. `scoring` converts a path's raw score to theta, and
    `bounds` limit the thetas of "tcc". `grid` is (low, high, points) for the true thetas of the conditional figures.
    `assembly` is only kept for the next time that the modules are assembled.
    """

    kind = "panels"
    plural = "multistage panels"

    modules: Annotated[tuple[Module, ...], Field(max_length=MAX_STAGES * MAX_STAGE_MODULES)]
    route_by: RouteBy = "raw"
    propose: Proposal = "information"
    scoring: Scoring = "tcc"
    bounds: Interval | None = None
    grid: tuple[Number, Number, Annotated[int, Field(ge=2, le=MAX_GRID_POINTS)]] | None = None
    assembly: PanelAssembly | None = None

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require_unique([module.name for module in self.modules], "modules")
        stages = self.stages
        if not stages or len(stages[0]) != 1:
            raise ValueError("Stage 1 needs exactly one module, which every student takes.")
        for number, stage in enumerate(stages, 1):
            if not 1 <= len(stage) <= MAX_STAGE_MODULES:
                raise ValueError(f"A stage has 1 to {MAX_STAGE_MODULES} modules, but stage {number} has {len(stage)}.")
        for module in self.modules:
            self._check_routes(module)
        if self.grid and self.grid[0] >= self.grid[1]:
            raise ValueError("The grid's low end must be below its high end.")
        return self

    def _check_routes(self, module: Module) -> None:
        following = self.names_in(module.stage + 1)
        if unknown := [name for name in module.next if name not in following]:
            raise ValueError(f'"{module.name}" routes to "{unknown[0]}", which is not a module of the next stage.')
        routes = len(self.next_of(module))
        if module.cuts and len(module.cuts) != routes - 1:
            raise ValueError(
                f'"{module.name}" needs one routing cut between each two of its routes: {max(routes - 1, 0)} in all, '
                f"not {len(module.cuts)}."
            )
        if self.route_by == "raw" and any(cut < 0 or not cut.is_integer() for cut in module.cuts):
            raise ValueError(f'The routing cuts after "{module.name}" are raw scores, so they must be whole numbers.')

    def anonymous(self) -> Self:
        return super().anonymous().model_copy(update={"assembly": None})

    @property
    def stages(self) -> list[list[Module]]:
        """The modules of each stage, in order."""
        last = max((module.stage for module in self.modules), default=0)
        return [[module for module in self.modules if module.stage == stage] for stage in range(1, last + 1)]

    @property
    def shape(self) -> str:
        """The numbers of modules in the stages, as in "1-3-3"."""
        return "-".join(str(len(stage)) for stage in self.stages)

    def module(self, name: str) -> Module:
        """Give the module of this name."""
        return next(module for module in self.modules if module.name == name)

    def names_in(self, stage: int) -> list[str]:
        """Name the modules of one stage. A stage past the last has none."""
        return [module.name for module in self.modules if module.stage == stage]

    def next_of(self, module: Module) -> Sequence[str]:
        """Name the modules that a module routes to. By default nobody moves by more than one step of difficulty."""
        if module.next:
            return module.next
        own, following = self.names_in(module.stage), self.names_in(module.stage + 1)
        place = Fraction(2 * own.index(module.name) + 1, 2 * len(own))
        away = [abs(Fraction(2 * k + 1, 2 * len(following)) - place) for k in range(len(following))]
        # At least the two nearest, or the stage would not adapt.
        reach = max([Fraction(1, max(min(len(own), len(following)), 1)), *sorted(away)[:2]])
        return [name for name, distance in zip(following, away, strict=True) if distance <= reach]


class PanelInputs(Settings):
    """The used parts of the test, and the panel."""

    test: TestData
    settings: MultistagePanel


class PanelDetails(Settings):
    """What a panel's evaluation settled on.

    `panel` has every route and cut spelled out, and `proposed` names the modules whose cuts were proposed.
    `paths` list their modules, in the tables' order. The `population`, `bounds` and `true_cuts` are on theta, and
    `marks` are those cuts on any reporting scale.
    """

    panel: MultistagePanel
    proposed: tuple[str, ...] = ()
    paths: tuple[tuple[str, ...], ...]
    population: NormalPopulation
    bounds: tuple[float, float]
    true_cuts: tuple[float, ...] = ()
    marks: tuple[float, ...] = ()
