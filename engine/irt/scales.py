"""Reporting scales, which turn theta or a raw score into the whole number that a student is given.

`LinearScale` and `TableScale` are the settings. A `ReportingScale` is one of them that is ready for calculation.
"""

from abc import ABC, abstractmethod
from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, Discriminator, Field, Tag, field_validator, model_validator

from engine.arrays import Floats
from engine.errors import InputError
from engine.irt.items import ItemSet
from engine.references import FormRef
from engine.settings import Number, Settings

MAX_CONVERSION_ROWS = 10_000

Metric = Literal["theta", "scale", "raw"]


class _Limited(Settings):
    """A scale's lowest and highest obtainable scores, if it has any."""

    lowest: Number | None = None
    highest: Number | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        for name, limit in (("lowest", self.lowest), ("highest", self.highest)):
            if limit is not None and not float(limit).is_integer():
                raise ValueError(f"Reported scores are whole numbers, so the {name} score cannot be {limit:g}.")
        if self.lowest is not None and self.highest is not None and self.lowest >= self.highest:
            raise ValueError(f"The lowest score ({self.lowest:g}) must be below the highest ({self.highest:g}).")
        return self


class LinearScale(_Limited):
    """A scale whose score is slope x theta + intercept, rounded and then limited."""

    slope: Number
    intercept: Number

    @field_validator("slope")
    @classmethod
    def _rises(cls, slope: float) -> float:
        if slope <= 0:
            raise ValueError(f"The scale's slope must be above 0, not {slope:g}.")
        return slope


