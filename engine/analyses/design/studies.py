"""Making the simulation studies that comparisons, searches and writing plans run, and describing them in a result."""

from dataclasses import replace
from typing import Any

from engine.analyses.design.population import as_normal
from engine.analyses.design.settings import DesignDescription, DesignInputs
from engine.analyses.simulation.run import study_of
from engine.cat.settings import DrawnSimulees, LengthStop, Stop, StudySettings
from engine.cat.study import Study
from engine.errors import InputError, listed
from engine.irt.estimation import Estimator

ONE_ITEM = LengthStop(items=1)


def stop_of(simulation: StudySettings, key: str | None) -> Stop:
    """Give a simulation's stopping rule by its key, or its first for None.

    Raises InputError if there is no such rule.
    """
    for stop in simulation.stops:
        if key in (None, stop.key):
            return stop
    known = listed([stop.key for stop in simulation.stops])
    raise InputError(f'The simulation has no stopping rule named "{key}". It has {known}.')


def adaptive_study(inputs: DesignInputs[Any], design: StudySettings, stop: Stop) -> Study:
    """Make a study of `design` with one estimator and one stop, on the design study's own simulees."""
    narrowed = design.edited(
        seed=inputs.settings.seed,
        simulees=DrawnSimulees(count=inputs.simulees),
        estimators=(inputs.settings.estimator or design.estimators[0],),
        stops=(stop,),
        subscores=None,
        retest=0,
    )
    return study_of(inputs.test, narrowed)


def plain_study(inputs: DesignInputs[Any], estimator: Estimator, form: str | None) -> Study:
    """Make a study of the same simulees with no adaptive design, and with the cuts and scale as read on `form`."""
    plain = StudySettings(simulees=DrawnSimulees(count=1), estimators=(estimator,), stops=(ONE_ITEM,), form=form)
    return adaptive_study(inputs, plain, ONE_ITEM)


def shared_details(inputs: DesignInputs[Any], study: Study) -> dict[str, Any]:
    """Give the values of the fields that every `DesignDetails` has."""
    marks = study.scale.true_score(study.cuts) if study.scale and study.cuts.size else study.cuts
    return {
        "settings": inputs.settings,
        "design": description_of(study),
        "population": as_normal(study.population),
        "scaled": study.scale is not None,
        "marks": marks.tolist(),
    }


def description_of(study: Study) -> DesignDescription:
    """Describe a study's design for a result's details."""
    rules = study.settings.rule_count
    return DesignDescription(settings=study.settings.edited(blueprint=None), rules=rules, items=len(study.items))


def changed(study: Study, **settings: Any) -> Study:
    """Give a study other settings without validating them, since a search has more stops than an analyst may enter."""
    return replace(study, settings=study.settings.model_copy(update=settings))
