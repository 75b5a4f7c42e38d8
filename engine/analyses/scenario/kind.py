"""Scenarios as a kind of analysis."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.classification.choices import default_analysis, in_order_of_publication
from engine.analyses.classification.forms import on_its_form, used_by
from engine.analyses.kind import CsvFile, Kind, P, RecipeFiles, RunContext
from engine.analyses.link.own_tests import own_tests
from engine.analyses.scenario.settings import (
    MAX_SCENARIO_TESTS,
    Scenario,
    ScenarioDetails,
    ScenarioInputs,
    ScenarioResult,
    UsedTest,
)
from engine.blocks.phrases import SCORES_IN
from engine.classification.ranges import RangeRules
from engine.errors import InputError, counted, listed, located
from engine.model.sources import Sources
from engine.model.test import Test

if TYPE_CHECKING:
    import pandas as pd

    from engine.analyses.results import Results
    from engine.analyses.topic import Topic
    from engine.blocks.content import Block

_EFFORT_A_TEST = 500


class ScenarioKind(Kind[Scenario, ScenarioInputs, ScenarioDetails]):
    """The analysis that moves a cut on several tests together, and shows who changes level."""

    key = Scenario.kind
    title = "Scenario"
    quick = True
    spans_tests = True
    settings = Scenario
    details = ScenarioDetails
    files: ClassVar = {"scenarios.csv": CsvFile("figures", ["test", "group", "stat", "key", "value"])}

    def default(self, sources: Sources, test: Test) -> Scenario:
        if not (tests := with_cuts(own_tests(sources))[:MAX_SCENARIO_TESTS]):
            raise InputError("No test has cuts yet. Enter them on the Cut Scores tab.")
        by = "points" if len({each.cuts.metric for each in tests}) == 1 else "sems"
        return Scenario.checked(name="Scenario", tests=[each.id for each in tests], levels=_usual_levels(tests), by=by)

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        entry.setdefault("tests", [test.name for test in with_cuts(files.tests)])
        return entry | {key: [entry[key]] for key in ("tests", "levels") if isinstance(entry.get(key), str)}

    def inputs(self, settings: Scenario, sources: Sources) -> ScenarioInputs:
        chosen = {sources.test(id_).id for id_ in settings.tests}
        tests = [test for test in sources.tests if test.id in chosen]
        if not tests or not settings.levels:
            raise InputError(f"Choose at least one {'level' if tests else 'test'} whose cut is to move.")
        used = tuple(_used(sources, test, settings) for test in tests)
        known = starting_levels(tests)
        if not any(each.moved for each in used):
            others = f"The levels that do are {listed(known, 10)}." if known else "Enter their cuts first."
            raise InputError(f'None of these tests has a level "{settings.levels[0]}" that starts at a cut. {others}')
        everywhere = {name.casefold() for name in starting_levels(sources.tests)}
        if unknown := [name for name in settings.levels if name.casefold() not in everywhere]:
            raise InputError(f'No level "{unknown[0]}" starts at a cut. The levels that do are {listed(known, 10)}.')
        metrics = {test.cuts.metric: test.name for test, each in zip(tests, used, strict=True) if each.moved}
        if settings.by == "points" and len(metrics) > 1:
            each_one = " and those of ".join(f'"{name}" are {SCORES_IN[metric]}' for metric, name in metrics.items())
            raise InputError(
                f"A point is not the same on all of these tests: the cuts of {each_one}. Move them by SEMs or to a "
                "target percent, or make a scenario for each."
            )
        return ScenarioInputs(tests=used, by=settings.by, amount=settings.amount)

    def version(self, inputs: ScenarioInputs) -> int:
        return 2

    def check(self, inputs: ScenarioInputs) -> float:
        return _EFFORT_A_TEST * len(inputs.tests)

    def run(self, inputs: ScenarioInputs, job: RunContext) -> ScenarioResult:
        from engine.analyses.scenario.run import run_scenario

        return run_scenario(inputs, job.progress)

    def view(
        self, settings: Scenario, result: ScenarioResult, sources: Sources, results: "Results", rules: RangeRules
    ) -> list["Block"]:
        from engine.analyses.scenario.screen import on_screen

        return on_screen(sources, settings, result, rules)

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.scenario.topics import ScenariosTopic

        return [ScenariosTopic]

    def named_tables(self, result: ScenarioResult, sources: Sources) -> Mapping[str, "pd.DataFrame"]:
        from engine.analyses.scenario.published import pooled

        table = pooled(result, sources.group_names()).tables["figures"]
        names = ["all", *(sources.test(each.test).name for each in result.details.tests)]
        return {"figures": table.assign(test=[names[number] for number in table["test"]])}

    def after_test_edit(self, sources: P, before: Test, test: Test) -> P:
        old, new = before.cuts.level_names, test.cuts.level_names
        if old == new or len(old) != len(new):
            return sources
        renamed = {was.casefold(): now for was, now in zip(old, new, strict=True) if was not in new and now not in old}
        in_use = {name.casefold() for name in starting_levels(sources.tests)}
        for scenario in self.of(sources, test):
            following = [renamed[name.casefold()] for name in scenario.levels if name.casefold() in renamed]
            if following and test.id in scenario.tests:
                levels = dict.fromkeys(name for name in (*scenario.levels, *following) if name.casefold() in in_use)
                sources = sources.with_analysis(scenario.edited(levels=list(levels)))
        return sources

    def remark(self, result: ScenarioResult) -> str:
        left_out = result.details.left_out
        reasons = " ".join(dict.fromkeys(each.reason for each in left_out))
        return reasons and f"It leaves out {counted(len(left_out), 'test')}. {reasons}"

    def for_sharing(
        self, settings: Scenario, result: ScenarioResult, sources: Sources, results: "Results", rules: RangeRules
    ) -> tuple[Scenario, ScenarioResult]:
        from engine.analyses.scenario.published import published

        return settings, published(result, sources.group_names(), rules)


def with_cuts(tests: Iterable[Test]) -> list[Test]:
    """List the tests that have cuts to move."""
    return [test for test in tests if test.cuts.values]


def starting_levels(tests: Iterable[Test]) -> list[str]:
    """List the names of the levels that start at a cut, once each whatever their letter case."""
    names: dict[str, str] = {}
    for test in tests:
        for name in test.cuts.level_names[1:]:
            names.setdefault(name.casefold(), name)
    return list(names.values())


def _usual_levels(tests: Sequence[Test]) -> list[str]:
    """Name each test's middle level, which is usually "Proficient", unless that would move two cuts of some test."""
    middles = Counter(test.cuts.level_names[1 + len(test.cuts.values) // 2] for test in tests)
    chosen: list[str] = []
    for name, _ in middles.most_common():
        if all(len(_moved(test, [*chosen, name])) < 2 for test in tests):
            chosen.append(name)
    return chosen


def _moved(test: Test, levels: Iterable[str]) -> tuple[int, ...]:
    wanted = {name.casefold() for name in levels}
    return tuple(cut for cut, name in enumerate(test.cuts.level_names[1:]) if name.casefold() in wanted)


def _used(sources: Sources, test: Test, settings: Scenario) -> UsedTest:
    """Cut a test down to what its first classification uses, or the default one if it has none."""
    moved = _moved(test, settings.levels)
    with located(f'Test "{test.name}"'):
        if settings.by == "percent" and len(moved) > 1:
            raise InputError("Two of its cuts cannot have the same target percent. Choose one of its levels.")
        analysis = next(iter(in_order_of_publication(sources, test)), None) or default_analysis(test)
        analysis = on_its_form(test, analysis.anonymous())
        data = used_by(test, analysis)
    return UsedTest(test=test.id, levels=test.cuts.level_names, moved=moved, data=data, analysis=analysis)


SCENARIOS = ScenarioKind()
