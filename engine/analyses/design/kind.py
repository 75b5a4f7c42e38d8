"""What the kinds of design study share: their inputs, their version and their view."""

from abc import abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, TypeVar

from engine.analyses.design.settings import DesignDetails, DesignInputs, DesignStudy, S
from engine.analyses.kind import Kind, Result
from engine.analyses.multistage.kind import MULTISTAGE_PANELS
from engine.analyses.multistage.settings import MultistagePanel
from engine.analyses.simulation.kind import SIMULATIONS, pool_for
from engine.analyses.simulation.settings import Simulation
from engine.cat.settings import AdaptiveDesign, DrawnSimulees, ExposureCeiling, StudySettings
from engine.classification.ranges import RangeRules
from engine.errors import InputError, listed
from engine.irt.population import StudentPopulation
from engine.model.sources import Sources
from engine.model.test import Test
from engine.references import references_in

if TYPE_CHECKING:
    from engine.analyses.design.view import DesignStudyView
    from engine.analyses.results import Results
    from engine.blocks.content import Block

D = TypeVar("D", bound="DesignDetails[Any]")  # quoted, or pydantic would build its schema before the window shows

PAIRED_COLUMNS = ("design", "stat", "value", "difference", "low", "high")
USUAL_SIMULEES = 20_000
# A blueprint or an exposure ceiling makes each test many times slower.
USUAL_CONSTRAINED = 2000
_MOST_INHERITED = 100_000


def simulation_named(sources: Sources, test: Test, name: str) -> Simulation | None:
    """Give the test's simulation of this name, if it has one."""
    return next((each for each in SIMULATIONS.of(sources, test) if each.name == name), None)


def require_simulation(sources: Sources, test: Test, name: str) -> Simulation:
    """Give the test's simulation of this name. Raises InputError if it has none."""
    if not (simulation := simulation_named(sources, test, name)):
        names = [each.name for each in SIMULATIONS.of(sources, test)]
        known = f"Its simulations are {listed(names)}." if names else "Set one up in CAT Simulation."
        raise InputError(f'The test has no simulation named "{name}". {known}')
    return simulation


def _panel(sources: Sources, test: Test, name: str) -> MultistagePanel:
    """Give the test's panel of this name, without its grid. Raises InputError if there is none."""
    panels = {each.name: each for each in MULTISTAGE_PANELS.of(sources, test)}
    if name not in panels:
        known = f"Its panels are {listed(list(panels))}." if panels else "Set one up in Explore."
        raise InputError(f'The test has no multistage panel named "{name}". {known}')
    return panels[name].anonymous().model_copy(update={"grid": None})


def _is_constrained(design: AdaptiveDesign) -> bool:
    return bool(design.blueprints) or isinstance(design.exposure, ExposureCeiling)


def simulees_of(sources: Sources, settings: DesignStudy) -> int:
    """Give the number of simulees that a design study draws.

    Unless it is set, that is the usual number or, if its simulations draw more, as many as they do (up to 100,000).
    """
    if settings.simulees:
        return settings.simulees
    test, names = sources.test(settings.test), references_in(settings, {SIMULATIONS.key})
    named = [simulation for each in names if (simulation := simulation_named(sources, test, each.name))]
    slow = any(map(_is_constrained, named))
    drawn = [min(each.simulees.count, _MOST_INHERITED) for each in named if isinstance(each.simulees, DrawnSimulees)]
    return max([USUAL_CONSTRAINED if slow else USUAL_SIMULEES, *drawn])


class DesignKind(Kind[S, DesignInputs[S], D]):
    """A kind of analysis that tries designs on simulees of its own.

    A subclass sets `inputs_class` to `DesignInputs[its settings]`, so that the fingerprint covers all of their fields.
    It sets `uses_categories` if its result depends on the reporting categories of its simulations, and
    `takes_segments` if it changes neither their length nor their pool.
    """

    inputs_class: type[DesignInputs[S]]
    uses_categories = False
    takes_segments = False

    @abstractmethod
    def view_class(self) -> type["DesignStudyView[S, D]"]:
        """Give the class that puts a result into words, tables and figures."""

    def stops_tried(self, settings: S, simulation: str) -> Collection[str | None] | None:
        """Give the keys of the stopping rules that a run reads from a simulation, or None if it reads them all.

        A key of None stands for the first rule.
        """
        return None

    def inputs(self, settings: S, sources: Sources) -> DesignInputs[S]:
        test = sources.test(settings.test)
        names = [each.name for each in references_in(settings, {SIMULATIONS.key})]
        designs = {name: self._design(sources, settings, name) for name in names}
        panels = {
            each.name: _panel(sources, test, each.name) for each in references_in(settings, {MULTISTAGE_PANELS.key})
        }
        return self.inputs_class(
            test=pool_for(
                test, [settings, *designs.values(), *panels.values()], main=True, adaptive=bool(designs or panels)
            ),
            settings=settings.anonymous(),
            simulations=designs,
            simulees=simulees_of(sources, settings),
            panels=panels,
        )

    def version(self, inputs: DesignInputs[S]) -> int:
        designs = inputs.simulations.values()
        if isinstance(inputs.test.population, StudentPopulation) or any(design.slow for design in designs):
            return 5
        return 4 if any(map(_is_constrained, designs)) else 2

    def view(
        self, settings: S, result: Result[D], sources: Sources, results: "Results", rules: RangeRules
    ) -> list["Block"]:
        from engine.blocks.content import NumberStyle, Paragraph

        view = self.view_class()(sources.test(settings.test), settings.name, result, NumberStyle())
        return [Paragraph(view.finding()), *view.blocks()]

    def _design(self, sources: Sources, settings: S, name: str) -> StudySettings:
        """Give a simulation's design without its seed, its simulees, and the estimators and stops that go unused."""
        test = sources.test(settings.test)
        simulation = require_simulation(sources, test, name)
        if simulation.segments and not self.takes_segments:
            raise InputError(
                f'This study varies the length or the pool of a test in one part, but "{name}" has segments, each with '
                "its own. Duplicate that simulation, change its segments, and put both in a comparison."
            )
        design = simulation.settled(test).given_to(
            DrawnSimulees(count=1), simulation.categories_on(test) if self.uses_categories else None
        )
        stops = design.stops
        tried = {key or stops[0].key for key in self.stops_tried(settings, name) or ()}
        if tried and tried <= {stop.key for stop in stops}:  # or all stay, for the message that lists them
            stops = tuple(stop for stop in stops if stop.key in tried)
        estimators = (settings.estimator or design.estimators[0],)
        return design.edited(seed=1, retest=0, second_attempt=False, estimators=estimators, stops=stops)
