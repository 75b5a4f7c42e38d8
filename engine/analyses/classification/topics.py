"""The report's sections on classification and on student groups."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeGuard

from engine.analyses.classification.forms import has_only_a_pool
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.classification.published import published
from engine.analyses.classification.settings import Rudner
from engine.analyses.classification.view import chapter, text
from engine.analyses.classification.view.digest import across_tests, cuts_table, plain_methods, tests_table
from engine.analyses.classification.view.groups import suppressed_throughout
from engine.analyses.classification.view.indices import SHARE
from engine.analyses.classification.view.privacy import ranges_paragraphs, suppression_paragraphs
from engine.analyses.classification.view.result import ClassificationView, by_form, comparison
from engine.analyses.reliability.topics import forms_with_reliability
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.topic import Material, Topic, about, question, section_key
from engine.blocks.content import Block, Section, Table, Value
from engine.blocks.phrases import joined
from engine.blocks.stacking import stacked
from engine.classification.ranges import Range
from engine.irt.scales import TableScale
from engine.model.test import Test

_TITLE = "Classification accuracy and consistency"
_RELIABILITY = (
    "The standard error of measurement (SEM) is the scores' SD times the square root of one minus their reliability. "
    "The conditional SEM is the error of a student whose true score is at a given point of the scale."
)
_ACCURACY = (
    "Every score has some measurement error, so a student's level may differ from the true level, which a score "
    "without error would give. Accuracy is the share of students who are placed in their true level. Consistency is "
    "the share who would be placed in the same level by two independent administrations. A false positive is placed "
    "above the true level and a false negative below it; both are shares of all students."
)
_AT_CUTS = (
    "At a single cut, only the side of that cut on which a student falls counts. These rates are therefore higher than "
    "the overall ones, and are the ones that bear on a decision such as whether a student is proficient."
)
_BY_LEVEL = (
    "Among the students who are placed in a level, accuracy is the share who are truly in it, and consistency is the "
    "share who would be placed in it again. Both tend to be lower in a narrow level."
)
_BY_METHOD = "The tables above use each test's first method. The others are shown for comparison."
_GROUPS = (
    "Each group's accuracy and consistency depend on the test's precision and on how many of the group's students "
    "score near a cut, so a lower rate does not by itself mean that the group is measured less well."
)


def published_views(material: Material, test: Test) -> list[ClassificationView]:
    """Give the views, as they may be printed, of the test's reported analyses that have figures."""
    sources = material.sources
    return [
        ClassificationView(sources, each, published(sources, each, result, material.results, material.ranges))
        for each in material.of(CLASSIFICATIONS, test)
        if not (result := material.result(each)).details.suppressed
    ]


def _across(views: Iterable[ClassificationView], table: Callable[[ClassificationView], Table]) -> list[Table]:
    return stacked((view.name, table(view)) for view in views)


def _cases(views: Iterable[ClassificationView]) -> list[text.Case]:
    return [(view.test, view.analysis, view.result) for view in views]


