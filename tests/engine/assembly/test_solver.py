from itertools import product

import numpy as np
import pytest
from scipy.optimize._highspy import _core
from scipy.sparse import csr_array

from engine.assembly import solver
from engine.assembly.constraints import LinearConstraints
from engine.assembly.solver import pooled_form, upper_bound_prices
from engine.errors import InputError
from engine.progress import Progress


@pytest.mark.parametrize("seed", range(20))
def test_pooling_alike_columns_finds_what_trying_every_form_finds(seed):
    rng = np.random.default_rng(seed)
    matrix, value = rng.integers(0, 3, (3, 4))[:, rng.integers(0, 4, 10)], rng.integers(-1, 2, 10).astype(float)
    lower = rng.integers(1, 7, 3)
    rows = LinearConstraints.of(csr_array(matrix.astype(float)), lower, lower + 3)
    forms = np.array(list(product((False, True), repeat=10)))
    totals = forms @ matrix.T
    possible = forms[((totals >= lower) & (totals <= lower + 3)).all(axis=1)]
    form = pooled_form(rows, Progress(), value)
    assert (form is None) == (not len(possible))
    if form is not None:
        assert (possible == form).all(axis=1).any()
        assert form @ value == (possible @ value).max()


def test_highs_itself_is_set_to_one_thread_when_it_runs(monkeypatch):
    threads = []

    class Watched(_core._Highs):
        def run(self):
            threads.append(self.getOptionValue("threads")[1])
            return super().run()

    monkeypatch.setattr(_core, "_Highs", Watched)
    rows = LinearConstraints.of(csr_array(np.ones((1, 2))), np.ones(1), np.ones(1))
    assert pooled_form(rows, Progress(), np.array([0.0, 1.0])).tolist() == [False, True]
    assert upper_bound_prices(rows, np.array([0.0, 1.0]), np.array([0.25, 1.0]), Progress()).tolist() == [1, 0]
    assert threads == [1, 1]


def test_a_solve_that_passes_its_deadline_is_refused_and_does_not_run_on(monkeypatch):
    rng, solves, submit = np.random.default_rng(0), [], solver._SOLVERS.submit
    monkeypatch.setattr(solver._SOLVERS, "submit", lambda *a, **k: solves.append(submit(*a, **k)) or solves[-1])
    weights = rng.integers(100, size=(6, 50)).astype(float)  # a market split problem, which is very slow to solve
    half = weights.sum(axis=1) // 2
    rows = LinearConstraints.of(csr_array(weights), half, half)
    with pytest.raises(InputError, match="within"):
        solver.best_form(rows, solver.Deadline(Progress(), 0.5))
    assert all(not solve.result(timeout=15).success for solve in solves)
