"""Reading a panel's table of modules and its table of routes."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.analyses.multistage.prepared import module_items
from engine.analyses.multistage.settings import (
    MAX_PATH_POINTS,
    MAX_STAGE_MODULES,
    MAX_STAGES,
    Module,
    MultistagePanel,
    RouteBy,
)
from engine.errors import InputError, listed, located
from engine.importing.document import InputFile
from engine.importing.layout import key, tidied
from engine.importing.response_layout import ItemFinder
from engine.importing.table import FileTable, read_table
from engine.irt.items import ItemSet
from engine.model.parts import MAX_FORM_ITEMS
from engine.model.test import TestData

_MOST_MODULES = MAX_STAGES * MAX_STAGE_MODULES
_ID = ("id", "item id", "item")


class _Route(NamedTuple):
    """One row of a table of routes. An end that was left blank is infinite."""

    lowest: float
    highest: float
    next: str
    place: str


def read_modules(file: InputFile, test: TestData) -> list[Module]:
    """Read a table with the columns stage, module and id. Raises InputError.

    The modules of a stage are put in order of their items' mean difficulty.
    """
    table = read_table(file, expected=("stage", "module", *_ID), most_rows=_MOST_MODULES * MAX_FORM_ITEMS)
    stages, names = table.numbers(table.require("stage")), table.text(table.require("module"))
    find, found = ItemFinder(test.bank), dict[str, tuple[str, float, list[str]]]()
    for row, (stage, name, text) in enumerate(
        zip(stages.tolist(), names, table.text(table.require(*_ID)), strict=True)
    ):
        with located(table.place(row)):
            if not (name and text):
                raise InputError('Fill in both "module" and "id".')
            if not (item := find(text)):
                raise InputError(f'The item "{text}" is not in the bank.')
            _, first_stage, ids = found.setdefault(tidied(name).casefold(), (name, stage, []))
            if stage != first_stage:
                raise InputError(
                    f'"{name}" is in both stage {first_stage:g} and stage {stage:g}. Name each module apart.'
                )
            ids.append(item.id)
    with located(table.source):
        if not found:
            raise InputError("It lists no items.")
        modules = [Module.checked(name=name, stage=stage, items=ids) for name, stage, ids in found.values()]
        return sorted(modules, key=lambda each: (each.stage, ItemSet(test.bank.usable(each.items)).location.mean()))


def with_routing(panel: MultistagePanel, file: InputFile, test: TestData, route_by: RouteBy | None) -> MultistagePanel:
    """Give a panel the routes of a table with the columns after, lowest, highest and next. Raises InputError.

    Raw scores count all of the modules so far, and both ends of a range are included. A range of thetas stops just
    short of its highest. Without `route_by`, the table's numbers say which of the two they are.
    """
    table = read_table(file, expected=("after", "lowest", "highest", "next"), most_rows=_MOST_MODULES * MAX_PATH_POINTS)
    routes = _routes(table, panel)
    route_by = route_by or _kind_of_scores(routes)
    modules = []
    for module in panel.modules:
        own = routes.get(module.name, [])
        if not own and len(panel.names_in(module.stage + 1)) > 1:
            raise InputError(f'{table.source}: No row says where students go after "{module.name}".')
        _require_adjoining(module.name, own, route_by)
        changes = [above for below, above in pairwise(own) if above.next != below.next]
        with located(table.source):
            modules.append(
                module.edited(next=[each.next for each in (*own[:1], *changes)], cuts=[each.lowest for each in changes])
            )
    with located(table.source):
        panel = panel.edited(modules=modules, route_by=route_by)
    if route_by == "raw":
        _require_every_score(panel, routes, test)
    return panel


def _routes(table: FileTable, panel: MultistagePanel) -> dict[str, list[_Route]]:
    """Sort the rows by the module that they follow, from the lowest scores up."""
    names = [module.name for module in panel.modules]

    def module_named(text: str, row: int) -> str:
        if not text:
            raise InputError(f'{table.place(row)}: Name a module under both "after" and "next".')
        matches = [text] if text in names else [name for name in names if key(name) == key(text)]
        if len(matches) != 1:
            raise InputError(f'{table.place(row)}: The panel has no module "{text}". It has {listed(names, 10)}.')
        return matches[0]

    lowest, highest = _ends(table, "lowest", "-inf"), _ends(table, "highest", "inf")
    routes: dict[str, list[_Route]] = {}
    for row, (after, name) in enumerate(zip(*(table.text(table.require(c)) for c in ("after", "next")), strict=True)):
        if lowest[row] > highest[row]:
            raise InputError(f"{table.place(row)}: The lowest score is above the highest.")
        route = _Route(lowest[row], highest[row], module_named(name, row), table.place(row))
        routes.setdefault(module_named(after, row), []).append(route)
    return {name: sorted(own) for name, own in routes.items()}


def _kind_of_scores(routes: Mapping[str, Sequence[_Route]]) -> RouteBy:
    """Take a table to hold raw scores if none is negative, and either all are whole or a module's start at 0."""
    ends = [end for own in routes.values() for route in own for end in route[:2] if math.isfinite(end)]
    like_raw = all(end.is_integer() for end in ends) or any(own[0].lowest == 0 for own in routes.values())
    return "raw" if like_raw and all(end >= 0 for end in ends) else "theta"


