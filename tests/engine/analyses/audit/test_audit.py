"""Audits of a vendor's adaptive tests, which are given, scored and recounted here without the engine."""

import copy
import json

import docx
import numpy as np
import pandas as pd
import pytest

import cutline
from engine.analyses.audit.kind import AUDITS
from engine.analyses.results import Results, compute
from engine.analyses.simulation.log import simulee_log
from engine.blocks.content import NumberStyle, Table
from engine.importing.document import InputFile
from engine.importing.records import read_audit_files
from engine.progress import Progress
from engine.project.editing.renaming import with_ids_renamed
from engine.project.files.archive import load_project, save_project
from engine.project.files.recipe import load_recipe
from engine.project.files.sharing import shareable
from engine.project.run import bring_up_to_date
from engine.report.export import export_report
from tests import oracle, students, vendor_records
from tests.projects import contents_of

STUDENTS, LENGTH = 400, 12
SCALE = {"slope": 40, "intercept": 500, "lowest": 400, "highest": 600}
CUTS = [-0.5, 0.6]
_rng = np.random.default_rng(5)
VENDOR = vendor_records.Vendor.testing(_rng, vendor_records.pool(_rng, 120), STUDENTS, LENGTH)
RECORDS, SCORES, TRUE = VENDOR.records(), VENDOR.scores(), pd.DataFrame({"theta": VENDOR.true})
POOL, BLUEPRINT = vendor_records.pool_table(VENDOR.items), vendor_records.blueprint_table(LENGTH // 3)
STUDY = {"name": "Design", "simulees": {"count": 300}, "estimators": ["MLE", "EAP"]}
STUDY |= {"stops": [{"rule": "length", "items": LENGTH}]}


@pytest.fixture
def recipe(tmp_path):
    def write(test=None, pool=POOL, **audit):
        audit = {"records": RECORDS, "scores": SCORES, "true": TRUE, "blueprint": BLUEPRINT, **audit}
        for name, table in {**audit, "pool": pool}.items():
            if isinstance(table, pd.DataFrame):
                table = table.to_csv(index=False)
            if isinstance(table, str) and "\n" in table:
                (tmp_path / f"{name}.csv").write_text(table, newline="")  # pandas has ended the lines already
                audit |= {name: f"{name}.csv"} if name != "pool" else {}
        audits = [{"name": "Audit", **{key: value for key, value in audit.items() if value is not None}}]
        entry = {"name": "Test", "bank": {"file": "pool.csv", "D": 1.7}, "cuts": {"values": CUTS}, "audits": audits}
        (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [{**entry, **(test or {})}]}))
        return tmp_path / "recipe.json"

    return write


class Audited:
    def __init__(self, path):
        self.project = load_recipe(path)
        (self.audit,) = AUDITS.of(self.project, self.project.tests[0])
        self.result = compute(self.project, self.audit)
        self.tables, self.details = self.result.tables, self.result.details
        self.stats = dict(self.tables["summary"].to_numpy())
        self.faults = dict(self.tables["findings"].query("fault == 1 and tests > 0")[["finding", "tests"]].to_numpy())
        self.blocks = AUDITS.view(self.audit, self.result, self.project, Results(), self.project.report.ranges)
        self.verdict = self.blocks[0].text

    def copied(self, title):
        table = next(each for each in self.blocks if isinstance(each, Table) and each.title.startswith(title))
        table = table.published or table
        return [
            [column.text(x, NumberStyle()) for column, x in zip(table.columns, row, strict=True)] for row in table.rows
        ]


