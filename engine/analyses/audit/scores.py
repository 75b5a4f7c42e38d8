"""The scores that an audit goes by, which are the vendor's where those are given, and what is wrong with them."""

import copy
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.analyses.audit.given import Finding, GivenTests
from engine.analyses.audit.outcomes import Scored
from engine.analyses.audit.rescoring import (
    Comparison,
    Differences,
    fitted_comparison,
    metric_of,
    on_theta,
    rescored,
    rows_of,
    se_on_theta,
)
from engine.analyses.audit.settings import LEAST_SIMULEES, Audit, ScoreMetric
from engine.analyses.checks.agreement import unrelated
from engine.arrays import Bools, Floats, Ints
from engine.cat.outcomes.subscores import CategoryScores
from engine.cat.study import Study
from engine.errors import InputError
from engine.importing.layout import key
from engine.irt.students import Students, Subscores
from engine.progress import Progress

# No test comes within this many SDs of nine in ten true abilities, which would take a reliability of 0.996.
_SAME_AS_SCORES = 0.1
# A simulee's squared error, in SEs, averages 1. A score on a parallel test gives 2, and an unrelated one 5 or more.
_MOST_SQUARED_ERROR = 1.5
_LARGEST_ERROR = 4.0  # in SEs, so that a few wild estimates do not decide
_TRIED_TESTS = 1000


class AuditedScores(NamedTuple):
    """The scores of all tests, as the `study` makes them. `tests` are those that the tables on precision describe.

    `without_records` counts the vendor's scores of students who have no records, and is None without scores. The tests
    are `simulated` if their true abilities show that they are no real students'. The other fields are as in
    `AuditDetails`.
    """

    study: Study
    scored: Scored
    tests: Ints
    subscores: CategoryScores | None
    findings: dict[str, Finding]
    tables: dict[str, pd.DataFrame]
    metric: ScoreMetric | None = None
    unmatched: tuple[str, ...] = ()
    without_records: int | None = None
    simulated: bool = False


def audited_scores(
    study: Study, audit: Audit, answered: GivenTests, tolerance: float, progress: Progress
) -> AuditedScores:
    """Score the tests, and compare the result with any scores of the vendor's. Raises InputError."""
    vendor, every = audit.scores, np.arange(answered.tests)
    comparison = fitted_comparison(study, audit, vendor, answered, tolerance, progress) if vendor else None
    study = comparison.study if comparison else study
    own = rescored(study, answered, every, progress.part(0.5 if study.categories else 1))
    subscores = rescored(study, answered, every, progress.part(0.5), by_category=True) if study.categories else None
    true, theta, se = np.full((3, answered.tests), np.nan)
    theta[own.test], se[own.test] = own.theta, own.se
    findings = {}
    if audit.true:
        true = _true_theta(study, audit.true, audit.true_metric, own)
        findings["no_true_ability"] = Finding(np.isnan(true))
    found = AuditedScores(study, Scored(true, theta, se), own.test, subscores, findings, {})
    if comparison and vendor:
        found = _with_vendor(found, comparison, vendor, own)
    usable = ~np.isnan(found.scored.theta) & (answered.length > 0) & ~(np.isnan(true) & bool(audit.true))
    if not usable.any():
        raise InputError("No student has responses, a score and a true ability.")
    tests = np.flatnonzero(usable)
    simulated = bool(audit.true) and _are_simulated(study, answered, true, [found.scored.theta, theta], tests, progress)
    return found._replace(tests=tests, simulated=simulated)


