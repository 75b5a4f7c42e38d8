"""Running a simulation."""

from dataclasses import replace

import numpy as np

from engine.analyses.design.population import as_normal, fitted_population
from engine.analyses.kind import Result, RunContext
from engine.analyses.simulation.settings import RecordedStudents, SimulationDetails
from engine.cat.contrasts import simulate_with_contrasts
from engine.cat.layout import split_pool
from engine.cat.outcomes.pool import pool_tables
from engine.cat.settings import DrawnSimulees, InformationStop, RecordedSimulees, StudySettings
from engine.cat.simulate import simulate
from engine.cat.study import Study
from engine.classification.cuts import place_cuts
from engine.classification.ranges import WITHHELD, RangeRules, range_columns
from engine.model.parts import items_of, main_form, require_cuts_in, scale_of
from engine.model.test import TestData

# The stats of the levels table that are shares of all students.
_SHARES = ("accuracy", "false_positive", "false_negative", "true_share", "expected_share", "acc_table")


def raw_form_of(test: TestData, simulation: StudySettings) -> str | None:
    """Name the form on which a simulation reads raw scores and raw cuts. None is the whole bank."""
    return main_form(test) if simulation.form is None else simulation.form


def study_of(test: TestData, simulation: StudySettings) -> Study:
    """Join a simulation's settings to the test's items, population and cuts. Raises InputError if they do not fit."""
    items = items_of(test)
    forms = {stop.form: items_of(test, stop.form) for stop in simulation.stops if isinstance(stop, InformationStop)}
    form = raw_form_of(test, simulation)
    raw_form, scale = items_of(test, form), scale_of(test, form)
    population = fitted_population(test, items)
    cuts = place_cuts(test.cuts, scale, raw_form).theta if test.cuts.values else np.empty(0)
    require_cuts_in(population, cuts)
    if isinstance(simulation.simulees, RecordedSimulees) and simulation.simulees.missing == "skip":
        items = simulation.simulees.responses.answered(items)
    items, field_items = split_pool(simulation, items, test.bank)
    names, smallest = test.bank.attribute_names, test.smallest_group
    return Study(simulation, items, population, raw_form, forms, scale, cuts, names, smallest, field_items=field_items)


def run_simulation(
    test: TestData, settings: StudySettings, job: RunContext, *, curves_only: bool = False
) -> Result[SimulationDetails]:
    """Simulate the tests. With `curves_only`, the result is a preview that has only the conditional table."""
    study = study_of(test, settings)
    if curves_only:
        tables = simulate(study, progress=job.progress, log=job.log, curves_only=True)
    else:
        tables = simulate_with_contrasts(study, job.progress, job.log)
    if not (curves_only or study.post_hoc):
        tables |= pool_tables(study.items, study.category_of(study.items), study.population)
    conditional = tables["conditional"]
    tested = conditional.groupby(["estimator", "stop", "scale"])["n"].sum().iloc[0] if study.post_hoc else 0
    return Result(tables, details_of(test, study, int(tested)))


def details_of(test: TestData, study: Study, tested: int = 0) -> SimulationDetails:
    """Describe a study for its result. `tested` is how many of a post-hoc study's students had any response."""
    settings = study.settings
    described, recorded = settings.edited(blueprint=None, true_bank=None), None
    if isinstance(settings.simulees, RecordedSimulees):
        recorded = RecordedStudents(missing=settings.simulees.missing, students=settings.simulees.count)
        described = described.edited(simulees=DrawnSimulees(count=tested))
    return SimulationDetails(
        settings=described,
        recorded=recorded,
        rules=settings.rule_count,
        population=as_normal(study.population),
        bounds=study.bounds,
        items=len(study.items),
        raw_form=raw_form_of(test, settings),
        cuts=study.cuts.tolist(),
        retest=study.retest,
        population_simulees=study.on_population().settings.simulees.count,
        at_each_cut=study.at_each_cut,
        subscore_limits=[limit if np.isfinite(limit) else None for limit in study.score_limits],
        true_bank=len(settings.true_bank.items) if settings.true_bank else None,
    )


def published_simulation(result: Result[SimulationDetails], rules: RangeRules) -> Result[SimulationDetails]:
    """Give the result as it may leave the agency. Only a post-hoc study's changes, since only it has real students.

    Its shares of all students by level become ranges. Shares within a level are withheld, because they would give away
    its size, and so are the Monte Carlo errors, which follow from the exact shares.
    """
    levels, precision = result.tables.get("levels"), result.tables["precision"]
    if not (rules.on and result.details.recorded) or levels is None or "places" in levels:
        return result
    students = int(precision["n"].iloc[0])
    shares = [
        rules.share(value, students) if stat in _SHARES else WITHHELD
        for stat, value in zip(levels["stat"], levels["value"], strict=True)
    ]
    tables = {
        "levels": levels.assign(**range_columns(shares), value_mcse=np.nan),
        # Where too few students lie near a cut for its figures, their count alone would still place them.
        "precision": precision.assign(n=precision["n"].where(precision["theta"].notna())),
    }
    return replace(result, tables={**result.tables, **tables})
