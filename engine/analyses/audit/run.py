"""Running an audit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.audit.blueprint import Part, blueprint_match, parts_of, passages_of, segments_by_position
from engine.analyses.audit.findings import findings_table, lines_table
from engine.analyses.audit.given import Finding, GivenTests, finding_of, screened, without_repeats
from engine.analyses.audit.outcomes import RecordedDesign, RecordedOutcomes
from engine.analyses.audit.real_students import estimated_levels, without_small_groups
from engine.analyses.audit.scores import audited_scores
from engine.analyses.audit.settings import STUDY_PREFIX, AuditDetails, AuditInputs
from engine.analyses.kind import Result
from engine.analyses.simulation.run import details_of, study_of
from engine.analyses.simulation.view.ceiling import highest_by_chance
from engine.cat.settings import ExposureCeiling
from engine.cat.simulate import simulate
from engine.cat.study import Study
from engine.classification.categories import CategoryRules
from engine.errors import located
from engine.model.parts import items_of
from engine.progress import Progress

_USUAL_TOLERANCE_SDS = 0.01
_FIXED_LENGTH_SHARE = 0.8  # without a design, a length that this many tests have is taken for the intended one
_KEPT_IF_TOO_FEW = ("summary", "findings", "lines", "scores", "blueprint")

Tables = dict[str, pd.DataFrame]


def studies_of(inputs: AuditInputs) -> tuple[Study, Study | None]:
    """Give the study that stands for the records, and that of the named design. Raises InputError."""
    assert inputs.settings.records is not None
    inputs.settings.records.require_rows()
    study = study_of(inputs.test, inputs.scoring)
    if inputs.design is None:
        return study, None
    with located("The study"):
        design = study_of(inputs.test, inputs.design).on_population()
    unscored, pool = {item.id for item in design.field_items}, items_of(inputs.test)
    return replace(study, items=pool.subset(np.flatnonzero([id_ not in unscored for id_ in pool.ids]))), design


def run_audit(inputs: AuditInputs, progress: Progress) -> Result[AuditDetails]:
    """Recount and rescore the records. Raises InputError.

    The tables are `summary`, `findings`, `lines` and `scores`, a simulation's, and the study's under STUDY_PREFIX.
    """
    audit, (study, design) = inputs.settings, studies_of(inputs)
    assert audit.records is not None
    own = progress.part(0.4 if design else 1)
    parts = parts_of(study, audit.blueprint, design)
    unscored = [*inputs.unscored, *(item.id for item in (design.field_items if design else ()))]
    given, answered, findings = screened(audit.records, study.items, unscored, inputs.switched_off)
    tolerance = audit.tolerance or _USUAL_TOLERANCE_SDS * study.population.sd
    scores = audited_scores(study, audit, answered, tolerance, own.part(0.6))
    study, tables, real = scores.study, dict(scores.tables), not scores.simulated
    if real:  # no true ability could judge a label such as Below
        unlabelled = CategoryRules(combined=study.settings.category_rules.combined)
        study = replace(study, settings=study.settings.model_copy(update={"category_rules": unlabelled}))
    findings |= scores.findings | _length_finding(given, design)
    if parts:
        segment = None if audit.blueprint else segments_by_position(study, design, given)
        match, findings["off_blueprint"] = blueprint_match(parts, given, segment, own.part(0.2))
        tables["blueprint"] = _conditioned(match, study)

    recorded = RecordedDesign(study, *passages_of(study, parts, design))
    outcomes = RecordedOutcomes(study, recorded, scores.scored, real=real)
    distinct, findings["repeated_item"] = without_repeats(given, study.items, recorded.unit_of)
    tables |= outcomes.usage(distinct, own.part(0.1))
    tables |= outcomes.scores(scores.tests, answered, scores.subscores, own.part(0.1))
    if design:
        design = _with_estimator(design, study)
        with located("The study"):
            simulated = simulate(design, progress=progress.part(0.6))
        tables |= {STUDY_PREFIX + name: table for name, table in simulated.items()}
    exposure = design.settings.exposure if design else None
    if ceiling := audit.ceiling or (exposure.max_rate if isinstance(exposure, ExposureCeiling) else None):
        findings["overexposed"] = _overexposed(study, distinct, ceiling, parts, tables)

    too_few = real and len(scores.tests) < study.smallest_group
    tables["findings"] = findings_table(findings, scores.without_records, audit.records)
    tables["lines"] = lines_table(findings, audit.records)
    tables["summary"] = _summary(given.tests, tables)
    if too_few:
        tables = {name: tables[name] for name in _KEPT_IF_TOO_FEW if name in tables}
    elif real:
        tables = without_small_groups(tables, study.smallest_group)
        if study.cuts.size:
            tables["levels"] = _conditioned(estimated_levels(study, scores.scored, scores.tests), study)
    if ceiling:
        limit = ExposureCeiling(rule="eligibility", max_rate=ceiling)
        study = replace(study, settings=study.settings.model_copy(update={"exposure": limit}))
    details = AuditDetails(
        records=details_of(inputs.test, study),
        study=details_of(inputs.test, design) if design and not too_few else None,
        real=real,
        metric=scores.metric,
        fitted=bool(scores.metric and not audit.estimator),
        tolerance=tolerance,
        ceiling=ceiling,
        unmatched=scores.unmatched,
        too_few=too_few,
    )
    return Result(tables, details)


def _with_estimator(design: Study, study: Study) -> Study:
    """Narrow a design to the records' estimator or, if it lacks that one, to its first."""
    (estimator,), own = study.settings.estimators, design.settings.estimators
    chosen = estimator if estimator in own else own[0]
    return replace(design, settings=design.settings.model_copy(update={"estimators": (chosen,)}))


