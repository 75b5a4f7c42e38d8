"""Settings that have a study's simulees tested again, for a comparison: other true parameters, and sub-pools."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from engine.cat.structure import ItemFilter
from engine.irt.bank import Bank
from engine.settings import MAX_MAGNITUDE, Name, Number, Settings, require_unique

MAX_SUB_POOLS = 10


class CalibrationError(Settings):
    """The SDs of the errors in the bank's parameters.

    `difficulty` is in the bank's metric. `slope` is that of the slope's logarithm, so 0.1 is an error of about 10%.
    """

    difficulty: Annotated[float, Field(ge=0, le=MAX_MAGNITUDE)] = 0.0
    slope: Annotated[float, Field(ge=0, le=1)] = 0.0

    @model_validator(mode="after")
    def _has_size(self) -> Self:
        if not (self.difficulty or self.slope):
            raise ValueError('Give the calibration error an SD above 0 for "difficulty", for "slope", or for both.')
        return self


class Drift(Settings):
    """A `share` of the items, drawn at random, whose true difficulty has moved by `shift` in the bank's metric.

    A negative shift makes them easier than the bank says.
    """

    share: Annotated[float, Field(gt=0, le=1)]
    shift: Number


class SubPool(Settings):
    """The items that match `where`, such as those that exist in Braille, as a pool of their own."""

    name: Name
    where: ItemFilter

    @model_validator(mode="after")
    def _selects(self) -> Self:
        if not self.where:
            raise ValueError(f'Say which items are in the sub-pool "{self.name}".')
        return self


class Contrasts(Settings):
    """What a study is compared with, on the same simulees.

    Responses follow `true_bank`, with any `calibration_error` and then any `drift`, while the test's own bank selects
    and scores. The study's results are then those under the true parameters, and the same tests without them are set
    beside those. Each of the `sub_pools` is set beside the full pool.
    """

    true_bank: Bank | None = None
    calibration_error: CalibrationError | None = None
    drift: Drift | None = None
    sub_pools: Annotated[tuple[SubPool, ...], Field(max_length=MAX_SUB_POOLS)] = ()

    @property
    def misfits(self) -> bool:
        """Whether responses follow other parameters than those that select and score."""
        return bool(self.true_bank or self.calibration_error or self.drift)

    @property
    def runs(self) -> int:
        """How many times the simulees are tested, counting the study itself."""
        return 1 + self.misfits + len(self.sub_pools)

    def contrasts(self) -> dict[str, Any]:
        """Give these settings alone, by name."""
        return {name: getattr(self, name) for name in Contrasts.model_fields}

    @model_validator(mode="after")
    def _distinct_pools(self) -> Self:
        require_unique([pool.name for pool in self.sub_pools], "sub-pools")
        return self
