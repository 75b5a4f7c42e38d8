"""What every classification method provides, whatever it is computed from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.classification.cohort import Cohort
from engine.classification.groups import ALL, Groups
from engine.classification.indices import JointTables

Row = tuple[str, str, str, float]
CURVE_POINTS = 161


class Method(ABC):
    """One analysis of one test, checked and ready to compute. Making one raises InputError if the parts do not fit.

    `tables` and `level_shares` are quick enough to follow a cut as it is dragged.
    """

    groups: Groups | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """The names of everyone and of each group that may be shown."""
        return self.groups.names if self.groups else (ALL,)

    @property
    def listed(self) -> list[str]:
        """The names of everyone and of every group, with the suppressed ones in their places."""
        return list(self.groups.listed if self.groups else self.names)

    @abstractmethod
    def tables(self) -> dict[str, JointTables]:
        """Compute each group's accuracy and consistency tables."""

    @abstractmethod
    def level_shares(self) -> Floats | None:
        """Compute the share of actual scores in each level, shaped (groups, levels). A normal population has none."""

    @abstractmethod
    def statistics(self) -> Iterator[Row]:
        """Yield (group, stat, key, value) for every figure other than the indices of `tables`."""

    @abstractmethod
    def cut_columns(self) -> dict[str, Floats]:
        """Give each cut's `score` and `se` on the axis that `details` names and, where known, its `theta` and `raw`."""

    @abstractmethod
    def curve(self) -> dict[str, Floats]:
        """Compute the columns `score`, `se` and `accuracy` along that axis."""

    @abstractmethod
    def details(self) -> dict[str, Any]:
        """Give the method's fields of `ClassificationDetails`, among them `axis`."""

    def each_group(self, stat: str, values: Floats, key: str = ALL) -> Iterator[Row]:
        """Yield one row for each group, from `values` shaped (groups,)."""
        return ((name, stat, key, value) for name, value in zip(self.names, values.tolist(), strict=True))

    def observed_shares(self) -> Iterator[Row]:
        """Yield the rows of each group's actual share in each level, if there are actual scores."""
        if (shares := self.level_shares()) is not None:
            for level, share in enumerate(shares.T, 1):
                yield from self.each_group("observed_share", share, f"level{level}")

    def describe(self, cohort: Cohort) -> Iterator[Row]:
        """Yield the rows of each group's mean and SD, and of the number of students who had no score."""
        yield from self.each_group("mean", cohort.mean)
        yield from self.each_group("sd", np.sqrt(cohort.variance))
        yield ALL, "missing", ALL, cohort.students.missing
