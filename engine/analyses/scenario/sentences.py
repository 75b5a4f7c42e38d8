"""A scenario in sentences that can be read aloud. They name no method, and are made from the published figures."""

import math

from engine.analyses.scenario.published import EVERY_TEST
from engine.analyses.scenario.run import AFTER, BEFORE, WHENS
from engine.analyses.scenario.view import ScenarioView
from engine.blocks.phrases import joined, sentences
from engine.classification.ranges import Range
from engine.errors import counted

_MOST_NAMED = 3  # tests in one sentence


def finding(view: ScenarioView) -> str:
    """Say what a scenario changes, who changes level, how even the tests then are, and what becomes of accuracy."""
    if not any(each.direction for each in view.tests):
        today = _percent(view.value("at_or_above_before"))
        still = f"{_subject(view)} moves no cut score."
        return sentences(
            still, _stops(view), today and f"{_opening(view)}{today} of students reach {view.level} or better."
        )
    return sentences(_the_move(view), _stops(view), _reaching(view), _changing(view), _spread(view), _accuracy(view))


def _subject(view: ScenarioView) -> str:
    """Name the scenario at the start of a sentence. One that was never given a name needs none."""
    return "The scenario" if view.scenario.name == "Scenario" else f"“{view.scenario.name}”"


def _the_move(view: ScenarioView) -> str:
    """Say which cuts move on which tests, and how far."""
    scenario, tests = view.scenario, view.tests
    levels = list(dict.fromkeys(each.levels[cut + 1] for each in tests for cut in each.moved))
    several = any(len(each.moved) > 1 for each in tests)
    cuts = f"the scores needed for {joined(levels)}" if several else f"the score needed for {view.level}"
    where = f"on {joined(list(view.names.values())) if len(tests) <= _MOST_NAMED else counted(len(tests), 'test')}"
    if scenario.by == "percent":
        aim = f"about {scenario.amount:g} percent of students reach it{' on each' if len(tests) > 1 else ''}"
        return f"{_subject(view)} sets {cuts} {where} so that {aim}."
    size = abs(scenario.amount)
    if scenario.by == "points":
        distance = f"{size:g} on the ability scale" if tests[0].metric == "theta" else _points(size, size)
    else:
        distance = f"{'' if size == 1 else f'{size:g} times '}the typical error in a student's score"
        moves = [
            abs(view.cut(AFTER, number, cut) - view.cut(BEFORE, number, cut))
            for number, test in enumerate(tests, 1)
            for cut in test.moved
            if not test.stopped
        ]
        if moves and {each.metric for each in tests} in ({"raw"}, {"scale"}):
            distance += f", which is {_points(min(moves), max(moves))}"
    return f"{_subject(view)} {'lowers' if scenario.amount < 0 else 'raises'} {cuts} {where} by {distance}."


def _level_again(view: ScenarioView) -> str:
    """Name the level a second time, without repeating a list of its names. With several cuts it must be named."""
    several = any(len(each.moved) > 1 for each in view.tests)
    return view.level if several or len(view.level_names) == 1 else "that level"


def _points(least: float, most: float) -> str:
    return f"{least:g} to {most:g} points" if least < most else f"{most:g} point{'' if most == 1 else 's'}"


def _stops(view: ScenarioView) -> str:
    names = [view.names[number] for number, each in enumerate(view.tests, 1) if each.stopped]
    where = joined(names) if len(names) <= _MOST_NAMED else f"{len(names)} of the tests"
    return f"On {where} it stops short, at the next level or the end of the scale." if names else ""


def _opening(view: ScenarioView) -> str:
    """Open a sentence on the present figure with the tests that it is for, unless it is for them all."""
    counted_tests = len(view.with_students)
    if not counted_tests:
        return "Students' scores are not yet known. We expect that at present "
    if counted_tests == len(view.tests):
        return "Today "
    return f"On the {'one test' if counted_tests == 1 else f'{counted_tests} tests'} with students' scores, today "


def _reaching(view: ScenarioView) -> str:
    before, after = (_percent(view.value(f"at_or_above_{when}")) for when in WHENS)
    if not (before and after):
        return ""
    return f"{_opening(view)}{before} of students reach {_level_again(view)} or better. With the change, {after} would."


def _changing(view: ScenarioView) -> str:
    parts = []
    for direction, stat, way in ((-1, "moved_up", "to a higher level"), (1, "moved_down", "to a lower level")):
        if any(each.direction == direction for each in view.tests) and (share := _percent(view.value(stat))):
            count = view.count(stat)
            if not view.with_students:
                parts.append(f"{share} of students would move {way}")
            else:
                parts.append(
                    f"{count if isinstance(count, str) else f'{count:,.0f}'} students, or {share}, would move {way}"
                )
    return f"In all, {', and '.join(parts)}." if parts else ""


def _spread(view: ScenarioView) -> str:
    """Name the tests on which the fewest and the most students would reach the level."""
    shares = {number: view.value("at_or_above_after", number) for number in view.names}
    known = [number for number, share in shares.items() if not math.isnan(share)]
    if len(known) < 2:
        return ""
    low, high = (extreme(known, key=shares.__getitem__) for extreme in (min, max))
    least, most = _percent(shares[low]), _percent(shares[high])
    if least == most:
        return f"The share who reach {_level_again(view)} would be about the same on every test."

    def tests_at(percent: str) -> str:
        """Name every test with this percent, since rounded figures cannot tell which of them is at the very end."""
        names = [view.names[number] for number in known if _percent(shares[number]) == percent]
        return joined(names) if len(names) <= _MOST_NAMED else f"{len(names)} of the tests"

    ends = f"lowest on {tests_at(least)}, at {least}, and highest on {tests_at(most)}, at {most}"
    return f"The share who reach {_level_again(view)} would be {ends}."


def _accuracy(view: ScenarioView) -> str:
    before, after = (_percent(view.value(f"accuracy_{when}", EVERY_TEST)) for when in WHENS)
    if not (before and after):
        return ""
    then = "that would stay about the same" if before == after else f"that would become {after}"
    return f"No test is perfect: {before} of students are now placed in the level that fits what they know, and {then}."


def in_whole_percents(share: float) -> float:
    """Round a share, or the ends of its range, to whole percents. A published 48.5% may be 48% or 49%, and says so."""
    if math.isnan(share):
        return share
    low, high, slack = share, share, 0.0
    if isinstance(share, Range):
        low, high, slack = share.low, share.high, 0.4 * 10.0**-share.places
    least, most = (int(100 * end + 0.5) / 100 for end in (low - slack, high + slack))
    return Range(least, most if most or not high else 0.01)


def _percent(share: float) -> str:
    """Write a share in words, to a whole percent. One that is withheld gives no words."""
    if not isinstance(whole := in_whole_percents(share), Range) or whole.withheld:
        return ""
    least, most = round(100 * whole.low), round(100 * whole.high)
    if least == most:
        return f"{most} percent"
    if least == 0:
        return f"at most {most} percent"
    return f"at least {least} percent" if most == 100 else f"{least} to {most} percent"
