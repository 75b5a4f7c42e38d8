"""The audit of adaptive records as a kind of analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine.analyses.audit.settings import Audit, AuditDetails, AuditInputs
from engine.analyses.checks.kind import CheckKind
from engine.analyses.design.kind import require_simulation
from engine.analyses.kind import CsvFile, RecipeFiles, Result, RunContext
from engine.analyses.simulation.kind import SIMULATIONS, pool_for
from engine.analyses.simulation.settings import PostHoc
from engine.cat.settings import DrawnSimulees, LengthStop, StudySettings
from engine.classification.categories import CategoryRules
from engine.classification.ranges import RangeRules
from engine.errors import InputError
from engine.model.categories import rules_for
from engine.model.sources import Sources
from engine.model.test import Test

if TYPE_CHECKING:
    from engine.analyses.audit.view import AuditView
    from engine.analyses.topic import Topic

NEEDS_ITEMS = "Records are checked against the item pool. Add the items first."
_SHARED_FILES = [f"cat_{table}.csv" for table in ("precision", "levels", "subscores", "exposure", "usage", "blueprint")]
_FILE_KEYS = ("records", "scores", "true")


class AuditKind(CheckKind[Audit, AuditInputs, AuditDetails]):
    """The analysis that recounts and rescores the records of adaptive tests, and gives a simulation's tables."""

    key = Audit.kind
    title = "Audit of adaptive records"
    settings = Audit
    details = AuditDetails
    files: ClassVar = {
        "audits.csv": CsvFile("summary", ["stat", "value"]),
        "audit_findings.csv": CsvFile("findings", ["finding", "fault", "tests", "items", "lines"]),
        "audit_tests.csv": CsvFile("lines", ["finding", "line"]),
        "audit_scores.csv": CsvFile("scores", ["score", "category", "compared", "scores_differ", "ses_differ"]),
        **{name: SIMULATIONS.files[name] for name in _SHARED_FILES},
    }

    def default(self, sources: Sources, test: Test) -> Audit:
        if not test.bank.items:
            raise InputError(NEEDS_ITEMS)
        return Audit(test=test.id, name="Records")

    def from_recipe(self, entry: dict[str, Any], files: RecipeFiles) -> dict[str, Any]:
        from engine.importing.records import read_audit_files

        records, scores, true = opened = [files.open(entry, key, large=True) for key in _FILE_KEYS]
        for key, file in zip(_FILE_KEYS, opened, strict=True):
            if file is None and (key == "records" or entry.get(key) is not None):
                raise InputError(f'Give "{key}" as the name of a file, or as {{"file": "{key}.csv"}}.')
        assert records is not None
        if "blueprint" in entry:
            entry["blueprint"] = files.blueprint(entry["blueprint"])
        return entry | read_audit_files(files.test.bank, records, scores, true)._asdict()

    def inputs(self, settings: Audit, sources: Sources) -> AuditInputs:
        from engine.importing.unscored import is_field_test

        if settings.records is None:
            raise InputError("Import the records of the adaptive tests.")
        test = sources.test(settings.test)
        design = _design(sources, test, settings.simulation) if settings.simulation else None
        scoring = _scoring(settings, test, design)
        data = pool_for(test, filter(None, (settings, scoring, design)), main=scoring.form is None)
        off, names = [item for item in test.bank.items if not item.active], test.bank.attribute_names
        unscored = {item.id for item in off if item.awaits_parameters or is_field_test(item, names)}
        return AuditInputs(
            test=data.model_copy(update={"smallest_group": test.smallest_group}),
            settings=settings.anonymous(),
            scoring=scoring,
            design=design,
            unscored=tuple(sorted(unscored)),
            switched_off=tuple(item.id for item in off if item.id not in unscored),
        )

    def version(self, inputs: AuditInputs) -> int:
        return 2

    def check(self, inputs: AuditInputs) -> float:
        from engine.analyses.audit.run import studies_of

        records, compared = studies_of(inputs)
        return sum(study.settings.simulees.count for study in (records, compared) if study)

    def run(self, inputs: AuditInputs, job: RunContext) -> Result[AuditDetails]:
        from engine.analyses.audit.run import run_audit

        return run_audit(inputs, job.progress)

    def view_class(self) -> type["AuditView"]:
        from engine.analyses.audit.view import AuditView

        return AuditView

    def topics(self) -> Sequence[type["Topic"]]:
        from engine.analyses.audit.topics import AuditsTopic

        return [AuditsTopic]

    def remark(self, result: Result[AuditDetails]) -> str:
        if not result.details.too_few:
            return ""
        return "The records have fewer students than the smallest group, so there are no figures on scores or items."

    def published(
        self, settings: Audit, result: Result[AuditDetails], sources: Sources, rules: RangeRules
    ) -> Result[AuditDetails]:
        from engine.analyses.audit.real_students import published_audit

        return published_audit(result, sources.test(settings.test).smallest_group, rules)


def _design(sources: Sources, test: Test, name: str) -> StudySettings:
    """Give a simulation's settings under its first stopping rule, without the further runs that it may have."""
    simulation = require_simulation(sources, test, name)
    if isinstance(simulation.simulees, PostHoc):
        raise InputError(f'"{name}" replays real students\' responses. Choose a study of simulated students.')
    design = simulation.on(test)
    return design.edited(stops=design.stops[:1], sub_pools=(), second_attempt=False)


def _scoring(settings: Audit, test: Test, design: StudySettings | None) -> StudySettings:
    """Describe the records as a study of one condition, which is scored as the audit or else its design says."""
    attribute = (design and design.subscores) or test.reporting_categories or _claims(settings, test)
    rules = rules_for(test, attribute) if attribute else CategoryRules()
    return StudySettings(
        simulees=DrawnSimulees(count=settings.records.count if settings.records else 1),
        estimators=(settings.estimator or (design.estimators[0] if design else "EAP"),),
        stops=(LengthStop(name="records", items=1),),
        prior=settings.prior or (design.prior if design else None),
        bounds=settings.bounds or (design.bounds if design else None),
        map_se=design.map_se if design else "posterior",
        form=design.form if design else None,
        retest=0,
        subscores=attribute,
        # Real students have no true ability by which to judge a label such as Below.
        category_rules=rules if settings.true else CategoryRules(combined=rules.combined),
    )


def _claims(settings: Audit, test: Test) -> str | None:
    """Find the attribute that the vendor's category scores are named for, as "Claim1" is for an attribute "Claim"."""
    from engine.importing.layout import key

    stems = {key(each.name).rstrip("0123456789") for each in settings.scores.subscores} if settings.scores else ()
    return next((name for name in test.bank.attribute_names if key(name) in stems), None)


AUDITS = AuditKind()