def _rising(table: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    if len(table) < 2:
        raise ValueError("A conversion table needs at least two rows.")
    for (raw, score), (next_raw, next_score) in pairwise(table):
        if next_raw <= raw:
            raise ValueError(f"The conversion table's raw scores must increase, but {next_raw:g} follows {raw:g}.")
        if next_score < score:
            raise ValueError(f"The conversion table falls from {score:g} to {next_score:g} at raw {next_raw:g}.")
    return table


_Rows = Annotated[tuple[tuple[Number, Number], ...], Field(max_length=MAX_CONVERSION_ROWS), AfterValidator(_rising)]


class FormTable(Settings):
    """A further form's own conversion table to the same scale, as rows of (raw score, scale score)."""

    form: FormRef
    table: _Rows


class TableScale(_Limited):
    """A scale that is given by a conversion `table`, as rows of (raw score, scale score) on `form`.

    A `form` of None is the whole bank. A theta is converted through its expected raw score on the form. The forms in
    `other_forms` have tables of their own.
    """

    form: FormRef | None = None
    table: _Rows
    other_forms: tuple[FormTable, ...] = ()

    @model_validator(mode="after")
    def _one_table_a_form(self) -> Self:
        if len(self.tables) <= len(self.other_forms):
            repeated = Counter([self.form, *(other.form for other in self.other_forms)]).most_common(1)[0][0]
            raise ValueError(f'The form "{repeated}" cannot have two conversion tables.')
        return self

    @property
    def tables(self) -> dict[str | None, tuple[tuple[float, float], ...]]:
        """Each form's table, the main one first."""
        return {self.form: self.table, **{other.form: other.table for other in self.other_forms}}

    def on_form(self, form: str | None) -> Self:
        """Give the scale with just one table: that of `form` if it has its own, or else the main one."""
        own = form if form in self.tables else self.form
        return self.model_copy(update={"form": own, "table": self.tables[own], "other_forms": ()})


def _kind_of_scale(value: Any) -> str:
    by_table = isinstance(value, TableScale) or (isinstance(value, dict) and ("table" in value or "form" in value))
    return "converted" if by_table else "linear"


Scale = Annotated[
    Annotated[LinearScale, Tag("linear")] | Annotated[TableScale, Tag("converted")], Discriminator(_kind_of_scale)
]


def round_half_up(values: ArrayLike) -> Floats:
    """Round to whole numbers, with halves going up, even one that binary arithmetic has left just short."""
    return np.floor(np.asarray(values, dtype=float) + (0.5 + 1e-9))


class ReportingScale(ABC):
    """A scale that is ready for calculation. It converts thetas or, if it has a `form`, raw scores on that form.

    `lowest` and `highest` are infinite where the scale has no limit.
    """

    form: ItemSet | None = None

    def __init__(self, lowest: float | None, highest: float | None) -> None:
        self.lowest = -np.inf if lowest is None else lowest
        self.highest = np.inf if highest is None else highest

    @abstractmethod
    def _unrounded(self, source: Floats) -> Floats:
        """Convert thetas or raw scores to the scale, neither rounded nor limited."""

    @abstractmethod
    def theta_reaching(self, unrounded: Floats) -> Floats:
        """Give the lowest theta whose `true_score` is at or above each value."""

    @cached_property
    def corners(self) -> Floats:
        """The thetas at which `true_score` has a corner."""
        return np.empty(0)

    def convert(self, source: Floats) -> Floats:
        """Give the reported scores of thetas or, for a scale with a form, of raw scores."""
        return round_half_up(self._unrounded(source)).clip(self.lowest, self.highest)

    def true_score(self, theta: Floats) -> Floats:
        """Give the scale score at each theta, neither rounded nor limited."""
        return self._unrounded(self.form.true_score(theta) if self.form else theta)

    def theta_limits(self, otherwise: Floats) -> Floats:
        """Give the thetas of the lowest and highest score. For an end that has none, take that of `otherwise`."""
        stated = self.theta_reaching(np.array([self.lowest, self.highest]))
        return np.where(np.isfinite(stated), stated, otherwise)

    def theta_at(self, cuts: Floats) -> Floats:
        """Give the lowest theta that is reported at or above each cut. It is -inf if all are, and +inf if none is."""
        theta = self.theta_reaching(np.ceil(cuts) - 0.5)
        return np.where(cuts <= self.lowest, -np.inf, np.where(cuts > self.highest, np.inf, theta))


class LinearReporting(ReportingScale):
    """A `LinearScale` that is ready for calculation."""

    def __init__(self, scale: LinearScale) -> None:
        super().__init__(scale.lowest, scale.highest)
        self._scale = scale

    def _unrounded(self, source: Floats) -> Floats:
        return self._scale.slope * source + self._scale.intercept

    def theta_reaching(self, unrounded: Floats) -> Floats:
        return (unrounded - self._scale.intercept) / self._scale.slope


class TableReporting(ReportingScale):
    """A `TableScale` applied to its form. Raises InputError if the table does not cover the form's raw scores.

    The table is read between its rows by linear interpolation, as in Yi, Wang and Ban (2001).
    """

    form: ItemSet

    def __init__(self, scale: TableScale, form: ItemSet) -> None:
        super().__init__(scale.lowest, scale.highest)
        self.form = form
        self._raw, self._score = np.array(scale.table).T
        # Tables from equating programs run half a point past each end, and some start at the chance score.
        first_needed = form.possible_scores[np.searchsorted(form.possible_scores, form.chance_score)]
        if self._raw[0] > first_needed or not 0 <= self._raw[-1] - form.perfect_score <= 0.5:
            weights = ", and the items' weights" if form.weighted else ", and whether some items have weights"
            raise InputError(
                f"The conversion table covers raw scores {self._raw[0]:g} to {self._raw[-1]:g}, but its form is "
                f"scored 0 to {form.perfect_score}. Check that the table and the form belong together{weights}."
            )

    def _unrounded(self, source: Floats) -> Floats:
        return np.interp(source, self._raw, self._score)

    @cached_property
    def corners(self) -> Floats:
        return self.form.theta_at(self._raw)

    def raw_of(self, reported: Floats) -> Floats:
        """Give the raw score behind each reported score. Where several are reported alike, it is their mean."""
        raw = self.form.possible_scores.astype(float)
        scores, index = np.unique(self.convert(raw), return_inverse=True)
        return np.interp(reported, scores, np.bincount(index, raw) / np.bincount(index))

    def theta_reaching(self, unrounded: Floats) -> Floats:
        row = np.searchsorted(self._score, unrounded)  # the first row at or above
        raw = np.where(row == 0, -np.inf, np.inf)
        inside = (row > 0) & (row < len(self._raw))
        above = row[inside]
        share = (unrounded[inside] - self._score[above - 1]) / (self._score[above] - self._score[above - 1])
        raw[inside] = self._raw[above - 1] + share * (self._raw[above] - self._raw[above - 1])
        return self.form.theta_at(raw)
