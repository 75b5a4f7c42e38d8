"""Running the check of students' scores: finding the rule, comparing every student, and looking for causes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.analyses.checks.agreement import can_correlate, rounding_of, unrelated
from engine.analyses.kind import Result
from engine.analyses.score_check.causes import CauseSearch, extra_item_cause, se_cause
from engine.analyses.score_check.comparison import SCORES, Compared, Pairs, any_differ, score_pairs, se_pairs
from engine.analyses.score_check.kind import scored_items
from engine.analyses.score_check.levels import level_cause, level_pairs, vendor_levels
from engine.analyses.score_check.rescoring import Rescored, Rescorer
from engine.analyses.score_check.rules import base_rescorer, first_sample, ranked, sample_rows, usual_rules
from engine.analyses.score_check.settings import Cause, ScoreCheck, ScoreCheckDetails, ScoreCheckInputs
from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError
from engine.irt.vendor_scores import Figure, VendorScores
from engine.model.test import TestData
from engine.progress import Progress


class _Outcome(NamedTuple):
    """All students as one `rescorer` scores them, beside the vendor's scores. `wrong` marks those who differ in any."""

    rescorer: Rescorer
    scores: Rescored
    pairs: dict[Figure, Pairs]
    wrong: Bools

    @classmethod
    def of(cls, rescorer: Rescorer, students: Compared, progress: Progress) -> "_Outcome":
        scores = rescorer.rescored(rescorer.patterns(students.responses), progress)
        pairs = score_pairs(rescorer, scores, students)
        return cls(rescorer, scores, pairs, any_differ(pairs, len(students.line)))


def check_scores(inputs: ScoreCheckInputs, progress: Progress) -> Result[ScoreCheckDetails]:
    """Rescore the responses, and compare the outcome with the vendor's file. Raises InputError.

    The table "totals" counts students, "figures" has a row for each figure that was compared, and "cuts" one for each
    cut. "causes" repeats the details' causes. "students" has a row for each student who differs or is in only one file.
    """
    test, check = inputs.test, inputs.settings
    assert check.scores and check.responses
    vendor, responses, form = check.scores, test.responses[check.responses], scored_items(test, check)
    patterns = responses.scores_on(form)
    answered = np.pad((patterns >= 0).any(axis=1), (0, vendor.count - len(patterns)))
    scored = _has_score(vendor)
    if not (rows := np.flatnonzero(answered & scored)).size:
        raise InputError("No student has both a score and a response to an item of the form.")
    students = Compared(
        patterns,
        vendor.figures,
        {name: rounding_of(column) for name, column in vendor.figures.items()},
        vendor_levels(vendor.groups[0], test.cuts, check.levels) if vendor.groups else None,
        vendor.line,
        np.ones(vendor.count),
    )
    if len(rows) < vendor.count:  # a large file is not copied for nothing
        students = students.rows(rows)
    rules = usual_rules(base_rescorer(test, check, form, students), test, check, students)
    outcome, cause, from_line = _explained(rules, students, test, check, progress)
    rescorer, scores, score_figures, wrong = outcome
    if "raw" in score_figures and not (cause and cause.of != "scale"):
        extra = {id_: responses.scores[rows, k] for k, id_ in enumerate(responses.item_ids) if id_ not in form.ids}
        cause = extra_item_cause(score_figures["raw"], extra) or cause
    # A raw score that is wrong on its own, as when it is unweighted, does not excuse a wrong SE.
    se_rule, ses = se_pairs(rescorer, scores, students, ~any_differ(score_figures, len(rows), _deciding(students)))
    causes = [cause, se_cause(list(ses.values()), [students.units[name] for name in ses])]
    pairs = {str(name): each for name, each in (score_figures | ses).items()}
    if test.cuts.values:
        pairs["level"] = level_pairs(rescorer, scores, students, test.cuts, wrong)
        causes.append(level_cause(rescorer, scores, students, test.cuts, wrong, test.smallest_group))
    differ = np.any([each.differ for each in pairs.values()], axis=0)
    level = pairs.get("level")
    totals = {
        "compared": len(rows),
        "differing": differ.sum(),
        "without_score": (answered & ~scored).sum(),
        "without_responses": (scored & ~answered).sum(),
    }
    if level and (students.level is not None or level.compared[wrong].any()):
        totals |= {"too_high": _higher(level).sum(), "too_low": _lower(level).sum()}
    in_file = {name: each for name, each in pairs.items() if name != "level" or students.level is not None}
    tables = {
        "totals": pd.DataFrame({"stat": list(totals), "students": np.array(list(totals.values()), float)}),
        "figures": pd.DataFrame([_figure_row(name, each) for name, each in in_file.items()]),
        "cuts": _cuts_table(test.cuts.values, level),
        "causes": pd.DataFrame(
            [(each.of, each.text, float(each.all)) for each in causes if each], columns=["of", "cause", "explains_all"]
        ).astype({"of": "str", "cause": "str", "explains_all": float}),
        "students": _students_table(vendor, pairs, rows, differ, answered, scored),
    }
    details = ScoreCheckDetails(
        rule=rescorer.rule,
        chosen=len({(each.rule.scoring, each.rule.omitted) for each in rules}) > 1,
        tolerance=rescorer.tolerance,
        bounded=rescorer.rule.by_pattern and rescorer.rule.bounds != rescorer.widest,
        any_omitted=bool((students.responses < 0).any()),
        se_rule=se_rule,
        causes=tuple(filter(None, causes)),
        unrelated=not cause and _unrelated(score_figures),
        from_line=from_line,
    )
    return Result(tables, details)


