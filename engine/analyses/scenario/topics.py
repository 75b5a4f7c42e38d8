"""The report's section on scenarios, and their part of the board briefing."""

from collections.abc import Sequence

from engine.analyses.scenario.kind import SCENARIOS
from engine.analyses.scenario.published import EVERY_TEST, published
from engine.analyses.scenario.sentences import finding, in_whole_percents
from engine.analyses.scenario.view import ScenarioView
from engine.analyses.topic import Material, Topic, about, question, section_key
from engine.blocks.content import Block, Column, Paragraph, Section, Table, Value
from engine.blocks.phrases import sentences
from engine.errors import counted, listed
from engine.model.analysis import Analysis

# The most that the briefing has room for in two pages. The full report has the rest.
_BRIEFED_SCENARIOS, _BRIEFED_TESTS, _BRIEFED_GROUPS = 2, 24, 15
_METHOD = (
    "In a scenario, each test is classified again by its own first analysis, with the cut moved. A move in SEMs uses "
    "the conditional SEM at the present cut, and is rounded to the scale's steps. For a target, the cut goes to the "
    "possible score at which the percent at or above it is nearest. A cut stops where a level would have no possible "
    "score left. Figures for several tests weight each by its students."
)
_PRIVACY = (
    "Two scenarios can differ by one student, so each of their percents of real students is rounded or widened until "
    "it would hold with three students more or fewer."
)


class ScenariosTopic(Topic):
    """The section that has each scenario's chart, the students who change level, and the change in accuracy."""

    key = "scenarios"
    title = "Scenarios across tests"
    tip = "What each kept scenario does to the levels, the groups and accuracy, from Explore"
    presets = ("full", "summary", "briefing")
    kind = SCENARIOS
    place = 60
    advice = "On the Explore tab, move a cut under “What if, across tests?”."

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        sources = material.sources
        self._every = [
            ScenarioView(sources, each, published(material.result(each), sources.group_names(), material.ranges))
            for each in material.spanning(SCENARIOS)
        ]
        self._views = [view for view in self._every if view.tests]

    @classmethod
    def report_title(cls, analysis: Analysis) -> str:
        return "Scenarios for the cut scores"

    def spanning_findings(self) -> list[str]:
        return [finding(view) for view in self._views]

    def spanning_sections(self) -> list[Section]:
        sections: list[Block] = []
        for view in self._every:
            blocks: list[Block] = [Paragraph(text) for text in view.left_out()]
            if view.tests:
                blocks += [view.chart(), *([view.by_test()] if self.material.brief else view.tables())]
                blocks += view.by_test_and_group() if self.material.detailed else []
            name = view.scenario.name
            sections.append(about(name, Section(name, blocks, section_key(self.key, view.scenario))))
        return question(self.title, self.key, "", sections)

    def methods(self) -> list[str]:
        return [f"{_METHOD} {_PRIVACY}" if self._has_ranges else _METHOD] if self._views else []

    def briefing(self) -> list[Section]:
        views = self._views[:_BRIEFED_SCENARIOS]
        alike = [view for view in views[1:] if _moved_cuts(view) == _moved_cuts(views[0])]
        # Scenarios on different tests have a chart each, for as long as there is room.
        charts, room = [], _BRIEFED_TESTS
        for view in [each for each in views if each not in alike]:
            if len(view.tests) <= room:
                charts.append(view.chart(alike))
                room -= len(view.tests)
        texts = [finding(view) + _leaving_out(view) for view in views]
        if rest := len(self._every) - len(views):
            texts.append(f"The full report has {counted(rest, 'more scenario' if views else 'scenario')}.")
        blocks: list[Block] = [*map(Paragraph, texts), *charts, *_groups(views, alike)]
        return question("What if the cut scores moved?", self.key, "", blocks)

    def briefing_notes(self) -> list[str]:
        notes = ["A cut score is the lowest score that earns a level."] if self._views else []
        if any(len(view.with_students) > 1 for view in self._views):
            notes.append("Where tests are added together, a student who took two of them is counted twice.")
        if self._has_ranges:
            notes.append("Figures are rounded or given as ranges, and small groups are left out, to protect privacy.")
        return notes

    @property
    def _has_ranges(self) -> bool:
        return self.material.ranges.on and any(view.with_students for view in self._views)


def _leaving_out(view: ScenarioView) -> str:
    return f" These figures leave out {listed(list(view.reasons), 3)}." if view.reasons else ""


def _moved_cuts(view: ScenarioView) -> list[tuple[str, int]]:
    return [(each.test, each.main) for each in view.tests]


def _groups(views: Sequence[ScenarioView], alike: Sequence[ScenarioView]) -> list[Table]:
    """Give the groups' figures under each scenario side by side. Those that are `alike` share the first one's "Now"."""
    sizes = {title: view.value("n", group=code) for view in views for title, code in view.groups[EVERY_TEST].items()}
    if len(sizes) < 2:
        return []
    largest = sorted(sizes, key=lambda title: -sizes[title])[:_BRIEFED_GROUPS]
    rows: dict[str, list[Value]] = {title: [title] for title in sizes if title in largest}
    columns = [Column("Group", "text")]
    for view in views:
        stats = {} if view in alike else {"at_or_above_before": "Reach it now"}
        stats |= {"at_or_above_after": "Would reach it", "changed": "Would change level"}
        for stat, name in stats.items():
            shared = bool(alike) and stat == "at_or_above_before"
            columns.append(Column(name, "proportion", group="" if shared else view.scenario.name))
            for title, row in rows.items():
                row.append(in_whole_percents(view.value(stat, group=view.groups[EVERY_TEST].get(title, ""))))
    levels = " or ".join(dict.fromkeys(view.level for view in views))
    note = (
        f"These are the largest of {len(sizes) - 1} groups. The full report has them all."
        if len(sizes) > len(rows)
        else ""
    )
    note = sentences(note, *dict.fromkeys(view.uneven_note(rows) for view in views))
    return [Table(f"Students who reach {levels}, by group", columns, list(rows.values()), note)]
