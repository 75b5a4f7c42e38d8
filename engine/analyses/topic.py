"""Topics: the sections of a report, each of which adds to its findings, results and methods."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, cast

from engine.analyses.kind import Kind, Result
from engine.analyses.results import Results
from engine.blocks.content import Block, NumberStyle, Paragraph, Section
from engine.blocks.presets import Preset
from engine.classification.ranges import RangeRules
from engine.errors import InputError
from engine.model.analysis import Analysis
from engine.model.sources import Sources
from engine.model.test import Test
from engine.references import TEST, references_in

A = TypeVar("A", bound=Analysis)

MOST_FINDINGS = 3  # of single analyses, that a topic gives at the opening of a report of several tests


@dataclass(frozen=True)
class Material:
    """The project, results and style from which a topic is written.

    Of the analyses in `sources`, only `analyses` are reported. `brief` is true in the summary and the briefing.
    `detailed` says whether each test's own sections are printed, in the body or in appendices. `topics` are the keys of
    the sections that are switched on.
    """

    sources: Sources
    analyses: Sequence[Analysis]
    results: Results
    style: NumberStyle
    brief: bool
    ranges: RangeRules
    detailed: bool = True
    topics: Collection[str] = ()
    left_out: Collection[str] = ()  # the ids of tests and analyses

    @cached_property
    def tests(self) -> list[Test]:
        """The tests that a reported analysis refers to."""
        used = {referent.name for each in self.analyses for referent in references_in(each, {TEST})}
        if any(each.of_every_test for each in self.analyses):
            return [test for test in self.sources.tests if test.id not in self.left_out]
        return [test for test in self.sources.tests if test.id in used]

    def of(self, kind: Kind[A, Any, Any], test: Test) -> list[A]:
        """List the test's reported analyses of one kind."""
        return [each for each in kind.of(self.sources, test) if each.id in self._reported]

    def spanning(self, kind: Kind[A, Any, Any]) -> list[A]:
        """List the reported analyses of a kind that spans tests."""
        return [cast(A, each) for each in self.analyses if each.kind == kind.key]

    def has(self, kind: Kind[A, Any, Any], test: Test) -> bool:
        """Whether any of the test's analyses of this kind is reported."""
        return bool(self.of(kind, test))

    def result(self, analysis: Analysis) -> Result[Any]:
        """Give an analysis's current result. It is a topic's only way to one, so that no stale result is printed."""
        if not (result := self.results.current(self.sources, analysis)):
            place = f' in "{self.sources.test(analysis.test).name}"' if analysis.test else ""
            raise InputError(f'The results of "{analysis.name}"{place} are out of date. Run it again.')
        return result

    @cached_property
    def _reported(self) -> frozenset[str]:
        return frozenset(each.id for each in self.analyses)


def about(subject: str, block: Block) -> Block:
    """Put `subject` in every caption of a block, so that a table still says whose it is when it is read alone."""
    if isinstance(block, Section):
        return replace(block, blocks=[about(subject, each) for each in block.blocks])
    return block if isinstance(block, Paragraph) else replace(block, title=f"{block.title} – {subject}")


def question(title: str, key: str, lead: str, blocks: Sequence[Block]) -> list[Section]:
    """Give the section on one question, which opens with any `lead` paragraph. With no blocks there is no section."""
    return [Section(title, [*([Paragraph(lead)] if lead else []), *blocks], key)] if blocks else []


def section_key(key: str, subject: Test | Analysis) -> str:
    """Give the key of a section that is about one test or one analysis."""
    return f"{key}/{subject.id}"


class Topic:
    """A section that the analyst can switch on or off. It is made once for each report.

    `key` names it in settings and recipes, and `presets` are those that start with it. Its methods cite sources as
    "Warm (1989)" or "(Warm, 1989)", which brings them from `engine.blocks.citations` into the list of references.

    A report of one test prints `sections`. A report of several prints `across_tests`, and may add each test's
    `sections` as an appendix. The summary prints `highlights` for one test, and `overview` for several.

    A section's key ties the analyst's own paragraphs to it, so it must outlast a rerun and a new name. It is the
    topic's key or starts with it, as in "classification-cuts". `section_key` adds the test or analysis that a section
    is about. A section that is given no key gets one from its topic, its test and its place.
    """

    key: str
    title: str
    tip: str
    presets: tuple[Preset, ...]
    kind: Kind[Any, Any, Any] | None = None  # whose analyses it reports
    place = 100  # topics are printed from the lowest place up, and otherwise in the order of their kinds
    advice = ""  # what to do in order to have something for it to report

    def __init__(self, material: Material) -> None:
        self.material, self.style = material, material.style

    @classmethod
    def reports(cls, analysis: Analysis) -> bool:
        """Whether an analysis gives it something to report, as one of its own kind does."""
        return cls.kind is not None and analysis.kind == cls.kind.key

    @classmethod
    def needs(cls, sources: Sources, analysis: Analysis) -> Sequence[Analysis]:
        """List what must be computed for it to report an analysis of its kind. With none, it leaves that one out."""
        return [analysis]

    @classmethod
    def report_title(cls, analysis: Analysis) -> str:
        """Give the title of a report that holds only analyses like this one, if the presets' titles would be untrue."""
        return ""

    def yields_headline(self, test: Test) -> bool:
        """Whether its findings on this test should follow those of the other topics."""
        return False

    def findings(self, test: Test) -> list[str]:
        """Give paragraphs of plain sentences about one test."""
        return []

    def overall_findings(self) -> list[str]:
        """Give the findings across several tests, which should be no longer for fourteen than for two."""
        return []

    def overview(self) -> list[Block]:
        """Give the few tables across several tests that the summary shows."""
        return []

    def across_tests(self) -> list[Section]:
        """Give the body of a report on several tests: a section for each question, with tables across the tests.

        It must be whole without the appendices. `engine.blocks.stacking` joins the tests' tables.
        """
        return question(self.title, self.key, "", self.overview())

    def highlights(self, test: Test) -> list[Block]:
        """Give what the summary of a single test shows."""
        return []

    def sections(self, test: Test) -> list[Section]:
        """Give one test's full results."""
        return []

    def workbook(self, test: Test) -> list[Section]:
        """Give the tables that are too long to print, which only the Excel report carries."""
        return []

    def spanning_findings(self) -> list[str]:
        """Give paragraphs about the analyses that span tests, however many tests the report has."""
        return []

    def spanning_sections(self) -> list[Section]:
        """Give the results of the analyses that span tests, which follow those of the tests in the report's body."""
        return []

    def briefing(self) -> list[Section]:
        """Give its part of the board briefing: about a page, in sentences that can be read aloud.

        A topic of that preset overrides this, and names no method and no θ. Any other gives what the summary has.
        """
        tests = self.material.tests
        findings = self.findings(tests[0]) if len(tests) == 1 else self.overall_findings()
        tables = self.highlights(tests[0]) if len(tests) == 1 else self.overview()
        paragraphs = [Paragraph(text) for text in (*findings, *self.spanning_findings())]
        return question(self.title, self.key, "", [*paragraphs, *tables])

    def briefing_notes(self) -> list[str]:
        """Give a sentence or two for the small print that closes the board briefing, which drops repeats."""
        return []

    def methods(self) -> list[str]:
        """Give paragraphs on the methods that were used. The report drops repeats."""
        return []

    def conventions(self) -> list[str]:
        """Give sentences on the conventions that apply. The report drops repeats."""
        return []
