"""Looking up the figures of a reliability result, and the columns that several of its tables share."""

import math
from collections.abc import Mapping, Sequence

from engine.analyses.reliability.settings import Reliability, ReliabilityResult, Source
from engine.blocks.content import Column, Value
from engine.blocks.phrases import SCALE_NAMES
from engine.classification.groups import ALL
from engine.classification.ranges import figures_in
from engine.errors import InputError
from engine.irt.scales import Metric
from engine.model.group_names import GroupNames
from engine.model.test import Test

RELIABILITY = Column("Reliability")

TableRows = list[Sequence[Value]]


class Figures:
    """A result's figures, by source, category, statistic and group. A result with none raises InputError.

    `groups` are those that the analyst lists, in order, and `shown` those among them that are not suppressed. The
    `qualifier` tells the analysis from the test's others, and `label` names it in a table across tests.
    """

    def __init__(
        self, test: Test, analysis: Reliability, result: ReliabilityResult, names: GroupNames, qualifier: str = ""
    ) -> None:
        if reason := result.details.suppressed:
            raise InputError(reason)
        self.test, self.analysis, self.names, self.qualifier = test, analysis, names, qualifier
        self.title = names.title
        self.label = f"{test.name} {qualifier}".strip()
        self.details, self.tables = result.details, result.tables
        table = result.tables["figures"]
        keys = zip(*(table[name].tolist() for name in ("source", "category", "metric", "stat", "group")), strict=True)
        self.values: dict[tuple[Source, str, Metric, str, str], float] = dict(zip(keys, figures_in(table), strict=True))
        self._metrics: dict[Source, dict[str, Metric]] = {"model": {}, "students": {}, "responses": {}}
        for source, category, metric, _, _ in self.values:
            self._metrics[source].setdefault(category, metric)
        self.groups = names.arranged(result.details.groups)
        present = set(table["group"].tolist())
        self.shown = [group for group in self.groups if group in present]

    def total(self, stat: str, group: str = ALL) -> float:
        """Give one of the test's own figures, or NaN if there is none. One that is for publication may be a Range."""
        return self.value(self.details.source, ALL, stat, self.details.metric, group)

    def value(self, source: Source, category: str, stat: str, metric: Metric | None = None, group: str = ALL) -> float:
        """Give one figure, by default in the first metric that the source has for the category, or NaN for none."""
        metric = metric or self._metrics[source].get(category, "raw")
        return self.values.get((source, category, metric, stat, group), float("nan"))

    def cell(self, source: Source, category: str, stat: str, metric: Metric | None = None, group: str = ALL) -> Value:
        """Give a figure for a table, where one that does not apply is blank."""
        return self.value(source, category, stat, metric, group) if self.has(source, category, stat, metric) else None

    def has(self, source: Source, category: str, stat: str, metric: Metric | None = None) -> bool:
        """Whether there is such a figure for all students, even a withheld one."""
        return (source, category, metric or self._metrics[source].get(category, "raw"), stat, ALL) in self.values

    def categories(self, source: Source) -> Mapping[str, Metric]:
        """List the categories that a source has figures for, each with its first metric.

        Those of the student file come first, in its order.
        """
        own = self._metrics[source]
        return {name: own[name] for name in (*self._metrics["students"], *own) if name in own and name != ALL}

    @property
    def category_source(self) -> Source | None:
        """The source that describes the categories: the students' own scores, or else the form. There may be none."""
        return "students" if self.categories("students") else "model" if self.categories("model") else None

    @property
    def needs_expected(self) -> bool:
        """Whether the form has a category for which the students' own scores give no reliability."""
        return any(math.isnan(self.value("students", name, "reliability")) for name in self.categories("model"))

    def remarks(self) -> str:
        """Say why some figures are missing."""
        return " ".join(self.details.remarks)


def score_column(name: str, metric: Metric, group: str = "") -> Column:
    """Make a column of scores or their errors. Those on theta have the report's decimal places."""
    return Column(name, decimals=None if metric == "theta" else 2, group=group)


def score_columns(metric: Metric, heading: str = "") -> dict[str, Column]:
    """Make the columns of a score's mean, SD and SEM, by statistic, under a heading that is by default the metric's."""
    names = {"mean": "Mean", "sd": "SD", "sem": "SEM"}
    return {stat: score_column(name, metric, heading or SCALE_NAMES[metric]) for stat, name in names.items()}