class _OfClassifications(Topic):
    """The base of the first two sections. Either brings the findings and the methods, which a report prints once."""

    kind = CLASSIFICATIONS
    advice = "Enter cut scores on the Cut Scores tab."

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._views = {test.id: published_views(material, test) for test in material.tests}
        self._first = [views[0] for views in self._views.values() if views]
        # The chapter has a row for each form, from the first of its analyses. The summary has one for each test.
        self._forms = [] if material.brief else [own for views in self._views.values() for own in by_form(views)]
        self._rows = [views[0] for views in self._forms] or self._first
        # Where a test has no reliability analysis, its classification supplies the reliability and standard errors.
        forms = {test.id: forms_with_reliability(material, test) for test in material.tests}
        self._for_reliability = [
            view
            for view in self._rows
            if not (own := forms[view.test.id]) or (view.name != view.test.name and view.form not in own)
        ]

    def yields_headline(self, test: Test) -> bool:
        return all(view.supposes_whole_pool for view in self._views[test.id][:1])

    def _of_others(self, tables: Sequence[Table]) -> list[Block]:
        """Caption tables of reliability so that they differ from those of the tests that have such an analysis."""
        return [about("other tests", each) if len(self._for_reliability) < len(self._rows) else each for each in tables]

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
        reasons = {each.name: self.material.result(each).details.suppressed for each in analyses}
        return [f"“{name}”: {why}" if self._views[test.id] else why for name, why in reasons.items() if why]

    def methods(self) -> list[str]:
        views = [view for views in self._views.values() for view in views]
        indices = [view.indices for view in views]
        ranges = ranges_paragraphs(indices, self.material.ranges, brief=self.material.brief)
        if self.material.brief:
            return [plain_methods(self._first), *ranges] if self._first else []
        if not views:
            return []
        methods = text.method_paragraphs(_cases(views))
        return [
            # With several tests, the other indices are defined above their tables.
            *([text.INDICES, *methods] if len(self.material.tests) == 1 else [*methods, text.KAPPA]),
            *text.reliability_paragraphs(_cases(views if self.material.detailed else self._for_reliability)),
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
            found.append("The share of students in each level comes from students' scores, and not from a model.")
        return found


class ClassificationTopic(_OfClassifications):
    """The section on accuracy and consistency for all students."""

    key = "classification"
    title = "Classification"
    tip = "Students in each level, and how often it is their true level: overall, at each cut and by level"
    presets = ("full", "summary", "classification")
    place = 50

    def overview(self) -> list[Block]:
        each = [about(view.test.name, view.accuracy_table()) for view in self._first if len(self._first) <= 2]
        return [tests_table(self._first), *each] if len(self._first) > 1 else each

    def across_tests(self) -> list[Section]:
        title = "Reliability and standard errors"
        if len(self._for_reliability) < len(self._rows):
            title += " of the other tests"
        errors = [
            *_across(self._for_reliability, partial(chapter.reliability, groups=False)),
            *_across(self._for_reliability, chapter.errors_at_cuts),
        ]
        return [
            *question(title, "classification-reliability", _RELIABILITY, self._of_others(errors)),
            *question("Performance levels", "classification-shares", "", _across(self._rows, chapter.in_levels)),
            *self._agreement(),
        ]

    def _agreement(self) -> list[Section]:
        methods = list(dict.fromkeys(view.method for view in self._rows))
        lead = f"{_ACCURACY} The method is that of {methods[0]}." if len(methods) == 1 else _ACCURACY
        at_cuts = _across((view for view in self._rows if len(view.levels) > 2), chapter.at_cuts)
        by_level = [
            table
            for stat in ("accuracy", "consistency")
            for table in _across(self._rows, partial(chapter.by_level, stat=stat))
        ]
        by_method = stacked((views[0].name, chapter.by_method(views)) for views in self._forms if len(views) > 1)
        blocks = [
            *_across(self._rows, partial(chapter.overall, method=len(methods) > 1)),
            *question("At each cut", "classification-cuts", _AT_CUTS, at_cuts),
            *question("By performance level", "classification-levels", _BY_LEVEL, by_level),
            *question("By method", "classification-methods", _BY_METHOD, by_method),
        ]
        return question(_TITLE, self.key, lead, blocks)

    def highlights(self, test: Test) -> list[Block]:
        blocks: list[Block] = []
        for view in self._views[test.id][:1]:
            blocks += [view.accuracy_table(), *([cuts_table(view)] if len(view.levels) > 2 else [])]
            if not self.material.has(SIMULATIONS, test):  # two pages have room for one or the other
                blocks.append(view.curves())
        return blocks

    def sections(self, test: Test) -> list[Section]:
        views = self._views[test.id]
        own = [self._section(_TITLE, v, [*v.tables(), *v.overall_tables(), v.settings()]) for v in views]
        if len(views) < 2:
            return own
        key = section_key("classification-methods", test)
        return [Section("Classification analyses compared", comparison(views), key), *own]


class GroupsTopic(_OfClassifications):
    """The section on each student group."""

    key = "groups"
    title = "Student groups"
    tip = "Reliability, percent in each level, accuracy and consistency for each student group"
    presets = ("full", "classification")
    place = 60

    def _grouped(self, test: Test) -> list[ClassificationView]:
        return [view for view in self._views[test.id] if view.grouped]

    def across_tests(self) -> list[Section]:
        """Give the tables by group, from each test's first analysis that has groups."""
        views = [view for test in self.material.tests for view in self._grouped(test)[:1]]
        without = suppressed_throughout([view.indices for view in views])
        unreported = {view.test.id for view in self._for_reliability}
        reliability = partial(chapter.reliability, groups=True, without=without)
        errors = _across((view for view in views if view.test.id in unreported), reliability)
        agreement = [
            table
            for stat in ("accuracy", "consistency")
            for table in _across(views, partial(chapter.groups_agreement, stat=stat, without=without))
        ]
        shares = _across(views, partial(chapter.groups_in_levels, without=without))
        blocks = [
            *question("Reliability by group", "groups-reliability", "", self._of_others(errors)),
            *question("Performance levels by group", "groups-shares", "", shares),
            *question("Accuracy and consistency by group", "groups-accuracy", _GROUPS, agreement),
        ]
        return question(self.title, self.key, "", blocks)

    def sections(self, test: Test) -> list[Section]:
        """Give each analysis's tables. Analyses of the same students describe them alike, and such a table is printed
        once.
        """
        sections, printed = [], set[str]()
        for view in self._grouped(test):
            tables = {_likeness(table): table for table in view.group_tables()}
            fresh = [table for likeness, table in tables.items() if likeness not in printed]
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
