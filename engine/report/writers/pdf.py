"""Writing a report as a tagged PDF/UA-1 file, or as pictures of its pages, with typst."""

import ctypes
import platform
import re
import sys
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import typst

from engine.blocks.content import Report
from engine.errors import InputError
from engine.progress import Progress
from engine.report.writers import fonts, page
from engine.report.writers.detached import detached
from engine.report.writers.outline import Heading, outline
from engine.report.writers.pdf_source import Source
from engine.report.writers.pdf_volumes import Volume, joined

_MARK = re.compile(rb' href="mark:([\d.]+)"')
_NO_FONTS = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False)
_REMEMBERED = 10  # typst's Python package keeps what it has worked out for this many documents


class Preview:
    """The `pages` of a report or of one of its volumes, as compressed SVG, which is far quicker to make than PNG.

    `headings` has the page of each heading, counted from 0, and its distance in points from the top.
    """

    def __init__(self, svg: bytes | list[bytes]) -> None:
        pages = svg if isinstance(svg, list) else [svg]
        self.pages = [zlib.compress(each, 2) for each in pages]  # the usual level saves a sixth, in 3.5 times as long
        self.headings = [(number, float(y)) for number, each in enumerate(pages) for y in _MARK.findall(each)]

    @property
    def heading_pages(self) -> list[int]:
        """The page of each heading, counted from 0."""
        return [number for number, _ in self.headings]


V = TypeVar("V", Volume, Preview)


def render(report: Report, progress: Progress) -> bytes:
    """Give the content of the report's PDF file. Raises InputError."""
    volumes = _set(report, progress.part(0.9), Volume, format="pdf", pdf_standards="ua-1")
    if len(volumes) > 1:
        return joined(volumes, progress.part(0.1))
    progress.advance(0.1)
    return volumes[0].content


def preview_pages(report: Report, progress: Progress) -> tuple[list[bytes], dict[str, tuple[int, float]]]:
    """Give each page of the PDF in the form that `page_picture` takes, and the places of the headings.

    A place is the page counted from 0 and the share of it that lies above the heading, by the section's key.
    """
    pages: list[bytes] = []
    places = []
    for volume in _set(report, progress, Preview, format="svg"):
        places += [(len(pages) + number, y / page.PAPERS[report.paper].height) for number, y in volume.headings]
        pages += volume.pages
    keys = [entry.key for entry in outline(report) if isinstance(entry, Heading)]
    return pages, dict(zip(keys, places, strict=True))


def page_picture(compressed: bytes, ppi: float) -> bytes:
    """Draw one of the `preview_pages` as a PNG picture with `ppi` pixels to the inch."""
    template = b'#set page(width: auto, height: auto, margin: 0pt)\n#image("page.svg")'
    files: Any = {"main.typ": template, "page.svg": zlib.decompress(compressed)}
    picture = typst.compile(files, font_paths=_NO_FONTS, format="png", ppi=ppi)  # its letters are already outlines
    assert isinstance(picture, bytes)
    return picture


def _set(report: Report, progress: Progress, read: Callable[[Any], V], **options: Any) -> list[V]:
    """Set each of the report's volumes, and `read` what typst makes of it."""
    source = Source(report, progress.part(0.4))
    several = len(source.volumes) > 1

    def set_volume(volume: range, first_page: int, later_pages: Sequence[int] = ()) -> V:
        files = source.files(volume, first_page, later_pages, marked=options["format"] == "svg")
        made = read(detached(partial(_compile, files, **options), progress))
        if several:
            detached(free_memory, progress)
        return made

    if several:
        detached(free_memory, progress)
    volumes, first_page = [], 1
    pages: list[int] = []
    for volume in source.volumes:
        volumes.append(made := set_volume(volume, first_page))
        pages += [first_page + number for number in made.heading_pages]
        first_page += len(made.pages)
        progress.advance(0.6 / len(source.volumes))
    if several and report.contents:  # their page numbers are known only now
        volumes[0] = set_volume(source.volumes[0], 1, pages[len(volumes[0].heading_pages) :])
    return volumes


def free_memory() -> None:
    """Have typst forget earlier documents. Its Python package offers no way but to set others."""
    for _ in range(_REMEMBERED + 1):
        typst.compile(b"", font_paths=_NO_FONTS, format="svg")
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)  # glibc would keep what each thread has freed for that thread alone


def _compile(files: Any, **options: Any) -> Any:
    bundled = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[fonts.FOLDER])
    try:
        return typst.compile(files, font_paths=bundled, **options)
    except typst.TypstError as error:
        raise InputError(f"The PDF could not be made: {error.message}") from error