def recounted(records):
    """The share of tests on blueprint and the highest exposure rate."""
    claims = records.merge(POOL, left_on="ItemID", right_on="id").groupby(["SID", "Claim"]).size().unstack()
    most = records.drop_duplicates(["SID", "ItemID"])["ItemID"].value_counts().max()
    return [(claims == LENGTH // 3).all(axis=1).mean(), most / records["SID"].nunique()]


def rmse(theta, true=VENDOR.true):
    return np.sqrt(np.nanmean((theta - true) ** 2))


def changed(table, rows, **values):
    table = table.copy()
    for name, value in values.items():
        table.loc[rows, name] = value(table.loc[rows, name]) if callable(value) else value
    return table


def test_clean_records_pass_and_their_figures_equal_a_recount(recipe):
    path = recipe(ceiling=0.5)
    assert Audited(path).verdict.startswith("Passed. In 400 tests, every test meets the blueprint, no item is overex")
    files = cutline.run(path)
    stats = files["audits"].set_index("stat")["value"]
    expected = [*recounted(RECORDS), rmse(SCORES["Overall"])]
    assert stats[["on_blueprint", "max_exposure", "rmse"]].tolist() == pytest.approx(expected, abs=1e-12)
    rates = files["cat_exposure"].set_index("id")["rate"]
    assert rates.to_dict() == pytest.approx((RECORDS["ItemID"].value_counts() / STUDENTS).to_dict())
    precision = files["cat_precision"].set_index(["part", "label"])
    assert precision.loc["all", "sem"].item() == pytest.approx(SCORES["Overall_SEM"].mean())
    assert precision.loc[("decile", 1), "bias"] == pytest.approx(
        (SCORES["Overall"] - VENDOR.true)[VENDOR.true.argsort()[:40]].mean()
    )
    assert precision.loc[("cut", 2), "n"] == (np.abs(VENDOR.true - CUTS[1]) <= 0.1).sum()
    right = np.digitize(SCORES["Overall"], CUTS) == np.digitize(VENDOR.true, CUTS)
    assert files["cat_levels"].query("stat == 'accuracy' and key == 'all'")["value"].item() == pytest.approx(
        right.mean()
    )
    assert files["cat_subscores"]["rmse"].tolist() == pytest.approx([rmse(SCORES[f"Claim{k}"]) for k in (1, 2, 3)])
    assert files["cat_blueprint"]["met"].tolist() == [STUDENTS] * 4


def test_faults_of_selection_are_found_and_counted(recipe):
    vendor, rng = copy.deepcopy(VENDOR), np.random.default_rng(1)
    vendor.give(rng, np.flatnonzero((vendor.given != 0).all(axis=1))[:250], 0, 0)
    for student in range(10, 30):
        vendor.give(rng, np.array([student]), 11, np.setdiff1d(np.arange(1, 120, 3), vendor.given[student])[0])
    vendor.give(rng, np.arange(3), 9, vendor.given[:3, 0])
    found = Audited(recipe(records=vendor.records(), scores=vendor.scores(), ceiling=0.5))
    exposed = (vendor.given == 0).any(axis=1).sum()
    assert found.faults == {"off_blueprint": 20, "overexposed": exposed, "repeated_item": 3}
    assert [found.stats["on_blueprint"], found.stats["max_exposure"]] == pytest.approx(recounted(vendor.records()))
    assert found.tables["findings"]["lines"].iloc[0] == "122, 134, 146"
    lines = found.tables["lines"].groupby("finding")["line"].agg(list)
    assert lines["off_blueprint"] == [2 + LENGTH * student for student in range(10, 30)]
    assert lines["overexposed"] == (2 + LENGTH * np.flatnonzero((vendor.given == 0).any(axis=1))).tolist()
    assert f"Of 400 tests, 20 missed the blueprint, {exposed} had an overexposed item and 3 had" in found.verdict


def test_an_item_that_the_blueprint_requires_is_not_overexposed(recipe):
    records = pd.concat(
        [RECORDS.query("ItemID != 'A001'"), pd.DataFrame({"SID": VENDOR.ids, "ItemID": "A001", "Resp": 1})]
    )
    required = {"rules": [{"kind": "required", "where": [[{"attribute": "Item id", "values": ["A001"]}]]}]}
    assert not Audited(recipe(records=records, scores=None, blueprint=required, ceiling=0.5)).faults


@pytest.mark.parametrize("scaled", [False, True])
def test_wrong_scores_and_errors_are_found_on_either_metric(recipe, scaled):
    middle = np.flatnonzero(SCORES.iloc[:, 1::2].abs().max(axis=1) < 1.5)
    wrong = changed(SCORES, middle[:30], Overall=lambda x: x + 0.3)
    wrong = changed(wrong, middle[30:45], Overall_SEM=lambda x: x * 1.2)
    wrong = changed(wrong, middle[50:57], Claim2=lambda x: x - 0.1)
    report = (lambda each: vendor_records.on_scale(each, *SCALE.values())) if scaled else (lambda each: each)
    assert not Audited(recipe({"scale": SCALE}, scores=report(SCORES))).faults
    found = Audited(recipe({"scale": SCALE}, scores=report(wrong)))
    assert found.details.metric == ("scale" if scaled else "theta")
    assert found.faults == {"score_differs": 30, "se_differs": 15, "category_differs": 7}
    right, theirs = (((report(each)["Overall"] - 500) / 40 if scaled else each["Overall"]) for each in (SCORES, wrong))
    assert found.stats["level_too_high"] == (np.digitize(theirs, CUTS) > np.digitize(right, CUTS)).sum() > 0
    assert found.stats["rmse"] == pytest.approx(rmse(theirs), abs=1e-12)


@pytest.mark.parametrize("estimator", ["MLE", "WLE", "MAP"])
def test_the_vendors_estimator_and_limits_are_found(recipe, estimator):
    brute = oracle.BruteForce(VENDOR.items, (-3, 3) if estimator == "MLE" else (-5, 5), points=2001)
    scores = [brute.estimate(*test, estimator) for test in zip(VENDOR.given, VENDOR.responses, strict=True)]
    scores = pd.DataFrame(scores, columns=["theta", "SE"]).round(3).assign(SID=VENDOR.ids)
    found = Audited(recipe(scores=scores))
    assert (found.faults, found.details.records.settings.estimators) == ({}, (estimator,))
    assert Audited(recipe(scores=scores, estimator="EAP")).faults["score_differs"] > 300
    own = Audited(recipe(scores=None, estimator=estimator, bounds=list(brute.theta[[0, -1]])))
    assert own.stats["rmse"] == pytest.approx(rmse(scores["theta"]), abs=1e-3)


def test_scores_through_a_conversion_table_are_compared(recipe, tmp_path):
    form, raw = [item for item in VENDOR.items if item.model == "3PL"][:40], np.arange(41)
    (tmp_path / "table.csv").write_text("raw,scale\n" + "".join(f"{k},{200 + 3 * k + k * k / 10}\n" for k in raw))
    expected = sum(oracle.probability(item, SCORES["Overall"].to_numpy())[1] for item in form)
    scores = pd.DataFrame({"SID": VENDOR.ids, "Overall": np.interp(expected, raw, 200 + 3 * raw + raw**2 / 10).round()})
    test = {"forms": {"Base": [item.id for item in form]}, "scale": {"form": "Base", "table": "table.csv"}}
    found = Audited(recipe(test, scores=changed(scores, [1, 2], Overall=lambda x: x + 8)))
    assert (found.details.metric, found.faults) == ("scale", {"score_differs": 2})


def test_segments_that_share_items_are_told_apart_by_position(recipe):
    recipe(blueprint=vendor_records.blueprint_table(2))
    segments = [{"name": name, "where": {}, "items": 6, "blueprint": "blueprint.csv"} for name in ("First", "Second")]
    test = {"simulations": [{"name": "Design", "simulees": {"count": 20}, "estimators": ["EAP"], "segments": segments}]}
    swapped = RECORDS.rename(index={5: 6, 6: 5}).sort_index()
    assert Audited(recipe(test, records=swapped, blueprint=None, simulation="Design")).faults == {"off_blueprint": 1}


def test_claims_go_by_their_names_and_otherwise_by_their_scores(recipe):
    exchanged = SCORES.rename(columns={"Claim1": "Claim2", "Claim2": "Claim1"})
    assert Audited(recipe(scores=exchanged)).faults["category_differs"] > 350
    worded = SCORES.rename(columns=lambda name: name.replace("Claim3", "Reasoning")).assign(Other=1, Other_SE=1)
    found = Audited(recipe(scores=worded))
    assert (found.faults, found.details.unmatched) == ({}, ("Other",))
    assert found.tables["scores"]["category"].tolist() == ["", "1", "2", "3"]


def test_a_standard_prior_is_found_under_another_population(recipe):
    assert not Audited(recipe({"population": {"mean": 0.4, "sd": 1.2}})).faults


def test_a_metric_is_never_guessed(recipe):
    scaled = vendor_records.on_scale(SCORES, *SCALE.values())
    with pytest.raises(cutline.InputError, match=r"nowhere near .* Enter their scale"):
        Audited(recipe(scores=scaled))
    close = {"scale": {"slope": 1.1, "intercept": 0.1}}
    with pytest.raises(cutline.InputError, match="could be on θ or on the reporting scale"):
        Audited(recipe(close))
    assert not Audited(recipe(close, metric="theta", true_metric="theta")).faults
    found = Audited(recipe({"scale": SCALE}, true=40 * TRUE + 500))
    assert found.stats["rmse"] == pytest.approx(rmse(SCORES["Overall"]))


SHUFFLED = np.random.default_rng(2).permutation(STUDENTS)


@pytest.mark.parametrize(
    "files",
    [
        {"records": RECORDS.iloc[np.argsort(RECORDS.index % LENGTH, kind="stable")]},
        {"records": "Simulation 3\n\n" + RECORDS.iloc[:, ::-1].to_csv(index=False, sep=";").lower()},
        {"scores": SCORES.iloc[SHUFFLED], "true": TRUE.iloc[SHUFFLED].to_csv(index=False, header=False)},
        {"scores": SCORES.iloc[SHUFFLED]},
        {"true": TRUE.assign(SID=VENDOR.ids).iloc[SHUFFLED]},
        {"scores": SCORES.to_csv(index=False, sep=";", decimal=","), "true": TRUE.to_csv()},
        {"records": RECORDS.assign(SID=RECORDS["SID"].str[1:]), "scores": SCORES.assign(SID=SCORES.index + 1)},
    ],
)
def test_files_in_other_orders_and_spellings_give_the_same_result(recipe, files):
    found = Audited(recipe(**files))
    assert not found.faults
    assert [found.stats[name] for name in ("on_blueprint", "max_exposure", "rmse")] == pytest.approx(
        [*recounted(RECORDS), rmse(SCORES["Overall"])]
    )


def test_untidy_records_are_counted_and_left_out_as_stated(recipe):
    extra = [("S0001", "FT1", 1), ("S0002", "FT1", 0), ("S0003", "new", None), ("S0004", "alien", 1)]
    records = changed(RECORDS.astype(object), [60, 72], Resp=[None, 9]).drop(index=[95])
    records = pd.concat([records, pd.DataFrame(extra, columns=records.columns)])
    pool = pd.concat([POOL, pd.DataFrame([{"id": "FT1", "model": "FT"}])]).astype({"Claim": "Int64"})
    scores = changed(SCORES, [20], SID="S9999")
    found = Audited(recipe(pool=pool, records=records, scores=scores, true=TRUE.assign(SID=VENDOR.ids)))
    faults = {name: count for name, count in found.faults.items() if "differs" not in name}
    assert faults == {"off_blueprint": 1, "unknown_item": 1, "impossible_response": 1, "no_score": 1, "no_records": 1}
    assert [found.stats[name] for name in ("unscored_item", "no_response", "incomplete")] == [3, 1, 1]
    assert found.stats["rmse"] == pytest.approx(rmse(changed(SCORES, [20], Overall=np.nan)["Overall"]))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"records": None}, 'Give "records" as the name of a file'),
        ({"records": RECORDS.drop(columns="Resp")}, 'no column headed "Resp"'),
        ({"records": RECORDS.iloc[:0]}, "no responses"),
        ({"records": RECORDS.assign(ItemID=RECORDS["SID"])}, "No row has the id of an item"),
        ({"records": changed(RECORDS.astype(str), [5], Resp="B")}, 'line 7: "Resp" must be'),
        ({"records": changed(RECORDS, [5], SID="")}, 'line 7: "SID" is empty'),
        ({"records": RECORDS.assign(SID="S0001")}, "over 500 responses"),
        ({"scores": changed(SCORES, [5], SID="S0001")}, "line 7: An earlier row has the same"),
        ({"scores": SCORES.assign(SID="x")}, "No id under"),
        ({"true": TRUE.iloc[1:]}, "399 rows, but the records have 400 students"),
        ({"true": TRUE.iloc[SHUFFLED]}, "not in the students' order"),
        ({"simulation": "Absent"}, 'no simulation named "Absent"'),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_no_id(recipe, files, message):
    with pytest.raises(cutline.InputError, match=message) as refusal:
        cutline.run(recipe(**files))
    assert "S00" not in str(refusal.value)


