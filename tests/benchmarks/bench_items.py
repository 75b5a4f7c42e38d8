"""The speed of an item analysis with DIF, beside its target. Times are processor time.

Run from the repository's root: python -m tests.benchmarks.bench_items

Mantel-Haenszel by a pandas crosstab for each item stands beside it, since the R packages difR and mirt need R.
"""

import numpy as np
import pandas as pd

from tests import item_faults as faults
from tests import students
from tests.analyses import result_of
from tests.benchmarks.bench_classification import seconds, show


def drawn(count, length):
    items = faults.form(count=length)
    return items, *faults.simulated(np.random.default_rng(1), items, count, range(6))


def crosstabs(scores, group):
    total = scores.sum(axis=1)
    for column in scores.T:
        pd.crosstab([total, group.codes], column)


def main():
    result_of(faults.with_responses(*drawn(100, 10)), faults.ANALYSIS)  # loads the libraries
    items, scores, group = drawn(100_000, 60)
    test = faults.with_responses(items, scores, group)
    show("Item analysis with DIF, 100,000 by 60", f"{seconds(result_of, test, faults.ANALYSIS):.2f} s", "2 s")
    show("  Only the DIF tables, by pandas", f"{seconds(crosstabs, scores, group):.2f} s")
    show("  Leaving an item out", f"{seconds(result_of, test, faults.ANALYSIS.edited(without=['key'])):.2f} s")
    longest = faults.with_responses(*drawn(5000, 200))
    show("The longest form, 5,000 by 200", f"{seconds(result_of, longest, faults.ANALYSIS):.2f} s")
    rng, pool = np.random.default_rng(2), students.mixed_form(count=5000)
    scores = students.respond(rng, pool, rng.normal(size=6000))
    scores[rng.random(scores.shape) > 0.01] = -1
    sparse = faults.with_responses(pool, scores)
    show("The largest pool, 6,000 by 5,000", f"{seconds(result_of, sparse, faults.ANALYSIS.edited(dif=())):.2f} s")


if __name__ == "__main__":
    main()
