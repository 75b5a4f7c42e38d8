"""Assembling for accuracy, judged by the default classification and by simulated students."""

import numpy as np
import pytest

from engine.analyses.assembly.by_hand import with_forms_kept
from engine.analyses.assembly.settings import Assembly
from engine.analyses.assembly.view import forms_in
from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.results import Results, compute
from engine.classification.settings import Cuts
from engine.irt.bank import Bank
from engine.irt.population import NormalPopulation
from engine.model.parts import main_form
from engine.model.students import cuts_of
from engine.model.test import Test
from engine.project.model import Project
from tests import students
from tests.assembly import default_accuracy, most_informative, scored_test, strand_blueprint, three_parameter_bank

BANK = three_parameter_bank(3, 120)


def assembled(test, **settings):
    assembly = Assembly(test=test.id, name="New", goal="accuracy", **{"items": 16, "rounds": 25, **settings})
    return compute(Project(tests=(test,), analyses=(assembly,)), assembly)


@pytest.mark.parametrize("summed", [False, True])
def test_it_is_the_default_classifications_accuracy_and_beats_forms_made_for_information_at_the_cuts(summed):
    test, blueprint = scored_test(BANK, summed), strand_blueprint(16)
    result = assembled(test, blueprint=blueprint)
    accuracy = default_accuracy(test, forms_in(result)[0])
    assert result.details.scoring == ("summed" if summed else "MLE")
    assert result.tables["forms"]["accuracy"][0] == pytest.approx(accuracy, abs=1e-5)
    assert accuracy > max(default_accuracy(test, ids) for ids in most_informative(test, blueprint, 16).values())


def test_a_rasch_form_and_every_cut_agree_with_the_default_classification():
    population = NormalPopulation(mean=0.3, sd=1.2, range=(-3, 3))
    test = Test(
        name="Rasch", bank=Bank(tuple(students.rasch_form(60))), cuts=Cuts(values=(-1, 0.9)), population=population
    )
    result = assembled(test, rounds=5)
    rows = students.values(test.edited(forms={"new": forms_in(result)[0]}), DefaultMethod(name="D", form="new"))
    for column, stat in (("accuracy", "accuracy"), ("raw", "raw_cut")):
        assert list(result.tables["cuts"][column]) == pytest.approx(
            [rows["all", stat, f"cut{k}"] for k in (1, 2)], abs=1e-5
        )
    assert result.tables["forms"]["consistency"][0] == pytest.approx(rows["all", "consistency", "all"], abs=1e-5)


def test_raw_cuts_are_carried_to_the_new_form_and_simulated_students_are_classified_as_stated():
    items = students.mixed_form(count=80)
    old, rng = items[:20], np.random.default_rng(1)
    test = students.make(items, (9, 15), "raw", forms={"old": tuple(item.id for item in old)})
    result = assembled(test, rounds=10)
    theta, new = rng.normal(size=100_000), test.bank.usable(forms_in(result)[0])
    true = students.level(students.true_score(old, theta), (9, 15))
    observed = students.level(students.respond(rng, new, theta).sum(axis=1), result.tables["cuts"]["raw"])
    assert result.tables["forms"]["accuracy"][0] == pytest.approx((true == observed).mean(), abs=0.004)


def test_keeping_a_first_form_leaves_raw_cuts_on_the_items_that_they_were_set_on():
    test = students.make(students.mixed_form(count=40), (20, 30), "raw")
    assembly = Assembly(test=test.id, name="New", goal="accuracy", items=16, rounds=1)
    project, results = Project(tests=(test,), analyses=(assembly,)), Results()
    kept = with_forms_kept(test, assembly, forms_in(results.up_to_date(project, assembly)))
    assert list(kept.forms) == ["All items", "New A"]
    assert cuts_of(kept, main_form(kept)).theta.tolist() == cuts_of(test, None).theta.tolist()
    assert results.current(project.with_test(kept), assembly)
    assert list(with_forms_kept(test.edited(cuts=Cuts(values=(0,))), assembly, [kept.forms["New A"]]).forms) == [
        "New A"
    ]


def test_keeping_a_pools_first_form_leaves_the_figures_of_its_adaptive_students():
    rng = np.random.default_rng(2)
    se = rng.uniform(0.2, 0.25, 3000)
    taken = students.listed(rng.normal(size=3000) + se * rng.normal(size=3000), se=se)
    test = students.make(students.mixed_form(count=130), population=taken)
    form = tuple(item.id for item in test.bank.items[:30])
    kept = with_forms_kept(test, Assembly(test=test.id, name="New", goal="accuracy", items=30), [form])
    assert main_form(kept) == "New A"
    before, after = (students.values(each, DefaultMethod(name="Default")) for each in (test, kept))
    assert after == pytest.approx(before, nan_ok=True)
