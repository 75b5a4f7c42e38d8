"""Writing a report as a tagged PDF/UA-1 file, or as pictures of its pages. typst sets resources/report/report.typ."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import typst

from engine.blocks.content import Paragraph, Report, Table
from engine.errors import InputError
from engine.progress import Progress
from engine.report.writers import fonts, page
from engine.report.writers.detached import detached
from engine.report.writers.fonts import break_long_words, printable
from engine.report.writers.layout import Layout, lay_out
from engine.report.writers.outline import Heading, Numbered, outline, title_of
from engine.report.writers.page import Picture, Type
from engine.report.writers.tables import END_ROWS, PAD_X, PAD_Y, RUN_GAP, Part
from engine.report.writers.text import first_visible
from resources import ROOT

_PREPARING = 0.35  # the share of the work that precedes typst
_MARK = re.compile(rb'"heading:(\d+):([\d.]+)"')


def render(report: Report, progress: Progress) -> bytes:
    """Give the content of the report's PDF file. Raises InputError."""
    return _compile(report, progress, format="pdf", pdf_standards="ua-1")


def preview_pages(report: Report, progress: Progress) -> list[bytes]:
    """Give each page of the PDF as SVG, which takes a tenth of the time that a PNG picture of it would."""
    pages = _compile(report, progress, format="svg")
    return pages if isinstance(pages, list) else [pages]


def heading_places(report: Report, pages: Sequence[bytes]) -> dict[str, tuple[int, float]]:
    """Find the report's headings in its `preview_pages`, where the template has marked each with a link.

    Returns, by each section's key, the page counted from 0 and the share of it that lies above the heading.
    """
    keys = [entry.key for entry in outline(report) if isinstance(entry, Heading)]
    height = page.PAPERS[report.paper].height
    marks = ((number, mark) for number, svg in enumerate(pages) for mark in _MARK.findall(svg))
    return {keys[int(index)]: (number, float(y) / height) for number, (index, y) in marks}


def page_picture(svg: bytes, ppi: float) -> bytes:
    """Draw one of the `preview_pages` as a PNG picture with `ppi` pixels to the inch."""
    files: Any = {"main.typ": b'#set page(width: auto, height: auto, margin: 0pt)\n#image("page.svg")', "page.svg": svg}
    picture = typst.compile(files, font_paths=_fonts(), format="png", ppi=ppi)
    assert isinstance(picture, bytes)
    return picture


def _compile(report: Report, progress: Progress, **options: Any) -> Any:
    files: Any = _Source(report).files(progress.part(_PREPARING), marked=options["format"] == "svg")
    try:
        output = detached(lambda: typst.compile(files, font_paths=_fonts(), **options), progress)
    except typst.TypstError as error:
        raise InputError(f"The PDF could not be made: {error.message}") from error
    progress.advance(1 - _PREPARING)
    return output


def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[fonts.FOLDER])


def _as_svg(png: Picture) -> Picture:
    """Wrap a PNG picture in SVG, because typst takes only text files from memory."""
    size = f'width="{png.width}" height="{png.height}"'
    image = f'<image {size} href="data:image/png;base64,{base64.b64encode(png.content).decode()}"/>'
    return replace(png, content=f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>'.encode())


def _end_rows(part: Part) -> int:
    """Count the last rows, which stay on one page with the note. A run's first row must follow its own heading."""
    free = len(part.rows) - max(part.headings, default=-1) - 1
    return min(END_ROWS, free) if part.whole_rows and not part.short else 0


class _Source:
    """The files from which typst sets a report: the template, the report as JSON, and its pictures."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._paper = page.PAPERS[report.paper]
        self._files = {"main.typ": (ROOT / "report" / "report.typ").read_bytes()}

    def files(self, progress: Progress, *, marked: bool) -> dict[str, bytes]:
        """Lay the report out, and give each file's content by its name. `marked` is for `heading_places`."""
        report = self._report
        layout, logo = lay_out(report, "svg", printable, progress), None
        if layout.logo:
            picture = self._picture("logo.svg", _as_svg(layout.logo), page.logo_description(report))
            logo = picture | {"gap": page.LOGO_GAP}
        data = {
            "title": self._text(title_of(report), page.TITLE),
            "author": printable(report.author or report.agency) or [],
            "bylines": [self._text(line, page.BYLINE) for line in page.bylines(report)],
            "running_title": page.running_title(printable(title_of(report)), self._paper),
            "logo": logo,
            "contents_depth": layout.contents_depth,
            "entries": list(self._entries(layout, progress)),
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

    def _entries(self, layout: Layout, progress: Progress) -> Iterator[dict[str, Any]]:
        for placed in layout.body:
            progress.check()
            entry, picture = placed.entry, placed.picture
            if isinstance(entry, Heading):
                title = self._text(entry.text, page.heading_type(entry.level))
                yield {"kind": "heading", "level": entry.level, "title": title}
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
