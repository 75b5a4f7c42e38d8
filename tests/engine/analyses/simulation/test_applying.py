"""One test's study, given to the others."""

import pytest

from engine.analyses.simulation.applying import with_study_of
from engine.analyses.simulation.kind import SIMULATIONS, default_grid
from engine.errors import InputError
from engine.importing.blueprints import BlueprintFile
from engine.irt.bank import Bank
from engine.irt.population import NormalPopulation
from tests.analyses import project_of
from tests.blueprints import is_
from tests.designs import cat, pool_test

RULES = {"rules": [{"kind": "amount", "where": is_("Area", "Algebra"), "minimum": 2}]}


def project_with(study, other=None, names=("Math 3", "Math 4", "ELA 4"), **parts):
    first, *rest = (pool_test().edited(id=f"{k:032}", name=name) for k, name in enumerate(names, 1))
    return project_of((first.edited(**parts), study), (rest[0], *([other] if other else [])), *rest[1:])


def applied(project, blueprints="same"):
    project = with_study_of(project, project.analyses[0], [test.id for test in project.tests], blueprints)
    return project, [study for test in project.tests for study in SIMULATIONS.of(project, test)]


def test_a_study_replaces_its_namesake_which_keeps_its_id_and_second_bank():
    own = cat(seed=9, true_bank=pool_test().bank)
    rules = {"combined": [{"name": "Both", "values": ["Algebra", "Number"]}], "k": 1}
    model = cat(blueprint=RULES, drift={"share": 0.1, "shift": 1}, subscores=True)
    project, (first, second, third) = applied(
        project_with(model, own, reporting_categories="Area", category_rules=rules)
    )
    assert (second.id, second.true_bank) == (own.id, own.true_bank)
    assert first.anonymous() == third.anonymous() == second.edited(true_bank=None).anonymous()
    assert {(test.reporting_categories, test.category_rules.k) for test in project.tests} == {("Area", 1)}


def test_a_second_bank_is_never_given_to_another_test_and_the_usual_grid_follows_the_population():
    project = project_with(cat(true_bank=pool_test().bank, simulees=default_grid(pool_test())))
    project = project.with_test(project.tests[1].edited(population=NormalPopulation(mean=1, sd=0.5)))
    _, (_, second, _) = applied(project)
    assert (second.true_bank, second.simulees.grid) == (None, (-1, 3, 21))


def test_tests_can_keep_their_own_blueprints():
    theirs = {"rules": [{"kind": "amount", "where": is_("Area", "Number"), "minimum": 3}]}
    _, (_, second, third) = applied(project_with(cat(blueprint=RULES, seed=5), cat(blueprint=theirs)), "own")
    assert (second.blueprint.rules[0].minimum, second.seed, third.blueprint) == (3, 5, None)


def test_each_test_reads_its_own_part_of_a_table_by_its_name(tmp_path):
    (file := tmp_path / "table.csv").write_text("subject,grade,min,max\nmath,3,3,12\nmath,4,4,12\nela,4,5,12\n")
    _, (_, second, third) = applied(project_with(cat()), BlueprintFile(file))
    assert [study.blueprint.rules[0].minimum for study in (second, third)] == [4, 5]
    for name in ("Grade 4", "Math 5", "Science 3"):
        with pytest.raises(InputError, match=f"{name}: Its items and its name do not say"):
            applied(project_with(cat(), names=("Math 3", name)), BlueprintFile(file))


def test_rules_about_items_that_a_test_lacks_are_refused():
    study = cat(blueprint={"rules": [{"kind": "enemies", "where": is_("Item id", "i001", "gone")}]})
    with pytest.raises(InputError, match="Math 4: The blueprint names items that this test lacks: gone"):
        applied(project_with(study))


def test_a_blueprint_is_not_given_to_a_test_that_lacks_its_attributes():
    project = project_with(cat(blueprint=RULES))
    bank = project.tests[2].bank
    other = Bank(bank.items, tuple(f"Other {name}" for name in bank.attribute_names))
    with pytest.raises(InputError, match=r"ELA 4: .* lack: Area"):
        applied(project.with_test(project.tests[2].edited(bank=other)))
