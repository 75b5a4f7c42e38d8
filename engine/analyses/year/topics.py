"""The report's section on the comparison with last year, and its page of the board briefing."""

from collections.abc import Sequence

from engine.analyses.classification.choices import classifications_of
from engine.analyses.results import Results, cases, withheld
from engine.analyses.topic import Material, Topic, about, question, section_key
from engine.analyses.year.changes import FALSE_ALARMS
from engine.analyses.year.kind import NAME, YEARS
from engine.analyses.year.published import published
from engine.analyses.year.sentences import findings, reach, short, verdict, whole_percents
from engine.analyses.year.view import YearView
from engine.blocks.content import Block, Column, Paragraph, Section, Table
from engine.blocks.phrases import sentences
from engine.errors import counted
from engine.model.analysis import Analysis
from engine.model.sources import Sources
from engine.model.test import Test

_BRIEFED_TESTS = 14
_METHOD = (
    "Each test is compared with last year by its first classification analysis, with the two years as independent "
    "samples of students. A change is flagged if it is beyond sampling error, by a limit that allows for the number of "
    f"comparisons: if nothing had changed, the chance of any flag would be at most {FALSE_ALARMS:.0%}."
)
_LINKING = (
    "Where a test has a link, a change in its mean or in a percent must also be beyond sampling and linking error "
    "together. The linking error follows from the jackknife errors of the link's constants, for normal abilities."
)
_NO_LINK = "Without a link, a flagged change may still come from error in the equating of the two years' forms."
_PRIVACY = (
    "Two years can differ by one student, so their figures are rounded or widened until they would hold with three "
    "students more or fewer. Changes and flags are worked out from the figures as they are printed."
)


class YearsTopic(Topic):
    """The section that sets this year's figures beside last year's. Each test's groups are among its own results."""

    key = "years"
    title = NAME
    tip = "Levels, means, reliability, accuracy and raw cuts beside last year's, from Explore"
    presets = ("full", "summary", "briefing")
    kind = YEARS
    place = 62
    advice = "On the Explore tab, choose last year's project under “Year on year”."

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        sources, own = material.sources, Results()
        # Publishing may run classifications that the report leaves out, which must not alter its other sections.
        for case in _classifications(sources) if material.spanning(YEARS) else ():
            if result := material.results.current(sources, case):
                own.add(case, result)
        self._views = [
            YearView(
                sources,
                each,
                published(material.result(each), sources, own, material.ranges),
                self.style,
                material.left_out,
            )
            for each in material.spanning(YEARS)
        ]

    @classmethod
    def needs(cls, sources: Sources, analysis: Analysis) -> Sequence[Analysis]:
        return [analysis, *(case for case in _classifications(sources) if withheld(sources, case))]

    @classmethod
    def report_title(cls, analysis: Analysis) -> str:
        return "This year beside last year"

    def spanning_findings(self) -> list[str]:
        paragraphs = [(view.comparison.name, " ".join(findings(view))) for view in self._views]
        return [f"{name}: {text}" if len(paragraphs) > 1 else text for name, text in paragraphs if text]

    def spanning_sections(self) -> list[Section]:
        if self.material.brief:
            return []
        blocks: list[Block] = []
        for view in self._views:
            assert view.comparison.last_year is not None
            flags = [table for table in [view.flags()] if table.rows]
            source = Paragraph(f"Last year's figures are from “{view.comparison.last_year.source}”.")
            blocks += self._named(view, [source, *view.notes(), *view.across_tests(), *flags])
        return question(self.title, self.key, "", blocks)

    def sections(self, test: Test) -> list[Section]:
        blocks = [
            block
            for view in self._views
            for place in view.shown
            if view.pairs[place].test == test.id
            for block in self._named(view, view.by_group(place))
        ]
        return question("Groups, year on year", section_key("years-groups", test), "", blocks)

    def methods(self) -> list[str]:
        if not self._views:
            return []
        links = [view.pairs[place].link is not None for view in self._views for place in view.shown]
        texts = [_METHOD, _LINKING if any(links) else "", "" if all(links) else _NO_LINK]
        return [sentences(*texts, _PRIVACY if self._views[0].protected else "")]

    def briefing(self) -> list[Section]:
        if not self._views:
            return []
        view = self._views[0]
        blocks: list[Block] = [*map(Paragraph, findings(view)), *_briefing_table(view)]
        if rest := len(self._views) - 1:
            blocks.append(Paragraph(f"The full report has {counted(rest, 'more comparison')}."))
        return question("What has changed since last year?", self.key, "", blocks)

    def briefing_notes(self) -> list[str]:
        if not self._views:
            return []
        notes = [
            "Each year tests different students, so results move a little by chance. A clear change is one that is too "
            "large for that. It does not show what caused it."
        ]
        if self._views[0].protected:
            notes.append("Figures are rounded or given as ranges, and small groups are left out, to protect privacy.")
        return notes

    def _named(self, view: YearView, blocks: Sequence[Block]) -> list[Block]:
        return [about(view.comparison.name, block) if len(self._views) > 1 else block for block in blocks]


def _classifications(sources: Sources) -> list[Analysis]:
    return cases(sources, (each for test in sources.tests for each in classifications_of(sources, test)))


def _briefing_table(view: YearView) -> list[Table]:
    """Give each test's share at or above its proficiency cut. If there are too many, clear changes come first."""
    verdicts = {place: verdict(view, place) for place in view.shown if view.pairs[place].after.metric}
    kept = sorted(sorted(verdicts, key=lambda place: verdicts[place] not in ("Rose", "Fell"))[:_BRIEFED_TESTS])
    if len(kept) < 2:
        return []
    columns = [Column("Test", "text"), Column("Last year", "proportion"), Column("This year", "proportion")]
    rows = [[short(view.name(place)), *whole_percents(view, place), verdicts[place]] for place in kept]
    note = (
        f"These are {len(kept)} of {len(verdicts)} tests. The full report has them all." if kept != [*verdicts] else ""
    )
    marked = frozenset((k, 3) for k, place in enumerate(kept) if verdicts[place] in ("Rose", "Fell"))
    title = f"Students who reached {short(reach(view))}, last year and this year"
    return [Table(title, [*columns, Column("Change", "text")], rows, note, marked)]
