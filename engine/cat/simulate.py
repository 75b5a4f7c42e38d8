"""Running a whole study and making its tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from engine.cat.design import Design
from engine.cat.outcomes.base import Columns, FinishedBatch, Outcome
from engine.cat.outcomes.conditional import Conditional
from engine.cat.outcomes.levels import Levels
from engine.cat.outcomes.precision import Precision
from engine.cat.outcomes.scales import Scales
from engine.cat.outcomes.structure import structure_outcomes
from engine.cat.outcomes.subscores import Subscores
from engine.cat.outcomes.usage import BlueprintMatch, Usage
from engine.cat.schedule import Batch, Schedule, schedule_study
from engine.cat.study import Study
from engine.progress import Progress

# Tables that compare estimates with true theta. Real students have none, so each row says what was used.
_AGAINST_TRUTH = ("conditional", "precision", "levels", "subscores")


class Totals(NamedTuple):
    """What each outcome has counted over all tests of one condition, which is an `estimator` under a `stop`."""

    estimator: str
    stop: str
    design: Design
    sums: dict[Outcome, Any]


def simulate(
    study: Study,
    *,
    progress: Progress | None = None,
    log: Callable[[Batch], None] | None = None,
    threads: int | None = None,
    curves_only: bool = False,
) -> dict[str, pd.DataFrame]:
    """Run every estimator under every stopping rule, and return the tables by name. Raises InputError or Cancelled.

    Each table starts with the columns `estimator` and `stop`. The classes in `outcomes` describe the other columns.

    `log` is called with every batch of the simulees that the analyst chose, in a fixed order and on the calling thread.
    With `curves_only`, only those simulees are tested, and `conditional` is the only table.
    """
    progress = progress or Progress()
    return tables_of(study, count_outcomes(study, progress, log, threads, curves_only=curves_only), progress)


def count_outcomes(
    study: Study,
    progress: Progress,
    log: Callable[[Batch], None] | None = None,
    threads: int | None = None,
    *,
    curves_only: bool = False,
) -> list[Totals]:
    """Give all of a study's tests, and reduce those of each condition to sums. The arguments are as for `simulate`."""
    schedule, own = schedule_study(study, progress)
    scales = {own: Scales(study, own)}
    outcomes: list[Outcome] = [Conditional(schedule, own, scales[own])]
    if not curves_only:
        if schedule.simulees is not own:
            scales[schedule.simulees] = Scales(study, schedule.simulees)
        outcomes += _population_outcomes(schedule, scales[schedule.simulees], progress)
    scales |= {each: Scales(study, each) for outcome in outcomes for each in outcome.cohorts if each not in scales}
    # The population goes first, so that the other cohorts are tested under the exposure control that it has tuned.
    cohorts = sorted(scales, key=lambda cohort: cohort is not schedule.simulees)

    def summarise(batch: Batch) -> tuple[Batch, list[dict[Outcome, Any]]]:
        on_scales = scales[batch.cohort]
        truth, counts = on_scales.true_scores(batch.positions), []
        for stop, theta in enumerate(batch.tests.theta):
            finished = FinishedBatch(batch, stop, on_scales(theta), truth)
            counts.append({each: each.count(finished) for each in outcomes if batch.cohort in each.cohorts})
        return batch, counts

    totals: dict[tuple[str, str], dict[Outcome, Any]] = defaultdict(dict)
    for batch, counts in schedule.run(summarise, threads, cohorts):
        for stop, new in zip(batch.design.stops, counts, strict=True):
            sums = totals[batch.estimator, stop.key]
            sums |= {outcome: sums[outcome] + count if outcome in sums else count for outcome, count in new.items()}
        if log and batch.cohort is own:
            log(batch)

    design_of = {stop.key: design for design in schedule.designs for stop in design.stops}
    return [Totals(estimator, stop, design_of[stop], sums) for (estimator, stop), sums in totals.items()]


def tables_of(study: Study, conditions: Iterable[Totals], progress: Progress) -> dict[str, pd.DataFrame]:
    """Make a study's tables from the totals of its conditions."""
    parts: dict[str, list[Columns]] = defaultdict(list)
    for estimator, stop, design, sums in conditions:
        progress.check()
        for outcome, total in sums.items():
            for name, columns in outcome.tables(total, design).items():
                named = {"estimator": estimator, "stop": stop, **columns}
                if name in _AGAINST_TRUTH:
                    named["compared_with"] = "full test" if study.post_hoc else "true theta"
                parts[name].append(dict(zip(named, np.broadcast_arrays(*named.values()), strict=True)))
    return {
        name: pd.DataFrame({column: np.concatenate([part[column] for part in rows]) for column in rows[0]})
        for name, rows in parts.items()
    }


def _population_outcomes(schedule: Schedule, scales: Scales, progress: Progress) -> list[Outcome]:
    study = schedule.study
    outcomes: list[Outcome] = [Precision(schedule, scales), Usage(schedule)]
    if study.cuts.size:
        outcomes.append(Levels(schedule))
    if study.categories:
        outcomes.append(Subscores(schedule, scales))
    if study.settings.blueprint or study.settings.segments:
        outcomes.append(BlueprintMatch(schedule, progress))
    return outcomes + structure_outcomes(schedule)
