"""The batched dual simplex method against SciPy's `linprog`, on random programmes shaped like a blueprint's."""

import numpy as np
import pytest
from scipy.optimize import linprog

from engine.cat.shadow.simplex import DualSimplex

PROGRAMMES = 4
TOLERANCE = 3e-4  # single precision, and the ties that the ratio test allows


def random_rows(random, precision):
    """Counts, and sums of weights of either sign, which are whole in single precision. Some form meets the limits."""
    rows, columns = random.integers(3, 16), random.integers(20, 80)
    matrix = (random.random((rows, columns)) < 0.3).astype(float)
    matrix[0] = 1
    weights = random.uniform(-1, 2, matrix[1::4].shape)
    matrix[1::4] *= weights.round() if precision is np.float32 else weights
    totals = matrix @ (random.random(columns) < 0.3)
    return matrix, totals - random.integers(0, 3, rows), totals + random.integers(0, 3, rows)


def optimum(matrix, row_lower, row_upper, value, lower, upper):
    limits, bounds = np.append(row_upper, -row_lower), np.column_stack([lower, upper]).astype(float)
    result = linprog(-value, np.vstack([matrix, -matrix]), limits, bounds=bounds)
    assert result.status in (0, 2)  # solved, or infeasible
    return -result.fun if result.success else -np.inf


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(12))
def test_it_finds_linprogs_optimum_from_any_prices_and_after_each_change(seed, precision):
    """Each change brings new values and other fixed columns. The fourth is mostly infeasible."""
    random = np.random.default_rng(seed)
    matrix, row_lower, row_upper = random_rows(random, precision)
    every, simplex, feasible = np.arange(PROGRAMMES), None, []
    copies, *limits = (np.array([part] * PROGRAMMES, precision) for part in (matrix, row_lower, row_upper))
    guess = random.normal(size=limits[0].shape).astype(np.float32) * (random.random(limits[0].shape) < 0.5)
    for fixed in (0, 0.1, 0.3, 1, 0.1):
        value, draw = random.random((2, PROGRAMMES, matrix.shape[1]), np.float32)
        lower, upper = draw < 0.3 * fixed, draw < 1 - 0.7 * fixed
        if simplex is None:
            simplex = DualSimplex(copies, limits, guess, value, lower, upper)
        else:
            simplex.change(every, value, lower, upper)
        expected = np.array(
            [optimum(matrix, row_lower, row_upper, *each) for each in zip(value, lower, upper, strict=True)]
        )
        unsolved = every
        for _ in range(500):
            assert (simplex.bound >= expected - TOLERANCE).all()
            solved = simplex.pivot(unsolved)
            if not (unsolved := unsolved[~solved & (simplex.bound[unsolved] > -np.inf)]).size:
                break
        np.testing.assert_allclose(simplex.bound, expected, atol=TOLERANCE, rtol=0)

        has = np.flatnonzero(np.isfinite(expected))
        solution = simplex.solution(has)
        totals = solution @ matrix.T
        np.testing.assert_allclose((solution * value[has]).sum(axis=1), expected[has], atol=TOLERANCE, rtol=0)
        np.testing.assert_allclose(solution, solution.clip(lower[has], upper[has]), atol=TOLERANCE)
        np.testing.assert_allclose(totals, totals.clip(row_lower, row_upper), atol=TOLERANCE, rtol=0)
        feasible.append(len(has))
    assert feasible[0] == PROGRAMMES and feasible[3] < PROGRAMMES and feasible[4] > 0