def test_the_study_is_the_simulations_own_and_supplies_the_design(recipe):
    test = {"simulations": [{**STUDY, "blueprint": "blueprint.csv"}]}
    recipe()
    path = recipe(
        test, blueprint=None, records=RECORDS.drop(index=[11]), scores=None, simulation="Design", estimator="EAP"
    )
    found, precision = Audited(path), cutline.run(path)["cat_precision"].query("part == 'all' and estimator == 'EAP'")
    assert found.faults == {"off_blueprint": 1, "wrong_length": 1}
    rmses = [found.tables[name]["rmse"].iloc[0] for name in ("study_precision", "precision")]
    assert precision.set_index("analysis")["rmse"].to_dict() == dict(zip(("Design", "Audit"), rmses, strict=True))


@pytest.mark.parametrize("example", ["summative", "reading"])
def test_cutlines_own_tests_pass_and_give_the_simulations_tables(example, tmp_path):
    """These have segments, tasks, field-test items and passages."""
    project = load_recipe(cutline.example(example))
    study = next(each for each in project.analyses if each.kind == "simulations")
    plain = {"sub_pools": (), "second_attempt": False, "exposure": None, "retest": 0}
    study = study.edited(simulees={"count": 100}, estimators=study.estimators[:1], stops=study.stops[:1], **plain)
    project, test, results = project.with_analysis(study), project.test(study.test), Results()
    with simulee_log(tmp_path) as log:
        bring_up_to_date(project, results, Progress(), log, only=[study])
    logged = pd.read_csv(tmp_path / "simulees.csv").rename(columns={"simulee": "SID"})
    records = logged.assign(ItemID=logged["items"].str.split(), Resp=logged["responses"].str.split())
    tables = records[["SID", "ItemID", "Resp"]].explode(["ItemID", "Resp"]), logged[["SID", "theta", "se"]]
    files = [InputFile("file.csv", each.to_csv(index=False).encode()) for each in (*tables, logged[["true_theta"]])]
    audit = AUDITS.default(project, test).edited(simulation=study.name, **read_audit_files(test.bank, *files)._asdict())
    found, own = compute(project.with_analysis(audit), audit).tables, results.current(project, study).tables
    assert not found["findings"].query("fault == 1")["tests"].any()
    for name, column in {"blueprint": "met", "exposure": "rate", "usage": "overlap", "subscores": "rmse"}.items():
        if name in own:
            assert sorted(found[name][column]) == pytest.approx(sorted(own[name][column])), name
    assert found["precision"]["rmse"][:11].tolist() == pytest.approx(own["precision"]["rmse"][:11].tolist())


