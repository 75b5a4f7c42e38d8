"""The report's section on named sets of cuts."""

from collections.abc import Sequence

from engine.analyses.classification.cut_sets import as_classified
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.published import published
from engine.analyses.classification.settings import Classification
from engine.analyses.classification.view.cut_sets import OWN, CutSetResult, comparison, finding, summary
from engine.analyses.classification.view.indices import Indices
from engine.analyses.classification.view.privacy import ranges_paragraphs
from engine.analyses.results import cases
from engine.analyses.topic import Topic
from engine.blocks.content import Block, Section, Table
from engine.blocks.stacking import stacked
from engine.model.analysis import Analysis
from engine.model.sources import Sources
from engine.model.test import Test


class CutSetsTopic(Topic):
    """The section that puts each kept set of cuts beside the test's own."""

    key = "cut_sets"
    title = "Sets of cuts"
    tip = "The sets of cuts kept on the Explore tab, beside the test's own: percent in each level, and accuracy"
    presets = ("full", "summary", "classification")
    place = 70
    kind = CLASSIFICATIONS

    @classmethod
    def needs(cls, sources: Sources, analysis: Analysis) -> Sequence[Analysis]:
        return cases(sources, [analysis]) if sources.test(analysis.test).cut_sets else []

    def _outcomes(self, test: Test, analysis: Classification) -> list[CutSetResult]:
        every = (analysis, *CLASSIFICATIONS.variants(analysis, self.material.sources))
        return [CutSetResult(each.variant or OWN, analysis.name, self._indices(test, each)) for each in every]

    def _indices(self, test: Test, analysis: Classification) -> Indices:
        material = self.material
        result = published(material.sources, analysis, material.result(analysis), material.results, material.ranges)
        return Indices(as_classified(test, analysis), result, material.sources.group_names())

    def _analysed(self, test: Test) -> list[Classification]:
        analyses = self.material.of(CLASSIFICATIONS, test) if test.cut_sets else []
        return [each for each in analyses if not self.material.result(each).details.suppressed]

    def findings(self, test: Test) -> list[str]:
        return [finding(self._outcomes(test, each), self.style) for each in self._analysed(test)[:1]]

    def overall_findings(self) -> list[str]:
        found = [f"{test.name}: {text}" for test in self.material.tests for text in self.findings(test)]
        return found if len(found) <= 2 else []

    def overview(self) -> list[Block]:
        return [*stacked((test.name, table) for test in self.material.tests for table in self._summary(test))]

    def highlights(self, test: Test) -> list[Block]:
        return [*self._summary(test)]

    def _summary(self, test: Test) -> list[Table]:
        return [block for each in self._analysed(test)[:1] for block in summary(self._outcomes(test, each))]

    def sections(self, test: Test) -> list[Section]:
        outcomes = [self._outcomes(test, each) for each in self._analysed(test)]
        return [Section("Sets of cuts", comparison(outcomes))] if outcomes else []

    def methods(self) -> list[str]:
        material = self.material
        own = [self._indices(t, each) for t in material.tests for each in self._analysed(t)[:1]]
        if not own:
            return []
        return [
            "Each set of cuts was put in place of the test's own and analyzed in the same way, on the same "
            "population. Every other section of this report uses the test's own cuts.",
            *ranges_paragraphs(own, material.ranges, brief=material.brief),
        ]
