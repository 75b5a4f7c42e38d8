"""The figures of an audit of real students: their levels, which no true ability can judge, and their privacy."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.audit.findings import CHECKS
from engine.analyses.audit.outcomes import Scored
from engine.analyses.audit.settings import STUDY_PREFIX, AuditDetails
from engine.analyses.checks.view import publishable_counts
from engine.analyses.classification.run import classify
from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.kind import Result
from engine.arrays import Ints
from engine.cat.study import Study
from engine.classification.ranges import RangeRules, range_columns
from engine.classification.settings import Cuts
from engine.irt.population import StudentPopulation
from engine.irt.students import Students
from engine.model.test import TestData

_MODELLED = ("accuracy", "consistency", "false_positive", "false_negative", "true_share")
_WITH_BOUNDS = ("conditional", "precision", "subscores")


def estimated_levels(study: Study, scored: Scored, tests: Ints) -> pd.DataFrame:
    """Make the table `levels`. `expected_share` is the actual share in a level, and the rest are the default method's.

    Every figure is a share of all students.
    """
    theta, finite = scored.theta[tests], np.flatnonzero(np.isfinite(study.cuts))
    placed = np.bincount(study.level_of(theta), minlength=len(study.cuts) + 1) / len(tests)
    table = pd.DataFrame({"stat": "expected_share", "key": [f"level{k + 1}" for k in range(len(placed))]})
    table["value"] = placed
    if len(np.unique(study.cuts[finite])) == len(study.cuts):  # or a level is one that no score can be in
        se = scored.se[tests].clip(max=study.bounds[1] - study.bounds[0])
        students = Students(theta.clip(*study.bounds), se)
        population = StudentPopulation(students=students, estimator=study.settings.estimators[0], prior=study.prior)
        cuts = Cuts(metric="theta", values=tuple(study.cuts.tolist()))
        test = TestData(cuts=cuts, population=population, smallest_group=study.smallest_group)
        indices = classify(test, DefaultMethod(name="Levels")).tables["indices"]
        if len(indices):
            table = pd.concat([indices[indices["stat"].isin(_MODELLED)][list(table)], table], ignore_index=True)
    return table.assign(value_mcse=np.nan)


def without_small_groups(tables: dict[str, pd.DataFrame], smallest: int) -> dict[str, pd.DataFrame]:
    """Empty the rows of under `smallest` students. Real students are no sample, so no Monte Carlo error stays."""
    kept = dict(tables)
    for name, table in tables.items():
        if name.startswith(STUDY_PREFIX):
            continue
        table = table.assign(**{str(column): np.nan for column in table if str(column).endswith("_mcse")})
        if "n" in table:
            small = table["n"] < smallest
            table = table.assign(**{str(column): table[column].mask(small) for column in table.select_dtypes(float)})
        kept[name] = table.assign(compared_with="") if "compared_with" in table else table
    return kept


def published_audit(result: Result[AuditDetails], smallest: int, rules: RangeRules) -> Result[AuditDetails]:
    """Give the result as it may leave the agency. One of simulees stays as it is.

    Shares by level become ranges, and counts of wrong scores are rounded. Nothing stays that leads to a student's rows.
    """
    if result.details.rounded or not result.details.real:
        return result
    tables = dict(result.tables)
    for name, (keys, counts) in {"findings": ("finding", "tests"), "summary": ("stat", "value")}.items():
        table, of_scores = tables[name], [key for key, check in CHECKS.items() if check.of_scores]
        rounded = np.where(table[keys].isin(of_scores), publishable_counts(table[counts], smallest), table[counts])
        tables[name] = table.assign(**{counts: rounded})
    tables["findings"] = tables["findings"].assign(lines="")
    tables.pop("lines", None)
    if result.details.too_few:  # beside known "true" abilities, these give the students' mean and SD
        tables["summary"] = tables["summary"].query("stat not in ('rmse', 'bias')")
    if (scores := tables.get("scores")) is not None:
        counts_of = {
            name: publishable_counts(scores[name], smallest) for name in ("compared", "scores_differ", "ses_differ")
        }
        tables["scores"] = scores.assign(
            **counts_of,
            mean_difference=scores["mean_difference"].where(counts_of["scores_differ"] > 0),
            largest_difference=np.nan,
        )
    # A share on a bound could show that one student has the lowest or the highest score.
    tables |= {name: tables[name].assign(on_bound=np.nan) for name in _WITH_BOUNDS if name in tables}
    if (precision := tables.get("precision")) is not None:
        # How many students lie near a cut would narrow the ranges of the levels.
        tables["precision"] = precision.assign(n=precision["n"].where(precision["part"] != "cut"))
        if rules.on and (levels := tables.get("levels")) is not None:
            shares = [rules.share(value, int(precision["n"].iloc[0])) for value in levels["value"]]
            tables["levels"] = levels.assign(**range_columns(shares))
    return replace(result, tables=tables, details=result.details.edited(rounded=True))
