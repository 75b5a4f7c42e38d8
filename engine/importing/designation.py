"""What the name of a file, sheet or row says about a test, however it is spelt.

"Grade 3 Mathematics", "math_03" and "G3 Math RSSS" have one designation. "G3 Math Spanish" has another.
"""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import takewhile
from typing import Self

from engine.importing.layout import words

_GRADED_SUBJECTS = {
    "ELA": "ela elal",
    "Mathematics": "mathematics math maths mat mth ma",
    "Reading": "reading read rdg rd",
    "Writing": "writing wri wrt",
    "Science": "science sci sc",
    "Social Studies": "socialstudies soc",
}
# A number beside one of these counts the course, as in Algebra 1.
_COURSES = {
    "Algebra": "algebra alg",
    "Geometry": "geometry geom",
    "Biology": "biology bio",
    "Chemistry": "chemistry chem",
    "Physics": "physics",
    "English": "english eng",
    "History": "history hist",
}
_SUBJECT_OF = {word: subject for subject, own in (_GRADED_SUBJECTS | _COURSES).items() for word in own.split()}
SUBJECTS = frozenset(_SUBJECT_OF.values())
# One test may go by several of a family's names, but a state may also have a test of each.
_FAMILIES = (
    {"ELA", "Reading", "Writing", "English"},
    {"Mathematics", "Algebra", "Geometry"},
    {"Science", "Biology", "Chemistry", "Physics"},
    {"Social Studies", "History"},
)

# Words that make another test of a grade and subject, wherever they stand.
_VERSIONS = frozenset({"spanish", "alt", "alternate", "braille", "paper", "retest", "interim", "practice"})

_NUMERALS = ("i", "ii", "iii", "iv")
_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    " ".join(_NUMERALS),
)
_GRADE_OF = {
    **{word: str(n) for each in _NUMBER_WORDS for n, word in enumerate(each.split(), 1)},
    **{spelt: str(n) for n in range(1, 13) for spelt in (str(n), f"{n:02}")},
    **dict.fromkeys(("k", "kg", "gk", "kindergarten"), "K"),
}
_GRADE_WORD = r"(?:grades?|grd|gr|g)"
_FIRST_TESTED_GRADE = 3  # "Math 2" is a course, and "Math 3" a grade
# Words that say what a table holds, and not which test it is about.
_CONTENTS = re.compile(
    rf"{_GRADE_WORD}|(item|param|parm|parameter|student|score|table|cut|cutscore|conversion|result|file|lookup)s?"
    r"|rsss|rs|ss|rtos|raw|to|scaled?|scoring|scaling|constants|conv|lut|look|up|irt|ipar|calibration|bank|pool|data"
    r"|level|performance|achievement|operational|op|final|test|assessment|sheet|all|and|the|of|for|by|map|metadata"
    r"|attributes|[isp]file|prm|par|ranges?|standards|appendix|extract|export|delivery|vendor|list|info|csem"
)
_NUMBERINGS = re.compile(
    r"(?<![a-z])(?:(?:table|appendix) [a-z]?[.-]?\d+(?:[.-]\d+)?|(?:sheet|version|ver|rev|v) ?\d+(?:\.\d+)?)"
    r"|\(\d\)$|(?<=\d)[.,]0+\b",  # a download's copy number, and grade 3.0 as SAS and pandas write it
    re.IGNORECASE,
)
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
# Only the year of a date is kept, since its day and month would be taken for grades.
_DATES = tuple(
    re.compile(rf"(?<!\d){date}(?!\d)", re.IGNORECASE)
    for date in (
        r"(?P<year>20\d\d)([-_. ]?)(?:0[1-9]|1[0-2])\2[0-3]\d",
        r"(?P<year>20\d\d)([-.])[01]?\d\2[0-3]?\d",
        r"(?<![a-z])[0-3]\d([-_. ])[0-3]\d\1(?P<year>20\d\d)",
        r"(?<![a-z])[0-3]?\d([-.])[0-3]?\d\1(?P<year>20\d\d)",
        rf"(?<![a-z])(?:{_MONTH})[-_. ]?[0-3]?\d[-_., ]+(?P<year>20\d\d)",
    )
)
_STATES = ("ma", "sc")  # before another subject, these are Massachusetts and South Carolina
_RESPELLINGS = (
    (r"\b(?:english )?language arts(?: and)?(?: literacy)?\b|\bela (?:literacy|l)\b", "ela"),
    (r"\bsocial studies\b", "socialstudies"),
    (rf"\b(math|ela|sci|read){_GRADE_WORD}\b", r"\1 grade"),
    (r"\b(\d+) (?:st|nd|rd|th)\b", r"\1"),
    (r"\b(?:rs|raw) 2 (?:ss|scale)\b|\b[123] pl\b", ""),
)


