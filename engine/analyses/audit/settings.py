"""What an analyst chooses for an audit of adaptive records, and what its result records."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.analyses.simulation.settings import SimulationDetails, SimulationRef
from engine.assembly.settings import Blueprint
from engine.cat.settings import NormalPrior, StudySettings
from engine.irt.estimation import Estimator
from engine.irt.records import AdaptiveRecords
from engine.irt.students import Students
from engine.model.analysis import Analysis
from engine.model.test import TestData
from engine.settings import Interval, Positive, Settings

ScoreMetric = Literal["theta", "scale"]

STUDY_PREFIX = "study_"  # of the names of the tables of the study that the records are compared with
LEAST_SIMULEES = 100  # the abilities of fewer could pass for a simulation's by chance


class Audit(Analysis):
    """An audit of `records`. The vendor's `scores` and the `true` abilities have a row for each of their tests.

    `simulation` is the study of the same design, which is set beside the records. It also supplies the `blueprint`, the
    exposure `ceiling`, the `prior` and the `bounds` wherever those are left out, and the lengths and field-test items.

    `metric` is that of the scores, and `true_metric` that of the true abilities. They and the `estimator` are found
    from the files if they are left out. `tolerance` is how far on theta a score may be from Cutline's, beyond its
    rounding. By default it is a hundredth of the population's SD.
    """

    kind = "audits"
    plural = "audits"

    records: AdaptiveRecords | None = None
    scores: Students | None = None
    true: Students | None = None
    simulation: SimulationRef | None = None
    blueprint: Blueprint | None = None
    ceiling: Annotated[float, Field(gt=0, le=1)] | None = None
    metric: ScoreMetric | None = None
    true_metric: ScoreMetric | None = None
    estimator: Estimator | None = None
    prior: NormalPrior | None = None
    bounds: Interval | None = None
    tolerance: Positive | None = None

    @model_validator(mode="after")
    def _joined(self) -> Self:
        if any(each and each.count != (self.records and self.records.count) for each in (self.scores, self.true)):
            raise ValueError("Scores and true abilities need the records that they belong to.")
        return self


class AuditInputs(Settings):
    """All that an audit's run uses. `design` is the named simulation's, under its first stopping rule.

    `scoring` says how Cutline scores the records, unless another estimator or prior fits the vendor's scores better.
    The test's bank has only active items, so the others are listed by id: `unscored` field-test items, and those that
    are `switched_off` for another reason.
    """

    test: TestData
    settings: Audit
    scoring: StudySettings
    design: StudySettings | None = None
    unscored: tuple[str, ...] = ()
    switched_off: tuple[str, ...] = ()


class AuditDetails(Settings):
    """What an audit settled on. `records` describes its tables as a simulation's details do, and `study` the study's.

    Tests are of `real` students unless enough have true abilities that differ from their scores by measurement error.
    `metric` is None if the vendor's scores were not given, and `fitted` says that the estimator is the one which
    reproduces most of them.

    `unmatched` are the columns of scores that belong to no reporting category. Real students who are `too_few` have no
    tables on scores or items. `rounded` is true once the result has been made fit to publish.
    """

    records: SimulationDetails
    study: SimulationDetails | None
    real: bool
    metric: ScoreMetric | None
    fitted: bool
    tolerance: float
    ceiling: float | None
    unmatched: tuple[str, ...] = ()
    too_few: bool = False
    rounded: bool = False
