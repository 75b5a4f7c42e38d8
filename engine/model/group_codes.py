"""Proposed labels for the codes that states' student files commonly use.

Only a code with one possible meaning has a label. "ED" can be economic disadvantage or emotional disturbance, a sex
coded 1 and 2 can run either way, and states number their races differently, so those are left to the analyst.
"""

import re
from collections.abc import Collection

from engine.errors import capitalised

_YES = ("y", "yes", "true", "1")
_NO = ("n", "no", "false", "0")
_UNKNOWN = ("", "u", "unknown")

# The headings of columns that say yes or no, with the labels of those two groups.
_FLAGS = {
    "el|ell|lep|english(language)?learners?|limitedenglishproficien(t|cy)": (
        "English learners",
        "Not English learners",
    ),
    "iep": ("Students with an IEP", "Students without an IEP"),
    "swd|disability|(students?)?with(a)?disabilit(y|ies)": (
        "Students with disabilities",
        "Students without disabilities",
    ),
    "sped|specialed(ucation)?": ("In special education", "Not in special education"),
    "(section|plan)?504(plan)?": ("Students with a 504 plan", "Students without a 504 plan"),
    "econ(omic(ally)?)?dis(adv(antaged?)?)?|ecodis": ("Economically disadvantaged", "Not economically disadvantaged"),
    "lowincome": ("Low income", "Not low income"),
    "frl|frpl|frpm|free(or|and)?reduced(price)?(lunch|meals?)": (
        "Free or reduced-price meals",
        "No free or reduced-price meals",
    ),
    "migrant": ("Migrant", "Not migrant"),
    "homeless(ness)?": ("Homeless", "Not homeless"),
    "foster(care)?": ("In foster care", "Not in foster care"),
    "military(connected)?": ("Military-connected", "Not military-connected"),
    "gifted": ("Gifted", "Not gifted"),
    "title(1|i)": ("Title I", "Not Title I"),
    "hispanic((or)?latino)?": ("Hispanic or Latino", "Not Hispanic or Latino"),
    "accommodat(ed|ions?)": ("With accommodations", "Without accommodations"),
}
_FLAG_ENDING = "(status|flag|indicator|ind|yn)?"
_SEX = re.compile("(student)?(sex|gender)(code)?")
_RACE = re.compile("(student|federal|reported)?(race|ethnicity|race(or|and)?ethnicity|ethnicgroup)")
# The U.S. Department of Education's EDFacts codes, which are also written with a 7 after them.
_FEDERAL_RACES = {
    "am": "American Indian or Alaska Native",
    "as": "Asian",
    "bl": "Black or African American",
    "hi": "Hispanic or Latino",
    "pi": "Native Hawaiian or Other Pacific Islander",
    "mu": "Two or more races",
    "wh": "White",
}
_RACE_WORDS = re.compile(r"\b(asian|black|white|hispanic|indian|hawaiian|pacific|races|multiracial|filipino)\b")


def proposed_labels(heading: str, values: Collection[str]) -> dict[str, str]:
    """Propose labels for those of a column's values whose meaning is certain, in the order that a report lists them.

    `values` are all that the column holds, since a code's meaning depends on the others: N is "no" beside Y, but not
    beside L and F.
    """
    name = re.sub(r"[\W_]", "", heading.casefold())
    codes = {value.casefold(): value for value in values}
    labels: dict[str, str] = {}
    if _SEX.fullmatch(name):
        labels = {"f": "Female", "female": "Female", "male": "Male"}
        if "f" in codes:  # beside H, an M is "mujer"
            labels["m"] = "Male"
    elif _RACE.fullmatch(name):
        labels = {code: capitalised(value) for code, value in codes.items() if _RACE_WORDS.search(code)}
        federal = {code + ending: label for code, label in _FEDERAL_RACES.items() for ending in ("", "7")}
        if codes.keys() <= {*federal, *_UNKNOWN}:
            labels = federal
    elif codes.keys() <= {*_YES, *_NO, *_UNKNOWN}:
        for headings, (yes, no) in _FLAGS.items():
            if re.fullmatch(f"(is|has)?({headings}){_FLAG_ENDING}", name):
                labels = dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, no)
    return {codes[code]: label for code, label in labels.items() if code in codes}


def is_usual_group(heading: str) -> bool:
    """Whether a column is one that state reports break their results down by, such as gender or English learner."""
    name = re.sub(r"[\W_]", "", heading.casefold())
    flags = (f"(is|has)?({headings}){_FLAG_ENDING}" for headings in _FLAGS)
    return any(re.fullmatch(pattern, name) for pattern in (_SEX.pattern, _RACE.pattern, *flags))
