"""Finding the pages of the manual and the licence notices, and turning them into HTML for Qt's text browser."""

import html
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import resources

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def manual_pages() -> list[Path]:
    """List the manual's files: the front page, the pages that it links to in that order, and then the rest."""
    front = resources.MANUAL / "README.md"
    pages = sorted(resources.MANUAL.rglob("*.md"))
    linked = [front, *(front.parent / link.partition("#")[0] for link in links(front))] if front in pages else []
    return [page for page in dict.fromkeys([*linked, *pages]) if page in pages]


def licence_pages() -> list[Path]:
    """List the licence files. Only the Windows build contains the libraries, and so only it has their notices."""
    notices = sorted((resources.ROOT / "licences").glob("*.txt"), key=lambda path: path.name.lower())
    fonts = resources.ROOT / "fonts"
    return [resources.MANUAL / "licences.md", *notices, fonts / "README.md", *sorted(fonts.glob("LICENSE*"))]


@cache
def source(page: Path) -> str:
    """Read a page's text, which is kept for later searches."""
    return page.read_text(encoding="utf-8")


def title(page: Path) -> str:
    """Give a page's first heading or, if it has none, its file's name."""
    heading = re.search(r"^# (.+)", source(page), re.MULTILINE) if page.suffix == ".md" else None
    return heading[1].replace("`", "") if heading else page.stem.removeprefix("LICENSE-")


def links(page: Path) -> list[str]:
    """List the target of each link and image on a page."""
    parts = [child for token in _markdown().parse(source(page)) for child in token.children or []]
    return [unquote(str(target)) for part in parts if (target := part.attrGet("href") or part.attrGet("src"))]


def as_html(page: Path) -> str:
    """Turn a page into HTML.

    Headings get the anchors that they have on GitHub, so that one link serves in both places.
    """
    if page.suffix != ".md":
        return f"<pre class='notice'>{html.escape(source(page))}</pre>"
    markdown = _markdown()
    tokens = markdown.parse(source(page))
    seen: Counter[str] = Counter()
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            words = "".join(part.content for part in tokens[number + 1].children or [])
            anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            token.attrSet("id", f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
        elif token.type == "table_open":
            token.attrSet("width", "99%")  # Qt adds the borders to this
        elif token.type in ("fence", "code_block"):
            token.content = token.content.rstrip("\n")
    return markdown.renderer.render(tokens, markdown.options, {})


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # not needed at start-up

    return MarkdownIt("commonmark", {"html": False}).enable("table")
