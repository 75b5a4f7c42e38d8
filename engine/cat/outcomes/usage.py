"""How the bank is used: exposure rates, test overlap, and the match to the blueprint."""

import numpy as np

from engine.arrays import Floats
from engine.assembly.forced import forced_items
from engine.assembly.recount import Tally, recount
from engine.cat.design import Design
from engine.cat.exposure import units_given
from engine.cat.outcomes.base import Columns, FinishedBatch, Outcome
from engine.cat.schedule import Schedule
from engine.cat.settings import ExposureCeiling
from engine.cat.simulees import DECILES
from engine.progress import Progress
from engine.stats.jackknife import FOLDS, jackknife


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
                "rate_mcse": np.sqrt(rate * (1 - rate) / tests[0])[used],
                "passage": np.array(passage_of + [""] * len(passages))[used],
            },
            "usage": {
                "band": np.arange(len(rows)),
                "theta": [np.average(theta, weights=tests[1:]), *theta],
                "n": tests.astype(int),
                "used": np.count_nonzero(rows[:, : len(ids)], axis=1),
                **figures,
                "max_rate_mcse": np.sqrt(figures["max_rate"] * (1 - figures["max_rate"]) / tests),
                # Measured for everyone; a band's is taken to grow as its sample shrinks.
                "overlap_mcse": overlap_error * np.sqrt(tests[0] / tests),
            },
        }


class BlueprintMatch(Outcome):
    """The tables `blueprint` and `forced`.

    `blueprint` says how many tests met each rule. `forced` lists the items and passages that the blueprint keeps above
    the exposure ceiling, and is absent if there are none.
    """

    def __init__(self, schedule: Schedule, progress: Progress) -> None:
        super().__init__(schedule)
        ceiling = self.study.settings.exposure
        self._forced = {
            design: forced_items(compiled, ceiling.max_rate, progress)
            for design in schedule.designs
            if (compiled := design.segments[0].compiled)
            and design.assembled
            and isinstance(ceiling, ExposureCeiling)
            and ceiling.max_rate < 1
        }

    def count(self, finished: FinishedBatch) -> Tally:
        compiled = finished.batch.design.segments[0].compiled
        assert compiled is not None
        return recount(compiled, finished.batch.tests.items, finished.length)

    def tables(self, total: Tally, design: Design) -> dict[str, Columns]:
        tables: dict[str, Columns] = {
            "blueprint": {str(name): column.to_numpy() for name, column in total.frame().items()}
        }
        if rows := [(group.unit, id_, group.describe()) for group in self._forced.get(design, ()) for id_ in group.ids]:
            tables["forced"] = dict(zip(("unit", "id", "reason"), zip(*rows, strict=True), strict=True))
        return tables
