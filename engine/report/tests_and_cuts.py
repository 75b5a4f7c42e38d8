"""The tables that open a report of several tests: what each test is made of, and its cut scores."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from engine.analyses.classification.settings import Classification
from engine.analyses.classification.view.scores import scored_forms
from engine.blocks.content import Column, Table, Value
from engine.blocks.phrases import SCALE_NAMES, SCORES_IN, cut_names, form_title
from engine.blocks.stacking import stacked
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.irt.scales import TableScale
from engine.model.parts import items_of
from engine.model.students import cuts_of
from engine.model.test import Test


class Described(NamedTuple):
    """A test, or one `form` of it, under the `name` of its row. It is `scored` if a student takes all of `items`."""

    name: str
    test: Test
    form: str | None
    items: ItemSet | None
    scored: bool


def described(test: Test, analyses: Sequence[Classification]) -> list[Described]:
    """List each form that the analyses' students are scored on or, if there is none, the test's item pool."""
    forms = scored_forms(test, analyses)
    rows = []
    for form in forms or [None]:
        items = None
        with suppress(InputError):  # analyses that need no items can stand without them
            items = items_of(test, form)
        name = form_title(test.name, form) if len(forms) > 1 else test.name
        rows.append(Described(name, test, form, items, bool(forms and items)))
    return rows


def tests_tables(tests: Sequence[Described]) -> list[Table]:
    """Tabulate the items, points and range of scale scores of each test that has any of them."""
    columns = [
        Column("Item models", "text"),
        Column("Items", "count"),
        Column("Points", "count"),
        *(Column(name, "exact", group=SCALE_NAMES["scale"]) for name in ("Lowest", "Highest")),
    ]
    weighted = any(each.scored and each.items and each.items.weighted for each in tests)
    note = "Points include the weights of items that count more than once." if weighted else ""
    parts = []
    for each in tests:
        row = [*_size(each), *_scale_range(each)]
        pool = " The items are a pool, of which each student takes a part." if each.items and not each.scored else ""
        if any(cell is not None for cell in row):
            parts.append((each.name, Table("Items and score scales", columns, [row], f"{note}{pool}".strip())))
    return stacked(parts)


def _size(row: Described) -> list[Value]:
    if row.items is None:
        return [None] * 3
    models = ", ".join(sorted({item.model for item in row.items.items}))
    return [models, len(row.items), row.items.perfect_score if row.scored else None]


def _scale_range(row: Described) -> list[Value]:
    scale = row.test.scale
    if scale is None:
        return [None, None]
    if not isinstance(scale, TableScale):
        return [scale.lowest, scale.highest]
    scores = [score for _, score in scale.on_form(row.form).table]
    return [
        min(scores) if scale.lowest is None else scale.lowest,
        max(scores) if scale.highest is None else scale.highest,
    ]


def cut_score_tables(tests: Sequence[Described]) -> list[Table]:
    """Tabulate the cut scores and, for forms whose cuts are in another metric, the raw scores that reach them."""
    with_cuts = [each for each in tests if each.test.cuts.values]
    mixed = len({each.test.cuts.metric for each in with_cuts}) > 1

    def table(row: Described) -> Table:
        cuts = row.test.cuts
        names = cut_names(cuts.level_names)
        columns = [Column(name, "exact", group="Cut score" if mixed else SCALE_NAMES[cuts.metric]) for name in names]
        columns += [Column(name, "count", group="Lowest raw score that reaches it") for name in names]
        note = f"Cut scores are {SCORES_IN[cuts.metric]}." if mixed else ""
        return Table("Cut scores", columns, [[*cuts.values, *_raw_cuts(row)]], note)

    return stacked((each.name, table(each)) for each in with_cuts)


def _raw_cuts(row: Described) -> list[Value]:
    """Give the lowest raw score that reaches each cut, or blanks if the cuts are raw or cannot be put on the form."""
    if row.scored and row.items and row.test.cuts.metric != "raw":
        with suppress(InputError):
            return [*cuts_of(row.test, row.form, summed=True).raw_on(row.items).tolist()]
    return [None] * len(row.test.cuts.values)
