"""Giving other tests a study like one test's, so that a design is entered once for all grades."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Literal

from engine.analyses.kind import P
from engine.analyses.simulation.kind import SIMULATIONS, default_grid, following_marks
from engine.analyses.simulation.settings import PostHoc, Simulation
from engine.assembly.settings import Blueprint, is_built_in
from engine.classification.categories import CategoryRules
from engine.errors import InputError, listed, located
from engine.importing.consortium_table import SubjectGrade, pool_subject_grade
from engine.model.marks import marked_off_grade
from engine.model.test import Test
from engine.references import ATTRIBUTE, ITEM, references_in
from engine.settings import new_id

if TYPE_CHECKING:
    from engine.importing.blueprints import BlueprintFile


def with_study_of(
    sources: P, study: Simulation, targets: Collection[str], blueprints: "Literal['same', 'own'] | BlueprintFile"
) -> P:
    """Give the tests with these ids a study like `study`, in place of any of the same name. Raises InputError.

    Their `blueprints` are the study's own rules, or those that each test's study had, or for the whole test each one's
    part of a file. A test keeps its own second bank and its own off-grade items. One whose reporting categories are
    not set up otherwise gets those of the study's test.
    """
    if isinstance(study.simulees, PostHoc):
        raise InputError("A post-hoc study replays one test's responses, so it cannot be given to another test.")
    model = sources.test(study.test)
    for test in sources.tests:
        if test.id in targets and test.id != model.id:
            old = next((each for each in SIMULATIONS.of(sources, test) if each.name == study.name), None)
            with located(test.name):
                changes = _rules(study, old, test, blueprints)
            own = following_marks(study, marked_off_grade(model.bank), marked_off_grade(test.bank)).edited(
                id=old.id if old else new_id(),
                test=test.id,
                true_bank=old.true_bank if old else None,
                simulees=default_grid(test) if study.simulees == default_grid(model) else study.simulees,
                **changes,
            )
            sources = sources.with_test(_with_categories(test, model)).with_analysis(own)
    return sources


def _rules(
    study: Simulation, old: Simulation | None, test: Test, blueprints: "Literal['same', 'own'] | BlueprintFile"
) -> dict[str, Any]:
    """Give the settings `blueprint` and `segments` of a test's new study."""
    if blueprints == "own":
        had = {segment.name: segment.blueprint for segment in old.segments} if old else {}
        segments = [segment.edited(blueprint=had.get(segment.name)) for segment in study.segments]
        return {"blueprint": old.blueprint if old else None, "segments": segments}
    whole = study.blueprint if isinstance(blueprints, str) else _read(blueprints, test)
    copied = study.edited(blueprint=whole)
    ids = {item.id for item in test.bank.items}
    if absent := [each.name for each in references_in(copied, {ITEM}) if each.name not in ids]:
        raise InputError(
            f"The blueprint names items that this test lacks: {listed(absent)}. Let each test keep its own blueprint."
        )
    named = dict.fromkeys(each.name for rules in copied.blueprints for each in references_in(rules, {ATTRIBUTE}))
    absent = [name for name in named if name not in test.bank.attribute_names and not is_built_in(name)]
    if absent and test.bank.items:
        raise InputError(
            f"The blueprint names attributes that this test's items lack: {listed(absent)}. Untick the test, or let "
            "each test keep its own blueprint."
        )
    return {"blueprint": whole}


def _read(file: "BlueprintFile", test: Test) -> Blueprint:
    """Read a test's part of a file. Its subject and grade are those that its items give or, failing that, its name."""
    if len(file.parts) < 2:
        return file.blueprint(test.bank)
    pool = pool_subject_grade(test.bank)
    parts = [part for part in file.parts if pool.includes(part)]
    words = re.findall(r"\d+|[^\W\d]+", test.name)
    for field in SubjectGrade._fields:
        if not getattr(pool, field) and len({getattr(part.plain, field) for part in file.parts}) > 1:
            parts = [part for part in parts if any(SubjectGrade(**{field: word}).includes(part) for word in words)]
    if len(parts) != 1:
        held = listed([f"({part})" for part in file.parts], 20)
        raise InputError(f"Its items and its name do not say which rules are its own. The table has {held}.")
    return file.blueprint(test.bank, parts[0])


def _with_categories(test: Test, model: Test) -> Test:
    """Give a test the model's reporting categories and their rules, unless it has its own or lacks the attribute."""
    has_own = (
        test.reporting_categories not in (None, model.reporting_categories) or test.category_rules != CategoryRules()
    )
    if has_own or model.reporting_categories not in test.bank.attribute_names:
        return test
    return test.edited(reporting_categories=model.reporting_categories, category_rules=model.category_rules)
