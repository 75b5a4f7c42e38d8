"""Exact solutions from the HiGHS solver in SciPy. It is too slow to call before every item of a simulation."""

import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats
from engine.assembly.constraints import LinearConstraints
from engine.errors import InputError
from engine.progress import Progress

MAX_SECONDS = 30
_INFEASIBLE = 2
_GRACE_SECONDS = 0.2  # so that a deadline is reported as such, before the solver gives up
# A solve cannot be interrupted, so it runs on another thread, and a cancelled job simply stops waiting for it.
_SOLVERS = ThreadPoolExecutor(16, "solver")
# With several threads, HiGHS can hang on Windows (ERGO-Code/HiGHS issues 2146 and 2885). SciPy has no option of its
# own for that. It passes this one on, with a warning that it has done so.
_OPTIONS = {"threads": 1, "time_limit": MAX_SECONDS}
warnings.filterwarnings("ignore", r"Unrecognized options detected: \{'threads'.* passed to HiGHS verbatim")


class Deadline(Progress):
    """The progress of a `job`'s solves, which fails once so many `seconds` have passed."""

    def __init__(self, job: Progress, seconds: float) -> None:
        super().__init__()
        self._job, self._end = job, time.monotonic() + seconds

    @property
    def seconds_to_go(self) -> float:
        """The time that is left."""
        return self._end - time.monotonic()

    def check(self) -> None:
        """Raise Cancelled if the job was cancelled, and InputError if its time is up."""
        self._job.check()
        if self.seconds_to_go < 0:
            raise InputError(
                "No forms that meet every rule were found within the time limit. Allow more time, ask for fewer forms, "
                "let them share more items, or widen the tightest rules."
            )


def best_form(
    rows: LinearConstraints,
    progress: Progress,
    value: Floats | None = None,
    *,
    lower: ArrayLike = 0,
    upper: ArrayLike = 1,
    gap: float = 0.0,
) -> Bools | None:
    """Find the form that meets the constraints and has the highest total `value`, to within a relative `gap`.

    Without values, any valid form is returned. `lower` and `upper` fix columns in or out. Returns a mask shaped
    (columns,), or None if no form is valid. Raises InputError if the solver runs out of time.
    """
    taken = _counts(rows, progress, value, lower, upper, gap)
    return None if taken is None else taken > 0


def _counts(
    rows: LinearConstraints, progress: Progress, value: Floats | None, lower: ArrayLike, upper: ArrayLike, gap: float
) -> Floats | None:
    """Solve the integer programme, and return how many of each column are taken, or None if it is infeasible."""
    from scipy.optimize import Bounds, LinearConstraint, milp  # slow to load, and many runs do without it

    columns = rows.matrix.shape[1]
    result = _solve(
        milp,
        progress,
        np.zeros(columns) if value is None else -value,
        integrality=np.ones(columns, int),
        bounds=Bounds(np.asarray(lower, float), np.asarray(upper, float)),
        constraints=LinearConstraint(rows.matrix, rows.lower, rows.upper),
        options={"mip_rel_gap": gap},
    )
    if result.status == _INFEASIBLE:
        return None
    if not result.success or result.x is None:
        raise InputError(
            f"No test that meets the blueprint was settled on within {MAX_SECONDS} seconds. "
            "Widen its tightest rules, above all any exact sum or mean."
        )
    return np.round(result.x)


def pooled_form(rows: LinearConstraints, progress: Progress, value: Floats | None = None) -> Bools | None:
    """Find one of the best forms, as `best_form` does, after merging identical columns into one count.

    Most of a large bank's items are identical to a blueprint, and HiGHS takes quadratic time to find that out. Of
    identical columns, the first ones are taken.
    """
    value = np.zeros(rows.matrix.shape[1]) if value is None else value
    alike = np.column_stack([signatures(rows), value])
    _, first, pool, sizes = np.unique(alike, axis=0, return_index=True, return_inverse=True, return_counts=True)
    pooled = LinearConstraints(scipy.sparse.csr_array(rows.matrix[:, first]), rows.lower, rows.upper)
    taken = _counts(pooled, progress, value[first], 0, sizes, 0.0)
    if taken is None:
        return None
    rank = pool.argsort(kind="stable").argsort() - (sizes.cumsum() - sizes)[pool]
    return np.asarray(rank < taken[pool])


def signatures(rows: LinearConstraints) -> Floats:
    """Give two random projections of each column, shaped (columns, 2), which tell it from any column that differs."""
    return rows.matrix.T @ np.random.default_rng(0).random((len(rows), 2))


def upper_bound_prices(rows: LinearConstraints, cost: Floats, upper: Floats, progress: Progress) -> Floats:
    """Compute the dual prices of the upper bounds: how fast the least cost falls as each column's bound rises.

    Columns run from 0 to `upper`, and may be fractions. All prices are 0 if the constraints can be met at no cost, or
    cannot be met at all.
    """
    from scipy.optimize import linprog  # slow to load, and many runs do without it

    has_upper, has_lower = np.isfinite(rows.upper), np.isfinite(rows.lower)
    result = _solve(
        linprog,
        progress,
        cost,
        A_ub=scipy.sparse.vstack([rows.matrix[has_upper], -rows.matrix[has_lower]]),
        b_ub=np.append(rows.upper[has_upper], -rows.lower[has_lower]),
        bounds=np.column_stack([np.zeros(len(upper)), upper]),
        options={},
    )
    return -np.asarray(result.upper.marginals) if result.success and result.fun >= 1e-6 else np.zeros(len(upper))


def _solve(
    solver: Callable[..., Any], progress: Progress, cost: Floats, *, options: dict[str, float], **problem: Any
) -> Any:
    """Call SciPy's `milp` or `linprog`. Every use of HiGHS goes through here."""
    progress.check()
    if isinstance(progress, Deadline):  # an abandoned solve would keep the program from ending
        options = {**options, "time_limit": min(max(progress.seconds_to_go, 0) + _GRACE_SECONDS, MAX_SECONDS)}
    return progress.wait(_SOLVERS.submit(solver, cost, options={**_OPTIONS, **options}, **problem))
