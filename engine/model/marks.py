"""What a bank's attributes say by their usual names: which items are off-grade, unscored or in one task."""

from collections import Counter

from engine.assembly.settings import Condition
from engine.cat.structure import ItemFilter, OffGrade
from engine.importing.attributes import passage_attribute
from engine.importing.layout import key
from engine.irt.bank import Bank
from engine.numbers import parse_number

_OFF_GRADE = ("extpool", "extendedpool", "offgrade")
_GRADE = ("itemgrade", "grade")
_ON_GRADE = ("", "0", "00", "na", "no", "n", "false", "on", "ongrade")
_TASKS = ("taskid", "task", "testletid", "testlet", "stimulus", "passage")


def marked_off_grade(bank: Bank) -> OffGrade | None:
    """Find the items that a column such as ExtPool marks as off-grade, or give None if there are none.

    An item is from above or below as its mark says, or else by its ItemGrade beside the usual one of the other items.
    Where neither tells, the items open on both sides, and selection takes those that suit the simulee.
    """
    if (mark := _named(bank, _OFF_GRADE)) is None:
        return None
    grade, active = _named(bank, _GRADE), [item for item in bank.items if item.active]
    places = [bank.attribute_names.index(name) for name in (mark, grade or mark)]
    pairs = Counter((item.attributes[places[0]].strip(), item.attributes[places[1]].strip()) for item in active)
    off = sorted(pair for pair in pairs if key(pair[0]) not in _ON_GRADE)
    if not 0 < len(off) < len(pairs):
        return None
    own = parse_number(next(pair for pair, _ in pairs.most_common() if pair not in off)[1])
    grades = [parse_number(text) for _, text in off]

    def where(chosen: list[tuple[str, str]], *names: str) -> ItemFilter | None:
        return {name: tuple(sorted({pair[k] for pair in chosen})) for k, name in enumerate(names)} if chosen else None

    above, below = ([pair for pair in off if word in key(pair[0])] for word in ("above", "below"))
    if len(above) + len(below) == len(off):
        return OffGrade(above=where(above, mark), below=where(below, mark))
    if grade is None or own is None or None in grades or own in grades:
        return OffGrade(above=where(off, mark), below=where(off, mark))
    above = [pair for pair, number in zip(off, grades, strict=True) if number is not None and number > own]
    return OffGrade(above=where(above, mark, grade), below=where([p for p in off if p not in above], mark, grade))


def off_grade_condition(bank: Bank) -> Condition | None:
    """Give a blueprint's condition for the items of `marked_off_grade`, from both sides, or None if there are none."""
    if not ((marked := marked_off_grade(bank)) and (mark := _named(bank, _OFF_GRADE))):
        return None
    values = {value for side in (marked.above, marked.below) if side for value in side[mark]}
    return Condition(attribute=mark, values=tuple(sorted(values)))


def marking_unscored(bank: Bank) -> ItemFilter:
    """Find the filter on one attribute, with the fewest values, that matches just the items that await parameters.

    It is empty if there is none.
    """
    waiting = [item for item in bank.items if item.awaits_parameters]
    found = []
    for place, name in enumerate(bank.attribute_names if waiting else ()):
        values = {item.attributes[place].strip() for item in waiting}
        if not any(item.active and item.attributes[place].strip() in values for item in bank.items):
            found.append((name, tuple(sorted(values))))
    return dict(sorted(found, key=lambda pair: len(pair[1]))[:1])


def usual_passages(bank: Bank, *, tasks: bool) -> str | None:
    """Find the attribute that holds each item's passage. A test with `tasks` needs one, so more names are tried."""
    return passage_attribute(bank.attribute_names) or (_named(bank, _TASKS) if tasks else None)


def _named(bank: Bank, wanted: tuple[str, ...]) -> str | None:
    return next((name for each in wanted for name in bank.attribute_names if key(name) == each), None)
