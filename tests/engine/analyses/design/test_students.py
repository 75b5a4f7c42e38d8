"""Designs are judged on the students' own distribution, which here is low and skewed and whose truth is known."""

import numpy as np
import pytest

from engine.analyses.assembly.settings import Assembly
from engine.analyses.classification.settings import DefaultMethod
from engine.analyses.comparison.settings import Comparison
from engine.analyses.design.population import fitted_population
from engine.analyses.multistage.settings import MultistagePanel
from engine.analyses.search.settings import Search
from engine.analyses.simulation.settings import Simulation
from engine.errors import InputError
from engine.irt.population import NormalPopulation
from engine.model.parts import items_of
from engine.model.population import population_of
from tests import students
from tests.analyses import result_of

ITEMS = students.mixed_form(count=50)
FORMS = {"A": [item.id for item in ITEMS[:25]], "B": [item.id for item in ITEMS[25:]]}
CUTS = (-1.0, 0.2)


def skewed(rng, count):
    return -1.9 + rng.gamma(2.5, 0.55, count)


@pytest.fixture(scope="module")
def test():
    rng = np.random.default_rng(1)
    raw = students.respond(rng, ITEMS[:25], skewed(rng, 30_000)).sum(axis=1)
    return students.make(ITEMS, CUTS, forms=FORMS, population=students.listed(raw, metric="raw", form="A"))


@pytest.fixture(scope="module")
def accuracy(test):
    """The accuracy in Cut Scores, which is that of new students, and is not that of a normal population."""
    rng, rows = np.random.default_rng(2), students.values(test, DefaultMethod(name="D"))
    theta, raw_cuts = skewed(rng, 100_000), [rows["all", "raw_cut", f"cut{k}"] for k in (1, 2)]
    placed = students.level(students.respond(rng, ITEMS[:25], theta).sum(axis=1), raw_cuts)
    found = rows["all", "accuracy", "all"]
    assert found == pytest.approx((placed == students.level(theta, CUTS)).mean(), abs=0.005)
    normal = test.edited(population=population_of(test, None), cuts={"metric": "theta", "values": CUTS})
    lee = result_of(normal, panel()).tables["indices"].set_index(["stat", "key"])["value"]
    assert abs(lee["accuracy", "all"] - found) > 0.015
    return found


def panel(*forms):
    modules = [{"name": name, "stage": k, "form": name} for k, name in enumerate(forms or "A", 1)]
    return MultistagePanel(name="P", modules=modules)


def test_a_panel_of_one_module_has_the_accuracy_of_cut_scores(test, accuracy):
    result = result_of(test, panel())
    rows = result.tables["indices"].set_index(["stat", "key"])["value"]
    assert rows["accuracy", "all"] == pytest.approx(accuracy, abs=1e-4)
    assert type(result.details.population) is NormalPopulation
    assert result.details.population.range is None  # the fitted limits follow from one student's score


def test_the_form_that_an_assembly_matches_has_the_accuracy_of_cut_scores(test, accuracy):
    result = result_of(test, Assembly(name="N", items=25, goal="form", like="A", rounds=1))
    assert result.tables["forms"]["accuracy"][0] == pytest.approx(accuracy, abs=5e-4)


def test_a_compared_form_has_the_accuracy_of_cut_scores(test, accuracy):
    comparison = Comparison(name="C", designs=[{"form": "A"}, {"form": "B"}])
    row = result_of(test, comparison).tables["overall"].iloc[0]
    assert (row["stat"], row["value"]) == ("accuracy", pytest.approx(accuracy, abs=3 * row["value_mcse"]))


def test_a_search_gives_a_form_at_its_own_length_the_accuracy_of_such_students_with_unrounded_raw_cuts(test):
    rng = np.random.default_rng(4)
    theta = fitted_population(test, items_of(test)).quantile(rng.random(200_000))
    raw = students.respond(rng, ITEMS[:25], theta).sum(axis=1) + rng.uniform(-0.5, 0.5, len(theta))
    placed = students.level(raw, students.true_score(ITEMS[:25], np.array(CUTS)))
    accuracy = (placed == students.level(theta, CUTS)).mean()
    search = Search(name="S", vary="form", form="A", goal={"accuracy": 0.7}, max_items=25)
    curve = result_of(test, search).tables["curve"]
    assert curve["value"].iloc[-1] == pytest.approx(accuracy, abs=0.005)


def test_a_simulation_draws_the_students_of_cut_scores_and_sets_the_pool_against_them(test):
    stops = [{"rule": "length", "items": 5}]
    result = result_of(test, Simulation(name="S", simulees={"count": 20_000}, estimators=["EAP"], stops=stops))
    in_cut_scores = students.table(students.values(test, DefaultMethod(name="D")), levels=3).sum(axis=1)
    drawn = result.tables["levels"].query("stat == 'true_share'")["value"]
    assert drawn.tolist() == pytest.approx(in_cut_scores, abs=0.01)  # three Monte Carlo errors
    centres, shares = result.tables["pool_bins"][["theta", "students"]].to_numpy().T
    edges = (centres[1:] + centres[:-1]) / 2
    theta = fitted_population(test, items_of(test)).quantile((np.arange(10_000) + 0.5) / 10_000)
    assert shares.cumsum()[:-1] == pytest.approx((theta[:, None] < edges).mean(axis=0), abs=3e-4)
    assert type(result.details.population) is NormalPopulation


def test_abilities_that_are_given_without_error_keep_their_shape():
    theta, shares = skewed(np.random.default_rng(3), 5000), np.array([0.05, 0.25, 0.5, 0.75, 0.95])
    test = students.make(ITEMS, CUTS, population=students.listed(theta, estimator="true"))
    fitted = fitted_population(test, items_of(test))
    assert fitted.quantile(shares) == pytest.approx(np.quantile(theta, shares), abs=0.04)


@pytest.mark.parametrize(("count", "forms", "cause"), [(50, FORMS, '"A", which is only one module'), (130, {}, "pool")])
def test_a_panel_refuses_raw_cuts_that_are_on_no_whole_form(count, forms, cause):
    test = students.make(students.rasch_form(count), (10, 15), "raw", forms=forms)
    own = MultistagePanel(name="P", modules=[{"name": "R", "stage": 1, "items": FORMS["A"]}])
    with pytest.raises(InputError, match=cause):
        result_of(test, panel("A", "B") if forms else own)
