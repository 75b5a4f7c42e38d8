"""The section for how a simulation chooses items."""

from typing import Any

from engine.analyses.simulation.settings import Simulation
from engine.analyses.simulation.view.design import EXPOSURE_NAMES, SELECTION_NAMES
from engine.errors import InputError
from engine.model.test import Test
from ui.analyses.simulation.section import STUDY, SimulationSection
from ui.analyses.simulation.segments_dialog import blueprint_bank
from ui.blueprint.opening import blueprint_caption, edited_blueprint
from ui.document import Change, Document
from ui.widgets.basics import button, row
from ui.widgets.fields import Choice, CountField, NumberField


class SelectionSection(SimulationSection):
    """The fields for the item selection rule, exposure control and the blueprint."""

    keys = ("selection", "strata", "exposure", "blueprint")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Item selection")
        tip = (
            "What makes an item the best to give next. The last three are vendors' rules, which treat the blueprint as "
            "goals and can miss it. The others always meet it."
        )
        self.rule = self.add_field("", Choice("Selection rule", tip, SELECTION_NAMES.items()))
        self.strata = self.add_field(
            "Strata", CountField("The number of strata", "Groups of items by slope, used flattest first")
        )
        tip = "Randomesque draws from the best few items. The other two hold every item and passage under a ceiling."
        self.exposure = self.add_field(
            "Exposure", Choice("Exposure control", tip, [(None, "No control"), *EXPOSURE_NAMES.items()])
        )
        self.top = self.add_field(
            "Among best", CountField("The number of best items", "Each item is drawn from this many")
        )
        self.ceiling = self.add_field(
            "Ceiling", NumberField("The ceiling", "The largest share of tests that may have any one item, such as 0.25")
        )
        self.blueprint = button(
            "", self.edit_blueprint, "The content limits, passages, enemies and order that tests are to meet"
        )
        self.blueprint.setAccessibleName("Edit the blueprint")
        self._remove = button(
            "Remove", lambda: self.attempt("remove blueprint", lambda _: self.changed(blueprint=None))
        )
        self.add_row("Blueprint", row(self.blueprint, self._remove))

    def show_simulation(self, simulation: Simulation, test: Test) -> None:
        self.rule.put(simulation.selection)
        self.strata.put(simulation.strata)
        self.exposure.put(simulation.exposure and simulation.exposure.rule)
        self.top.put(getattr(simulation.exposure, "items", 5))
        self.ceiling.put(getattr(simulation.exposure, "max_rate", 0.25))
        self.blueprint.setText(blueprint_caption(simulation.blueprint))
        self._remove.setVisible(simulation.blueprint is not None)

    def arrange(self) -> None:
        self.show_rows(self.rule.value() == "stratified", self.strata)
        self.show_rows(self.exposure.value() == "randomesque", self.top)
        self.show_rows(self.exposure.value() not in (None, "randomesque"), self.ceiling)

    def changes(self, simulation: Simulation, test: Test) -> dict[str, Any]:
        exposure = None
        if rule := self.exposure.value():
            limit = {"items": self.top.value()} if rule == "randomesque" else {"max_rate": self.ceiling.value()}
            exposure = {"rule": rule, **limit}
        strata = self.strata.value() if self.rule.value() == "stratified" else simulation.strata
        return {"selection": self.rule.value(), "strata": strata, "exposure": exposure}

    def edit_blueprint(self) -> None:
        """Open the blueprint editor, and keep the blueprint if the analyst accepts it."""

        def edit(test: Test) -> Change | None:
            if not test.bank.items:
                raise InputError("A blueprint is about the bank's items. Add them in Item Bank first.")
            simulation = STUDY.chosen(self.document)
            stop = simulation.stops[0]
            bank, lengths = blueprint_bank(test.bank, simulation), (stop.shortest, stop.longest)
            blueprint = edited_blueprint(self, bank, simulation.blueprint, lengths, weighted=simulation.weighted)
            return None if blueprint == simulation.blueprint else self.changed(blueprint=blueprint)

        self.attempt("edit blueprint", edit)
