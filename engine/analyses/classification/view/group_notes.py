"""What any table of students says about those that it leaves out."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from engine.blocks.phrases import sentences
from engine.errors import counted, listed
from engine.model.test import Test

SUPPRESSED = "*"


class Grouped(Protocol):
    """A result's `groups`, and those of them that are `shown`. `title` gives a group's label."""

    groups: list[str]
    shown: list[str]

    @property
    def title(self) -> Callable[[str], str]: ...


def suppressed_throughout(results: Sequence[Grouped]) -> list[str]:
    """List the labels of the groups that none of several tests' results may show."""
    shown = {each.title(group) for each in results for group in each.shown}
    every = dict.fromkeys(each.title(group) for each in results for group in each.groups)
    return [title for title in every if title not in shown]


def no_rows_note(without: Collection[str]) -> str:
    """Name the groups that are `suppressed_throughout`, in place of their rows."""
    return f"Groups suppressed in every test have no rows: {listed(list(without), 8)}."


def suppression_note(test: Test) -> str:
    """Explain the mark that a suppressed group has in place of its figures."""
    return (
        f"{SUPPRESSED}\xa0Suppressed: the group has fewer than {test.smallest_group} students, or its "
        "figures would give away individual students' results."
    )


def counting_note(missing: int, *, weighted: bool) -> str:
    """Say whether the students are weighted, and how many are `missing` because they had no score."""
    return sentences(
        "All figures but the number of students are weighted." if weighted else "",
        f"The figures leave out {counted(missing, 'student')} with no score." if missing else "",
    )
