"""The report's section on decisions over several tests."""

from engine.analyses.decision.kind import DECISIONS, published
from engine.analyses.decision.view import DecisionView, side_by_side
from engine.analyses.topic import Material, Topic, about, section_key
from engine.blocks.content import Block, Paragraph, Section
from engine.model.analysis import Analysis

_MOST_IN_FULL = 2  # decisions whose findings are printed; more are set side by side
_MOST_BRIEFED = 12  # rows of that table in the briefing


class DecisionsTopic(Topic):
    """The report's section that says how often each decision passes and fails the students whom it should."""

    key = "decisions"
    title = "Decisions over several tests"
    tip = "How often a rule such as graduation errs, by attempt, from Explore"
    presets = ("full", "summary", "classification", "briefing")
    kind = DECISIONS
    place = 61

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._views = {
            each: DecisionView(material.sources, each, published(material.result(each), material.ranges), self.style)
            for each in material.spanning(DECISIONS)
        }

    @classmethod
    def report_title(cls, analysis: Analysis) -> str:
        return cls.title

    def spanning_findings(self) -> list[str]:
        few = len(self._views) <= _MOST_IN_FULL
        return [f"{view.name}: {view.finding()}" for view in self._views.values()] if few else []

    def spanning_sections(self) -> list[Section]:
        views = list(self._views.values())
        blocks: list[Block] = [side_by_side(views)] if len(views) > 1 else []
        if not self.material.brief:
            blocks += [
                about(
                    each.name, Section(each.name, [Paragraph(view.rule()), *view.blocks()], section_key(self.key, each))
                )
                for each, view in self._views.items()
            ]
        return [Section(self.title, blocks, self.key)]

    def briefing(self) -> list[Section]:
        if not (views := list(self._views.values())):
            return []
        blocks: list[Block] = [Paragraph(f"{view.name}: {view.finding()}") for view in views[:_MOST_IN_FULL]]
        blocks.append(side_by_side(views[:_MOST_BRIEFED]) if len(views) > 1 else views[0].attempts_table(plain=True))
        if len(views) > _MOST_BRIEFED:
            blocks.append(Paragraph(f"The full report has {len(views) - _MOST_BRIEFED} more."))
        return [Section("How often does the rule reach the right decision?", blocks, self.key)]

    def briefing_notes(self) -> list[str]:
        retakes = any(each.attempts > 1 for each in self._views)
        return ["The figures on retakes assume that students learn nothing between attempts."] if retakes else []

    def methods(self) -> list[str]:
        return [text for view in self._views.values() for text in view.methods()]
