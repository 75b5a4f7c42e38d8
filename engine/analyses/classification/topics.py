"""The report's section on classification accuracy and consistency, for all students."""

from functools import partial

from engine.analyses.classification.base_topic import OfClassifications, across
from engine.analyses.classification.view import chapter
from engine.analyses.classification.view.digest import cuts_table, tests_table
from engine.analyses.classification.view.result import comparison
from engine.analyses.simulation.kind import SIMULATIONS
from engine.analyses.topic import about, question, section_key
from engine.blocks.content import Block, Section
from engine.blocks.stacking import stacked
from engine.model.test import Test

_TITLE = "Classification accuracy and consistency"
_RELIABILITY = (
    "The standard error of measurement (SEM) is the scores' SD times the square root of one minus their reliability. "
    "The conditional SEM (CSEM) is the size of the error at one true score."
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
_BY_METHOD = "Every other table uses the first method that is listed for a test. The rest are for comparison."


class ClassificationTopic(OfClassifications):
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
        errors: list[Block] = [
            *across(self._for_reliability, partial(chapter.reliability, groups=False)),
            *across(self._for_reliability, chapter.errors_at_cuts),
        ]
        if len(self._for_reliability) < len(self._rows):
            title, errors = f"{title} of the other tests", [about("other tests", table) for table in errors]
        return [
            *question(title, "classification-reliability", _RELIABILITY, errors),
            *question("Performance levels", "classification-shares", "", across(self._rows, chapter.in_levels)),
            *self._agreement(),
        ]

    def _agreement(self) -> list[Section]:
        methods = list(dict.fromkeys(view.method for view in self._rows))
        lead = f"{_ACCURACY} The method is that of {methods[0]}." if len(methods) == 1 else _ACCURACY
        at_cuts = across((view for view in self._rows if len(view.levels) > 2), chapter.at_cuts)
        by_level = [
            table
            for stat in ("accuracy", "consistency")
            for table in across(self._rows, partial(chapter.by_level, stat=stat))
        ]
        by_method = stacked((views[0].name, chapter.by_method(views)) for views in self._forms if len(views) > 1)
        blocks: list[Block] = [
            *across(self._rows, partial(chapter.overall, method=len(methods) > 1)),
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
        own = [
            self._section(_TITLE, v, [*v.tables(), *self._not_repeated(v, v.overall_tables()), v.settings()])
            for v in views
        ]
        if len(views) < 2:
            return own
        key = section_key("classification-methods", test)
        return [Section("Classification analyses compared", comparison(views), key), *own]
