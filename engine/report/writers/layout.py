"""Fitting a report's tables and figures to the page, in the same way for Word and PDF."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.blocks.content import Figure, Paragraph, Report, Table
from engine.progress import Progress
from engine.report.writers import page
from engine.report.writers.figures import figure_picture
from engine.report.writers.flow import Flow
from engine.report.writers.outline import Entry, Heading, Numbered, contents_depth, outline, title_of, tracked
from engine.report.writers.page import Picture
from engine.report.writers.tables import Part, fit

_LONGEST_LEAD = 4  # lines; a longer paragraph is enough to stand under its heading alone
_BESIDE_FIGURE = 83  # room on its page for a heading, the caption and a note


@dataclass(frozen=True)
class Placed:
    """An entry of a report, with its table's `parts` or its figure's `picture`.

    `page` is an estimate of the page on which it starts in Word, counting from 1. A paragraph that `leads` from a
    heading to a table or figure stays on a page with them.
    """

    entry: Entry
    parts: Sequence[Part] = ()
    picture: Picture | None = None
    page: int = 0
    leads: bool = False


@dataclass(frozen=True)
class Layout:
    """A report that is ready to write: its logo, the depth of its contents, and its entries in order."""

    logo: Picture | None
    contents_depth: int
    body: Sequence[Placed]


def lay_out(
    report: Report,
    format: Literal["png", "svg"],
    prepare: Callable[[str], str],
    progress: Progress,
    paper: page.Paper | None = None,
) -> Layout:
    """Fit each table, draw each figure in `format`, and estimate each entry's page.

    `prepare` makes the text of tables fit for the document's format. `paper` takes the place of the report's own.
    """
    paper, entries = paper or page.PAPERS[report.paper], outline(report)
    measured = []
    for entry in tracked(entries, progress):
        block = entry.block if isinstance(entry, Numbered) else None
        parts = fit(block, report.numbers, paper, prepare) if isinstance(block, Table) else ()
        picture = _picture(block, format, paper) if isinstance(block, Figure) else None
        measured.append(Placed(entry, parts, picture))
    for k, (before, entry, after) in enumerate(zip(entries, entries[1:], entries[2:], strict=False), 1):
        if isinstance(before, Heading) and isinstance(entry, Paragraph) and isinstance(after, Numbered):
            measured[k] = Placed(entry, leads=page.BODY.lines(entry.text, paper.text_width) <= _LONGEST_LEAD)

    logo, depth = page.logo_picture(report.logo) if report.logo else None, contents_depth(report, entries)
    flow = Flow(paper)
    _add_front(flow, report, logo, [e for e in entries if isinstance(e, Heading) and e.level <= depth])
    starts = []
    for placed in measured:
        progress.check()
        if isinstance(placed.entry, Heading) and placed.entry.appendix:
            flow.break_page()
        starts.append(flow.position)
        _add(flow, placed)
    pages = flow.pages_of(starts)
    return Layout(logo, depth, [replace(placed, page=number) for placed, number in zip(measured, pages, strict=True)])


def _picture(figure: Figure, format: Literal["png", "svg"], paper: page.Paper) -> Picture:
    """Draw a figure across the page. One that is too tall for it is scaled down."""
    picture = figure_picture(figure, format, paper.text_width)
    scale = min(1, (paper.text_height - _BESIDE_FIGURE) / picture.height)
    return replace(picture, width=picture.width * scale, height=picture.height * scale)


def _add_front(flow: Flow, report: Report, logo: Picture | None, listed: Sequence[Heading]) -> None:
    """Add the title block, and the contents with the `listed` headings."""
    if logo:
        flow.add(logo.height, keep=True, after=page.LOGO_GAP)
    flow.add_text(title_of(report), page.TITLE)
    for line in page.bylines(report):
        flow.add_text(line, page.BYLINE)
    flow.add(page.TITLE_GAP + page.RULE, keep=False)
    if listed:
        flow.add_text("Contents", page.heading_type(1), keep=True)
    for heading in listed:
        flow.add_text(heading.text, page.CONTENTS[heading.level - 1])


def _add(flow: Flow, placed: Placed) -> None:
    entry = placed.entry
    if isinstance(entry, Heading):
        flow.add_text(entry.text, page.heading_type(entry.level), keep=True)
        return
    if isinstance(entry, Paragraph):
        flow.add_text(entry.text, page.PARAGRAPHS[entry.kind], keep=placed.leads)
        return
    note = entry.block.note
    if not placed.parts:
        flow.add_text(entry.caption, page.CAPTION, keep=True)
    if placed.picture:
        flow.add(placed.picture.height, keep=bool(note))
    for part in placed.parts:
        caption = entry.caption if part is placed.parts[0] else entry.continued
        noted = bool(note) and part is placed.parts[-1]
        header = part.header_height + page.RULE + page.THIN_RULE * (2 if part.groups else 1)
        if part.short:
            flow.add_text(caption, page.CAPTION, keep=True)
        else:  # the caption is the header's first row
            if part is not placed.parts[0]:
                flow.add_text("", page.TABLE_END)
            lines = page.CAPTION.lines(caption, sum(part.widths))
            header += page.CAPTION.before + lines * page.CAPTION.line + page.CAPTION.after
        flow.add(header, keep=True)
        for height, keep in zip(part.row_heights, part.kept_rows(noted), strict=True):
            flow.add(height, keep=keep, repeated=header)
        flow.add(page.RULE, keep=noted)
    if note:
        flow.add_text(f"Note. {note}", page.NOTE, whole=True)
    elif not placed.picture:
        flow.add_text("", page.TABLE_END)
