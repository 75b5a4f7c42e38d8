"""The speed of decisions over five tests, beside the target and a plain simulation. Times are processor time.

Run from the repository's root: python -m tests.benchmarks.bench_decisions
"""

from itertools import combinations

import numpy as np

from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.decision.settings import Decision
from engine.analyses.results import compute
from tests import students
from tests.analyses import project_of
from tests.benchmarks.bench_classification import seconds, show


def project(seed, on_students):
    """Five tests of 50 items that no earlier run has seen, with raw scores of 100,000 students or scored by pattern."""
    rng, tests = np.random.default_rng(seed), []
    for k in range(5):
        items = students.mixed_form(10 * seed + k, 50)
        test = students.make(items, (0.0,))
        if on_students:
            raw = students.respond(rng, items, rng.normal(size=100_000)).sum(axis=1)
            test = students.make(items, (36,), "raw", population=students.listed(raw, metric="raw"))
        tests.append((test.edited(name=f"Test {k}"), DefaultMethod(name="Default")))
    return project_of(*tests)


def decide(tests, **options):
    ids = [test.id for test in tests.tests]
    pairs = [{"first": first, "second": second, "value": 0.7} for first, second in combinations(ids, 2)]
    decision = Decision(name="Diploma", tests=[{"test": id_} for id_ in ids], correlations=pairs, attempts=3, **options)
    compute(tests.with_analysis(decision), decision)


def simulate():
    """As precise as the target asks, with normal errors, which are the quickest to draw."""
    rng = np.random.default_rng(1)
    true = rng.multivariate_normal(np.zeros(5), 0.7 + 0.3 * np.eye(5), 1_000_000)
    for _ in range(2):
        ((true + 0.3 * rng.normal(size=(3, *true.shape))).max(axis=0) >= 0).all(axis=1).mean()


def main():
    decide(project(0, False))
    for seed, on_students in enumerate((True, False), 1):
        whom = "raw scores of 100,000 students" if on_students else "pattern scores"
        for number, options in enumerate(
            ({"rule": "all"}, {"rule": "composite", "passing": 180 if on_students else 0})
        ):
            tests = project(2 * seed + number, on_students)
            first, again = (seconds(lambda: decide(tests, **options)) for _ in range(2))  # noqa: B023
            show(f"{options['rule']}, three attempts, {whom}: first; again", f"{first:.2f} s; {again:.2f} s", "0.2 s")
    show("A million simulated students", f"{seconds(simulate):.2f} s")


if __name__ == "__main__":
    main()
