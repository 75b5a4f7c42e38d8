"""The test characteristic and information curves, with a test's forms drawn over each other."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analyses.reliability.view.figures import Figures
from engine.analyses.reliability.view.scores import errors_at
from engine.blocks.content import LINE_STYLES, Figure, Panel, Series
from engine.blocks.phrases import SCALE_NAMES, sentences
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.model.parts import items_of

_POINTS = 81
_REACH = 5.5  # logits of a typical item, to either side of the median difficulty
_MOST_PANELS = 12  # that fit a page
_MOST_UNLIKE = 2.5  # the ratio of extents beyond which shared axes would squash a panel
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
    marks = [(at, name) for at, name in zip(cuts, test.cuts.level_names[1:], strict=False) if np.isfinite(at)]
    middle, reach = np.median(first.location), _REACH / np.median(first.slope)
    ends = [middle - reach, middle + reach, *(at + side * reach / 10 for at, _ in marks for side in (-1, 1))]
    theta = np.linspace(min(ends), max(ends), _POINTS)
    lines = list(enumerate((name or "All items", form) for name, form in forms.items()))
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
            panels = _side_by_side([(name, curves[:2][index]) for name, curves in part])
            named = f"{title} – {part[0][0]} to {part[-1][0]}" if len(tests) > _MOST_PANELS else title
            note = sentences(*(text for text in (_CUTS, _TOO_MANY) if any(text in each.note for _, each in part)))
            figures.append(Figure(named, [panels], f"Each test's {quantity} at each ability.", note))
    return figures


def _side_by_side(named: Sequence[tuple[str, Panel]]) -> list[Panel]:
    """Title each panel by its test, and give all one legend and, where their metrics are alike, the same axes.

    The cuts lose their names, for which there is no room.
    """
    panels = [panel for _, panel in named]
    forms = list(dict.fromkeys(each.name for panel in panels for each in panel.series))
    ends = np.array([panel.series[0].x[[0, -1]] for panel in panels])
    tops = [max(each.y.max() for each in panel.series) for panel in panels]
    alike = np.ptp(ends) < _MOST_UNLIKE * np.ptp(ends, axis=1).min() and max(tops) < _MOST_UNLIKE * min(tops)
    if alike:
        panels = [replace(each, x_range=(ends.min(), ends.max()), y_range=(0, 1.05 * max(tops))) for each in panels]

    def lines(panel: Panel) -> list[Series]:
        if all(len(each.series) == 1 for each in panels):
            return [replace(panel.series[0], name=panel.y_label)]
        return [replace(each, style=forms.index(each.name) % len(LINE_STYLES)) for each in panel.series]

    return [
        replace(panel, title=name, series=lines(panel), marks=[(at, "") for at, _ in panel.marks])
        for (name, _), panel in zip(named, panels, strict=True)
    ]
