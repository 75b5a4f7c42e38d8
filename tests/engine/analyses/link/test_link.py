"""The expected values in tests/data/linking were computed by brute force, and agree with the R package plink 1.5-1."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import engine.api as cutline
from engine.analyses.link.anchor_ids import paired_ids
from engine.analyses.link.earlier_test import earlier_test
from engine.analyses.link.kind import LINKS
from engine.analyses.link.linked_test import linked_test
from engine.analyses.link.own_tests import own_tests
from engine.analyses.link.settings import METHOD_NAMES, Link
from engine.analyses.link.view import LinkView
from engine.analyses.results import Results, compute
from engine.analyses.scenario.kind import SCENARIOS
from engine.blocks.content import NumberStyle
from engine.classification.ranges import Range
from engine.errors import InputError
from engine.irt.anchors import Anchors, ThetaWeights
from engine.irt.bank import Item
from engine.irt.items import ItemSet
from engine.irt.linking import linked
from engine.irt.population import NormalPopulation
from engine.progress import Progress
from engine.project.editing.next_year import next_year as next_years_project
from engine.project.files.archive import load_project, save_project
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from tests import oracle, students
from tests.analyses import project_of
from tests.blocks import tables_in

DATA = oracle.DATA / "linking"
CASES = ["clean", "drift", "drift_dropped", "rasch", "rasch_dropped"]


def run_case(folder, case, tmp_path):
    row = pd.read_csv(folder / "cases.csv", keep_default_na=False).set_index("case").loc[case]
    tests = [{"name": side, "bank": {"file": str(folder / row[side]), "D": 1}} for side in ("old", "new")]
    link = {"name": "Link", "old": "old", "new": "new", "drop": row["drop"].split(), "method": row["link"]}
    (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": tests, "links": [link]}))
    return cutline.run(tmp_path / "recipe.json")


def assert_as_in_reference(folder, case, tmp_path):
    found = run_case(folder, case, tmp_path)
    for name, file, key, columns in [
        ("links", "constants", "method", ["slope", "intercept"]),
        ("link_items", "drift", "id", ["d2", "robust_z", "b_difference"]),
        ("equating", "equating", "raw", ["true_score", "observed_score", "theta"]),
    ]:
        expected = pd.read_csv(folder / f"expected_{file}.csv").query("case == @case").set_index(key)[columns]
        assert len(expected) >= 5
        assert list(found[name])[:2] == ["analysis", key]
        actual = found[name].set_index(key).loc[expected.index, columns]
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("case", CASES)
def test_the_reference_values(case, tmp_path):
    assert_as_in_reference(DATA, case, tmp_path)


@pytest.mark.parametrize("case", ["kb04", "kb04_dropped"])
def test_kolen_and_brennans_forms(case, third_party, tmp_path):
    assert_as_in_reference(third_party / "reference" / "linking", case, tmp_path)


def test_the_rounds_of_displacement(tmp_path):
    keys, expected = ["round", "id"], pd.read_csv(DATA / "expected_displacement.csv")
    actual = run_case(DATA, "rasch", tmp_path)["link_displacement"][list(expected)]
    pd.testing.assert_frame_equal(
        *(each.set_index(keys).sort_index() for each in (actual, expected)), check_dtype=False, atol=1e-6
    )


@pytest.mark.parametrize(
    ("case", "planted"), [("clean", []), ("drift", ["A03", "A11", "A19"]), ("rasch", ["A05", "A18"])]
)
def test_the_planted_drift_is_flagged_and_nothing_else(case, planted, tmp_path):
    anchors = run_case(DATA, case, tmp_path)["link_items"]
    assert sorted(anchors.query("d2_flag + z_flag + displacement_flag > 0")["id"]) == planted


OLD = students.mixed_form(count=30)
TRUE = (1.2, 0.3)


def next_year(rng, noise=0.0, drift=0.0):
    """Twenty of the old items and ten others, calibrated on a metric of their own. Item i0 has moved by `drift`."""
    fresh = [item._replace(id=f"n{item.id}") for item in students.mixed_form(8, 10)]
    items = [linked(item, 1, rng.normal(drift * (item.id == "i0"), noise)) for item in OLD[:16] + OLD[-4:]] + fresh
    return [linked(item, 1 / TRUE[0], -TRUE[1] / TRUE[0]) for item in items]


def project_with(new_items, old=None, population=None, **options):
    old = old or students.make(OLD)
    new = students.make(new_items, (), population=population).edited(name="New")
    link = Link(name="Link", old={"test": old.id}, new={"test": new.id}, **options)
    return project_of(old, new).with_analysis(link)


def view_of(project):
    link = project.analyses[0]
    return LinkView(project, link, compute(project, link), NumberStyle())


def own(view, table):
    return view.tables[table].query("method == 'stocking_lord'")


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.floats(0.02, 50), st.floats(-3, 3), st.sampled_from([(0, 1), (500, 50)]))
def test_every_method_recovers_an_exact_link_in_any_metric(seed, slope, shift, metric):
    old = oracle.random_items(np.random.default_rng(seed), 8, mean=metric[0], sd=metric[1])
    intercept = metric[0] + shift * metric[1]
    new = [linked(item, 1 / slope, -intercept / slope) for item in old]
    anchors = Anchors(ItemSet(old), ItemSet(new), ThetaWeights.normal(*metric))
    for method in METHOD_NAMES.keys() - {"rasch"}:
        assert anchors.constants(method, np.ones((1, 8), bool))[0] == pytest.approx([slope, intercept], abs=1e-6)


def test_stocking_lord_with_graded_items_is_the_minimum_that_a_general_search_finds():
    new, theta = next_year(np.random.default_rng(1), 0.3), np.linspace(-4, 4, 41)

    def criterion(constants):
        moved = students.true_score(new[:20], (theta - constants[1]) / constants[0])
        return np.exp(-(theta**2) / 2) @ (students.true_score(OLD[:16] + OLD[-4:], theta) - moved) ** 2

    best = minimize(criterion, [1, 0], method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-14}).x
    details = view_of(project_with(new)).details
    assert (details.slope, details.intercept) == pytest.approx(best, abs=1e-6)


def test_the_linking_error_is_how_far_links_fall_from_the_true_one():
    rng, missed, stated = np.random.default_rng(2), [], []
    for _ in range(40):
        new = next_year(rng, 0.15)
        view = view_of(project_with(new))
        true_cuts = students.true_score(new, (np.array(students.CUTS) - TRUE[1]) / TRUE[0])
        missed.append([view.details.intercept - TRUE[1], *(own(view, "cuts")["true_score"] - true_cuts)])
        stated.append([*own(view, "constants")["intercept_error"], *own(view, "cuts")["error"]])
    actual, expected = (np.sqrt(np.mean(np.square(each), axis=0)) for each in (missed, stated))
    assert actual == pytest.approx(expected, rel=0.25)


def test_the_jackknife_leaves_each_anchor_out_in_turn():
    new = next_year(np.random.default_rng(3), 0.2)
    view = view_of(project_with(new, drop=["i3"]))
    ids = view.tables["anchors"].query("in_link == 1")["id"]
    others = [view_of(project_with(new, drop=["i3", id_])) for id_ in ids]
    slopes, cuts = [each.details.slope for each in others], [own(each, "cuts")["raw_cut"] for each in others]
    assert own(view, "constants")["slope_error"].item() == pytest.approx(np.std(slopes) * np.sqrt(len(ids) - 1))
    assert own(view, "cuts")[["lowest", "highest"]].to_numpy().T.tolist() == [
        np.min(cuts, 0).tolist(),
        np.max(cuts, 0).tolist(),
    ]


@pytest.mark.parametrize("scores", ["raw", "theta", "normal"])
def test_the_levels_are_those_of_students_whose_truth_is_known(scores):
    rng, new = np.random.default_rng(4), next_year(np.random.default_rng(0), drift=-2.5)
    theta = rng.normal(0.1, 0.9, 60_000)
    raw = students.respond(rng, new, theta).sum(axis=1)
    populations = {"raw": students.listed(raw, metric="raw"), "theta": students.listed(theta)}
    view = view_of(
        project_with(new, population=populations.get(scores, NormalPopulation(mean=0.1, sd=0.9)), drop=["i0"])
    )
    cuts = (np.array(students.CUTS) - TRUE[1]) / TRUE[0]
    raw_cuts = np.ceil(students.true_score(new, cuts))
    levels = students.level(theta, cuts) if scores == "theta" else students.level(raw, raw_cuts)
    assert own(view, "cuts")["raw_cut"].tolist() == raw_cuts.tolist()
    assert own(view, "levels")["value"].to_numpy() == pytest.approx(
        np.bincount(levels) / len(levels), abs=0.005 if scores == "normal" else 1e-9
    )
    assert (view.tables["cuts"].query("method == 'every_anchor'")["raw_cut"] <= raw_cuts).all()


def test_the_verdict_names_drift_until_it_is_dropped():
    new = next_year(np.random.default_rng(5), 0.03, drift=0.9)
    assert view_of(project_with(new)).verdict().sentence.endswith("; i0 has drifted.")
    assert view_of(project_with(new, drop=["i0"])).verdict().passed


def test_a_vendors_constants_are_traced_to_their_method():
    new = next_year(np.random.default_rng(6), 0.12, drift=0.9)
    rows = view_of(project_with(new, drop=["i0"])).tables["constants"].set_index("method")[["slope", "intercept"]]
    views = {
        name: view_of(project_with(new, drop=["i0"], claimed=rows.loc[name].round(3).tolist()))
        for name in ("stocking_lord", "every_anchor")
    }
    assert "as the vendor has" in views["stocking_lord"].verdict().sentence
    assert not views["every_anchor"].verdict().passed
    assert "those of the link with every anchor" in views["every_anchor"].blocks()[0].text


def test_items_on_a_metric_of_their_own_use_their_population():
    old = students.make([linked(item, 50, 500) for item in OLD], (480, 530))
    with pytest.raises(InputError, match="The old test: The usual population"):
        view_of(project_with(next_year(np.random.default_rng(0)), old))
    view = view_of(project_with(next_year(np.random.default_rng(0)), old.edited(population={"mean": 500, "sd": 50})))
    assert (view.details.slope, view.details.intercept) == pytest.approx((50 * TRUE[0], 500 + 50 * TRUE[1]))


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        (OLD[:1], {}, "two or more anchors"),
        ([*OLD[:5], OLD[-1]._replace(id="i6")], {}, 'The anchor "i6" has 1 point in the old test'),
        (OLD, {"drop": ["x9"]}, "in neither test: x9"),
    ],
)
def test_what_cannot_be_linked_is_refused(items, options, message):
    with pytest.raises(InputError, match=message):
        view_of(project_with(items, **options))


def test_the_linked_test_has_the_old_metric_and_cuts():
    project = project_with(next_year(np.random.default_rng(0)))
    test = linked_test(project, view_of(project).details)
    assert (test.name, test.cuts) == ("New (linked)", project.tests[0].cuts)
    assert [item.b for item in test.bank.items[:16]] == pytest.approx([item.b for item in OLD[:16]])
    assert (test.population.mean, test.population.sd) == pytest.approx(TRUE[::-1])


def test_the_default_link_goes_to_the_test_that_has_cuts():
    project = project_with(next_year(np.random.default_rng(0)))
    for test in project.tests:
        link = LINKS.default(project, test)
        assert (link.old.test, link.new.test) == tuple(each.id for each in project.tests)


def test_real_students_percents_are_ranges_in_reports_and_in_a_copy_for_sharing(tmp_path):
    rng, new = np.random.default_rng(7), next_year(np.random.default_rng(0), 0.1)
    raw = students.respond(rng, new, rng.normal(size=50)).sum(axis=1)
    project, results = project_with(new, population=students.listed(raw, metric="raw"), drop=["i1"]), Results()
    bring_up_to_date(project, results, Progress())
    save_project(tmp_path / "shared.cutline", *shareable(project, results))
    shared = load_project(tmp_path / "shared.cutline")
    assert shared[1].newest(shared[0].analyses[0]).tables["levels"][["value", "error"]].isna().all(axis=None)
    for each in ((project, results), shared):
        (levels,) = (table for table in tables_in(compose(*each).sections) if table.title.startswith("Students in"))
        assert all(
            isinstance(row[k], Range) and row[k].high - row[k].low >= 0.099 for row in levels.rows for k in (1, 3)
        )


def test_anchors_are_found_and_dropped_in_another_letter_case():
    items = next_year(np.random.default_rng(1), 0.05, drift=1)
    shouted = [item._replace(id=item.id.upper()) if k % 2 == 0 else item for k, item in enumerate(items)]
    expected, found = view_of(project_with(items, drop=["i0"])), view_of(project_with(shouted, drop=["I0"]))
    pd.testing.assert_frame_equal(found.tables["anchors"], expected.tables["anchors"])


def test_ids_are_paired_loosely_only_where_that_is_unambiguous():
    old, new = ["007", "a1", "A1", "b", "1-12"], ["7", "A1", "B", "11-2"]
    assert paired_ids(old, new) == {"007": "7", "A1": "A1", "b": "B"}


def test_a_form_linked_to_itself_keeps_its_raw_cuts_even_below_chance():
    cuts = (2, 20, ItemSet(OLD).perfect_score)
    assert ItemSet(OLD).chance_score > cuts[0]
    view = view_of(project_with([linked(item, 0.8, 0.4) for item in OLD], students.make(OLD, cuts, "raw")))
    assert own(view, "cuts")["raw_cut"].tolist() == list(cuts)


def test_mean_sigma_has_no_linking_error_if_its_slope_rests_on_one_anchor():
    items = [Item(f"i{k}", "1PL", b=b, D=1.0) for k, b in enumerate([0.0, 0.0, 1.0])]
    view = view_of(project_with(items, students.make(items, (0.0,)), method="mean_sigma"))
    assert view.details.slope == pytest.approx(1)
    assert view.tables["cuts"]["error"].isna().all()


@pytest.mark.parametrize(("old_d", "method"), [(1.0, "rasch"), (1.7, "stocking_lord")])
def test_the_default_is_a_shift_only_if_both_calibrations_have_one_unit(old_d, method):
    old, new = ([Item(f"i{k}", "1PL", b=k / D, D=D) for k in range(-2, 3)] for D in (old_d, 1.0))
    project = project_with(new, students.make(old))
    assert LINKS.default(project, project.tests[0]).method == method


def test_last_years_linked_test_is_taken_and_not_its_free_calibration():
    items = students.mixed_form(count=10)
    free = students.make(items, ()).edited(name="Grade 5")
    on_scale = students.make([linked(item, 1.1, 0.3) for item in items]).edited(name="Grade 5 (linked)")
    new = students.make(items[:6], ()).edited(name="Grade 5")
    copy, _ = earlier_test(project_of(new), new, project_of(free, on_scale), "2026")
    assert (copy.bank, copy.cuts) == (on_scale.bank, on_scale.cuts)


def test_last_years_copy_is_none_of_this_years_tests_until_something_else_uses_it():
    new = students.make(students.mixed_form(count=10)).edited(name="Grade 5")
    copy, link = earlier_test(project_of(new), new, project_of(new), "2026")
    project = project_of(new).with_test(copy).with_analysis(link)
    scenario = SCENARIOS.default(project, new)
    assert scenario.tests == (new.id,)
    assert [test.name for test in next_years_project(project, None, same_items=True).tests] == ["Grade 5"]
    assert own_tests(project.with_analysis(scenario.edited(tests=[new.id, copy.id]))) == [new, copy]
