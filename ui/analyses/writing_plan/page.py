"""The page "Which items to write?", which finds where a pool runs short and what new items would gain."""

from typing import Any

from engine.analyses.comparison.settings import ComparedDesign
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.writing_plan.kind import WRITING_PLANS
from engine.analyses.writing_plan.settings import WritingPlan
from engine.analyses.writing_plan.typical import MAX_CATEGORIES
from engine.assembly.attributes import Attributes
from engine.model.test import Test
from engine.project.model import Project
from ui.analyses.comparison.page import adaptive_designs, missing_text, spelled_out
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
        self.design = self.add_field("For", Choice("The design", "A study from CAT Simulation, and its stopping rule"))
        tip = "Typical items are copies of the pool's own, moved along the scale. Passages are copied whole."
        self.items = self.add_field("How many", CountField("The number of new items", tip))
        tip = "Where the items are most informative, in the items' metric"
        self.theta = self.add_field("At θ", NumberField("The new items' θ", tip, "Where it runs short"))
        self.attribute = self.add_row("Categories", Choice("Categories", "The attribute that holds the categories"))
        self.attribute.entered.connect(self._choose_attribute)
        self.category = self.add_field("Write in", Choice("The new items' category", "The category of the new items"))

    def show_analysis(self, plan: WritingPlan, test: Test) -> None:
        chosen, offered = (
            spelled_out(ComparedDesign(simulation=plan.simulation, stop=plan.stop), self.document.project, test),
            adaptive_designs(self.document.project, test),
        )
        self.design.offer(
            {chosen: missing_text(chosen), **offered}.items() if chosen not in offered else offered.items()
        )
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

    def _choose_attribute(self) -> None:
        self._offer_categories(self.document.test)
        self.commit()

    def _offer_categories(self, test: Test) -> None:
        name, bank = self.attribute.value(), test.bank
        values = (
            Attributes(bank.items, bank.attribute_names).column(name).filled if name in bank.attribute_names else []
        )
        self.category.offer([(None, "Those that run short"), *((value, value) for value in values[:MAX_CATEGORIES])])


class WritingPage(AnalysisPage):
    """The settings and the result of the selected writing plan."""

    manual = "items-to-write.md"

    def __init__(self, document: Document) -> None:
        super().__init__(document, SUBJECT)
        self.items = self.add_section(ItemsSection(document))
        self.sampling = self.add_section(SamplingSection(document, SUBJECT))
