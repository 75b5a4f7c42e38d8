"""The base of the report's sections on comparisons, searches and writing plans."""

from typing import Any

from engine.analyses.design.kind import DesignKind
from engine.analyses.topic import MOST_FINDINGS, Material, Topic
from engine.blocks.content import Block, Column, Paragraph, Section, Table
from engine.model.test import Test


class DesignStudyTopic(Topic):
    """The report's section on one `kind` of design study, made from the views of its results."""

    presets = ("full", "summary", "simulation")
    kind: DesignKind[Any, Any]

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._views = {
            test.id: [
                self.kind.view_class()(test, each.name, material.result(each), self.style)
                for each in material.of(self.kind, test)
            ]
            for test in material.tests
        }
        self._all = [(test, view) for test in material.tests for view in self._views[test.id]]

    def findings(self, test: Test) -> list[str]:
        return [view.finding() for view in self._views[test.id]]

    def overall_findings(self) -> list[str]:
        if len(self._all) > MOST_FINDINGS:
            return []
        return [f"{test.name}: {view.finding()}" for test, view in self._all]

    def overview(self) -> list[Block]:
        rows = [(test.name, view.name, view.finding()) for test, view in self._all]
        columns = [Column(name, "text") for name in ("Test", "Analysis", "Answer")]
        return [Table(self.title, columns, rows)] if len(rows) > MOST_FINDINGS else []

    def sections(self, test: Test) -> list[Section]:
        return [
            Section(f"{self.kind.title}: {each.name}", [Paragraph(each.finding()), *each.blocks()])
            for each in self._views[test.id]
        ]

    def methods(self) -> list[str]:
        return [view.method() for _, view in self._all]

    def conventions(self) -> list[str]:
        simulated = [view for _, view in self._all if view.simulated]
        if not simulated:
            return []
        error = "Every simulated figure has a Monte Carlo error, which shrinks as more students are simulated."
        accuracy = (
            "In design questions, accuracy is the mean chance that a simulee's level is right, given the responses and "
            "the population. It estimates the same share as a count does, with less Monte Carlo error."
        )
        return [error, accuracy] if any(view.marks for view in simulated) else [error]
