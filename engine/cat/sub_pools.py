"""A study narrowed to a sub-pool, such as the items that exist in Braille, and whether that can give the test."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools
from engine.assembly.attributes import Attributes
from engine.assembly.compiled import BlueprintError, CompiledBlueprint
from engine.assembly.feasibility import compile_blueprint
from engine.assembly.settings import Amount, rule_names
from engine.cat.contrast_settings import SubPool
from engine.cat.layout import matching
from engine.cat.segment_studies import segment_studies
from engine.cat.settings import ExposureCeiling
from engine.cat.structure import filter_text
from engine.cat.study import Study
from engine.errors import InputError, listed
from engine.progress import Progress


class Supply(NamedTuple):
    """A row of the table `sub_pool_supply`. The two verdicts are 1 or 0, and `reason` explains the first."""

    pool: str
    items: int
    feasible: int
    holds_ceiling: int
    reason: str


def sub_pool_study(study: Study, pool: SubPool, progress: Progress) -> tuple[Study | None, Supply]:
    """Make the study of a sub-pool, or None if that can give no test, and say what the sub-pool can supply.

    It has no field-test items and no second attempt, which enter no comparison. A sub-pool that is too small for the
    exposure ceiling has none. A rule that treats limits as goals gives tests even if none can meet the blueprint.
    """
    settings, attributes = study.settings, Attributes(study.items.items, study.attribute_names)
    if settings.segments:  # a stated length may count a task that the sub-pool lacks
        settings = settings.model_copy(update={"stops": (settings.stops[0].edited(items=settings.adaptive_items),)})
    kept = _whole_tasks(study, matching(pool.where, attributes))
    on_grade = kept & study.on_grade
    ceiling, length = settings.exposure, max(stop.shortest for stop in settings.stops)
    holds = not isinstance(ceiling, ExposureCeiling) or ceiling.max_rate * on_grade.sum() >= length
    changes = {"field_test": None, "second_attempt": False, "exposure": ceiling if holds else None}

    def narrowed(items: Bools) -> Study:
        subset = study.items.subset(np.flatnonzero(items))
        return replace(study, items=subset, settings=settings.model_copy(update=changes))

    made, reason = None, ""
    try:
        if not on_grade.any():
            raise InputError(f"The pool has no items for it where {filter_text(pool.where)}.")
        if settings.weighted:  # the rules need only apply to its items
            _check_blueprints(narrowed(kept), study, CompiledBlueprint)
            made = narrowed(kept)
        _check_blueprints(narrowed(on_grade), study, partial(compile_blueprint, progress=progress))
        made = narrowed(kept)
    except InputError as error:
        reason = _reason(error)
    return made, Supply(pool.name, int(kept.sum()), int(not reason), int(holds), reason)


def _whole_tasks(study: Study, kept: Bools) -> Bools:
    """Take out each task of which any item is missing, since a task is given whole."""
    kept = kept.copy()
    for segment in study.layout.segments if study.layout else ():
        for items in segment.tasks.values():
            kept[items] = kept[items].all()
    return kept


def _check_blueprints(sub_pool: Study, full: Study, compile_: Callable[..., CompiledBlueprint]) -> None:
    """Compile each of a sub-pool's blueprints at each length, which raises InputError for one that fails."""
    for own, whole in zip(segment_studies(sub_pool), segment_studies(full), strict=True):
        study = own.study
        if blueprint := study.settings.blueprint:
            _require_every_value(study, whole.study)
            for stop in study.settings.stops:
                compile_(blueprint, study.items, study.attribute_names, stop.shortest, stop.longest)


def _require_every_value(sub_pool: Study, full: Study) -> None:
    """Raise InputError if a rule has a minimum for each value of an attribute, and the sub-pool lacks a value.

    Such a rule takes its values from the pool, so it would otherwise seem to be met.
    """
    blueprint = full.settings.blueprint
    assert blueprint is not None
    pools = [Attributes(each.items.items, each.attribute_names, blueprint.passages) for each in (full, sub_pool)]
    for rule, name in zip(blueprint.rules, rule_names(blueprint.rules), strict=True):
        if isinstance(rule, Amount) and rule.on and rule.each and (rule.minimum or 0) > 0:
            wanted, held = (_values(each, rule, rule.each) for each in pools)
            if absent := [value for value in wanted if value not in held]:
                raise InputError(f"Rule {name} needs items for each {rule.each}, and it has none for {listed(absent)}.")


def _values(attributes: Attributes, rule: Amount, name: str) -> list[str]:
    column = attributes.column(name)
    return [
        value for code in np.unique(column.codes[attributes.matching(rule.where)]) if (value := column.values[code])
    ]


def _reason(error: InputError) -> str:
    """Reword a refusal of the whole bank for a sub-pool, on one line."""
    opening, *rules = str(error).replace("the bank has", "it has").split("\n• ")
    if not (isinstance(error, BlueprintError) and rules):
        return opening
    return f"{'These rules conflict' if len(rules) > 1 else 'It cannot supply this'}: {'; '.join(rules)}."
