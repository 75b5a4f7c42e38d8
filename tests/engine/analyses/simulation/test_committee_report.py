"""The simulation report across tests, with sub-pools and true parameters, and their recipe keys and result files."""

import json

import pytest

from engine import api
from engine.analyses.results import Results
from engine.blocks.content import Paragraph
from engine.errors import InputError
from engine.progress import Progress
from engine.project.run import bring_up_to_date
from engine.report.compose import compose
from tests.analyses import project_of
from tests.blocks import leaves, tables_in
from tests.blueprints import is_
from tests.designs import cat, pool_test

SCALE = {"slope": 50, "intercept": 500, "lowest": 300, "highest": 700}
STUDY = {
    "simulees": {"count": 400},
    "blueprint": {"rules": [{"kind": "amount", "where": is_("Area", "Geometry"), "minimum": 2, "label": "G"}]},
    "subscores": True,
    "drift": {"share": 0.5, "shift": -0.6},
    "sub_pools": [
        {"name": "Braille", "where": {"Area": ["Algebra", "Number"]}},
        {"name": "Spanish", "where": {"Area": ["Algebra", "Geometry"]}},
    ],
}


def reported(*tests, workbook=False):
    project, results = project_of(*tests, report={"preset": "simulation"}), Results()
    bring_up_to_date(project, results, Progress())
    sections = {section.key: section for section in compose(project, results, workbook=workbook).sections}
    return sections, [results.current(project, each).tables for each in project.analyses]


def grade(number, study=STUDY, **parts):
    usual = {"scale": SCALE, "reporting_categories": "Area", "population": {"mean": number / 4 - 1, "sd": 1}}
    return pool_test().edited(id=f"{number:032}", name=f"Grade {number}", **{**usual, **parts}), cat(
        **study, seed=number
    )


def text_of(section):
    return " ".join(block.text for block in leaves([section]) if isinstance(block, Paragraph))


def cells(table, row):
    return {(column.group, column.name): value for column, value in zip(table.columns, table.rows[row], strict=True)}


@pytest.fixture(scope="module")
def three_grades():
    return reported(*map(grade, (3, 4, 5)), workbook=True)


def test_one_table_has_every_grades_figures_and_their_largest_errors(three_grades):
    sections, tables = three_grades
    (glance,) = tables_in([sections["simulations"]])
    assert [row[0] for row in glance.rows] == ["Grade 3", "Grade 4", "Grade 5", "Largest Monte Carlo error"]
    row, overall = cells(glance, 1), tables[1]["precision"].iloc[0]
    assert (row["Scale points", "Bias"], row["", "Reliability"]) == (
        overall["bias_scale"],
        overall["reliability_scale"],
    )
    assert (row["", "On blueprint"], row["", "Highest exposure"]) == (1, tables[1]["exposure"]["rate"].max())
    largest = max(each["precision"]["sem_scale_mcse"].iloc[0] for each in tables)
    assert cells(glance, 3)["Scale points", "Mean SEM"] == largest


def test_every_table_of_simulated_figures_ends_with_its_monte_carlo_errors(three_grades):
    body = [section for key, section in three_grades[0].items() if key.startswith("simulations")]
    exact = [table.title for table in tables_in(body) if "Largest Monte Carlo error" not in table.rows[-1]]
    assert len(tables_in(body)) > 10 and exact == ["The pool against the students", "Simulation settings"]


def test_findings_name_the_pools_gap_the_sub_pool_that_fails_and_the_effect(three_grades):
    sections, tables = three_grades
    gap = tables[0]["pool"].set_index("category")["gap"]["Geometry"]
    findings = text_of(sections["findings"])
    assert f"“Geometry” in Grade 3, which is hard for them: its mean difficulty is {gap:.2f} SD above" in findings
    assert "The Braille pool cannot meet the blueprint of Grade 3, Grade 4 and Grade 5." in findings
    shift = max(each["effects"].query("stat == 'bias_scale' and key == 'all'")["difference"].item() for each in tables)
    assert f"scores are {shift:.1f} scale points higher on average" in findings
    assert "Grade 4: The Braille pool, of 100 items, cannot meet" in text_of(sections["simulations-sub-pools"])
    assert "Area is Geometry (it has 0 items)" in text_of(sections["simulations-sub-pools"])


def test_a_workbook_has_the_tables_that_an_appendix_leaves_out(three_grades):
    titles = [table.title for table in tables_in([three_grades[0][f"appendix/{3:032}"]])]
    assert len(titles) == len(set(titles))
    assert all(any(title.startswith(each) for title in titles) for each in ("Subscore precision", "Exposure rates"))


def test_tests_that_differ_in_scale_cuts_and_conditions_share_the_tables():
    several = {**STUDY, "estimators": ["MLE", "EAP"], "sub_pools": STUDY["sub_pools"][:1]}
    plain = {"simulees": {"grid": [-1, 1, 3], "replications": 50}}
    one_cut = {"values": [0], "levels": ["No", "Yes"]}
    sections, _ = reported(grade(3, several), grade(4, plain, scale=None, cuts={}), grade(5, cuts=one_cut))
    (glance,) = tables_in([sections["simulations"]])
    assert cells(glance, 0)["", "Test"] == "Grade 3 (EAP, Fixed length)"
    assert cells(glance, 1)["θ", "RMSE"] < 1 and cells(glance, 1)["", "In true level"] is None
    shares = tables_in([sections["simulations-levels"]])[1]
    assert cells(shares, 1)["Placed in", "Level 3"] is None


def run_recipe(folder, **study):
    for name, shift in (("bank", 0), ("true", -0.5)):
        rows = [f"i{k};2PL;1;{k / 10 - 1.5 + shift:.2f};{'AB'[k % 2]}".replace(".", ",") for k in range(30)]
        (folder / f"{name}.csv").write_text("\n".join(["id;model;a;b;Set", *rows]))
    design = {
        "name": "s",
        "simulees": {"count": 500},
        "estimators": ["WLE"],
        "stops": [{"rule": "length", "items": 12}],
    }
    test = {"name": "t", "bank": {"file": "bank.csv", "D": 1.7}, "simulations": [{**design, **study}]}
    (folder / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
    return api.run(folder / "recipe.json")


def test_a_recipes_true_bank_is_written_like_its_bank(tmp_path):
    files = run_recipe(
        tmp_path, true_bank={"file": "true.csv", "D": 1.7}, sub_pools=[{"name": "A", "where": {"Set": "A"}}]
    )
    assert files["cat_precision"]["bias"].iloc[0] == pytest.approx(0.5, abs=0.07)
    assert files["cat_effects"]["reference"].iloc[0] == run_recipe(tmp_path)["cat_precision"]["bias"].iloc[0]
    assert files["cat_sub_pool_supply"][["pool", "items", "feasible"]].to_numpy().tolist() == [["A", 15, 1]]


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"true_bank": "true.csv"}, 'true_bank: Write it as {"file"'),
        ({"true_bank": {"file": "true.csv"}}, "true_bank: true.csv: Which scaling constant"),
        ({"sub_pools": [{"name": "A", "where": {"Set": ["a"]}}]}, 'sub_pools: No item has the value "a" of Set'),
        ({"sub_pools": [{"name": "A", "where": {"Set": "A"}}] * 11}, '"sub_pools" can have at most 10'),
        ({"drift": {"share": 20, "shift": 1}}, '"share" should be less than or equal to 1'),
        ({"calibration_error": {}}, "an SD above 0"),
    ],
)
def test_a_recipes_mistakes_are_named(tmp_path, study, message):
    with pytest.raises(InputError, match=message):
        run_recipe(tmp_path, **study)
