"""A decision's result as plain sentences and tables."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import pandas as pd

from engine.analyses.decision.settings import Decision, DecisionDetails, Requirement
from engine.analyses.kind import Result
from engine.blocks.content import SHARE, Block, Column, NumberStyle, Paragraph, Table, Value
from engine.blocks.phrases import joined
from engine.classification.ranges import Range, figures_in
from engine.errors import capitalised, counted
from engine.model.sources import Sources

_COLUMNS = {
    "pass_rate": Column("Pass", "proportion"),
    "false_positive": Column("Wrongly passed", "proportion"),
    "false_negative": Column("Wrongly failed", "proportion"),
    "accuracy": Column("Accuracy", "proportion"),
    "consistency": Column("Consistency", "proportion"),
}
_NOTE = (
    "Each figure is a share of all students. A student is wrongly passed or failed if scores without measurement error "
    "would have led to the other decision."
)


class DecisionView:
    """The view of one decision. `settings` give its name, and may otherwise have changed since the result was made."""

    def __init__(
        self, sources: Sources, settings: Decision, result: Result[DecisionDetails], style: NumberStyle
    ) -> None:
        self.name, self._source, self._style = settings.name, settings.source, style
        self._tables, self._details, self._decision = result.tables, result.details, result.details.settings
        self._tests = [sources.test(each.test) for each in self._decision.tests]

    def finding(self) -> str:
        """Say what the rule is and how often it errs, in sentences that need no training."""
        first, last = self.by_attempt[0], self.by_attempt[-1]
        opening = f"After {self._decision.attempts} attempts, " if self._decision.attempts > 1 else ""
        outcome = f"{self._in_hundred(last['pass_rate'])} of every 100 students are expected to pass."
        errors = (
            f"Because no test is perfectly precise, {self._in_hundred(last['false_positive'])} in 100 would pass "
            f"without the required skills, and {self._in_hundred(last['false_negative'])} in 100 would fail despite "
            "having them."
        )
        texts = [self.rule(), f"{opening}{outcome}" if opening else capitalised(outcome), errors]
        if self._decision.attempts > 1:
            texts.append(
                f"With no retakes, {self._in_hundred(first['false_positive'])} would wrongly pass and "
                f"{self._in_hundred(first['false_negative'])} would wrongly fail."
            )
        return " ".join(texts)

    def rule(self) -> str:
        """State the rule."""
        decision, pairs = self._decision, list(zip(self._decision.tests, self._tests, strict=True))
        if decision.rule == "composite":
            terms = [test.name if part.weight == 1 else f"{part.weight:g} × {test.name}" for part, test in pairs]
            floors = [f"{part.floor:g} in {test.name}" for part, test in pairs if part.floor is not None]
            needed = f"a total of {decision.passing:g} from {' + '.join(terms)}"
            needed += f", with at least {joined(floors)}" if floors else ""
        else:
            levels = [self._level(k, part) for k, (part, _) in enumerate(pairs)]
            names = [test.name for test in self._tests]
            parts = [f"{level} in {name}" for level, name in zip(levels, names, strict=True)]
            parts = [parts[0], *names[1:]] if len(set(levels)) == 1 else parts
            needed = " or ".join(parts) if decision.rule == "any" else joined(parts)
        retakes = ""
        if decision.attempts > 1:
            together = decision.together and decision.rule != "any"
            retakes = " All must be reached at one attempt." if together else " Each test's best score counts."
        return f"To pass, a student needs {needed}.{retakes}"

    def on_screen(self) -> list[Block]:
        """List all that the screen shows."""
        return [Paragraph(self.finding()), *self.blocks()]

    def blocks(self) -> list[Block]:
        """List the tables that follow the finding."""
        tests = [self._tests_table()] if "tests" in self._tables and len(self._tests) > 1 else []
        return [self.attempts_table(), *tests, *([self._correlations_table()] if len(self._tests) > 1 else [])]

    def attempts_table(self, *, plain: bool = False) -> Table:
        """Give the figures after each attempt. A `plain` table leaves out accuracy and consistency."""
        stats, count = list(_COLUMNS)[: 3 if plain else None], self._details.students
        columns = [Column("Attempts", "count"), *(_COLUMNS[stat] for stat in stats)]
        rows: list[list[Value]] = [[k, *(each[stat] for stat in stats)] for k, each in enumerate(self.by_attempt, 1)]
        if count and not isinstance(rows[0][1], Range):
            columns += [
                Column(name, "count", group=f"Of {count:,} students") for name in ("Wrongly passed", "Wrongly failed")
            ]
            for row, each in zip(rows, self.by_attempt, strict=True):
                row += [count * each["false_positive"], count * each["false_negative"]]
        truly = SHARE.text(self.by_attempt[0]["true_pass_rate"], self._style)
        return Table("Decisions by attempt", columns, rows, f"{_NOTE} With such scores, {truly} would pass.")

    def methods(self) -> list[str]:
        """Describe the method, for the report."""
        method = (
            "A decision over several tests applies one rule to true scores and to observed ones (Douglas and Mislevy, "
            "2010). Each test's true scores and errors are those of its first classification analysis. The normal "
            "deviates of students' true ranks are jointly normal, and do not change between attempts, so no learning "
            "is allowed for. Errors are independent, and everyone who has not passed tries again. Consistency is the "
            "agreement of two independent runs of all the attempts."
        )
        corrected = "Correlations of observed scores were divided by the root of the two tests' reliabilities."
        return [method, *([corrected] if self._decision.observed else [])]

    @cached_property
    def by_attempt(self) -> list[dict[str, float]]:
        """The figures after each attempt, by their names."""
        return _grouped(self._tables["attempts"], "attempt")

    def _level(self, place: int, part: Requirement) -> str:
        names = self._tests[place].cuts.level_names
        return names[part.cut] if part.cut and part.cut < len(names) else f"cut {part.cut}"

    def _in_hundred(self, share: float) -> str:
        if isinstance(share, Range) and (share.withheld or share.high - share.low > 0.02):
            return "an unstated number" if share.withheld else f"{100 * share.low:.0f} to {100 * share.high:.0f}"
        return f"about {100 * share:.0f}" if share >= 0.01 else "fewer than 1"

    def _tests_table(self) -> Table:
        rows: list[list[Value]] = [
            [test.name, self._level(k, self._decision.tests[k]), *(figures[stat] for stat in _COLUMNS)]
            for k, (test, figures) in enumerate(
                zip(self._tests, _grouped(self._tables["tests"], "number"), strict=True)
            )
        ]
        return Table(
            "Each test alone, on one attempt",
            [Column("Test", "text"), Column("Level", "text"), *_COLUMNS.values()],
            rows,
        )

    def _correlations_table(self) -> Table:
        decision, true = self._decision, self._details.correlations
        rows: list[list[Value]] = []
        for (i, first), (j, second) in combinations(enumerate(self._tests), 2):
            observed: list[Value] = [decision.correlation(first.id, second.id)] if decision.observed else []
            rows.append([first.name, second.name, *observed, true[i][j]])
        names = [*(["Observed scores"] if decision.observed else []), "True abilities"]
        notes = [f"They are from {self._source}."] if self._source else []
        if self._details.adjusted:
            notes.append(
                "The corrected correlations were impossible together, and were moved to the nearest that are not."
            )
        columns = [Column("Test", "text"), Column("Other test", "text"), *(Column(name, decimals=2) for name in names)]
        return Table(f"Correlations among the {counted(len(self._tests), 'test')}", columns, rows, " ".join(notes))


def side_by_side(views: Sequence[DecisionView]) -> Table:
    """Set several decisions beside each other, each after its last attempt."""
    stats = list(_COLUMNS)[:3]
    rows: list[list[Value]] = [
        [view.name, len(view.by_attempt), *(view.by_attempt[-1][stat] for stat in stats)] for view in views
    ]
    columns = [Column("Decision", "text"), Column("Attempts", "count"), *(_COLUMNS[stat] for stat in stats)]
    return Table("Decisions side by side", columns, rows, _NOTE)


def _grouped(table: pd.DataFrame, column: str) -> list[dict[str, float]]:
    """Give the figures of each value of a column, by their names."""
    return [dict(zip(rows["stat"], figures_in(rows), strict=True)) for _, rows in table.groupby(column)]
