"""The base of the views of checks, and the way in which they count the students whom a fault touches."""

import math
from abc import ABC, abstractmethod
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.analyses.kind import D, Result, S
from engine.arrays import Floats
from engine.blocks.content import NO_VALUE, Block, NumberStyle, Paragraph
from engine.model.sources import Sources
from engine.model.test import Test

# Published counts of students are multiples of this, so that no sum or difference of them isolates a student.
COUNT_STEP = 10
ROUNDED_COUNTS = "Counts of the students whom a difference touches are rounded to tens."


class Verdict(NamedTuple):
    """Whether the work `passed` a check, and one `sentence` that says what was found."""

    passed: bool
    sentence: str

    @property
    def label(self) -> str:
        """The verdict in a word or two."""
        return "Passed" if self.passed else "Needs review"

    @property
    def paragraph(self) -> Paragraph:
        """The paragraph that opens a check's result."""
        return Paragraph(f"{self.label}. {self.sentence}")


class CheckView(ABC, Generic[S, D]):
    """A check's result as a verdict, tables and figures.

    `settings` may have changed since the result was made. A result and its published form must give the same number
    and kinds of blocks, so that the screen can pair them.
    """

    def __init__(self, sources: Sources, settings: S, result: Result[D], style: NumberStyle) -> None:
        self.sources, self.settings, self.style = sources, settings, style
        self.tables, self.details = result.tables, result.details

    @abstractmethod
    def verdict(self) -> Verdict:
        """Say in one sentence what the check found."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """List what differs, how many students that touches, and the evidence."""

    @abstractmethod
    def methods(self) -> list[str]:
        """Describe the method, for the report. Checks that were made alike should give the same paragraphs."""

    def appendix(self) -> list[Block]:
        """List the long tables that follow on screen, and that a printed report leaves to its appendix."""
        return []

    def workbook(self) -> list[Block]:
        """List the tables that are too long for the screen and for print."""
        return []

    def with_verdict(self) -> list[Block]:
        """List all that the screen shows."""
        return [self.verdict().paragraph, *self.blocks(), *self.appendix()]

    @property
    def test(self) -> Test:
        """The test that was checked. A check that spans tests has none."""
        return self.sources.test(self.settings.test)


def publishable_counts(counts: ArrayLike, smallest_group: int) -> Floats:
    """Round counts of students to tens. Those under the smallest group, or under ten, all become 0."""
    exact = np.asarray(counts, dtype=float)
    return np.where(exact < max(smallest_group, COUNT_STEP), 0.0, np.floor(exact / COUNT_STEP + 0.5) * COUNT_STEP)


def count_text(count: float, smallest_group: int, *, rounded: bool) -> str:
    """Print a count of students, such as "342" or, if it is one of the `publishable_counts`, "about 340"."""
    if math.isnan(count):
        return NO_VALUE
    if not rounded:
        return f"{count:,.0f}"
    return f"about {count:,.0f}" if count else f"fewer than {max(smallest_group, COUNT_STEP):,}"
