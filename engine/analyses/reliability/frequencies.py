"""The score frequency table. No row of real students' scores stands for fewer than the smallest group."""

import numpy as np
import pandas as pd

from engine.analyses.classification.method_irt import OnStudents
from engine.analyses.reliability.total import TotalScores
from engine.arrays import Floats
from engine.classification.lee import SummedErrors
from engine.classification.suppression import pools
from engine.irt.items import ItemSet
from engine.irt.metrics import ScoreMetric
from engine.irt.scales import Metric
from engine.model.students import observed_cuts

_INTERVALS_AN_SD = 8
_REACH = 4  # SDs, beyond which scores fall in the open rows at the ends


def frequency_table(total: TotalScores) -> pd.DataFrame | None:
    """Give the `n`, `share` and `cumulative` share of each row of scores, or None where nothing says what they are.

    A row of whole scores runs from `lowest` to `highest`. Otherwise `highest` starts the next row. Students' first and
    last rows are open, with NaN for their outer ends. With no students, the rows are a form's expected raw scores.
    """
    if total.students and total.students.population.are_people:
        return _of_students(total, total.students)
    return _expected(total, total.items) if total.items else None


def _of_students(total: TotalScores, method: OnStudents) -> pd.DataFrame:
    cohort, score_metric = method.cohort, method.theta_scores.score_metric
    cuts = observed_cuts(total.test, method.population, method.cuts, score_metric) if total.has_cuts else np.empty(0)
    whole = cohort.students.whole
    cuts = np.ceil(cuts[np.isfinite(cuts)]) if whole else cuts[np.isfinite(cuts)]
    # The edges must not follow the students' own scores, which they would then print.
    if score_metric.summed and np.isin(cohort.scores, score_metric.by_raw).all():
        possible = np.unique(score_metric.by_raw[score_metric.summed.possible_scores])
        edges = possible[1:]
    else:
        possible, edges = None, np.union1d(_round_edges(cohort.mean[0], np.sqrt(cohort.variance[0]), whole), cuts)
    place = np.searchsorted(edges, cohort.scores, side="right")
    counts = np.bincount(place, cohort.counts, len(edges) + 1)
    shares = cohort.groups.shares(place[cohort.index], len(edges) + 1).toarray()[:, 0]

    # A row that straddled a cut would be split by the published share of each level, so each level is pooled alone.
    firsts = np.unique(np.append(0, np.searchsorted(edges, cuts) + 1).clip(max=len(edges)))
    levels = zip(firsts, np.split(counts, firsts[1:]), strict=True)
    starts = np.concatenate([first + pools(own, cohort.smallest_group) for first, own in levels])
    starts = starts[pools(np.add.reduceat(counts, starts), cohort.smallest_group)]
    lowest = edges[starts[1:] - 1]
    highest = possible[starts[1:] - 1] if possible is not None else lowest - whole
    return _table(
        method.population.metric,
        np.append(np.nan, lowest),
        np.append(highest, np.nan),
        {"n": np.add.reduceat(counts, starts), "share": np.add.reduceat(shares, starts)},
    )


def _round_edges(mean: float, sd: float, whole: bool) -> Floats:
    """Space edges around the mean at 1, 2 or 5 times a power of ten, and never closer than whole scores are."""
    wanted = (sd or 1.0) / _INTERVALS_AN_SD
    widths = 10.0 ** np.floor(np.log10(wanted)) * np.array([1, 2, 5, 10])
    width = max(widths[np.abs(np.log(widths / wanted)).argmin()], float(whole))
    return (np.arange(np.floor((mean - _REACH * sd) / width), np.ceil((mean + _REACH * sd) / width)) * width).round(12)


def _expected(total: TotalScores, form: ItemSet) -> pd.DataFrame:
    abilities, raw = total.abilities(), form.possible_scores.astype(float)
    errors = SummedErrors(ScoreMetric("raw", form), (float(abilities.theta[0]), float(abilities.theta[-1])))
    reached = np.array([errors.reaching(np.array([each]), abilities.theta)[0] @ abilities.everyone for each in raw])
    return _table("raw", raw, raw, {"share": -np.diff(reached, append=0).clip(max=0)})


def _table(metric: Metric, lowest: Floats, highest: Floats, figures: dict[str, Floats]) -> pd.DataFrame:
    figures = {**figures, "cumulative": figures["share"].cumsum().clip(max=1)}
    ends = {"metric": metric, "lowest": lowest, "highest": highest}
    parts = [pd.DataFrame({**ends, "stat": stat, "value": values}) for stat, values in figures.items()]
    return pd.concat(parts, ignore_index=True)
