"""Assembling a panel's modules from the bank."""

from collections.abc import Sequence

import numpy as np

from engine.analyses.design.population import fitted_population
from engine.analyses.multistage.editing import empty_modules
from engine.analyses.multistage.prepared import module_paths
from engine.analyses.multistage.settings import Module, MultistagePanel, PanelAssembly
from engine.arrays import Floats, Ints
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.forms.goals import SwapModel
from engine.assembly.forms.request import FormRequest, Request, Route
from engine.assembly.forms.search import assemble_forms
from engine.assembly.settings import AnyRule, Blueprint, ItemGroup, Order
from engine.errors import InputError
from engine.model.marks import off_grade_condition
from engine.model.parts import items_of
from engine.model.test import TestData
from engine.progress import Progress

_ROUNDS = 40  # for each module
_MOST_SECONDS = 60
_WITHIN_SLICE = np.array([0.15, 0.5, 0.85])


class _MostInformation:
    """The goal of `length` items that are informative at every point of `information`, shaped (items, points).

    The miss is the largest share by which they fall short of the best items for any one point.
    """

    trials = 1

    def __init__(self, information: Floats, length: int) -> None:
        self._table = information / np.sort(information, axis=0)[-length:].sum(axis=0)

    def miss(self, form: Ints) -> float:
        return float(1 - self._table[form].sum(axis=0).min())

    def model(self, form: Ints) -> SwapModel:
        short = 1 - self._table[form].sum(axis=0)
        return SwapModel(self._table, lambda changes: (short - changes).max(axis=1))


def assembled(test: TestData, plan: PanelAssembly, progress: Progress) -> tuple[Module, ...]:
    """Assemble modules from the bank, with the usual routes and no item in two. Raises InputError or Cancelled.

    A stage's modules each serve an equal slice of the population, from the lowest abilities to the highest.
    """
    panel = MultistagePanel(name="Panel", modules=tuple(empty_modules(plan.shape)))
    items, names = items_of(test), test.bank.attribute_names
    population, blueprint = fitted_population(test, items), plan.blueprint or Blueprint()
    if (needed := sum(plan.lengths[module.stage - 1] for module in panel.modules)) > len(items):
        raise InputError(f"These modules need {needed:,} items, but the bank has {len(items):,} in use.")
    rules: list[AnyRule] = [rule for rule in blueprint.rules if isinstance(rule, Order)]
    if not plan.off_grade and (off_grade := off_grade_condition(test.bank)):
        rules.append(ItemGroup(kind="excluded", label="On grade", where=((off_grade,),)))
    own, modules = blueprint.edited(rules=rules), []
    for stage, length in zip(panel.stages, plan.lengths, strict=True):
        compiled = compile_blueprint(own, items, names, length, length, progress)
        for place in range(len(stage)):
            theta = population.quantile((place + _WITHIN_SLICE) / len(stage))
            modules.append(FormRequest(compiled, _MostInformation(items.information(theta), length)))
    routes: Sequence[Route] = ()
    if plan.blueprint:
        whole = compile_blueprint(blueprint, items, names, sum(plan.lengths), sum(plan.lengths), progress)
        number = {module.name: k for k, module in enumerate(panel.modules)}
        routes = [Route(tuple(number[name] for name in path), whole) for path in module_paths(panel)]
    request = Request(modules, overlap=0, passage_overlap=0, routes=routes)
    found = assemble_forms(request, rounds=_ROUNDS * len(modules), seconds=_MOST_SECONDS, progress=progress)
    pairs = zip(panel.modules, found.forms, strict=True)
    return tuple(module.edited(items=[items.ids[k] for k in form]) for module, form in pairs)
