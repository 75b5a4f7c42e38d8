"""Telling which of a project's tests a row of a table is about."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from engine.importing.designation import designation

TEST_HEADINGS = ("test", "test name", "assessment", "test code", "test id")
_SUBJECT_HEADINGS = ("subject", "content area", "subject area", "subject code", "test subject")
_GRADE_HEADINGS = ("tested grade", "test grade", "grade", "grade level")
PART_HEADINGS = (*_SUBJECT_HEADINGS, *_GRADE_HEADINGS)
FORM_HEADINGS = ("form", "test form", "form id", "form name", "form code", "forms")


def naming_columns(find: Callable[..., str | None], *more: str) -> list[str]:
    """List the columns that name a row's test: that of the test's name, or else those of subject and grade.

    `find` gives the column that has one of some headings. `more` are further headings for the test's name.
    """
    parts = subject_and_grade(find)
    name = find(*TEST_HEADINGS[:3], *more) or (None if parts else find(*TEST_HEADINGS))  # a code may be a mere number
    return [name] if name else parts


def subject_and_grade(find: Callable[..., str | None]) -> list[str]:
    """List the columns of a row's subject and grade, as far as the table has them."""
    return [name for headings in (_SUBJECT_HEADINGS, _GRADE_HEADINGS) if (name := find(*headings))]


def named_test(cells: Sequence[str], tests: Sequence[str]) -> str | None:
    """Find the one test that a row's `cells` name, however its grade and subject are spelt, or else return None."""
    text = " ".join(cells)
    words, meant = _words(text), designation(text)
    for matches in (
        [test for test in tests if test == text],
        [test for test in tests if _words(test) - {"grade"} == words - {"grade"}],
        [test for test in tests if meant and designation(test) == meant and designation(test).form == meant.form],
        [test for test in tests if len(cells) > 1 and words and words <= _words(test)],
    ):
        if len(matches) == 1:
            return matches[0]
    return None


@lru_cache(2000)  # each row is compared with every test
def _words(text: str) -> frozenset[str]:
    """Split a name into words and numbers. Grade 03 and grade 3.0, as SAS and pandas write it, are grade 3."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=\d)[.,]0+\b", "", text.casefold()))
    return frozenset(word.lstrip("0") or "0" for word in words)
