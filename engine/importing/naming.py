"""Telling which of a project's tests a row of a table is about."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

TEST_HEADINGS = ("test", "test name", "assessment")
PART_HEADINGS = ("subject", "content area", "grade")


def naming_columns(find: Callable[..., str | None], *more: str) -> list[str]:
    """The column of tests' names, or else those of subject and grade. `more` are other headings for the first."""
    return [name] if (name := find(*TEST_HEADINGS, *more)) else [n for part in PART_HEADINGS if (n := find(part))]


def named_test(cells: Sequence[str], tests: Sequence[str]) -> str | None:
    """The one test that a row's naming cells fit, whatever the order and case of their words."""
    text = " ".join(cells)
    words = _words(text)
    for matches in (
        [test for test in tests if test == text],
        [test for test in tests if _words(test) - {"grade"} == words - {"grade"}],
        [test for test in tests if len(cells) > 1 and words and words <= _words(test)],
    ):
        if len(matches) == 1:
            return matches[0]
    return None


@lru_cache(2000)  # each row is compared with every test
def _words(text: str) -> frozenset[str]:
    """Grade 03 and grade 3.0, as SAS and pandas write it, are grade 3."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=\d)[.,]0+\b", "", text.casefold()))
    return frozenset(word.lstrip("0") or "0" for word in words)
