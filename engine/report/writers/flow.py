"""Estimating where Word will break the pages, so that the contents have page numbers when the file is first opened.

Every line has an exact height, and text is measured in Arial's widths. Updating the contents in Word replaces the
estimates with Word's own numbers.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from engine.report.writers.page import Paper, Type


@dataclass(frozen=True)
class _Strip:
    """A line, picture or table row, which no page break can split.

    `before` and `after` are the space around it, and `keep` holds it to the next strip. `repeated` is the height of the
    table header that goes above it if it opens a page.
    """

    height: float
    before: float
    after: float
    keep: bool
    repeated: float


class Flow:
    """The body of a document as a sequence of strips, measured in points."""

    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._strips: list[_Strip] = []
        self._breaks: set[int] = set()

    @property
    def position(self) -> int:
        """The index that the next strip will have."""
        return len(self._strips)

    def add(self, height: float, *, keep: bool, before: float = 0, after: float = 0, repeated: float = 0) -> None:
        """Append one strip. The arguments are the fields of `_Strip`."""
        self._strips.append(_Strip(height, before, after, keep, repeated))

    def break_page(self) -> None:
        """Start the next strip on a new page."""
        self._breaks.add(self.position)

    def add_text(self, text: str, type_: Type, *, keep: bool = False, whole: bool = False) -> None:
        """Append the lines of a paragraph, so that none is a widow or an orphan.

        `keep` holds the paragraph to what follows it, and `whole` keeps it on one page.
        """
        last = type_.lines(text, self._paper.text_width) - 1
        for line in range(last + 1):
            held = keep or (line < last and (whole or line in (0, last - 1)))
            before, after = type_.before if line == 0 else 0, type_.after if line == last else 0
            self.add(type_.line, keep=held, before=before, after=after)

    def pages_of(self, positions: Sequence[int]) -> list[int]:
        """Give the page, counting from 1, on which the strip at each position falls."""
        tops = [0]  # the first strip of each page
        while (top := self._top_of_next_page(tops[-1])) is not None:
            tops.append(top)
        return [bisect_right(tops, position) for position in positions]

    def _top_of_next_page(self, first: int) -> int | None:
        """Fill a page from the strip `first`, and give the first strip that goes on the next one, if any does."""
        strips = self._strips
        # Word drops the space before a paragraph at the top of a page onto which the text has run.
        run_on = first and first not in self._breaks
        used = strips[first].repeated + strips[first].height + (0 if run_on else strips[first].before)
        for end in range(first + 1, len(strips)):
            if end in self._breaks:
                return end
            used += max(strips[end - 1].after, strips[end].before) + strips[end].height
            if used > self._paper.text_height:
                return next((k for k in range(end, first, -1) if not strips[k - 1].keep), end)
        return None
