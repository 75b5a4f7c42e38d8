"""What a report says about the ranges that it prints in place of exact percentages."""

from collections.abc import Sequence

from engine.analyses.classification.view.indices import Indices
from engine.blocks.phrases import joined
from engine.classification.ranges import FEW, RangeRules

_OFF = (
    "Privacy ranges were switched off for this report. Its percentages of students are exact, and may give away the "
    "results of individual students."
)


def suppression_paragraphs(results: Sequence[Indices]) -> list[str]:
    """State the smallest group that is reported, if any result has groups."""
    sizes = {each.test.smallest_group for each in results if len(each.groups) > 1} - {1}
    if not sizes:
        return []
    return [
        f"Groups of fewer than {' or '.join(map(str, sorted(sizes)))} students are suppressed, and so is any "
        "further group from which so few could be worked out by subtraction."
    ]


def ranges_paragraphs(results: Sequence[Indices], rules: RangeRules, *, brief: bool) -> list[str]:
    """State the rules that each result was published under. A copy for sharing keeps those it was saved with."""
    found = []
    for each in results:
        if each.details.ranges:
            found.append(rules_text(each.details.ranges, brief=brief))
        elif not rules.on and each.has("observed_share"):
            found.append(_OFF)
    return list(dict.fromkeys(found))


def rules_text(rules: RangeRules, *, brief: bool = False) -> str:
    """State an agency's rules for ranges, in a paragraph for the methods."""
    text = "To protect students' privacy, "
    if rules.bands:
        (size, width), *others = rules.bands
        bands = [f"{width} percentage points wide for a group of up to {size:,} students"]
        bands += [f"{width} points for up to {size:,}" for size, width in others]
        text += f"a small group's percentages are given as ranges. A range is {joined(bands)}. "
        text += "In larger groups, percentages"
    else:
        text += "percentages"
    if rules.ends:
        text += f" at the ends are printed as ≤{rules.ends}% and ≥{100 - rules.ends}%."
    else:
        text += f" that stand for fewer than {FEW} students, or for all but so few, are printed as ranges."
    if brief:
        return text
    return (
        f"{text} Other figures, a large group's among them, are widened, rounded or withheld where they could be "
        f"subtracted to show that a level has fewer than {FEW} of a group's students."
    )
