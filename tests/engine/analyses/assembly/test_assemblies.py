"""Assemblies from a recipe to the report, with figures from the item equations and a recount in plain Python."""

import itertools
import json
import shutil

import numpy as np
import pytest

import resources
from engine import api
from engine.analyses.assembly.by_hand import replacements, with_forms_kept, with_swap
from engine.analyses.assembly.kind import ASSEMBLIES
from engine.analyses.assembly.settings import Assembly
from engine.analyses.assembly.view import forms_in
from engine.analyses.multistage.assembling import assembled
from engine.analyses.multistage.settings import PanelAssembly
from engine.analyses.results import Results, compute
from engine.assembly.settings import Amount, Blueprint, PassageSize
from engine.classification.settings import Cuts
from engine.errors import InputError
from engine.irt.bank import Bank
from engine.irt.population import NormalPopulation
from engine.model.test import Test
from engine.progress import Progress
from engine.project.files.archive import load_project, save_project
from engine.project.files.sharing import shareable
from engine.project.model import Project
from engine.report.compose import compose
from tests import students
from tests.assembly import THETA, strand_blueprint, three_parameter_bank, typical_information
from tests.blocks import tables_in
from tests.blueprints import Referee, load_example, random_bank, random_blueprint, valid_forms

BANK = three_parameter_bank(2, 120)
OLD = tuple(item.id for item in BANK.items[100:112])
TARGET = tuple(zip(THETA.tolist(), typical_information(BANK, 12).tolist(), strict=True))


def project_of(test=None, **settings):
    test = test or Test(name="Test", bank=BANK, forms={"old": OLD}, cuts=Cuts(values=(-0.5, 0.6)))
    assembly = Assembly.checked(**{"test": test.id, "name": "New", "items": 12, "rounds": 20, **settings})
    return Project(tests=(test,), analyses=(assembly,)), assembly


def finished(test=None, **settings):
    (project, assembly), results = project_of(test, **settings), Results()
    return project, assembly, results, results.up_to_date(project, assembly)


def shown(project, assembly, results, result):
    finding, *blocks = ASSEMBLIES.view(assembly, result, project, results, project.report.ranges)
    return finding.text, {table.title: table for table in tables_in(blocks)}


def test_a_recipe_gives_forms_that_meet_the_blueprint_with_its_passages_and_order(tmp_path):
    folder = shutil.copytree(resources.ROOT / "examples" / "reading", tmp_path / "reading")
    target = [[-1, 8], [0, 11], [1, 8]]
    entry = {"name": "Pair", "forms": 2, "items": 32, "blueprint": "constraints.csv", "target": target}
    entry |= {"overlap": 0, "seconds": 60, "rounds": 40}
    test = {"name": "Reading", "bank": {"file": "items.csv", "D": 1.7, "with": ["passages.csv"]}, "assemblies": [entry]}
    (folder / "own.json").write_text(json.dumps({"format": 1, "tests": [test]}))
    rows, (bank, blueprint) = api.run(folder / "own.json")["assembled"], load_example()
    assert list(rows)[:4] == ["test", "analysis", "form", "id"]
    assert (list(rows["form"]), rows["id"].is_unique) == ([1] * 32 + [2] * 32, True)
    position = {item.id: k for k, item in enumerate(bank.usable())}
    for _, ids in rows.groupby("form")["id"]:
        assert Referee(bank, blueprint).broken([position[id_] for id_ in ids]) == []
        information = students.information(bank.usable(tuple(ids)), np.array([-1.0, 0, 1]))
        assert information == pytest.approx([8, 11, 8], abs=0.05)


def test_a_recipe_can_match_a_form_and_lock_items_whose_ids_are_numbers(tmp_path):
    lines = [f"{k},{item.a},{item.b}" for k, item in enumerate(BANK.items)]
    (tmp_path / "items.csv").write_text("\n".join(["id,a,b", *lines]))
    entry = {"name": "Next", "items": 5, "like": "old", "locked": [2], "rounds": 5}
    test = {"name": "T", "bank": {"file": "items.csv", "D": 1.7}, "forms": {"old": [1, 2, 3, 4, 5]}}
    (tmp_path / "own.json").write_text(json.dumps({"format": 1, "tests": [{**test, "assemblies": [entry]}]}))
    tables = api.run(tmp_path / "own.json")
    assert set(tables["assembled"]["id"]) & set("12345") == {"2"}
    assert tables["assembled_forms"][["information_miss", "score_miss"]].notna().all(axis=None)


