"""What an analyst chooses for a comparison of designs."""

from typing import Literal, Self

from pydantic import model_validator

from engine.analyses.design.settings import DesignDescription, DesignDetails, DesignStudy
from engine.analyses.multistage.settings import MultistagePanel, PanelRef
from engine.analyses.simulation.settings import SimulationRef, StopRef
from engine.irt.estimation import Estimator
from engine.references import FormRef
from engine.settings import Settings

MAX_DESIGNS = 7  # as many as a figure has line styles


class ComparedDesign(Settings):
    """One design to compare: a fixed `form`, a multistage `panel`, or a `simulation` under one `stop`.

    By default that is the simulation's first stopping rule.
    """

    simulation: SimulationRef | None = None
    stop: StopRef | None = None
    form: FormRef | None = None
    panel: PanelRef | None = None

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if [self.simulation, self.form, self.panel].count(None) != 2 or (self.stop and self.simulation is None):
            raise ValueError('A design is either a "form", a "panel", or a "simulation" with an optional "stop".')
        return self

    @property
    def fixed_title(self) -> str:
        """The title of a form or a panel. A form whose name says that it is one needs no word before it."""
        if self.form is None:
            return f"Multistage {self.panel}"
        return self.form if "form" in self.form.casefold().split() else f"Form {self.form}"


class Comparison(DesignStudy):
    """A comparison of each of the `designs` with the first.

    Forms are scored by `form_scoring`. By default that is "summed", the raw score, for a form that has a
    conversion table or where the cuts or the students' scores are raw. Otherwise it is the comparison's estimator, or
    else the first simulation's, or else EAP.
    """

    kind = "comparisons"
    plural = "comparisons"

    designs: tuple[ComparedDesign, ...]
    form_scoring: Estimator | Literal["summed"] | None = None

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if len(self.designs) > MAX_DESIGNS:
            raise ValueError(f"At most {MAX_DESIGNS} designs can be compared at a time.")
        if len(set(self.designs)) < len(self.designs):
            raise ValueError("A design is listed twice.")
        return self


class ComparedDescription(DesignDescription):
    """A compared design as it was run. A form that was scored `by_sum`, its raw score, has `raw_cuts`.

    A multistage test has its `panel`, with every route and cut spelled out.
    """

    by_sum: bool
    raw_cuts: tuple[float, ...] = ()
    panel: MultistagePanel | None = None


class ComparisonDetails(DesignDetails[Comparison]):
    """The details of a comparison's result. `designs` are in the order of the settings. `true_cuts` are on theta."""

    designs: tuple[ComparedDescription, ...]
    true_cuts: tuple[float, ...] = ()
