"""What a recipe can say about its tables' files, and what it is told."""

import json

import pytest

from engine.errors import InputError
from engine.project.files.recipe import load_recipe
from tests.workbooks import with_hidden


@pytest.fixture
def load(tmp_path):
    (tmp_path / "items.csv").write_text("id,b\n001,-1\n002,1\n")

    def read(**test):
        test = {"name": "T", "bank": {"file": "items.csv", "D": 1}, "cuts": {"values": [0]}, **test}
        (tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "tests": [test]}))
        told = []
        return load_recipe(tmp_path / "recipe.json", told.append), " ".join(told)

    return read


@pytest.mark.parametrize(("choice", "rows"), [(None, 3), ("read", 3), ("leave out", 2)])
def test_hidden_rows_in_every_table(load, tmp_path, choice, rows):
    def file(name, *cells):
        with_hidden(tmp_path / name, cells, [3], Other=[["x", "y"], [1, 2]])
        return {"file": name, "sheet": "Data", "hidden_rows": choice}

    responses = file("r.xlsx", ["student", "item", "score"], ["x", 1, 1], ["x", 2, 0], ["y", 1, 0])
    rule = ["Number", "Item", "", 1, 2]
    blueprint = file("b.xlsx", ["TYPE", "WHAT", "CONDITION", "LB", "UB"], rule, rule, rule)
    study = {"name": "S", "estimators": ["EAP"], "stops": [{"rule": "length", "items": 1}]}
    project, told = load(
        population=file("s.xlsx", ["theta"], [0], [1], [2]),
        forms={"A": [1, 2]},
        scale={"form": "A", "table": file("c.xlsx", ["raw", "scale"], [0, 100], [1, 200], [2, 300])},
        classifications=[{"name": "G", "method": "guo", "responses": responses}],
        simulations=[{**study, "blueprint": blueprint, "simulees": {"responses": responses}}],
    )
    (test,), (guo, simulation) = project.tests, project.analyses
    assert (test.population.students.count, len(test.scale.table), len(simulation.blueprint.rules)) == (rows,) * 3
    assert list(test.responses) == [guo.responses] == [simulation.simulees.responses] == ["r.xlsx"]
    assert test.responses["r.xlsx"].count == rows - 1
    assert told.count("1 row that the workbook hides") == (0 if choice else 4)
    assert "1 hidden row" in test.population.students.source.reading
    assert test.forms["A"] == ("001", "002")


def test_a_heading_settles_the_estimator_or_raises_the_question(load, tmp_path):
    (tmp_path / "eap.csv").write_text("theta_eap,psd\n0.5,0.3\n1,0.4\n")
    project, told = load(population={"file": "eap.csv"})
    (test,) = project.tests
    assert (test.population.estimator, test.population.students.se.tolist()) == ("EAP", [0.3, 0.4])
    assert 'taken as EAP estimates, from the heading "theta_eap"' in told
    assert load(population={"file": "eap.csv", "estimator": "WLE"})[0].tests[0].population.estimator == "WLE"
    (tmp_path / "psd.csv").write_text("theta,psd\n0.5,0.3\n1,0.4\n")
    with pytest.raises(InputError, match=r'How were the scores estimated\? The heading "psd" suggests EAP'):
        load(population={"file": "psd.csv"})


def test_fixed_width_responses(load, tmp_path):
    (tmp_path / "r.dat").write_text("S110\nS291\n")
    responses = {"file": "r.dat", "start": 3, "no_response": [9]}
    project, told = load(classifications=[{"name": "G", "method": "guo", "responses": responses}])
    assert project.tests[0].responses["r.dat"].scores.tolist() == [[1, 0], [-1, 1]]
    assert "characters 3 to 4" in told


def test_analyses_share_a_reading_of_responses_only_if_they_read_alike(load, tmp_path):
    (tmp_path / "r.dat").write_text("S1101\nS2910\n")
    first, later = ({"file": "r.dat", "start": start, "no_response": [9]} for start in (3, 4))
    entries = [{"name": f"G{k}", "method": "guo", "responses": each} for k, each in enumerate([first, later, first])]
    project, told = load(classifications=entries)
    scores = [project.tests[0].responses[each.responses].scores.tolist() for each in project.analyses]
    assert scores == [[[1, 0], [-1, 1]], [[0, 1], [1, 0]], [[1, 0], [-1, 1]]]
    assert told.count("characters 3 to 4") == 1