def test_a_form_is_matched_on_both_curves_and_only_its_locked_items_return():
    *context, result = finished(goal="form", like="old", curve="both", forms=2, locked=OLD[:3], rounds=40)
    theta = result.tables["curves"].query("form == 0 and aimed == 1")["theta"].to_numpy()
    for ids, row in zip(forms_in(result), result.tables["forms"][1:].itertuples(), strict=True):
        assert set(ids) & set(OLD) == set(OLD[:3])
        for curve, miss in ((students.information, row.information_miss), (students.true_score, row.score_miss)):
            assert miss == pytest.approx(np.abs(curve(BANK.usable(ids), theta) - curve(BANK.usable(OLD), theta)).max())
    rng, wanted = np.random.default_rng(0), students.information(BANK.usable(OLD), theta)
    table = np.array([students.information([item], theta) for item in BANK.items])
    drawn = table[100:103].sum(axis=0) + table[rng.random((2000, 100)).argsort()[:, :9]].sum(axis=1)
    assert result.tables["forms"]["information_miss"].max() < np.abs(drawn - wanted).max(axis=1).min()
    assert "share no items besides those in every form" in shown(*context, result)[0]


def test_a_characteristic_curve_counts_the_weights_in_the_banks_own_metric():
    items = [item._replace(b=500 + 40 * item.b, a=item.a / 40, weight=1 + k % 2) for k, item in enumerate(BANK.items)]
    test = Test(name="Scaled", bank=Bank(tuple(items), BANK.attribute_names))
    *context, result = finished(test, curve="characteristic", target=((540, 15), (460, 7), (500, 11)))
    form, theta = test.bank.usable(forms_in(result)[0]), np.array([460.0, 500, 540])
    assert sum(item.weight * students.true_score([item], theta) for item in form) == pytest.approx(
        [7, 11, 15], abs=0.02
    )
    assert "Accuracy is not shown. There are no cut scores" in shown(*context, result)[1]["Assembled forms"].note


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "The target has no points"),
        ({"goal": "form"}, "Choose the form to match"),
        ({"target": ((0, 1), (0, 2))}, "two values at θ = 0"),
        ({"target": ((5, -1),)}, "cannot be negative"),
        ({"target": ((500, 4),)}, "nowhere near the items"),
        ({"target": TARGET, "locked": ("I1", "gone")}, "locked items are switched off or not in the bank: gone"),
        ({"target": TARGET, "items": 2, "locked": OLD}, "12 locked items do not fit in a form of 2"),
        ({"target": TARGET, "items": 121}, "120 items in use, too few for 121"),
        ({"target": TARGET, "forms": 11}, "too few for 11 forms that share no items"),
        ({"target": TARGET, "blueprint": strand_blueprint(12), "locked": ("I0", "I1")}, "(?s)enemy.*Rule Locked"),
        ({"goal": "form", "like": "old", "items": 110}, "Rule No reuse"),
        ({"target": TARGET, "chosen": (OLD[:5],)}, "must list 12 different items"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_with_its_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        compute(*project_of(**settings))


@pytest.mark.parametrize("passages", [False, True])
def test_the_replacements_are_exactly_those_that_keep_every_rule_and_the_best_is_first(passages):
    bank = random_bank(np.random.default_rng(4), 48)
    rules = (Amount(each="strand", minimum=2), Amount(unit="passage", maximum=4), PassageSize(maximum=2))
    blueprint = Blueprint(rules=rules if passages else rules[:1], passages="passage" if passages else None)
    settings = {"target": ((-1, 3), (1, 4)), "forms": 2, "items": 8, "overlap": 1, "blueprint": blueprint}
    project, assembly, _, result = finished(Test(name="Test", bank=bank), **settings)
    forms, referee = forms_in(result), Referee(bank, blueprint)
    for leaving in forms[0]:
        ranked = replacements(ASSEMBLIES.inputs(assembly, project), forms, 0, leaving, Progress())[1:]
        misses = {}
        for new in {item.id for item in bank.items} - set(forms[0]):
            ids = (*(id_ for id_ in forms[0] if id_ != leaving), new)
            if not referee.broken([int(id_[1:]) for id_ in ids], in_order=False) and len({*ids} & {*forms[1]}) <= 1:
                misses[new] = np.abs(students.information(bank.usable(ids), np.array([-1.0, 1])) - [3, 4]).max()
        assert list(ranked["id"]) == sorted(misses, key=misses.get)
        assert list(ranked["information_miss"]) == pytest.approx(sorted(misses.values()))
        assert not any(referee.broken([int(id_[1:]) for id_ in ids]) for ids in ranked["form"])


def test_kept_forms_leave_the_result_current_and_follow_a_swap():
    test = Test(name="Pool", bank=BANK, cuts=Cuts(values=(0,)), population=NormalPopulation(mean=0.2, sd=1.1))
    project, assembly, results, result = finished(test, target=TARGET, forms=2)
    forms = forms_in(result)
    project = project.with_test(with_forms_kept(test.edited(forms={"New A": OLD}), assembly, forms))
    assert project.tests[0].forms == {"New A": OLD, "New A 2": forms[0], "New B": forms[1]}
    assert results.current(project, assembly) is result
    swapped = replacements(ASSEMBLIES.inputs(assembly, project), forms, 1, forms[1][0], Progress()).iloc[1]
    project = with_swap(project, assembly, forms, 1, swapped["form"])
    again = compute(project, project.analyses[0])
    assert forms_in(again) == (forms[0], swapped["form"]) == tuple(project.tests[0].forms.values())[1:]
    assert again.tables["forms"]["accuracy"][1] == swapped["accuracy"]


def test_chosen_forms_that_break_a_rule_are_said_to():
    finding, tables = shown(*finished(target=TARGET, blueprint=strand_blueprint(12), chosen=(("I1", *OLD[1:]),)))
    assert finding.startswith("1 form of 12 items does not meet the blueprint.")
    assert [row[2] for row in tables["Blueprint counts of the assembled forms"].rows[:4]] == [
        *("2 (not met)", "4 (not met)", "3", "3")
    ]
    assert "do not meet the limit on overlap" in shown(*finished(target=TARGET, forms=2, chosen=(OLD, OLD)))[0]


@pytest.mark.parametrize("shared", [False, True])
def test_a_saved_project_reports_the_same_items_and_counts(tmp_path, shared):
    rng = np.random.default_rng(0)
    bank = Bank(tuple(item._replace(id=f"{k:03}") for k, item in enumerate(BANK.items)), BANK.attribute_names)
    population = students.listed(rng.normal(size=300), se=np.full(300, 0.35))
    test = Test(name="Test", bank=bank, cuts=Cuts(values=(0,)), population=population)
    project, _, results, result = finished(test, target=TARGET, forms=6, overlap=1, blueprint=strand_blueprint(12))
    before = repr(list(tables_in(compose(project, results).sections)))
    save_project(tmp_path / "p.cutline", *(shareable(project, results) if shared else (project, results)))
    tables = {t.title: t for t in tables_in(compose(*load_project(tmp_path / "p.cutline")).sections)}
    forms = forms_in(result)
    assert [tuple(row[1] for row in tables[f"Items of New form {letter}"].rows) for letter in "ABCDEF"] == list(forms)
    counts = tables["Blueprint counts of the assembled forms, continued"]
    assert [row[2] for row in counts.rows[:4]] == ["3"] * 4
    assert repr(counts.rows) in before
    overlap = [row[1] for row in tables["Overlap between the assembled forms"].rows]
    assert overlap == [n for one, other in itertools.combinations(forms, 2) if (n := len({*one} & {*other}))]


@pytest.mark.parametrize("seed", range(10))
def test_any_goal_on_a_tiny_bank_gives_forms_that_keep_the_rules_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    bank = random_bank(rng, 12)
    blueprint = [random_blueprint(rng, bank), Blueprint(passages="passage")][seed % 2]
    test = Test(name="Tiny", bank=bank, forms={"old": ("I0", "I5")}, cuts=Cuts(metric="raw", values=(2,)))
    goals = [{"goal": "accuracy"}, {"target": ((0, 2),)}, {"goal": "form", "like": "old", "reuse": True}]
    sizes = [(4, 2, None), (1, 3, 0), (4, 1, 0), (12, 2, None), (5, 2, 2), (6, 2, 0)]
    items, forms, overlap = sizes[seed % 6]
    settings = {"items": items, "forms": forms, "overlap": overlap, "blueprint": blueprint, **goals[seed % 3]}
    if not valid_forms(bank, blueprint, items, items):
        with pytest.raises(InputError, match="No test can meet"):
            finished(test, **settings)
        return
    *context, result = finished(test, **settings)
    assert not any(Referee(bank, blueprint).broken([int(id_[1:]) for id_ in ids]) for ids in forms_in(result))
    assert "the blueprint" in shown(*context, result)[0]


def test_a_miss_in_a_wide_metric_is_not_rounded_to_nothing():
    items = [item._replace(b=500 + 40 * item.b, a=item.a / 40) for item in BANK.items]
    test = Test(name="Scaled", bank=Bank(tuple(items), BANK.attribute_names))
    reached = students.information(test.bank.usable(OLD), np.array([500.0]))[0]
    finding, _ = shown(*finished(test, target=((500, reached + 0.0004),), chosen=(OLD,)))
    assert "by at most 0.000400 in information" in finding


def test_switched_off_items_do_not_count_in_the_first_length_and_are_named_if_they_were_chosen():
    items = [item._replace(active=item.id != OLD[0]) for item in BANK.items]
    test = Test(name="Test", bank=Bank(tuple(items), BANK.attribute_names), forms={"old": OLD})
    project, assembly = project_of(test, target=TARGET, chosen=(OLD,))
    assert ASSEMBLIES.default(project, test).items == 11
    with pytest.raises(InputError, match=f"chosen items are switched off or not in the bank: {OLD[0]}"):
        ASSEMBLIES.check(ASSEMBLIES.inputs(assembly, project))


def test_off_grade_items_stay_out_of_forms_and_modules_unless_they_are_locked_or_allowed():
    above = {item.id for item in BANK.items if item.b > 0.8}
    items = [item._replace(attributes=("1" if item.id in above else "0",)) for item in BANK.items]
    test, anchor = Test(name="Test", bank=Bank(tuple(items), ("ExtPool",))), min(above)
    hard = {"target": ((1.5, 6),), "locked": (anchor,)}
    assert above & set(forms_in(finished(test, **hard)[-1])[0]) == {anchor}
    assert above & set(forms_in(finished(test, **hard, off_grade=True)[-1])[0]) > {anchor}
    for allowed in (False, True):
        modules = assembled(test, PanelAssembly(shape="1-2", items=(6,), off_grade=allowed), Progress())
        assert any(id_ in above for module in modules for id_ in module.items) == allowed


@pytest.mark.parametrize(("settings", "free"), [({}, set()), ({"locked": OLD[:1]}, {"P16"}), ({"reuse": True}, None)])
def test_a_new_form_has_none_of_its_targets_passages_unless_they_are_locked_or_allowed(settings, free):
    # The target has part of each of P16 and P18, and the whole of P17.
    items = tuple(item._replace(attributes=(f"P{k // 6}",)) for k, item in enumerate(BANK.items[:120]))
    passage = {item.id: item.attributes[0] for item in items}
    test = Test(name="Test", bank=Bank(items[90:], ("Passage",)), forms={"old": OLD})
    asked = {"goal": "form", "like": "old", "blueprint": Blueprint(passages="Passage"), **settings}
    *_, result = finished(test, **asked)
    shared = {passage[id_] for id_ in result.tables["items"]["id"]} & {"P16", "P17", "P18"}
    assert shared == ({"P16", "P17", "P18"} if free is None else free)
    if free == set():
        with pytest.raises(InputError, match="New passages"):
            finished(test, **asked, items=13)