@dataclass(frozen=True)
class Designation:
    """The `grades` and other `words` that tell a test from others, with subjects in their usual spelling.

    Two designations are equal if those are. `form` is the form that the name goes on to give, such as "A", and
    `says_grade` tells that the name calls its number a grade.
    """

    grades: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()
    form: str = field(default="", compare=False)
    says_grade: bool = field(default=False, compare=False)
    spellings: tuple[str, ...] = field(default=(), compare=False)  # the `words` in order, as they are to be shown
    numeral: str = field(default="", compare=False)  # a course's number, if the name has it as a Roman numeral

    def __bool__(self) -> bool:
        return bool(self.grades or self.words)

    @property
    def subjects(self) -> frozenset[str]:
        """The subjects among the words."""
        return self.words & SUBJECTS

    @property
    def is_course(self) -> bool:
        """Whether it names a course, such as Biology, which students of any grade take."""
        return not self.subjects.isdisjoint(_COURSES)

    @property
    def is_complete(self) -> bool:
        """Whether it gives one grade and a subject, or else a course."""
        return (len(self.grades) == 1 and bool(self.subjects)) or self.is_course

    @property
    def title(self) -> str:
        """A name for the test, such as "Grade 3 Mathematics" or "Algebra I"."""
        grades = "-".join(sorted(self.grades, key=lambda grade: grade.zfill(2)))
        subjects = [word for word in self.spellings if word in SUBJECTS]
        others = [word for word in self.spellings if word not in SUBJECTS]
        early = grades.isdigit() and int(grades) < _FIRST_TESTED_GRADE
        if grades and (self.says_grade or not (early or self.is_course)):
            return " ".join(["Grade", grades, *subjects, *others])
        return " ".join(filter(None, [*(subjects or others), self.numeral or grades, *(others if subjects else ())]))

    def completed_by(self, other: Self) -> Self:
        """Add what the name around this one says, as a file's name is around a sheet's, if it supplies what is missing.

        A name of several grades or subjects supplies none of them. A word such as "Spanish" is always added.
        """
        grades = other.grades if len(other.grades) == 1 and not (self.grades or self.is_complete) else frozenset()
        subjects = other.subjects if len(other.subjects) == 1 and not self.subjects else frozenset()
        if grades or subjects or not self.words:
            added = [word for word in other.spellings if word in subjects or word not in SUBJECTS]
        else:
            added = [word for word in other.spellings if word.casefold() in _VERSIONS]
        return replace(
            self,
            grades=self.grades | grades,
            words=self.words | {word if word in SUBJECTS else word.casefold() for word in added},
            form=self.form or other.form,
            says_grade=self.says_grade or (bool(grades) and other.says_grade),
            spellings=tuple(dict.fromkeys((*self.spellings, *added))),
            numeral=other.numeral if grades else self.numeral,
        )

    def contradicts(self, other: Self) -> bool:
        """Whether the two cannot be one test, since they give different grades or unrelated subjects."""
        other_grade = bool(self.grades and other.grades) and self.grades.isdisjoint(other.grades)
        return other_grade or self.is_unrelated_to(other)

    def is_unrelated_to(self, other: Self) -> bool:
        """Whether both give subjects, and those have nothing to do with each other."""
        related = any(self.subjects & family and other.subjects & family for family in _FAMILIES)
        return bool(self.subjects and other.subjects) and not related


@lru_cache(4000)  # each name is compared with every test's
def designation(name: str) -> Designation:
    """Read a name, such as that of a test or a sheet."""
    text = _respelt(name)
    form = re.search(r"\bform (\w+(?: \d+$)?)", text)
    said = (text.replace(form[0], "") if form else text).split()
    grades = _places_of_grades(said)
    capitals = set(re.findall(r"[A-Z]{2,}", name))
    kept = [word for place, word in enumerate(said) if place not in grades and not _CONTENTS.fullmatch(word)]
    if len(grades) == 1 and kept and kept[0] in _STATES and any(word in _SUBJECT_OF for word in kept[1:]):
        del kept[0]
    spellings = [_SUBJECT_OF.get(word) or (word.upper() if word.upper() in capitals else word.title()) for word in kept]
    return Designation(
        frozenset(_GRADE_OF[said[place]] for place in grades),
        frozenset(_SUBJECT_OF.get(word, word) for word in kept),
        form[1].replace(" ", "").upper() if form else "",
        any(re.fullmatch(_GRADE_WORD, word) for word in said),
        tuple(dict.fromkeys(spellings)),
        next((said[place].upper() for place in grades if len(grades) == 1 and said[place] in _NUMERALS), ""),
    )


def _places_of_grades(said: list[str]) -> set[int]:
    """Find the words that are grades. Once a name calls a number a grade, others such as that of "Part 2" are none."""
    numbers = {place for place, word in enumerate(said) if word in _GRADE_OF}
    listing = numbers | {place for place, word in enumerate(said) if word in ("to", "and")}
    called = set[int]()
    for start in (place for place, word in enumerate(said) if re.fullmatch(_GRADE_WORD, word)):
        for places in (range(start + 1, len(said)), range(start - 1, -1, -1)):  # "Grades 3 to 5", or else "3rd grade"
            if run := numbers.intersection(takewhile(listing.__contains__, places)):
                called |= run
                break
    return numbers if not called or any(_SUBJECT_OF.get(word) in _COURSES for word in said) else called


def designation_in(prose: str) -> Designation:
    """Find the subjects, and the numbers that are called grades, in a text that says much else, such as a title."""
    text = _respelt(prose)
    grades = [after for after in re.findall(r"\b(?:grade|gr|g) (\w+)", text) if after in _GRADE_OF]
    grades = grades or [before for before in re.findall(r"(\w+) grade\b", text) if before in _GRADE_OF]
    subjects = [word for word in text.split() if word in _SUBJECT_OF and word not in ("read", "ma", "sc", "rd")]
    return designation(" ".join([*(f"grade {grade}" for grade in grades), *subjects]))


def _respelt(name: str) -> str:
    text = unicodedata.normalize("NFKC", name)
    for date in _DATES:
        text = date.sub(r" \g<year> ", text)
    text = " ".join(words(_NUMBERINGS.sub(" ", text)))
    for pattern, plain in _RESPELLINGS:
        text = re.sub(pattern, plain, text)
    return text
