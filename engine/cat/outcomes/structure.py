"""What the parts of a test gave: its segments and tasks, its field-test and off-grade items, and a second attempt."""

from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.cat.design import Design
from engine.cat.outcomes.base import Columns, FinishedBatch, Outcome
from engine.cat.schedule import Schedule
from engine.cat.second_attempt import PASSAGE_SEEN, SEEN, seen_in
from engine.cat.settings import MAX_LENGTH
from engine.errors import InputError, counted
from engine.stats.jackknife import FOLDS, jackknife, share_error


def structure_outcomes(schedule: Schedule) -> list[Outcome]:
    """List the outcomes of the parts that a study's tests have."""
    settings = schedule.study.settings
    wanted: list[tuple[object, type[Outcome]]] = [
        (settings.segments, Segments),
        (settings.field_test, FieldTestSamples),
        (settings.off_grade, OffGradeUse),
        (settings.second_attempt, SecondAttempt),
    ]
    return [outcome(schedule) for setting, outcome in wanted if setting]


class Segments(Outcome):
    """The tables `segments` and `tasks`, with a row for each segment and for each task.

    `score` is the share of the possible points that simulees earned there. `tasks` is absent if there are none.
    """

    def count(self, finished: FinishedBatch) -> Floats:
        """Count how often each segment gave each item, and the points earned on it, shaped (2, segments, items)."""
        tests, design = finished.batch.tests, finished.batch.design
        assert design.layout is not None
        given, shape = tests.given(finished.stop), (len(design.layout.segments), len(design.tables.items))
        cell = (design.layout.segment_of(tests.items) * shape[1] + tests.items)[given]
        return np.array(
            [np.bincount(cell, each, np.prod(shape)).reshape(shape) for each in (None, tests.responses[given])]
        )

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        assert design.layout is not None
        tests, top = len(self.simulees), design.tables.items.max_score
        segments, tasks = [], []
        for pool, given, earned in zip(design.layout.segments, *total, strict=True):
            segments.append(
                {
                    "segment": pool.settings.name,
                    "tasks": len(pool.tasks),
                    "pool": pool.items.sum(),
                    "used": np.count_nonzero(given),
                    "length_mean": given.sum() / tests,
                    "length_min": min(pool.lengths),
                    "length_max": max(pool.lengths),
                    "points_mean": given @ top / tests,
                    "score": earned.sum() / (given @ top),
                }
            )
            for name, items in pool.tasks.items():
                n, points = int(given[items[0]]), top[items].sum()
                row = {"segment": pool.settings.name, "task": name, "items": len(items), "points": points, "n": n}
                tasks.append(row | {"share": n / tests, "score": earned[items].sum() / (n * points) if n else np.nan})
        return {name: _columns(rows) for name, rows in (("segments", segments), ("tasks", tasks)) if rows}


class FieldTestSamples(Outcome):
    """The table `field_test`, with the sample that each field-test item gets.

    `n` simulees had it, a `share` of all, with the mean and SD of their true theta. `outside` counts those who had it
    outside the window of positions, because a passage left no room inside. Making it raises InputError if no test
    reaches the window.
    """

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule)
        plan = schedule.designs[0].field_test  # which is the same under every stopping rule
        assert plan is not None
        self._plan = plan
        if (first := plan.settings.positions[0]) > self.study.longest + 1:
            raise InputError(
                f"The field-test items start at position {first}, but a test has at most "
                f"{counted(self.study.longest, 'scored item')}."
            )

    def count(self, finished: FinishedBatch) -> Floats:
        """Sum, for each item, the terms of its sample, shaped (5, field-test items)."""
        batch, (first, last) = finished.batch, self._plan.settings.positions
        items, positions = self._plan.place(batch.keys, batch.tests.items, finished.length)
        who, slot = np.nonzero(positions)
        theta, position = batch.true_theta[who] - self.study.population.mean, positions[who, slot]
        terms = (None, theta, theta**2, position, (position < first) | (position > last))
        return np.array([np.bincount(items[who, slot], term, len(self._plan.ids)) for term in terms], float)

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        n, outside = total[0], total[-1]
        theta, square, position = total[1:-1] / np.where(n > 0, n, np.nan)
        share = n / len(self.simulees)
        return {
            "field_test": {
                "id": self._plan.ids,
                "passage": self._plan.passages,
                "n": n.astype(int),
                "share": share,
                "share_mcse": share_error(share, len(self.simulees)),
                "theta_mean": theta + self.study.population.mean,
                "theta_sd": np.sqrt(np.maximum(square - theta**2, 0)),
                "position_mean": position,
                "outside": outside.astype(int),
            }
        }


