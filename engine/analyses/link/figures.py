"""The figures of a link's anchors: old against linked parameters, and each anchor's two curves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.blocks.content import Figure, Panel, Series
from engine.blocks.phrases import joined

FLAGS = ["d2_flag", "z_flag", "displacement_flag"]
_PANELS_A_ROW = 3


def flagged_in(anchors: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the anchors that any of the statistics of drift flags."""
    return anchors[FLAGS].any(axis=1)


def parameters_figure(anchors: pd.DataFrame, *, slopes: bool) -> Figure:
    """Plot each anchor's linked difficulty, and perhaps its slope, against its old one."""
    flagged, used = flagged_in(anchors), anchors["in_link"] == 1
    kinds = {"In the link": used & ~flagged, "Flagged": used & flagged, "Dropped": ~used}
    panels = []
    for letter, name in (("b", "difficulty"), ("a", "slope (D × a)"))[: 2 if slopes else 1]:
        old, new = anchors[f"old_{letter}"].to_numpy(), anchors[f"linked_{letter}"].to_numpy()
        ends = np.array([min(old.min(), new.min()), max(old.max(), new.max())])
        series = [
            Series(kind, old[chosen], new[chosen], style, "points")
            for style, (kind, chosen) in enumerate(kinds.items())
            if chosen.any()
        ]
        panels.append(Panel("", f"Old {name}", f"Linked {name}", [*series, Series("No change", ends, ends, 6)]))
    description = f"The {len(anchors)} anchors' linked parameters against their old ones; {flagged.sum()} are flagged."
    return Figure(
        "The anchors, old against new", [panels], description, "An item's difficulty is the mean of its steps."
    )


def curves_figure(title: str, curves: pd.DataFrame, ids: Sequence[str]) -> Figure:
    """Plot the old and the linked expected score of each of these anchors."""
    panels = []
    for id_ in ids:
        own = curves[curves["id"] == id_]
        series = [
            Series(name.title(), own["theta"].to_numpy(), own[name].to_numpy(), k)
            for k, name in enumerate(("old", "linked"))
        ]
        panels.append(Panel(id_, "θ on the old metric", "Expected score", series))
    rows = [panels[start : start + _PANELS_A_ROW] for start in range(0, len(panels), _PANELS_A_ROW)]
    return Figure(title, rows, f"The old and the linked expected score at each ability, for {joined(ids)}.")
