"""A scenario's result as a chart and tables."""

import math
from collections.abc import Iterable, Sequence

from engine.analyses.scenario.chart import NOW, Shares, level_chart
from engine.analyses.scenario.published import EVERY_TEST, pooled, values_of
from engine.analyses.scenario.run import AFTER, BEFORE, WHENS
from engine.analyses.scenario.settings import Scenario, ScenarioResult
from engine.blocks.content import Column, Figure, NumberStyle, Table, Value
from engine.blocks.phrases import sentences
from engine.classification.groups import ALL
from engine.classification.ranges import Range
from engine.errors import cause_of, listed
from engine.model.sources import Sources

_MOST_LEVEL_NAMES = 3
_MOST_EXACT = 20  # a published count up to this is not rounded further


class ScenarioView:
    """The figures of one scenario, exact or as published. Its tests are numbered from 1, and 0 is all together.

    `groups` has each test's groups by their labels. `reasons` says, by name, why any test is left out.
    """

    def __init__(self, sources: Sources, scenario: Scenario, result: ScenarioResult) -> None:
        self.scenario, self.tests, names = scenario, result.details.tests, sources.group_names()
        self.reasons = {sources.test(each.test).name: each.reason for each in result.details.left_out}
        self._values = values_of(pooled(result, names))
        self.names = {number: sources.test(each.test).name for number, each in enumerate(self.tests, 1)}
        self.groups = {
            number: names.by_title(group for own, group, stat, _ in self._values if (own, stat) == (number, "changed"))
            for number in (EVERY_TEST, *self.names)
        }
        levels = (each.levels[each.main + 1] for each in self.tests)
        self.level_names = list({name.casefold(): name for name in levels}.values())
        self.with_students = [number for number, each in enumerate(self.tests, 1) if each.students]

    def value(self, stat: str, test: int = EVERY_TEST, group: str = ALL, key: str = ALL) -> float:
        """Give one figure, or NaN if there is none."""
        return self._values.get((test, group, stat, key), math.nan)

    def cut(self, when: str, test: int, place: int) -> float:
        """Give the value of a test's cut, whose `place` counts from 0, before or after the move."""
        return self.value(f"cut_{when}", test, key=f"cut{place + 1}")

    def count(self, stat: str, test: int = EVERY_TEST, group: str = ALL) -> Value:
        """Give the number of students that a share stands for. A published share gives words, such as "about 120"."""
        share, size = self.value(stat, test, group), self.value("n", test, group)
        if not isinstance(share, Range) or share.withheld:
            return share if math.isnan(share) else share * size
        low, high = (f"{_roughly(end * size):,}" for end in (share.low, share.high))
        return f"up to {high}" if share.low == 0 else f"about {low}" if low == high else f"about {low} to {high}"

    @property
    def level(self) -> str:
        """The name of the level whose cut the figures are about, or its names if the tests differ."""
        return " or ".join(self.level_names) if len(self.level_names) <= _MOST_LEVEL_NAMES else "the chosen level"

    def shares(self, when: str) -> Shares:
        """Give each test's share in each level."""
        return [
            [self.value(f"share_{when}", number, key=f"level{k + 1}") for k in range(len(test.levels))]
            for number, test in enumerate(self.tests, 1)
        ]

    def chart(self, others: Sequence["ScenarioView"] = ()) -> Figure:
        """Draw the levels now and under the scenario, and under any `others` that move the same cuts."""
        after = [(each.scenario.name, each.shares(AFTER)) for each in (self, *others)]
        students = [each.students for each in self.tests]
        return level_chart(list(self.names.values()), self.tests, [(NOW, self.shares(BEFORE)), *after], students)

    def left_out(self, *, with_advice: bool = False) -> list[str]:
        """Say which tests have no figures, and why. Only the window gives the advice on what to do."""
        return [f"{name} is left out. {why if with_advice else cause_of(why)}" for name, why in self.reasons.items()]

    def by_test(self) -> Table:
        """Give each test's moved cuts, and the students who reach the cut and who change level."""
        several = any(len(each.moved) > 1 for each in self.tests)
        columns = [
            Column("Test", "text"),
            *(Column(name, "text" if several else "exact", group="Cut") for name in (NOW, "After")),
            *self._share_columns(),
        ]
        rows: list[list[Value]] = []
        for number, test in enumerate(self.tests, 1):
            cuts = [[self.cut(when, number, place) for place in test.moved] for when in WHENS]
            cells = [", ".join(map(_cut_text, own)) if several else own[0] for own in cuts]
            rows.append([self.names[number] + (" (stopped)" if test.stopped else ""), *cells, *self._shares(number)])
        if len(self.tests) > 1:
            rows.append([self._together, None, None, *self._shares(EVERY_TEST)])
        notes = [self._pooling_note]
        if any(each.stopped for each in self.tests):
            notes.append("A cut that has stopped met the next cut, or the end of the scale, and went no further.")
        if len(self.with_students) < len(self.tests):
            notes.append("A test without a student file has the percents that are expected of its population.")
        return Table("Students who change level, by test", columns, rows, sentences(*notes))

    def by_group(self) -> list[Table]:
        """Give the students who change level in each group, over all tests. There is no table without groups."""
        if len(groups := self.groups[EVERY_TEST]) < 2:
            return []
        rows = [[title, *self._shares(EVERY_TEST, group)] for title, group in groups.items()]
        hidden = "A group is not counted in a test that hides it to protect privacy."
        note = sentences(self._pooling_note, hidden, self.uneven_note(groups))
        return [
            Table("Students who change level, by group", [Column("Group", "text"), *self._share_columns()], rows, note)
        ]

    def uneven_note(self, titles: Iterable[str]) -> str:
        """Warn if some tests lack some of these groups, whose figures are then of other tests than everyone's are."""
        wanted = self.groups[EVERY_TEST].keys() & titles
        if not (lacking := [self.names[n] for n in self.with_students if wanted - self.groups[n].keys()]):
            return ""
        return (
            f"Some groups have no figures on {listed(lacking, 3)}. Their rows cover fewer tests than the row for all "
            "students, and cannot be compared with it."
        )

    def by_test_and_group(self) -> list[Table]:
        """Give each group's figures on each of several tests."""
        rows = [
            [name, title, *self._shares(number, group)]
            for number, name in self.names.items()
            for title, group in self.groups[number].items()
            if len(self.groups[number]) > 1
        ]
        columns = [Column("Test", "text"), Column("Group", "text"), *self._share_columns()]
        title = "Students who change level, by test and group"
        return [Table(title, columns, rows, headed=True)] if rows and len(self.tests) > 1 else []

    def accuracy(self) -> Table:
        """Give each test's accuracy before and after, over all levels and at the cut that moves."""
        stats = {"accuracy": "All levels", "cut_accuracy": "At the cut"}
        columns = [Column("Test", "text")]
        for heading in stats.values():
            columns += [Column(name, "proportion", group=heading) for name in (NOW, "After", "Change")]
        rows = []
        for number, name in {**self.names, **({EVERY_TEST: self._together} if len(self.tests) > 1 else {})}.items():
            row: list[Value] = [name]
            for stat in stats:
                before, after = (self.value(f"{stat}_{when}", number) for when in WHENS)
                row += [before, after, math.nan if isinstance(after, Range) else after - before]
            rows.append(row)
        note = (
            "Accuracy is the share of students who are placed in their true level, whose limits move with the cut. "
            "Changes are in percentage points."
        )
        return Table("Accuracy", columns, rows, note)

    def tables(self) -> list[Table]:
        """Give the tables that a report prints."""
        return [self.by_test(), *self.by_group(), self.accuracy()]

    def _share_columns(self) -> list[Column]:
        reaching = [Column(name, "proportion", group="At or above the cut") for name in (NOW, "After")]
        directions = {each.direction for each in self.tests} - {0}
        heading = "Move up" if directions == {-1} else "Move down" if directions == {1} else "Change level"
        counts = [Column("Students", "count", group=heading)] if self.with_students else []
        return [*reaching, Column("Percent", "proportion", group=heading), *counts]

    def _shares(self, test: int, group: str = ALL) -> list[Value]:
        shares: list[Value] = [
            self.value(stat, test, group) for stat in (*(f"at_or_above_{w}" for w in WHENS), "changed")
        ]
        return [*shares, self.count("changed", test, group)] if self.with_students else shares

    @property
    def _together(self) -> str:
        if not self.with_students:
            return "Mean of the tests"
        return "All tests" if len(self.with_students) == len(self.tests) else "All with students"

    @property
    def _pooling_note(self) -> str:
        return "A student who took two of the tests is counted twice." if len(self.with_students) > 1 else ""


def _roughly(count: float) -> int:
    """Round a count to two significant figures, so that it looks no more exact than its share."""
    return round(count) if count <= _MOST_EXACT else int(float(f"{count:.2g}"))


def _cut_text(value: float) -> str:
    return Column("", "exact").text(value, NumberStyle())
