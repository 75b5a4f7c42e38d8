"""A result goes out of date when something that it used changes, and only then."""

import re
from dataclasses import replace

import pytest

from engine.analyses import kind_of
from engine.analyses.kind import RunContext
from engine.analyses.results import cases, compute
from engine.blocks.content import Paragraph, Table
from engine.errors import InputError
from engine.progress import Progress
from engine.project.editing import bank_edits
from engine.project.editing.sheet import columns_of
from tests import projects

SIMULATIONS = {"Stops", "Contrasts", "Blueprint", "Random", "Recorded"}
DESIGN_STUDIES = {"Both", "Length", "Form", "Next year"}
ALL = {"Exact", "Typed", "Lee", *SIMULATIONS, *DESIGN_STUDIES}
FIXED = {"Exact", "Typed", "Lee", "Form"}
PRECISE = {"rule": "se", "se": 0.4, "max_items": 9}


@pytest.fixture(scope="module")
def finished():
    return projects.finished(projects.every_kind())


def named(project, name):
    return next(each for each in project.analyses if each.name == name)


def with_cell(project, test, id_, column, value):
    row = [item.id for item in test.bank.items].index(id_)
    column = next(each for each in columns_of(test.bank) if each.name == column)
    return bank_edits.with_entries(project, test, {row: {column: value}})


