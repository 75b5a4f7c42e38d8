"""The section for who takes the simulated tests."""

from typing import Any

from engine.analyses.simulation.kind import default_grid
from engine.analyses.simulation.settings import PostHoc, Simulation
from engine.cat.settings import DrawnSimulees, GridSimulees
from engine.errors import InputError, counted
from engine.irt.responses import Responses
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.simulation.section import STUDY, SimulationSection
from ui.cuts.responses import import_responses
from ui.document import Document
from ui.widgets.basics import button, label, row
from ui.widgets.fields import Choice, CountField, NumberField

_KINDS = [
    (GridSimulees, "On a grid of true θ"),
    (DrawnSimulees, "Drawn from the population"),
    (PostHoc, "Real responses (post-hoc)"),
]
_USUAL_COUNT = 10_000


class SimuleesSection(SimulationSection):
    """The fields for simulees on a grid of true θ, simulees from the population, or real students' responses."""

    keys = ("simulees",)

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Simulees")
        tip = (
            "A grid shows precision along the scale, and draws a few simulees from the population for the overall "
            "figures. A population gives those more exactly, and classification consistency too."
        )
        self.kind = self.add_field("", Choice("Kind of simulees", tip, _KINDS))
        self.low = self.watch(NumberField("The grid's low end", "In the items' metric"))
        self.high = self.watch(NumberField("The grid's high end", "In the items' metric"))
        self.points = self.watch(CountField("The number of points", "Evenly spaced, both ends included"))
        self.replications = self.watch(CountField("The number of simulees at each point", "Replications at each point"))
        self._grid = [
            self.add_row("From", row(self.low, "to", self.high)),
            self.add_row("Points", row(self.points, "with", self.replications, "each")),
        ]
        self.count = self.add_field(
            "Number", CountField("The number of simulees", "The population is set in Cut Scores")
        )
        self.students = label(look="muted")
        tip = "Item scores, with a row for each student or for each response. Names and ids are not kept."
        self._import = self.add_row("", row(button("Import Responses…", self.import_responses, tip), self.students))
        self.responses = self.add_field("File", Choice("Response file", "Any of the test's response files"))
        options = [("skip", "Skip the item"), ("simulate", "Simulate the response")]
        self.missing = self.add_field(
            "If missing", Choice("Missing responses", "For an item that a student did not answer", options)
        )

    def show_simulation(self, simulation: Simulation, test: Test) -> None:
        simulees = simulation.simulees
        grid = simulees if isinstance(simulees, GridSimulees) else default_grid(test)
        self.kind.put(type(simulees))
        for field, value in zip((self.low, self.high, self.points), grid.grid, strict=True):
            field.put(value)
        self.replications.put(grid.replications)
        self.count.put(simulees.count if isinstance(simulees, DrawnSimulees) else _USUAL_COUNT)
        self._show_file(simulees.responses if isinstance(simulees, PostHoc) else None)
        self.missing.put(getattr(simulees, "missing", "skip"))

    def refresh(self) -> None:
        """Also list the files after an edit made here, since choosing one drops any that no analysis uses."""
        super().refresh()
        simulees = STUDY.chosen(self.document).simulees
        if isinstance(simulees, PostHoc):
            self._show_file(simulees.responses)
            self.arrange()

    def arrange(self) -> None:
        self.show_rows(self.kind.value() is GridSimulees, *self._grid)
        self.show_rows(self.kind.value() is DrawnSimulees, self.count)
        self.show_rows(self.kind.value() is PostHoc, self._import, self.missing)
        self.show_rows(self.kind.value() is PostHoc and self.responses.count() > 1, self.responses)

    def changes(self, simulation: Simulation, test: Test) -> dict[str, Any]:
        if self.kind.value() is GridSimulees:
            grid = (self.low.value(), self.high.value(), self.points.value())
            return {"simulees": GridSimulees.checked(grid=grid, replications=self.replications.value())}
        if self.kind.value() is DrawnSimulees:
            return {"simulees": DrawnSimulees.checked(count=self.count.value())}
        if self.responses.value() is None:
            raise InputError("Import the students' scored responses.")
        return {"simulees": PostHoc(responses=self.responses.value(), missing=self.missing.value())}

    def import_responses(self) -> None:
        """Ask for a response file, add it to the test, and make the study a post-hoc study of it."""

        def keep(responses: Responses) -> None:
            def edit(test: Test) -> Project:
                test, name = test.with_responses(responses)
                simulation = self.changed(simulees=PostHoc(responses=name, missing=self.missing.value()))
                return self.document.project.with_test(test).with_analysis(simulation)

            self.attempt("import responses", edit)

        import_responses(self, self.document.test.bank, keep)

    def _show_file(self, name: str | None) -> None:
        """Offer the test's response files. With no `name`, the first is ready to be chosen."""
        held = self.document.test.responses
        self.responses.offer((each, each) for each in held)
        if name is not None:
            self.responses.put(name)
        self.students.setText(counted(held[name].count, "student") if name is not None and name in held else "")
