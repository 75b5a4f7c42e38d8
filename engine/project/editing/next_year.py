"""Starting next year's project from this year's set-up."""

from engine.analyses.classification.settings import BetaBinomial, DefaultMethod, Rudner
from engine.analyses.link.own_tests import own_tests
from engine.analyses.link.settings import Link
from engine.analyses.year.kind import NAME
from engine.analyses.year.settings import LastYear, YearComparison
from engine.classification.settings import Cuts
from engine.irt.bank import Bank
from engine.irt.population import StudentPopulation
from engine.irt.scales import TableScale
from engine.model.analysis import Analysis
from engine.model.people import people_in
from engine.model.test import Test
from engine.project.model import Project

# By kind, the settings that hold a vendor's work or a finding of one year. Files of students are found by their type.
_OF_ONE_YEAR = {"table_checks": ("table", "csems", "file"), "item_analyses": ("without",)}


def next_year(project: Project, last_year: LastYear | None, *, same_items: bool) -> Project:
    """Copy a project's set-up without its students, responses, vendor's files and links, to compare with `last_year`.

    Unless the tests have the `same_items` again, their items go too, with all that holds only for those items: forms,
    conversion tables, raw cuts and typed SEs.
    """
    analyses = [
        _analysis(each, project, same_items) for each in project.analyses if not isinstance(each, Link | YearComparison)
    ]
    if last_year:
        analyses.append(YearComparison(name=NAME, last_year=last_year))
    return project.edited(tests=[_test(test, same_items) for test in own_tests(project)], analyses=analyses)


def _test(test: Test, same_items: bool) -> Test:
    population = None if isinstance(test.population, StudentPopulation) else test.population
    test = test.edited(population=population, responses={}, trial_cuts=None)
    if same_items:
        return test
    return test.edited(
        bank=Bank(),
        forms={},
        scale=None if isinstance(test.scale, TableScale) else test.scale,
        cuts=Cuts(metric="raw") if test.cuts.metric == "raw" else test.cuts,
        cut_sets=[each for each in test.cut_sets if each.metric != "raw"],
    )


def _analysis(analysis: Analysis, project: Project, same_items: bool) -> Analysis:
    names = [name for name, value in analysis if name == "responses" or any(people_in(value))]
    fields = type(analysis).model_fields
    changes = {name: fields[name].get_default() for name in (*names, *_OF_ONE_YEAR.get(analysis.kind, ()))}
    if isinstance(analysis, BetaBinomial) and analysis.reliability is not None:
        changes["reliability"] = {}  # which waits for this year's to be typed
    if isinstance(analysis, Rudner) and isinstance(analysis.se, tuple) and not same_items:
        changes["se"] = ()
    if isinstance(analysis, DefaultMethod) and not same_items:
        scale = project.test(analysis.test).scale
        if isinstance(scale, TableScale) and scale.form == analysis.form:
            changes["form"] = None  # which follows the new conversion table, whatever its form is called
    return analysis.edited(**changes)
