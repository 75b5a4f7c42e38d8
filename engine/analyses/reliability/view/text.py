"""The sentences of a reliability result: its findings, and the methods behind them."""

import math
from collections.abc import Sequence

from engine.analyses.reliability.view.figures import RELIABILITY, Figures, score_column
from engine.blocks.content import NumberStyle
from engine.blocks.phrases import span_text
from engine.classification.groups import ALL

_UNITS = {"theta": "on θ", "raw": "raw score points", "scale": "scale score points"}

RELIABILITY_LEAD = (
    "Reliability is the correlation between the scores that the same students would get in two administrations. The "
    "standard error of measurement (SEM) is the typical size of a score's error: the scores' SD times the square root "
    "of one minus their reliability."
)
GROUPS_LEAD = (
    "A group whose scores vary less has a lower reliability even when it is measured as precisely, so the SEM is the "
    "better guide to differences between groups."
)
CSEM_LEAD = (
    "The size of a score's error differs along the scale. The conditional SEM (CSEM) is its size at one true score, "
    "and matters most at the cuts."
)
CURVES_LEAD = (
    "A test characteristic curve gives the raw score that is expected at each ability. An information curve is highest "
    "where the test measures most precisely."
)
CATEGORIES_LEAD = (
    "A reporting category has only some of the test's items, so its scores are less reliable than the total. A "
    "disattenuated correlation near 1 means that two categories measure much the same thing."
)

RELIABILITY_METHOD = (
    "Reliability is the variance of the expected score at each true ability over the variance of the score, in the "
    "group's distribution of true ability (Kolen, Zeng and Hanson, 1996). Scores are held within the scale's limits. "
    "On a form, the CSEM of a raw score, or of a score converted from it by a table, is its SD at that ability; that "
    "of θ is one over the square root of the test information, and a linear scale multiplies it by its slope. "
    "Otherwise the CSEM follows the students' own standard errors."
)
_OF_STUDENTS = (
    "Students' scores in a reporting category are analyzed as the total score is, with a distribution of true ability "
    "fitted to that category alone. A label's accuracy is the mean, over the students who have it, of the chance that "
    "their true ability in the category is on that side of the cut."
)
_OF_FORM = (
    "Expected figures for a reporting category come from the exact distribution of its raw score (Lord and Wingersky, "
    "1984), with one ability for all categories. For its label, a raw score's θ is where the category's characteristic "
    "curve meets it, and its standard error is one over the square root of the category's information."
)
_OF_RESPONSES = (
    "Coefficient alpha (Cronbach, 1951) is computed from the weighted item scores. Stratified alpha (Cronbach, "
    "Schönemann and McKie, 1965) takes each reporting category as a stratum. A subscore has added value if its "
    "proportional reduction in mean squared error (PRMSE) is greater than the total score's (Haberman, 2008). That is "
    "checked again with the Feldt-Raju coefficient, a form of alpha for items of unequal length."
)


def finding(figures: Figures, style: NumberStyle) -> str:
    """State one test's reliability and SEM, and the range of its groups' reliabilities."""
    reliability, sem, metric = figures.total("reliability"), figures.total("sem"), figures.details.metric
    if math.isnan(reliability):
        return "No reliability can be given for these scores."
    verb = "is" if figures.details.source == "students" else "is expected to be"
    text = f"The scores' reliability {verb} {RELIABILITY.text(reliability, style)}"
    if not math.isnan(sem):
        text += (
            f", with a standard error of measurement of {score_column('', metric).text(sem, style)} {_UNITS[metric]}"
        )
    groups = [(figures.total("reliability", each), figures.title(each)) for each in figures.shown if each != ALL]
    return f"{text}. Among student groups it is {span}." if (span := _span(groups, style)) else f"{text}."


def findings_across(tests: Sequence[Figures], among: int, style: NumberStyle) -> str:
    """State the range of several tests' reliabilities, and of their groups'. The report is `among` so many tests."""
    if not (overall := _span([(each.total("reliability"), each.label) for each in tests], style)):
        return ""
    groups = [
        (each.total("reliability", group), f"{each.label}, {each.title(group)}")
        for each in tests
        for group in each.shown
        if group != ALL
    ]
    covered = len({each.test.id for each in tests})
    opening = "The" if covered == among else f"In {covered} of the tests, the"
    of_groups = f" Among student groups it is {span}." if (span := _span(groups, style)) else ""
    return f"{opening} reliability of the scores is {overall}.{of_groups}"


def categories_finding(tests: Sequence[Figures], style: NumberStyle, *, named: bool) -> str:
    """State the range of the categories' reliabilities, each with its test if they are to be `named`."""
    values = [
        (each.value(source, name, "reliability"), f"{each.label}, {name}" if named else name)
        for each in tests
        if (source := each.category_source)
        for name in each.categories(source)
    ]
    # Those with no figure tend to be the least reliable, so the range must not seem to cover them.
    which = " that have one" if any(math.isnan(value) for value, _ in values) else ""
    return f"The reliability of the reporting categories{which} is {span}." if (span := _span(values, style)) else ""


def category_methods(tests: Sequence[Figures], *, detailed: bool) -> list[str]:
    """Describe the methods behind the categories' tables. A `detailed` report prints each test's own page."""
    used = {
        _OF_STUDENTS: any(each.categories("students") for each in tests),
        _OF_FORM: any(each.needs_expected if detailed else each.category_source == "model" for each in tests),
        _OF_RESPONSES: any(each.has("responses", ALL, "alpha") for each in tests),
    }
    return [text for text, is_used in used.items() if is_used]


def _span(values: Sequence[tuple[float, str]], style: NumberStyle) -> str:
    """Describe the range of those reliabilities that are known, each given with its name. It is empty if none is."""
    known = [(RELIABILITY.text(value, style), value, name) for value, name in values if not math.isnan(value)]
    return span_text(known) if known else ""
