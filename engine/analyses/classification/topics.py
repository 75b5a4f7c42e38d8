"""The report's sections on classification, on student groups and on score tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

from engine.analyses.classification.forms import form_of
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.published import published
from engine.analyses.classification.settings import Rudner
from engine.analyses.classification.view.digest import across_tests, cuts_table, plain_methods, tests_table
from engine.analyses.classification.view.indices import SHARE
from engine.analyses.classification.view.privacy import ranges_paragraphs
from engine.analyses.classification.view.result import ClassificationView, comparison
from engine.analyses.classification.view.scores import METHODS, score_blocks, scored_forms
from engine.analyses.classification.view.summary import summary_tables
from engine.analyses.classification.view.text import method_paragraphs
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.topic import Material, Topic, about
from engine.blocks.content import Block, Paragraph, Section, Table, Value
from engine.blocks.phrases import form_text, joined
from engine.classification.ranges import Range
from engine.errors import InputError
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale
from engine.model.parts import is_pool
from engine.model.test import Test

_MOST_PRINTED_SCORES = 201


def published_views(material: Material, test: Test) -> list[ClassificationView]:
    """Give the views, as they may be printed, of the test's reported analyses that have figures."""
    simulated = bool(SIMULATIONS.of(material.sources, test))
    return [
        ClassificationView(
            test,
            each,
            published(material.sources, each, result, material.results, material.ranges),
            simulated=simulated,
        )
        for each in material.of(CLASSIFICATIONS, test)
        if not (result := material.result(each)).details.suppressed
    ]


class _OfClassifications(Topic):
    """The base of the first two sections. Either brings the findings and the methods, which a report prints once."""

    kind = CLASSIFICATIONS
    advice = "Enter cut scores on the Cut Scores tab."

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._views = {test.id: published_views(material, test) for test in material.tests}
        self._first = [views[0] for views in self._views.values() if views]

    def yields_headline(self, test: Test) -> bool:
        return all(view.supposes_whole_pool for view in self._views[test.id][:1])

    def _section(self, title: str, view: ClassificationView, blocks: Sequence[Block]) -> Section:
        name = view.analysis.name
        several = len(self.material.of(CLASSIFICATIONS, view.test)) > 1
        return Section(f"{title}: {name}", [about(name, block) for block in blocks] if several else blocks)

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
        return [*across_tests(self._first, self.style), *missing]

    def _suppressions(self, test: Test) -> list[str]:
        """Say why analyses have no figures. Each reason names its analysis, unless the whole test goes without."""
        # A pool has no figures of its own. Where it has a simulation, that one's finding is the headline.
        simulated = self.material.has(SIMULATIONS, test) and not isinstance(test.population, StudentPopulation)
        analyses = [
            each
            for each in self.material.of(CLASSIFICATIONS, test)
            if not (simulated and is_pool(test, form_of(test, each)))
        ]
        reasons = {each.name: self.material.result(each).details.suppressed for each in analyses}
        return [f"“{name}”: {why}" if self._views[test.id] else why for name, why in reasons.items() if why]

    def methods(self) -> list[str]:
        views = [view for views in self._views.values() for view in views]
        ranges = ranges_paragraphs([view.indices for view in views], self.material.ranges, brief=self.material.brief)
        if self.material.brief:
            return [plain_methods(self._first), *ranges] if self._first else []
        return [*method_paragraphs((view.test, view.analysis, view.result) for view in views), *ranges]

    def conventions(self) -> list[str]:
        if not self._first:
            return []
        found = ["A score on a cut is in the higher level.", "The lowest and highest levels are open-ended."]
        if any(view.test.cuts.metric == "scale" for view in self._first):
            found.append("A cut on a rounded scale acts at the lowest ability that reports at or above it.")
        if any(view.test.cuts.metric == "raw" and view.test.bank.items for view in self._first):
            found.append("In IRT methods, a raw cut's true cut is where the test characteristic curve meets it.")
        if self.material.brief:
            return found
        views = [view for views in self._views.values() for view in views]
        if any(view.test.cuts.metric == "scale" and isinstance(view.test.scale, TableScale) for view in views):
            found.append("With a conversion table, a cut's raw cut is read straight from the table.")
        if any(view.result.details.population and not view.indices.has("n") for view in views):
            found.append("A normal population is integrated between the cuts; given a range, it is truncated to it.")
        if any(isinstance(view.analysis, Rudner) and isinstance(view.analysis.se, tuple) for view in views):
            found.append("Standard errors that were entered are linear between their points, and constant beyond them.")
        if any(view.indices.has("observed_share") for view in views):
            found.append("The actual percentage in each level comes from students' scores, and not from a model.")
        return found


