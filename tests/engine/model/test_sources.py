"""Renaming, deleting and duplicating, which must keep every reference whole."""

from dataclasses import replace

import pytest

from engine.analyses import kind_of
from engine.errors import InputError
from engine.project.editing.bank_edits import without_unused_attribute
from engine.references import ATTRIBUTE, FORM, RESPONSES, TEST, Referent, references_in
from engine.settings import new_id
from tests.projects import every_kind

WHOLE = every_kind()
PROJECT = WHOLE.edited(analyses=tuple(each for each in WHOLE.analyses if each.test))
ADAPTIVE, STUDENTS, FREQUENCIES, _ = PROJECT.tests


def named(project, name):
    return next(each for each in project.analyses if each.name == name)


def names_in(project, test, target):
    parts = (project.test(test.id), *project.analyses_of(test))
    return [each.name for part in parts for each in references_in(part, {target})]


@pytest.mark.parametrize(("target", "old"), [(FORM, "base"), (RESPONSES, "recorded"), (ATTRIBUTE, "Strand")])
def test_a_new_name_reaches_all_of_its_own_test_and_no_other(target, old):
    project = PROJECT.with_renamed({Referent(target, old, ADAPTIVE.id): "new"})
    assert names_in(project, ADAPTIVE, target).count("new") == names_in(PROJECT, ADAPTIVE, target).count(old) > 1
    assert f'"{old}"' not in "".join(each.model_dump_json() for each in project.analyses_of(ADAPTIVE))
    assert old not in names_in(project, ADAPTIVE, target)
    assert project.tests[1:] == PROJECT.tests[1:]
    assert project.analyses_of(STUDENTS) == PROJECT.analyses_of(STUDENTS)
    assert project.with_renamed({Referent(target, "new", ADAPTIVE.id): old}) == PROJECT


def test_design_studies_follow_a_simulation_and_its_stop_that_are_renamed_at_once():
    project = PROJECT.with_analysis(named(PROJECT, "Next year").edited(stop="length"))
    project = project.with_duplicate(ADAPTIVE, "Copy")
    stops = [{"rule": "length", "items": 8, "name": "short"}]
    project = project.with_analysis(named(project, "Random").edited(name="Chosen", stops=stops))
    plan, copied = (each for each in project.analyses if each.name == "Next year")
    assert (plan.simulation, plan.stop) == ("Chosen", "short")
    assert (copied.simulation, copied.stop) == ("Random", "length")
    assert named(project, "Both").designs[1].simulation == named(project, "Length").simulation == "Chosen"


def test_stops_that_change_places_are_not_taken_for_renamed():
    stops = named(PROJECT, "Stops")
    project = PROJECT.with_analysis(named(PROJECT, "Next year").edited(simulation="Stops", stop="precise"))
    for changed in (stops.stops[::-1], (*stops.stops[1:], stops.stops[0])):
        assert named(project.with_analysis(stops.edited(stops=changed)), "Next year").stop == "precise"


def test_a_comparison_stays_valid_when_a_stop_takes_the_name_of_a_deleted_one():
    random, precise = named(PROJECT, "Random"), {"rule": "se", "se": 0.4, "max_items": 9}
    designs = [{"form": "base"}, *({"simulation": "Random", "stop": key} for key in ("length", "se"))]
    project = PROJECT.with_analysis(named(PROJECT, "Both").edited(designs=designs))
    for stops in ([*random.stops, precise], random.stops, [{**dict(random.stops[0]), "name": "se"}]):
        project = project.with_analysis(random.edited(stops=stops))
    assert [each.stop for each in named(project, "Both").edited().designs] == [None, "se"]


def test_a_name_is_unique_within_its_kind_and_test():
    with pytest.raises(InputError, match='Two simulations are both named "Stops"'):
        PROJECT.with_analysis(named(PROJECT, "Random").edited(name="Stops"))
    project = PROJECT.with_analysis(named(PROJECT, "Exact").edited(name="Random"))
    project = project.with_analysis(named(project, "Latent").edited(name="Random"))
    assert named(project.without_analysis(named(project, "Random")), "Length").simulation == "Random"


def test_what_is_in_use_cannot_be_deleted():
    with pytest.raises(InputError, match=r'"Random" is used by "Both", "Length".* "Next year"'):
        PROJECT.without_analysis(named(PROJECT, "Random"))
    with pytest.raises(InputError, match=r'"base" is used by the students\' scores.* "HB"'):
        PROJECT.without_form(FREQUENCIES, "base")
    with pytest.raises(InputError, match='"second" is used by the reporting scale'):
        PROJECT.without_form(ADAPTIVE, "second")
    assert list(PROJECT.without_form(STUDENTS, "base").tests[1].forms) == ["mixed"]


def test_an_attribute_that_is_in_use_cannot_be_deleted():
    with pytest.raises(InputError, match='"Strand" holds the test\'s reporting categories'):
        without_unused_attribute(PROJECT, ADAPTIVE, 0)
    with pytest.raises(InputError, match='"Passage" is used by "Blueprint"'):
        without_unused_attribute(PROJECT, ADAPTIVE, 1)
    assert without_unused_attribute(PROJECT, STUDENTS, 1).bank.attribute_names == ("Strand", "Words")


def test_a_test_takes_its_analyses_with_it():
    project = PROJECT.without_test(ADAPTIVE)
    assert project.tests == PROJECT.tests[1:]
    assert list(project.analyses) == [each for each in PROJECT.analyses if each.test != ADAPTIVE.id]
    with pytest.raises(InputError, match=r'The test "Adaptive" is used by .*"Link"'):
        WHOLE.without_test(ADAPTIVE)


def test_responses_go_with_the_last_analysis_that_reads_them():
    guo = named(PROJECT, "Guo")
    project = PROJECT.edited(analyses=(guo,))
    twice = project.with_analysis(guo.edited(id=new_id(), name="Again"))
    assert list(twice.without_analysis(guo).tests[1].responses) == ["recorded"]
    assert [list(test.responses) for test in project.without_analysis(guo).tests[:2]] == [["recorded"], []]
    test, name = STUDENTS.with_responses(replace(STUDENTS.responses["recorded"], missing=1))
    assert list(project.with_test(test).with_analysis(guo.edited(responses=name)).tests[1].responses) == [name]


def test_a_duplicate_reads_the_same_inputs_from_its_own_test():
    project = PROJECT.with_duplicate(ADAPTIVE, "Copy")
    copy = project.tests[-1]
    alone = project.without_test(ADAPTIVE)
    for old, new in zip(PROJECT.analyses_of(ADAPTIVE), project.analyses_of(copy), strict=True):
        assert (new.name, references_in(new, {TEST})) == (old.name, [Referent(TEST, copy.id)])
        assert kind_of(new).inputs(new, alone) == kind_of(old).inputs(old, PROJECT)
    assert project.without_test(copy) == PROJECT