def _are_simulated(
    study: Study, answered: GivenTests, true: Floats, estimates: list[Floats], tests: Ints, progress: Progress
) -> bool:
    """Whether the `true` thetas of enough `tests` are as far from the `estimates` as measurement error would put them.

    Real students' final scores, or some other column, are easily given as true abilities, and must not switch their
    protection off. The WLE judges whether the abilities gave the responses, as it has least bias.
    """
    if len(tests) < max(LEAST_SIMULEES, study.smallest_group):
        return False
    if any(np.quantile(np.abs(each - true)[tests], 0.9) <= _SAME_AS_SCORES * study.population.sd for each in estimates):
        return False
    by_wle = replace(study, settings=study.settings.model_copy(update={"estimators": ("WLE",)}))
    found = rescored(by_wle, answered, tests[:: max(len(tests) // _TRIED_TESTS, 1)], progress.part(0))
    error = np.abs(found.theta - true[found.test]) / found.se
    return bool(np.mean(error.clip(max=_LARGEST_ERROR) ** 2) < _MOST_SQUARED_ERROR)


def _true_theta(study: Study, true: Students, metric: ScoreMetric | None, own: CategoryScores) -> Floats:
    """Give the true abilities on theta. Raises InputError if they cannot be those of these students."""
    known = ~np.isnan(true.score[own.test])
    if not known.any():
        raise InputError("No student has both a true ability and a response to an item that is in use.")
    tests, estimates = own.test[known], own.theta[known]
    metric = metric or metric_of(study, true.score[tests], estimates, "The true abilities", "true_metric")
    theta = on_theta(study, metric, true.score)
    # Abilities that vary by more than the tests' error must show in the responses.
    if theta[tests].std() > np.median(own.se) and unrelated(theta[tests], estimates):
        raise InputError(
            "The true abilities have next to no relation to the responses, so they are not in the students' order. "
            'Sort them like the scores, or add a column "SID".'
        )
    return theta


def _with_vendor(found: AuditedScores, comparison: Comparison, vendor: Students, own: CategoryScores) -> AuditedScores:
    """Compare the vendor's scores with Cutline's, and put them in the place of those."""
    study, count = comparison.study, len(vendor.score)

    def marked(tests: Ints, chosen: Bools) -> Finding:
        return Finding(np.bincount(tests[chosen], minlength=count) > 0)

    overall = comparison.of(own, vendor.score, vendor.se)
    theta, se = _vendor_on_theta(comparison, vendor.score, vendor.se, found.scored.se)
    findings = {
        **found.findings,
        "no_score": marked(own.test, np.isnan(theta[own.test])),
        "score_differs": marked(own.test, overall.scores),
        "score_not_compared": marked(own.test, ~overall.compared & ~np.isnan(theta[own.test])),
    }
    if vendor.se is not None:
        findings["se_differs"] = marked(own.test, overall.ses)
    if study.cuts.size:
        right = own.theta
        if comparison.metric == "scale" and (scale := study.scale):
            right = on_theta(study, "scale", scale.convert(scale.form.true_score(right) if scale.form else right))
        moved = study.level_of(theta[own.test]) - study.level_of(right)
        findings["level_too_high"] = marked(own.test, overall.scores & (moved > 0))
        findings["level_too_low"] = marked(own.test, overall.scores & (moved < 0))
    rows, unmatched, wrong = [_row("Overall", "", overall, vendor.se)], [], np.zeros(count, bool)
    subscores = found.subscores and copy.deepcopy(found.subscores)
    for column in vendor.subscores:
        category = _category_of(column, comparison, found.subscores) if found.subscores else None
        if category is None or found.subscores is None or subscores is None:
            unmatched.append(column.name)
            continue
        among = np.flatnonzero(subscores.category == category)
        part = rows_of(found.subscores, among)
        differences = comparison.of(part, column.score, column.se, overall=False)
        wrong[part.test[differences.scores | differences.ses]] = True
        rows.append(_row(column.name, study.categories[category], differences, column.se))
        their_se = None if column.se is None else column.se[part.test]
        theirs = _vendor_on_theta(comparison, column.score[part.test], their_se, part.se)
        given = ~np.isnan(theirs[0])
        subscores.theta[among[given]], subscores.se[among[given]] = (each[given] for each in theirs)
    if len(rows) > 1:
        findings["category_differs"] = Finding(wrong)
    return found._replace(
        scored=Scored(found.scored.true, theta, se),
        subscores=subscores,
        findings=findings,
        tables={"scores": pd.DataFrame(rows)},
        metric=comparison.metric,
        unmatched=tuple(unmatched),
        without_records=vendor.missing,
    )


def _vendor_on_theta(comparison: Comparison, score: Floats, se: Floats | None, own_se: Floats) -> tuple[Floats, Floats]:
    """Give the vendor's scores and SEs on theta. Where it has no SE above 0, Cutline's stands in."""
    study, metric = comparison.study, comparison.metric
    theirs = own_se if se is None else se_on_theta(study, metric, score, se)
    return on_theta(study, metric, score), np.where(theirs > 0, theirs, own_se)


def _category_of(column: Subscores, comparison: Comparison, own: CategoryScores) -> int | None:
    """Find the category of a column: the one with its name or number, or else the one whose scores it mostly has."""
    names = comparison.study.categories

    def number(name: str) -> list[str]:
        return re.findall(r"\d+", name)

    def agrees(category: int) -> bool:
        found = comparison.of(rows_of(own, own.category == category), column.score, None, overall=False)
        return bool(found.compared.sum() > 2 * found.scores.sum())

    named = [k for k, name in enumerate(names) if key(name) == key(column.name)]
    named = named or [k for k, name in enumerate(names) if number(name) == number(column.name) != []]
    return named[0] if len(named) == 1 else next(filter(agrees, range(len(names))), None)


def _row(score: str, category: str, found: Differences, se: Floats | None) -> dict[str, object]:
    by = found.by[found.scores]
    return {
        "score": score,
        "category": category,
        "compared": float(found.compared.sum()),
        "scores_differ": float(len(by)),
        "ses_differ": np.nan if se is None else float(found.ses.sum()),
        "mean_difference": by.mean() if by.size else np.nan,
        "largest_difference": by[np.abs(by).argmax()] if by.size else np.nan,
    }
