"""The report's section on student groups."""

from dataclasses import replace
from functools import partial
from typing import TypeGuard

from engine.analyses.classification.base_topic import OfClassifications, across
from engine.analyses.classification.view import chapter
from engine.analyses.classification.view.group_notes import suppressed_throughout
from engine.analyses.classification.view.result import ClassificationView
from engine.analyses.topic import about, question
from engine.blocks.content import Block, Section, Table, Value
from engine.classification.ranges import Range
from engine.model.test import Test

_GROUPS = (
    "Each group's accuracy and consistency depend on the test's precision and on how many of the group's students "
    "score near a cut, so a lower rate does not by itself mean that the group is measured less well."
)


class GroupsTopic(OfClassifications):
    """The section on each student group."""

    key = "groups"
    title = "Student groups"
    tip = "Percent in each level, accuracy and consistency for each student group"
    presets = ("full", "classification")
    place = 60

    def _grouped(self, test: Test) -> list[ClassificationView]:
        return [view for view in self._views[test.id] if view.grouped]

    def across_tests(self) -> list[Section]:
        """Give the tables by group, from each test's first analysis that has groups."""
        views = [view for test in self.material.tests for view in self._grouped(test)[:1]]
        without = suppressed_throughout([view.indices for view in views])
        unreported = [view for view in views if not self._has_reliability(view)]
        reliability = partial(chapter.reliability, groups=True, without=without)
        title, errors = "Reliability by group", list[Block](across(unreported, reliability))
        if unreported != views:
            title, errors = f"{title} in the other tests", [about("other tests", table) for table in errors]
        agreement = [
            table
            for stat in ("accuracy", "consistency")
            for table in across(views, partial(chapter.groups_agreement, stat=stat, without=without))
        ]
        shares = across(views, partial(chapter.groups_in_levels, without=without))
        return [
            *question(title, "groups-reliability", "", errors),
            *question("Performance levels by group", "groups-shares", "", shares),
            *question("Accuracy and consistency by group", self.key, _GROUPS, agreement),
        ]

    def sections(self, test: Test) -> list[Section]:
        """Give each analysis's tables. A table that several analyses of the same students share is printed once."""
        sections, printed = [], set[str]()
        for view in self._grouped(test):
            tables = {_likeness(table): table for table in self._not_repeated(view, view.group_tables())}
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
