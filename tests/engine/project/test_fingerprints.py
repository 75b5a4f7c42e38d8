"""Any edit that changes an analysis's numbers changes its fingerprint. test_staleness.py has the converse."""

from functools import cache

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from engine.analyses import kind_of
from engine.analyses.kind import Result, RunContext
from engine.analyses.results import compute, stamped
from engine.errors import InputError
from engine.model.test import TestData
from engine.progress import Progress
from tests.edits import edits_of
from tests.projects import every_kind


def named(project, name):
    return next(each for each in project.analyses if each.name == name)


PROJECT = every_kind()
PROJECT = PROJECT.with_analysis(named(PROJECT, "Blueprint").edited(exposure=None))  # a ceiling is slow to tune


def fingerprint(project, analysis):
    return stamped(Result({}, None), project, analysis).fingerprint


@cache
def edited_projects(test):
    """Every project that one valid edit to the test with this id, or to one of its analyses, gives."""
    found = []
    for part in (PROJECT.test(test), *PROJECT.analyses_of(PROJECT.test(test))):
        put = PROJECT.with_test if part.id == test else PROJECT.with_analysis
        for edit in edits_of(part):
            try:
                found.append(put(edit()))
            except InputError:
                continue
    return found


@cache
def original(id_):
    analysis = next(each for each in PROJECT.analyses if each.id == id_)
    return compute(PROJECT, analysis)


def assert_outdated_or_unchanged(project, analysis):
    """The run is given the whole test, so that a part which it needs, but `inputs` leaves out, shows too."""
    kind, before = kind_of(analysis), original(analysis.id)
    # A search of one form is not stopped by a faulty item elsewhere, as it would be if it were given the whole bank.
    test = project.test(analysis.test) if analysis.test else project.tests[0]
    sound = not any(item.active and item.problems() for item in test.bank.items)
    if sound and fingerprint(project, analysis) == before.fingerprint:
        inputs = kind.inputs(analysis, project)
        if analysis.test:
            whole = TestData(**{name: getattr(test, name) for name in TestData.model_fields})
            inputs = inputs.model_copy(update={"test": whole})
        tables = kind.run(inputs, RunContext(Progress())).tables
        assert list(tables) == list(before.tables)
        assert all(table.equals(before.tables[name]) for name, table in tables.items())


@settings(max_examples=80)
@given(st.sampled_from([each.id for each in PROJECT.analyses]), st.integers(0, 10**6))
def test_an_edit_that_leaves_a_result_current_leaves_its_numbers_as_they_are(id_, choice):
    before = next(each for each in PROJECT.analyses if each.id == id_)
    related = [project for project in edited_projects(before.test or PROJECT.tests[0].id) if relevant(project, before)]
    project = related[choice % len(related)]
    analysis = next(each for each in project.analyses if each.id == id_)
    try:
        fingerprint(project, analysis)
    except InputError:
        assume(False)
    assert_outdated_or_unchanged(project, analysis)


def relevant(project, analysis):
    """Whether the edit was to the analysis, to its test, or to the simulation that the design studies use."""
    changed = [old for old, new in zip(PROJECT.analyses, project.analyses, strict=True) if old is not new]
    return not changed or analysis in changed or (hasattr(analysis, "estimator") and changed[0].name == "Random")


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("Blueprint", "blueprint", [{"rules": [{"kind": kind, "maximum": 3}]} for kind in ("amount", "passage size")]),
        ("Random", "start", [{"rule": "fixed"}, {"rule": "random"}]),
    ],
)
def test_settings_that_differ_only_in_their_class_have_different_fingerprints(name, field, values):
    first, second = (named(PROJECT, name).edited(**{field: value}) for value in values)
    assert fingerprint(PROJECT, first) != fingerprint(PROJECT, second)
