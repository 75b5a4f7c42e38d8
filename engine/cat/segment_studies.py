"""The smaller studies from which a test's adaptive segments are selected.

Segments that have only their own rules are selected one by one. The blueprint of the whole test holds over all the
adaptive segments together, so under one they are selected as a single form: its rules, each segment's rules for that
segment's items, a count for each segment, and their order. A task is not chosen but drawn, so no blueprint steers it,
and the whole test's does not count it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.assembly.attributes import Attributes
from engine.assembly.settings import Amount, AnyRule, Blueprint, Condition, Order, PassageSize, rule_names
from engine.cat.layout import SegmentPool
from engine.cat.settings import LengthStop
from engine.cat.study import Study
from engine.errors import InputError, listed, located
from engine.irt.bank import Item
from engine.irt.items import ItemSet
from engine.settings import unused_name


class SegmentStudy(NamedTuple):
    """The `study` that selects the items of the segments with these `numbers`, from 0. `name` is theirs, if one."""

    numbers: tuple[int, ...]
    name: str
    study: Study


def segment_studies(study: Study) -> list[SegmentStudy]:
    """Make the studies of a test's adaptive segments. A test that has no segments is its own.

    Raises InputError if their blueprints cannot be joined.
    """
    if study.layout is None:
        return [SegmentStudy((0,), "", study)]
    adaptive = {number: pool for number, pool in enumerate(study.layout.segments) if not pool.settings.task}
    if study.settings.blueprint:
        return [SegmentStudy(tuple(adaptive), "", _joined(study, study.settings.blueprint, list(adaptive.values())))]
    studies = []
    for number, pool in adaptive.items():
        segment, items = pool.settings, [study.items.items[k] for k in np.flatnonzero(pool.items)]
        with located(f'Segment "{segment.name}"'):
            own = _narrowed(study, items, study.attribute_names, segment.items or 0, segment.blueprint)
        studies.append(SegmentStudy((number,), segment.name, own))
    return studies


def _narrowed(
    study: Study, items: list[Item], names: tuple[str, ...], length: int, blueprint: Blueprint | None
) -> Study:
    if blueprint and not Attributes(items, names, blueprint.passages).passage_ids:
        # A blueprint that was read for the whole bank limits the size of passages, which this segment may not have.
        rules = [rule.edited(on=False) if isinstance(rule, PassageSize) else rule for rule in blueprint.rules]
        blueprint = blueprint.edited(rules=tuple(rules))
    stops = (LengthStop(items=length),)
    changes = {"segments": (), "field_test": None, "stops": stops, "blueprint": blueprint}
    return replace(
        study, settings=study.settings.model_copy(update=changes), items=ItemSet(items), attribute_names=names
    )


def _joined(study: Study, whole: Blueprint, pools: list[SegmentPool]) -> Study:
    """Make the one study of all adaptive segments. Its items get a further attribute, which names their segment."""
    attribute, segments = unused_name("Segment", list(study.attribute_names)), [pool.settings for pool in pools]
    blueprints = [whole, *(segment.blueprint for segment in segments if segment.blueprint)]
    marks = list(dict.fromkeys(each.passages for each in blueprints if each.passages))
    if len(marks) > 1:
        raise InputError(f"The blueprints mark passages by different attributes: {listed(marks)}. Choose one.")
    passages = marks[0] if marks else None
    _require_apart(pools, Attributes(study.items.items, study.attribute_names, passages))
    rules = [rule.edited(label=name) for rule, name in zip(whole.rules, rule_names(whole.rules), strict=True)]
    for segment in segments:
        within = Condition(attribute=attribute, values=(segment.name,))
        own = segment.blueprint.rules if segment.blueprint else ()
        for rule, name in zip(own, rule_names(own), strict=True):
            labelled = rule.model_copy(update={"label": f"{name} ({segment.name})"})
            rules.append(_within(labelled, within) if len(pools) > 1 else labelled)
        if len(pools) > 1:
            rules.append(Amount(label="Segments", where=((within,),), minimum=segment.items, maximum=segment.items))
    if len(pools) > 1:  # first, so that any other order holds within each segment
        rules.insert(0, Order(label="Segments", attribute=attribute, values=tuple(each.name for each in segments)))
    items = [
        item.with_attributes((*item.attributes, pool.settings.name))
        for pool in pools
        for item in (study.items.items[k] for k in np.flatnonzero(pool.items))
    ]
    blueprint = whole.model_copy(update={"rules": tuple(rules), "passages": passages})
    return _narrowed(study, items, (*study.attribute_names, attribute), study.settings.adaptive_items, blueprint)


def _within(rule: AnyRule, segment: Condition) -> AnyRule:
    """Narrow a segment's own rule to that segment's items."""
    if not isinstance(rule, Order):
        return rule.model_copy(update={"where": tuple((*group, segment) for group in rule.where or ((),))})
    if rule.on and not rule.within_passages:
        raise InputError(
            f"Rule {rule.label} orders the items of one segment. Move it to the whole test's blueprint, where it "
            "holds within each segment."
        )
    return rule


def _require_apart(pools: list[SegmentPool], attributes: Attributes) -> None:
    """Raise InputError if an item or a passage is in two segments, where one form could not say which gives it."""
    taken: dict[str, str] = {}
    for pool in pools:
        for item in np.flatnonzero(pool.items).tolist():
            passage, name = attributes.passage_of[item], pool.settings.name
            unit = (
                f'item "{attributes.items[item].id}"' if passage < 0 else f'passage "{attributes.passage_ids[passage]}"'
            )
            if taken.setdefault(unit, name) != name:
                raise InputError(
                    f'The {unit} is in both "{taken[unit]}" and "{name}". Under a blueprint for the whole test, each '
                    "segment needs items of its own. Narrow the segments, or give each its own blueprint."
                )
