"""The report's section on assembled forms."""

from engine.analyses.assembly.kind import ASSEMBLIES
from engine.analyses.assembly.view import AssemblyView
from engine.analyses.topic import Material, Topic, about, section_key
from engine.blocks.content import Block, Column, Paragraph, Section, Table
from engine.model.test import Test


class AssemblyTopic(Topic):
    """The report's section that has each assembly's curves, accuracy, blueprint counts and items."""

    key = "assemblies"
    title = "Assembled forms"
    tip = "The curves, blueprint counts and items of the forms that were assembled in Explore"
    presets = ("full", "summary")
    kind = ASSEMBLIES
    advice = "Assemble forms in Explore."

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._views = {
            test.id: [
                (each, AssemblyView(test, material.result(each), self.style)) for each in material.of(ASSEMBLIES, test)
            ]
            for test in material.tests
        }

    def findings(self, test: Test) -> list[str]:
        return [f"{each.name}: {view.finding()}" for each, view in self._views[test.id]]

    def overview(self) -> list[Block]:
        rows = [
            (test.name, each.name, view.finding())
            for test in self.material.tests
            for each, view in self._views[test.id]
        ]
        columns = [Column(name, "text") for name in ("Test", "Assembly", "Result")]
        return [Table(self.title, columns, rows)] if rows else []

    def highlights(self, test: Test) -> list[Block]:
        return [about(each.name, view.summary()) for each, view in self._views[test.id]]

    def sections(self, test: Test) -> list[Section]:
        views = self._views[test.id]
        return [
            Section(
                f"{self.title}: {each.name}",
                [Paragraph(view.finding()), *(about(each.name, b) if views[1:] else b for b in view.blocks())],
                section_key(self.key, each),
            )
            for each, view in views
        ]

    def methods(self) -> list[str]:
        return [view.method() for views in self._views.values() for _, view in views]
