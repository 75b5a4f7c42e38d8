"""What a comparison with last year found, in sentences that can be read aloud."""

from engine.analyses.scenario.sentences import in_whole_percents
from engine.analyses.year.changes import AT_OR_ABOVE
from engine.analyses.year.view import Change, YearView
from engine.blocks.content import Value
from engine.blocks.phrases import joined, sentences
from engine.classification.groups import ALL
from engine.classification.ranges import Range
from engine.errors import counted

_MOST_NAMED = 3
_ABOUT = 5  # the points of the widest range that is called about its middle
_LONGEST_NAME = 50  # so that the briefing keeps to its page


def findings(view: YearView) -> list[str]:
    """Give a paragraph on all students, one on the groups, and one on what could not be compared."""
    texts = [sentences(_proficiency(view), _other_changes(view)), _groups(view), _not_compared(view)]
    return list(filter(None, texts))


def verdict(view: YearView, place: int) -> str:
    """Say in a few words what became of one test's share at or above its proficiency cut."""
    change = view.changes.get((place, ALL, AT_OR_ABOVE))
    if change is None or not change.error > 0:
        return "Not comparable"
    return ("Rose" if change.change > 0 else "Fell") if change.flagged else "No clear change"


def reach(view: YearView) -> str:
    """Name the level that the tests' students are to reach."""
    return view.level(view.shown) or "the expected level"


def short(name: str) -> str:
    """Shorten a name that is too long to read aloud."""
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _proficiency(view: YearView) -> str:
    verdicts = {place: verdict(view, place) for place in view.places}
    rose, fell, steady = ([k for k in verdicts if verdicts[k] == each] for each in ("Rose", "Fell", "No clear change"))
    if not (count := len(rose) + len(fell) + len(steady)):
        return ""
    share = f"the share of students who reached {short(reach(view))}"
    if not (rose or fell):
        where = f"any of the {count} tests" if count > 1 else short(view.name(steady[0]))
        return f"Since last year, {share} has not clearly changed on {where}."
    said, subject = [], f"Since last year, {share}"
    for verb, places in (("rose", rose), ("fell", fell)):
        if len(places) > _MOST_NAMED:
            most = max(places, key=lambda place: abs(view.changes[place, ALL, AT_OR_ABOVE].change))
            said.append(f"{subject} {verb} on {len(places)} tests, and most on {_from_to(view, most)}.")
        elif places:
            said.append(f"{subject} {verb} on {joined([_from_to(view, place) for place in places])}.")
        subject = "It" if said else subject
    if steady:
        rest = "test" if len(steady) == 1 else f"{len(steady)} tests"
        said.append(f"On the other {rest}, the change is small enough to be chance.")
    return " ".join(said)


def whole_percents(view: YearView, place: int) -> list[Value]:
    """Give both years' shares at or above a test's proficiency cut, to whole percents."""
    shares = view.figures(place, ALL, AT_OR_ABOVE)
    return [in_whole_percents(each) if isinstance(each, float) else each for each in shares]


def _from_to(view: YearView, place: int) -> str:
    old, new = map(_spoken, whole_percents(view, place))
    return f"{short(view.name(place))} (from {old} to {new})"


def _spoken(share: Value) -> str:
    """Write a range as one figure, since "from 35 to 36 percent to 50 percent" cannot be followed by ear."""
    if not isinstance(share, Range) or share.withheld:
        return "a share that is withheld"
    least, most = round(100 * share.low), round(100 * share.high)
    if least == most:
        return f"{most} percent"
    if least == 0 or most == 100:
        return f"at most {most} percent" if least == 0 else f"at least {least} percent"
    return f"{'about' if most - least <= _ABOUT else 'very roughly'} {(least + most + 1) // 2} percent"


def _other_changes(view: YearView) -> str:
    """Name the other flagged changes of all students, and those that a link could explain."""
    own = [each for each in view.changes.values() if each.group == ALL]
    said = []
    for stats, subject in ((("mean",), "The average score"), (("reliability", "accuracy"), "The precision of scores")):
        flagged = [each for each in own if each.flagged and each.stat in stats]
        ways = {"rose": [e.place for e in flagged if e.change > 0], "fell": [e.place for e in flagged if e.change < 0]}
        if parts := [f"{verb} on {_tests(view, places)}" for verb, places in ways.items() if places]:
            said.append(f"{subject} {', and '.join(parts)}.")
    named = {each.place for each in own if each.flagged and not each.stat.startswith("level")}
    if levels := [each.place for each in own if each.flagged and each.place not in named]:
        said.append(f"The share in another level clearly changed on {_tests(view, levels)}.")
    if linked := [each.place for each in own if each.beyond_sampling and each.place not in {*named, *levels}]:
        said.append(
            f"A change on {_tests(view, linked)} could come from how this year's questions were matched to last year's."
        )
    return " ".join(said)


def _groups(view: YearView) -> str:
    """Name the groups whose scores clearly changed although those of all students did not change in that way."""
    tested = [each for each in view.changes.values() if each.group != ALL and each.error > 0]
    if not tested:
        return ""
    if not any(each.flagged for each in tested):
        return "No group of students had a change that is too large to be chance."
    overall = {(e.place, e.change > 0) for e in view.changes.values() if e.group == ALL and _is_of_achievement(e)}
    apart: dict[tuple[int, str], Change] = {}
    for each in sorted(filter(_is_of_achievement, tested), key=lambda each: -abs(each.change) / each.error):
        if (each.place, each.change > 0) not in overall:
            apart.setdefault((each.place, each.group), each)
    if not apart:
        return "Every clear change for a group went the same way as for students as a whole."
    parts = [
        f"{'rose' if each.change > 0 else 'fell'} for {short(view.names.title(group))} on {short(view.name(place))}"
        for (place, group), each in list(apart.items())[:_MOST_NAMED]
    ]
    rest = len(apart) - len(parts)
    more = f" The full report has {counted(rest, 'more such case')}." if rest else ""
    return f"Results clearly {joined(parts)}, with no such clear change for students as a whole.{more}"


def _is_of_achievement(change: Change) -> bool:
    return change.flagged and change.stat in ("mean", AT_OR_ABOVE)


def _not_compared(view: YearView) -> str:
    places = [place for place in view.places if verdict(view, place) == "Not comparable"]
    reasons: dict[str, list[int]] = {}
    for place in places:
        pair = view.pairs[place]
        if pair.same_students:
            reason = "both years appear to hold the same students"
        elif not (pair.before.metric and pair.after.metric):
            reason = f"there are no students' results for {'last' if pair.after.metric else 'this'} year"
        elif "levels" in pair.compared:
            reason = "there are too few students"
        else:
            reason = "the cut scores or the scale changed"
        reasons.setdefault(reason, []).append(place)
    return " ".join(
        f"The share at each level cannot be compared on {_tests(view, own)}, because {reason}."
        for reason, own in reasons.items()
    )


def _tests(view: YearView, places: list[int]) -> str:
    names = [short(view.name(place)) for place in dict.fromkeys(places)]
    return joined(names) if len(names) <= _MOST_NAMED else f"{len(names)} tests"
