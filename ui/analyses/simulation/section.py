"""The base of the sections that edit the selected simulation."""

from typing import Any

from engine.analyses.simulation.kind import SIMULATIONS, default_grid
from engine.analyses.simulation.settings import Simulation
from engine.model.analysis import Analysis
from engine.model.test import Test
from ui.analyses.page import Subject
from ui.document import Change
from ui.widgets.section import FormSection

STUDY = Subject("Study", SIMULATIONS)
_UNDER_BLUEPRINT = 100  # simulees at each point


class SimulationSection(FormSection):
    """A group of fields for the settings named in `keys`. Subclasses provide `show_simulation` and `changes`."""

    keys: tuple[str, ...] = ()

    def show_simulation(self, simulation: Simulation, test: Test) -> None:
        """Put the simulation's settings into the fields."""
        raise NotImplementedError

    def changes(self, simulation: Simulation, test: Test) -> dict[str, Any]:
        """Give the settings as the fields have them. Raises InputError."""
        raise NotImplementedError

    def part(self, test: Test) -> Any:
        simulation = STUDY.chosen(self.document)
        return (
            simulation.id,
            [getattr(simulation, key) for key in self.keys],
            list(test.forms),
            list(test.responses),
            test.reporting_categories,
            test.bank.attribute_names,
        )

    def display(self, test: Test) -> None:
        self.show_simulation(STUDY.chosen(self.document), test)

    def applied(self, test: Test) -> Change:
        return self.changed(**self.changes(STUDY.chosen(self.document), test))

    def changed(self, **changes: Any) -> Analysis:
        """Give the selected simulation with some settings changed. Raises InputError.

        Tests under a blueprint take far longer, so a study's first one thins the grid that a new study starts with.
        """
        before, after = STUDY.chosen(self.document), STUDY.changed(self.document, **changes)
        assert isinstance(after, Simulation)
        if after.blueprints and not before.blueprints and after.simulees == (grid := default_grid(self.document.test)):
            self.document.announced.emit(f"Blueprints take longer, so each point has {_UNDER_BLUEPRINT} simulees.")
            return after.edited(simulees=grid.edited(replications=_UNDER_BLUEPRINT))
        return after
