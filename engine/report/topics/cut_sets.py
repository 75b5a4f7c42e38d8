"""Named sets of cuts beside the test's own."""

from collections.abc import Sequence

from engine.classification.settings import Classification
from engine.project.classifying.cut_sets import case_of
from engine.project.model import Analysis, Test
from engine.report.blocks import Section
from engine.report.cut_sets import OWN, Outcome, comparison, finding
from engine.report.indices import Indices
from engine.report.topics.topic import Topic


class CutSetsTopic(Topic):
    key = "cut_sets"
    title = "Sets of cuts"
    tip = "The sets of cuts kept on the Explore tab, beside the test's own: percent in each level, and accuracy"
    presets = ("full", "classification")

    @staticmethod
    def analyses(test: Test) -> Sequence[Analysis]:
        return test.classifications if test.cut_sets else ()

    def _outcomes(self, test: Test, analysis: Classification) -> list[Outcome]:
        named = [(OWN, (test, analysis)), *((each.name, case_of(test, each, analysis)) for each in test.cut_sets)]
        return [Outcome(name, analysis.name, Indices(case[0], self.material.result(*case))) for name, case in named]

    def _analysed(self, test: Test) -> list[Classification]:
        return self.material.unsuppressed(test) if test.cut_sets else []

    def findings(self, test: Test) -> list[str]:
        return [finding(self._outcomes(test, each), self.style) for each in self._analysed(test)[:1]]

    def sections(self, test: Test) -> list[Section]:
        outcomes = [self._outcomes(test, each) for each in self._analysed(test)]
        return [Section("Sets of cuts", comparison(outcomes))] if outcomes else []

    def methods(self) -> list[str]:
        if not any(map(self._analysed, self.material.tests)):
            return []
        return [
            "Each set of cuts was put in place of the test's own and analyzed in the same way, on the same "
            "population. Every other section of this report uses the test's own cuts."
        ]