def _conditioned(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Open a table with the columns that name a simulation's condition."""
    condition = {"estimator": study.settings.estimators[0], "stop": study.settings.stops[0].key}
    return table.assign(**condition)[[*condition, *table]]


def _length_finding(given: GivenTests, design: Study | None) -> dict[str, Finding]:
    """Find the tests whose length the design does not allow or, without one, that fall short of the usual length."""
    if design:
        limits = design.layout or design.settings.stops[0]
        return {"wrong_length": Finding((given.length < limits.shortest) | (given.length > limits.longest))}
    counts = np.bincount(given.length)
    fixed = counts.max() >= _FIXED_LENGTH_SHARE * given.tests
    return {"incomplete": Finding(given.length < counts.argmax())} if fixed else {}


def _overexposed(study: Study, distinct: GivenTests, ceiling: float, parts: list[Part], tables: Tables) -> Finding:
    """Find the items that are over the ceiling by more than chance, apart from those that the blueprint keeps there."""
    exposure = tables["exposure"]
    over = exposure[(exposure["unit"] == "item") & (exposure["rate"] > highest_by_chance(ceiling, distinct.tests))]
    forced: dict[str, set[str]] = {"item": set(), "passage": set()}
    for _, _, compiled, _ in parts:
        required = compiled.required.tolist()
        forced["item"] |= {id_ for id_, always in zip(compiled.items.ids, required, strict=False) if always}
        passages = zip(compiled.passage_ids, required[len(compiled.items) :], strict=True)
        forced["passage"] |= {id_ for id_, always in passages if always}
    if (named := tables.get(f"{STUDY_PREFIX}forced")) is not None:
        forced = {unit: ids | set(named["id"][named["unit"] == unit]) for unit, ids in forced.items()}
    ids = set(over["id"][~over["id"].isin(forced["item"]) & ~over["passage"].isin(forced["passage"])])
    return finding_of(distinct, np.array([id_ in ids for id_ in study.items.ids])[distinct.item], study.items)


def _summary(tests: int, tables: Tables) -> pd.DataFrame:
    """List the headline figures, without those that the files do not allow, and then each finding's count of tests."""
    usage, precision = tables["usage"].iloc[0], tables["precision"].iloc[0]
    figures = {
        "tests": tests,
        "on_blueprint": tables["blueprint"]["share"].iloc[-1] if "blueprint" in tables else np.nan,
        "max_exposure": usage["max_rate"],
        "rmse": precision["rmse"],
        "bias": precision["bias"],
        **dict(zip(tables["findings"]["finding"], tables["findings"]["tests"], strict=True)),
    }
    return pd.DataFrame({"stat": list(figures), "value": np.array(list(figures.values()), float)}).dropna(
        ignore_index=True
    )
