"""The files from which typst sets a report: resources/report/report.typ, the report as JSON, and its pictures."""

import base64
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

from engine.blocks.content import Paragraph, Report, Table
from engine.progress import Progress
from engine.report.writers import fonts, page
from engine.report.writers.fonts import break_long_words, printable
from engine.report.writers.layout import Placed, lay_out
from engine.report.writers.outline import Heading, Numbered, title_of
from engine.report.writers.page import Picture, Type
from engine.report.writers.tables import END_ROWS, PAD_X, PAD_Y, RUN_GAP, Part
from engine.report.writers.text import first_visible
from resources import ROOT

# typst takes 15 to 30 kB of memory for each cell of a table. A longer report is set in volumes, each on new pages.
MOST_CELLS, VOLUME_CELLS = 10_000, 2500
_FIGURE_CELLS = 100  # a figure takes as much as this many cells


def _volumes(body: Sequence[Placed]) -> list[range]:
    """Divide the entries into volumes: between sections where that will do, and otherwise between long tables."""
    cells = [
        1 + sum(len(part.rows) * len(part.columns) for part in placed.parts) + (_FIGURE_CELLS if placed.picture else 0)
        for placed in body
    ]
    starts = [0]
    if sum(cells) > MOST_CELLS:
        for start, stop in pairwise([*_openings(body, cells)[1:], len(body)]):
            if sum(cells[starts[-1] : stop]) > VOLUME_CELLS:
                starts.append(start)
    return [range(start, stop) for start, stop in pairwise([*starts, len(body)])]


def _openings(body: Sequence[Placed], cells: Sequence[int]) -> list[int]:
    """List the entries that could open a volume. PDF/UA requires its first heading, if any, to be of level 1."""
    openings, next_level = [], 1
    for k, placed in reversed(list(enumerate(body))):
        if isinstance(placed.entry, Heading):
            next_level = placed.entry.level
        between_long_tables = k > 0 and min(cells[k - 1 : k + 1]) > VOLUME_CELLS / 2
        if next_level == 1 and (isinstance(placed.entry, Heading) or between_long_tables):
            openings.append(k)
    return openings[::-1]


