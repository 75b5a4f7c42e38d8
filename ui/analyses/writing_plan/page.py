"""The page "Which items to write?", which finds where a pool runs short and what new items would gain."""

from typing import Any

from engine.analyses.comparison.settings import ComparedDesign
from engine.analyses.design.kind import simulation_named
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.writing_plan.kind import WRITING_PLANS
from engine.analyses.writing_plan.settings import WritingPlan
from engine.analyses.writing_plan.typical import MAX_CATEGORIES
from engine.assembly.attributes import Attributes
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.comparison.designs import adaptive_designs, missing_text, with_stop_named
from ui.analyses.design import SamplingSection
from ui.analyses.page import AnalysisPage, AnalysisSection, Subject
from ui.document import Document
from ui.widgets.fields import Choice, CountField, NumberField


def _lacking(project: Project, test: Test) -> tuple[str, str] | None:
    if not test.bank.items:
        return "Finding where a pool runs short needs its items. Add them first.", "Item Bank"
    if not SIMULATIONS.of(project, test):
        return "What a pool lacks depends on the adaptive test that draws on it. Set one up first.", "CAT Simulation"
    return None


SUBJECT = Subject(
    "Plan",
    WRITING_PLANS,
    "Where the pool runs short will appear here, with what new items would gain. The bank itself is not changed.",
    _lacking,
)


class ItemsSection(AnalysisSection):
    """Edits the adaptive design that the new items are for, and their number, θ and category."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT, "New items")
        self.design = self.add_row("For", Choice("The design", "A study from CAT Simulation, and its stopping rule"))
        self.design.entered.connect(self._choose_categories)
        tip = "Typical items are copies of the pool's own, moved along the scale. Passages are copied whole."
        self.items = self.add_field("How many", CountField("The number of new items", tip))
        tip = "Where the items are most informative, in the items' metric"
        self.theta = self.add_field("At θ", NumberField("The new items' θ", tip, "Where it runs short"))
        self.attribute = self.add_row("Categories", Choice("Categories", "The attribute that holds the categories"))
        self.attribute.entered.connect(self._choose_categories)
        self.category = self.add_field("Write in", Choice("The new items' category", "The category of the new items"))

    def part(self, test: Test) -> Any:
        return super().part(test), test.reporting_categories

    def show_analysis(self, plan: WritingPlan, test: Test) -> None:
        project = self.document.project
        chosen = with_stop_named(ComparedDesign(simulation=plan.simulation, stop=plan.stop), project, test)
        offered = adaptive_designs(project, test)
        if chosen not in offered:
            offered = {chosen: missing_text(chosen), **offered}
        self.design.offer(offered.items())
        self.design.put(chosen)
        self.items.put(plan.items)
        self.theta.put(plan.theta)
        self.attribute.offer([(None, "The study's own"), *((name, name) for name in test.bank.attribute_names)])
        self.attribute.put(plan.attribute)
        self._offer_categories(test)
        self.category.put(plan.category)

    def arrange(self) -> None:
        self.show_rows(self.attribute.count() > 1, self.attribute)
        self.show_rows(self.category.count() > 1, self.category)

    def changes(self) -> dict[str, Any]:
        entry = self.design.value()
        fields: dict[str, Any] = {
            "items": self.items,
            "theta": self.theta,
            "attribute": self.attribute,
            "category": self.category,
        }
        return {"simulation": entry.simulation, "stop": entry.stop, **{key: f.value() for key, f in fields.items()}}

    def _choose_categories(self) -> None:
        """Apply a choice that can change the categories. The one to write in stays if it is still among them."""
        category = self.category.value()
        offered = self._offer_categories(self.document.test)
        self.category.put(category if category in offered else None)
        self.commit()

    def _offer_categories(self, test: Test) -> list[str]:
        study = simulation_named(self.document.project, test, self.design.value().simulation)
        name, bank = self.attribute.value() or (study.categories_on(test) if study else None), test.bank
        values = (
            Attributes(bank.items, bank.attribute_names).column(name).filled[:MAX_CATEGORIES]
            if name is not None and name in bank.attribute_names
            else []
        )
        self.category.offer([(None, "Those that run short"), *((value, value) for value in values)])
        return values


class WritingPage(AnalysisPage):
    """The settings and the result of the selected writing plan."""

    manual = "items-to-write.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT)
        self.items = self.add_section(ItemsSection(document))
        self.sampling = self.add_section(SamplingSection(document, SUBJECT))
