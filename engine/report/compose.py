"""Composing a project's results into one report: findings, results, methods, and what is needed to reproduce it."""

import base64
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from statistics import median
from typing import TypeVar

from engine.analyses.results import Results
from engine.analyses.topic import Material, Topic, about, section_key
from engine.blocks.citations import cited_in
from engine.blocks.content import Block, Column, NumberStyle, Paragraph, Report, Section, Table, Value
from engine.blocks.phrases import joined
from engine.model.analysis import Analysis
from engine.model.test import Test
from engine.project.model import Project
from engine.report.briefing import briefing_sections
from engine.report.conventions import shared_conventions
from engine.report.inputs import reproduction
from engine.report.own_text import with_own_text
from engine.report.scope import AppendicesTopic, default_title, needed_for, reported, topics_of

T = TypeVar("T")

_MONTHS = "January February March April May June July August September October November December"


def compose(
    project: Project,
    results: Results,
    *,
    workbook: bool = False,
    appendices: bool = True,
    only: Sequence[Analysis] | None = None,
) -> Report:
    """Make the project's report, or one of `only` these analyses.

    A `workbook` has every test's own sections, and the tables that are too long to print. A preview can be had sooner
    without the `appendices`. Raises InputError if a result is missing or out of date.
    """
    settings = project.report
    style = NumberStyle(settings.percent, settings.decimals)
    analyses = reported(project) if only is None else only
    results = _needed_results(project, analyses, results)
    topics = topics_of(settings)
    brief = settings.preset in ("summary", "briefing")
    material = Material(project, analyses, results, style, brief, settings.ranges, left_out=settings.left_out)
    in_body = len(material.tests) == 1 and not material.brief
    appended = not in_body and (AppendicesTopic in topics or (workbook and not material.brief))
    material = replace(material, detailed=in_body or appended, topics=[topic.key for topic in topics])
    made = [topic(material) for topic in topics]
    if settings.preset == "briefing":
        drafted = briefing_sections(made)
    else:
        drafted = _Draft(material, made, workbook, settings.chapter).sections(appended and appendices)
    today = date.today()
    sections = [_trimmed(section, style) for section in drafted if section.blocks]
    return Report(
        settings.title or default_title(project, analyses),
        with_own_text(sections, settings.paragraphs),
        settings.agency,
        settings.author,
        f"{_MONTHS.split()[today.month - 1]} {today.day}, {today.year}",  # in English, whatever the locale
        base64.b64decode(settings.logo) if settings.logo else None,
        settings.paper,
        style,
        contents=not material.brief,
        chapter=None if settings.preset == "briefing" else settings.chapter,
        word_template=base64.b64decode(settings.word_template.content) if settings.word_template else None,
    )


def _needed_results(project: Project, analyses: Sequence[Analysis], results: Results) -> Results:
    """Keep just the results that the report needs.

    Privacy ranges allow for a test's other results. Without this, a report would depend on whether the analyses that it
    leaves out happened to have been run.
    """
    needed = Results()
    for case in needed_for(project, analyses):
        if result := results.current(project, case):
            needed.add(case, result)
    return needed


