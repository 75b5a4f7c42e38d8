"""DIF between the groups of an item analysis's response file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.analyses.checks.view import publishable_counts
from engine.analyses.item_analysis.choices import code_of, grouping_of
from engine.analyses.item_analysis.sample import Sample
from engine.analyses.item_analysis.settings import ItemAnalysis
from engine.arrays import Bools
from engine.irt.people import Grouping
from engine.progress import Progress
from engine.stats.dif import MODERATE_DELTA, MODERATE_EFFECT, Strata, dif_statistics

# The ETS classes of one-point and of longer items, from negligible to large.
GRADES = {"A": 0, "AA": 0, "B": 1, "BB": 1, "C": 2, "CC": 2}
_COMPARISON_COLUMNS = ("focal", "reference", "focal_students", "reference_students", "left_out")


def dif_tables(
    sample: Sample, groupings: Sequence[Grouping], analysis: ItemAnalysis, smallest_group: int, progress: Progress
) -> dict[str, pd.DataFrame]:
    """Make the table `comparisons`, with a row for each focal group, and `dif`, with one for each group and item.

    Students whose cell is blank are in no group. A comparison is `left_out` for "privacy", for its "size", or for its
    "reference" group's. Groups are counted only to tens, so that no small one's size follows by subtraction.
    """
    least, comparisons, parts = max(analysis.smallest_dif_group, smallest_group), [], []
    sd = np.sqrt(sample.moments[1].diagonal().clip(0))
    for chosen in analysis.dif:
        grouping = grouping_of(groupings, chosen)
        codes, names = grouping.codes[sample.kept], [f"{grouping.name}={label}" for label in grouping.labels]
        sizes = np.bincount(codes, minlength=len(names)) * np.array([bool(label) for label in grouping.labels])
        counts = publishable_counts(sizes, smallest_group)
        reference = int(sizes.argmax()) if chosen.reference is None else code_of(grouping, chosen.reference)
        matched = _strata(sample, codes == reference)
        for focal in (code for code in np.flatnonzero(sizes).tolist() if code != reference):
            progress.check()
            reasons = {"privacy": sizes[focal] < smallest_group, "size": sizes[focal] < least}
            reasons["reference"] = sizes[reference] < least
            left_out = next((reason for reason, holds in reasons.items() if holds), "")
            comparisons.append((names[focal], names[reference], counts[focal], counts[reference], left_out))
            if not left_out:
                figures = dif_statistics(matched, _strata(sample, codes == focal), sample.items.max_score, sd)
                labels = {"id": sample.items.ids, "focal": names[focal], "reference": names[reference]}
                parts.append(pd.DataFrame({**labels, **figures}))
    tables = {"comparisons": pd.DataFrame(comparisons, columns=_COMPARISON_COLUMNS)} if comparisons else {}
    if parts:
        dif = pd.concat(parts, ignore_index=True)
        flag = (dif["class"].map(GRADES) > 0) & (dif["p"] < analysis.limits.chance / len(dif))
        tables["dif"] = dif.assign(flag=flag.astype(int))
    return tables


def largest_dif(dif: pd.DataFrame) -> pd.DataFrame:
    """Keep, by id, each item's comparison with the most DIF: a flagged one first, and then by class and by size."""
    ranked = dif.assign(grade=dif["class"].map(GRADES), size=signed_size(dif).abs())
    ranked = ranked.sort_values(["flag", "grade", "size"], ascending=False, kind="stable")
    return ranked.drop_duplicates("id").set_index("id")


def signed_size(dif: pd.DataFrame) -> "pd.Series[float]":
    """Put one-point and longer items' DIF on one scale, on which class B starts at 1."""
    return (dif["delta"] / MODERATE_DELTA).fillna(dif["effect_size"] / MODERATE_EFFECT)


def _strata(sample: Sample, members: Bools) -> Strata:
    return Strata.of(sample.scores[members], sample.raw[members], sample.items.perfect_score + 1)
