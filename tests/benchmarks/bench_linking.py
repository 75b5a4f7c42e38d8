"""The speed of linking, equating and checking a conversion table, beside their targets. Times are processor time.

Run from the repository's root: python -m tests.benchmarks.bench_linking

SciPy's general minimiser on the textbook curves stands beside the linking, since the R package plink needs R.
"""

from statistics import median

import numpy as np
from scipy.optimize import minimize

from engine.analyses.link.settings import Link
from engine.analyses.results import compute
from engine.analyses.table_check.settings import TableCheck
from engine.irt.anchors import Anchors, ThetaWeights
from engine.irt.equating import observed_score_equating, true_score_equating
from engine.irt.items import ItemSet
from engine.irt.linking import linked
from tests import students, vendor_tables
from tests.analyses import project_of, result_of
from tests.benchmarks.bench_classification import seconds, show

GRID = ThetaWeights.normal(0, 1)


def calibrations(seed, count):
    rng, old = np.random.default_rng(seed), students.mixed_form(seed, count)
    return old, [linked(item, rng.lognormal(-0.1, 0.05), rng.normal(-0.3, 0.1)) for item in old]


def four_linkings(old, new):
    anchors = Anchors(ItemSet(old), ItemSet(new), GRID)
    for method in ("mean_mean", "mean_sigma", "haebara", "stocking_lord"):
        anchors.constants(method, np.ones((1, len(old)), bool))


def general_minimiser(old, new):
    curve = students.true_score(old, GRID.theta)
    minimize(lambda x: GRID.weight @ (curve - students.true_score(new, (GRID.theta - x[1]) / x[0])) ** 2, [1, 0])


def equating(old, new):
    forms = ItemSet(old), ItemSet(new)
    true_score_equating(*forms)
    observed_score_equating(*forms, GRID)


def whole_link(old, new):
    tests = students.make(old), students.make(new, ()).edited(name="New")
    link = Link(name="Link", old={"test": tests[0].id}, new={"test": tests[1].id}, drop=["i1"])
    compute(project_of(*tests).with_analysis(link), link)


def milliseconds(work, count, seeds=range(11)):
    return f"{1000 * median(seconds(work, *calibrations(seed, count)) for seed in seeds):.1f} ms"


def main():
    show("Four linkings, 50 anchors", milliseconds(four_linkings, 50), "20 ms")
    show("  Stocking-Lord alone, by SciPy's minimiser", milliseconds(general_minimiser, 50))
    show("True-score and observed-score equating, 50 items", milliseconds(equating, 50), "20 ms")
    show("A whole link with its jackknife, 50 anchors", milliseconds(whole_link, 50))
    show("A whole link with its jackknife, 5,000 anchors", milliseconds(whole_link, 5000, [0]))
    items = students.mixed_form(count=60)
    for name, vendors in (("right", items), ("without one item", items[1:])):
        check = TableCheck(name="Check", table=vendor_tables.table(vendor_tables.thetas(vendors)))
        show(
            f"A conversion table of 60 items, {name}",
            f"{1000 * seconds(result_of, students.make(items), check):.0f} ms",
        )


if __name__ == "__main__":
    main()
