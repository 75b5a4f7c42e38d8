"""The base class of a study's outcomes, and the view of a batch that they count from."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats, Ints
from engine.cat.design import Design
from engine.cat.schedule import Batch, Schedule
from engine.cat.simulees import Simulees
from engine.stats.jackknife import FOLDS

Columns = Mapping[str, ArrayLike]
# Figures by their stat and key, such as ("bias", "decile1"). Each has a value for each of the jackknife's replicates.
Replicates = dict[tuple[str, str], Floats]


class FinishedBatch(NamedTuple):
    """A batch's tests under the one stopping rule numbered `stop`.

    `scores` are the estimates and `truth` the true values on each of the `Scales`, both shaped (scales, simulees).
    """

    batch: Batch
    stop: int
    scores: Floats
    truth: Floats

    @property
    def errors(self) -> Floats:
        """The estimates minus the true values, shaped (scales, simulees)."""
        return self.scores - self.truth

    @property
    def fold(self) -> Ints:
        """Each simulee's fold for the jackknife."""
        return self.batch.simulees % FOLDS

    @property
    def theta(self) -> Floats:
        """Each simulee's final estimate, in the bank's metric."""
        return self.batch.tests.theta[self.stop]

    @property
    def on_bound(self) -> Bools:
        """A mask of the final estimates that lie on a bound."""
        return self.batch.design.tables.grid.on_bound(self.theta)

    @property
    def se(self) -> Floats:
        """The standard error of each final estimate."""
        return self.batch.tests.se[self.stop]

    @property
    def length(self) -> Ints:
        """The number of items in each test."""
        return self.batch.tests.length[self.stop]


class Outcome(ABC):
    """One or more tables, made from the tests of some `cohorts`. By default that is the population's simulees alone."""

    def __init__(self, schedule: Schedule, simulees: Simulees | None = None) -> None:
        self.study, self.simulees = schedule.study, simulees or schedule.simulees
        self.cohorts = [self.simulees]

    @abstractmethod
    def count(self, finished: FinishedBatch) -> Any:
        """Reduce a batch to a value that adds up over batches with +. It may be called on any thread."""

    @abstractmethod
    def tables(self, total: Any, design: Design) -> dict[str, Columns]:
        """Make one condition's rows of each table from the total of its counts.

        A column may be one value for all rows.
        """

    def replicates(self, total: Any) -> Replicates:
        """Give the figures by which this study is compared with another of the same simulees."""
        return {}
