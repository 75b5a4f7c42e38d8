"""Running a decision over several tests."""

from itertools import combinations

import numpy as np
import pandas as pd

from engine.analyses.classification.marginal import marginal_of
from engine.analyses.classification.method_beta import OnScores
from engine.analyses.classification.method_guo import OnResponses
from engine.analyses.classification.method_irt import OnStudents
from engine.analyses.classification.methods import Method
from engine.analyses.classification.run import method_of
from engine.analyses.decision.joint import decision_tables
from engine.analyses.decision.settings import Decision, DecisionDetails, DecisionInputs
from engine.analyses.kind import Result
from engine.arrays import Floats
from engine.classification.groups import ALL
from engine.classification.indices import JointTables, indices
from engine.errors import InputError, located
from engine.progress import Progress

_STATS = ("accuracy", "consistency", "false_positive", "false_negative", "kappa")
# Correlations that are typed to two places can be this far from possible by rounding alone.
_ROUNDING = 0.005


def run_decision(inputs: DecisionInputs, progress: Progress) -> Result[DecisionDetails]:
    """Compute a decision. Raises InputError.

    The table "overall" is for the last attempt, "attempts" for each, and "tests" for each test alone on one attempt.
    False positives and false negatives are shares of all students.
    """
    decision, methods, marginals = inputs.settings, [], []
    for number, each in enumerate(inputs.classifications, 1):
        progress.check()
        with located(f"Test {number} of the decision"):
            methods.append(method_of(each.test, each.settings))
            marginals.append(marginal_of(each.test, methods[-1]))
    correlations, adjusted = _true_correlations(decision, methods)
    tables = decision_tables(decision, marginals, correlations, progress)
    attempts = pd.DataFrame(
        [(attempt, *row) for attempt, each in enumerate(tables, 1) for row in _figures(each).items()],
        columns=["attempt", "stat", "value"],
    )
    found = {"overall": attempts[attempts["attempt"] == decision.attempts][["stat", "value"]], "attempts": attempts}
    if decision.rule != "composite":
        alone = (
            _figures(_at_cut(each.tables()[ALL], part.cut or 1))
            for each, part in zip(methods, decision.tests, strict=True)
        )
        rows = [(number, *row) for number, figures in enumerate(alone, 1) for row in figures.items()]
        found["tests"] = pd.DataFrame(rows, columns=["number", "stat", "value"])
    sizes = [int(each.groups.counts[0]) for each in methods if each.groups and _has_people(each)]
    details = DecisionDetails(
        settings=decision,
        correlations=correlations.tolist(),
        adjusted=adjusted,
        students=min(sizes, default=0),
        counted=any(map(_follows_counts, methods)),
    )
    return Result(found, details)


def _figures(tables: JointTables) -> dict[str, float]:
    found = {stat: float(value) for stat, key, value in indices(tables) if key == ALL and stat in _STATS}
    rates = {"pass_rate": tables.accuracy[:, 1].sum(), "true_pass_rate": tables.accuracy[1].sum()}
    return {stat: found[stat] for stat in _STATS} | {stat: float(value) for stat, value in rates.items()}


def _at_cut(tables: JointTables, cut: int) -> JointTables:
    starts = [0, cut]
    return JointTables(*(np.add.reduceat(np.add.reduceat(each, starts), starts, axis=1) for each in tables))


def _has_people(method: Method) -> bool:
    return not isinstance(method, OnStudents | OnScores) or method.population.are_people


def _follows_counts(method: Method) -> bool:
    if isinstance(method, OnStudents):
        return method.population.are_people and not method.latent
    return isinstance(method, OnResponses) or (isinstance(method, OnScores) and method.analysis.rescale)


def _true_correlations(decision: Decision, methods: list[Method]) -> tuple[Floats, bool]:
    """Give the matrix of true abilities' correlations, and whether it had to be moved to be possible.

    Those of observed scores are divided by the root of the two reliabilities (Spearman, 1904). Raises InputError if
    those that were typed as true are impossible together.
    """
    matrix = np.eye(len(methods))
    for (i, first), (j, second) in combinations(enumerate(decision.tests), 2):
        matrix[i, j] = matrix[j, i] = decision.correlation(first.test, second.test)
    if decision.observed:
        root = np.sqrt([_reliability(method) for method in methods])
        matrix = np.where(np.eye(len(methods)), 1, matrix / np.outer(root, root))
    variances, vectors = np.linalg.eigh(matrix)
    impossible = bool(variances[0] < -_ROUNDING * len(methods))
    if impossible and not decision.observed:
        raise InputError(
            "No abilities can have these correlations together: two tests that are both close to a third must be "
            "close to each other. Check each correlation."
        )
    possible = vectors * variances.clip(0) @ vectors.T
    return possible / np.sqrt(np.outer(possible.diagonal(), possible.diagonal())), impossible


def _reliability(method: Method) -> float:
    found = (
        value for group, stat, _, value in method.statistics() if group == ALL and stat in ("reliability", "alpha")
    )
    if not (reliability := next(found)) > 0:
        raise InputError("A test's scores have no reliability, so its correlations cannot be corrected for error.")
    return reliability
