"""The rules by which a test may be scored, and the search for the one that fits the vendor's scores."""

from collections.abc import Iterable, Iterator
from itertools import product
from statistics import fmean
from typing import NamedTuple, get_args

import numpy as np

from engine.analyses.checks.agreement import rounding_of
from engine.analyses.checks.settings import Omitted
from engine.analyses.score_check.comparison import Compared, any_differ, score_pairs, se_pairs
from engine.analyses.score_check.levels import level_pairs
from engine.analyses.score_check.rescoring import Rescorer
from engine.analyses.score_check.settings import ScoreCheck, Scoring, ScoringRule
from engine.analyses.table_check.recompute import Line, RawScores, rows_of, under_each_rule
from engine.analyses.table_check.settings import Rounding, TableCheck
from engine.arrays import Bools, Ints
from engine.classification.settings import Cuts
from engine.irt.estimation import ESTIMATORS
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation
from engine.irt.scales import LinearScale, TableScale
from engine.model.parts import is_pool
from engine.model.test import TestData
from engine.progress import Progress

_TOLERANCE = 0.001  # in SDs. Programs commonly stop iterating at a change of this size
_WIDEST, _USUAL_BOUNDS, _NEAREST_BOUND = 10.0, (4, 5, 6), 2.5  # in SDs from the mean
_SAMPLED, _SAMPLED_AT_EACH_END = 200, 20
# Once this share of students differ, their number says less about a rule than the size of the differences.
_MOSTLY = 0.9
_MOST_LEFT_BY_ROUNDING = 0.05  # among more errors than this, an unusual rounding can only fit by chance


def base_rescorer(test: TestData, check: ScoreCheck, form: ItemSet, students: Compared) -> Rescorer:
    """Make the rescorer with the test's scale and the most usual rule, from which all others are derived."""
    mean, sd = prior = _priors(test, check, form)[0]
    widest, scale = (mean - _WIDEST * sd, mean + _WIDEST * sd), test.scale
    rule = ScoringRule(scoring="table" if isinstance(scale, TableScale) else "MLE", prior=prior, bounds=widest)
    known = (form, rule, check.tolerance or _TOLERANCE * sd, widest, int((students.responses >= 0).sum(axis=1).max()))
    if scale is None:
        return Rescorer(*known)
    limits = (-np.inf if scale.lowest is None else scale.lowest, np.inf if scale.highest is None else scale.highest)
    if isinstance(scale, LinearScale):
        return Rescorer(*known, Line(scale.slope, scale.intercept), limits)
    rows = scale.tables[check.form]
    table = np.interp(np.arange(form.perfect_score + 1.0), *np.array(rows).T).clip(*limits)
    limits = (float(table[0]), float(table[-1]))
    as_check = TableCheck(name="Table", table=rows, lowest=scale.lowest, highest=scale.highest, prior=prior)
    raw, published = rows_of(as_check, form)
    if not (fits := under_each_rule(as_check, RawScores(form, raw, prior), published)):
        return Rescorer(*known, None, limits, table)
    best = min(fits, key=lambda fit: min(fit.differing, len(raw) / 2))
    return Rescorer(*known, best.line, limits, table, best.rules.scoring)


def usual_rules(base: Rescorer, test: TestData, check: ScoreCheck, students: Compared) -> list[Rescorer]:
    """List a rescorer for each rule that the check allows, the most usual first. Rounding is left to `ranked`."""
    scorings: list[Scoring] = [*ESTIMATORS] if is_pool(test, check.form) else [*ESTIMATORS, "characteristic"]
    scorings = [check.scoring] if check.scoring else ["table"] if base.fitted else scorings
    omitted: list[Omitted] = ["not_given"] if is_pool(test, check.form) else ["wrong", "not_given"]
    omitted = [check.omitted] if check.omitted else omitted if (students.responses < 0).any() else omitted[:1]
    priors, bounds = _priors(test, check, base.form), [check.bounds] if check.bounds else _bounds(base, students)
    rules = []
    for scoring in scorings:
        if scoring == "table":
            rules.append(base)
        elif scoring == "characteristic":
            rules += [base.by(scoring=scoring, extremes=each) for each in ("limits", "0.3", "0.5", "0.25")]
        else:
            choices = product(omitted, priors if scoring in ("EAP", "MAP") else priors[:1], bounds)
            rules += [base.by(scoring=scoring, omitted=o, prior=p, bounds=b) for o, p, b in choices]
    return rules


