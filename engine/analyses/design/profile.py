"""The profile of one form or adaptive design: its statistics overall and along the scale, and its use of the items."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.analyses.design.measure import (
    BANDS,
    Overall,
    Statistics,
    band_of,
    conditional_means,
    conditional_sums,
    summed,
)
from engine.arrays import Floats, Ints
from engine.cat.exposure import OpeningCounts
from engine.cat.loop import AdministeredTests
from engine.cat.outcomes.scales import Scales
from engine.cat.outcomes.usage import overlap
from engine.cat.schedule import Batch, Schedule
from engine.cat.simulees import Simulees
from engine.cat.study import Study
from engine.irt.estimation import estimate
from engine.irt.items import ItemSet
from engine.progress import Progress
from engine.stats.jackknife import FOLDS, replicates

_FORM_CELLS = 500_000  # responses at a time
# Keeps a score that is exactly halfway between two reported scores from rounding to below it.
_NUDGE = 1e-8


class Profile(NamedTuple):
    """The figures that one design achieves on its simulees.

    The `overall` statistics are shaped (replicates,), and the `conditional` ones (replicates, BANDS). Conditional
    errors and `score` are on the reporting scale if there is one. `given`, shaped (BANDS, items), counts how often each
    of `items` was given in each band, and `simulees` counts those in each band.
    """

    overall: Statistics
    conditional: Statistics
    items: ItemSet
    given: Floats
    simulees: Floats


def adaptive_profile(study: Study, truth: Study, progress: Progress, opening: OpeningCounts | None = None) -> Profile:
    """Simulate and profile a study that has one estimator and one stopping rule. `opening` is as for a `Schedule`.

    The study's own cuts and scale place and score the simulees. Those of `truth` give their true levels and true
    scores.
    """
    schedule = Schedule(study, progress, opening)
    judged = replace(study, cuts=truth.cuts, scale=truth.scale)
    tally = Tally(judged, schedule.tables.items, schedule.simulees, schedule.tables.longest)
    scales = Scales(study, schedule.simulees)

    def summarise(batch: Batch) -> tuple[Floats, ...]:
        (theta,) = batch.tests.theta
        return tally.sums(batch.positions, batch.tests, study.level_of(theta), scales(theta)[scales.reported])

    return tally.profile(schedule.run(summarise))


def form_profile(study: Study, truth: Study, raw_cuts: Floats | None, progress: Progress) -> Profile:
    """Simulate and profile a fixed form, which is the study's items. `truth` is as for `adaptive_profile`.

    The study's estimator scores the form. With `raw_cuts`, simulees are placed by their raw score instead, which is
    converted to theta through the test characteristic curve.
    """
    form, scale, simulees = study.items, study.scale, Simulees(study, study.items, progress)
    tally, scales = Tally(truth, form, simulees, len(form)), Scales(study, simulees)
    every_raw = np.arange(form.perfect_score + 1.0)
    theta_of = (form.theta_at(every_raw) + _NUDGE * study.population.sd).clip(*study.bounds)
    score_of = scale.convert(every_raw) if scale and scale.form is form else scales(theta_of)[scales.reported]

    def batches() -> Iterator[tuple[Floats, ...]]:
        for positions in batches_of(simulees, len(form), progress):
            count, batch = len(positions), simulees.batch(positions)
            items = np.tile(np.arange(len(form), dtype=np.int32), (count, 1))
            responses = np.array([batch.respond(np.arange(count), item) for item in items.T], np.int8).T
            if raw_cuts is None:
                (estimator,) = study.settings.estimators
                theta, _ = estimate(form, responses, estimator, bounds=study.bounds, prior=study.prior)
                placed, score = study.level_of(theta), scales(theta)[scales.reported]
            else:
                raw = form.raw_scores(responses).astype(np.intp)
                theta, placed, score = theta_of[raw], np.searchsorted(raw_cuts, raw, side="right"), score_of[raw]
            yield tally.sums(
                positions, finished_tests(theta, np.full(count, len(form)), items, responses), placed, score
            )

    return tally.profile(batches())


def batches_of(simulees: Simulees, longest: int, progress: Progress) -> Iterator[Ints]:
    """Yield the simulees' positions a batch at a time, for tests of up to `longest` items, and advance `progress`."""
    for positions in np.array_split(np.arange(len(simulees)), -(-len(simulees) * longest // _FORM_CELLS)):
        yield positions
        progress.advance(len(positions) / len(simulees))


def finished_tests(theta: Floats, length: Ints, items: ArrayLike, responses: ArrayLike) -> AdministeredTests:
    """Record tests that had no stopping rule. `items` and `responses` are shaped (simulees, steps)."""
    shape = (1, len(theta))
    return AdministeredTests(
        theta[None],
        np.zeros(shape),
        length[None],
        np.zeros(shape, np.int8),
        np.asarray(items, np.int32),
        np.asarray(responses, np.int8),
    )


@dataclass
class Tally:
    """Reduces the batches of one design to sums, and their total to a `Profile`."""

    truth: Study
    items: ItemSet
    simulees: Simulees
    longest: int

    def __post_init__(self) -> None:
        self._overall, self._scales = Overall(self.truth, self.items, self.longest), Scales(self.truth, self.simulees)

    def sums(self, positions: Ints, tests: AdministeredTests, placed: Ints, reported: Floats) -> tuple[Floats, ...]:
        """Sum a batch whose simulees were `placed` in these levels and given these `reported` scores."""
        numbers, true = self.simulees.number[positions], self.simulees.theta[positions]
        band, score = band_of(self.truth, true), self._scales.true_scores(positions)[self._scales.reported]
        error = (reported - score)[None]
        who, step = np.nonzero(np.arange(tests.items.shape[1]) < tests.length[0][:, None])

        def given(group: Ints, groups: int) -> Floats:
            cells = np.bincount(group[who] * len(self.items) + tests.items[who, step], None, groups * len(self.items))
            return cells.reshape(groups, -1).astype(float)

        return (
            self._overall.sums(numbers, true, tests, placed[None]),
            conditional_sums(numbers, band, BANDS, error, error**2, true, score),
            given(numbers % FOLDS, FOLDS),
            given(band, BANDS),
        )

    def profile(self, parts: Iterable[tuple[Floats, ...]]) -> Profile:
        """Make the profile from the `sums` of every batch."""
        overall, conditional, by_fold, by_band = summed(parts)
        figures = {name: values[:, 0] for name, values in self._overall.figures(overall).items()}
        counts, tests = replicates(by_fold), replicates(overall[:, 0, 0])
        figures["max_rate"] = counts.max(axis=1) / tests
        figures["overlap"] = overlap(counts, tests)
        bias, square, theta, score = conditional_means(conditional)[:, :, 0]
        se = np.sqrt(np.maximum(square - bias**2, 0))
        curves = {"theta": theta, "score": score, "bias": bias, "se": se, "rmse": np.sqrt(square)}
        return Profile(figures, curves, self.items, by_band, conditional[:, 0, 0].sum(axis=0))
