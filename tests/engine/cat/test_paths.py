"""Whole tests, item by item, against the reference and against brute force."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analyses.kind import RunContext
from engine.analyses.simulation.run import run_simulation
from engine.cat import schedule
from engine.cat.loop import Reason, administer
from engine.cat.settings import StudySettings
from engine.cat.simulate import simulate
from engine.cat.trace import trace
from engine.irt.bank import Bank
from engine.irt.estimation import ESTIMATORS
from engine.irt.population import NormalPopulation
from engine.irt.responses import Responses
from engine.model.test import Test
from engine.progress import Progress
from tests import oracle
from tests.studies import LENGTH_10, logged, study

ITEMS = oracle.random_items(np.random.default_rng(11), 60)
INDEX = {item.id: k for k, item in enumerate(ITEMS)}
CUTS = (-0.6, 0.7)


@pytest.fixture(scope="module")
def brute():
    return oracle.BruteForce(ITEMS, (-5, 5), points=4001)


def prefixes(test):
    given_ = [INDEX[id_] for id_ in test.given]
    return [(given_[:k], test.responses[:k]) for k in range(len(given_) + 1)]


def assert_best(values, before, chosen):
    values = np.array(values, float)
    values[before] = -np.inf
    assert values[chosen] >= values.max() * (1 - 1e-3)


@pytest.mark.parametrize("missing", ["simulate", "skip"], ids=["ranked", "by value"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_reference_paths(estimator, missing):
    bank = [item for item in oracle.reference_items().values() if item.model == "3PL"]
    recorded = oracle.reference("cat_responses").iloc[:, 2:]
    simulees = {"responses": Responses(tuple(recorded), recorded.to_numpy(np.int8)), "missing": missing}
    expected = oracle.reference("cat_paths").query("method == @estimator").set_index(["simulee", "step"])
    forked = set()
    for lengths in (range(1, 11), range(11, 21), range(21, 31)):
        stops = [{"rule": "length", "items": k, "name": f"{k:02}"} for k in lengths]
        design = study(
            bank, simulees=simulees, estimators=[estimator], stops=stops, bounds=(-4, 4), map_se="information"
        )
        for test in logged(design)[1].itertuples():
            step = expected.loc[test.simulee + 1, test.length]
            if test.simulee not in forked and test.given[-1] != step["item"]:
                assert step["pick_margin"] < 1e-3
                forked.add(test.simulee)
            if test.simulee not in forked:
                assert test.theta == pytest.approx(step["theta"], abs=1e-4)
                assert test.se == pytest.approx(step["se"], abs=1e-4, rel=1e-4)
    assert len(forked) <= 1


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_each_step_and_stop_on_a_mixed_bank(estimator, brute):
    stops = [
        LENGTH_10,
        {"rule": "se", "se": 0.3, "max_items": 14},
        {"rule": "information", "form": "base", "min_items": 2, "max_items": 14},
        {"rule": "interval", "min_items": 3, "max_items": 14},
    ]
    design = study(ITEMS, estimators=[estimator], stops=stops, cuts=CUTS, simulees={"count": 8}, retest=0)
    for test in logged(design)[1].itertuples():
        stop = next(stop for stop in design.settings.stops if stop.key == test.stop)
        theta = 0.0
        for step, (given_, responses) in enumerate(prefixes(test)[1:], 1):
            information = [np.interp(theta, brute.theta, curve) for curve in brute.information]
            assert_best(information, given_[:-1], given_[-1])
            theta, se = brute.estimate(given_, responses, estimator)
            information = np.array([np.interp(theta, brute.theta, curve) for curve in brute.information])
            met = {
                "length": False,
                "se": se <= 0.3,
                "information": information[given_].sum() > information[::3].sum(),
                "interval": all(abs(theta - cut) > 1.959964 * se for cut in CUTS),
            }[test.stop]
            assert (step == test.length) == (step == stop.longest or (met and step >= stop.shortest))
        assert (test.theta, test.se) == pytest.approx((theta, se), abs=1e-4)
        assert test.reason == (Reason.CRITERION if met else Reason.LONGEST)


@pytest.mark.parametrize("rule", ["sprt", "glr"])
def test_likelihood_ratio_stops_decide_every_cut(rule, brute):
    stop = {"rule": rule, "indifference": 0.3, "error_rate": 0.1, "min_items": 1, "max_items": 25}
    tests = logged(study(ITEMS, stops=[stop], cuts=CUTS, selection="cut", simulees={"count": 40}))[1]
    for test in tests.itertuples():
        for step, (given_, responses) in enumerate(prefixes(test)[1:], 1):
            curve = sum(brute.log_p[i][r] for i, r in zip(given_, responses, strict=True))
            sides = [(curve[brute.theta >= cut + 0.2999], curve[brute.theta <= cut - 0.2999]) for cut in CUTS]
            weakest = min(abs(up[0] - down[-1] if rule == "sprt" else up.max() - down.max()) for up, down in sides)
            if step < 25 and abs(weakest - np.log(9)) > 0.005:
                assert (step == test.length) == (weakest > np.log(9))
    assert tests["length"].min() < 5 < tests["length"].max()


@pytest.mark.parametrize("estimator", ["WLE", "EAP"])
@pytest.mark.parametrize("selection", ["posterior", "cut", "stratified"])
def test_selection_rules(selection, estimator, brute):
    design = study(ITEMS, selection=selection, strata=2, estimators=[estimator], cuts=CUTS, simulees={"count": 6})
    for test in logged(design)[1].itertuples():
        for step, (given_, responses) in enumerate(prefixes(test)[:-1]):
            theta = brute.estimate(given_, responses, estimator)[0] if given_ else 0.0
            if selection == "posterior":
                log_posterior = brute.log_prior + sum(brute.log_p[i][r] for i, r in zip(given_, responses, strict=True))
                values = np.array(brute.information) @ np.exp(log_posterior)
            elif selection == "cut":
                values = [oracle.information(item, min(CUTS, key=lambda cut: abs(cut - theta)))[0] for item in ITEMS]
            else:
                steep = np.array([item.slope for item in ITEMS]) > np.median([item.slope for item in ITEMS])
                values = (steep == (step >= 5)) / (1 + np.abs([np.mean(item.locations) - theta for item in ITEMS]))
            assert_best(values, given_, INDEX[test.given[step]])


def test_an_interim_estimator_steers_and_the_final_one_scores(brute):
    tests = logged(study(ITEMS, estimators=["MLE", "EAP"], interim="EAP", simulees={"count": 10}))[1]
    by_mle, by_eap = (tests[tests["estimator"] == name] for name in ("MLE", "EAP"))
    assert by_mle["given"].tolist() == by_eap["given"].tolist()
    for test in by_mle.itertuples():
        assert (test.theta, test.se) == pytest.approx(brute.estimate(*prefixes(test)[-1], "MLE"), abs=1e-4)


def test_a_step_limit_walks_an_all_right_pattern_up():
    items = [
        item._replace(id=f"b{b:+.1f}", b=float(b))
        for item in [ITEMS[0]._replace(model="1PL", steps=(), c=None)]
        for b in np.arange(-5, 5.1, 0.5)
    ]
    able = {
        "simulees": {"grid": [5, 5, 1], "replications": 20},
        "estimators": ["MLE"],
        "stops": [{"rule": "length", "items": 3}],
    }
    limited, free = (
        logged(study(items, step_limit=limit, start={"rule": "fixed", "theta": -1}, **able))[1] for limit in (0.5, None)
    )
    assert limited["given"].mode()[0] == ("b-1.0", "b-0.5", "b+0.0")
    assert free["given"].mode()[0][:2] == ("b-1.0", "b+5.0")


@pytest.mark.parametrize(
    ("start", "spread", "correlation"), [({"rule": "random"}, 1, 0), ({"rule": "score", "error": 0.75}, 1.25, 0.8)]
)
def test_starts(start, spread, correlation):
    items = [
        ITEMS[0]._replace(id=f"{b:.2f}", model="1PL", b=float(b), steps=(), c=None) for b in np.arange(-5, 5, 0.05)
    ]
    tests = logged(study(items, start=start, simulees={"count": 4000}, stops=[{"rule": "length", "items": 1}]))[1]
    first = tests["given"].str[0].astype(float)
    assert first.std() == pytest.approx(spread, abs=0.05)
    assert first.corr(tests["true"]) == pytest.approx(correlation, abs=0.05)


def test_a_chosen_prior_is_used():
    shifted = oracle.BruteForce(ITEMS, (-5, 5), mean=1, sd=0.5, points=4001)
    for test in logged(study(ITEMS, prior={"mean": 1, "sd": 0.5}, simulees={"count": 5}))[1].itertuples():
        assert (test.theta, test.se) == pytest.approx(shifted.estimate(*prefixes(test)[-1], "EAP"), abs=1e-4)


def test_post_hoc_gives_only_answered_items_and_ends_when_they_run_out(brute):
    rng = np.random.default_rng(5)
    scores = rng.integers(0, 2, (30, 60)).astype(np.int8)
    scores[rng.random(scores.shape) < 0.5] = -1
    scores[0], scores[1, 8:] = -1, -1
    design = study(ITEMS, simulees={"responses": Responses(tuple(INDEX), scores)})
    tests = logged(design)[1]
    assert tests["simulee"].tolist() == list(range(1, 30))
    for test in tests.itertuples():
        own = scores[test.simulee]
        assert list(test.responses) == own[prefixes(test)[-1][0]].tolist()
        assert test.length == min((own >= 0).sum(), 10)
        assert test.true == pytest.approx(brute.estimate(np.flatnonzero(own >= 0), own[own >= 0], "WLE")[0], abs=1e-4)
    assert tests["reason"][0] == Reason.EXHAUSTED


def test_post_hoc_describes_no_fewer_students_than_the_smallest_group():
    items = tuple(item._replace(attributes=("rare" if k < 50 else "usual",)) for k, item in enumerate(ITEMS))
    scores = np.random.default_rng(5).integers(0, 2, (45, 60)).astype(np.int8)
    scores[15:, :50] = -1
    simulation = StudySettings.checked(
        simulees={"responses": Responses(tuple(INDEX), scores)},
        stops=[LENGTH_10],
        estimators=["EAP"],
        subscores="strand",
    )
    test = Test(name="Test", bank=Bank(items=items, attribute_names=("strand",)), population=NormalPopulation())
    for smallest, deciles, hidden in ((10, 4, False), (20, 2, True)):
        tables = run_simulation(test.edited(smallest_group=smallest), simulation, RunContext(Progress())).tables
        rare = tables["subscores"].query("category == 'rare'")
        assert (set(rare["n"]), set(rare["rmse"].isna())) == ({15}, {hidden})
        assert tables["precision"].query("part == 'decile'")["label"].max() == deciles


@settings(max_examples=8)
@given(
    st.integers(0, 2**32),
    st.sampled_from([None, {"rule": "randomesque", "items": 3}, {"rule": "eligibility", "max_rate": 0.4}]),
)
def test_tests_depend_on_neither_metric_nor_order_nor_threads(seed, exposure):
    def run(mean, sd, step, threads):
        items = oracle.random_items(np.random.default_rng(seed), 40, ("2PL", "3PL", "GPCM", "GRM"), mean, sd)[::step]
        population, stops = NormalPopulation(mean=mean, sd=sd), [{"rule": "se", "se": 0.4 * sd, "max_items": 10}]
        return logged(
            study(items, population=population, stops=stops, estimators=["MAP"], exposure=exposure, seed=seed),
            threads=threads,
        )[1]

    plain, moved = run(0, 1, 1, 1), run(500, 50, -1, 3)
    assert plain["given"].tolist() == moved["given"].tolist()
    np.testing.assert_allclose((moved["theta"] - 500) / 50, plain["theta"], atol=1e-4)


def test_many_batches_give_the_same_tables_on_any_number_of_threads_and_the_same_tests_as_one(monkeypatch):
    design = study(ITEMS, estimators=["MLE", "WLE", "EAP", "MAP"], simulees={"count": 400}, cuts=CUTS)
    _, whole = logged(design)
    monkeypatch.setattr("engine.cat.design._BATCH_CELLS", 10_000)
    (alone, tests), (together, _) = logged(design, threads=1), logged(design, threads=3)
    assert all(table.equals(together[name]) for name, table in alone.items())
    assert tests["given"].tolist() == whole["given"].tolist()


@pytest.mark.parametrize("start", [{"rule": "fixed"}, {"rule": "score", "error": 0.5}])
def test_a_grid_and_its_further_simulees_get_the_same_tests_together_as_apart(start, monkeypatch):
    grid, stops = {"grid": [-2, 2, 5], "replications": 60}, [LENGTH_10, {"rule": "se", "se": 0.3, "max_items": 14}]
    design = study(ITEMS, estimators=["WLE"], simulees=grid, stops=stops, cuts=CUTS, start=start)
    passes = []
    monkeypatch.setattr(schedule, "administer", lambda *given: passes.append(1) or administer(*given))
    together = simulate(design)
    assert len(passes) == 1
    monkeypatch.setattr(schedule, "_OVERFULL", 0)
    for name, table in simulate(design).items():
        pd.testing.assert_frame_equal(table, together[name], rtol=1e-9)
    assert len(passes) == 4


@pytest.mark.parametrize("exposure", [None, {"rule": "eligibility", "max_rate": 0.3}])
def test_a_trace_is_the_test_that_was_given(exposure, brute):
    design = study(
        ITEMS, exposure=exposure, simulees={"count": 400}, cuts=CUTS, stops=[{"rule": "se", "se": 0.3, "max_items": 20}]
    )
    test = next(logged(design)[1].iloc[[332]].itertuples())
    one = trace(design, "EAP", design.settings.stops[0], 333)
    assert (tuple(one.items.ids), tuple(one.responses), one.final) == (
        test.given,
        test.responses,
        (test.theta, test.se),
    )
    expected = [brute.estimate(*prefix, "EAP") for prefix in prefixes(test)[1:]]
    np.testing.assert_allclose(np.c_[one.theta, one.se], expected, atol=1e-4)
