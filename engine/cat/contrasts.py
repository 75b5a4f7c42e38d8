"""Running a study together with what it is compared with: itself without the other true parameters, and its sub-pools.

All of these runs test the same simulees, who fall into the same folds of the jackknife. A difference between two runs
therefore has a Monte Carlo error of its own, which is smaller than that of either figure.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.cat.contrast_settings import Contrasts
from engine.cat.outcomes.base import Replicates
from engine.cat.outcomes.recovery import SUFFIXES
from engine.cat.schedule import Batch
from engine.cat.simulate import Totals, count_outcomes, tables_of
from engine.cat.study import Study
from engine.cat.sub_pools import sub_pool_study
from engine.progress import Progress
from engine.stats.jackknife import monte_carlo_error, share_error

_COMPARED = {
    *(stat + suffix for stat in ("bias", "rmse", "sem", "reliability") for suffix in SUFFIXES),
    *("coverage", "length", "accuracy", "consistency", "false_positive", "false_negative", "expected_share"),
}
_COLUMNS = ["value", "value_mcse", "reference", "reference_mcse", "difference", "difference_mcse"]


def simulate_with_contrasts(
    study: Study, progress: Progress, log: Callable[[Batch], None] | None = None
) -> dict[str, pd.DataFrame]:
    """Give the tables of `simulate`, with up to three more. Raises InputError or Cancelled.

    `effects` has, for each `stat` and `key`, its `value` under the true parameters, its `reference` under the bank's,
    and their `difference`. `sub_pools` has the same for each `pool`, with the full pool as the reference and, under a
    blank name, as a pool itself. `sub_pool_supply` says whether each sub-pool can give the test. Only the study's own
    tests are logged.
    """
    settings = study.settings

    def run(each: Study, log: Callable[[Batch], None] | None = None) -> "_Run":
        conditions = count_outcomes(each, progress.part(1 / settings.runs), log)
        return _Run(conditions, tables_of(each, conditions, progress))

    own = run(study, log)
    tables = dict(own.tables)
    population = study.on_population()
    if settings.misfits:
        as_banked = population.settings.model_copy(update=Contrasts().contrasts())
        tables["effects"] = _compared(own, run(replace(population, settings=as_banked, truth=None)))
    if settings.sub_pools:
        pools, supply = [_compared(own, own).assign(pool="")], []
        for pool in settings.sub_pools:
            narrowed, row = sub_pool_study(population, pool, progress)
            supply.append(row)
            if narrowed:
                pools.append(_compared(run(narrowed), own).assign(pool=pool.name))
            else:
                progress.advance(1 / settings.runs)
        tables |= {"sub_pools": pd.concat(pools, ignore_index=True), "sub_pool_supply": pd.DataFrame(supply)}
    return tables


class _Run(NamedTuple):
    """One testing of the simulees: the totals of each of its `conditions`, and its `tables`."""

    conditions: list[Totals]
    tables: dict[str, pd.DataFrame]

    def replicates(self, number: int) -> Replicates:
        """Give the figures of one condition that are compared by fold."""
        with np.errstate(divide="ignore", invalid="ignore"):  # an empty set of simulees has no statistics
            every = [outcome.replicates(total) for outcome, total in self.conditions[number].sums.items()]
        return {name: values for each in every for name, values in each.items() if name[0] in _COMPARED}

    def usage(self, number: int) -> dict[str, tuple[float, float]]:
        """Give one condition's highest exposure rate, overlap and share of tests on blueprint, each with its error."""
        condition = self.conditions[number]

        def rows(name: str) -> pd.DataFrame:
            table = self.tables[name]
            return table[(table["estimator"] == condition.estimator) & (table["stop"] == condition.stop)]

        usage = rows("usage").iloc[0]
        figures = {stat: (usage[stat], usage[f"{stat}_mcse"]) for stat in ("max_rate", "overlap")}
        return figures | ({"on_blueprint": on_blueprint(rows("blueprint"))} if "blueprint" in self.tables else {})


def on_blueprint(tallies: pd.DataFrame) -> tuple[float, float]:
    """Give the share of tests that meet the whole blueprint, and its error, from one condition's `blueprint` rows."""
    met, tests = tallies["met"].iloc[-1], tallies["tests"].iloc[-1]
    return met / tests, float(share_error(met / tests, tests))


def _compared(run: _Run, reference: _Run) -> pd.DataFrame:
    """Set each condition's figures beside those of the same condition in another run."""
    rows = [
        (condition.estimator, condition.stop, *row)
        for number, condition in enumerate(run.conditions)
        for row in _rows(run, reference, number)
    ]
    return pd.DataFrame(rows, columns=["estimator", "stop", "stat", "key", *_COLUMNS])


def _rows(run: _Run, reference: _Run, number: int) -> Iterator[tuple[str | float, ...]]:
    other = reference.replicates(number)
    for name, values in run.replicates(number).items():
        three = (values, other[name], values - other[name])
        yield *name, *(figure for each in three for figure in (each[0], float(monte_carlo_error(each))))
    other_use = reference.usage(number)
    for stat, (value, error) in run.usage(number).items():
        base, base_error = other_use[stat]
        # These are not kept by fold, so the two runs are taken as independent.
        yield stat, "all", value, error, base, base_error, value - base, np.hypot(error, base_error)
