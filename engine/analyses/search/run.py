"""Running a search."""

from dataclasses import replace

from engine.analyses.design.population import uses_raw_scores
from engine.analyses.design.settings import DesignInputs
from engine.analyses.design.studies import ONE_ITEM, adaptive_study, plain_study, shared_details
from engine.analyses.kind import Result
from engine.analyses.search.adaptive import search_design
from engine.analyses.search.goals import check_goal, shown_range, theta_range
from engine.analyses.search.lengths import fixes_length, with_free_length
from engine.analyses.search.settings import Search, SearchDetails
from engine.cat.study import Study
from engine.irt.scales import TableScale
from engine.model.parts import items_of
from engine.progress import Progress


def search_study(inputs: DesignInputs[Search]) -> Study:
    """Make the study that a search varies. Raises InputError if the search cannot run on this test."""
    test, search = inputs.test, inputs.settings
    if search.simulation is None:
        study = replace(plain_study(inputs, "MLE", search.form), items=items_of(test, search.form))
    else:
        simulation = inputs.simulations[search.simulation]
        if search.free_length and simulation.blueprint:
            simulation = simulation.edited(blueprint=with_free_length(simulation.blueprint))
        study = adaptive_study(inputs, simulation, ONE_ITEM)
    check_goal(search.goal, study)
    return study


def run_search(inputs: DesignInputs[Search], progress: Progress) -> Result[SearchDetails]:
    """Find the shortest length, or the loosest SE threshold, that meets the goal."""
    test, search = inputs.test, inputs.settings
    study, goal = search_study(inputs), search.goal
    if search.simulation is None:
        from engine.analyses.search.lengthening import search_form  # which loads SciPy

        summed = isinstance(test.scale, TableScale) or uses_raw_scores(test)
        outcome = search_form(study, search, summed=summed)
    else:
        outcome = search_design(study, search, inputs.simulations[search.simulation].stops, progress)
    blueprint = study.settings.blueprint
    rules = blueprint.rules if blueprint else ()
    details = SearchDetails(
        **shared_details(inputs, study),
        lengths=outcome.lengths,
        range=None if goal.se is None else goal.range or shown_range(goal, study, theta_range(goal, study)),
        length_rules=[rule.describe() for rule in rules if rule.on and fixes_length(rule)],
    )
    answer = outcome.answer.assign(estimator=study.settings.estimators[0] if search.simulation else "")
    return Result({"answer": answer, "curve": outcome.curve}, details)
