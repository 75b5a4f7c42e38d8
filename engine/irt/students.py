"""Students' scores, from a student file or a frequency table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.irt.people import PersonTable
from engine.irt.scales import Metric
from engine.stored import all_text

_COLUMNS = ("score", "se", "weight", "freq")


class Subscores(NamedTuple):
    """Students' scores in one reporting category and their SEs, each shaped (rows,), with NaN where there is none.

    `metric` is None if it is that of the total score.
    """

    name: str
    metric: Metric | None
    score: Floats
    se: Floats | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Students(PersonTable):
    """Students' scores, as columns shaped (rows,). A row stands for `freq` students, each with the sampling `weight`.

    `se` is in the scores' metric, and is NaN where a student has none.
    """

    score: Floats
    se: Floats | None = None
    weight: Floats | None = None
    freq: Floats | None = None
    subscores: tuple[Subscores, ...] = ()

    @cached_property
    def count(self) -> int:
        return self.withheld or (len(self.score) if self.freq is None else int(self.freq.sum()))

    @cached_property
    def whole(self) -> bool:
        """Whether all scores are whole numbers."""
        return bool((self.score == np.round(self.score)).all())

    @property
    def is_quadrature(self) -> bool:
        """Whether the rows look like the points and weights of a distribution, rather than students."""
        return self.se is None and self.are_shares

    @property
    def are_shares(self) -> bool:
        """Whether the rows are shares of a whole, and so do not say how many students there are."""
        return self.freq is None and not self.groups and self.weight is not None and abs(self.weight.sum() - 1) < 1e-3

    def columns(self) -> dict[str, NDArray[Any]]:
        columns = {name: getattr(self, name) for name in _COLUMNS}
        for number, each in enumerate(self.subscores, 1):
            columns |= {f"subscore{number}": each.score, f"subscore{number}_se": each.se}
        return {name: column for name, column in columns.items() if column is not None}

    def sound(self) -> bool:
        metrics = (None, *get_args(Metric))
        return super().sound() and all(all_text([each.name]) and each.metric in metrics for each in self.subscores)

    def details(self) -> dict[str, Any]:
        # The key is left out where there are none, so that the fingerprints of earlier releases still hold.
        named = {"subscores": [[each.name, each.metric] for each in self.subscores]} if self.subscores else {}
        return {**super().details(), **named}

    @classmethod
    def _fields(cls, columns: dict[str, NDArray[Any]], details: dict[str, Any]) -> dict[str, Any]:
        subscores = tuple(
            Subscores(name, metric, columns.pop(f"subscore{number}"), columns.pop(f"subscore{number}_se", None))
            for number, (name, metric) in enumerate(details.get("subscores", ()), 1)
        )
        return {**columns, "subscores": subscores}
