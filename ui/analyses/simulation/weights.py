"""The folded section for the settings of the consortium's rule and of the weighted penalty model."""

from typing import Any

from engine.analyses.simulation.settings import Simulation
from engine.model.test import Test
from ui.analyses.simulation.section import SimulationSection
from ui.document import Document
from ui.widgets.fields import Check, CountField, NumberField


class WeightsSection(SimulationSection):
    """The fields for the chosen selection rule's own settings. It is hidden for a rule that has none."""

    keys = ("selection", "consortium", "penalty")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Selection settings", folded=True)
        fields: list[tuple[str, str, NumberField | Check]] = [
            (
                "blueprint_weight",
                "Blueprint weight",
                NumberField("The blueprint's weight", "How much serving the blueprint counts in the choice of an item"),
            ),
            (
                "information_weight",
                "Information weight",
                NumberField("The weight of information", "How much information at the overall estimate counts"),
            ),
            (
                "category_weight",
                "Category weight",
                NumberField(
                    "The weight of information by category",
                    "How much information at the estimate in the item's reporting category counts. It applies only "
                    "if the study has subscores.",
                ),
            ),
            (
                "shortlist",
                "Shortlist",
                CountField("The shortlist's size", "How many items and passages go on to be ranked by information"),
            ),
            (
                "first_among",
                "First among best",
                CountField("The number of best first items", "A test's first item or passage is drawn from this many"),
            ),
            (
                "strict_maximums",
                "",
                Check("Strict maximums", "Go over a rule's maximum only when every item and passage would"),
            ),
        ]
        self.fields = {key: self.add_field(caption, field) for key, caption, field in fields}

    def show_simulation(self, simulation: Simulation, test: Test) -> None:
        values = _own_settings(simulation)
        self.setVisible(bool(values))
        for key, field in self.fields.items():
            self.show_rows(key in values, field)
            if key in values:
                field.put(values[key])

    def changes(self, simulation: Simulation, test: Test) -> dict[str, Any]:
        """Give the rule's settings. One whose field is empty goes back to its default."""
        typed = {key: self.fields[key].value() for key in _own_settings(simulation)}
        return (
            {simulation.selection: {key: value for key, value in typed.items() if value is not None}} if typed else {}
        )


def _own_settings(simulation: Simulation) -> dict[str, Any]:
    return dict({"consortium": simulation.consortium, "penalty": simulation.penalty}.get(simulation.selection, {}))