EDITS = {
    "add a form": (lambda p, t: bank_edits.with_form(p, t, "new", t.forms["base"][:3]), set()),
    "rename an unused form": (lambda p, t: bank_edits.with_form(p, t, "other", t.forms["mixed"], "mixed"), set()),
    "rename a used form": (lambda p, t: bank_edits.with_form(p, t, "paper", t.forms["base"], "base"), set()),
    "delete an unused form": (lambda p, t: p.without_form(t, "mixed"), set()),
    "rename the test": (lambda p, t: p.with_test(t.edited(name="Other", description="More")), set()),
    "rename levels": (lambda p, t: p.with_test(t.edited(cuts=t.cuts.edited(levels=("A", "B", "C")))), set()),
    "rename a simulation": (lambda p, t: p.with_analysis(named(p, "Random").edited(name="Other")), set()),
    "add an attribute": (lambda p, t: bank_edits.with_attribute(p, t, "Author"), set()),
    "name another file": (lambda p, t: p.with_test(t.edited(bank=replace(t.bank, sources=()))), set()),
    "edit an item that is off": (lambda p, t: with_cell(p, t, "unfinished", "b", 0.5), set()),
    "delete an item that is off": (lambda p, t: p.with_test(bank_edits.without_items(t, [33])), set()),
    "edit an attribute": (lambda p, t: with_cell(p, t, "i0", "Words", "11"), {"Blueprint"}),
    "change the smallest group": (lambda p, t: p.with_test(t.edited(smallest_group=11)), {"Recorded"}),
    "change a simulation's seed": (lambda p, t: p.with_analysis(named(p, "Random").edited(seed=2)), {"Random"}),
    "change a simulation's design": (
        lambda p, t: p.with_analysis(named(p, "Random").edited(exposure=None)),
        {"Random", "Both", "Length", "Next year"},
    ),
    "add a stopping rule": (
        lambda p, t: p.with_analysis(named(p, "Random").edited(stops=[*named(p, "Random").stops, PRECISE])),
        {"Random", "Length"},  # a search takes its limits from all of them
    ),
    "put a stopping rule first": (
        lambda p, t: p.with_analysis(named(p, "Random").edited(stops=[PRECISE, *named(p, "Random").stops])),
        {"Random", "Both", "Length", "Next year"},
    ),
    "edit an item off the form": (lambda p, t: with_cell(p, t, "two", "b", 0.5), ALL - FIXED),
    "edit an item on the form": (lambda p, t: with_cell(p, t, "i0", "b", 0.5), ALL),
    "move a cut": (lambda p, t: p.with_test(t.edited(cuts=t.cuts.edited(values=(151, 175)))), ALL),
    "change the population": (lambda p, t: p.with_test(t.edited(population=None)), ALL),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_outdates_just_the_results_that_used_what_it_changed(finished, edit):
    (project, results), (change, outdated) = finished, EDITS[edit]
    edited = change(project, project.tests[0])
    assert edited != project
    assert {each.name for each in cases(edited) if not results.current(edited, each)} & (ALL | {"Other"}) == outdated


@pytest.mark.parametrize(
    ("name", "outdating"),
    [
        ("Table", {"edit an item on the form", "move a cut", "change the population"}),
        ("Diploma", {"edit an item on the form", "move a cut", "change the population"}),
        ("Link", {"edit an item on the form", "edit an item off the form", "move a cut"}),
    ],
)
def test_the_edits_that_outdate_an_analysis_of_another_kind(finished, name, outdating):
    project, results = finished
    edited = {edit: change(project, project.tests[0]) for edit, (change, _) in EDITS.items()}
    assert {edit for edit, each in edited.items() if not results.current(each, named(each, name))} == outdating


def test_a_result_that_stays_current_speaks_of_a_form_and_a_simulation_by_their_new_names(finished):
    project, results = finished
    edited = bank_edits.with_form(project, project.tests[0], "paper", project.tests[0].forms["base"], "base")
    edited = edited.with_analysis(named(edited, "Random").edited(name="Chosen"))
    for sources, words in ((edited, ("paper", "Chosen")), (project, ("base", "Random"))):
        both = named(sources, "Both")
        blocks = kind_of(both).view(both, results.current(sources, both), sources, results, sources.report.ranges)
        text = repr([block for block in blocks if isinstance(block, Paragraph | Table)])
        assert set(re.findall(r"\b(paper|Chosen|base|Random)\b", text)) == set(words)


def inputs_of(project, name):
    return kind_of(named(project, name)).inputs(named(project, name), project)


def test_a_rule_on_the_weights_does_not_make_a_simulation_read_every_attribute(finished):
    project = finished[0]
    rules = [{"kind": "amount", "measure": "sum", "attribute": "Weight", "maximum": 20}]
    project = project.with_analysis(named(project, "Random").edited(blueprint={"rules": rules}))
    assert inputs_of(with_cell(project, project.tests[0], "i0", "Words", "11"), "Random") == inputs_of(
        project, "Random"
    )


def test_a_design_study_with_its_own_estimator_does_not_read_its_simulations(finished):
    project = finished[0].with_analysis(named(finished[0], "Both").edited(estimator="MAP"))
    edited = project.with_analysis(named(project, "Random").edited(estimators=["EAP"]))
    assert inputs_of(edited, "Both") == inputs_of(project, "Both")
    assert inputs_of(edited, "Length") != inputs_of(project, "Length")


@pytest.mark.parametrize("scoring", [None, "WLE"])
def test_a_comparison_of_forms_reads_only_their_items_and_has_the_same_figures(finished, scoring):
    both = named(finished[0], "Both").edited(designs=[{"form": "base"}, {"form": "second"}], form_scoring=scoring)
    project = finished[0].with_analysis(both)
    inputs = inputs_of(project, "Both")
    assert len(inputs.test.bank.items) == 20
    whole = inputs.model_copy(update={"test": project.tests[0]})
    cut, uncut = (kind_of(both).run(each, RunContext(Progress())).tables for each in (inputs, whole))
    assert all(table.equals(uncut[name]) for name, table in cut.items())


def test_a_form_whose_items_are_all_gone_is_not_taken_for_a_test_without_items(finished):
    project, test = finished[0], finished[0].tests[1]
    others = replace(test.bank, items=tuple(item._replace(id=f"new {item.id}") for item in test.bank.items))
    project = project.with_test(test.edited(bank=others)).with_analysis(named(project, "Default").edited(form="base"))
    with pytest.raises(InputError, match='Form "base": These items are not in the bank'):
        compute(project, named(project, "Default"))
