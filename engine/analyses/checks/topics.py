"""The base of the report's sections on checks of a vendor's work."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.analyses.checks.kind import CheckKind
from engine.analyses.checks.view import CheckView, Verdict
from engine.analyses.topic import Material, Topic, about, section_key
from engine.blocks.content import Block, Column, Section, Table
from engine.blocks.phrases import joined
from engine.model.analysis import Analysis
from engine.model.test import Test

_MOST_QUOTED = 3  # verdicts among the findings of several tests; more are left to the table


class _Check(NamedTuple):
    """One reported check, with the `subject` that names it among those of all tests."""

    analysis: Analysis
    subject: str
    view: CheckView[Any, Any]
    verdict: Verdict


class CheckTopic(Topic):
    """The report's section on one `kind` of check. `subjects` is what its findings call the things that were checked.

    A report of several tests has a table of all verdicts, and then the details of each check that found a difference.
    """

    presets = ("full", "summary", "verification")
    place = 200
    kind: CheckKind[Any, Any, Any]
    subjects: str

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self.checks = [self._check(each) for each in material.analyses if each.kind == self.kind.key]

    @classmethod
    def report_title(cls, analysis: Analysis) -> str:
        return "Verification"

    def findings(self, test: Test) -> list[str]:
        own = self._of(test.id)
        return [self._quoted(each, each.analysis.name if len(own) > 1 else self.title) for each in own]

    def overall_findings(self) -> list[str]:
        return [] if self.kind.spans_tests else self._summary()

    def spanning_findings(self) -> list[str]:
        return self._summary() if self.kind.spans_tests else []

    def overview(self) -> list[Block]:
        if len(self.checks) < 2:
            return []
        rows = [(each.subject, each.verdict.label, each.verdict.sentence) for each in self.checks]
        columns = [
            Column(name, "text") for name in ("Analysis" if self.kind.spans_tests else "Test", "Result", "Verdict")
        ]
        marked = frozenset((k, 1) for k, each in enumerate(self.checks) if not each.verdict.passed)
        return [Table(f"{self.title}: verdicts", columns, rows, emphasis=marked)]

    def across_tests(self) -> list[Section]:
        if self.kind.spans_tests:
            return []
        details = [
            about(each.subject, self._section(each, each.subject, each.view.blocks(), f"{self.key}-found"))
            for each in self.checks
            if len(self.checks) == 1 or not each.verdict.passed
        ]
        return [Section(self.title, [*self.overview(), *details], self.key)]

    def sections(self, test: Test) -> list[Section]:
        return [
            self._section(each, self._heading(each), [*each.view.blocks(), *each.view.appendix()], self.key)
            for each in self._of(test.id)
        ]

    def workbook(self, test: Test) -> list[Section]:
        return [Section(self._heading(each), each.view.workbook()) for each in self._of(test.id)]

    def spanning_sections(self) -> list[Section]:
        if not self.kind.spans_tests or self.material.brief:
            return []
        details = [
            about(each.subject, self._section(each, each.subject, self._spanning_blocks(each.view), self.key))
            for each in self.checks
        ]
        return [Section(self.title, [*self.overview(), *details], self.key)]

    def methods(self) -> list[str]:
        if self.material.brief:
            return ["The Verification report gives the details and methods of the checks."] if self.checks else []
        return [text for each in self.checks for text in each.view.methods()]

    def _check(self, analysis: Analysis) -> _Check:
        material, sources = self.material, self.material.sources
        result = self.kind.published(analysis, material.result(analysis), sources, material.ranges)
        view, subject = self.kind.view_class()(sources, analysis, result, self.style), analysis.name
        if analysis.test:
            test = sources.test(analysis.test)
            subject = f"{test.name}, {subject}" if len(material.of(self.kind, test)) > 1 else test.name
        return _Check(analysis, subject, view, view.verdict())

    def _of(self, test_id: str) -> list[_Check]:
        return [each for each in self.checks if each.analysis.test == test_id]

    def _spanning_blocks(self, view: CheckView[Any, Any]) -> list[Block]:
        """Give a check's blocks with its long tables, if the report has those, since no test's appendix holds them."""
        return [*view.blocks(), *view.appendix()] if self.material.detailed else view.blocks()

    def _heading(self, check: _Check) -> str:
        several = len(self._of(check.analysis.test)) > 1
        return f"{self.title}: {check.analysis.name}" if several else self.title

    def _summary(self) -> list[str]:
        """Count the checks that passed, and quote the verdicts of the others if they are few."""
        count, failed = len(self.checks), [each for each in self.checks if not each.verdict.passed]
        if count < 2:
            return [self._quoted(each, f"{self.title}, {each.subject}") for each in self.checks]
        every = "Both" if count == 2 else f"All {count}"
        if not failed:
            return [f"{every} {self.subjects} passed their checks."]
        opening = f"Of {count} {self.subjects}, {len(failed)} {'needs' if len(failed) == 1 else 'need'} review"
        if len(failed) == count:
            opening = f"{every} {self.subjects} need review"
        if len(failed) > _MOST_QUOTED:
            return [f"{opening}: {joined([each.subject for each in failed])}."]
        return [" ".join([f"{opening}.", *(self._quoted(each, each.subject) for each in failed)])]

    @staticmethod
    def _quoted(check: _Check, subject: str) -> str:
        return f"{subject}: {check.verdict.sentence}"

    @staticmethod
    def _section(check: _Check, title: str, blocks: Sequence[Block], key: str) -> Section:
        return Section(title, [check.verdict.paragraph, *blocks], section_key(key, check.analysis))
