"""The report's section on multistage tests."""

from engine.analyses.multistage.kind import MULTISTAGE_PANELS
from engine.analyses.multistage.view import PanelView
from engine.analyses.topic import MOST_FINDINGS, Material, Topic, section_key
from engine.blocks.content import Block, Paragraph, Section
from engine.blocks.stacking import stacked
from engine.model.test import Test


class MultistageTopic(Topic):
    """The report's section that has the diagram, errors, accuracy and conversion tables of each panel."""

    key = "multistage"
    title = "Multistage tests"
    tip = "Each panel's diagram, precision, accuracy and conversion tables, from Explore"
    presets = ("full", "summary", "simulation")
    kind = MULTISTAGE_PANELS
    advice = "Set up a multistage test in Explore."

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._views = {
            section_key(self.key, panel): PanelView(test, panel.name, material.result(panel), self.style)
            for test in material.tests
            for panel in material.of(MULTISTAGE_PANELS, test)
        }

    def findings(self, test: Test) -> list[str]:
        return [view.finding() for view in self._of(test).values()]

    def overall_findings(self) -> list[str]:
        views = self._views.values()
        return [f"{view.test.name}: {view.finding()}" for view in views] if len(views) <= MOST_FINDINGS else []

    def overview(self) -> list[Block]:
        return [*stacked((view.test.name, view.summary()) for view in self._views.values())]

    def sections(self, test: Test) -> list[Section]:
        return [
            Section(f"Multistage test: {view.name}", [Paragraph(view.finding()), *view.printed()], key)
            for key, view in self._of(test).items()
        ]

    def workbook(self, test: Test) -> list[Section]:
        return [Section(f"Modules: {view.name}", [view.item_table()]) for view in self._of(test).values()]

    def methods(self) -> list[str]:
        if self.material.brief:
            return ["Multistage tests were evaluated exactly, without simulation."] if self._views else []
        return [view.method() for view in self._views.values()]

    def _of(self, test: Test) -> dict[str, PanelView]:
        """Give the views of a test's panels, by their sections' keys."""
        return {key: view for key, view in self._views.items() if view.test.id == test.id}