class OffGradeUse(Outcome):
    """The table `off_grade`, with a row for each side of the grade and each true `level`, where level 0 is everyone.

    Of `n` simulees, the share `opened` had that side's items opened, and the share `given` got any. Those who did got
    `items_mean` of them. `reversed` is the share of those with an opening whose final estimate was on the other side of
    the cut after all. `pool` counts the side's items, and `after` is the number of items before any can open.
    """

    def count(self, finished: FinishedBatch) -> Floats:
        """Sum the terms of each side for each true level, shaped (2, 5, levels)."""
        tests, trigger = finished.batch.tests, finished.batch.design.trigger
        assert trigger is not None
        assert tests.opened is not None
        level, given, sums = self.study.level_of(finished.batch.true_theta), tests.given(finished.stop), []
        proficient = finished.theta >= (np.inf if trigger.cut is None else trigger.cut)
        for items, opened, stands in (
            (trigger.above, tests.opened > 0, proficient),
            (trigger.below, tests.opened < 0, ~proficient),
        ):
            got = (items[tests.items] & given).sum(axis=1) * opened  # an item may be listed on both sides
            terms = (None, opened, got > 0, got, opened & ~stands)
            sums.append([np.bincount(level, term, len(self.study.cuts) + 1) for term in terms])
        return np.array(sums, float)

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        trigger, rows = design.trigger, []
        assert trigger is not None
        for side, items, sums in zip(("above", "below"), (trigger.above, trigger.below), total, strict=True):
            by_level = [sums.sum(axis=1), *(sums.T if self.study.cuts.size else ())]
            for level, (n, opened, given, got, reversed_) in enumerate(by_level):
                rows.append(
                    {
                        "side": side,
                        "level": level,
                        "pool": items.sum(),
                        "after": trigger.after,
                        "n": int(n),
                        **_share("opened", opened, n),
                        **_share("given", given, n),
                        "items_mean": got / given if given else np.nan,
                        **_share("reversed", reversed_, opened),
                    }
                )
        return {"off_grade": _columns(rows)}


class SecondAttempt(Outcome):
    """The table `second_attempt`, with one row.

    `repeated` is the share of simulees who saw any item again, and `repeated_mean` and `repeated_max` count such items
    in a test. `same_passage_mean` counts the new items that came with a passage already seen. `length`, the mean `se`,
    `rmse` on theta and, with cuts, `accuracy` are given for the `first` and `second` attempts, with their `change`.
    """

    def count(self, finished: FinishedBatch) -> Floats:
        """Sum the terms by fold, shaped (FOLDS, terms + MAX_LENGTH + 1). The last count tests by items repeated."""
        batch, study = finished.batch, self.study
        first, second = batch.tests, batch.second_attempts
        assert second is not None
        seen = np.take_along_axis(seen_in(first, batch.design.unit_of), second.items, axis=1) * second.given(0)
        repeated, terms = (seen == SEEN).sum(axis=1), [None, (seen == PASSAGE_SEEN).sum(axis=1)]
        for tests in (first, second):
            right = study.level_of(tests.theta[0]) == study.level_of(batch.true_theta)
            terms += [tests.length[0], tests.se[0], (tests.theta[0] - batch.true_theta) ** 2, right]
        by_repeats = np.bincount(finished.fold * (MAX_LENGTH + 1) + repeated, None, FOLDS * (MAX_LENGTH + 1))
        return np.column_stack([*(np.bincount(finished.fold, t, FOLDS) for t in terms), by_repeats.reshape(FOLDS, -1)])

    def tables(self, total: Floats, design: Design) -> dict[str, Columns]:
        def statistics(sums: Floats) -> dict[str, Floats]:
            means = (sums / sums[:, :1]).T
            by_repeats, attempts = means[-MAX_LENGTH - 1 :], means[2:10].reshape(2, 4, -1)
            attempts[:, 2] **= 0.5
            figures = {
                "repeated": by_repeats[1:].sum(axis=0),
                "repeated_mean": np.arange(MAX_LENGTH + 1) @ by_repeats,
                "same_passage_mean": means[1],
            }
            names = ("length", "se", "rmse", "accuracy") if self.study.cuts.size else ("length", "se", "rmse")
            for name, first, second in zip(names, *attempts, strict=False):
                figures |= {f"{name}_first": first, f"{name}_second": second, f"{name}_change": second - first}
            return figures

        most = np.flatnonzero(total[:, -MAX_LENGTH - 1 :].sum(axis=0))[-1]
        return {"second_attempt": {"n": [len(self.simulees)], "repeated_max": most, **jackknife(total, statistics)}}


def _share(name: str, count: float, among: float) -> dict[str, float]:
    share = count / among if among else np.nan
    return {name: share, f"{name}_mcse": float(share_error(share, max(among, 1)))}


def _columns(rows: list[dict[str, Any]]) -> Columns:
    return {name: [row[name] for row in rows] for name in rows[0]}
