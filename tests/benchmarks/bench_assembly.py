"""Form assembly beside HiGHS: python -m tests.benchmarks.bench_assembly [FIRST_SEED]

Each seed draws a bank. HiGHS has ten seconds, and Cutline is stopped once it has used the processor time that HiGHS
did. Misses come from the items' equations, and every form is recounted against its blueprint in plain Python.
"""

import itertools
import sys
import time

import numpy as np

from engine.analyses.assembly.settings import Assembly
from engine.analyses.assembly.view import forms_in
from engine.analyses.results import compute
from engine.assembly.forms.search import assemble_forms
from engine.project.model import Project
from tests import assembly, students
from tests.blueprints import Referee, load_example

SECONDS = 10


def worst_miss(bank, blueprint, forms, length, theta, target):
    referee, items = Referee(bank, blueprint), bank.usable()
    assert all(len(form) == length and not referee.broken(form, in_order=False) for form in forms)
    assert not any(set(one) & set(other) for one, other in itertools.combinations(forms, 2))
    misses = [np.abs(students.information([items[k] for k in form], theta) - target).max() for form in forms]
    return max(misses, default=np.inf)


def race(name, bank, blueprint, count, length, theta, target):
    request = assembly.parallel(bank, blueprint, count, length, target, theta)
    start = time.process_time()
    peer = assembly.by_integer_programme(request.layout, request.forms[0].goal.table, target, count, SECONDS)
    used = time.process_time() - start
    found = assemble_forms(request, rounds=10**6, stop=lambda: time.process_time() - start >= 2 * used)
    own, theirs = (worst_miss(bank, blueprint, forms, length, theta, target) for forms in (found.forms, peer))
    print(f"{name:<44}{used:>8.1f}{own:>9.4f}{theirs:>9.4f}{own / theirs:>8.3f}", flush=True)


def accuracy(seed):
    bank, blueprint = assembly.three_parameter_bank(seed, 600), assembly.strand_blueprint(40)
    for summed in (False, True):
        test = assembly.scored_test(bank, summed)
        settings = Assembly(test=test.id, name="New", items=40, blueprint=blueprint, goal="accuracy", rounds=150)
        forms = {"accuracy": forms_in(compute(Project(tests=(test,), analyses=(settings,)), settings))[0]}
        forms |= assembly.most_informative(test, blueprint, 40)
        figures = ", ".join(f"{name} {assembly.default_accuracy(test, ids):.2%}" for name, ids in forms.items())
        print(f"Accuracy by {'raw' if summed else 'pattern'} score, of the form made for: {figures}", flush=True)


def main(first):
    print(f"{'Four forms of 40 from 600 (target: 0.1)':<44}{'seconds':>8}{'Cutline':>9}{'HiGHS':>9}{'ratio':>8}")
    cases = (("5 points", 5, 40), ("5 points, 20% above average", 5, 48), ("9 points", 9, 40))
    for seed, (name, points, like) in enumerate(cases, first):
        bank, theta = assembly.three_parameter_bank(seed, 600), np.linspace(-2, 2, points)
        target = assembly.typical_information(bank, like, theta)
        race(f"  bank {seed}, {name}", bank, assembly.strand_blueprint(40), 4, 40, theta, target)
    print("Other cases, with no target")
    out_of_reach = assembly.typical_information(bank, 72)
    race("  the last bank, 80% above average", bank, assembly.strand_blueprint(40), 4, 40, assembly.THETA, out_of_reach)
    bank, blueprint = load_example()
    race(
        "  reading example, four forms of 32",
        bank,
        blueprint,
        4,
        32,
        assembly.THETA,
        assembly.typical_information(bank, 32),
    )
    accuracy(first)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 101)
