"""The test characteristic and information curves, with a test's forms drawn over each other."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analyses.reliability.view.figures import Figures, sentences
from engine.analyses.reliability.view.scores import errors_at
from engine.blocks.content import LINE_STYLES, Figure, Panel, Series
from engine.blocks.phrases import SCALE_NAMES, cut_names
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.model.parts import items_of

_POINTS = 81
_REACH = 5.5  # logits of a typical item, to either side of the median difficulty
_MOST_PANELS = 12  # that fit a page
_CUTS = "Vertical lines are the cuts."
_TOO_MANY = f"Only {len(LINE_STYLES)} of a test's forms are drawn."


class Curves(NamedTuple):
    """A test's two panels, and the note that goes with them."""

    characteristic: Panel
    information: Panel
    note: str


def curves_of(figures: Figures) -> Curves | None:
    """Draw the form that the result describes, and then the test's other forms. There are none without a form."""
    test, details = figures.test, figures.details
    if not (details.on_form or details.form):
        return None
    names = list(dict.fromkeys([details.form, *test.forms]))
    forms: dict[str | None, ItemSet] = {}
    for name in names[: len(LINE_STYLES)]:
        with suppress(InputError):  # a form that is still being put together must not hold up the others
            forms[name] = items_of(test, name)
    if not forms:
        return None
    first, cuts = next(iter(forms.values())), errors_at(figures, "cut", "theta", "score")
    marks = [(at, name) for at, name in zip(cuts, cut_names(test.cuts.level_names), strict=False) if np.isfinite(at)]
    middle, reach = np.median(first.location), _REACH / np.median(first.slope)
    ends = [middle - reach, middle + reach, *(at + side * reach / 10 for at, _ in marks for side in (-1, 1))]
    theta = np.linspace(min(ends), max(ends), _POINTS)
    labels = [(name or "All items") if len(forms) > 1 else "Test form" for name in forms]
    lines = list(enumerate(zip(labels, forms.values(), strict=True)))
    expected = [Series(name, theta, form.true_score(theta), k) for k, (name, form) in lines]
    information = [Series(name, theta, form.test_information(theta), k) for k, (name, form) in lines]
    return Curves(
        Panel("Test characteristic curve", SCALE_NAMES["theta"], "Expected raw score", expected, marks, baseline=0),
        Panel("Test information", SCALE_NAMES["theta"], "Information", information, marks, baseline=0),
        sentences(_CUTS if marks else "", _TOO_MANY if len(names) > len(LINE_STYLES) else ""),
    )


def curves_figure(curves: Curves) -> Figure:
    """Put one test's two panels side by side."""
    description = "The expected raw score and the test information at each ability, with a line for each form."
    return Figure("Test characteristic and information curves", [curves[:2]], description, curves.note)


def curves_across(tests: Sequence[tuple[str, Curves]]) -> list[Figure]:
    """Make a figure of characteristic curves and one of information, with a panel for each of the named tests."""
    figures = []
    kinds = ("Test characteristic curves", "expected raw score"), ("Test information curves", "test information")
    for index, (title, quantity) in enumerate(kinds):
        for start in range(0, len(tests), _MOST_PANELS):
            part = tests[start : start + _MOST_PANELS]
            forms = list(dict.fromkeys(each.name for _, curves in part for each in curves.information.series))
            panels = [_small(name, curves[:2][index], forms) for name, curves in part]
            named = f"{title} – {part[0][0]} to {part[-1][0]}" if len(tests) > _MOST_PANELS else title
            note = sentences(*(text for text in (_CUTS, _TOO_MANY) if any(text in each.note for _, each in part)))
            figures.append(Figure(named, [panels], f"Each test's {quantity} at each ability, by form.", note))
    return figures


def _small(name: str, panel: Panel, forms: list[str]) -> Panel:
    """Title a panel by its test, and leave out the cuts' names, for which it has no room.

    The panels share a legend, so a line's style follows its place among all of their `forms`.
    """
    series = [replace(each, style=forms.index(each.name) % len(LINE_STYLES)) for each in panel.series]
    return replace(panel, title=name, series=series, marks=[(at, "") for at, _ in panel.marks])
