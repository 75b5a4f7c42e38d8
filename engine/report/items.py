"""Tables and figures that describe a test's items."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.blocks.content import LINE_STYLES, Column, Figure, Panel, Series, Table, Value
from engine.blocks.phrases import SCALE_NAMES
from engine.errors import counted
from engine.irt.items import ItemSet

_POINTS = 121
_THETA = SCALE_NAMES["theta"]
MOST_CURVES = len(LINE_STYLES)


def theta_axis(items: ItemSet) -> Floats:
    """Choose evenly spaced values of θ, in the bank's metric, that cover the range in which the items' curves rise."""
    low, high = np.nanquantile(items.steps, [0.02, 0.98])
    margin = 3.5 / np.median(items.slope)
    return np.linspace(low - margin, high + margin, _POINTS)


def item_curves(items: ItemSet) -> Figure:
    """Plot the characteristic and information curves of a few items. A single item shows the chance of each score."""
    theta = theta_axis(items)
    if len(items) == 1:
        curves = items.probability(theta)[0]
        series = [Series(f"Score {k}", theta, curve, k % MOST_CURVES) for k, curve in enumerate(curves)]
        first = Panel(f"Item {items.ids[0]}", _THETA, "Probability", series, y_range=(0, 1))
        information = [Series("Information", theta, items.information(theta)[0], MOST_CURVES - 1)]
    else:
        series, information = (
            [Series(id_, theta, curve, k) for k, (id_, curve) in enumerate(zip(items.ids, curves, strict=True))]
            for curves in (items.expected_score(theta), items.information(theta))
        )
        first = Panel("Characteristic curves", _THETA, "Expected score", series, baseline=0)
    second = Panel("Item information", _THETA, "Information", information, baseline=0)
    return Figure("Item curves", [[first, second]], "Response curves and information of the items against ability.")


def form_curves(forms: Sequence[tuple[str, ItemSet]]) -> Figure:
    """Plot the test characteristic and information curves of one or more named sets of items."""
    theta = theta_axis(forms[0][1])
    scores = [Series(name, theta, form.true_score(theta), k % MOST_CURVES) for k, (name, form) in enumerate(forms)]
    information = [
        Series(name, theta, form.test_information(theta), k % MOST_CURVES) for k, (name, form) in enumerate(forms)
    ]
    panels = [
        Panel("Test characteristic curve", _THETA, "Expected score", scores, baseline=0),
        Panel("Test information", _THETA, "Information", information, baseline=0),
    ]
    return Figure("Test characteristic and information curves", [panels], "Expected score and information by ability.")


def bank_summary(items: ItemSet) -> Table:
    """Tabulate, for each model, the number of items and points and the means and SDs of the parameters."""
    models = np.array([item.model for item in items.items])
    rows: list[list[Value]] = []
    for model, count in sorted(Counter(models.tolist()).items()):
        own = models == model
        row: list[Value] = [model, count, int(items.weight[own] @ items.max_score[own])]
        for values in (items.slope[own], items.location[own]):
            row += [values.mean(), values.std()]
        rows.append([*row, items.guessing[own].mean() if model == "3PL" else None])
    columns = [
        Column("Model", "text"),
        Column("Items", "count"),
        Column("Points", "count"),
        *(Column(name, group=group) for group in ("Slope (D × a)", "Location") for name in ("Mean", "SD")),
        Column("Mean c"),
    ]
    note = f"{counted(len(items), 'item')} in use. An item's location is its difficulty, or the mean of its steps."
    if items.weighted:
        note += " Points include the items' weights."
    shown = len(columns) if "3PL" in models else -1  # only that model has a lower asymptote
    return Table("Items by model", columns[:shown], [row[:shown] for row in rows], note)


def weight_summary(items: ItemSet) -> Table:
    """Tabulate the number of items and of raw score points at each weight."""
    rows: list[list[Value]] = []
    for weight in np.unique(items.weight).tolist():
        own = items.weight == weight
        points = int(items.max_score[own].sum())
        rows.append([weight, int(own.sum()), points, weight * points, weight * points / items.perfect_score])
    columns = [
        Column("Weight", "count"),
        Column("Items", "count"),
        *(Column(name, "count", group="Points") for name in ("Unweighted", "Weighted")),
        Column("Share of points", "proportion"),
    ]
    note = "A weight multiplies an item's score in the raw score. Pattern scores ignore it."
    return Table("Items by weight", columns, rows, note)
