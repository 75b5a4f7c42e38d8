"""Finding the test that each part of a delivery goes to.

A part goes to a test unasked only if their names have the same designation. Names that are merely alike raise a
question, which is asked once for all the names that differ in the same words.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.errors import listed
from engine.importing.answers import AnswerChoice, ImportQuestion
from engine.importing.delivery.choices import LEFT_OUT, Asker, Holds, PartKey
from engine.importing.delivery.parts import Part
from engine.importing.designation import Designation, designation
from engine.settings import MAX_NAME_LENGTH, unused_name

# Items make tests. The others do so only where there are none yet, so that a table of every test's cuts adds none.
_ORDER: tuple[Holds, ...] = ("items", "students", "conversion", "cuts")


class Match(NamedTuple):
    """The name of the `test` that a part goes to or, if that is LEFT_OUT, the `reason`."""

    test: str
    reason: str = ""


def new_name(part: Part, taken: Sequence[str]) -> str:
    """Name the test that a part would start."""
    return unused_name(part.named.title[:MAX_NAME_LENGTH].strip() or "New test", list(taken))


def match(
    parts: Sequence[Part], existing: Sequence[str], given: Mapping[PartKey, str], asker: Asker
) -> dict[PartKey, Match]:
    """Match parts to the `existing` tests, and to new ones. `given` holds the analyst's own matches."""
    tests = {name: designation(name) for name in existing}
    found: dict[PartKey, Match] = {}
    for holds in _ORDER:
        own = [part for part in parts if part.holds == holds]
        earlier, may_start = dict(tests), holds == "items" or not tests
        for part in own:
            if settled := _settled(part, earlier, given):
                found[part.key] = settled
        taken = {found[part.key].test for part in own if part.key in found}
        free = {name: named for name, named in earlier.items() if name not in taken}
        started: dict[Designation, str] = {}
        for part in own:
            if part.key not in found:
                found[part.key] = _asked(part, free, asker) or Match(LEFT_OUT, "Its name is that of no test.")
                if may_start and found[part.key].test == LEFT_OUT:
                    found[part.key] = Match(started.setdefault(part.named, new_name(part, list(tests))))
            if (name := found[part.key].test) != LEFT_OUT:
                tests.setdefault(name, part.named)
    return found


def _settled(part: Part, tests: Mapping[str, Designation], given: Mapping[PartKey, str]) -> Match | None:
    """Give the match that needs no question, if there is one."""
    if part.key in given:
        return Match(given[part.key], "You left it out." if given[part.key] == LEFT_OUT else "")
    if part.doubt:
        return Match(LEFT_OUT, part.doubt)
    # A test that is named for one form takes no other's table.
    same = [
        name for name, named in tests.items() if named == part.named and designation(name).form in ("", part.named.form)
    ]
    same = [name for name in same if designation(name).form] or same
    if len(same) > 1:
        return Match(LEFT_OUT, f"Its name fits {listed(same)} alike.")
    return Match(same[0]) if same else None


def _asked(part: Part, tests: Mapping[str, Designation], asker: Asker) -> Match | None:
    """Ask about the one test whose name is like the part's, if there is one. Until the answer, they are matched."""
    alike = [name for name, named in tests.items() if _are_alike(part.named, named)]
    closest = [name for name in alike if tests[name].subjects == part.named.subjects] or alike
    if len(closest) != 1:
        return None
    ours, theirs = part.named, tests[closest[0]]
    more, fewer = _only_in(ours, theirs), _only_in(theirs, ours)
    differences = [f'{verb} "{said}"' for verb, said in (("says", more), ("does not say", fewer)) if said]
    question = ImportQuestion(
        f"same test {differences}",
        f'Does {part.place} go to the test "{closest[0]}"?',
        f"Its name {' and '.join(differences) or 'gives another form'}. The answer holds for all such names.",
        (AnswerChoice("yes", "Yes, it is the same test"), AnswerChoice("no", "No, it is another test")),
    )
    return Match(closest[0]) if asker.provisional(question) == "yes" else None


def _only_in(one: Designation, other: Designation) -> str:
    words = [word for word in one.spellings if word.casefold() not in map(str.casefold, other.words)]
    return " ".join([*(f"Grade {grade}" for grade in sorted(one.grades - other.grades)), *sorted(words)])


def _are_alike(ours: Designation, theirs: Designation) -> bool:
    """Whether two names could be one test's: one says less, abbreviates the other, or names a related subject."""
    if ours.contradicts(theirs) or (ours.grades and theirs.grades and ours.grades != theirs.grades):
        return False
    only_ours, only_theirs = ours.words - theirs.words, theirs.words - ours.words
    if not (only_ours and only_theirs) or (ours.subjects and theirs.subjects):
        return True
    pairs = [(a.casefold(), b.casefold()) for a in only_ours for b in only_theirs]
    return bool(ours.words & theirs.words) or any(a.startswith(b) or b.startswith(a) for a, b in pairs)
