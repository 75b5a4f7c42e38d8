"""All of a project's classification results at a glance, with a row for each test and for each cut."""

from collections.abc import Sequence
from itertools import groupby

from engine.analyses.classification.view.indices import AGREEMENT, CUT, NARROW_AGREEMENT
from engine.analyses.classification.view.result import ClassificationView
from engine.analyses.classification.view.text import name_with_method
from engine.blocks.content import Column, Table, Value


def summary_tables(views: Sequence[ClassificationView]) -> list[Table]:
    """Make the table of every analysis, and that of the cuts by each test's first. `views` are in order of test."""
    names = [Column("Test", "text"), Column("Analysis", "text")]
    counted = any(view.indices.has("n") for view in views)
    stats = {"n": Column("Students", "count")} if counted else {}
    stats |= {"reliability": Column("Reliability")} | {
        stat: AGREEMENT[stat] for stat in ("accuracy", "consistency", "kappa")
    }
    overall: list[list[Value]] = []
    at_cuts: list[list[Value]] = []
    for view in views:
        name = [view.test.name, name_with_method(view.analysis, view.result)]
        own = ["alpha" if stat == "reliability" and view.indices.has("alpha") else stat for stat in stats]
        overall.append([*name, *map(view.value, own)])
    for _, (view, *_) in groupby(views, lambda each: each.test.id):
        for k, (cut, score) in enumerate(zip(view.indices.cuts, view.test.cuts.values, strict=True), 1):
            at_cuts.append([view.test.name, cut, score, *(view.value(stat, f"cut{k}") for stat in AGREEMENT)])
    note = "Each test's first analysis is used. False positives and false negatives are shares of all students."
    alpha = (
        "For Guo's method, the reliability is coefficient alpha." if any(v.indices.has("alpha") for v in views) else ""
    )
    by_cut = [names[0], CUT, Column("Score", "exact"), *NARROW_AGREEMENT.values()]
    return [
        Table("Accuracy and consistency by test", [*names, *stats.values()], overall, alpha),
        Table("Accuracy and consistency by test and cut", by_cut, at_cuts, note),
    ]