def test_the_accuracy_of_real_students_is_estimated_near_the_truth(recipe):
    rng = np.random.default_rng(3)
    vendor = vendor_records.Vendor.testing(rng, VENDOR.items, 4000, LENGTH)
    scores = vendor.scores()
    levels = Audited(recipe(records=vendor.records(), scores=scores, true=None)).tables["levels"]
    right = np.digitize(scores["Overall"], CUTS) == np.digitize(vendor.true, CUTS)
    assert levels.query("stat == 'accuracy' and key == 'all'")["value"].item() == pytest.approx(right.mean(), abs=0.02)
    placed = np.bincount(np.digitize(scores["Overall"], CUTS)) / 4000
    assert levels.query("stat == 'expected_share'")["value"].tolist() == pytest.approx(placed)


def test_real_students_are_protected_in_copies_reports_and_a_copy_for_sharing(recipe, tmp_path):
    scores = changed(SCORES.iloc[:45], [3], Overall=lambda x: x + 0.4321)
    found = Audited(recipe(records=RECORDS.iloc[: 45 * LENGTH], scores=scores, true=None))
    assert "1 had a score that differs" in found.verdict
    precision = found.tables["precision"]
    assert precision.query("part == 'decile'")["n"].min() >= 10
    assert precision.query("n < 10")["sem"].isna().tolist() == [True, True]
    assert ["Has a score that differs from Cutline's", "fewer than 10"] in found.copied("What the audit")
    assert found.copied("The vendor's scores")[0][2:] == ["fewer than 10", "0", "", ""]
    assert all(set(cell) & set("–≤≥†") for cell in found.copied("Percent of students")[0][1:])

    results = Results()
    bring_up_to_date(found.project, results, Progress())
    save_project(tmp_path / "own.cutline", found.project, results)
    assert not any(b"S00" in content for content in contents_of(tmp_path / "own.cutline").values())
    reopened, saved = load_project(tmp_path / "own.cutline")
    assert reopened == found.project
    assert saved.current(reopened, found.audit)
    save_project(tmp_path / "shared.cutline", *shareable(found.project, results))
    shared, kept = load_project(tmp_path / "shared.cutline")
    (audit,) = AUDITS.of(shared, shared.tests[0])
    assert (audit.records.count, len(audit.records.item), len(audit.scores.score)) == (45, 0, 0)
    tables = kept.current(shared, audit).tables
    assert tables["levels"]["value"].isna().all()
    assert not any(tables["findings"]["lines"])
    assert "lines" not in tables
    assert tables["scores"][["mean_difference", "largest_difference"]].isna().all(axis=None)
    assert tables["summary"].query("stat == 'score_differs'")["value"].item() == 0
    export_report(shared, kept, tmp_path / "shared.docx", Progress())
    assert any(
        "fewer than 10 had a score that differs" in each.text
        for each in docx.Document(tmp_path / "shared.docx").paragraphs
    )


