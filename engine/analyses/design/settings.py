"""The settings, inputs and result details that every design study has."""

from typing import Annotated, Generic, TypeVar

from pydantic import Field

from engine.analyses.multistage.settings import MultistagePanel, PanelRef
from engine.analyses.simulation.settings import SimulationRef
from engine.cat.settings import StudySettings
from engine.irt.estimation import Estimator
from engine.irt.population import NormalPopulation
from engine.model.analysis import Analysis
from engine.model.test import TestData
from engine.settings import Settings

FEWEST_SIMULEES, MAX_SIMULEES = 200, 1_000_000


class DesignStudy(Analysis):
    """The settings of a comparison, a search or a writing plan.

    `simulees` is how many are drawn from the population; see `simulees_of` for its default. `estimator` scores every
    design, and by default is each simulation's first.
    """

    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    simulees: Annotated[int, Field(ge=FEWEST_SIMULEES, le=MAX_SIMULEES)] | None = None
    estimator: Estimator | None = None


S = TypeVar("S", bound=DesignStudy)


class DesignInputs(Settings, Generic[S]):
    """All that a design study's run uses.

    `simulations` holds the design of each simulation that the `settings` name, and `panels` each multistage test.
    `simulees` is the number to draw.
    """

    test: TestData
    settings: S
    simulations: dict[SimulationRef, StudySettings]
    simulees: int
    panels: dict[PanelRef, MultistagePanel] = Field(default_factory=dict)


class DesignDescription(Settings):
    """A design as it was run: its `settings` without the blueprint, and the numbers of its `rules` and `items`.

    `rules` is None if there was no blueprint.
    """

    settings: StudySettings
    rules: int | None
    items: int


class DesignDetails(Settings, Generic[S]):
    """The details that describe a design study's result, even once it is out of date.

    The axis of its figures is the reporting scale if it is `scaled`, and otherwise theta. `marks` are the cuts on that
    axis.
    """

    settings: S
    design: DesignDescription
    population: NormalPopulation
    scaled: bool
    marks: tuple[float, ...]
