"""What the page keeps from one position of the slider to the next. Its methods run on a worker."""

import math
from contextlib import suppress

from engine.analyses.scenario.chart import live_chart
from engine.analyses.scenario.kind import SCENARIOS
from engine.analyses.scenario.moving import CutMover
from engine.analyses.scenario.run import movers_of
from engine.analyses.scenario.settings import Scenario
from engine.blocks.content import Figure
from engine.errors import InputError
from engine.progress import Progress
from engine.project.model import Project

_REACH_SEMS, _MOST_STEPS = 3, 150


class Preview:
    """The prepared tests of the scenario that was last shown."""

    def __init__(self) -> None:
        self._kept: tuple[object, list[CutMover]] = (None, [])

    def chart(self, project: Project, scenario: Scenario) -> Figure:
        """Draw the scenario's chart. Raises InputError."""
        movers = []
        for mover in self._movers(project, scenario, Progress()):
            with suppress(InputError):  # the whole result says why the test is left out
                mover.shares(mover.move(scenario.by, scenario.amount).values)
                movers.append(mover)
        if not movers:
            raise InputError("None of these tests has figures.")
        return live_chart(project, scenario, movers, project.report.ranges)

    def points(self, project: Project, scenario: Scenario, progress: Progress) -> tuple[float, float]:
        """Give how far a slider of points should reach either way, and its step."""
        sems, movers = [], self._movers(project, scenario, progress)
        for mover in movers:
            with suppress(InputError):
                sems += mover.sems.tolist()
        reach = _REACH_SEMS * max(sems, default=1.0)
        step = 10.0 ** math.ceil(math.log10(reach / _MOST_STEPS))
        return reach, step if all(each.test.cuts.metric == "theta" for each in movers) else max(step, 1.0)

    def _movers(self, project: Project, scenario: Scenario, progress: Progress) -> list[CutMover]:
        own = [each for each in project.analyses if each.test]
        key = (project.tests, own, scenario.tests, scenario.levels, scenario.by)
        if key != self._kept[0]:
            self._kept = key, movers_of(SCENARIOS.inputs(scenario, project).tests, progress)[0]
        return self._kept[1]
