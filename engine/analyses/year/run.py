"""Running a comparison with last year: this year's figures, and which of them mean what last year's did."""

import math

from engine.analyses.classification.run import classify
from engine.analyses.kind import Result, RunContext
from engine.analyses.link.run import run_link
from engine.analyses.link.settings import LinkDetails
from engine.analyses.year.changes import are_same_students, changes_table
from engine.analyses.year.figures import figures_of
from engine.analyses.year.settings import LinkingError, Pair, PairInputs, Subject, YearDetails, YearFigures, YearInputs
from engine.blocks.phrases import SCORES_IN
from engine.classification.groups import ALL
from engine.classification.settings import Cuts
from engine.errors import InputError, cause_of, listed, located
from engine.model.people import people_in
from engine.progress import Progress

_SAME_METRIC = 0.1  # in SDs of ability; a link that moves it by less only confirms the items' metric
_SAME_STUDENTS = "The two years are too alike to be of different students, so last year's figures are not published."


def compare_years(inputs: YearInputs, job: RunContext) -> Result[YearDetails]:
    """Compare each test with its counterpart. Raises InputError. `changes_table` describes the table "changes"."""
    for people in people_in(inputs):
        people.require_rows()
    pairs = []
    for each in inputs.pairs:
        pairs.append(_compared(each, job.progress))
        job.progress.advance(1 / len(inputs.pairs))
    return Result({"changes": changes_table(pairs)}, YearDetails(pairs=tuple(pairs)))


def _compared(inputs: PairInputs, progress: Progress) -> Pair:
    before, after = inputs.before, YearFigures(problem=inputs.problem)
    if own := inputs.classification:
        try:
            after = figures_of(own, classify(own.test, own.settings), inputs.cuts)
        except InputError as error:
            after = YearFigures(problem=str(error))
        if (size := before.groups.get(ALL, {}).get("n")) and size.middle < own.test.smallest_group:
            before = YearFigures(name=before.name, problem="It had fewer students than this year's smallest group.")
    pair = Pair(test=inputs.test, before=before, after=after, cut=inputs.cut)
    if before.problem or after.problem:
        year = "This year" if after.problem else "Last year"
        return pair.edited(notes=[f"{year} has no figures. {cause_of(after.problem or before.problem)}"])
    link, unlinked = None, False
    if inputs.link:
        with located("A test's link"):
            linked = run_link(inputs.link, progress)
        link = _linking_error(linked)
        unlinked = inputs.link.new.test == inputs.test and _moves_abilities(linked.details)
    compared, notes = _comparable(before, after, inputs.same_standards, unlinked)
    if inputs.link and not link:
        notes.append("Its link has too few anchors to give a linking error.")
    if same_students := are_same_students(pair):
        notes.append(_SAME_STUDENTS)
    return pair.edited(compared=compared, notes=notes, link=link, same_students=same_students)


def _comparable(
    before: YearFigures, after: YearFigures, same_standards: bool, unlinked: bool
) -> tuple[list[Subject], list[str]]:
    """List the subjects that mean the same in both years, and sentences on what has changed or has stayed.

    The items of an `unlinked` test are still on the metric of their own calibration.
    """
    notes = []
    old, new = before.cuts, after.cuts
    same_items = bool(after.items) and before.items == after.items
    rescaled = [key for key in after.scale if before.scale.get(key, after.scale[key]) != after.scale[key]]
    # A raw score means something else on other items.
    changed = {"raw": not same_items, "scale": bool(rescaled) or (unlinked and not after.table), "theta": unlinked}
    if unlinked and not after.table:
        notes.append("Its link shows that its items are not on last year's metric.")
    if rescaled:
        constants = (f"{key} from {before.scale[key]:g} to {after.scale[key]:g}" for key in rescaled)
        notes.append(f"The scale has changed: {', '.join(constants)}.")
    moved = (old.metric, old.values) != (new.metric, new.values)
    if moved:
        notes.append(f"The cuts have changed from {_cuts_text(old)} to {_cuts_text(new)}.")
    if changed["raw"] and "raw" in (new.metric, after.metric):
        notes.append("Raw scores are not known to be on last year's items.")
    if old.level_names != new.level_names:
        notes.append(f"Last year's levels were {listed(old.level_names, len(old.level_names))}.")
    same_cuts = len(old.values) == len(new.values) and (same_standards or not (moved or changed[new.metric]))
    if before.method != after.method:
        notes.append(f"The method has changed from {before.method} to {after.method}.")
    students = before.metric is not None and after.metric is not None
    if not students:
        notes.append(f"{'Last' if after.metric else 'This'} year has no student file.")
    elif before.metric and after.metric and before.metric != after.metric:
        notes.append(f"Scores were {SCORES_IN[before.metric]} last year, and are now {SCORES_IN[after.metric]}.")
    same_scores = after.metric is not None and before.metric == after.metric
    if after.metric and changed[after.metric]:
        same_scores &= same_standards and after.metric != "raw"
    same_model = before.method == after.method and (before.metric is None) == (after.metric is None)
    subjects: list[tuple[Subject, bool, str]] = [
        ("levels", students and same_cuts, "percents in levels"),
        ("mean", same_scores, "means"),
        ("precision", same_model and same_cuts, "reliability and accuracy"),
    ]
    if left_out := [words for _, same, words in subjects if not same]:
        notes.append(f"Not compared: {'; '.join(left_out)}.")
    elif same_standards and (moved or changed[new.metric] or rescaled):
        notes.append("They are taken to mark the same standards.")
    if same_items:
        table = bool(after.table) and before.table == after.table
        notes.append(f"The items {'and the conversion table ' if table else ''}are last year's.")
    elif after.table and before.table == after.table:
        notes.append("The conversion table is last year's, although the items are not.")
    return [subject for subject, same, _ in subjects if same], notes


def _cuts_text(cuts: Cuts) -> str:
    return f"{', '.join(f'{value:g}' for value in cuts.values)} ({SCORES_IN[cuts.metric]})"


def _moves_abilities(link: LinkDetails) -> bool:
    mean, sd = link.ability
    return max(abs(link.slope - 1), abs((link.slope - 1) * mean + link.intercept) / sd) > _SAME_METRIC


def _linking_error(result: Result[LinkDetails]) -> LinkingError | None:
    """Turn the jackknife errors of a link's constants into those of the mean and the SD of ability."""
    link, constants = result.details, result.tables["constants"].set_index("method")
    slope_error, intercept_error = (
        float(constants[name][link.settings.method]) for name in ("slope_error", "intercept_error")
    )
    if not math.isfinite(slope_error + intercept_error):
        return None
    (mean, sd), stretch = link.ability, slope_error / link.slope
    shift = math.hypot(intercept_error, stretch * (mean - link.intercept)) / sd
    return LinkingError(shift=shift, stretch=stretch, anchors=int(result.tables["anchors"]["in_link"].sum()))