class ClassificationTopic(_OfClassifications):
    """The section on accuracy and consistency for all students."""

    key = "classification"
    title = "Classification"
    tip = "How often students are placed in their true level: overall, at each cut and along the scale"
    presets = ("full", "summary", "classification")
    place = 50

    def overview(self) -> list[Block]:
        if not self.material.brief:
            return [*summary_tables(self._first)[len(self._first) < 2 :]] if self._first else []
        each = [about(view.test.name, view.accuracy_table()) for view in self._first if len(self._first) <= 2]
        return [tests_table(self._first), *each] if len(self._first) > 1 else each

    def highlights(self, test: Test) -> list[Block]:
        blocks: list[Block] = []
        for view in self._views[test.id][:1]:
            blocks += [view.accuracy_table(), *([cuts_table(view)] if len(view.levels) > 2 else [])]
            if not self.material.has(SIMULATIONS, test):  # two pages have room for one or the other
                blocks.append(view.curves())
        return blocks

    def sections(self, test: Test) -> list[Section]:
        views = self._views[test.id]
        compared = [Section("Classification analyses compared", comparison(views))] if len(views) > 1 else []
        own = [self._section("Classification", v, [*v.tables(), *v.overall_tables(), v.settings()]) for v in views]
        return compared + own


class GroupsTopic(_OfClassifications):
    """The section on each student group."""

    key = "groups"
    title = "Student groups"
    tip = "Reliability, percent in each level, accuracy and consistency for each student group"
    presets = ("full", "classification")
    place = 60

    def _grouped(self, test: Test) -> list[ClassificationView]:
        return [view for view in self._views[test.id] if view.grouped]

    def sections(self, test: Test) -> list[Section]:
        """Give each analysis's tables. Analyses of the same students describe them alike, and such a table is printed
        once.
        """
        sections, printed = [], set[str]()
        for view in self._grouped(test):
            tables = {_likeness(table): table for table in view.group_tables()}
            fresh = [table for text, table in tables.items() if text not in printed]
            printed |= tables.keys()
            sections.append(self._section("Student groups", view, fresh))
        return [section for section in sections if section.blocks]

    def workbook(self, test: Test) -> list[Section]:
        return [
            Section(f"Every index by group: {view.analysis.name}", [view.every_index()]) for view in self._grouped(test)
        ]


def _likeness(table: Table) -> str:
    """Give a text that is the same for tables that differ only by the rounding of another method's arithmetic."""
    rows = [[round(cell, 10) if _is_exact(cell) else cell for cell in row] for row in table.rows]
    return repr(replace(table, rows=rows))


def _is_exact(cell: Value) -> TypeGuard[float]:
    return isinstance(cell, float) and not isinstance(cell, Range)


def _is_long(block: Block) -> bool:
    """Whether a table is longer than any real form's score table. That of a whole pool would fill ten pages."""
    return isinstance(block, Table) and len(block.rows) > _MOST_PRINTED_SCORES


class ScoresTopic(Topic):
    """The section that holds each form's score table."""

    key = "scores"
    title = "Score tables"
    tip = "Each raw score's θ, scale score, conditional standard error and level"
    presets = ("full", "classification")
    place = 80

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._sections = {test.id: self._of(test) for test in material.tests}

    def _of(self, test: Test) -> list[Section]:
        sections, analyses = [], self.material.of(CLASSIFICATIONS, test)
        for form in scored_forms(test, analyses) if analyses else ():
            try:
                blocks = score_blocks(test, form)
            except InputError as error:  # analyses that need no items can stand without this table
                blocks = [Paragraph(f"There is no score table. {error}")]
            sections.append(Section(f"Scores on {form_text(form)}", blocks))
        return sections

    def sections(self, test: Test) -> list[Section]:
        too_long = Paragraph("The table of every raw score is too long to print, and is in the Excel report.")
        return [
            Section(section.title, [too_long if _is_long(block) else block for block in section.blocks])
            for section in self._sections[test.id]
        ]

    def workbook(self, test: Test) -> list[Section]:
        long = ((section.title, list(filter(_is_long, section.blocks))) for section in self._sections[test.id])
        return [Section(f"{title}, in full", tables) for title, tables in long if tables]

    def methods(self) -> list[str]:
        return [METHODS] if self.material.detailed and any(self._sections.values()) else []