class _Draft:
    """The sections of one report, gathered from what each topic has to say.

    A report of one test has its results in the body. A report of several has a section for each question in the body,
    with tables across the tests, and may have an appendix for each test.
    """

    def __init__(self, material: Material, topics: Sequence[Topic], workbook: bool, chapter: int | None) -> None:
        self._material, self._topics, self._workbook = material, topics, workbook
        self._chapter = f"{chapter}." if chapter else ""

    def sections(self, with_appendices: bool) -> list[Section]:
        tests = self._material.tests
        if len(tests) == 1:
            findings = [*_descriptions(tests), *self._findings(tests[0])]
        else:
            overall = (text for topic in self._by_importance(tests) for text in topic.overall_findings())
            findings = [*_paragraphs(overall), *_descriptions(tests)]
        findings += _paragraphs(self._gather(lambda topic: topic.spanning_findings()))
        return [
            Section("Findings", findings, "findings"),
            *self._results(tests),
            *self._gather(lambda topic: _keyed(topic.spanning_sections(), f"{topic.key}-spanning")),
            *self._methods(),
            *(self._appendices(tests) if with_appendices else ()),
            Section("Reproducing this report", reproduction(self._material), "reproduction"),
        ]

    def _results(self, tests: Sequence[Test]) -> list[Section]:
        if self._material.brief:
            if len(tests) == 1:
                return [Section("Results", self._gather(lambda topic: topic.highlights(tests[0])), "results")]
            return [Section("Results across tests", self._gather(lambda topic: topic.overview()), "results")]
        if len(tests) == 1:
            return self._details(tests[0])
        return self._gather(lambda topic: _keyed(topic.across_tests(), topic.key))

    def _appendices(self, tests: Sequence[Test]) -> list[Section]:
        """Give an appendix to each test that has results of its own."""
        appendices: list[Section] = []
        for test in tests:
            if own := [*self._findings(test), *(about(test.name, section) for section in self._details(test))]:
                blocks = [*_paragraphs(filter(None, [test.description])), *own]
                number = self._chapter + _letters(len(appendices))
                appendices.append(
                    Section(f"Appendix {number}. {test.name}", blocks, section_key("appendix", test), number)
                )
        return appendices

    def _findings(self, test: Test) -> list[Block]:
        return _paragraphs(text for topic in self._by_importance([test]) for text in topic.findings(test))

    def _by_importance(self, tests: Sequence[Test]) -> list[Topic]:
        """Sort the topics into the order of their findings.

        For an item pool, the simulation comes before classification.
        """
        return sorted(self._topics, key=lambda topic: all(map(topic.yields_headline, tests)))

    def _details(self, test: Test) -> list[Section]:
        def own(topic: Topic) -> list[Section]:
            further = _keyed(topic.workbook(test), f"{topic.key}-workbook", test) if self._workbook else []
            return [*_keyed(topic.sections(test), topic.key, test), *further]

        return self._gather(own)

    def _methods(self) -> list[Section]:
        every = self._gather(lambda topic: list(dict.fromkeys(topic.methods())))
        # A paragraph that several topics share, such as the one on privacy, follows the methods of them all.
        methods = list(dict.fromkeys(reversed(every)))[::-1]
        conventions = [*self._gather(lambda topic: topic.conventions()), *shared_conventions(self._material)]
        references = cited_in(" ".join([*methods, *conventions]))
        if self._material.brief:
            small = [f"Conventions. {' '.join(dict.fromkeys(conventions))}", *references]
            blocks = [*_paragraphs(methods), *(Paragraph(text, "small") for text in small)]
            return [Section("Methods", blocks, "methods")]
        listed = [Paragraph(text, "bullet") for text in dict.fromkeys(conventions)]
        return [
            Section("Methods", [*_paragraphs(methods), Section("Conventions", listed, "conventions")], "methods"),
            Section("References", [Paragraph(text, "reference") for text in references], "references"),
        ]

    def _gather(self, part: Callable[[Topic], list[T]]) -> list[T]:
        return [each for topic in self._topics for each in part(topic)]


def _keyed(sections: Sequence[Section], key: str, test: Test | None = None) -> list[Section]:
    """Give each section that has no key one that is made from `key`, its place among these, and its test."""
    keys = [f"{key}-{number}" if number > 1 else key for number in range(1, len(sections) + 1)]
    return [
        replace(section, key=section.key or (section_key(own, test) if test else own))
        for section, own in zip(sections, keys, strict=True)
    ]


def _trimmed(section: Section, style: NumberStyle) -> Section:
    """Give columns of large numbers fewer decimal places. A θ of 491.7 needs one, where an SE of 0.316 needs three."""

    def fitted(column: Column, values: Sequence[Value]) -> Column:
        sizes = [abs(float(value)) for value in values if isinstance(value, float) and math.isfinite(value)]
        if column.kind != "number" or column.decimals is not None or not sizes:
            return column
        spare = sum(median(sizes) >= size for size in (5, 50))
        return replace(column, decimals=style.decimals - spare)

    def block(each: Block) -> Block:
        if isinstance(each, Table):
            return replace(each, columns=[fitted(c, [row[k] for row in each.rows]) for k, c in enumerate(each.columns)])
        return _trimmed(each, style) if isinstance(each, Section) else each

    return replace(section, blocks=list(map(block, section.blocks)))


def _paragraphs(texts: Iterable[str]) -> list[Block]:
    return [Paragraph(text) for text in dict.fromkeys(texts)]


def _descriptions(tests: Sequence[Test]) -> list[Block]:
    """Give each distinct description once, after the names of the tests that have it. A single test is always named."""
    if len(tests) == 1:
        return [Paragraph(f"This report is on the test “{tests[0].name}”. {tests[0].description}".strip())]
    names: dict[str, list[str]] = {}
    for test in tests:
        if test.description.strip():
            names.setdefault(test.description.strip(), []).append(test.name)
    return [
        Paragraph(f"{'All tests' if len(each) == len(tests) else joined(each)}: {description}")
        for description, each in names.items()
    ]


def _letters(index: int) -> str:
    """Give the letters of the appendix with this index: A to Z, and then AA, AB and so on."""
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