def test_too_few_real_students_have_no_figures_on_scores_or_items(recipe):
    found = Audited(recipe(records=RECORDS.iloc[: 4 * LENGTH], scores=SCORES.iloc[:4], true=None))
    assert set(found.tables) == {"summary", "findings", "lines", "scores", "blueprint"}
    assert (found.faults, found.stats["on_blueprint"]) == ({}, 1)
    assert "fewer students than the smallest group" in found.blocks[-1].text


@pytest.mark.parametrize("count", [4, 120])
@pytest.mark.parametrize("with_scores", [True, False])
def test_scores_that_are_given_as_true_abilities_leave_the_students_protected(recipe, count, with_scores):
    records, scores = RECORDS.iloc[: count * LENGTH], SCORES.iloc[:count]
    true = pd.DataFrame({"theta": scores["Overall"].round(2)})
    found = Audited(recipe(records=records, scores=scores if with_scores else None, true=true))
    assert (found.details.real, found.details.too_few) == (True, count < 10)
    assert any("taken as real students" in getattr(block, "text", "") for block in found.blocks)


@pytest.mark.parametrize("count", [3, 99, 100])
def test_few_tests_never_pass_as_simulated(recipe, count):
    files = {"records": RECORDS.iloc[: count * LENGTH], "scores": SCORES.iloc[:count], "true": TRUE.iloc[:count]}
    found = Audited(recipe(**files))
    assert found.details.real == (count < 100)
    assert found.stats["rmse"] == pytest.approx(rmse(SCORES["Overall"][:count], VENDOR.true[:count]))


