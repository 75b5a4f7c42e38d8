"""What the report's sections on classification and on student groups share: their findings and methods."""

from collections.abc import Callable, Iterable, Sequence

from engine.analyses.classification.forms import has_only_a_pool
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.published import published
from engine.analyses.classification.settings import DefaultMethod, Rudner
from engine.analyses.classification.view import text
from engine.analyses.classification.view.digest import across_tests, plain_methods
from engine.analyses.classification.view.groups import SCORES_TITLE
from engine.analyses.classification.view.privacy import ranges_paragraphs, suppression_paragraphs
from engine.analyses.classification.view.result import ClassificationView, by_form
from engine.analyses.reliability.topics import forms_with_reliability
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.topic import Material, Topic, about, section_key
from engine.blocks.content import SHARE, Block, Section, Table
from engine.blocks.phrases import joined
from engine.blocks.stacking import stacked
from engine.errors import cause_of
from engine.irt.scales import TableScale
from engine.model.test import Test


def published_views(material: Material, test: Test) -> list[ClassificationView]:
    """Give the views, as they may be printed, of the test's reported analyses that have figures."""
    sources = material.sources
    return [
        ClassificationView(sources, each, published(sources, each, result, material.results, material.ranges))
        for each in material.of(CLASSIFICATIONS, test)
        if not (result := material.result(each)).details.suppressed
    ]


def across(views: Iterable[ClassificationView], table: Callable[[ClassificationView], Table]) -> list[Table]:
    """Make each view's `table`, and join them across the tests."""
    return stacked((view.name, table(view)) for view in views)


def _cases(views: Iterable[ClassificationView]) -> list[text.Case]:
    return [(view.test, view.analysis, view.result) for view in views]


class OfClassifications(Topic):
    """The base of both sections. Either brings the findings and the methods, which a report prints once."""

    kind = CLASSIFICATIONS
    advice = "Enter cut scores on the Cut Scores tab."

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._views = {test.id: published_views(material, test) for test in material.tests}
        self._first = [views[0] for views in self._views.values() if views]
        # The chapter has a row for each form, from the first of its analyses. The summary has one for each test.
        self._forms = [] if material.brief else [own for views in self._views.values() for own in by_form(views)]
        self._rows = [views[0] for views in self._forms] or self._first
        # A test or form that the section on reliability lacks gets its reliability and errors from its classification.
        self._for_reliability = [view for view in self._rows if not self._has_reliability(view)]

    def _has_reliability(self, view: ClassificationView) -> bool:
        """Whether the report's section on reliability describes this view's test, on the same form."""
        forms = forms_with_reliability(self.material, view.test)
        return bool(forms) and (view.form is None or view.form in forms)

    def _not_repeated(self, view: ClassificationView, tables: Sequence[Table]) -> list[Table]:
        """Leave out the table of scores and reliability where the section on reliability has the same figures."""
        repeated = isinstance(view.analysis, DefaultMethod) and self._has_reliability(view)
        return [table for table in tables if not (repeated and table.title.startswith(SCORES_TITLE))]

    def yields_headline(self, test: Test) -> bool:
        return all(view.supposes_whole_pool for view in self._views[test.id][:1])

    def _section(self, title: str, view: ClassificationView, blocks: Sequence[Block]) -> Section:
        name = view.analysis.name
        if len(self.material.of(CLASSIFICATIONS, view.test)) > 1:
            title, blocks = f"{title}: {name}", [about(name, block) for block in blocks]
        return Section(title, blocks, section_key(self.key, view.analysis))

    def findings(self, test: Test) -> list[str]:
        views = self._views[test.id]
        found = [view.finding(self.style) for view in views[:1]]
        if len(views) > 1:
            others = [
                f"{SHARE.text(view.value('accuracy'), self.style)} by “{view.analysis.name}”" for view in views[1:]
            ]
            found[0] += (
                f" These figures are from the analysis “{views[0].analysis.name}”; accuracy is {joined(others)}."
            )
        return [*found, *self._suppressions(test)]

    def overall_findings(self) -> list[str]:
        missing = [f"{test.name}: {reason}" for test in self.material.tests for reason in self._suppressions(test)]
        if len(self._first) <= 2:
            return [*(f"{view.test.name}: {view.finding(self.style)}" for view in self._first), *missing]
        return [*across_tests(self._rows, self.style), *missing]

    def _suppressions(self, test: Test) -> list[str]:
        """Say why analyses have no figures. Each reason names its analysis, unless the whole test goes without."""
        # A pool has no figures of its own. Where it has a simulation, that one's finding is the headline.
        simulated = self.material.has(SIMULATIONS, test)
        analyses = [
            each for each in self.material.of(CLASSIFICATIONS, test) if not (simulated and has_only_a_pool(test, each))
        ]
        reasons = {each.name: cause_of(self.material.result(each).details.suppressed) for each in analyses}
        return [f"“{name}”: {why}" if self._views[test.id] else why for name, why in reasons.items() if why]

    def methods(self) -> list[str]:
        views = [view for views in self._views.values() for view in views]
        indices = [view.indices for view in views]
        ranges = ranges_paragraphs(indices, self.material.ranges, brief=self.material.brief)
        if self.material.brief:
            return [plain_methods(self._first), *ranges] if self._first else []
        if not views:
            return []
        reliability = text.reliability_paragraphs(_cases(views if self.material.detailed else self._for_reliability))
        defined = any(map(self._has_reliability, views))
        return [
            # With several tests, the indices are defined above their tables.
            text.INDICES if len(self.material.tests) == 1 else text.EXPECTED,
            *text.method_paragraphs(_cases(views)),
            *(each for each in reliability if not (defined and each == text.RELIABILITY)),
            *suppression_paragraphs(indices),
            *ranges,
        ]

    def conventions(self) -> list[str]:
        if not self._first:
            return []
        found = ["A score on a cut is in the higher level.", "The lowest and highest levels are open-ended."]
        if any(view.test.cuts.metric == "scale" for view in self._first):
            found.append("A cut on scale scores corresponds to the lowest ability whose rounded score reaches it.")
        if any(view.test.cuts.metric == "raw" and view.test.bank.items for view in self._first):
            found.append("In IRT methods, a cut on raw scores corresponds to the ability that is expected to score it.")
        if self.material.brief:
            return found
        views = [view for views in self._views.values() for view in views]
        if any(view.test.cuts.metric == "scale" and isinstance(view.test.scale, TableScale) for view in views):
            found.append("Where there is a conversion table, the raw score that reaches a cut is read from it.")
        if any(view.result.details.population and not view.indices.has("n") for view in views):
            found.append("A normal population is integrated between the cuts; given a range, it is truncated to it.")
        if any(isinstance(view.analysis, Rudner) and isinstance(view.analysis.se, tuple) for view in views):
            found.append("Standard errors that were entered are linear between their points, and constant beyond them.")
        if any(view.indices.has("observed_share") for view in views):
            found.append("Where students' scores are known, the share in each level is counted from them.")
        return found
