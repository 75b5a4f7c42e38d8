"""Running the check of a conversion table: its rows, its CSEMs, its raw cuts and the students whom they touch."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.checks.agreement import rounding_of
from engine.analyses.checks.csems import raw_score_ses
from engine.analyses.kind import Result
from engine.analyses.table_check.causes import find_cause
from engine.analyses.table_check.recompute import (
    Line,
    RawScores,
    Recomputed,
    best_of,
    limits_of,
    rows_of,
    step_of,
    under_each_rule,
    with_limits,
)
from engine.analyses.table_check.settings import TableCheck, TableCheckDetails, TableCheckInputs
from engine.arrays import Floats
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.irt.population import NormalPopulation, StudentPopulation
from engine.irt.scales import round_half_up
from engine.irt.students import Students
from engine.irt.summed import score_distribution
from engine.model.parts import items_of
from engine.model.population import population_of, suits_standard_normal
from engine.model.test import TestData
from engine.progress import Progress

_Basis = Literal["counted", "expected", "share", "unknown"]
# Students are taken to have been scored by a table if this share of them have one of its scores.
_ON_TABLE = 0.95
# A CSEM agrees within its own rounding and this share of its size, which allows for a rounded theta.
_CSEM_SLACK = 0.01


def check_table(inputs: TableCheckInputs, progress: Progress) -> Result[TableCheckDetails]:
    """Recompute the table and compare it with the published one. Raises InputError.

    The table "rows" has a row for each raw score, "rules" one for each set of rules, and "cuts" one for each cut.
    "totals" has the students whose score, and whose level, the published table gets wrong.
    """
    test, claimed = inputs.test, inputs.settings
    form = items_of(test, claimed.form)
    raw, published = rows_of(claimed, form)
    scores = RawScores(form, raw, _prior(test, claimed, form))
    check = with_limits(claimed.edited(step=step_of(claimed), prior=scores.prior), scores, published)
    tables = under_each_rule(check, scores, published)
    best = best_of(tables)
    # A table that is far off fits some odd rule best by chance, and is better shown beside the usual ones.
    if best.differing > len(raw) / 2:
        best = tables[0]
    cause = find_cause(check, form, best, progress) if best.differing else None
    basis, students = _students(test, check, form, raw, [published, best.scores])
    csem_rule, csems = _csems(check, scores, best)
    rows = pd.DataFrame(
        {
            "raw": raw,
            "published": published,
            "computed": best.scores,
            "agrees": best.agrees.astype(int),
            "theta": np.where(np.isfinite(best.theta), best.theta, np.nan),
            "unrounded": np.where(np.isnan(best.scores), np.nan, best.unrounded),
            **csems,
            "students": students,
        }
    )
    details = TableCheckDetails(
        **best.line._asdict(),
        **dict(zip(("lowest", "highest"), limits_of(check), strict=True)),
        fitted=check.slope is None,
        rules=best.rules,
        step=step_of(check),
        own_ends=[end for end in ("lowest", "highest") if getattr(claimed, end) is None],
        cause=cause.text if cause else "",
        left=cause.left if cause else 0,
        csem_rule=csem_rule,
        students=basis,
    )
    rules = pd.DataFrame([{**dict(table.rules), "differing": table.differing} for table in tables])
    cuts = _scale_cuts(test, best.line)
    moved = np.searchsorted(cuts, published, "right") != np.searchsorted(cuts, best.scores, "right")
    touched = {
        "score": students[~best.agrees].sum(),
        "level": students[moved & np.isfinite(published * best.scores)].sum(),
    }
    totals = pd.DataFrame({"stat": list(touched), "students": list(touched.values())})
    return Result({"rows": rows, "rules": rules, "cuts": _raw_cuts(cuts, form, rows), "totals": totals}, details)


def _prior(test: TestData, check: TableCheck, form: ItemSet) -> tuple[float, float]:
    """Give the prior for EAP scoring. See `TableCheck`."""
    if check.prior == (0, 1) and not suits_standard_normal(test, form):
        with suppress(InputError):  # the other kind of scoring needs no prior
            population = population_of(test, form)
            return population.mean, population.sd
    return check.prior


def _csems(check: TableCheck, scores: RawScores, table: Recomputed) -> tuple[str, dict[str, Floats]]:
    """Compute each row's CSEM in scale points. If the vendor gave CSEMs, it is by whichever usual rule is closest.

    Vendors differ freely in the CSEM of a score that has no theta or is at a limit, so those are not compared.
    """
    form, (slope, intercept) = scores.form, table.line
    theta = (table.unrounded - intercept) / slope
    rules = raw_score_ses(form, theta)
    rules["information at the reported score"] = raw_score_ses(form, (table.scores - intercept) / slope)["information"]
    if table.rules.scoring == "eap":
        rules = {"posterior": scores.posterior[1], **rules}
    computed = {name: np.where(np.isfinite(se * table.scores), slope * se, np.nan) for name, se in rules.items()}
    if not check.csems:
        name = next(iter(computed))
        return name, {"csem": computed[name]}
    given = dict(check.csems)
    published = np.array([given.get(raw, np.nan) for raw in scores.raw.tolist()])
    compared = np.isfinite(published * table.scores) & np.isclose(theta, table.theta)
    if table.rules.extremes != "limits":
        compared &= np.isfinite(scores.characteristic)
    slack = rounding_of(published) / 2 + _CSEM_SLACK * published
    close = {name: np.abs(csem - published) <= slack for name, csem in computed.items()}
    name = max(close, key=lambda name: close[name][compared].sum())
    agrees = np.where(compared, close[name], np.nan)
    return name, {"csem": computed[name], "published_csem": published, "csem_agrees": agrees}


def _scale_cuts(test: TestData, line: Line) -> Floats:
    """Give the cuts as scale scores. Cuts in raw scores do not depend on the table, and are left out."""
    cuts = np.array(test.cuts.values if test.cuts.metric != "raw" else (), dtype=float)
    return round_half_up(line.slope * cuts + line.intercept) if test.cuts.metric == "theta" else cuts


def _raw_cuts(cuts: Floats, form: ItemSet, rows: pd.DataFrame) -> pd.DataFrame:
    """Give each cut's lowest raw score in both tables, and the students whom the published one puts too high or low.

    `moved` is 1 if any raw score is on the other side of the cut in the two tables.
    """
    possible = rows[rows["raw"].isin(form.possible_scores) | (rows["raw"] > form.perfect_score)]
    found = []
    for cut in cuts:
        published, computed = possible["published"] >= cut, possible["computed"] >= cut
        too_high = published & (possible["computed"] < cut)
        too_low = computed & (possible["published"] < cut)
        raw_cuts = (possible["raw"][reached].min() for reached in (published, computed))
        students = (possible["students"][wrong].sum(skipna=False) for wrong in (too_high, too_low))
        found.append((cut, *raw_cuts, *students, (too_high | too_low).any()))
    return pd.DataFrame(found, columns=["cut", "published", "computed", "too_high", "too_low", "moved"], dtype=float)


def _students(
    test: TestData, check: TableCheck, form: ItemSet, raw: Floats, tables: Sequence[Floats]
) -> tuple[_Basis, Floats]:
    """Give the students at each raw score, and say what those figures are. See `TableCheckDetails.students`.

    `tables` are the scale scores by row of each table that may have scored them, the likeliest first.
    """
    population, count = test.population, 0
    if isinstance(population, StudentPopulation):
        population.students.require_rows()
        count = population.students.count if population.are_people else 0
        if count and population.form in (None, check.form) and population.metric != "theta":
            counts = _counted(population.students, [raw] if population.metric == "raw" else tables, form, raw)
            if counts.sum() >= _ON_TABLE * count:
                return "counted", counts
    try:
        shares = _shares(form, population_of(test, form), raw)
    except InputError:  # a table can be checked before its population is known, or when it is what is wrong
        return "unknown", np.full(len(raw), np.nan)
    return ("expected", shares * count) if count else ("share", shares)


def _counted(students: Students, tables: Sequence[Floats], form: ItemSet, raw: Floats) -> Floats:
    """Count the students at each row, by the first of the `tables` that has their score.

    Rows that have one score share its students as the items would lead one to expect.
    """
    low, high = form.theta_at(np.interp([0.2, 0.8], [0, 1], [form.chance_score, form.perfect_score]))
    share = _shares(form, NormalPopulation(mean=float(low + high) / 2, sd=float(high - low) / 3), raw) + 1e-300
    counts, left = np.zeros(len(raw)), np.ones(len(students.score)) if students.freq is None else students.freq
    for scores in tables:
        distinct, row_of = np.unique(scores, return_inverse=True)
        place = np.searchsorted(distinct, students.score).clip(max=len(distinct) - 1)
        found = left * (distinct[place] == students.score)
        counts += np.bincount(place, found, len(distinct))[row_of] * (share / np.bincount(row_of, share)[row_of])
        left = left - found
    return counts


def _shares(form: ItemSet, population: NormalPopulation, raw: Floats) -> Floats:
    """Compute the share of a population at each raw score. It is 0 for a score that nobody can get."""
    theta, weight = population.quadrature(())
    by_score = dict(enumerate((score_distribution(form, theta) @ weight).tolist()))
    return np.array([by_score.get(score, 0.0) for score in raw.tolist()])
