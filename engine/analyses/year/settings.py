"""What a comparison with last year keeps of that year, what the analyst chooses, and what its result records."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from engine.analyses.classification.settings import ClassificationInputs
from engine.analyses.link.settings import Link, LinkInputs
from engine.classification.settings import Cuts
from engine.irt.scales import Metric
from engine.model.analysis import Analysis
from engine.model.sources import MAX_TESTS
from engine.references import Reference, TestRef
from engine.settings import Name, Settings

LinkRef = Annotated[str, Reference(Link.kind)]
Subject = Literal["levels", "mean", "precision"]


class Bounds(NamedTuple):
    """A figure that lies from `low` to `high` once it is rounded to a multiple of `step`. An exact one has no step."""

    low: float
    high: float
    step: float = 0.0

    @property
    def middle(self) -> float:
        """The best guess at the figure."""
        return (self.low + self.high) / 2

    @property
    def variance(self) -> float:
        """The variance of that guess, if the figure is equally likely to be anywhere in its range."""
        return (self.high - self.low + self.step) ** 2 / 12


GroupFigures = dict[str, Bounds]


class YearFigures(Settings):
    """One test's figures in one year, with what is needed to tell whether another year's mean the same.

    `groups` has each shown group's "n", "mean", "sd", "reliability" and "accuracy", its share in each level as "level1"
    and so on, and its share at or above each cut as "cut1" and so on. `suppressed` names the other groups. The year's
    own report withholds the means of the `private` groups. `protected` figures are fit to be published.

    `metric` is that of the students' scores, and `scale` has the reporting scale's constants. `items` and `table` are
    digests of the items and of the conversion table. `design_effect` is the factor by which sampling weights raise a
    variance, and is None if there are weights that are no longer known. A test with a `problem` has no figures.
    """

    name: str = ""
    problem: str = ""
    cuts: Cuts = Field(default_factory=Cuts)
    raw_cuts: tuple[float, ...] = ()
    metric: Metric | None = None
    scale: dict[str, float] = Field(default_factory=dict)
    items: str = ""
    table: str = ""
    method: str = ""
    design_effect: float | None = 1.0
    groups: dict[str, GroupFigures] = Field(default_factory=dict)
    suppressed: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    protected: bool = False


class LastYear(Settings):
    """The figures of last year's `tests`, from the project called `source`. They include no student's row."""

    source: str
    tests: Annotated[tuple[YearFigures, ...], Field(max_length=MAX_TESTS)]


class YearComparison(Analysis):
    """A comparison of every test with its counterpart in `last_year`.

    A test is matched by its name, unless `matches` names its counterpart, or has None to leave it out. Its linking
    error is that of the link whose new test it is, unless `links` names another. The tests in `same_standards` are
    compared although the numbers of their cuts or scale have changed.
    """

    kind = "years"
    plural = "comparisons with last year"
    of_every_test = True

    last_year: LastYear | None = None
    matches: Annotated[dict[TestRef, Name | None], Field(max_length=MAX_TESTS)] = Field(default_factory=dict)
    links: Annotated[dict[TestRef, LinkRef], Field(max_length=MAX_TESTS)] = Field(default_factory=dict)
    same_standards: Annotated[tuple[TestRef, ...], Field(max_length=MAX_TESTS)] = ()


class PairInputs(Settings):
    """One test's figures `before`, and what gives this year's. Without a `classification`, `problem` says why.

    `cut` is the number of the proficiency cut.
    """

    test: TestRef
    before: YearFigures
    cuts: Cuts
    cut: int = 1
    classification: ClassificationInputs | None = None
    problem: str = ""
    link: LinkInputs | None = None
    same_standards: bool = False


class YearInputs(Settings):
    """The inputs of each test that has a counterpart."""

    pairs: tuple[PairInputs, ...]


class LinkingError(Settings):
    """The standard errors of a link from so many `anchors`.

    `shift` is that of the mean ability, in SDs of ability. `stretch` is that of the SD, as a share of it.
    """

    shift: float
    stretch: float
    anchors: int


class Pair(Settings):
    """One test's figures in both years. Only the `compared` subjects mean the same in both, and `notes` say why.

    `same_students` marks years that are too alike to be of different students.
    """

    test: TestRef
    before: YearFigures
    after: YearFigures
    cut: int = 1
    compared: tuple[Subject, ...] = ()
    notes: tuple[str, ...] = ()
    link: LinkingError | None = None
    same_students: bool = False


class YearDetails(Settings):
    """The `pairs` of a result. They are `protected` once they are fit to be published."""

    pairs: tuple[Pair, ...]
    protected: bool = False
