"""Recounting recorded tests against their blueprint, or against those of a design's segments."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.analyses.audit.given import Finding, GivenTests, in_batches
from engine.arrays import Ints
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.recount import on_blueprint, recount
from engine.assembly.settings import Blueprint
from engine.cat.outcomes.usage import match_table
from engine.cat.segment_studies import segment_studies
from engine.cat.settings import MAX_LENGTH
from engine.cat.study import Study
from engine.errors import located
from engine.progress import Progress


class Part(NamedTuple):
    """One blueprint, which holds over the `segments` with these numbers. `name` is theirs, if it is one of several.

    `place`, shaped (items of the pool,), is each item's position among the `compiled` items, or -1.
    """

    name: str
    segments: tuple[int, ...]
    compiled: CompiledBlueprint
    place: Ints


def parts_of(study: Study, own: Blueprint | None, design: Study | None) -> list[Part]:
    """List the blueprints: the audit's `own`, over all scored items, or else the design's. Raises InputError."""
    blueprints: list[tuple[str, tuple[int, ...], Blueprint | None, Study]] = [("", (0,), own, study)]
    if design and not own:
        blueprints = [(name, numbers, each.settings.blueprint, each) for numbers, name, each in segment_studies(design)]
    parts = []
    for name, numbers, blueprint, each in blueprints:
        if blueprint:
            with located("The blueprint"):
                compiled = CompiledBlueprint(blueprint, each.items, each.attribute_names, 1, MAX_LENGTH)
            position = {id_: k for k, id_ in enumerate(each.items.ids)}
            parts.append(Part(name, numbers, compiled, np.array([position.get(id_, -1) for id_ in study.items.ids])))
    return parts


def passages_of(study: Study, parts: Sequence[Part], design: Study | None) -> tuple[list[str], Ints]:
    """Give the blueprints' passages with the design's tasks, and each item's unit of exposure, as `Design` has them."""
    passage_of = {
        id_: part.compiled.passage_ids[passage]
        for part in parts
        for id_, passage in zip(part.compiled.items.ids, part.compiled.passage_of.tolist(), strict=True)
        if passage >= 0
    }
    if design and design.layout:
        tasks = (task for segment in design.layout.segments for task in segment.tasks.items())
        passage_of |= {design.items.ids[item]: name for name, items in tasks for item in items.tolist()}
    units = {name: unit for unit, name in enumerate(dict.fromkeys(passage_of.values()), len(study.items))}
    unit_of = [units[passage_of[id_]] if id_ in passage_of else item for item, id_ in enumerate(study.items.ids)]
    return list(units), np.array(unit_of)


def blueprint_match(
    parts: Sequence[Part], given: GivenTests, segment: Ints | None, progress: Progress
) -> tuple[pd.DataFrame, Finding]:
    """Make the table `blueprint`, and find the tests that miss any rule.

    A blueprint counts a test's items that it knows and, if each row's `segment` is given, that stand in its segments.
    """
    tallies, missed = [], np.zeros(given.tests, bool)
    for part in parts:
        inside = part.place[given.item] >= 0
        own = given.rows(inside if segment is None else inside & np.isin(segment, part.segments))
        counted, place = [], part.place.clip(0).astype(np.int32)
        for batch in in_batches(np.arange(given.tests)):
            items, length = place[(own if len(own.item) else given).padded(batch).items], own.length[batch]
            counted.append(tally := recount(part.compiled, items, length))
            if tally.sums[-1, 1] < len(batch):
                missed[batch] |= ~on_blueprint(part.compiled, items, length)
            progress.advance(len(batch) / given.tests / len(parts))
        tallies.append(reduce(add, counted))
    return match_table(tallies, [part.name for part in parts], int((~missed).sum())), Finding(missed)


def segments_by_position(study: Study, design: Study | None, given: GivenTests) -> Ints | None:
    """Give each row's segment by its place in the test, if a design's segments share items, or else None."""
    layout = design.layout if design else None
    if not (design and layout and (np.sum([each.items for each in layout.segments], axis=0) > 1).any()):
        return None
    position = {id_: k for k, id_ in enumerate(design.items.ids)}
    place, segments = np.array([position.get(id_, 0) for id_ in study.items.ids], np.int32), []
    for batch in in_batches(np.arange(given.tests)):
        items, _, length = given.padded(batch)
        segment = layout.segment_of(np.pad(place[items], ((0, 0), (0, layout.longest))))
        # Items past the design's length belong to its last segment, whose rules they may break.
        segments.append(segment.clip(max=len(layout.segments) - 1)[np.arange(segment.shape[1]) < length[:, None]])
    return np.concatenate(segments)
