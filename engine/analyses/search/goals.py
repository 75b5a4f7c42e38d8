"""Checking a search's goal against a test, and converting its range between metrics."""

import numpy as np

from engine.analyses.search.settings import Goal
from engine.arrays import Floats
from engine.cat.study import Study
from engine.errors import InputError, counted

_USUAL_SDS = 2.0


def check_goal(goal: Goal, study: Study) -> None:
    """Raise InputError if the goal needs cuts, a scale or a range of scores that the study lacks."""
    if goal.accuracy is not None and not study.cuts.size:
        raise InputError("A goal for accuracy needs cut scores. Enter them in Cut Scores, or choose another goal.")
    if goal.cut and goal.cut > len(study.cuts):
        raise InputError(f"The goal is for cut {goal.cut}, but the test has {counted(len(study.cuts), 'cut')}.")
    if goal.se is not None:
        theta_range(goal, study)


def figure_of(goal: Goal) -> str:
    """Name the statistic of `measure.Overall` that a goal for accuracy or reliability is about."""
    return f"cut{goal.cut}" if goal.cut else goal.measure


def theta_range(goal: Goal, study: Study) -> tuple[float, float]:
    """Give the range of theta over which a ceiling on the SE must hold. Raises InputError."""
    if goal.metric == "scale" and not study.scale:
        raise InputError("The goal is in scale scores, but the test has no reporting scale.")
    if goal.range is None:
        ends: Floats = np.clip(study.population.within(_USUAL_SDS), *study.population.limits).clip(*study.bounds)
    else:
        ends = np.array(goal.range)
        ends = study.scale.theta_reaching(ends) if study.scale and goal.metric == "scale" else ends
        if not (study.bounds[0] <= ends[0] < ends[1] <= study.bounds[1]):
            low, high = shown_range(goal, study, study.bounds)
            raise InputError(
                f"The goal's range, {goal.range[0]:g} to {goal.range[1]:g}, must lie within the scores that can be "
                f"estimated, {low:.4g} to {high:.4g}."
            )
    return float(ends[0]), float(ends[1])


def shown_range(goal: Goal, study: Study, theta: tuple[float, float]) -> list[float]:
    """Convert a range of theta to the goal's metric."""
    return study.scale.true_score(np.array(theta)).tolist() if study.scale and goal.metric == "scale" else list(theta)
