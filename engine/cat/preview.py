"""Small versions of a study, for a first look while its settings are still changing."""

from dataclasses import replace

from engine.cat.settings import DrawnSimulees, GridSimulees, SimuleeSettings, StudySettings

_FIRST_SAMPLE = 240
_GROWTH = 5
_LARGEST_SAMPLE = 10_000


def previews(simulation: StudySettings) -> list[StudySettings]:
    """List ever larger samples of a study, of up to a few thousand simulees, with no second tests or subscores.

    Tuning an exposure ceiling under a blueprint takes seconds. Such a study gets only the smallest sample, first
    without exposure control and then with it.
    """
    sizes, size = [], _FIRST_SAMPLE
    while size <= _LARGEST_SAMPLE:
        sizes.append(min(size, simulation.simulees.count))
        size *= _GROWTH
    samples = {sample.count: sample for sample in (_sample(simulation.simulees, size) for size in sizes)}
    stages = [
        simulation.edited(simulees=sample, retest=0, second_attempt=False, subscores=None)
        for sample in samples.values()
    ]
    return [stages[0].edited(exposure=None), stages[0]] if simulation.slow else stages


def _sample(simulees: SimuleeSettings, size: int) -> SimuleeSettings:
    if isinstance(simulees, GridSimulees):
        return simulees.edited(replications=min(max(size // simulees.grid[2], 2), simulees.replications))
    if isinstance(simulees, DrawnSimulees):
        return DrawnSimulees(count=size)
    responses = simulees.responses
    responses.require_rows()
    return simulees.edited(responses=replace(responses, scores=responses.scores[:: responses.count // size], groups=()))
