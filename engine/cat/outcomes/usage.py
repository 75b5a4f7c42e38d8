"""How the bank is used: exposure rates, test overlap, and the match to the blueprint."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.assembly.compiled import CompiledBlueprint
from engine.assembly.forced import Forced, forced_items
from engine.assembly.recount import Tally, on_blueprint, recount
from engine.cat.design import Design
from engine.cat.exposure import units_given
from engine.cat.outcomes.base import Columns, FinishedBatch, Outcome
from engine.cat.schedule import Schedule
from engine.cat.segmented import PlacedSegment
from engine.cat.settings import ExposureCeiling
from engine.cat.simulees import DECILES
from engine.progress import Progress
from engine.stats.jackknife import FOLDS, jackknife, share_error


def overlap(counts: Floats, tests: Floats) -> Floats:
    """Compute the mean share of a test's items that another test also had (Way, 1998).

    Each row of `counts`, shaped (n, items), says how often the items were given in that row's number of `tests`.
    """
    return (counts * (counts - 1)).sum(axis=1) / (counts.sum(axis=1) * (tests - 1))


class Usage(Outcome):
    """The tables `exposure` and `usage`.

    `exposure` has a row for each item and passage that was given. An item's `passage` is the one that the blueprint
    gives it with. `usage` has band 0 for all simulees, and then a band for each decile, whose `overlap` is among its
    own simulees.
    """

    def count(self, finished: FinishedBatch) -> Floats:
        """Count how often each item and passage was given, in a row for each fold and then one for each band.

        The shape is (FOLDS + DECILES, items + passages + 1). The last column counts the tests.
        """
        batch, design = finished.batch, finished.batch.design
        items = len(design.tables.items)
        width = items + len(design.passages) + 1
        by_step = batch.tests.items.T[: finished.length.max()]
        test, unit = (
            units_given(batch.tests, finished.stop, design.unit_of) if design.passages else np.empty((2, 0), np.intp)
        )
        beyond = np.arange(len(by_step))[:, None] >= finished.length
        band = self.simulees.band[batch.positions]
        first, bands = band.min(), band.max() - band.min() + 1

        # One pass over the items given serves both margins. Steps past a test's end fall in the last column.
        cell = (band - first) * FOLDS + finished.fold
        index = np.where(beyond, np.int32(width - 1), by_step) + cell * width
        counts = np.bincount(index.ravel(), minlength=bands * FOLDS * width)
        np.add.at(counts, (cell[test] * width + unit)[unit >= items], 1)
        counts[width - 1 :: width] = np.bincount(cell, minlength=bands * FOLDS)
        cube, margins = counts.reshape(bands, FOLDS, width), np.zeros((FOLDS + DECILES, width))
        margins[:FOLDS], margins[FOLDS + first : FOLDS + first + bands] = cube.sum(axis=0), cube.sum(axis=1)
        return margins

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        ids, passages = design.tables.items.ids, design.passages

        def statistics(sums: Floats) -> dict[str, Floats]:
            counts, tests = sums[:, : len(ids)], sums[:, -1]
            return {"max_rate": counts.max(axis=1) / tests, "overlap": overlap(counts, tests)}

        everyone, bands = total[:FOLDS].sum(axis=0), total[FOLDS:][total[FOLDS:, -1] > 0]
        rows = np.vstack([everyone, bands])
        with np.errstate(invalid="ignore"):  # one simulee overlaps with nobody
            figures = statistics(rows)
        rate, tests = everyone[:-1] / everyone[-1], rows[:, -1]
        used = np.flatnonzero(rate)
        theta = np.bincount(self.simulees.band, self.simulees.theta) / tests[1:]
        passage_of = [passages[unit - len(ids)] if unit >= len(ids) else "" for unit in design.unit_of]
        overlap_error = jackknife(total[:FOLDS], statistics)["overlap_mcse"]
        return {
            "exposure": {
                "unit": np.where(used < len(ids), "item", "passage"),
                "id": np.array([*ids, *passages])[used],
                "rate": rate[used],
                "rate_mcse": share_error(rate, tests[0])[used],
                "passage": np.array(passage_of + [""] * len(passages))[used],
            },
            "usage": {
                "band": np.arange(len(rows)),
                "theta": [np.average(theta, weights=tests[1:]), *theta],
                "n": tests.astype(int),
                "used": np.count_nonzero(rows[:, : len(ids)], axis=1),
                **figures,
                "max_rate_mcse": share_error(figures["max_rate"], tests),
                # Measured for everyone; a band's is taken to grow as its sample shrinks.
                "overlap_mcse": overlap_error * np.sqrt(tests[0] / tests),
            },
        }


@dataclass(frozen=True)
class _Tallies:
    """The tally of each segment that has a blueprint, and the number of tests that have `met` them all."""

    by_segment: list[Tally]
    met: int

    def __add__(self, other: "_Tallies") -> "_Tallies":
        tallies = [mine + theirs for mine, theirs in zip(self.by_segment, other.by_segment, strict=True)]
        return _Tallies(tallies, self.met + other.met)


class BlueprintMatch(Outcome):
    """The tables `blueprint` and `forced`.

    `blueprint` says how many tests met each rule, and its last row is the whole blueprint. A rule of one segment is
    named with that segment. `forced` lists the items and passages that the design keeps above the exposure ceiling, and
    is absent if there are none.
    """

    def __init__(self, schedule: Schedule, progress: Progress) -> None:
        super().__init__(schedule)
        ceiling = self.study.settings.exposure
        rate = ceiling.max_rate if isinstance(ceiling, ExposureCeiling) else 1
        self._forced = {design: _forced(design, rate, progress) for design in schedule.designs if rate < 1}

    def count(self, finished: FinishedBatch) -> _Tallies:
        design, items = finished.batch.design, finished.batch.tests.items
        segment_of = design.layout.segment_of(items) if design.layout else None
        tests = []
        for compiled, placed in _with_blueprints(design):
            if segment_of is None:
                tests.append((compiled, items, finished.length))
                continue
            own = np.zeros(len(design.tables.items), np.int32)
            own[placed.items] = np.arange(len(placed.items))
            given = own[items[np.isin(segment_of, placed.numbers)]].reshape(len(items), -1)
            tests.append((compiled, given, np.full(len(items), given.shape[1])))
        met = np.logical_and.reduce([on_blueprint(*each) for each in tests]).sum() if len(tests) > 1 else 0
        unfollowed = [segment.unfollowed for segment in design.segments if segment.compiled]
        return _Tallies([recount(*each, rules) for each, rules in zip(tests, unfollowed, strict=True)], int(met))

    def tables(self, total: _Tallies, design: Design) -> dict[str, Columns]:
        tables: dict[str, Columns] = {}
        if total.by_segment:
            match = match_table(total.by_segment, [placed.name for _, placed in _with_blueprints(design)], total.met)
            tables["blueprint"] = {str(name): column.to_numpy() for name, column in match.items()}
        if rows := [(group.unit, id_, group.describe()) for group in self._forced.get(design, ()) for id_ in group.ids]:
            tables["forced"] = dict(zip(("unit", "id", "reason"), zip(*rows, strict=True), strict=True))
        return tables


def match_table(tallies: Sequence[Tally], segments: Sequence[str], met: int) -> pd.DataFrame:
    """Join the tallies of some segments, by name, into the table `blueprint`. `met` tests have met all of them."""
    frames = [tally.frame() for tally in tallies]
    for frame, name in zip(frames, segments, strict=True):
        if name:
            frame["rule"] = [f"{rule} ({name})" if rule else name for rule in frame["rule"]]
    if len(frames) > 1:
        whole = frames[0].tail(1).assign(rule="", description="Every segment's blueprint", met=met)
        share = met / whole["tests"]
        frames.append(whole.assign(share=share, share_mcse=share_error(share, whole["tests"])))
    return pd.concat(frames, ignore_index=True)


def _with_blueprints(design: Design) -> list[tuple[CompiledBlueprint, PlacedSegment]]:
    pairs = zip(design.segments, design.placed, strict=True)
    return [(segment.compiled, placed) for segment, placed in pairs if segment.compiled]


def _forced(design: Design, ceiling: float, progress: Progress) -> list[Forced]:
    """List what the blueprints keep above the ceiling, and then each set of tasks that is too small for it."""
    found = [
        group
        for segment in design.segments
        if segment.compiled and segment.assembler
        for group in forced_items(segment.compiled.without(segment.held), ceiling, progress)
    ]
    for pool in design.layout.segments if design.layout else ():
        if pool.tasks and len(pool.tasks) * ceiling < 1:
            found.append(Forced("passage", tuple(range(len(pool.tasks))), tuple(pool.tasks), 1))
    return found