def _ends(table: FileTable, heading: str, open_end: str) -> list[float]:
    """Read one end of each range. An open end is blank or, as R writes it, an infinity."""
    name = table.require(heading)
    texts = table.columns[name].copy()
    texts[np.strings.lower(texts) == open_end] = ""
    values = table.with_columns({**table.columns, name: texts}).numbers(name, allow_empty=True)
    return [float(open_end) if math.isnan(value) else value for value in values.tolist()]


def _require_adjoining(module: str, routes: Sequence[_Route], route_by: RouteBy) -> None:
    step = 1 if route_by == "raw" else 0
    for below, above in pairwise(routes):
        if above.lowest != below.highest + step:
            fault = "leave a gap" if above.lowest > below.highest else "overlap"
            rule, other = ("one above the highest raw score", "θs") if step else ("the highest θ", "raw scores")
            suits_other = above.lowest == below.highest + 1 - step
            hint = f" If these are {other}, first set the panel to route by them." if suits_other else ""
            raise InputError(
                f'{above.place}: The routes after "{module}" {fault}: one ends at {below.highest:g} and the next '
                f"starts at {above.lowest:g}. Start each at {rule} of the one before.{hint}"
            )


def _require_every_score(panel: MultistagePanel, routes: Mapping[str, Sequence[_Route]], test: TestData) -> None:
    """Refuse ranges that leave out a raw score that some student can have, as those of one module's score alone do."""
    points = {name: ItemSet(items).perfect_score for name, items in module_items(test, panel)}
    arriving = {panel.stages[0][0].name: [(0.0, 0.0)]}
    for module in (module for stage in panel.stages[:-1] for module in stage):
        if not (before := arriving.get(module.name)):
            continue
        low, high = min(low for low, _ in before), max(high for _, high in before) + points[module.name]
        own = routes.get(module.name) or [_Route(low, high, panel.next_of(module)[0], "")]
        if own[0].lowest > low or own[-1].highest < high:
            raise InputError(
                f'{own[0 if own[0].lowest > low else -1].place}: After "{module.name}", raw scores run from {low:g} to '
                f"{high:g}, but its routes cover {max(own[0].lowest, 0):g} to {min(own[-1].highest, high):g}. Count "
                "the points of all modules so far."
            )
        for route in own:
            if route.lowest <= high and route.highest >= low:
                arriving.setdefault(route.next, []).append((max(route.lowest, low), min(route.highest, high)))
