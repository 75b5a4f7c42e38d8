"""Looking up the figures of a classification result."""

import math

from engine.analyses.classification.settings import ClassificationResult
from engine.blocks.content import Column, Value
from engine.blocks.phrases import cut_names
from engine.classification.groups import ALL
from engine.classification.ranges import Range, figures_in
from engine.errors import InputError
from engine.model.group_names import GroupNames
from engine.model.test import Test

ERRORS = "A false positive is placed above the true level, and a false negative below."
ERRORS_OF_ALL = f"{ERRORS} Both are shares of all students."
CUT, CUT_SCORE, GROUP = Column("Cut", "text"), Column("Cut score", "exact"), Column("Group", "text")
AGREEMENT = {
    "accuracy": Column("Accuracy", "proportion"),
    "consistency": Column("Consistency", "proportion"),
    "kappa": Column("Kappa"),
    "false_positive": Column("False positive", "proportion"),
    "false_negative": Column("False negative", "proportion"),
}
# For tables that have many other columns, since headings do not wrap on screen.
NARROW_AGREEMENT = AGREEMENT | {
    f"false_{name.lower()}": Column(name, "proportion", group="False") for name in ("Positive", "Negative")
}


def is_absent(cell: Value) -> bool:
    """Whether a result has no such figure, as against one that it withholds."""
    return isinstance(cell, float) and not isinstance(cell, Range) and math.isnan(cell)


class Indices:
    """A classification result's figures, by statistic, key and group.

    `groups` lists the groups that the analyst has not hidden, in order, `shown` those of them that are not suppressed,
    and `fitted` those that have tables. `title` gives a group's label, and `cuts` are the cuts' names. A result with no
    figures raises InputError with the reason.
    """

    def __init__(self, test: Test, result: ClassificationResult, names: GroupNames) -> None:
        if reason := result.details.suppressed:
            raise InputError(reason)
        self.test, self.details, self.levels = test, result.details, test.cuts.level_names
        self.cuts, self.title = cut_names(self.levels), names.title
        table = result.tables["indices"]
        group, stat, key = (table[name].tolist() for name in ("group", "stat", "key"))
        self._values: dict[tuple[str, str, str], float] = dict(
            zip(zip(stat, key, group, strict=True), figures_in(table), strict=True)
        )
        self._stats, present = set(stat), set(group)
        self.groups = names.arranged(result.details.groups)
        self.shown = [name for name in self.groups if name in present]
        self.fitted = [name for name in self.groups if ("accuracy", ALL, name) in self._values]

    @property
    def comparable(self) -> list[str]:
        """The groups, other than everyone, whose accuracy is given closely enough to name the lowest and highest."""
        accuracies = {name: self.value("accuracy", ALL, name) for name in self.fitted[1:]}
        return [name for name, each in accuracies.items() if not isinstance(each, Range) or each.high - each.low < 0.05]

    def has(self, stat: str) -> bool:
        """Whether any group has this statistic."""
        return stat in self._stats

    def value(self, stat: str, key: str = ALL, group: str = ALL) -> float:
        """Give one figure, or NaN if there is none. In a result that is for publication, it may be a Range."""
        return self._values.get((stat, key, group), float("nan"))
