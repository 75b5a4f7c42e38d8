"""Changing a panel's modules and routes. A module whose routes change has its cuts proposed afresh."""

from collections.abc import Sequence
from typing import Any

from engine.analyses.multistage.settings import MAX_STAGES, Module, MultistagePanel, stage_sizes
from engine.errors import InputError
from engine.settings import unused_name

_LETTERS = {1: "M", 2: "EH", 3: "EMH"}  # easy, medium and hard


def empty_modules(shape: str) -> list[Module]:
    """Make modules with no items from their numbers in each stage, such as "1-3-3". Raises InputError."""
    return [
        Module(name=f"{stage}{letter}", stage=stage)
        for stage, count in enumerate(stage_sizes(shape), 1)
        for letter in ("R" if stage == 1 else _LETTERS.get(count, "abcdefg"[:count]))
    ]


def with_module(panel: MultistagePanel, name: str, /, **changes: Any) -> MultistagePanel:
    """Change some settings of one module. Routes to it follow a new name. Raises InputError."""
    changed = panel.module(name).edited(**changes)
    modules = [changed if each.name == name else each for each in panel.modules]
    renamed = [each.edited(next=[changed.name if to == name else to for to in each.next]) for each in modules]
    return panel.edited(modules=renamed)


def with_routes(panel: MultistagePanel, name: str, following: Sequence[str]) -> MultistagePanel:
    """Route a module to just these modules of the next stage. Raises InputError if there are none."""
    if not following:
        raise InputError(f'"{name}" needs a route to the next stage.')
    stage = panel.names_in(panel.module(name).stage + 1)
    return with_module(panel, name, next=[each for each in stage if each in following], cuts=())


def with_route_toggled(panel: MultistagePanel, after: str, to: str) -> MultistagePanel:
    """Add the route between two modules, or remove it if they have one. Raises InputError."""
    return with_routes(panel, after, list(set(panel.next_of(panel.module(after))) ^ {to}))


def with_new_module(panel: MultistagePanel, stage: int, place: int) -> tuple[MultistagePanel, str]:
    """Add an empty module at this `place` from the easiest in a stage, which may be a new last one. Gives its name too.

    Raises InputError.
    """
    if stage > MAX_STAGES:
        raise InputError(f"A panel can have at most {MAX_STAGES} stages.")
    new = Module(name=unused_name(f"{stage}N", [each.name for each in panel.modules]), stage=stage)
    stages = [*panel.stages, []]
    stages[stage - 1].insert(place, new)
    return panel.edited(modules=_rerouted(stages, stage)), new.name


def without_module(panel: MultistagePanel, name: str) -> MultistagePanel:
    """Remove a module, and its stage if it is the only one there. Raises InputError for the first stage's."""
    stage = panel.module(name).stage
    if stage == 1:
        raise InputError("The first stage's module cannot be removed, since every student starts with it.")
    stages = [[each for each in modules if each.name != name] for modules in panel.stages]
    return panel.edited(modules=_rerouted(stages, stage))


def with_cuts_proposed(panel: MultistagePanel, **changes: Any) -> MultistagePanel:
    """Clear every routing cut, so that all are proposed, and change any other settings. Raises InputError."""
    return panel.edited(modules=[module.edited(cuts=()) for module in panel.modules], **changes)


def with_cuts_of(panel: MultistagePanel, settled: MultistagePanel) -> MultistagePanel:
    """Give a panel the routes and cuts that its evaluation settled on, so that none is proposed any longer."""
    pairs = zip(panel.modules, settled.modules, strict=True)
    return panel.edited(modules=[module.edited(next=other.next, cuts=other.cuts) for module, other in pairs])


def _rerouted(stages: Sequence[Sequence[Module]], changed: int) -> list[Module]:
    """Number the stages that have modules, and give the usual routes into the `changed` one.

    That stage's modules keep the routes that they have set, unless those now leave out a module of the next. If the
    stage is gone, later raw scores change as well.
    """
    gone = not stages[changed - 1]
    reached = {name for module in stages[changed - 1] for name in module.next}
    leaves_out = any(module.name not in reached for stage in stages[changed : changed + 1] for module in stage)
    usual = {changed - 1, changed} if leaves_out and not gone else {changed - 1}
    modules = []
    for number, stage in enumerate(filter(None, stages), 1):
        for module in stage:
            following = () if number in usual else module.next
            keeps_cuts = following and not (gone and number >= changed)
            modules.append(module.edited(stage=number, next=following, cuts=module.cuts if keeps_cuts else ()))
    return modules