def _priors(test: TestData, check: ScoreCheck, form: ItemSet) -> list[tuple[float, float]]:
    """List the check's prior, or else the standard normal if the items are in its metric, and the test's population."""
    if check.prior:
        return [check.prior]
    middle, unit, population = float(np.median(form.location)), 1 / float(np.median(form.slope)), test.population
    priors = [(0.0, 1.0)] if abs(middle) < 4 and 0.2 < unit < 4 else []
    if isinstance(population, NormalPopulation) and population.metric == "theta":
        priors.append((population.mean, population.sd))
    return list(dict.fromkeys(priors)) or [(round(middle, 1), float(f"{1.7 * unit:.2g}"))]


def _bounds(base: Rescorer, students: Compared) -> list[tuple[float, float]]:
    """List next to no bounds, the ends of the scale, the usual ones, and the file's own ends if they are round."""
    (mean, sd), widest = base.rule.prior, base.widest
    found = [widest, base.span, *((mean - sds * sd, mean + sds * sd) for sds in _USUAL_BOUNDS)]
    if (theta := students.figures.get("theta")) is not None:
        ends = np.array([np.nanmin(theta), np.nanmax(theta)])
        usable = [rounding_of(np.array([2 * end])) == 1 and abs(end - mean) >= _NEAREST_BOUND * sd for end in ends]
        found.append(tuple(np.where(usable, ends, widest).clip(*widest)))
    return list(dict.fromkeys((float(low), float(high)) for low, high in found if low < mean < high))


class Misfit(NamedTuple):
    """How badly a rule fits, in the order of importance: in `scores` and their `distance`, `levels` and `ses`."""

    scores: float
    distance: float
    levels: float
    ses: float


def ranked(
    rules: Iterable[Rescorer], sample: Compared, cuts: Cuts, rounding: Rounding | None, progress: Progress
) -> list[Rescorer]:
    """Sort the rules by their fit, each under its best rounding. The search ends at one that fits every student."""
    found: list[tuple[Misfit, Rescorer]] = []
    for rule in rules:
        progress.check()
        found.append(min(_misfits(rule, sample, cuts, rounding), key=lambda each: each[0]))
        if not any(found[-1][0]):
            break
    return [rule for _, rule in sorted(found, key=lambda each: each[0])]


def _misfits(
    rule: Rescorer, sample: Compared, cuts: Cuts, stated: Rounding | None
) -> Iterator[tuple[Misfit, Rescorer]]:
    scores, weight = rule.rescored(rule.patterns(sample.responses)), sample.weight / sample.weight.sum()
    roundings = get_args(Rounding) if "scale" in sample.figures and rule.rule.scoring != "table" else ["nearest"]
    for rounding in [stated] if stated else roundings:
        rescorer = rule if rounding == rule.rule.rounding else rule.by(rounding=rounding)
        pairs = score_pairs(rescorer, scores, sample)
        wrong = any_differ(pairs, len(weight), ("theta", "scale"))
        shares = [float(weight @ each.differ) for name, each in pairs.items() if name != "raw"]
        share, distance = fmean(shares or [0]), 0.0
        if share >= _MOSTLY:
            finest = pairs.get("theta") or pairs["scale"]
            share, distance = _MOSTLY, float(np.median(np.nan_to_num(np.abs(finest.vendor - finest.computed))))
        if rounding != "nearest" and share > _MOST_LEFT_BY_ROUNDING and not stated:
            continue
        levels = 0.0 if sample.level is None else weight @ level_pairs(rescorer, scores, sample, cuts, wrong).differ
        ses = sum(weight @ each.differ for each in se_pairs(rescorer, scores, sample, ~wrong)[1].values())
        yield Misfit(round(share, 12), distance, round(float(levels), 12), round(float(ses), 12)), rescorer


def first_sample(students: Compared, form: ItemSet) -> Compared:
    """Draw students from all along the raw scores, with more at the ends and among those who omitted items."""
    order = form.raw_scores(students.responses).argsort(kind="stable")
    omitting = order[students.responses.min(axis=1)[order] < 0]
    ends = (order[:_SAMPLED_AT_EACH_END], order[-_SAMPLED_AT_EACH_END:])
    return students.rows(np.unique(np.concatenate([spread(order), *ends, spread(omitting, _SAMPLED_AT_EACH_END)])))


def sample_rows(differ: Bools) -> tuple[Ints, list[float]]:
    """Choose as many students who `differ` as others, and give the number of students that each stands for."""
    strata = [np.flatnonzero(differ), np.flatnonzero(~differ)]
    chosen = [spread(stratum) for stratum in strata]
    weights = [len(stratum) / len(some) for stratum, some in zip(strata, chosen, strict=True) for _ in some]
    return np.concatenate(chosen), weights


def spread(rows: Ints, most: int = _SAMPLED) -> Ints:
    """Take up to `most` of the rows, evenly."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)]
