"""Gathering a result's rows, and laying them out for the result files."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from engine.analyses.reliability.settings import Source
from engine.arrays import Floats
from engine.classification.groups import ALL
from engine.irt.scales import Metric

LABEL_SHARES = ("below", "near", "above")
LABEL_ACCURACIES = ("accuracy_below", "accuracy_above", "label_accuracy")
KEY = ["group", "category", "metric", "stat"]

_PRECEDENCE = {"responses": 0, "students": 1, "model": 2}


class Rows:
    """The rows of the tables `figures` and `correlations`, and the `remarks` on what is missing from them."""

    def __init__(self) -> None:
        self._figures: dict[tuple[str, str, str, str, str], float] = {}
        self._correlations: list[tuple[str, str, float, float, str]] = []
        self.remarks: list[str] = []

    def add(
        self,
        source: Source,
        category: str,
        metric: Metric,
        figures: Mapping[str, Floats | float],
        groups: Sequence[str] = (ALL,),
    ) -> None:
        """Add figures by their statistic, each shaped (groups,). They replace any that have the same key."""
        for stat, values in figures.items():
            for group, value in zip(groups, np.atleast_1d(values).tolist(), strict=True):
                self._figures[group, category, metric, stat, source] = float(value)

    def correlate(self, source: Source, names: Sequence[str], correlation: Floats, reliability: Floats) -> None:
        """Add each pair of categories' correlation, also divided by the root of their reliabilities' product."""
        reliability = np.where(reliability > 0, reliability, np.nan)
        corrected = correlation / np.sqrt(np.outer(reliability, reliability))
        for i, j in combinations(range(len(names)), 2):
            self._correlations.append((names[i], names[j], correlation[i, j], corrected[i, j], source))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Give the tables that have any rows."""
        figures = [(*key[:-1], value, key[-1]) for key, value in self._figures.items()]
        tables = {
            "figures": pd.DataFrame(figures, columns=[*KEY, "value", "source"]),
            "correlations": pd.DataFrame(
                self._correlations, columns=["first", "second", "observed", "disattenuated", "source"]
            ),
        }
        return {name: table for name, table in tables.items() if len(table)}


def correlations_of(covariance: Floats) -> Floats:
    """Turn covariances into correlations, with NaN for a score that does not vary."""
    sd = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), np.nan))
    return covariance / np.outer(sd, sd)


def label_figures(labelled: Floats, truly_below: Floats) -> dict[str, float]:
    """Give the share with each label, and how often Below and Above are right.

    Both arguments are shares of everyone, shaped (3,): those with each label, and those of them who are truly below the
    cut. Near makes no claim, so it has no accuracy.
    """
    right, claimed = np.array([truly_below[0], labelled[2] - truly_below[2]]), labelled[[0, 2]]
    right, claimed = np.append(right, right.sum()), np.append(claimed, claimed.sum())
    accuracy = right / np.where(claimed > 1e-9, claimed, np.nan)
    return dict(zip((*LABEL_SHARES, *LABEL_ACCURACIES), [*labelled.tolist(), *accuracy.tolist()], strict=True))


def for_files(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Give each figure a key of its own, whatever its source.

    Where sources share a key, the most direct one keeps it, and the others' statistics are named as in `model_mean`.
    """
    if "figures" not in tables:
        return dict(tables)
    figures = tables["figures"]
    shadowed = figures.sort_values("source", key=lambda source: source.map(_PRECEDENCE), kind="stable").duplicated(KEY)
    stat = figures["stat"].mask(shadowed, figures["source"] + "_" + figures["stat"])
    return {**tables, "figures": figures.assign(stat=stat)}
