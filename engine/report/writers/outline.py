"""Flattening a report into reading order, and numbering its tables and figures alike for every format."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from engine.blocks.content import Block, Column, Figure, Paragraph, Report, Table
from engine.progress import Progress
from engine.report.writers.text import first_visible, one_line

NUMBERED_LEVELS = 2
_MOST_CONTENTS = 18  # lines, which leave room for the findings on the first page


@dataclass(frozen=True)
class Heading:
    """The title of a section. The outermost sections have `level` 1. In a chapter it has a `number`, such as "7.2".

    An `appendix` starts on a new page.
    """

    title: str
    level: int
    number: str = ""
    key: str = ""
    appendix: bool = False

    @property
    def text(self) -> str:
        """The number and the title."""
        return f"{self.number} {self.title}".lstrip()


@dataclass(frozen=True)
class Numbered:
    """A table or figure with its number. Tables and figures are counted separately in each `series`.

    The series is the number of a chapter, such as "7", or of one of its appendices, such as "7.A".
    """

    block: Table | Figure
    number: int
    series: str = ""

    @property
    def kind(self) -> str:
        """The word that goes before the number."""
        return "Table" if isinstance(self.block, Table) else "Figure"

    @property
    def prefix(self) -> str:
        """All that goes before the count, such as "Table 7."."""
        return f"{self.kind} {self.series}." if self.series else f"{self.kind} "

    @property
    def label(self) -> str:
        """The short name, such as "Table 3" or "Table 7.3"."""
        return f"{self.prefix}{self.number}"

    @property
    def caption(self) -> str:
        """The label and the title, on one line."""
        return f"{self.label}. {one_line(self.block.title)}"

    @property
    def continued(self) -> str:
        """The caption of each further page of a table, and of each further part of one that is too wide."""
        return f"{self.label} (continued). {one_line(self.block.title)}"


Entry = Heading | Paragraph | Numbered


def outline(report: Report) -> list[Entry]:
    """List a report's headings, paragraphs, tables and figures in reading order."""
    counts: Counter[tuple[str, str]] = Counter()

    def counted(kind: str, series: str) -> int:
        counts[kind, series] += 1
        return counts[kind, series]

    def walk(blocks: Sequence[Block], level: int, series: str, above: str) -> Iterator[Entry]:
        """`above` is the number of the heading that the blocks stand under, if it has one."""
        for block in blocks:
            if isinstance(block, Paragraph):
                yield block
            elif isinstance(block, Table):
                yield Numbered(replace(block, note=block.full_note), counted("table", series), series)
            elif isinstance(block, Figure):
                yield Numbered(block, counted("figure", series), series)
            elif title := first_visible(block.title):
                numbered = above and not block.appendix and level <= NUMBERED_LEVELS
                number = f"{above}.{counted('heading', above)}" if numbered else ""
                yield Heading(title, level, number, block.key, bool(block.appendix))
                yield from walk(
                    block.blocks, level + 1, block.appendix if series and block.appendix else series, number
                )
            else:  # a section without a title only groups its blocks: PDF/UA allows no empty heading
                yield from walk(block.blocks, level, series, above)

    chapter = str(report.chapter or "")
    return list(walk(report.sections, 1, chapter, chapter))


def contents_depth(report: Report, entries: Sequence[Entry]) -> int:
    """Choose how many levels of headings the contents list: 2 if they are few, otherwise 1, or 0 for no contents."""
    lines = sum(isinstance(entry, Heading) and entry.level <= 2 for entry in entries)
    if not (report.contents and lines):
        return 0
    return 2 if lines <= _MOST_CONTENTS else 1


def tracked(entries: Sequence[Entry], progress: Progress) -> Iterator[Entry]:
    """Yield the entries, and advance `progress` by the work that each takes.

    A panel costs about as much as ten tables.
    """
    blocks = [entry.block if isinstance(entry, Numbered) else entry for entry in entries]
    costs = [1 + 10 * sum(map(len, block.panels)) if isinstance(block, Figure) else 1 for block in blocks]
    total = sum(costs)
    for entry, cost in zip(entries, costs, strict=True):
        progress.check()
        yield entry
        progress.advance(cost / total)


def title_of(report: Report) -> str:
    """Give the report's title on one line, after the number of its chapter."""
    return f"Chapter {report.chapter}. {bare_title(report)}" if report.chapter else bare_title(report)


def bare_title(report: Report) -> str:
    """Give the title without the chapter's number, even if that was typed in it. PDF/UA requires it not to be empty."""
    title = re.sub(rf"(?i)^chapter {report.chapter}\b[\s.:–—-]*", "", report.title) if report.chapter else report.title
    return first_visible(title, "Report")


def group_spans(columns: Sequence[Column]) -> list[tuple[str, int]]:
    """List a table's row of group headings as (heading, number of columns spanned).

    It is empty if there are no groups.
    """
    if not any(column.group for column in columns):
        return []
    return [(group, len(list(run))) for group, run in groupby(column.group for column in columns)]