def test_scores_on_a_parallel_test_do_not_pass_for_true_abilities(recipe):
    retest = VENDOR.true + SCORES["Overall_SEM"] * np.random.default_rng(0).normal(size=STUDENTS)
    assert Audited(recipe(true=pd.DataFrame({"theta": retest}))).details.real


@pytest.mark.parametrize(
    ("count", "true"), [(6, VENDOR.true[::-1]), (45, VENDOR.true[::-1]), (STUDENTS, np.zeros(STUDENTS))]
)
def test_abilities_that_did_not_give_the_responses_leave_the_students_protected(recipe, count, true):
    files = {"records": RECORDS.iloc[: count * LENGTH], "scores": SCORES.iloc[:count]}
    found = Audited(recipe(**files, true=pd.DataFrame({"theta": true[:count]}), true_metric="theta"))
    assert found.details.real
    published = AUDITS.published(found.audit, found.result, found.project, found.project.report.ranges)
    assert not any(published.tables["findings"]["lines"])
    assert ("bias" in published.tables["summary"]["stat"].tolist()) == (count >= 10)


@pytest.mark.parametrize("theta", [-2.5, 0.0, 2.5])
def test_simulees_of_one_true_ability_are_taken_as_simulated(recipe, theta):
    rng = np.random.default_rng(1)
    items = VENDOR.items[:30]
    given = students.respond(rng, items, np.full(100, theta))
    rows = [(k, item.id, score) for k, own in enumerate(given) for item, score in zip(items, own, strict=True)]
    files = {"records": pd.DataFrame(rows, columns=["SID", "ItemID", "Resp"]), "scores": None, "blueprint": None}
    assert not Audited(recipe(**files, true=pd.DataFrame({"theta": [theta] * 100}), true_metric="theta")).details.real


def test_records_follow_an_items_new_id(recipe):
    project = load_recipe(recipe())
    old = RECORDS["ItemID"][0]
    (audit,) = AUDITS.of(with_ids_renamed(project, project.tests[0], {old: "new"}), project.tests[0])
    assert audit.records.item_ids[0] == "new"


def test_the_examples_planted_faults_are_found():
    project = load_recipe(cutline.example("state/checks"))
    audit = next(each for each in project.analyses if each.kind == AUDITS.key)
    faults = compute(project, audit).tables["findings"].query("fault == 1 and tests > 0")
    assert dict(faults[["finding", "tests"]].to_numpy()) == {
        "off_blueprint": 24,
        "overexposed": 359,
        "repeated_item": 5,
        "score_differs": 40,
    }
