"""A copy of a project that can leave the agency: all of its results, and no student's row."""

from engine.classification.groups import ALL
from engine.classification.settings import BetaBinomial
from engine.project.classifying.cut_sets import cases
from engine.project.model import Project, Test
from engine.project.references import with_people
from engine.project.results import Result, Results, fingerprint, withheld


def shareable(project: Project, results: Results) -> tuple[Project, Results]:
    """Only current results are carried over, so bring them up to date first. They stay current in the copy."""
    tests, kept = [], Results()
    for test in project.tests:
        shared: Test = with_people(test, lambda table: table.without_rows())
        for analysis in shared.classifications:
            if isinstance(analysis, BetaBinomial) and isinstance(analysis.reliability, dict):
                shown = _shown(test, analysis.id, results)
                reliability = {name: r for name, r in analysis.reliability.items() if name.casefold() in shown}
                shared = shared.with_analysis(analysis.edited(reliability=reliability))
        for before, after in zip(cases(test), cases(shared), strict=True):
            if result := results.current(*before):
                kept.add(after[1], Result(fingerprint(*after), result.tables, result.facts))
        tests.append(shared)
    return project.edited(tests=tuple(tests)), kept


def irreplaceable(project: Project, saved: Results) -> Results:
    """Those of a project's results that cannot be computed afresh, because it is a copy without their students."""
    kept = Results()
    for whole in project.tests:
        for test, analysis in cases(whole):
            if withheld(test, analysis) and (result := saved.current(test, analysis)):
                kept.add(analysis, result)
    return kept


def _shown(test: Test, analysis_id: str, results: Results) -> set[str]:
    """The groups that are not suppressed: a reliability typed for any other describes a small group."""
    result = results.current(test, next(each for each in test.analyses if each.id == analysis_id))
    return {name.casefold() for name in result.tables["indices"]["group"]} if result else {ALL}
