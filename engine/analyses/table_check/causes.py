"""The usual mistakes behind a conversion table that its items do not reproduce, and the search among them."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple, cast

import numpy as np

from engine.analyses.table_check.recompute import RawScores, Recomputed, rows_of, under_each_rule
from engine.analyses.table_check.settings import TableCheck
from engine.blocks.phrases import joined
from engine.errors import listed
from engine.irt.bank import DICHOTOMOUS, MAX_WEIGHT, Item
from engine.irt.items import ItemSet
from engine.progress import Progress

# A cause must leave no more than this share of the table's rows, and of the rows that differed, unexplained.
_LEFT_OF_TABLE, _LEFT_OF_DIFFERING = 0.1, 1 / 3
_MOST_NAMED = 3


class Cause(NamedTuple):
    """What the vendor would have done to make the table, as words that follow "if", and the rows `left` unexplained."""

    text: str
    left: int


class _Mistake(NamedTuple):
    """One way to go wrong: with other `items`, thetas of so many `decimals`, or each row `shift`ed to another score."""

    text: str
    items: list[Item] | None = None
    decimals: int | None = None
    shift: int = 0
    refit: bool = False


def find_cause(check: TableCheck, form: ItemSet, closest: Recomputed, progress: Progress) -> Cause | None:
    """Find the mistake that best explains why the `closest` table differs from the published one, if any does.

    Mistakes that fit equally well are named together.
    """
    most = min(_LEFT_OF_TABLE * len(check.table), _LEFT_OF_DIFFERING * closest.differing)
    causes = []
    for mistake in _mistakes(check, form):
        progress.check()
        # Any slight change can move one row across a half. It takes more than that to point to a cause.
        if (cause := _tried(mistake, check, form)) and cause.left <= most and closest.differing - cause.left > 1:
            causes.append(cause)
    if not causes:
        return None
    left = min(cause.left for cause in causes)
    texts = [cause.text for cause in causes if cause.left == left]
    return Cause(", or if ".join(texts[:_MOST_NAMED]), left)


def _tried(mistake: _Mistake, check: TableCheck, form: ItemSet) -> Cause | None:
    """Make the table with the mistake, and count the rows that still differ."""
    form = ItemSet(mistake.items) if mistake.items else form
    raw, published = rows_of(check, form)
    scores = RawScores(form, (raw + mistake.shift).clip(max=max(raw[-1], form.perfect_score)), check.prior)
    if mistake.refit:
        check = check.model_copy(update={"slope": None, "intercept": None})
    if not (tables := under_each_rule(check, replace(scores, decimals=mistake.decimals), published)):
        return None
    best = min(tables, key=lambda table: table.differing)
    slope, intercept = best.line
    text = f"the scale's slope is about {slope:.4g} and its intercept about {intercept:.5g}"
    return Cause(text if mistake.refit else mistake.text, best.differing)


def _mistakes(check: TableCheck, form: ItemSet) -> Iterator[_Mistake]:
    if surplus := int(check.table[-1][0]) - form.perfect_score:
        yield from _other_totals(form, surplus)
        return
    yield from (_Mistake(*misread) for misread in misread_parameters(form))
    for decimals in (1, 2, 3):
        yield _Mistake(f"θ is first rounded to {0.1**decimals:.{decimals}f}", decimals=decimals)
    if check.slope is not None:
        # With a fitted scale, a shift is hardly more than another intercept.
        yield _Mistake("each scale score belongs one row further down", shift=1)
        yield _Mistake("each scale score belongs one row further up", shift=-1)
        yield _Mistake("", refit=True)


def misread_parameters(form: ItemSet) -> Iterator[tuple[str, list[Item]]]:
    """List the usual ways to misread item parameters, each as words that follow "if" and the items so read."""
    items = list(form.items)
    for D in (1.0, 1.702 if all(item.D == 1.7 for item in items) else 1.7):
        if any(item.D != D for item in items):
            yield f"D is {D:g} for every item", [item._replace(D=D) for item in items]
    if any(len(item.steps) > 1 for item in items):
        yield "the steps have the opposite sign, as with b + d for b − d", list(map(_mirrored, items))
    if form.guessing.any():
        yield "the guessing parameters are left out", [item._replace(c=item.c and 0.0) for item in items]


def _other_totals(form: ItemSet, surplus: int) -> Iterator[_Mistake]:
    """List the ways in which the form could have `surplus` more points, or fewer if that is negative."""
    items = list(form.items)
    if form.weighted and form.max_score.sum() - form.perfect_score == surplus:
        yield _Mistake("the items' weights are left out", [item._replace(weight=None) for item in items])
    for k, item in enumerate(items):
        if form.weight[k] * form.max_score[k] == -surplus and len(items) > 1:
            yield _Mistake(f"item “{item.id}” is dropped", items[:k] + items[k + 1 :])
    alike = [np.flatnonzero(form.max_score == top) for top in np.unique(form.max_score)]
    alike += [np.flatnonzero(form.max_score > 1), np.flatnonzero(form.weight > 1), *np.arange(len(items))[:, None]]
    for chosen in dict.fromkeys(tuple(each.tolist()) for each in alike if each.size):
        points = form.max_score[list(chosen)]
        weight, rest = divmod(int(form.weight[list(chosen)] @ points) + surplus, int(points.sum()))
        if not rest and 1 <= weight <= MAX_WEIGHT and (weight > 1 or len(chosen) < (form.weight > 1).sum()):
            ids = [f"“{items[k].id}”" for k in chosen]
            whom = (
                f"item {ids[0]} has"
                if len(ids) == 1
                else f"items {joined(ids) if len(ids) < 5 else listed(ids, 3)} have"
            )
            changed = [item._replace(weight=weight) if k in chosen else item for k, item in enumerate(items)]
            yield _Mistake(f"{whom} a weight of {weight}", changed)


def _mirrored(item: Item) -> Item:
    """Put each step on the other side of the item's location. A graded item's thresholds stay in order."""
    if item.model in DICHOTOMOUS:
        return item
    middle = fmean(item.locations) if item.b is None else cast(float, item.b)
    steps = [2 * middle - step for step in item.locations]
    return item._replace(b=None, step_form="absolute", steps=tuple(sorted(steps) if item.model == "GRM" else steps))
