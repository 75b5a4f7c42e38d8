"""A decision over several tests as a kind of analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.classification.choices import classifications_of
from engine.analyses.classification.kind import CLASSIFICATIONS
from engine.analyses.decision.recipe import decision_values
from engine.analyses.decision.settings import Correlation, Decision, DecisionDetails, DecisionInputs, Requirement
from engine.analyses.kind import CsvFile, Kind, RecipeFiles, Result, RunContext
from engine.classification.ranges import RangeRules, figures_in, range_columns
from engine.errors import InputError, counted, located
from engine.model.sources import Sources
from engine.model.test import Test

if TYPE_CHECKING:
    import pandas as pd

    from engine.analyses.results import Results
    from engine.analyses.topic import Topic
    from engine.blocks.content import Block

_EFFORT = 5000


class DecisionKind(Kind[Decision, DecisionInputs, DecisionDetails]):
    """How often a rule over several tests, with retakes, passes and fails the students whom it should."""

    key = Decision.kind
    title = "Decision"
    quick = True
    spans_tests = True
    settings = Decision
    details = DecisionDetails
    files: ClassVar = {
        "decisions.csv": CsvFile("overall", ["stat", "value"]),
        "decision_attempts.csv": CsvFile("attempts", ["attempt", "stat", "value"]),
        "decision_tests.csv": CsvFile("tests", ["test", "stat", "value"]),
    }

    def default(self, sources: Sources, test: Test) -> Decision:
        if not (ready := classified_tests(sources)):
            raise InputError("A decision needs tests that have cuts and a classification. Set them up in Cut Scores.")
        return Decision(name="Graduation", tests=[Requirement(test=(test if test in ready else ready[0]).id)])

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        return decision_values(entry, files)

    def inputs(self, settings: Decision, sources: Sources) -> DecisionInputs:
        tests, parts, classifications = [sources.test(each.test) for each in settings.tests], [], []
        for test, part in zip(tests, settings.tests, strict=True):
            with located(f'"{test.name}"'):
                if not (analyses := classifications_of(sources, test)):
                    raise InputError("It has no classification to give its errors. Add one in Cut Scores.")
                classifications.append(CLASSIFICATIONS.inputs(analyses[0], sources))
                parts.append(_settled(part, test, composite=settings.rule == "composite"))
        if settings.rule == "composite" and settings.passing is None:
            raise InputError("Enter the composite score that passes.")
        correlations = []
        for first, second in combinations(tests, 2):
            if (value := settings.correlation(first.id, second.id)) is None:
                raise InputError(f'Enter or import the correlation between "{first.name}" and "{second.name}".')
            correlations.append(Correlation(first=first.id, second=second.id, value=value))
        used = {"tests": tuple(parts), "correlations": tuple(correlations), "source": ""}
        return DecisionInputs(settings=settings.anonymous().model_copy(update=used), classifications=classifications)

    def version(self, inputs: DecisionInputs) -> int:
        return 1 + 1000 * sum(map(CLASSIFICATIONS.version, inputs.classifications))

    def check(self, inputs: DecisionInputs) -> float:
        return _EFFORT

    def run(self, inputs: DecisionInputs, job: RunContext) -> Result[DecisionDetails]:
        from engine.analyses.decision.run import run_decision

        return run_decision(inputs, job.progress)

    def view(
        self,
        settings: Decision,
        result: Result[DecisionDetails],
        sources: Sources,
        results: "Results",
        rules: RangeRules,
    ) -> list["Block"]:
        from engine.analyses.decision.view import DecisionView
        from engine.blocks.content import NumberStyle, for_screen

        both = (result, published(result, rules))
        return for_screen(*(DecisionView(sources, settings, each, NumberStyle()).on_screen() for each in both))

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.decision.topics import DecisionsTopic

        return [DecisionsTopic]

    def named_tables(self, result: Result[DecisionDetails], sources: Sources) -> Mapping[str, "pd.DataFrame"]:
        if (own := result.tables.get("tests")) is None:
            return result.tables
        names = [sources.test(each.test).name for each in result.details.settings.tests]
        return {**result.tables, "tests": own.assign(test=[names[k - 1] for k in own["number"]]).drop(columns="number")}

    def for_sharing(
        self,
        settings: Decision,
        result: Result[DecisionDetails],
        sources: Sources,
        results: "Results",
        rules: RangeRules,
    ) -> tuple[Decision, Result[DecisionDetails]]:
        return settings, published(result, rules)


def classified_tests(sources: Sources) -> list[Test]:
    """List the tests that can be part of a decision."""
    return [test for test in sources.tests if test.cuts.values and classifications_of(sources, test)]


def usual_cut(test: Test) -> int | None:
    """Give the number of the test's proficiency cut, or None if it has no cuts."""
    own = test.category_rules
    return (own if (own.cut or 0) <= len(test.cuts.values) else own.edited(cut=None)).settled(test.cuts).cut


def published(result: Result[DecisionDetails], rules: RangeRules) -> Result[DecisionDetails]:
    """Put a result's rates in ranges if they follow from actual counts, or describe a small file of students.

    The ranges would hold with a few students more or fewer, so two decisions that differ slightly give nobody away.
    """
    students = result.details.students
    protected = students and rules.on and (result.details.counted or rules.width(students))
    if not protected or "places" in result.tables["overall"]:
        return result
    tables = {name: table[table["stat"] != "kappa"] for name, table in result.tables.items()}
    ranges = {
        name: range_columns([rules.share(v, students) for v in figures_in(each)]) for name, each in tables.items()
    }
    return replace(result, tables={name: table.assign(**ranges[name]) for name, table in tables.items()})


def _settled(part: Requirement, test: Test, *, composite: bool) -> Requirement:
    """Keep just what the rule uses of a test's part, with its cut filled in. Raises InputError."""
    if composite:
        return part.edited(cut=None)
    if (part.cut or 1) > len(test.cuts.values):
        raise InputError(f"It has {counted(len(test.cuts.values), 'cut')}, so it has no cut {part.cut or 1}.")
    return Requirement(test=part.test, cut=part.cut or usual_cut(test))


DECISIONS = DecisionKind()
