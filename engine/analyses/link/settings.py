"""What an analyst chooses for a link between two tests, and what its result records."""

from typing import Annotated, Literal

from pydantic import Field

from engine.irt.anchors import LinkMethod
from engine.model.analysis import Analysis
from engine.model.test import TestData
from engine.references import FormRef, TestRef
from engine.settings import Number, Positive, Settings

MAX_ANCHORS = 5000

METHOD_NAMES: dict[LinkMethod, str] = {
    "stocking_lord": "Stocking-Lord",
    "haebara": "Haebara",
    "haebara_correct_only": "Haebara, correct answers only",
    "mean_sigma": "Mean/sigma",
    "mean_mean": "Mean/mean",
    "rasch": "Rasch shift",
}


class LinkedForm(Settings):
    """One side of a link: a `test`, and the `form` of it that is equated. By default that is its main form."""

    test: TestRef
    form: FormRef | None = None


class DriftLimits(Settings):
    """The limits beyond which an anchor is flagged.

    `d2` is for a one-point item, and grows with the square of an item's points. `displacement` is in SDs of ability.
    """

    d2: Positive = 0.01
    robust_z: Positive = 1.96
    displacement: Positive = 0.3


class Link(Analysis):
    """A link of the `new` test's items to the `old` test's metric. The anchors are the items whose ids are in both.

    The anchors in `drop` are left out of the link, but still count in scores. `claimed` is the vendor's slope and
    intercept. `ability` is the mean and SD, on the old metric, of the normal distribution over which curves are
    compared. By default that is 0 and 1 if the old items suit it, and otherwise the old test's population.
    """

    kind = "links"
    plural = "links"

    old: LinkedForm
    new: LinkedForm
    drop: Annotated[tuple[str, ...], Field(max_length=MAX_ANCHORS)] = ()
    method: LinkMethod = "stocking_lord"
    claimed: tuple[Positive, Number] | None = None
    ability: tuple[Number, Positive] | None = None
    limits: DriftLimits = Field(default_factory=DriftLimits)


class UsedSide(LinkedForm):
    """One side of a link, with its form settled and the parts of its test that are used."""

    data: TestData


class LinkInputs(Settings):
    """The two tests, and the link's other settings."""

    old: UsedSide
    new: UsedSide
    settings: Link


class LinkDetails(Settings):
    """What a link settled on. `settings` made it, and `slope` and `intercept` are those of its method.

    `rasch` says that all anchors have one slope. `students` is the number of real students whose levels are given, and
    is 0 for a normal population. `levels` says what stopped the levels from being worked out, if anything did.
    """

    settings: Link
    slope: float
    intercept: float
    ability: tuple[float, float]
    rasch: bool
    students: int = 0
    classified_by: Literal["raw", "theta"] = "raw"
    levels: str = ""
