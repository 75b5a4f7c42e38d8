"""Stopping rules as the loop applies them. `settings` describes each rule."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.cat.settings import InformationStop, IntervalStop, LikelihoodStop, SeStop, Stop
from engine.cat.study import Study
from engine.irt.estimation import Scorer, ScoringTables, grid_for
from engine.irt.grid import Tabulated

# Given a scorer, some of its rows and their estimates: which of those tests have met the rule.
Criterion = Callable[[Scorer, Ints, Floats], Bools]

# The GLR's maxima are taken over a grid this many times finer than the scoring grid. Log odds err by under 0.005.
_GLR_FINENESS = 3


@dataclass(frozen=True)
class StoppingRule:
    """A stopping rule that is ready for the loop.

    A test ends at the rule's longest length or, from its shortest length on, when `criterion` holds. A fixed length has
    no criterion. `track` and `extra` ask the `Scorer` to keep the totals that the criterion reads. `lengths` are the
    fewest and the most items, where they are not those of the `settings`.
    """

    settings: Stop
    criterion: Criterion | None = None
    track: tuple[str, ...] = ()
    extra: Mapping[str, Floats] = field(default_factory=dict)
    lengths: tuple[int, int] | None = None

    @property
    def shortest(self) -> int:
        """The fewest items that a test can have."""
        return self.lengths[0] if self.lengths else self.settings.shortest

    @property
    def longest(self) -> int:
        """The most items that a test can have."""
        return self.lengths[1] if self.lengths else self.settings.longest


def stopping_rule(stop: Stop, study: Study, tables: ScoringTables) -> StoppingRule:
    """Prepare one of the study's stopping rules."""
    if layout := study.layout:  # the test ends as soon as its selector says that it is complete
        return StoppingRule(
            stop, lambda _, rows, __: np.ones(len(rows), bool), lengths=(layout.shortest, layout.longest)
        )
    match stop:
        case SeStop():
            return StoppingRule(stop, lambda scorer, rows, theta: scorer.se(rows, theta) <= stop.se)
        case InformationStop():
            return _target_information(stop, study)
        case IntervalStop():
            return _confidence_interval(stop, study.cuts)
        case LikelihoodStop():
            return _likelihood_ratio(stop, study.cuts, tables)
    return StoppingRule(stop)


def _target_information(stop: InformationStop, study: Study) -> StoppingRule:
    form = study.forms[stop.form]
    target = Tabulated(lambda theta: np.log(form.test_information(theta)), grid_for(form, study.bounds, study.prior.sd))
    return StoppingRule(
        stop, lambda scorer, rows, theta: scorer.log_information(rows, theta) > target(theta), ("information",)
    )


def _confidence_interval(stop: IntervalStop, cuts: Floats) -> StoppingRule:
    z = NormalDist().inv_cdf((1 + stop.confidence) / 2)
    return StoppingRule(
        stop, lambda scorer, rows, theta: np.abs(theta - cuts[:, None]).min(axis=0) > z * scorer.se(rows, theta)
    )


def _likelihood_ratio(stop: LikelihoodStop, cuts: Floats, tables: ScoringTables) -> StoppingRule:
    """Make Wald's (1947) sequential test, at every cut.

    A cut is decided once the log likelihood ratio, in either direction, reaches log((1 - error) / error).
    """
    points = np.concatenate([cuts - stop.indifference, cuts + stop.indifference])
    if stop.rule == "glr":
        grid = tables.grid
        points = np.concatenate([points, np.linspace(grid.low, grid.high, _GLR_FINENESS * grid.cells + 1)])
    points = np.unique(points)
    below, above = np.searchsorted(points, cuts - stop.indifference), np.searchsorted(points, cuts + stop.indifference)
    with np.errstate(divide="ignore"):  # categories that an item lacks are never looked up
        table = np.log(tables.items.probability(points)).reshape(-1, len(points))
    name, threshold = f"log likelihood for {stop.key}", np.log(1 / stop.error_rate - 1)

    def decided(scorer: Scorer, rows: Ints, _theta: Floats) -> Bools:
        log_likelihood = scorer.total(name, rows)
        if stop.rule == "sprt":
            ratios = (log_likelihood[:, above] - log_likelihood[:, below]).T
        else:
            sides = zip(below, above, strict=True)
            ratios = np.array(
                [log_likelihood[:, a:].max(axis=1) - log_likelihood[:, : b + 1].max(axis=1) for b, a in sides]
            )
        return np.abs(ratios).min(axis=0) >= threshold

    return StoppingRule(stop, decided, extra={name: table})