def _as_svg(png: Picture) -> Picture:
    """Wrap a PNG picture in SVG, because typst takes only text files from memory."""
    size = f'width="{png.width}" height="{png.height}"'
    image = f'<image {size} href="data:image/png;base64,{base64.b64encode(png.content).decode()}"/>'
    return replace(png, content=f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>'.encode())


def _end_rows(part: Part) -> int:
    """Count the last rows, which stay on one page with the note. A run's first row must follow its own heading."""
    free = len(part.rows) - max(part.headings, default=-1) - 1
    return min(END_ROWS, free) if part.whole_rows and not part.short else 0


class Source:
    """A report that is laid out for typst. Each of its `volumes` is a range of its entries."""

    def __init__(self, report: Report, progress: Progress) -> None:
        self._report = report
        self._paper = page.PAPERS[report.paper]
        self._layout = lay_out(report, "svg", printable, progress)
        self._headings = {k: each.entry for k, each in enumerate(self._layout.body) if isinstance(each.entry, Heading)}
        self._files: dict[str, bytes] = {}
        self.volumes = _volumes(self._layout.body)

    def files(self, volume: range, first_page: int, later_pages: Sequence[int], *, marked: bool) -> dict[str, bytes]:
        """Give the content of each of a volume's files, by its name.

        `later_pages` has the page of each heading after the first volume, for the contents, or is empty until those are
        known. `marked` adds unseen links that say where the headings are.
        """
        report, layout, logo = self._report, self._layout, None
        self._files = {"main.typ": (ROOT / "report" / "report.typ").read_bytes()}
        if layout.logo and not volume.start:
            picture = self._picture("logo.svg", _as_svg(layout.logo), page.logo_description(report))
            logo = picture | {"gap": page.LOGO_GAP}
        data = {
            "title": self._text(title_of(report), page.TITLE),
            "author": printable(report.author or report.agency) or [],
            "bylines": [self._text(line, page.BYLINE) for line in page.bylines(report)],
            "running_title": page.running_title(printable(title_of(report)), self._paper),
            "logo": logo,
            "contents_depth": layout.contents_depth,
            "later_headings": [] if volume.start else self._later_headings(later_pages),
            "first_page": first_page,
            "entries": list(self._entries(layout.body[volume.start : volume.stop])),
            "paper": self._paper,
            "margin": page.MARGIN,
            "marked": marked,
            "run_gap": RUN_GAP,
            "padding": (PAD_X, PAD_Y),
            "fonts": list(fonts.FAMILIES),
            "accent": page.ACCENT,
            "shade": page.SHADE,
            "types": {
                "title": page.TITLE,
                "byline": page.BYLINE,
                "headings": page.HEADINGS,
                "contents": page.CONTENTS,
                **page.PARAGRAPHS,
                "caption": page.CAPTION,
                "note": page.NOTE,
                "footer": page.FOOTER,
            },
        }
        return self._files | {"report.json": json.dumps(data, default=asdict).encode()}

    def _later_headings(self, pages: Sequence[int]) -> list[dict[str, Any]]:
        """Describe the headings that the contents list and that the first volume lacks."""
        later = [(n, heading) for n, (k, heading) in enumerate(self._headings.items()) if k not in self.volumes[0]]
        return [
            self._heading(heading) | {"index": index, "page": number}
            for (index, heading), number in zip(later, pages or [0] * len(later), strict=True)
            if heading.level <= self._layout.contents_depth
        ]

    def _heading(self, heading: Heading) -> dict[str, Any]:
        title = self._text(heading.text, page.heading_type(heading.level))
        return {"kind": "heading", "level": heading.level, "title": title}

    def _entries(self, body: Sequence[Placed]) -> Iterator[dict[str, Any]]:
        for placed in body:
            entry, picture = placed.entry, placed.picture
            if isinstance(entry, Heading):
                yield self._heading(entry) | {"new_page": entry.appendix and placed is not body[0]}
            elif isinstance(entry, Paragraph):
                text = self._text(entry.text, page.PARAGRAPHS[entry.kind])
                yield {"kind": entry.kind, "text": text, "leads": placed.leads}
            elif isinstance(entry.block, Table):
                yield from self._parts(entry, placed.parts)
            elif picture:
                description = first_visible(entry.block.description, entry.caption)
                yield self._picture(f"figure-{len(self._files)}.svg", picture, description) | {
                    "kind": "figure",
                    "caption": self._text(entry.caption, page.CAPTION),
                    "note": self._text(entry.block.note, page.NOTE),
                }

    def _parts(self, entry: Numbered, parts: Sequence[Part]) -> Iterator[dict[str, Any]]:
        for part in parts:
            rooms = [width - 2 * PAD_X for width in part.widths]
            size = part.type.size
            caption = self._text(entry.caption if part is parts[0] else entry.continued, page.CAPTION)
            caption_height = page.CAPTION.lines(caption, self._paper.text_width) * page.CAPTION.line
            yield {
                "kind": "table",
                "caption": caption,
                "continued": page.CAPTION.shortened(printable(entry.continued), self._paper.text_width - 10),
                "note": self._text(entry.block.note, page.NOTE) if part is parts[-1] else "",
                "type": part.type,
                "widths": part.widths,
                "numeric": [column.kind != "text" for column in part.columns],
                "groups": [(break_long_words(g, w - 2 * PAD_X, size, True), span) for g, span, w in part.groups],
                "names": [break_long_words(c.name, w, size, True) for c, w in zip(part.columns, rooms, strict=True)],
                "cells": [
                    break_long_words(text, rooms[c], size, (r, c) in part.emphasis)
                    for r, row in enumerate(part.rows)
                    for c, text in enumerate(row)
                ],
                "emphasis": [r * len(rooms) + c for r, c in part.emphasis],
                "headings": [(r, break_long_words(text, sum(rooms), size, True)) for r, text in part.headings.items()],
                "end_rows": _end_rows(part),
                "short": part.short,
                "opening_height": caption_height + page.CAPTION.after + part.opening_height,
                "whole_rows": part.whole_rows,
            }

    def _text(self, text: str, type_: Type) -> str:
        """Make text printable, and break any word longer than the line, which typst would let run off the page."""
        return break_long_words(printable(text), self._paper.text_width - type_.indent, type_.size, type_.bold)

    def _picture(self, file: str, picture: Picture, description: str) -> dict[str, Any]:
        # typst parses every file as its own markup while it holds the interpreter. An open comment cuts that short.
        self._files[file] = picture.content.replace(b">", b"><!--/*-->", 1)
        return {"file": file, "width": picture.width, "height": picture.height, "description": printable(description)}
