"""A form's score table and the conditional standard errors at its cuts, which need no analysis to have been run."""

from collections.abc import Sequence

import numpy as np

from engine.analyses.classification.forms import form_of
from engine.analyses.classification.settings import Classification, Rudner
from engine.analyses.classification.view.indices import CUT, CUT_SCORE
from engine.blocks.content import Block, Column, Figure, Panel, Series, Table, Value
from engine.blocks.phrases import SCALE_NAMES, cut_names, form_text, joined
from engine.classification.cuts import PlacedCuts
from engine.classification.score_table import ScoreTable, csems, score_table
from engine.irt.scales import TableScale
from engine.model.parts import has_table, is_pool, items_of, scale_of
from engine.model.students import cuts_of
from engine.model.test import Test

METHODS = (
    "In score tables, a raw score's θ is where the test characteristic curve meets it. The conditional standard "
    "error (CSEM) of θ is one over the square root of the test information, and that of the raw score is its SD at "
    "that θ. On a linear scale, the CSEM is the slope times that of θ. With a conversion table, it is the SD of the "
    "converted score at that θ (Kolen, Zeng and Hanson, 1996)."
)


def scored_forms(test: Test, analyses: Sequence[Classification]) -> list[str | None]:
    """List the forms that students are scored on, where None is the whole bank.

    The whole bank is left out if it is a pool, or if the students' own SEs suggest that it served as one.
    """
    if not test.bank.items:
        return []
    forms = list(test.scale.tables) if isinstance(test.scale, TableScale) else []
    for analysis in analyses:
        form, own_errors = form_of(test, analysis), isinstance(analysis, Rudner) and analysis.se == "file"
        if form is not None or not (own_errors or is_pool(test, None)):
            forms.append(form)
    return list(dict.fromkeys(forms))


def score_blocks(test: Test, form: str | None) -> list[Block]:
    """Make a form's table of raw cuts, its figure of standard errors and its score table.

    Raises InputError if the items, scale and cuts do not fit together.
    """
    items, scale = items_of(test, form), scale_of(test, form)
    cuts = cuts_of(test, form, summed=True) if test.cuts.values else None
    table = score_table(items, scale, cuts)
    at_cuts: list[Block] = [_cut_table(test, form, cuts)] if cuts else []
    return [*at_cuts, _figure(test, table), _raw_table(test, form, table)]


def _for_form(form: str | None) -> str:
    return "" if form is None else f"For {form_text(form)}. "


def _csem_columns(test: Test) -> list[Column]:
    columns = [Column("Raw", decimals=2, group="CSEM"), Column("θ", group="CSEM")]
    return [*columns, Column("Scale", decimals=2, group="CSEM")] if test.scale else columns


def _cut_table(test: Test, form: str | None, cuts: PlacedCuts) -> Table:
    items, errors = items_of(test, form), _csem_columns(test)
    at_cuts = csems(items, scale_of(test, form), cuts.theta)
    raw, names = cuts.raw_on(items), test.cuts.level_names
    shown = [(CUT_SCORE, cuts.values)]
    if test.cuts.metric != "theta":
        shown.append((Column("True cut (θ)"), cuts.theta))
    shown += [(Column("Raw cut", "count"), raw), *zip(errors, at_cuts, strict=False)]
    rows: list[list[Value]] = [
        [name, *(float(values[k]) for _, values in shown)] for k, name in enumerate(cut_names(names))
    ]
    note = f"{_for_form(form)}The raw cut is the lowest raw score that reaches the cut."
    if skipped := [names[k + 1] for k in np.flatnonzero(np.diff(raw) == 0)]:
        note += f" No raw score falls in {joined(skipped)}."
    columns = [CUT, *(column for column, _ in shown)]
    return Table("Raw cuts and conditional standard errors", columns, rows, note)


def _raw_table(test: Test, form: str | None, table: ScoreTable) -> Table:
    errors = _csem_columns(test)
    columns = [Column("Raw score", "count"), Column("θ"), *([Column("Scale score", "exact")] if test.scale else [])]
    values = [*table[: len(columns)], *(table.csem_raw, table.csem_theta, table.csem_scale)[: len(errors)]]
    rows: list[list[Value]] = np.transpose(values).tolist()
    columns += errors
    entries: frozenset[tuple[int, int]] = frozenset()
    if test.cuts.values:
        for row, level in zip(rows, table.level.astype(int).tolist(), strict=True):
            row.append(test.cuts.level_names[level])
        entries = frozenset((int(row) + 1, len(columns)) for row in np.flatnonzero(np.diff(table.level)))
        columns.append(Column("Level", "exact"))  # set to the right, where it does not touch the last number
    note = _for_form(form)
    if items_of(test, form).weighted:
        gaps = ", and a total that no student can get has no row" if (np.diff(table.raw) > 1).any() else ""
        note += f"Raw scores include the items' weights{gaps}. "
    note += "A raw score at or below chance, or a perfect one, has no θ."
    if has_table(test, form):
        note += " Scale scores are those of the conversion table."
    elif test.scale:
        note += " It gets the lowest or highest obtainable score, where the scale has one."
    return Table("Score table", columns, rows, note, entries)


def _figure(test: Test, table: ScoreTable) -> Figure:
    on_scale = test.scale is not None
    score, error = (table.scale, table.csem_scale) if on_scale else (table.theta, table.csem_theta)
    axis, known = SCALE_NAMES["scale" if on_scale else "theta"], np.isfinite(score + error)
    if on_scale and known.sum() > 2:  # the lowest and highest scores gather thetas whose SEs have no limit
        known &= (score > np.nanmin(score)) & (score < np.nanmax(score))
    firsts = [row for row in np.flatnonzero(np.diff(table.level) > 0) + 1 if np.isfinite(score[row])]
    marks = [(float(score[row]), test.cuts.level_names[int(table.level[row])]) for row in firsts]
    scored = np.isfinite(score)
    panels = [
        Panel("Conversion", SCALE_NAMES["raw"], axis, [Series("Score", table.raw[scored], score[scored])]),
        Panel("CSEM", axis, "Standard error", [Series("CSEM", score[known], error[known], 1)], marks, baseline=0),
    ]
    description = "The score that each raw score converts to, and its conditional standard error."
    note = "Vertical lines are the lowest scores in each level." if marks else ""
    return Figure("Scores and their conditional standard errors", [panels], description, note)