def _explained(
    rules: list[Rescorer], students: Compared, test: TestData, check: ScoreCheck, progress: Progress
) -> tuple[_Outcome, Cause | None, int]:
    """Score by the rule that fits, and find the cause of any difference. Also gives where rows go out of step, or 0."""
    best = ranked(rules, first_sample(students, rules[0].form), test.cuts, check.rounding, progress)[0]
    outcome = _Outcome.of(best, students, progress)
    progress.advance(0.4)
    if not outcome.wrong.any():
        return outcome, None, 0
    # The first sample may have missed the few students who tell two rules apart.
    rows, weight = sample_rows(outcome.wrong)
    order = ranked(rules, students.rows(rows)._replace(weight=np.array(weight)), test.cuts, check.rounding, progress)
    if order[0].rule != best.rule:
        outcome = min(outcome, _Outcome.of(order[0], students, progress), key=lambda each: each.wrong.sum())
    progress.advance(0.2)
    kinds: dict[object, Rescorer] = {}
    for each in (outcome.rescorer, *order):
        kinds.setdefault((each.rule.scoring, each.rule.omitted), each)
    search = CauseSearch(list(kinds.values()), students, outcome.scores, outcome.pairs, test.smallest_group, progress)
    if not (found := search.find()):
        return outcome, None, 0
    cause, mistake = found
    if mistake.rule is not outcome.rescorer:  # the mistake made a wrong rule look best
        outcome = _Outcome.of(mistake.rule, students, progress)
    return outcome, cause, int(students.line[outcome.wrong].min()) if mistake.shifts_rows else 0


def _has_score(vendor: VendorScores) -> Bools:
    present = [~np.isnan(column) for name, column in vendor.figures.items() if name in SCORES]
    present += [np.array(levels.labels)[levels.codes] != "" for levels in vendor.groups]
    has: Bools = np.any(present, axis=0)
    return has


def _deciding(students: Compared) -> list[Figure]:
    """List the scores that an SE belongs to."""
    return [name for name in SCORES[1:] if name in students.figures] or ["raw"]


def _higher(pairs: Pairs) -> Bools:
    return pairs.differ & (pairs.vendor > pairs.computed)


def _lower(pairs: Pairs) -> Bools:
    return pairs.differ & (pairs.vendor < pairs.computed)


def _unrelated(pairs: dict[Figure, Pairs]) -> bool:
    """Whether the vendor's scores seem to be other students', going by the first figure that can show it."""
    for vendor, computed, _, _ in pairs.values():
        known = np.isfinite(vendor) & np.isfinite(computed)
        if can_correlate(vendor[known], computed[known]):
            return unrelated(vendor[known], computed[known])
    return False


def _figure_row(name: str, pairs: Pairs) -> dict[str, object]:
    by = (pairs.vendor - pairs.computed)[pairs.differ]
    by = by[np.isfinite(by)]
    counts = {"compared": pairs.compared, "differing": pairs.differ, "higher": _higher(pairs), "lower": _lower(pairs)}
    largest = by[np.abs(by).argmax()] if by.size else np.nan
    return {"figure": name, **{column: float(mask.sum()) for column, mask in counts.items()}, "largest": largest}


def _cuts_table(cuts: tuple[float, ...], level: Pairs | None) -> pd.DataFrame:
    """Count the students on the wrong side of each cut. One who is two levels out is counted at both."""
    rows = []
    if level:
        for k, cut in enumerate(cuts):
            too_high = level.differ & (level.vendor > k) & (level.computed <= k)
            too_low = level.differ & (level.vendor <= k) & (level.computed > k)
            rows.append((cut, too_high.sum(), too_low.sum()))
    return pd.DataFrame(rows, columns=["cut", "too_high", "too_low"], dtype=float)


def _students_table(
    vendor: VendorScores, pairs: dict[str, Pairs], rows: Ints, differ: Bools, answered: Bools, scored: Bools
) -> pd.DataFrame:
    """List the students who are in only one file, then those in a wrong level, and then the others who differ."""

    def lines(chosen: Ints) -> dict[str, Floats]:
        both = {"line": vendor.line[chosen], "response_line": vendor.response_line[chosen]}
        return {name: np.where(line > 0, line, np.nan) for name, line in both.items()}

    names = np.full(differ.sum(), "")
    columns = {}
    for name, each in pairs.items():
        names = np.strings.add(names, np.where(each.differ[differ], f" {name}", ""))
        for side, values in (("vendor", each.vendor[differ]), ("computed", each.computed[differ])):
            columns[f"{side}_{name}"] = np.where(np.isfinite(values), values + (name == "level"), np.nan)
    differing = pd.DataFrame({**lines(rows[differ]), "differs": np.strings.lstrip(names), **columns})
    unmatched = np.flatnonzero(answered != scored)
    lacking = pd.DataFrame({**lines(unmatched), "differs": np.where(scored[unmatched], "no_responses", "no_score")})
    misplaced = pairs["level"].differ[differ] if "level" in pairs else np.zeros(len(differing), bool)
    table = pd.concat([lacking, differing.iloc[np.lexsort((differing["line"], ~misplaced))]], ignore_index=True)
    return table.astype({"differs": "str"})
